//! Counts who reads, writes and calls what, and decides from that what can be inlined or kept in values.

use spirv::{Op as Core, StorageClass};

use super::effects::{Effect, effect, split_pointer};
use crate::arena::{Arena, Id};
use crate::ir::{Flags, Function, FunctionId, GlobalId, InstructionId, LocalId, Module, Op, Type, Value, ValueKind};

/// An aggregate with more numbers than this is not taken apart.
const SPLIT_COMPONENTS: u32 = 128;

#[derive(Default)]
pub(super) struct Usage {
    pub functions: Arena<FunctionId, FunctionUsage>,
    pub globals: Arena<GlobalId, VariableUsage>,
}

#[derive(Clone, Default)]
pub(super) struct FunctionUsage {
    pub calls: u32,
    /// Instructions, with those of the callees that will be inlined.
    pub size: u32,
    pub inline: bool,
    /// How deep its regions nest.
    pub depth: u32,
    /// Whether it, or anything that it calls, writes more than its own locals.
    pub has_effects: bool,
    /// Whether it, or anything that it calls, might not come back.
    pub may_stop: bool,
    pub locals: Arena<LocalId, VariableUsage>,
    /// For each marker that opens a region, the one that closes it.
    pub next_marker: Arena<InstructionId, u32>,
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

impl FunctionUsage {
    /// Sets `next_marker` and `depth`.
    pub fn match_markers(&mut self, function: &Function) {
        self.next_marker.reset(function.instructions.len(), 0);
        let mut open = smallvec::SmallVec::<[InstructionId; 16]>::new();
        for (index, instruction) in function.instructions.iter() {
            if matches!(instruction.op, Op::Else | Op::Continuing | Op::Case | Op::End)
                && let Some(previous) = open.pop()
            {
                self.next_marker[previous] = index.index() as u32;
            }
            if matches!(instruction.op, Op::If | Op::Loop | Op::Switch | Op::Else | Op::Continuing | Op::Case) {
                open.push(index);
                self.depth = self.depth.max(open.len() as u32);
            }
        }
    }

    /// The `End` of the construct that a marker belongs to.
    pub fn end_of(&self, function: &Function, mut marker: usize) -> usize {
        while function.instructions[InstructionId::new(marker)].op != Op::End {
            marker = self.next_marker[InstructionId::new(marker)] as usize;
        }
        marker
    }
}

impl VariableUsage {
    /// Whether the variable can become SSA values.
    pub fn is_promotable(self, module: &Module, ty: Type) -> bool {
        !self.addressed
            && !self.used_outside_entry
            && (ty.is_numeric() || module.types.is_reference(ty) || is_splittable(module, ty))
    }
}

impl Usage {
    /// Counts all that the first functions reach. Functions of up to `inline_threshold` instructions will be inlined.
    pub fn count(&mut self, module: &mut Module, roots: usize, inline_threshold: u32) {
        self.functions.reset(module.functions.len(), FunctionUsage::default());
        self.globals.reset(module.globals.len(), VariableUsage::default());
        let order = self.callees_first(module, roots);
        for id in order {
            self.count_function(module, id);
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
    fn callees_first(&mut self, module: &Module, roots: usize) -> Vec<FunctionId> {
        let walk = |id: FunctionId| (id, module.functions[id].operands.iter());
        let callee =
            |operand: &Value| if let ValueKind::Function(callee) = operand.kind() { Some(callee) } else { None };
        let (mut order, mut stack) = (Vec::new(), Vec::new());
        for root in (0..roots).map(FunctionId::new) {
            // A root stays whatever calls it, which counts as a call.
            self.functions[root].calls += 1;
            stack.extend((self.functions[root].calls == 1).then(|| walk(root)));
            while let Some((caller, operands)) = stack.last_mut() {
                if let Some(callee) = operands.find_map(callee) {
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

    fn count_function(&mut self, module: &Module, id: FunctionId) {
        let (function, mut usage) = (&module.functions[id], std::mem::take(&mut self.functions[id]));
        usage.locals.reset(function.locals.len(), VariableUsage::default());
        usage.match_markers(function);
        for instruction in function.instructions.values() {
            let (op, operands) = (instruction.op, function.operands_of(instruction));
            usage.size = usage.size.saturating_add(1);
            usage.may_stop |= op == Op::Loop || matches!(op, Op::Core(_)) && op.is_terminator();
            match (op, operands.first().map(|operand| operand.kind())) {
                (Op::Call, Some(ValueKind::Function(callee))) => {
                    let callee = &self.functions[callee];
                    usage.size = usage.size.saturating_add(if callee.inline { callee.size } else { 0 });
                    usage.has_effects |= callee.has_effects;
                    usage.may_stop |= callee.may_stop;
                }
                (Op::Core(Core::Unreachable), _) => {}
                (Op::Core(Core::Store), _) => {
                    usage.has_effects |= !matches!(split_pointer(function, operands[0]).0.kind(), ValueKind::Local(_))
                }
                (Op::Core(_) | Op::Printf, _) if instruction.ty == Type::VOID || !usage.has_effects => {
                    usage.has_effects |= effect(module, function, op, instruction.ty, operands) == Effect::Writes;
                }
                _ => {}
            }
            if op != Op::Core(Core::AccessChain) {
                self.count_variables(module, function, op, operands, &mut usage, id.index() != 0);
            }
        }
        self.functions[id] = usage;
    }

    fn count_variables(
        &mut self,
        module: &Module,
        function: &Function,
        op: Op,
        operands: &[Value],
        usage: &mut FunctionUsage,
        outside_entry: bool,
    ) {
        for &operand in operands {
            let (base, indices) = split_pointer(function, operand);
            let (variable, mut ty) = match base.kind() {
                ValueKind::Local(local) => (&mut usage.locals[local], function.locals[local].ty),
                ValueKind::Global(global) if module.globals[global].storage == StorageClass::Private => {
                    self.globals[global].used_outside_entry |= outside_entry;
                    (&mut self.globals[global], module.globals[global].ty)
                }
                _ => continue,
            };
            let (is_load, is_store) = (op == Op::Core(Core::Load), op == Op::Core(Core::Store));
            variable.reads += u32::from(!is_store);
            variable.writes += u32::from(!is_load);
            variable.addressed |= !is_load && !is_store;
            for &index in indices {
                let index = known_index(module, ty, index);
                variable.addressed |= index.is_none();
                ty = module.types.part(ty, index.unwrap_or(0));
            }
        }
    }
}

/// An index into `ty`, if it is known and in range.
pub(super) fn known_index(module: &Module, ty: Type, index: Value) -> Option<u32> {
    let index = u32::try_from(module.constants.bits(index.constant()?)?).ok()?;
    (index < module.types.part_count(ty)?).then_some(index)
}
