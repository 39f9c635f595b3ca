//! Textures and storage images, and all that a shader does with them.

mod access;
mod cube;
mod format;
mod lookup;
mod sampler;

use std::sync::Arc;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::Error;
use crate::buffer::words_of;
pub(crate) use access::{Access, apply};
pub use format::Format;
pub use sampler::{Compare, Filter, Sampler, Wrap};

/// The size of a texture's first level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[must_use]
pub struct Extent {
    /// The width, height and depth.
    pub size: [u32; 3],
    /// A cube has six: +X, -X, +Y, -Y, +Z and -Z.
    pub layers: u32,
    /// The samples of each texel.
    pub samples: u32,
}

impl Extent {
    /// One layer with one sample. The axes that a texture lacks are 1.
    pub const fn new(width: u32, height: u32, depth: u32) -> Extent {
        Extent { size: [width, height, depth], layers: 1, samples: 1 }
    }

    /// Sets the layers.
    pub const fn layers(self, layers: u32) -> Extent {
        Extent { layers, ..self }
    }

    /// Sets the samples. Their texels follow each other as whole pictures, within each layer.
    pub const fn samples(self, samples: u32) -> Extent {
        Extent { samples, ..self }
    }

    pub(crate) fn is_cube(self) -> bool {
        self.size[0] == self.size[1] && self.layers.is_multiple_of(6)
    }
}

/// A texture or storage image. Clones share its texels.
#[derive(Clone)]
pub struct Texture(Arc<Stored>);

struct Stored {
    format: Format,
    extent: Extent,
    levels: Vec<Level>,
}

/// Each texel has whole words to itself, so that threads can write neighbours.
struct Level {
    size: [u32; 3],
    words: Box<[AtomicU32]>,
}

impl std::fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Texture({:?}, {:?}, {} levels)", self.format(), self.extent(), self.0.levels.len())
    }
}

impl Texture {
    /// The most texels along an axis.
    pub const MAX_SIZE: u32 = 1 << 24;

    /// A texture with these levels, the largest first. Each has its layers, slices and rows in order, without gaps.
    pub fn new(format: Format, extent: Extent, levels: &[impl AsRef<[u8]>]) -> Result<Texture, Error> {
        let counts = || extent.size.into_iter().chain([extent.layers, extent.samples]);
        if counts().any(|count| !(1..=Self::MAX_SIZE).contains(&count)) || !(1..=25).contains(&levels.len()) {
            let message = format!("a texture has 1 to 25 levels, and 1 to {} texels along each axis", Self::MAX_SIZE);
            return Err(Error::Mismatch(message));
        }
        let levels = (0..).zip(levels).map(|(index, bytes)| Level::new(format, extent, index, bytes.as_ref()));
        Ok(Texture(Arc::new(Stored { format, extent, levels: levels.collect::<Result<_, _>>()? })))
    }

    /// How its texels are stored.
    pub fn format(&self) -> Format {
        self.0.format
    }

    /// Its size.
    pub fn extent(&self) -> Extent {
        self.0.extent
    }

    /// What the first level holds now, laid out as for [`Texture::new`].
    pub fn bytes(&self) -> Vec<u8> {
        let texels = self.0.levels[0].words.chunks(self.0.format.words());
        let bytes = texels
            .flat_map(|it| it.iter().flat_map(|word| word.load(Relaxed).to_le_bytes()).take(self.0.format.bytes()));
        bytes.collect()
    }
}

impl Level {
    fn new(format: Format, extent: Extent, index: u32, bytes: &[u8]) -> Result<Level, Error> {
        let size = extent.size.map(|side| (side >> index).max(1));
        let counts = size.into_iter().chain([extent.layers, extent.samples]);
        let wanted = counts.fold(format.bytes(), |bytes, count| bytes.saturating_mul(count as usize));
        if bytes.len() != wanted {
            return Err(Error::Mismatch(format!(
                "level {index} of this texture takes {wanted} bytes, not {}",
                bytes.len()
            )));
        }
        let words = if format.bytes().is_multiple_of(4) {
            bytes.as_chunks().0.iter().map(|word| AtomicU32::new(u32::from_le_bytes(*word))).collect()
        } else {
            bytes.chunks(format.bytes()).flat_map(words_of).map(AtomicU32::new).collect()
        };
        Ok(Level { size, words })
    }

    /// The words of a texel that is inside. `picture` counts samples and layers.
    #[inline]
    fn texel(&self, format: Format, [x, y, z]: [u32; 3], picture: u32) -> &[AtomicU32] {
        let [width, height, depth] = self.size.map(|side| side as usize);
        let index = ((picture as usize * depth + z as usize) * height + y as usize) * width + x as usize;
        &self.words[index * format.words()..][..format.words()]
    }
}
