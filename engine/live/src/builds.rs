//! The builds under way: what is queued, which worker has what, and what a changed file makes stale.
//!
//! A save goes from the watcher's thread straight to the workers, so a build never waits for a frame to end.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use parking_lot::{Condvar, Mutex};
use vulkiln_shader::Compiler;

use crate::BuildError;
use crate::job::{Built, Job};
use crate::program::{History, Revision};
use crate::recipe::Plan;
use crate::stage::{StageBuild, StageKey, Workshop};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Id(pub u64);

/// What the frame's thread and the workers both know of a pipeline.
///
/// A user's program has a request of its own, which builds nothing but its outline, and whose id is the program's.
pub(crate) struct Request {
    pub id: Id,
    pub plan: Plan,
    pub program: Option<Id>,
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
    pub built: Option<Built>,
    pub error: Option<BuildError>,
    pub stages: Vec<Arc<StageBuild>>,
    pub revision: Option<Revision>,
    pub save: Option<Save>,
    pub finished: Instant,
}

/// Tells an event loop that there is something to take.
#[derive(Default)]
pub(crate) struct Waker(pub Mutex<Option<Box<dyn Fn() + Send>>>);

impl Waker {
    pub fn wake(&self) {
        self.0.lock().iter().for_each(|wake| wake());
    }
}

#[derive(Default)]
pub(crate) struct Builds {
    pub state: Mutex<State>,
    pub waker: Arc<Waker>,
    queued: Condvar,
    finished: Condvar,
}

#[derive(Default)]
pub(crate) struct State {
    pub slots: BTreeMap<Id, Slot>,
    pub programs: BTreeMap<Id, History>,
    stages: HashMap<StageKey, Arc<StageBuild>>,
    stopping: bool,
}

pub(crate) struct Slot {
    pub request: Arc<Request>,
    pub progress: Progress,
    pub has_good_build: bool,
    /// Whether no outcome has been delivered yet. Until then a user's program is built from its last good text.
    pub is_new: bool,
    pub save: Option<Save>,
    /// Counts the times it was queued. Only the latest build counts, so of two quick saves the later wins.
    turn: u64,
    stages: Vec<Arc<StageBuild>>,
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

    pub fn outcome(&self) -> Option<&Outcome> {
        if let Progress::Finished(outcome) = &self.progress { Some(outcome) } else { None }
    }

    fn depends_on(&self, path: &Path) -> bool {
        self.stages.iter().any(|stage| stage.depends_on(path))
    }
}

impl Builds {
    pub fn add(&self, request: Arc<Request>) {
        let (id, progress, stages) = (request.id, Progress::Queued, Vec::new());
        let slot = Slot { request, progress, has_good_build: false, is_new: true, save: None, turn: 0, stages };
        self.state.lock().slots.insert(id, slot);
        self.queued.notify_one();
    }

    /// Queues every pipeline that read the file, or looked for it. Those of a user's program go together.
    pub fn file_changed(&self, path: &Path, at: Instant) {
        let mut state = self.state.lock();
        let State { slots, programs, stages, .. } = &mut *state;
        stages.retain(|_, stage| Arc::strong_count(stage) > 1 && !stage.depends_on(path));
        let mut changed = Vec::new();
        for (&id, history) in programs {
            let mut own = slots.values().filter(|slot| slot.request.program == Some(id));
            if history.latest.files().has(path) || own.any(|slot| slot.depends_on(path)) {
                history.begin_revision();
                changed.push(id);
            }
        }
        for slot in slots.values_mut() {
            if slot.request.program.map_or_else(|| slot.depends_on(path), |id| changed.contains(&id)) {
                slot.save = Some(Save { file: path.to_owned(), at });
                self.queue_again(slot);
            }
        }
        drop(state);
        self.waker.wake();
    }

    pub fn queue_again(&self, slot: &mut Slot) {
        slot.turn += 1;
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
    pub fn work(&self, workshop: &Workshop) {
        let mut compiler = Compiler::new();
        while let Some(mut job) = self.next_job() {
            let _span = tracing::info_span!("build", file = %job.request.plan.name().display()).entered();
            // A fault in the compiler must cost no more than a fault in the shader does.
            let result = catch_unwind(AssertUnwindSafe(|| job.run(self, workshop, &mut compiler)));
            let (built, error) = result.unwrap_or_else(|_| {
                compiler = Compiler::new();
                (None, Some(job.request.plan.error("the build crashed, which is a bug in Vulkiln")))
            });
            let mut state = self.state.lock();
            if let Some(slot) = state.slot_of(&job) {
                let (Job { stages, revision, .. }, save, finished) = (job, slot.save.take(), Instant::now());
                slot.progress = Progress::Finished(Outcome { built, error, stages, revision, save, finished });
                drop(state);
                self.finished.notify_all();
                self.waker.wake();
            }
        }
    }

    /// The compiles for a job, shared with whichever pipelines have the same. `None` if it has been overtaken.
    pub fn claim_stages(&self, job: &Job, keys: Vec<StageKey>) -> Option<Vec<Arc<StageBuild>>> {
        let mut state = self.state.lock();
        state.slot_of(job)?;
        let stages: Vec<_> = keys.into_iter().map(|key| state.stage(key)).collect();
        state.slot_of(job)?.stages.clone_from(&stages);
        Some(stages)
    }

    /// Whether a later save has made the job's result worthless, or its pipeline has been dropped.
    pub fn has_overtaken(&self, job: &Job) -> bool {
        self.state.lock().slot_of(job).is_none()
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
        slot.progress = Progress::Building;
        let history = slot.request.program.map(|id| &self.programs[&id]);
        let revision = history.map(|it| it.accepted.as_ref().filter(|_| slot.is_new).unwrap_or(&it.latest).clone());
        let (request, has_good_build) = (Arc::clone(&slot.request), slot.has_good_build);
        Some(Job { request, turn: slot.turn, revision, has_good_build, stages: Vec::new() })
    }

    /// The job's slot, unless a later save has overtaken the job.
    fn slot_of(&mut self, job: &Job) -> Option<&mut Slot> {
        self.slots.get_mut(&job.request.id).filter(|slot| slot.turn == job.turn)
    }

    fn stage(&mut self, key: StageKey) -> Arc<StageBuild> {
        if let Some(stage) = self.stages.get(&key).or_else(|| self.stages.values().find(|stage| stage.serves(&key))) {
            return Arc::clone(stage);
        }
        let stage = Arc::new(StageBuild::new(key.clone()));
        self.stages.insert(key, Arc::clone(&stage));
        stage
    }

    /// Forgets the stages that no pipeline has any more.
    pub fn drop_unused_stages(&mut self) {
        let used: HashSet<_> = self.slots.values().flat_map(|slot| &slot.stages).map(Arc::as_ptr).collect();
        self.stages.retain(|_, stage| used.contains(&Arc::as_ptr(stage)));
    }

    pub fn depends_on(&self, path: &Path) -> bool {
        self.slots.values().any(|slot| slot.depends_on(path))
            || self.programs.values().any(|history| history.latest.files().has(path))
    }
}
