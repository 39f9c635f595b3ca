//! Lets a fragment shader read the colour targets that it draws to, in place or from a copy.
//!
//! A copy needs the pass to be ended and begun again. Its parts still share the one barrier before the first, so the
//! barriers around each copy are written here, and put the targets back as the tracker believes them to be.

use super::MAX_COLORS;
use crate::driver::{Barrier, Command, Region, Subresources, TextureBarrier, Uses, ViewKind};
use crate::error::ensure;
use crate::tracking::Use;
use crate::{Device, Format, Load, Result, Texture, TextureDescription, TextureUsage, TextureView};

/// The colour targets that a pipeline reads, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Destinations {
    pub in_place: u8,
    pub copied: u8,
}

fn locations(bits: u8) -> impl Iterator<Item = usize> {
    (0..MAX_COLORS).filter(move |location| bits & 1 << location != 0)
}

/// Where targets of one format and location are copied to. It is as large as the largest so far.
pub(crate) struct TargetCopy {
    location: usize,
    format: Format,
    texture: Texture,
    state: Uses,
    last_frame: u64,
}

/// A copy that no frame has needed for this many is freed.
const PATIENCE: u64 = 300;

const ONE: Subresources = Subresources { first_mip: 0, mips: 1, first_layer: 0, layers: 1 };

/// What an open render pass knows of reading its targets.
pub(super) struct Reader {
    views: [Option<TextureView>; MAX_COLORS],
    /// What the current pipeline reads, and what any in the pass has.
    current: Destinations,
    ready: Destinations,
    /// Where the pass starts in the frame's tables.
    first_rendering: usize,
    first_barrier: usize,
    /// Only this much of a target can change, so only this much is copied.
    pub scissor: [u32; 4],
}

impl Reader {
    pub fn new(device: &Device, views: [Option<TextureView>; MAX_COLORS], [width, height]: [u32; 2]) -> Self {
        let (list, none) = (&device.frame.list, Destinations::default());
        let (first_rendering, first_barrier) = (list.renderings.len(), list.texture_barriers.len());
        Self { views, current: none, ready: none, first_rendering, first_barrier, scissor: [0, 0, width, height] }
    }

    /// Makes ready what a pipeline reads. Its targets must be those of the pass.
    pub fn set_pipeline(&mut self, device: &mut Device, wanted: Destinations) -> Result<()> {
        for location in locations(wanted.in_place & !self.ready.in_place) {
            let (texture, target) = self.target(device, location)?;
            let slot = device.texture(texture)?;
            ensure!(slot.readable, Unsupported, "target `{}` cannot be read in place", slot.name);
            device.binder.attachments[location] = device.raw_view(texture, ViewKind::D2, target.range, true)?;
            device.add_use(Use::Texture(texture, target.range, Uses::LOCAL_READ))?;
            self.ready.in_place |= 1 << location;
        }
        for location in locations(wanted.copied & !self.ready.copied) {
            let (texture, target) = self.target(device, location)?;
            let slot = device.texture(texture)?;
            ensure!(slot.copyable, Unsupported, "target `{}` cannot be copied for a shader to read", slot.name);
            let copy = device.target_copy(location, &target)?;
            device.binder.copies[location] =
                device.raw_view(device.target_copies[copy].texture, ViewKind::D2, ONE, false)?;
            self.ready.copied |= 1 << location;
        }
        self.current = wanted;
        Ok(())
    }

    fn target(&self, device: &Device, location: usize) -> Result<(Texture, Region)> {
        let view = self.views[location].expect("a pipeline reads only the targets that it was built for");
        let (slot, range) = device.resolve_view(view, TextureUsage::TARGET)?;
        ensure!(range.layers == 1, Unsupported, "a shader cannot read target `{}`, which has layers", slot.name);
        let (range, size) = (Subresources { mips: 1, ..range }, slot.info.mip_size(range.first_mip));
        Ok((view.texture, Region { texture: slot.raw, format: slot.info.format, range, origin: [0; 3], size }))
    }

    /// Lets the next draw see what those before it drew.
    #[inline]
    pub fn before_draw(&self, device: &mut Device) -> Result<()> {
        if self.current.copied != 0 {
            self.copy(device)?;
        }
        if self.current.in_place != 0 {
            device.record(Command::LocalReadBarrier);
        }
        Ok(())
    }

    fn copy(&self, device: &mut Device) -> Result<()> {
        let mut pairs = [None; MAX_COLORS];
        let [x, y, width, height] = self.scissor;
        for location in locations(self.current.copied) {
            let (_, whole) = self.target(device, location)?;
            let (index, from) = (
                device.target_copy(location, &whole)?,
                Region { origin: [x, y, 0], size: [width, height, 1], ..whole },
            );
            let to = Region { texture: device.texture(device.target_copies[index].texture)?.raw, range: ONE, ..from };
            pairs[location] = Some((from, to, index));
        }
        device.record(Command::EndRendering);
        for (from, to, index) in pairs.into_iter().flatten() {
            let state = std::mem::replace(&mut device.target_copies[index].state, Uses::SAMPLED_FRAGMENT);
            let (reading, writing) = (Uses::COPY_FROM, Uses::COPY_TO);
            device.record_barrier(Uses::empty(), &[(from, Uses::COLOR_TARGET, reading), (to, state, writing)]);
            if width > 0 && height > 0 {
                let region = device.add_region(from);
                device.add_region(to);
                device.record(Command::CopyTexture { region });
            }
            device.record_barrier(
                Uses::empty(),
                &[(from, reading, Uses::COLOR_TARGET), (to, writing, Uses::SAMPLED_FRAGMENT)],
            );
        }
        // The other targets are stored and loaded again, too.
        device.record_barrier(Uses::COLOR_TARGET | Uses::DEPTH_TARGET | Uses::SAMPLED_FRAGMENT, &[]);
        device.resume_rendering();
        Ok(())
    }

    /// Puts the targets that turned out to be read in place into the layout for that, from the start of the pass.
    pub fn end(&self, device: &mut Device) {
        for location in locations(self.ready.in_place) {
            let Ok((_, target)) = self.target(device, location) else { continue };
            let list = &mut device.frame.list;
            let parts = list.renderings[self.first_rendering..].iter_mut();
            parts.filter_map(|part| part.colors[location].as_mut()).for_each(|color| color.local_read = true);
            let barriers = list.texture_barriers[self.first_barrier..].iter_mut();
            let own = barriers.filter(|barrier| (barrier.texture, barrier.range) == (target.texture, target.range));
            for uses in own.flat_map(|barrier| [&mut barrier.before, &mut barrier.after]) {
                uses.set(Uses::LOCAL_READ, uses.contains(Uses::COLOR_TARGET));
            }
        }
    }
}

impl Device {
    /// The index of a copy that can hold `target`.
    fn target_copy(&mut self, location: usize, target: &Region) -> Result<usize> {
        let (format, [mut width, mut height, _], last_frame) = (target.format, target.size, self.frame.number);
        if let Some(index) =
            self.target_copies.iter().position(|copy| (copy.location, copy.format) == (location, format))
        {
            let info = self.texture_info(self.target_copies[index].texture)?;
            if info.width >= width && info.height >= height {
                self.target_copies[index].last_frame = last_frame;
                return Ok(index);
            }
            (width, height) = (width.max(info.width), height.max(info.height));
            let outgrown = self.target_copies.swap_remove(index);
            self.destroy_texture(outgrown.texture);
        }
        let texture = self.create_texture(&TextureDescription::new("copy of a target", format, width, height))?;
        self.target_copies.push(TargetCopy { location, format, texture, state: Uses::empty(), last_frame });
        Ok(self.target_copies.len() - 1)
    }

    pub(crate) fn drop_idle_target_copies(&mut self) {
        let now = self.frame.number;
        while let Some(index) = self.target_copies.iter().position(|copy| copy.last_frame + PATIENCE < now) {
            let idle = self.target_copies.swap_remove(index);
            self.destroy_texture(idle.texture);
        }
    }

    /// Orders the uses in `memory` after themselves, and moves each region from its first use to its second.
    fn record_barrier(&mut self, memory: Uses, regions: &[(Region, Uses, Uses)]) {
        let list = &mut self.frame.list;
        let first = list.texture_barriers.len();
        list.texture_barriers.extend(regions.iter().map(|&(Region { texture, format, range, .. }, before, after)| {
            TextureBarrier { texture, format, range, before, after }
        }));
        list.commands.push(Command::Barrier(list.barriers.len() as u32));
        list.barriers.push(Barrier { before: memory, after: memory, textures: first..list.texture_barriers.len() });
    }

    /// Begins the next part of the pass, which takes over any discarding. What is bound stays bound.
    fn resume_rendering(&mut self) {
        let list = &mut self.frame.list;
        let Some(ended) = list.renderings.last_mut() else { return };
        let mut next = ended.clone();
        ended.colors.iter_mut().chain([&mut ended.depth]).flatten().for_each(|target| target.store = true);
        next.colors.iter_mut().chain([&mut next.depth]).flatten().for_each(|target| target.load = Load::Keep);
        list.commands.push(Command::BeginRendering(list.renderings.len() as u32));
        list.renderings.push(next);
    }
}
