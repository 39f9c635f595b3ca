//! What is kept between runs: compiled shaders, and the driver's pipelines.

mod disk;
#[cfg(fuzzing)]
pub mod fuzzing;
mod shaders;
mod shipped;

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::Mutex;
use vulkiln_device::PipelineBuilder;
use vulkiln_shader::Shader;

pub use disk::{CacheKey, DiskCache};
pub(crate) use shaders::Inputs;
pub(crate) use shipped::Shipped;

use crate::reader::Reader;

const SHADER_BYTES: u64 = 128 << 20;
const PIPELINE_BYTES: u64 = 256 << 20;
/// A driver's cache only grows, so one that has reached this size is started afresh.
const ONE_DRIVER_BYTES: usize = 64 << 20;
/// The driver's cache is stored whole, so that waits until builds have paused for this long.
const PAUSE: Duration = Duration::from_secs(3);

/// The places where a compiled shader may be found, and those where a new one goes.
#[derive(Default)]
pub(crate) struct Caches {
    pub shipped: Shipped,
    pub store: Option<Store>,
    pub recording: Option<Mutex<Shipped>>,
}

impl Caches {
    pub fn find(&self, inputs: &Inputs, reader: &mut Reader) -> Option<Shader> {
        // Only a compile tells all that a recording needs to know.
        if self.recording.is_some() {
            return None;
        }
        self.shipped.find(inputs, reader).or_else(|| inputs.find(&self.store.as_ref()?.shaders, reader))
    }

    pub fn keep(&self, inputs: Inputs, shader: &Arc<Shader>) {
        if let Some(recording) = &self.recording {
            recording.lock().add(&inputs, shader);
        }
        if let Some(store) = &self.store {
            let _ = store.tasks.send(Task::Shader(Box::new(inputs), Arc::clone(shader)));
        }
    }
}

/// Reads on the caller's thread, and writes on its own, so that no reload waits for the disk.
pub(crate) struct Store {
    pub folder: PathBuf,
    shaders: Arc<DiskCache>,
    tasks: Sender<Task>,
    writer: Option<JoinHandle<()>>,
}

enum Task {
    Shader(Box<Inputs>, Arc<Shader>),
    Pipelines,
    Stop,
}

impl Store {
    /// Hands the driver what it kept in earlier runs.
    pub fn open(folder: PathBuf, builder: PipelineBuilder) -> Self {
        let shaders = Arc::new(DiskCache::new(folder.join("shaders"), SHADER_BYTES));
        let pipelines = DriverCache::open(DiskCache::new(folder.join("pipelines"), PIPELINE_BYTES), builder);
        let ((tasks, inbox), for_writer) = (mpsc::channel(), Arc::clone(&shaders));
        let writer = crate::spawn("cache", move || write(&inbox, &for_writer, pipelines));
        Self { folder, shaders, tasks, writer: Some(writer) }
    }

    pub fn keep_pipelines(&self) {
        let _ = self.tasks.send(Task::Pipelines);
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let _ = self.tasks.send(Task::Stop);
        let _ = self.writer.take().map(JoinHandle::join);
    }
}

fn write(inbox: &Receiver<Task>, shaders: &DiskCache, mut pipelines: DriverCache) {
    loop {
        match inbox.recv_timeout(if pipelines.is_behind() { PAUSE } else { Duration::MAX }) {
            Ok(Task::Shader(inputs, shader)) => inputs.keep(shaders, &shader),
            Ok(Task::Pipelines) => {}
            Err(RecvTimeoutError::Timeout) => pipelines.save(),
            Ok(Task::Stop) | Err(RecvTimeoutError::Disconnected) => return pipelines.save(),
        }
    }
}

/// One entry for each program and driver.
struct DriverCache {
    cache: DiskCache,
    builder: PipelineBuilder,
    key: CacheKey,
    /// The count of pipelines built, and the hash of the data, when the entry was last read or written.
    built: u64,
    stored: Option<CacheKey>,
}

impl DriverCache {
    fn open(cache: DiskCache, builder: PipelineBuilder) -> Self {
        let key = DiskCache::key((builder.cache_key(), std::env::current_exe().ok()));
        let data = cache.read(key).filter(|data| builder.load_cache_data(data) == Ok(true));
        Self { built: builder.pipelines_built(), stored: data.map(DiskCache::key), cache, builder, key }
    }

    fn is_behind(&self) -> bool {
        self.built != self.builder.pipelines_built()
    }

    fn save(&mut self) {
        if !self.is_behind() {
            return;
        }
        self.built = self.builder.pipelines_built();
        let Ok(data) = self.builder.cache_data() else { return };
        let hash = Some(DiskCache::key(&data));
        if data.len() > ONE_DRIVER_BYTES {
            self.cache.remove(self.key);
        } else if std::mem::replace(&mut self.stored, hash) != hash {
            self.cache.write(self.key, &data);
        }
    }
}
