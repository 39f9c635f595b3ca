//! Reads and writes of variables and their parts.

use smallvec::SmallVec;
use spirv::{MemoryAccess, Op as Core, StorageClass};

use super::{Lowerer, Values};
use crate::Warnings;
use crate::ir::{ConstantKind, Decorations, Flags, Global, Marks, Type, TypeKind, Value, ValueKind};
use crate::names::Symbol;
use crate::reflect::Scalar;
use crate::tree::{Home, NodeId, NodeKind, Swizzle, VariableId};

#[derive(Clone)]
pub(super) struct Place {
    root: Root,
    /// Literals, and values for the indices that are not known. Outside memory only a vector's can be a value.
    path: SmallVec<[Value; 6]>,
    /// The type at the end of the path.
    stored: Type,
    /// The type before the last step.
    container: Type,
    swizzle: Option<Swizzle>,
    flags: Flags,
    /// What the address is a multiple of, behind a buffer reference.
    alignment: u32,
}

#[derive(Clone, Copy)]
enum Root {
    /// A variable that is not in memory.
    Variable(VariableId),
    Value(Value),
    Pointer(Value, StorageClass),
}

impl Place {
    fn new(root: Root, stored: Type, flags: Flags) -> Place {
        Place { root, path: SmallVec::new(), stored, container: stored, swizzle: None, flags, alignment: 0 }
    }

    /// Whether a load from this place in a vector may read a component.
    fn reads(&self, component: u32) -> bool {
        match (self.path.first().map(|index| index.kind()), self.swizzle) {
            (Some(ValueKind::Literal(index)), _) => index == component,
            (_, Some(swizzle)) => swizzle.as_slice().contains(&(component as u8)),
            _ => true,
        }
    }

    /// Outside memory: takes off the last index if it is not known, leaving the vector.
    fn pop_dynamic(&mut self) -> Option<Value> {
        let index = *self.path.last().filter(|index| !matches!(index.kind(), ValueKind::Literal(_)))?;
        self.path.pop();
        self.stored = self.container;
        Some(index)
    }
}

impl Lowerer<'_> {
    pub(super) fn place(&mut self, id: NodeId) -> Place {
        let node = &self.tree.nodes[id];
        match node.kind {
            NodeKind::Variable(variable) => self.variable_place(variable),
            NodeKind::Part { base, index } => {
                let mut place = self.place(base);
                self.step(&mut place, Value::literal(index));
                place
            }
            NodeKind::Index { base, index } => {
                let mut place = self.place(base);
                if !matches!(place.root, Root::Pointer(..)) && !place.stored.is_vector() {
                    let ty = place.stored;
                    let value = self.load(place, ty);
                    let (pointer, storage) = self.spill(value, ty);
                    place = Place::new(Root::Pointer(pointer, storage), ty, Flags::empty());
                }
                let index = self.value(index);
                self.step(&mut place, index);
                place
            }
            NodeKind::Swizzle { base, components } => Place { swizzle: Some(components), ..self.place(base) },
            NodeKind::Dereference(reference) => {
                let root = Root::Pointer(self.value(reference), StorageClass::PhysicalStorageBuffer);
                let alignment =
                    self.module.types.as_struct(node.ty).map_or(1, |block| self.module.types[block].alignment);
                Place { alignment, ..Place::new(root, node.ty, Flags::empty()) }
            }
            NodeKind::NonUniform(inner) if self.tree.root_variable(inner).is_some() && !node.ty.is_numeric() => {
                let place = self.place(inner);
                Place { flags: place.flags | Flags::NONUNIFORM, ..place }
            }
            _ => Place::new(Root::Value(self.value(id)), node.ty, Flags::empty()),
        }
    }

    #[inline]
    fn variable_place(&mut self, id: VariableId) -> Place {
        let variable = &self.tree.variables[id];
        let pointer = match variable.home {
            Home::Constant(constant) => return Place::new(Root::Value(constant.into()), variable.ty, variable.flags),
            Home::Global(global) => {
                self.module.globals[global].used |= self.reachable;
                global.into()
            }
            Home::Parameter if self.module.types.contents(variable.ty).opaque => self.current(id),
            _ if self.is_in_memory(id) => self.address_of(id, None),
            _ => return Place::new(Root::Variable(id), variable.ty, variable.flags),
        };
        let (storage, stored) =
            self.module.pointer_of(&self.function, pointer).unwrap_or((StorageClass::Function, Type::ERROR));
        Place::new(Root::Pointer(pointer, storage), stored, variable.flags)
    }

    fn step(&mut self, place: &mut Place, index: Value) {
        let known = if let ValueKind::Literal(index) = index.kind() { Some(index) } else { None };
        let offset = match self.module.types.kind(place.stored) {
            TypeKind::Struct(id) => {
                let member = &mut self.module.types[id].members[index.payload() as usize];
                member.used |= self.reachable;
                place.flags |= member.decorations.flags;
                member.offset
            }
            TypeKind::Array { stride, .. } => stride.wrapping_mul(known.unwrap_or(1)),
            _ => place.stored.scalar().map_or(1, Scalar::size),
        };
        place.alignment = 1 << (place.alignment | offset | 1 << 31).trailing_zeros();
        place.container = place.stored;
        place.stored = self.module.types.part(place.stored, known.unwrap_or(0));
        place.path.push(index);
    }

    /// Puts a value where it can be indexed at run time.
    pub(super) fn spill(&mut self, value: Value, ty: Type) -> (Value, StorageClass) {
        let is_defined = |&constant: &_| self.module.constants.kind(constant) != ConstantKind::Undefined;
        let Some(constant) = value.constant().filter(is_defined) else {
            let temporary = self.temporary(ty);
            self.emit(Core::Store, Type::VOID, &[temporary, value]);
            return (temporary, StorageClass::Function);
        };
        let table = *self.memory.tables.entry(constant).or_insert_with(|| {
            let (name, storage, decorations) = (Symbol::EMPTY, StorageClass::Private, Decorations::NONE);
            self.module.globals.push(Global {
                name,
                ty,
                storage,
                decorations,
                initializer: Some(constant),
                span: self.span,
                used: true,
            })
        });
        (table.into(), StorageClass::Private)
    }

    /// The address of a place in memory, without its swizzle.
    pub(super) fn pointer(&mut self, place: &Place) -> Value {
        let Root::Pointer(base, storage) = place.root else { return Value::NONE };
        if place.path.is_empty() {
            return base;
        }
        let mut operands = Values::from_slice(&[base]);
        operands.extend(place.path.iter().map(|&index| match index.kind() {
            ValueKind::Literal(index) => self.module.constants.int(index as i32).into(),
            _ => index,
        }));
        let ty = self.module.types.pointer(storage, place.stored);
        let pointer = self.emit(Core::AccessChain, ty, &operands);
        if place.flags.contains(Flags::NONUNIFORM) && storage != StorageClass::Function {
            self.mark(pointer, Marks::NONUNIFORM);
        }
        pointer
    }

    /// Loads or stores, with the memory operands that the place needs.
    fn access(&mut self, place: &Place, storage: StorageClass, stored: Option<Value>) -> Value {
        let mut operands = Values::from_slice(&[self.pointer(place)]);
        operands.extend(stored);
        let is_physical = storage == StorageClass::PhysicalStorageBuffer;
        if is_physical || self.module.vulkan_memory_model {
            self.add_memory_operands(place, storage, stored.is_some(), &mut operands);
        }
        if stored.is_some() {
            self.emit(Core::Store, Type::VOID, &operands)
        } else {
            self.emit(Core::Load, place.stored, &operands)
        }
    }

    fn add_memory_operands(&mut self, place: &Place, storage: StorageClass, writes: bool, operands: &mut Values) {
        use StorageClass::*;
        let (mut mask, mut extra) = (MemoryAccess::NONE, Values::new());
        if storage == PhysicalStorageBuffer {
            let widest = self.module.types.widest_scalar(place.stored);
            mask |= MemoryAccess::ALIGNED;
            extra.push(Value::literal(place.alignment.clamp(widest, 1 << 28)));
        }
        let flags = if storage == Workgroup { place.flags | Flags::WORKGROUP_COHERENT } else { place.flags };
        if self.module.vulkan_memory_model && storage != UniformConstant {
            mask.set(MemoryAccess::VOLATILE, flags.contains(Flags::VOLATILE));
            if matches!(storage, Uniform | StorageBuffer | PhysicalStorageBuffer | Workgroup) {
                if let Some(scope) = flags.coherence() {
                    mask |=
                        if writes { MemoryAccess::MAKE_POINTER_AVAILABLE } else { MemoryAccess::MAKE_POINTER_VISIBLE };
                    extra.push(self.module.constants.uint(scope as u32).into());
                }
                mask.set(
                    MemoryAccess::NON_PRIVATE_POINTER,
                    flags.coherence().is_some() || flags.contains(Flags::NONPRIVATE),
                );
            }
        }
        if !mask.is_empty() {
            operands.push(Value::literal(mask.bits()));
            operands.extend(extra);
        }
    }

    fn extract_path(&mut self, whole: Value, place: &Place) -> Value {
        if place.path.is_empty() {
            return whole;
        }
        let mut operands = Values::from_slice(&[whole]);
        operands.extend_from_slice(&place.path);
        self.compute(Core::CompositeExtract, place.stored, &operands)
    }

    /// The value of a place, whose type in expressions is `ty`.
    pub(super) fn load(&mut self, mut place: Place, ty: Type) -> Value {
        let whole_type = if place.swizzle.is_some() { ty.with_size(place.stored.rows()) } else { ty };
        if let Root::Pointer(input, StorageClass::Input) = place.root
            && let Some(adjusted) = self.adjusted_input(input, |component| place.reads(component))
        {
            place.root = Root::Value(adjusted);
        }
        let mut value = match place.root {
            Root::Pointer(_, storage) => {
                if place.flags.contains(Flags::WRITEONLY) && storage != StorageClass::UniformConstant {
                    self.reports.error(self.span, "this is `writeonly`, so it cannot be read");
                } else if storage == StorageClass::Output && self.module.stage == crate::Stage::Mesh {
                    self.reports
                        .error(self.span, "a mesh shader cannot read its outputs")
                        .help("compute the value in a variable first");
                }
                let value = self.access(&place, storage, None);
                self.relayout(value, place.stored, whole_type)
            }
            Root::Value(whole) => self.load_part(whole, &mut place, whole_type),
            Root::Variable(variable) => {
                let whole = self.current(variable);
                if self.options.warnings == Warnings::All {
                    self.warn_if_unwritten(variable, whole);
                }
                self.load_part(whole, &mut place, whole_type)
            }
        };
        if let Some(swizzle) = place.swizzle.filter(|it| !it.as_slice().iter().copied().eq(0..whole_type.rows() as u8))
        {
            let mut operands = Values::from_slice(&[value, value]);
            operands.extend(swizzle.as_slice().iter().map(|&component| Value::literal(component.into())));
            value = self.compute(Core::VectorShuffle, ty, &operands);
        }
        if place.flags.contains(Flags::NONUNIFORM) { self.nonuniform(value, ty) } else { value }
    }

    #[inline]
    fn load_part(&mut self, whole: Value, place: &mut Place, ty: Type) -> Value {
        let dynamic = place.pop_dynamic();
        let part = self.extract_path(whole, place);
        dynamic.map_or(part, |index| self.emit(Core::VectorExtractDynamic, ty, &[part, index]))
    }

    fn warn_if_unwritten(&mut self, id: VariableId, value: Value) {
        let variable = &self.tree.variables[id];
        let is_undefined = value.constant().is_some_and(|it| self.module.constants.kind(it) == ConstantKind::Undefined);
        let warned =
            || self.reports.list.iter().any(|report| report.related.iter().any(|related| related.0 == variable.span));
        if is_undefined && self.reachable && self.reports.list.len() < crate::report::MOST_ERRORS && !warned() {
            self.reports
                .warning(
                    self.span,
                    format!("`{}` is read before anything is written to it", self.names.text(variable.name)),
                )
                .related(variable.span, "declared here without a value");
        }
    }

    /// Writes a value, whose type in expressions is `ty`.
    pub(super) fn store(&mut self, mut place: Place, value: Value, ty: Type) {
        let is_private =
            matches!(place.root, Root::Variable(_) | Root::Pointer(_, StorageClass::Function | StorageClass::Private));
        let value = match place.swizzle.take() {
            None => value,
            Some(swizzle) if is_private => {
                let (vector, size) = (place.stored, place.stored.rows());
                let old = if let Root::Variable(variable) = place.root {
                    let whole = self.current(variable);
                    self.extract_path(whole, &place)
                } else {
                    self.load(place.clone(), vector)
                };
                let source = |component| swizzle.as_slice().iter().position(|&it| u32::from(it) == component);
                let mut operands = Values::from_slice(&[old, value]);
                operands.extend((0..size).map(|it| Value::literal(source(it).map_or(it, |index| size + index as u32))));
                let merged = self.compute(Core::VectorShuffle, vector, &operands);
                return self.store(place, merged, vector);
            }
            // Another invocation may be writing the other components.
            Some(swizzle) => {
                for (index, &component) in (0..).zip(swizzle.as_slice()) {
                    let (mut part, scalar) = (place.clone(), ty.with_size(1));
                    self.step(&mut part, Value::literal(component.into()));
                    let value = self.compute(Core::CompositeExtract, scalar, &[value, Value::literal(index)]);
                    self.store(part, value, scalar);
                }
                return;
            }
        };
        match place.root {
            Root::Pointer(_, storage) => {
                let value = self.relayout(value, ty, place.stored);
                self.access(&place, storage, Some(value));
            }
            Root::Variable(variable) => {
                let value = self.insert(variable, place, value);
                self.write_variable(variable, value);
            }
            Root::Value(_) => {}
        }
    }

    /// The variable's value with one part replaced.
    fn insert(&mut self, variable: VariableId, mut place: Place, mut value: Value) -> Value {
        let whole = self.current(variable);
        if let Some(index) = place.pop_dynamic() {
            let vector = self.extract_path(whole, &place);
            value = self.emit(Core::VectorInsertDynamic, place.stored, &[vector, value, index]);
        }
        if place.path.is_empty() {
            return value;
        }
        let mut operands = Values::from_slice(&[value, whole]);
        operands.extend_from_slice(&place.path);
        self.emit(Core::CompositeInsert, self.tree.variables[variable].ty, &operands)
    }
}
