//! Drawing in 2D: sprites, shapes and text, listed anew in each frame.

mod atlas;
mod camera;
mod drawn;
pub mod list;
mod sprite;
mod text;

use std::fmt::{self, Display};

use glam::{Affine2, Vec2};

pub use self::atlas::{Atlas, SpriteAnimation};
pub use self::camera::{Camera2d, Fit, View2d};
pub use self::drawn::{Drawn, DrawnShape, DrawnSprite, DrawnText};
use self::list::{Form, Item, List};
pub use self::sprite::{BlendMode, Sprite};
pub use self::text::{Align, Font, TextStyle};
use crate::Color;

/// What to draw in 2D in this frame. X points right, Y points down, and angles are clockwise, in radians.
///
/// Each call adds one thing, and returns it for options. Higher layers go over lower ones, and within a layer later
/// calls go over earlier ones. What has no area, or is at no finite place, is left out.
///
/// ```
/// # use vulkiln_scene::{Align, Canvas, Color};
/// # let (mut canvas, score) = (Canvas::new(), 3);
/// canvas.rectangle([10.0, 10.0], [200.0, 40.0]).rounded(8.0).color(Color::BLUE);
/// canvas.text(format_args!("Score: {score}"), [110.0, 16.0]).size(24.0).align(Align::Center);
/// ```
pub struct Canvas {
    /// Which part of it is seen, and the effects on the picture. It stays from frame to frame.
    pub camera: Camera2d,
    /// The colour that replaces whatever is beneath the canvas. It stays from frame to frame.
    pub background: Option<Color>,
    target_size: [u32; 2],
    scale_factor: f32,
    list: List,
}

impl Canvas {
    /// An empty canvas with the default camera and no background.
    pub fn new() -> Self {
        Self {
            camera: Camera2d::new(),
            background: None,
            target_size: [1, 1],
            scale_factor: 1.0,
            list: List::default(),
        }
    }

    /// Forgets what has been drawn, and keeps the memory. The engine calls it before each update.
    pub fn clear(&mut self) {
        self.list.clear();
    }

    /// Whether nothing has been drawn since it was cleared.
    pub fn is_empty(&self) -> bool {
        self.list.items.is_empty()
    }

    /// Tells it the size in pixels of what it is painted on, for [`Self::view`]. The engine calls it before each update.
    pub fn set_target(&mut self, size: [u32; 2], scale_factor: f32) {
        (self.target_size, self.scale_factor) = (size, scale_factor);
    }

    /// How the camera maps it to the window.
    pub fn view(&self) -> View2d {
        self.camera.view(self.target_size, self.scale_factor)
    }

    /// The width and height of what is seen, in the canvas's units.
    pub fn size(&self) -> Vec2 {
        self.view().size()
    }

    /// Draws a sprite with its anchor at a position.
    #[inline]
    pub fn sprite(&mut self, sprite: &Sprite, position: impl Into<Vec2>) -> DrawnSprite<'_> {
        self.sprite_with(sprite, Affine2::from_translation(position.into()))
    }

    /// Draws a sprite, scaled, turned and moved about its anchor by a matrix.
    #[inline]
    pub fn sprite_with(&mut self, sprite: &Sprite, placement: Affine2) -> DrawnSprite<'_> {
        let form = Form::Picture {
            index: self.list.picture_index(&sprite.image),
            region: sprite.region,
            size: sprite.size,
            filter: sprite.filter,
            flip: [sprite.flip_x, sprite.flip_y],
        };
        let item = Item {
            anchor: sprite.anchor,
            color: sprite.color,
            layer: sprite.layer,
            blend: sprite.blend,
            shader: sprite.shader.as_ref().map(|shader| self.list.shader_index(shader, || shader.clone())),
            instance: sprite.instance,
            ..Item::new(form, placement)
        };
        Drawn::new(&mut self.list, item)
    }

    /// Draws a rectangle from its top left corner.
    pub fn rectangle(&mut self, position: impl Into<Vec2>, size: impl Into<Vec2>) -> DrawnShape<'_> {
        self.rounded_box(Affine2::from_translation(position.into()), size.into(), Vec2::ZERO)
    }

    /// Draws a disc. Stretch it for an ellipse.
    pub fn circle(&mut self, center: impl Into<Vec2>, radius: f32) -> DrawnShape<'_> {
        let size = Vec2::splat(2.0 * radius.max(0.0));
        self.rounded_box(Affine2::from_translation(center.into()), size, Vec2::splat(0.5)).rounded(radius)
    }

    /// Draws a straight line. It turns and scales about its middle.
    pub fn line(&mut self, from: impl Into<Vec2>, to: impl Into<Vec2>, width: f32) -> DrawnShape<'_> {
        let (from, to) = (from.into(), to.into());
        let along = (to - from).normalize_or(Vec2::X);
        let placement = Affine2::from_cols(along, along.perp(), from.midpoint(to));
        self.rounded_box(placement, Vec2::new(from.distance(to), width.max(0.0)), Vec2::splat(0.5))
    }

    /// Draws a polygon, convex or not, whose edges do not cross. It turns and scales about the points' origin.
    pub fn polygon(&mut self, points: impl IntoIterator<Item = impl Into<Vec2>>) -> DrawnShape<'_> {
        self.path(points, true)
    }

    /// Draws a line through some points. It turns and scales about their origin.
    pub fn polyline(&mut self, points: impl IntoIterator<Item = impl Into<Vec2>>, width: f32) -> DrawnShape<'_> {
        self.path(points, false).outline(width)
    }

    /// Draws text from its top left corner. It takes a string, a number or `format_args!`.
    pub fn text(&mut self, text: impl Display, position: impl Into<Vec2>) -> DrawnText<'_> {
        let form = Form::Text { index: self.list.texts.add(text) };
        Drawn::new(&mut self.list, Item::new(form, Affine2::from_translation(position.into())))
    }

    /// The width of a text's longest line, and the height of all its lines.
    pub fn measure_text(&self, text: &str, style: &TextStyle) -> Vec2 {
        self.list.texts.measure(text, style)
    }

    /// What has been drawn, for the renderer.
    #[doc(hidden)]
    pub fn list(&self) -> &List {
        &self.list
    }

    fn rounded_box(&mut self, placement: Affine2, size: Vec2, anchor: Vec2) -> DrawnShape<'_> {
        let form = Form::Box { size, radius: 0.0, outline: None };
        Drawn::new(&mut self.list, Item { anchor, ..Item::new(form, placement) })
    }

    fn path(&mut self, points: impl IntoIterator<Item = impl Into<Vec2>>, closed: bool) -> DrawnShape<'_> {
        let start = self.list.points.len();
        self.list.points.extend(points.into_iter().map(Into::into));
        let form = Form::Path { points: start..self.list.points.len(), closed, outline: None };
        Drawn::new(&mut self.list, Item::new(form, Affine2::IDENTITY))
    }
}

impl Default for Canvas {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Canvas {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Canvas({} things)", self.list.items.len())
    }
}
