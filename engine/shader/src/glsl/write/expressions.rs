//! Expressions, with as few parentheses as are clear.

use smallvec::SmallVec;
use spirv::{BuiltIn, StorageClass};

use super::Writer;
use crate::Stage;
use crate::builtins::{Block, Shape, Variable, variables_for};
use crate::extension::{Extension, Extensions};
use crate::glsl::tree::{Expression, Kind};
use crate::ir::GlobalId;

const CHOICE: u8 = 1;
const PREFIX: u8 = 12;
const POSTFIX: u8 = 13;

fn precedence(operator: &str) -> u8 {
    match operator {
        "||" => 2,
        "&&" => 3,
        "|" => 4,
        "^" => 5,
        "&" => 6,
        "==" | "!=" => 7,
        "<" | "<=" | ">" | ">=" => 8,
        "<<" | ">>" => 9,
        "+" | "-" => 10,
        _ => 11,
    }
}

impl Writer<'_, '_> {
    pub(super) fn expression(&mut self, expression: &Expression) -> String {
        self.within(expression, 0)
    }

    /// In parentheses if it binds less tightly than `least`.
    fn within(&mut self, expression: &Expression, least: u8) -> String {
        let (text, own) = self.bare(expression);
        if own < least { ["(", &text, ")"].concat() } else { text }
    }

    fn list(&mut self, name: &str, arguments: &[Expression]) -> String {
        let arguments: SmallVec<[String; 4]> = arguments.iter().map(|it| self.expression(it)).collect();
        [name, "(", &arguments.join(", "), ")"].concat()
    }

    fn bare(&mut self, expression: &Expression) -> (String, u8) {
        let Expression { kind, ty, operands } = expression;
        let text = match *kind {
            Kind::Variable(variable) => self.variables[variable].clone(),
            Kind::Global(id, _) => self.global_name(id, None),
            Kind::Constant(constant) => {
                let text = self.constant(constant);
                return if text.starts_with('-') { (text, PREFIX) } else { (text, POSTFIX) };
            }
            Kind::Text(id) => quoted(&self.unit.module.strings[id]),
            Kind::Member(index) => self.member(&operands[0], index),
            Kind::Index => match operands[0].kind {
                Kind::Global(id, _) if self.is_builtin_for_each_vertex(id) => self.global_name(id, Some(&operands[1])),
                _ => [&self.within(&operands[0], POSTFIX), "[", &self.expression(&operands[1]), "]"].concat(),
            },
            Kind::Swizzle(ref components) => {
                let letters: String = components.iter().map(|&it| char::from(b"xyzw"[usize::from(it)])).collect();
                [&self.within(&operands[0], POSTFIX), ".", &letters].concat()
            }
            Kind::Referent | Kind::Output(_) => return self.bare(&operands[0]),
            Kind::Length => format!("{}.length()", self.within(&operands[0], POSTFIX)),
            Kind::Construct => {
                let name = self.type_name(*ty);
                if operands.is_empty() { format!("{name}(0)") } else { self.list(&name, operands) }
            }
            Kind::Builtin("demote", _) => "demote".into(),
            Kind::Builtin(name, _) => self.list(name, operands),
            Kind::Call(id, _) => self.list(&self.functions[&id].clone(), operands),
            Kind::Prefix(operator) => return (format!("{operator}{}", self.within(&operands[0], POSTFIX)), PREFIX),
            Kind::Infix(operator) => return self.infix(operator, operands),
            Kind::Choice => {
                let [condition, first, second] = [(0, CHOICE + 1), (1, CHOICE + 1), (2, CHOICE)]
                    .map(|(it, least)| self.within(&operands[it], least));
                return (format!("{condition} ? {first} : {second}"), CHOICE);
            }
        };
        (text, POSTFIX)
    }

    fn infix(&mut self, operator: &'static str, operands: &[Expression]) -> (String, u8) {
        let own = precedence(operator);
        let [left, right] = [0, 1].map(|side| {
            let is_chained =
                operands[side].kind == Kind::Infix(operator) && (side == 0 || matches!(operator, "&&" | "||"));
            // Few readers know how these bind.
            let least = match operator {
                "|" | "^" | "&" | "<<" | ">>" if !is_chained => PREFIX,
                "||" if !is_chained => precedence("&&") + 1,
                "==" | "!=" => precedence("<") + 1,
                _ => own + u8::from(side == 1 && !is_chained),
            };
            self.within(&operands[side], least)
        });
        ([&left, " ", operator, " ", &right].concat(), own)
    }

    fn member(&mut self, whole: &Expression, index: u32) -> String {
        let Some(id) = self.unit.module.types.as_struct(whole.ty) else { unreachable!("only a struct has members") };
        let builtin = self.unit.module.types[id].members[index as usize].decorations.builtin;
        match (builtin, &whole.root().kind) {
            (Some(builtin), &Kind::Global(global, _)) => self.builtin_name(builtin, global, whole.operands.get(1)),
            _ => {
                let (whole, name) = (self.within(whole, POSTFIX), &self.name_members(id, false)[index as usize]);
                [whole.as_str(), if whole.is_empty() { "" } else { "." }, name].concat()
            }
        }
    }

    /// GLSL's variable for a built-in of this input or output.
    pub(super) fn builtin_variable(&self, builtin: BuiltIn, global: GlobalId) -> &'static Variable {
        let (stage, is_output) =
            (self.unit.module.stage, self.unit.module.globals[global].storage == StorageClass::Output);
        let rank = |it: &&Variable| {
            (!it.stages.contains(stage), it.output != is_output && it.block.is_none(), it.needs != Extensions::NONE)
        };
        variables_for(builtin).min_by_key(rank).expect("the checker and the importer know no others")
    }

    /// Whether it is a built-in outside a block, in an array that GLSL has as an array of blocks.
    pub(super) fn is_builtin_for_each_vertex(&self, id: GlobalId) -> bool {
        let (types, global) = (&self.unit.module.types, &self.unit.module.globals[id]);
        let depth = std::iter::successors(types.as_array(global.ty), |it| types.as_array(it.0)).count();
        let variable = global.decorations.builtin.map(|builtin| self.builtin_variable(builtin, id));
        variable.is_some_and(|it| it.block.is_some() && depth > usize::from(!matches!(it.shape, Shape::Plain(_))))
    }

    fn global_name(&mut self, id: GlobalId, vertex: Option<&Expression>) -> String {
        match self.unit.module.globals[id].decorations.builtin {
            Some(builtin) => self.builtin_name(builtin, id, vertex),
            None => self.globals.get(&id).cloned().unwrap_or_default(),
        }
    }

    /// The name of the array of built-in blocks that a variable belongs to.
    pub(super) fn vertex_array(&self, block: Block, storage: StorageClass) -> Option<&'static str> {
        match (self.unit.module.stage, storage, block) {
            (Stage::Mesh, _, Block::PerVertex) => Some("gl_MeshVerticesEXT"),
            (Stage::Mesh, _, Block::PerPrimitive) => Some("gl_MeshPrimitivesEXT"),
            (_, StorageClass::Input, _) => Some("gl_in"),
            (Stage::TessellationControl, ..) => Some("gl_out"),
            _ => None,
        }
    }

    fn builtin_name(&mut self, builtin: BuiltIn, global: GlobalId, vertex: Option<&Expression>) -> String {
        let variable = self.builtin_variable(builtin, global);
        self.unit.require_any(variable.needs);
        if builtin == BuiltIn::PrimitiveShadingRateKHR {
            self.unit.require(Extension::ExtFragmentShadingRate);
        }
        let array = variable.block.and_then(|block| self.vertex_array(block, self.unit.module.globals[global].storage));
        match array.zip(vertex) {
            Some((array, vertex)) => format!("{array}[{}].{}", self.expression(vertex), variable.name),
            None => variable.name.into(),
        }
    }
}

/// A string that stays one, whatever it holds.
fn quoted(text: &str) -> String {
    let escaped = text.bytes().map(|byte| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b'\n' => "\\n".into(),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{}\"", escaped.collect::<String>())
}
