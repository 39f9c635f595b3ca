//! What a probed frame comes back with.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use vulkiln_shader::probe::{self, Fragment, Nearer, Slot};

use super::snapshot::Copies;
use super::{Bound, Copied, CopyId, Draw, DrawNumber};
use crate::{Device, Format, Readback, Result};

/// A probed frame on its way back from the GPU. [Finish](Self::finish) it or [cancel](Self::cancel) it.
#[must_use]
pub struct PendingProbe {
    pub(super) records: Readback,
    pub(super) draws: Vec<Draw>,
    pub(super) copies: Copies,
}

/// What probed shaders did in one frame.
#[derive(Debug)]
#[non_exhaustive]
pub struct ProbeReport {
    /// Those at the pixel, in the order of their draws, and from back to front within a draw.
    pub fragments: Vec<ProbedFragment>,
    /// What they read.
    pub copies: HashMap<CopyId, Copied>,
    /// The least and the greatest finite number that a watching shader met.
    pub watched_range: Option<[f32; 2]>,
}

/// One run of a probed shader at the pixel.
#[derive(Debug)]
#[non_exhaustive]
pub struct ProbedFragment {
    /// Its draw.
    pub draw: DrawNumber,
    /// What its draw was [tagged](crate::RenderPass::tag_draws) with.
    pub tag: u64,
    /// Its inputs and outputs.
    pub values: Fragment,
    /// How its draw ranks fragments.
    pub nearer: Nearer,
    /// Whether something else was in front of it when its pass ended.
    pub is_hidden: bool,
    /// Its draw's push constants.
    pub push_constants: Vec<u8>,
    /// `None` if they were too many to copy unasked: probe again, with its draw among those that are wanted.
    pub resources: Option<Vec<Bound>>,
}

impl PendingProbe {
    /// Whether [`Self::finish`] would return without waiting.
    pub fn is_ready(&self, device: &mut Device) -> Result<bool> {
        device.is_read_back(self.records)
    }

    /// Waits for the frame, submitting it if need be.
    pub fn finish(mut self, device: &mut Device) -> Result<ProbeReport> {
        let report = self.read(device);
        self.copies.cancel(device);
        report
    }

    /// Gives it up.
    pub fn cancel(self, device: &mut Device) {
        device.cancel_readback(self.records);
        self.copies.cancel(device);
    }

    fn read(&mut self, device: &mut Device) -> Result<ProbeReport> {
        let records = device.wait_readback(self.records)?;
        let mut found = probe::fragments(&records);
        found.retain(|fragment| (fragment.draw() as usize) < self.draws.len());
        let nearness = |fragment: &Fragment| sign(self.draws[fragment.draw() as usize].nearer) * depths(fragment)[0];
        found.sort_by(|a, b| a.draw().cmp(&b.draw()).then(nearness(a).total_cmp(&nearness(b))));

        let (mut fragments, mut copies) = (Vec::new(), HashMap::new());
        for values in found {
            let draw = &self.draws[values.draw() as usize];
            for id in draw.resources.iter().flatten().filter_map(|bound| bound.copy).chain(draw.depth.map(|it| it.0)) {
                if let Entry::Vacant(entry) = copies.entry(id) {
                    entry.insert(self.copies.take(device, id)?);
                }
            }
            let is_hidden = draw.depth.is_some_and(|(id, format)| match &copies[&id] {
                Copied::Buffer(texel) => is_behind(&values, draw.nearer, texel, format),
                _ => false,
            });
            let (tag, push_constants, resources) = (draw.tag, draw.push_constants.clone(), draw.resources.clone());
            let (nearer, draw) = (draw.nearer, DrawNumber(values.draw()));
            fragments.push(ProbedFragment { draw, tag, values, nearer, is_hidden, push_constants, resources });
        }
        Ok(ProbeReport { fragments, copies, watched_range: probe::watched_range(&records) })
    }
}

fn sign(nearer: Nearer) -> f32 {
    match nearer {
        Nearer::Greater => 1.0,
        Nearer::Less => -1.0,
        Nearer::Later => 0.0,
    }
}

/// The fragment's depth, and how much that changes across its pixel.
fn depths(fragment: &Fragment) -> [f32; 2] {
    let (quad, lane) = (fragment.quad(Slot::FragCoord, 2).map(f32::from_bits), fragment.lane());
    [quad[lane], (quad[lane ^ 1] - quad[lane]).abs() + (quad[lane ^ 2] - quad[lane]).abs()]
}

fn is_behind(fragment: &Fragment, nearer: Nearer, texel: &[u8], format: Format) -> bool {
    let mut word = [0; 4];
    word.iter_mut().zip(texel).for_each(|(to, from)| *to = *from);
    let [own, slope] = depths(fragment);
    let (stored, rounding) = match (format, u32::from_le_bytes(word)) {
        (Format::Depth16Unorm, bits) => (bits as f32 / 65535.0, 1.0 / 65535.0),
        (Format::Depth24UnormStencil8, bits) => ((bits & 0xff_ffff) as f32 / 16_777_215.0, 2.0 / 16_777_215.0),
        (_, bits) => (f32::from_bits(bits), 0.0),
    };
    // With several samples the stored depth is from somewhere in the pixel.
    sign(nearer) * (stored - own) > slope + rounding + own * 1e-5
}
