//! Short sounds, held whole in memory.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use kira::Frame;
use vulkiln_scene::LoadError;

use crate::decoder::{self, Decoder};
use crate::{SAMPLE_RATES, valid_sample};

const MOST_SAMPLES: u64 = (128 << 20) / size_of::<f32>() as u64;

/// A sound that is decoded whole, so that it starts at once and many can overlap. Clones share their samples.
#[derive(Clone)]
pub struct Sound {
    samples: Arc<[f32]>,
    channels: usize,
    sample_rate: u32,
}

impl Sound {
    /// Decodes a WAV, Ogg Vorbis, FLAC or MP3 file, whatever its name.
    ///
    /// # Errors
    /// If it cannot be read or decoded, or would take more than 128 MiB: nearly six minutes of stereo at 48 kHz.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        Self::decode(path).map_err(|cause| LoadError::new(path, "", cause))
    }

    fn decode(path: &Path) -> decoder::Result<Self> {
        let check_size = |samples: u64| match samples {
            ..=MOST_SAMPLES => Ok(()),
            _ => Err("decoded, it would take more than 128 MiB; load it as Music, which is streamed"),
        };
        let mut decoder = Decoder::open(path)?;
        let Decoder { channels, sample_rate, .. } = decoder;
        check_size(decoder.stated_frames.unwrap_or(0).saturating_mul(channels as u64))?;
        let (mut samples, mut packet) = (Vec::new(), Vec::new());
        while decoder.decode(&mut packet)? {
            check_size((samples.len() + packet.len()) as u64)?;
            samples.extend_from_slice(&packet);
        }
        decoder.check_length((samples.len() / channels) as u64)?;
        Ok(Self { samples: samples.into(), channels, sample_rate })
    }

    /// A mono sound from samples between -1 and 1. The rate is kept between 1 and 384 kHz.
    pub fn from_samples(sample_rate: u32, samples: impl IntoIterator<Item = f32>) -> Self {
        let sample_rate = sample_rate.clamp(*SAMPLE_RATES.start(), *SAMPLE_RATES.end());
        Self { samples: samples.into_iter().map(valid_sample).collect(), channels: 1, sample_rate }
    }

    /// Like [`Sound::from_samples`], from pairs of left and right.
    pub fn from_stereo_samples(sample_rate: u32, frames: impl IntoIterator<Item = [f32; 2]>) -> Self {
        Self { channels: 2, ..Self::from_samples(sample_rate, frames.into_iter().flatten()) }
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f32 {
        self.seconds() as f32
    }

    pub(crate) fn seconds(&self) -> f64 {
        (self.samples.len() / self.channels) as f64 / f64::from(self.sample_rate)
    }

    pub(crate) fn sample_rate(&self) -> u32 {
        self.sample_rate
    }

    pub(crate) fn frame(&self, index: usize) -> Option<Frame> {
        self.samples.get(index * self.channels..(index + 1) * self.channels).map(frame_of)
    }
}

/// From one sample or two.
pub(crate) fn frame_of(samples: &[f32]) -> Frame {
    Frame::new(samples[0], samples[samples.len() - 1])
}

impl fmt::Debug for Sound {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Sound({} s, {} channels, {} Hz)", self.duration(), self.channels, self.sample_rate)
    }
}
