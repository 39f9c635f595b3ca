//! `vulkiln debug`.

mod json;
mod text;

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use vulkiln_app::{App, CpuViewer, Error, PixelReport, Result};
use vulkiln_shader::Source;

use super::{Pace, Shared, trace};

#[derive(Args)]
#[command(mut_arg("file", |file| file.required(true).help("A toy (.frag, .glsl), a .surface or a .post; or a model or scene file that has some; or a fragment shader (.spv)")))]
#[command(mut_arg("pixel", |pixel| pixel.required(true).help_heading(None).help("The pixel, from the top left")))]
pub struct Debug {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The buffer, surface or effect to trace [default: FILE if it is one, or else the last that is seen at the pixel]
    #[arg(long, value_name = "FILE")]
    program: Option<PathBuf>,
    /// Leave out calls that are nested deeper; 1 is the entry function alone
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    depth: Option<u32>,
    #[command(flatten)]
    pace: Pace,
    #[command(flatten)]
    shared: Shared,
}

impl Debug {
    pub fn execute(self) -> Result {
        self.shared.check_pixel();
        let _trace = self.shared.running.trace.as_deref().map(trace::start).transpose()?;
        let is_program = |file: &&Path| {
            file.extension()
                .is_some_and(|it| ["frag", "glsl", "surface", "post"].iter().any(|kind| it.eq_ignore_ascii_case(kind)))
        };
        let program = self.program.as_deref().or(self.shared.file.as_deref().filter(is_program));
        let report = self.report(self.shared.shaders.pixel.unwrap_or_default(), program)?;
        let run = report.last_of(program)?;
        let (trace, deepest) = (run.trace.as_ref().map_err(Error::new)?, self.depth.unwrap_or(u32::MAX));
        let output = match self.json {
            true => format!("{}\n", json::json(&report, run, trace, deepest)),
            false => text::text(&report, run, trace, deepest),
        };
        match std::io::stdout().write_all(output.as_bytes()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    fn report(&self, pixel: [u32; 2], program: Option<&Path>) -> Result<PixelReport> {
        let (frames, Shared { file, view, shaders, .. }) = (self.shared.frames(), &self.shared);
        if let Some(file) = file.as_deref().filter(|file| Source::new(file, "").is_spirv()) {
            return PixelReport::of_spirv(file, pixel, view.size.unwrap_or(App::DEFAULT_SIZE), &shaders.set);
        }
        if self.shared.running.gpu.is_none() && CpuViewer::can_show(&self.shared.options(false)) {
            let mut viewer = self.shared.on_cpu()?;
            (0..frames).try_for_each(|frame| viewer.update(self.pace.seconds_before(frame)))?;
            return viewer.debug_pixel(pixel, program);
        }
        let mut run = self.shared.headless()?;
        // From the start, so that no program is built twice.
        run.context().pipelines.set_probing(true);
        for frame in 0..frames {
            run.update(self.pace.seconds_before(frame))?;
            if frame + 1 < frames {
                run.draw()?;
            }
        }
        run.debug_pixel(pixel)
    }
}
