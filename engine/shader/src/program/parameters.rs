//! A guest's loose uniforms and samplers.

use std::path::PathBuf;

use super::{Initializer, Value};
use crate::reflect::Image;

/// In std140 each element of an array and each column of a matrix starts a row of this many bytes.
const ROW: usize = 16;

/// What a guest declares with `uniform`, in order and whether it is used or not. All stages and variants that host one
/// text agree on it.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Parameters {
    /// The members of the block [`super::PARAMETERS`].
    pub uniforms: Vec<Uniform>,
    /// The samplers.
    pub textures: Vec<TextureParameter>,
    /// That block's content: the defaults, and the live numbers. Empty if there is no such block.
    pub data: Vec<u8>,
}

/// A loose uniform, with what the comments beside it say.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Uniform {
    /// Its name; in a child effect, `child.name`.
    pub name: String,
    /// Its default; zeros if it has none.
    pub value: Value,
    /// `@range(least, most)`
    pub range: Option<[f64; 2]>,
    /// `@step(size)`
    pub step: Option<f64>,
    /// `@color`: the value is a linear colour.
    pub color: bool,
    /// The rest of its comments.
    pub description: String,
    /// The file that declares it.
    pub path: PathBuf,
    /// The line there, counted from 1.
    pub line: u32,
    pub(crate) offset: u32,
    /// `None` if a macro made the declaration.
    pub(crate) initializer: Option<Initializer>,
}

impl Uniform {
    /// Puts a value in its place in a copy of [`Parameters::data`]. One of another type is [fitted](Value::fitted_to).
    ///
    /// # Panics
    /// If `data` is shorter than that of this uniform's shader.
    pub fn write(&self, value: &Value, data: &mut [u8]) {
        if value.shape() != self.value.shape() {
            return self.write(&value.fitted_to(&self.value), data);
        }
        let rows = usize::from(value.shape().rows);
        for (index, bits) in value.bits().enumerate() {
            let start = self.offset as usize + index / rows * ROW + index % rows * size_of::<u32>();
            data[start..][..size_of::<u32>()].copy_from_slice(&bits.to_ne_bytes());
        }
    }
}

/// A loose sampler, with what the comments beside it say.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct TextureParameter {
    /// Its name; in a child effect, `child.name`.
    pub name: String,
    /// Its name among the shader's resources, which cannot clash with one of the host's.
    pub resource: String,
    /// Its kind.
    pub image: Image,
    /// `@file("name")`, joined to the folder of the file that says so.
    pub file: Option<PathBuf>,
    /// `@linear`: it holds data, not sRGB colours.
    pub linear: bool,
    /// `@nearest`: it is not filtered.
    pub nearest: bool,
    /// `@clamp`: it does not repeat.
    pub clamp: bool,
    /// The rest of its comments.
    pub description: String,
    /// The file that declares it.
    pub path: PathBuf,
    /// The line there, counted from 1.
    pub line: u32,
}
