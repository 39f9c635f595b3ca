//! The IR as text, for tests and for reports of internal errors.

use std::fmt::Write;

use super::{Constant, ConstantKind, Function, Module, Op, Type, Value, ValueKind};
use crate::arena::Id;
use crate::evaluate::scalar::{to_float, to_integer};
use crate::names::Names;
use crate::reflect::Scalar;

/// How deep constants are spelled out inside each other.
const CONSTANT_DEPTH: u8 = 4;

pub(crate) fn text(module: &Module, names: &Names) -> String {
    let (printer, mut text) = (Printer { module, names }, String::new());
    for (id, global) in module.globals.iter().filter(|(_, global)| global.used) {
        let initializer = global.initializer.map(|constant| format!(" = {}", printer.constant(constant, 0)));
        let (name, ty) = (names.text(global.name), printer.ty(global.ty));
        _ = writeln!(text, "@{} {name}: {:?} {ty}{}", id.index(), global.storage, initializer.unwrap_or_default());
    }
    for function in module.functions.values() {
        printer.function(function, &mut text);
    }
    text
}

struct Printer<'a> {
    module: &'a Module,
    names: &'a Names,
}

impl Printer<'_> {
    fn ty(&self, ty: Type) -> String {
        self.module.types.name(ty, self.names)
    }

    fn function(&self, function: &Function, text: &mut String) {
        let results: Vec<String> = [function.result].iter().chain(&function.outputs).map(|&ty| self.ty(ty)).collect();
        _ = writeln!(text, "function {} -> {}", self.names.text(function.name), results.join(", "));
        for (id, local) in function.locals.iter() {
            _ = writeln!(text, "  ${} {}: {}", id.index(), self.names.text(local.name), self.ty(local.ty));
        }
        let mut depth = 1usize;
        for (id, instruction) in function.instructions.iter() {
            let op = instruction.op;
            depth = depth.saturating_sub(usize::from(op == Op::End));
            let outdented = matches!(op, Op::Else | Op::Continuing | Op::Case);
            *text += &"  ".repeat(depth.saturating_sub(outdented.into()));
            if instruction.ty != Type::VOID {
                _ = write!(text, "%{}: {} = ", id.index(), self.ty(instruction.ty));
            }
            _ = match op {
                Op::Core(op) => write!(text, "{op:?}"),
                Op::Std(op) => write!(text, "{op:?}"),
                op => write!(text, "{}", format!("{op:?}").to_lowercase()),
            };
            for &operand in function.operands_of(instruction) {
                _ = write!(text, " {}", self.value(operand, 0));
            }
            for (mark, _) in instruction.marks.iter_names() {
                _ = write!(text, " !{}", mark.to_lowercase());
            }
            if let Ok(index) = function.names.binary_search_by_key(&id, |named| named.0) {
                _ = write!(text, " ; {}", self.names.text(function.names[index].1));
            }
            text.push('\n');
            depth += usize::from(matches!(op, Op::If | Op::Loop | Op::Switch));
        }
    }

    fn value(&self, value: Value, depth: u8) -> String {
        match value.kind() {
            ValueKind::Instruction(id) => format!("%{}", id.index()),
            ValueKind::Constant(constant) => self.constant(constant, depth),
            ValueKind::Global(id) => format!("@{}", id.index()),
            ValueKind::Local(id) => format!("${}", id.index()),
            ValueKind::Literal(literal) => format!("#{literal}"),
            ValueKind::Function(id) => {
                self.module.functions.values().get(id.index()).map_or("?", |it| self.names.text(it.name)).into()
            }
            ValueKind::String(id) => format!("{:?}", self.module.strings[id]),
        }
    }

    fn constant(&self, constant: Constant, depth: u8) -> String {
        let (constants, ty) = (&self.module.constants, self.module.constants.ty(constant));
        let list =
            |list| constants.operands(list).iter().map(|&it| self.value(it, depth + 1)).collect::<Vec<_>>().join(", ");
        match (constants.kind(constant), ty.scalar()) {
            _ if depth > CONSTANT_DEPTH => "...".into(),
            (ConstantKind::Scalar(bits), Some(Scalar::Bool)) => (bits != 0).to_string(),
            (ConstantKind::Scalar(bits), Some(Scalar::F32)) => format!("{:?}", f32::from_bits(bits as u32)),
            (ConstantKind::Scalar(bits), Some(Scalar::I32)) => (bits as i32).to_string(),
            (ConstantKind::Scalar(bits), Some(it)) if it.is_float() => {
                format!("{}({:?})", self.ty(ty), to_float(it, bits))
            }
            (ConstantKind::Scalar(bits), it) => {
                format!("{}({})", self.ty(ty), to_integer(it.unwrap_or(Scalar::U64), bits))
            }
            (ConstantKind::Composite(parts), _) => format!("{}({})", self.ty(ty), list(parts)),
            (ConstantKind::Null, _) => "null".into(),
            (ConstantKind::Undefined, _) => "undefined".into(),
            (ConstantKind::Specialization { id, .. }, _) => format!("specialization({id})"),
            (ConstantKind::Operation { op, operands, .. }, _) => format!("{op:?}({})", list(operands)),
        }
    }
}
