//! Copies of the resources that probed draws read.

use std::ops::Range;

use vulkiln_shader::probe;
use vulkiln_shader::program::MESSAGES;

use crate::buffer::RawRange;
use crate::driver::{Command, Region, Stages};
use crate::{
    BufferSlice, BufferUsage, Device, Readback, Resource, Result, SamplerDescription, Texture, TextureInfo,
    TextureUsage, TextureView,
};

/// Which draws touch the pixel is known only afterwards. So all are copied up to this many bytes, which spares a second
/// frame in most scenes.
const MOST_BYTES_ON_SPEC: u64 = 64 << 20;

/// A key of [`ProbeReport::copies`](super::ProbeReport::copies).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CopyId(usize);

/// What a fragment shader's resource was bound to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Bound {
    /// Its name in reflection.
    pub name: String,
    /// Its index, if the resource is an array.
    pub element: u32,
    /// The buffer or the texture.
    pub copy: Option<CopyId>,
    /// The sampler.
    pub sampler: Option<SamplerDescription>,
}

/// A buffer or texture as it was when its draw's pass had ended.
#[derive(Debug)]
pub enum Copied {
    /// The range that was bound.
    Buffer(Vec<u8>),
    /// The shape of the view that was bound, and each of its mips, tightly packed.
    Texture(TextureInfo, Vec<Vec<u8>>),
    /// A texture that cannot be copied, as one with several samples.
    Unreadable,
}

#[derive(Default)]
pub(super) struct Copies {
    all: Vec<Copy>,
    /// Where those of the open pass begin. Its draws share them.
    first_of_pass: usize,
    bytes: u64,
}

struct Copy {
    source: Source,
    readbacks: Vec<Readback>,
}

enum Source {
    Known(Vec<u8>),
    Buffer(BufferSlice, RawRange),
    Texture(TextureView, TextureInfo, Range<u32>),
    Texel(Texture, [u32; 2]),
    Unreadable,
}

impl Source {
    fn of(device: &mut Device, resource: Resource) -> Result<Option<Self>> {
        let view = match resource {
            Resource::Buffer(slice) => {
                let resolved = device.resolve_slice(slice, BufferUsage::empty())?;
                return Ok(Some(match resolved.tracked {
                    Some(_) => Self::Buffer(slice, resolved.range),
                    None => Self::Known(device.frame.transient.bytes(resolved.range).to_vec()),
                }));
            }
            Resource::Texture(view) | Resource::Sampled(view, _) => view,
            Resource::Sampler(_) => return Ok(None),
        };
        let (slot, range) = device.resolve_view(view, TextureUsage::empty())?;
        let [width, height, depth] = slot.info.mip_size(range.first_mip);
        let info = TextureInfo { width, height, depth, mips: range.mips, layers: range.layers, ..slot.info };
        let mips = range.first_mip..range.first_mip + range.mips;
        Ok(Some(if slot.copyable { Self::Texture(view, info, mips) } else { Self::Unreadable }))
    }

    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Buffer(_, own), Self::Buffer(_, other)) => own == other,
            (Self::Texture(own, ..), Self::Texture(other, ..)) => own == other,
            _ => false,
        }
    }

    fn bytes(&self) -> u64 {
        match self {
            Self::Known(bytes) => bytes.len() as u64,
            Self::Buffer(_, range) => range.size,
            Self::Texture(_, info, _) => {
                (0..info.mips).map(|mip| info.format.image_bytes(info.mip_size(mip)) * u64::from(info.layers)).sum()
            }
            Self::Texel(..) | Self::Unreadable => 0,
        }
    }
}

impl Copies {
    /// Lists what the current pipeline's fragment shader reads, unless that is too much for a draw that is not wanted.
    pub fn plan(&mut self, device: &mut Device, is_wanted: bool) -> Result<Option<Vec<Bound>>> {
        let has_room = |copies: &Self| is_wanted || copies.bytes <= MOST_BYTES_ON_SPEC;
        let Some(pipeline) = device.binder.pipeline.clone().filter(|_| has_room(self)) else { return Ok(None) };
        let (mut list, before) = (Vec::new(), (self.all.len(), self.bytes));
        for (set, layout) in (0..).zip(&pipeline.0.sets) {
            for entry in &layout.entries {
                let is_added = [probe::AIM, probe::BUFFER, MESSAGES].contains(&entry.text.as_str());
                if is_added || entry.destination.is_some() || !entry.slot.stages.contains(Stages::FRAGMENT) {
                    continue;
                }
                for element in 0..entry.slot.count {
                    let (resource, _) = device.find_resource(set, entry, element, device.binder.group(set))?;
                    let sampler = match resource {
                        Resource::Sampled(_, it) | Resource::Sampler(it) => Some(device.resolve_sampler(it)?.1),
                        _ => None,
                    };
                    let copy = Source::of(device, resource)?.map(|source| self.add(source));
                    list.push(Bound { name: entry.text.clone(), element, copy, sampler });
                }
            }
        }
        if !has_room(self) {
            self.all.truncate(before.0);
            self.bytes = before.1;
            return Ok(None);
        }
        Ok(Some(list))
    }

    pub fn plan_texel(&mut self, texture: Texture, pixel: [u32; 2]) -> CopyId {
        self.add(Source::Texel(texture, pixel))
    }

    fn add(&mut self, source: Source) -> CopyId {
        let known = (self.first_of_pass..self.all.len()).find(|&index| self.all[index].source.is_same(&source));
        CopyId(known.unwrap_or_else(|| {
            self.bytes += source.bytes();
            self.all.push(Copy { source, readbacks: Vec::new() });
            self.all.len() - 1
        }))
    }

    /// Records the copies of the pass that has just ended.
    pub fn start(&mut self, device: &mut Device) -> Result<()> {
        let first = std::mem::replace(&mut self.first_of_pass, self.all.len());
        for Copy { source, readbacks } in &mut self.all[first..] {
            match source {
                Source::Buffer(slice, _) => readbacks.push(device.request_buffer(*slice)?),
                Source::Texture(view, _, mips) => {
                    for mip in mips.clone() {
                        readbacks.push(device.request_texture(view.mip(mip))?);
                    }
                }
                &mut Source::Texel(texture, [x, y]) => {
                    let region = Region { origin: [x, y, 0], size: [1; 3], ..device.region(texture.into())? };
                    readbacks.push(device.request_region(texture, region)?);
                }
                Source::Known(_) | Source::Unreadable => {}
            }
        }
        Ok(())
    }

    /// The content of one, whose frame has finished. It can be taken once.
    pub fn take(&mut self, device: &mut Device, id: CopyId) -> Result<Copied> {
        let Copy { source, readbacks } = &mut self.all[id.0];
        let parts: Vec<_> = readbacks.drain(..).map(|it| device.wait_readback(it)).collect::<Result<_>>()?;
        Ok(match source {
            Source::Known(bytes) => Copied::Buffer(std::mem::take(bytes)),
            Source::Buffer(..) => Copied::Buffer(parts.into_iter().next().unwrap_or_default()),
            Source::Texture(_, info, _) => Copied::Texture(*info, parts),
            Source::Texel(..) => Copied::Buffer(parts.concat()),
            Source::Unreadable => Copied::Unreadable,
        })
    }

    pub fn cancel(self, device: &mut Device) {
        self.all.into_iter().flat_map(|copy| copy.readbacks).for_each(|readback| device.cancel_readback(readback));
    }
}

impl Device {
    /// The push constants that were set last.
    pub(super) fn pushed_bytes(&self) -> Vec<u8> {
        let list = &self.frame.list;
        let in_pass = list.commands.iter().rev().take_while(|command| !matches!(command, Command::BeginLabel(_)));
        let mut pushes = in_pass.filter_map(|command| match *command {
            Command::PushConstants { start, size } => Some(list.bytes[start as usize..][..size as usize].to_vec()),
            _ => None,
        });
        pushes.next().unwrap_or_default()
    }
}
