//! Showing frames in a window, without ever blocking the thread that draws them.

mod chain;
mod config;
mod thread;

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use self::chain::{Chain, Image};
use self::config::Request;
use self::thread::{Mailbox, Presenter, Waker};
use crate::device::Shared;
use crate::driver::{Surface, Uses, ViewDescription, ViewKind};
use crate::error::ensure;
use crate::texture::TextureSlot;
use crate::tracking::Use;
use crate::{Device, Error, Format, Result, Texture, TextureDescription, TextureUsage};

/// The settings of a [`Swapchain`].
#[derive(Clone)]
#[must_use]
pub struct SwapchainOptions {
    request: Request,
    low_latency: bool,
    waker: Option<Waker>,
}

impl SwapchainOptions {
    /// For a window of this width and height in physical pixels, with vsync.
    pub fn new(size: [u32; 2]) -> Self {
        Self { request: Request { size, vsync: true }, low_latency: false, waker: None }
    }

    /// Whether frames wait for the display. They do anyway where nothing else is offered.
    pub fn vsync(mut self, enabled: bool) -> Self {
        self.request.vsync = enabled;
        self
    }

    /// Whether an image comes only when the GPU has finished the frame before. Then no old frame is queued ahead of a
    /// change, but the CPU and the GPU take turns.
    pub fn low_latency(mut self, enabled: bool) -> Self {
        self.low_latency = enabled;
        self
    }

    /// Called, on another thread, when [`Swapchain::next_image`] is worth asking again. It lets an event loop sleep.
    pub fn on_ready(mut self, wake: impl Fn() + Send + Sync + 'static) -> Self {
        self.waker = Some(Arc::new(wake));
        self
    }
}

/// A window's images.
///
/// Acquiring and presenting can block without limit, as on a hidden window, so a thread of the swapchain's own does
/// both. That thread also rebuilds the swapchain when the window changes.
///
/// ```no_run
/// # use vulkiln_device::*;
/// # fn frame(device: &mut Device, swapchain: &mut Swapchain) -> Result<()> {
/// if let Some(image) = swapchain.next_image(device, std::time::Duration::from_millis(4))? {
///     device.render_pass(&RenderTargets::new("sky").color(ColorTarget::clear(image, [0.2, 0.4, 0.9, 1.0])), |_| {})?;
///     swapchain.present(device)?;
/// }
/// # Ok(())
/// # }
/// ```
pub struct Swapchain {
    shared: Arc<Shared>,
    mailbox: Arc<Mailbox>,
    thread: Option<JoinHandle<Chain>>,
    format: Format,
    low_latency: bool,
    held: Option<(Texture, Image)>,
}

impl Swapchain {
    /// For drivers: a swapchain on a surface that belongs to the driver of `device`.
    #[doc(hidden)]
    pub fn new(device: &Device, surface: Box<dyn Surface>, options: SwapchainOptions) -> Result<Self> {
        let chain = Chain::new(surface, options.request)?;
        let (format, shared, mailbox) =
            (chain.format(), device.shared.clone(), Arc::new(Mailbox::new(options.request)));
        let presenter =
            Presenter { chain, mailbox: mailbox.clone(), shared: shared.clone(), waker: options.waker, last_drawn: 0 };
        let thread = std::thread::Builder::new().name("present".into()).spawn(|| presenter.run());
        let thread = thread.map_err(|error| Error::Unavailable(format!("no thread could be started: {error}")))?;
        Ok(Self { shared, mailbox, thread: Some(thread), format, low_latency: options.low_latency, held: None })
    }

    /// The format of the images, which changes only if the window stops offering it. Unless it
    /// [is sRGB](Format::is_srgb), shaders must encode what they write.
    pub fn format(&self) -> Format {
        self.format
    }

    /// Tells it the window's size in physical pixels. While that is zero there are no images.
    pub fn resize(&mut self, size: [u32; 2]) {
        self.mailbox.update(|mail| mail.request.size = size);
    }

    /// See [`SwapchainOptions::vsync`].
    pub fn set_vsync(&mut self, enabled: bool) {
        self.mailbox.update(|mail| mail.request.vsync = enabled);
    }

    /// See [`SwapchainOptions::low_latency`].
    pub fn set_low_latency(&mut self, enabled: bool) {
        self.low_latency = enabled;
    }

    /// The texture to draw the next frame into, with undefined contents; the same one until it is presented.
    ///
    /// `None` means that there was none within `timeout`: the window is hidden or has no size, or the GPU or the
    /// display is behind. Skip the drawing, and carry on with all else.
    pub fn next_image(&mut self, device: &mut Device, timeout: Duration) -> Result<Option<Texture>> {
        self.check_device(device)?;
        let started = Instant::now();
        // With this frame finished, presenting the next has nothing to wait for.
        let gate = if self.low_latency { device.frame.number - 1 } else { device.gate() };
        if !device.wait_for(gate, timeout)? {
            return self.mailbox.update(|mail| {
                mail.awaited = Some(gate);
                mail.failure.clone().map_or(Ok(None), Err)
            });
        }
        if let Some((texture, _)) = self.held {
            return Ok(Some(texture));
        }
        // One drawn image at a time waits for the thread, and one made for an older request is the thread's to drop.
        let usable = |mail: &thread::Mail| {
            mail.drawn.is_none() && mail.offered.is_some_and(|image| image.request == mail.request)
        };
        let left = timeout.saturating_sub(started.elapsed());
        let mut mail = self.mailbox.wait(left, |mail| usable(mail) || mail.failure.is_some());
        if let Some(error) = &mail.failure {
            return Err(error.clone());
        }
        let Some(image) = usable(&mail).then(|| mail.offered.take()).flatten() else { return Ok(None) };
        mail.lent = true;
        drop(mail);
        let texture = Texture(device.textures.insert(borrow(&image)));
        (self.format, self.held) = (image.config.format, Some((texture, image)));
        Ok(Some(texture))
    }

    /// Submits the frame and shows the image from [`next_image`](Self::next_image), whose handle ends here.
    pub fn present(&mut self, device: &mut Device) -> Result<()> {
        self.check_device(device)?;
        let (texture, image) = self.held.take().ok_or_else(|| Error::Misuse("there is no image to present".into()))?;
        let whole = device.texture(texture)?.whole();
        device.barrier_for(&[Use::Texture(texture, whole, Uses::PRESENT)])?;
        device.textures.remove(texture.0);
        let number = device.submit_signalling(Some(image.raw.rendered))?;
        self.mailbox.update(|mail| (mail.drawn, mail.lent) = (Some((image.index, number)), false));
        device.throttle()
    }

    fn check_device(&self, device: &Device) -> Result<()> {
        ensure!(Arc::ptr_eq(&self.shared, &device.shared), Misuse, "the swapchain belongs to another device");
        Ok(())
    }
}

fn borrow(image: &Image) -> TextureSlot {
    let (format, [width, height]) = (image.config.format, image.config.size);
    let info = TextureDescription::new("", format, width, height).usage(TextureUsage::TARGET).info;
    let mut slot = TextureSlot::new("window".into(), image.raw.texture, info);
    slot.views
        .push((ViewDescription { kind: ViewKind::D2, format, range: slot.whole(), stencil: false }, image.raw.view));
    (slot.borrowed, slot.copyable, slot.readable) = (true, image.config.copyable, image.config.readable);
    slot
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.mailbox.update(|mail| mail.closing = true);
        let Some(thread) = self.thread.take() else { return };
        let ended = |timeout| self.mailbox.wait(timeout, |mail| mail.closed).closed || thread.is_finished();
        // A thread that is stuck in the driver is left to clean up if it ever returns.
        if self.shared.wait_unless_present_hangs(ended)
            && let Ok(chain) = thread.join()
            && self.mailbox.update(|mail| mail.lent)
        {
            // The device still has a handle to an image, and perhaps work on it, so the images must outlive that.
            crate::device::lock(&self.shared.orphans).push(Box::new(chain));
        }
    }
}
