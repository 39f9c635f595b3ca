//! The state of one gamepad.

use glam::Vec2;

use super::Pad;

/// A stick at rest is this near its centre, and a trigger this near its stop.
const STICK_DEAD_ZONE: f32 = 0.15;
const TRIGGER_DEAD_ZONE: f32 = 0.05;

/// An analogue control goes down at the one and comes up at the other, so that a trembling finger is one press.
const PRESS_AT: f32 = 0.5;
const RELEASE_AT: f32 = 0.4;

/// A stick of a gamepad.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Stick {
    Left,
    Right,
}

impl Stick {
    /// Left, right, down and up.
    pub(super) fn directions(self) -> [Pad; 4] {
        match self {
            Stick::Left => [Pad::LeftStickLeft, Pad::LeftStickRight, Pad::LeftStickDown, Pad::LeftStickUp],
            Stick::Right => [Pad::RightStickLeft, Pad::RightStickRight, Pad::RightStickDown, Pad::RightStickUp],
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Gamepad {
    pub name: String,
    pub values: [f32; Pad::ALL.len()],
    pub down: [bool; Pad::ALL.len()],
}

impl Gamepad {
    pub fn push(&mut self, pad: Pad, amount: f32) {
        self.set(pad, beyond(TRIGGER_DEAD_ZONE, amount));
    }

    /// The dead zone is round, so that it bends no direction towards an axis.
    pub fn tilt(&mut self, stick: Stick, position: Vec2) {
        let Vec2 { x, y } = position.normalize_or_zero() * beyond(STICK_DEAD_ZONE, position.length());
        for (pad, value) in stick.directions().into_iter().zip([-x, x, -y, y]) {
            self.set(pad, value.max(0.0));
        }
    }

    fn set(&mut self, pad: Pad, value: f32) {
        let down = &mut self.down[pad as usize];
        *down = value >= if *down { RELEASE_AT } else { PRESS_AT };
        self.values[pad as usize] = value;
    }
}

/// From 0 at the edge of the dead zone to 1 at the end of the travel.
fn beyond(dead_zone: f32, amount: f32) -> f32 {
    if amount > dead_zone { ((amount - dead_zone) / (1.0 - dead_zone)).min(1.0) } else { 0.0 }
}
