//! The pipelines in use.

mod events;
mod folders;
mod probing;
mod programs;
mod restoring;
mod swap;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use vulkiln_device::{ComputeState, Device, GraphicsState, Pipeline};
use vulkiln_shader::program::Messages;

pub use events::Event;
use events::Events;
use swap::{Entry, HOLD_ERRORS};

use crate::builds::{Builds, Id, Progress, Request, Slot};
use crate::messages::Listener;
use crate::pictures::Pictures;
use crate::reader::Sources;
use crate::recipe::{FixedState, Linker, Plan, Recipe};
use crate::stage::Workshop;
use crate::{BuildError, Library, Printing, Program, UserProgram, Watcher};

/// Builds pipelines in the background, and builds them again when their files change.
///
/// A pipeline that has been built once is never taken away: when a later build fails, the last good one stays.
pub struct Pipelines {
    entries: BTreeMap<Id, Entry>,
    ids: HashMap<Recipe, Id>,
    next_id: u64,
    frame: u64,
    /// Whether a build or a drop may have left stages and files that nothing needs.
    may_hold_unused: bool,
    programs: Vec<UserProgram>,
    presets: Vec<(String, String)>,
    pictures: Pictures,
    listener: Listener,
    events: Events,
    builds: Arc<Builds>,
    workshop: Arc<Workshop>,
    workers: Vec<JoinHandle<()>>,
}

/// A pipeline that follows its files. It is freed when its last clone is dropped.
#[derive(Clone)]
pub struct LivePipeline(Arc<Handle>);

struct Handle {
    request: Arc<Request>,
    /// The user's program that it hosts.
    program: Option<UserProgram>,
}

impl LivePipeline {
    pub(crate) fn id(&self) -> Id {
        self.0.request.id
    }
}

impl fmt::Debug for LivePipeline {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("LivePipeline").field(&self.0.request.plan.name()).finish()
    }
}

/// Whether [`Pipelines`] watches files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HotReload {
    /// Files are watched, and libraries are read from their folders where those exist. Users' programs read their
    /// numbers from a buffer, and [diagnosing](Pipelines::set_diagnosing) is on.
    On,
    /// Each file is read once, and libraries are used as embedded.
    Off,
}

impl Pipelines {
    /// Starts the workers, one for each core.
    pub fn new(device: &Device, hot_reload: HotReload) -> Self {
        let (builds, sources, hot_reload) = (Arc::<Builds>::default(), Sources::default(), hot_reload == HotReload::On);
        if hot_reload {
            let (builds, files) = (Arc::clone(&builds), Arc::clone(&sources.files));
            sources.watcher.get_or_init(|| {
                Watcher::new(move |path, change| {
                    let at = Instant::now();
                    if files.refresh(path, change) {
                        builds.file_changed(path, at);
                    }
                })
            });
        }
        let workshop = Arc::new(Workshop {
            linker: Linker::new(device.pipeline_builder()).into(),
            sources,
            hot_reload,
            diagnosing: hot_reload.into(),
            probing: Default::default(),
            caches: Default::default(),
            compiled: AtomicU64::new(0),
        });
        let start_worker = |_| {
            let (builds, workshop) = (Arc::clone(&builds), Arc::clone(&workshop));
            crate::spawn("build", move || builds.work(&workshop))
        };
        Self {
            entries: BTreeMap::new(),
            ids: HashMap::new(),
            next_id: 0,
            frame: 1,
            may_hold_unused: false,
            programs: Vec::new(),
            presets: Vec::new(),
            pictures: Pictures::new(device, hot_reload, Arc::clone(&builds.waker)),
            listener: Listener::default(),
            events: Events::default(),
            workers: (0..thread::available_parallelism().map_or(2, NonZero::get).max(2)).map(start_worker).collect(),
            builds,
            workshop,
        }
    }

    /// Whether it watches files.
    pub fn hot_reload(&self) -> HotReload {
        if self.workshop.hot_reload { HotReload::On } else { HotReload::Off }
    }

    /// Lets shaders requested from now on include the library's files as `<name/path>`.
    pub fn add_library(&mut self, library: &'static Library) {
        if !self.workshop.sources.libraries.read().contains(&library) {
            self.workshop.sources.libraries.write().push(library);
        }
    }

    /// Adds a directory in which shaders requested from now on look for includes.
    pub fn add_include_directory(&mut self, directory: impl Into<PathBuf>) {
        self.workshop.sources.directories.write().push(directory.into());
    }

    /// How many stages have been compiled so far. Those found in the cache do not count.
    pub fn shaders_compiled(&self) -> u64 {
        self.workshop.compiled.load(Ordering::Relaxed)
    }

    /// Starts building a graphics pipeline, and returns at once.
    ///
    /// Equal requests share one pipeline, and pipelines that have a stage in common share its compile.
    pub fn graphics(&mut self, program: Program, state: GraphicsState) -> LivePipeline {
        self.request(Recipe { program, state: FixedState::Graphics(state) })
    }

    /// Starts building a compute pipeline, and returns at once.
    pub fn compute(&mut self, program: Program, state: ComputeState) -> LivePipeline {
        self.request(Recipe { program, state: FixedState::Compute(state) })
    }

    /// Calls `wake`, on another thread, whenever a save has been seen or a build or load has finished. It lets an event
    /// loop sleep.
    pub fn on_built(&mut self, wake: impl Fn() + Send + 'static) {
        *self.builds.waker.0.lock() = Some(Box::new(wake));
    }

    fn request(&mut self, mut recipe: Recipe) -> LivePipeline {
        self.workshop.sources.folder.read().resolve_program(&mut recipe.program);
        if let Some(id) = self.ids.get(&recipe) {
            return LivePipeline(Arc::clone(&self.entries[id].handle));
        }
        self.ids.insert(recipe.clone(), Id(self.next_id));
        self.add(Plan::Fixed(Box::new(recipe)), None, None)
    }

    fn add(&mut self, plan: Plan, program_id: Option<Id>, program: Option<UserProgram>) -> LivePipeline {
        let id = Id(self.next_id);
        self.next_id += 1;
        let request = Arc::new(Request { id, plan, program: program_id, used_in: AtomicU64::new(0) });
        self.builds.add(Arc::clone(&request));
        let handle = Arc::new(Handle { request, program });
        self.entries.insert(id, Entry::new(Arc::clone(&handle)));
        LivePipeline(handle)
    }

    /// The pipeline to draw with in this frame: `None` until its first good build, and never after, unless it is
    /// [hosted](Self::hosted) and its plan calls for none.
    ///
    /// # Panics
    /// If `pipeline` came from another `Pipelines`.
    pub fn get(&self, pipeline: &LivePipeline) -> Option<&Pipeline> {
        self.used(pipeline).current.as_ref()?.pipeline()
    }

    /// Whether it has had a good build, even one that calls for no pipeline.
    ///
    /// # Panics
    /// As for [`Self::get`].
    pub fn is_built(&self, pipeline: &LivePipeline) -> bool {
        self.used(pipeline).current.is_some()
    }

    /// The pipeline's entry, which from now counts as on screen.
    fn used(&self, pipeline: &LivePipeline) -> &Entry {
        let entry = self.entries.get(&pipeline.id()).filter(|entry| Arc::ptr_eq(&entry.handle, &pipeline.0));
        pipeline.0.request.used_in.store(self.frame, Ordering::Relaxed);
        entry.expect("the pipeline belongs to another Pipelines")
    }

    /// Swaps in the builds that have finished. Call it between frames; it never waits for a build.
    pub fn update(&mut self) {
        self.end_trials();
        self.frame += 1;
        self.free_dropped();
        self.deliver(HOLD_ERRORS);
        self.listener.due = true;
    }

    /// Waits for all builds and pictures and swaps them in, as a capture must. Call it before recording a frame.
    ///
    /// # Errors
    /// If a pipeline has no good build at all.
    pub fn wait(&mut self) -> Result<(), BuildError> {
        self.free_dropped();
        while !self.has_delivered_all() {
            self.builds.wait_until_idle();
            self.deliver(Duration::ZERO);
        }
        self.request_pictures();
        self.pictures.wait();
        self.listener.due = true;
        self.check()
    }

    /// Readies the device for a frame: uploads the pictures that have loaded, and empties the buffer of messages.
    ///
    /// Call it after [`Self::update`] or [`Self::wait`], before the first pass. More calls in a frame do no harm.
    pub fn prepare(&mut self, device: &mut Device) -> vulkiln_device::Result<()> {
        self.upload_pictures(device)?;
        if self.workshop.diagnosing.load(Ordering::Relaxed) { self.listener.turn_over(device) } else { Ok(()) }
    }

    /// The error of the first pipeline that has failed and has no good build to fall back on.
    pub fn check(&self) -> Result<(), BuildError> {
        let mut missing = self.entries.values().filter(|entry| entry.current.is_none());
        missing.find_map(|entry| entry.error.clone()).map_or(Ok(()), Err)
    }

    /// Whether every build and picture has finished and been swapped in.
    pub fn is_idle(&self) -> bool {
        self.has_delivered_all() && self.pictures.is_idle()
    }

    /// Whether a save is being built for something that is on screen.
    pub fn is_reloading(&self) -> bool {
        let state = self.builds.state.lock();
        let reloading = |slot: &Slot| slot.is_building() && slot.save.is_some();
        state.slots.iter().any(|(id, slot)| reloading(slot) && self.entries[id].is_on_screen(self.frame))
    }

    fn has_delivered_all(&self) -> bool {
        self.builds.state.lock().slots.values().all(|slot| matches!(slot.progress, Progress::Delivered))
    }

    /// The errors that stand at present, each once however many pipelines it stops.
    pub fn errors(&self) -> Vec<&BuildError> {
        let mut seen = Vec::new();
        let errors = self.entries.values().filter_map(|entry| entry.error.as_ref());
        errors.filter(|error| events::is_new(&mut seen, error.gist())).collect()
    }

    /// What has happened since the last call, oldest first.
    pub fn take_events(&mut self) -> impl Iterator<Item = Event> + '_ {
        self.events.take()
    }

    /// Whether shaders requested from now on have the loop guard, `printf` and `assert`. Those of a
    /// [trusted](Library::trusted) library never do.
    pub fn set_diagnosing(&mut self, enabled: bool) {
        self.workshop.diagnosing.store(enabled, Ordering::Relaxed);
    }

    /// Chooses the pixels whose `printf` is heard, from the next frame on.
    pub fn set_printing(&mut self, printing: Printing) {
        self.listener.printing = printing;
    }

    /// How many passes one invocation may make through all its guarded loops, from the next frame on.
    pub fn set_loop_budget(&mut self, passes: u32) {
        self.listener.settings = self.listener.settings.loop_budget(passes);
    }

    /// Says that the passes recorded next have targets of this height with the bottom row first; or, with `None`, that
    /// they no longer do. [`Printing::Pixel`] then still means the same place in the picture.
    #[doc(hidden)]
    pub fn mirror_printing(&mut self, device: &mut Device, height: Option<u32>) -> vulkiln_device::Result<()> {
        self.listener.mirror(device, height)
    }

    /// What shaders said in the latest frame that has come back from the GPU, if one has since the last call. A frame
    /// in which they could have spoken and did not gives an empty list.
    pub fn take_messages(&mut self) -> Option<Messages> {
        self.listener.latest.take()
    }

    /// Submits the frame, waits for it, and returns what shaders have said in it.
    pub fn wait_for_messages(&mut self, device: &mut Device) -> vulkiln_device::Result<Messages> {
        self.listener.wait(device)
    }

    fn free_dropped(&mut self) {
        let count = self.entries.len();
        self.keep_errors_of_dropped();
        // A pipeline holds its program, and a program its own request.
        self.entries.retain(|_, entry| Arc::strong_count(&entry.handle) > 1);
        self.programs.retain(|program| Arc::strong_count(&program.0) > 1);
        self.entries.retain(|_, entry| Arc::strong_count(&entry.handle) > 1);
        if self.entries.len() < count {
            self.events.forget_told();
            self.list_speakers();
            self.ids.retain(|_, id| self.entries.contains_key(id));
            let mut state = self.builds.state.lock();
            state.slots.retain(|id, _| self.entries.contains_key(id));
            state.programs.retain(|id, _| self.entries.contains_key(id));
            self.may_hold_unused = true;
        }
        if self.may_hold_unused {
            self.forget_unused_files();
        }
    }

    /// A save that was refused stays an error of its program, even when the pipeline that found the fault has gone.
    fn keep_errors_of_dropped(&mut self) {
        let dropped = self.entries.values().filter(|entry| Arc::strong_count(&entry.handle) == 1);
        let errors = Vec::from_iter(dropped.filter_map(|entry| Some((entry.program()?, entry.error.clone()?))));
        for (program, error) in errors {
            let is_refused = self.builds.state.lock().programs.get(&program).is_some_and(|history| history.refused);
            if let Some(own) = self.entries.get_mut(&program).filter(|_| is_refused) {
                own.error.get_or_insert(error);
            }
        }
    }

    fn forget_unused_files(&mut self) {
        let mut state = self.builds.state.lock();
        // A build under way may be just about to name a file, so files are let go only at rest.
        self.may_hold_unused = state.slots.values().any(Slot::is_building);
        if self.may_hold_unused {
            return;
        }
        state.drop_unused_stages();
        let sources = &self.workshop.sources;
        sources.files.retain(|path| {
            let needed = state.depends_on(path);
            if let Some(watcher) = sources.watcher.get().filter(|_| !needed) {
                watcher.unwatch(path);
            }
            needed
        });
    }

    fn list_speakers(&mut self) {
        let builds = self.entries.values().filter_map(|entry| entry.current.as_ref());
        self.listener.set_shaders(builds.flat_map(|built| &built.shaders));
    }
}

impl Drop for Pipelines {
    fn drop(&mut self) {
        self.builds.stop();
        for worker in self.workers.drain(..) {
            let _ = worker.join();
        }
    }
}
