//! Runs the back end's steps on each function.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::code::{self, Code, File};
use super::interface::{Interface, MOST_WORDS, Refusal};
use super::translate::{Callee, translate};
use super::{Program, SourceFile, allocate, merge, notes};
use crate::arena::{Arena, Id};
use crate::ir::{FunctionId, Module, Op, ValueKind};
use crate::names::Names;
use crate::report::Reports;
use crate::source::{SourceMap, Span};
use crate::{Stage, reflect};

#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub module: &'a Module,
    pub names: &'a Names,
    pub sources: &'a SourceMap,
    /// Whether the entry point is a function with arguments, and no stage's `main`.
    pub is_function: bool,
}

/// The program without its parameters and warnings, unless an error was reported.
pub(crate) fn build(input: Input<'_>, files: Arc<[SourceFile]>, reports: &mut Reports) -> Option<Program> {
    assemble(input, files).map_err(|Refusal { span, message }| _ = reports.error(span, message)).ok()
}

fn assemble(input: Input<'_>, files: Arc<[SourceFile]>) -> Result<Program, Refusal> {
    let module = input.module;
    if !matches!(module.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
        return Err(Refusal::of(Span::NONE, format_args!("a {} shader", module.stage)));
    }
    let reflection = reflect::reflect(module, input.names, Vec::new());
    let mut interface = Interface::new(input, &reflection)?;
    let mut code = Code { global_temporaries: interface.sizes[File::Temporary as usize], ..Code::default() };
    let (mut callees, mut labels) = (Arena::<FunctionId, Option<Callee>>::default(), FxHashMap::default());
    callees.reset(module.functions.len(), None);
    let mut temporaries = code.global_temporaries;
    for id in callees_first(module) {
        // A frame lies above those of all that it calls, so a call saves nothing.
        let base = calls(module, id).filter_map(|callee| callees[callee].as_ref().map(|it| it.top)).max();
        let (mut drafts, mut callee) =
            translate(input, &mut interface, &callees, id, base.unwrap_or(code.global_temporaries))?;
        callee.top += allocate::allocate(&mut drafts, callee.top);
        callee.index = code.functions.len() as u32;
        if callee.top > MOST_WORDS / 4 {
            return Err(Refusal::too_large(module.functions[id].span));
        }
        let name = input.names.text(module.functions[id].name);
        let uses = labels.entry(name).and_modify(|uses| *uses += 1).or_insert(0);
        code.functions.push(code::Function {
            label: if *uses == 0 { name.to_owned() } else { format!("{name}.{uses}") },
            instructions: merge::merge(&drafts.list, &mut interface.constants, input.sources),
        });
        (temporaries, code.cost) = (temporaries.max(callee.top), callee.cost);
        callees[id] = Some(callee);
    }
    let Interface { mut sizes, mut constants, resources, shared_words, inputs, outputs, uniforms, .. } = interface;
    constants.pad();
    sizes[File::Temporary as usize] = temporaries;
    sizes[File::Constant as usize] = constants.words.len() as u32 / 4;
    Ok(Program {
        code: Code { sizes, constants: constants.words, notes: notes::resolve(input), resources, shared_words, ..code },
        reflection,
        is_function: input.is_function,
        inputs,
        outputs,
        uniforms,
        parameters: Default::default(),
        files,
        warnings: Default::default(),
    })
}

fn calls(module: &Module, caller: FunctionId) -> impl Iterator<Item = FunctionId> {
    let function = &module.functions[caller];
    let calls = function.instructions.values().iter().filter(|instruction| instruction.op == Op::Call);
    calls.filter_map(
        |call| if let ValueKind::Function(id) = function.operands_of(call)[0].kind() { Some(id) } else { None },
    )
}

/// All that the entry point reaches.
fn callees_first(module: &Module) -> Vec<FunctionId> {
    let (entry, mut seen, mut order) = (FunctionId::new(0), vec![false; module.functions.len()], Vec::new());
    let mut stack = vec![(entry, calls(module, entry))];
    while let Some((caller, rest)) = stack.last_mut() {
        match rest.find(|callee| !std::mem::replace(&mut seen[callee.index()], true)) {
            Some(callee) => stack.push((callee, calls(module, callee))),
            None => {
                order.push(*caller);
                stack.pop();
            }
        }
    }
    order
}
