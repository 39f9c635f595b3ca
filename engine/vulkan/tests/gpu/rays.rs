//! Ray queries and all six ray-tracing stages, through plain Vulkan.
//!
//! Ray `n` starts at `(10 n + 0.25, 0.5, 0)` and runs along +Z. The scene has three instances, whose custom indices
//! are 70, 71 and 72: a triangle at `(0, 0, 2)`, the same at `(10, 0, 3)`, and a unit box at `(20, 0, 4)`. Ray 3 misses.

#![expect(clippy::undocumented_unsafe_blocks, reason = "the validation layer checks each of these calls")]

use ash::{khr, vk};
use vulkiln_testing::{DriverKind, with_driver};

use crate::plain::{Binding, Bound, Memory, Vulkan};
use crate::{assert_near, stage};

const RESOURCES: &str = "layout(binding = 0) uniform accelerationStructureEXT scene;
    layout(binding = 1) buffer Results { vec4 results[]; };
    vec3 origin(uint ray) { return vec3(10.0 * ray + 0.25, 0.5, 0.0); }";

fn build(
    vulkan: &Vulkan,
    kind: vk::GeometryTypeKHR,
    data: vk::AccelerationStructureGeometryDataKHR<'_>,
    count: u32,
) -> (vk::AccelerationStructureKHR, u64) {
    use vk::AccelerationStructureTypeKHR as Level;
    let functions = khr::acceleration_structure::Device::new(&vulkan.instance, &vulkan.device);
    let level = if kind == vk::GeometryTypeKHR::INSTANCES { Level::TOP_LEVEL } else { Level::BOTTOM_LEVEL };
    let geometries = [vk::AccelerationStructureGeometryKHR::default().geometry_type(kind).geometry(data)];
    let info = vk::AccelerationStructureBuildGeometryInfoKHR::default().ty(level).geometries(&geometries);
    let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
    unsafe {
        functions.get_acceleration_structure_build_sizes(
            vk::AccelerationStructureBuildTypeKHR::DEVICE,
            &info,
            &[count],
            &mut sizes,
        );
        let [storage, scratch] = [sizes.acceleration_structure_size, sizes.build_scratch_size]
            .map(|size| vulkan.buffer(&vec![0u8; size as usize + 256]));
        let create = vk::AccelerationStructureCreateInfoKHR::default()
            .ty(level)
            .buffer(storage.buffer)
            .size(sizes.acceleration_structure_size);
        let structure = functions.create_acceleration_structure(&create, None).unwrap();
        let scratch = vk::DeviceOrHostAddressKHR { device_address: scratch.address.next_multiple_of(256) };
        let (info, range) = (
            info.dst_acceleration_structure(structure).scratch_data(scratch),
            vk::AccelerationStructureBuildRangeInfoKHR::default(),
        );
        vulkan.run(|commands| {
            functions.cmd_build_acceleration_structures(commands, &[info], &[&[range.primitive_count(count)]])
        });
        let query = vk::AccelerationStructureDeviceAddressInfoKHR::default().acceleration_structure(structure);
        (structure, functions.get_acceleration_structure_device_address(&query))
    }
}

/// The scene and room for four results, bound as `RESOURCES` declares them.
fn scene(vulkan: &Vulkan) -> (Bound, Memory) {
    use vk::{AccelerationStructureGeometryDataKHR as Data, GeometryTypeKHR as Kind};
    let upload = |words: &[u32]| vk::DeviceOrHostAddressConstKHR { device_address: vulkan.buffer(words).address };
    let triangles = vk::AccelerationStructureGeometryTrianglesDataKHR::default()
        .vertex_format(vk::Format::R32G32B32_SFLOAT)
        .vertex_data(upload(bytemuck::cast_slice(&[[0f32, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]])))
        .vertex_stride(12)
        .max_vertex(2)
        .index_type(vk::IndexType::NONE_KHR);
    let aabbs = vk::AccelerationStructureGeometryAabbsDataKHR::default()
        .data(upload(bytemuck::cast_slice(&[[0f32; 3], [1.0; 3]])))
        .stride(24);
    let (triangle, cube) =
        (build(vulkan, Kind::TRIANGLES, Data { triangles }, 1).1, build(vulkan, Kind::AABBS, Data { aabbs }, 1).1);

    let instance = |(index, (address, hit_group)): (u32, (u64, u32))| {
        let rows = [1.0, 0.0, 0.0, 10.0 * index as f32, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 2.0 + index as f32];
        rows.map(f32::to_bits).into_iter().chain([
            0xff00_0000 | (70 + index),
            hit_group,
            address as u32,
            (address >> 32) as u32,
        ])
    };
    let words: Vec<u32> = (0..).zip([(triangle, 0), (triangle, 0), (cube, 1)]).flat_map(instance).collect();
    let instances = vk::AccelerationStructureGeometryInstancesDataKHR::default().data(upload(&words));
    let (scene, results) = (build(vulkan, Kind::INSTANCES, Data { instances }, 3).0, vulkan.buffer(&[0f32; 16]));
    let bindings = [
        (0, vk::DescriptorType::ACCELERATION_STRUCTURE_KHR, vec![Binding::Scene(scene)]),
        (1, vk::DescriptorType::STORAGE_BUFFER, vec![Binding::Buffer(results.buffer)]),
    ];
    (vulkan.bind(&bindings), results)
}

#[test]
fn a_ray_query_confirms_rejects_and_generates_hits() {
    let body = "void main() {
        rayQueryEXT query;
        rayQueryInitializeEXT(query, scene, gl_RayFlagsNoneEXT, 0xffu, origin(gl_WorkGroupID.x), 0.5, vec3(0, 0, 1), 100.0);
        while (rayQueryProceedEXT(query)) {
            if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionAABBEXT)
                rayQueryGenerateIntersectionEXT(query, 0.5 - rayQueryGetIntersectionObjectRayOriginEXT(query, false).z);
            else if (rayQueryGetIntersectionInstanceIdEXT(query, false) != 1)
                rayQueryConfirmIntersectionEXT(query);
        }
        vec4 result = vec4(-1.0, rayQueryGetRayTMinEXT(query), rayQueryGetWorldRayOriginEXT(query).x, 0.0);
        uint kind = rayQueryGetIntersectionTypeEXT(query, true);
        if (kind != gl_RayQueryCommittedIntersectionNoneEXT) {
            result.xy = vec2(rayQueryGetIntersectionTEXT(query, true), rayQueryGetIntersectionInstanceCustomIndexEXT(query, true));
            result.zw = kind == gl_RayQueryCommittedIntersectionTriangleEXT
                ? rayQueryGetIntersectionBarycentricsEXT(query, true)
                : rayQueryGetIntersectionObjectToWorldEXT(query, true)[3].xz;
        }
        results[gl_WorkGroupID.x] = result;
    }";
    with_driver(DriverKind::NewLavapipe, || {
        let Some(vulkan) = Vulkan::open_with(khr::ray_query::NAME) else { return };
        let (bound, results) = scene(&vulkan);
        let shader = stage("comp", &format!("#extension GL_EXT_ray_query : require\n{RESOURCES}\n{body}"));
        vulkan.dispatch(shader.spirv(), &vk::SpecializationInfo::default(), bound, 0, 4);
        let expected =
            [[2.0, 70.0, 0.25, 0.5], [-1.0, 0.5, 10.25, 0.0], [4.5, 72.0, 20.0, 4.0], [-1.0, 0.5, 30.25, 0.0]];
        assert_near(&results.read(), expected.as_flattened(), 0.001);
    });
}

const STAGES: [(vk::ShaderStageFlags, &str, &str); 6] = [
    (
        vk::ShaderStageFlags::RAYGEN_KHR,
        "rgen",
        "layout(location = 2) rayPayloadEXT vec4 result;
        layout(shaderRecordEXT) buffer Record { float reach; };
        void main() {
            result = vec4(0.0, 0.0, 0.0, gl_LaunchSizeEXT.x);
            traceRayEXT(scene, gl_RayFlagsNoneEXT, 0xffu, 0u, 0u, 0u, origin(gl_LaunchIDEXT.x), 0.5, vec3(0, 0, 1), reach, 2);
            results[gl_LaunchIDEXT.x] = result;
        }",
    ),
    (
        vk::ShaderStageFlags::MISS_KHR,
        "rmiss",
        "layout(location = 0) rayPayloadInEXT vec4 result;
        void main() { result.xy = vec2(-gl_RayTmaxEXT, gl_WorldRayOriginEXT.x); }",
    ),
    (
        vk::ShaderStageFlags::CALLABLE_KHR,
        "rcall",
        "layout(location = 0) callableDataInEXT vec2 data;
        void main() { data = 2.0 * data.yx; }",
    ),
    (
        vk::ShaderStageFlags::CLOSEST_HIT_KHR,
        "rchit",
        "layout(location = 0) rayPayloadInEXT vec4 result;
        layout(location = 1) callableDataEXT vec2 data;
        hitAttributeEXT vec2 attributes;
        void main() {
            data = attributes;
            executeCallableEXT(0u, 1);
            result = vec4(gl_HitTEXT, gl_InstanceCustomIndexEXT + (gl_HitKindEXT == 9u ? gl_ObjectToWorld3x4EXT[0].w : 0.0), data);
        }",
    ),
    (
        vk::ShaderStageFlags::ANY_HIT_KHR,
        "rahit",
        "layout(location = 0) rayPayloadInEXT vec4 result;
        void main() {
            if (gl_InstanceID == 1) {
                result.z = gl_HitTEXT;
                ignoreIntersectionEXT;
            }
            terminateRayEXT;
        }",
    ),
    (
        vk::ShaderStageFlags::INTERSECTION_KHR,
        "rint",
        "hitAttributeEXT vec2 attributes;
        void main() {
            attributes = gl_WorldToObjectEXT[3].xz;
            reportIntersectionEXT((0.5 - gl_ObjectRayOriginEXT.z) / gl_ObjectRayDirectionEXT.z, 9u);
        }",
    ),
];

/// The ray generation, miss and callable groups, then the hit groups of triangles and of boxes.
fn groups() -> [vk::RayTracingShaderGroupCreateInfoKHR<'static>; 5] {
    use vk::RayTracingShaderGroupTypeKHR as Kind;
    let none = vk::SHADER_UNUSED_KHR;
    let empty = vk::RayTracingShaderGroupCreateInfoKHR::default()
        .general_shader(none)
        .closest_hit_shader(none)
        .any_hit_shader(none)
        .intersection_shader(none);
    [
        empty.general_shader(0),
        empty.general_shader(1),
        empty.general_shader(2),
        empty.ty(Kind::TRIANGLES_HIT_GROUP).closest_hit_shader(3).any_hit_shader(4),
        empty.ty(Kind::PROCEDURAL_HIT_GROUP).closest_hit_shader(3).intersection_shader(5),
    ]
}

#[test]
fn rays_pass_through_all_six_stages() {
    with_driver(DriverKind::NewLavapipe, || {
        let Some(vulkan) = Vulkan::open_with(khr::ray_tracing_pipeline::NAME) else { return };
        let (bound, results) = scene(&vulkan);
        let functions = khr::ray_tracing_pipeline::Device::new(&vulkan.instance, &vulkan.device);
        let compile = |(flags, extension, body)| {
            vulkan.stage(
                flags,
                stage(extension, &format!("#extension GL_EXT_ray_tracing : require\n{RESOURCES}\n{body}")).spirv(),
            )
        };
        let (stages, groups) = (STAGES.map(compile), groups());
        let info = vk::RayTracingPipelineCreateInfoKHR::default()
            .stages(&stages)
            .groups(&groups)
            .max_pipeline_ray_recursion_depth(1)
            .layout(bound.layout);
        let pipeline =
            unsafe { functions.create_ray_tracing_pipelines(Default::default(), Default::default(), &[info], None) }
                .unwrap()[0];

        // Vulkan fixes a handle at 32 bytes, and no table needs more than 64 of alignment. Each record holds 100.
        let handles = unsafe { functions.get_ray_tracing_shader_group_handles(pipeline, 0, 5, 5 * 32) }.unwrap();
        let records: Vec<u8> =
            handles.chunks(32).flat_map(|handle| [handle, bytemuck::cast_slice(&[100f32; 8])].concat()).collect();
        let table = vulkan.buffer(&records).address;
        let region = |first: u64, count: u64| vk::StridedDeviceAddressRegionKHR {
            device_address: table + 64 * first,
            stride: 64,
            size: 64 * count,
        };
        vulkan.run(|commands| unsafe {
            vulkan.use_pipeline(commands, vk::PipelineBindPoint::RAY_TRACING_KHR, pipeline, bound);
            functions.cmd_trace_rays(commands, &region(0, 1), &region(1, 1), &region(3, 2), &region(2, 1), 4, 1, 1);
        });
        let expected =
            [[2.0, 70.0, 1.0, 0.5], [-100.0, 10.25, 3.0, 4.0], [4.5, 92.0, -8.0, -40.0], [-100.0, 30.25, 0.0, 4.0]];
        assert_near(&results.read(), expected.as_flattened(), 0.001);
    });
}
