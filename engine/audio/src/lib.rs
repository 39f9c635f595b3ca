//! Sound effects, streamed music, positional sound and volume groups.
//!
//! [`Audio`] keeps the state of everything that plays, and a clock for each, on the game's thread. The mixer only
//! follows that state. So a game behaves the same with a sound device, without one, and in a test.

mod audio;
mod decoder;
mod device;
mod group;
mod limiter;
mod mixer;
mod music;
mod output;
mod play;
mod player;
mod ramps;
mod sound;
mod space;
mod stream;
mod voice;
mod voices;

pub use crate::audio::Audio;
pub use crate::group::Group;
pub use crate::music::Music;
pub use crate::play::Play;
pub use crate::sound::Sound;
pub use crate::voices::Playing;

/// The sample rates of files and of the offline mixer.
const SAMPLE_RATES: std::ops::RangeInclusive<u32> = 1_000..=384_000;

/// Like `clamp`, but NaN gives `fallback`: one NaN in the mixer would silence everything.
fn within(value: f32, least: f32, most: f32, fallback: f32) -> f32 {
    if value.is_nan() { fallback } else { value.clamp(least, most) }
}

fn valid_sample(sample: f32) -> f32 {
    within(sample, -16.0, 16.0, 0.0)
}

fn valid_volume(volume: f32) -> f32 {
    within(volume, 0.0, 16.0, 0.0)
}

fn valid_pitch(pitch: f32) -> f32 {
    within(pitch, 1.0 / 16.0, 16.0, 1.0)
}

fn valid_seconds(seconds: f32) -> f32 {
    within(seconds, 0.0, 600.0, 0.0)
}
