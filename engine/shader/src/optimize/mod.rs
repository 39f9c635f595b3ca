//! The optimiser. A round copies each function through a simplifying builder, and sweeps up after it; rounds repeat
//! while they find something. Each takes time in proportion to the code.

mod algebra;
mod builder;
mod composites;
mod control;
mod effects;
mod loops;
mod rewrite;
mod sweep;
mod tally;
mod usage;

use smallvec::SmallVec;

use crate::arena::{Arena, Id};
use crate::ir::{FunctionId, Module, Op, Value};
use crate::{Optimization, Options, SpirvVersion};
use builder::Builder;
pub(crate) use effects::cost;
pub(crate) use loops::{LoopFacts, loop_facts, unbounded_loops};
use rewrite::{Kept, Rewriter};
use tally::Tally;

type Values = SmallVec<[Value; 16]>;

/// Inlining, then keeping its variables in values, then unrolling with their constants, then the arrays that this
/// indexed: each can need the round before it.
const MOST_ROUNDS: usize = 5;

/// Vectors that outlive an optimisation.
#[derive(Default)]
pub(crate) struct Memory {
    usage: usage::Usage,
    builder: builder::Memory,
    sweep: sweep::Sweep,
    kept: Kept,
    /// Those of the functions being written.
    next_tallies: Arena<FunctionId, Tally>,
    spare_tallies: Vec<Tally>,
}

fn empty_tally(spare: &mut Vec<Tally>) -> Tally {
    let mut tally = spare.pop().unwrap_or_default();
    tally.clear();
    tally
}

/// How much code an improvement may cost.
#[derive(Clone, Copy)]
struct Budget {
    /// Instructions of a function that is inlined in several places.
    inlined_size: u32,
    /// Instructions of all the passes through an unrolled loop.
    unrolled_size: u32,
    /// The [`effects::cost`] of both arms of a branch that becomes selects.
    select_cost: u32,
    /// Whether the target can select between vectors by one bool.
    selects_by_scalar: bool,
    /// Whether every function stays, called or not.
    keeps_all: bool,
}

pub(crate) fn optimize(module: &mut Module, options: &Options, memory: &mut Memory) {
    let (inlined_size, unrolled_size) = if options.optimization == Optimization::Size { (8, 12) } else { (48, 64) };
    let budget = Budget {
        inlined_size: options.inline_threshold.unwrap_or(inlined_size),
        unrolled_size,
        select_cost: 8,
        selects_by_scalar: options.spirv() >= SpirvVersion::V1_4,
        keeps_all: options.keep_dead_functions,
    };
    memory.tally(module);
    for _ in 0..MOST_ROUNDS {
        if !round(module, memory, budget) {
            break;
        }
    }
    memory.mark_interface(module);
}

/// Only settles which globals and members are used, and which globals are never written.
pub(crate) fn survey(module: &mut Module, memory: &mut Memory) {
    memory.tally(module);
    memory.usage.sum(module, 1, 0);
    memory.mark_interface(module);
}

impl Memory {
    fn tally(&mut self, module: &Module) {
        for function in module.functions.values() {
            let mut tally = empty_tally(&mut self.spare_tallies);
            tally.add_all(module, function);
            self.usage.tallies.push(tally);
        }
    }

    fn mark_interface(&mut self, module: &mut Module) {
        self.usage.mark_interface(module);
        self.spare_tallies.extend(self.usage.tallies.drain());
    }
}

/// Returns whether another round is likely to find more.
fn round(module: &mut Module, memory: &mut Memory, budget: Budget) -> bool {
    let Memory { usage, builder, sweep, kept, next_tallies, spare_tallies } = memory;
    let roots = if budget.keeps_all { module.functions.len() } else { 1 };
    usage.sum(module, roots, budget.inlined_size);
    let mut sources = std::mem::take(&mut module.functions);
    kept.order.clear();
    kept.renumbered.reset(sources.len(), None);
    (0..roots).for_each(|root| _ = kept.keep(FunctionId::new(root)));
    let mut progress = false;
    while let Some(&source) = kept.order.values().get(module.functions.len()) {
        let mut rewriter = Rewriter::new(Builder::new(module, builder), &sources, usage, kept, budget);
        rewriter.function(source);
        progress |= rewriter.progress;
        let rewritten = rewriter.out.function;
        let tally = next_tallies.push(empty_tally(spare_tallies));
        let has_effects = |callee| usage.functions[kept.order[callee]].has_effects;
        let swept = sweep.run(module, &rewritten, &mut next_tallies[tally], has_effects);
        // A call that was swept away may have been the last of its function.
        let calls = rewritten.instructions.values().iter().filter(|it| it.op == Op::Call).count();
        progress |= next_tallies[tally].callees.len() < calls;
        module.functions.push(swept);
        module.recycle(rewritten);
    }
    sources.drain().for_each(|function| module.recycle(function));
    spare_tallies.extend(usage.tallies.drain());
    std::mem::swap(&mut usage.tallies, next_tallies);
    progress
}
