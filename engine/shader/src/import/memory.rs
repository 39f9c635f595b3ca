//! Pointers, loads and stores.

use smallvec::SmallVec;
use spirv::{Decoration, MemoryAccess, Op as Core, StorageClass};

use super::calls::LONGEST_CHAIN;
use super::words::{Raw, Word};
use super::{Importer, Outcome, Required, ensure, refuse, unsupported};
use crate::Stage;
use crate::ir::{Length, Marks, Role, Type, TypeKind, Value};
use crate::reflect::Scalar;

#[derive(Clone)]
pub(super) struct Place {
    /// A variable, a parameter that is a pointer, or a reference.
    pub root: Value,
    pub storage: StorageClass,
    pub indices: SmallVec<[Value; 4]>,
    pub ty: Type,
    pub marks: Marks,
}

impl Place {
    /// Whether other invocations can reach it.
    pub fn is_shared(&self) -> bool {
        use StorageClass::*;
        matches!(self.storage, Uniform | StorageBuffer | PhysicalStorageBuffer | Workgroup | TaskPayloadWorkgroupEXT)
    }
}

impl Importer<'_> {
    pub(super) fn place_of(&self, root: Value) -> Place {
        let (storage, ty) =
            self.module.pointer_of(&self.body.function, root).unwrap_or((StorageClass::Function, Type::ERROR));
        Place { root, storage, indices: SmallVec::new(), ty, marks: Marks::empty() }
    }

    pub(super) fn place(&mut self, id: Word) -> Outcome<Place> {
        let (mut raw, mut chains) = (self.definition(id)?, SmallVec::<[&Raw<'_>; 2]>::new());
        while matches!(raw.op, Core::AccessChain | Core::InBoundsAccessChain | Core::CopyObject)
            && self.is_deferred(raw)
        {
            ensure(chains.len() < LONGEST_CHAIN, "a pointer is too far from its variable")?;
            chains.push(raw);
            raw = self.definition(raw.operands[0])?;
        }
        let mut place = match self.body.places.get(&raw.id) {
            Some(place) => place.clone(),
            None if raw.op == Core::Variable => {
                let global = self.global(raw)?;
                self.check_use(&self.module.globals[global]).map(|()| self.place_of(global.into()))?
            }
            None if self.is_deferred(raw) => return unsupported(format!("a pointer from Op{:?}", raw.op)),
            None => self.value(raw.id).and_then(|reference| self.dereference(reference))?,
        };
        for chain in chains.into_iter().rev() {
            place.marks |= self.annotations.marks(chain.id) & Marks::NONUNIFORM;
            chain.operands[1..].iter().try_for_each(|&index| self.step(&mut place, index))?;
        }
        Ok(place)
    }

    fn dereference(&mut self, reference: Value) -> Outcome<Place> {
        let TypeKind::Reference(block) = self.module.types.kind(self.type_of(reference)) else {
            return refuse("this is not a pointer");
        };
        let mut place = self.place_of(reference);
        if self.is_wrapper(block) {
            place.indices.push(self.int(0));
            place.ty = self.module.types.part(place.ty, 0);
        }
        Ok(place)
    }

    /// An integer of any width, in 32 bits.
    pub(super) fn index(&mut self, id: Word) -> Outcome<Value> {
        let value = self.value(id)?;
        let (ty, known) = (self.type_of(value), value.constant().and_then(|it| self.module.constants.bits(it)));
        ensure(ty.is_integer_scalar(), "an index is an integer")?;
        match (known, ty.scalar().map(Scalar::size)) {
            (Some(bits), _) => Ok(self.int(bits as u32)),
            (_, Some(4)) => Ok(value),
            _ => self.operator(Core::SConvert, Type::INT, &[value]),
        }
    }

    fn step(&mut self, place: &mut Place, id: Word) -> Outcome {
        let (index, types) = (self.index(id)?, &self.module.types);
        let known = index.constant().and_then(|it| self.module.constants.bits(it));
        ensure(!place.ty.is_scalar(), "a scalar has no parts")?;
        ensure(known.is_none_or(|bits| bits as i32 >= 0), "an index is negative")?;
        place.ty = types.part(
            place.ty,
            match types.kind(place.ty) {
                TypeKind::Struct(_) => known.or_refuse("a member's index is a constant")? as u32,
                _ => 0,
            },
        );
        ensure(place.ty != Type::ERROR, "an index leads to nothing")?;
        place.indices.push(index);
        place.marks |= self.annotations.marks(id) & Marks::NONUNIFORM;
        Ok(())
    }

    pub(super) fn pointer(&mut self, place: &Place) -> Outcome<Value> {
        if place.indices.is_empty() {
            return Ok(place.root);
        }
        let operands: SmallVec<[Value; 5]> = [place.root].into_iter().chain(place.indices.iter().copied()).collect();
        let ty = self.module.types.pointer(place.storage, place.ty);
        let pointer = self.compute(Core::AccessChain, ty, &operands)?;
        let is_resource = matches!(
            place.storage,
            StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer
        );
        self.mark(pointer, if is_resource { place.marks } else { Marks::empty() });
        Ok(pointer)
    }

    pub(super) fn load(&mut self, place: &Place, options: &[Word]) -> Outcome<Value> {
        ensure(!self.module.types.contents(place.ty).unsized_array, "what is loaded needs a size")?;
        let mut operands = vec![self.pointer(place)?];
        self.memory_operands(place, options, MemoryAccess::MAKE_POINTER_VISIBLE, &mut operands)?;
        self.compute(Core::Load, place.ty, &operands)
    }

    pub(super) fn check_writable(&self, place: &Place) -> Outcome {
        use StorageClass::*;
        let block = self.module.types.as_block(self.place_of(place.root).ty);
        let is_constant = match place.storage {
            Uniform => block.is_some_and(|it| self.module.types[it].role == Role::UniformBlock),
            HitAttributeKHR => self.module.stage != Stage::Intersection,
            TaskPayloadWorkgroupEXT => self.module.stage != Stage::Task,
            storage => matches!(storage, Input | UniformConstant | PushConstant | ShaderRecordBufferKHR),
        };
        ensure(!is_constant && !self.module.types.contents(place.ty).opaque, "this cannot be written")
    }

    pub(super) fn store(&mut self, place: &Place, value: Value, options: &[Word]) -> Outcome {
        self.check_writable(place)?;
        let value = self.coerce(value, place.ty)?;
        let mut operands = vec![self.pointer(place)?, value];
        self.memory_operands(place, options, MemoryAccess::MAKE_POINTER_AVAILABLE, &mut operands)?;
        self.compute(Core::Store, Type::VOID, &operands).map(drop)
    }

    /// `own` is the one of making available and making visible that suits the access.
    fn memory_operands(
        &mut self,
        place: &Place,
        words: &[Word],
        own: MemoryAccess,
        operands: &mut Vec<Value>,
    ) -> Outcome {
        let (&mask, mut rest) = words.split_first().unwrap_or((&0, &[]));
        let mut mask = MemoryAccess::from_bits_retain(mask) - MemoryAccess::NONTEMPORAL;
        let mut allowed = MemoryAccess::VOLATILE | MemoryAccess::ALIGNED;
        if self.module.vulkan_memory_model && mask.contains(MemoryAccess::NON_PRIVATE_POINTER) && place.is_shared() {
            allowed |= MemoryAccess::NON_PRIVATE_POINTER | own;
        }
        ensure(allowed.contains(mask), "these memory operands do not suit the access")?;
        let alignment = mask.contains(MemoryAccess::ALIGNED).then(|| rest.split_off_first()).flatten();
        let mut extra = Vec::new();
        match (self.module.types.kind(self.type_of(place.root)), alignment) {
            (TypeKind::Reference(block), Some(&alignment)) if place.storage == StorageClass::PhysicalStorageBuffer => {
                ensure(
                    alignment.is_power_of_two() && alignment <= Value::LARGEST_LITERAL,
                    "an alignment is a power of two",
                )?;
                ensure(alignment >= self.module.types.widest_scalar(place.ty), "the alignment is less than a scalar")?;
                self.module.types[block].alignment = self.module.types[block].alignment.min(alignment);
                extra.push(Value::literal(alignment));
            }
            _ if place.storage == StorageClass::PhysicalStorageBuffer => {
                return refuse("this access needs an alignment");
            }
            _ => mask -= MemoryAccess::ALIGNED,
        }
        if mask.contains(own) {
            let scope = self.scope(*rest.first().or_refuse("a scope is missing")?)?;
            extra.push(self.uint(scope as u32));
        }
        operands.extend((!mask.is_empty()).then_some(Value::literal(mask.bits())).into_iter().chain(extra));
        Ok(())
    }

    pub(super) fn access(&mut self, raw: &Raw<'_>) -> Outcome<Value> {
        if raw.op == Core::PtrAccessChain {
            return self.advance(raw);
        }
        let (place, rest) = (self.place(raw.operands[0])?, &raw.operands[1..]);
        match raw.op {
            Core::Load if self.module.types.contents(place.ty).opaque => refuse("a load does not fit its pointer"),
            Core::Load => self.load(&place, rest),
            Core::Store => {
                self.value(rest[0]).and_then(|value| self.store(&place, value, &rest[1..])).map(|()| Value::NONE)
            }
            Core::CopyMemory => {
                let value = self.place(rest[0]).and_then(|from| self.load(&from, &rest[1..]))?;
                self.store(&place, value, &rest[1..]).map(|()| Value::NONE)
            }
            _ => {
                let array = self.module.types.as_struct(place.ty).map(|_| self.module.types.part(place.ty, rest[0]));
                let is_unsized =
                    matches!(array.and_then(|it| self.module.types.as_array(it)), Some((_, Length::Unsized)));
                ensure(is_unsized, "only an array without a size has a length to ask for")?;
                let pointer = self.pointer(&place)?;
                self.compute(Core::ArrayLength, Type::UINT, &[pointer, Value::literal(rest[0])])
            }
        }
    }

    /// The reference to another element of an array in physical storage.
    fn advance(&mut self, raw: &Raw<'_>) -> Outcome<Value> {
        let &[base, element] = raw.operands else { return unsupported("OpPtrAccessChain with further indices") };
        let stride = self.annotations.get((self.definition(base)?.ty, None), Decoration::ArrayStride);
        let stride =
            self.module.constants.scalar(Scalar::U64, stride.or_refuse("the pointer has no stride")?.into()).into();
        let (reference, mut count) = (self.value(base)?, self.value(element)?);
        let ty = self.type_of(reference);
        ensure(self.module.types.is_reference(ty), "this is not a pointer")?;
        if self.type_of(count).scalar().is_some_and(|scalar| scalar.size() < 8) {
            count = self.operator(Core::SConvert, Type::of(Scalar::I64), &[count])?;
        }
        let (address, distance) = (
            self.push(Core::ConvertPtrToU, Type::UINT64, &[reference]),
            self.operator(Core::IMul, Type::UINT64, &[count, stride])?,
        );
        let address = self.push(Core::IAdd, Type::UINT64, &[address, distance]);
        Ok(self.push(Core::ConvertUToPtr, ty, &[address]))
    }
}
