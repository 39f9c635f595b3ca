//! Chooses what follows each construct, and what ends each loop's pass.
//!
//! A node is placed in its immediate dominator: inside an arm if it has one source, and otherwise behind the construct.
//! So a choice is made by adding an edge from the construct to the node.

use rustc_hash::{FxHashMap, FxHashSet};

use super::dominators::{Dominators, Neighbours};
use super::graph::{Graph, Kind, NodeId, node_of};
use super::{Block, BlockId};
use crate::arena::Arena;

/// More blocks than this on the way out of a loop go behind it, so that loops in a row do not nest.
const LARGEST_BREAK_PATH: u32 = 16;

pub(super) struct Plan {
    pub tree: Dominators,
    /// Of forward edges, each once, and then of the added ones.
    pub sources: Arena<NodeId, Neighbours>,
    /// For a switch, what its merge instruction names.
    pub merges: FxHashMap<NodeId, NodeId>,
    /// By a loop's header.
    pub continuations: FxHashMap<NodeId, Continuation>,
}

/// The nodes from `first` to `latch` run at the end of each pass, and only `latch` leaves them.
#[derive(Clone, Copy)]
pub(super) struct Continuation {
    pub first: NodeId,
    pub latch: NodeId,
}

/// The edges that go back in a loop, and those that leave it.
#[derive(Default)]
struct Ways {
    latches: Neighbours,
    exits: Vec<(NodeId, NodeId)>,
}

struct Survey<'a> {
    graph: &'a Graph,
    sources: &'a Arena<NodeId, Neighbours>,
    tree: Dominators,
}

pub(super) fn plan(graph: &Graph, blocks: &Arena<BlockId, Block>) -> Plan {
    let (order, mut sources) = (graph.reverse_postorder(), graph.table(Neighbours::new()));
    let mut ways = FxHashMap::<NodeId, Ways>::default();
    for &node in &order {
        for target in graph.forward(node) {
            if sources[target].last() != Some(&node) {
                sources[target].push(node);
            }
            let inside = if graph.nodes[node].kind == Kind::Enter { None } else { Some(graph.loops_around(node)) };
            for enter in inside.into_iter().flatten().take_while(|&enter| Some(enter) != graph.nodes[target].within) {
                ways.entry(enter).or_default().exits.push((node, target));
            }
        }
        let headers = graph.nodes[node].targets.iter().filter(|&&target| graph.is_header(target));
        for enter in headers.filter_map(|&header| graph.nodes[header].within).filter(|&enter| enter != node) {
            ways.entry(enter).or_default().latches.push(node);
        }
    }

    let survey = Survey { graph, sources: &sources, tree: Dominators::new(&order, &sources) };
    let (mut added, mut merges, mut continuations) = (Vec::new(), FxHashMap::default(), FxHashMap::default());
    for &node in &order {
        let block = graph.nodes[node].block.map(|block| &blocks[block]);
        let merge = block.and_then(|block| survey.fitting_merge(node, block.merge?));
        match graph.nodes[node].kind {
            Kind::Enter => {
                let (ways, header) = (&ways[&node], graph.nodes[node].targets[0]);
                let merge = merge.filter(|_| block.is_some_and(|block| block.continuing.is_some()));
                added.extend(
                    merge.map_or_else(|| survey.follows(node, ways), |it| vec![it]).iter().map(|&it| (node, it)),
                );
                if let Some(continuation) = survey.continuation(header, ways, block.and_then(|it| it.continuing)) {
                    added.extend([(header, continuation.first), (continuation.first, continuation.latch)]);
                    continuations.insert(header, continuation);
                }
            }
            // Those who come to a merge by a single way have not parted.
            Kind::Code | Kind::Switch if block.is_some_and(|block| block.continuing.is_none()) => {
                merges.extend(merge.filter(|_| graph.nodes[node].kind == Kind::Switch).map(|merge| (node, merge)));
                added.extend(merge.filter(|&merge| sources[merge].len() > 1).map(|merge| (node, merge)));
            }
            _ => {}
        }
    }
    added.into_iter().filter(|(from, to)| from != to).for_each(|(from, to)| sources[to].push(from));
    Plan { tree: Dominators::new(&order, &sources), sources, merges, continuations }
}

impl Survey<'_> {
    /// The node through which a block is entered.
    fn entrance(&self, block: BlockId) -> NodeId {
        let node = node_of(block);
        self.graph.nodes[node].within.filter(|_| self.graph.is_header(node)).unwrap_or(node)
    }

    fn fitting_merge(&self, node: NodeId, merge: BlockId) -> Option<NodeId> {
        let merge = self.entrance(merge);
        let is_reached = merge != node && !self.sources[merge].is_empty() && self.tree.dominates(node, merge);
        (is_reached && self.graph.is_in(node, self.graph.nodes[merge].within)).then_some(merge)
    }

    /// What goes behind a loop that has no merge instruction. Its other exits stay inside, and end with a `break`.
    fn follows(&self, enter: NodeId, Ways { latches, exits }: &Ways) -> Vec<NodeId> {
        let (graph, mut meetings) = (self.graph, FxHashMap::<NodeId, u32>::default());
        let (header, outer) = (graph.nodes[enter].targets[0], graph.nodes[enter].within);
        // Where a way out ends up, after the blocks that only it runs.
        let meeting = |exit: NodeId| {
            let only_next = |&node: &NodeId| match graph.nodes[node].targets[..] {
                [next] if self.sources[node].len() == 1 && !graph.is_header(next) => Some(next),
                _ => None,
            };
            std::iter::successors(Some(exit), only_next).take(LARGEST_BREAK_PATH as usize).last().unwrap_or(exit)
        };
        exits.iter().for_each(|&(_, exit)| *meetings.entry(meeting(exit)).or_default() += 1);
        let candidates = exits.iter().map(|&(from, exit)| {
            let (met, is_usual) = (meeting(exit), from == header || latches.contains(&from));
            let is_shared = meetings[&met] > 1 && graph.nodes[met].within == graph.nodes[exit].within;
            // What the loop's own test leads to may need all its invocations together.
            let follow = if is_shared && !is_usual { met } else { exit };
            ((graph.nodes[exit].within == outer, is_shared, is_usual, self.tree.0[follow].size), follow)
        });
        let best = candidates.max_by_key(|candidate| candidate.0).map(|candidate| candidate.1);
        exits
            .iter()
            .map(|exit| exit.1)
            .filter(|&exit| self.tree.0[exit].size > LARGEST_BREAK_PATH)
            .chain(best)
            .collect()
    }

    fn continuation(&self, header: NodeId, ways: &Ways, named: Option<BlockId>) -> Option<Continuation> {
        let (graph, within) = (self.graph, self.graph.nodes[header].within);
        let [latch] = ways.latches[..] else { return None };
        let last = &graph.nodes[latch];
        let only_leaves = graph.forward(latch).all(|exit| !graph.is_in(exit, within));
        let has_one_exit = last.kind == Kind::Code && graph.forward(latch).count() == 1 && only_leaves;
        if latch == header || last.within != within || last.targets.len() > 1 && !has_one_exit {
            return None;
        }
        let is_closed = |&first: &NodeId| {
            let (mut seen, mut pending) = (FxHashSet::from_iter([latch]), vec![first]);
            while let Some(node) = pending.pop() {
                if !self.tree.dominates(first, node) || !graph.is_in(node, within) {
                    return false;
                } else if seen.insert(node) {
                    pending.extend(graph.forward(node));
                }
            }
            graph.nodes[first].within == within && self.tree.dominates(first, latch)
        };
        let named = named.filter(|&block| node_of(block) != header).map(|block| self.entrance(block));
        Some(Continuation { first: named.filter(is_closed).unwrap_or(latch), latch })
    }
}
