//! A window as a driver sees it.

use std::time::Duration;

use super::{RawSemaphore, RawTexture, RawView};
use crate::{Format, Result};

/// A window's surface and its current swapchain. Dropping it destroys both.
pub trait Surface: Send {
    fn capabilities(&mut self) -> Result<SurfaceCapabilities>;
    /// Replaces the swapchain. All work on the old images has finished; those still acquired are given up.
    /// `None` means that the surface changed again meanwhile.
    fn configure(&mut self, config: &SwapchainConfig) -> Result<Option<Vec<SwapchainImage>>>;
    /// An image that is ready to be written to, with nothing more to wait for. May block past the timeout.
    fn acquire(&mut self, timeout: Duration) -> Result<Acquired>;
    /// Shows an image once its semaphore is signalled. May block without limit.
    fn present(&mut self, index: u32) -> Result<Presented>;
    /// Destroys the swapchain, which may block. All work on its images has finished.
    fn release(&mut self);
    /// Replaces a lost surface with a new one for the same window, with no swapchain.
    fn recreate(&mut self) -> Result<()>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SurfaceCapabilities {
    /// `[u32::MAX; 2]` where the swapchain decides the window's size.
    pub current_size: [u32; 2],
    pub min_size: [u32; 2],
    pub max_size: [u32; 2],
    pub min_images: u32,
    /// 0 means no limit.
    pub max_images: u32,
    /// Those offered in the sRGB colour space.
    pub formats: Vec<Format>,
    pub present_modes: Vec<PresentMode>,
    /// Whether images can be copied from and to.
    pub copyable: bool,
    /// Whether images can be input attachments.
    pub readable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PresentMode {
    Fifo,
    Mailbox,
    Immediate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SwapchainConfig {
    pub size: [u32; 2],
    pub images: u32,
    pub format: Format,
    pub present_mode: PresentMode,
    pub copyable: bool,
    /// Whether images can be input attachments.
    pub readable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SwapchainImage {
    pub texture: RawTexture,
    pub view: RawView,
    /// Belongs to the image, since only acquiring it again proves that its last present has finished waiting.
    pub rendered: RawSemaphore,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Acquired {
    Image { index: u32, suboptimal: bool },
    Timeout,
    OutOfDate,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presented {
    Shown,
    Suboptimal,
    OutOfDate,
}
