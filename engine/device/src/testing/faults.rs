//! Fault injection.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::device::lock;
use crate::driver::*;
use crate::{BufferUsage, Capabilities, Error, ObjectCounts, Result, SamplerDescription, TextureInfo};

/// Makes chosen calls of a driver or surface fail. Clones share one plan.
///
/// To try every call, run a scenario with one fault [at](Self::at) 0, 1, 2 and so on, until it is never
/// [reached](Self::have_struck).
#[derive(Clone, Debug, Default)]
pub struct Faults(Arc<Mutex<Plan>>);

/// What a call can come to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// [`Error::OutOfDeviceMemory`], from any call.
    OutOfDeviceMemory,
    /// [`Error::OutOfHostMemory`], from any call.
    OutOfHostMemory,
    /// [`Error::DeviceLost`], from any call and from all later ones of the same driver.
    DeviceLost,
    /// [`Error::SurfaceLost`], from any call of a surface.
    SurfaceLost,
    /// From making a swapchain, acquiring or presenting.
    OutOfDate,
    /// From acquiring, or from a wait that has a limit.
    Timeout,
}

impl Fault {
    /// Every fault.
    pub const ALL: [Fault; 6] = [
        Fault::OutOfDeviceMemory,
        Fault::OutOfHostMemory,
        Fault::DeviceLost,
        Fault::SurfaceLost,
        Fault::OutOfDate,
        Fault::Timeout,
    ];

    /// The error that the call returns, if it is one.
    pub fn error(self) -> Option<Error> {
        match self {
            Fault::OutOfDeviceMemory => Some(Error::OutOfDeviceMemory),
            Fault::OutOfHostMemory => Some(Error::OutOfHostMemory),
            Fault::DeviceLost => Some(Error::DeviceLost),
            Fault::SurfaceLost => Some(Error::SurfaceLost),
            Fault::OutOfDate | Fault::Timeout => None,
        }
    }
}

#[derive(Debug, Default)]
struct Plan {
    /// Each with the calls that could have it and are still to pass.
    waiting: Vec<(Fault, u64)>,
    /// Of the latest driver, which its surface shares.
    is_lost: Arc<AtomicBool>,
}

impl Faults {
    /// A plan with no fault in it yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a fault that strikes after this many more calls of those that can have it.
    pub fn at(&self, calls: u64, fault: Fault) -> Self {
        lock(&self.0).waiting.push((fault, calls));
        self.clone()
    }

    /// Whether every fault has struck.
    pub fn have_struck(&self) -> bool {
        lock(&self.0).waiting.is_empty()
    }

    /// For drivers: puts `driver` under this plan.
    pub fn driver(&self, driver: Arc<dyn Driver>) -> Arc<dyn Driver> {
        lock(&self.0).is_lost = Arc::default();
        Arc::new(self.wrap(driver))
    }

    /// For drivers: puts a surface of the latest driver under this plan.
    pub fn surface(&self, surface: Box<dyn Surface>) -> Box<dyn Surface> {
        Box::new(self.wrap(surface))
    }

    fn wrap<T>(&self, inner: T) -> Faulty<T> {
        Faulty { inner, faults: self.clone(), is_lost: Arc::clone(&lock(&self.0).is_lost) }
    }
}

struct Faulty<T> {
    inner: T,
    faults: Faults,
    is_lost: Arc<AtomicBool>,
}

impl<T> Faulty<T> {
    /// Counts a call that can have these faults besides those of any call. Returns one that is no error.
    fn next(&self, own: &[Fault]) -> Result<Option<Fault>> {
        if self.is_lost.load(Ordering::Relaxed) {
            return Err(Error::DeviceLost);
        }
        let mut struck = None;
        lock(&self.faults.0).waiting.retain_mut(|(fault, calls)| {
            let is_general = matches!(fault, Fault::OutOfDeviceMemory | Fault::OutOfHostMemory | Fault::DeviceLost);
            let is_possible = is_general || own.contains(fault);
            let is_due = is_possible && *calls == 0 && struck.is_none();
            *calls = calls.saturating_sub(is_possible.into());
            struck = struck.or(is_due.then_some(*fault));
            !is_due
        });
        self.is_lost.fetch_or(struck == Some(Fault::DeviceLost), Ordering::Relaxed);
        struck.and_then(Fault::error).map_or(Ok(struck), Err)
    }
}

macro_rules! fallible {
    ($($name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> Result<$output> {
            self.next(&[])?;
            self.inner.$name($($argument),*)
        }
    )*};
}

impl Driver for Faulty<Arc<dyn Driver>> {
    fallible! {
        create_buffer(name: &str, size: u64, usage: BufferUsage) -> RawBuffer;
        create_host_buffer(size: u64, direction: Direction) -> Box<dyn HostBuffer>;
        create_texture(name: &str, info: &TextureInfo) -> RawTexture;
        create_view(name: &str, texture: RawTexture, description: &ViewDescription) -> RawView;
        create_sampler(description: &SamplerDescription) -> RawSampler;
        create_set_layout(entries: &[SetEntry]) -> RawSetLayout;
        create_set(layout: RawSetLayout) -> RawSet;
        create_pipeline(description: &PipelineDescription<'_>) -> RawPipeline;
        optimize_pipeline(linked: RawPipeline) -> RawPipeline;
        submit(submission: &Submission<'_>) -> ();
        read_timestamps(slot: usize, nanoseconds: &mut [u64]) -> ();
        pipeline_cache() -> Vec<u8>;
        load_pipeline_cache(data: &[u8]) -> bool;
    }

    fn wait(&self, number: u64, timeout: Duration) -> Result<bool> {
        match self.next(if timeout == Duration::MAX { &[] } else { &[Fault::Timeout] }) {
            Ok(None) => self.inner.wait(number, timeout),
            Ok(Some(_)) => Ok(false),
            // A lost device has stopped, so the real one must have.
            Err(Error::DeviceLost) => self.inner.wait(number, Duration::MAX).and(Err(Error::DeviceLost)),
            Err(error) => Err(error),
        }
    }

    fn capabilities(&self) -> &Capabilities {
        self.inner.capabilities()
    }

    fn write_set(&self, set: RawSet, descriptors: &[Descriptor]) {
        self.inner.write_set(set, descriptors);
    }

    fn destroy(&self, object: Object) {
        self.inner.destroy(object);
    }

    fn object_counts(&self) -> ObjectCounts {
        self.inner.object_counts()
    }
}

impl Surface for Faulty<Box<dyn Surface>> {
    fn capabilities(&mut self) -> Result<SurfaceCapabilities> {
        self.next(&[Fault::SurfaceLost]).and_then(|_| self.inner.capabilities())
    }

    fn configure(&mut self, config: &SwapchainConfig) -> Result<Option<Vec<SwapchainImage>>> {
        self.next(&[Fault::SurfaceLost, Fault::OutOfDate])?.map_or_else(|| self.inner.configure(config), |_| Ok(None))
    }

    fn acquire(&mut self, timeout: Duration) -> Result<Acquired> {
        match self.next(&[Fault::SurfaceLost, Fault::OutOfDate, Fault::Timeout])? {
            Some(Fault::OutOfDate) => Ok(Acquired::OutOfDate),
            Some(_) => Ok(Acquired::Timeout),
            None => self.inner.acquire(timeout),
        }
    }

    fn present(&mut self, index: u32) -> Result<Presented> {
        // A failed present still consumes its semaphore.
        let presented = self.inner.present(index);
        self.next(&[Fault::SurfaceLost, Fault::OutOfDate])?.map_or(presented, |_| Ok(Presented::OutOfDate))
    }

    fn release(&mut self) {
        self.inner.release();
    }

    fn recreate(&mut self) -> Result<()> {
        self.next(&[Fault::SurfaceLost]).and_then(|_| self.inner.recreate())
    }
}
