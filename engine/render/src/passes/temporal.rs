//! Temporal anti-aliasing.

use glam::{Mat4, Vec2};
use vulkiln_device::{ColorTarget, Result, Texture};

use crate::context::{Context, Effect, HDR, Target};
use crate::view::View;

/// The length of the pattern of shifts, and so the frames until a still picture is as good as it gets.
const FRAMES: u32 = 16;
/// The least share of a new frame. Less would be smoother, and slower to forget.
const LEAST_SHARE: f32 = 0.08;

#[derive(Default)]
pub(crate) struct Temporal {
    /// How many frames `history` holds.
    frames: u32,
    history: Option<Texture>,
    previous_clip_from_world: Option<Mat4>,
}

impl Temporal {
    pub fn has_converged(&self) -> bool {
        self.frames >= FRAMES
    }

    pub fn jitter(&mut self, view: &mut View) {
        let current = view.block.clip_from_world;
        let previous = self.previous_clip_from_world.replace(current).unwrap_or(current);
        let index = self.frames % FRAMES + 1;
        view.jitter(Vec2::new(halton(index, 2), halton(index, 3)) - 0.5, previous, self.frames);
    }

    pub fn run(
        &mut self,
        context: &mut Context,
        view: &View,
        source: Texture,
        [depth, motion]: [Texture; 2],
    ) -> Result<Texture> {
        let Some(pipeline) = context.effect(Effect::new("post/temporal.frag", HDR)) else { return Ok(source) };
        let even = context.target(Target::new("even history", HDR, view.size))?;
        let odd = context.target(Target::new("odd history", HDR, view.size))?;
        // After a resize, the history is a texture that no longer exists.
        let history = self.history.filter(|history| [even, odd].contains(history));
        if history.is_none() {
            self.frames = 0;
        }
        let result = if history == Some(even) { odd } else { even };
        let (linear, nearest) = (context.linear, context.nearest);
        context.fill("temporal", ColorTarget::overwrite(result), &pipeline, |pass| {
            pass.push_constants(&(1.0 / (self.frames as f32 + 1.0)).max(LEAST_SHARE));
            pass.set_data("view", &view.block);
            pass.set("source", source.sampled(nearest));
            pass.set("history", history.unwrap_or(source).sampled(linear));
            pass.set("depth_buffer", depth.sampled(nearest));
            pass.set("motion_buffer", motion.sampled(nearest));
        })?;
        (self.history, self.frames) = (Some(result), self.frames.wrapping_add(1));
        Ok(result)
    }
}

/// The digits of `index` in a base, mirrored about the point: a sequence that fills 0 to 1 evenly.
pub(crate) fn halton(mut index: u32, base: u32) -> f32 {
    let (mut value, mut digit_worth) = (0.0, 1.0);
    while index > 0 {
        digit_worth /= base as f32;
        value += digit_worth * (index % base) as f32;
        index /= base;
    }
    value
}

/// A point of a sequence that fills the cube from 0 to 1 evenly.
#[cfg(test)]
pub(crate) fn halton_point(index: u32) -> glam::Vec3 {
    [2, 3, 5].map(|base| halton(index + 1, base)).into()
}
