//! The optimiser. A round counts uses, copies each function through a simplifying builder, and sweeps up after it;
//! rounds repeat while they find something. Each takes time in proportion to the code.

mod algebra;
mod builder;
mod composites;
mod control;
mod effects;
mod loops;
mod rewrite;
mod sweep;
mod usage;

use smallvec::SmallVec;
use spirv::Op as Core;

use crate::arena::Id;
use crate::ir::{Function, FunctionId, Module, Op, Value, ValueKind};
use crate::{Optimization, Options, SpirvVersion};
use builder::Builder;
pub(crate) use loops::unbounded_loops;
use rewrite::{Kept, Rewriter};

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
    for _ in 0..MOST_ROUNDS {
        if !round(module, memory, budget) {
            break;
        }
    }
    recount_interface(module);
}

/// Returns whether another round is likely to find more.
fn round(module: &mut Module, memory: &mut Memory, budget: Budget) -> bool {
    let Memory { usage, builder, sweep, kept } = memory;
    let roots = if budget.keeps_all { module.functions.len() } else { 1 };
    usage.count(module, roots, budget.inlined_size);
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
        let swept = sweep.run(module, &rewritten, |callee| usage.functions[kept.order[callee]].has_effects);
        // A call that was swept away may have been the last of its function.
        let calls = |function: &Function| function.instructions.values().iter().filter(|it| it.op == Op::Call).count();
        progress |= calls(&swept) < calls(&rewritten);
        module.functions.push(swept);
        module.recycle(rewritten);
    }
    sources.drain().for_each(|function| module.recycle(function));
    progress
}

/// Settles anew which globals and members of blocks the code refers to.
fn recount_interface(module: &mut Module) {
    let Module { globals, types, functions, constants, .. } = module;
    for id in globals.ids() {
        globals[id].used = false;
        if let Some(block) = types.as_block(globals[id].ty) {
            types[block].members.iter_mut().for_each(|member| member.used = false);
        }
    }
    for function in functions.values() {
        for instruction in function.instructions.values() {
            let operands = function.operands_of(instruction);
            for operand in operands {
                let ValueKind::Global(global) = operand.kind() else { continue };
                globals[global].used = true;
                let Some(block) = types.as_block(globals[global].ty) else { continue };
                // The member's index follows those of the block's array.
                let (mut ty, mut indices) = (globals[global].ty, operands[1..].iter());
                while let Some((element, _)) = types.as_array(ty) {
                    (ty, _) = (element, indices.next());
                }
                let member = indices.next().filter(|_| instruction.op == Op::Core(Core::AccessChain));
                match member.and_then(|index| constants.bits(index.constant()?)) {
                    Some(index) => types[block].members[index as usize].used = true,
                    None => types[block].members.iter_mut().for_each(|member| member.used = true),
                }
            }
        }
    }
}
