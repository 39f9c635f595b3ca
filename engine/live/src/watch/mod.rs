//! Tells when files change, however an editor saves them.

mod route;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

use route::{Stamp, route};

/// How long a file may be empty or missing before that counts as its new state, and not as a save under way.
const UNFINISHED: Duration = Duration::from_millis(500);

/// How often files are checked by hand. Network and container mounts send no events, and watches can run out.
const POLL: Duration = Duration::from_millis(250);

/// Watches files, which need not exist yet, through symbolic links and across the replacement of their folders.
///
/// A change is reported at once, with no debounce, and so possibly more than once for a save. Only a file that has
/// become empty or missing is given time to come back.
pub struct Watcher {
    table: Arc<Mutex<Table>>,
    messages: Sender<Message>,
    thread: Option<JoinHandle<()>>,
}

/// What became of a watched file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Change {
    /// It has content, which may be new. If it is empty by the time it is read, another report follows.
    Saved,
    /// It has been empty or missing for longer than a save takes.
    Gone,
}

enum Message {
    Event(notify::Event),
    Stop,
}

impl Watcher {
    /// Calls `on_change`, on a thread of its own, with each changed file's path as it was given to [`Self::watch`].
    pub fn new(on_change: impl FnMut(&Path, Change) + Send + 'static) -> Self {
        let (messages, inbox) = mpsc::channel();
        let sender = messages.clone();
        let forward = move |event: notify::Result<notify::Event>| {
            if let Ok(event) = event {
                let _ = sender.send(Message::Event(event));
            }
        };
        let config = notify::Config::default().with_event_kinds(EventKindMask::CORE);
        Self::start(RecommendedWatcher::new(forward, config).ok(), messages, inbox, on_change)
    }

    fn start(
        system: Option<RecommendedWatcher>,
        messages: Sender<Message>,
        inbox: Receiver<Message>,
        on_change: impl FnMut(&Path, Change) + Send + 'static,
    ) -> Self {
        let table = Arc::new(Mutex::new(Table { system, files: HashMap::new(), directories: HashSet::new() }));
        let shared = Arc::clone(&table);
        let thread = crate::spawn("watcher", move || report_changes(&shared, &inbox, on_change));
        Self { table, messages, thread: Some(thread) }
    }

    /// Starts watching a file. Call it before reading the file, so that no change falls between the two.
    pub fn watch(&self, path: &Path) {
        let mut table = self.table.lock();
        if !table.files.contains_key(path) {
            let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
            let route = table.follow(&absolute);
            let file = File { stamp: Stamp::of(&absolute), absolute, route, due: None };
            table.files.insert(path.to_owned(), file);
        }
    }

    /// Stops watching a file.
    pub fn unwatch(&self, path: &Path) {
        let mut table = self.table.lock();
        table.files.remove(path);
        table.release_unused_directories();
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.messages.send(Message::Stop);
        if let Some(thread) = self.thread.take() {
            let _ = thread.join();
        }
    }
}

fn report_changes(table: &Mutex<Table>, inbox: &Receiver<Message>, mut on_change: impl FnMut(&Path, Change)) {
    let mut next_poll = Instant::now() + POLL;
    loop {
        let mut changed = match inbox.recv_timeout(next_poll.saturating_duration_since(Instant::now())) {
            Ok(Message::Event(event)) => table.lock().handle(&event),
            Err(RecvTimeoutError::Timeout) => Vec::new(),
            Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
        };
        if Instant::now() >= next_poll {
            changed.extend(table.lock().poll());
            next_poll = Instant::now() + POLL;
        }
        changed.iter().for_each(|(path, change)| on_change(path, *change));
    }
}

struct Table {
    /// `None` where the system refused, which leaves polling.
    system: Option<RecommendedWatcher>,
    files: HashMap<PathBuf, File>,
    /// Directories are watched, not files, because most editors replace a file to save it.
    directories: HashSet<PathBuf>,
}

struct File {
    absolute: PathBuf,
    route: Vec<PathBuf>,
    stamp: Option<Stamp>,
    /// When its being empty or missing is to be reported.
    due: Option<Instant>,
}

impl Table {
    /// The files to report for an event.
    fn handle(&mut self, event: &notify::Event) -> Vec<(PathBuf, Change)> {
        let concerns = |entry: &PathBuf| event.need_rescan() || event.paths.iter().any(|path| entry.starts_with(path));
        // A directory that was moved or deleted has taken its watch with it.
        self.release_directories(concerns);
        self.refresh_where(|file| file.route.iter().any(concerns))
    }

    /// The files that changed with no event, and those that have stayed empty or missing.
    fn poll(&mut self) -> Vec<(PathBuf, Change)> {
        let mut changed = self.refresh_where(|file| file.stamp != Stamp::of(&file.absolute));
        let now = Instant::now();
        for (path, file) in &mut self.files {
            if file.due.take_if(|due| *due <= now).is_some() {
                changed.push((path.clone(), Change::Gone));
            }
        }
        changed
    }

    fn refresh_where(&mut self, condition: impl Fn(&File) -> bool) -> Vec<(PathBuf, Change)> {
        let paths: Vec<_> =
            self.files.iter().filter(|(_, file)| condition(file)).map(|(path, _)| path.clone()).collect();
        paths.into_iter().filter(|path| self.refresh(path)).map(|path| (path, Change::Saved)).collect()
    }

    /// Looks at a file anew, and says whether to report it now.
    fn refresh(&mut self, path: &Path) -> bool {
        let Some(mut file) = self.files.remove(path) else { return false };
        let route = self.follow(&file.absolute);
        let moved = route != file.route;
        file.route = route;
        file.stamp = Stamp::of(&file.absolute);
        let finished = file.stamp.is_some();
        file.due = (!finished).then(|| Instant::now() + UNFINISHED);
        self.files.insert(path.to_owned(), file);
        if moved {
            self.release_unused_directories();
        }
        finished
    }

    /// Watches the directories on the way to a file, and returns its route.
    fn follow(&mut self, absolute: &Path) -> Vec<PathBuf> {
        // A directory may gain its next entry just before its watch begins, so look again after each new watch.
        loop {
            let route = route(absolute);
            let mut added = false;
            for directory in route.iter().filter_map(|entry| entry.parent()) {
                if !self.directories.contains(directory)
                    && let Some(system) = &mut self.system
                    && system.watch(directory, RecursiveMode::NonRecursive).is_ok()
                {
                    added |= self.directories.insert(directory.to_owned());
                }
            }
            if !added {
                return route;
            }
        }
    }

    fn release_unused_directories(&mut self) {
        let entries = self.files.values().flat_map(|file| &file.route);
        let used: HashSet<PathBuf> = entries.filter_map(|entry| entry.parent().map(Path::to_owned)).collect();
        self.release_directories(|directory| !used.contains(directory));
    }

    fn release_directories(&mut self, condition: impl Fn(&PathBuf) -> bool) {
        for directory in self.directories.extract_if(condition) {
            if let Some(system) = &mut self.system {
                // This fails if the watch has already ended with its directory.
                let _ = system.unwatch(&directory);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn polling_finds_changes_where_the_system_sends_no_events() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.glsl");
        let (changes, changed) = mpsc::channel();
        let (messages, inbox) = mpsc::channel();
        let watcher = Watcher::start(None, messages, inbox, move |path, _| drop(changes.send(path.to_owned())));
        watcher.watch(&path);
        std::fs::write(&path, "one").unwrap();
        assert_eq!(changed.recv_timeout(Duration::from_secs(60)), Ok(path));
    }

    /// Polling would hide a watch that has been lost, so this looks at what the events alone report.
    #[test]
    fn events_alone_follow_a_folder_that_is_deleted_and_made_again() {
        let folder = tempfile::tempdir().unwrap();
        let inner = folder.path().join("a/b");
        let path = inner.join("c.glsl");
        let (sender, events) = mpsc::channel();
        let system = RecommendedWatcher::new(sender, notify::Config::default().with_event_kinds(EventKindMask::CORE));
        let mut table = Table { system: system.ok(), files: HashMap::new(), directories: HashSet::new() };
        let route = table.follow(&path);
        table.files.insert(path.clone(), File { absolute: path.clone(), route, stamp: None, due: None });
        let mut handle_until = |done: &dyn Fn(&File) -> bool| {
            while !done(&table.files[&path]) {
                table.handle(&events.recv_timeout(Duration::from_secs(60)).unwrap().unwrap());
            }
        };
        for _ in 0..3 {
            std::fs::create_dir_all(&inner).unwrap();
            std::fs::write(&path, "text").unwrap();
            handle_until(&|file| file.stamp.is_some());
            std::fs::remove_dir_all(folder.path().join("a")).unwrap();
            handle_until(&|file| file.stamp.is_none());
        }
    }
}
