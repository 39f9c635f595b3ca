//! Values that change over time.

use std::f64::consts::FRAC_PI_2;

/// The seconds that a change takes which should seem instant. A real jump would click.
pub(crate) const INSTANT: f32 = 0.01;

/// A value that moves to its target in a straight line.
#[derive(Clone, Copy)]
pub(crate) struct Ramp {
    pub(crate) value: f32,
    target: f32,
    seconds_left: f64,
}

impl Ramp {
    pub(crate) fn at(value: f32) -> Self {
        Self { value, target: value, seconds_left: 0.0 }
    }

    /// Asking again for the same target does not start the time again, so a game can ask in every frame.
    pub(crate) fn aim(&mut self, target: f32, seconds: f32) {
        if seconds == 0.0 {
            *self = Self::at(target);
        } else if target != self.target {
            (self.target, self.seconds_left) = (target, seconds.into());
        }
    }

    pub(crate) fn advance(&mut self, seconds: f64) {
        if seconds >= self.seconds_left {
            *self = Self::at(self.target);
        } else {
            self.value += (self.target - self.value) * (seconds / self.seconds_left) as f32;
            self.seconds_left -= seconds;
        }
    }
}

/// Fades a sound in at its start and out at its stop.
#[derive(Clone, Copy)]
pub(crate) struct Fade {
    level: f64,
    per_second: f64,
    stopping: bool,
}

impl Fade {
    pub(crate) fn starting(seconds: f32) -> Self {
        let (level, per_second) = if seconds > 0.0 { (0.0, 1.0 / f64::from(seconds)) } else { (1.0, 0.0) };
        Self { level, per_second, stopping: false }
    }

    /// A later stop can only hurry an earlier one.
    pub(crate) fn stop(&mut self, seconds: f32) {
        self.per_second = self.per_second.min(-self.level / f64::from(seconds.max(INSTANT)));
        self.stopping = true;
    }

    pub(crate) fn advance(&mut self, seconds: f64) {
        self.level = (self.level + self.per_second * seconds).clamp(0.0, 1.0);
    }

    pub(crate) fn is_stopping(&self) -> bool {
        self.stopping
    }

    pub(crate) fn is_over(&self) -> bool {
        self.stopping && self.level == 0.0
    }

    /// A quarter of a sine, so that the power stays even through a crossfade.
    pub(crate) fn gain(&self) -> f32 {
        if self.level == 1.0 { 1.0 } else { (self.level * FRAC_PI_2).sin() as f32 }
    }
}
