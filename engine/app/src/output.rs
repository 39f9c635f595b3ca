//! Files that the engine writes.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};

use crate::{Error, Result};

/// A frame, as it would be shown: 8-bit sRGB with straight alpha.
#[derive(Clone, PartialEq, Eq)]
pub struct Picture {
    pub(crate) size: [u32; 2],
    pub(crate) bytes: Vec<u8>,
}

impl Picture {
    /// The width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Red, green, blue and alpha of each pixel, row by row from the top.
    pub fn pixels(&self) -> &[[u8; 4]] {
        self.bytes.as_chunks().0
    }

    /// One pixel, counted from the top left.
    ///
    /// # Panics
    /// If it is outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        assert!(x < self.size[0], "column {x} is outside the picture");
        self.pixels()[y as usize * self.size[0] as usize + x as usize]
    }

    /// Writes it as a PNG file. An earlier file is replaced only by a whole one.
    pub fn save(&self, path: impl AsRef<Path>) -> Result {
        let mut png = Vec::new();
        PngEncoder::new(&mut png).write_image(&self.bytes, self.size[0], self.size[1], ExtendedColorType::Rgba8)?;
        write_file(path.as_ref(), &png)
    }
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Picture").field("size", &self.size).finish_non_exhaustive()
    }
}

pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result {
    replace(path, bytes).map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display())))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Renaming over a link or over /dev/stdout would replace that, and not what it leads to.
    if fs::symlink_metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made as any other file is, so that it gets the usual permissions and not a temporary file's.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
