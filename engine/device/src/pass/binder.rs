//! What is bound in the open pass, and the work of making it current before a draw or dispatch.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::{MAX_COLORS, MAX_SETS};
use crate::bindings::CachedSet;
use crate::driver::{Command, Descriptor, RawSet, RawView};
use crate::error::ensure;
use crate::handle::stale;
use crate::pipeline::{PipelineData, PipelineKind, SetLayout};
use crate::tracking::Use;
use crate::{Bindings, Device, Error, Name, Pipeline, Resource, Result, ShaderData, Shape};

/// Kept in the device, so that its vectors are reused from pass to pass.
#[derive(Default)]
pub(crate) struct Binder {
    pub pipeline: Option<Pipeline>,
    groups: [Option<Bindings>; MAX_SETS],
    pub loose: Vec<(Name, Resource)>,
    /// Searched last, and kept from pass to pass.
    pub fallbacks: Vec<(Name, Resource)>,
    /// The size of a render pass's targets.
    pub target_size: Option<[u32; 2]>,
    /// The colour targets, and the copies of them, that the pass has made ready for shaders to read.
    pub attachments: [RawView; MAX_COLORS],
    pub copies: [RawView; MAX_COLORS],
    /// A block on its way to having the target's size written into it.
    pub block: Vec<u8>,
    /// A bit for each set that must be bound again.
    stale_sets: u32,
    /// A bit for each set that holds something other than lasting bindings.
    loose_sets: u32,
    pushed: Option<(&'static Shape, usize)>,
    push_checked: bool,
    /// Nothing that a draw checks has changed since the last one that went ahead.
    pub ready: bool,
    pub descriptors: Vec<Descriptor>,
    pub uses: Vec<Use>,
    /// What each bound set uses, kept in compute passes, where each dispatch is a scope of its own.
    set_uses: [Vec<Use>; MAX_SETS],
    error: Option<Error>,
}

impl Binder {
    #[inline]
    pub fn bind(&mut self, set: u32, bindings: Bindings) -> Result<()> {
        ensure!((set as usize) < MAX_SETS, Misuse, "there is no set {set}: they run from 0 to {}", MAX_SETS - 1);
        if self.groups[set as usize].replace(bindings) != Some(bindings) {
            self.stale_sets |= 1 << set;
            self.ready = false;
        }
        Ok(())
    }

    #[inline]
    pub fn set(&mut self, name: Name, resource: Resource) {
        match self.loose.iter_mut().find(|known| known.0 == name) {
            Some(known) => known.1 = resource,
            None => self.loose.push((name, resource)),
        }
        self.stale_sets |= self.loose_sets;
        self.ready = false;
    }

    pub fn group(&self, set: u32) -> Option<Bindings> {
        self.groups[set as usize]
    }

    /// Forgets the pass, and returns its first error.
    pub fn end(&mut self) -> Result<()> {
        (self.pipeline, self.groups, self.pushed, self.loose_sets) = (None, [None; MAX_SETS], None, 0);
        self.loose.clear();
        self.target_size = None;
        self.ready = false;
        self.error.take().map_or(Ok(()), Err)
    }
}

impl Device {
    /// Keeps the first error of a pass.
    #[inline]
    pub(super) fn note(&mut self, result: Result<()>) {
        if let Err(error) = result {
            self.keep_error(error);
        }
    }

    #[cold]
    fn keep_error(&mut self, error: Error) {
        self.binder.error.get_or_insert(error);
        self.binder.ready = false;
    }

    pub(super) fn bind_pipeline(&mut self, pipeline: &Pipeline) -> Result<()> {
        let data = &*pipeline.0;
        let previous = self.binder.pipeline.take();
        ensure!(Arc::ptr_eq(&data.shared, &self.shared), Misuse, "pipeline `{}` belongs to another device", data.name);
        if data.frame.load(Ordering::Relaxed) != self.frame.id {
            data.frame.store(self.frame.id, Ordering::Relaxed);
            self.frame.pipelines.push(pipeline.clone());
        }
        // Sets stay bound up to the first whose layout differs.
        let old_sets = previous.iter().flat_map(|previous| &previous.0.sets);
        let kept = old_sets.zip(&data.sets).take_while(|(old, new)| Arc::ptr_eq(&old.0, &new.0)).count();
        self.binder.stale_sets |= u32::MAX << kept;
        (self.binder.push_checked, self.binder.ready) = (false, false);
        self.binder.pipeline = Some(pipeline.clone());
        self.record(Command::BindPipeline {
            pipeline: *data.optimized.get().unwrap_or(&data.raw),
            compute: matches!(data.kind, PipelineKind::Compute { .. }),
        });
        Ok(())
    }

    #[inline]
    pub(super) fn push_constants<T: ShaderData + ?Sized>(&mut self, data: &T) -> Result<()> {
        let (size, most) = (size_of_val(data), self.capabilities().limits.push_constant_size);
        if !self.binder.pushed.is_some_and(|(shape, known)| std::ptr::eq(shape, T::SHAPE) && known == size) {
            (self.binder.pushed, self.binder.push_checked, self.binder.ready) = (None, false, false);
            ensure!(
                size <= most as usize,
                Unsupported,
                "{} takes {size} bytes, but this GPU can push {most}",
                T::SHAPE
            );
            self.binder.pushed = Some((T::SHAPE, size));
        }
        if size > 0 {
            let (bytes, padded) = (&mut self.frame.list.bytes, size.next_multiple_of(4));
            let start = bytes.len();
            bytes.resize(start + padded, 0);
            data.write(&mut bytes[start..start + size]);
            self.record(Command::PushConstants { start: start as u32, size: padded as u32 });
        }
        Ok(())
    }

    /// Binds the stale sets, adds what they use to the scope, and checks the push constants.
    pub(crate) fn make_current(&mut self) -> Result<()> {
        let pipeline = self.binder.pipeline.take().ok_or_else(no_pipeline)?;
        let result = self.make_current_for(&pipeline.0).map_err(|error| pipeline.0.blame(error));
        self.binder.pipeline = Some(pipeline);
        result
    }

    fn make_current_for(&mut self, pipeline: &PipelineData) -> Result<()> {
        if !self.binder.push_checked {
            for (block, checked) in &pipeline.push_blocks {
                let (name, wanted) = (&block.name, block.size);
                let (shape, size) = self
                    .binder
                    .pushed
                    .ok_or_else(|| Error::Mismatch(format!("push constants `{name}` were not set")))?;
                checked.check(shape, block)?;
                ensure!(
                    size >= wanted as usize,
                    Mismatch,
                    "push constants `{name}` take {wanted} bytes, but {size} were set"
                );
            }
            self.binder.push_checked = true;
        }
        let compute = matches!(pipeline.kind, PipelineKind::Compute { .. });
        for (index, layout) in
            pipeline.sets.iter().enumerate().filter(|(index, _)| pipeline.used_sets & 1 << index != 0)
        {
            if self.binder.stale_sets & 1 << index != 0 {
                let set = self.find_set(index, &layout.0, compute)?;
                self.record(Command::BindSet { index: index as u32, set });
                self.binder.stale_sets &= !(1 << index);
                if compute {
                    std::mem::swap(&mut self.binder.uses, &mut self.binder.set_uses[index]);
                }
            } else if compute {
                (0..self.binder.set_uses[index].len())
                    .try_for_each(|at| self.add_use(self.binder.set_uses[index][at]))?;
            }
        }
        Ok(())
    }

    /// The descriptor set for what is bound, with its uses added to the scope and, if `list_uses`, left in `uses`.
    fn find_set(&mut self, index: usize, layout: &Arc<SetLayout>, list_uses: bool) -> Result<RawSet> {
        self.binder.loose_sets &= !(1 << index);
        let Some(group) = self.binder.groups[index] else { return self.write_set(index, layout, None) };
        let slot = self.bindings.get_mut(group.0).ok_or_else(|| stale("set of bindings"))?;
        let Some(at) = slot.sets.iter().position(|cached| Arc::ptr_eq(&cached.layout, layout)) else {
            return self.write_set(index, layout, Some(group));
        };
        let cached = &slot.sets[at];
        let set = cached.set;
        if cached.scope != self.scope.id || list_uses {
            self.binder.uses.clear();
            self.binder.uses.extend_from_slice(&cached.uses);
            let added = self.add_listed_uses();
            let slot = self.bindings.get_mut(group.0).ok_or_else(|| stale("set of bindings"))?;
            added.map_err(|error| error.within(format_args!("bindings `{}`", slot.name)))?;
            slot.sets[at].scope = self.scope.id;
        }
        Ok(set)
    }

    fn add_listed_uses(&mut self) -> Result<()> {
        (0..self.binder.uses.len()).try_for_each(|at| self.add_use(self.binder.uses[at]))
    }

    fn write_set(&mut self, index: usize, layout: &Arc<SetLayout>, group: Option<Bindings>) -> Result<RawSet> {
        let lasting = self.gather_descriptors(index as u32, layout, group)?;
        self.add_listed_uses()?;
        let set = layout.take_set()?;
        self.shared.driver.write_set(set, &self.binder.descriptors);
        match group.filter(|_| lasting).and_then(|group| self.bindings.get_mut(group.0)) {
            Some(slot) => {
                let unused = slot.sets.extract_if(.., |cached| !cached.layout.has_pipelines());
                self.frame.retired_sets.extend(unused.map(|cached| (cached.layout, cached.set)));
                let uses = self.binder.uses.as_slice().into();
                slot.sets.push(CachedSet { layout: layout.clone(), set, uses, scope: self.scope.id });
            }
            None => {
                self.binder.loose_sets |= 1 << index;
                self.frame.retired_sets.push((layout.clone(), set));
            }
        }
        Ok(set)
    }
}

#[cold]
pub(super) fn no_pipeline() -> Error {
    Error::Misuse("no pipeline is set".into())
}
