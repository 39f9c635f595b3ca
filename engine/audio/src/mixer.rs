//! kira's mixer, playing to a device or into memory.

use std::collections::VecDeque;
use std::convert::Infallible;

use kira::backend::{Backend, Renderer};
use kira::track::MainTrackBuilder;
use kira::{AudioManager, AudioManagerSettings};

use crate::limiter::Limiter;
use crate::player::Player;
use crate::stream::Stream;
use crate::voices::MOST_HEARD;

const BLOCK_FRAMES: usize = 128;
const RECORDED_SECONDS: usize = 60;

/// Something that can make a sound heard.
pub(crate) trait Mixer {
    /// Returns whether there was room for it.
    fn start(&mut self, player: Player, stream: Option<Stream>) -> bool;
}

pub(crate) fn manager<B: Backend>(backend_settings: B::Settings) -> Result<AudioManager<B>, B::Error> {
    // A player that has lost its voice still needs a place while it fades.
    let main_track = MainTrackBuilder::new().sound_capacity(4 * MOST_HEARD);
    AudioManager::new(AudioManagerSettings {
        capacities: Default::default(),
        main_track_builder: main_track.with_built_effect(Box::new(Limiter::default())),
        internal_buffer_size: BLOCK_FRAMES,
        backend_settings,
    })
}

/// A backend that only keeps the renderer, for its owner to call.
struct ByHand(Option<Renderer>);

impl Backend for ByHand {
    type Settings = u32;
    type Error = Infallible;

    fn setup(sample_rate: u32, _: usize) -> Result<(Self, u32), Infallible> {
        Ok((Self(None), sample_rate))
    }

    fn start(&mut self, renderer: Renderer) -> Result<(), Infallible> {
        self.0 = Some(renderer);
        Ok(())
    }
}

/// Mixes into memory, on the caller's thread.
pub(crate) struct Recorder {
    manager: AudioManager<ByHand>,
    sample_rate: u32,
    streams: Vec<Stream>,
    /// The part of a frame by which the recording is behind the clock.
    owed: f64,
    frames: VecDeque<[f32; 2]>,
}

impl Recorder {
    pub(crate) fn new(sample_rate: u32) -> Self {
        let Ok(manager) = manager(sample_rate);
        Self { manager, sample_rate, streams: Vec::new(), owed: 0.0, frames: VecDeque::new() }
    }

    pub(crate) fn mix(&mut self, seconds: f64) {
        let Some(renderer) = &mut self.manager.backend_mut().0 else { return };
        self.owed += seconds * f64::from(self.sample_rate);
        let count = self.owed.round() as usize;
        self.owed -= count as f64;
        let mut block = [[0.0; 2]; BLOCK_FRAMES];
        for start in (0..count).step_by(BLOCK_FRAMES) {
            let block = &mut block[..BLOCK_FRAMES.min(count - start)];
            self.streams.retain_mut(Stream::fill);
            renderer.on_start_processing();
            renderer.process(block.as_flattened_mut(), 2);
            let excess = (self.frames.len() + block.len()).saturating_sub(RECORDED_SECONDS * self.sample_rate as usize);
            self.frames.drain(..excess);
            self.frames.extend(&*block);
        }
    }

    pub(crate) fn take(&mut self) -> Vec<[f32; 2]> {
        std::mem::take(&mut self.frames).into()
    }
}

impl Mixer for Recorder {
    fn start(&mut self, player: Player, stream: Option<Stream>) -> bool {
        self.streams.extend(stream);
        self.manager.play(player).is_ok()
    }
}
