//! Makes nodes, folding constants as it goes. Nothing here checks types.

use smallvec::SmallVec;
use spirv::Op as Core;

use super::Checker;
use crate::arena::List;
use crate::evaluate::{self, scalar};
use crate::extension::{Extension, Extensions};
use crate::ir::{Constant, Op, Type, Value};
use crate::limits;
use crate::reflect::Scalar;
use crate::source::Span;
use crate::tree::{Node, NodeId, NodeKind, Region, RegionId, Traits};

pub(super) type Nodes = SmallVec<[NodeId; 16]>;

impl Checker<'_> {
    #[inline]
    pub(super) fn ty(&self, node: NodeId) -> Type {
        self.tree.nodes[node].ty
    }

    #[inline]
    pub(super) fn span(&self, node: NodeId) -> Span {
        self.tree.nodes[node].span
    }

    /// The node's value, specialized or not, if it is a constant.
    #[inline]
    pub(super) fn as_constant(&self, node: NodeId) -> Option<Constant> {
        if let NodeKind::Value(value) = self.tree.nodes[node].kind { value.constant() } else { None }
    }

    /// The value of an integer or bool that is known now.
    pub(super) fn as_integer(&self, node: NodeId) -> Option<i128> {
        let bits = self.module.constants.bits(self.as_constant(node)?)?;
        self.ty(node).scalar().filter(|scalar| !scalar.is_float()).map(|kind| scalar::to_integer(kind, bits))
    }

    #[inline]
    pub(super) fn any_poisoned(&self, nodes: &[NodeId]) -> bool {
        nodes.iter().any(|&node| self.ty(node) == Type::ERROR)
    }

    #[inline]
    pub(super) fn push(&mut self, kind: NodeKind, ty: Type, mut traits: Traits, operands: &[NodeId]) -> NodeId {
        let (mut depth, mut precision) = (0, None);
        for &operand in operands {
            let operand = &self.tree.nodes[operand];
            traits |= operand.traits;
            depth = depth.max(operand.depth);
            precision = precision.max(operand.precision);
        }
        if depth >= self.depth.expression {
            self.too_deep(self.at, format!("this expression chains more than {} operators", limits::EXPRESSION_DEPTH));
            return self.poison();
        }
        let precision = precision.filter(|_| ty.scalar() != Some(Scalar::Bool));
        self.tree.nodes.push(Node { kind, ty, span: self.at, traits, precision, depth: depth + 1 })
    }

    #[inline]
    fn leaf(&mut self, kind: NodeKind, ty: Type) -> NodeId {
        self.tree.nodes.push(Node { kind, ty, span: self.at, traits: Traits::empty(), precision: None, depth: 0 })
    }

    pub fn poison(&mut self) -> NodeId {
        self.leaf(NodeKind::Error, Type::ERROR)
    }

    #[cold]
    pub fn fail(&mut self, span: Span, message: impl Into<String>) -> NodeId {
        self.error(span, message);
        self.poison()
    }

    #[inline]
    pub(super) fn constant(&mut self, constant: Constant) -> NodeId {
        self.leaf(NodeKind::Value(constant.into()), self.module.constants.ty(constant))
    }

    pub(super) fn literal(&mut self, number: u32) -> NodeId {
        self.leaf(NodeKind::Value(Value::literal(number)), Type::VOID)
    }

    pub(super) fn uint(&mut self, value: u32) -> NodeId {
        let constant = self.module.constants.uint(value);
        self.constant(constant)
    }

    /// A constant with the same small whole number in each component.
    pub(super) fn whole(&mut self, ty: Type, value: u8) -> NodeId {
        let bits = ty.scalar().map_or(0, |kind| scalar::from_whole(kind, value));
        let constant = self.module.constants.numeric(ty, &[bits; 16]);
        let node = self.constant(constant);
        self.pin_numbers(node);
        node
    }

    pub fn number(&mut self, scalar: Scalar, bits: u64, span: Span) -> NodeId {
        self.at = span;
        if !self.arithmetic.contains(scalar) {
            self.require(Extensions::computing(scalar), span, || format!("a `{}` literal", scalar.names().0));
        }
        let constant = self.module.constants.scalar(scalar, bits);
        self.constant(constant)
    }

    pub fn string(&mut self, text: String, span: Span) -> NodeId {
        self.at = span;
        if text.len() > limits::STRING {
            return self.fail(span, format!("this string is longer than {} bytes", limits::STRING));
        }
        let needs = Extensions::of(&[Extension::ExtDebugPrintf]);
        if !self.knows_messages() && !self.require(needs, span, || "a string".into()) {
            return self.poison();
        }
        let string = self.module.strings.push(text);
        self.leaf(NodeKind::Value(string.into()), Type::STRING)
    }

    /// An operation without effects, folded if its operands are constant.
    pub(super) fn operation(&mut self, op: impl Into<Op>, ty: Type, operands: &[NodeId]) -> NodeId {
        let op = op.into();
        if let Some(constant) = self.fold(op, ty, operands) {
            let node = self.constant(constant);
            self.tree.nodes[node].precision = operands.iter().filter_map(|&it| self.tree.nodes[it].precision).max();
            return node;
        }
        // Integer division can trap; functions of the extended set are too slow to compute for nothing.
        let guarded = matches!(op, Op::Std(_) | Op::Core(Core::SDiv | Core::UDiv | Core::SMod | Core::UMod));
        self.unfolded(op, ty, if guarded { Traits::GUARDED } else { Traits::empty() }, operands)
    }

    #[inline]
    fn fold(&mut self, op: Op, ty: Type, operands: &[NodeId]) -> Option<Constant> {
        let value =
            |&node: &NodeId| if let NodeKind::Value(value) = self.tree.nodes[node].kind { Some(value) } else { None };
        if !operands.iter().all(|node| value(node).is_some()) {
            return None;
        }
        let values: SmallVec<[Value; 16]> = operands.iter().filter_map(value).collect();
        evaluate::fold(&mut self.module.constants, &self.module.types, op, ty, &values)
    }

    /// An operation that touches memory or other invocations.
    pub(super) fn effect(&mut self, op: impl Into<Op>, ty: Type, operands: &[NodeId]) -> NodeId {
        let op = op.into();
        let reads_only = operands.first().is_some_and(|&first| self.module.types.as_image(self.ty(first)).is_some());
        self.unfolded(op, ty, if reads_only && ty != Type::VOID { Traits::EXTERNAL } else { Traits::all() }, operands)
    }

    pub(super) fn unfolded(&mut self, op: Op, ty: Type, traits: Traits, operands: &[NodeId]) -> NodeId {
        let list = List::push(&mut self.tree.node_lists, operands);
        self.push(NodeKind::Operation { op, operands: list }, ty, traits, operands)
    }

    /// A component, column, element or member, whose type is `ty`.
    pub(super) fn part_as(&mut self, base: NodeId, index: u32, ty: Type) -> NodeId {
        match self.tree.nodes[base].kind {
            NodeKind::Swizzle { base, components } => {
                self.part_as(base, components.components[index as usize].into(), ty)
            }
            NodeKind::Value(_) => {
                let index = self.literal(index);
                self.operation(Core::CompositeExtract, ty, &[base, index])
            }
            _ => self.push(NodeKind::Part { base, index }, ty, Traits::empty(), &[base]),
        }
    }

    /// A part of a value that is computed once, however many parts are taken. A scalar is its own part.
    pub(super) fn extract(&mut self, whole: NodeId, index: u32) -> NodeId {
        let ty = self.ty(whole);
        if ty.is_scalar() {
            return whole;
        }
        let index_node = self.literal(index);
        self.operation(Core::CompositeExtract, self.module.types.part(ty, index), &[whole, index_node])
    }

    /// Some components of a vector value.
    pub(super) fn shuffle(&mut self, vector: NodeId, components: impl IntoIterator<Item = u32>) -> NodeId {
        let (ty, components) = (self.ty(vector), components.into_iter().collect::<SmallVec<[u32; 4]>>());
        match components[..] {
            [only] => self.extract(vector, only),
            _ if components.iter().copied().eq(0..ty.rows()) => vector,
            _ => {
                let mut operands = Nodes::from_slice(&[vector, vector]);
                operands.extend(components.iter().map(|&component| self.literal(component)));
                self.operation(Core::VectorShuffle, ty.with_size(components.len() as u32), &operands)
            }
        }
    }

    /// A scalar in each component of a vector; anything else as it is.
    pub(super) fn splat(&mut self, node: NodeId, size: u32) -> NodeId {
        let ty = self.ty(node);
        if size == 1 || !ty.is_scalar() {
            return node;
        }
        self.operation(Core::CompositeConstruct, ty.with_size(size), &[node; 4][..size as usize])
    }

    /// A matrix from its columns.
    pub(super) fn by_columns(&mut self, ty: Type, mut column: impl FnMut(&mut Self, u32) -> NodeId) -> NodeId {
        let columns: Nodes = (0..ty.columns()).map(|index| column(self, index)).collect();
        self.operation(Core::CompositeConstruct, ty, &columns)
    }

    pub(super) fn sequence(&mut self, nodes: &[NodeId]) -> NodeId {
        let list = List::push(&mut self.tree.node_lists, nodes);
        let last = self.tree.nodes[nodes[nodes.len() - 1]];
        let node = self.push(NodeKind::Sequence(list), last.ty, Traits::empty(), nodes);
        self.tree.nodes[node].precision = last.precision;
        node
    }

    /// Has `operands` evaluated in this order, where `result` takes them in another and that could show.
    pub(super) fn in_order(&mut self, operands: &[NodeId], result: NodeId) -> NodeId {
        if !self.tree.nodes[result].traits.contains(Traits::WRITES) {
            return result;
        }
        let steps: Nodes = operands.iter().copied().chain([result]).collect();
        self.sequence(&steps)
    }

    pub(super) fn address(&mut self, place: NodeId) -> NodeId {
        self.push(NodeKind::Address(place), self.ty(place), Traits::GUARDED, &[place])
    }

    pub(super) fn locate(&mut self, place: NodeId) -> NodeId {
        self.push(NodeKind::Locate(place), Type::VOID, Traits::empty(), &[place])
    }

    /// The value of a node, as something that cannot be assigned to.
    pub(super) fn value_of(&mut self, node: NodeId) -> NodeId {
        match self.tree.nodes[self.tree.root(node)].kind {
            NodeKind::Variable(_) | NodeKind::Dereference(_) => self.sequence(&[node]),
            _ => node,
        }
    }

    /// Marks where code begins that may be skipped or repeated.
    #[inline]
    pub fn begin_region(&self) -> Region {
        Region {
            writes: List { start: self.tree.writes.len() as u32, length: 0 },
            first_inner: self.tree.variables.next_id(),
        }
    }

    pub fn end_region(&mut self, region: Region) -> RegionId {
        let writes = List::since(region.writes.start as usize, &self.tree.writes);
        self.tree.regions.push(Region { writes, ..region })
    }
}
