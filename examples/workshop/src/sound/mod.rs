//! A small synthesiser. Everything is mono, 16 bits at 22.05 kHz.

pub mod effects;
pub mod flac;
pub mod music;

use std::f32::consts::TAU;

use crate::{ease, noise};

const RATE: u32 = 22_050;

#[derive(Clone, Copy)]
enum Timbre {
    Sine,
    /// A struck bar, whose overtones die first.
    Bell,
    /// Rounded, with a few harmonics.
    Pluck,
    Square,
    Saw,
    /// Noise that is dull below the note's frequency.
    Rumble,
    Hiss,
}

#[derive(Clone, Copy)]
struct Note {
    timbre: Timbre,
    /// MIDI keys, at the start and at the end: 69 is 440 Hz, and twelve make an octave.
    keys: [f32; 2],
    seconds: f32,
    volume: f32,
    attack: f32,
    /// How many times it falls by a factor of e over its length.
    decay: f32,
}

impl Timbre {
    fn note(self, key: u8, seconds: f32, volume: f32) -> Note {
        Note { timbre: self, keys: [key.into(); 2], seconds, volume, attack: 0.003, decay: 3.0 }
    }
}

impl Note {
    fn sliding_to(self, key: u8) -> Self {
        Self { keys: [self.keys[0], key.into()], ..self }
    }

    fn shaped(self, attack: f32, decay: f32) -> Self {
        Self { attack, decay, ..self }
    }

    fn samples(self) -> impl Iterator<Item = f32> {
        let (mut phase, mut filtered) = (0.0f32, [0.0; 2]);
        (0..frames(self.seconds) as u32).map(move |index| {
            let time = index as f32 / RATE as f32;
            let part = time / self.seconds;
            let hertz = 440.0 * ((self.keys[0] + (self.keys[1] - self.keys[0]) * part - 69.0) / 12.0).exp2();
            phase = (phase + hertz / RATE as f32).fract();
            // Harmonics fade out before half the sample rate, past which they would fold back out of tune.
            let partial = |number: f32| (TAU * phase * number).sin() * ease(9000.0, 3000.0, hertz * number);
            let series = |step| (1..24u8).step_by(step).map(f32::from).map(|number| partial(number) / number).sum();
            let wave = match self.timbre {
                Timbre::Sine => partial(1.0),
                Timbre::Bell => partial(1.0) + (0.25 * partial(2.0) + 0.35 * partial(4.0)) * (-time * 14.0).exp(),
                Timbre::Pluck => partial(1.0) + (0.5 * partial(2.0) + 0.25 * partial(3.0)) * (-time * 5.0).exp(),
                Timbre::Square => series(2),
                Timbre::Saw => series(1),
                Timbre::Hiss => (noise(index + 1) - noise(index)) / 2.0,
                Timbre::Rumble => {
                    let share = 1.0 - (-TAU * hertz / RATE as f32).exp();
                    filtered[0] += share * (noise(index) - filtered[0]);
                    filtered[1] += share * (filtered[0] - filtered[1]);
                    filtered[1] * 1.5 / share.sqrt()
                }
            };
            wave * self.volume * ease(0.0, self.attack, time) * (-self.decay * part).exp() * ease(1.0, 0.75, part)
        })
    }
}

/// Notes, each with the second at which it starts.
type Score = Vec<(f32, Note)>;

fn frames(seconds: f32) -> usize {
    (seconds * RATE as f32).round() as usize
}

/// What rings past the end comes in again at the start, so the result loops without a seam.
fn looped(score: &[(f32, Note)], seconds: f32, peak: f32) -> Vec<i16> {
    let length = frames(seconds);
    let mut mix = vec![0.0; length];
    for &(start, note) in score {
        for (index, sample) in (frames(start)..).zip(note.samples()) {
            mix[index % length] += sample;
        }
    }
    quantised(&mix, peak)
}

fn once(score: &[(f32, Note)], peak: f32) -> Vec<i16> {
    looped(score, score.iter().map(|(start, note)| start + note.seconds).fold(0.0, f32::max), peak)
}

fn quantised(mix: &[f32], peak: f32) -> Vec<i16> {
    let scale = peak * f32::from(i16::MAX) / mix.iter().map(|sample| sample.abs()).fold(0.0, f32::max);
    mix.iter().map(|sample| (sample * scale).round() as i16).collect()
}

pub fn wav(samples: &[i16]) -> Vec<u8> {
    let (word, size) = (u32::to_le_bytes, 2 * samples.len() as u32);
    let (pcm_mono, two_bytes_of_16_bits) = ([1, 0, 1, 0], [2, 0, 16, 0]);
    let format = [*b"fmt ", word(16), pcm_mono, word(RATE), word(2 * RATE), two_bytes_of_16_bits];
    let header = [*b"RIFF", word(36 + size), *b"WAVE"].into_iter().chain(format).chain([*b"data", word(size)]);
    header.flatten().chain(samples.iter().flat_map(|sample| sample.to_le_bytes())).collect()
}
