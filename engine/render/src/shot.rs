//! A camera, and where its picture goes.

use std::sync::Arc;

use vulkiln_device::Texture;
use vulkiln_scene::{Camera, Image};

use crate::Settings;

/// One camera's part of a frame. See [`Renderer::draw_shots`](crate::Renderer::draw_shots).
#[derive(Clone, Debug)]
#[must_use]
pub struct Shot<'a> {
    pub(crate) camera: Camera,
    pub(crate) settings: &'a Settings,
    pub(crate) output: Output,
    pub(crate) id: u64,
}

#[derive(Clone, Debug)]
pub(crate) enum Output {
    Whole(Texture),
    Region(Texture, [u32; 4]),
    Image(Arc<Image>),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ShotId {
    pub given: u64,
    /// How many shots before it in the frame were given the same.
    pub repeat: usize,
}

impl<'a> Shot<'a> {
    /// One that covers a target.
    pub fn new(camera: Camera, settings: &'a Settings, target: Texture) -> Self {
        Self { camera, settings, output: Output::Whole(target), id: 0 }
    }

    /// One that covers part of a target: x, y, width and height in pixels. If its settings are
    /// [transparent](Settings::transparent), what earlier shots drew there shows through.
    pub fn in_region(camera: Camera, settings: &'a Settings, target: Texture, [x, y, width, height]: [u32; 4]) -> Self {
        Self { camera, settings, output: Output::Region(target, [x, y, width.max(1), height.max(1)]), id: 0 }
    }

    /// One that draws a [rendered](Image::rendered) picture. Later shots of the frame see the result.
    pub fn to_image(camera: Camera, settings: &'a Settings, image: Arc<Image>) -> Self {
        Self { camera, settings, output: Output::Image(image), id: 0 }
    }

    /// With a number that stays the same from frame to frame, so that it keeps its shadow maps and its temporal history
    /// when other shots come and go.
    pub fn id(self, id: u64) -> Self {
        Self { id, ..self }
    }
}

impl Output {
    pub fn texture(&self) -> Option<Texture> {
        match *self {
            Self::Whole(texture) | Self::Region(texture, _) => Some(texture),
            Self::Image(_) => None,
        }
    }
}
