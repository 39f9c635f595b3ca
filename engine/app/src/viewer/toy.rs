//! A toy, and the inputs that Shadertoy would give it.

use std::path::PathBuf;

use chrono::{Datelike, Local, Timelike};
use glam::{Vec2, Vec4, Vec4Swizzles};
use vulkiln_device::Texture;
use vulkiln_render::{Toy, ToyInputs};
use vulkiln_shader::program::Channel;

use crate::{Button, Context, Input, Key, Result};

pub(super) struct ToyView {
    pub toy: Toy,
    inputs: ToyInputs,
    /// Whether the present frame number has been drawn.
    drawn: bool,
    keyboard_given: bool,
    /// The codes of the keys that the toy believes to be down.
    held: Vec<u8>,
    /// Those that went down after the last frame was drawn.
    unseen: Vec<u8>,
}

impl ToyView {
    pub fn new(path: PathBuf, channels: &[Option<Channel>]) -> Self {
        let mut toy = Toy::new(path);
        channels.iter().enumerate().for_each(|(index, channel)| toy.set_channel(index, channel.clone()));
        let keyboard_given = channels.contains(&Some(Channel::Keyboard));
        Self { toy, inputs: ToyInputs::default(), drawn: false, keyboard_given, held: Vec::new(), unseen: Vec::new() }
    }

    pub fn frame(&self) -> i32 {
        self.inputs.frame
    }

    /// If so, letters, Space and Escape are the toy's and not the viewer's.
    pub fn reads_keyboard(&self, context: &Context) -> bool {
        let mut outlines = context.pipelines.programs().iter().filter_map(|program| program.outline());
        self.keyboard_given || outlines.any(|outline| outline.channels.contains(&Some(Channel::Keyboard)))
    }

    pub fn update(&mut self, context: &mut Context) {
        let format = context.format();
        self.toy.prepare(&mut context.pipelines, format);
        let clock = &context.clock;
        if clock.has_jumped() && clock.elapsed() == 0.0 {
            self.toy.restart();
            (self.inputs.frame, self.inputs.delta, self.drawn) = (0, 0.0, false);
        } else if self.drawn && clock.delta() != 0.0 {
            (self.inputs.frame, self.inputs.delta, self.drawn) = (self.inputs.frame.wrapping_add(1), 0.0, false);
        }
        self.inputs.delta += clock.delta();
        self.inputs.mouse = follow_mouse(self.inputs.mouse, &context.input, context.size()[1] as f32);
        self.follow_keys(&context.input);
    }

    /// A key that is tapped between two frames is down for one.
    fn follow_keys(&mut self, input: &Input) {
        let down = || input.keys().filter_map(browser_code);
        let is_up = |code: &mut u8| !self.unseen.contains(code) && down().all(|other| other != *code);
        self.held.extract_if(.., is_up).for_each(|code| self.inputs.keyboard.release(code));
        for code in down() {
            if !self.held.contains(&code) {
                self.held.push(code);
                self.unseen.push(code);
                self.inputs.keyboard.press(code);
            }
        }
    }

    pub fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        self.inputs.time = context.clock.elapsed() as f32;
        if context.clock.delta() != 0.0 || self.inputs.date == Vec4::ZERO {
            self.inputs.date = date();
        }
        self.toy.draw(&mut context.device, &mut context.pipelines, &self.inputs, target)?;
        // Once it runs, a buffer that has yet to be built does not stop it.
        self.drawn |= self.toy.is_ready() || self.inputs.frame != 0;
        self.unseen.clear();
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
pub(super) fn date() -> Vec4 {
    let now = Local::now();
    let seconds = now.num_seconds_from_midnight() as f32 + now.nanosecond() as f32 * 1e-9;
    Vec4::new(now.year() as f32, now.month0() as f32, now.day() as f32, seconds)
}

/// JavaScript's `keyCode`, by which toys look keys up.
fn browser_code(key: Key) -> Option<u8> {
    use Key::*;
    // Each run of keys has consecutive codes, from the one given.
    const RUNS: [(u8, &[Key]); 13] = [
        (8, &[Backspace, Tab]),
        (13, &[Enter]),
        (16, &[ShiftLeft, ControlLeft, AltLeft]),
        (16, &[ShiftRight, ControlRight, AltRight]),
        (27, &[Escape]),
        (32, &[Space, PageUp, PageDown, End, Home, ArrowLeft, ArrowUp, ArrowRight, ArrowDown]),
        (45, &[Insert, Delete]),
        (48, &[Digit0, Digit1, Digit2, Digit3, Digit4, Digit5, Digit6, Digit7, Digit8, Digit9]),
        (65, &[A, B, C, D, E, F, G, H, I, J, K, L, M]),
        (78, &[N, O, P, Q, R, S, T, U, V, W, X, Y, Z]),
        (112, &[F1, F2, F3, F4, F5, F6, F7, F8, F9, F10, F11, F12]),
        (186, &[Semicolon, Equal, Comma, Minus, Period, Slash, Backquote]),
        (219, &[BracketLeft, Backslash, BracketRight, Quote]),
    ];
    RUNS.iter().find_map(|(first, keys)| Some(first + keys.iter().position(|&other| other == key)? as u8))
}
