//! A logical device, with its queues and its memory.

use std::ffi::CString;
use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use ash::{ext, khr, vk};
use vulkiln_device::driver::ObjectKind;
use vulkiln_device::{Capabilities, Error, Features, Linking, ObjectCounts, Result};

use crate::convert::Check;
use crate::features::FeatureSet;
use crate::gpu::{Candidate, can_draw};
use crate::instance::{Instance, lists};
use crate::memory::Memory;
use crate::queue::Queues;
use crate::surface::WindowSurface;

pub(crate) struct Context {
    pub capabilities: Capabilities,
    pub physical: vk::PhysicalDevice,
    pub debug: Option<ext::debug_utils::Device>,
    /// Its functions must not be called without [`Features::FEEDBACK`].
    pub feedback: ext::transform_feedback::Device,
    pub queues: Queues,
    pub timestamp_period: f32,
    pub timestamp_bits: u32,
    pub counts: Counts,
    // Dropped in this order.
    pub memory: Mutex<Memory>,
    pub device: OwnedDevice,
    pub instance: Arc<Instance>,
}

pub(crate) struct OwnedDevice(ash::Device);

impl Deref for OwnedDevice {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.0
    }
}

impl Drop for OwnedDevice {
    fn drop(&mut self) {
        // SAFETY: whatever owns an object of this device holds its context, so none is left.
        unsafe { self.0.destroy_device(None) };
    }
}

impl Context {
    pub fn new(
        instance: &Arc<Instance>,
        candidate: &Candidate,
        surface: Option<&WindowSurface>,
        linking: Option<Linking>,
        hidden: Features,
    ) -> Result<Arc<Self>> {
        let physical = candidate.raw;
        let presents = |family| surface.is_none_or(|surface| surface.is_supported(physical, family));
        let places = choose_queues(&candidate.families, surface.is_some(), presents)
            .ok_or_else(|| Error::Unavailable("it cannot show frames in this window".into()))?;
        let mut selection = FeatureSet::query(instance, physical).select();
        selection.features.retain(|&feature| !hidden.contains(feature));
        let device = create_device(instance, physical, selection.enabled, places, surface.is_some())?;
        let family = places[0].0 as usize;
        let (mut capabilities, timestamp_period) =
            crate::capabilities::query(instance, candidate, &selection, family, linking);
        capabilities.features -= hidden;
        Ok(Arc::new(Self {
            capabilities,
            physical,
            debug: instance.has_debug_utils.then(|| ext::debug_utils::Device::new(&instance.raw, &device)),
            feedback: ext::transform_feedback::Device::new(&instance.raw, &device),
            queues: Queues::new(&device, places),
            timestamp_period,
            timestamp_bits: candidate.families[family].timestamp_valid_bits,
            counts: Counts::default(),
            memory: Mutex::new(Memory::new(instance, &device, physical)?),
            device,
            instance: instance.clone(),
        }))
    }

    /// Names a new object, which no other thread has yet, for debuggers and validation messages.
    pub fn name(&self, handle: impl vk::Handle, name: &str) {
        if let (Some(debug), Ok(name)) = (&self.debug, CString::new(name)) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
            // SAFETY: the object is this device's. A name that fails to stick harms nothing.
            let _ = unsafe { debug.set_debug_utils_object_name(&info) };
        }
    }
}

/// The family and index of the queue for work, and of that for presenting.
pub(crate) type QueuePlaces = [(u32, u32); 2];

fn choose_queues(
    families: &[vk::QueueFamilyProperties],
    windowed: bool,
    presents: impl Fn(u32) -> bool,
) -> Option<QueuePlaces> {
    let (all, draws) = (0..families.len() as u32, |&family: &u32| can_draw(&families[family as usize]));
    if let Some(family) = all.clone().filter(draws).find(|&family| presents(family)) {
        // With a queue of its own, a blocked present holds up no submission.
        return Some([(family, 0), (family, u32::from(windowed && families[family as usize].queue_count > 1))]);
    }
    Some([(all.clone().find(draws)?, 0), (all.clone().find(|&family| presents(family))?, 0)])
}

fn create_device(
    instance: &Instance,
    physical: vk::PhysicalDevice,
    mut features: FeatureSet,
    [work, present]: QueuePlaces,
    windowed: bool,
) -> Result<OwnedDevice> {
    // SAFETY: the instance listed this device.
    let offered = unsafe { instance.raw.enumerate_device_extension_properties(physical) }.check()?;
    if windowed && !lists(&offered, khr::swapchain::NAME) {
        return Err(Error::Unavailable("its driver has no swapchains".into()));
    }
    // A device that lists the portability subset must have it enabled.
    let wanted = windowed.then_some(khr::swapchain::NAME).into_iter().chain([khr::portability_subset::NAME]);
    let mut extensions: Vec<_> = wanted.filter(|name| lists(&offered, name)).collect();

    let priorities = [1.0; 2];
    let queue = |family, count| {
        vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&priorities[..count])
    };
    let queues = match work.0 == present.0 {
        true => vec![queue(work.0, present.1 as usize + 1)],
        false => vec![queue(work.0, 1), queue(present.0, 1)],
    };
    let info = features.enable(&mut extensions);
    let extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let info = info.queue_create_infos(&queues).enabled_extension_names(&extensions);
    // SAFETY: the device offered each queue, extension and feature in `info`.
    unsafe { instance.raw.create_device(physical, &info, None) }.check().map(OwnedDevice)
}

#[derive(Default)]
pub(crate) struct Counts {
    alive: [AtomicU64; ObjectKind::COUNT],
    created: AtomicU64,
}

impl Counts {
    pub fn add(&self, kind: ObjectKind) {
        self.alive[kind as usize].fetch_add(1, Ordering::Relaxed);
        self.created.fetch_add(1, Ordering::Relaxed);
    }

    pub fn remove(&self, kind: ObjectKind, count: u64) {
        self.alive[kind as usize].fetch_sub(count, Ordering::Relaxed);
    }

    pub fn read(&self, bytes: u64) -> ObjectCounts {
        let alive = |kind| self.alive[kind as usize].load(Ordering::Relaxed);
        ObjectCounts::new(alive, bytes, self.created.load(Ordering::Relaxed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn presenting_gets_its_own_queue_where_there_is_one() {
        let family =
            |queue_flags, queue_count| vk::QueueFamilyProperties { queue_flags, queue_count, ..Default::default() };
        let (copies, draws) = (vk::QueueFlags::TRANSFER, vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE);
        let (one, many) = ([family(copies, 2), family(draws, 1)], [family(draws, 16)]);
        assert_eq!(choose_queues(&one, true, |_| true), Some([(1, 0), (1, 0)]));
        assert_eq!(choose_queues(&many, true, |_| true), Some([(0, 0), (0, 1)]));
        assert_eq!(choose_queues(&many, false, |_| true), Some([(0, 0), (0, 0)]));
        assert_eq!(choose_queues(&one, true, |family| family == 0), Some([(1, 0), (0, 0)]));
        assert_eq!(choose_queues(&one, true, |_| false), None);
    }
}
