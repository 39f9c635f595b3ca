//! Filtered environments on disk. A cache that cannot be read or written only costs time, so its errors are dropped.

use std::fs;
use std::hash::Hash;
use std::path::{Path, PathBuf};

use vulkiln_device::{Device, Readback, Result, TextureView};
use vulkiln_live::{CacheKey, DiskCache};
use vulkiln_shader_library::{FILES, FOLDER};

/// Part of every key. Change it with the layout of an entry or the way that the maps are made.
const FORMAT_VERSION: u32 = 1;
/// An entry takes about 4 MiB.
const MOST_BYTES: u64 = 64 << 20;

#[derive(Default)]
pub(super) struct Cache {
    disk: Option<DiskCache>,
    pending: Vec<Pending>,
}

/// Maps on their way back from the GPU.
struct Pending {
    key: CacheKey,
    /// The next is last.
    reads: Vec<Readback>,
    parts: Vec<Vec<u8>>,
}

impl Cache {
    pub fn set_folder(&mut self, folder: Option<PathBuf>) {
        self.disk = folder.map(|folder| DiskCache::new(folder, MOST_BYTES));
    }

    /// The key for a panorama as the present shaders filter it, if there is a cache.
    pub fn key_for(&self, panorama: impl Hash) -> Option<CacheKey> {
        self.disk.as_ref()?;
        let shaders = FILES.iter().filter(|(name, _)| name.starts_with("environment/") || name.starts_with("lib/"));
        // In a checkout, the files on disk may be used in place of the embedded ones.
        let shaders: Vec<_> = shaders.map(|(name, text)| (text, fs::read(Path::new(FOLDER).join(name)).ok())).collect();
        Some(DiskCache::key((FORMAT_VERSION, panorama, shaders)))
    }

    /// Fills the views from an entry, if it is there and whole.
    pub fn load(&self, device: &mut Device, key: CacheKey, views: &[TextureView]) -> bool {
        let Some(bytes) = self.disk.as_ref().and_then(|disk| disk.read(key)) else { return false };
        let mut rest = &bytes[..];
        views.iter().all(|&view| {
            let part = rest
                .split_first_chunk()
                .and_then(|(length, rest)| rest.split_at_checked(u32::from_le_bytes(*length) as usize));
            part.is_some_and(|(part, after)| {
                rest = after;
                device.write_texture(view, part).is_ok()
            })
        })
    }

    /// Starts reading the views back. A later frame writes the file, so that none waits for the GPU.
    pub fn store(&mut self, device: &mut Device, key: CacheKey, views: &[TextureView]) -> Result<()> {
        let reads = views.iter().rev().map(|&view| device.request_texture(view)).collect::<Result<_>>()?;
        self.pending.push(Pending { key, reads, parts: Vec::new() });
        Ok(())
    }

    pub fn poll(&mut self, device: &mut Device) -> Result<()> {
        self.collect(|read| device.poll_readback(read))
    }

    pub fn flush(&mut self, device: &mut Device) -> Result<()> {
        self.collect(|read| device.wait_readback(read).map(Some))
    }

    fn collect(&mut self, mut take: impl FnMut(Readback) -> Result<Option<Vec<u8>>>) -> Result<()> {
        for pending in &mut self.pending {
            while let Some(part) = pending.reads.last().map_or(Ok(None), |&read| take(read))? {
                pending.reads.pop();
                pending.parts.extend([(part.len() as u32).to_le_bytes().to_vec(), part]);
            }
        }
        for done in self.pending.extract_if(.., |pending| pending.reads.is_empty()) {
            self.disk.iter().for_each(|disk| disk.write(done.key, &done.parts.concat()));
        }
        Ok(())
    }
}
