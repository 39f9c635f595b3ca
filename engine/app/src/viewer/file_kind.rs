//! What the viewer takes a file for.

use std::fmt::Display;
use std::path::Path;

use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    Model,
    Scene,
    Toy,
    Surface,
    Effect,
    Environment,
    Grading,
}

impl FileKind {
    pub fn of(path: &Path) -> Result<FileKind> {
        check_file(path)?;
        match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("gltf" | "glb") => Ok(FileKind::Model),
            Some("toml") => Ok(FileKind::Scene),
            Some("frag" | "glsl") => Ok(FileKind::Toy),
            Some("surface") => Ok(FileKind::Surface),
            Some("post") => Ok(FileKind::Effect),
            Some("hdr") => Ok(FileKind::Environment),
            Some("cube") => Ok(FileKind::Grading),
            _ => Err(refusal(
                path,
                "not a model (.gltf, .glb), scene file (.toml), toy (.frag, .glsl), surface (.surface), \
                 effect (.post), environment (.hdr) or colour table (.cube)",
            )),
        }
    }
}

pub(super) fn check_file(path: &Path) -> Result {
    match path.metadata().map_err(|cause| refusal(path, cause))?.is_dir() {
        true => Err(refusal(path, "this is a folder; name a file in it")),
        false => Ok(()),
    }
}

pub(super) fn refusal(path: &Path, cause: impl Display) -> Error {
    Error::new(format!("{}: {cause}", path.display()))
}
