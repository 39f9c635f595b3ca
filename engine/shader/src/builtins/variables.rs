//! The built-in variables and constants.

use spirv::BuiltIn::{self, *};

use crate::Stage::{self, *};
use crate::extension::Extension::{self, *};
use crate::extension::Extensions;
use crate::ir::Type;
use crate::reflect::Scalar;
use crate::stage::Stages;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub name: &'static str,
    pub builtin: BuiltIn,
    pub shape: Shape,
    pub output: bool,
    pub stages: Stages,
    pub needs: Extensions,
    /// The block that it is a member of.
    pub block: Option<Block>,
    pub view: View,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Plain(Type),
    Array(Type, u32),
    Unsized(Type),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Block {
    PerVertex,
    PerPrimitive,
}

/// How the name shows SPIR-V's variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum View {
    Whole,
    Transposed,
    /// The first two components, as one 64-bit mask.
    Mask,
}

const fn input(name: &'static str, builtin: BuiltIn, ty: Type, stages: &[Stage]) -> Variable {
    let stages = if stages.is_empty() { Stages::ALL } else { Stages::of(stages) };
    let shape = Shape::Plain(ty);
    Variable { name, builtin, shape, output: false, stages, needs: Extensions::NONE, block: None, view: View::Whole }
}

const fn output(name: &'static str, builtin: BuiltIn, ty: Type, stages: &[Stage]) -> Variable {
    Variable { output: true, ..input(name, builtin, ty, stages) }
}

const fn ray(name: &'static str, builtin: BuiltIn, ty: Type, stages: &[Stage]) -> Variable {
    input(name, builtin, ty, stages).needs(&[ExtRayTracing])
}

const fn mask(name: &'static str, builtin: BuiltIn) -> Variable {
    input(name, builtin, UVEC4, EVERY).needs(&[KhrShaderSubgroupBallot])
}

const fn wide_mask(name: &'static str, builtin: BuiltIn) -> Variable {
    input(name, builtin, UVEC4, EVERY).needs(&[ArbShaderBallot]).view(View::Mask)
}

impl Variable {
    const fn needs(self, extensions: &[Extension]) -> Variable {
        Variable { needs: Extensions::of(extensions), ..self }
    }

    /// An array of its type; with a length of 0, one without a size.
    const fn array(self, length: u32) -> Variable {
        let Shape::Plain(ty) = self.shape else { return self };
        Variable { shape: if length == 0 { Shape::Unsized(ty) } else { Shape::Array(ty, length) }, ..self }
    }

    const fn of(self, block: Block) -> Variable {
        Variable { block: Some(block), ..self }
    }

    const fn view(self, view: View) -> Variable {
        Variable { view, ..self }
    }
}

const BOOL: Type = Type::BOOL;
const INT: Type = Type::INT;
const UINT: Type = Type::UINT;
const FLOAT: Type = Type::FLOAT;
const VEC2: Type = Type::vector(Scalar::F32, 2);
const VEC3: Type = Type::vector(Scalar::F32, 3);
const VEC4: Type = Type::vector(Scalar::F32, 4);
const UVEC2: Type = Type::vector(Scalar::U32, 2);
const UVEC3: Type = Type::vector(Scalar::U32, 3);
const UVEC4: Type = Type::vector(Scalar::U32, 4);
const MAT4X3: Type = Type::matrix(Scalar::F32, 4, 3);

const EVERY: &[Stage] = &[];
const VERTEX_OUTPUT: &[Stage] = &[Vertex, TessellationControl, TessellationEvaluation, Geometry, Mesh];
const WORKGROUP: &[Stage] = &[Compute, Task, Mesh];
const TESSELLATION: &[Stage] = &[TessellationControl, TessellationEvaluation];
const GRAPHICS: &[Stage] = &[Vertex, TessellationControl, TessellationEvaluation, Geometry, Task, Mesh, Fragment];
const RAYS: &[Stage] = &[RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable];
const TRACED: &[Stage] = &[Intersection, AnyHit, ClosestHit, Miss];
const OBJECT: &[Stage] = &[Intersection, AnyHit, ClosestHit];
const HIT: &[Stage] = &[AnyHit, ClosestHit];
const LAYERED: &[Extension] = &[ArbShaderViewportLayerArray];

#[rustfmt::skip]
static VARIABLES: &[Variable] = &[
    output("gl_Position", Position, VEC4, VERTEX_OUTPUT).of(Block::PerVertex),
    output("gl_PointSize", PointSize, FLOAT, VERTEX_OUTPUT).of(Block::PerVertex),
    output("gl_ClipDistance", ClipDistance, FLOAT, VERTEX_OUTPUT).array(0).of(Block::PerVertex),
    output("gl_CullDistance", CullDistance, FLOAT, VERTEX_OUTPUT).array(0).of(Block::PerVertex),
    input("gl_VertexIndex", VertexIndex, INT, &[Vertex]),
    input("gl_InstanceIndex", InstanceIndex, INT, &[Vertex]),
    input("gl_BaseVertex", BaseVertex, INT, &[Vertex]),
    input("gl_BaseInstance", BaseInstance, INT, &[Vertex]),
    input("gl_DrawID", DrawIndex, INT, &[Vertex, Task, Mesh]),
    input("gl_BaseVertexARB", BaseVertex, INT, &[Vertex]).needs(&[ArbShaderDrawParameters]),
    input("gl_BaseInstanceARB", BaseInstance, INT, &[Vertex]).needs(&[ArbShaderDrawParameters]),
    input("gl_DrawIDARB", DrawIndex, INT, &[Vertex, Task, Mesh]).needs(&[ArbShaderDrawParameters]),

    input("gl_FragCoord", FragCoord, VEC4, &[Fragment]),
    input("gl_FrontFacing", FrontFacing, BOOL, &[Fragment]),
    input("gl_PointCoord", PointCoord, VEC2, &[Fragment]),
    input("gl_ClipDistance", ClipDistance, FLOAT, &[Fragment]).array(0),
    input("gl_CullDistance", CullDistance, FLOAT, &[Fragment]).array(0),
    input("gl_SampleID", SampleId, INT, &[Fragment]),
    input("gl_SamplePosition", SamplePosition, VEC2, &[Fragment]),
    input("gl_SampleMaskIn", SampleMask, INT, &[Fragment]).array(0),
    input("gl_HelperInvocation", HelperInvocation, BOOL, &[Fragment]),
    input("gl_Layer", Layer, INT, &[Fragment]),
    input("gl_ViewportIndex", ViewportIndex, INT, &[Fragment]),
    input("gl_ShadingRateEXT", ShadingRateKHR, INT, &[Fragment]).needs(&[ExtFragmentShadingRate]),
    input("gl_BaryCoordEXT", BaryCoordKHR, VEC3, &[Fragment]).needs(&[ExtFragmentShaderBarycentric]),
    input("gl_BaryCoordNoPerspEXT", BaryCoordNoPerspKHR, VEC3, &[Fragment]).needs(&[ExtFragmentShaderBarycentric]),
    output("gl_FragDepth", FragDepth, FLOAT, &[Fragment]),
    output("gl_SampleMask", SampleMask, INT, &[Fragment]).array(0),
    output("gl_FragStencilRefARB", FragStencilRefEXT, INT, &[Fragment]).needs(&[ArbShaderStencilExport]),

    input("gl_NumWorkGroups", NumWorkgroups, UVEC3, WORKGROUP),
    input("gl_WorkGroupID", WorkgroupId, UVEC3, WORKGROUP),
    input("gl_LocalInvocationID", LocalInvocationId, UVEC3, WORKGROUP),
    input("gl_GlobalInvocationID", GlobalInvocationId, UVEC3, WORKGROUP),
    input("gl_LocalInvocationIndex", LocalInvocationIndex, UINT, WORKGROUP),

    input("gl_PrimitiveID", PrimitiveId, INT, &[TessellationControl, TessellationEvaluation, Fragment, Intersection, AnyHit, ClosestHit]),
    input("gl_PrimitiveIDIn", PrimitiveId, INT, &[Geometry]),
    input("gl_InvocationID", InvocationId, INT, &[TessellationControl, Geometry]),
    input("gl_PatchVerticesIn", PatchVertices, INT, TESSELLATION),
    input("gl_TessCoord", TessCoord, VEC3, &[TessellationEvaluation]),
    input("gl_TessLevelOuter", TessLevelOuter, FLOAT, &[TessellationEvaluation]).array(4),
    input("gl_TessLevelInner", TessLevelInner, FLOAT, &[TessellationEvaluation]).array(2),
    output("gl_TessLevelOuter", TessLevelOuter, FLOAT, &[TessellationControl]).array(4),
    output("gl_TessLevelInner", TessLevelInner, FLOAT, &[TessellationControl]).array(2),
    output("gl_PrimitiveID", PrimitiveId, INT, &[Geometry]),
    output("gl_Layer", Layer, INT, &[Geometry]),
    output("gl_ViewportIndex", ViewportIndex, INT, &[Geometry]),
    output("gl_Layer", Layer, INT, &[Vertex, TessellationEvaluation]).needs(LAYERED),
    output("gl_ViewportIndex", ViewportIndex, INT, &[Vertex, TessellationEvaluation]).needs(LAYERED),
    output("gl_PrimitiveShadingRateEXT", PrimitiveShadingRateKHR, INT, &[Vertex, Geometry]).needs(&[ExtFragmentShadingRate]),
    input("gl_ViewIndex", ViewIndex, INT, GRAPHICS).needs(&[ExtMultiview]),
    input("gl_DeviceIndex", DeviceIndex, INT, EVERY).needs(&[ExtDeviceGroup]),

    output("gl_PrimitiveID", PrimitiveId, INT, &[Mesh]).of(Block::PerPrimitive),
    output("gl_Layer", Layer, INT, &[Mesh]).of(Block::PerPrimitive),
    output("gl_ViewportIndex", ViewportIndex, INT, &[Mesh]).of(Block::PerPrimitive),
    output("gl_CullPrimitiveEXT", CullPrimitiveEXT, BOOL, &[Mesh]).of(Block::PerPrimitive),
    output("gl_PrimitiveShadingRateEXT", PrimitiveShadingRateKHR, INT, &[Mesh]).of(Block::PerPrimitive).needs(&[ExtFragmentShadingRate]),
    output("gl_PrimitivePointIndicesEXT", PrimitivePointIndicesEXT, UINT, &[Mesh]).array(0),
    output("gl_PrimitiveLineIndicesEXT", PrimitiveLineIndicesEXT, UVEC2, &[Mesh]).array(0),
    output("gl_PrimitiveTriangleIndicesEXT", PrimitiveTriangleIndicesEXT, UVEC3, &[Mesh]).array(0),

    input("gl_NumSubgroups", NumSubgroups, UINT, WORKGROUP).needs(&[KhrShaderSubgroupBasic]),
    input("gl_SubgroupID", SubgroupId, UINT, WORKGROUP).needs(&[KhrShaderSubgroupBasic]),
    input("gl_SubgroupSize", SubgroupSize, UINT, EVERY).needs(&[KhrShaderSubgroupBasic]),
    input("gl_SubgroupInvocationID", SubgroupLocalInvocationId, UINT, EVERY).needs(&[KhrShaderSubgroupBasic]),
    input("gl_SubGroupSizeARB", SubgroupSize, UINT, EVERY).needs(&[ArbShaderBallot]),
    input("gl_SubGroupInvocationARB", SubgroupLocalInvocationId, UINT, EVERY).needs(&[ArbShaderBallot]),
    mask("gl_SubgroupEqMask", SubgroupEqMask), wide_mask("gl_SubGroupEqMaskARB", SubgroupEqMask),
    mask("gl_SubgroupGeMask", SubgroupGeMask), wide_mask("gl_SubGroupGeMaskARB", SubgroupGeMask),
    mask("gl_SubgroupGtMask", SubgroupGtMask), wide_mask("gl_SubGroupGtMaskARB", SubgroupGtMask),
    mask("gl_SubgroupLeMask", SubgroupLeMask), wide_mask("gl_SubGroupLeMaskARB", SubgroupLeMask),
    mask("gl_SubgroupLtMask", SubgroupLtMask), wide_mask("gl_SubGroupLtMaskARB", SubgroupLtMask),

    ray("gl_LaunchIDEXT", LaunchIdKHR, UVEC3, RAYS),
    ray("gl_LaunchSizeEXT", LaunchSizeKHR, UVEC3, RAYS),
    ray("gl_InstanceID", InstanceId, INT, OBJECT),
    ray("gl_InstanceCustomIndexEXT", InstanceCustomIndexKHR, INT, OBJECT),
    ray("gl_GeometryIndexEXT", RayGeometryIndexKHR, INT, OBJECT),
    ray("gl_WorldRayOriginEXT", WorldRayOriginKHR, VEC3, TRACED),
    ray("gl_WorldRayDirectionEXT", WorldRayDirectionKHR, VEC3, TRACED),
    ray("gl_ObjectRayOriginEXT", ObjectRayOriginKHR, VEC3, OBJECT),
    ray("gl_ObjectRayDirectionEXT", ObjectRayDirectionKHR, VEC3, OBJECT),
    ray("gl_RayTminEXT", RayTminKHR, FLOAT, TRACED),
    ray("gl_RayTmaxEXT", RayTmaxKHR, FLOAT, TRACED),
    ray("gl_HitTEXT", RayTmaxKHR, FLOAT, HIT),
    ray("gl_HitKindEXT", HitKindKHR, UINT, HIT),
    ray("gl_IncomingRayFlagsEXT", IncomingRayFlagsKHR, UINT, TRACED),
    ray("gl_ObjectToWorldEXT", ObjectToWorldKHR, MAT4X3, OBJECT),
    ray("gl_WorldToObjectEXT", WorldToObjectKHR, MAT4X3, OBJECT),
    ray("gl_ObjectToWorld3x4EXT", ObjectToWorldKHR, MAT4X3, OBJECT).view(View::Transposed),
    ray("gl_WorldToObject3x4EXT", WorldToObjectKHR, MAT4X3, OBJECT).view(View::Transposed),
    input("gl_CullMaskEXT", CullMaskKHR, UINT, TRACED).needs(&[ExtRayCullMask]),
    input("gl_HitTriangleVertexPositionsEXT", HitTriangleVertexPositionsKHR, VEC3, HIT).array(3).needs(&[ExtRayTracingPositionFetch]),
];

pub(crate) fn variables_named(name: &str) -> impl Iterator<Item = &'static Variable> {
    VARIABLES.iter().filter(move |variable| variable.name == name)
}

/// Those that show all of it as it is.
pub(crate) fn variables_for(builtin: BuiltIn) -> impl Iterator<Item = &'static Variable> {
    VARIABLES.iter().filter(move |variable| variable.builtin == builtin && variable.view == View::Whole)
}

pub(crate) fn members_of(block: Block) -> impl Iterator<Item = &'static Variable> {
    VARIABLES.iter().filter(move |variable| variable.block == Some(block))
}

pub(crate) fn variable_names(stage: Stage) -> impl Iterator<Item = &'static str> {
    VARIABLES.iter().filter(move |variable| variable.stages.contains(stage)).map(|variable| variable.name)
}

/// Constants that share a type and the extensions that they need; their names lack the `gl_`.
struct Constants(Scalar, &'static [Extension], &'static [(&'static str, &'static [u32])]);

/// The limits have the values that glslc assumes.
#[rustfmt::skip]
static CONSTANTS: &[Constants] = &[
    Constants(Scalar::I32, &[], &[
        ("MaxVertexAttribs", &[16]), ("MaxVertexUniformVectors", &[256]), ("MaxVertexUniformComponents", &[4096]),
        ("MaxVertexOutputComponents", &[64]), ("MaxVertexOutputVectors", &[16]), ("MaxVertexTextureImageUnits", &[16]),
        ("MaxVaryingComponents", &[60]), ("MaxVaryingVectors", &[15]), ("MaxVaryingFloats", &[60]),
        ("MaxGeometryInputComponents", &[64]), ("MaxGeometryOutputComponents", &[128]), ("MaxGeometryOutputVertices", &[256]),
        ("MaxGeometryTotalOutputComponents", &[1024]), ("MaxGeometryUniformComponents", &[512]),
        ("MaxGeometryTextureImageUnits", &[16]), ("MaxGeometryVaryingComponents", &[60]),
        ("MaxFragmentInputComponents", &[128]), ("MaxFragmentInputVectors", &[15]), ("MaxFragmentUniformVectors", &[256]),
        ("MaxFragmentUniformComponents", &[1024]), ("MaxCombinedTextureImageUnits", &[80]), ("MaxTextureImageUnits", &[16]),
        ("MaxImageUnits", &[8]), ("MaxImageSamples", &[0]), ("MaxCombinedImageUnitsAndFragmentOutputs", &[8]),
        ("MaxCombinedShaderOutputResources", &[8]), ("MaxVertexImageUniforms", &[0]), ("MaxTessControlImageUniforms", &[0]),
        ("MaxTessEvaluationImageUniforms", &[0]), ("MaxGeometryImageUniforms", &[0]), ("MaxFragmentImageUniforms", &[8]),
        ("MaxComputeImageUniforms", &[8]), ("MaxCombinedImageUniforms", &[8]), ("MaxDrawBuffers", &[8]),
        ("MaxClipDistances", &[8]), ("MaxCullDistances", &[8]), ("MaxCombinedClipAndCullDistances", &[8]),
        ("MaxTessControlInputComponents", &[128]), ("MaxTessControlOutputComponents", &[128]),
        ("MaxTessControlTextureImageUnits", &[16]), ("MaxTessControlUniformComponents", &[1024]),
        ("MaxTessControlTotalOutputComponents", &[4096]), ("MaxTessEvaluationInputComponents", &[128]),
        ("MaxTessEvaluationOutputComponents", &[128]), ("MaxTessEvaluationTextureImageUnits", &[16]),
        ("MaxTessEvaluationUniformComponents", &[1024]), ("MaxTessPatchComponents", &[120]), ("MaxPatchVertices", &[32]),
        ("MaxTessGenLevel", &[64]), ("MaxViewports", &[16]), ("MaxSamples", &[4]),
        ("MinProgramTexelOffset", &[-8i32 as u32]), ("MaxProgramTexelOffset", &[7]),
        ("MaxTransformFeedbackBuffers", &[4]), ("MaxTransformFeedbackInterleavedComponents", &[64]),
        ("MaxComputeWorkGroupCount", &[65535, 65535, 65535]), ("MaxComputeWorkGroupSize", &[1024, 1024, 64]),
        ("MaxComputeUniformComponents", &[512]), ("MaxComputeTextureImageUnits", &[16]),
        ("MaxComputeAtomicCounters", &[8]), ("MaxComputeAtomicCounterBuffers", &[1]),
        ("MaxVertexAtomicCounters", &[0]), ("MaxTessControlAtomicCounters", &[0]),
        ("MaxTessEvaluationAtomicCounters", &[0]), ("MaxGeometryAtomicCounters", &[0]),
        ("MaxFragmentAtomicCounters", &[8]), ("MaxCombinedAtomicCounters", &[8]),
        ("MaxAtomicCounterBindings", &[1]), ("MaxVertexAtomicCounterBuffers", &[0]),
        ("MaxTessControlAtomicCounterBuffers", &[0]), ("MaxTessEvaluationAtomicCounterBuffers", &[0]),
        ("MaxGeometryAtomicCounterBuffers", &[0]), ("MaxFragmentAtomicCounterBuffers", &[0]),
        ("MaxCombinedAtomicCounterBuffers", &[1]), ("MaxAtomicCounterBufferSize", &[32]),
    ]),
    Constants(Scalar::I32, &[KhrMemoryScopeSemantics], &[
        ("ScopeDevice", &[1]), ("ScopeWorkgroup", &[2]), ("ScopeSubgroup", &[3]), ("ScopeInvocation", &[4]),
        ("ScopeQueueFamily", &[5]), ("ScopeShaderCallEXT", &[6]),
        ("SemanticsRelaxed", &[0]), ("SemanticsAcquire", &[2]), ("SemanticsRelease", &[4]), ("SemanticsAcquireRelease", &[8]),
        ("SemanticsMakeAvailable", &[0x2000]), ("SemanticsMakeVisible", &[0x4000]), ("SemanticsVolatile", &[0x8000]),
        ("StorageSemanticsNone", &[0]), ("StorageSemanticsBuffer", &[0x40]), ("StorageSemanticsShared", &[0x100]),
        ("StorageSemanticsImage", &[0x800]), ("StorageSemanticsOutput", &[0x1000]),
    ]),
    Constants(Scalar::I32, &[ExtFragmentShadingRate], &[
        ("ShadingRateFlag2VerticalPixelsEXT", &[1]), ("ShadingRateFlag4VerticalPixelsEXT", &[2]),
        ("ShadingRateFlag2HorizontalPixelsEXT", &[4]), ("ShadingRateFlag4HorizontalPixelsEXT", &[8]),
    ]),
    Constants(Scalar::U32, &[ExtRayTracing, ExtRayQuery], &[
        ("RayFlagsNoneEXT", &[0]), ("RayFlagsOpaqueEXT", &[1]), ("RayFlagsNoOpaqueEXT", &[2]),
        ("RayFlagsTerminateOnFirstHitEXT", &[4]), ("RayFlagsSkipClosestHitShaderEXT", &[8]),
        ("RayFlagsCullBackFacingTrianglesEXT", &[16]), ("RayFlagsCullFrontFacingTrianglesEXT", &[32]),
        ("RayFlagsCullOpaqueEXT", &[64]), ("RayFlagsCullNoOpaqueEXT", &[128]),
        ("HitKindFrontFacingTriangleEXT", &[0xFE]), ("HitKindBackFacingTriangleEXT", &[0xFF]),
    ]),
    Constants(Scalar::U32, &[ExtRayFlagsPrimitiveCulling], &[("RayFlagsSkipTrianglesEXT", &[256]), ("RayFlagsSkipAABBEXT", &[512])]),
    Constants(Scalar::U32, &[ExtRayQuery], &[
        ("RayQueryCandidateIntersectionEXT", &[0]), ("RayQueryCommittedIntersectionEXT", &[1]),
        ("RayQueryCommittedIntersectionNoneEXT", &[0]), ("RayQueryCommittedIntersectionTriangleEXT", &[1]),
        ("RayQueryCommittedIntersectionGeneratedEXT", &[2]), ("RayQueryCandidateIntersectionTriangleEXT", &[0]),
        ("RayQueryCandidateIntersectionAABBEXT", &[1]),
    ]),
];

/// The type and components of a built-in constant, and the extensions that it needs.
pub(crate) fn constant_named(name: &str) -> Option<(Type, &'static [u32], Extensions)> {
    let name = name.strip_prefix("gl_")?;
    CONSTANTS.iter().find_map(|&Constants(scalar, needs, rows)| {
        let components = rows.iter().find(|row| row.0 == name)?.1;
        Some((Type::vector(scalar, components.len() as u32), components, Extensions::of(needs)))
    })
}
