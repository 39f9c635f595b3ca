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
    /// It was made or cloned. Revisions of different lineages say nothing about each other.
    pub lineage: Revision,
    /// A node was added, removed, or given another mesh or skin.
    pub structure: Revision,
    /// A mesh or a material was removed.
    pub removal: Revision,
    /// A material was edited, or another variant chosen.
    pub materials: Revision,
    /// A node moved, was hidden or shown, or its morph weights or instance values changed.
    pub pose: Revision,
}

#[derive(Debug)]
pub(crate) struct History {
    pub revisions: Revisions,
    pub poses: Changes,
    pub structures: Changes,
}

impl Default for History {
    fn default() -> Self {
        let revisions = Revisions { lineage: Revision::next(), ..Revisions::default() };
        Self { revisions, poses: Changes::default(), structures: Changes::default() }
    }
}

/// A clone goes its own way, so what a reader has seen of one says nothing about the other.
impl Clone for History {
    fn clone(&self) -> Self {
        let revisions = Revisions { lineage: Revision::next(), ..self.revisions };
        Self { revisions, poses: self.poses.clone(), structures: self.structures.clone() }
    }
}

impl History {
    #[inline]
    pub fn pose(&mut self, node: NodeId, now: Revision) {
        self.poses.note(node, now);
        self.revisions.pose = now;
    }

    pub fn restructure(&mut self, node: NodeId) {
        self.revisions.structure = Revision::next();
        self.structures.note(node, self.revisions.structure);
    }
}

/// The indices of the nodes that have ever changed in some way, in a linked list, latest first. Unlike a log it never
/// fills up, holds no node twice, and serves any number of readers.
#[derive(Clone, Debug, Default)]
pub(crate) struct Changes {
    entries: Vec<Entry>,
    latest: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    changed: Revision,
    earlier: Option<u32>,
    later: Option<u32>,
}

impl Changes {
    #[inline]
    pub fn of(&self, node: NodeId) -> Revision {
        self.entries.get(node.index()).map_or_else(Revision::default, |entry| entry.changed)
    }

    #[inline]
    fn note(&mut self, node: NodeId, now: Revision) {
        if self.entries.len() <= node.index() {
            self.entries.resize(node.index() + 1, Entry::default());
        }
        let (index, Entry { mut earlier, later, .. }) = (node.index() as u32, self.entries[node.index()]);
        if self.latest != Some(index) {
            later.into_iter().for_each(|later| self.entries[later as usize].earlier = earlier);
            earlier.into_iter().for_each(|earlier| self.entries[earlier as usize].later = later);
            earlier = self.latest.replace(index);
            earlier.into_iter().for_each(|earlier| self.entries[earlier as usize].later = Some(index));
        }
        self.entries[node.index()] = Entry { changed: now, earlier, later: None };
    }

    pub fn since(&self, revision: Revision) -> impl Iterator<Item = u32> {
        std::iter::successors(self.latest, |&index| self.entries[index as usize].earlier)
            .take_while(move |&index| self.entries[index as usize].changed > revision)
    }
}
