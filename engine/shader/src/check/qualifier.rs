//! Gathers the qualifiers before a declaration.

use spirv::{ExecutionMode, ImageFormat};

use super::Checker;
use super::modes::primitive_mode;
use super::modes::{Count, Mode, Primitive};
use super::suggest::nearest;
use crate::Stage;
use crate::extension::{Extension, Extensions};
use crate::ir::layout::Packing;
use crate::ir::{Decorations, Flags, ImageClass, ImageType, Number, Type, TypeKind};
use crate::names::Symbol;
use crate::reflect::{Dimension, Scalar};
use crate::source::Span;
use crate::tree::NodeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Storage {
    In,
    Out,
    InOut,
    Uniform,
    Buffer,
    Shared,
    /// Becomes `In` as soon as it is read.
    Attribute,
    /// Becomes `In` or `Out` as soon as it is read.
    Varying,
    TaskPayload,
    RayPayload,
    RayPayloadIn,
    HitAttribute,
    CallableData,
    CallableDataIn,
}

#[derive(Clone)]
pub(crate) struct Qualifiers {
    pub span: Span,
    pub storage: Option<Storage>,
    pub decorations: Decorations,
    pub(super) packing: Option<Packing>,
    pub(super) format: Option<ImageFormat>,
    /// Those that speak of the whole shader.
    pub(super) modes: Vec<(Mode, Symbol, Span)>,
}

impl Qualifiers {
    #[inline]
    pub fn new(span: Span) -> Self {
        Qualifiers {
            span,
            storage: None,
            decorations: Decorations::NONE,
            packing: None,
            format: None,
            modes: Vec::new(),
        }
    }

    pub(super) fn has_layout(&self) -> bool {
        let flags = Flags::MAJORNESS | Flags::PUSH_CONSTANT | Flags::SHADER_RECORD | Flags::BUFFER_REFERENCE;
        self.decorations.has_numbers()
            || self.decorations.flags.intersects(flags)
            || self.packing.is_some()
            || self.format.is_some()
            || !self.modes.is_empty()
    }
}

#[derive(Clone, Copy)]
enum Layout {
    /// With the first value that is too large.
    Number(Number, u32),
    Count(Count),
    Flag(Flags),
    Packing(Packing),
    Mode(Mode),
}

const NO_LIMIT: u32 = 1 << 28;

/// The layout qualifiers other than formats, likeliest first.
#[rustfmt::skip]
const LAYOUTS: &[(&str, Layout, &[Extension])] = {
    use {ExecutionMode as E, Extension::*};
    const fn mode(mode: ExecutionMode) -> Layout { Layout::Mode(Mode::Execution(mode)) }
    const fn primitive(primitive: Primitive) -> Layout { Layout::Mode(Mode::Primitive(primitive)) }
    &[
        ("location", Layout::Number(Number::Location, 4095), &[]),
        ("binding", Layout::Number(Number::Binding, i32::MAX as u32), &[]),
        ("set", Layout::Number(Number::Set, 63), &[]),
        ("push_constant", Layout::Flag(Flags::PUSH_CONSTANT), &[]),
        ("std140", Layout::Packing(Packing::Std140), &[]),
        ("std430", Layout::Packing(Packing::Std430), &[]),
        ("scalar", Layout::Packing(Packing::Scalar), &[ExtScalarBlockLayout]),
        ("offset", Layout::Number(Number::Offset, 1 << 30), &[]),
        ("align", Layout::Number(Number::Align, NO_LIMIT), &[]),
        ("component", Layout::Number(Number::Component, 4), &[]),
        ("index", Layout::Number(Number::Index, 2), &[]),
        ("constant_id", Layout::Number(Number::ConstantId, i32::MAX as u32), &[]),
        ("input_attachment_index", Layout::Number(Number::InputAttachmentIndex, 255), &[]),
        ("xfb_buffer", Layout::Number(Number::XfbBuffer, 4), &[]),
        ("xfb_stride", Layout::Number(Number::XfbStride, 1 << 14), &[]),
        ("xfb_offset", Layout::Number(Number::XfbOffset, 1 << 14), &[]),
        ("stream", Layout::Number(Number::Stream, 4), &[]),
        ("row_major", Layout::Flag(Flags::ROW_MAJOR), &[]),
        ("column_major", Layout::Flag(Flags::COLUMN_MAJOR), &[]),
        ("shaderRecordEXT", Layout::Flag(Flags::SHADER_RECORD), &[ExtRayTracing]),
        ("buffer_reference", Layout::Flag(Flags::BUFFER_REFERENCE), &[ExtBufferReference]),
        ("buffer_reference_align", Layout::Number(Number::ReferenceAlign, NO_LIMIT), &[ExtBufferReference]),
        ("local_size_x", Layout::Count(Count::LocalSizeX), &[]),
        ("local_size_y", Layout::Count(Count::LocalSizeY), &[]),
        ("local_size_z", Layout::Count(Count::LocalSizeZ), &[]),
        ("local_size_x_id", Layout::Count(Count::LocalSizeXId), &[]),
        ("local_size_y_id", Layout::Count(Count::LocalSizeYId), &[]),
        ("local_size_z_id", Layout::Count(Count::LocalSizeZId), &[]),
        ("max_vertices", Layout::Count(Count::MaxVertices), &[]),
        ("max_primitives", Layout::Count(Count::MaxPrimitives), &[]),
        ("vertices", Layout::Count(Count::Vertices), &[]),
        ("invocations", Layout::Count(Count::Invocations), &[]),
        ("points", primitive(Primitive::Points), &[]),
        ("lines", primitive(Primitive::Lines), &[]),
        ("lines_adjacency", primitive(Primitive::LinesAdjacency), &[]),
        ("triangles", primitive(Primitive::Triangles), &[]),
        ("triangles_adjacency", primitive(Primitive::TrianglesAdjacency), &[]),
        ("line_strip", primitive(Primitive::LineStrip), &[]),
        ("triangle_strip", primitive(Primitive::TriangleStrip), &[]),
        ("quads", primitive(Primitive::Quads), &[]),
        ("isolines", primitive(Primitive::Isolines), &[]),
        ("equal_spacing", mode(E::SpacingEqual), &[]),
        ("fractional_even_spacing", mode(E::SpacingFractionalEven), &[]),
        ("fractional_odd_spacing", mode(E::SpacingFractionalOdd), &[]),
        ("cw", mode(E::VertexOrderCw), &[]),
        ("ccw", mode(E::VertexOrderCcw), &[]),
        ("point_mode", mode(E::PointMode), &[]),
        ("early_fragment_tests", mode(E::EarlyFragmentTests), &[]),
        ("origin_upper_left", mode(E::OriginUpperLeft), &[]),
        ("depth_any", mode(E::DepthReplacing), &[]),
        ("depth_greater", mode(E::DepthGreater), &[]),
        ("depth_less", mode(E::DepthLess), &[]),
        ("depth_unchanged", mode(E::DepthUnchanged), &[]),
        ("post_depth_coverage", mode(E::PostDepthCoverage), &[ExtPostDepthCoverage, ArbPostDepthCoverage]),
        ("pixel_interlock_ordered", mode(E::PixelInterlockOrderedEXT), &[ArbFragmentShaderInterlock]),
        ("pixel_interlock_unordered", mode(E::PixelInterlockUnorderedEXT), &[ArbFragmentShaderInterlock]),
        ("sample_interlock_ordered", mode(E::SampleInterlockOrderedEXT), &[ArbFragmentShaderInterlock]),
        ("sample_interlock_unordered", mode(E::SampleInterlockUnorderedEXT), &[ArbFragmentShaderInterlock]),
        ("derivative_group_quadsKHR", mode(E::DerivativeGroupQuadsKHR), &[KhrComputeShaderDerivatives]),
        ("derivative_group_linearKHR", mode(E::DerivativeGroupLinearKHR), &[KhrComputeShaderDerivatives]),
        ("primitive_culling", Layout::Mode(Mode::PrimitiveCulling), &[ExtRayFlagsPrimitiveCulling]),
    ]
};

/// How GLSL says an execution mode.
pub(crate) struct ModeQualifier {
    pub name: &'static str,
    pub is_output: bool,
    /// SPIR-V lets either tessellation stage say what GLSL wants in one of them.
    pub is_own: bool,
    pub needs: Extensions,
}

pub(crate) fn mode_qualifier(stage: Stage, mode: ExecutionMode) -> Option<ModeQualifier> {
    let is_tessellation = matches!(stage, Stage::TessellationControl | Stage::TessellationEvaluation);
    let is_own = !is_tessellation || (stage == Stage::TessellationControl) == (mode == ExecutionMode::OutputVertices);
    let stage = if is_tessellation { Stage::TessellationEvaluation } else { stage };
    let is_output = |layout| match (layout, mode) {
        (Layout::Mode(Mode::Execution(own)), _) => (own == mode).then_some(false),
        (Layout::Mode(Mode::Primitive(primitive)), _) => {
            [(Storage::In, false), (Storage::Out, true)].into_iter().find_map(|(storage, is_output)| {
                (primitive_mode(stage, storage, primitive) == Some(mode)).then_some(is_output)
            })
        }
        (Layout::Count(Count::Vertices), ExecutionMode::OutputVertices) => is_tessellation.then_some(true),
        (Layout::Count(Count::MaxVertices), ExecutionMode::OutputVertices) => (!is_tessellation).then_some(true),
        (Layout::Count(Count::MaxPrimitives), ExecutionMode::OutputPrimitivesEXT) => Some(true),
        (Layout::Count(Count::Invocations), ExecutionMode::Invocations) => Some(false),
        _ => None,
    };
    LAYOUTS.iter().find_map(|&(name, layout, needs)| {
        Some(ModeQualifier { name, is_output: is_output(layout)?, is_own, needs: Extensions::of(needs) })
    })
}

/// In the order of SPIR-V's image formats, from 1.
pub(crate) const FORMATS: [&str; 41] = [
    "rgba32f",
    "rgba16f",
    "r32f",
    "rgba8",
    "rgba8_snorm",
    "rg32f",
    "rg16f",
    "r11f_g11f_b10f",
    "r16f",
    "rgba16",
    "rgb10_a2",
    "rg16",
    "rg8",
    "r16",
    "r8",
    "rgba16_snorm",
    "rg16_snorm",
    "rg8_snorm",
    "r16_snorm",
    "r8_snorm",
    "rgba32i",
    "rgba16i",
    "rgba8i",
    "r32i",
    "rg32i",
    "rg16i",
    "rg8i",
    "r16i",
    "r8i",
    "rgba32ui",
    "rgba16ui",
    "rgba8ui",
    "r32ui",
    "rgb10_a2ui",
    "rg32ui",
    "rg16ui",
    "rg8ui",
    "r16ui",
    "r8ui",
    "r64ui",
    "r64i",
];

pub(crate) fn format_name(format: ImageFormat) -> Option<&'static str> {
    FORMATS.get((format as usize).checked_sub(1)?).copied()
}

impl Checker<'_> {
    pub fn add_storage(&mut self, qualifiers: &mut Qualifiers, storage: Storage, span: Span) {
        if matches!(storage, Storage::Attribute | Storage::Varying)
            && (self.version.is_es() || self.version.number >= 420)
        {
            self.error(span, "`attribute` and `varying` are no longer part of GLSL").help("write `in` or `out`");
        }
        qualifiers.storage = Some(match (qualifiers.storage, storage) {
            (None, Storage::Varying) if self.stage != Stage::Fragment => Storage::Out,
            (None, Storage::Attribute | Storage::Varying) => Storage::In,
            (None, storage) => storage,
            (Some(Storage::In), Storage::Out) | (Some(Storage::Out), Storage::In) => Storage::InOut,
            (Some(first), _) => {
                self.error(span, "a declaration takes one storage qualifier");
                first
            }
        });
    }

    pub fn add_flag(&mut self, qualifiers: &mut Qualifiers, flag: Flags, name: Symbol, span: Span) {
        let flags = &mut qualifiers.decorations.flags;
        let rivals = [Flags::INTERPOLATION, Flags::AUXILIARY].into_iter().find(|group| group.contains(flag));
        if flags.intersects(rivals.unwrap_or(flag)) {
            self.error(span, format!("`{}` repeats or contradicts an earlier qualifier", self.text(name)));
        }
        *flags |= flag;
        self.interface.any_precise |= flag == Flags::PRECISE;
        self.tree.nonuniform |= flag == Flags::NONUNIFORM;
        self.module.vulkan_memory_model |=
            (Flags::ANY_COHERENT - Flags::COHERENT).union(Flags::NONPRIVATE).contains(flag);
    }

    pub fn add_layout(&mut self, qualifiers: &mut Qualifiers, name: Symbol, value: Option<NodeId>, span: Span) {
        let text = self.names.text(name);
        let Some(&(text, layout, needs)) = LAYOUTS.iter().find(|row| row.0.eq_ignore_ascii_case(text)) else {
            return self.add_format(qualifiers, name, span);
        };
        self.require(Extensions::of(needs), span, || format!("`{text}`"));
        match (layout, value) {
            (Layout::Number(number, limit), Some(value)) => {
                let value = self.layout_value(text, value, limit);
                if matches!(number, Number::Align | Number::ReferenceAlign) && !value.is_power_of_two() {
                    self.error(span, format!("`{text}` must be a power of two"));
                    return;
                }
                qualifiers.decorations.set(number, value);
            }
            (Layout::Count(count), Some(value)) => {
                qualifiers.modes.push((Mode::Count(count, self.layout_value(text, value, NO_LIMIT)), name, span));
            }
            (Layout::Number(..) | Layout::Count(_), None) => {
                self.error(span, format!("`{text}` needs a value, as in `{text} = 1`"));
            }
            (_, Some(_)) => {
                self.error(span, format!("`{text}` takes no value"));
            }
            (Layout::Flag(flag), None) => {
                if Flags::MAJORNESS.contains(flag) {
                    qualifiers.decorations.flags -= Flags::MAJORNESS;
                }
                qualifiers.decorations.flags |= flag;
            }
            (Layout::Packing(packing), None) => qualifiers.packing = Some(packing),
            (Layout::Mode(mode), None) => qualifiers.modes.push((mode, name, span)),
        }
    }

    /// After an error, 1: it is valid for every qualifier, so that no more errors follow.
    fn layout_value(&mut self, text: &str, node: NodeId, limit: u32) -> u32 {
        let message = match self.as_integer(node).filter(|_| self.ty(node).is_integer_scalar()) {
            Some(value) if (0..limit.into()).contains(&value) => return value as u32,
            Some(value) => format!("`{text}` must be from 0 to {}, but this is {value}", limit - 1),
            None if self.ty(node) == Type::ERROR => return 1,
            None if self.as_constant(node).is_some() && self.ty(node).is_integer_scalar() => {
                format!("`{text}` cannot depend on a specialization constant")
            }
            None => format!("`{text}` must be a constant integer"),
        };
        self.error(self.span(node), message);
        1
    }

    fn add_format(&mut self, qualifiers: &mut Qualifiers, name: Symbol, span: Span) {
        let text = self.names.text(name);
        if let Some(index) = FORMATS.iter().position(|format| format.eq_ignore_ascii_case(text)) {
            qualifiers.format = ImageFormat::from_u32(index as u32 + 1);
        } else if matches!(text, "shared" | "packed" | "pixel_center_integer") {
            self.reports.error(span, format!("Vulkan has no `{text}` layout"));
        } else {
            let report = self.reports.error(span, format!("there is no layout qualifier named `{text}`"));
            if let Some(nearest) = nearest(text, LAYOUTS.iter().map(|row| row.0).chain(FORMATS)) {
                report.help(format!("did you mean `{nearest}`?"));
            }
        }
    }

    /// An image type, or an array of one, with the format that the qualifiers give it.
    pub(super) fn with_format(&mut self, ty: Type, qualifiers: &Qualifiers) -> Type {
        let Some((format, name)) = qualifiers.format.and_then(|format| Some((format, format_name(format)?))) else {
            return ty;
        };
        let scalar = match name {
            "r64ui" => Scalar::U64,
            "r64i" => Scalar::I64,
            _ if name.ends_with("ui") => Scalar::U32,
            _ if name.ends_with('i') => Scalar::I32,
            _ => Scalar::F32,
        };
        match self.module.types.as_image(self.module.types.innermost(ty)) {
            Some(image)
                if image.class == ImageClass::Storage
                    && image.dimension != Dimension::Subpass
                    && image.scalar == scalar =>
            {
                let image = self.module.types.intern(TypeKind::Image(ImageType { format, ..image }));
                self.module.types.with_innermost(ty, image)
            }
            _ if ty == Type::ERROR => ty,
            _ => {
                self.error(qualifiers.span, format!("the format `{name}` does not fit `{}`", self.type_name(ty)));
                ty
            }
        }
    }
}
