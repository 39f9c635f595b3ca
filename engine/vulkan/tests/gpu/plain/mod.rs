//! Plain Vulkan, for shaders that the device does not run. Every feature but robust access is on, all buffers are mapped, each
//! submission is waited for, and nothing is destroyed, since each test has a process of its own.

#![expect(clippy::undocumented_unsafe_blocks, reason = "the validation layer checks each of these calls")]

mod resources;

use std::ffi::{CStr, c_void};

use ash::{ext, khr, vk};
pub use resources::{Binding, Bound, Memory};

/// Each is on where it is offered.
const EXTENSIONS: [&CStr; 6] = [
    ext::shader_atomic_float::NAME,
    ext::mesh_shader::NAME,
    khr::deferred_host_operations::NAME,
    khr::acceleration_structure::NAME,
    khr::ray_query::NAME,
    khr::ray_tracing_pipeline::NAME,
];

pub struct Vulkan {
    pub instance: ash::Instance,
    pub device: ash::Device,
    pool: vk::CommandPool,
    memory: vk::PhysicalDeviceMemoryProperties,
    extensions: Vec<&'static CStr>,
    has_addresses: bool,
}

unsafe extern "system" fn report(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default();
    println!("{} {}", vulkiln_testing::VALIDATION_PREFIX, message.to_string_lossy());
    vk::FALSE
}

fn open_instance() -> ash::Instance {
    let entry = Box::leak(Box::new(unsafe { ash::Entry::load() }.unwrap()));
    let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
    let (layers, extensions) = ([c"VK_LAYER_KHRONOS_validation".as_ptr()], [ext::debug_utils::NAME.as_ptr()]);
    let info = vk::InstanceCreateInfo::default()
        .application_info(&application)
        .enabled_layer_names(&layers)
        .enabled_extension_names(&extensions);
    let instance = unsafe { entry.create_instance(&info, None) }.unwrap();
    let messenger = vk::DebugUtilsMessengerCreateInfoEXT::default()
        .message_severity(vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR)
        .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
        .pfn_user_callback(Some(report));
    unsafe { ext::debug_utils::Instance::new(entry, &instance).create_debug_utils_messenger(&messenger, None) }
        .unwrap();
    instance
}

impl Vulkan {
    pub fn open() -> Self {
        let instance = open_instance();
        let physical = unsafe { instance.enumerate_physical_devices() }.unwrap()[0];
        let offered = unsafe { instance.enumerate_device_extension_properties(physical) }.unwrap();
        let extensions: Vec<_> = EXTENSIONS
            .into_iter()
            .filter(|&name| offered.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name)))
            .collect();

        let mut v11 = vk::PhysicalDeviceVulkan11Features::default();
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
        let mut v13 = vk::PhysicalDeviceVulkan13Features::default();
        let mut floats = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default()
            .shader_buffer_float32_atomics(true)
            .shader_buffer_float32_atomic_add(true);
        let mut meshes = vk::PhysicalDeviceMeshShaderFeaturesEXT::default().task_shader(true).mesh_shader(true);
        let mut structures = vk::PhysicalDeviceAccelerationStructureFeaturesKHR::default().acceleration_structure(true);
        let mut queries = vk::PhysicalDeviceRayQueryFeaturesKHR::default().ray_query(true);
        let mut rays = vk::PhysicalDeviceRayTracingPipelineFeaturesKHR::default().ray_tracing_pipeline(true);
        let mut features =
            vk::PhysicalDeviceFeatures2::default().push_next(&mut v11).push_next(&mut v12).push_next(&mut v13);
        unsafe { instance.get_physical_device_features2(physical, &mut features) };
        features.features.robust_buffer_access = vk::FALSE;

        let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names)
            .push_next(&mut features);
        let optional: [(_, &mut dyn vk::ExtendsDeviceCreateInfo); _] = [
            (ext::shader_atomic_float::NAME, &mut floats),
            (ext::mesh_shader::NAME, &mut meshes),
            (khr::acceleration_structure::NAME, &mut structures),
            (khr::ray_query::NAME, &mut queries),
            (khr::ray_tracing_pipeline::NAME, &mut rays),
        ];
        for (_, features) in optional.into_iter().filter(|(name, _)| extensions.contains(name)) {
            info = info.push_next(features);
        }
        let device = unsafe { instance.create_device(physical, &info, None) }.unwrap();
        let pool = unsafe { device.create_command_pool(&vk::CommandPoolCreateInfo::default(), None) }.unwrap();
        let memory = unsafe { instance.get_physical_device_memory_properties(physical) };
        Self { instance, device, pool, memory, extensions, has_addresses: v12.buffer_device_address == vk::TRUE }
    }

    /// `None` if the test is left out, since the driver lacks this one of [`EXTENSIONS`].
    pub fn open_with(extension: &CStr) -> Option<Self> {
        let vulkan = Some(Self::open()).filter(|vulkan| vulkan.extensions.contains(&extension));
        if vulkan.is_none() {
            vulkiln_testing::leave_out(&format!("the driver lacks {}", extension.to_string_lossy()));
        }
        vulkan
    }

    /// Records commands, runs them, and makes all that they wrote visible to everything.
    pub fn run(&self, record: impl FnOnce(vk::CommandBuffer)) {
        let device = &self.device;
        let everything = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS | vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)];
        unsafe {
            let one = vk::CommandBufferAllocateInfo::default().command_pool(self.pool).command_buffer_count(1);
            let (commands, queue) = (device.allocate_command_buffers(&one).unwrap(), device.get_device_queue(0, 0));
            device.begin_command_buffer(commands[0], &vk::CommandBufferBeginInfo::default()).unwrap();
            record(commands[0]);
            device.cmd_pipeline_barrier2(commands[0], &vk::DependencyInfo::default().memory_barriers(&everything));
            device.end_command_buffer(commands[0]).unwrap();
            device
                .queue_submit(queue, &[vk::SubmitInfo::default().command_buffers(&commands)], vk::Fence::null())
                .unwrap();
            device.queue_wait_idle(queue).unwrap();
        }
    }

    pub fn stage(&self, stage: vk::ShaderStageFlags, spirv: &[u32]) -> vk::PipelineShaderStageCreateInfo<'static> {
        let module =
            unsafe { self.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(spirv), None) };
        vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module.unwrap()).name(c"main")
    }

    /// Runs workgroups of a compute shader, with `pushed` as its push constants.
    pub fn dispatch(
        &self,
        spirv: &[u32],
        specialization: &vk::SpecializationInfo<'_>,
        bound: Bound,
        pushed: u64,
        groups: u32,
    ) {
        let (device, point) = (&self.device, vk::PipelineBindPoint::COMPUTE);
        let stage = self.stage(vk::ShaderStageFlags::COMPUTE, spirv).specialization_info(specialization);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(bound.layout);
        let pipeline = unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) }.unwrap()[0];
        self.run(|commands| unsafe {
            self.use_pipeline(commands, point, pipeline, bound);
            device.cmd_push_constants(commands, bound.layout, vk::ShaderStageFlags::ALL, 0, &pushed.to_ne_bytes());
            device.cmd_dispatch(commands, groups, 1, 1);
        });
    }

    pub fn use_pipeline(
        &self,
        commands: vk::CommandBuffer,
        point: vk::PipelineBindPoint,
        pipeline: vk::Pipeline,
        bound: Bound,
    ) {
        unsafe {
            self.device.cmd_bind_pipeline(commands, point, pipeline);
            self.device.cmd_bind_descriptor_sets(commands, point, bound.layout, 0, &[bound.set], &[]);
        }
    }
}
