//! The saves of a user's program, each of which is taken or refused as a whole.

use std::hash::{Hash, Hasher};
use std::sync::{Arc, OnceLock};

use vulkiln_shader::program::Outline;
use vulkiln_shader::{Compiler, Options, Source};

use crate::BuildError;
use crate::reader::{Reader, Snapshot};
use crate::source::Origin;
use crate::stage::Workshop;

/// A program's files at one time. They stay readable after later saves, so a good revision can always be built again.
#[derive(Clone)]
pub(crate) struct Revision(Arc<Text>);

struct Text {
    origin: Origin,
    files: Arc<Snapshot>,
    outline: OnceLock<Result<Arc<Outline>, BuildError>>,
}

impl Revision {
    fn new(origin: Origin) -> Self {
        Self(Arc::new(Text { origin, files: Arc::default(), outline: OnceLock::new() }))
    }

    pub fn files(&self) -> Arc<Snapshot> {
        Arc::clone(&self.0.files)
    }

    /// The outline, if it has been read and is good.
    pub fn outline(&self) -> Option<&Arc<Outline>> {
        self.0.outline.get()?.as_ref().ok()
    }

    /// Reads the outline, unless another thread has or is.
    pub fn read(&self, workshop: &Workshop, compiler: &mut Compiler) -> Result<Arc<Outline>, BuildError> {
        let read = || {
            let mut reader = Reader::new(&workshop.sources, &self.0.files, workshop.hot_reload);
            let (name, text) = reader.open(&self.0.origin)?;
            Ok(Arc::new(compiler.outline(Source::new(&name, &*text), &Options::new(), &mut reader)?))
        };
        self.0.outline.get_or_init(read).clone()
    }
}

impl PartialEq for Revision {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Revision {}

impl Hash for Revision {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

/// Which revision is shown, and which is next.
pub(crate) struct History {
    pub accepted: Option<Revision>,
    pub latest: Revision,
    /// Whether a build of the latest has failed.
    pub refused: bool,
}

impl History {
    pub fn new(origin: Origin) -> Self {
        Self { accepted: None, latest: Revision::new(origin), refused: false }
    }

    pub fn begin_revision(&mut self) {
        (self.latest, self.refused) = (Revision::new(self.latest.0.origin.clone()), false);
    }

    /// Whether the latest is still to be taken or refused.
    pub fn is_undecided(&self) -> bool {
        !self.refused && self.accepted.as_ref() != Some(&self.latest)
    }
}
