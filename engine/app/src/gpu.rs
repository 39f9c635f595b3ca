//! Which GPU a run uses, and when it is opened again after it is lost.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use vulkiln_device::{Device, Error as DeviceError};
use vulkiln_live::BuildError;
use vulkiln_vulkan::Options;

use crate::{Error, Result};

/// A GPU that is lost more often than this within that time is given up, since the game is the likely cause.
const MOST_LOSSES: usize = 2;
const REMEMBERED: Duration = Duration::from_secs(120);

/// After a reset a driver may take some seconds to offer its GPU again.
const TRIES: u32 = 10;
const PAUSE: Duration = Duration::from_millis(500);

#[derive(Clone, Default)]
pub(crate) struct GpuChoice {
    pub options: Options,
    pub stand_in: Option<Arc<dyn Fn() -> Device + Send + Sync>>,
    losses: Vec<Instant>,
}

impl GpuChoice {
    pub fn open_headless(&self) -> vulkiln_device::Result<Device> {
        self.stand_in.as_ref().map_or_else(|| vulkiln_vulkan::open(&self.options), |open| Ok(open()))
    }

    /// Closes a lost device, and has `open` open the same GPU again.
    pub fn reopen<T>(&mut self, lost: &mut Device, open: impl Fn(&Self) -> vulkiln_device::Result<T>) -> Result<T> {
        self.losses.retain(|loss| loss.elapsed() < REMEMBERED);
        self.losses.push(Instant::now());
        if self.losses.len() > MOST_LOSSES {
            return Err(after_loss("it has been lost three times within two minutes"));
        }
        lost.close();
        self.options = self.options.clone().gpu(&lost.capabilities().gpu.name);
        let mut outcome = open(self);
        for _ in 1..TRIES {
            outcome = outcome.or_else(|_| {
                std::thread::sleep(PAUSE);
                open(self)
            });
        }
        outcome.map_err(|error| after_loss(format_args!("it cannot be opened again: {error}")))
    }
}

impl fmt::Debug for GpuChoice {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.options.fmt(formatter)
    }
}

pub(crate) fn is_loss(error: &Error) -> bool {
    matches!(error.downcast_ref(), Some(DeviceError::DeviceLost))
        || matches!(error.downcast_ref(), Some(BuildError::Device { cause: DeviceError::DeviceLost, .. }))
}

pub(crate) fn after_loss(why: impl fmt::Display) -> Error {
    Error::new(format!("{}; the run cannot go on, since {why}", DeviceError::DeviceLost))
}
