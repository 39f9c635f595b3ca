//! The builds under way: what is queued, which worker has what, and what a changed file makes stale.
//!
//! A save goes from the watcher's thread straight to the workers, so a build never waits for a frame to end.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use parking_lot::{Condvar, Mutex};
use vulkiln_device::PipelineBuilder;
use vulkiln_shader::Shader;

use crate::BuildError;
use crate::recipe::{Built, Recipe};
use crate::stage::{StageBuild, StageKey, Tools};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(pub u64);

/// What the frame's thread and the workers both know of a pipeline.
#[derive(Debug)]
pub(crate) struct Request {
    pub id: Id,
    pub recipe: Recipe,
    /// The last frame that asked for the pipeline. Those on screen are built first.
    pub used_in: AtomicU64,
}

/// The save that caused a build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Save {
    pub file: PathBuf,
    pub at: Instant,
}

/// A finished build.
pub(crate) struct Outcome {
    /// `None` after a failure, and where the code is that of the pipeline in use.
    pub built: Option<Built>,
    pub error: Option<BuildError>,
    pub stages: Vec<Arc<StageBuild>>,
    pub save: Option<Save>,
    pub finished: Instant,
}

#[derive(Default)]
pub(crate) struct Builds {
    pub state: Mutex<State>,
    pub wake: Mutex<Option<Box<dyn Fn() + Send>>>,
    queued: Condvar,
    finished: Condvar,
}

#[derive(Default)]
pub(crate) struct State {
    pub slots: BTreeMap<Id, Slot>,
    stages: HashMap<StageKey, Arc<StageBuild>>,
    stopping: bool,
}

pub(crate) struct Slot {
    pub request: Arc<Request>,
    pub progress: Progress,
    /// The shaders of the pipeline in use.
    pub in_use: Vec<Arc<Shader>>,
    /// Counts the times it was queued. Only the latest build counts, so of two quick saves the later wins.
    revision: u64,
    stages: Vec<Arc<StageBuild>>,
    save: Option<Save>,
}

pub(crate) enum Progress {
    Queued,
    Building,
    Finished(Outcome),
    Delivered,
}

impl Slot {
    pub fn is_building(&self) -> bool {
        matches!(self.progress, Progress::Queued | Progress::Building)
    }
}

struct Job {
    request: Arc<Request>,
    revision: u64,
    stages: Vec<Arc<StageBuild>>,
    in_use: Vec<Arc<Shader>>,
}

impl Builds {
    pub fn add(&self, request: Arc<Request>) {
        let id = request.id;
        let slot = Slot {
            request,
            progress: Progress::Queued,
            in_use: Vec::new(),
            revision: 0,
            stages: Vec::new(),
            save: None,
        };
        self.state.lock().slots.insert(id, slot);
        self.queued.notify_one();
    }

    /// Queues every pipeline that read the file, or looked for it.
    pub fn file_changed(&self, path: &Path, at: Instant) {
        let mut state = self.state.lock();
        state.stages.retain(|_, stage| !stage.depends_on(path));
        for slot in state.slots.values_mut().filter(|slot| slot.stages.iter().any(|stage| stage.depends_on(path))) {
            slot.save = Some(Save { file: path.to_owned(), at });
            self.queue_again(slot);
        }
    }

    pub fn queue_again(&self, slot: &mut Slot) {
        slot.revision += 1;
        slot.progress = Progress::Queued;
        self.queued.notify_one();
    }

    pub fn wait_until_idle(&self) {
        self.finished.wait_while(&mut self.state.lock(), |state| state.slots.values().any(Slot::is_building));
    }

    pub fn stop(&self) {
        self.state.lock().stopping = true;
        self.queued.notify_all();
    }

    /// A worker's life.
    pub fn work(&self, builder: &PipelineBuilder, mut tools: Tools) {
        while let Some(job) = self.next_job() {
            // A fault in the compiler must cost no more than a fault in the shader does.
            let (built, error) = catch_unwind(AssertUnwindSafe(|| job.run(builder, &mut tools))).unwrap_or_else(|_| {
                tools.compiler = Default::default();
                (None, Some(job.request.recipe.error("the build crashed, which is a bug in Vulkiln")))
            });
            let mut state = self.state.lock();
            if let Some(slot) = state.slots.get_mut(&job.request.id).filter(|slot| slot.revision == job.revision) {
                let (stages, save, finished) = (job.stages, slot.save.take(), Instant::now());
                slot.progress = Progress::Finished(Outcome { built, error, stages, save, finished });
                drop(state);
                self.finished.notify_all();
                self.wake.lock().iter().for_each(|wake| wake());
            }
        }
    }

    fn next_job(&self) -> Option<Job> {
        let mut state = self.state.lock();
        while !state.stopping {
            if let Some(job) = state.take_job() {
                return Some(job);
            }
            self.queued.wait(&mut state);
        }
        None
    }
}

impl State {
    fn take_job(&mut self) -> Option<Job> {
        let queued = self.slots.values_mut().filter(|slot| matches!(slot.progress, Progress::Queued));
        // Among equals the last is taken, so going backwards builds them in the order of request.
        let slot = queued.rev().max_by_key(|slot| slot.request.used_in.load(Ordering::Relaxed))?;
        let program = &slot.request.recipe.program;
        let stages = program.stages.iter().map(|(stage, source)| {
            let key = StageKey { stage: *stage, source: source.clone(), options: program.options.clone() };
            Arc::clone(self.stages.entry(key).or_insert_with_key(|key| Arc::new(StageBuild::new(key.clone()))))
        });
        slot.stages = stages.collect();
        slot.progress = Progress::Building;
        let (request, stages, in_use) = (Arc::clone(&slot.request), slot.stages.clone(), slot.in_use.clone());
        Some(Job { request, revision: slot.revision, stages, in_use })
    }

    /// Forgets the stages that no pipeline has any more.
    pub fn drop_unused_stages(&mut self) {
        self.stages.retain(|_, stage| Arc::strong_count(stage) > 1);
    }

    pub fn depends_on(&self, path: &Path) -> bool {
        self.slots.values().flat_map(|slot| &slot.stages).any(|stage| stage.depends_on(path))
    }
}

impl Job {
    fn run(&self, builder: &PipelineBuilder, tools: &mut Tools) -> (Option<Built>, Option<BuildError>) {
        // Every stage is compiled even after one has failed, so that the files of all of them are watched.
        let results: Vec<_> = self.stages.iter().map(|stage| stage.compile(tools)).collect();
        let result = results.into_iter().collect::<Result<Vec<_>, _>>().and_then(|shaders| {
            let unchanged = shaders.iter().map(|new| new.spirv()).eq(self.in_use.iter().map(|old| old.spirv()));
            if unchanged { Ok(None) } else { self.request.recipe.build(builder, shaders).map(Some) }
        });
        match result {
            Ok(built) => (built, None),
            Err(error) => (self.stand_in(builder, tools), Some(error)),
        }
    }

    /// A pipeline that is first asked for while a library is broken has no last good build, but it has the embedded one.
    fn stand_in(&self, builder: &PipelineBuilder, tools: &mut Tools) -> Option<Built> {
        if !self.in_use.is_empty() || !self.stages.iter().any(|stage| stage.read_edited_library()) {
            return None;
        }
        let shaders = self.stages.iter().map(|stage| stage.compile_unedited(tools).ok()).collect::<Option<_>>()?;
        self.request.recipe.build(builder, shaders).ok()
    }
}
