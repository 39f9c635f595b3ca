//! `vulkiln pack`.

mod assets;
mod cargo;
mod destination;
mod mentions;
mod shaders;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Args;
use vulkiln_app::pack::{ASSETS, ENGINE_FOLDER, Manifest, REHEARSE};
use vulkiln_app::{Error, Result};

use self::assets::Assets;
use self::cargo::Package;
use self::destination::Destination;
use super::staging::Staging;
use super::{attempt, say};

#[derive(Args)]
pub struct Pack {
    /// The game's folder, or one inside it
    #[arg(default_value = ".")]
    game: PathBuf,
    /// The folder to make. An earlier pack there is replaced
    #[arg(short, long, value_name = "FOLDER")]
    output: PathBuf,
    /// The program to pack, if the package has several
    #[arg(long, value_name = "NAME")]
    bin: Option<String>,
    /// Features to build with, besides the default ones
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    features: Vec<String>,
}

impl Pack {
    pub fn execute(self) -> Result {
        let package = Package::find(&self.game, self.bin.as_deref())?;
        if [ASSETS, ENGINE_FOLDER].iter().any(|folder| folder.eq_ignore_ascii_case(&package.program)) {
            return Err(Error::new(format!("a pack has a folder `{}`, so rename the program", package.program)));
        }
        let assets = Assets::list(package.folder.join(ASSETS), package.unchecked.clone())?;
        let destination = Destination::new(&self.output, &assets.folder)?;
        // What needs no build is checked first, since that may take minutes.
        match shaders::check(&assets) + mentions::check(&package.sources, &assets)? {
            0 => {}
            1 => return Err(Error::new("nothing was packed, because of the error above")),
            count => return Err(Error::new(format!("nothing was packed, because of the {count} errors above"))),
        }
        let built = package.build(&self.features)?;

        let pack = Staging::new(destination.path())?;
        let program = format!("{}{}", package.program, std::env::consts::EXE_SUFFIX);
        attempt("copy", &built, fs::copy(&built, pack.place(&program)?))?;
        assets.copy_into(&pack)?;
        let manifest = Manifest::new(program, assets.files.clone(), package.unchecked);
        pack.write(Manifest::path(Path::new("")), manifest.to_json())?;
        let shaders = rehearse(&pack.folder(), &manifest, &assets.folder)?;
        destination.receive(pack)?;
        let (program, count) = (self.output.join(&manifest.program), assets.files.len());
        say(format_args!("packed {} (asset files: {count}, compiled shaders: {shaders})", program.display()));
        Ok(())
    }
}

/// Runs the packed game as a player would, far from its sources. Returns how many shaders it has recorded.
fn rehearse(pack: &Path, manifest: &Manifest, original_assets: &Path) -> Result<usize> {
    let elsewhere = attempt("create a folder in", &std::env::temp_dir(), tempfile::tempdir())?;
    let mut game = Command::new(pack.join(&manifest.program));
    game.env(REHEARSE, "1").env_remove("CARGO_MANIFEST_DIR").current_dir(&elsewhere).stdin(Stdio::null());
    let ended = attempt("start", Path::new(&manifest.program), game.output())?;
    // The files to mend are the originals.
    let copies = attempt("read", pack, pack.canonicalize())?.join(ASSETS);
    let said = String::from_utf8_lossy(&ended.stderr);
    said.replace(&*copies.to_string_lossy(), &original_assets.to_string_lossy()).lines().for_each(say);
    if !ended.status.success() {
        let (program, status) = (&manifest.program, ended.status);
        return Err(Error::new(format!("nothing was packed, because {program} failed its rehearsal ({status})")));
    }
    let recorded = Manifest::read(pack)?.compiled_shaders;
    recorded.ok_or_else(|| Error::new(format!("nothing was packed: {} never called `App::run`", manifest.program)))
}
