//! Reads files within a limit, and writes them so that a crash or a full disk leaves the old one or the new one whole.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Reads a file of at most this many MiB. A device or a pipe, which might never end, is refused.
pub fn read(path: &Path, most_mebibytes: u64) -> io::Result<Vec<u8>> {
    let (metadata, most) = (path.metadata()?, most_mebibytes << 20);
    if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is not a file"));
    }
    let mut bytes = Vec::new();
    if metadata.len() <= most {
        bytes.try_reserve_exact(metadata.len() as usize)?;
        // It may be growing.
        File::open(path)?.take(most + 1).read_to_end(&mut bytes)?;
    }
    if metadata.len().max(bytes.len() as u64) > most {
        return Err(io::Error::new(ErrorKind::FileTooLarge, format!("it is over {most_mebibytes} MiB")));
    }
    Ok(bytes)
}

/// Writes what can be made again. A device or a pipe is written as it is.
pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // `/dev/stdout` may be a link to a plain file.
    let is_stream = |link: fs::Metadata| {
        !link.is_file() && (!path.is_file() || path.starts_with("/dev") || path.starts_with("/proc"))
    };
    if path.symlink_metadata().is_ok_and(is_stream) {
        fs::write(path, bytes)
    } else {
        Draft::new(path, bytes)?.publish()
    }
}

/// Writes what cannot be made again, so that it also outlasts a loss of power.
pub fn save(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Draft::new(path, bytes)?.synced()?.publish()
}

/// Saves a change to a file that someone else edits too.
///
/// # Errors
/// Also if it is read-only, or no longer holds `old`.
pub fn edit(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let draft = Draft::of_edit(path, new)?;
    if fs::read(path)? != old {
        return Err(io::Error::other("it was changed meanwhile"));
    }
    draft.publish()
}

/// A whole file, ready to take another's place. Symbolic links are followed, and permissions are kept.
pub struct Draft {
    file: NamedTempFile,
    destination: PathBuf,
    is_synced: bool,
}

impl Draft {
    /// A synced draft for a file that exists and may be written.
    pub fn of_edit(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        // Renaming over a file needs no right to write it.
        if OpenOptions::new().write(true).open(path)?.metadata()?.permissions().readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        Self::new(path, bytes)?.synced()
    }

    fn new(path: &Path, bytes: &[u8]) -> io::Result<Self> {
        let destination = if path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
        // Made like any new file: `tempfile`'s own would be private to the user. Its errors would name the draft.
        let mut file = (tempfile::Builder::new().prefix(".vulkiln").suffix(".draft"))
            .make_in(folder_of(&destination), |name| File::create_new(name))
            .map_err(|error| io::Error::from(error.kind()))?;
        if let Ok(old) = destination.metadata() {
            #[cfg(unix)]
            {
                use std::os::unix::fs::{MetadataExt, fchown};
                // Only some may give a file away. For the rest it becomes their own, as with an editor.
                let _ = fchown(file.as_file(), None, Some(old.gid()));
                let _ = fchown(file.as_file(), Some(old.uid()), None);
            }
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file_mut().write_all(bytes)?;
        Ok(Self { file, destination, is_synced: false })
    }

    fn synced(self) -> io::Result<Self> {
        self.file.as_file().sync_all().map(|()| Self { is_synced: true, ..self })
    }

    /// Gives it its name, in one step.
    pub fn publish(self) -> io::Result<()> {
        self.file.persist(&self.destination).map_err(|failure| failure.error)?;
        if self.is_synced {
            // Windows and some file systems cannot sync a folder, and the file is in place by now.
            let _ = File::open(folder_of(&self.destination)).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }
}

/// Whether a file is a draft, such as a process that was killed leaves behind.
pub fn is_draft(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "draft")
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}
