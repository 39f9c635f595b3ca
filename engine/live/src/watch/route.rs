//! The directory entries that decide what a path leads to.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

/// Linux gives up on a path after as many.
const MOST_LINKS: usize = 40;

/// Each symbolic link on the way to `path`, then the file itself or else the first entry that is missing.
///
/// The directory of each entry exists and has no link in its path, so it can be watched, and events name it so.
pub(super) fn route(path: &Path) -> Vec<PathBuf> {
    let mut entries = Vec::new();
    let mut reached = PathBuf::new();
    let mut rest = path.to_owned();
    while entries.len() < MOST_LINKS {
        let mut components = rest.components();
        let Some(component) = components.next() else { break };
        let mut after = components.as_path().to_owned();
        match component {
            Component::CurDir => {}
            Component::ParentDir => drop(reached.pop()),
            Component::Prefix(_) | Component::RootDir => reached.push(component),
            Component::Normal(name) => {
                let entry = reached.join(name);
                if let Ok(target) = fs::read_link(&entry) {
                    after = target.join(after);
                    entries.push(entry);
                } else if entry.is_dir() && after.components().next().is_some() {
                    reached = entry;
                } else {
                    entries.push(entry);
                    break;
                }
            }
        }
        rest = after;
    }
    entries
}

/// What can be told of a file's content without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
    created: Option<SystemTime>,
}

impl Stamp {
    /// `None` for a file that is missing or empty, as files are for a moment while editors save them.
    pub fn of(path: &Path) -> Option<Stamp> {
        let metadata = fs::metadata(path).ok().filter(|metadata| metadata.len() > 0)?;
        Some(Stamp { size: metadata.len(), modified: metadata.modified().ok(), created: metadata.created().ok() })
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    fn folder() -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().canonicalize().unwrap();
        (folder, path)
    }

    #[test]
    fn ends_at_the_first_missing_entry() {
        let (_guard, top) = folder();
        assert_eq!(route(&top.join("a/b/c.glsl")), [top.join("a")]);
    }

    #[test]
    fn lists_each_link_and_resolves_parents_after_it() {
        let (_guard, top) = folder();
        fs::create_dir_all(top.join("real/inner")).unwrap();
        symlink("real/inner", top.join("link")).unwrap();
        symlink(top.join("target.glsl"), top.join("real/a.glsl")).unwrap();
        let expected = ["link", "real/a.glsl", "target.glsl"].map(|entry| top.join(entry));
        assert_eq!(route(&top.join("link/../a.glsl")), expected);
    }

    #[test]
    fn gives_up_on_a_loop_of_links() {
        let (_guard, top) = folder();
        symlink("a", top.join("a")).unwrap();
        assert_eq!(route(&top.join("a")).len(), MOST_LINKS);
    }
}
