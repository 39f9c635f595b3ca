//! Files that the engine writes.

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
    vulkiln_files::write(path, bytes).map_err(|cause| Error::new(format!("cannot write {}: {cause}", path.display())))
}
