//! From a canvas's units to the pixels of a window.

use glam::{Affine2, UVec2, Vec2};

use crate::CustomShader;

/// Which part of a canvas is seen. By default the origin is at the top left, and a unit is a logical pixel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Camera2d {
    /// The point in the middle of the picture. With `None`, it is the one that puts the origin at the top left before
    /// any zoom and rotation.
    pub center: Option<Vec2>,
    /// Above 1, things look larger. What is not a positive number counts as 1.
    pub zoom: f32,
    /// How far the camera is turned clockwise, in radians. The picture turns the other way.
    pub rotation: f32,
    /// How much is seen in a window of any size.
    pub fit: Fit,
    /// Users' `.post` programs, run in order on the canvas and everything beneath it.
    pub effects: Vec<CustomShader>,
}

/// How a [`Camera2d`] fills a window.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Fit {
    /// A unit is a logical pixel, so a larger window shows more.
    #[default]
    Window,
    /// Exactly this width and height is seen, as large as fits, with bars on two sides.
    Letterbox(Vec2),
    /// The same, with a whole number of pixels to a unit, unless the window is too small for one.
    WholePixels(Vec2),
    /// At least this width and height is seen, and more takes the place of the bars.
    Expand(Vec2),
}

/// A [`Camera2d`] in a window of some size. Pixels are physical ones, from the window's top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View2d {
    pixel_from_world: Affine2,
    viewport: [u32; 4],
}

impl Camera2d {
    /// The default camera.
    pub fn new() -> Self {
        Self { center: None, zoom: 1.0, rotation: 0.0, fit: Fit::Window, effects: Vec::new() }
    }

    /// Shows from the origin to this width and height in any window: [`Fit::Letterbox`].
    pub fn letterbox(size: impl Into<Vec2>) -> Self {
        Self { fit: Fit::Letterbox(size.into()), ..Self::new() }
    }

    /// The same for pixel art: [`Fit::WholePixels`].
    pub fn whole_pixels(size: impl Into<Vec2>) -> Self {
        Self { fit: Fit::WholePixels(size.into()), ..Self::new() }
    }

    /// With one more effect, after the others.
    pub fn effect(mut self, effect: impl Into<CustomShader>) -> Self {
        self.effects.push(effect.into());
        self
    }

    /// Puts a point in the middle of the picture.
    pub fn look_at(&mut self, center: impl Into<Vec2>) {
        self.center = Some(center.into());
    }

    /// What it sees in a window of this many physical pixels.
    pub fn view(&self, size: [u32; 2], scale_factor: f32) -> View2d {
        let positive = |number: f32| if number.is_normal() && number > 0.0 { number } else { 1.0 };
        let window = UVec2::from(size).max(UVec2::ONE).as_vec2();
        let (scale, design) = match self.fit {
            Fit::Letterbox(design) | Fit::WholePixels(design) | Fit::Expand(design) => {
                let design = design.map(positive);
                let most = (window / design).min_element();
                (if matches!(self.fit, Fit::WholePixels(_)) && most >= 1.0 { most.floor() } else { most }, design)
            }
            Fit::Window => (positive(scale_factor), window / positive(scale_factor)),
        };
        let has_bars = matches!(self.fit, Fit::Letterbox(_) | Fit::WholePixels(_));
        let shown = if has_bars { (design * scale).round().clamp(Vec2::ONE, window) } else { window };
        let corner = ((window - shown) / 2.0).floor();
        let center = self.center.filter(|center| center.is_finite()).unwrap_or(design / 2.0);
        let angle = if self.rotation.is_finite() { -self.rotation } else { 0.0 };
        let scale = Vec2::splat(scale * positive(self.zoom));
        let mut pixel_from_world = Affine2::from_scale_angle_translation(scale, angle, corner + shown / 2.0)
            * Affine2::from_translation(-center);
        if matches!(self.fit, Fit::WholePixels(_)) {
            // Otherwise the edges of texels could fall on the centres of pixels, and shimmer as the camera moves.
            pixel_from_world.translation = pixel_from_world.translation.round();
        }
        View2d { pixel_from_world, viewport: [corner.x, corner.y, shown.x, shown.y].map(|number| number as u32) }
    }
}

impl Default for Camera2d {
    fn default() -> Self {
        Self::new()
    }
}

impl View2d {
    /// The point of the canvas at a pixel, such as the cursor's.
    pub fn to_world(&self, pixel: impl Into<Vec2>) -> Vec2 {
        self.pixel_from_world.inverse().transform_point2(pixel.into())
    }

    /// The pixel at which a point of the canvas is seen.
    pub fn to_pixel(&self, point: impl Into<Vec2>) -> Vec2 {
        self.pixel_from_world.transform_point2(point.into())
    }

    /// [`Self::to_pixel`] as a matrix.
    #[inline]
    pub fn pixel_from_world(&self) -> Affine2 {
        self.pixel_from_world
    }

    /// The pixels between the bars: left, top, width and height.
    #[inline]
    pub fn viewport(&self) -> [u32; 4] {
        self.viewport
    }

    /// The width and height of what is seen, in the canvas's units.
    pub fn size(&self) -> Vec2 {
        UVec2::new(self.viewport[2], self.viewport[3]).as_vec2() / self.pixel_from_world.x_axis.length()
    }

    /// The least and the greatest corner of a box around all that is seen.
    pub fn bounds(&self) -> [Vec2; 2] {
        let [left, top, width, height] = self.viewport.map(|number| number as f32);
        let corners = [[left, top], [left + width, top], [left, top + height], [left + width, top + height]];
        let [a, b, c, d] = corners.map(|corner| self.to_world(corner));
        [a.min(b).min(c).min(d), a.max(b).max(c).max(d)]
    }
}
