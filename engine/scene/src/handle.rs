//! Shared things that may still be loading, and may be replaced.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError, Weak};

use crate::LoadError;

/// A model, picture, sound or other thing that many can use at once. It may still be loading, and a reload replaces it
/// for all its users. It is freed with its last handle. Any value converts to one.
///
/// ```
/// # use vulkiln_scene::{Handle, Material};
/// let paint: Handle<Material> = Material::default().into();
/// let same = paint.clone();
/// paint.update(|material| material.roughness = 0.25);
/// assert_eq!(same.get().unwrap().roughness, 0.25);
/// ```
pub struct Handle<T>(Arc<Shared<T>>);

/// A [`Handle`] that does not keep its thing alive.
pub struct WeakHandle<T>(Weak<Shared<T>>);

/// Tells a [`Handle`] and its clones from all others that there have ever been.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct HandleId(u64);

static CHANGES: AtomicU64 = AtomicU64::new(0);

impl HandleId {
    /// A count that goes up whenever any handle's thing is replaced or freed. While it stands still, whoever keeps
    /// copies of many need look at none.
    #[doc(hidden)]
    pub fn changes() -> u64 {
        CHANGES.load(Ordering::Acquire)
    }
}

impl<T> Drop for Shared<T> {
    fn drop(&mut self) {
        CHANGES.fetch_add(1, Ordering::Release);
    }
}

struct Shared<T> {
    id: HandleId,
    path: PathBuf,
    version: AtomicU64,
    state: Mutex<State<T>>,
    settled: Condvar,
}

enum State<T> {
    Loading,
    Ready(Arc<T>),
    Failed(LoadError),
}

impl<T> Handle<T> {
    /// A handle for a file that a loader is about to read. It must then call [`Handle::set`] or [`Handle::fail`].
    pub fn loading(path: impl Into<PathBuf>) -> Self {
        Self::of(path.into(), State::Loading)
    }

    fn of(path: PathBuf, state: State<T>) -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        let id = HandleId(LAST.fetch_add(1, Ordering::Relaxed));
        let version = u64::from(matches!(state, State::Ready(_))).into();
        Self(Arc::new(Shared { id, path, version, state: state.into(), settled: Condvar::new() }))
    }

    /// The thing as it is now, unless it is still loading or could not be loaded.
    pub fn get(&self) -> Option<Arc<T>> {
        if let State::Ready(value) = &*self.state() { Some(Arc::clone(value)) } else { None }
    }

    /// Blocks until the first load has ended.
    ///
    /// # Errors
    /// If it failed, and no reload has succeeded since.
    pub fn wait(&self) -> Result<Arc<T>, LoadError> {
        let mut state = self.state();
        loop {
            match &*state {
                State::Ready(value) => return Ok(Arc::clone(value)),
                State::Failed(error) => return Err(error.clone()),
                State::Loading => state = self.0.settled.wait(state).unwrap_or_else(PoisonError::into_inner),
            }
        }
    }

    /// Whether the first load is still under way.
    pub fn is_loading(&self) -> bool {
        matches!(*self.state(), State::Loading)
    }

    /// Replaces the thing for all its users.
    pub fn set(&self, value: impl Into<Arc<T>>) {
        let mut state = self.state();
        *state = State::Ready(value.into());
        self.0.version.fetch_add(1, Ordering::Release);
        CHANGES.fetch_add(1, Ordering::Release);
        self.0.settled.notify_all();
    }

    /// Changes the thing for all its users. It does nothing until there is one.
    pub fn update(&self, change: impl FnOnce(&mut T))
    where
        T: Clone,
    {
        if let Some(mut value) = self.get() {
            change(Arc::make_mut(&mut value));
            self.set(value);
        }
    }

    /// Ends a load without a result. A thing that was loaded before stays.
    pub fn fail(&self, error: LoadError) {
        let mut state = self.state();
        if !matches!(*state, State::Ready(_)) {
            *state = State::Failed(error);
            self.0.settled.notify_all();
        }
    }

    /// Zero until there is a thing, and then greater after each change. Reading it takes no lock.
    pub fn version(&self) -> u64 {
        self.0.version.load(Ordering::Acquire)
    }

    /// What it shares with its clones.
    pub fn id(&self) -> HandleId {
        self.0.id
    }

    /// Its file. It is empty for what was made in code.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// A handle that does not keep the thing alive.
    pub fn downgrade(&self) -> WeakHandle<T> {
        WeakHandle(Arc::downgrade(&self.0))
    }

    fn state(&self) -> MutexGuard<'_, State<T>> {
        self.0.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T> WeakHandle<T> {
    /// A full handle, unless the last one has been dropped.
    pub fn upgrade(&self) -> Option<Handle<T>> {
        self.0.upgrade().map(Handle)
    }

    /// Whether any full handle is left.
    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl<T> From<T> for Handle<T> {
    fn from(value: T) -> Self {
        Arc::new(value).into()
    }
}

impl<T> From<Arc<T>> for Handle<T> {
    fn from(value: Arc<T>) -> Self {
        Self::of(PathBuf::new(), State::Ready(value))
    }
}

impl<T> From<&Handle<T>> for Handle<T> {
    fn from(handle: &Handle<T>) -> Self {
        handle.clone()
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Clone for WeakHandle<T> {
    fn clone(&self) -> Self {
        Self(Weak::clone(&self.0))
    }
}

/// Handles are equal if one is a clone of the other.
impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Eq for Handle<T> {}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Handle").field(&self.id().0).field(&self.path()).finish()
    }
}

impl<T> fmt::Debug for WeakHandle<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("WeakHandle").field(&self.upgrade()).finish()
    }
}
