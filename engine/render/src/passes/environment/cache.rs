//! Filtered environments on disk. A cache that cannot be read or written only costs time, so its errors are dropped.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::{fs, io};

use vulkiln_device::{Device, Readback, Result, TextureView};
use vulkiln_shader_library::{FILES, FOLDER};

/// Part of every key and checksum. Change it with the layout of the file or the way that the maps are made.
const FORMAT_VERSION: u32 = 1;
const EXTENSION: &str = "environment";
/// About 4 MiB each.
const MOST_FILES: usize = 16;

#[derive(Default)]
pub(super) struct Cache {
    pub folder: Option<PathBuf>,
    pending: Vec<Pending>,
}

/// Maps on their way back from the GPU.
struct Pending {
    file: PathBuf,
    /// The next is last.
    reads: Vec<Readback>,
    parts: Vec<Vec<u8>>,
}

impl Cache {
    /// The file for a panorama as the present shaders filter it.
    pub fn file_for(&self, panorama: impl Hash) -> Option<PathBuf> {
        let folder = self.folder.as_ref()?;
        let shaders = FILES.iter().filter(|(name, _)| name.starts_with("environment/") || name.starts_with("lib/"));
        // In a checkout, the files on disk may be used in place of the embedded ones.
        let shaders: Vec<_> = shaders.map(|(name, text)| (text, fs::read(Path::new(FOLDER).join(name)).ok())).collect();
        Some(folder.join(format!("{:016x}.{EXTENSION}", hash((panorama, shaders)))))
    }

    /// Fills the views from a file, if it is there and whole.
    pub fn load(device: &mut Device, file: &Path, views: &[TextureView]) -> bool {
        let bytes = fs::read(file).unwrap_or_default();
        let Some((checksum, mut rest)) = bytes.split_first_chunk() else { return false };
        u64::from_le_bytes(*checksum) == hash(rest)
            && views.iter().all(|&view| {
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
    pub fn store(&mut self, device: &mut Device, file: PathBuf, views: &[TextureView]) -> Result<()> {
        let reads = views.iter().rev().map(|&view| device.request_texture(view)).collect::<Result<_>>()?;
        self.pending.push(Pending { file, reads, parts: Vec::new() });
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
            let _ = write(&done.file, &done.parts.concat());
        }
        Ok(())
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    (FORMAT_VERSION, value).hash(&mut hasher);
    hasher.finish()
}

/// Another process sees the whole file or none of it. The oldest files make room.
fn write(file: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let mut temporary = tempfile::NamedTempFile::new_in(folder)?;
    temporary.write_all(&hash(bytes).to_le_bytes())?;
    temporary.write_all(bytes)?;
    temporary.persist(file)?;

    let ours =
        fs::read_dir(folder)?.flatten().filter(|entry| entry.path().extension().is_some_and(|it| it == EXTENSION));
    let mut files: Vec<_> =
        ours.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()))).collect();
    files.sort_unstable();
    files.iter().rev().skip(MOST_FILES).try_for_each(|(_, old)| fs::remove_file(old))
}
