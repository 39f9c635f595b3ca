//! Sources of particles.

use std::collections::VecDeque;

use glam::Vec3;

use crate::{Color, CustomShader, UniformValue};

/// How many of the latest calls of [`Emitter::burst_at`] keep their places.
const PLACES: usize = 64;

/// A source of particles. Its node places it, and what it has emitted stays behind in the world when it moves.
///
/// The default is a spray of sparks that needs no file.
///
/// ```
/// # use vulkiln_scene::Emitter;
/// let mut sparks = Emitter::new("sparks.particles").rate(0.0).with("speed", 4.0);
/// sparks.burst(200);
/// ```
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Emitter {
    /// The `.particles` program that says what they do, or none for the built-in spray.
    pub shader: Option<CustomShader>,
    /// Particles a second. At 0 the living ones finish.
    pub rate: f32,
    /// The most that live at once, up to [`Self::MAX_CAPACITY`]. Beyond it, new ones replace the oldest. Memory is
    /// taken as it is needed.
    pub capacity: u32,
    /// The colour that a particle has when `spawn` gets it.
    pub color: Color,
    /// A running total, so that a reader misses none and repeats none however seldom or often it looks.
    burst_total: u64,
    places: VecDeque<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Place {
    /// The total before the burst.
    start: u64,
    count: u32,
    position: Vec3,
}

impl Default for Emitter {
    fn default() -> Self {
        let (capacity, color) = (Self::MAX_CAPACITY, Color::WHITE);
        Self { shader: None, rate: 100.0, capacity, color, burst_total: 0, places: VecDeque::new() }
    }
}

impl Emitter {
    /// A greater [`Self::capacity`] counts as this. It is also the default.
    pub const MAX_CAPACITY: u32 = 1 << 20;

    /// An emitter of 100 particles a second that behave as a `.particles` program says.
    pub fn new(shader: impl Into<CustomShader>) -> Self {
        Self { shader: Some(shader.into()), ..Self::default() }
    }

    /// With another [`Self::rate`].
    pub fn rate(self, rate: f32) -> Self {
        Self { rate, ..self }
    }

    /// With another [`Self::capacity`].
    pub fn capacity(self, capacity: u32) -> Self {
        Self { capacity, ..self }
    }

    /// With another [`Self::color`].
    pub fn color(self, color: impl Into<Color>) -> Self {
        Self { color: color.into(), ..self }
    }

    /// With a [burst](Self::burst) to begin with.
    pub fn with_burst(mut self, count: u32) -> Self {
        self.burst(count);
        self
    }

    /// With a value for a uniform of its program.
    pub fn with(mut self, uniform: &str, value: impl Into<UniformValue>) -> Self {
        self.set(uniform, value);
        self
    }

    /// Gives a uniform of its program a value. The built-in spray has none.
    pub fn set(&mut self, uniform: &str, value: impl Into<UniformValue>) {
        if let Some(shader) = &mut self.shader {
            shader.set(uniform, value);
        }
    }

    /// Emits this many at once, wherever the emitter is when the next frame is drawn.
    pub fn burst(&mut self, count: u32) {
        self.burst_total = self.burst_total.saturating_add(count.into());
    }

    /// Emits this many at once, as if the emitter stood at a place in the world. Of more than 64 such bursts between
    /// two frames, the earlier ones happen at the emitter.
    pub fn burst_at(&mut self, position: Vec3, count: u32) {
        if self.places.len() == PLACES {
            self.places.pop_front();
        }
        self.places.push_back(Place { start: self.burst_total, count, position });
        self.burst(count);
    }

    /// How many particles all its bursts have asked for.
    #[doc(hidden)]
    pub fn burst_total(&self) -> u64 {
        self.burst_total
    }

    /// The bursts since [`Self::burst_total`] was `seen`: each count, with its place unless that is the emitter's. A
    /// total that it has never reached was another emitter's, so then all are new.
    #[doc(hidden)]
    pub fn bursts_since(&self, seen: u64) -> impl Iterator<Item = (u64, Option<Vec3>)> {
        let seen = if seen > self.burst_total { 0 } else { seen };
        let placed = self.places.iter().filter(move |place| place.start >= seen);
        let placed = placed.map(|place| (u64::from(place.count), Some(place.position)));
        let rest = (self.burst_total - seen).saturating_sub(placed.clone().map(|(count, _)| count).sum());
        std::iter::once((rest, None)).chain(placed).filter(|&(count, _)| count > 0)
    }
}
