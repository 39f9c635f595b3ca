//! The swapchain's state machine: when to acquire, rebuild, pause and give up. It knows nothing of threads.

use std::time::Duration;

use super::config::{Request, choose};
use crate::driver::{Acquired, Presented, Surface, SwapchainConfig, SwapchainImage};
use crate::{Error, Format, Result};

/// A surface that is lost this many times with no frame shown in between is gone for good.
const MOST_LOSSES: u32 = 3;

pub(super) struct Chain {
    surface: Box<dyn Surface>,
    request: Request,
    pub config: SwapchainConfig,
    images: Vec<SwapchainImage>,
    /// Acquired but never drawn to. It is offered again, unless a rebuild comes first.
    spare: Option<u32>,
    health: Health,
    losses: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Health {
    Good,
    /// It works, and is rebuilt only if the surface now calls for another configuration.
    Doubtful,
    OutOfDate,
    Lost,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Image {
    pub index: u32,
    pub raw: SwapchainImage,
    pub config: SwapchainConfig,
    pub request: Request,
}

pub(super) enum Next {
    Image(Image),
    /// None came in time, and the call took that time.
    Timeout,
    /// There is nothing to draw to, or the surface keeps changing: ask again after a pause.
    Pause,
}

impl Chain {
    pub fn new(mut surface: Box<dyn Surface>, request: Request) -> Result<Self> {
        let config = choose(&surface.capabilities()?, request, None)?;
        let mut chain =
            Self { surface, request, config, images: Vec::new(), spare: None, health: Health::OutOfDate, losses: 0 };
        chain.rebuild(|| Ok(()))?;
        Ok(chain)
    }

    pub fn format(&self) -> Format {
        self.config.format
    }

    pub fn request(&mut self, request: Request) {
        if std::mem::replace(&mut self.request, request) != request {
            self.worsen(Health::Doubtful);
        }
    }

    /// Takes back an image that was acquired for an older request.
    pub fn take_back(&mut self, image: Image) {
        self.spare = Some(image.index);
    }

    pub fn release(&mut self) {
        self.surface.release();
    }

    fn worsen(&mut self, health: Health) {
        self.health = self.health.max(health);
    }

    /// Acquires an image, after at most one rebuild. No image may be out; `drain` waits for the work on the old ones.
    pub fn next(&mut self, timeout: Duration, drain: impl FnOnce() -> Result<()>) -> Result<Next> {
        let result = self.rebuild(drain).and_then(|()| match self.health {
            Health::Good => self.acquire(timeout),
            _ => Ok(Next::Pause),
        });
        result.or_else(|error| self.survive(error).map(|()| Next::Pause))
    }

    /// An image if one is free at once, while another is still out.
    pub fn next_early(&mut self) -> Result<Option<Image>> {
        if self.health != Health::Good {
            return Ok(None);
        }
        match self.acquire(Duration::ZERO) {
            Ok(Next::Image(image)) => Ok(Some(image)),
            Ok(_) => Ok(None),
            Err(error) => self.survive(error).map(|()| None),
        }
    }

    pub fn present(&mut self, index: u32) -> Result<()> {
        match self.surface.present(index) {
            Ok(Presented::Shown) => self.losses = 0,
            Ok(Presented::Suboptimal) => {
                self.losses = 0;
                self.worsen(Health::Doubtful);
            }
            Ok(Presented::OutOfDate) => self.worsen(Health::OutOfDate),
            Err(error) => return self.survive(error),
        }
        Ok(())
    }

    fn acquire(&mut self, timeout: Duration) -> Result<Next> {
        let spare = self.spare.take().map(|index| Ok(Acquired::Image { index, suboptimal: false }));
        Ok(match spare.unwrap_or_else(|| self.surface.acquire(timeout))? {
            Acquired::Image { index, suboptimal } => {
                if suboptimal {
                    self.worsen(Health::Doubtful);
                }
                Next::Image(Image {
                    index,
                    raw: self.images[index as usize],
                    config: self.config,
                    request: self.request,
                })
            }
            Acquired::Timeout => Next::Timeout,
            Acquired::OutOfDate => {
                self.worsen(Health::OutOfDate);
                Next::Pause
            }
        })
    }

    fn rebuild(&mut self, drain: impl FnOnce() -> Result<()>) -> Result<()> {
        if self.health == Health::Doubtful {
            match self.wanted()? {
                None => return Ok(()),
                Some(config) => self.health = if config == self.config { Health::Good } else { Health::OutOfDate },
            }
        }
        if self.health == Health::Good {
            return Ok(());
        }
        drain()?;
        if self.health == Health::Lost {
            self.surface.recreate()?;
            self.health = Health::OutOfDate;
        }
        // Read after the wait, during which a window that is being dragged has changed again.
        let Some(config) = self.wanted()? else { return Ok(()) };
        self.spare = None;
        if let Some(images) = self.surface.configure(&config)? {
            (self.images, self.config, self.health) = (images, config, Health::Good);
        }
        Ok(())
    }

    /// What the surface calls for now, unless it has no size.
    fn wanted(&mut self) -> Result<Option<SwapchainConfig>> {
        let config = choose(&self.surface.capabilities()?, self.request, Some(self.config.format))?;
        Ok(Some(config).filter(|config| !config.size.contains(&0)))
    }

    fn survive(&mut self, error: Error) -> Result<()> {
        if error != Error::SurfaceLost || self.losses == MOST_LOSSES {
            return Err(error);
        }
        self.losses += 1;
        self.worsen(Health::Lost);
        Ok(())
    }
}
