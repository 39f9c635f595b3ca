//! Finding, ranking and choosing GPUs.

use std::cmp::Reverse;
use std::ffi::CStr;

use ash::vk;
use vulkiln_device::{Error, GpuInfo, GpuKind, Result};

use crate::Gpu;
use crate::convert::error;
use crate::features::FeatureSet;
use crate::instance::Instance;

pub(crate) struct Candidate {
    pub raw: vk::PhysicalDevice,
    pub gpu: Gpu,
    pub families: Vec<vk::QueueFamilyProperties>,
}

/// Every GPU, the best first.
pub(crate) fn ranked(instance: &Instance) -> Result<Vec<Candidate>> {
    // SAFETY: the instance is alive.
    let devices = match unsafe { instance.raw.enumerate_physical_devices() } {
        Ok(devices) if !devices.is_empty() => devices,
        // The loader's answer when drivers are installed but find no hardware of theirs.
        Ok(_) | Err(vk::Result::ERROR_INITIALIZATION_FAILED) => return Err(Error::NoDriver),
        Err(other) => return Err(error(other)),
    };
    let mut candidates: Vec<_> = devices.into_iter().map(|raw| describe(instance, raw)).collect();
    rank(&mut candidates);
    Ok(candidates)
}

fn rank(candidates: &mut [Candidate]) {
    candidates.sort_by_key(|Candidate { gpu, .. }| {
        // Other kinds report a share of main memory, which says nothing of speed: the loader's order stands.
        let memory = if gpu.info.kind == GpuKind::Discrete { gpu.info.memory } else { 0 };
        (gpu.problem.is_some(), gpu.info.kind, Reverse(memory))
    });
}

/// Tries each GPU that `wanted` allows, since one may claim more than it can do.
pub(crate) fn first_working<T>(
    candidates: &[Candidate],
    wanted: Option<&str>,
    mut open: impl FnMut(&Candidate) -> Result<T>,
) -> Result<T> {
    let wanted = wanted.unwrap_or_default();
    let matches = |text: &String| text.to_lowercase().contains(&wanted.to_lowercase());
    let mut reasons = Vec::new();
    for candidate in candidates.iter().filter(|known| matches(&known.gpu.info.name) || matches(&known.gpu.info.driver))
    {
        let reason =
            match candidate.gpu.problem.clone().map_or_else(|| open(candidate).map_err(|error| error.to_string()), Err)
            {
                Ok(opened) => return Ok(opened),
                Err(reason) => reason,
            };
        reasons.push(format!("{}: {reason}", candidate.gpu.info.name));
    }
    Err(Error::Unavailable(if reasons.is_empty() {
        let names: Vec<_> = candidates.iter().map(|candidate| candidate.gpu.info.name.as_str()).collect();
        format!("no GPU matches `{wanted}`; there is {}", names.join("; "))
    } else {
        format!("no GPU can be used ({})", reasons.join("; "))
    }))
}

pub(crate) fn can_draw(family: &vk::QueueFamilyProperties) -> bool {
    family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
}

fn describe(instance: &Instance, raw: vk::PhysicalDevice) -> Candidate {
    // SAFETY: the instance listed this device, and these queries are in Vulkan 1.0.
    let (properties, memory, families) = unsafe {
        (
            instance.raw.get_physical_device_properties(raw),
            instance.raw.get_physical_device_memory_properties(raw),
            instance.raw.get_physical_device_queue_family_properties(raw),
        )
    };
    let version = properties.api_version;
    let mut driver = vk::PhysicalDeviceDriverProperties::default();
    if version >= vk::API_VERSION_1_2 {
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        // SAFETY: the device knows this structure from Vulkan 1.2 on.
        unsafe { instance.raw.get_physical_device_properties2(raw, &mut chain) };
    }
    let text = |text: Result<&CStr, _>| text.unwrap_or_default().to_string_lossy().into_owned();
    let local =
        memory.memory_heaps_as_slice().iter().filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));

    let mut info = GpuInfo::default();
    info.name = text(properties.device_name_as_c_str());
    info.driver =
        format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())).trim().into();
    info.api_version = [vk::api_version_major(version), vk::api_version_minor(version), vk::api_version_patch(version)];
    info.memory = local.map(|heap| heap.size).sum();
    info.pipeline_cache_id = properties.pipeline_cache_uuid;
    info.kind = match properties.device_type {
        vk::PhysicalDeviceType::DISCRETE_GPU => GpuKind::Discrete,
        vk::PhysicalDeviceType::INTEGRATED_GPU => GpuKind::Integrated,
        vk::PhysicalDeviceType::VIRTUAL_GPU => GpuKind::Virtual,
        vk::PhysicalDeviceType::CPU => GpuKind::Software,
        _ => GpuKind::Other,
    };
    let problem = if version < vk::API_VERSION_1_3 {
        Some(format!("its driver has Vulkan {}.{}, and 1.3 is needed", info.api_version[0], info.api_version[1]))
    } else if !families.iter().any(can_draw) {
        Some("it has no queue for graphics and compute".into())
    } else {
        FeatureSet::query(instance, raw).missing().map(|feature| format!("its driver lacks {feature}"))
    };
    Candidate { raw, gpu: Gpu { info, problem }, families }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn laptop() -> Vec<Candidate> {
        let candidate = |(name, kind, gigabytes, problem): (&str, _, u64, Option<&str>)| {
            let mut info = GpuInfo::default();
            (info.name, info.kind, info.memory) = (name.into(), kind, gigabytes << 30);
            Candidate {
                raw: vk::PhysicalDevice::null(),
                gpu: Gpu { info, problem: problem.map(Into::into) },
                families: Vec::new(),
            }
        };
        let mut candidates = Vec::from(
            [
                ("llvmpipe", GpuKind::Software, 64, None),
                ("Old card", GpuKind::Discrete, 24, Some("too old")),
                ("Built in", GpuKind::Integrated, 32, None),
                ("Small card", GpuKind::Discrete, 4, None),
                ("Big card", GpuKind::Discrete, 16, None),
            ]
            .map(candidate),
        );
        rank(&mut candidates);
        candidates
    }

    fn name(candidate: &Candidate) -> Result<String> {
        Ok(candidate.gpu.info.name.clone())
    }

    #[test]
    fn usable_and_fast_gpus_come_first() {
        let names: Vec<_> = laptop().iter().flat_map(name).collect();
        assert_eq!(names, ["Big card", "Small card", "Built in", "llvmpipe", "Old card"]);
    }

    #[test]
    fn a_gpu_that_fails_to_present_gives_way_to_the_next() {
        let open = |known: &Candidate| {
            if known.gpu.info.kind == GpuKind::Discrete { Err(Error::SurfaceLost) } else { name(known) }
        };
        assert_eq!(first_working(&laptop(), None, open).unwrap(), "Built in");
    }

    #[test]
    fn an_override_picks_by_part_of_the_name_and_never_falls_back() {
        assert_eq!(first_working(&laptop(), Some("LLVM"), name).unwrap(), "llvmpipe");
        let refusal = |wanted| first_working(&laptop(), Some(wanted), name).unwrap_err().to_string();
        assert_eq!(refusal("old"), "no GPU can be used (Old card: too old)");
        assert!(refusal("voodoo").starts_with("no GPU matches `voodoo`; there is Big card; Small card"));
    }
}
