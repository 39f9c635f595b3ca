//! Builds a tree in which every jump goes forward, to a label of its own sequence or of one around it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::follows::{Continuation, Plan};
use super::graph::{Graph, Kind, NodeId};
use super::{BlockId, Case, Loop, Selector, Statement};

/// From this depth on, a construct's largest arm goes behind it. Each further level then has at most half of the nodes.
const MOST_NATURAL_DEPTH: u32 = 100;

#[derive(Default)]
pub(super) struct Sequence {
    pub items: Vec<Item>,
    /// The label of its end: the next pass of a loop, or the case that it falls through to.
    pub end: Option<NodeId>,
}

pub(super) struct Item {
    pub label: Option<NodeId>,
    pub step: Step,
    /// Where it starts and ends, in the order of the text.
    pub positions: [u32; 2],
    /// The position of the farthest label that it jumps to.
    pub farthest: u32,
}

pub(super) enum Step {
    Plain(Statement),
    Jump(NodeId),
    If(BlockId, [Sequence; 2]),
    Switch(Selector, Vec<Case<Sequence>>),
    Loop(Loop<Sequence>),
    Once(Sequence),
}

impl Item {
    pub fn new(label: Option<NodeId>, step: Step) -> Self {
        Item { label, step, positions: [0; 2], farthest: 0 }
    }

    pub fn sequences(&mut self) -> Vec<&mut Sequence> {
        match &mut self.step {
            Step::Plain(_) | Step::Jump(_) => Vec::new(),
            Step::If(_, arms) => arms.iter_mut().collect(),
            Step::Switch(_, cases) => cases.iter_mut().map(|case| &mut case.body).collect(),
            Step::Loop(inner) => vec![&mut inner.body, &mut inner.continuing],
            Step::Once(body) => vec![body],
        }
    }
}

impl Sequence {
    fn push(&mut self, step: Step) {
        self.items.push(Item::new(None, step));
    }
}

struct Nester<'a> {
    graph: &'a Graph,
    plan: &'a Plan,
    depth: u32,
    most_depth: u32,
    /// The nodes that have been given a place other than behind their dominator.
    placed: FxHashSet<NodeId>,
    /// Those whose back edge is their loop's own.
    latches: FxHashSet<NodeId>,
}

pub(super) fn nest(graph: &Graph, plan: &Plan, most_depth: u32) -> Option<Sequence> {
    let (mut sequence, placed, latches) = Default::default();
    Nester { graph, plan, depth: 0, most_depth, placed, latches }.append(&mut sequence, graph.start)?;
    Some(sequence)
}

impl Nester<'_> {
    /// Adds a node and all that it dominates.
    fn append(&mut self, sequence: &mut Sequence, first: NodeId) -> Option<()> {
        self.depth = Some(self.depth + 1).filter(|&depth| depth <= self.most_depth)?;
        self.placed.insert(first);
        let mut pending = vec![first];
        while let Some(node) = pending.pop() {
            let start = sequence.items.len();
            let ahead = self.node(sequence, node)?;
            // The first one's label, if it needs one, is the end of what comes before.
            sequence.items[start].label = Some(node).filter(|_| node != first);
            let mut behind = self.plan.tree.0[node].children.clone();
            behind.retain(|child| !self.placed.contains(child));
            behind.sort_by_key(|child| (Some(*child) != ahead, self.latches.contains(child)));
            pending.extend(behind.into_iter().rev());
        }
        self.depth -= 1;
        Some(())
    }

    /// Adds at least one item. Returns the child that must come first behind it, if any.
    fn node(&mut self, sequence: &mut Sequence, id: NodeId) -> Option<Option<NodeId>> {
        let node = &self.graph.nodes[id];
        let own = self.own_block(id);
        own.into_iter().for_each(|block| sequence.push(Step::Plain(Statement::Code(block))));
        if let Kind::Set(variable, value) = node.kind {
            sequence.push(Step::Plain(Statement::Set(variable, value)));
        }
        let alone = node.targets.iter().copied().filter(|&target| self.has_one_source(id, target));
        let largest = alone.max_by_key(|&target| self.plan.tree.0[target].size);
        let hoisted = largest.filter(|_| self.depth >= MOST_NATURAL_DEPTH || node.targets.len() == 1);
        match (node.kind, &node.targets[..], own) {
            _ if self.latches.contains(&id) => node.targets.iter().for_each(|&target| self.edge(sequence, id, target)),
            (Kind::Enter, ..) => {
                let step = Step::Loop(self.repeat(id)?);
                sequence.push(step);
                return Some(None);
            }
            (Kind::Dispatch(variable), ..) => {
                sequence.push(Step::Switch(Selector::Variable(variable), self.cases(id, hoisted)?))
            }
            (Kind::Switch, targets, Some(block)) => {
                let mut seen = FxHashSet::default();
                targets
                    .iter()
                    .filter(|target| seen.insert(**target))
                    .for_each(|&target| self.edge(sequence, id, target));
                sequence.push(Step::Switch(Selector::Block(block), self.cases(id, hoisted)?));
            }
            (_, &[when_true, when_false], Some(block)) => {
                let arms = [self.arm(id, when_true, hoisted)?, self.arm(id, when_false, hoisted)?];
                sequence.push(Step::If(block, arms));
            }
            (_, &[target], _) => {
                self.edge(sequence, id, target);
                sequence.push(Step::Jump(target));
            }
            _ => {}
        }
        Some(hoisted)
    }

    fn own_block(&self, id: NodeId) -> Option<BlockId> {
        let node = &self.graph.nodes[id];
        node.block.filter(|_| matches!(node.kind, Kind::Code | Kind::Switch))
    }

    fn has_one_source(&self, from: NodeId, to: NodeId) -> bool {
        self.plan.sources[to][..] == [from]
    }

    fn edge(&self, sequence: &mut Sequence, from: NodeId, to: NodeId) {
        if let Some((from, to)) = self.own_block(from).zip(self.graph.nodes[to].block) {
            sequence.push(Step::Plain(Statement::Edge(from, to)));
        }
    }

    fn arm(&mut self, from: NodeId, to: NodeId, hoisted: Option<NodeId>) -> Option<Sequence> {
        let mut arm = Sequence::default();
        self.edge(&mut arm, from, to);
        match self.has_one_source(from, to) && Some(to) != hoisted {
            true => self.append(&mut arm, to)?,
            false => arm.push(Step::Jump(to)),
        }
        Some(arm)
    }

    fn repeat(&mut self, enter: NodeId) -> Option<Loop<Sequence>> {
        let (graph, plan) = (self.graph, self.plan);
        let header = graph.nodes[enter].targets[0];
        // The test at the end of a pass can lead only to what comes right behind the loop.
        let behind =
            plan.tree.0[enter].children.iter().find(|&&child| child != header && !self.latches.contains(&child));
        let fits = |it: &Continuation| graph.forward(it.latch).all(|exit| Some(&exit) == behind);
        let continuation = plan.continuations.get(&header).copied().filter(fits);
        let (mut body, mut continuing, mut again) = (Sequence::default(), Sequence::default(), None);
        if let Some(Continuation { first, latch }) = continuation {
            self.latches.insert(latch);
            self.append(&mut continuing, first)?;
            let targets = &graph.nodes[latch].targets;
            again = self.own_block(latch).filter(|_| targets.len() > 1).map(|block| (block, targets[0] == header));
        }
        self.append(&mut body, header)?;
        body.end = Some(continuation.map_or(header, |continuation| continuation.first));
        Some(Loop { header: graph.nodes[header].block, body, continuing, again })
    }

    fn cases(&mut self, switch: NodeId, hoisted: Option<NodeId>) -> Option<Vec<Case<Sequence>>> {
        let (mut order, mut labels) = (Vec::new(), FxHashMap::<NodeId, Vec<u32>>::default());
        let targets = &self.graph.nodes[switch].targets;
        // A default usually stands last.
        for index in (1..targets.len()).chain([0]) {
            let own = labels.entry(targets[index]).or_default();
            order.extend(own.is_empty().then_some(targets[index]));
            own.push(index as u32);
        }
        let mut inside: FxHashSet<_> =
            order.iter().copied().filter(|&it| self.has_one_source(switch, it) && Some(it) != hoisted).collect();
        let (mut next, mut fallen_to) = (FxHashMap::default(), FxHashSet::default());
        let (tree, children) = (&self.plan.tree, &self.plan.tree.0[switch].children);
        let follow = self.plan.merges.get(&switch).or(children.iter().rfind(|child| !inside.contains(child)));
        for &case in children.iter().filter(|&child| labels.contains_key(child) && Some(child) != follow) {
            let sources = &self.plan.sources[case];
            let others = sources.iter().filter(|&&source| source != switch);
            let mut earlier = others.map(|&source| tree.ancestor_at(source, tree.0[switch].depth + 1));
            if let Some(previous) = earlier.next().filter(|first| earlier.all(|other| other == *first))
                && inside.contains(&previous)
                && !next.contains_key(&previous)
                && !self.placed.contains(&case)
                && !self.latches.contains(&case)
                && sources.iter().filter(|&&source| source == switch).count() == 1
                && self.depth < MOST_NATURAL_DEPTH
            {
                next.insert(previous, case);
                inside.insert(case);
                fallen_to.insert(case);
            }
        }
        let mut cases = Vec::new();
        for &first in order.iter().filter(|first| !fallen_to.contains(first)) {
            for case in std::iter::successors(Some(first), |case| next.get(case).copied()) {
                let mut body = Sequence { items: Vec::new(), end: next.get(&case).copied() };
                if inside.contains(&case) {
                    self.append(&mut body, case)?
                } else {
                    body.push(Step::Jump(case))
                }
                cases.push(Case { targets: labels.remove(&case).unwrap_or_default(), body });
            }
        }
        Some(cases)
    }
}
