//! Which capabilities and SPIR-V extensions the module needs, from what it really contains.

use spirv::Capability::{self, *};
use spirv::{
    BuiltIn, ExecutionMode, GlslStd450Op as Std, GroupOperation, ImageFormat, ImageOperands, Op as Core, Scope,
    StorageClass,
};

use super::Emitter;
use crate::SpirvVersion::{self, V1_3, V1_5, V1_6};
use crate::Stage;
use crate::ir::{
    self, Flags, Function, Global, ImageClass, ImageType, Instruction, Length, Marks, Op, Role, Scalars, Type,
    TypeKind, Value, ValueKind,
};
use crate::reflect::{Dimension, Scalar};

/// The extension that brings a capability, and the version that made it core.
fn origin(capability: Capability) -> Option<(&'static str, Option<SpirvVersion>)> {
    Some(match capability {
        DrawParameters => ("SPV_KHR_shader_draw_parameters", Some(V1_3)),
        MultiView => ("SPV_KHR_multiview", Some(V1_3)),
        DeviceGroup => ("SPV_KHR_device_group", Some(V1_3)),
        StorageBuffer16BitAccess
        | UniformAndStorageBuffer16BitAccess
        | StoragePushConstant16
        | StorageInputOutput16 => ("SPV_KHR_16bit_storage", Some(V1_3)),
        StorageBuffer8BitAccess | UniformAndStorageBuffer8BitAccess | StoragePushConstant8 => {
            ("SPV_KHR_8bit_storage", Some(V1_5))
        }
        PhysicalStorageBufferAddresses => ("SPV_KHR_physical_storage_buffer", Some(V1_5)),
        VulkanMemoryModel | VulkanMemoryModelDeviceScope => ("SPV_KHR_vulkan_memory_model", Some(V1_5)),
        _ if (ShaderNonUniform as u32..=StorageTexelBufferArrayNonUniformIndexing as u32)
            .contains(&(capability as u32)) =>
        {
            ("SPV_EXT_descriptor_indexing", Some(V1_5))
        }
        DemoteToHelperInvocation => ("SPV_EXT_demote_to_helper_invocation", Some(V1_6)),
        ShaderViewportIndexLayerEXT => ("SPV_EXT_shader_viewport_index_layer", None),
        SubgroupBallotKHR => ("SPV_KHR_shader_ballot", None),
        SubgroupVoteKHR => ("SPV_KHR_subgroup_vote", None),
        GroupNonUniformRotateKHR => ("SPV_KHR_subgroup_rotate", None),
        StencilExportEXT => ("SPV_EXT_shader_stencil_export", None),
        SampleMaskPostDepthCoverage => ("SPV_KHR_post_depth_coverage", None),
        FragmentShaderPixelInterlockEXT | FragmentShaderSampleInterlockEXT => {
            ("SPV_EXT_fragment_shader_interlock", None)
        }
        FragmentShadingRateKHR => ("SPV_KHR_fragment_shading_rate", None),
        FragmentBarycentricKHR => ("SPV_KHR_fragment_shader_barycentric", None),
        ComputeDerivativeGroupQuadsKHR | ComputeDerivativeGroupLinearKHR => {
            ("SPV_KHR_compute_shader_derivatives", None)
        }
        Int64ImageEXT => ("SPV_EXT_shader_image_int64", None),
        AtomicFloat32AddEXT | AtomicFloat64AddEXT => ("SPV_EXT_shader_atomic_float_add", None),
        MeshShadingEXT => ("SPV_EXT_mesh_shader", None),
        RayTracingKHR => ("SPV_KHR_ray_tracing", None),
        RayQueryKHR => ("SPV_KHR_ray_query", None),
        RayCullMaskKHR => ("SPV_KHR_ray_cull_mask", None),
        RayTracingPositionFetchKHR | RayQueryPositionFetchKHR => ("SPV_KHR_ray_tracing_position_fetch", None),
        _ => return None,
    })
}

/// A capability that not even an extension brings to this version.
pub(crate) fn too_new(capabilities: &[Capability], version: SpirvVersion) -> Option<Capability> {
    let is_recent = |it: &Capability| {
        matches!(it, VulkanMemoryModel | GroupNonUniformRotateKHR)
            || (GroupNonUniform as u32..=GroupNonUniformQuad as u32).contains(&(*it as u32))
    };
    capabilities.iter().copied().filter(|_| version < V1_3).find(is_recent)
}

/// For each group of small types: what computes with it, and what only stores it.
const SMALL_TYPES: [(Scalars, Capability, &[Capability]); 3] = {
    const HALVES: &[Capability] =
        &[StorageBuffer16BitAccess, UniformAndStorageBuffer16BitAccess, StoragePushConstant16, StorageInputOutput16];
    [
        (Scalars::BITS_8, Int8, &[StorageBuffer8BitAccess, UniformAndStorageBuffer8BitAccess, StoragePushConstant8]),
        (Scalars::of(&[Scalar::I16, Scalar::U16]), Int16, HALVES),
        (Scalars::only(Scalar::F16), Float16, HALVES),
    ]
};

impl Emitter<'_> {
    pub(super) fn require(&mut self, capability: Capability) {
        if !self.capabilities.contains(&capability) {
            self.capabilities.push(capability);
            if let Some((extension, core_since)) = origin(capability) {
                self.extension(extension, core_since);
            }
        }
    }

    pub(super) fn extension(&mut self, name: &'static str, core_since: Option<SpirvVersion>) {
        if core_since.is_none_or(|version| self.target < version) && !self.extensions.contains(&name) {
            self.extensions.push(name);
        }
    }

    pub(super) fn require_for_module(&mut self) {
        self.require(Shader);
        self.require(match self.module.stage {
            Stage::Vertex | Stage::Fragment | Stage::Compute => Shader,
            Stage::TessellationControl | Stage::TessellationEvaluation => Tessellation,
            Stage::Geometry => Geometry,
            Stage::Task | Stage::Mesh => MeshShadingEXT,
            _ => RayTracingKHR,
        });
        if self.module.vulkan_memory_model {
            self.require(VulkanMemoryModel);
        }
        if self.module.primitive_culling {
            self.require(if self.module.stage < Stage::RayGeneration { RayQueryKHR } else { RayTracingKHR });
            self.require(RayTraversalPrimitiveCullingKHR);
        }
        for &(mode, _) in &self.module.modes {
            self.require(match mode {
                ExecutionMode::Xfb => TransformFeedback,
                ExecutionMode::PostDepthCoverage => SampleMaskPostDepthCoverage,
                ExecutionMode::StencilRefReplacingEXT => StencilExportEXT,
                ExecutionMode::PixelInterlockOrderedEXT | ExecutionMode::PixelInterlockUnorderedEXT => {
                    FragmentShaderPixelInterlockEXT
                }
                ExecutionMode::SampleInterlockOrderedEXT | ExecutionMode::SampleInterlockUnorderedEXT => {
                    FragmentShaderSampleInterlockEXT
                }
                ExecutionMode::DerivativeGroupQuadsKHR => ComputeDerivativeGroupQuadsKHR,
                ExecutionMode::DerivativeGroupLinearKHR => ComputeDerivativeGroupLinearKHR,
                _ => Shader,
            });
        }
    }

    pub(super) fn require_arithmetic(&mut self, scalars: Scalars) {
        let wide = [(Scalars::of(&[Scalar::I64, Scalar::U64]), Int64), (Scalars::only(Scalar::F64), Float64)];
        for (group, capability) in SMALL_TYPES.into_iter().map(|row| (row.0, row.1)).chain(wide) {
            if scalars.meets(group) {
                self.require(capability);
            }
        }
    }

    /// For a value that is more than passing between memory and a conversion.
    #[inline]
    pub(super) fn require_for_value(&mut self, ty: Type) {
        if self.small_types != Scalars::NONE {
            self.require_arithmetic(self.module.types.contents(ty).scalars);
        }
    }

    /// A small type cannot even be declared without some capability.
    pub(super) fn require_for_small_types(&mut self) {
        for (scalars, arithmetic, storage) in SMALL_TYPES {
            if self.small_types.meets(scalars)
                && !storage.iter().any(|capability| self.capabilities.contains(capability))
            {
                self.require(arithmetic);
            }
        }
    }

    pub(super) fn computes_with(&self, scalars: Scalars) -> bool {
        SMALL_TYPES
            .iter()
            .all(|(group, arithmetic, _)| !scalars.meets(*group) || self.capabilities.contains(arithmetic))
    }

    pub(super) fn require_for_storage(&mut self, storage: StorageClass, ty: Type) {
        let scalars = self.module.types.contents(ty).scalars.and(Scalars::SMALL);
        if scalars == Scalars::NONE {
            return;
        }
        let is_buffer =
            self.module.types.as_block(ty).is_some_and(|block| self.module.types[block].role == Role::BufferBlock);
        let (bytes, halves) = match storage {
            StorageClass::ShaderRecordBufferKHR => return self.require_arithmetic(scalars),
            _ if is_buffer => (StorageBuffer8BitAccess, StorageBuffer16BitAccess),
            StorageClass::Uniform => (UniformAndStorageBuffer8BitAccess, UniformAndStorageBuffer16BitAccess),
            StorageClass::PushConstant => (StoragePushConstant8, StoragePushConstant16),
            StorageClass::Input | StorageClass::Output => (Int8, StorageInputOutput16),
            _ => return self.require_arithmetic(scalars),
        };
        for (group, capability) in [(Scalars::BITS_8, bytes), (Scalars::BITS_16, halves)] {
            if scalars.meets(group) {
                self.require(capability);
            }
        }
    }

    pub(super) fn require_for_global(&mut self, global: &Global) {
        self.require_for_storage(global.storage, global.ty);
        if global.storage == StorageClass::StorageBuffer {
            self.extension("SPV_KHR_storage_buffer_storage_class", Some(V1_3));
        }
        if matches!(self.module.types.as_array(global.ty), Some((_, Length::Unsized))) {
            self.require(RuntimeDescriptorArray);
        }
        if let Some(builtin) = global.decorations.builtin {
            self.require_for_builtin(builtin, true);
        }
    }

    pub(super) fn require_for_flags(&mut self, flags: Flags) {
        for (flag, capability) in [
            (Flags::SAMPLE, SampleRateShading),
            (Flags::PER_PRIMITIVE, MeshShadingEXT),
            (Flags::PER_VERTEX, FragmentBarycentricKHR),
        ] {
            if flags.contains(flag) {
                self.require(capability);
            }
        }
    }

    /// The members of `gl_PerVertex` may be declared without their capabilities.
    pub(super) fn require_for_builtin(&mut self, builtin: BuiltIn, used: bool) {
        let stage = self.module.stage;
        let is_early = matches!(stage, Stage::Vertex | Stage::TessellationEvaluation);
        let has_groups = self.target >= V1_3;
        self.require(match builtin {
            BuiltIn::ClipDistance if used => ClipDistance,
            BuiltIn::CullDistance if used => CullDistance,
            BuiltIn::PointSize if used && stage == Stage::Geometry => GeometryPointSize,
            BuiltIn::PointSize
                if used && matches!(stage, Stage::TessellationControl | Stage::TessellationEvaluation) =>
            {
                TessellationPointSize
            }
            BuiltIn::Layer | BuiltIn::ViewportIndex if is_early && self.target < V1_5 => ShaderViewportIndexLayerEXT,
            BuiltIn::Layer if is_early => ShaderLayer,
            BuiltIn::ViewportIndex if is_early => ShaderViewportIndex,
            BuiltIn::ViewportIndex if stage != Stage::Mesh => MultiViewport,
            BuiltIn::Layer | BuiltIn::PrimitiveId if stage == Stage::Fragment => Geometry,
            BuiltIn::SampleId | BuiltIn::SamplePosition => SampleRateShading,
            BuiltIn::BaseVertex | BuiltIn::BaseInstance => DrawParameters,
            BuiltIn::DrawIndex if stage == Stage::Vertex => DrawParameters,
            BuiltIn::ViewIndex => MultiView,
            BuiltIn::DeviceIndex => DeviceGroup,
            BuiltIn::FragStencilRefEXT => StencilExportEXT,
            BuiltIn::ShadingRateKHR | BuiltIn::PrimitiveShadingRateKHR => FragmentShadingRateKHR,
            BuiltIn::BaryCoordKHR | BuiltIn::BaryCoordNoPerspKHR => FragmentBarycentricKHR,
            BuiltIn::NumSubgroups | BuiltIn::SubgroupId => GroupNonUniform,
            BuiltIn::SubgroupSize | BuiltIn::SubgroupLocalInvocationId => {
                if has_groups {
                    GroupNonUniform
                } else {
                    SubgroupBallotKHR
                }
            }
            BuiltIn::SubgroupEqMask
            | BuiltIn::SubgroupGeMask
            | BuiltIn::SubgroupGtMask
            | BuiltIn::SubgroupLeMask
            | BuiltIn::SubgroupLtMask => {
                if has_groups {
                    GroupNonUniformBallot
                } else {
                    SubgroupBallotKHR
                }
            }
            BuiltIn::CullMaskKHR => RayCullMaskKHR,
            BuiltIn::HitTriangleVertexPositionsKHR => RayTracingPositionFetchKHR,
            _ => Shader,
        });
    }

    pub(super) fn require_for_image(&mut self, image: ImageType) {
        use ImageFormat::*;
        let is_storage = image.class == ImageClass::Storage;
        let choices = match image.dimension {
            Dimension::D1 => [Sampled1D, Image1D],
            Dimension::Rectangle => [SampledRect, ImageRect],
            Dimension::Buffer => [SampledBuffer, ImageBuffer],
            Dimension::Cube if image.arrayed => [SampledCubeArray, ImageCubeArray],
            Dimension::Subpass => [InputAttachment; 2],
            Dimension::D2 if image.multisampled => [Shader, StorageImageMultisample],
            _ => [Shader; 2],
        };
        self.require(choices[usize::from(is_storage)]);
        if is_storage && image.multisampled && image.arrayed {
            self.require(ImageMSArray);
        }
        self.require(match image.format {
            _ if image.scalar.size() == 8 => Int64ImageEXT,
            Unknown | Rgba32f | Rgba16f | R32f | Rgba8 | Rgba8Snorm | Rgba32i | Rgba16i | Rgba8i | R32i | Rgba32ui
            | Rgba16ui | Rgba8ui | R32ui => Shader,
            _ => StorageImageExtendedFormats,
        });
    }

    #[inline]
    pub(super) fn require_for_instruction(
        &mut self,
        function: &Function,
        instruction: &Instruction,
        operands: &[Value],
    ) {
        if self.small_types != Scalars::NONE {
            self.require_for_small_operands(function, instruction, operands);
        }
        match instruction.op {
            // From conversions to bit counts, nothing needs a capability.
            Op::Core(op) if (Core::ConvertFToU as u32..=Core::BitCount as u32).contains(&(op as u32)) => {}
            Op::Core(op) => self.require_for_core(function, op, instruction, operands),
            Op::Std(Std::InterpolateAtCentroid | Std::InterpolateAtSample | Std::InterpolateAtOffset) => {
                self.require(InterpolationFunction)
            }
            _ => {}
        }
    }

    fn require_for_small_operands(&mut self, function: &Function, instruction: &Instruction, operands: &[Value]) {
        let only_moves = matches!(
            instruction.op,
            Op::Core(Core::Load | Core::Store | Core::CopyObject | Core::FConvert | Core::SConvert | Core::UConvert)
        );
        let values = operands.iter().filter(|operand| operand.instruction().is_some());
        for ty in values.map(|&operand| self.module.type_of(function, operand)).chain([instruction.ty]) {
            if !(only_moves && ty.is_numeric()) {
                self.require_for_value(ty);
            }
        }
    }

    fn require_for_core(&mut self, function: &Function, op: Core, instruction: &Instruction, operands: &[Value]) {
        let between = |first: Core, last: Core| (first as u32..=last as u32).contains(&(op as u32));
        let capability = match op {
            Core::AccessChain => return self.require_for_indexing(function, instruction, operands),
            Core::Load | Core::Store => {
                return self.require_for_scopes(&operands[1 + usize::from(op == Core::Store)..]);
            }
            Core::ControlBarrier => return self.require_for_scopes(&operands[1..2]),
            Core::MemoryBarrier => return self.require_for_scopes(&operands[..1]),
            _ if between(Core::ImageSampleImplicitLod, Core::ImageWrite) && op != Core::Image => {
                return self.require_for_texels(function, op, operands);
            }
            _ if between(Core::ImageSparseSampleImplicitLod, Core::ImageSparseDrefGather)
                || op == Core::ImageSparseRead =>
            {
                self.require_for_texels(function, op, operands);
                SparseResidency
            }
            Core::ImageSparseTexelsResident => SparseResidency,
            _ if between(Core::ImageQuerySizeLod, Core::ImageQuerySamples) => ImageQuery,
            _ if between(Core::DPdxFine, Core::FwidthCoarse) => DerivativeControl,
            Core::EmitStreamVertex | Core::EndStreamPrimitive => GeometryStreams,
            _ if between(Core::AtomicLoad, Core::AtomicXor) || op == Core::AtomicFAddEXT => {
                self.require_for_scopes(&operands[1..2]);
                match (op, self.module.pointer_of(function, operands[0]).and_then(|pointer| pointer.1.scalar())) {
                    (Core::AtomicFAddEXT, Some(Scalar::F64)) => AtomicFloat64AddEXT,
                    (Core::AtomicFAddEXT, _) => AtomicFloat32AddEXT,
                    (_, Some(Scalar::I64 | Scalar::U64)) => Int64Atomics,
                    _ => return,
                }
            }
            Core::GroupNonUniformElect => GroupNonUniform,
            _ if between(Core::GroupNonUniformAll, Core::GroupNonUniformAllEqual) => GroupNonUniformVote,
            _ if between(Core::GroupNonUniformBroadcast, Core::GroupNonUniformBallotFindMSB) => GroupNonUniformBallot,
            Core::GroupNonUniformShuffle | Core::GroupNonUniformShuffleXor => GroupNonUniformShuffle,
            Core::GroupNonUniformShuffleUp | Core::GroupNonUniformShuffleDown => GroupNonUniformShuffleRelative,
            _ if between(Core::GroupNonUniformIAdd, Core::GroupNonUniformLogicalXor) => {
                if operands[1].payload() == GroupOperation::ClusteredReduce as u32 {
                    GroupNonUniformClustered
                } else {
                    GroupNonUniformArithmetic
                }
            }
            Core::GroupNonUniformQuadBroadcast | Core::GroupNonUniformQuadSwap => GroupNonUniformQuad,
            Core::GroupNonUniformRotateKHR => GroupNonUniformRotateKHR,
            Core::SubgroupBallotKHR | Core::SubgroupFirstInvocationKHR | Core::SubgroupReadInvocationKHR => {
                SubgroupBallotKHR
            }
            Core::SubgroupAllKHR | Core::SubgroupAnyKHR | Core::SubgroupAllEqualKHR => SubgroupVoteKHR,
            Core::DemoteToHelperInvocation => DemoteToHelperInvocation,
            Core::IsHelperInvocationEXT => {
                self.extension("SPV_EXT_demote_to_helper_invocation", None);
                DemoteToHelperInvocation
            }
            Core::TerminateInvocation => return self.extension("SPV_KHR_terminate_invocation", Some(V1_6)),
            Core::RayQueryGetIntersectionTriangleVertexPositionsKHR => RayQueryPositionFetchKHR,
            _ => return,
        };
        self.require(capability);
    }

    /// The constants among `operands` are scopes.
    fn require_for_scopes(&mut self, operands: &[Value]) {
        let is_device = |operand: &Value| {
            operand.constant().and_then(|it| self.module.constants.bits(it)) == Some(Scope::Device as u64)
        };
        if self.module.vulkan_memory_model && operands.iter().any(is_device) {
            self.require(VulkanMemoryModelDeviceScope);
        }
    }

    fn require_for_texels(&mut self, function: &Function, op: Core, operands: &[Value]) {
        let mask = operands.iter().find(|operand| matches!(operand.kind(), ValueKind::Literal(_)));
        let mask = ImageOperands::from_bits_retain(mask.map_or(0, |mask| mask.payload()));
        if mask.intersects(ImageOperands::OFFSET | ImageOperands::CONST_OFFSETS) {
            self.require(ImageGatherExtended);
        }
        if mask.contains(ImageOperands::MIN_LOD) {
            self.require(MinLod);
        }
        if mask.intersects(ImageOperands::MAKE_TEXEL_AVAILABLE | ImageOperands::MAKE_TEXEL_VISIBLE) {
            self.require_for_scopes(&operands[operands.len() - 1..]);
        }
        let image = self.module.types.as_image(self.module.type_of(function, operands[0]));
        if image.is_some_and(|it| {
            it.class == ImageClass::Storage && it.format == ImageFormat::Unknown && it.dimension != Dimension::Subpass
        }) {
            self.require(if op == Core::ImageWrite {
                StorageImageWriteWithoutFormat
            } else {
                StorageImageReadWithoutFormat
            });
        }
    }

    /// For an index into an array of descriptors.
    fn require_for_indexing(&mut self, function: &Function, instruction: &Instruction, operands: &[Value]) {
        let (types, Some(index)) = (&self.module.types, operands[1].instruction()) else { return };
        let Some((storage, array)) = self.module.pointer_of(function, operands[0]) else { return };
        let Some((element, _)) = types.as_array(array) else { return };
        let [dynamic, nonuniform] = match types.kind(element) {
            _ if !matches!(
                storage,
                StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer
            ) =>
            {
                return;
            }
            TypeKind::Struct(block) if types[block].role == Role::BufferBlock => {
                [Shader, StorageBufferArrayNonUniformIndexing]
            }
            TypeKind::Struct(_) => [Shader, UniformBufferArrayNonUniformIndexing],
            TypeKind::Image(ir::ImageType { dimension, class, .. }) => {
                match (dimension, class == ImageClass::Storage) {
                    (Dimension::Subpass, _) => {
                        [InputAttachmentArrayDynamicIndexing, InputAttachmentArrayNonUniformIndexing]
                    }
                    (Dimension::Buffer, false) => {
                        [UniformTexelBufferArrayDynamicIndexing, UniformTexelBufferArrayNonUniformIndexing]
                    }
                    (Dimension::Buffer, true) => {
                        [StorageTexelBufferArrayDynamicIndexing, StorageTexelBufferArrayNonUniformIndexing]
                    }
                    (_, true) => [Shader, StorageImageArrayNonUniformIndexing],
                    (_, false) => [Shader, SampledImageArrayNonUniformIndexing],
                }
            }
            TypeKind::Sampler { .. } => [Shader, SampledImageArrayNonUniformIndexing],
            _ => return,
        };
        // Further indices of a block may be what makes the address vary.
        let marks = if operands.len() == 2 { instruction.marks } else { function.instructions[index].marks };
        self.require(if marks.contains(Marks::NONUNIFORM) { nonuniform } else { dynamic });
    }
}
