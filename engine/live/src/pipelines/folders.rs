//! The part of [`Pipelines`] that says where files are read from, and where what is compiled is kept.

use std::io;
use std::path::{Path, PathBuf};

use super::Pipelines;
use crate::cache::{Shipped, Store};
use crate::folder::AssetFolder;

impl Pipelines {
    /// Where relative paths start, for shaders, include directories and pictures requested from now on. The default is
    /// the working directory. Messages and [`UserProgram::path`](crate::UserProgram::path) give the whole path.
    pub fn set_asset_folder(&mut self, folder: impl Into<PathBuf>) {
        self.pictures.folder = AssetFolder::new(folder.into());
        *self.workshop.sources.folder.write() = self.pictures.folder.clone();
    }

    /// Where compiled shaders and the driver's pipelines are kept between runs. With none, the default, nothing is.
    pub fn set_cache_folder(&mut self, folder: Option<PathBuf>) {
        let (mut caches, builder) = (self.workshop.caches.write(), self.workshop.linker().builder.clone());
        // What the last one has still to write is then there to be read.
        caches.store = None;
        caches.store = folder.map(|folder| Store::open(folder, builder));
    }

    /// Keeps every stage that is compiled from now on for [`Self::write_recorded_shaders`]. No cache is read meanwhile.
    #[doc(hidden)]
    pub fn record_shaders(&mut self) {
        self.workshop.caches.write().recording.get_or_insert_default();
    }

    /// Writes the stages [recorded](Self::record_shaders) so far into a folder, and returns how many there are.
    #[doc(hidden)]
    pub fn write_recorded_shaders(&self, folder: impl AsRef<Path>) -> io::Result<usize> {
        match &self.workshop.caches.read().recording {
            Some(recording) => recording.lock().write(folder.as_ref()),
            None => Err(io::Error::other("no shaders are being recorded")),
        }
    }

    /// Reads what [`Self::write_recorded_shaders`] wrote, and looks there before the cache folder. The folder is never
    /// written to. Its stages serve wherever the [asset folder](Self::set_asset_folder) now is, while their files and
    /// settings are the same.
    ///
    /// # Errors
    /// If the shaders are missing, damaged or of another format. They are then compiled as usual.
    #[doc(hidden)]
    pub fn read_shipped_shaders(&mut self, folder: impl AsRef<Path>) -> io::Result<()> {
        self.workshop.caches.write().shipped = Shipped::read(folder.as_ref())?;
        Ok(())
    }
}
