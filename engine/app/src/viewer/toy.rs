//! A toy, and the inputs that Shadertoy would give it.

use std::path::PathBuf;

use chrono::{Datelike, Local, Timelike};
use glam::{Vec2, Vec4, Vec4Swizzles};
use vulkiln_device::Texture;
use vulkiln_render::{Toy, ToyInputs};

use crate::{Button, Context, Input, Result};

pub(super) struct ToyView {
    toy: Toy,
    inputs: ToyInputs,
    /// Whether the present frame number has been drawn.
    drawn: bool,
}

impl ToyView {
    pub fn new(path: PathBuf) -> Self {
        Self { toy: Toy::new(path), inputs: ToyInputs::default(), drawn: false }
    }

    pub fn update(&mut self, context: &mut Context) {
        let format = context.format();
        self.toy.prepare(&mut context.pipelines, format);
        if context.clock.has_jumped() && context.clock.elapsed() == 0.0 {
            (self.inputs.frame, self.drawn) = (0, false);
        } else if self.drawn && (context.clock.delta() != 0.0 || context.clock.has_jumped()) {
            (self.inputs.frame, self.inputs.delta, self.drawn) = (self.inputs.frame.wrapping_add(1), 0.0, false);
        }
        self.inputs.delta += context.clock.delta();
        self.inputs.mouse = follow_mouse(self.inputs.mouse, &context.input, context.size()[1] as f32);
    }

    pub fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        self.inputs.time = context.clock.elapsed() as f32;
        if !context.clock.is_paused() || self.inputs.date == Vec4::ZERO {
            self.inputs.date = date();
        }
        self.toy.draw(&mut context.device, &mut context.pipelines, &self.inputs, target)?;
        self.drawn |= self.toy.is_ready();
        self.inputs.mouse.w = -self.inputs.mouse.w.abs();
        Ok(())
    }
}

/// `iMouse`, from the bottom left: `xy` is where the pointer last was with the button down, and `zw` where that press
/// began. `z` is negative once the button is up, and `w` after the press's first frame.
fn follow_mouse(mouse: Vec4, input: &Input, height: f32) -> Vec4 {
    let Some(stroke) = input.stroke().filter(|_| input.was_down(Button::Left)) else {
        return mouse.with_z(-mouse.z.abs());
    };
    let [start, end] = stroke.map(|point| Vec2::new(point.x, height - point.y).floor());
    (end, if input.pressed(Button::Left) { start } else { mouse.zw() }).into()
}

/// `iDate`: the year, the month from 0, the day from 1, and the seconds since midnight.
fn date() -> Vec4 {
    let now = Local::now();
    let seconds = now.num_seconds_from_midnight() as f32 + now.nanosecond() as f32 * 1e-9;
    Vec4::new(now.year() as f32, now.month0() as f32, now.day() as f32, seconds)
}
