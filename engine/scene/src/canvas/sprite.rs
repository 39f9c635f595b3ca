//! A picture, and how to draw it.

use std::sync::Arc;

use glam::{Vec2, Vec4};

use crate::{Color, CustomShader, Filter, Handle, Image};

/// A picture or a part of one, with how it is drawn. Cloning it allocates nothing. Any handle of a picture converts to
/// one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Sprite {
    /// Its sRGB picture. Until that has loaded, nothing is drawn.
    pub image: Handle<Image>,
    /// The part that is drawn: left, top, width and height in the picture's pixels, cut to it. By default, all of it.
    pub region: Option<[u32; 4]>,
    /// Its width and height on the canvas. By default, one unit for each pixel.
    pub size: Option<Vec2>,
    /// The point that is put at its position, and that it turns about: from (0, 0), its top left, to (1, 1). By default,
    /// its middle.
    pub anchor: Vec2,
    /// What its picture is multiplied by.
    pub color: Color,
    /// Higher layers go over lower ones.
    pub layer: i32,
    /// Whether its picture is mirrored from left to right.
    pub flip_x: bool,
    /// Whether its picture is mirrored from top to bottom.
    pub flip_y: bool,
    /// Smooth by default. [`Filter::Nearest`] keeps pixel art crisp.
    pub filter: Filter,
    /// How it is mixed with what is beneath it.
    pub blend: BlendMode,
    /// A `.sprite` program that colours it.
    pub shader: Option<Arc<CustomShader>>,
    /// What its shader reads as `instance`.
    pub instance: Vec4,
}

/// How something on a canvas is mixed with what is beneath it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlendMode {
    /// It covers it as far as its alpha says.
    #[default]
    Alpha,
    /// Its colour times its alpha is added, as for fire and sparks.
    Additive,
}

impl Sprite {
    /// The whole of a picture, as it is.
    pub fn new(image: impl Into<Handle<Image>>) -> Self {
        Self {
            image: image.into(),
            region: None,
            size: None,
            anchor: Vec2::splat(0.5),
            color: Color::WHITE,
            layer: 0,
            flip_x: false,
            flip_y: false,
            filter: Filter::Linear,
            blend: BlendMode::Alpha,
            shader: None,
            instance: Vec4::ZERO,
        }
    }

    /// With only this part of its picture: left, top, width and height. Nothing outside it bleeds in.
    pub fn region(self, region: [u32; 4]) -> Self {
        Self { region: Some(region), ..self }
    }

    /// With this width and height.
    pub fn size(self, size: impl Into<Vec2>) -> Self {
        Self { size: Some(size.into()), ..self }
    }

    /// With this anchor.
    pub fn anchor(self, anchor: impl Into<Vec2>) -> Self {
        Self { anchor: anchor.into(), ..self }
    }

    /// With its picture multiplied by a colour.
    pub fn color(self, color: impl Into<Color>) -> Self {
        Self { color: color.into(), ..self }
    }

    /// In this layer.
    pub fn layer(self, layer: i32) -> Self {
        Self { layer, ..self }
    }

    /// With square pixels, for pixel art.
    pub fn crisp(self) -> Self {
        Self { filter: Filter::Nearest, ..self }
    }

    /// Added to what is beneath it.
    pub fn additive(self) -> Self {
        Self { blend: BlendMode::Additive, ..self }
    }

    /// Coloured by a `.sprite` program.
    pub fn shader(self, shader: impl Into<CustomShader>) -> Self {
        Self { shader: Some(Arc::new(shader.into())), ..self }
    }

    /// Gives a uniform of its shader a value, for this sprite alone. It does nothing if it has no shader.
    pub fn set_uniform(&mut self, name: &str, value: impl Into<crate::UniformValue>) {
        if let Some(shader) = &mut self.shader {
            Arc::make_mut(shader).set(name, value);
        }
    }
}

impl<T: Into<Handle<Image>>> From<T> for Sprite {
    fn from(image: T) -> Self {
        Self::new(image)
    }
}
