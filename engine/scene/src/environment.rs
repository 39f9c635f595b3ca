//! What surrounds a scene: the light from far away, and the air.

use std::f32::consts::PI;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use glam::Vec3;

use crate::LoadError;
use crate::error::{Fault, read_file};
use crate::image::{Allowance, decode};

/// The light that arrives from far away, which is also the background.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Environment {
    /// A computed sky. Its sun lights a scene that has no light of its own.
    Sky(Sky),
    /// A picture of the surroundings.
    Panorama(Arc<Panorama>),
    /// The same radiance from every direction.
    Uniform(Vec3),
}

impl Environment {
    /// Reads an equirectangular Radiance `.hdr` file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let fail = |cause: String| Fault::whole_file(cause).in_file(path);
        let bytes = read_file(path).map_err(|error| fail(error.to_string()))?;
        if !bytes.starts_with(b"#?") {
            return Err(fail("an environment must be a Radiance .hdr picture".into()));
        }
        let picture = decode(&bytes, Some(image::ImageFormat::Hdr), &Allowance::new()).map_err(fail)?.into_rgb32f();
        let pixel = |x, y| Vec3::from(picture.get_pixel(x, y).0);
        Ok(Self::Panorama(Arc::new(Panorama::from_fn(picture.width(), picture.height(), pixel))))
    }
}

impl Default for Environment {
    fn default() -> Self {
        Self::Sky(Sky::default())
    }
}

/// A sky over a plain ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sky {
    /// The direction to the sun. A scene's own directional light takes its place, and the sky is as bright as that.
    pub sun_direction: Vec3,
    /// A factor on the radiance of the sky and of its sun.
    pub intensity: f32,
    /// How much dust is in the air, where 1 is a clear day.
    pub haze: f32,
    /// How much of the background has cloud, from 0 to 1. Clouds do not change the light.
    pub clouds: f32,
    /// The albedo of the ground below the horizon.
    pub ground: Vec3,
    /// Whether its sun shines beside point and spot lights. Off by default, so that a model which brings its own
    /// lamps is lit by those alone.
    pub keeps_sun: bool,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            sun_direction: Vec3::new(-0.42, 0.7, 0.58),
            intensity: 1.0,
            haze: 1.0,
            clouds: 0.0,
            ground: Vec3::splat(0.25),
            keeps_sun: false,
        }
    }
}

/// Radiance in every direction. The direction (x, y, z) reads u = 0.5 + atan2(z, x) / 2π and v = acos(y) / π.
#[derive(Clone, PartialEq)]
pub struct Panorama {
    width: u32,
    height: u32,
    pixels: Vec<Vec3>,
    average: Vec3,
}

impl Panorama {
    /// A panorama of at least one pixel, from the radiance at each column and row. Row 0 is straight up.
    pub fn from_fn(width: u32, height: u32, mut radiance: impl FnMut(u32, u32) -> Vec3) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        let mut average = Vec3::ZERO;
        for y in 0..height {
            let start = pixels.len();
            let row = (0..width).map(|x| radiance(x, y));
            pixels.extend(row.map(|pixel| if pixel.is_finite() { pixel.max(Vec3::ZERO) } else { Vec3::ZERO }));
            let height_of = |y: u32| (y as f32 / height as f32 * PI).cos();
            let share_of_sphere = (height_of(y) - height_of(y + 1)) / 2.0;
            average += pixels[start..].iter().sum::<Vec3>() * (share_of_sphere / width as f32);
        }
        Self { width, height, pixels, average }
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// The pixels, row by row.
    pub fn pixels(&self) -> &[Vec3] {
        &self.pixels
    }

    /// The mean radiance over the sphere.
    pub fn average(&self) -> Vec3 {
        self.average
    }
}

impl fmt::Debug for Panorama {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Panorama({}x{})", self.width, self.height)
    }
}

/// Fog that thins with height. It scatters the environment's light.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Fog {
    /// Extinction per metre at `height`.
    pub density: f32,
    /// The height at which it has that density.
    pub height: f32,
    /// The rate per metre at which it thins above that height. Zero makes it even.
    pub falloff: f32,
    /// The share of light that it scatters rather than absorbs.
    pub color: Vec3,
}

impl Fog {
    /// White fog with this density at height zero.
    pub fn new(density: f32, falloff: f32) -> Self {
        Self { density, height: 0.0, falloff, color: Vec3::ONE }
    }
}
