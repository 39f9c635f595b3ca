//! A program as text.

use std::fmt::{self, Display, Formatter, Write};

use super::code::{Action, Destination, File, Image, Instruction, Opcode, Register, Source};
use super::{Program, Variable};
use crate::diagnostics::printable;
use crate::ir::Op;
use crate::reflect::Precision;

const COMPONENTS: [char; 4] = ['x', 'y', 'z', 'w'];

impl Display for Register {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}", ['r', 'u', 'a', 'v', 'o', 'c', 's', 'b'][self.file as usize], self.index)
    }
}

pub(super) fn address(file: File, address: u32) -> String {
    let register = Register { file, index: address / 4 };
    match address as usize % 4 {
        0 => register.to_string(),
        component => format!("{register}.{}", COMPONENTS[component]),
    }
}

/// `offset` is that of a relative address.
fn operand(register: Register, components: &[u8], offset: Option<&Source>) -> String {
    let mut text = register.to_string();
    if let Some(offset) = offset {
        _ = write!(text, "[{}]", operand(offset.register, &offset.swizzle[..1], None));
    }
    if components != [0, 1, 2, 3] {
        text.push('.');
        text.extend(components.iter().map(|&component| COMPONENTS[usize::from(component)]));
    }
    text
}

fn source(source: &Source, offset: Option<&Source>) -> String {
    if matches!(source.register.file, File::Sampler | File::Buffer) {
        return source.register.to_string();
    }
    let text = operand(source.register, &source.swizzle, offset);
    let text = if source.modifiers.absolute { format!("|{text}|") } else { text };
    if source.modifiers.negate { format!("-{text}") } else { text }
}

fn destination(destination: Destination, offset: Option<&Source>) -> String {
    let components: Vec<u8> = (0..4).filter(|component| destination.write_mask >> component & 1 != 0).collect();
    operand(destination.register, &components, offset)
}

/// `SampleLevel` as `sample_level`.
fn snake_case(name: impl fmt::Debug) -> String {
    let mut text = String::new();
    for letter in format!("{name:?}").chars() {
        if letter.is_uppercase() && !text.is_empty() {
            text.push('_');
        }
        text.push(letter.to_ascii_lowercase());
    }
    text
}

fn image_mnemonic(image: Image) -> String {
    let action = match image.action {
        Action::Atomic(kind) => format!("atomic_{}", snake_case(kind)),
        action => snake_case(action),
    };
    let suffixes = [(image.arrayed, ".array"), (image.compares, ".compare"), (image.offsets > 0, ".offset")];
    let suffixes: String = suffixes.into_iter().filter_map(|(present, suffix)| present.then_some(suffix)).collect();
    let dimension = ["1d", "2d", "3d", "cube", "rectangle", "buffer", "subpass"][image.dimension as usize];
    format!("{action}.{dimension}{suffixes}")
}

impl Program {
    /// The mnemonic, and what follows the operands.
    fn spelling(&self, opcode: Opcode) -> (String, Option<String>) {
        let plain = |name: &str| (name.to_owned(), None);
        let with = |name: &str, last: String| (name.to_owned(), Some(last));
        match opcode {
            Opcode::Arithmetic(op) => plain(op.mnemonic()),
            Opcode::MoveFromRelative | Opcode::MoveToRelative => plain("mov"),
            Opcode::Derivative(it) => {
                (format!("dd{}{}", COMPONENTS[usize::from(it.along_y)], if it.fine { "" } else { ".coarse" }), None)
            }
            Opcode::Index { stride } => with("index", format!("stride {stride}")),
            Opcode::Evaluate(evaluation) => {
                let op = match evaluation.op {
                    Op::Core(op) => format!("{op:?}"),
                    Op::Std(op) => format!("{op:?}"),
                    op => format!("{op:?}"),
                };
                (format!("eval.{op}.{}", evaluation.source.names().0), None)
            }
            Opcode::Clear { registers } => with("clear", format!("count {registers}")),
            Opcode::Length { start, stride } => with("length", format!("start {start}, stride {stride}")),
            Opcode::Load { offset } => with("load", format!("+{offset}")),
            Opcode::Store { offset } => with("store", format!("+{offset}")),
            Opcode::Atomic { kind, offset } => with(&format!("atomic_{}", snake_case(kind)), format!("+{offset}")),
            Opcode::Image(image) => (image_mnemonic(image), None),
            Opcode::Note(index) => {
                let note = &self.code.notes[index as usize];
                with(&format!("note.{}", snake_case(note.kind)), format!("{:?}", note.name))
            }
            Opcode::Repeat { passes } => with("repeat", passes.to_string()),
            Opcode::Call(index) => with("call", self.code.functions[index as usize].label.clone()),
            other => (snake_case(other), None),
        }
    }

    fn instruction(&self, instruction: &Instruction) -> String {
        let Instruction { opcode, destination: target, sources, place } = instruction;
        let offset = |relative: Opcode| sources.get(1).filter(|_| *opcode == relative);
        let is_relative = matches!(opcode, Opcode::MoveFromRelative | Opcode::MoveToRelative);
        let (mnemonic, last) = self.spelling(*opcode);
        let mut operands: Vec<_> = target.iter().map(|it| destination(*it, offset(Opcode::MoveToRelative))).collect();
        let shown = &sources[..if is_relative { 1 } else { sources.len() }];
        operands.extend(shown.iter().map(|it| source(it, offset(Opcode::MoveFromRelative))).chain(last));
        let masked = if target.is_some_and(|it| it.masked) { ".masked" } else { "" };
        let text = format!("{mnemonic}{masked} {}", operands.join(", "));
        place.map_or_else(|| text.trim_end().to_owned(), |place| format!("{}  ; line {}", text.trim_end(), place.line))
    }

    fn declarations(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        for variable in self.inputs.iter().chain(&self.outputs).chain(&self.uniforms) {
            let Variable { name, data_type, precision, location, file, .. } = variable;
            let precision = match precision {
                Precision::Low => "lowp",
                Precision::Medium => "mediump",
                Precision::High => "highp",
            };
            write!(formatter, "{:9} {:6} {precision} {data_type} {name}", snake_case(file), variable.register())?;
            location.map_or(Ok(()), |location| write!(formatter, ", location {location}"))?;
            writeln!(formatter)?;
        }
        if self.code.shared_words > 0 {
            writeln!(formatter, "{:9} {:6} {} words of shared memory", "buffer", "b0", self.code.shared_words)?;
        }
        for resource in self.code.resources.iter().filter(|it| it.first.file != File::Uniform) {
            let count = if resource.count == 1 { String::new() } else { format!("[{}]", resource.count) };
            let (file, register) = (snake_case(resource.first.file), resource.first.to_string());
            writeln!(formatter, "{file:9} {register:6} {}{count}", printable(&resource.name))?;
        }
        for (index, words) in self.code.constants.chunks(4).enumerate() {
            let numbers: Vec<_> = words.iter().map(|&word| number(word)).collect();
            writeln!(formatter, "{:9} {:6} {}", "constant", format!("c{index}"), numbers.join(", "))?;
        }
        writeln!(formatter, "{:9} {}", "temporary", self.code.sizes[File::Temporary as usize])
    }
}

/// Registers have no types, so this guesses: as a float, a small integer would be a denormal or a NaN.
fn number(word: u32) -> String {
    let float = f32::from_bits(word);
    if float.is_normal() || float.is_infinite() { format!("{float:?}") } else { word.cast_signed().to_string() }
}

impl Display for Program {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        use Opcode::*;
        self.declarations(formatter)?;
        for function in &self.code.functions {
            writeln!(formatter, "\n{}:", function.label)?;
            let mut depth = 1;
            for instruction in &function.instructions {
                let opcode = instruction.opcode;
                if matches!(opcode, EndIf | EndLoop | EndRepeat | EndSwitch) {
                    depth -= 1;
                }
                let indent = 4 * if matches!(opcode, Else | Continuing | Case) { depth - 1 } else { depth };
                writeln!(formatter, "{:indent$}{}", "", self.instruction(instruction))?;
                if matches!(opcode, If | Loop | Repeat { .. } | Switch) {
                    depth += 1;
                }
            }
        }
        Ok(())
    }
}
