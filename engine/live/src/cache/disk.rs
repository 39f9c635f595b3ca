//! A folder of entries that are whole or absent.

use std::fs::{self, File};
use std::hash::Hash;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::Xxh3Default;

/// Starts every file. Its last byte is the version of the layout: this, a checksum of key and content, the content.
const MAGIC: &[u8; 8] = b"vulkiln\x01";
const ENTRY: &str = "entry";
/// What the smallest file takes of a disk.
const BLOCK: u64 = 4096;
/// A draft this old was left by a process that died.
const ABANDONED: Duration = Duration::from_secs(3600);

/// Keeps bytes between runs, in a folder that any number of threads and processes may share.
///
/// A damaged entry counts as missing, and those least recently used make room for new ones. A cache that cannot be
/// read or written only costs time, so there are no errors.
#[derive(Debug)]
pub struct DiskCache {
    folder: PathBuf,
    most_bytes: u64,
    /// What may still be written before the folder is measured again.
    room: AtomicU64,
}

/// Names an entry of a [`DiskCache`]: a 128-bit hash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CacheKey(pub(super) [u8; 16]);

impl DiskCache {
    /// A cache of at most this size. The folder is made at the first write.
    pub fn new(folder: impl Into<PathBuf>, most_bytes: u64) -> Self {
        Self { folder: folder.into(), most_bytes, room: AtomicU64::new(0) }
    }

    /// The key for all that an entry's content depends on, the version of its format included.
    pub fn key(inputs: impl Hash) -> CacheKey {
        let mut hasher = Xxh3Default::new();
        inputs.hash(&mut hasher);
        CacheKey(hasher.digest128().to_le_bytes())
    }

    /// What was last written under the key, if it is still there and whole.
    pub fn read(&self, key: CacheKey) -> Option<Vec<u8>> {
        let path = self.path(key);
        // Opening a pipe would block for ever.
        path.metadata().ok().filter(|metadata| metadata.is_file() && metadata.len() <= self.most_bytes)?;
        let (mut file, mut header, mut content) = (File::open(path).ok()?, [0; 24], Vec::new());
        file.read_exact(&mut header).and_then(|()| file.read_to_end(&mut content)).ok()?;
        let _ = file.set_modified(SystemTime::now());
        (header[..] == Self::header(key, &content)).then_some(content)
    }

    /// Stores an entry, unless it is too large for the cache. Others see all of it or none.
    pub fn write(&self, key: CacheKey, content: &[u8]) {
        let _ = self.try_write(key, content);
    }

    /// Removes an entry.
    pub fn remove(&self, key: CacheKey) {
        let _ = fs::remove_file(self.path(key));
    }

    fn path(&self, key: CacheKey) -> PathBuf {
        self.folder.join(format!("{:032x}.{ENTRY}", u128::from_le_bytes(key.0)))
    }

    fn header(key: CacheKey, content: &[u8]) -> Vec<u8> {
        [&MAGIC[..], &Self::key((key, content)).0].concat()
    }

    fn try_write(&self, key: CacheKey, content: &[u8]) -> io::Result<()> {
        let header = Self::header(key, content);
        let size = ((header.len() + content.len()) as u64).next_multiple_of(BLOCK);
        let Some(rest) = self.most_bytes.checked_sub(size) else { return Ok(()) };
        fs::create_dir_all(&self.folder)?;
        if self.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(size)).is_err() {
            // Measuring for each entry would be slow, so it makes room for several.
            let spare = rest.min(self.most_bytes / 16);
            self.shrink_to(rest - spare)?;
            self.room.store(spare, Ordering::Relaxed);
        }
        vulkiln_files::write(&self.path(key), &[&header, content].concat())
    }

    /// Files of other kinds are neither counted nor touched.
    fn shrink_to(&self, most_bytes: u64) -> io::Result<()> {
        let mut entries = Vec::new();
        for (path, metadata) in
            fs::read_dir(&self.folder)?.flatten().filter_map(|it| Some((it.path(), it.metadata().ok()?)))
        {
            let used = metadata.modified()?;
            match path.extension().and_then(|extension| extension.to_str()) {
                Some(ENTRY) => entries.push((used, metadata.len().next_multiple_of(BLOCK), path)),
                _ if vulkiln_files::is_draft(&path) && used.elapsed().is_ok_and(|age| age > ABANDONED) => {
                    drop(fs::remove_file(path))
                }
                _ => {}
            }
        }
        entries.sort_unstable();
        let mut total = 0;
        for (_, size, path) in entries.into_iter().rev() {
            total += size;
            if total > most_bytes {
                // Another process may have been quicker.
                let _ = fs::remove_file(path);
            }
        }
        Ok(())
    }
}
