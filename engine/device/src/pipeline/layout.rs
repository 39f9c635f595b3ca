//! Descriptor set layouts, taken from reflection and shared between pipelines.

use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, Weak};

use vulkiln_shader::probe;
use vulkiln_shader::reflect::{self, Access, Block, Dimension, Image, ResourceKind};
use vulkiln_shader::settings::{self, DestinationRead};

use crate::data::CheckedShape;
use crate::device::{Shared, lock};
use crate::driver::{DescriptorKind, Driver, Object, PipelineStage, RawSet, RawSetLayout, SetEntry, Stages, Uses};
use crate::error::ensure;
use crate::{Error, Features, Name, Result};

pub(crate) struct SetLayout {
    driver: Arc<dyn Driver>,
    pub raw: RawSetLayout,
    pub entries: Vec<Entry>,
    free: Mutex<Vec<RawSet>>,
    pipelines: AtomicU32,
}

/// A binding, with what is needed to find and check its resource.
#[derive(Debug)]
pub(crate) struct Entry {
    pub text: String,
    /// The variable's name and the block's.
    pub names: [Name; 2],
    pub slot: SetEntry,
    pub kind: ResourceKind,
    pub uses: Uses,
    pub checked: CheckedShape,
    /// Where in the block the device writes the target's size.
    pub target_size: Option<u32>,
    /// The colour target that the device binds here, or a copy of.
    pub destination: Option<(DestinationRead, usize)>,
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        (self.names, self.slot, self.uses) == (other.names, other.slot, other.uses)
            && (self.target_size, self.destination) == (other.target_size, other.destination)
            && self.kind == other.kind
    }
}

impl Entry {
    pub fn block(&self) -> Option<&Block> {
        block_of(&self.kind)
    }

    /// Whether the device provides all of it.
    pub fn is_served(&self) -> bool {
        let is_probes = [probe::AIM, probe::BUFFER].contains(&self.text.as_str());
        is_probes || self.destination.is_some() || (self.target_size.is_some() && self.text == settings::TARGET_SIZE)
    }

    fn new(resource: &reflect::Resource, stage: Stages) -> Result<Self> {
        let name = &resource.name;
        let count = resource.count.ok_or_else(|| unsupported(name, "an array sized at run time"))?;
        let (uniform, sampled) = (Uses::UNIFORM_VERTEX, Uses::SAMPLED_VERTEX);
        let storage = |access: &Access| match access {
            Access::Read => Uses::LOAD_VERTEX,
            Access::Write => Uses::STORE_VERTEX,
            Access::ReadWrite => Uses::LOAD_VERTEX | Uses::STORE_VERTEX,
        };
        let (kind, uses, image) = match &resource.kind {
            ResourceKind::UniformBuffer(_) => (DescriptorKind::UniformBuffer, uniform, None),
            ResourceKind::StorageBuffer(_, access) => (DescriptorKind::StorageBuffer, storage(access), None),
            ResourceKind::CombinedImageSampler(image) => (DescriptorKind::CombinedImageSampler, sampled, Some(image)),
            ResourceKind::SampledImage(image) => (DescriptorKind::SampledImage, sampled, Some(image)),
            ResourceKind::StorageImage(image, access) => (DescriptorKind::StorageImage, storage(access), Some(image)),
            ResourceKind::Sampler | ResourceKind::ComparisonSampler => (DescriptorKind::Sampler, Uses::empty(), None),
            ResourceKind::InputAttachment(..) => (DescriptorKind::InputAttachment, Uses::empty(), None),
            _ => return Err(unsupported(name, "an acceleration structure")),
        };
        if image.is_some_and(|image| !matches!(image.dimension, Dimension::D2 | Dimension::D3 | Dimension::Cube)) {
            return Err(unsupported(name, "a texture that is not 2D, 3D or a cube"));
        }
        // The fragment and compute bits of each use follow its vertex bit.
        let shift = u32::from(stage == Stages::FRAGMENT) + 2 * u32::from(stage == Stages::COMPUTE);
        Ok(Self {
            text: name.clone(),
            names: [Name::new(name), Name::new(block_of(&resource.kind).map_or(name, |block| &block.name))],
            slot: SetEntry { binding: resource.binding, kind, count, stages: stage },
            kind: resource.kind.clone(),
            uses: Uses::from_bits_retain(uses.bits() << shift),
            checked: CheckedShape::default(),
            target_size: block_of(&resource.kind)
                .filter(|_| name == settings::TARGET_SIZE && (kind, count) == (DescriptorKind::UniformBuffer, 1))
                .and_then(|block| Some(block.members.first()?.offset)),
            destination: destination_of(resource).map(|(way, location, _)| (way, location)),
        })
    }

    /// Joins another declaration of the same binding. A block may leave out members at its end.
    fn merge(&mut self, other: Entry) -> bool {
        if [&*self, &other].iter().any(|entry| entry.target_size.is_some() && entry.is_served()) {
            return self.share_with_target_size(other);
        }
        let alike = match (&self.kind, &other.kind) {
            (ResourceKind::StorageImage(ours, _), ResourceKind::StorageImage(theirs, _)) => ours == theirs,
            _ => self.block().zip(other.block()).map_or(self.kind == other.kind, |(ours, theirs)| {
                ours.members.iter().zip(&theirs.members).all(|(a, b)| (a.offset, a.size) == (b.offset, b.size))
            }),
        };
        let same_name = self.names.iter().any(|name| other.names.contains(name));
        let fits = alike && same_name && (self.slot.kind, self.slot.count) == (other.slot.kind, other.slot.count);
        self.slot.stages |= other.slot.stages;
        self.uses |= other.uses;
        let members = |entry: &Entry| entry.block().map(|block| block.members.len());
        if members(&other) > members(self) {
            self.kind = other.kind;
        }
        fits
    }

    /// The target's size may lie in the same buffer as a block of the shader's own, which then gives the name.
    fn share_with_target_size(&mut self, mut other: Entry) -> bool {
        if self.is_served() && other.slot.kind == DescriptorKind::UniformBuffer {
            std::mem::swap(self, &mut other);
        }
        self.slot.stages |= other.slot.stages;
        self.uses |= other.uses;
        self.target_size = self.target_size.or(other.target_size);
        self.target_size == other.target_size
            && (self.slot.kind, self.slot.count) == (other.slot.kind, other.slot.count)
    }
}

/// How a resource reads a colour target, if it does, and which one.
pub(super) fn destination_of(resource: &reflect::Resource) -> Option<(DestinationRead, usize, &Image)> {
    match &resource.kind {
        ResourceKind::InputAttachment(image, index) => Some((DestinationRead::Attachment, *index as usize, image)),
        ResourceKind::SampledImage(image) if image.dimension == Dimension::D2 && !image.shadow => {
            let location = (0..settings::DESTINATIONS).find(|&at| resource.name == settings::destination_name(at))?;
            Some((DestinationRead::Copy, location as usize, image))
        }
        _ => None,
    }
}

fn block_of(kind: &ResourceKind) -> Option<&Block> {
    match kind {
        ResourceKind::UniformBuffer(block) | ResourceKind::StorageBuffer(block, _) => Some(block),
        _ => None,
    }
}

fn unsupported(name: &str, what: &str) -> Error {
    Error::Unsupported(format!("`{name}` is {what}, which the device cannot bind"))
}

/// A pipeline's hold on a layout. Sets cached for a layout that no pipeline holds are let go.
pub(crate) struct LayoutUse(pub Arc<SetLayout>);

impl Deref for LayoutUse {
    type Target = SetLayout;

    fn deref(&self) -> &SetLayout {
        &self.0
    }
}

impl Drop for LayoutUse {
    fn drop(&mut self) {
        self.0.pipelines.fetch_sub(1, Ordering::Relaxed);
    }
}

impl SetLayout {
    /// The layouts of a pipeline's sets, up to the last that it uses.
    pub fn for_stages(shared: &Shared, stages: &[PipelineStage<'_>]) -> Result<Vec<LayoutUse>> {
        let mut sets: Vec<Vec<Entry>> = Vec::new();
        let most = shared.capabilities.limits.sets.min(crate::pass::MAX_SETS as u32);
        for stage in stages {
            let place = stage.shader.stage();
            for resource in stage.shader.reflection().resources.iter().filter(|resource| resource.used) {
                let (name, set, binding) = (&resource.name, resource.set, resource.binding);
                ensure!(set < most, Unsupported, "`{name}` is in set {set}, but this GPU has {most} sets");
                let entry = Entry::new(resource, stage.stage)?;
                check_stores(shared.capabilities.features, &entry)?;
                sets.resize_with(sets.len().max(set as usize + 1), Vec::new);
                let entries = &mut sets[set as usize];
                match entries.iter_mut().find(|known| known.slot.binding == binding) {
                    Some(known) => ensure!(
                        known.merge(entry),
                        Mismatch,
                        "set {set}, binding {binding} is `{}`, and with another name or type `{name}` in the {place} shader",
                        known.text
                    ),
                    None => entries.push(entry),
                }
            }
        }
        super::counts::check(&shared.capabilities.limits, stages, &sets)?;
        sets.into_iter().map(|entries| Self::intern(shared, entries)).collect()
    }

    fn intern(shared: &Shared, mut entries: Vec<Entry>) -> Result<LayoutUse> {
        entries.sort_by_key(|entry| entry.slot.binding);
        let mut known = lock(&shared.layouts);
        known.retain(|layout| layout.strong_count() > 0);
        let layout = match known.iter().filter_map(Weak::upgrade).find(|layout| layout.entries == entries) {
            Some(layout) => layout,
            None => {
                let raw =
                    shared.driver.create_set_layout(&entries.iter().map(|entry| entry.slot).collect::<Vec<_>>())?;
                let (driver, pipelines) = (shared.driver.clone(), AtomicU32::new(0));
                let layout = Arc::new(SetLayout { driver, raw, entries, free: Mutex::default(), pipelines });
                known.push(Arc::downgrade(&layout));
                layout
            }
        };
        layout.pipelines.fetch_add(1, Ordering::Relaxed);
        Ok(LayoutUse(layout))
    }

    pub fn has_pipelines(&self) -> bool {
        self.pipelines.load(Ordering::Relaxed) > 0
    }

    pub fn take_set(&self) -> Result<RawSet> {
        let free = lock(&self.free).pop();
        free.map_or_else(|| self.driver.create_set(self.raw), Ok)
    }

    /// Takes back a set that no unfinished frame uses.
    pub fn recycle(&self, set: RawSet) {
        lock(&self.free).push(set);
    }
}

fn check_stores(features: Features, entry: &Entry) -> Result<()> {
    for (store, feature) in
        [(Uses::STORE_VERTEX, Features::VERTEX_STORES), (Uses::STORE_FRAGMENT, Features::FRAGMENT_STORES)]
    {
        let allowed = features.contains(feature) || !entry.uses.contains(store);
        ensure!(allowed, Unsupported, "this GPU cannot write to `{}` in that stage: declare it `readonly`", entry.text);
    }
    Ok(())
}

impl Drop for SetLayout {
    fn drop(&mut self) {
        self.driver.destroy(Object::SetLayout(self.raw));
    }
}
