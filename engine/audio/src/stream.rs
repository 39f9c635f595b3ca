//! Decodes music a little ahead of the mixer, which must never wait for a file.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use kira::Frame;
use rtrb::{Consumer, Producer, RingBuffer};
use vulkiln_scene::LoadError;

use crate::Music;
use crate::decoder::{self, Decoder};
use crate::player::Link;
use crate::sound::frame_of;

/// More than a second at 48 kHz, which rides out a busy disk.
const FRAMES_AHEAD: usize = 1 << 16;

/// The decoding end of a queue of frames. Dropping it tells the player that no more will come.
pub(crate) struct Stream {
    music: Arc<Music>,
    looping: bool,
    link: Arc<Link>,
    queue: Producer<Frame>,
    decoder: Option<Decoder>,
    packet: Vec<f32>,
    /// The index of the next frame to queue, counted from the start of `packet`. It may lie far beyond it.
    next: usize,
}

impl Stream {
    pub(crate) fn new(music: Arc<Music>, start: usize, looping: bool, link: Arc<Link>) -> (Self, Consumer<Frame>) {
        let (queue, consumer) = RingBuffer::new(FRAMES_AHEAD);
        (Self { music, looping, link, queue, decoder: None, packet: Vec::new(), next: start }, consumer)
    }

    /// Keeps the queue full from a thread of its own.
    pub(crate) fn spawn(mut self) {
        let (link, music) = (Arc::clone(&self.link), Arc::clone(&self.music));
        let spawned = thread::Builder::new().name("music".into()).spawn(move || {
            while self.fill() {
                thread::sleep(Duration::from_millis(20));
            }
        });
        if let Err(error) = spawned {
            link.fault.get_or_init(|| LoadError::new(&music.path, "", error));
        }
    }

    /// Fills the queue, and returns whether there will be more to do.
    pub(crate) fn fill(&mut self) -> bool {
        self.try_fill().unwrap_or_else(|cause| {
            self.link.fault.get_or_init(|| LoadError::new(&self.music.path, "", cause));
            false
        })
    }

    fn try_fill(&mut self) -> decoder::Result<bool> {
        let mut decoder = match self.decoder.take() {
            Some(decoder) => decoder,
            None => Decoder::open(&self.music.path)?,
        };
        while !self.link.is_finished() && !self.queue.is_abandoned() {
            for samples in self.packet.chunks_exact(decoder.channels).skip(self.next) {
                if self.queue.push(frame_of(samples)).is_err() {
                    self.decoder = Some(decoder);
                    return Ok(true);
                }
                self.next += 1;
            }
            self.next -= self.packet.len() / decoder.channels;
            if !decoder.decode(&mut self.packet)? {
                if !self.looping {
                    break;
                }
                decoder = decoder.rewound()?;
                if !decoder.decode(&mut self.packet)? {
                    return Err("it holds no sound any more".into());
                }
            }
        }
        Ok(false)
    }
}
