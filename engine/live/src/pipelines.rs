//! The pipelines in use, and the swap between frames.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fmt::Display;
use std::mem;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use vulkiln_device::{ComputeState, Device, GraphicsState, Pipeline};
use vulkiln_shader::{Compiler, Diagnostics};

use crate::builds::{Builds, Id, Outcome, Progress, Request, Save, Slot};
use crate::error::gist;
use crate::recipe::{Built, FixedState, Recipe};
use crate::source::Origin;
use crate::stage::{Sources, StageBuild, Tools};
use crate::{BuildError, Library, Program, Watcher};

/// How long a reload's error is held back. A file caught half written is complete by then, and its error never shows.
const HOLD_ERRORS: Duration = Duration::from_millis(150);

/// Events that nobody collects are dropped past this many.
const MOST_EVENTS: usize = 256;

/// Builds pipelines in the background, and builds them again when their files change.
///
/// A pipeline that has been built once is never taken away: when a later build fails, the last good one stays.
pub struct Pipelines {
    entries: BTreeMap<Id, Entry>,
    ids: HashMap<Recipe, Id>,
    next_id: u64,
    frame: u64,
    events: VecDeque<Event>,
    last_confirmed: Option<Save>,
    /// The latest save, and the messages given since. Variants finish one by one, mostly with the same to say.
    latest_save: Option<Instant>,
    told: Vec<String>,
    builds: Arc<Builds>,
    sources: Arc<Sources>,
    watcher: Option<Arc<Watcher>>,
    workers: Vec<JoinHandle<()>>,
}

/// A pipeline that follows its files. It is freed when its last clone is dropped.
#[derive(Clone, Debug)]
pub struct LivePipeline(Arc<Handle>);

#[derive(Debug)]
struct Handle(Arc<Request>);

/// Whether [`Pipelines`] watches files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HotReload {
    /// Files are watched, and libraries are read from their folders where those exist.
    On,
    /// Each file is read once, and libraries are used as embedded.
    Off,
}

/// Something that the person editing the shaders should be told.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A save has taken effect.
    Reloaded {
        /// The file that was saved.
        file: PathBuf,
        /// From the save to the end of the build.
        time: Duration,
    },
    /// A build failed. The error stays in [`Pipelines::errors`] until a build succeeds.
    Failed(BuildError),
    /// A shader compiled with warnings.
    Warned(Diagnostics),
}

struct Entry {
    handle: Arc<Handle>,
    current: Option<Built>,
    /// Kept until a frame has drawn with `current`, in case that turns out not to fit what is bound.
    previous: Option<Built>,
    swapped_in: u64,
    /// The save to confirm, with its time, once `current` is known to work.
    unconfirmed: Option<(Save, Duration)>,
    error: Option<BuildError>,
}

impl Entry {
    fn used_in(&self) -> u64 {
        self.handle.0.used_in.load(Ordering::Relaxed)
    }
}

impl Pipelines {
    /// Starts the workers, one for each core.
    pub fn new(device: &Device, hot_reload: HotReload) -> Self {
        let (builds, sources) = (Arc::<Builds>::default(), Arc::<Sources>::default());
        let watcher = (hot_reload == HotReload::On).then(|| {
            let (builds, sources) = (Arc::clone(&builds), Arc::clone(&sources));
            Arc::new(Watcher::new(move |path, change| {
                let at = Instant::now();
                if sources.files.refresh(path, change) {
                    builds.file_changed(path, at);
                }
            }))
        });
        let start_worker = |_| {
            let (builds, builder) = (Arc::clone(&builds), device.pipeline_builder());
            let tools = Tools { compiler: Compiler::new(), sources: Arc::clone(&sources), watcher: watcher.clone() };
            // Drivers' compilers recurse deeply, and expect the stack of a main thread.
            let thread = thread::Builder::new().name("vulkiln build".into()).stack_size(16 << 20);
            thread.spawn(move || builds.work(&builder, tools)).expect("the system should be able to start a thread")
        };
        let workers = (0..thread::available_parallelism().map_or(2, NonZero::get).max(2)).map(start_worker).collect();
        Self {
            entries: BTreeMap::new(),
            ids: HashMap::new(),
            next_id: 0,
            frame: 1,
            events: VecDeque::new(),
            last_confirmed: None,
            latest_save: None,
            told: Vec::new(),
            builds,
            sources,
            watcher,
            workers,
        }
    }

    /// Lets shaders requested from now on include the library's files as `<name/path>`.
    pub fn add_library(&mut self, library: &'static Library) {
        let mut libraries = self.sources.libraries.write();
        if !libraries.contains(&library) {
            libraries.push(library);
        }
    }

    /// Adds a directory in which shaders requested from now on look for includes.
    pub fn add_include_directory(&mut self, directory: impl Into<PathBuf>) {
        self.sources.directories.write().push(directory.into());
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

    /// Calls `wake`, on a worker's thread, whenever a build has finished. It lets an event loop sleep.
    pub fn on_built(&mut self, wake: impl Fn() + Send + 'static) {
        *self.builds.wake.lock() = Some(Box::new(wake));
    }

    fn request(&mut self, recipe: Recipe) -> LivePipeline {
        if let Some(id) = self.ids.get(&recipe) {
            return LivePipeline(Arc::clone(&self.entries[id].handle));
        }
        let id = Id(self.next_id);
        self.next_id += 1;
        let request = Arc::new(Request { id, recipe: recipe.clone(), used_in: AtomicU64::new(0) });
        self.builds.add(Arc::clone(&request));
        self.ids.insert(recipe, id);
        let handle = Arc::new(Handle(request));
        let pipeline = LivePipeline(Arc::clone(&handle));
        let entry = Entry { handle, current: None, previous: None, swapped_in: 0, unconfirmed: None, error: None };
        self.entries.insert(id, entry);
        pipeline
    }

    /// The pipeline to draw with in this frame: `None` until its first good build, and never after.
    ///
    /// # Panics
    /// If `pipeline` came from another `Pipelines`.
    pub fn get(&self, pipeline: &LivePipeline) -> Option<&Pipeline> {
        let request = &pipeline.0.0;
        let entry = self.entries.get(&request.id).filter(|entry| Arc::ptr_eq(&entry.handle, &pipeline.0));
        request.used_in.store(self.frame, Ordering::Relaxed);
        entry.expect("the pipeline belongs to another Pipelines").current.as_ref().map(|built| &built.pipeline)
    }

    /// Swaps in the builds that have finished. Call it between frames; it never waits for a build.
    pub fn update(&mut self) {
        self.end_trials();
        self.frame += 1;
        self.free_dropped();
        self.deliver(HOLD_ERRORS);
    }

    /// Waits for all builds and swaps them in, as a capture must. Call it before recording a frame.
    ///
    /// # Errors
    /// If a pipeline has no good build at all.
    pub fn wait(&mut self) -> Result<(), BuildError> {
        self.free_dropped();
        while !self.is_idle() {
            self.builds.wait_until_idle();
            self.deliver(Duration::ZERO);
        }
        self.check()
    }

    /// The error of the first pipeline that has failed and has no good build to fall back on.
    pub fn check(&self) -> Result<(), BuildError> {
        let mut missing = self.entries.values().filter(|entry| entry.current.is_none());
        missing.find_map(|entry| entry.error.clone()).map_or(Ok(()), Err)
    }

    /// Whether every build has finished and been swapped in.
    pub fn is_idle(&self) -> bool {
        self.builds.state.lock().slots.values().all(|slot| matches!(slot.progress, Progress::Delivered))
    }

    /// Answers a frame that could not be recorded: puts back the pipelines that it was first to use after a reload.
    ///
    /// Returns whether there were any. If so, `cause` becomes their error and the frame can be recorded again.
    pub fn reject_reloaded(&mut self, cause: &dyn Display) -> bool {
        let mut errors = Vec::new();
        let mut state = self.builds.state.lock();
        for (id, entry) in self.entries.iter_mut().filter(|(_, entry)| entry.used_in() == self.frame) {
            if let (Some(previous), Some(slot)) = (entry.previous.take(), state.slots.get_mut(id)) {
                slot.in_use.clone_from(&previous.shaders);
                if !matches!(slot.progress, Progress::Delivered) {
                    // That build takes the rejected pipeline for the one in use.
                    self.builds.queue_again(slot);
                }
                entry.current = Some(previous);
                entry.unconfirmed = None;
                errors.push(entry.error.insert(entry.handle.0.recipe.error(cause)).clone());
            }
        }
        drop(state);
        let any = !errors.is_empty();
        self.report(errors.into_iter().map(Event::Failed));
        any
    }

    /// The errors that stand at present, each once however many pipelines it stops.
    pub fn errors(&self) -> Vec<&BuildError> {
        let mut seen = Vec::new();
        let errors = self.entries.values().filter_map(|entry| entry.error.as_ref());
        errors.filter(|error| is_new(&mut seen, error.gist())).collect()
    }

    /// What has happened since the last call, oldest first.
    pub fn take_events(&mut self) -> impl Iterator<Item = Event> + '_ {
        self.events.drain(..)
    }

    /// Confirms the reloads of the frame that has ended, and lets go of the pipelines that they replaced.
    fn end_trials(&mut self) {
        let mut confirmed = None;
        for entry in self.entries.values_mut() {
            if entry.used_in() >= entry.swapped_in {
                entry.previous = None;
            }
            confirmed =
                confirmed.into_iter().chain(entry.unconfirmed.take()).max_by_key(|(save, time)| (save.at, *time));
        }
        // Variants that are not on screen follow later, and are no news.
        if let Some((save, time)) = confirmed
            && self.last_confirmed.as_ref().is_none_or(|last| last.at < save.at)
        {
            self.report([Event::Reloaded { file: save.file.clone(), time }]);
            self.last_confirmed = Some(save);
        }
    }

    fn free_dropped(&mut self) {
        let count = self.entries.len();
        self.entries.retain(|_, entry| Arc::strong_count(&entry.handle) > 1);
        if self.entries.len() == count {
            return;
        }
        self.told.clear();
        self.ids.retain(|_, id| self.entries.contains_key(id));
        let mut state = self.builds.state.lock();
        state.slots.retain(|id, _| self.entries.contains_key(id));
        state.drop_unused_stages();
        // A build under way may be just about to name a file, so files are let go only at rest.
        if !state.slots.values().any(Slot::is_building) {
            self.sources.files.retain(|path| {
                let needed = state.depends_on(path);
                if let Some(watcher) = self.watcher.as_ref().filter(|_| !needed) {
                    watcher.unwatch(path);
                }
                needed
            });
        }
    }

    fn deliver(&mut self, hold_errors: Duration) {
        let mut state = self.builds.state.lock();
        // The pipelines on screen change together. Otherwise a depth pass could disagree with a colour pass for a frame.
        let on_screen = |entry: &Entry| entry.current.is_some() && entry.used_in() + 1 >= self.frame;
        let hold_reloads = state.slots.iter().any(|(id, slot)| slot.is_building() && on_screen(&self.entries[id]));
        let mut events = Vec::new();
        for (slot, entry) in state.slots.values_mut().zip(self.entries.values_mut()) {
            let Progress::Finished(outcome) = &slot.progress else { continue };
            let fresh_error =
                outcome.error.is_some() && outcome.save.is_some() && outcome.finished.elapsed() < hold_errors;
            if fresh_error || (hold_reloads && entry.current.is_some()) {
                continue;
            }
            if let Progress::Finished(outcome) = mem::replace(&mut slot.progress, Progress::Delivered) {
                let saved = outcome.save.as_ref().map(|save| save.at);
                if saved > self.latest_save {
                    self.latest_save = saved;
                    self.told.clear();
                }
                events.extend(outcome.stages.iter().filter_map(|stage| warnings(stage, outcome.save.is_some())));
                events.extend(outcome.error.clone().map(Event::Failed));
                entry.accept(outcome, self.frame);
                slot.in_use = entry.current.as_ref().map(|built| built.shaders.clone()).unwrap_or_default();
            }
        }
        drop(state);
        self.report(events);
    }

    fn report(&mut self, events: impl IntoIterator<Item = Event>) {
        self.events.extend(events.into_iter().filter(|event| match event {
            Event::Reloaded { .. } => true,
            Event::Failed(error) => is_new(&mut self.told, error.gist()),
            Event::Warned(warnings) => is_new(&mut self.told, gist(warnings)),
        }));
        self.events.drain(..self.events.len().saturating_sub(MOST_EVENTS));
    }
}

impl Entry {
    fn accept(&mut self, outcome: Outcome, frame: u64) {
        if let Some(built) = outcome.built {
            let replaced = self.current.replace(built);
            // A build that no frame has drawn with is not one to fall back on.
            self.previous = self.previous.take().or(replaced);
            self.swapped_in = frame;
        }
        self.error = outcome.error;
        let save = outcome.save.filter(|_| self.error.is_none());
        self.unconfirmed = save.map(|save| (save.clone(), outcome.finished - save.at));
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

/// A stage's warnings, once. Those of a library are news only to someone who is editing it.
fn warnings(stage: &StageBuild, reloaded: bool) -> Option<Event> {
    let source = &stage.key.source;
    let users_own = !matches!(source.guest.as_ref().unwrap_or(&source.main), Origin::Library(..));
    let warnings = stage.shader()?.warnings();
    let wanted = !warnings.is_empty() && (users_own || (reloaded && stage.read_edited_library()));
    (wanted && !stage.warnings_reported.swap(true, Ordering::Relaxed)).then(|| Event::Warned(warnings.clone()))
}

fn is_new(seen: &mut Vec<String>, text: String) -> bool {
    let new = !seen.contains(&text);
    if new {
        seen.push(text);
    }
    new
}
