//! Saved games and settings.

mod finite;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::notices::print;
use crate::{Error, Result};

const FORMAT_VERSION: u64 = 1;
const MOST_MEBIBYTES: u64 = 1024;

/// In bytes, which leaves room for suffixes within every file system's limit.
const LONGEST_NAME: usize = 200;

/// Saved games and settings: values of any serde type, each in a JSON file of its name.
#[derive(Debug)]
pub struct Storage(Place);

#[derive(Debug)]
enum Place {
    Folder(PathBuf),
    /// Made on first use, and removed at the end of the run.
    Temporary(OnceLock<TempDir>),
    Unknown,
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    format_version: u64,
    value: T,
}

/// All that a file of any version is sure to have.
#[derive(Deserialize)]
struct Header {
    format_version: u64,
}

impl Storage {
    pub(crate) fn new(folder: Option<PathBuf>) -> Self {
        Self(folder.map_or(Place::Temporary(OnceLock::new()), Place::Folder))
    }

    pub(crate) fn in_data_folder(title: &str) -> Self {
        Self(dirs::data_dir().map_or(Place::Unknown, |data| Place::Folder(data.join(folder_name(title)))))
    }

    /// Stores a value. After a crash at any moment the file holds all of the old value or all of the new.
    ///
    /// An old file that cannot be read as a `T` is first copied to `NAME.json.unreadable-1`.
    ///
    /// # Errors
    /// Also if the value would not read back, as NaN would not, or the old file is of a newer format.
    pub fn save<T: Serialize + DeserializeOwned>(&self, name: &str, value: &T) -> Result {
        let path = self.path(name)?;
        write(&path, value).map_err(|cause| failure("save", &path, cause))
    }

    /// The value that was saved under this name, if any was.
    ///
    /// # Errors
    /// If the file is damaged, is not a `T`, or is of a newer format. It is left as it is.
    pub fn load<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.path(name)?;
        let Some(bytes) = read(&path).map_err(|cause| failure("load", &path, cause))? else { return Ok(None) };
        parse(&bytes).map(Some).map_err(|cause| failure("load", &path, cause))
    }

    /// Deletes a value, if there is one.
    pub fn remove(&self, name: &str) -> Result {
        let path = self.path(name)?;
        if_present(fs::remove_file(&path)).map(drop).map_err(|cause| failure("remove", &path, cause))
    }

    /// The names of the saved values, sorted.
    pub fn list(&self) -> Result<Vec<String>> {
        let folder = self.folder()?;
        let entries = if_present(fs::read_dir(folder).and_then(Iterator::collect::<io::Result<Vec<_>>>));
        let mut names = Vec::new();
        for entry in entries.map_err(|cause| failure("list", folder, cause))?.unwrap_or_default() {
            let file = entry.file_name();
            let name = file.to_str().and_then(|file| file.strip_suffix(".json"));
            names.extend(name.filter(|name| is_portable(name) && entry.path().is_file()).map(str::to_owned));
        }
        names.sort();
        Ok(names)
    }

    /// Where the files are. It may not exist before the first save.
    pub fn folder(&self) -> Result<&Path> {
        match &self.0 {
            Place::Folder(folder) => Ok(folder),
            Place::Temporary(folder) => match folder.get() {
                Some(folder) => Ok(folder.path()),
                None => Ok(TempDir::new().map(|made| folder.get_or_init(|| made))?.path()),
            },
            Place::Unknown => Err(Error::new("this user has no data folder: name one with `App::data_folder`")),
        }
    }

    fn path(&self, name: &str) -> Result<PathBuf> {
        if !is_portable(name) {
            return Err(Error::new(format!(
                "{name:?} cannot name a save: use 1 to {LONGEST_NAME} bytes with none of / \\ : * ? \" < > |, no dot \
                 first, and no name of a Windows device"
            )));
        }
        Ok(self.folder()?.join(format!("{name}.json")))
    }
}

fn failure(verb: &str, path: &Path, cause: impl Display) -> Error {
    Error::new(format!("cannot {verb} {}: {cause}", path.display()))
}

fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    result.map(Some).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(None) } else { Err(error) })
}

/// A file's bytes, unless it is of a newer format.
fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    let Some(bytes) = if_present(vulkiln_files::read(path, MOST_MEBIBYTES))? else { return Ok(None) };
    match serde_json::from_slice(without_mark(&bytes)) {
        Ok(Header { format_version }) if format_version > FORMAT_VERSION => Err(Error::new(format!(
            "it has format version {format_version}, and this game reads up to version {FORMAT_VERSION}"
        ))),
        _ => Ok(Some(bytes)),
    }
}

fn without_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

fn parse<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice::<Envelope<T>>(without_mark(bytes)).map(|envelope| envelope.value)
}

fn write<T: Serialize + DeserializeOwned>(path: &Path, value: &T) -> Result {
    value.serialize(finite::Check)?;
    let mut bytes = serde_json::to_vec_pretty(&Envelope { format_version: FORMAT_VERSION, value })?;
    bytes.push(b'\n');
    if bytes.len() as u64 > MOST_MEBIBYTES << 20 {
        return Err(Error::new(format!("the value takes over {MOST_MEBIBYTES} MiB")));
    }
    parse::<T>(&bytes).map_err(|cause| Error::new(format!("the value would not read back: {cause}")))?;
    if let Some(old) = read(path)?.filter(|old| parse::<T>(old).is_err()) {
        let mut copies = (1..u32::MAX).map(|number| path.with_added_extension(format!("unreadable-{number}")));
        let copy = copies.find(|copy| !copy.exists()).ok_or_else(|| Error::new("it has too many copies"))?;
        replace(&copy, &old)?;
        print(format_args!("warning: {} could not be read, and is kept as {}", path.display(), copy.display()));
    }
    Ok(replace(path, &bytes)?)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    vulkiln_files::save(path, bytes)
}

/// Whether it names a plain file within a folder on every system.
fn is_portable(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim().to_ascii_lowercase();
    let numbered = matches!(stem.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
    let reserved = numbered || ["", "con", "prn", "aux", "nul"].contains(&stem.as_str());
    !reserved && name.len() <= LONGEST_NAME && !name.contains(|at: char| at.is_control() || "/\\:*?\"<>|".contains(at))
}

/// "Sky Hopper: Part 2" becomes `sky-hopper-part-2`.
fn folder_name(title: &str) -> String {
    let title = title.to_lowercase();
    let words: Vec<_> = title.split(|at: char| !at.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let name: String = words.join("-").chars().take(LONGEST_NAME / 4).collect();
    if is_portable(&name) { name } else { format!("game-{name}") }
}
