//! What `vulkiln pack` and a packed game agree on. It is for that command, not for games.

mod files;
mod rehearsal;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vulkiln_live::Pipelines;

pub use self::files::FileKind;
pub(crate) use self::rehearsal::rehearse;
use crate::notices::print;
use crate::{Error, Result};

/// The folder of the assets, in a package and in a pack.
pub const ASSETS: &str = "assets";

/// The folder of a pack that holds its manifest and its compiled shaders.
pub const ENGINE_FOLDER: &str = "vulkiln";

/// The environment variable that makes a packed game rehearse, in place of opening its window.
pub const REHEARSE: &str = "VULKILN_REHEARSE";

const FORMAT_VERSION: u64 = 1;
const MANIFEST: &str = "pack.json";

/// What a pack holds.
#[derive(Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    format_version: u64,
    /// The program's file.
    pub program: String,
    /// Each asset's path in [`ASSETS`].
    pub assets: BTreeSet<PathBuf>,
    /// The assets, and folders of them, that are not checked.
    unchecked: Vec<PathBuf>,
    /// How many shaders the rehearsal recorded, once it has passed.
    pub compiled_shaders: Option<usize>,
}

impl Manifest {
    /// That of a pack which has not been rehearsed. The paths must be Unicode.
    pub fn new(program: String, assets: BTreeSet<PathBuf>, unchecked: Vec<PathBuf>) -> Self {
        Self { format_version: FORMAT_VERSION, program, assets, unchecked, compiled_shaders: None }
    }

    /// Where a pack has it.
    pub fn path(pack: &Path) -> PathBuf {
        pack.join(ENGINE_FOLDER).join(MANIFEST)
    }

    /// Whether a path in a pack is the manifest or the compiled shaders.
    pub fn is_engines(path: &Path) -> bool {
        [MANIFEST, "compiled.bin"].iter().any(|file| path == Path::new(ENGINE_FOLDER).join(file))
    }

    /// Reads a pack's.
    ///
    /// # Errors
    /// Also if it is of another version.
    pub fn read(pack: &Path) -> Result<Self> {
        let path = Self::path(pack);
        let read = || -> Result<Self> {
            let json: serde_json::Value = serde_json::from_slice(&fs::read(&path)?)?;
            match json["format_version"].as_u64() {
                Some(version) if version != FORMAT_VERSION => Err(Error::new(format!(
                    "it has format version {version}, and this version of Vulkiln knows only {FORMAT_VERSION}"
                ))),
                _ => Ok(serde_json::from_value(json)?),
            }
        };
        read().map_err(|cause| Error::new(format!("cannot read {}: {cause}", path.display())))
    }

    /// The text of its file.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("its paths are Unicode") + "\n"
    }
}

pub(crate) fn program_folder() -> Option<PathBuf> {
    // On some systems the path is that of the link which the program was started by.
    let program = std::env::current_exe().ok()?;
    Some(if program.is_symlink() { program.canonicalize().ok()? } else { program }.parent()?.to_owned())
}

/// The pack that the program is in, if any.
pub(crate) fn folder() -> Option<PathBuf> {
    program_folder().filter(|folder| Manifest::path(folder).is_file())
}

pub(crate) fn is_rehearsing() -> bool {
    std::env::var_os(REHEARSE).is_some()
}

/// Reads the compiled shaders, if the program is in a pack.
pub(crate) fn read_shaders(pipelines: &mut Pipelines) {
    if is_rehearsing() {
        pipelines.record_shaders();
    } else if let Some(pack) = folder()
        && let Err(error) = pipelines.read_shipped_shaders(pack.join(ENGINE_FOLDER))
    {
        print(format_args!("warning: {error}; the shaders are compiled anew"));
    }
}
