//! Where each variable holds a value that may still be read.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::arena::Arena;
use crate::glsl::tree::{Routine, Statement, Use, VariableId};
use crate::tree::Direction;

/// Steps of the search for each statement. A variable that would take more counts as live everywhere.
const BUDGET: usize = 64;
const LEAST_BUDGET: usize = 1 << 18;

/// A statement's own work, without its blocks.
pub(super) type Point = u32;

#[derive(Clone, Default)]
pub(super) struct Life {
    /// The points behind which it is live. `None` stands for all.
    pub after: Option<FxHashSet<Point>>,
    /// The points that write it, each with the variable that it copies.
    pub writes: FxHashMap<Point, Option<VariableId>>,
    reads: Vec<Point>,
    overwrites: FxHashSet<Point>,
}

#[derive(Default)]
struct Flow {
    lives: Arena<VariableId, Life>,
    sources: Vec<SmallVec<[Point; 2]>>,
    /// The points that lead to whatever comes next, and to the targets of the jumps.
    onward: Vec<Point>,
    breaks: Vec<Point>,
    continues: Vec<Point>,
    returns: Vec<Point>,
}

pub(super) fn analyse(routine: &mut Routine) -> Arena<VariableId, Life> {
    let mut flow = Flow::default();
    flow.lives.reset(routine.variables.len(), Life::default());
    let start = flow.point();
    flow.block(&mut routine.body);
    flow.onward.append(&mut flow.returns);
    let end = flow.point();
    for &parameter in &routine.parameters {
        let (life, direction) = (&mut flow.lives[parameter], routine.variables[parameter].direction);
        life.writes.extend((direction != Some(Direction::Out)).then_some((start, None)));
        life.reads.extend((direction != Some(Direction::In)).then_some(end));
    }
    let (Flow { mut lives, sources, .. }, mut pending) = (flow, Vec::new());
    let mut budget = LEAST_BUDGET.max(BUDGET * sources.len());
    for variable in lives.ids() {
        let (life, mut after) = (&mut lives[variable], FxHashSet::default());
        // A single long life must leave something for the short ones.
        let allowed = (budget / 8).max(BUDGET);
        pending.clone_from(&life.reads);
        while let Some(point) = pending.pop().filter(|_| after.len() <= allowed) {
            pending.extend(
                sources[point as usize].iter().filter(|&&it| after.insert(it) && !life.overwrites.contains(&it)),
            );
        }
        budget = budget.saturating_sub(after.len());
        life.after = (after.len() <= allowed).then_some(after);
    }
    lives
}

impl Flow {
    fn point(&mut self) -> Point {
        let point = self.sources.len() as Point;
        self.sources.push(self.onward.drain(..).collect());
        self.onward.push(point);
        point
    }

    fn block(&mut self, block: &mut [Statement]) {
        block.iter_mut().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &mut Statement) {
        let (point, copied) = (self.point(), statement.definition().and_then(|(_, value)| value.variable()));
        statement.uses(&mut |variable, how| {
            let life = &mut self.lives[variable];
            life.reads.extend((how != Use::Overwrite).then_some(point));
            life.writes.extend((how != Use::Read).then_some((point, copied)));
            life.overwrites.extend((how == Use::Overwrite).then_some(point));
        });
        match statement {
            Statement::If { arms: [first, second], .. } => {
                self.block(first);
                let mut after_first = std::mem::replace(&mut self.onward, vec![point]);
                self.block(second);
                self.onward.append(&mut after_first);
            }
            Statement::Break => self.breaks.append(&mut self.onward),
            Statement::Continue => self.continues.append(&mut self.onward),
            Statement::Return(_) => self.returns.append(&mut self.onward),
            Statement::Stop(_) => self.onward.clear(),
            Statement::Loop(_) | Statement::Switch { .. } | Statement::Once(_) => {
                let outer = std::mem::take(&mut self.breaks);
                self.breakable(statement, point);
                let mut breaks = std::mem::replace(&mut self.breaks, outer);
                self.onward.append(&mut breaks);
            }
            _ => {}
        }
    }

    fn breakable(&mut self, statement: &mut Statement, point: Point) {
        match statement {
            Statement::Loop(inner) => {
                let outer = std::mem::take(&mut self.continues);
                self.block(&mut inner.body);
                let mut continues = std::mem::replace(&mut self.continues, outer);
                self.onward.append(&mut continues);
                self.block(&mut inner.step);
                self.sources[point as usize].extend(self.onward.drain(..));
                inner.point = point;
            }
            Statement::Switch { cases, .. } => {
                self.breaks.extend(cases.iter().all(|case| !case.labels.contains(&None)).then_some(point));
                self.onward.clear();
                for case in cases {
                    self.onward.push(point);
                    self.block(&mut case.body);
                }
            }
            other => other.blocks_mut().into_iter().for_each(|body| self.block(body)),
        }
    }
}
