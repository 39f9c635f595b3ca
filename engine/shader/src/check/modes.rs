//! The layout qualifiers that speak of the whole shader.

use spirv::{BuiltIn, ExecutionMode, StorageClass};

use super::{Checker, Qualifiers, Storage};
use crate::Stage;
use crate::extension::Extension;
use crate::ir::{Constant, ConstantKind, Flags, Global, Number, Type, Value};
use crate::names::Symbol;
use crate::reflect::Scalar;
use crate::source::Span;
use crate::stage::Stages;
use crate::tree::NodeId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mode {
    Count(Count, u32),
    Primitive(Primitive),
    Execution(ExecutionMode),
    PrimitiveCulling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Count {
    LocalSizeX,
    LocalSizeY,
    LocalSizeZ,
    LocalSizeXId,
    LocalSizeYId,
    LocalSizeZId,
    MaxVertices,
    MaxPrimitives,
    Vertices,
    Invocations,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Primitive {
    Points,
    Lines,
    LinesAdjacency,
    Triangles,
    TrianglesAdjacency,
    LineStrip,
    TriangleStrip,
    Quads,
    Isolines,
}

#[derive(Default)]
pub(super) struct Modes {
    counts: [Option<u32>; Count::Invocations as usize + 1],
    input: Option<Primitive>,
    output: Option<Primitive>,
    /// Where a derivative was first taken outside a fragment shader.
    pub derivative: Option<Span>,
    pub interlock: bool,
    /// Where `gl_WorkGroupSize` was first read.
    size_read: Option<Span>,
}

const WORKGROUP_STAGES: Stages = Stages::of(&[Stage::Compute, Stage::Task, Stage::Mesh]);
const MAX_PATCH_VERTICES: u32 = 32;

/// Groups of modes of which a shader takes one. The first is the default.
pub(crate) const SPACINGS: &[ExecutionMode] =
    &[ExecutionMode::SpacingEqual, ExecutionMode::SpacingFractionalEven, ExecutionMode::SpacingFractionalOdd];
pub(crate) const ORDERS: &[ExecutionMode] = &[ExecutionMode::VertexOrderCcw, ExecutionMode::VertexOrderCw];
pub(crate) const DEPTHS: &[ExecutionMode] =
    &[ExecutionMode::DepthGreater, ExecutionMode::DepthLess, ExecutionMode::DepthUnchanged];
pub(crate) const DERIVATIVES: &[ExecutionMode] =
    &[ExecutionMode::DerivativeGroupQuadsKHR, ExecutionMode::DerivativeGroupLinearKHR];
pub(crate) const INTERLOCKS: &[ExecutionMode] = &[
    ExecutionMode::PixelInterlockOrderedEXT,
    ExecutionMode::PixelInterlockUnorderedEXT,
    ExecutionMode::SampleInterlockOrderedEXT,
    ExecutionMode::SampleInterlockUnorderedEXT,
];

pub(super) fn primitive_mode(stage: Stage, storage: Storage, primitive: Primitive) -> Option<ExecutionMode> {
    use {ExecutionMode as Mode, Primitive::*};
    Some(match (stage, storage, primitive) {
        (Stage::Geometry, Storage::In, Points) => Mode::InputPoints,
        (Stage::Geometry, Storage::In, Lines) => Mode::InputLines,
        (Stage::Geometry, Storage::In, LinesAdjacency) => Mode::InputLinesAdjacency,
        (Stage::Geometry, Storage::In, TrianglesAdjacency) => Mode::InputTrianglesAdjacency,
        (Stage::Geometry | Stage::TessellationEvaluation, Storage::In, Triangles) => Mode::Triangles,
        (Stage::TessellationEvaluation, Storage::In, Quads) => Mode::Quads,
        (Stage::TessellationEvaluation, Storage::In, Isolines) => Mode::Isolines,
        (Stage::Geometry | Stage::Mesh, Storage::Out, Points) => Mode::OutputPoints,
        (Stage::Geometry, Storage::Out, LineStrip) => Mode::OutputLineStrip,
        (Stage::Geometry, Storage::Out, TriangleStrip) => Mode::OutputTriangleStrip,
        (Stage::Mesh, Storage::Out, Lines) => Mode::OutputLinesEXT,
        (Stage::Mesh, Storage::Out, Triangles) => Mode::OutputTrianglesEXT,
        _ => return None,
    })
}

impl Checker<'_> {
    /// `layout(...) in;` and the like.
    pub fn standalone_qualifiers(&mut self, qualifiers: &Qualifiers) {
        self.declare_modes(qualifiers, None);
        let mut decorations = qualifiers.decorations;
        match qualifiers.storage {
            Some(storage @ (Storage::Uniform | Storage::Buffer)) => {
                let defaults = &mut self.interface.block_defaults[usize::from(storage == Storage::Buffer)];
                defaults.0 = qualifiers.packing.or(defaults.0);
                if decorations.flags.intersects(Flags::MAJORNESS) {
                    defaults.1 = decorations.flags.contains(Flags::ROW_MAJOR);
                }
            }
            Some(Storage::Out) => {
                self.interface.feedback.default_buffer = self.feedback_buffer(&mut decorations, qualifiers.span);
                self.interface.stream = decorations.take(Number::Stream);
                decorations.take(Number::XfbBuffer);
            }
            _ => {}
        }
        if decorations.has_numbers()
            || !self.memory.scopes.is_global()
            || !(decorations.flags - Flags::MAJORNESS).is_empty()
        {
            self.error(qualifiers.span, "these qualifiers need a variable or block to apply to");
        }
        for index in 0..self.interface.globals.len() {
            let (global, variable) = self.interface.globals[index];
            if self.reports.error_count() == 0 {
                self.size_per_vertex(global, variable);
            }
        }
    }

    /// Applies the qualifiers that speak of the whole shader. `subject` is the name that they were written on.
    pub(super) fn declare_modes(&mut self, qualifiers: &Qualifiers, subject: Option<Symbol>) {
        if self.is_module && !qualifiers.modes.is_empty() {
            self.error(qualifiers.span, "a module cannot set a stage's modes").help("move this to the shader");
            return;
        }
        for &(mode, name, span) in &qualifiers.modes {
            let wanted = match mode {
                Mode::Execution(mode) if mode == ExecutionMode::DepthReplacing || DEPTHS.contains(&mode) => {
                    Some("gl_FragDepth")
                }
                Mode::Execution(ExecutionMode::OriginUpperLeft) => Some("gl_FragCoord"),
                _ => None,
            };
            let message = if subject.map(|subject| self.names.text(subject)) != wanted {
                wanted.map_or("must stand alone, as in `layout(...) in;`".into(), |wanted| {
                    format!("applies only to `{wanted}`")
                })
            } else {
                match self.apply_mode(mode, qualifiers.storage) {
                    Ok(()) => continue,
                    Err(message) => message,
                }
            };
            self.error(span, format!("`{}` {message}", self.text(name)));
        }
    }

    fn apply_mode(&mut self, mode: Mode, storage: Option<Storage>) -> Result<(), String> {
        let stage = self.stage;
        let direction = if storage == Some(Storage::Out) { "outputs" } else { "inputs" };
        let misplaced = || format!("does not apply to the {direction} of {stage} shaders");
        let contradicts = || Err("contradicts an earlier layout".into());
        match mode {
            Mode::PrimitiveCulling => self.interface.primitive_culling = true,
            Mode::Primitive(primitive) => {
                let mode =
                    storage.and_then(|storage| primitive_mode(stage, storage, primitive)).ok_or_else(misplaced)?;
                let slot = if storage == Some(Storage::In) { &mut self.modes.input } else { &mut self.modes.output };
                if slot.replace(primitive).is_some_and(|earlier| earlier != primitive) {
                    return contradicts();
                }
                self.add_mode(mode);
            }
            Mode::Count(count, value) => {
                let (stages, wanted, least) = match count {
                    Count::LocalSizeX | Count::LocalSizeY | Count::LocalSizeZ => (WORKGROUP_STAGES, Storage::In, 1),
                    Count::LocalSizeXId | Count::LocalSizeYId | Count::LocalSizeZId => {
                        (WORKGROUP_STAGES, Storage::In, 0)
                    }
                    Count::MaxVertices => {
                        (Stages::of(&[Stage::Geometry, Stage::Mesh]), Storage::Out, u32::from(stage == Stage::Mesh))
                    }
                    Count::MaxPrimitives => (Stages::of(&[Stage::Mesh]), Storage::Out, 1),
                    Count::Vertices => (Stages::of(&[Stage::TessellationControl]), Storage::Out, 1),
                    Count::Invocations => (Stages::of(&[Stage::Geometry]), Storage::In, 1),
                };
                if !stages.contains(stage) || storage != Some(wanted) {
                    return Err(misplaced());
                }
                match self.modes.counts[count as usize].replace(value.max(least)) {
                    _ if value < least => return Err(format!("must be at least {least}")),
                    Some(earlier) if earlier != value => return contradicts(),
                    None if stages == WORKGROUP_STAGES && self.modes.size_read.is_some() => {
                        return Err("comes after `gl_WorkGroupSize` was read".into());
                    }
                    _ => {}
                }
            }
            Mode::Execution(mode) => {
                let rivals =
                    [SPACINGS, ORDERS, DEPTHS, DERIVATIVES, INTERLOCKS].into_iter().find(|group| group.contains(&mode));
                let stages = match rivals {
                    _ if mode == ExecutionMode::PointMode => Stages::of(&[Stage::TessellationEvaluation]),
                    Some(SPACINGS | ORDERS) => Stages::of(&[Stage::TessellationEvaluation]),
                    Some(DERIVATIVES) => WORKGROUP_STAGES,
                    _ => Stages::of(&[Stage::Fragment]),
                };
                let on_depth = mode == ExecutionMode::DepthReplacing || rivals == Some(DEPTHS);
                if !stages.contains(stage) || storage != Some(if on_depth { Storage::Out } else { Storage::In }) {
                    return Err(misplaced());
                }
                if rivals.unwrap_or(&[]).iter().any(|&rival| rival != mode && self.module.has_mode(rival)) {
                    return contradicts();
                }
                if mode == ExecutionMode::PostDepthCoverage && self.extensions.contains(Extension::ArbPostDepthCoverage)
                {
                    self.add_mode(ExecutionMode::EarlyFragmentTests);
                }
                self.add_mode(mode);
            }
        }
        Ok(())
    }

    pub(super) fn add_mode(&mut self, mode: ExecutionMode) {
        if !self.module.has_mode(mode) {
            self.module.modes.push((mode, None));
        }
    }

    /// How many elements a per-vertex array has, if the layout has said so.
    pub(super) fn vertex_count(&self, global: &Global) -> Option<u32> {
        use BuiltIn::{PrimitiveLineIndicesEXT, PrimitivePointIndicesEXT, PrimitiveTriangleIndicesEXT};
        let is_indices = matches!(
            global.decorations.builtin,
            Some(PrimitivePointIndicesEXT | PrimitiveLineIndicesEXT | PrimitiveTriangleIndicesEXT)
        );
        let count = match (self.stage, global.storage) {
            (Stage::Fragment, _) => return Some(3),
            (Stage::Geometry, _) => return self.modes.input.map(|primitive| [1, 2, 4, 3, 6][primitive as usize]),
            (_, StorageClass::Input) => return Some(MAX_PATCH_VERTICES),
            (Stage::Mesh, _) if is_indices || global.decorations.flags.contains(Flags::PER_PRIMITIVE) => {
                Count::MaxPrimitives
            }
            (Stage::Mesh, _) => Count::MaxVertices,
            _ => Count::Vertices,
        };
        self.modes.counts[count as usize]
    }

    /// The arguments of `SetMeshOutputsEXT`.
    pub(super) fn check_mesh_counts(&mut self, counts: &[NodeId]) {
        for (&node, (count, name)) in
            counts.iter().zip([(Count::MaxVertices, "max_vertices"), (Count::MaxPrimitives, "max_primitives")])
        {
            if let Some((given, most)) = self.as_integer(node).zip(self.modes.counts[count as usize])
                && given > most.into()
            {
                self.error(self.span(node), format!("{given} is more than `{name} = {most}`"));
            }
        }
    }

    fn workgroup_size(&mut self) -> Constant {
        let parts = [0, 1, 2].map(|axis| {
            let bits = self.modes.counts[axis].unwrap_or(1).into();
            let kind =
                self.modes.counts[axis + 3].map_or(ConstantKind::Scalar(bits), |id| ConstantKind::Specialization {
                    id,
                    bits: self.options.specialization(id).map_or(bits, |it| it.clamp(1, u32::MAX.into())),
                });
            Value::from(self.module.constants.leaf(Type::UINT, kind))
        });
        self.module.constants.composite(Type::vector(Scalar::U32, 3), &parts)
    }

    pub(super) fn workgroup_size_node(&mut self, name: Symbol, span: Span) -> NodeId {
        if !self.require_stage(WORKGROUP_STAGES, span, name) {
            return self.poison();
        }
        self.modes.size_read.get_or_insert(span);
        let size = self.workgroup_size();
        self.constant(size)
    }

    /// Adds the defaults, and reports what the stage must declare and has not.
    pub(super) fn finish_modes(&mut self) {
        let count = |checker: &Self, count: Count| checker.modes.counts[count as usize];
        let (input, output) = (self.modes.input.is_some(), self.modes.output.is_some());
        let has_vertices = count(self, Count::MaxVertices).or(count(self, Count::Vertices));
        let required: &[(bool, &str)] = match self.stage {
            Stage::TessellationControl => &[(has_vertices.is_some(), "layout(vertices = 3) out;")],
            Stage::TessellationEvaluation => &[(input, "layout(triangles) in;")],
            Stage::Geometry => &[
                (input, "layout(triangles) in;"),
                (output, "layout(triangle_strip) out;"),
                (has_vertices.is_some(), "layout(max_vertices = 3) out;"),
            ],
            Stage::Mesh => &[
                (output, "layout(triangles) out;"),
                (has_vertices.is_some(), "layout(max_vertices = 3) out;"),
                (count(self, Count::MaxPrimitives).is_some(), "layout(max_primitives = 1) out;"),
            ],
            _ => &[],
        };
        for (_, example) in required.iter().filter(|row| !row.0) {
            self.error(Span::NONE, format!("a {} shader needs a declaration like `{example}`", self.stage));
        }
        let invocations = (self.stage == Stage::Geometry).then(|| count(self, Count::Invocations).unwrap_or(1));
        let counted = [
            (ExecutionMode::Invocations, invocations),
            (ExecutionMode::OutputVertices, has_vertices),
            (ExecutionMode::OutputPrimitivesEXT, count(self, Count::MaxPrimitives)),
        ];
        self.module.modes.extend(counted.into_iter().filter(|mode| mode.1.is_some()));
        let is_evaluation = self.stage == Stage::TessellationEvaluation;
        for (group, wanted) in [(SPACINGS, is_evaluation), (ORDERS, is_evaluation), (INTERLOCKS, self.modes.interlock)]
        {
            if wanted && !group.iter().any(|&mode| self.module.has_mode(mode)) {
                self.add_mode(group[0]);
            }
        }
        if self.stage == Stage::Fragment {
            self.add_mode(ExecutionMode::OriginUpperLeft);
        }
        if self.interface.feedback.used {
            self.add_mode(ExecutionMode::Xfb);
        }
        if self.module.has_mode(ExecutionMode::PostDepthCoverage)
            && !self.module.has_mode(ExecutionMode::EarlyFragmentTests)
        {
            self.error(Span::NONE, "`post_depth_coverage` needs `layout(early_fragment_tests) in;`");
        }
        if WORKGROUP_STAGES.contains(self.stage) {
            self.finish_workgroup();
        }
    }

    fn finish_workgroup(&mut self) {
        self.module.workgroup_size = Some(self.workgroup_size());
        let [x, y, z] = [0, 1, 2].map(|axis| u64::from(self.modes.counts[axis].unwrap_or(1)));
        let specialized = self.modes.counts[3..6].iter().any(Option::is_some);
        let [quads, linear] = [0, 1].map(|index| self.module.has_mode(DERIVATIVES[index]));
        if !quads
            && !linear
            && (self.modes.derivative.is_some() || self.extensions.contains(Extension::KhrComputeShaderDerivatives))
        {
            let message =
                "derivatives here need `layout(derivative_group_quadsKHR) in;` or `derivative_group_linearKHR`";
            self.error(self.modes.derivative.unwrap_or(Span::NONE), message);
        } else if quads && !specialized && (x % 2 != 0 || y % 2 != 0) {
            self.error(Span::NONE, "`derivative_group_quadsKHR` needs an even width and height of the workgroup");
        } else if linear && !specialized && (x * y % 4) * z % 4 != 0 {
            self.error(Span::NONE, "`derivative_group_linearKHR` needs a workgroup whose size is a multiple of 4");
        }
    }
}
