//! Lookups, loads, stores and queries of images.

use spirv::{ImageOperands as Has, Op as Core};

use super::{Builder, Built};
use crate::builtins::{self, Action, Special, forms};
use crate::extension::Extension;
use crate::glsl::Outcome;
use crate::glsl::tree::{Effect, Expression, Kind};
use crate::ir::{Access, ImageClass, ImageType, Lookup, Marks, Type, Value, lookup};
use crate::reflect::Dimension;
use crate::tree::Direction;

/// An instruction's image operands.
struct Extras<'a> {
    mask: Has,
    values: &'a [Value],
}

impl<'a> Extras<'a> {
    /// `None` if it is absent. A gradient has two values.
    fn get(&self, wanted: Has) -> Option<&'a [Value]> {
        let count = |mask: Has| {
            (mask - Has::NON_PRIVATE_TEXEL - Has::VOLATILE_TEXEL).iter().count() + usize::from(mask.contains(Has::GRAD))
        };
        let before = count(self.mask & Has::from_bits_retain(wanted.bits() - 1));
        self.mask.contains(wanted).then(|| &self.values[before..before + count(wanted)])
    }
}

impl Builder<'_, '_> {
    /// `None` if the instruction is of another kind.
    pub(super) fn image_operation(&mut self, op: Core, ty: Type, operands: &[Value]) -> Outcome<Option<Built>> {
        let image = operands.first().map(|&first| self.value(first));
        let Some((source, image)) =
            image.and_then(|it| self.unit.module.types.as_image(it.ty).map(|image| (it, image)))
        else {
            return Ok(None);
        };
        let is_storage = image.class == ImageClass::Storage;
        let name = match op {
            Core::Image => return Ok(Some(Built::Repeated(source))),
            Core::SampledImage => {
                let mut pair = Expression::new(Kind::Construct, ty, self.values(operands));
                if self.current().0.marks.contains(Marks::NONUNIFORM) {
                    self.unit.require(Extension::ExtNonuniformQualifier);
                    pair = self.builtin("nonuniformEXT", Effect::None, ty, vec![pair]);
                }
                return Ok(Some(Built::Repeated(pair)));
            }
            // It stands for the first arguments of the atomic function.
            Core::ImageTexelPointer => {
                let arguments = self.values(&operands[..2 + usize::from(image.multisampled)]);
                return Ok(Some(Built::Repeated(Expression::new(Kind::Construct, ty, arguments))));
            }
            Core::ImageQuerySize | Core::ImageQuerySizeLod => {
                if is_storage {
                    "imageSize"
                } else {
                    "textureSize"
                }
            }
            Core::ImageQuerySamples => {
                if is_storage {
                    "imageSamples"
                } else {
                    "textureSamples"
                }
            }
            Core::ImageQueryLevels => "textureQueryLevels",
            Core::ImageQueryLod => "textureQueryLod",
            _ => return lookup(op).map(|lookup| self.texels(lookup, (source, image), ty, operands)).transpose(),
        };
        self.require_for_texture(image);
        let (arguments, effect) =
            (self.values(operands), if op == Core::ImageQueryLod { Effect::Converges } else { Effect::None });
        Ok(Some(Built::Value(self.builtin(name, effect, ty, arguments))))
    }

    fn require_for_texture(&mut self, image: ImageType) {
        if image.class == ImageClass::Texture && image.dimension != Dimension::Buffer {
            self.unit.require(Extension::ExtSamplerlessTextureFunctions);
        }
    }

    fn texels(
        &mut self,
        lookup: Lookup,
        (source, image): (Expression, ImageType),
        ty: Type,
        operands: &[Value],
    ) -> Outcome<Built> {
        let count = 2 + usize::from(lookup.compares || matches!(lookup.access, Access::Gather | Access::Write));
        let mask = Has::from_bits_retain(operands.get(count).map_or(0, |mask| mask.payload()));
        let extras = Extras { mask, values: operands.get(count + 1..).unwrap_or_default() };
        // GLSL has no offsets for an image with several samples, so they are added to the coordinate.
        let mask = if image.multisampled { mask - Has::CONST_OFFSET - Has::OFFSET } else { mask };
        let (name, effect, mut arguments, last) = match lookup.access {
            Access::Read | Access::Write => {
                let scope =
                    extras.get(Has::MAKE_TEXEL_AVAILABLE).or(extras.get(Has::MAKE_TEXEL_VISIBLE)).map(|it| it[0]);
                self.qualify(&source, scope, mask.contains(Has::NON_PRIVATE_TEXEL), mask.contains(Has::VOLATILE_TEXEL));
                let coordinate = if image.dimension == Dimension::Subpass { &[] } else { &operands[1..2] };
                let arguments = [coordinate, extras.get(Has::SAMPLE).unwrap_or_default(), &operands[2..count]].concat();
                let name = self.access_name(lookup, image);
                (
                    name,
                    if lookup.access == Access::Write { Effect::Writes } else { Effect::Reads },
                    self.values(&arguments),
                    None,
                )
            }
            _ => {
                if image.shadow != lookup.compares {
                    return Err("a sampler that is read both with and without a comparison".into());
                }
                let component = operands[2..count].first().filter(|&&it| !lookup.compares && self.bits(it) != Some(0));
                let last = component.or(extras.get(Has::BIAS).map(|bias| &bias[0])).copied();
                let effect = if lookup.access == Access::Implicit { Effect::Converges } else { Effect::None };
                (
                    self.lookup_name(lookup, image, mask)?,
                    effect,
                    self.lookup_arguments(lookup, image, operands, &extras),
                    last,
                )
            }
        };
        arguments.insert(0, source);
        let texel = lookup.is_sparse.then(|| self.temporary(self.unit.module.types.part(ty, 1)));
        arguments.extend(texel.clone().map(|texel| Expression::new(Kind::Output(Direction::Out), texel.ty, [texel])));
        arguments.extend(last.map(|last| self.value(last)));
        let Some(texel) = texel else { return Ok(Built::Value(self.builtin(name, effect, ty, arguments))) };
        let call = self.builtin(name, effect, Type::INT, arguments);
        let code = self.held(call);
        Ok(self.pair(ty, vec![code, texel]))
    }

    fn access_name(&mut self, lookup: Lookup, image: ImageType) -> &'static str {
        if image.dimension == Dimension::Subpass {
            return "subpassLoad";
        } else if lookup.access == Access::Write {
            return "imageStore";
        } else if lookup.is_sparse {
            self.unit.require(Extension::ArbSparseTexture2);
        }
        if lookup.is_sparse { "sparseImageLoadARB" } else { "imageLoad" }
    }

    fn lookup_name(&mut self, lookup: Lookup, image: ImageType, mask: Has) -> Outcome<&'static str> {
        use builtins::Lookup as Name;
        let parts = [
            (lookup.projects, Name::PROJECTIVE),
            (mask.contains(Has::LOD) && lookup.access != Access::Fetch, Name::LOD),
            (mask.contains(Has::GRAD), Name::GRADIENT),
            (mask.intersects(Has::CONST_OFFSET | Has::OFFSET), Name::OFFSET),
            (mask.contains(Has::CONST_OFFSETS), Name::OFFSETS),
            (lookup.access == Access::Fetch, Name::FETCH),
            (lookup.access == Access::Gather, Name::GATHER),
            (lookup.is_sparse, Name::SPARSE),
            (mask.contains(Has::MIN_LOD), Name::CLAMP),
        ];
        let wanted: Name = parts.into_iter().filter(|part| part.0).map(|part| part.1).collect();
        let form = forms().find(|form| form.action == Action::Special(Special::Lookup(wanted)));
        let form = form
            .filter(|_| !mask.contains(Has::OFFSET) || lookup.access == Access::Gather)
            .ok_or("a lookup with these operands")?;
        self.unit.require_any(form.needs);
        self.require_for_texture(image);
        let is_layered = image.arrayed && image.dimension != Dimension::D1;
        if image.shadow
            && (wanted.contains(Name::LOD) && (is_layered || image.dimension == Dimension::Cube)
                || mask.contains(Has::BIAS) && is_layered)
        {
            self.unit.require(Extension::ExtTextureShadowLod);
        }
        Ok(form.name)
    }

    fn lookup_arguments(
        &mut self,
        lookup: Lookup,
        image: ImageType,
        operands: &[Value],
        extras: &Extras<'_>,
    ) -> Vec<Expression> {
        let (mut coordinate, axes) = (self.value(operands[1]), image.coordinates() + u32::from(image.arrayed));
        if image.multisampled {
            if let Some(offset) = extras.get(Has::CONST_OFFSET).or(extras.get(Has::OFFSET)) {
                let parts: Vec<_> = self.values(offset).into_iter().chain(image.arrayed.then(|| self.int(0))).collect();
                coordinate = Expression::new(
                    Kind::Infix("+"),
                    coordinate.ty,
                    [Expression::vector(coordinate.ty, parts), coordinate],
                );
            }
            return [vec![coordinate], self.values(extras.get(Has::SAMPLE).unwrap_or_default())].concat();
        }
        let reference = lookup.compares.then(|| self.value(operands[2]));
        let is_separate = lookup.access == Access::Gather || axes == 4;
        let mut arguments = match reference {
            Some(reference) if !is_separate => {
                let component = |index| {
                    if coordinate.ty.is_scalar() { coordinate.clone() } else { self.part(coordinate.clone(), index) }
                };
                // One dimension still has its reference third.
                let mut parts: Vec<_> = (0..axes.max(2))
                    .map(|index| index.min(axes - 1))
                    .chain(lookup.projects.then_some(axes))
                    .map(component)
                    .collect();
                parts.insert(axes.max(2) as usize, reference);
                vec![Expression::vector(coordinate.ty.with_size(parts.len() as u32), parts)]
            }
            reference => [coordinate].into_iter().chain(reference).collect(),
        };
        for kind in [Has::LOD, Has::GRAD, Has::CONST_OFFSET, Has::OFFSET, Has::CONST_OFFSETS, Has::MIN_LOD] {
            arguments.extend(self.values(extras.get(kind).unwrap_or_default()));
        }
        arguments
    }
}
