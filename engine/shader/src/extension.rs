//! The GLSL extensions that the compiler knows.

use crate::reflect::Scalar;

macro_rules! extensions {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Extension {
            $($variant,)*
        }

        impl Extension {
            pub const ALL: &[Extension] = &[$(Extension::$variant,)*];

            pub fn from_name(name: &str) -> Option<Extension> {
                match name {
                    $($name => Some(Extension::$variant),)*
                    _ => None,
                }
            }

            pub fn name(self) -> &'static str {
                [$($name,)*][self as usize]
            }
        }
    };
}

extensions! {
    ArbComputeShader = "GL_ARB_compute_shader",
    ArbDerivativeControl = "GL_ARB_derivative_control",
    ArbDrawInstanced = "GL_ARB_draw_instanced",
    ArbEnhancedLayouts = "GL_ARB_enhanced_layouts",
    ArbExplicitAttribLocation = "GL_ARB_explicit_attrib_location",
    ArbExplicitUniformLocation = "GL_ARB_explicit_uniform_location",
    ArbFragmentCoordConventions = "GL_ARB_fragment_coord_conventions",
    ArbFragmentShaderInterlock = "GL_ARB_fragment_shader_interlock",
    ArbGpuShader5 = "GL_ARB_gpu_shader5",
    ArbGpuShaderFp64 = "GL_ARB_gpu_shader_fp64",
    ArbGpuShaderInt64 = "GL_ARB_gpu_shader_int64",
    ArbPostDepthCoverage = "GL_ARB_post_depth_coverage",
    ArbSampleShading = "GL_ARB_sample_shading",
    ArbSeparateShaderObjects = "GL_ARB_separate_shader_objects",
    ArbShaderBallot = "GL_ARB_shader_ballot",
    ArbShaderBitEncoding = "GL_ARB_shader_bit_encoding",
    ArbShaderDrawParameters = "GL_ARB_shader_draw_parameters",
    ArbShaderGroupVote = "GL_ARB_shader_group_vote",
    ArbShaderImageLoadStore = "GL_ARB_shader_image_load_store",
    ArbShaderImageSize = "GL_ARB_shader_image_size",
    ArbShaderStencilExport = "GL_ARB_shader_stencil_export",
    ArbShaderStorageBufferObject = "GL_ARB_shader_storage_buffer_object",
    ArbShaderTextureImageSamples = "GL_ARB_shader_texture_image_samples",
    ArbShaderTextureLod = "GL_ARB_shader_texture_lod",
    ArbShaderViewportLayerArray = "GL_ARB_shader_viewport_layer_array",
    ArbShadingLanguage420pack = "GL_ARB_shading_language_420pack",
    ArbShadingLanguagePacking = "GL_ARB_shading_language_packing",
    ArbSparseTexture2 = "GL_ARB_sparse_texture2",
    ArbSparseTextureClamp = "GL_ARB_sparse_texture_clamp",
    ArbTessellationShader = "GL_ARB_tessellation_shader",
    ArbTextureCubeMapArray = "GL_ARB_texture_cube_map_array",
    ArbTextureGather = "GL_ARB_texture_gather",
    ArbTextureMultisample = "GL_ARB_texture_multisample",
    ArbTextureQueryLod = "GL_ARB_texture_query_lod",
    ArbTextureRectangle = "GL_ARB_texture_rectangle",
    ArbUniformBufferObject = "GL_ARB_uniform_buffer_object",
    ArbVertexAttrib64bit = "GL_ARB_vertex_attrib_64bit",
    ArbViewportArray = "GL_ARB_viewport_array",
    ExtBufferReference = "GL_EXT_buffer_reference",
    ExtBufferReference2 = "GL_EXT_buffer_reference2",
    ExtBufferReferenceUvec2 = "GL_EXT_buffer_reference_uvec2",
    ExtControlFlowAttributes = "GL_EXT_control_flow_attributes",
    ExtDebugPrintf = "GL_EXT_debug_printf",
    ExtDemoteToHelperInvocation = "GL_EXT_demote_to_helper_invocation",
    ExtDeviceGroup = "GL_EXT_device_group",
    ExtFragmentShaderBarycentric = "GL_EXT_fragment_shader_barycentric",
    ExtFragmentShadingRate = "GL_EXT_fragment_shading_rate",
    ExtGeometryPointSize = "GL_EXT_geometry_point_size",
    ExtGeometryShader = "GL_EXT_geometry_shader",
    ExtGpuShader5 = "GL_EXT_gpu_shader5",
    ExtMeshShader = "GL_EXT_mesh_shader",
    ExtMultiview = "GL_EXT_multiview",
    ExtNonuniformQualifier = "GL_EXT_nonuniform_qualifier",
    ExtNullInitializer = "GL_EXT_null_initializer",
    ExtPostDepthCoverage = "GL_EXT_post_depth_coverage",
    ExtRayCullMask = "GL_EXT_ray_cull_mask",
    ExtRayFlagsPrimitiveCulling = "GL_EXT_ray_flags_primitive_culling",
    ExtRayQuery = "GL_EXT_ray_query",
    ExtRayTracing = "GL_EXT_ray_tracing",
    ExtRayTracingPositionFetch = "GL_EXT_ray_tracing_position_fetch",
    ExtSamplerlessTextureFunctions = "GL_EXT_samplerless_texture_functions",
    ExtScalarBlockLayout = "GL_EXT_scalar_block_layout",
    ExtShader16bitStorage = "GL_EXT_shader_16bit_storage",
    ExtShader8bitStorage = "GL_EXT_shader_8bit_storage",
    ExtShaderAtomicFloat = "GL_EXT_shader_atomic_float",
    ExtShaderAtomicInt64 = "GL_EXT_shader_atomic_int64",
    ExtShaderExplicitArithmeticTypes = "GL_EXT_shader_explicit_arithmetic_types",
    ExtShaderExplicitArithmeticTypesFloat16 = "GL_EXT_shader_explicit_arithmetic_types_float16",
    ExtShaderExplicitArithmeticTypesFloat32 = "GL_EXT_shader_explicit_arithmetic_types_float32",
    ExtShaderExplicitArithmeticTypesFloat64 = "GL_EXT_shader_explicit_arithmetic_types_float64",
    ExtShaderExplicitArithmeticTypesInt16 = "GL_EXT_shader_explicit_arithmetic_types_int16",
    ExtShaderExplicitArithmeticTypesInt32 = "GL_EXT_shader_explicit_arithmetic_types_int32",
    ExtShaderExplicitArithmeticTypesInt64 = "GL_EXT_shader_explicit_arithmetic_types_int64",
    ExtShaderExplicitArithmeticTypesInt8 = "GL_EXT_shader_explicit_arithmetic_types_int8",
    ExtShaderImageInt64 = "GL_EXT_shader_image_int64",
    ExtShaderImageLoadFormatted = "GL_EXT_shader_image_load_formatted",
    ExtShaderImplicitConversions = "GL_EXT_shader_implicit_conversions",
    ExtShaderIoBlocks = "GL_EXT_shader_io_blocks",
    ExtShaderNonConstantGlobalInitializers = "GL_EXT_shader_non_constant_global_initializers",
    ExtShaderSubgroupExtendedTypesFloat16 = "GL_EXT_shader_subgroup_extended_types_float16",
    ExtShaderSubgroupExtendedTypesInt16 = "GL_EXT_shader_subgroup_extended_types_int16",
    ExtShaderSubgroupExtendedTypesInt64 = "GL_EXT_shader_subgroup_extended_types_int64",
    ExtShaderSubgroupExtendedTypesInt8 = "GL_EXT_shader_subgroup_extended_types_int8",
    ExtTerminateInvocation = "GL_EXT_terminate_invocation",
    ExtTessellationPointSize = "GL_EXT_tessellation_point_size",
    ExtTessellationShader = "GL_EXT_tessellation_shader",
    ExtTextureBuffer = "GL_EXT_texture_buffer",
    ExtTextureCubeMapArray = "GL_EXT_texture_cube_map_array",
    ExtTextureShadowLod = "GL_EXT_texture_shadow_lod",
    GoogleCppStyleLineDirective = "GL_GOOGLE_cpp_style_line_directive",
    GoogleIncludeDirective = "GL_GOOGLE_include_directive",
    KhrComputeShaderDerivatives = "GL_KHR_compute_shader_derivatives",
    KhrMemoryScopeSemantics = "GL_KHR_memory_scope_semantics",
    KhrShaderSubgroupArithmetic = "GL_KHR_shader_subgroup_arithmetic",
    KhrShaderSubgroupBallot = "GL_KHR_shader_subgroup_ballot",
    KhrShaderSubgroupBasic = "GL_KHR_shader_subgroup_basic",
    KhrShaderSubgroupClustered = "GL_KHR_shader_subgroup_clustered",
    KhrShaderSubgroupQuad = "GL_KHR_shader_subgroup_quad",
    KhrShaderSubgroupRotate = "GL_KHR_shader_subgroup_rotate",
    KhrShaderSubgroupShuffle = "GL_KHR_shader_subgroup_shuffle",
    KhrShaderSubgroupShuffleRelative = "GL_KHR_shader_subgroup_shuffle_relative",
    KhrShaderSubgroupVote = "GL_KHR_shader_subgroup_vote",
    OesGeometryPointSize = "GL_OES_geometry_point_size",
    OesGeometryShader = "GL_OES_geometry_shader",
    OesGpuShader5 = "GL_OES_gpu_shader5",
    OesSampleVariables = "GL_OES_sample_variables",
    OesShaderImageAtomic = "GL_OES_shader_image_atomic",
    OesShaderIoBlocks = "GL_OES_shader_io_blocks",
    OesShaderMultisampleInterpolation = "GL_OES_shader_multisample_interpolation",
    OesStandardDerivatives = "GL_OES_standard_derivatives",
    OesTessellationPointSize = "GL_OES_tessellation_point_size",
    OesTessellationShader = "GL_OES_tessellation_shader",
    OesTextureBuffer = "GL_OES_texture_buffer",
    OesTextureCubeMapArray = "GL_OES_texture_cube_map_array",
    OesTextureStorageMultisample2dArray = "GL_OES_texture_storage_multisample_2d_array",
}

/// A set of extensions. As a requirement, any one of them is enough, and the empty set needs none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Extensions(u128);

impl Extensions {
    pub const NONE: Extensions = Extensions(0);

    pub const fn of(extensions: &[Extension]) -> Extensions {
        let (mut bits, mut index) = (0, 0);
        while index < extensions.len() {
            bits |= 1 << extensions[index] as u32;
            index += 1;
        }
        Extensions(bits)
    }

    pub const fn or(self, other: Extensions) -> Extensions {
        Extensions(self.0 | other.0)
    }

    pub fn without(self, other: Extensions) -> Extensions {
        Extensions(self.0 & !other.0)
    }

    /// These and all that come with them.
    pub fn with_implied(self) -> Extensions {
        Extension::ALL.iter().filter(|&&it| self.contains(it)).fold(self, |all, it| all.or(it.with_implied()))
    }

    pub fn contains(self, extension: Extension) -> bool {
        self.0 & 1 << extension as u32 != 0
    }

    pub fn allows(self, needs: Extensions) -> bool {
        needs.0 == 0 || self.0 & needs.0 != 0
    }

    /// The one to recommend: the table is in alphabetical order, which puts EXT and KHR after ARB.
    pub fn preferred(self) -> Option<Extension> {
        self.0.checked_ilog2().map(|index| Extension::ALL[index as usize])
    }

    /// What allows arithmetic on a type with a size in its name.
    pub const fn computing(scalar: Scalar) -> Extensions {
        use Extension::*;
        Extensions::of(match scalar {
            Scalar::Bool => &[],
            Scalar::I8 | Scalar::U8 => &[ExtShaderExplicitArithmeticTypesInt8],
            Scalar::I16 | Scalar::U16 => &[ExtShaderExplicitArithmeticTypesInt16],
            Scalar::I32 | Scalar::U32 => &[ExtShaderExplicitArithmeticTypesInt32],
            Scalar::I64 | Scalar::U64 => &[ExtShaderExplicitArithmeticTypesInt64, ArbGpuShaderInt64],
            Scalar::F16 => &[ExtShaderExplicitArithmeticTypesFloat16],
            Scalar::F32 => &[ExtShaderExplicitArithmeticTypesFloat32],
            Scalar::F64 => &[ExtShaderExplicitArithmeticTypesFloat64],
        })
    }

    /// What allows naming it, if only for storage.
    pub const fn declaring(scalar: Scalar) -> Extensions {
        Extensions::computing(scalar).or(Extensions::of(match scalar.size() {
            1 => &[Extension::ExtShader8bitStorage],
            2 => &[Extension::ExtShader16bitStorage],
            _ => &[],
        }))
    }
}

impl Extension {
    /// This extension and those that come with it.
    pub fn with_implied(self) -> Extensions {
        let implied = match self {
            Extension::ExtShaderExplicitArithmeticTypes => {
                let each = Scalar::ALL.into_iter().map(Extensions::computing).fold(Extensions::NONE, Extensions::or);
                each.without(Extensions::of(&[Extension::ArbGpuShaderInt64]))
            }
            Extension::ExtBufferReference2 | Extension::ExtBufferReferenceUvec2 => {
                Extensions::of(&[Extension::ExtBufferReference])
            }
            Extension::ArbShaderBallot => Extensions::of(&[Extension::ArbGpuShaderInt64]),
            Extension::ExtShaderSubgroupExtendedTypesInt8 => Extensions::computing(Scalar::I8),
            Extension::ExtShaderSubgroupExtendedTypesInt16 => Extensions::computing(Scalar::I16),
            Extension::ExtShaderSubgroupExtendedTypesInt64 => Extensions::computing(Scalar::I64),
            Extension::ExtShaderSubgroupExtendedTypesFloat16 => Extensions::computing(Scalar::F16),
            _ if self.name().starts_with("GL_KHR_shader_subgroup") => {
                Extensions::of(&[Extension::KhrShaderSubgroupBasic])
            }
            _ => Extensions::NONE,
        };
        implied.or(Extensions::of(&[self]))
    }
}
