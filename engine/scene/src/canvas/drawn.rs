//! The options of something that has just been drawn.

use std::marker::PhantomData;
use std::sync::Arc;

use glam::{Vec2, Vec4};

use super::list::{Form, Item, List};
use super::{Align, BlendMode, Font, Sprite, TextStyle};
use crate::{Color, CustomShader, Handle};

/// The latest thing on a [`Canvas`](super::Canvas), whose options can still be set, in any order.
pub struct Drawn<'a, Kind> {
    list: &'a mut List,
    index: usize,
    kind: PhantomData<Kind>,
}

/// A sprite on a canvas.
pub type DrawnSprite<'a> = Drawn<'a, Sprite>;
/// A rectangle, circle, line or polygon on a canvas.
pub type DrawnShape<'a> = Drawn<'a, Shape>;
/// A text on a canvas.
pub type DrawnText<'a> = Drawn<'a, Text>;

pub enum Shape {}
pub enum Text {}

impl<'a, Kind> Drawn<'a, Kind> {
    #[inline]
    pub(super) fn new(list: &'a mut List, item: Item) -> Self {
        list.items.push(item);
        Self { index: list.items.len() - 1, list, kind: PhantomData }
    }

    #[inline]
    fn with(self, change: impl FnOnce(&mut Item)) -> Self {
        change(&mut self.list.items[self.index]);
        self
    }

    /// Moves its anchor, or the origin of its points, to a position.
    pub fn at(self, position: impl Into<Vec2>) -> Self {
        self.with(|item| item.position = position.into())
    }

    /// Turns it clockwise about its anchor.
    pub fn rotated(self, radians: f32) -> Self {
        let turn = Vec2::from_angle(radians);
        self.with(|item| item.axes = item.axes.map(|axis| turn.rotate(axis)))
    }

    /// Scales it about its anchor.
    pub fn scaled(self, factor: f32) -> Self {
        self.stretched([factor; 2])
    }

    /// Scales it along each of its own axes. A negative factor mirrors it about its anchor.
    pub fn stretched(self, factors: impl Into<Vec2>) -> Self {
        let factors = factors.into();
        self.with(|item| item.axes = [item.axes[0] * factors.x, item.axes[1] * factors.y])
    }

    /// Says which point of it is at its position: from (0, 0), its top left, to (1, 1). Polygons and polylines have none.
    pub fn anchor(self, anchor: impl Into<Vec2>) -> Self {
        self.with(|item| item.anchor = anchor.into())
    }

    /// Sets its colour, which is white at first. A sprite's picture is multiplied by it.
    pub fn color(self, color: impl Into<Color>) -> Self {
        self.with(|item| item.color = color.into())
    }

    /// Puts it over all lower layers. The default is 0.
    pub fn layer(self, layer: i32) -> Self {
        self.with(|item| item.layer = layer)
    }

    /// Adds its colour to what is beneath it.
    pub fn additive(self) -> Self {
        self.with(|item| item.blend = BlendMode::Additive)
    }

    /// Colours it with a `.sprite` program.
    pub fn shader(self, shader: &CustomShader) -> Self {
        let index = self.list.shader_index(shader, || Arc::new(shader.clone()));
        self.with(|item| item.shader = Some(index))
    }

    /// Sets what its shader reads as `instance`. Unlike a uniform, it does not part a batch.
    pub fn instance(self, value: impl Into<Vec4>) -> Self {
        self.with(|item| item.instance = value.into())
    }
}

impl DrawnSprite<'_> {
    /// Sets its width and height, before any scaling.
    pub fn size(self, size: impl Into<Vec2>) -> Self {
        self.with(|item| {
            if let Form::Picture { size: own, .. } = &mut item.form {
                *own = Some(size.into());
            }
        })
    }

    /// Whether its picture is mirrored from left to right. It covers the same place.
    pub fn flip_x(self, flipped: bool) -> Self {
        self.flip(0, flipped)
    }

    /// Whether its picture is mirrored from top to bottom.
    pub fn flip_y(self, flipped: bool) -> Self {
        self.flip(1, flipped)
    }

    fn flip(self, axis: usize, flipped: bool) -> Self {
        self.with(|item| {
            if let Form::Picture { flip, .. } = &mut item.form {
                flip[axis] = flipped;
            }
        })
    }
}

impl DrawnShape<'_> {
    /// Rounds the corners of a rectangle or a line, by at most half its shorter side.
    pub fn rounded(self, radius: f32) -> Self {
        self.with(|item| {
            if let Form::Box { radius: own, .. } = &mut item.form {
                *own = radius;
            }
        })
    }

    /// Draws only its edge. The line lies within a rectangle or a circle, and is centred on a polygon's edges.
    pub fn outline(self, width: f32) -> Self {
        self.with(|item| {
            if let Form::Box { outline, .. } | Form::Path { outline, .. } = &mut item.form {
                *outline = Some(width.max(0.0));
            }
        })
    }
}

impl DrawnText<'_> {
    /// Sets all of [`TextStyle`] at once.
    pub fn style(self, style: &TextStyle) -> Self {
        self.styled(|own| own.clone_from(style)).align(style.align)
    }

    /// Sets the height of the font's em square.
    pub fn size(self, size: f32) -> Self {
        self.styled(|style| style.size = size)
    }

    /// Sets its font. The default one stands in while it loads, and for characters that it lacks.
    pub fn font(self, font: &Handle<Font>) -> Self {
        self.styled(|style| style.font = Some(font.clone()))
    }

    /// Lines its lines up on its position, by their left ends, middles or right ends. It sets the anchor's X.
    pub fn align(self, align: Align) -> Self {
        self.styled(|style| style.align = align).with(|item| item.anchor.x = align.share())
    }

    /// Puts the middle of each line, and of its height, at its position.
    pub fn centered(self) -> Self {
        self.align(Align::Center).anchor([0.5; 2])
    }

    /// Breaks lines that are longer than this.
    pub fn wrap(self, width: f32) -> Self {
        self.styled(|style| style.wrap = Some(width))
    }

    /// Multiplies the font's own distance between lines.
    pub fn line_spacing(self, factor: f32) -> Self {
        self.styled(|style| style.line_spacing = factor)
    }

    /// Its width and height with the options so far, before any scaling.
    pub fn measure(&self) -> Vec2 {
        let (text, style) = self.list.texts.latest();
        self.list.texts.measure(text, style)
    }

    fn styled(self, change: impl FnOnce(&mut TextStyle)) -> Self {
        change(self.list.texts.latest_style());
        self
    }
}
