//! What changed when, so that a renderer can catch up without visiting what did not.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::NodeId;

/// A moment in the life of a scene. Later ones are greater, and no two scenes share one unless one is a clone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Revision(u64);

impl Revision {
    pub(crate) fn next() -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        Self(LAST.fetch_add(1, Ordering::Relaxed) + 1)
    }
}

/// When each aspect of a scene last changed, so that a renderer can update only that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Revisions {
    /// It was made or cloned, or a node was given another skin. Within one lineage, every node keeps what it draws.
    pub lineage: Revision,
    /// Something was added.
    pub structure: Revision,
    /// A material was edited, or another variant chosen.
    pub materials: Revision,
    /// A node moved, or its morph weights or instance values changed.
    pub pose: Revision,
}

/// The nodes that have ever been posed are in a linked list, latest first. Unlike a log it never fills up, holds no
/// node twice, and serves any number of readers.
#[derive(Debug)]
pub(crate) struct History {
    pub revisions: Revisions,
    nodes: Vec<Entry>,
    latest: Option<NodeId>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    posed: Revision,
    earlier: Option<NodeId>,
    later: Option<NodeId>,
}

impl Default for History {
    fn default() -> Self {
        let revisions = Revisions { lineage: Revision::next(), ..Revisions::default() };
        Self { revisions, nodes: Vec::new(), latest: None }
    }
}

/// A clone goes its own way, so what a reader has seen of one says nothing about the other.
impl Clone for History {
    fn clone(&self) -> Self {
        let revisions = Revisions { lineage: Revision::next(), ..self.revisions };
        Self { revisions, nodes: self.nodes.clone(), latest: self.latest }
    }
}

impl History {
    pub fn add_node(&mut self) {
        self.nodes.push(Entry::default());
    }

    pub fn posed(&self, node: NodeId) -> Revision {
        self.nodes[node.index()].posed
    }

    pub fn pose(&mut self, node: NodeId, now: Revision) {
        let Entry { mut earlier, later, .. } = self.nodes[node.index()];
        if self.latest != Some(node) {
            later.into_iter().for_each(|later| self.nodes[later.index()].earlier = earlier);
            earlier.into_iter().for_each(|earlier| self.nodes[earlier.index()].later = later);
            earlier = self.latest.replace(node);
            earlier.into_iter().for_each(|earlier| self.nodes[earlier.index()].later = Some(node));
        }
        self.nodes[node.index()] = Entry { posed: now, earlier, later: None };
        self.revisions.pose = now;
    }

    pub fn posed_since(&self, pose: Revision) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.latest, |node| self.nodes[node.index()].earlier)
            .take_while(move |&node| self.posed(node) > pose)
    }
}
