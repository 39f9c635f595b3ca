//! What one function reads, writes and calls. Whoever writes a function adds each instruction as it goes, so the
//! counts are up to date after every pass and no pass walks the code to find them.

use smallvec::SmallVec;
use spirv::{Op as Core, StorageClass};

use super::effects::{Effect, effect, split_pointer};
use super::usage::{VariableUsage, known_index};
use crate::arena::{Arena, Id};
use crate::ir::{Function, FunctionId, GlobalId, InstructionId, LocalId, Module, Op, Type, Value, ValueKind};

#[derive(Default)]
pub(super) struct Tally {
    /// How deep its regions nest.
    pub depth: u32,
    /// Whether it writes more than its own locals.
    pub has_effects: bool,
    /// Whether it has a loop, or ends the invocation.
    pub may_stop: bool,
    /// One for each call.
    pub callees: Vec<FunctionId>,
    pub locals: Arena<LocalId, VariableUsage>,
    /// One for each access to a private global.
    pub privates: Vec<(GlobalId, VariableUsage)>,
    /// One for each mention of a global, with the member if it is a block and only that one is meant.
    pub mentions: Vec<(GlobalId, Option<u32>)>,
    /// For each marker that opens a region, the one that closes it.
    pub next_marker: Arena<InstructionId, u32>,
    open: SmallVec<[InstructionId; 16]>,
}

impl Tally {
    pub fn clear(&mut self) {
        (self.depth, self.has_effects, self.may_stop) = (0, false, false);
        self.callees.clear();
        self.locals.clear();
        self.privates.clear();
        self.mentions.clear();
        self.next_marker.clear();
        self.open.clear();
    }

    /// For a function that was written without a tally.
    pub fn add_all(&mut self, module: &Module, function: &Function) {
        self.locals.grow(function.locals.len(), VariableUsage::default());
        function.instructions.ids().for_each(|id| self.add(module, function, id));
    }

    /// Counts the next instruction.
    #[inline]
    pub fn add(&mut self, module: &Module, function: &Function, id: InstructionId) {
        let instruction = &function.instructions[id];
        let (op, operands) = (instruction.op, function.operands_of(instruction));
        self.next_marker.push(0);
        match op {
            Op::If | Op::Loop | Op::Switch | Op::Else | Op::Continuing | Op::Case | Op::End => self.marker(op, id),
            Op::Call if let ValueKind::Function(callee) = operands[0].kind() => self.callees.push(callee),
            Op::Core(Core::Unreachable) => {}
            Op::Core(Core::Store) => {
                self.has_effects |= !matches!(split_pointer(function, operands[0]).0.kind(), ValueKind::Local(_));
            }
            Op::Core(_) | Op::Printf | Op::Note if !self.has_effects => {
                self.has_effects = effect(module, function, op, instruction.ty, operands) == Effect::Writes;
            }
            _ => {}
        }
        self.may_stop |= op == Op::Loop || matches!(op, Op::Core(_)) && op.is_terminator();
        for &operand in operands {
            match operand.kind() {
                ValueKind::Global(global) => self.mentions.push((global, member(module, global, op, operands))),
                ValueKind::Local(_) => self.locals.grow(function.locals.len(), VariableUsage::default()),
                ValueKind::Instruction(_) => {}
                _ => continue,
            }
            if op != Op::Core(Core::AccessChain) {
                self.access(module, function, op, operand);
            }
        }
    }

    fn marker(&mut self, op: Op, id: InstructionId) {
        if !matches!(op, Op::If | Op::Loop | Op::Switch)
            && let Some(previous) = self.open.pop()
        {
            self.next_marker[previous] = id.index() as u32;
        }
        if op != Op::End {
            self.open.push(id);
            self.depth = self.depth.max(self.open.len() as u32);
        }
    }

    /// Counts an operand, if it points into a local or a private global.
    #[inline]
    fn access(&mut self, module: &Module, function: &Function, op: Op, operand: Value) {
        let (base, indices) = split_pointer(function, operand);
        let usage = |mut ty: Type| {
            let (is_load, is_store) = (op == Op::Core(Core::Load), op == Op::Core(Core::Store));
            let is_known = indices.iter().all(|&index| {
                known_index(module, ty, index).inspect(|&index| ty = module.types.part(ty, index)).is_some()
            });
            let addressed = !is_load && !is_store || !is_known;
            VariableUsage { reads: (!is_store).into(), writes: (!is_load).into(), addressed, used_outside_entry: false }
        };
        match base.kind() {
            ValueKind::Local(local) => self.locals[local].add(usage(function.locals[local].ty)),
            ValueKind::Global(global) if module.globals[global].storage == StorageClass::Private => {
                self.privates.push((global, usage(module.globals[global].ty)));
            }
            _ => {}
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

/// The one member of a block that an instruction takes the address of.
fn member(module: &Module, global: GlobalId, op: Op, operands: &[Value]) -> Option<u32> {
    // The member's index follows those of the block's array.
    let (mut ty, mut indices) = (module.globals[global].ty, operands[1..].iter());
    while let Some((element, _)) = module.types.as_array(ty) {
        (ty, _) = (element, indices.next());
    }
    known_index(module, ty, *indices.next().filter(|_| op == Op::Core(Core::AccessChain))?)
}
