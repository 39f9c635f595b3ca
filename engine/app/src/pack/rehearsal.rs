//! A packed game's trial run. The game's own program does it, as only that knows which formats it was built to read.

use std::path::{Path, PathBuf};

use super::{ASSETS, ENGINE_FOLDER, FileKind, Manifest, program_folder};
use crate::notices::print;
use crate::output::write_file;
use crate::window::Start;
use crate::{App, Error, Result, headless};

/// A frame is drawn at the start and after each of these seconds.
const SECONDS: usize = 3;

/// Loads every asset, plays the start of the game with no display, and writes the shaders that it used into the pack.
pub(crate) fn rehearse(mut app: App, start: Start) -> Result {
    let pack = program_folder().ok_or_else(|| Error::new("cannot find the program's folder"))?;
    let (mut manifest, folder) = (Manifest::read(&pack)?, pack.join(ASSETS));
    let checked = manifest.assets.iter().filter(|name| !manifest.unchecked.iter().any(|it| name.starts_with(it)));
    let faults: Vec<_> = checked.filter_map(|name| check(&folder.join(name), &folder).err()).collect();
    if !faults.is_empty() {
        faults.iter().for_each(|fault| print(fault.labelled()));
        return Err(Error::new("some assets cannot be loaded"));
    }

    // It must neither see the developer's saved games nor change them, and a cache would hide some shaders.
    (app.data_folder, app.cache_folder, app.stats) = (None, None, None);
    manifest.compiled_shaders = Some(headless::play_start(&app, start, SECONDS, |context| {
        let programs = context.pipelines.programs().iter().map(|program| program.path());
        let used = context.assets.paths().map(Path::to_owned).chain(programs);
        expect_inside(&folder, "the game", used)?;
        Ok(context.pipelines.write_recorded_shaders(pack.join(ENGINE_FOLDER))?)
    })?);
    write_file(&Manifest::path(&pack), manifest.to_json().as_bytes())
}

fn check(file: &Path, folder: &Path) -> Result {
    let needed = FileKind::of(file).map(|kind| kind.check(file)).transpose()?;
    expect_inside(folder, &file.display().to_string(), needed.into_iter().flatten())
}

/// A file elsewhere is found on this machine, but would not be on a player's.
fn expect_inside(folder: &Path, user: &str, files: impl Iterator<Item = PathBuf>) -> Result {
    let folder = folder.canonicalize()?;
    match files.filter_map(|file| file.canonicalize().ok()).find(|file| !file.starts_with(&folder)) {
        Some(file) => Err(Error::new(format!(
            "{user} needs {}, which is outside the pack; name it by a relative path in `{ASSETS}`",
            file.display()
        ))),
        None => Ok(()),
    }
}
