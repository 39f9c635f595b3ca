//! The dominator tree of a graph without cycles.

use smallvec::SmallVec;

use super::graph::NodeId;
use crate::arena::Arena;

pub(super) type Neighbours = SmallVec<[NodeId; 2]>;

#[derive(Clone)]
pub(super) struct Position {
    pub parent: NodeId,
    /// A farther ancestor, chosen as in Myers' skew-binary lists, so that any other is a few steps away.
    leap: NodeId,
    pub depth: u32,
    /// The nodes that it dominates, itself included.
    pub size: u32,
    /// In the order of the graph.
    pub children: Neighbours,
}

pub(super) struct Dominators(pub Arena<NodeId, Position>);

impl Dominators {
    /// `order` begins with the root, and has each node after all its sources.
    pub fn new(order: &[NodeId], sources: &Arena<NodeId, Neighbours>) -> Self {
        let (root, mut tree) = (order[0], Dominators(Arena::default()));
        tree.0
            .reset(sources.len(), Position { parent: root, leap: root, depth: 0, size: 1, children: SmallVec::new() });
        for &node in &order[1..] {
            let parent = sources[node].iter().copied().reduce(|one, other| tree.common(one, other)).unwrap_or(root);
            let (first, second) = (tree.0[parent].leap, tree.0[tree.0[parent].leap].leap);
            let [near, middle, far] = [parent, first, second].map(|it| tree.0[it].depth);
            let own = &mut tree.0[node];
            (own.parent, own.depth, own.leap) =
                (parent, near + 1, if near - middle == middle - far { second } else { parent });
            tree.0[parent].children.push(node);
        }
        for &node in order[1..].iter().rev() {
            let Position { parent, size, .. } = tree.0[node];
            tree.0[parent].size += size;
        }
        tree
    }

    /// The node itself, unless it is deeper than that.
    pub fn ancestor_at(&self, mut node: NodeId, depth: u32) -> NodeId {
        while self.0[node].depth > depth {
            let Position { parent, leap, .. } = self.0[node];
            node = if self.0[leap].depth >= depth { leap } else { parent };
        }
        node
    }

    pub fn dominates(&self, ancestor: NodeId, node: NodeId) -> bool {
        self.ancestor_at(node, self.0[ancestor].depth) == ancestor
    }

    fn common(&self, one: NodeId, other: NodeId) -> NodeId {
        let (mut one, mut other) =
            (self.ancestor_at(one, self.0[other].depth), self.ancestor_at(other, self.0[one].depth));
        while one != other {
            let (left, right) = (&self.0[one], &self.0[other]);
            (one, other) = if left.leap == right.leap { (left.parent, right.parent) } else { (left.leap, right.leap) };
        }
        one
    }
}
