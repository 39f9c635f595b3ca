//! A toy drawn on the CPU, with no Vulkan.

use std::path::Path;
use std::time::Instant;

use vulkiln_render::{CpuToy, CpuToyError, ToyInputs};
use vulkiln_shader::program::Channel;

use super::file_kind::{FileKind, check_file, refusal};
use super::{NOT_FOR_TOYS, ViewerOptions, toy};
use crate::debugger::report::{check_pixel, is_same_file, not_among};
use crate::notices::print;
use crate::stats::Stats;
use crate::{App, Error, Picture, PixelReport, Result};

/// What a headless [`Viewer`](crate::Viewer) does for a toy, on the VM.
pub struct CpuViewer {
    toy: CpuToy,
    size: [u32; 2],
    print_pixel: [u32; 2],
    time: f64,
    /// The frames that have begun.
    frames: u64,
    stats: Option<Stats>,
    /// What has been printed, so that no frame repeats it.
    told_prints: Vec<String>,
    told_faults: Vec<String>,
}

fn error(error: CpuToyError) -> Error {
    match error {
        CpuToyError::Build(error) => error.into(),
        error => error.into(),
    }
}

impl CpuViewer {
    /// Whether the options are those of a toy.
    pub fn can_show(options: &ViewerOptions) -> bool {
        options.file.as_deref().is_some_and(|file| FileKind::of(file).is_ok_and(|kind| kind == FileKind::Toy))
    }

    /// Reads and compiles the toy. Of `app` it takes the size, the loop budget, the pixel that prints and the file of
    /// figures. `presets` are as for [`Pipelines::preset`](vulkiln_live::Pipelines::preset), and `time` is the first
    /// frame's.
    pub fn new(app: &App, options: ViewerOptions, presets: Vec<(String, String)>, time: f64) -> Result<Self> {
        const ONLY_TOYS: &str = "only a toy (.frag, .glsl) can be drawn on the CPU";
        let file = options.file.ok_or_else(|| Error::new(format!("{ONLY_TOYS}, and none is named")))?;
        if FileKind::of(&file)? != FileKind::Toy {
            return Err(refusal(&file, ONLY_TOYS));
        } else if let Some(other) = options.surfaces.iter().map(|(_, file)| file).chain(&options.effects).next() {
            return Err(refusal(other, NOT_FOR_TOYS));
        }
        for channel in options.channels.iter().flatten() {
            if let Channel::File(file) = channel {
                check_file(file)?;
            }
        }
        let size = app.size.unwrap_or(App::DEFAULT_SIZE);
        let mut toy = CpuToy::new(file, options.channels, presets, size).map_err(error)?;
        let print_pixel = app.print_pixel.unwrap_or(size.map(|side| side / 2));
        toy.set_print_pixel(Some(print_pixel));
        app.loop_budget.into_iter().for_each(|passes| toy.set_loop_budget(passes));
        let stats = app.stats.clone().map(Stats::new);
        let mut viewer =
            Self { toy, size, print_pixel, time, frames: 0, stats, told_prints: Vec::new(), told_faults: Vec::new() };
        viewer.tell();
        Ok(viewer)
    }

    /// Begins a frame that is this much later than the last, and draws the toy's buffers.
    pub fn update(&mut self, seconds: f32) -> Result {
        self.time += f64::from(seconds);
        let mut inputs = ToyInputs::default();
        (inputs.time, inputs.delta, inputs.frame, inputs.date) =
            (self.time as f32, seconds, self.frames as i32, toy::date());
        self.frames += 1;
        self.timed(|toy| toy.step(&inputs))
    }

    /// Draws the frame.
    pub fn picture(&mut self) -> Result<Picture> {
        let bytes = self.timed(CpuToy::picture)?;
        let times = self.tell();
        self.stats.iter_mut().for_each(|stats| stats.end_cpu_frame(&times));
        Ok(Picture { size: self.size, bytes })
    }

    /// Traces a pixel of the frame, from the top left: in the toy, or in the buffer with this file.
    pub fn debug_pixel(&mut self, pixel: [u32; 2], file: Option<&Path>) -> Result<PixelReport> {
        check_pixel(pixel, self.size)?;
        let files: Vec<_> = self.toy.files().collect();
        let index = files.iter().rposition(|own| file.is_none_or(|file| is_same_file(file, own)));
        let index = index.ok_or_else(|| Error::new(not_among(file, pixel, files.iter().copied())))?;
        let trace = self.toy.trace(index, pixel).map_err(error)?;
        let color = trace.color().filter(|_| index + 1 == files.len());
        let shown = color.map(|[red, green, blue, _]| [red, green, blue, 1.0].map(|it| (it * 255.0 + 0.5) as u8));
        Ok(PixelReport { pixel, traces: vec![trace], shown })
    }

    /// Writes the file of [`App::stats`].
    ///
    /// # Errors
    /// Also if an assertion has failed.
    pub fn finish(self) -> Result {
        self.stats.as_ref().map_or(Ok(()), |stats| stats.write_for_cpu(self.size))?;
        if self.told_faults.is_empty() { Ok(()) } else { Err(Error::new(crate::headless::SHADER_FAILED)) }
    }

    fn timed<T>(&mut self, work: impl FnOnce(&mut CpuToy) -> Result<T, CpuToyError>) -> Result<T> {
        let began = Instant::now();
        let result = work(&mut self.toy).map_err(error);
        self.stats.iter_mut().for_each(|stats| stats.add_work(began.elapsed()));
        result
    }

    /// Puts what is new on standard error, and returns the passes' times.
    fn tell(&mut self) -> Vec<(String, std::time::Duration)> {
        let (log, [x, y]) = (self.toy.take_log(), self.print_pixel);
        log.warnings.iter().for_each(|warnings| print(warnings.to_string().trim_end()));
        log.missing_pictures.iter().for_each(|text| print(format_args!("warning: {text}")));
        let line = |it: &vulkiln_vm::Print| {
            format!("{}:{}: {} (pixel {x},{y})", it.location.file.display(), it.location.line, it.text.trim_end())
        };
        let prints: Vec<_> = log.prints.iter().map(line).collect();
        if prints != self.told_prints {
            prints.iter().for_each(print);
            self.told_prints = prints;
        }
        for (fault, [x, y]) in &log.failures {
            let place = fault.location().map(ToString::to_string).unwrap_or_default();
            if !self.told_faults.contains(&place) {
                print(format_args!("error: {fault}\n  at pixel {x},{y}"));
                self.told_faults.push(place);
            }
        }
        log.times
    }
}
