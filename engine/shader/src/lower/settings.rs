//! What the settings change in the code: the flip, the inverted W, the texture bias and the destination's colour.

use spirv::{BuiltIn, ExecutionMode, GlslStd450Op as Std, ImageOperands, Op as Core, StorageClass};

use super::{Lowerer, Values};
use crate::Stage;
use crate::ir::{Decorations, GlobalId, Op, Type, Value, ValueKind};
use crate::reflect::{Dimension, Scalar};
use crate::tree::{Destination, Home};

const Y: u32 = 1;
const W: u32 = 3;

impl Lowerer<'_> {
    fn float(&mut self, number: f32) -> Value {
        self.module.constants.scalar(Scalar::F32, number.to_bits().into()).into()
    }

    pub(super) fn load_global(&mut self, id: GlobalId) -> Value {
        self.module.globals[id].used |= self.reachable;
        self.emit(Core::Load, self.module.globals[id].ty, &[id.into()])
    }

    /// Loads a member of a uniform block, or a part of one.
    pub(super) fn load_member(&mut self, block: GlobalId, path: &[u32], ty: Type) -> Value {
        let global = &mut self.module.globals[block];
        global.used |= self.reachable;
        if let Some(id) = self.module.types.as_struct(global.ty) {
            self.module.types[id].members[path[0] as usize].used |= self.reachable;
        }
        let mut operands = Values::from_slice(&[block.into()]);
        operands.extend(path.iter().map(|&index| self.module.constants.int(index.cast_signed()).into()));
        let pointer = self.module.types.pointer(StorageClass::Uniform, ty);
        let pointer = self.emit(Core::AccessChain, pointer, &operands);
        self.emit(Core::Load, ty, &[pointer])
    }

    fn with_component(
        &mut self,
        vector: Value,
        ty: Type,
        index: u32,
        change: impl FnOnce(&mut Self, Value) -> Value,
    ) -> Value {
        let component = self.compute(Core::CompositeExtract, ty.with_size(1), &[vector, Value::literal(index)]);
        let changed = change(self, component);
        self.emit(Core::CompositeInsert, ty, &[changed, vector, Value::literal(index)])
    }

    /// The whole value of an input, if the settings change a component that is read.
    pub(super) fn adjusted_input(&mut self, input: Value, reads: impl Fn(u32) -> bool) -> Option<Value> {
        let ValueKind::Global(id) = input.kind() else { return None };
        let builtin = self.module.globals[id].decorations.builtin?;
        if !matches!(builtin, BuiltIn::FragCoord | BuiltIn::SamplePosition) || self.internal || !self.reachable {
            return None;
        }
        let (reads_y, reads_w) = (reads(Y), builtin == BuiltIn::FragCoord && reads(W));
        self.dependencies.flip_frag_y |= reads_y;
        self.dependencies.invert_frag_w |= reads_w;
        let (flips, inverts) = (reads_y && self.options.flip_frag_y, reads_w && self.options.invert_frag_w);
        if !flips && !inverts {
            return None;
        }
        let (mut value, ty, one) = (self.load_global(id), self.module.globals[id].ty, self.float(1.0));
        if flips {
            let height = match self.tree.extras.target_size.map(|block| self.tree.variables[block].home) {
                Some(Home::Global(block)) if builtin == BuiltIn::FragCoord => {
                    self.load_member(block, &[0, Y], Type::FLOAT)
                }
                _ => one,
            };
            value = self.with_component(value, ty, Y, |lowerer, y| lowerer.emit(Core::FSub, Type::FLOAT, &[height, y]));
        }
        if inverts {
            value = self.with_component(value, ty, W, |lowerer, w| lowerer.emit(Core::FDiv, Type::FLOAT, &[one, w]));
        }
        Some(value)
    }

    /// Emits an operation of the source as the settings and the stage need it.
    #[inline]
    pub(super) fn adjusted_operation(&mut self, mut op: Op, ty: Type, operands: &mut Values) -> Value {
        let points_along_y =
            matches!(op, Op::Core(Core::DPdy | Core::DPdyFine | Core::DPdyCoarse) | Op::Std(Std::InterpolateAtOffset));
        if points_along_y && self.module.stage == Stage::Fragment && self.reachable {
            self.dependencies.flip_frag_y = true;
            if self.options.flip_frag_y {
                return self.flipped(op, ty, operands);
            }
        } else if let Some((explicit, fixed)) = explicit_form(op) {
            op = self.choose_level(op, explicit, fixed, operands);
        }
        self.emit(op, ty, operands)
    }

    fn flipped(&mut self, op: Op, ty: Type, operands: &mut Values) -> Value {
        if let Op::Core(_) = op {
            let derivative = self.emit(op, ty, operands);
            return self.emit(Core::FNegate, ty, &[derivative]);
        }
        let offset_type = self.module.type_of(&self.function, operands[1]);
        let negate = |lowerer: &mut Self, y| lowerer.emit(Core::FNegate, offset_type.with_size(1), &[y]);
        operands[1] = self.with_component(operands[1], offset_type, Y, negate);
        self.emit(op, ty, operands)
    }

    /// Adds the bias to a lookup that picks its own level. A module's lookup can end up in a stage that has no
    /// derivatives, where it reads the base level. `fixed` operands come before the optional ones.
    #[inline(never)]
    fn choose_level(&mut self, op: Op, explicit: Core, fixed: usize, operands: &mut Values) -> Op {
        if !self.reachable {
            return op;
        }
        let groups = [ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
        if self.module.stage != Stage::Fragment && !groups.into_iter().any(|mode| self.module.has_mode(mode)) {
            if operands
                .get(fixed)
                .is_some_and(|mask| mask.payload() & (ImageOperands::BIAS | ImageOperands::MIN_LOD).bits() != 0)
            {
                self.reports
                    .error(self.span, "a bias or clamp needs derivatives, so the shader needs a derivative group");
            }
            add_first_operand(operands, fixed, ImageOperands::LOD, self.float(0.0));
            return explicit.into();
        }
        let image = self.module.types.as_image(self.module.type_of(&self.function, operands[0]));
        if image.is_none_or(|image| image.shadow || image.dimension == Dimension::Rectangle) {
            return op;
        }
        self.dependencies.texture_bias = true;
        if self.options.texture_bias != 0 {
            let bias = self.float(f32::from_bits(self.options.texture_bias));
            if operands.get(fixed).is_some_and(|mask| mask.payload() & ImageOperands::BIAS.bits() != 0) {
                operands[fixed + 1] = self.compute(Core::FAdd, Type::FLOAT, &[operands[fixed + 1], bias]);
            } else {
                add_first_operand(operands, fixed, ImageOperands::BIAS, bias);
            }
        }
        op
    }

    /// Fills the `inout` outputs.
    pub(super) fn read_destinations(&mut self) {
        for &Destination { output, source, frag_coord } in &self.tree.extras.destinations {
            let (ty, pixel_type) = (self.module.globals[output].ty, Type::vector(Scalar::I32, 2));
            let (image, texel_type) = (self.load_global(source), ty.with_size(4));
            let texel = if let Some(frag_coord) = frag_coord {
                let position = self.load_global(frag_coord);
                let position = self.components(position, Type::vector(Scalar::F32, 2), 0);
                let pixel = self.emit(Core::ConvertFToS, pixel_type, &[position]);
                let (mask, level) = (Value::literal(ImageOperands::LOD.bits()), self.module.constants.int(0).into());
                self.emit(Core::ImageFetch, texel_type, &[image, pixel, mask, level])
            } else {
                let here = self.module.constants.zero(pixel_type).into();
                self.emit(Core::ImageRead, texel_type, &[image, here])
            };
            let color = self.components(texel, ty, 0);
            self.module.globals[output].used = true;
            self.emit(Core::Store, Type::VOID, &[output.into(), color]);
        }
    }

    /// As many components of a vector of four as `ty` has, from `first` on.
    pub(super) fn components(&mut self, vector: Value, ty: Type, first: u32) -> Value {
        let mut operands = Values::from_slice(&[vector, vector]);
        operands.extend((first..first + ty.rows()).map(Value::literal));
        match ty.rows() {
            1 => self.emit(Core::CompositeExtract, ty, &operands[1..]),
            4 => vector,
            _ => self.emit(Core::VectorShuffle, ty, &operands),
        }
    }

    /// Notes whether any variable or member has a low precision, and raises it if that is asked for.
    pub(super) fn settle_precision(&mut self) {
        let (forced, found) = (self.options.force_high_precision, &mut self.dependencies.precision);
        let mut settle = |decorations: &mut Decorations| {
            *found |= decorations.is_relaxed();
            decorations.precision = decorations.precision.filter(|_| !forced);
        };
        self.module.globals.ids().for_each(|id| settle(&mut self.module.globals[id].decorations));
        for id in self.module.types.struct_ids() {
            self.module.types[id].members.iter_mut().for_each(|member| settle(&mut member.decorations));
        }
    }
}

/// For a lookup that picks its own level: the one that is told it, and how many operands come before the optional ones.
#[inline]
fn explicit_form(op: Op) -> Option<(Core, usize)> {
    use Core::*;
    let Op::Core(op) = op else { return None };
    Some(match op {
        ImageSampleImplicitLod => (ImageSampleExplicitLod, 2),
        ImageSampleProjImplicitLod => (ImageSampleProjExplicitLod, 2),
        ImageSparseSampleImplicitLod => (ImageSparseSampleExplicitLod, 2),
        ImageSampleDrefImplicitLod => (ImageSampleDrefExplicitLod, 3),
        ImageSampleProjDrefImplicitLod => (ImageSampleProjDrefExplicitLod, 3),
        ImageSparseSampleDrefImplicitLod => (ImageSparseSampleDrefExplicitLod, 3),
        _ => return None,
    })
}

/// Adds a bias or a level, which come first among the optional operands.
fn add_first_operand(operands: &mut Values, fixed: usize, kind: ImageOperands, value: Value) {
    if operands.len() == fixed {
        operands.push(Value::literal(0));
    }
    operands[fixed] = Value::literal(operands[fixed].payload() | kind.bits());
    operands.insert(fixed + 1, value);
}
