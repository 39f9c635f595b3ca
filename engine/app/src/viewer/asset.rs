//! A file that is loaded on a worker thread, and again whenever it or a file that it names changes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use vulkiln_live::Watcher;
use vulkiln_scene::{Loader, Progress};

use crate::notices::{Subject, print};
use crate::{Context, Error, Result};

/// An exporter takes a while to write a model and its buffers. An error is shown only once it has been quiet this long.
const HOLD_ERRORS: Duration = Duration::from_millis(400);

/// A failed load does not say which files it lacked, so none of those is watched; it is tried again this often.
const RETRY: Duration = Duration::from_secs(1);

pub(super) type Load<T> = fn(&Path, &Loader) -> Result<Loaded<T>>;

pub(super) struct Loaded<T> {
    pub value: T,
    /// The other files that it was made from.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

impl<T> Loaded<T> {
    pub fn alone(value: T) -> Self {
        Self { value, files: Vec::new(), warnings: Vec::new() }
    }
}

/// What a failure of the first load does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// It ends the run, as for a file on the command line.
    Required,
    /// It is shown, as for a file dropped on the window.
    Optional,
}

pub(super) struct Asset<T> {
    /// Empty for what is generated.
    path: PathBuf,
    subject: Subject,
    load: Load<T>,
    need: Need,
    job: Option<Job<T>>,
    failure: Option<Failure>,
    watch: Option<Watch>,
    /// The latest change that has not been loaded yet.
    save: Option<(PathBuf, Instant)>,
    /// How many loads have finished, and how many of them well.
    attempts: u64,
    successes: u64,
}

struct Job<T> {
    thread: JoinHandle<Result<Loaded<T>>>,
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

struct Watch {
    watcher: Watcher,
    files: BTreeSet<PathBuf>,
    changes: Receiver<(PathBuf, Instant)>,
}

impl<T: Send + 'static> Asset<T> {
    pub fn start(path: PathBuf, subject: Subject, need: Need, load: Load<T>) -> Self {
        let (job, failure, watch, save) = (None, None, None, None);
        let mut asset = Self { path, subject, load, need, job, failure, watch, save, attempts: 0, successes: 0 };
        asset.spawn();
        asset
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Whether the first load is still under way.
    pub fn is_loading(&self) -> bool {
        self.attempts == 0
    }

    /// Whether the value that [`Asset::poll`] last returned replaced an earlier one.
    pub fn has_reloaded(&self) -> bool {
        self.successes > 1
    }

    /// How far a load has come, unless there is none or it is only a retry.
    pub fn progress(&self) -> Option<f32> {
        self.job.as_ref().filter(|_| self.is_loading() || self.save.is_some()).map(|job| job.progress.fraction())
    }

    /// The value, each time that there is a new one.
    pub fn poll(&mut self, context: &mut Context) -> Result<Option<T>> {
        let changed = self.watch.as_ref().and_then(|watch| watch.changes.try_iter().last());
        if changed.is_some() {
            (self.save, self.failure) = (changed, None);
            match &mut self.job {
                Some(job) => job.stale = true,
                None => self.spawn(),
            }
        }
        if let Some(failure) = &self.failure {
            if Instant::now() >= failure.show_at {
                context.notices.fail(self.subject, &failure.error);
            }
            if Instant::now() >= failure.retry_at && self.watch.is_some() && self.job.is_none() {
                self.spawn();
            }
        }
        match self.job.take_if(|job| job.thread.is_finished()) {
            Some(job) if job.stale => {
                self.spawn();
                Ok(None)
            }
            Some(job) => self.finish(job, context),
            None => Ok(None),
        }
    }

    fn spawn(&mut self) {
        let (loader, path, load) = (Loader::new(), self.path.clone(), self.load);
        let (progress, began) = (loader.progress(), SystemTime::now());
        let span = tracing::info_span!("load", file = %path.display());
        self.job = Some(Job {
            thread: thread::spawn(move || span.in_scope(|| load(&path, &loader))),
            progress,
            began,
            stale: false,
        });
    }

    fn finish(&mut self, job: Job<T>, context: &mut Context) -> Result<Option<T>> {
        let crashed =
            |_| Err(Error::new(format!("{}: loading crashed, which is a bug in Vulkiln", self.path.display())));
        let result = job.thread.join().unwrap_or_else(crashed);
        let (first, save) = (self.is_loading(), self.save.take());
        self.attempts += 1;
        if context.reloads() && self.path != Path::new("") {
            self.follow(result.as_ref().ok().map(|loaded| loaded.files.as_slice()), job.began);
        }
        match result {
            Ok(loaded) => {
                loaded.warnings.iter().for_each(|warning| print(format_args!("warning: {warning}")));
                context.notices.clear(self.subject);
                if let Some((file, at)) = save {
                    context.notices.confirm_reload(&file, at.elapsed(), false);
                }
                self.failure = None;
                self.successes += 1;
                Ok(Some(loaded.value))
            }
            Err(error) if first && self.need == Need::Required => Err(error),
            Err(error) => {
                let hold = if save.is_some() { HOLD_ERRORS } else { Duration::ZERO };
                let retry = RETRY.max(10 * job.began.elapsed().unwrap_or_default());
                self.failure =
                    Some(Failure { error, show_at: Instant::now() + hold, retry_at: Instant::now() + retry });
                Ok(None)
            }
        }
    }

    /// Watches the file and, after a good load, just the `others` that it names.
    fn follow(&mut self, others: Option<&[PathBuf]>, read_since: SystemTime) {
        let watch = self.watch.get_or_insert_with(|| {
            let (sender, changes) = mpsc::channel();
            let watcher = Watcher::new(move |path, _| drop(sender.send((path.to_owned(), Instant::now()))));
            Watch { watcher, files: BTreeSet::new(), changes }
        });
        let mut files = others.map_or_else(|| watch.files.clone(), |others| others.iter().cloned().collect());
        files.insert(self.path.clone());
        watch.files.difference(&files).for_each(|file| watch.watcher.unwatch(file));
        let mut missed = false;
        for file in files.difference(&watch.files) {
            watch.watcher.watch(file);
            // It was read before it was watched.
            missed |= file.metadata().and_then(|metadata| metadata.modified()).is_ok_and(|time| time >= read_since);
        }
        watch.files = files;
        if missed {
            self.spawn();
        }
    }
}
