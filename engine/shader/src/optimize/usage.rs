//! Sums the functions' tallies over the call graph, and decides from that what can be inlined or kept in values.

use spirv::StorageClass;

use super::tally::Tally;
use crate::arena::{Arena, Id};
use crate::ir::{Flags, FunctionId, GlobalId, Module, Type, Value};

/// An aggregate with more numbers than this is not taken apart.
const SPLIT_COMPONENTS: u32 = 128;

#[derive(Default)]
pub(super) struct Usage {
    pub tallies: Arena<FunctionId, Tally>,
    pub functions: Arena<FunctionId, FunctionUsage>,
    pub globals: Arena<GlobalId, VariableUsage>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct FunctionUsage {
    pub calls: u32,
    /// Instructions, with those of the callees that will be inlined.
    pub size: u32,
    pub inline: bool,
    /// Whether it, or anything that it calls, writes more than its own locals.
    pub has_effects: bool,
    /// Whether it, or anything that it calls, might not come back.
    pub may_stop: bool,
}

#[derive(Clone, Copy, Default)]
pub(super) struct VariableUsage {
    pub reads: u32,
    pub writes: u32,
    /// It has an index that is not known, or its address goes elsewhere than to a load or store.
    pub addressed: bool,
    pub used_outside_entry: bool,
}

/// Whether values of an array or struct type are few enough to handle one by one.
pub(super) fn is_splittable(module: &Module, ty: Type) -> bool {
    let contents = module.types.contents(ty);
    !ty.is_numeric()
        && contents.depth > 0
        && contents.components <= SPLIT_COMPONENTS
        && !(contents.specialized_array || contents.unsized_array || contents.opaque)
}

impl VariableUsage {
    pub fn add(&mut self, other: VariableUsage) {
        self.reads += other.reads;
        self.writes += other.writes;
        self.addressed |= other.addressed;
        self.used_outside_entry |= other.used_outside_entry;
    }

    /// Whether the variable can become SSA values.
    pub fn is_promotable(self, module: &Module, ty: Type) -> bool {
        !self.addressed
            && !self.used_outside_entry
            && (ty.is_numeric() || module.types.is_reference(ty) || is_splittable(module, ty))
    }
}

impl Usage {
    /// Sums all that the first functions reach. Functions of up to `inline_threshold` instructions will be inlined.
    pub fn sum(&mut self, module: &mut Module, roots: usize, inline_threshold: u32) {
        self.functions.reset(module.functions.len(), FunctionUsage::default());
        self.globals.reset(module.globals.len(), VariableUsage::default());
        let order = self.callees_first(roots);
        for id in order {
            self.sum_function(id);
            let usage = &mut self.functions[id];
            usage.inline = inline_threshold > 0 && (usage.calls == 1 || usage.size <= inline_threshold);
        }
        for (id, usage) in self.globals.iter() {
            let global = &mut module.globals[id];
            if global.storage == StorageClass::Private && usage.writes == 0 && !module.types.contents(global.ty).opaque
            {
                global.decorations.flags |= Flags::READONLY;
            }
        }
    }

    /// Also counts the calls.
    fn callees_first(&mut self, roots: usize) -> Vec<FunctionId> {
        let walk = |id: FunctionId| (id, self.tallies[id].callees.iter());
        let (mut order, mut stack) = (Vec::new(), Vec::new());
        for root in (0..roots).map(FunctionId::new) {
            // A root stays whatever calls it, which counts as a call.
            self.functions[root].calls += 1;
            stack.extend((self.functions[root].calls == 1).then(|| walk(root)));
            while let Some((caller, callees)) = stack.last_mut() {
                if let Some(&callee) = callees.next() {
                    self.functions[callee].calls += 1;
                    stack.extend((self.functions[callee].calls == 1).then(|| walk(callee)));
                } else {
                    order.push(*caller);
                    stack.pop();
                }
            }
        }
        order
    }

    fn sum_function(&mut self, id: FunctionId) {
        let tally = &self.tallies[id];
        let (size, has_effects, may_stop) = (tally.next_marker.len() as u32, tally.has_effects, tally.may_stop);
        let mut usage = FunctionUsage { size, has_effects, may_stop, ..self.functions[id] };
        for callee in tally.callees.iter().map(|&callee| self.functions[callee]) {
            usage.size = usage.size.saturating_add(if callee.inline { callee.size } else { 0 });
            usage.has_effects |= callee.has_effects;
            usage.may_stop |= callee.may_stop;
        }
        for &(global, access) in &tally.privates {
            self.globals[global].add(VariableUsage { used_outside_entry: id.index() != 0, ..access });
        }
        self.functions[id] = usage;
    }

    /// Settles anew which globals and members of blocks the code refers to.
    pub fn mark_interface(&self, module: &mut Module) {
        let Module { globals, types, .. } = module;
        for id in globals.ids() {
            globals[id].used = false;
            if let Some(block) = types.as_block(globals[id].ty) {
                types[block].members.iter_mut().for_each(|member| member.used = false);
            }
        }
        for &(global, member) in self.tallies.values().iter().flat_map(|tally| &tally.mentions) {
            globals[global].used = true;
            match (types.as_block(globals[global].ty), member) {
                (Some(block), Some(index)) => types[block].members[index as usize].used = true,
                (Some(block), None) => types[block].members.iter_mut().for_each(|member| member.used = true),
                (None, _) => {}
            }
        }
    }
}

/// An index into `ty`, if it is known and in range.
pub(super) fn known_index(module: &Module, ty: Type, index: Value) -> Option<u32> {
    let index = u32::try_from(module.constants.bits(index.constant()?)?).ok()?;
    (index < module.types.part_count(ty)?).then_some(index)
}
