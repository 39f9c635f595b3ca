//! A file that the viewer follows. Each has loading of its own, which can start before there is a window.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use vulkiln_scene::Handle;

use crate::assets::{self, Assets};
use crate::notices::Subject;
use crate::{Context, Result};

/// The viewer takes the value out, so that a large scene is never held twice.
pub(super) type Loaded<T> = assets::Loaded<Mutex<Option<T>>>;

impl<T> Loaded<T> {
    pub fn alone(value: T) -> Self {
        Self { value: Some(value).into(), files: Vec::new(), warnings: Vec::new() }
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
    assets: Assets,
    handle: Handle<Mutex<Option<T>>>,
    need: Need,
    /// How many values have been taken.
    taken: u64,
}

impl<T: Send + 'static> Asset<T> {
    /// The path is empty for what is generated.
    pub fn start(path: PathBuf, subject: Subject, need: Need, load: assets::Load<Mutex<Option<T>>>) -> Self {
        let mut assets = Assets::new(PathBuf::new());
        Self { handle: assets.load_with(&path, Some(subject), load), assets, need, taken: 0 }
    }

    pub fn path(&self) -> &Path {
        self.handle.path()
    }

    /// Whether the first load is still under way.
    pub fn is_loading(&self) -> bool {
        self.assets.is_loading()
    }

    /// Whether the value that [`Asset::poll`] last returned replaced an earlier one.
    pub fn has_reloaded(&self) -> bool {
        self.taken > 1
    }

    /// How far a load has come, unless there is none or it is only a retry.
    pub fn progress(&self) -> Option<f32> {
        self.assets.progress_of_any()
    }

    /// The value, each time that there is a new one.
    pub fn poll(&mut self, context: &mut Context) -> Result<Option<T>> {
        let reloads = context.reloads();
        self.assets.poll(&mut context.notices, reloads, self.need == Need::Required)?;
        let value = self.handle.get().and_then(|it| it.lock().unwrap_or_else(PoisonError::into_inner).take());
        Ok(value.inspect(|_| self.taken += 1))
    }
}
