//! Fault injection.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::device::lock;
use crate::driver::*;
use crate::{BufferUsage, Capabilities, Error, ObjectCounts, Result, SamplerDescription, TextureInfo};

/// Makes a chosen call of a driver or surface fail. Clones share one plan and one count.
///
/// Run a scenario once to learn its [`calls`](Self::calls), then once for each of them with [`fail_at`](Self::fail_at).
#[derive(Clone, Debug, Default)]
pub struct Faults(Arc<Mutex<Plan>>);

#[derive(Debug, Default)]
struct Plan {
    calls: u64,
    fault: Option<(u64, Error)>,
    lost: bool,
}

impl Faults {
    /// A plan with no fault in it yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many calls that can fail have been made.
    pub fn calls(&self) -> u64 {
        lock(&self.0).calls
    }

    /// Makes the call with this index fail. After [`Error::DeviceLost`], all later ones fail too.
    pub fn fail_at(&self, index: u64, error: Error) {
        lock(&self.0).fault = Some((index, error));
    }

    /// For drivers: puts `driver` under this plan.
    pub fn driver(&self, driver: Arc<dyn Driver>) -> Arc<dyn Driver> {
        Arc::new(Faulty { inner: driver, faults: self.clone() })
    }

    /// For drivers: puts `surface` under this plan.
    pub fn surface(&self, surface: Box<dyn Surface>) -> Box<dyn Surface> {
        Box::new(Faulty { inner: surface, faults: self.clone() })
    }

    fn next(&self) -> Result<()> {
        let plan = &mut *lock(&self.0);
        plan.calls += 1;
        let fault = plan.fault.take_if(|fault| fault.0 + 1 == plan.calls).map(|fault| fault.1);
        plan.lost |= fault == Some(Error::DeviceLost);
        fault.or(plan.lost.then_some(Error::DeviceLost)).map_or(Ok(()), Err)
    }
}

struct Faulty<T> {
    inner: T,
    faults: Faults,
}

macro_rules! fallible {
    ($($name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        fn $name(&self, $($argument: $type),*) -> Result<$output> {
            self.faults.next()?;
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
        // An error tells the device that the GPU has stopped, so the real one must have.
        self.faults.next().or_else(|error| self.inner.wait(number, Duration::MAX).and(Err(error)))?;
        self.inner.wait(number, timeout)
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
        self.faults.next().and_then(|()| self.inner.capabilities())
    }

    fn configure(&mut self, config: &SwapchainConfig) -> Result<Option<Vec<SwapchainImage>>> {
        self.faults.next().and_then(|()| self.inner.configure(config))
    }

    fn acquire(&mut self, timeout: Duration) -> Result<Acquired> {
        self.faults.next().and_then(|()| self.inner.acquire(timeout))
    }

    fn present(&mut self, index: u32) -> Result<Presented> {
        // A failed present still consumes its semaphore.
        let presented = self.inner.present(index);
        self.faults.next().and(presented)
    }

    fn release(&mut self) {
        self.inner.release();
    }

    fn recreate(&mut self) -> Result<()> {
        self.faults.next().and_then(|()| self.inner.recreate())
    }
}
