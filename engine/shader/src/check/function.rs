//! Declarations and definitions of functions.

use super::call::Signature;
use super::scope::{Binding, Entry, GLOBAL};
use super::{Checker, Declarator, Qualifiers, Storage};
use crate::arena::List;
use crate::ir::{Flags, ImageClass, Type, TypeKind};
use crate::limits;
use crate::source::Span;
use crate::tree::{Body, Direction, Home, Parameter, Routine, RoutineId, StatementId};

/// The function whose body is being checked.
pub(super) struct Current {
    pub routine: RoutineId,
    pub returns: bool,
    precise: bool,
    first_variable: usize,
    first_node: usize,
    first_statement: usize,
    first_write: usize,
    first_restriction: usize,
    first_call: usize,
}

impl Checker<'_> {
    pub fn parameter(&mut self, qualifiers: &Qualifiers, declarator: Declarator) -> Parameter {
        let Declarator { name, span, mut ty } = declarator;
        let direction = match qualifiers.storage {
            Some(Storage::Out) => Direction::Out,
            Some(Storage::InOut) => Direction::InOut,
            _ => Direction::In,
        };
        let flags = qualifiers.decorations.flags;
        let contents = self.module.types.contents(ty);
        let is_query = self.module.types.kind(self.module.types.innermost(ty)) == TypeKind::RayQuery;
        let fault = if !matches!(qualifiers.storage, None | Some(Storage::In | Storage::Out | Storage::InOut)) {
            Some("a parameter can only be `in`, `out` or `inout`")
        } else if flags.intersects(Flags::INTERFACE)
            || qualifiers.decorations.has_numbers()
            || !qualifiers.modes.is_empty()
        {
            Some("a parameter takes no layout or interpolation qualifier")
        } else if direction != Direction::In && flags.contains(Flags::CONST) {
            Some("an `out` or `inout` parameter cannot be `const`")
        } else if direction != Direction::In && contents.opaque && !is_query {
            Some("a sampler or image cannot be an `out` or `inout` parameter")
        } else if ty == Type::VOID || contents.unsized_array {
            Some(if ty == Type::VOID { "a parameter cannot be `void`" } else { "an array parameter needs a size" })
        } else {
            None
        };
        if let Some(message) = fault {
            self.error(span, message);
            ty = Type::ERROR;
        }
        let ty = self.with_format(ty, qualifiers);
        if self.options.combine_samplers && contents.opaque && self.is_uncombined(ty) {
            self.error(
                span,
                "samplers are combined automatically, so a parameter must be a combined type such as `sampler2D`",
            );
        }
        let direction = if contents.opaque { Direction::In } else { direction };
        Parameter { name, span, ty, direction, flags, precision: self.precision_of(qualifiers, ty, span) }
    }

    fn is_uncombined(&self, ty: Type) -> bool {
        match self.module.types.kind(self.module.types.innermost(ty)) {
            TypeKind::Image(image) => image.class == ImageClass::Texture,
            kind => matches!(kind, TypeKind::Sampler { .. }),
        }
    }

    /// The function that a declaration means: an earlier one with these parameter types, or a new one.
    pub fn prototype(
        &mut self,
        qualifiers: &Qualifiers,
        declarator: Declarator,
        parameters: &[Parameter],
    ) -> RoutineId {
        let Declarator { name, span, ty: result } = declarator;
        self.check_prototype(qualifiers, declarator, parameters);
        let entry = self.memory.scopes.get(name);
        let previous = if let Binding::Routine(routine) = entry.binding { Some(routine) } else { None };
        // One of a host or a module is hidden by this one, but its other overloads stay.
        let is_own = |earlier: &RoutineId| *earlier >= self.first_routine && !self.imports.has(*earlier);
        if let Some(earlier) = self.overload_with(previous, parameters).filter(is_own) {
            let routine = self.tree.routines[earlier];
            let directions = self.tree.parameters_of(earlier).iter().map(|parameter| parameter.direction);
            if routine.result != result || !directions.eq(parameters.iter().map(|parameter| parameter.direction)) {
                let differs = if routine.result != result { "result type" } else { "`in` and `out` qualifiers" };
                let message =
                    format!("`{}` was declared with these parameter types but other {differs}", self.text(name));
                self.error(span, message).related(routine.span, "declared here");
            }
            return earlier;
        }
        let precision = self.precision_of(qualifiers, result, span);
        let parameters = List::push(&mut self.tree.parameters, parameters);
        let routine =
            self.tree.routines.push(Routine { name, span, result, precision, parameters, body: None, previous });
        match previous {
            // A prototype in a function's body names the function that is defined outside it.
            _ if !self.memory.scopes.is_global() && entry.depth <= GLOBAL => {
                self.memory.scopes.set(name, Entry { binding: Binding::Routine(routine), depth: GLOBAL, span });
            }
            Some(_) => self.memory.scopes.bind(name, Binding::Routine(routine), span),
            None => self.declare(name, span, Binding::Routine(routine)),
        }
        routine
    }

    fn check_prototype(&mut self, qualifiers: &Qualifiers, declarator: Declarator, parameters: &[Parameter]) {
        let Declarator { name, span, ty } = declarator;
        self.check_not_reserved(name, span);
        if qualifiers.storage.is_some() || qualifiers.decorations.flags.intersects(Flags::INTERFACE) {
            self.error(qualifiers.span, "a function's result takes no storage or interpolation qualifier");
        }
        if ty != Type::VOID && ty != Type::ERROR && !self.is_value_type(ty) {
            self.error(span, format!("a function cannot return `{}`", self.type_name(ty)));
        }
        if parameters.len() + parameters.iter().filter(|it| it.direction == Direction::InOut).count()
            > limits::PARAMETERS
        {
            self.error(span, format!("a function takes at most {} parameters", limits::PARAMETERS));
        }
        if self.host.is_none() && self.names.text(name) == "main" && (ty != Type::VOID || !parameters.is_empty()) {
            self.error(span, "`main` must be declared `void main()`");
        }
    }

    pub(super) fn overload_with(&self, latest: Option<RoutineId>, parameters: &[Parameter]) -> Option<RoutineId> {
        self.tree.overloads(latest).find(|&routine| {
            self.tree.parameters_of(routine).iter().map(|it| it.ty).eq(parameters.iter().map(|it| it.ty))
        })
    }

    /// The declaration, as in `void f(out vec4, vec2)`.
    pub(super) fn describe_routine(&self, id: RoutineId) -> String {
        let signature: Signature = self.tree.parameters_of(id).iter().map(|it| (it.ty, it.direction)).collect();
        let routine = &self.tree.routines[id];
        format!("{} {}", self.type_name(routine.result), self.describe(routine.name, &signature))
    }

    /// Whether a body may begin here.
    pub fn begin_function(&mut self, id: RoutineId, parameters: &[Parameter], span: Span) -> bool {
        if self.function.is_some() {
            self.error(span, "a function cannot be defined inside another").help("is a `}` missing before it?");
            return false;
        }
        let routine = &mut self.tree.routines[id];
        let earlier = std::mem::replace(&mut routine.span, span);
        if routine.body.is_some() {
            let message = format!("`{}` is defined twice", self.describe_routine(id));
            self.error(span, message).related(earlier, "first defined here");
        }
        self.function = Some(Current {
            routine: id,
            returns: false,
            precise: false,
            first_variable: self.tree.variables.len(),
            first_node: self.tree.nodes.len(),
            first_statement: self.tree.statements.len(),
            first_write: self.tree.writes.len(),
            first_restriction: self.tree.restrictions.len(),
            first_call: self.memory.calls.len(),
        });
        self.enter_scope();
        for &Parameter { name, span, ty, flags, precision, .. } in parameters {
            self.check_not_reserved(name, span);
            self.note_precise(flags);
            let variable = self.add_variable(Declarator { name, span, ty }, Home::Parameter, flags, precision);
            self.declare(name, span, Binding::Variable(variable));
        }
        true
    }

    pub fn end_function(&mut self, statement: StatementId) {
        self.leave_scope();
        let Some(current) = self.function.take() else { return };
        let body = Body {
            statement,
            variables: List::since(current.first_variable, self.tree.variables.values()),
            nodes: List::since(current.first_node, self.tree.nodes.values()),
            statements: List::since(current.first_statement, self.tree.statements.values()),
            writes: List::since(current.first_write, &self.tree.writes),
            restrictions: List::since(current.first_restriction, &self.tree.restrictions),
            calls: List::since(current.first_call, &self.memory.calls),
            precise: current.precise,
            internal: false,
        };
        let routine = &mut self.tree.routines[current.routine];
        routine.body = Some(body);
        let (name, result, span) = (routine.name, routine.result, routine.span);
        if !current.returns && result != Type::VOID && result != Type::ERROR && !self.incomplete {
            self.error(
                span,
                format!("`{}` must return `{}`, but has no `return`", self.text(name), self.type_name(result)),
            );
        }
    }

    /// Keeps the current function's arithmetic from being fused, if something with these flags depends on it.
    pub(super) fn note_precise(&mut self, flags: Flags) {
        if let Some(current) = &mut self.function {
            current.precise |= flags.contains(Flags::PRECISE);
        }
    }
}
