//! What a canvas holds, as the renderer reads it. It is no part of the API that games can rely on.
#![allow(missing_docs, reason = "only the renderer reads it")]

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4};

use super::BlendMode;
pub use super::text::{Bitmap, Glyph, Layout, Texts};
use crate::{Color, CustomShader, Filter, Handle, HandleId, Image};

/// How many of the latest shaders a new one is compared with. Only neighbours share a draw, so more would gain little.
const SHADERS_SEARCHED: usize = 32;

#[derive(Default)]
pub struct List {
    pub items: Vec<Item>,
    /// Each picture once.
    pub pictures: Vec<Handle<Image>>,
    pub shaders: Vec<Arc<CustomShader>>,
    pub points: Vec<Vec2>,
    pub texts: Texts,
    picture_indices: HashMap<HandleId, u32>,
    latest_picture: u32,
    /// Those of the last frame, so that a shader given by reference is not copied in each one.
    former_shaders: Vec<Arc<CustomShader>>,
}

pub struct Item {
    pub form: Form,
    /// Where its own X and Y axes point.
    pub axes: [Vec2; 2],
    pub position: Vec2,
    /// The point of it that is at `position`, as a share of its size.
    pub anchor: Vec2,
    pub color: Color,
    pub instance: Vec4,
    pub layer: i32,
    pub blend: BlendMode,
    pub shader: Option<u32>,
}

pub enum Form {
    Picture { index: u32, region: Option<[u32; 4]>, size: Option<Vec2>, filter: Filter, flip: [bool; 2] },
    Box { size: Vec2, radius: f32, outline: Option<f32> },
    Path { points: Range<usize>, closed: bool, outline: Option<f32> },
    Text { index: usize },
}

impl Item {
    #[inline]
    pub(super) fn new(form: Form, placement: Affine2) -> Self {
        Self {
            form,
            axes: [placement.x_axis, placement.y_axis],
            position: placement.translation,
            anchor: Vec2::ZERO,
            color: Color::WHITE,
            instance: Vec4::ZERO,
            layer: 0,
            blend: BlendMode::Alpha,
            shader: None,
        }
    }

    #[inline]
    pub fn placement(&self) -> Affine2 {
        Affine2::from_cols(self.axes[0], self.axes[1], self.position)
    }
}

impl List {
    pub(super) fn clear(&mut self) {
        self.items.clear();
        self.pictures.clear();
        self.picture_indices.clear();
        self.points.clear();
        self.texts.clear();
        std::mem::swap(&mut self.shaders, &mut self.former_shaders);
        self.shaders.clear();
    }

    #[inline]
    pub(super) fn picture_index(&mut self, image: &Handle<Image>) -> u32 {
        if self.pictures.get(self.latest_picture as usize) != Some(image) {
            self.switch_picture(image);
        }
        self.latest_picture
    }

    fn switch_picture(&mut self, image: &Handle<Image>) {
        self.latest_picture = *self.picture_indices.entry(image.id()).or_insert_with(|| {
            self.pictures.push(image.clone());
            self.pictures.len() as u32 - 1
        });
    }

    pub(super) fn shader_index(&mut self, shader: &CustomShader, share: impl FnOnce() -> Arc<CustomShader>) -> u32 {
        let find = |among: &[Arc<CustomShader>]| {
            let mut latest = (0..among.len()).rev().take(SHADERS_SEARCHED);
            latest.find(|&index| std::ptr::eq(&*among[index], shader) || *among[index] == *shader)
        };
        let index = find(&self.shaders).unwrap_or_else(|| {
            let former = find(&self.former_shaders).map(|index| self.former_shaders[index].clone());
            self.shaders.push(former.unwrap_or_else(share));
            self.shaders.len() - 1
        });
        index as u32
    }
}
