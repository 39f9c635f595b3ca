//! How a new game gets the engine: as a copy of its source, or from the registry that this program came from.

use std::path::Path;

use vulkiln_app::Result;

use super::staging::Staging;

/// Each file's path in the workspace, and its content.
const FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/engine.rs"));

/// The game's folder for them, as its manifest names it.
const FOLDER: &str = "vulkiln";

/// The sections of a manifest whose files and crates are not copied. A dependency's profiles are never used.
const SECTIONS_LEFT_OUT: [&str; 5] = ["[dev-dependencies", "[[bench]]", "[[example]]", "[[test]]", "[profile"];

/// What stands for `{{source}}` in the game's manifest, and for `{{manual}}` in its README.
pub fn whereabouts() -> [&'static str; 2] {
    if FILES.is_empty() {
        [
            concat!("version = \"", env!("CARGO_PKG_VERSION"), "\""),
            "`cargo doc --open -p vulkiln` shows the engine's API.",
        ]
    } else {
        [
            "path = \"vulkiln\"",
            "`vulkiln` holds the engine's source and manual; start with [shipping](vulkiln/docs/shipping.md).",
        ]
    }
}

pub fn copy_into(game: &Staging) -> Result {
    FILES.iter().try_for_each(|&(path, content)| match path {
        // Cargo keeps the versions in it, and drops the crates that the game does not need.
        "Cargo.lock" => game.write(path, content),
        _ if path.ends_with("Cargo.toml") => game.write(Path::new(FOLDER).join(path), trimmed(content)),
        _ => game.write(Path::new(FOLDER).join(path), content),
    })
}

/// Whether one of the engine's crates has this name.
pub fn has_crate(name: &str) -> bool {
    let line = format!("name = \"{name}\"");
    let mut manifests = FILES.iter().filter(|(path, _)| path.ends_with("Cargo.toml"));
    manifests.any(|(_, manifest)| trimmed(manifest).lines().any(|other| other == line))
}

/// A manifest that names only what is copied. With no list of members, a workspace has those that its root depends on.
fn trimmed(manifest: &[u8]) -> String {
    let (text, mut kept, mut section) = (String::from_utf8_lossy(manifest), String::new(), "");
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        if line.starts_with('[') {
            section = line;
        }
        let lists_members = section == "[workspace]" && !(line == section || line.starts_with("resolver"));
        if !lists_members && !SECTIONS_LEFT_OUT.iter().any(|start| section.starts_with(start)) {
            kept.extend([line, "\n"]);
        }
    }
    kept
}
