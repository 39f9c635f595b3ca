//! Removes the jumps. Most are the natural way on, a `break` or a `continue`. A *far* one stores the rank of its label in
//! a variable; the items on its way run only if no greater rank is stored, and the loops on its way are left.
//!
//! Ranks grow with the text, so one that has been reached needs no clearing until a loop repeats.

use std::collections::BTreeSet;

use super::graph::NodeId;
use super::nest::{Item, Sequence, Step};
use super::{Block, BlockId, Case, Loop, Statement, Steering, Test, once};
use crate::arena::Arena;

#[derive(Clone, Copy, Default)]
pub(super) struct Label {
    pub position: u32,
    /// Of its sequence.
    depth: usize,
}

pub(super) type Labels = Arena<NodeId, Label>;

pub(super) struct Far {
    pub label: NodeId,
    /// The position of the item that it is in, among those of the label's sequence.
    pub start: u32,
    /// Whether no loop or switch lies between it and that sequence.
    pub could_break: bool,
}

/// Where the ways out of a sequence lead.
#[derive(Clone, Copy)]
struct Surroundings {
    follow: Option<NodeId>,
    after_break: Option<NodeId>,
    after_continue: Option<NodeId>,
    /// The last position in the innermost loop or switch.
    breakable_end: u32,
}

const OUTERMOST: Surroundings =
    Surroundings { follow: None, after_break: None, after_continue: None, breakable_end: u32::MAX };

impl Surroundings {
    /// What a jump becomes, unless it is far.
    fn natural(self, label: NodeId) -> Option<Option<Statement>> {
        match Some(label) {
            label if label == self.follow => Some(None),
            label if label == self.after_break => Some(Some(Statement::Break)),
            label if label == self.after_continue => Some(Some(Statement::Continue)),
            _ => None,
        }
    }

    /// Those of each item of a sequence.
    fn of_items(self, sequence: &Sequence) -> Vec<Surroundings> {
        let follows = sequence.items.iter().skip(1).map(|item| item.label).chain([sequence.end.or(self.follow)]);
        follows.map(|follow| Surroundings { follow, ..self }).collect()
    }

    /// Those of an item's sequences.
    fn inside(self, item: &Item) -> Surroundings {
        let breakable = Surroundings { after_break: self.follow, breakable_end: item.positions[1], ..self };
        match &item.step {
            Step::Loop(inner) => Surroundings { follow: None, after_continue: inner.body.end, ..breakable },
            Step::Switch(..) | Step::Once(_) => breakable,
            _ => self,
        }
    }
}

pub(super) fn remove(
    mut tree: Sequence,
    nodes: usize,
    blocks: &Arena<BlockId, Block>,
    variables: &mut Arena<Steering, u32>,
) -> Vec<Statement> {
    let (mut labels, mut jumps) = survey(&mut tree, nodes);
    if !jumps.is_empty() {
        once::add(&mut tree, &labels, &jumps);
        (labels, jumps) = survey(&mut tree, nodes);
    }
    let mut groups: Vec<Group> = Vec::new();
    jumps.sort_by_key(|jump| jump.start);
    for (start, end) in jumps.iter().map(|jump| (jump.start, labels[jump.label].position)) {
        match groups.last_mut().filter(|group| start < group.end) {
            Some(group) => group.end = group.end.max(*group.targets.push_mut(end)),
            None => groups.push(Group { start, end, targets: vec![end], variable: variables.push(0) }),
        }
    }
    for Group { targets, variable, .. } in &mut groups {
        targets.sort_unstable();
        targets.dedup();
        variables[*variable] = targets.len() as u32;
    }
    Remover { labels: &labels, groups: &groups, blocks }.sequence(tree, OUTERMOST).0
}

fn survey(tree: &mut Sequence, nodes: usize) -> (Labels, Vec<Far>) {
    let (mut labels, mut jumps) = (Labels::default(), Vec::new());
    labels.reset(nodes, Label::default());
    number(tree, &mut labels, 0, &mut 0);
    find_far(tree, OUTERMOST, &labels, (&mut Vec::new(), 0), &mut jumps);
    (labels, jumps)
}

fn number(sequence: &mut Sequence, labels: &mut Labels, depth: usize, position: &mut u32) {
    for item in &mut sequence.items {
        *position += 1;
        item.positions[0] = *position;
        item.label.into_iter().for_each(|label| labels[label] = Label { position: *position, depth });
        item.sequences().into_iter().for_each(|inner| number(inner, labels, depth + 1, position));
        item.positions[1] = *position;
    }
    *position += 1;
    sequence.end.into_iter().for_each(|label| labels[label] = Label { position: *position, depth });
}

/// `path` has the position of the item at each depth. Below `floor` a loop or switch is in the way. Returns the
/// farthest position that the sequence jumps to.
fn find_far(
    sequence: &mut Sequence,
    surroundings: Surroundings,
    labels: &Labels,
    (path, floor): (&mut Vec<u32>, usize),
    jumps: &mut Vec<Far>,
) -> u32 {
    let each = surroundings.of_items(sequence);
    for (item, surroundings) in sequence.items.iter_mut().zip(each) {
        path.push(item.positions[0]);
        let (inside, floor) = (
            surroundings.inside(item),
            if matches!(item.step, Step::If(..) | Step::Jump(_)) { floor } else { path.len() },
        );
        let inner = item.sequences().into_iter().map(|inner| find_far(inner, inside, labels, (path, floor), jumps));
        item.farthest = inner.max().unwrap_or(0);
        if let Step::Jump(label) = item.step {
            let Label { position, depth } = labels[label];
            item.farthest = position;
            let far = surroundings.natural(label).is_none();
            jumps.extend(far.then(|| Far { label, start: path[depth], could_break: depth >= floor }));
        }
        path.pop();
    }
    sequence.items.iter().map(|item| item.farthest).max().unwrap_or(0)
}

/// Far jumps whose ways overlap, and which so share a variable.
struct Group {
    start: u32,
    end: u32,
    /// The positions of their labels, in order.
    targets: Vec<u32>,
    variable: Steering,
}

impl Group {
    fn rank(&self, position: u32) -> u32 {
        self.targets.partition_point(|&target| target <= position) as u32
    }
}

/// The positions of the labels of far jumps that leave some code.
#[derive(Default)]
struct Leaving {
    by_its_end: BTreeSet<u32>,
    by_break: BTreeSet<u32>,
}

fn unite(set: &mut BTreeSet<u32>, mut other: BTreeSet<u32>) {
    if set.len() < other.len() {
        std::mem::swap(set, &mut other);
    }
    set.extend(other);
}

struct Remover<'a> {
    labels: &'a Labels,
    groups: &'a [Group],
    blocks: &'a Arena<BlockId, Block>,
}

impl Remover<'_> {
    fn group_at(&self, position: u32) -> Option<&Group> {
        self.groups[..self.groups.partition_point(|group| group.start <= position)]
            .last()
            .filter(|it| position < it.end)
    }

    /// Whether no jump is on its way past this position.
    fn is_due(&self, position: u32) -> Option<Test> {
        self.group_at(position).map(|group| Test::AtMost(group.variable, group.rank(position)))
    }

    fn sequence(&self, sequence: Sequence, surroundings: Surroundings) -> (Vec<Statement>, Leaving) {
        let (mut statements, mut leaving, mut is_guard_open) = (Vec::new(), Leaving::default(), false);
        let (each, end) = (surroundings.of_items(&sequence), sequence.end);
        for (item, surroundings) in sequence.items.into_iter().zip(each) {
            let position = item.positions[0];
            while leaving.by_its_end.first().is_some_and(|&target| target <= position) {
                leaving.by_its_end.pop_first();
                is_guard_open = false;
            }
            if let Some(group) = self.group_at(position).filter(|group| group.start == position) {
                statements.push(Statement::Set(group.variable, 0));
            }
            let guard = self.is_due(position).filter(|_| !leaving.by_its_end.is_empty());
            let (code, own) = self.item(item, surroundings);
            match (guard, statements.last_mut()) {
                (Some(_), Some(Statement::If(_, [guarded, _]))) if is_guard_open => guarded.extend(code),
                (Some(guard), _) => statements.push(Statement::If(guard, [code, Vec::new()])),
                (None, _) => statements.extend(code),
            }
            is_guard_open = guard.is_some() && own.by_its_end.is_empty();
            unite(&mut leaving.by_its_end, own.by_its_end);
            unite(&mut leaving.by_break, own.by_break);
        }
        end.into_iter().for_each(|end| _ = leaving.by_its_end.remove(&self.labels[end].position));
        (statements, leaving)
    }

    fn item(&self, item: Item, surroundings: Surroundings) -> (Vec<Statement>, Leaving) {
        let (inside, [first, last], mut leaving) = (surroundings.inside(&item), item.positions, Leaving::default());
        let mut inner = |sequence| {
            let (statements, own) = self.sequence(sequence, inside);
            unite(&mut leaving.by_its_end, own.by_its_end);
            unite(&mut leaving.by_break, own.by_break);
            statements
        };
        let breakable = match item.step {
            Step::Plain(statement) => return (vec![statement], leaving),
            Step::Jump(label) => return self.jump(label, first, surroundings),
            Step::If(block, arms) => return (self.branch(block, arms.map(inner)), leaving),
            Step::Once(body) => Statement::Once(inner(body)),
            Step::Switch(selector, cases) => {
                let case = |Case { targets, body }: Case<Sequence>| {
                    let (falls_through, mut body) = (body.end.is_some(), inner(body));
                    body.extend((!falls_through && !self.leaves(&body)).then_some(Statement::Break));
                    Case { targets, body }
                };
                Statement::Switch(selector, cases.into_iter().map(case).collect())
            }
            Step::Loop(Loop { header, body, continuing, again }) => {
                let (mut body, continuing) = (inner(body), inner(continuing));
                if let Some(group) = self.group_at(first).filter(|group| group.rank(first) < group.rank(last)) {
                    body.insert(0, Statement::Set(group.variable, 0));
                }
                Statement::Loop(Loop { header, body, continuing, again })
            }
        };
        let (mut statements, mut by_its_end) = (vec![breakable], leaving.by_break);
        let by_break = by_its_end.split_off(&surroundings.breakable_end.saturating_add(1));
        let stays = self.is_due(surroundings.breakable_end).filter(|_| !by_break.is_empty());
        statements.extend(stays.map(|stays| Statement::If(stays, [Vec::new(), vec![Statement::Break]])));
        (statements, Leaving { by_its_end, by_break })
    }

    fn jump(&self, label: NodeId, position: u32, surroundings: Surroundings) -> (Vec<Statement>, Leaving) {
        let (target, mut leaving) = (self.labels[label].position, Leaving::default());
        if let Some(natural) = surroundings.natural(label) {
            return (natural.into_iter().collect(), leaving);
        }
        let set = self.group_at(position).map(|group| Statement::Set(group.variable, group.rank(target)));
        let breaks = target > surroundings.breakable_end;
        if breaks { &mut leaving.by_break } else { &mut leaving.by_its_end }.insert(target);
        (set.into_iter().chain(breaks.then_some(Statement::Break)).collect(), leaving)
    }

    /// If one arm never comes to its end, the other need not be nested.
    fn branch(&self, block: BlockId, mut arms: [Vec<Statement>; 2]) -> Vec<Statement> {
        let behind = match [0, 1].map(|index| self.leaves(&arms[index])) {
            [true, true] => Some(usize::from(arms[1].len() >= arms[0].len())),
            leaving => leaving.iter().position(|&leaves| leaves).map(|index| 1 - index),
        };
        let behind = behind.map(|index| std::mem::take(&mut arms[index])).unwrap_or_default();
        [Statement::If(Test::Branch(block), arms)].into_iter().chain(behind).collect()
    }

    fn leaves(&self, statements: &[Statement]) -> bool {
        match statements.last() {
            Some(Statement::Code(block)) => self.blocks[*block].targets.is_empty(),
            last => matches!(last, Some(Statement::Break | Statement::Continue)),
        }
    }
}
