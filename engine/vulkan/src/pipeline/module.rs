//! Shader modules, which live only while a pipeline is made.

use ash::vk;
use vulkiln_device::Result;
use vulkiln_device::driver::PipelineStage;

use crate::context::Context;
use crate::convert::Check;

/// Lends `create` the stages in Vulkan's form.
pub(super) fn with_stages<T>(
    context: &Context,
    stages: &[PipelineStage<'_>],
    create: impl FnOnce(&[vk::PipelineShaderStageCreateInfo<'_>]) -> Result<T>,
) -> Result<T> {
    let modules = stages.iter().map(|stage| Module::new(context, stage)).collect::<Result<Vec<_>>>()?;
    let specializations: Vec<_> = modules
        .iter()
        .map(|module| vk::SpecializationInfo::default().map_entries(&module.entries).data(&module.data))
        .collect();
    let stage = |(module, specialization): (&Module<'_>, _)| {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(module.stage)
            .module(module.raw)
            .name(c"main")
            .specialization_info(specialization)
    };
    create(&modules.iter().zip(&specializations).map(stage).collect::<Vec<_>>())
}

struct Module<'a> {
    device: &'a ash::Device,
    raw: vk::ShaderModule,
    stage: vk::ShaderStageFlags,
    entries: Vec<vk::SpecializationMapEntry>,
    data: Vec<u8>,
}

impl<'a> Module<'a> {
    fn new(context: &'a Context, stage: &PipelineStage<'_>) -> Result<Self> {
        let (mut entries, mut data) = (Vec::new(), Vec::new());
        for &(constant_id, size, bits) in &stage.constants {
            entries.push(vk::SpecializationMapEntry { constant_id, offset: data.len() as u32, size });
            match size {
                8 => data.extend(bits.to_ne_bytes()),
                _ => data.extend((bits as u32).to_ne_bytes()),
            }
        }
        let info = vk::ShaderModuleCreateInfo::default().code(stage.shader.spirv());
        // SAFETY: only our compiler makes a `Shader`, and by the device's contract the GPU has its capabilities.
        let raw = unsafe { context.device.create_shader_module(&info, None) }.check()?;
        Ok(Self {
            device: &context.device,
            raw,
            stage: vk::ShaderStageFlags::from_raw(stage.stage.bits().into()),
            entries,
            data,
        })
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it is made.
        unsafe { self.device.destroy_shader_module(self.raw, None) };
    }
}
