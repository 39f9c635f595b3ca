//! Finds each resource of a set by name, and checks it against what the shader declares.

use vulkiln_shader::reflect::{Dimension, Image, ResourceKind};
use vulkiln_shader::settings::DestinationRead;

use crate::buffer::Slice;
use crate::driver::{Descriptor, DescriptorValue, RawSampler, RawView, Uses, ViewKind};
use crate::error::ensure;
use crate::handle::stale;
use crate::pipeline::{Entry, SetLayout};
use crate::tracking::Use;
use crate::{
    Bindings, BufferSlice, BufferUsage, Device, Error, Format, Name, Pipeline, Resource, Result, Sampler, ShaderData,
    TextureKind, TextureUsage, TextureView,
};

fn place(entry: &Entry, element: u32) -> impl std::fmt::Display {
    std::fmt::from_fn(move |formatter| match entry.slot.count {
        1 => write!(formatter, "`{}`", entry.text),
        _ => write!(formatter, "`{}[{element}]`", entry.text),
    })
}

impl Device {
    /// Checks that `bindings` has all that a set of the pipeline needs, as a draw would.
    pub fn check_bindings(&mut self, pipeline: &Pipeline, set: u32, bindings: Bindings) -> Result<()> {
        let Some(layout) = pipeline.0.sets.get(set as usize) else { return Ok(()) };
        // Any size will do for the check.
        self.binder.target_size = pipeline.workgroup_size().is_none().then_some([1, 1]);
        let checked = self.gather_descriptors(set, layout, Some(bindings));
        self.binder.target_size = None;
        checked.map(drop).map_err(|error| pipeline.0.blame(error))
    }

    /// Fills the binder's descriptors and uses, and says whether they hold beyond this pass.
    pub(super) fn gather_descriptors(&mut self, set: u32, layout: &SetLayout, group: Option<Bindings>) -> Result<bool> {
        self.binder.descriptors.clear();
        self.binder.uses.clear();
        let mut all_lasting = true;
        for entry in &layout.entries {
            for element in 0..entry.slot.count {
                let (value, lasting) = self.find_descriptor(set, entry, element, group)?;
                all_lasting &= lasting;
                let (binding, kind) = (entry.slot.binding, entry.slot.kind);
                self.binder.descriptors.push(Descriptor { binding, element, kind, value });
            }
        }
        Ok(all_lasting)
    }

    fn find_descriptor(
        &mut self,
        set: u32,
        entry: &Entry,
        element: u32,
        group: Option<Bindings>,
    ) -> Result<(DescriptorValue, bool)> {
        if let Some((way, location)) = entry.destination {
            let views = if way == DestinationRead::Attachment { &self.binder.attachments } else { &self.binder.copies };
            let (view, sampler) = (views[location], RawSampler::default());
            return Ok((DescriptorValue::Image { view, sampler, depth: false }, false));
        }
        let (resource, lasting) = self.find_resource(set, entry, element, group)?;
        Ok((self.describe(entry, resource).map_err(|error| error.within(place(entry, element)))?, lasting))
    }

    /// What is bound to an entry, and whether that holds beyond this pass.
    pub(crate) fn find_resource(
        &mut self,
        set: u32,
        entry: &Entry,
        element: u32,
        group: Option<Bindings>,
    ) -> Result<(Resource, bool)> {
        let place = place(entry, element);
        let names = entry.names.map(|name| name.element(element));
        let find = |list: &[(Name, Resource)]| list.iter().rfind(|item| names.contains(&item.0)).map(|item| item.1);
        let slot = group.map(|group| self.bindings.get(group.0).ok_or_else(|| stale("set of bindings"))).transpose()?;
        let grouped = slot.and_then(|slot| find(&slot.resources));
        let given = grouped.or_else(|| find(&self.binder.loose)).or_else(|| find(&self.binder.fallbacks));
        let resource = match (given, entry.target_size.zip(self.binder.target_size)) {
            // The size goes into the shader's own block, or else into one of its own unless the caller gave another.
            (_, Some((offset, size))) if given.is_none() == entry.is_served() => {
                self.with_target_size(given, offset, size).map_err(|error| error.within(&place))?
            }
            (Some(resource), _) => resource,
            (None, _) => {
                let searched = slot.map_or(String::new(), |slot| format!(" in bindings `{}`", slot.name));
                let message = format!("the shader uses {place} in set {set}, but nothing has that name{searched}");
                return Err(Error::Mismatch(message));
            }
        };
        let lasting = grouped.is_some() && !matches!(resource, Resource::Buffer(BufferSlice(Slice::Transient { .. })));
        Ok((resource, lasting))
    }

    /// A transient copy of `block`, if there is one, with the target's size at `offset`.
    fn with_target_size(&mut self, block: Option<Resource>, offset: u32, size: [u32; 2]) -> Result<Resource> {
        let (end, most) = (offset as usize + 8, self.capabilities().limits.uniform_range);
        ensure!(end as u64 <= most, Unsupported, "the target's size ends at byte {end}, but this GPU allows {most}");
        let (mut bytes, mut shape) = (std::mem::take(&mut self.binder.block), <[u8]>::SHAPE);
        bytes.clear();
        if let Some(block) = block {
            let Resource::Buffer(slice @ BufferSlice(Slice::Transient { .. })) = block else {
                return Err(Error::Mismatch(
                    "the target's size goes into this block, so give it with `set_data`".into(),
                ));
            };
            let slice = self.resolve_slice(slice, BufferUsage::UNIFORM)?;
            bytes.extend_from_slice(self.frame.transient.bytes(slice.range));
            shape = slice.shape;
        }
        bytes.resize(bytes.len().max(end), 0);
        bytes[offset as usize..end].copy_from_slice(bytemuck::bytes_of(&size.map(|side| side as f32)));
        let range = self.transient(&bytes[..]).and_then(|slice| self.resolve_slice(slice, BufferUsage::UNIFORM))?.range;
        self.binder.block = bytes;
        Ok(BufferSlice(Slice::Transient { frame: self.frame.id, range, shape }).into())
    }

    fn describe(&mut self, entry: &Entry, resource: Resource) -> Result<DescriptorValue> {
        use ResourceKind as Kind;
        match (&entry.kind, resource) {
            (Kind::UniformBuffer(_), Resource::Buffer(slice)) => {
                self.describe_buffer(entry, slice, BufferUsage::UNIFORM)
            }
            (Kind::StorageBuffer(..), Resource::Buffer(slice)) => {
                self.describe_buffer(entry, slice, BufferUsage::STORAGE)
            }
            (Kind::CombinedImageSampler(image), Resource::Sampled(view, sampler)) => {
                self.describe_image(entry, image, view, TextureUsage::SAMPLED, Some(sampler))
            }
            (Kind::SampledImage(image), Resource::Texture(view) | Resource::Sampled(view, _)) => {
                self.describe_image(entry, image, view, TextureUsage::SAMPLED, None)
            }
            (Kind::StorageImage(image, _), Resource::Texture(view)) => {
                self.describe_image(entry, image, view, TextureUsage::STORAGE, None)
            }
            (Kind::Sampler | Kind::ComparisonSampler, Resource::Sampler(sampler)) => {
                let sampler = self.describe_sampler(sampler, entry.kind == Kind::ComparisonSampler, None)?;
                Ok(DescriptorValue::Image { view: RawView::default(), sampler, depth: false })
            }
            (kind, _) => {
                let wanted = match kind {
                    Kind::UniformBuffer(_) | Kind::StorageBuffer(..) => "a buffer",
                    Kind::CombinedImageSampler(_) => "a texture with a sampler",
                    Kind::Sampler | Kind::ComparisonSampler => "a sampler",
                    _ => "a texture",
                };
                let given = match resource {
                    Resource::Buffer(_) => "a buffer",
                    Resource::Texture(_) => "a texture",
                    Resource::Sampled(..) => "a texture with a sampler",
                    Resource::Sampler(_) => "a sampler",
                };
                Err(Error::Mismatch(format!("the shader needs {wanted}, but {given} is bound")))
            }
        }
    }

    fn describe_buffer(&mut self, entry: &Entry, slice: BufferSlice, usage: BufferUsage) -> Result<DescriptorValue> {
        let (slice, limits) = (self.resolve_slice(slice, usage)?, &self.capabilities().limits);
        let (offset, mut size) = (slice.range.offset, slice.range.size);
        let written = entry.uses.intersects(Uses::STORE);
        ensure!(
            slice.tracked.is_some() || !written,
            Mismatch,
            "transient data cannot be written: declare the block `readonly`"
        );
        let uniform = usage == BufferUsage::UNIFORM;
        let alignment = if uniform { limits.uniform_alignment } else { limits.storage_alignment };
        ensure!(
            offset.is_multiple_of(alignment),
            Misuse,
            "offset {offset} is not a multiple of {alignment}, as this GPU needs"
        );
        if let Some(block) = entry.block() {
            entry.checked.check(slice.shape, block)?;
            let wanted = u64::from(block.size).max(entry.target_size.map_or(1, |offset| u64::from(offset) + 8));
            ensure!(size >= wanted, Mismatch, "the block takes {wanted} bytes, but {size} are bound");
            if uniform {
                size = size.min(limits.uniform_range.max(wanted));
            }
        }
        let most = if uniform { limits.uniform_range } else { limits.storage_range };
        ensure!(size <= most, Unsupported, "{size} bytes are bound, but this GPU allows {most}");
        self.binder.uses.extend(slice.tracked.map(|buffer| Use::Buffer(buffer, entry.uses)));
        Ok(DescriptorValue::Buffer { buffer: slice.range.buffer, offset, size })
    }

    fn describe_image(
        &mut self,
        entry: &Entry,
        image: &Image,
        view: TextureView,
        usage: TextureUsage,
        sampler: Option<Sampler>,
    ) -> Result<DescriptorValue> {
        let (slot, range) = self.resolve_view(view, usage)?;
        let (name, info, format, layers) = (&slot.name, slot.info, slot.info.format, range.layers);
        let (kind, fits, wanted) = match (image.dimension, image.arrayed) {
            (Dimension::D3, _) => (ViewKind::D3, info.kind == TextureKind::D3, "a 3D texture"),
            (Dimension::Cube, false) => (ViewKind::Cube, info.kind == TextureKind::Cube && layers == 6, "one cube"),
            (Dimension::Cube, true) => {
                (ViewKind::CubeArray, info.kind == TextureKind::Cube && layers % 6 == 0, "whole cubes")
            }
            (_, false) => (ViewKind::D2, info.kind != TextureKind::D3 && layers == 1, "one 2D layer"),
            (_, true) => (ViewKind::D2Array, info.kind != TextureKind::D3, "2D layers"),
        };
        ensure!(
            fits,
            Mismatch,
            "the shader needs {wanted}, but `{name}` is {:?}, with {layers} layers in view",
            info.kind
        );
        let samples = info.samples;
        let wanted = if image.multisampled { "several samples" } else { "one sample" };
        ensure!(image.multisampled == (samples > 1), Mismatch, "the shader needs {wanted}, but `{name}` has {samples}");
        ensure!(
            format.suits(image.texel),
            Mismatch,
            "the shader needs texels of {:?}, but `{name}` is {format:?}",
            image.texel
        );
        ensure!(
            !image.shadow || format.has_depth(),
            Mismatch,
            "the shader compares depths, but `{name}` is {format:?}"
        );
        if usage == TextureUsage::STORAGE {
            ensure!(range.mips == 1, Misuse, "a storage image is one mip, but {} of `{name}` are in view", range.mips);
            if let Some(qualifier) = image.format {
                let same = Format::from_qualifier(qualifier) == Some(format);
                ensure!(same, Mismatch, "the shader declares {qualifier}, but `{name}` is {format:?}");
            }
        }
        let filtered = Some(format).filter(|_| !image.multisampled);
        let sampler = sampler.map(|sampler| self.describe_sampler(sampler, image.shadow, filtered)).transpose()?;
        self.binder.uses.push(Use::Texture(view.texture, range, entry.uses));
        let view = self.raw_view(view.texture, kind, range, false)?;
        Ok(DescriptorValue::Image { view, sampler: sampler.unwrap_or_default(), depth: format.has_depth() })
    }

    fn describe_sampler(&self, sampler: Sampler, shadow: bool, format: Option<Format>) -> Result<RawSampler> {
        let (raw, description) = self.resolve_sampler(sampler)?;
        // GLSL may pair a plain `sampler` with a shadow lookup, so only a combined one must match both ways.
        let compares = description.compare.is_some();
        ensure!(compares || !shadow, Mismatch, "the shader compares depths, but the sampler has no comparison");
        if let Some(format) = format.filter(|_| !shadow) {
            ensure!(!compares, Mismatch, "the sampler has a comparison, but the shader does not compare depths");
            let filtered = self.capabilities().format(format).filtered;
            ensure!(
                filtered || !description.blends(),
                Unsupported,
                "this GPU cannot filter {format:?}: use a nearest sampler"
            );
        }
        Ok(raw)
    }
}
