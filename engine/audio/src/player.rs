//! One sound as the mixer plays it. This runs on the device's thread, so it never locks or allocates.
//!
//! kira's own players would not do: they decode streams on threads that a test cannot step, and fade in decibels, which
//! leaves a hole in a crossfade.

use std::convert::Infallible;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, OnceLock};

use kira::info::Info;
use kira::sound::SoundData;
use kira::{Frame, interpolate_frame};
use rtrb::Consumer;
use vulkiln_scene::LoadError;

use crate::Sound;
use crate::ramps::{Fade, INSTANT, Ramp};

/// How a sound should be heard just now.
#[derive(Clone, Copy, Default)]
pub(crate) struct Levels {
    /// Left and right. They are zero in a pause.
    pub(crate) gains: [f32; 2],
    pub(crate) pitch: f32,
    pub(crate) paused: bool,
    pub(crate) mono: bool,
}

/// What the game's thread and a player share.
#[derive(Default)]
pub(crate) struct Link {
    gains: [AtomicU32; 2],
    pitch: AtomicU32,
    paused: AtomicBool,
    mono: AtomicBool,
    /// The seconds of a fade-out that the player has not seen yet, or zero.
    stop: AtomicU32,
    finished: AtomicBool,
    pub(crate) fault: OnceLock<LoadError>,
}

impl Link {
    pub(crate) fn set(&self, levels: Levels) {
        self.gains[0].store(levels.gains[0].to_bits(), Ordering::Relaxed);
        self.gains[1].store(levels.gains[1].to_bits(), Ordering::Relaxed);
        self.pitch.store(levels.pitch.to_bits(), Ordering::Relaxed);
        self.paused.store(levels.paused, Ordering::Relaxed);
        self.mono.store(levels.mono, Ordering::Relaxed);
    }

    fn levels(&self) -> Levels {
        let read = |bits: &AtomicU32| f32::from_bits(bits.load(Ordering::Relaxed));
        Levels {
            gains: self.gains.each_ref().map(read),
            pitch: read(&self.pitch),
            paused: self.paused.load(Ordering::Relaxed),
            mono: self.mono.load(Ordering::Relaxed),
        }
    }

    pub(crate) fn stop(&self, seconds: f32) {
        // Positive floats are ordered as their bits are.
        let bits = seconds.max(INSTANT).to_bits();
        let is_sooner = |old| (old == 0 || bits < old).then_some(bits);
        self.stop.fetch_update(Ordering::Relaxed, Ordering::Relaxed, is_sooner).ok();
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.finished.load(Ordering::Acquire)
    }
}

/// Where a player gets its frames.
pub(crate) enum Source {
    Whole { sound: Arc<Sound>, next: usize, looping: bool },
    Streamed(Consumer<Frame>),
}

enum Next {
    Frame(Frame),
    NotYet,
    End,
}

impl Source {
    fn next(&mut self) -> Next {
        match self {
            Self::Whole { sound, next, looping } => {
                if *looping && sound.frame(*next).is_none() {
                    *next = 0;
                }
                *next += 1;
                sound.frame(*next - 1).map_or(Next::End, Next::Frame)
            }
            Self::Streamed(queue) => match queue.pop() {
                Ok(frame) => Next::Frame(frame),
                // The decoder may have queued its last frames since the first look.
                Err(_) if queue.is_abandoned() => queue.pop().map_or(Next::End, Next::Frame),
                Err(_) => Next::NotYet,
            },
        }
    }
}

pub(crate) struct Player {
    source: Source,
    sample_rate: f64,
    link: Arc<Link>,
    fade: Fade,
    gains: [Ramp; 2],
    /// The frames around the place being played, which is `fraction` past the second of them.
    window: [Frame; 4],
    fraction: f64,
    frames_past_end: u32,
}

impl Player {
    /// One that joins a sound `midway` eases in. Otherwise the sound keeps its attack.
    pub(crate) fn new(source: Source, sample_rate: u32, link: Arc<Link>, fade: Fade, midway: bool) -> Self {
        let gains = link.levels().gains.map(|gain| Ramp::at(if midway { 0.0 } else { gain }));
        let (window, sample_rate) = ([Frame::ZERO; 4], sample_rate.into());
        Self { source, sample_rate, link, fade, gains, window, fraction: 3.0, frames_past_end: 0 }
    }

    /// The frame at the present place, unless the decoder has fallen behind.
    fn resample(&mut self, step: f64) -> Option<Frame> {
        while self.fraction >= 1.0 {
            let frame = match self.source.next() {
                Next::Frame(frame) => frame,
                Next::NotYet => return None,
                Next::End => {
                    self.frames_past_end += 1;
                    Frame::ZERO
                }
            };
            self.window = [self.window[1], self.window[2], self.window[3], frame];
            self.fraction -= 1.0;
        }
        let [before, at, after, last] = self.window;
        let frame = interpolate_frame(before, at, after, last, self.fraction as f32);
        self.fraction += step;
        Some(frame)
    }
}

impl kira::sound::Sound for Player {
    fn process(&mut self, out: &mut [Frame], seconds: f64, _: &Info) {
        out.fill(Frame::ZERO);
        let levels = self.link.levels();
        if let bits @ 1.. = self.link.stop.swap(0, Ordering::Relaxed) {
            self.fade.stop(f32::from_bits(bits));
        }
        for (ramp, gain) in self.gains.iter_mut().zip(levels.gains) {
            ramp.aim(gain, INSTANT);
        }
        let step = self.sample_rate * f64::from(levels.pitch) * seconds;
        for out in out {
            let held = levels.paused && self.gains.iter().all(|gain| gain.value == 0.0);
            if self.fade.is_over() || self.frames_past_end >= 4 || (held && self.fade.is_stopping()) {
                self.link.finished.store(true, Ordering::Release);
                return;
            }
            if held {
                return;
            }
            let frame = self.resample(step).unwrap_or_default() * self.fade.gain();
            let frame = if levels.mono { frame.as_mono() } else { frame };
            *out = Frame::new(frame.left * self.gains[0].value, frame.right * self.gains[1].value);
            self.gains.iter_mut().for_each(|gain| gain.advance(seconds));
            self.fade.advance(seconds);
        }
    }

    fn finished(&self) -> bool {
        self.link.is_finished()
    }
}

impl SoundData for Player {
    type Error = Infallible;
    type Handle = ();

    fn into_sound(self) -> Result<(Box<dyn kira::sound::Sound>, ()), Infallible> {
        Ok((Box::new(self), ()))
    }
}
