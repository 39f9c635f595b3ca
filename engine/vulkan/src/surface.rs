//! A window's surface and swapchain. When to rebuild them is the device's decision.

use std::ffi::c_void;
use std::num::NonZeroU32;
use std::ptr::NonNull;
use std::sync::Arc;
use std::time::Duration;

use ash::khr;
use ash::vk::{self, Handle};
use raw_window_handle::{
    HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle, XcbDisplayHandle, XcbWindowHandle,
};
use vulkiln_device::driver::*;
use vulkiln_device::{Error, Features, Format, Result};

use crate::context::Context;
use crate::convert::{self, Check};
use crate::instance::Instance;

pub(crate) trait Window: HasWindowHandle + HasDisplayHandle + Send + Sync {}
impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> Window for T {}

pub(crate) fn handles(window: &dyn Window) -> Result<(RawDisplayHandle, RawWindowHandle)> {
    let both = window.display_handle().and_then(|display| Ok((display.as_raw(), window.window_handle()?.as_raw())));
    let both = both.map_err(|error| Error::Unavailable(format!("the window cannot be drawn to: {error}")))?;
    Ok(through_xcb(both).unwrap_or(both))
}

/// An Xlib window as XCB knows it. Every driver for X11 has XCB surfaces, but SwiftShader has no Xlib ones.
fn through_xcb(handles: (RawDisplayHandle, RawWindowHandle)) -> Option<(RawDisplayHandle, RawWindowHandle)> {
    type GetConnection = unsafe extern "C" fn(*mut c_void) -> *mut c_void;
    let (RawDisplayHandle::Xlib(display), RawWindowHandle::Xlib(window)) = handles else { return None };
    // SAFETY: the system's library is trusted, the function has this signature, and the display is open. The connection
    // belongs to the display, and so outlives the library.
    let connection = unsafe {
        let library = libloading::Library::new("libX11-xcb.so.1").ok()?;
        library.get::<GetConnection>(b"XGetXCBConnection\0").ok()?(display.display?.as_ptr())
    };
    let display = XcbDisplayHandle::new(Some(NonNull::new(connection)?), display.screen);
    let window = XcbWindowHandle::new(NonZeroU32::new(window.window.try_into().ok()?)?);
    Some((display.into(), window.into()))
}

pub(crate) struct WindowSurface {
    raw: vk::SurfaceKHR,
    functions: khr::surface::Instance,
    instance: Arc<Instance>,
    /// Held so that it outlives the surface.
    window: Arc<dyn Window>,
}

impl WindowSurface {
    pub fn new(instance: Arc<Instance>, window: Arc<dyn Window>) -> Result<Self> {
        let functions = khr::surface::Instance::new(&instance.entry, &instance.raw);
        let mut surface = Self { raw: vk::SurfaceKHR::null(), functions, instance, window };
        surface.replace()?;
        Ok(surface)
    }

    /// The old surface must have no swapchain.
    fn replace(&mut self) -> Result<()> {
        let (display, window) = handles(&*self.window)?;
        // SAFETY: the handles stay valid while we hold the window, and the instance has their extensions.
        unsafe {
            self.functions.destroy_surface(std::mem::take(&mut self.raw), None);
            self.raw =
                ash_window::create_surface(&self.instance.entry, &self.instance.raw, display, window, None).check()?;
        }
        Ok(())
    }

    pub fn is_supported(&self, device: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: the device is this instance's, and has this family.
        unsafe { self.functions.get_physical_device_surface_support(device, family, self.raw) }.unwrap_or(false)
    }
}

impl Drop for WindowSurface {
    fn drop(&mut self) {
        // SAFETY: its swapchain's owner holds it, and has destroyed that.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}

pub(crate) struct VulkanSurface {
    functions: khr::swapchain::Device,
    swapchain: vk::SwapchainKHR,
    images: Vec<SwapchainImage>,
    /// Waiting for this on the presenting thread spares submissions a semaphore, and lets an image be given up.
    acquired: vk::Fence,
    /// An image whose fence has not been signalled yet.
    pending: Option<Acquired>,
    /// As last read, so that a swapchain is made for the very answer that its configuration was chosen from.
    offer: vk::SurfaceCapabilitiesKHR,
    surface: WindowSurface,
    context: Arc<Context>,
}

const PRESENT_MODES: [(PresentMode, vk::PresentModeKHR); 3] = [
    (PresentMode::Fifo, vk::PresentModeKHR::FIFO),
    (PresentMode::Mailbox, vk::PresentModeKHR::MAILBOX),
    (PresentMode::Immediate, vk::PresentModeKHR::IMMEDIATE),
];

const COPYABLE: vk::ImageUsageFlags = vk::ImageUsageFlags::from_raw(
    vk::ImageUsageFlags::TRANSFER_SRC.as_raw() | vk::ImageUsageFlags::TRANSFER_DST.as_raw(),
);

impl VulkanSurface {
    pub fn new(context: Arc<Context>, surface: WindowSurface) -> Result<Self> {
        Ok(Self {
            functions: khr::swapchain::Device::new(&context.instance.raw, &context.device),
            swapchain: vk::SwapchainKHR::null(),
            images: Vec::new(),
            // SAFETY: the call has no preconditions.
            acquired: unsafe { context.device.create_fence(&vk::FenceCreateInfo::default(), None) }.check()?,
            pending: None,
            offer: vk::SurfaceCapabilitiesKHR::default(),
            surface,
            context,
        })
    }

    /// Waits for the pending image, if there is one.
    fn settle(&mut self, nanoseconds: u64) -> Result<Acquired> {
        let Some(image) = self.pending else { return Ok(Acquired::Timeout) };
        // SAFETY: the acquire will signal the fence, which is reset only after that.
        unsafe {
            match self.context.device.wait_for_fences(&[self.acquired], true, nanoseconds) {
                Err(vk::Result::TIMEOUT) => return Ok(Acquired::Timeout),
                other => other.check()?,
            }
            self.pending = None;
            self.context.device.reset_fences(&[self.acquired]).check()?;
        }
        Ok(image)
    }

    /// Destroys the views and semaphores, once no present waits on those.
    fn release_images(&mut self) {
        let _ = self.settle(u64::MAX);
        if self.images.is_empty() {
            return;
        }
        let device = &self.context.device;
        // SAFETY: the queue is lent to us. An error means a lost device, which runs nothing more either.
        let _ = self.context.queues.with_present_queue(device, |queue| unsafe { device.queue_wait_idle(queue) });
        for image in self.images.drain(..) {
            self.context.destroy_view(Handle::from_raw(image.view.0));
            // SAFETY: by the device's contract its signal has happened, and so has any present's wait.
            unsafe { device.destroy_semaphore(Handle::from_raw(image.rendered.0), None) };
        }
    }

    fn adopt_images(&mut self, format: Format) -> Result<()> {
        let range = Subresources { first_mip: 0, mips: 1, first_layer: 0, layers: 1 };
        let description = ViewDescription { kind: ViewKind::D2, format, range, stencil: false };
        // SAFETY: the swapchain is alive.
        for image in unsafe { self.functions.get_swapchain_images(self.swapchain) }.check()? {
            self.context.name(image, "window");
            let view = self.context.create_view("window", image, &description)?;
            // SAFETY: the call has no preconditions.
            let semaphore = unsafe { self.context.device.create_semaphore(&vk::SemaphoreCreateInfo::default(), None) };
            let rendered = RawSemaphore(semaphore.check().inspect_err(|_| self.context.destroy_view(view))?.as_raw());
            self.images.push(SwapchainImage {
                texture: RawTexture(image.as_raw()),
                view: RawView(view.as_raw()),
                rendered,
            });
        }
        Ok(())
    }

    fn swapchain_info(&self, config: &SwapchainConfig) -> vk::SwapchainCreateInfoKHR<'_> {
        use vk::{CompositeAlphaFlagsKHR as Alpha, SurfaceTransformFlagsKHR as Transform};
        let alphas = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED, Alpha::POST_MULTIPLIED];
        let alpha = alphas.into_iter().find(|&alpha| self.offer.supported_composite_alpha.contains(alpha));
        let upright = self.offer.supported_transforms.contains(Transform::IDENTITY);
        let mode = PRESENT_MODES.iter().find(|row| row.0 == config.present_mode);
        let copies = if config.copyable { COPYABLE } else { vk::ImageUsageFlags::empty() };
        let reads = if config.readable { vk::ImageUsageFlags::INPUT_ATTACHMENT } else { vk::ImageUsageFlags::empty() };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.raw)
            .min_image_count(config.images)
            .image_format(convert::format(config.format))
            .image_color_space(vk::ColorSpaceKHR::SRGB_NONLINEAR)
            .image_extent(vk::Extent2D { width: config.size[0], height: config.size[1] })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT | copies | reads)
            .pre_transform(if upright { Transform::IDENTITY } else { self.offer.current_transform })
            .composite_alpha(alpha.unwrap_or(Alpha::OPAQUE))
            .present_mode(mode.map_or(vk::PresentModeKHR::FIFO, |row| row.1))
            .clipped(true)
            .old_swapchain(self.swapchain);
        match &self.context.queues.families {
            [work, present] if work == present => info,
            families => info.image_sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(families),
        }
    }
}

impl Surface for VulkanSurface {
    fn capabilities(&mut self) -> Result<SurfaceCapabilities> {
        let (functions, device, raw) = (&self.surface.functions, self.context.physical, self.surface.raw);
        // SAFETY: the device supports this surface.
        let (formats, modes, offer) = unsafe {
            (
                functions.get_physical_device_surface_formats(device, raw).check()?,
                functions.get_physical_device_surface_present_modes(device, raw).check()?,
                functions.get_physical_device_surface_capabilities(device, raw).check()?,
            )
        };
        self.offer = offer;
        let size = |extent: vk::Extent2D| [extent.width, extent.height];
        let formats = formats.iter().filter(|offered| offered.color_space == vk::ColorSpaceKHR::SRGB_NONLINEAR);
        Ok(SurfaceCapabilities {
            current_size: size(offer.current_extent),
            min_size: size(offer.min_image_extent),
            max_size: size(offer.max_image_extent),
            min_images: offer.min_image_count,
            max_images: offer.max_image_count,
            formats: formats.filter_map(|offered| Format::from_vulkan_number(offered.format.as_raw() as u32)).collect(),
            present_modes: PRESENT_MODES.iter().filter(|row| modes.contains(&row.1)).map(|row| row.0).collect(),
            copyable: offer.supported_usage_flags.contains(COPYABLE),
            readable: self.context.capabilities.features.contains(Features::LOCAL_READ)
                && offer.supported_usage_flags.contains(vk::ImageUsageFlags::INPUT_ATTACHMENT),
        })
    }

    fn configure(&mut self, config: &SwapchainConfig) -> Result<Option<Vec<SwapchainImage>>> {
        self.release_images();
        // SAFETY: the configuration is within what the surface offered. The old swapchain is idle, and is retired
        // whether or not the call succeeds.
        let created = unsafe {
            let created = self.functions.create_swapchain(&self.swapchain_info(config), None);
            self.functions.destroy_swapchain(std::mem::take(&mut self.swapchain), None);
            created
        };
        match created {
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(None),
            other => self.swapchain = other.check()?,
        }
        self.adopt_images(config.format)?;
        Ok(Some(self.images.clone()))
    }

    fn acquire(&mut self, timeout: Duration) -> Result<Acquired> {
        // The largest value would mean no limit, which is not allowed while another image is out.
        let nanoseconds = timeout.as_nanos().min(u128::from(u64::MAX - 1)) as u64;
        if self.pending.is_none() {
            // SAFETY: the fence is unsignalled and idle, and only this thread uses the swapchain.
            match unsafe {
                self.functions.acquire_next_image(self.swapchain, nanoseconds, vk::Semaphore::null(), self.acquired)
            } {
                Ok((index, suboptimal)) => self.pending = Some(Acquired::Image { index, suboptimal }),
                Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => return Ok(Acquired::Timeout),
                Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => return Ok(Acquired::OutOfDate),
                Err(other) => return Err(convert::error(other)),
            }
        }
        self.settle(nanoseconds)
    }

    fn present(&mut self, index: u32) -> Result<Presented> {
        let waits = [Handle::from_raw(self.images[index as usize].rendered.0)];
        let (swapchains, indices) = ([self.swapchain], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&swapchains).image_indices(&indices);
        // SAFETY: the queue is lent to us. By the device's contract the image is ours, and the work that readies it and
        // signals its semaphore has been submitted; if that was put off, our last use of the queue made up for it.
        let present = |queue| unsafe { self.functions.queue_present(queue, &info) };
        self.context.queues.check()?;
        match self.context.queues.with_present_queue(&self.context.device, present) {
            Ok(false) => Ok(Presented::Shown),
            Ok(true) => Ok(Presented::Suboptimal),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => Ok(Presented::OutOfDate),
            Err(other) => Err(convert::error(other)),
        }
    }

    fn release(&mut self) {
        self.release_images();
        // SAFETY: by the device's contract all work on its images has finished.
        unsafe { self.functions.destroy_swapchain(std::mem::take(&mut self.swapchain), None) };
    }

    fn recreate(&mut self) -> Result<()> {
        self.release();
        self.surface.replace()?;
        let supported = self.surface.is_supported(self.context.physical, self.context.queues.families[1]);
        supported.then_some(()).ok_or(Error::SurfaceLost)
    }
}

impl Drop for VulkanSurface {
    fn drop(&mut self) {
        self.release();
        // SAFETY: `release` has waited for it.
        unsafe { self.context.device.destroy_fence(self.acquired, None) };
    }
}
