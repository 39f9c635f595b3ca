//! The driver's pipeline cache, and the envelope in which it is stored.
//!
//! Drivers are known to crash on damaged data, and to keep their cache's id across versions, so a checksum over the
//! data and the driver's identity comes first.

use std::sync::{PoisonError, RwLock};

use ash::vk;
use vulkiln_device::{GpuInfo, Result};

use crate::context::Context;
use crate::convert::Check;

/// The last byte is the envelope's version.
const MAGIC: &[u8] = b"vulkiln-pipelines\x01";

/// Building reads the lock, since the driver synchronises that itself. Merging writes it.
#[derive(Default)]
pub(crate) struct PipelineCache(RwLock<vk::PipelineCache>);

impl PipelineCache {
    pub fn new(context: &Context) -> Result<Self> {
        create(context, &[]).map(|cache| Self(RwLock::new(cache)))
    }

    pub fn with<T>(&self, call: impl FnOnce(vk::PipelineCache) -> T) -> T {
        call(*self.0.read().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn save(&self, context: &Context) -> Result<Vec<u8>> {
        // SAFETY: the cache is alive.
        let data = self.with(|cache| unsafe { context.device.get_pipeline_cache_data(cache) }).check()?;
        Ok([MAGIC, &checksum(&context.capabilities.gpu, &data), &data].concat())
    }

    pub fn load(&self, context: &Context, stored: &[u8]) -> Result<bool> {
        let opened = stored.strip_prefix(MAGIC).and_then(|rest| rest.split_first_chunk());
        let Some((_, data)) = opened.filter(|(sum, data)| **sum == checksum(&context.capabilities.gpu, data)) else {
            return Ok(false);
        };
        let loaded = create(context, data)?;
        let cache = self.0.write().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock keeps other threads off the cache, and none knows the loaded one.
        unsafe {
            let merged = context.device.merge_pipeline_caches(*cache, &[loaded]);
            context.device.destroy_pipeline_cache(loaded, None);
            merged.check().map(|()| true)
        }
    }
}

fn create(context: &Context, data: &[u8]) -> Result<vk::PipelineCache> {
    let info = vk::PipelineCacheCreateInfo::default().initial_data(data);
    // SAFETY: the data is empty, or by its checksum what this driver once returned.
    unsafe { context.device.create_pipeline_cache(&info, None) }.check()
}

fn checksum(gpu: &GpuInfo, data: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    [gpu.name.as_bytes(), gpu.driver.as_bytes(), &gpu.pipeline_cache_id, data]
        .iter()
        .for_each(|part| hasher.update(part));
    hasher.finalize().to_le_bytes()
}
