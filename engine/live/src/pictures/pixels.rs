//! From a picture's files to the texels of a texture.

use std::path::{Path, PathBuf};

use vulkiln_shader::program::TextureParameter;
use vulkiln_shader::reflect::Dimension;

/// The faces of a cube, in the order of its layers, as they stand for a `*` in a file's name.
const FACES: [&str; 6] = ["px", "nx", "py", "ny", "pz", "nz"];

/// A picture on disk, and how to read it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[must_use]
pub struct PictureFile {
    pub(super) path: PathBuf,
    srgb: bool,
    flip: bool,
    cube: bool,
}

/// A decoded picture: 8-bit RGBA, row by row from the top.
#[derive(Clone)]
pub struct Pixels {
    size: [u32; 2],
    rgba: Vec<u8>,
}

/// Decodes a file, shrunk if need be so that no side is longer than the number given. An error names the file.
pub type PictureDecoder = fn(&Path, u32) -> Result<Pixels, String>;

impl Pixels {
    /// # Panics
    /// If there are no pixels, or not four bytes for each.
    pub fn new(size @ [width, height]: [u32; 2], rgba: Vec<u8>) -> Self {
        assert!(!rgba.is_empty() && rgba.len() == width as usize * height as usize * 4, "the size must fit the pixels");
        Self { size, rgba }
    }

    fn rows(&self) -> impl DoubleEndedIterator<Item = &[u8]> {
        self.rgba.chunks_exact(self.size[0] as usize * 4)
    }

    fn flipped(self) -> Self {
        Self { size: self.size, rgba: self.rows().rev().collect::<Vec<_>>().concat() }
    }

    /// The faces of a strip or a cross.
    fn faces(&self) -> Option<Vec<Self>> {
        let [width, height] = self.size;
        let (side, places) = match () {
            () if width == 6 * height => (height, [0, 1, 2, 3, 4, 5].map(|face| (face, 0))),
            () if height == 6 * width => (width, [0, 1, 2, 3, 4, 5].map(|face| (0, face))),
            () if 3 * width == 4 * height => (width / 4, [(2, 1), (0, 1), (1, 0), (1, 2), (1, 1), (3, 1)]),
            () => return None,
        };
        let length = side as usize;
        let face = |(x, y): (usize, usize)| {
            let rows = self.rows().skip(y * length).take(length).map(|row| &row[x * length * 4..][..length * 4]);
            Self { size: [side; 2], rgba: rows.collect::<Vec<_>>().concat() }
        };
        Some(places.map(face).into())
    }
}

impl PictureFile {
    /// A 2D picture whose bytes are read as they are, with its top row at V = 0.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), srgb: false, flip: false, cube: false }
    }

    /// Has lookups turn its sRGB colours into linear ones.
    pub fn srgb(self, srgb: bool) -> Self {
        Self { srgb, ..self }
    }

    /// Puts its bottom row at V = 0.
    pub fn flip(self, flip: bool) -> Self {
        Self { flip, ..self }
    }

    /// Makes it a cube. The file holds the faces as a row or a column (+X, -X, +Y, -Y, +Z, -Z) or as a cross that is
    /// four wide. Or its name has a `*`, which stands for `px`, `nx`, `py`, `ny`, `pz` and `nz` in six files.
    pub fn cube(self, cube: bool) -> Self {
        Self { cube, ..self }
    }

    pub(super) fn paths(&self) -> Vec<PathBuf> {
        match self.path.file_name().and_then(|name| name.to_str()).filter(|name| self.cube && name.contains('*')) {
            Some(name) => FACES.map(|face| self.path.with_file_name(name.replace('*', face))).into(),
            None => vec![self.path.clone()],
        }
    }

    pub(crate) fn of_sampler(path: &Path, sampler: &TextureParameter) -> Self {
        Self::new(path).srgb(!sampler.linear).cube(sampler.image.dimension == Dimension::Cube)
    }

    /// Reads it now, shrunk if need be so that no side is longer than `longest_side`. An error names the file.
    pub fn load(&self, decoder: PictureDecoder, longest_side: u32) -> Result<Texels, String> {
        let mut layers = self.paths().iter().map(|path| decoder(path, longest_side)).collect::<Result<Vec<_>, _>>()?;
        let (path, [width, height]) = (self.path.display(), layers[0].size);
        if self.cube && layers.len() == 1 {
            let fault = || format!("{path}: {width}x{height} is not a cube's six faces in a row, a column or a cross");
            layers = layers[0].faces().ok_or_else(fault)?;
        } else if self.cube && layers.iter().any(|face| face.size != [width; 2]) {
            return Err(format!("{path}: the faces of a cube must be squares of one size"));
        }
        let size = layers[0].size;
        let layers = layers.into_iter().map(|layer| if self.flip { layer.flipped() } else { layer }.rgba);
        let rgba = layers.reduce(|all, next| [all, next].concat()).unwrap_or_default();
        Ok(Texels { size, rgba, srgb: self.srgb, cube: self.cube })
    }

    /// A magenta check, which nobody takes for the real picture.
    pub fn stand_in(&self) -> Texels {
        const SIDE: u32 = 64;
        let color = |at: u32| {
            if (at % SIDE / 8 + at / SIDE / 8).is_multiple_of(2) { [255, 0, 255, 255] } else { [24, 24, 24, 255] }
        };
        let layers = if self.cube { 6 } else { 1 };
        let rgba = (0..SIDE * SIDE * layers).flat_map(color).collect();
        Texels { size: [SIDE; 2], rgba, srgb: self.srgb, cube: self.cube }
    }
}

/// The first mip of a texture, layer by layer.
#[non_exhaustive]
pub struct Texels {
    /// The size of one layer.
    pub size: [u32; 2],
    /// Four bytes for each texel.
    pub rgba: Vec<u8>,
    /// Whether lookups decode its colours from sRGB.
    pub srgb: bool,
    /// Whether it has the six layers of a cube, or one.
    pub cube: bool,
}
