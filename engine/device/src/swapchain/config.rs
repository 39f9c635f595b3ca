//! Chooses a swapchain for what a surface offers.

use crate::driver::{PresentMode, SurfaceCapabilities, SwapchainConfig};
use crate::{Error, Format, Result};

/// What the application asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Request {
    /// The window's size in physical pixels.
    pub size: [u32; 2],
    pub vsync: bool,
}

/// UNORM comes first: user interfaces blend encoded values, and a shader can encode where the format does not.
const FORMATS: [Format; 7] = [
    Format::Bgra8Unorm,
    Format::Rgba8Unorm,
    Format::Bgra8Srgb,
    Format::Rgba8Srgb,
    Format::Rgb10A2Unorm,
    Format::Bgr10A2Unorm,
    Format::Rgba16Unorm,
];

/// The size is zero if there is nothing to draw to. `previous` stays if it can, since pipelines were built for it.
pub(super) fn choose(
    offer: &SurfaceCapabilities,
    request: Request,
    previous: Option<Format>,
) -> Result<SwapchainConfig> {
    let format = previous.into_iter().chain(FORMATS).find(|format| offer.formats.contains(format));
    let format =
        format.ok_or_else(|| Error::Unavailable("the window offers no colour format for sRGB pictures".into()))?;

    let size = if request.size.contains(&0) {
        [0, 0]
    } else if offer.current_size == [u32::MAX; 2] {
        std::array::from_fn(|axis| request.size[axis].max(offer.min_size[axis]).min(offer.max_size[axis]))
    } else {
        offer.current_size
    };

    // One more than the least lets an image be drawn while another waits to be shown.
    let images = (offer.min_images + 1).max(3);
    let images = if offer.max_images == 0 { images } else { images.min(offer.max_images) };

    let unsynced = [PresentMode::Immediate, PresentMode::Mailbox].into_iter();
    let present_mode = unsynced.filter(|_| !request.vsync).find(|mode| offer.present_modes.contains(mode));
    Ok(SwapchainConfig {
        size,
        images,
        format,
        present_mode: present_mode.unwrap_or(PresentMode::Fifo),
        copyable: offer.copyable,
        readable: offer.readable,
    })
}
