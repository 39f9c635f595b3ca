//! The blocks, and the nodes that are added among them.

use smallvec::{SmallVec, smallvec};

use super::{Block, BlockId, Steering};
use crate::arena::{Arena, Id, id};

id!(
    /// A block's node has its index.
    NodeId
);

pub(super) struct Node {
    pub kind: Kind,
    /// The block that an edge to this node led to at first.
    pub block: Option<BlockId>,
    pub targets: SmallVec<[NodeId; 2]>,
    /// The `Enter` node of the innermost loop that it is in.
    pub within: Option<NodeId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Start,
    Code,
    Switch,
    /// Comes before a loop's header, which is its target. All other edges to the header are back edges.
    Enter,
    Set(Steering, u32),
    /// The header of a loop that had several entries.
    Dispatch(Steering),
}

pub(super) struct Graph {
    pub nodes: Arena<NodeId, Node>,
    pub start: NodeId,
    pub variables: Arena<Steering, u32>,
}

pub(super) fn node_of(block: BlockId) -> NodeId {
    NodeId::new(block.index())
}

impl Graph {
    pub fn new(blocks: &Arena<BlockId, Block>) -> Self {
        let mut graph =
            Graph { nodes: Arena::default(), start: NodeId::new(blocks.len()), variables: Arena::default() };
        for (id, block) in blocks.iter() {
            let mut targets: SmallVec<_> = block.targets.iter().copied().map(node_of).collect();
            if targets.iter().all(|target| *target == targets[0]) {
                targets.truncate(1);
            }
            let kind = if block.is_switch && targets.len() > 1 { Kind::Switch } else { Kind::Code };
            graph.nodes.push(Node { kind, block: Some(id), targets, within: None });
        }
        graph.add(Kind::Start, None, NodeId::new(0), None);
        graph
    }

    pub fn add(&mut self, kind: Kind, block: Option<BlockId>, target: NodeId, within: Option<NodeId>) -> NodeId {
        self.nodes.push(Node { kind, block, targets: smallvec![target], within })
    }

    pub fn table<T: Clone>(&self, value: T) -> Arena<NodeId, T> {
        let mut table = Arena::default();
        table.reset(self.nodes.len(), value);
        table
    }

    /// The nodes that can be reached, each before its targets unless the edge closes a cycle.
    pub fn reverse_postorder(&self) -> Vec<NodeId> {
        let (mut seen, mut order) = (self.table(false), Vec::new());
        let mut stack = vec![(self.start, self.nodes[self.start].targets.iter())];
        while let Some((node, targets)) = stack.last_mut() {
            match targets.next_back() {
                Some(&target) if seen[target] => {}
                Some(&target) => {
                    seen[target] = true;
                    stack.push((target, self.nodes[target].targets.iter()));
                }
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    pub fn is_header(&self, node: NodeId) -> bool {
        self.nodes[node].within.is_some_and(|enter| self.nodes[enter].targets[0] == node)
    }

    /// The targets, without back edges.
    pub fn forward(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let Node { kind, targets, .. } = &self.nodes[node];
        targets.iter().copied().filter(move |&target| *kind == Kind::Enter || !self.is_header(target))
    }

    /// The loops around a node, the innermost first.
    pub fn loops_around(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.nodes[node].within, |&enter| self.nodes[enter].within)
    }

    /// Whether the node is in the loop. All are in none.
    pub fn is_in(&self, node: NodeId, enter: Option<NodeId>) -> bool {
        enter.is_none_or(|enter| self.loops_around(node).any(|around| around == enter))
    }
}
