//! One asset, from its first load through its failures and reloads.

use std::any::Any;
use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant, SystemTime};

use vulkiln_scene::{Handle, LoadError, Loader, Progress, WeakHandle};

use super::watch::Watch;
use super::workers::Workers;
use crate::notices::{Notices, Subject, print};
use crate::{Error, Result};

/// An exporter takes a while to write a model and its buffers. An error is shown only once it has been quiet this long.
const HOLD_ERRORS: Duration = Duration::from_millis(400);

/// A failed load does not say which files it lacked, so none of those is watched; it is tried again this often.
const RETRY: Duration = Duration::from_secs(1);

/// It also gets what was loaded before.
pub(crate) type Load<T> = fn(&Path, &Loader, Option<&T>) -> Result<Loaded<T>>;

pub(crate) struct Loaded<T> {
    pub value: T,
    /// The other files that it was made from.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// A handle and its loader, whatever their type.
trait Slot: Any + Send + Sync {
    fn is_alive(&self) -> bool;
    /// Loads the file into the handle.
    fn fill(&self, loader: &Loader) -> Result<Loaded<()>>;
}

impl<T: Send + Sync + 'static> Slot for (WeakHandle<T>, Load<T>) {
    fn is_alive(&self) -> bool {
        self.0.is_alive()
    }

    fn fill(&self, loader: &Loader) -> Result<Loaded<()>> {
        let Some(handle) = self.0.upgrade() else { return Err(Error::new("it is no longer wanted")) };
        let (path, load) = (handle.path(), self.1);
        let crashed = |_| Err(LoadError::new(path, "", "its loader crashed").into());
        match catch_unwind(AssertUnwindSafe(|| load(path, loader, handle.get().as_deref()))).unwrap_or_else(crashed) {
            Ok(Loaded { value, files, warnings }) => {
                handle.set(value);
                Ok(Loaded { value: (), files, warnings })
            }
            Err(error) => {
                handle.fail(error.downcast_ref().cloned().unwrap_or_else(|| LoadError::new(path, "", &error)));
                Err(error)
            }
        }
    }
}

pub(super) struct Entry {
    /// Empty for what is generated.
    path: PathBuf,
    subject: Subject,
    slot: Arc<dyn Slot>,
    job: Option<Job>,
    failure: Option<Failure>,
    watched: BTreeSet<PathBuf>,
    /// The latest change that has not been loaded yet.
    save: Option<(PathBuf, Instant)>,
    has_ended_a_load: bool,
    /// A handle of its own, kept while every update asks for it anew, and whether this one has.
    pin: Option<(Box<dyn Any + Send>, bool)>,
}

struct Job {
    result: Receiver<Result<Loaded<()>>>,
    /// The result, if it has been waited for.
    early: Option<Result<Loaded<()>>>,
    progress: Progress,
    began: SystemTime,
    /// A file changed under it.
    stale: bool,
}

struct Failure {
    error: Error,
    show_at: Instant,
    retry_at: Instant,
}

impl Entry {
    pub fn new<T: Send + Sync + 'static>(handle: &Handle<T>, subject: Option<Subject>, load: Load<T>) -> Self {
        Self {
            path: handle.path().to_owned(),
            subject: subject.unwrap_or(Subject::Asset(handle.id())),
            slot: Arc::new((handle.downgrade(), load)),
            job: None,
            failure: None,
            watched: BTreeSet::new(),
            save: None,
            has_ended_a_load: false,
            pin: None,
        }
    }

    pub fn handle<T: 'static>(&self) -> Option<Handle<T>> {
        (&*self.slot as &dyn Any).downcast_ref::<(WeakHandle<T>, Load<T>)>()?.0.upgrade()
    }

    pub fn pin<T: Send + Sync + 'static>(&mut self, handle: &Handle<T>) {
        self.pin.get_or_insert_with(|| (Box::new(handle.clone()), true)).1 = true;
    }

    pub fn loosen(&mut self) {
        self.pin.take_if(|(_, is_wanted)| !std::mem::take(is_wanted));
    }

    pub fn is_alive(&self) -> bool {
        self.slot.is_alive()
    }

    pub fn is_loading(&self) -> bool {
        !self.has_ended_a_load
    }

    /// How far a load has come, unless there is none or it is only a retry.
    pub fn progress(&self) -> Option<f32> {
        self.job.as_ref().filter(|_| self.is_loading() || self.save.is_some()).map(|job| job.progress.fraction())
    }

    pub fn start(&mut self, workers: &mut Workers, loader: Loader) {
        let ((sender, result), slot) = (mpsc::channel(), Arc::clone(&self.slot));
        self.job =
            Some(Job { result, early: None, progress: loader.progress(), began: SystemTime::now(), stale: false });
        let span = tracing::info_span!("load", file = %self.path.display());
        workers.run(Box::new(move || drop(sender.send(span.in_scope(|| slot.fill(&loader))))));
    }

    pub fn wait(&mut self) {
        if let Some(job) = self.job.as_mut().filter(|job| !self.has_ended_a_load && job.early.is_none()) {
            job.early = job.result.recv().ok();
        }
    }

    pub fn hear(&mut self, file: &Path, at: Instant) {
        if self.watched.contains(file) {
            (self.save, self.failure) = (Some((file.to_owned(), at)), None);
            self.job.iter_mut().for_each(|job| job.stale = true);
        }
    }

    pub fn poll(
        &mut self,
        notices: &mut Notices,
        watch: Option<&mut Watch>,
        workers: &mut Workers,
        strict: bool,
    ) -> Result {
        let mut is_due = self.save.is_some();
        if let Some(failure) = &self.failure {
            if Instant::now() >= failure.show_at {
                notices.fail(self.subject, &failure.error);
            }
            is_due |= watch.is_some() && Instant::now() >= failure.retry_at;
        }
        if let Some(job) = &mut self.job {
            let Some(result) = job.early.take().or_else(|| job.result.try_recv().ok()) else { return Ok(()) };
            let (began, stale) = (job.began, job.stale);
            self.job = None;
            let watch = watch.filter(|_| self.path != Path::new(""));
            let missed = watch.is_some_and(|watch| self.follow(watch, result.as_ref().ok(), began));
            if !stale {
                self.finish(result, began, notices, strict)?;
            }
            is_due = stale || missed;
        }
        if is_due {
            self.start(workers, Loader::new());
        }
        Ok(())
    }

    pub fn end(self, watch: &mut Watch) {
        self.watched.iter().for_each(|file| watch.remove(file));
        watch.abandoned.push(self.subject);
    }

    fn finish(&mut self, result: Result<Loaded<()>>, began: SystemTime, notices: &mut Notices, strict: bool) -> Result {
        let (is_first, save) = (!std::mem::replace(&mut self.has_ended_a_load, true), self.save.take());
        match result {
            Ok(loaded) => {
                loaded.warnings.iter().for_each(|warning| print(format_args!("warning: {warning}")));
                notices.clear(self.subject);
                save.into_iter().for_each(|(file, at)| notices.confirm_reload(&file, at.elapsed(), false));
                self.failure = None;
            }
            Err(error) if is_first && strict => return Err(error),
            Err(error) => {
                if is_first {
                    notices.fail(self.subject, &error);
                }
                let hold = if save.is_some() { HOLD_ERRORS } else { Duration::ZERO };
                let (now, retry) = (Instant::now(), RETRY.max(10 * began.elapsed().unwrap_or_default()));
                self.failure = Some(Failure { error, show_at: now + hold, retry_at: now + retry });
            }
        }
        Ok(())
    }

    /// Watches the file and, after a good load, just the others that it names. Says whether one changed before that.
    fn follow(&mut self, watch: &mut Watch, loaded: Option<&Loaded<()>>, read_since: SystemTime) -> bool {
        let mut files = loaded.map_or_else(|| self.watched.clone(), |loaded| loaded.files.iter().cloned().collect());
        files.insert(self.path.clone());
        self.watched.difference(&files).for_each(|file| watch.remove(file));
        let mut missed = false;
        for file in files.difference(&self.watched) {
            watch.add(file);
            missed |= file.metadata().and_then(|metadata| metadata.modified()).is_ok_and(|time| time >= read_since);
        }
        self.watched = files;
        missed
    }
}
