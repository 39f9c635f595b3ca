//! Lookups, fetches, stores and queries of textures and images.

use spirv::{ImageOperands, Op as Core};

use super::{Meaning, Outcome, Translator};
use crate::ir::{Op, Type, Value};
use crate::reflect::Dimension;
use crate::registers::code::{Action, Arithmetic, Atomic, Image, Opcode};
use crate::registers::draft::{Word, Words};
use crate::registers::interface::Refusal;

/// The operands that SPIR-V lists behind a mask.
#[derive(Default)]
struct Optional {
    bias: Option<Word>,
    level: Option<Word>,
    gradients: Words,
    offsets: Words,
    sample: Option<Word>,
    least_level: Option<Word>,
}

impl Translator<'_, '_> {
    fn describe(&self, ty: Type, action: Action) -> Outcome<Image> {
        let image = self.input.module.types.as_image(ty).ok_or_else(|| Refusal::of(self.out.span, "this image"))?;
        Ok(Image { action, dimension: image.dimension, arrayed: image.arrayed, compares: false, offsets: 0 })
    }

    fn optional(&mut self, operands: &[Value]) -> Outcome<Optional> {
        let (mut optional, mut rest) = (Optional::default(), operands.get(1..).unwrap_or_default());
        let mask = ImageOperands::from_bits_retain(operands.first().map_or(0, |mask| mask.payload()));
        for flag in mask.iter() {
            let count = if flag == ImageOperands::GRAD { 2 } else { 1 };
            let words = self.all_words(rest.split_off(..count).unwrap_or_default())?;
            match flag {
                ImageOperands::BIAS => optional.bias = Some(words[0]),
                ImageOperands::LOD => optional.level = Some(words[0]),
                ImageOperands::GRAD => optional.gradients = words,
                ImageOperands::CONST_OFFSET | ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS => {
                    optional.offsets = words;
                }
                ImageOperands::SAMPLE => optional.sample = Some(words[0]),
                ImageOperands::MIN_LOD => optional.least_level = Some(words[0]),
                // The rest are about the order of accesses.
                _ => break,
            }
        }
        Ok(optional)
    }

    pub(super) fn image(&mut self, op: Op, ty: Type, operands: &[Value]) -> Outcome<Option<Words>> {
        use Core::*;
        let Op::Core(op) = op else { return Ok(None) };
        let (compares, projects) = match op {
            ImageSampleImplicitLod | ImageSampleExplicitLod | ImageGather | ImageFetch | ImageRead | ImageWrite => {
                (false, false)
            }
            ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageDrefGather => (true, false),
            ImageSampleProjImplicitLod | ImageSampleProjExplicitLod => (false, true),
            ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod => (true, true),
            _ => return self.query(op, ty, operands),
        };
        // The reference, the component to gather or the texel to write.
        let has_third = compares || matches!(op, ImageGather | ImageWrite);
        let mut third = if has_third { self.words(operands[2])? } else { Words::new() };
        let optional = self.optional(&operands[2 + usize::from(has_third)..])?;
        let (least_level, sample) =
            (optional.least_level.unwrap_or(Word::float(f32::NEG_INFINITY)), optional.sample.unwrap_or(Word::ZERO));
        let bias = optional.bias.unwrap_or(Word::ZERO);
        let (action, last): (Action, Words) = match (op, optional.level) {
            (ImageGather, _) => (Action::Gather, std::mem::take(&mut third)),
            (ImageDrefGather, _) => (Action::Gather, [Word::ZERO][..].into()),
            (ImageFetch | ImageRead, level) => (Action::Fetch, [level.unwrap_or(Word::ZERO), sample][..].into()),
            (ImageWrite, _) => (Action::Write, [sample].into_iter().chain(third.drain(..)).collect()),
            (_, Some(level)) => (Action::SampleLevel, [level][..].into()),
            _ if !optional.gradients.is_empty() => {
                (Action::SampleGradient, optional.gradients.iter().copied().chain([least_level]).collect())
            }
            _ if !self.has_neighbours() => (Action::SampleLevel, [bias][..].into()),
            _ => (Action::Sample, [bias, least_level][..].into()),
        };
        let mut image = self.describe(self.type_of(operands[0]), action)?;
        if action == Action::Sample && self.input.module.stage != crate::Stage::Fragment {
            return Err(Refusal::of(self.out.span, "a derivative outside a fragment shader"));
        }
        (image.compares, image.offsets) = (compares, (optional.offsets.len() / image.axes()) as u8);
        let mut coordinates = self.words(operands[1])?;
        if projects {
            let divisor = [coordinates[image.coordinates()]];
            coordinates = self.out.arithmetic(Arithmetic::Divide, &[&coordinates[..image.coordinates()], &divisor]);
            if compares {
                third = self.out.arithmetic(Arithmetic::Divide, &[&third, &divisor]);
            }
        } else if image.dimension == Dimension::Subpass {
            let pixel = self.interface.pixel(self.out.span)?;
            coordinates = self.out.arithmetic(Arithmetic::FloatToSigned, &[&pixel]);
        }
        let mut sources = self.words(operands[0])?;
        sources
            .extend(coordinates.into_iter().take(image.coordinates()).chain(third).chain(optional.offsets).chain(last));
        Ok(Some(self.out.compute(Opcode::Image(image), self.size_of(ty), &sources)))
    }

    fn query(&mut self, op: Core, ty: Type, operands: &[Value]) -> Outcome<Option<Words>> {
        let action = match op {
            Core::ImageQuerySize | Core::ImageQuerySizeLod => Action::Size,
            Core::ImageQueryLevels => Action::Levels,
            Core::ImageQuerySamples => Action::Samples,
            Core::ImageQueryLod => Action::QueryLevel,
            _ => return Ok(None),
        };
        if action == Action::QueryLevel && !self.has_neighbours() {
            return Ok(Some([Word::ZERO; 2][..].into()));
        }
        let (image, mut sources) = (self.describe(self.type_of(operands[0]), action)?, self.all_words(operands)?);
        sources.extend((op == Core::ImageQuerySize).then_some(Word::ZERO));
        Ok(Some(self.out.compute(Opcode::Image(image), self.size_of(ty), &sources)))
    }

    pub(super) fn texel_pointer(&mut self, operands: &[Value]) -> Outcome<Meaning> {
        let pointer = self.pointer(operands[0])?;
        let mut words = self.load(&pointer);
        words.extend(self.all_words(&operands[1..])?);
        Ok(Meaning::Texel(pointer.ty, words))
    }

    pub(super) fn texel_atomic(
        &mut self,
        kind: Atomic,
        image: Type,
        mut texel: Words,
        values: &[Word],
    ) -> Outcome<Words> {
        let image = self.describe(image, Action::Atomic(kind))?;
        texel.extend_from_slice(values);
        Ok(self.out.compute(Opcode::Image(image), 1, &texel))
    }
}
