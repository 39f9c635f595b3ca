//! Faults of particular drivers, which the device steers around.

use vulkiln_device::driver::PipelineStage;
use vulkiln_device::{Capabilities, GpuInfo, Linking};
use vulkiln_shader::reflect::{Access, ResourceKind};

/// Lavapipe 22 compiles some shaders that branch on a uniform again for every draw, and never frees the result. It
/// leaves linked pipelines alone.
pub(crate) fn leaks_whole_pipelines(gpu: &GpuInfo) -> bool {
    gpu.driver.starts_with("llvmpipe Mesa 22.")
}

/// The same driver can lose what a linked pipeline's shaders store.
pub(crate) fn must_be_whole(capabilities: &Capabilities, stages: &[PipelineStage<'_>]) -> bool {
    let mut resources = stages.iter().flat_map(|stage| &stage.shader.reflection().resources);
    let is_written = |kind: &ResourceKind| match kind {
        ResourceKind::StorageBuffer(_, access) | ResourceKind::StorageImage(_, access) => *access != Access::Read,
        _ => false,
    };
    capabilities.linking == Linking::Quick
        && leaks_whole_pipelines(&capabilities.gpu)
        && resources.any(|resource| is_written(&resource.kind))
}
