//! Assignments, and what may be assigned to.

use spirv::StorageClass;

use super::{BinaryOperator, Checker};
use crate::Stage;
use crate::ir::{Flags, Type};
use crate::names::Symbol;
use crate::source::Span;
use crate::tree::{Home, NodeId, NodeKind, Traits, Usage, VariableId};

impl Checker<'_> {
    /// `target = value`, or with an operator `target += value` and its kin.
    pub fn assignment(
        &mut self,
        target: NodeId,
        operator: Option<BinaryOperator>,
        value: NodeId,
        span: Span,
    ) -> NodeId {
        self.at = span;
        if self.any_poisoned(&[target]) || !self.check_writable(target) {
            return self.poison();
        }
        let mut result = value;
        if let Some(operator) = operator {
            result = self.binary(operator, target, value, span);
            // The right side may change the target, whose old value is read after it.
            if self.tree.nodes[value].traits.contains(Traits::WRITES) {
                result = self.sequence(&[value, result]);
            }
        }
        let result = self.coerce(result, self.ty(target), |checker| {
            format!("assigning to `{}`", checker.sources.text(checker.span(target)))
        });
        self.assign(target, result)
    }

    /// `++` and `--`
    pub(super) fn step(&mut self, target: NodeId, operator: BinaryOperator, postfix: bool) -> NodeId {
        let one = self.whole(self.ty(target).with_size(1), 1);
        let assignment = self.assignment(target, Some(operator), one, self.at);
        if postfix { self.sequence(&[assignment, target]) } else { assignment }
    }

    /// An assignment that has been checked.
    pub(super) fn assign(&mut self, target: NodeId, value: NodeId) -> NodeId {
        if let Some(id) = self.tree.root_variable(target) {
            let partial = self.tree.base(target).is_some();
            let variable = &mut self.tree.variables[id];
            if matches!(variable.home, Home::Local | Home::Parameter) {
                self.tree.writes.push(id);
                // Copying a whole array for each element written would be far slower.
                if partial && self.module.types.contents(variable.ty).array {
                    variable.usage |= Usage::IN_MEMORY;
                }
            }
        }
        if self.interface.any_precise {
            self.note_precise(self.memory_flags(target));
        }
        let node = self.push(NodeKind::Assign { target, value }, self.ty(target), Traits::all(), &[target, value]);
        self.tree.nodes[node].precision = self.tree.nodes[target].precision;
        node
    }

    /// Whether the node is a place that may be written; if not, says why.
    pub(super) fn check_writable(&mut self, target: NodeId) -> bool {
        let Some((reason, variable)) = self.why_unwritable(target) else { return true };
        let (span, declared) = (self.span(target), variable.map_or(Span::NONE, |it| self.declaration_of(it, target)));
        let message = format!("`{}` cannot be written: {reason}", self.sources.text(span));
        self.error(span, message).related(declared, "declared here");
        false
    }

    /// Where the name that a place starts with is declared: in a block without an instance name, that is a member.
    fn declaration_of(&self, variable: VariableId, place: NodeId) -> Span {
        let variable = &self.tree.variables[variable];
        let block = self.module.types.as_struct(variable.ty).filter(|_| variable.name == Symbol::EMPTY);
        match (block, self.tree.nodes[self.first_step(place)].kind) {
            (Some(id), NodeKind::Part { index, .. }) => self.module.types[id].members[index as usize].span,
            _ => variable.span,
        }
    }

    /// The part or index that is taken first on the way to a place.
    fn first_step(&self, mut place: NodeId) -> NodeId {
        while let Some(base) = self.tree.base(place).filter(|&base| self.tree.base(base).is_some()) {
            place = base;
        }
        place
    }

    /// Whether a place lies in a tessellation control output for a vertex that may not be the invocation's own.
    fn is_other_vertex(&self, place: NodeId) -> bool {
        if self.stage != Stage::TessellationControl
            || !self.global_of(place).is_some_and(|it| it.is_per_vertex(self.stage))
        {
            return false;
        }
        match self.tree.nodes[self.first_step(place)].kind {
            NodeKind::Index { index, .. } => {
                self.global_of(index).is_none_or(|it| it.decorations.builtin != Some(spirv::BuiltIn::InvocationId))
            }
            kind => matches!(kind, NodeKind::Part { .. }),
        }
    }

    fn why_unwritable(&self, target: NodeId) -> Option<(&'static str, Option<VariableId>)> {
        if let NodeKind::Swizzle { components, .. } = self.tree.nodes[target].kind {
            let distinct = components.as_slice().iter().fold(0u8, |seen, component| seen | 1 << component);
            if distinct.count_ones() < components.length.into() {
                return Some(("it names a component twice", None));
            }
        }
        let variable = match self.tree.nodes[self.tree.root(target)].kind {
            NodeKind::Variable(variable) => Some(variable),
            NodeKind::Dereference(_) => None,
            NodeKind::Value(_) => return Some(("it is a constant", None)),
            _ => return Some(("it is not a variable", None)),
        };
        let ty = self.ty(target);
        let reason = match variable.map(|variable| &self.tree.variables[variable]) {
            _ if !ty.is_numeric() && ty != Type::ERROR && !self.is_value_type(ty) => "its type cannot be assigned",
            Some(variable) if variable.flags.contains(Flags::CONST) => "it is `const`",
            Some(&crate::tree::Variable { home: Home::Local | Home::Parameter, .. }) => return None,
            _ if self.memory_flags(target).contains(Flags::READONLY) => "it is `readonly`",
            Some(&crate::tree::Variable { home: Home::Global(global), ty, .. }) => {
                match self.module.globals[global].storage {
                    StorageClass::Input => "it is an input",
                    StorageClass::Output if self.is_other_vertex(target) => {
                        "a control shader writes only the element `[gl_InvocationID]`"
                    }
                    StorageClass::Uniform | StorageClass::PushConstant if !self.is_buffer(ty) => "it is a uniform",
                    StorageClass::ShaderRecordBufferKHR => "the shader record is read-only",
                    StorageClass::HitAttributeKHR if self.stage != Stage::Intersection => {
                        "only intersection shaders set hit attributes"
                    }
                    StorageClass::TaskPayloadWorkgroupEXT if self.stage != Stage::Task => {
                        "only task shaders set the payload"
                    }
                    _ => return None,
                }
            }
            _ => return None,
        };
        Some((reason, variable))
    }
}
