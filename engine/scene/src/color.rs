//! Colours as people write them.

use glam::{Vec3, Vec4};

/// A colour with straight alpha. It holds linear values, and converts to and from the vectors that materials take.
///
/// ```
/// # use vulkiln_scene::{Color, glam::Vec3};
/// let grey: Vec3 = Color::hex(0x808080).into();
/// assert!((grey.x - 0.2159).abs() < 1e-4);
/// assert_eq!(Color::hex(0xff8000).to_srgb8(), [255, 128, 0, 255]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Color(Vec4);

#[expect(missing_docs, reason = "the names say it all")]
impl Color {
    pub const WHITE: Self = Self::linear(1.0, 1.0, 1.0);
    pub const BLACK: Self = Self::linear(0.0, 0.0, 0.0);
    pub const RED: Self = Self::linear(1.0, 0.0, 0.0);
    pub const GREEN: Self = Self::linear(0.0, 1.0, 0.0);
    pub const BLUE: Self = Self::linear(0.0, 0.0, 1.0);
    pub const YELLOW: Self = Self::linear(1.0, 1.0, 0.0);
    pub const TRANSPARENT: Self = Self(Vec4::ZERO);
}

impl Color {
    /// From amounts of light.
    pub const fn linear(red: f32, green: f32, blue: f32) -> Self {
        Self(Vec4::new(red, green, blue, 1.0))
    }

    /// From sRGB values of 0 to 1, as a paint program shows them.
    pub fn srgb(red: f32, green: f32, blue: f32) -> Self {
        let decode = |value: f32| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
        Self::linear(decode(red), decode(green), decode(blue))
    }

    /// From `0xRRGGBB` in sRGB.
    pub fn hex(rgb: u32) -> Self {
        let [_, red, green, blue] = rgb.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
        Self::srgb(red, green, blue)
    }

    /// With this opacity.
    pub fn with_alpha(self, alpha: f32) -> Self {
        Self(self.0.with_w(alpha))
    }

    /// Part of the way to another, in linear light.
    pub fn lerp(self, other: Self, share: f32) -> Self {
        Self(self.0.lerp(other.0, share))
    }

    /// Its sRGB bytes and its alpha, clipped.
    pub fn to_srgb8(self) -> [u8; 4] {
        let encode = |value: f32| match value {
            ..=0.003_130_8 => value * 12.92,
            1.0.. => 1.0,
            _ => 1.055 * value.powf(1.0 / 2.4) - 0.055,
        };
        self.0.truncate().map(encode).extend(self.0.w).to_array().map(|value| (value * 255.0 + 0.5) as u8)
    }
}

impl Default for Color {
    fn default() -> Self {
        Self::WHITE
    }
}

impl From<Vec3> for Color {
    fn from(linear: Vec3) -> Self {
        Self(linear.extend(1.0))
    }
}

impl From<Vec4> for Color {
    fn from(linear: Vec4) -> Self {
        Self(linear)
    }
}

impl From<Color> for Vec3 {
    fn from(color: Color) -> Self {
        color.0.truncate()
    }
}

impl From<Color> for Vec4 {
    fn from(color: Color) -> Self {
        color.0
    }
}
