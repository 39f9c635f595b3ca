//! Where the sound goes.

use std::mem;

use crate::device::{Device, Opening};
use crate::mixer::{Mixer, Recorder};

pub(crate) enum Output {
    /// Nothing has been played yet. It holds the way to open the device.
    Closed(fn() -> Result<Opening, String>),
    Opening(Opening),
    Device(Box<Device>),
    Silent,
    Offline {
        sample_rate: u32,
        recorder: Option<Box<Recorder>>,
    },
}

impl Output {
    /// Takes the next step towards an open device. It fails at most once, and is silent from then on.
    pub(crate) fn open(&mut self) -> Result<(), String> {
        *self = match mem::replace(self, Self::Silent) {
            Self::Closed(open) => Self::Opening(open()?),
            Self::Opening(thread) if thread.is_finished() => {
                Self::Device(thread.join().map_err(|_| "the sound system failed to start")??)
            }
            other => other,
        };
        Ok(())
    }

    pub(crate) fn is_opening(&self) -> bool {
        matches!(self, Self::Opening(_))
    }

    pub(crate) fn mixer(&mut self) -> Option<&mut dyn Mixer> {
        match self {
            Self::Device(device) => Some(&mut **device),
            other => other.recorder().map(|recorder| recorder as _),
        }
    }

    pub(crate) fn recorder(&mut self) -> Option<&mut Recorder> {
        if let Self::Offline { recorder, .. } = self { recorder.as_deref_mut() } else { None }
    }
}
