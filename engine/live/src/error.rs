//! Why a pipeline could not be built.

use std::fmt;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use vulkiln_shader::Diagnostics;

/// Why a pipeline could not be built.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum BuildError {
    /// A stage's own file could not be read.
    Read {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: Arc<io::Error>,
    },
    /// A stage did not compile.
    Compile(Arc<Diagnostics>),
    /// The stages compiled, but do not fit each other, the device or what the program binds.
    Pipeline {
        /// The pipeline's last stage.
        path: PathBuf,
        /// What does not fit.
        cause: String,
    },
    /// The driver failed, through no fault of the shaders.
    Device {
        /// The pipeline's last stage.
        path: PathBuf,
        /// What the driver said.
        cause: vulkiln_device::Error,
    },
}

impl BuildError {
    /// The same for two errors that tell the same fault.
    pub(crate) fn gist(&self) -> String {
        if let Self::Compile(diagnostics) = self { gist(diagnostics) } else { self.to_string() }
    }
}

/// The places and messages, without the include chains: a fault in an include is one fault, whoever includes it.
pub(crate) fn gist(diagnostics: &Diagnostics) -> String {
    diagnostics.iter().map(|one| format!("{:?} {}\n", one.location(), one.message())).collect()
}

impl fmt::Display for BuildError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read { path, cause } => write!(formatter, "cannot read {}: {cause}", path.display()),
            Self::Compile(diagnostics) => formatter.write_str(diagnostics.to_string().trim_end()),
            Self::Pipeline { path, cause } => write!(formatter, "{}: {cause}", path.display()),
            Self::Device { path, cause } => write!(formatter, "cannot build {}: {cause}", path.display()),
        }
    }
}

impl std::error::Error for BuildError {}

impl From<Diagnostics> for BuildError {
    fn from(diagnostics: Diagnostics) -> Self {
        Self::Compile(Arc::new(diagnostics))
    }
}
