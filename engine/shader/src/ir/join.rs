//! Makes the joins for a marker from the jumps that lead to it.

use smallvec::SmallVec;

use super::{ConstantKind, Constants, Function, InstructionId, Op, Type, Value};
use crate::source::Span;

/// A jump whose operands end with one value for each column.
#[derive(Clone, Copy)]
pub(crate) struct Edge {
    pub instruction: InstructionId,
    /// How many operands come before those.
    pub prefix: u32,
}

pub(crate) type Edges = SmallVec<[Edge; 4]>;

impl Function {
    /// The values that a jump passes.
    pub fn arguments(&self, edge: Edge) -> &[Value] {
        &self.operands_of(&self.instructions[edge.instruction])[edge.prefix as usize..]
    }

    /// Returns each column's value after the marker just added. A column on which the jumps agree needs no join, and
    /// is dropped from them, unless its value was defined from `inside` on and so is no longer visible.
    pub fn join(
        &mut self,
        constants: &Constants,
        edges: &[Edge],
        columns: impl Iterator<Item = Type>,
        inside: InstructionId,
        span: Span,
    ) -> SmallVec<[Value; 16]> {
        let start = |edge: &Edge| (self.instructions[edge.instruction].operands.start + edge.prefix) as usize;
        let starts: SmallVec<[usize; 4]> = edges.iter().map(start).collect();
        let (mut values, mut kept) = (SmallVec::new(), 0);
        for (column, ty) in columns.enumerate() {
            let is_defined =
                |value: &Value| value.constant().is_none_or(|it| constants.kind(it) != ConstantKind::Undefined);
            let mut defined = starts.iter().map(|start| self.operands[start + column]).filter(is_defined);
            let first = defined.next().unwrap_or(self.operands[starts[0] + column]);
            if first.instruction().is_none_or(|id| id < inside) && defined.all(|value| value == first) {
                values.push(first);
                continue;
            }
            starts.iter().for_each(|start| self.operands[start + kept] = self.operands[start + column]);
            kept += 1;
            values.push(self.push(Op::Join, ty, &[], span).into());
        }
        for edge in edges {
            self.instructions[edge.instruction].operands.length = edge.prefix + kept as u32;
        }
        values
    }
}
