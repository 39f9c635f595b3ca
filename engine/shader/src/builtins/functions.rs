//! The built-in functions that use resources, other invocations or the pipeline.

use spirv::{GlslStd450Op as Std, MemorySemantics, Op as Core, Scope};

use super::Pattern::{self, *};
use super::{Action, Composed, Form, Lookup, Special};
use crate::Stage::{self, *};
use crate::extension::Extension::{self, *};
use crate::ir::{Op, Scalars, Type};
use crate::reflect::Scalar;

const INT: Pattern = Exact(Type::INT);
const UINT: Pattern = Exact(Type::UINT);
const FLOAT: Pattern = Exact(Type::FLOAT);
const CONSTANT: Pattern = Constant(Type::INT);
const VEC2: Type = Type::vector(Scalar::F32, 2);
const VEC3: Type = Type::vector(Scalar::F32, 3);
const MAT4X3: Type = Type::matrix(Scalar::F32, 4, 3);
const STRUCTURE: Pattern = Exact(Type::ACCELERATION_STRUCTURE);
const SHORT_FLOATS: Scalars = Scalars::of(&[Scalar::F16, Scalar::F32]);
const WORKGROUP_STAGES: &[Stage] = &[Compute, Task, Mesh];
const TRACING_STAGES: &[Stage] = &[RayGeneration, ClosestHit, Miss];
const SCOPED: &[Extension] = &[KhrMemoryScopeSemantics];
pub(super) const ALL_MEMORY: MemorySemantics =
    MemorySemantics::UNIFORM_MEMORY.union(MemorySemantics::WORKGROUP_MEMORY).union(MemorySemantics::IMAGE_MEMORY);

const fn special(name: &'static str, special: Special) -> Form {
    Form::fixed(name, Type::VOID, &[], Action::Special(special))
}

macro_rules! lookup {
    ($name:literal $(, $flag:ident)*) => {{
        let lookup = Lookup::empty()$(.union(Lookup::$flag))*;
        special($name, Special::Lookup(lookup)).needs(match lookup {
            _ if lookup.contains(Lookup::CLAMP) => &[ArbSparseTextureClamp],
            _ if lookup.contains(Lookup::SPARSE) => &[ArbSparseTexture2],
            _ => &[],
        })
    }};
}

const fn atomic(name: &'static str, ops: [Core; 3]) -> Form {
    special(name, Special::Atomic { ops, image: name.as_bytes()[0] == b'i' })
}

const fn effect(name: &'static str, result: Type, parameters: &'static [Pattern], op: Core) -> Form {
    Form::fixed(name, result, parameters, Action::Effect(Op::Core(op)))
}

const fn derivative(name: &'static str, op: Core) -> Form {
    Form::new(name, Scalars::FLOATS, Same, &[Same], Action::Derivative(op))
}

const fn interpolate(name: &'static str, parameters: &'static [Pattern], op: Std) -> Form {
    Form::new(name, SHORT_FLOATS, Same, parameters, Action::Effect(Op::Std(op))).only(&[Fragment])
}

const fn barrier(name: &'static str, scope: Scope, storage: MemorySemantics) -> Form {
    Form::fixed(name, Type::VOID, &[], Action::Barrier { scope, storage, waits: false })
}

const fn query(name: &'static str, result: Type, parameters: &'static [Pattern], op: Core) -> Form {
    effect(name, result, parameters, op).needs(&[ExtRayQuery])
}

const fn hit(name: &'static str, result: Type, op: Core) -> Form {
    query(name, result, &[Query, Committed], op)
}

const ADD: [Core; 3] = [Core::AtomicFAddEXT, Core::AtomicIAdd, Core::AtomicIAdd];
const MIN: [Core; 3] = [Core::Nop, Core::AtomicSMin, Core::AtomicUMin];
const MAX: [Core; 3] = [Core::Nop, Core::AtomicSMax, Core::AtomicUMax];
const AND: [Core; 3] = [Core::Nop, Core::AtomicAnd, Core::AtomicAnd];
const OR: [Core; 3] = [Core::Nop, Core::AtomicOr, Core::AtomicOr];
const XOR: [Core; 3] = [Core::Nop, Core::AtomicXor, Core::AtomicXor];
const COMPARE: [Core; 3] = [Core::Nop, Core::AtomicCompareExchange, Core::AtomicCompareExchange];

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    lookup!("texture"),
    lookup!("textureProj", PROJECTIVE),
    lookup!("textureLod", LOD),
    lookup!("textureOffset", OFFSET),
    lookup!("textureProjOffset", PROJECTIVE, OFFSET),
    lookup!("textureLodOffset", LOD, OFFSET),
    lookup!("textureProjLod", PROJECTIVE, LOD),
    lookup!("textureProjLodOffset", PROJECTIVE, LOD, OFFSET),
    lookup!("textureGrad", GRADIENT),
    lookup!("textureGradOffset", GRADIENT, OFFSET),
    lookup!("textureProjGrad", PROJECTIVE, GRADIENT),
    lookup!("textureProjGradOffset", PROJECTIVE, GRADIENT, OFFSET),
    lookup!("texelFetch", FETCH),
    lookup!("texelFetchOffset", FETCH, OFFSET),
    lookup!("textureGather", GATHER),
    lookup!("textureGatherOffset", GATHER, OFFSET),
    lookup!("textureGatherOffsets", GATHER, OFFSETS),
    lookup!("sparseTextureARB", SPARSE),
    lookup!("sparseTextureLodARB", SPARSE, LOD),
    lookup!("sparseTextureOffsetARB", SPARSE, OFFSET),
    lookup!("sparseTextureLodOffsetARB", SPARSE, LOD, OFFSET),
    lookup!("sparseTextureGradARB", SPARSE, GRADIENT),
    lookup!("sparseTextureGradOffsetARB", SPARSE, GRADIENT, OFFSET),
    lookup!("sparseTexelFetchARB", SPARSE, FETCH),
    lookup!("sparseTexelFetchOffsetARB", SPARSE, FETCH, OFFSET),
    lookup!("sparseTextureGatherARB", SPARSE, GATHER),
    lookup!("sparseTextureGatherOffsetARB", SPARSE, GATHER, OFFSET),
    lookup!("sparseTextureGatherOffsetsARB", SPARSE, GATHER, OFFSETS),
    lookup!("textureClampARB", CLAMP),
    lookup!("textureOffsetClampARB", CLAMP, OFFSET),
    lookup!("textureGradClampARB", CLAMP, GRADIENT),
    lookup!("textureGradOffsetClampARB", CLAMP, GRADIENT, OFFSET),
    lookup!("sparseTextureClampARB", SPARSE, CLAMP),
    lookup!("sparseTextureOffsetClampARB", SPARSE, CLAMP, OFFSET),
    lookup!("sparseTextureGradClampARB", SPARSE, CLAMP, GRADIENT),
    lookup!("sparseTextureGradOffsetClampARB", SPARSE, CLAMP, GRADIENT, OFFSET),
    effect("sparseTexelsResidentARB", Type::BOOL, &[INT], Core::ImageSparseTexelsResident).needs(&[ArbSparseTexture2, ArbSparseTextureClamp]),
    special("textureSize", Special::Size),
    special("textureSamples", Special::Samples),
    special("textureQueryLevels", Special::Levels),
    special("textureQueryLod", Special::QueryLod),
    special("textureQueryLOD", Special::QueryLod).needs(&[ArbTextureQueryLod]),

    special("imageSize", Special::Size),
    special("imageSamples", Special::Samples),
    special("imageLoad", Special::ImageLoad { sparse: false }),
    special("sparseImageLoadARB", Special::ImageLoad { sparse: true }).needs(&[ArbSparseTexture2]),
    special("imageStore", Special::ImageStore),
    special("subpassLoad", Special::SubpassLoad).only(&[Fragment]),

    atomic("atomicAdd", ADD), atomic("imageAtomicAdd", ADD),
    atomic("atomicMin", MIN), atomic("imageAtomicMin", MIN),
    atomic("atomicMax", MAX), atomic("imageAtomicMax", MAX),
    atomic("atomicAnd", AND), atomic("imageAtomicAnd", AND),
    atomic("atomicOr", OR), atomic("imageAtomicOr", OR),
    atomic("atomicXor", XOR), atomic("imageAtomicXor", XOR),
    atomic("atomicCompSwap", COMPARE), atomic("imageAtomicCompSwap", COMPARE),
    atomic("atomicExchange", [Core::AtomicExchange; 3]), atomic("imageAtomicExchange", [Core::AtomicExchange; 3]),
    atomic("atomicLoad", [Core::AtomicLoad; 3]).needs(SCOPED), atomic("imageAtomicLoad", [Core::AtomicLoad; 3]).needs(SCOPED),
    atomic("atomicStore", [Core::AtomicStore; 3]).needs(SCOPED), atomic("imageAtomicStore", [Core::AtomicStore; 3]).needs(SCOPED),

    derivative("dFdx", Core::DPdx),
    derivative("dFdy", Core::DPdy),
    derivative("fwidth", Core::Fwidth),
    derivative("dFdxFine", Core::DPdxFine),
    derivative("dFdyFine", Core::DPdyFine),
    derivative("fwidthFine", Core::FwidthFine),
    derivative("dFdxCoarse", Core::DPdxCoarse),
    derivative("dFdyCoarse", Core::DPdyCoarse),
    derivative("fwidthCoarse", Core::FwidthCoarse),
    interpolate("interpolateAtCentroid", &[Interpolant], Std::InterpolateAtCentroid),
    interpolate("interpolateAtSample", &[Interpolant, INT], Std::InterpolateAtSample),
    interpolate("interpolateAtOffset", &[Interpolant, Exact(VEC2)], Std::InterpolateAtOffset),
    effect("helperInvocationEXT", Type::BOOL, &[], Core::IsHelperInvocationEXT).only(&[Fragment]).needs(&[ExtDemoteToHelperInvocation]),
    effect("beginInvocationInterlockARB", Type::VOID, &[], Core::BeginInvocationInterlockEXT).only(&[Fragment]).needs(&[ArbFragmentShaderInterlock]),
    effect("endInvocationInterlockARB", Type::VOID, &[], Core::EndInvocationInterlockEXT).only(&[Fragment]).needs(&[ArbFragmentShaderInterlock]),

    effect("EmitVertex", Type::VOID, &[], Core::EmitVertex).only(&[Geometry]),
    effect("EndPrimitive", Type::VOID, &[], Core::EndPrimitive).only(&[Geometry]),
    effect("EmitStreamVertex", Type::VOID, &[CONSTANT], Core::EmitStreamVertex).only(&[Geometry]),
    effect("EndStreamPrimitive", Type::VOID, &[CONSTANT], Core::EndStreamPrimitive).only(&[Geometry]),
    effect("SetMeshOutputsEXT", Type::VOID, &[UINT, UINT], Core::SetMeshOutputsEXT).only(&[Mesh]).needs(&[ExtMeshShader]),
    effect("EmitMeshTasksEXT", Type::VOID, &[UINT, UINT, UINT], Core::EmitMeshTasksEXT).only(&[Task]).needs(&[ExtMeshShader]),

    Form::fixed("barrier", Type::VOID, &[], Action::Composed(Composed::StageBarrier)).only(&[TessellationControl, Compute, Task, Mesh]),
    Form::fixed("controlBarrier", Type::VOID, &[CONSTANT; 4], Action::Composed(Composed::ScopedBarrier)).needs(SCOPED),
    barrier("memoryBarrier", Scope::Device, ALL_MEMORY),
    Form::fixed("memoryBarrier", Type::VOID, &[CONSTANT; 3], Action::Composed(Composed::ScopedBarrier)).needs(SCOPED),
    barrier("memoryBarrierBuffer", Scope::Device, MemorySemantics::UNIFORM_MEMORY),
    barrier("memoryBarrierImage", Scope::Device, MemorySemantics::IMAGE_MEMORY),
    barrier("memoryBarrierShared", Scope::Device, MemorySemantics::WORKGROUP_MEMORY).only(WORKGROUP_STAGES),
    barrier("groupMemoryBarrier", Scope::Workgroup, ALL_MEMORY).only(WORKGROUP_STAGES),
    special("debugPrintfEXT", Special::Printf).needs(&[ExtDebugPrintf]),

    effect("traceRayEXT", Type::VOID, &[STRUCTURE, UINT, UINT, UINT, UINT, UINT, Exact(VEC3), FLOAT, Exact(VEC3), FLOAT, Payload], Core::TraceRayKHR).only(TRACING_STAGES).needs(&[ExtRayTracing]),
    effect("executeCallableEXT", Type::VOID, &[UINT, CallableData], Core::ExecuteCallableKHR).only(&[RayGeneration, ClosestHit, Miss, Callable]).needs(&[ExtRayTracing]),
    effect("reportIntersectionEXT", Type::BOOL, &[FLOAT, UINT], Core::ReportIntersectionKHR).only(&[Intersection]).needs(&[ExtRayTracing]),
    query("rayQueryInitializeEXT", Type::VOID, &[Query, STRUCTURE, UINT, UINT, Exact(VEC3), FLOAT, Exact(VEC3), FLOAT], Core::RayQueryInitializeKHR),
    query("rayQueryProceedEXT", Type::BOOL, &[Query], Core::RayQueryProceedKHR),
    query("rayQueryTerminateEXT", Type::VOID, &[Query], Core::RayQueryTerminateKHR),
    query("rayQueryGenerateIntersectionEXT", Type::VOID, &[Query, FLOAT], Core::RayQueryGenerateIntersectionKHR),
    query("rayQueryConfirmIntersectionEXT", Type::VOID, &[Query], Core::RayQueryConfirmIntersectionKHR),
    query("rayQueryGetRayTMinEXT", Type::FLOAT, &[Query], Core::RayQueryGetRayTMinKHR),
    query("rayQueryGetRayFlagsEXT", Type::UINT, &[Query], Core::RayQueryGetRayFlagsKHR),
    query("rayQueryGetWorldRayOriginEXT", VEC3, &[Query], Core::RayQueryGetWorldRayOriginKHR),
    query("rayQueryGetWorldRayDirectionEXT", VEC3, &[Query], Core::RayQueryGetWorldRayDirectionKHR),
    query("rayQueryGetIntersectionCandidateAABBOpaqueEXT", Type::BOOL, &[Query], Core::RayQueryGetIntersectionCandidateAABBOpaqueKHR),
    hit("rayQueryGetIntersectionTypeEXT", Type::UINT, Core::RayQueryGetIntersectionTypeKHR),
    hit("rayQueryGetIntersectionTEXT", Type::FLOAT, Core::RayQueryGetIntersectionTKHR),
    hit("rayQueryGetIntersectionInstanceCustomIndexEXT", Type::INT, Core::RayQueryGetIntersectionInstanceCustomIndexKHR),
    hit("rayQueryGetIntersectionInstanceIdEXT", Type::INT, Core::RayQueryGetIntersectionInstanceIdKHR),
    hit("rayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetEXT", Type::UINT, Core::RayQueryGetIntersectionInstanceShaderBindingTableRecordOffsetKHR),
    hit("rayQueryGetIntersectionGeometryIndexEXT", Type::INT, Core::RayQueryGetIntersectionGeometryIndexKHR),
    hit("rayQueryGetIntersectionPrimitiveIndexEXT", Type::INT, Core::RayQueryGetIntersectionPrimitiveIndexKHR),
    hit("rayQueryGetIntersectionBarycentricsEXT", VEC2, Core::RayQueryGetIntersectionBarycentricsKHR),
    hit("rayQueryGetIntersectionFrontFaceEXT", Type::BOOL, Core::RayQueryGetIntersectionFrontFaceKHR),
    hit("rayQueryGetIntersectionObjectRayDirectionEXT", VEC3, Core::RayQueryGetIntersectionObjectRayDirectionKHR),
    hit("rayQueryGetIntersectionObjectRayOriginEXT", VEC3, Core::RayQueryGetIntersectionObjectRayOriginKHR),
    hit("rayQueryGetIntersectionObjectToWorldEXT", MAT4X3, Core::RayQueryGetIntersectionObjectToWorldKHR),
    hit("rayQueryGetIntersectionWorldToObjectEXT", MAT4X3, Core::RayQueryGetIntersectionWorldToObjectKHR),
    effect("rayQueryGetIntersectionTriangleVertexPositionsEXT", Type::VOID, &[Query, Committed, OutTriangle], Core::RayQueryGetIntersectionTriangleVertexPositionsKHR).needs(&[ExtRayTracingPositionFetch]),
];
