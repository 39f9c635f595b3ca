//! Variables, their parts, and the instructions that only move parts around.

use spirv::{MemoryAccess, Op as Core, Scope, StorageClass};

use super::{Builder, Built};
use crate::Stage;
use crate::extension::Extension;
use crate::glsl::Outcome;
use crate::glsl::tree::{Effect, Expression, Kind, Writers};
use crate::ir::{Flags, GlobalId, Instruction, Marks, Member, Role, Type, TypeKind, Value};

/// The most numbers of a block that is copied member by member.
const LARGEST_COPY: u32 = 4096;

impl Builder<'_, '_> {
    pub(super) fn global(&mut self, id: GlobalId) -> Expression {
        use StorageClass::*;
        let module = &self.unit.module;
        let (global, block) =
            (&module.globals[id], module.types.as_block(module.globals[id].ty).map(|it| &module.types[it]));
        let is_read_only =
            |flags: Flags| flags.contains(Flags::READONLY) && !flags.intersects(Flags::VOLATILE | Flags::ANY_COHERENT);
        let writers = match global.storage {
            Input if global.decorations.flags.contains(Flags::VOLATILE) => Writers::Anybody,
            Input | UniformConstant | PushConstant | ShaderRecordBufferKHR => Writers::Nobody,
            Uniform | StorageBuffer if block.is_some_and(|it| it.role == Role::UniformBlock) => Writers::Nobody,
            Uniform | StorageBuffer
                if block.is_some_and(|it| it.members.iter().all(|it| is_read_only(it.decorations.flags))) =>
            {
                Writers::Nobody
            }
            Private if global.decorations.flags.contains(Flags::READONLY) => Writers::Nobody,
            Private => Writers::Own,
            Output if module.stage != Stage::TessellationControl => Writers::Own,
            _ => Writers::Anybody,
        };
        let ty = global.ty;
        Expression::new(Kind::Global(id, writers), self.shape(ty), [])
    }

    /// GLSL allows an output no initialiser.
    pub(super) fn initialize_outputs(&mut self) -> Outcome {
        for id in self.unit.module.globals.ids().collect::<Vec<_>>() {
            let (global, types) = (&self.unit.module.globals[id], &self.unit.module.types);
            let Some(constant) = global.initializer.filter(|_| global.storage == StorageClass::Output) else {
                continue;
            };
            if global.is_per_vertex(self.unit.module.stage)
                || types.as_block(global.ty).is_some() && types.as_struct(global.ty).is_none()
            {
                return Err("an array of outputs for vertices, or of blocks, that has an initialiser".into());
            }
            let is_written = |member: &Member| member.used || member.decorations.builtin.is_none();
            let members =
                types.as_block(global.ty).map(|block| types[block].members.iter().map(is_written).collect::<Vec<_>>());
            self.unit.module.globals[id].used = true;
            let (target, value) = (self.global(id), self.value(constant.into()));
            let Some(members) = members else {
                self.assign(target, value);
                continue;
            };
            for (index, _) in (0..).zip(members).filter(|(_, is_written)| *is_written) {
                let (target, value) = (self.part(target.clone(), index), self.part(value.clone(), index));
                self.assign(target, value);
            }
        }
        Ok(())
    }

    pub(super) fn image_flags(&self, argument: &Expression) -> Flags {
        match argument.root().kind {
            Kind::Global(id, _) if self.unit.module.types.contents(argument.ty).opaque => {
                self.unit.module.globals[id].decorations.flags & Flags::MEMORY
            }
            _ => Flags::empty(),
        }
    }

    pub(super) fn part(&mut self, mut whole: Expression, index: u32) -> Expression {
        let types = &self.unit.module.types;
        let (ty, is_struct) = (types.part(whole.ty, index), types.as_struct(whole.ty).is_some());
        if let Some(part) = whole.constant().and_then(|it| self.unit.module.constants.part(types, it, index)) {
            return self.value(part.into());
        }
        let (count, ty) = (types.part_count(whole.ty), self.shape(ty));
        match whole.kind {
            Kind::Construct if count == Some(whole.operands.len() as u32) && count > Some(index) => {
                whole.operands.swap_remove(index as usize)
            }
            Kind::Construct if whole.ty.is_vector() && whole.operands[0].ty == ty && whole.operands.len() == 1 => {
                whole.operands.swap_remove(0)
            }
            _ if whole.ty.is_vector() && index < whole.ty.rows() => whole.swizzle(&[index as u8]),
            _ if is_struct => Expression::new(Kind::Member(index), ty, [whole]),
            _ => Expression::new(Kind::Index, ty, [whole, self.int(index)]),
        }
    }

    fn element(&mut self, whole: Expression, index: Value) -> Expression {
        match self.bits(index) {
            Some(index) => self.part(whole, index as u32),
            None => {
                let ty = self.unit.module.types.part(whole.ty, 0);
                let index = self.value(index);
                let index = if index.ty == Type::UINT { index } else { index.convert(Type::INT) };
                Expression::new(Kind::Index, self.shape(ty), [whole, index])
            }
        }
    }

    /// What a pointer or a reference leads to.
    pub(super) fn place(&mut self, pointer: Value) -> Expression {
        let (value, module) = (self.value(pointer), &self.unit.module);
        match module.types.kind(module.type_of(self.function, pointer)) {
            TypeKind::Reference(block) if pointer.instruction().is_some() || pointer.constant().is_some() => {
                Expression::new(Kind::Referent, module.types[block].ty, [value])
            }
            _ => value,
        }
    }

    /// Marks the index that picks a resource from its array.
    pub(super) fn nonuniform(&mut self, place: &mut Expression) {
        let is_resource =
            |it: &Expression| matches!(it.kind, Kind::Global(id, _) if self.unit.module.globals[id].is_resource());
        match (&place.kind, &mut place.operands[..]) {
            (Kind::Index, [array, index])
                if is_resource(array) && !matches!(index.kind, Kind::Constant(_) | Kind::Builtin(..)) =>
            {
                self.unit.require(Extension::ExtNonuniformQualifier);
                *index = self.builtin("nonuniformEXT", Effect::None, index.ty, vec![index.take()]);
            }
            (Kind::Index | Kind::Member(_) | Kind::Swizzle(_), [inner, ..]) => self.nonuniform(inner),
            _ => {}
        }
    }

    /// How many parts a place has, if GLSL can read and write it only part by part: a block, or a built-in array.
    fn scattered(&self, place: &Expression) -> Outcome<Option<u32>> {
        let (module, types) = (&self.unit.module, &self.unit.module.types);
        let is_special = |id: GlobalId| {
            module.globals[id].decorations.builtin.is_some() || module.globals[id].is_per_vertex(module.stage)
        };
        let is_scattered = types.as_block(place.ty).is_some() && place.root().variable().is_none()
            || matches!(place.kind, Kind::Global(id, _) if is_special(id) && !place.ty.is_numeric());
        match types.part_count(place.ty).filter(|_| types.contents(place.ty).components <= LARGEST_COPY) {
            _ if !is_scattered => Ok(None),
            None => Err("a copy of a whole block of this size".into()),
            count => Ok(count),
        }
    }

    fn gather(&mut self, place: Expression) -> Outcome<Expression> {
        let Some(count) = self.scattered(&place)? else { return Ok(place) };
        let part = |index| {
            let part = self.part(place.clone(), index);
            self.gather(part)
        };
        Ok(Expression::new(Kind::Construct, place.ty, (0..count).map(part).collect::<Outcome<Vec<_>>>()?))
    }

    fn scatter(&mut self, place: Expression, value: Expression) -> Outcome {
        let Some(count) = self.scattered(&place)? else {
            self.assign(place, value);
            return Ok(());
        };
        (0..count).try_for_each(|index| {
            let [place, value] = [&place, &value].map(|whole| self.part(whole.clone(), index));
            self.scatter(place, value)
        })
    }

    /// Under Vulkan's memory model each access says what GLSL says of the variable.
    pub(super) fn qualify(&mut self, place: &Expression, scope: Option<Value>, is_shared: bool, is_volatile: bool) {
        let mut flags = match scope.and_then(|scope| Scope::from_u32(self.bits(scope)? as u32)) {
            Some(Scope::Device) => Flags::DEVICE_COHERENT,
            Some(Scope::Workgroup) => Flags::WORKGROUP_COHERENT,
            Some(Scope::Subgroup) => Flags::SUBGROUP_COHERENT,
            Some(Scope::ShaderCallKHR) => Flags::SHADER_CALL_COHERENT,
            Some(_) => Flags::COHERENT,
            None if is_shared => Flags::NONPRIVATE,
            None => Flags::empty(),
        };
        flags.set(Flags::VOLATILE, is_volatile);
        let module = &mut *self.unit.module;
        match (&place.kind, place.operands.first().and_then(|whole| module.types.as_block(whole.ty))) {
            (&Kind::Member(index), Some(block)) => {
                module.types[block].members[index as usize].decorations.flags |= flags
            }
            (&Kind::Global(id, _), _) if module.globals[id].is_resource() => {
                module.globals[id].decorations.flags |= flags
            }
            _ if place.is_part() => self.qualify(&place.operands[0], scope, is_shared, is_volatile),
            _ => {}
        }
    }

    fn accessed(&mut self, pointer: Value, options: &[Value]) -> Expression {
        let place = self.place(pointer);
        if let [mask, ..] = options {
            let (mask, scope) =
                (MemoryAccess::from_bits_retain(mask.payload()), options.iter().find(|it| it.constant().is_some()));
            let [is_shared, is_volatile] =
                [MemoryAccess::NON_PRIVATE_POINTER, MemoryAccess::VOLATILE].map(|it| mask.contains(it));
            self.qualify(&place, scope.copied(), is_shared, is_volatile);
        }
        place
    }

    fn load(&mut self, instruction: &Instruction, operands: &[Value]) -> Outcome<Built> {
        let mut place = self.accessed(operands[0], &operands[1..]);
        if instruction.marks.contains(Marks::NONUNIFORM) {
            self.nonuniform(&mut place);
        }
        let is_fixed = matches!(place.root().kind, Kind::Global(_, Writers::Nobody));
        Ok(match self.scattered(&place)? {
            _ if self.unit.module.types.contents(place.ty).opaque => Built::Repeated(place),
            Some(_) if is_fixed => Built::Repeated(self.gather(place)?),
            None if is_fixed => Built::Cheap(place),
            _ => Built::Value(self.gather(place)?),
        })
    }

    /// The same value as another struct or array, part by part if GLSL tells the two apart.
    fn relay(&mut self, value: Expression, ty: Type) -> Outcome<Expression> {
        let types = &self.unit.module.types;
        if value.ty == ty {
            return Ok(value);
        }
        let count = types.part_count(ty).filter(|_| types.contents(ty).components <= LARGEST_COPY);
        let part = |index| {
            let (part, ty) = (self.part(value.clone(), index), self.unit.module.types.part(ty, index));
            let ty = self.shape(ty);
            self.relay(part, ty)
        };
        let parts = (0..count.ok_or("a conversion of so large a value")?).map(part).collect::<Outcome<Vec<_>>>()?;
        Ok(Expression::new(Kind::Construct, ty, parts))
    }

    /// `None` if the instruction is of another kind.
    pub(super) fn movement(
        &mut self,
        op: Core,
        instruction: &Instruction,
        operands: &[Value],
    ) -> Outcome<Option<Built>> {
        let ty = self.shape(instruction.ty);
        Ok(Some(match op {
            Core::Load => self.load(instruction, operands)?,
            Core::Store => {
                let (place, value) = (self.accessed(operands[0], &operands[2..]), self.value(operands[1]));
                self.scatter(place, value).map(|()| Built::Nothing)?
            }
            Core::AccessChain => {
                let base = self.place(operands[0]);
                let mut place = operands[1..].iter().fold(base, |place, &index| self.element(place, index));
                let is_marked = |it: &Value| {
                    it.instruction().is_some_and(|id| self.function.instructions[id].marks.contains(Marks::NONUNIFORM))
                };
                if instruction.marks.contains(Marks::NONUNIFORM) || is_marked(&operands[1.min(operands.len() - 1)]) {
                    self.nonuniform(&mut place);
                }
                Built::Repeated(place)
            }
            Core::ArrayLength => {
                let block = self.place(operands[0]);
                Built::Value(
                    Expression::new(Kind::Length, Type::INT, [self.part(block, operands[1].payload())]).convert(ty),
                )
            }
            Core::ConvertUToAccelerationStructureKHR => Built::Repeated(self.value(operands[0]).convert(ty)),
            Core::CopyObject => Built::Repeated(self.value(operands[0])),
            Core::CopyLogical => {
                let value = self.value(operands[0]);
                Built::Cheap(self.relay(value, ty)?)
            }
            Core::CompositeExtract => {
                let whole = self.value(operands[0]);
                Built::Cheap(operands[1..].iter().fold(whole, |whole, index| self.part(whole, index.payload())))
            }
            Core::VectorExtractDynamic => {
                let vector = self.value(operands[0]);
                Built::Cheap(self.element(vector, operands[1]))
            }
            Core::CompositeInsert | Core::VectorInsertDynamic => {
                let [part, whole] =
                    if op == Core::CompositeInsert { [0, 1] } else { [1, 0] }.map(|index| self.value(operands[index]));
                let copy = self.held(whole);
                let place = match op {
                    Core::CompositeInsert => {
                        operands[2..].iter().fold(copy.clone(), |whole, index| self.part(whole, index.payload()))
                    }
                    _ => self.element(copy.clone(), operands[2]),
                };
                self.assign(place, part);
                Built::Cheap(copy)
            }
            Core::VectorShuffle => {
                let [first, second] = [0, 1].map(|index| self.value(operands[index]));
                let component = |index: &Value| match index.payload().checked_sub(first.ty.rows()) {
                    Some(index) => self.part(second.clone(), index),
                    None => self.part(first.clone(), index.payload()),
                };
                vector(ty, operands[2..].iter().map(component).collect())
            }
            Core::CompositeConstruct if ty.is_vector() => vector(ty, self.values(operands)),
            Core::CompositeConstruct => Built::Value(self.composite(ty, operands)),
            _ => return Ok(None),
        }))
    }

    /// `mat3(m)` is made of the starts of that matrix's columns.
    fn composite(&mut self, ty: Type, operands: &[Value]) -> Expression {
        let parts = self.values(operands);
        let first =
            parts.first().map(|part| if matches!(part.kind, Kind::Swizzle(_)) { &part.operands[0] } else { part });
        let source = first.filter(|it| it.kind == Kind::Index).map(|it| it.operands[0].clone());
        let is_start = |source: &Expression| {
            let start: Vec<_> = (0..ty.rows() as u8).collect();
            let is_larger = source.ty.is_matrix()
                && ty.is_matrix()
                && source.ty.rows() >= ty.rows()
                && source.ty.columns() >= ty.columns();
            is_larger
                && (0..).zip(&parts).all(|(index, part)| self.part(source.clone(), index).swizzle(&start) == *part)
        };
        source.filter(is_start).map_or_else(|| Expression::new(Kind::Construct, ty, parts), |source| source.convert(ty))
    }
}

fn vector(ty: Type, parts: Vec<Expression>) -> Built {
    let vector = Expression::vector(ty, parts);
    if vector.kind != Kind::Construct || vector.operands.len() == 1 {
        Built::Cheap(vector)
    } else {
        Built::Value(vector)
    }
}
