//! Opens a [`Device`] on Vulkan 1.3, with or without a window. The loader is found at run time.
//!
//! ```no_run
//! let device = vulkiln_vulkan::open(&vulkiln_vulkan::Options::new())?;
//! println!("drawing on {}", device.capabilities().gpu.name);
//! # Ok::<(), vulkiln_device::Error>(())
//! ```

// The driver never leaves this crate except inside a `Device`, which checks every argument and keeps each object alive
// while the GPU uses it. "The device's contract" in the safety comments means that.
#![expect(unsafe_code, reason = "this crate is the one that calls Vulkan")]

mod cache;
mod capabilities;
mod context;
mod convert;
mod descriptors;
mod driver;
mod encode;
mod features;
mod gpu;
mod instance;
mod memory;
mod pipeline;
mod queue;
mod quirks;
mod recording;
mod surface;

use std::sync::Arc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use vulkiln_device::driver::{Driver, Surface};
use vulkiln_device::testing::Faults;
use vulkiln_device::{Device, Error, Features, GpuInfo, Linking, Result, Swapchain, SwapchainOptions};

use crate::context::Context;
use crate::driver::VulkanDriver;
use crate::instance::Instance;
use crate::surface::{VulkanSurface, Window, WindowSurface};

/// How to open a device.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    gpu: Option<String>,
    validation: Option<bool>,
    linking: Option<Linking>,
    hidden: Features,
    faults: Option<Faults>,
}

impl Options {
    /// The best GPU, with validation in debug builds where the layer is installed.
    ///
    /// The environment variables `VULKILN_GPU`, `VULKILN_VALIDATION` (`0` or `1`) and `VULKILN_LINKING` (`whole`,
    /// `quick` or `optimized`) change these defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Considers only GPUs whose name or driver contains this text, in any letter case.
    pub fn gpu(mut self, name: impl Into<String>) -> Self {
        self.gpu = Some(name.into());
        self
    }

    /// Demands or forbids the validation layer, synchronization validation included. Its messages go to standard
    /// error, each after `Vulkan validation:`.
    pub fn validation(mut self, enabled: bool) -> Self {
        self.validation = Some(enabled);
        self
    }

    /// Overrides how graphics pipelines are made, where the GPU has pipeline libraries.
    pub fn linking(mut self, linking: Linking) -> Self {
        self.linking = Some(linking);
        self
    }

    /// Acts as if the GPU lacked these features, to try a program on a lesser one.
    pub fn without(mut self, features: Features) -> Self {
        self.hidden |= features;
        self
    }

    /// Makes calls of the driver fail as `faults` says, for tests.
    #[doc(hidden)]
    pub fn faults(mut self, faults: Faults) -> Self {
        self.faults = Some(faults);
        self
    }

    fn wanted_gpu(&self) -> Option<String> {
        self.gpu.clone().or_else(|| std::env::var("VULKILN_GPU").ok())
    }

    fn wanted_validation(&self) -> Option<bool> {
        self.validation.or_else(|| {
            std::env::var("VULKILN_VALIDATION").ok().filter(|value| !value.is_empty()).map(|value| value != "0")
        })
    }

    fn wanted_linking(&self) -> Result<Option<Linking>> {
        let text = std::env::var("VULKILN_LINKING").unwrap_or_default();
        Ok(match text.to_lowercase().as_str() {
            _ if self.linking.is_some() => self.linking,
            "" => None,
            "whole" => Some(Linking::Whole),
            "quick" => Some(Linking::Quick),
            "optimized" => Some(Linking::QuickThenOptimized),
            _ => return Err(Error::Misuse(format!("VULKILN_LINKING is `{text}`, not whole, quick or optimized"))),
        })
    }

    fn device(&self, context: &Arc<Context>) -> Result<Device> {
        let driver: Arc<dyn Driver> = Arc::new(VulkanDriver::new(context.clone())?);
        Ok(Device::new(self.faults.iter().fold(driver, |driver, faults| faults.driver(driver))))
    }
}

/// A GPU that the system's drivers offer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gpu {
    /// What it is.
    pub info: GpuInfo,
    /// Why a device cannot be opened on it, if that is so.
    pub problem: Option<String>,
}

/// Every GPU, in the order that they are tried.
pub fn list_gpus(options: &Options) -> Result<Vec<Gpu>> {
    let instance = Instance::new(options.wanted_validation(), None)?;
    Ok(gpu::ranked(&instance)?.into_iter().map(|candidate| candidate.gpu).collect())
}

/// Whether the Khronos validation layer is installed.
#[doc(hidden)]
pub fn has_validation_layer() -> bool {
    instance::load().is_ok_and(|entry| instance::validation_layer(&entry).is_some())
}

/// Opens a device that needs no display.
pub fn open(options: &Options) -> Result<Device> {
    let linking = options.wanted_linking()?;
    let instance = Instance::new(options.wanted_validation(), None)?;
    gpu::first_working(&gpu::ranked(&instance)?, options.wanted_gpu().as_deref(), |candidate| {
        options.device(&Context::new(&instance, candidate, None, linking, options.hidden)?)
    })
}

/// Opens a device and a swapchain on the best GPU that proves able to show frames in `window`.
///
/// The swapchain keeps `window`, usually an `Arc` of it, until its surface is destroyed.
pub fn open_window(
    options: &Options,
    window: impl HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
    swapchain: SwapchainOptions,
) -> Result<(Device, Swapchain)> {
    let linking = options.wanted_linking()?;
    let window: Arc<dyn Window> = Arc::new(window);
    let instance = Instance::new(options.wanted_validation(), Some(surface::handles(&*window)?.0))?;
    gpu::first_working(&gpu::ranked(&instance)?, options.wanted_gpu().as_deref(), |candidate| {
        let surface = WindowSurface::new(instance.clone(), window.clone())?;
        let context = Context::new(&instance, candidate, Some(&surface), linking, options.hidden)?;
        let device = options.device(&context)?;
        let surface: Box<dyn Surface> = Box::new(VulkanSurface::new(context, surface)?);
        let surface = options.faults.iter().fold(surface, |surface, faults| faults.surface(surface));
        let swapchain = Swapchain::new(&device, surface, swapchain.clone())?;
        Ok((device, swapchain))
    })
}

/// No invariant of this crate spans a call that can panic, so a poisoned lock is still good.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
