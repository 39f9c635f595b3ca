//! Lookups, loads, stores and queries of images.

use spirv::{ImageOperands, Op as Core};

use super::calls::LONGEST_CHAIN;
use super::memory::Place;
use super::words::{Raw, Word};
use super::{Importer, Outcome, Required, ensure, unsupported};
pub(super) use crate::ir::lookup;
use crate::ir::{Access, ConstantKind, ImageClass, ImageType, Lookup, Marks, Type, TypeKind, Value};
use crate::reflect::{Dimension, Scalar};

fn floats(size: u32) -> Type {
    Type::vector(Scalar::F32, size)
}

fn integers(size: u32) -> Type {
    Type::vector(Scalar::I32, size)
}

impl<'a> Importer<'a> {
    /// The instruction behind any copies, and whether one of them is non-uniform.
    fn original(&self, id: Word) -> Outcome<(&'a Raw<'a>, Marks)> {
        let (mut raw, mut marks) = (self.definition(id)?, self.annotations.marks(id));
        for _ in 0..LONGEST_CHAIN {
            if raw.op == Core::CopyObject {
                raw = self.definition(raw.operands[0])?;
                marks |= self.annotations.marks(raw.id);
            }
        }
        Ok((raw, marks & Marks::NONUNIFORM))
    }

    /// Where an image or a sampler is kept.
    pub(super) fn loaded_from(&mut self, id: Word) -> Outcome<Place> {
        let (raw, marks) = self.original(id)?;
        let place = match raw.op {
            Core::Load => self.place(raw.operands[0])?,
            Core::FunctionParameter => self.place(raw.id)?,
            op => return unsupported(format!("here, an image or a sampler from Op{op:?}")),
        };
        ensure(self.module.types.contents(place.ty).opaque, "this needs an image or a sampler")?;
        Ok(Place { marks: place.marks | marks, ..place })
    }

    fn loaded(&mut self, id: Word) -> Outcome<(Value, Marks)> {
        let place = self.loaded_from(id)?;
        let value = self.load(&place, &[])?;
        self.mark(value, place.marks);
        Ok((value, place.marks))
    }

    /// An image, a sampler, or the two together. `compares` is what GLSL wants to know of a pair that is made here.
    pub(super) fn opaque(&mut self, id: Word, compares: bool) -> Outcome<Value> {
        let (raw, marks) = self.original(id)?;
        let (op, ty, operands, marks) = match raw.op {
            Core::SampledImage => {
                let (image, (sampler, more)) = (self.image_alone(raw.operands[0])?, self.loaded(raw.operands[1])?);
                let ty = self.image_of(image.0)?;
                let is_sampler = matches!(self.module.types.kind(self.type_of(sampler)), TypeKind::Sampler { .. });
                ensure(is_sampler && ty.class == ImageClass::Texture, "this needs a texture and a sampler")?;
                let ty = ImageType { class: ImageClass::Combined, shadow: compares, ..ty };
                (raw.op, ty, vec![image.0, sampler], marks | more | image.1)
            }
            Core::ConvertUToAccelerationStructureKHR => {
                let address = self.value(raw.operands[0])?;
                let address = self.coerce(
                    address,
                    if self.type_of(address).is_scalar() { Type::UINT64 } else { Type::vector(Scalar::U32, 2) },
                )?;
                return self.compute(raw.op, Type::ACCELERATION_STRUCTURE, &[address]);
            }
            _ => return self.image_alone(id).map(|image| image.0),
        };
        let ty = self.module.types.intern(TypeKind::Image(ty));
        let value = self.compute(op, ty, &operands)?;
        self.mark(value, marks);
        Ok(value)
    }

    /// What is loaded, or taken out of a sampled image.
    fn image_alone(&mut self, id: Word) -> Outcome<(Value, Marks)> {
        let (raw, _) = self.original(id)?;
        if raw.op != Core::Image {
            return self.loaded(id);
        }
        let (whole, _) = self.original(raw.operands[0])?;
        let (value, marks) =
            self.loaded(if whole.op == Core::SampledImage { whole.operands[0] } else { raw.operands[0] })?;
        let image = self.image_of(value)?;
        if image.class != ImageClass::Combined || image.dimension == Dimension::Buffer {
            return Ok((value, marks));
        }
        let ty = self.module.types.intern(TypeKind::Image(ImageType { class: ImageClass::Texture, ..image }));
        let value = self.compute(Core::Image, ty, &[value])?;
        self.mark(value, marks);
        Ok((value, marks))
    }

    /// For the instructions that take no sampler. A texel buffer has none, though GLSL may call it a sampler.
    fn unsampled(&mut self, id: Word) -> Outcome<Value> {
        let (value, _) = self.image_alone(id)?;
        let image = self.image_of(value)?;
        let is_sampled = image.class == ImageClass::Combined && image.dimension != Dimension::Buffer;
        ensure(!is_sampled, "this needs an image without its sampler").map(|()| value)
    }

    fn is_constant(&self, value: Value) -> bool {
        value.constant().is_some_and(|it| !matches!(self.module.constants.kind(it), ConstantKind::Undefined))
    }

    fn image_of(&self, value: Value) -> Outcome<ImageType> {
        self.module.types.as_image(self.type_of(value)).or_refuse("this needs an image")
    }

    fn fitted(&mut self, id: Word, ty: Type) -> Outcome<Value> {
        let value = self.value(id).and_then(|value| self.shorten(value, ty.rows()))?;
        self.coerce(value, ty)
    }

    pub(super) fn texel_coordinate(&mut self, id: Word, image: ImageType) -> Outcome<Value> {
        self.fitted(id, integers((image.coordinates() + u32::from(image.arrayed)).min(3)))
    }

    /// `None` if the instruction is of another kind.
    pub(super) fn image_instruction(&mut self, raw: &Raw<'_>) -> Option<Outcome<Value>> {
        let is_query = (Core::ImageQuerySizeLod as u32..=Core::ImageQuerySamples as u32).contains(&(raw.op as u32));
        if is_query { Some(self.query(raw)) } else { lookup(raw.op).map(|lookup| self.texels(raw, lookup)) }
    }

    fn query(&mut self, raw: &Raw<'_>) -> Outcome<Value> {
        let id = raw.operands[0];
        let mut operands =
            vec![if raw.op == Core::ImageQueryLod { self.opaque(id, false) } else { self.unsampled(id) }?];
        let image = self.image_of(operands[0])?;
        let axes = if image.dimension == Dimension::Cube { 2 } else { image.coordinates() };
        let (fits, ty) = match raw.op {
            Core::ImageQuerySizeLod | Core::ImageQuerySize => {
                let fits =
                    image.has_levels() == (raw.op == Core::ImageQuerySizeLod) && image.dimension != Dimension::Subpass;
                operands.extend(raw.operands.get(1).map(|&level| self.value_as(level, Type::INT)).transpose()?);
                (fits, integers(axes + u32::from(image.arrayed)))
            }
            Core::ImageQueryLod => {
                operands.push(self.fitted(raw.operands[1], floats(image.coordinates()))?);
                (image.has_levels() && image.class == ImageClass::Combined, floats(2))
            }
            Core::ImageQueryLevels => (image.has_levels(), Type::INT),
            _ => (image.multisampled, Type::INT),
        };
        ensure(fits, "this query does not suit its image")?;
        self.compute(raw.op, ty, &operands)
    }

    fn texels(&mut self, raw: &Raw<'_>, lookup: Lookup) -> Outcome<Value> {
        let source = match lookup.access {
            Access::Fetch | Access::Read | Access::Write => self.unsampled(raw.operands[0])?,
            _ => self.opaque(raw.operands[0], lookup.compares)?,
        };
        let (image, mut rest) = (self.image_of(source)?, &raw.operands[2..]);
        let is_flat = !image.arrayed && image.dimension != Dimension::Cube;
        let samples =
            image.class == ImageClass::Combined && !image.multisampled && image.dimension != Dimension::Buffer;
        let fits = match lookup.access {
            Access::Implicit | Access::Explicit => samples && (is_flat || !lookup.projects),
            Access::Gather => samples && matches!(image.dimension, Dimension::D2 | Dimension::Cube),
            Access::Fetch => image.class != ImageClass::Storage && image.dimension != Dimension::Cube,
            Access::Read => {
                image.class == ImageClass::Storage && !(lookup.is_sparse && image.dimension == Dimension::Subpass)
            }
            Access::Write => image.class == ImageClass::Storage && image.dimension != Dimension::Subpass,
        };
        let can_compare = image.dimension != Dimension::D3 && image.scalar == Scalar::F32;
        ensure(fits && (can_compare || !lookup.compares), "this instruction does not suit its image")?;
        let coordinate = match lookup.access {
            _ if image.dimension == Dimension::Subpass => self.module.constants.zero(integers(2)).into(),
            Access::Fetch | Access::Read | Access::Write => self.texel_coordinate(raw.operands[1], image)?,
            _ => {
                self.fitted(raw.operands[1], floats(image.coordinates() + u32::from(image.arrayed || lookup.projects)))?
            }
        };
        let (mut operands, texel) = (vec![source, coordinate], Type::vector(image.scalar, 4));
        if lookup.compares || matches!(lookup.access, Access::Gather | Access::Write) {
            let id = *rest.split_off_first().or_refuse("an operand is missing")?;
            operands.push(match lookup.access {
                _ if lookup.compares => self.value_as(id, Type::FLOAT)?,
                Access::Gather => self.known(id).map(|component| self.int(component))?,
                _ => self.widened(id, texel)?,
            });
        }
        self.image_operands(image, lookup, rest, &mut operands)?;
        let texel = if lookup.compares && lookup.access != Access::Gather { texel.with_size(1) } else { texel };
        match (lookup.access, lookup.is_sparse) {
            (Access::Write, _) => self.compute(raw.op, Type::VOID, &operands),
            (_, true) => {
                let pair = self.module.types.intern(TypeKind::Pair(Type::INT, texel));
                self.compute(raw.op, pair, &operands)
            }
            _ => {
                let (value, wanted) = (self.compute(raw.op, texel, &operands)?, self.ty(raw.ty)?);
                self.shorten(value, wanted.rows())
            }
        }
    }

    /// A texel with all four components.
    fn widened(&mut self, id: Word, ty: Type) -> Outcome<Value> {
        let value = self.value(id)?;
        let size = self.type_of(value).rows();
        let mut parts = vec![self.coerce(value, ty.with_size(size))?];
        parts.extend((size..4).map(|_| Value::from(self.module.constants.zero(ty.with_size(1)))));
        if size == 4 { Ok(parts[0]) } else { self.compute(Core::CompositeConstruct, ty, &parts) }
    }

    fn image_operands(
        &mut self,
        image: ImageType,
        lookup: Lookup,
        words: &[Word],
        operands: &mut Vec<Value>,
    ) -> Outcome {
        use ImageOperands as Has;
        let (&given, mut ids) = words.split_first().unwrap_or((&0, &[]));
        let mut mask = Has::from_bits_retain(given) - Has::SIGN_EXTEND - Has::ZERO_EXTEND - Has::NONTEMPORAL;
        let (axes, mut extra) = (image.coordinates(), Vec::new());
        let offsets = if image.dimension == Dimension::Cube { Has::NONE } else { Has::CONST_OFFSET | Has::OFFSET };
        let (allowed, needs_level) = match lookup.access {
            Access::Implicit => (Has::BIAS | Has::MIN_LOD | offsets, false),
            Access::Explicit if mask.contains(Has::GRAD) => (Has::GRAD | Has::MIN_LOD | offsets, false),
            Access::Explicit => (Has::LOD | offsets, true),
            Access::Gather => (Has::CONST_OFFSETS | offsets, false),
            Access::Fetch => (if image.has_levels() { Has::LOD | offsets } else { offsets }, image.has_levels()),
            _ if !self.module.vulkan_memory_model => (Has::NONE, false),
            _ if !mask.contains(Has::NON_PRIVATE_TEXEL) => (Has::VOLATILE_TEXEL, false),
            Access::Read => (Has::MAKE_TEXEL_VISIBLE | Has::NON_PRIVATE_TEXEL | Has::VOLATILE_TEXEL, false),
            Access::Write => (Has::MAKE_TEXEL_AVAILABLE | Has::NON_PRIVATE_TEXEL | Has::VOLATILE_TEXEL, false),
        };
        ensure(mask.contains(Has::SAMPLE) == image.multisampled, "a sample is named just when the image has several")?;
        if !(allowed | Has::SAMPLE).contains(mask) {
            return unsupported(format!("{:?} with this instruction", mask - allowed));
        }
        let level = if lookup.access == Access::Fetch { Type::INT } else { Type::FLOAT };
        if needs_level && !mask.contains(Has::LOD) {
            extra.push(self.module.constants.zero(level).into());
        }
        let four = self.module.types.array(integers(2), crate::ir::Length::Fixed(4));
        let types = [
            (Has::BIAS, Type::FLOAT),
            (Has::LOD, level),
            (Has::GRAD, floats(axes)),
            (Has::GRAD, floats(axes)),
            (Has::CONST_OFFSET, integers(axes)),
            (Has::OFFSET, integers(axes)),
            (Has::CONST_OFFSETS, four),
            (Has::SAMPLE, Type::INT),
            (Has::MIN_LOD, Type::FLOAT),
            (Has::MAKE_TEXEL_AVAILABLE, Type::UINT),
            (Has::MAKE_TEXEL_VISIBLE, Type::UINT),
        ];
        let is_gather = lookup.access == Access::Gather;
        let given_offsets = (mask & (Has::CONST_OFFSET | Has::OFFSET | Has::CONST_OFFSETS)).iter().count();
        ensure(
            given_offsets < 2 && (is_gather || !mask.contains(Has::OFFSET)),
            "these offsets do not suit the lookup",
        )?;
        for (operand, ty) in types.into_iter().filter(|row| mask.contains(row.0)) {
            let id = *ids.split_off_first().or_refuse("an image operand is missing")?;
            let value = match operand {
                Has::MAKE_TEXEL_AVAILABLE | Has::MAKE_TEXEL_VISIBLE => self.scope(id).map(|it| self.uint(it as u32))?,
                _ => self.value_as(id, ty)?,
            };
            let may_vary = !operand.intersects(Has::CONST_OFFSET | Has::CONST_OFFSETS);
            ensure(may_vary || self.is_constant(value), "this offset must be a constant")?;
            extra.push(value);
        }
        mask.set(Has::LOD, needs_level);
        operands.extend((!mask.is_empty()).then_some(Value::literal(mask.bits())).into_iter().chain(extra));
        Ok(())
    }
}
