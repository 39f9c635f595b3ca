//! Users' own programs, as a scene names them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{Mat3, Mat4, Vec2, Vec3, Vec4};

/// A surface or a post effect: where its GLSL is, and values for its uniforms. Any path converts to one.
///
/// Uses of one file share its pipelines. A uniform with no value here has the one that the inspector or the file gives.
///
/// ```
/// # use vulkiln_scene::{CustomShader, Material, glam::Vec3};
/// let worn = CustomShader::from("rust.surface").with("wear", 0.8).with("tint", Vec3::new(0.4, 0.1, 0.0));
/// let iron = Material::metal(Vec3::splat(0.55), 0.4).with_surface(worn);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct CustomShader {
    path: PathBuf,
    text: Option<Arc<str>>,
    values: Vec<(String, UniformValue)>,
}

impl CustomShader {
    /// From text held in memory. `name` appears in messages, and the files that it names are looked for beside it.
    pub fn text(name: impl Into<PathBuf>, text: impl Into<Arc<str>>) -> Self {
        Self { path: name.into(), text: Some(text.into()), values: Vec::new() }
    }

    /// With a value for a uniform.
    pub fn with(mut self, uniform: &str, value: impl Into<UniformValue>) -> Self {
        self.set(uniform, value);
        self
    }

    /// Gives a uniform a value. A name that the program lacks is ignored, since its next save may add it.
    pub fn set(&mut self, uniform: &str, value: impl Into<UniformValue>) {
        match self.values.iter_mut().find(|(name, _)| name == uniform) {
            Some((_, known)) => *known = value.into(),
            None => self.values.push((uniform.to_owned(), value.into())),
        }
    }

    /// Its file, or the name of its text.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its text, unless it is a file.
    pub fn source(&self) -> Option<&str> {
        self.text.as_deref()
    }

    /// The values that it has been given.
    pub fn values(&self) -> impl Iterator<Item = (&str, &UniformValue)> {
        self.values.iter().map(|(name, value)| (name.as_str(), value))
    }
}

impl<P: AsRef<Path>> From<P> for CustomShader {
    fn from(path: P) -> Self {
        Self { path: path.as_ref().to_owned(), text: None, values: Vec::new() }
    }
}

/// The numbers of a scalar, a vector, a matrix or an array. They are converted to the type that their uniform has.
#[derive(Clone, Debug, PartialEq)]
pub struct UniformValue(Vec<f64>);

impl UniformValue {
    /// Element by element and column by column. A bool is 0 or 1.
    pub fn components(&self) -> &[f64] {
        &self.0
    }
}

macro_rules! conversions {
    ($($type:ty: $numbers:expr,)*) => {$(
        impl From<$type> for UniformValue {
            fn from(value: $type) -> Self {
                [value].as_slice().into()
            }
        }

        impl From<&[$type]> for UniformValue {
            fn from(elements: &[$type]) -> Self {
                Self(elements.iter().flat_map($numbers).map(f64::from).collect())
            }
        }
    )*};
}

conversions! {
    bool: |&flag| [flag],
    i32: |&number| [number],
    u32: |&number| [number],
    f32: |&number| [number],
    Vec2: Vec2::to_array,
    Vec3: Vec3::to_array,
    Vec4: Vec4::to_array,
    Mat3: Mat3::to_cols_array,
    Mat4: Mat4::to_cols_array,
}
