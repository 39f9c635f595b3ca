//! Serves [probed](vulkiln_shader::probe) shaders: numbers their draws, aims them, and keeps what a debugger needs to run
//! their fragments again.

mod report;
mod snapshot;

use vulkiln_shader::probe::{self, Aim, Nearer, WatchLook};

pub use report::{PendingProbe, ProbeReport, ProbedFragment};
use snapshot::Copies;
pub use snapshot::{Bound, Copied, CopyId};

use crate::{
    Buffer, BufferDescription, BufferUsage, DepthTarget, Device, Format, RenderTargets, Result, Texture,
    TextureDescription, TextureUsage, TextureView,
};

/// A probed draw's place among those of its frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DrawNumber(u32);

/// What to find out in a frame.
#[derive(Clone, Debug)]
pub struct ProbeRequest {
    /// The size of the picture.
    pub picture: [u32; 2],
    /// The pixel whose fragments are wanted, from the top left.
    pub pixel: Option<[u32; 2]>,
    /// The draws whose resources must be copied. Those of others are copied as long as they are few.
    pub draws: Vec<DrawNumber>,
    /// How shaders that watch a value paint it. With none, they do not.
    pub look: Option<WatchLook>,
}

/// Where a pass's targets end up in the picture. A pass of another size than that place is not probed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Placement {
    /// All over it.
    #[default]
    Whole,
    /// All over it, with their first row at the bottom.
    BottomUp,
    /// In a rectangle: x, y, width and height.
    Region([u32; 4]),
    /// Nowhere that a pixel of it could be traced to.
    Elsewhere,
}

/// What watching shaders have painted in a frame. It holds until the next [`Device::begin_probe`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Painted {
    /// The probe's [buffer](probe::BUFFER).
    pub buffer: Buffer,
    /// The parts of the picture that were drawn with a depth test, in order.
    pub depths: Vec<PaintedDepth>,
}

/// A copy of a pass's depth as the pass left it, which tells what other shaders have covered.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PaintedDepth {
    /// It has one sample.
    pub texture: Texture,
    /// Its place in the picture: x, y, width and height.
    pub region: [u32; 4],
    /// Which depths are in front.
    pub nearer: Nearer,
}

#[derive(Default)]
pub(crate) struct Prober {
    placement: Placement,
    pub tag: u64,
    buffer: Option<Buffer>,
    frame: Option<Frame>,
    /// Copies of depth targets: this frame's, and those of the last that are still free.
    depths: Vec<PaintedDepth>,
    spare_depths: Vec<Texture>,
}

struct Frame {
    request: ProbeRequest,
    draws: Vec<Draw>,
    /// Where the draws of the open pass begin.
    first_of_pass: usize,
    copies: Copies,
}

struct Draw {
    tag: u64,
    nearer: Nearer,
    /// The probed pixel, in its target.
    pixel: Option<[u32; 2]>,
    push_constants: Vec<u8>,
    /// `None` if they were not copied.
    resources: Option<Vec<Bound>>,
    /// The depth at the pixel when its pass had ended.
    depth: Option<(CopyId, Format)>,
}

impl Prober {
    /// Whether the pass that has just been recorded has probed draws.
    #[inline]
    pub fn has_draws_in_pass(&self) -> bool {
        self.frame.as_ref().is_some_and(|frame| frame.first_of_pass < frame.draws.len())
    }

    /// The part of the picture that a pass of this size draws.
    fn region(&self, size: [u32; 2]) -> Option<[u32; 4]> {
        let [wide, high] = self.frame.as_ref()?.request.picture;
        let region @ [x, y, width, height] = match self.placement {
            Placement::Whole | Placement::BottomUp => [0, 0, wide, high],
            Placement::Region(region) => region,
            Placement::Elsewhere => return None,
        };
        let is_inside = x.saturating_add(width) <= wide && y.saturating_add(height) <= high;
        (is_inside && size == [width, height]).then_some(region)
    }

    fn aim(&self, size: [u32; 2], nearer: Nearer) -> Option<Aim> {
        let ([left, top, width, height], frame) = (self.region(size)?, self.frame.as_ref()?);
        let (is_flipped, row) = (self.placement == Placement::BottomUp, frame.request.picture[0].cast_signed());
        let pixel = frame.request.pixel.and_then(|[x, y]| {
            let (x, y) = (x.checked_sub(left).filter(|&x| x < width)?, y.checked_sub(top).filter(|&y| y < height)?);
            Some([x, if is_flipped { height - 1 - y } else { y }])
        });
        let (first_row, row_step) = if is_flipped { (top + height - 1, -row) } else { (top, row) };
        let first_texel = first_row.cast_signed() * row + left.cast_signed();
        Some(Aim { pixel, draw: frame.draws.len() as u32, nearer, look: frame.request.look, first_texel, row_step })
    }
}

impl Device {
    /// Aims the probed shaders of the passes that follow. Outside this and [`Self::end_probe`] they record nothing.
    #[doc(hidden)]
    pub fn begin_probe(&mut self, request: ProbeRequest) -> Result<()> {
        if let Some(unfinished) = self.prober.frame.take() {
            unfinished.copies.cancel(self);
        }
        let [width, height] = request.picture.map(u64::from);
        let texels = request.look.map_or(1, |_| width * height);
        let buffer = self.probe_buffer(Some(texels))?;
        self.clear_buffer(buffer)?;
        let spare = self.prober.depths.drain(..).map(|depth| depth.texture).collect();
        std::mem::replace(&mut self.prober.spare_depths, spare).into_iter().for_each(|it| self.destroy_texture(it));
        self.prober.placement = Placement::Whole;
        self.prober.frame = Some(Frame { request, draws: Vec::new(), first_of_pass: 0, copies: Copies::default() });
        Ok(())
    }

    /// Says where the passes that follow end up in the picture that is probed.
    #[doc(hidden)]
    pub fn place_passes(&mut self, placement: Placement) {
        self.prober.placement = placement;
    }

    /// Starts reading back what the shaders have recorded since [`Self::begin_probe`].
    #[doc(hidden)]
    pub fn end_probe(&mut self) -> Result<(PendingProbe, Painted)> {
        let (Some(frame), Some(buffer)) = (self.prober.frame.take(), self.prober.buffer) else {
            return Err(crate::Error::Misuse("no probe has begun".into()));
        };
        let size = if frame.request.pixel.is_some() { probe::RECORDS_SIZE } else { probe::HEADER_SIZE };
        let records = self.request_buffer(buffer.slice(..size as u64))?;
        let painted = Painted { buffer, depths: self.prober.depths.clone() };
        Ok((PendingProbe { records, draws: frame.draws, copies: frame.copies }, painted))
    }

    /// Frees what probing has needed.
    #[doc(hidden)]
    pub fn release_probe(&mut self) {
        let Prober { buffer, frame, depths, spare_depths, .. } = std::mem::take(&mut self.prober);
        frame.into_iter().for_each(|frame| frame.copies.cancel(self));
        buffer.into_iter().for_each(|buffer| self.destroy_buffer(buffer));
        depths.into_iter().map(|depth| depth.texture).chain(spare_depths).for_each(|it| self.destroy_texture(it));
    }

    /// The buffer, with room for just so many texels if that matters. This records nothing, so a pass may be open.
    fn probe_buffer(&mut self, texels: Option<u64>) -> Result<Buffer> {
        let size = probe::RECORDS_SIZE as u64 + texels.unwrap_or(1) * probe::TEXEL_SIZE as u64;
        match self.prober.buffer {
            Some(buffer) if texels.is_none() || self.buffer_size(buffer)? == size => return Ok(buffer),
            _ => self.prober.buffer.take().into_iter().for_each(|old| self.destroy_buffer(old)),
        }
        let buffer = self.allocate_buffer(&BufferDescription::new("probe", BufferUsage::STORAGE, size))?;
        Ok(*self.prober.buffer.insert(buffer))
    }

    /// Binds what the probe of the next draw needs, makes all current, and notes what the draw reads.
    #[cold]
    pub(crate) fn make_current_with_probe(&mut self, size: [u32; 2], nearer: Nearer) -> Result<()> {
        let aim = self.prober.aim(size, nearer);
        let idle = Aim { pixel: None, draw: 0, nearer, look: None, first_texel: 0, row_step: 0 };
        let block = self.transient(bytemuck::cast_slice::<_, u8>(&aim.unwrap_or(idle).words()))?;
        let buffer = self.probe_buffer(None)?;
        self.binder.set(probe::AIM.into(), block.into());
        self.binder.set(probe::BUFFER.into(), buffer.into());
        self.make_current()?;
        let Some((aim, mut frame)) = aim.and_then(|aim| Some((aim, self.prober.frame.take()?))) else { return Ok(()) };
        let is_wanted = frame.request.draws.contains(&DrawNumber(aim.draw));
        let resources = aim.pixel.map_or(Ok(None), |_| frame.copies.plan(self, is_wanted));
        let noted = resources.map(|resources| {
            let push_constants = resources.as_ref().map(|_| self.pushed_bytes()).unwrap_or_default();
            let (tag, pixel) = (self.prober.tag, aim.pixel);
            frame.draws.push(Draw { tag, nearer, pixel, push_constants, resources, depth: None });
        });
        self.prober.frame = Some(frame);
        noted
    }

    /// Copies what the probed draws of the pass that has just ended have read, before later passes change it.
    #[cold]
    pub(crate) fn end_probed_pass(&mut self, depth: Option<TextureView>) -> Result<()> {
        let Some(frame) = &mut self.prober.frame else { return Ok(()) };
        let first = std::mem::replace(&mut frame.first_of_pass, frame.draws.len());
        let tested = frame.draws[first..].iter().find(|draw| draw.nearer != Nearer::Later);
        let (nearer, pixel) = tested.map(|draw| (draw.nearer, draw.pixel)).unzip();
        let depth = depth.zip(nearer).map(|(view, nearer)| self.copy_depth(view, nearer)).transpose();
        let Some(mut frame) = self.prober.frame.take() else { return Ok(()) };
        let started = depth.and_then(|depth| {
            if let Some((depth, pixel)) = depth.flatten().zip(pixel.flatten()) {
                let texel = (frame.copies.plan_texel(depth, pixel), self.texture_info(depth)?.format);
                frame.draws[first..].iter_mut().for_each(|draw| draw.depth = Some(texel));
            }
            frame.copies.start(self)
        });
        self.prober.frame = Some(frame);
        started
    }

    fn copy_depth(&mut self, view: TextureView, nearer: Nearer) -> Result<Option<Texture>> {
        let (slot, range) = self.resolve_view(view, TextureUsage::empty())?;
        let (info, [width, height, _]) = (slot.info, slot.info.mip_size(range.first_mip));
        let Some(region) = self.prober.region([width, height]).filter(|_| range.layers == 1) else { return Ok(None) };
        let description = TextureDescription::new("depth at the probe", info.format, width, height)
            .usage(TextureUsage::TARGET | TextureUsage::SAMPLED);
        let spare = self.prober.spare_depths.iter().position(|&it| self.texture_info(it) == Ok(description.info));
        let texture = match spare {
            Some(index) => self.prober.spare_depths.swap_remove(index),
            None => self.create_texture(&description)?,
        };
        self.prober.depths.push(PaintedDepth { texture, region, nearer });
        if info.samples == 1 {
            self.copy_texture(view, texture)?;
        } else {
            self.render_pass(&RenderTargets::new("probe").depth(DepthTarget::keep(view).resolve(texture)), |_| {})?;
        }
        Ok(Some(texture))
    }
}
