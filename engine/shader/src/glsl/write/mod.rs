//! Prints a unit.

mod constants;
mod expressions;
mod interface;
mod layout;
mod naming;
mod stage;
mod statements;
mod types;

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::tree::{Routine, VariableId};
use super::{Outcome, Unit};
use crate::arena::Arena;
use crate::extension::Extension;
use crate::ir::{Constant, FunctionId, GlobalId, StructId};
use crate::report::Reports;
use naming::Namer;

/// Longer lines are broken where that is possible.
const LINE_WIDTH: usize = 120;

struct Writer<'a, 'b> {
    unit: &'a mut Unit<'b>,
    namer: Namer,
    /// Constants and types, each added when it is first needed.
    preamble: String,
    constants: FxHashMap<Constant, String>,
    structs: FxHashMap<StructId, String>,
    references: FxHashMap<StructId, String>,
    /// The blocks of references that are declared but not yet defined.
    undefined: Vec<StructId>,
    members: FxHashMap<StructId, Vec<String>>,
    /// Empty for a block whose members stand alone.
    globals: FxHashMap<GlobalId, String>,
    functions: FxHashMap<FunctionId, String>,
    variables: Arena<VariableId, String>,
}

pub(super) fn write(unit: &mut Unit<'_>, order: &[FunctionId], reports: &mut Reports) -> Outcome<String> {
    let routines: Arena<FunctionId, Option<Routine>> = std::mem::take(&mut unit.routines);
    let namer = Namer::new(unit.called.iter().copied());
    let (preamble, constants, structs, references, undefined, members, globals, functions, variables) =
        Default::default();
    let mut writer = Writer {
        unit,
        namer,
        preamble,
        constants,
        structs,
        references,
        undefined,
        members,
        globals,
        functions,
        variables,
    };
    let modes = writer.modes(reports);
    writer.specializations()?;
    let interface = writer.interface()?;
    let routines: Vec<_> = order.iter().filter_map(|&id| Some((id, routines[id].as_ref()?))).collect();
    routines.iter().for_each(|&(id, routine)| writer.name_function(id, routine));
    let mut code = String::new();
    for (id, routine) in routines {
        writer.function(id, routine, &mut code);
    }
    writer.define_references()?;

    let mut header = "#version 460\n".to_owned();
    for extension in Extension::ALL.iter().filter(|&&it| writer.unit.extensions.contains(it)) {
        _ = writeln!(header, "#extension {} : require", extension.name());
    }
    if writer.unit.module.vulkan_memory_model {
        header += "#pragma use_vulkan_memory_model\n";
    }
    let sections = [header, modes, writer.preamble, interface, code];
    let mut text = String::with_capacity(sections.iter().map(|section| section.len() + LINE_WIDTH).sum());
    for section in sections.iter().filter(|section| !section.is_empty()) {
        section.lines().chain([""]).for_each(|line| add_line(&mut text, line));
    }
    text.truncate(text.trim_end().len());
    Ok(text + "\n")
}

/// Adds no second empty line. A long one is broken at the outermost commas and operators.
fn add_line(text: &mut String, mut line: &str) {
    if line.is_empty() && text.ends_with("\n\n") {
        return;
    }
    let (indent, mut margin) = (line.len() - line.trim_start().len(), 0);
    while margin + line.len() > LINE_WIDTH && indent < LINE_WIDTH / 2 && !line.contains('"') {
        let (mut depth, mut best) = (0, None);
        for (index, window) in line.as_bytes()[..LINE_WIDTH - margin].windows(3).enumerate() {
            depth += i32::from(matches!(window[0], b'(' | b'[')) - i32::from(matches!(window[0], b')' | b']'));
            let is_gap =
                matches!(window, [b',', b' ', _] | [_, b' ', b'+' | b'?' | b':' | b'&' | b'|' | b'*' | b'/' | b'-']);
            if is_gap && index > LINE_WIDTH / 4 + indent && best.is_none_or(|(least, _)| depth <= least) {
                best = Some((depth, index + 1));
            }
        }
        let Some((_, gap)) = best else { break };
        _ = writeln!(text, "{:margin$}{}", "", &line[..gap]);
        (line, margin) = (&line[gap + 1..], indent + 8);
    }
    text.extend(std::iter::repeat_n(" ", margin).chain([line, "\n"]));
}
