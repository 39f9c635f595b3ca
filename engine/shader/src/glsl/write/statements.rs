//! Functions and their statements.

use std::fmt::Write;

use spirv::{LoopControl, SelectionControl};

use super::Writer;
use crate::arena::Id;
use crate::evaluate::scalar::from_whole;
use crate::extension::Extension;
use crate::glsl::tree::{Case, Effect, Expression, Form, Kind, Loop, Routine, Statement, VariableId};
use crate::ir::{Flags, FunctionId, Type, TypeKind};
use crate::reflect::Scalar;
use crate::tree::Direction;

/// A function that is being written.
struct Printer<'a, 'b, 'c> {
    writer: &'a mut Writer<'b, 'c>,
    routine: &'a Routine,
    text: &'a mut String,
    depth: usize,
    /// The names that the open blocks have declared.
    declared: Vec<String>,
}

impl Writer<'_, '_> {
    pub(super) fn name_function(&mut self, id: FunctionId, routine: &Routine) {
        let name = if id.index() == 0 {
            "main".into()
        } else {
            self.namer.take_global(self.unit.names.text(routine.name), "function")
        };
        self.functions.insert(id, name);
    }

    pub(super) fn function(&mut self, id: FunctionId, routine: &Routine, text: &mut String) {
        self.namer.begin_function();
        self.variables.reset(routine.variables.len(), String::new());
        let result = self.type_name(routine.result);
        let mut printer = Printer { writer: self, routine, text, depth: 0, declared: Vec::new() };
        let parameters: Vec<_> = routine.parameters.iter().map(|&it| printer.declarator(it, &["argument"])).collect();
        printer.line(format!("{result} {}({}) {{", printer.writer.functions[&id], parameters.join(", ")));
        printer.block(&routine.body);
        // Nothing comes to the end, but a compiler need not see that.
        if routine.result != Type::VOID && !matches!(routine.body.last(), Some(Statement::Return(_))) {
            let zero = printer.writer.unit.module.constants.zero(routine.result);
            let zero = printer.writer.constant(zero);
            printer.line(format!("    return {zero};"));
        }
        printer.line("}\n");
        printer.release(0);
    }
}

impl Printer<'_, '_, '_> {
    fn line(&mut self, line: impl std::fmt::Display) {
        (0..self.depth).for_each(|_| self.text.push_str("    "));
        _ = writeln!(self.text, "{line}");
    }

    fn release(&mut self, kept: usize) {
        self.declared.drain(kept..).for_each(|name| self.writer.namer.release(&name));
    }

    /// `usual` are the names to try if it has none.
    fn declarator(&mut self, id: VariableId, usual: &[&str]) -> String {
        let (variable, writer) = (self.routine.variables[id], &mut *self.writer);
        // Its type may take a name first.
        writer.type_name(variable.ty);
        let name = writer.namer.take(writer.unit.names.text(variable.name), usual);
        let direction = match variable.direction {
            Some(Direction::Out) => "out ",
            Some(Direction::InOut) => "inout ",
            _ => "",
        };
        let precise = if variable.flags.contains(Flags::PRECISE) { "precise " } else { "" };
        let text = format!(
            "{precise}{}{direction}{}",
            writer.qualifiers(variable.flags & Flags::MEMORY),
            writer.declarator(variable.ty, &name)
        );
        writer.variables[id].clone_from(self.declared.push_mut(name));
        text
    }

    /// A name for a value, from what made it or else from its type.
    fn usual_name(&self, ty: Type, value: Option<&Expression>) -> &'static str {
        match (value.map(|value| &value.root().kind), self.writer.unit.module.types.kind(ty)) {
            (Some(Kind::Builtin("textureSize" | "imageSize", _)), _) => "size",
            (Some(Kind::Builtin(name, _)), _)
                if ["texture", "texel", "imageLoad", "subpass"].iter().any(|it| name.starts_with(it)) =>
            {
                "texel"
            }
            (Some(Kind::Builtin("normalize", _)), _) => "unit",
            (Some(Kind::Builtin("length" | "distance", _)), _) => "span",
            (_, TypeKind::Numeric) if ty.is_matrix() => "m",
            (_, TypeKind::Numeric) if ty.is_vector() => "v",
            (_, TypeKind::Numeric) if ty == Type::BOOL => "flag",
            (_, TypeKind::Numeric) => {
                if ty.scalar().is_some_and(Scalar::is_float) {
                    "x"
                } else {
                    "n"
                }
            }
            (_, TypeKind::Array { .. }) => "list",
            _ => "item",
        }
    }

    fn block(&mut self, statements: &[Statement]) {
        let outer = self.declared.len();
        self.depth += 1;
        let mut rest = statements;
        while let Some(statement) = rest.split_off_first() {
            let counted = match statement {
                Statement::Declare { variable, is_counter: true, .. } => Some(*variable),
                other => other.definition().map(|it| it.0),
            };
            match rest.first() {
                Some(Statement::Loop(inner @ Loop { form: Form::For { counter, .. }, .. }))
                    if counter.is_some() && *counter == counted =>
                {
                    self.repeat(inner, Some(statement));
                    rest = &rest[1..];
                }
                _ => self.statement(statement),
            }
        }
        self.depth -= 1;
        self.release(outer);
    }

    /// A statement that fits a `for`'s header, without its semicolon.
    fn simple(&mut self, statement: &Statement, is_counter: bool) -> Option<String> {
        Some(match statement {
            Statement::Assign { target, value } => self.assignment(target, value),
            Statement::Evaluate(value) => self.writer.expression(value),
            Statement::Declare { variable, value, .. } => {
                let text =
                    value.as_ref().map(|value| format!(" = {}", self.writer.expression(value))).unwrap_or_default();
                let ty = self.routine.variables[*variable].ty;
                let usual = if is_counter && ty.is_integer_scalar() {
                    &["i", "j", "k"][..]
                } else {
                    &[self.usual_name(ty, value.as_ref())]
                };
                self.declarator(*variable, usual) + &text
            }
            Statement::Break => "break".into(),
            Statement::Continue => "continue".into(),
            Statement::Return(Some(value)) => format!("return {}", self.writer.expression(value)),
            Statement::Return(None) => "return".into(),
            Statement::Stop(keyword) => (*keyword).into(),
            _ => return None,
        })
    }

    fn assignment(&mut self, target: &Expression, value: &Expression) -> String {
        let place = self.writer.expression(target);
        let (Kind::Infix(operator @ ("+" | "-" | "*" | "/" | "%" | "&" | "|" | "^" | "<<" | ">>")), [left, right]) =
            (&value.kind, &value.operands[..])
        else {
            return format!("{place} = {}", self.writer.expression(value));
        };
        // `x += f(x)` would read `x` after the call.
        if left != target || value.effect() == Effect::Writes {
            return format!("{place} = {}", self.writer.expression(value));
        }
        let bits = right.constant().and_then(|it| self.writer.unit.module.constants.bits(it));
        let is_one = target.ty.is_integer_scalar() && bits == target.ty.scalar().map(|scalar| from_whole(scalar, 1));
        if is_one && matches!(*operator, "+" | "-") {
            format!("{place}{operator}{operator}")
        } else {
            format!("{place} {operator}= {}", self.writer.expression(right))
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::If { .. } => self.branch(statement),
            Statement::Loop(inner) => self.repeat(inner, None),
            Statement::Switch { selector, cases } => self.switch(selector, cases),
            // `continue` would stay within a `do`.
            Statement::Once(body) if body.iter().any(Statement::continues) => {
                self.line("switch (0) {");
                self.line("default:");
                self.block(body);
                self.line("}");
            }
            Statement::Once(body) => {
                self.line("do {");
                self.block(body);
                self.line("} while (false);");
            }
            _ => self.simple(statement, false).into_iter().for_each(|text| self.line(format!("{text};"))),
        }
    }

    fn attribute(&mut self, control: u32, names: [(u32, &str); 2]) -> String {
        let name = names.into_iter().find(|(bit, _)| control & bit != 0).map(|it| format!("[[{}]] ", it.1));
        name.inspect(|_| self.writer.unit.require(Extension::ExtControlFlowAttributes)).unwrap_or_default()
    }

    fn branch(&mut self, mut statement: &Statement) {
        let mut opening = "";
        while let Statement::If { condition, arms: [first, second], control } = statement {
            let attribute = self.attribute(
                *control,
                [
                    (SelectionControl::FLATTEN.bits(), "flatten"),
                    (SelectionControl::DONT_FLATTEN.bits(), "dont_flatten"),
                ],
            );
            let head = format!("{opening}{attribute}if ({})", self.writer.expression(condition));
            if let ([jump], [], "") = (&first[..], &second[..], opening)
                && jump.is_jump()
            {
                return self.simple(jump, false).into_iter().for_each(|jump| self.line(format!("{head} {jump};")));
            }
            self.line(format!("{head} {{"));
            self.block(first);
            match &second[..] {
                [] => break,
                [next @ Statement::If { .. }] => (statement, opening) = (next, "} else "),
                _ => {
                    self.line("} else {");
                    self.block(second);
                    break;
                }
            }
        }
        self.line("}");
    }

    /// The condition under which a statement that is `if (...) break;` goes on.
    fn test(&mut self, statement: Option<&Statement>) -> Option<String> {
        statement?.breaks_if().map(|condition| self.writer.expression(&condition.clone().not()))
    }

    fn repeat(&mut self, Loop { body, step, control, form, .. }: &Loop, start: Option<&Statement>) {
        let outer = self.declared.len();
        let attribute = self.attribute(
            *control,
            [(LoopControl::UNROLL.bits(), "unroll"), (LoopControl::DONT_UNROLL.bits(), "dont_unroll")],
        );
        let mut closing = "}".to_owned();
        match *form {
            Form::For { has_test, .. } => {
                let start = start.and_then(|start| self.simple(start, true));
                let test = self.test(body.first().filter(|_| has_test));
                let steps: Vec<_> = step.iter().filter_map(|it| self.simple(it, false)).collect();
                let is_while = start.is_none() && (steps.is_empty() || !body.iter().any(Statement::continues));
                self.line(match is_while {
                    true => format!("{attribute}while ({}) {{", test.as_deref().unwrap_or("true")),
                    false => format!(
                        "{attribute}for ({}; {}; {}) {{",
                        start.unwrap_or_default(),
                        test.unwrap_or_default(),
                        steps.join(", ")
                    ),
                });
                self.block(&body[usize::from(has_test)..]);
                self.block(if is_while { step } else { &[] });
            }
            Form::DoWhile => {
                self.line(format!("{attribute}do {{"));
                self.block(body);
                closing = format!("}} while ({});", self.test(step.first()).unwrap_or_default());
            }
            Form::Rotated => {
                let flag = self.declared.push_mut(self.writer.namer.take("", &["again"])).clone();
                self.line(format!("{attribute}for (bool {flag} = false; ; {flag} = true) {{"));
                self.depth += 1;
                self.line(format!("if ({flag}) {{"));
                self.block(step);
                self.line("}");
                self.depth -= 1;
                self.block(body);
            }
        }
        self.line(closing);
        self.release(outer);
    }

    fn switch(&mut self, selector: &Expression, cases: &[Case]) {
        let selector = self.writer.expression(selector);
        self.line(format!("switch ({selector}) {{"));
        for (index, Case { labels, body }) in cases.iter().enumerate() {
            let has_scope = body.iter().any(|it| matches!(it, Statement::Declare { .. }));
            for (position, label) in labels.iter().enumerate() {
                let label = label.map_or("default".into(), |it| format!("case {}", self.writer.constant(it)));
                self.line(format!("{label}:{}", if has_scope && position + 1 == labels.len() { " {" } else { "" }));
            }
            self.block(if body.is_empty() && index + 1 == cases.len() { &[Statement::Break] } else { body });
            if has_scope {
                self.line("}");
            }
        }
        self.line("}");
    }
}
