//! Atomic operations and barriers.

use spirv::{ImageFormat, MemorySemantics as Semantics, Op as Core, Scope, StorageClass};

use super::words::{Raw, Word};
use super::{Importer, Outcome, Required, ensure, refuse, unsupported};
use crate::builtins::{Action, Special, forms_of};
use crate::ir::semantics::{
    MODELLED, STORAGE, check_comparison, check_execution_scope, check_memory_scope, needs_memory_model,
};
use crate::ir::{Class, ImageClass, Type, Value};
use crate::reflect::Dimension;

impl Importer<'_> {
    /// `None` if the instruction is of another kind.
    pub(super) fn atomic(&mut self, raw: &Raw<'_>) -> Option<Outcome<Value>> {
        let op = match raw.op {
            Core::ControlBarrier | Core::MemoryBarrier => return Some(self.barrier(raw.op, raw.operands)),
            Core::AtomicIIncrement | Core::AtomicIDecrement | Core::AtomicISub => Core::AtomicIAdd,
            op => op,
        };
        let Action::Special(Special::Atomic { ops, .. }) = forms_of(op.into()).first()?.action else { return None };
        Some(self.atomic_operation(raw, op, ops))
    }

    /// A memory scope.
    pub(super) fn scope(&mut self, id: Word) -> Outcome<Scope> {
        let scope = Scope::from_u32(self.known(id)?).or_refuse("the scope is unknown")?;
        check_memory_scope(scope, self.module.stage, self.options).or_else(refuse)?;
        let fits = self.module.vulkan_memory_model || !needs_memory_model(scope, self.module.stage);
        ensure(fits, "this scope needs the Vulkan memory model").map(|()| scope)
    }

    /// Older compilers give bits that Vulkan ignores, and that it now forbids.
    fn semantics(&mut self, op: Core, scope: Scope, id: Word) -> Outcome<Semantics> {
        let given = Semantics::from_bits_retain(self.known(id)?);
        let has = |order| given.intersects(order | Semantics::ACQUIRE_RELEASE | Semantics::SEQUENTIALLY_CONSISTENT);
        let orders = given.intersects(STORAGE) && scope != Scope::Invocation;
        let (acquires, releases) = (
            orders && has(Semantics::ACQUIRE) && op != Core::AtomicStore,
            orders && has(Semantics::RELEASE) && op != Core::AtomicLoad,
        );
        let mut kept = match (acquires, releases) {
            (true, true) => Semantics::ACQUIRE_RELEASE | (given & STORAGE),
            (true, false) => Semantics::ACQUIRE | (given & STORAGE),
            (false, true) => Semantics::RELEASE | (given & STORAGE),
            (false, false) => Semantics::RELAXED,
        };
        kept.set(Semantics::MAKE_VISIBLE, acquires && given.contains(Semantics::MAKE_VISIBLE));
        kept.set(Semantics::MAKE_AVAILABLE, releases && given.contains(Semantics::MAKE_AVAILABLE));
        let is_barrier = matches!(op, Core::ControlBarrier | Core::MemoryBarrier);
        kept.set(Semantics::VOLATILE, !is_barrier && given.contains(Semantics::VOLATILE));
        let fits = self.module.vulkan_memory_model || !kept.intersects(MODELLED);
        ensure(fits, "these semantics need the Vulkan memory model").map(|()| kept)
    }

    fn barrier(&mut self, op: Core, ids: &[Word]) -> Outcome<Value> {
        let (execution, &[memory, semantics]) = ids.split_last_chunk().or_refuse("an operand is missing")?;
        let mut words = Vec::new();
        for &id in execution {
            let scope = Scope::from_u32(*words.push_mut(self.known(id)?)).or_refuse("the scope is unknown")?;
            check_execution_scope(scope, self.module.stage, self.options).or_else(refuse)?;
        }
        let scope = self.scope(memory)?;
        let semantics = self.semantics(op, scope, semantics)?;
        if op == Core::MemoryBarrier && semantics == Semantics::RELAXED {
            return Ok(Value::NONE);
        }
        let operands =
            Vec::from_iter(words.into_iter().chain([scope as u32, semantics.bits()]).map(|it| self.uint(it)));
        Ok(self.push(op, Type::VOID, &operands))
    }

    /// The scope and the semantics; for a comparison, also those of its failure.
    fn ordering(&mut self, op: Core, ids: &[Word]) -> Outcome<Vec<Value>> {
        let scope = self.scope(ids[0])?;
        let semantics = self.semantics(op, scope, ids[1])?;
        let mut words = vec![scope as u32, semantics.bits()];
        if let Some(&id) = ids.get(2) {
            let unequal = self.semantics(Core::AtomicLoad, scope, id)?;
            check_comparison(semantics, unequal).or_else(refuse)?;
            words.push(unequal.bits());
        }
        Ok(words.into_iter().map(|word| self.uint(word)).collect())
    }

    fn atomic_operation(&mut self, raw: &Raw<'_>, op: Core, ops: [Core; 3]) -> Outcome<Value> {
        let (pointer, ty) = match self.definition(raw.operands[0])? {
            texel if texel.op == Core::ImageTexelPointer => self.texel_pointer(texel.operands)?,
            _ => {
                let place = self.place(raw.operands[0])?;
                ensure(place.is_shared(), "an atomic operation needs a buffer, an image or shared memory")?;
                (op != Core::AtomicLoad || place.storage == StorageClass::Uniform)
                    .then(|| self.check_writable(&place))
                    .transpose()?;
                (self.pointer(&place)?, place.ty)
            }
        };
        let scalar = ty.scalar().filter(|it| ty.is_scalar() && it.size() >= 4 && it.class() != Class::Bool);
        if scalar.is_none_or(|scalar| ops[scalar.class() as usize] != op) {
            return unsupported(format!("Op{:?} on `{}`", raw.op, ty.numeric_name()));
        }
        let (scopes, values) = raw.operands[1..].split_at(if op == Core::AtomicCompareExchange { 3 } else { 2 });
        let mut operands = [vec![pointer], self.ordering(op, scopes)?].concat();
        values.iter().try_for_each(|&id| self.value_as(id, ty).map(|value| operands.push(value)))?;
        if matches!(raw.op, Core::AtomicIIncrement | Core::AtomicIDecrement) {
            operands.push(self.module.constants.numeric(ty, &[1]).into());
        }
        if matches!(raw.op, Core::AtomicIDecrement | Core::AtomicISub) {
            operands[3] = self.push(Core::SNegate, ty, &operands[3..]);
        }
        Ok(self.push(op, if op == Core::AtomicStore { Type::VOID } else { ty }, &operands))
    }

    fn texel_pointer(&mut self, ids: &[Word]) -> Outcome<(Value, Type)> {
        let place = self.place(ids[0])?;
        let image = self.module.types.as_image(place.ty).or_refuse("this needs an image")?;
        ensure(
            image.class == ImageClass::Storage && image.dimension != Dimension::Subpass,
            "this needs a storage image",
        )?;
        use ImageFormat::*;
        ensure(
            matches!(image.format, R32f | R32i | R32ui | R64i | R64ui),
            "an atomic operation needs a format such as R32ui",
        )?;
        let sample = if image.multisampled { self.value_as(ids[2], Type::INT)? } else { self.uint(0) };
        let operands = [self.pointer(&place)?, self.texel_coordinate(ids[1], image)?, sample];
        let pointer = self.module.types.pointer(StorageClass::Image, Type::of(image.scalar));
        Ok((self.push(Core::ImageTexelPointer, pointer, &operands), Type::of(image.scalar)))
    }
}
