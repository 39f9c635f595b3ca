//! Users' programs on the VM: whole toys, and single pixels that the GPU has drawn.

mod replay;
mod stage;
pub(crate) mod textures;

use std::path::PathBuf;

pub use replay::trace_fragments;
pub use stage::trace_spirv;
use vulkiln_live::UserProgram;
use vulkiln_shader::probe::Nearer;
use vulkiln_shader::registers::{Program, Variable};
use vulkiln_vm::Trace;

/// Of a picture, as on most GPUs.
pub(crate) const LONGEST_SIDE: u32 = 16384;
/// An endless loop must not keep a debugger waiting, and no more steps than this are shown anyway.
pub(crate) const TRACED_LOOP_BUDGET: u32 = Trace::MOST_STEPS as u32;

/// One run of a user's program at a pixel.
#[derive(Debug)]
#[non_exhaustive]
pub struct PixelTrace {
    /// The program's file.
    pub path: PathBuf,
    /// Its steps on the VM, or why it cannot run there.
    pub trace: Result<Trace, String>,
    /// The same run on the GPU, if that drew the pixel.
    pub gpu: Option<GpuRun>,
}

/// What a program did at a pixel on the GPU.
#[derive(Debug)]
#[non_exhaustive]
pub struct GpuRun {
    /// The program.
    pub program: UserProgram,
    /// What the shader wrote to its first target, unless it discarded the pixel.
    pub color: Option<[f32; 4]>,
    /// Whether something else is in front.
    pub is_hidden: bool,
    /// Whether it was drawn with a depth test.
    pub has_depth: bool,
}

impl GpuRun {
    fn new(program: UserProgram, color: Option<[f32; 4]>, is_hidden: bool, nearer: Nearer) -> Self {
        Self { program, color, is_hidden, has_depth: nearer != Nearer::Later }
    }
}

pub(crate) fn color_output(program: &Program) -> Option<&Variable> {
    program.outputs().iter().find(|output| output.location == Some(0))
}

impl PixelTrace {
    /// What the shader wrote to its first target on the VM, unless it discarded the pixel or had to stop. For a surface
    /// that is the lit and exposed radiance, before effects and tone mapping.
    pub fn color(&self) -> Option<[f32; 4]> {
        let trace = self.trace.as_ref().ok().filter(|it| it.fault().is_none() && !it.outputs().is_discarded(0))?;
        Some(trace.outputs().floats(0, color_output(trace.program())?))
    }

    /// Whether the program has no part in the pixel's colour, because it is hidden or discards it.
    pub fn is_unseen(&self) -> bool {
        self.gpu.as_ref().is_some_and(|gpu| gpu.is_hidden || gpu.color.is_none())
    }

    /// Whether the GPU came to a colour that is visibly another, as when rounding tips a comparison or feeds a hash.
    pub fn differs_from_gpu(&self) -> bool {
        let is_near = |(own, other): (&f32, f32)| {
            *own == other || (own - other).abs() <= 0.01 * own.abs().max(1.0) || (own.is_nan() && other.is_nan())
        };
        match (self.color(), self.gpu.as_ref().filter(|_| self.trace.is_ok()).map(|gpu| gpu.color)) {
            (Some(own), Some(Some(other))) => !own.iter().zip(other).all(is_near),
            (own, gpu) => gpu.is_some_and(|gpu| gpu.is_some() != own.is_some()),
        }
    }
}
