//! What is known of one pixel.

use std::path::Path;

use vulkiln_render::PixelTrace;

use crate::{Error, Result};

/// The runs of users' programs at a pixel. See [`Headless::debug_pixel`](crate::Headless::debug_pixel).
#[derive(Debug)]
#[non_exhaustive]
pub struct PixelReport {
    /// The pixel, from the top left.
    pub pixel: [u32; 2],
    /// In the order of drawing. There is at least one.
    pub traces: Vec<PixelTrace>,
    /// The pixel in the finished picture, where that is known.
    pub shown: Option<[u8; 4]>,
}

impl PixelReport {
    /// Traces a fragment shader in SPIR-V, as [`trace_spirv`](vulkiln_render::trace_spirv) does.
    pub fn of_spirv(file: &Path, pixel: [u32; 2], size: [u32; 2], values: &[(String, String)]) -> Result<PixelReport> {
        check_pixel(pixel, size)?;
        let trace = vulkiln_render::trace_spirv(file, pixel, size, values).map_err(Error::new)?;
        Ok(PixelReport { pixel, traces: vec![trace], shown: None })
    }

    /// The last run that is seen, of one file or of any; or else the last that is not.
    ///
    /// # Errors
    /// If that file has none.
    pub fn last_of(&self, file: Option<&Path>) -> Result<&PixelTrace> {
        let is_wanted = |trace: &PixelTrace| file.is_none_or(|file| is_same_file(file, &trace.path));
        let found = last_seen(&self.traces, is_wanted).map(|index| &self.traces[index]);
        found.ok_or_else(|| Error::new(not_among(file, self.pixel, self.traces.iter().map(|it| it.path.as_path()))))
    }
}

pub(crate) fn last_seen(traces: &[PixelTrace], is_wanted: impl Fn(&PixelTrace) -> bool) -> Option<usize> {
    (0..traces.len()).filter(|&index| is_wanted(&traces[index])).max_by_key(|&index| !traces[index].is_unseen())
}

pub(crate) fn is_same_file(one: &Path, other: &Path) -> bool {
    one == other || one.canonicalize().is_ok_and(|one| other.canonicalize().is_ok_and(|other| one == other))
}

pub(crate) fn not_among<'a>(file: Option<&Path>, [x, y]: [u32; 2], others: impl Iterator<Item = &'a Path>) -> String {
    let mut others: Vec<_> = others.map(|path| path.display().to_string()).collect();
    others.dedup();
    match file {
        Some(file) if !others.is_empty() => {
            format!("{} does not run at pixel {x},{y}; what does: {}", file.display(), others.join(", "))
        }
        _ => format!("no toy, surface, sprite or effect runs at pixel {x},{y}: the engine's own shaders draw it"),
    }
}

pub(crate) fn check_pixel([x, y]: [u32; 2], [width, height]: [u32; 2]) -> Result {
    match x < width && y < height {
        true => Ok(()),
        false => Err(Error::new(format!("pixel {x},{y} is outside the picture of {width}x{height}"))),
    }
}
