//! Users' programs: toys, surfaces and effects.

mod revision;
mod save;
mod textures;
mod values;

use std::fmt;
use std::hash::{Hash, Hasher};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use vulkiln_shader::program::{Outline, Parameters, Value};

pub(crate) use revision::{History, Revision};
pub use save::SaveDefaultsError;
use textures::Textures;
pub use values::ParameterError;
pub(crate) use values::{Setting, Values, check_preset};

use crate::{LivePipeline, ShaderSource};

/// A file that runs inside the engine's shaders, such as a toy, a surface or an effect, with the values of its
/// uniforms. Clones share it. Get one from [`Pipelines::program`](crate::Pipelines::program).
///
/// It always shows one good save as a whole: the outline, the parameters and the pipelines on screen change in the same
/// frame, and none of them changes after a broken save.
///
/// A uniform has the default that the source gives it until it is [set](Self::set). From then on it keeps that value
/// through reloads, also while it is missing from the source or has another type, until it is [reset](Self::reset) or
/// [saved](Self::save_defaults).
#[derive(Clone)]
pub struct UserProgram(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub source: ShaderSource,
    /// The request that follows the outline.
    pub own: LivePipeline,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub(crate) struct State {
    pub outline: Option<Arc<Outline>>,
    pub values: Values,
    pub textures: Textures,
    pub version: u64,
}

impl UserProgram {
    /// A number that no other program of its [`Pipelines`](crate::Pipelines) ever has.
    #[doc(hidden)]
    pub fn id(&self) -> u64 {
        self.0.own.id().0
    }

    /// Its file, or the name of its text.
    pub fn path(&self) -> PathBuf {
        self.0.source.main.name()
    }

    /// What its pragmas say. `None` until the file has been read without error.
    pub fn outline(&self) -> Option<Arc<Outline>> {
        self.0.state.lock().outline.clone()
    }

    /// Its uniforms and samplers. `None` until one of its pipelines has been built.
    pub fn parameters(&self) -> Option<Arc<Parameters>> {
        self.0.state.lock().values.parameters.clone()
    }

    /// Goes up whenever its code, numbers, values or textures change.
    #[doc(hidden)]
    pub fn version(&self) -> u64 {
        self.0.state.lock().version
    }

    /// Whether one of its samplers still waits for its first picture.
    pub fn is_loading(&self) -> bool {
        self.0.state.lock().textures.is_loading()
    }

    /// Sets a uniform. One number fills a vector.
    ///
    /// # Errors
    /// If there is no such uniform, or the value does not fit it. A call that has worked once is never refused because
    /// the source was edited since. Before the first build nothing is known, so the fault is told later, as an
    /// [`Event::Ignored`](crate::Event::Ignored).
    pub fn set(&self, name: &str, value: impl Into<Value>) -> Result<(), ParameterError> {
        self.change(|values| values.set(name, Setting::Value(value.into())))
    }

    /// Gives a sampler a picture, in place of its `@file`.
    ///
    /// # Errors
    /// As for [`Self::set`].
    pub fn set_texture(&self, name: &str, file: impl Into<PathBuf>) -> Result<(), ParameterError> {
        self.change(|values| values.set(name, Setting::File(file.into())))
    }

    /// The value that a uniform is drawn with.
    pub fn value(&self, name: &str) -> Option<Value> {
        self.0.state.lock().values.value(name)
    }

    /// The picture that a sampler reads.
    pub fn texture_file(&self, name: &str) -> Option<PathBuf> {
        let values = &self.0.state.lock().values;
        let texture = values.parameters.as_ref()?.textures.iter().find(|texture| texture.name == name)?;
        values.file(texture).map(PathBuf::from)
    }

    /// Whether a uniform or sampler has been set, and so ignores its default.
    pub fn is_overridden(&self, name: &str) -> bool {
        self.0.state.lock().values.is_overridden(name)
    }

    /// Lets a uniform or sampler follow its default again.
    pub fn reset(&self, name: &str) {
        self.change(|values| values.reset(|other| other == name));
    }

    /// Lets all follow their defaults again.
    pub fn reset_all(&self) {
        self.change(|values| values.reset(|_| true));
    }

    /// Writes the values that have been set into the source, as the uniforms' defaults, and returns the files that
    /// changed. Each file is replaced in one step, through any symbolic link, and keeps its permissions and every other
    /// byte.
    ///
    /// # Errors
    /// If a file cannot be written, or has been edited since its last good build.
    pub fn save_defaults(&self) -> Result<Vec<PathBuf>, SaveDefaultsError> {
        let changed = self.0.state.lock().values.changed();
        let files = save::write_defaults(&changed)?;
        self.0.state.lock().values.mark_saved();
        Ok(files)
    }

    pub(crate) fn change<T>(&self, change: impl FnOnce(&mut Values) -> T) -> T {
        let mut state = self.0.state.lock();
        state.version += 1;
        change(&mut state.values)
    }
}

impl PartialEq for UserProgram {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for UserProgram {}

impl Hash for UserProgram {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id().hash(state);
    }
}

impl fmt::Debug for UserProgram {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("UserProgram").field(&self.path()).finish()
    }
}
