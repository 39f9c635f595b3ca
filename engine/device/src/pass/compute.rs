//! Dispatching.

use super::binder::no_pipeline;
use super::binding_methods;
use crate::driver::{Command, Uses};
use crate::error::ensure;
use crate::{BufferSlice, BufferUsage, Device, Error, Pipeline, Result};

/// An open compute pass. Each dispatch sees what those before it wrote. One that cannot work is left out, and
/// [`Device::compute_pass`] returns the first error.
pub struct ComputePass<'a> {
    device: &'a mut Device,
    timed: bool,
}

impl Device {
    /// Records a compute pass. Its name shows in errors, timings and debuggers.
    pub fn compute_pass(&mut self, name: &str, record: impl FnOnce(&mut ComputePass<'_>)) -> Result<()> {
        let result = self.timed(name, |device| {
            let mut pass = ComputePass { timed: device.frame.begin_pass(name, device.timing.on_gpu), device };
            record(&mut pass);
            pass.device.binder.end()
        });
        result.map_err(|error| error.within(format_args!("pass `{name}`")))
    }
}

impl ComputePass<'_> {
    binding_methods!();

    /// Sets the pipeline of later dispatches. What is bound stays bound.
    pub fn set_pipeline(&mut self, pipeline: &Pipeline) {
        let result = if pipeline.workgroup_size().is_some() {
            self.device.bind_pipeline(pipeline)
        } else {
            self.device.binder.pipeline = None;
            Err(Error::Misuse(format!("graphics pipeline `{}` cannot be dispatched", pipeline.name())))
        };
        self.device.note(result);
    }

    /// Runs this many workgroups along each axis.
    pub fn dispatch(&mut self, groups: [u32; 3]) {
        self.run(|device| {
            let most = device.capabilities().limits.workgroups;
            let fits = (0..3).all(|axis| groups[axis] <= most[axis]);
            ensure!(fits, Unsupported, "a dispatch has {groups:?} workgroups, but this GPU allows {most:?}");
            Ok(Command::Dispatch(groups))
        });
    }

    /// Runs enough workgroups for at least this many invocations along each axis.
    pub fn dispatch_threads(&mut self, threads: [u32; 3]) {
        match self.device.binder.pipeline.as_ref().and_then(Pipeline::workgroup_size) {
            Some(size) => self.dispatch(std::array::from_fn(|axis| threads[axis].div_ceil(size[axis]))),
            None => self.device.note(Err(no_pipeline())),
        }
    }

    /// Runs as many workgroups as three `u32` in a buffer say.
    pub fn dispatch_indirect(&mut self, arguments: impl Into<BufferSlice>) {
        let arguments = arguments.into();
        self.run(|device| {
            let range = device.read_slice(arguments, BufferUsage::INDIRECT, Uses::INDIRECT, 4)?;
            ensure!(range.size >= 12, Misuse, "{} bytes cannot hold the arguments of a dispatch", range.size);
            Ok(Command::DispatchIndirect { buffer: range.buffer, offset: range.offset })
        });
    }

    fn run(&mut self, command: impl FnOnce(&mut Device) -> Result<Command>) {
        let device = &mut *self.device;
        let result = command(device).and_then(|command| {
            device.make_current()?;
            device.barrier_for(&[])?;
            device.record(command);
            Ok(())
        });
        let result = result.inspect_err(|_| device.abandon_scope());
        device.note(result);
    }
}

/// Closing the pass here keeps the frame valid even if the caller's closure panics.
impl Drop for ComputePass<'_> {
    fn drop(&mut self) {
        let _ = self.device.binder.end();
        self.device.frame.end_pass(self.timed);
    }
}
