//! The game's time.

/// The game's time, which can be paused, scaled and set. Reloads never touch it.
#[derive(Clone, Debug)]
pub struct Clock {
    elapsed: f64,
    delta: f32,
    real_delta: f32,
    speed: f32,
    paused: bool,
    /// What has been asked for since the last update.
    nudge: Option<f32>,
    was_set: bool,
    jumped: bool,
    fixed_delta: f64,
    /// The time that has passed and that no fixed step has had yet.
    backlog: f64,
    is_stepping: bool,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            elapsed: 0.0,
            delta: 0.0,
            real_delta: 0.0,
            speed: 1.0,
            paused: false,
            nudge: None,
            was_set: false,
            jumped: false,
            fixed_delta: 1.0 / 60.0,
            backlog: 0.0,
            is_stepping: false,
        }
    }
}

impl Clock {
    /// An update is never longer than this, so that a breakpoint or a suspended laptop does not make the game leap.
    const LONGEST_STEP: f32 = 1.0;
    const FASTEST: f32 = 100.0;

    /// Seconds since the first frame. In a fixed step, up to that step's end.
    pub fn elapsed(&self) -> f64 {
        if self.is_stepping { self.elapsed - self.backlog } else { self.elapsed }
    }

    /// Seconds since the last update. In a fixed step, the length of the step.
    pub fn delta(&self) -> f32 {
        if self.is_stepping { self.fixed_delta() } else { self.delta }
    }

    /// The length of a fixed step: a sixtieth of a second by default.
    pub fn fixed_delta(&self) -> f32 {
        self.fixed_delta as f32
    }

    /// Sets how many fixed steps there are in a second, from 1 to 1000.
    pub fn set_fixed_rate(&mut self, steps_per_second: u32) {
        self.fixed_delta = 1.0 / f64::from(steps_per_second.clamp(1, 1000));
    }

    /// How far the picture is from the state before the last fixed step to the state after it, from 0 to 1. The world
    /// draws its entities there. Mix your own old and new positions by it, for what you draw yourself.
    pub fn interpolation(&self) -> f32 {
        (self.backlog / self.fixed_delta).clamp(0.0, 1.0) as f32
    }

    /// Seconds since the last update, regardless of pause and speed.
    pub fn real_delta(&self) -> f32 {
        self.real_delta
    }

    /// Whether time stands still.
    pub fn is_paused(&self) -> bool {
        self.paused
    }

    /// Whether the time was [set](Clock::set_elapsed) between the last update and this one, as by the inspector.
    pub fn has_jumped(&self) -> bool {
        self.jumped
    }

    /// How fast time runs; 1 is real time.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Stops or resumes time.
    pub fn set_paused(&mut self, paused: bool) {
        self.paused = paused;
    }

    /// Makes time run faster or slower, up to 100 times. Below zero it runs backwards, with no fixed steps.
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = if speed.is_nan() { 0.0 } else { speed.clamp(-Self::FASTEST, Self::FASTEST) };
    }

    /// Jumps to a moment.
    pub fn set_elapsed(&mut self, seconds: f64) {
        (self.elapsed, self.was_set) = (seconds, true);
    }

    /// Pauses, and moves on by this much in the next update.
    pub fn nudge(&mut self, seconds: f32) {
        (self.paused, self.nudge) = (true, Some(seconds));
    }

    /// `fixed` takes the place of real time and of a pause. The update after a jump shows the very moment jumped to.
    pub(crate) fn advance(&mut self, real_seconds: f32, fixed: Option<f32>) {
        self.real_delta = if real_seconds > 0.0 { real_seconds.min(Self::LONGEST_STEP) } else { 0.0 };
        self.jumped = std::mem::take(&mut self.was_set);
        let running = if self.paused || self.jumped { 0.0 } else { self.real_delta * self.speed };
        self.delta = fixed.or(self.nudge.take()).unwrap_or(running);
        self.elapsed += f64::from(self.delta);
        if self.delta > 0.0 {
            self.backlog += f64::from(self.delta.min(Self::LONGEST_STEP * Self::FASTEST));
        }
    }

    /// Begins a fixed step, if one is due.
    pub(crate) fn begin_step(&mut self) -> bool {
        // So that updates of just a step's length, rounded to an f32, get one step each.
        self.is_stepping = self.backlog >= self.fixed_delta * (1.0 - 1e-4);
        if self.is_stepping {
            self.backlog = (self.backlog - self.fixed_delta).max(0.0);
        }
        self.is_stepping
    }

    /// Ends this update's steps. Any that are still due are never run: the game slows down rather than seizing up.
    pub(crate) fn end_steps(&mut self) {
        (self.is_stepping, self.backlog) = (false, self.backlog % self.fixed_delta);
    }
}
