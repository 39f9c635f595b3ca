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
    step: Option<f32>,
    was_set: bool,
    jumped: bool,
}

impl Default for Clock {
    fn default() -> Self {
        Self {
            elapsed: 0.0,
            delta: 0.0,
            real_delta: 0.0,
            speed: 1.0,
            paused: false,
            step: None,
            was_set: false,
            jumped: false,
        }
    }
}

impl Clock {
    /// A step is never longer than this, so that a breakpoint or a suspended laptop does not make the game leap.
    const LONGEST_STEP: f32 = 1.0;

    /// Seconds since the first frame.
    pub fn elapsed(&self) -> f64 {
        self.elapsed
    }

    /// Seconds since the last update.
    pub fn delta(&self) -> f32 {
        self.delta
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

    /// Makes time run faster or slower.
    pub fn set_speed(&mut self, speed: f32) {
        self.speed = speed;
    }

    /// Jumps to a moment.
    pub fn set_elapsed(&mut self, seconds: f64) {
        (self.elapsed, self.was_set) = (seconds, true);
    }

    /// Pauses, and moves on by this much in the next update.
    pub fn step(&mut self, seconds: f32) {
        (self.paused, self.step) = (true, Some(seconds));
    }

    /// `fixed` takes the place of real time and of a pause. The update after a jump shows the very moment jumped to.
    pub(crate) fn advance(&mut self, real_seconds: f32, fixed: Option<f32>) {
        self.real_delta = real_seconds.min(Self::LONGEST_STEP);
        self.jumped = std::mem::take(&mut self.was_set);
        let running = if self.paused || self.jumped { 0.0 } else { self.real_delta * self.speed };
        self.delta = fixed.or(self.step.take()).unwrap_or(running);
        self.elapsed += f64::from(self.delta);
    }
}
