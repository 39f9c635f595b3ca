//! Live numbers: a guest's float constants move to its parameter block.
//!
//! This follows the check, so all that must be constant, such as an array's size, has been settled, and what is left of
//! a `const` or a macro is a constant node at each use. Places are given in the order of the source, whatever the
//! values and whatever a stage calls, so every stage and every edit of numbers agrees on them.

use spirv::GlslStd450Op as Std;

use super::{Checker, Declarator};
use crate::arena::{Id, List};
use crate::ir::{Constant, ConstantKind, Constants, Length, Op, Type};
use crate::limits;
use crate::reflect::Scalar;
use crate::source::Span;
use crate::tree::{Home, NodeId, NodeKind, NumberCursor, StatementKind};

/// A larger table would be built anew each time that it is indexed.
const MOST_COMPONENTS: u32 = 64;

impl Checker<'_> {
    /// Keeps the numbers constant in the nodes from `first` on.
    #[inline]
    pub fn pin_numbers(&mut self, first: NodeId) {
        if let Some(host) = &mut self.host {
            host.pinned.push(List::since(first.index(), self.tree.nodes.values()));
        }
    }

    pub fn next_node(&self) -> NodeId {
        self.tree.nodes.next_id()
    }

    /// Whether a constant that stands here would be read from the block.
    pub(super) fn is_live(&self, constant: Constant, span: Span) -> bool {
        let contents = self.module.types.contents(self.module.constants.ty(constant));
        self.options.live_numbers
            && self.host.is_some()
            && self.module.constants.is_known(constant)
            && contents.scalars.contains(Scalar::F32)
            && contents.components <= MOST_COMPONENTS
            && !self.sources.is_from_library(span)
    }

    pub(super) fn lift_numbers(&mut self) {
        let Some(first) = self.host.as_ref().map(|host| host.first_node.index()) else { return };
        let room = (limits::PARAMETER_BYTES as usize - self.tree.extras.parameters.data.len()) / size_of::<f32>();
        let (mut cursor, mut numbers, mut lifted) = (NumberCursor::default(), Vec::new(), Vec::new());
        for (index, _) in self.free_operands().into_iter().enumerate().skip(first).filter(|operand| operand.1) {
            let node = NodeId::new(index);
            let Some(constant) = self.as_constant(node).filter(|&it| self.is_live(it, self.span(node))) else {
                continue;
            };
            let (start, length) = (cursor, numbers.len());
            place(&self.module.constants, constant, &mut cursor, &mut numbers);
            if numbers.len() > room {
                numbers.truncate(length);
                break;
            }
            lifted.push((node, NodeKind::Number { constant, start }));
        }
        if numbers.is_empty() {
            return;
        }
        let rows = Length::Fixed(numbers.len().div_ceil(4) as u32);
        let ty = self.module.types.array(Type::vector(Scalar::F32, 4), rows);
        let member = Declarator { name: self.names.intern("vulkiln_numbers"), span: Span::NONE, ty };
        let Some((block, index, offset)) = self.add_parameter(member) else { return };
        let Home::Global(block) = self.tree.variables[block].home else { return };
        let bytes: Vec<u8> = numbers.into_iter().flat_map(u32::to_ne_bytes).collect();
        self.tree.extras.parameters.data[offset as usize..][..bytes.len()].copy_from_slice(&bytes);
        self.tree.extras.numbers = Some((block, index));
        lifted.into_iter().for_each(|(node, kind)| self.tree.nodes[node].kind = kind);
    }

    /// For each node, whether the guest's code uses it in a place where it need not be constant.
    fn free_operands(&self) -> Vec<bool> {
        let (tree, mut free) = (&*self.tree, vec![false; self.tree.nodes.len()]);
        let Some(host) = &self.host else { return free };
        let nodes = &tree.nodes.values()[host.first_node.index()..];
        nodes.iter().flat_map(|node| tree.operands(node.kind)).for_each(|operand| free[operand.index()] = true);
        for statement in &tree.statements.values()[host.first_statement.index()..] {
            if let StatementKind::Declare(_, Some(value)) | StatementKind::Return(Some(value)) = statement.kind {
                free[value.index()] = true;
            }
        }
        // Drivers multiply for a known exponent, which also gives a result for a negative base.
        for node in nodes {
            if let NodeKind::Operation { op: Op::Std(Std::Pow), operands } = node.kind {
                free[tree.node_lists[operands.start as usize + 1].index()] = false;
            }
        }
        host.pinned.iter().for_each(|nodes| free[nodes.range()].fill(false));
        free
    }
}

/// Writes the floats of a constant at their places.
fn place(constants: &Constants, constant: Constant, cursor: &mut NumberCursor, numbers: &mut Vec<u32>) {
    if let Some(start) = cursor.claim(constants.ty(constant)) {
        let mut bits = [0; 4];
        let count = constants.components(constant, &mut bits);
        numbers.resize(start as usize, 0);
        numbers.extend(bits[..count].iter().map(|&bits| bits as u32));
    } else if let ConstantKind::Composite(parts) = constants.kind(constant) {
        let parts = constants.operands(parts).iter().filter_map(|part| part.constant());
        parts.for_each(|part| place(constants, part, cursor, numbers));
    }
}
