//! Makes tones, and measures them.

use std::f64::consts::TAU;
use std::fs;
use std::path::{Path, PathBuf};

use vulkiln_audio::{Audio, Play, Sound};
use vulkiln_scene::Handle;

pub const RATE: u32 = 48_000;
pub type Frames = [[f32; 2]];

/// A sine with an amplitude of a half.
pub fn sine(rate: u32, hertz: f64, seconds: f64) -> impl Iterator<Item = f32> {
    let rate = f64::from(rate);
    (0..(seconds * rate).round() as u32).map(move |index| (0.5 * (TAU * hertz * f64::from(index) / rate).sin()) as f32)
}

pub fn tone(hertz: f64, seconds: f64) -> Handle<Sound> {
    Sound::from_samples(RATE, sine(RATE, hertz, seconds)).into()
}

pub fn recording() -> Audio {
    let mut audio = Audio::offline(RATE);
    audio.record();
    audio
}

pub fn hear(audio: &mut Audio, seconds: f32) -> Vec<[f32; 2]> {
    audio.update(seconds);
    audio.take_recording()
}

pub fn hear_alone(sound: impl Into<Play>, seconds: f32) -> Vec<[f32; 2]> {
    let mut audio = recording();
    audio.play(sound);
    hear(&mut audio, seconds)
}

/// The amplitudes at one frequency once changes have settled. It takes 0.12 s.
pub fn settled(audio: &mut Audio, hertz: f64) -> [f32; 2] {
    hear(audio, 0.02);
    amplitudes(&hear(audio, 0.1), hertz)
}

/// One term of the Fourier transform, left and right.
pub fn amplitudes(frames: &Frames, hertz: f64) -> [f32; 2] {
    [0, 1].map(|side| {
        let (mut real, mut imaginary) = (0.0, 0.0);
        for (index, frame) in frames.iter().enumerate() {
            let (sin, cos) = (TAU * hertz * index as f64 / f64::from(RATE)).sin_cos();
            real += f64::from(frame[side]) * cos;
            imaginary += f64::from(frame[side]) * sin;
        }
        (2.0 * real.hypot(imaginary) / frames.len() as f64) as f32
    })
}

pub fn is_silent(frames: &Frames) -> bool {
    !frames.is_empty() && frames.iter().all(|frame| *frame == [0.0; 2])
}

#[track_caller]
pub fn assert_near(heard: [f32; 2], expected: [f32; 2]) {
    assert!((0..2).all(|side| (heard[side] - expected[side]).abs() < 0.004), "heard {heard:?}, not {expected:?}");
}

/// Compares the left side with `expected`, sample by sample.
#[track_caller]
pub fn assert_follows(frames: &Frames, expected: impl Iterator<Item = f32>, tolerance: f32) {
    let errors: Vec<f32> = frames.iter().zip(expected).map(|(frame, sample)| (frame[0] - sample).abs()).collect();
    assert_eq!(errors.len(), frames.len());
    let wrong = errors.iter().position(|error| error.is_nan() || *error > tolerance);
    assert_eq!(wrong.map(|index| (index, errors[index])), None);
}

/// A 16-bit WAV file.
pub fn wav(rate: u32, channels: u16, samples: impl Iterator<Item = f32>) -> Vec<u8> {
    let data: Vec<u8> = samples.flat_map(|sample| ((sample * 32768.0).round() as i16).to_le_bytes()).collect();
    let (size, channels) = (data.len() as u32, u32::from(channels));
    let format = [16, 1 | channels << 16, rate, rate * channels * 2, (channels * 2) | 16 << 16].map(u32::to_le_bytes);
    [b"RIFF", &(size + 36).to_le_bytes()[..], b"WAVEfmt ", format.as_flattened(), b"data", &size.to_le_bytes(), &data]
        .concat()
}

pub fn write(folder: &Path, name: &str, bytes: &[u8]) -> PathBuf {
    let path = folder.join(name);
    fs::write(&path, bytes).unwrap();
    path
}
