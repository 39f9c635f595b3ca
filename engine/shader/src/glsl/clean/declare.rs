//! Declares each variable in the innermost block that has all its uses, just before the first.

use rustc_hash::FxHashMap;

use super::liveness::{self, Point};
use crate::arena::{Arena, id};
use crate::glsl::tree::{Form, Loop, Routine, Statement, VariableId};

id!(BlockId);

/// A statement.
type Place = (BlockId, usize);

struct Block {
    parent: Option<Place>,
    depth: u32,
    /// That of the loop whose body or step it is.
    repeat: Option<Point>,
}

/// From the first to the last statement of a block that mention a variable.
#[derive(Clone, Copy)]
struct Extent {
    block: BlockId,
    first: usize,
    last: usize,
    /// Whether the first gives it a whole new value.
    begins_anew: bool,
}

#[derive(Default)]
struct Scopes {
    blocks: Arena<BlockId, Block>,
    extents: Arena<VariableId, Option<Extent>>,
}

pub(super) fn declare(routine: &mut Routine) {
    let (lives, mut scopes, mut due) =
        (liveness::analyse(routine), Scopes::default(), FxHashMap::<Place, Vec<_>>::default());
    scopes.extents.reset(routine.variables.len(), None);
    scopes.survey(&routine.body, None, None, 0);
    for (variable, extent) in scopes.extents.iter().filter(|(id, _)| routine.variables[*id].direction.is_none()) {
        let Some(mut extent) = *extent else { continue };
        // What one pass leaves for the next is declared before the loop.
        let blocks = std::iter::successors(Some(&scopes.blocks[extent.block]), |it| Some(&scopes.blocks[it.parent?.0]));
        let is_carried = |point: Point| lives[variable].after.as_ref().is_none_or(|after| after.contains(&point));
        let loops = blocks.filter_map(|block| Some((block.repeat?, block.parent?))).filter(|_| !extent.begins_anew);
        if let Some((_, (block, index))) = loops.take_while(|(point, _)| is_carried(*point)).last() {
            extent = Extent { block, first: index, last: index, begins_anew: false };
        }
        due.entry((extent.block, extent.first)).or_default().push((variable, extent));
    }
    insert(&mut routine.body, &mut scopes.blocks.ids(), &due);
}

impl Scopes {
    /// The first `outside` statements are written in the header of the statement around them.
    fn survey(&mut self, statements: &[Statement], parent: Option<Place>, repeat: Option<Point>, outside: usize) {
        let depth = parent.map_or(0, |(block, _)| self.blocks[block].depth + 1);
        let block = self.blocks.push(Block { parent, depth, repeat });
        for (index, statement) in statements.iter().enumerate() {
            let place = parent.filter(|_| index < outside).unwrap_or((block, index));
            let defined =
                statement.definition().filter(|(variable, value)| index >= outside && !value.mentions(*variable));
            statement
                .uses(&mut |variable, _| self.mention(variable, place, defined.is_some_and(|it| it.0 == variable)));
            let (repeat, outside) = match *statement {
                Statement::Loop(Loop { form: Form::For { has_test, .. }, point, .. }) => {
                    (Some(point), [has_test.into(), usize::MAX])
                }
                Statement::Loop(Loop { form, point, .. }) => (Some(point), [0, usize::from(form == Form::DoWhile)]),
                _ => (None, [0; 2]),
            };
            for (inner, outside) in statement.blocks().into_iter().zip(outside.into_iter().chain(std::iter::repeat(0)))
            {
                self.survey(inner, Some((block, index)), repeat, outside);
            }
        }
    }

    fn mention(&mut self, variable: VariableId, (mut block, mut index): Place, is_defined: bool) {
        let extent =
            self.extents[variable].get_or_insert(Extent { block, first: index, last: index, begins_anew: is_defined });
        while extent.block != block {
            let (own, other) = (&self.blocks[extent.block], &self.blocks[block]);
            match (own.parent.filter(|_| own.depth >= other.depth), other.parent) {
                (Some((block, first)), _) => *extent = Extent { block, first, last: first, begins_anew: false },
                (None, Some(parent)) => (block, index) = parent,
                (None, None) => unreachable!("only one block has no parent"),
            }
        }
        extent.last = index;
    }
}

fn insert(
    statements: &mut Vec<Statement>,
    ids: &mut dyn Iterator<Item = BlockId>,
    due: &FxHashMap<Place, Vec<(VariableId, Extent)>>,
) {
    let Some(block) = ids.next() else { return };
    for (index, mut statement) in std::mem::take(statements).into_iter().enumerate() {
        statement.blocks_mut().into_iter().for_each(|inner| insert(inner, ids, due));
        for &(variable, extent) in due.get(&(block, index)).into_iter().flatten() {
            match &mut statement {
                Statement::Assign { value, .. } if extent.begins_anew => {
                    statement = Statement::Declare {
                        variable,
                        value: Some(value.take()),
                        is_counter: extent.last == index + 1,
                    };
                }
                other => {
                    // It must not come between a `for` and its counter's first value.
                    let first = statements.last().and_then(|last| match last {
                        Statement::Declare { variable, value: Some(_), .. } => Some(*variable),
                        last => Some(last.definition()?.0),
                    });
                    let is_started = matches!(other, Statement::Loop(Loop { form: Form::For { counter, .. }, .. }) if counter.is_some() && *counter == first);
                    let at = statements.len() - usize::from(is_started);
                    statements.insert(at, Statement::Declare { variable, value: None, is_counter: false });
                }
            }
        }
        statements.push(statement);
    }
}
