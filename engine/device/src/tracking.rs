//! Derives barriers and layouts from how resources are used.
//!
//! Uses gather in a scope (a render pass, a dispatch or a copy), and one barrier goes before the scope. A resource's
//! state is its last write, or all the reads since. A read waits for the earlier reads too: they waited for the
//! write, so the chain reaches it, and the write itself need not be remembered.

use std::ops::Range;

use crate::driver::{Barrier, Command, Subresources, TextureBarrier, Uses};
use crate::handle::stale;
use crate::texture::TextureSlot;
use crate::{Buffer, Device, Error, Result, Texture};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Use {
    Buffer(Buffer, Uses),
    Texture(Texture, Subresources, Uses),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct SubresourceState {
    state: Uses,
    pending: Uses,
}

/// The resources with pending uses. One may be listed twice.
#[derive(Default)]
pub(crate) struct Scope {
    buffers: Vec<Buffer>,
    textures: Vec<Texture>,
    /// Tells scopes apart, so that bindings are added to each only once.
    pub id: u64,
}

/// Moves `state` on to `uses`, and returns what must finish first, if anything.
fn transition(state: &mut Uses, uses: Uses, has_layout: bool) -> Option<Uses> {
    let before = *state;
    let reads_only = !(before | uses).intersects(Uses::WRITE);
    if reads_only && (!has_layout || (!before.is_empty() && (before | uses).share_layout())) {
        *state |= uses;
        return (!before.contains(uses)).then_some(before);
    }
    *state = uses;
    Some(before)
}

#[cold]
fn conflict(kind: &str, name: &str, uses: Uses) -> Error {
    let words = uses.iter_names().map(|(word, _)| word.to_lowercase().replace('_', " ")).collect::<Vec<_>>();
    Error::Misuse(format!("{kind} `{name}` cannot be used in all these ways at once: {}", words.join(", ")))
}

impl TextureSlot {
    /// The indices in `states` that cover `range`, mip by mip, after splitting a shared state if need be.
    fn spans(&mut self, range: Subresources) -> impl Iterator<Item = Range<usize>> + Clone + use<> {
        let layers = self.info.layers as usize;
        let shared = self.states.len() == 1 && range == self.whole();
        if !shared {
            let first = self.states[0];
            self.states.resize(self.info.mips as usize * layers, first);
        }
        let (mips, length) = if shared { (1, 1) } else { (range.mips, range.layers as usize) };
        (range.first_mip..range.first_mip + mips).map(move |mip| {
            let start = mip as usize * layers + range.first_layer as usize;
            start..start + length
        })
    }

    fn apply_pending(&mut self, barriers: &mut Vec<TextureBarrier>) {
        let (whole, shared, own) = (self.whole(), self.states.len() == 1, barriers.len());
        for (index, SubresourceState { state, pending }) in self.states.iter_mut().enumerate() {
            let after = std::mem::take(pending);
            let Some(before) = (!after.is_empty()).then(|| transition(state, after, true)).flatten() else { continue };
            let (first_mip, first_layer) = (index as u32 / whole.layers, index as u32 % whole.layers);
            let range = if shared { whole } else { Subresources { first_mip, mips: 1, first_layer, layers: 1 } };
            barriers.push(TextureBarrier { texture: self.raw, format: self.info.format, range, before, after });
            while merge_last_two(&mut barriers[own..]) {
                barriers.pop();
            }
        }
        if self.states.iter().all(|state| *state == self.states[0]) {
            self.states.truncate(1);
        }
    }
}

/// Grows the last barrier but one over the last, if they are alike and neighbours.
fn merge_last_two(barriers: &mut [TextureBarrier]) -> bool {
    let [.., first, second] = barriers else { return false };
    if (first.before, first.after) != (second.before, second.after) {
        return false;
    }
    let (first, second) = (&mut first.range, second.range);
    if (first.first_mip, first.mips, first.first_layer + first.layers)
        == (second.first_mip, second.mips, second.first_layer)
    {
        first.layers += second.layers;
    } else if (first.first_layer, first.layers, first.first_mip + first.mips)
        == (second.first_layer, second.layers, second.first_mip)
    {
        first.mips += second.mips;
    } else {
        return false;
    }
    true
}

impl Device {
    /// Adds a use to the open scope, unless it conflicts with one that is there.
    #[inline]
    pub(crate) fn add_use(&mut self, used: Use) -> Result<()> {
        match used {
            Use::Buffer(buffer, uses) => self.add_buffer_use(buffer, uses),
            Use::Texture(texture, range, uses) => self.add_texture_use(texture, range, uses),
        }
    }

    #[inline]
    fn add_buffer_use(&mut self, buffer: Buffer, uses: Uses) -> Result<()> {
        let slot = self.buffers.get_mut(buffer.0).ok_or_else(|| stale("buffer"))?;
        let all = slot.pending | uses;
        if all == slot.pending {
            return Ok(());
        }
        // Loads beside stores are the shader's to order, and a copy checks that its two ranges are apart.
        let ordered = (Uses::LOAD | Uses::STORE).contains(all) || (Uses::COPY_FROM | Uses::COPY_TO).contains(all);
        if all.intersects(Uses::WRITE) && !ordered && all != Uses::CAPTURE {
            return Err(conflict("buffer", &slot.name, all));
        }
        slot.pending = all;
        self.scope.buffers.push(buffer);
        Ok(())
    }

    fn add_texture_use(&mut self, texture: Texture, range: Subresources, uses: Uses) -> Result<()> {
        let slot = self.textures.get_mut(texture.0).ok_or_else(|| stale("texture"))?;
        let indices = slot.spans(range).flatten();
        let mut fresh = false;
        for index in indices.clone() {
            let pending = slot.states[index].pending;
            let written_twice = (pending & uses).intersects(Uses::WRITE - Uses::STORE);
            if written_twice || !(pending | uses).share_layout() {
                return Err(conflict("texture", &slot.name, pending | uses));
            }
            fresh |= pending.is_empty();
        }
        indices.for_each(|index| slot.states[index].pending |= uses);
        if fresh {
            self.scope.textures.push(texture);
        }
        Ok(())
    }

    /// Closes the scope, and returns the command that must go before it.
    pub(crate) fn close_scope(&mut self) -> Command {
        let list = &mut self.frame.list;
        let first = list.texture_barriers.len();
        let mut barrier = Barrier { before: Uses::empty(), after: Uses::empty(), textures: first..first };
        for buffer in self.scope.buffers.drain(..) {
            let Some(slot) = self.buffers.get_mut(buffer.0).filter(|slot| !slot.pending.is_empty()) else { continue };
            let uses = std::mem::take(&mut slot.pending);
            slot.copied = 0..slot.size;
            if let Some(before) = transition(&mut slot.state, uses, false).filter(|before| !before.is_empty()) {
                barrier.before |= before;
                barrier.after |= uses;
            }
        }
        for texture in self.scope.textures.drain(..) {
            if let Some(slot) = self.textures.get_mut(texture.0) {
                slot.apply_pending(&mut list.texture_barriers);
            }
        }
        self.scope.id += 1;
        barrier.textures.end = list.texture_barriers.len();
        if barrier.before.is_empty() && barrier.textures.is_empty() {
            return Command::Nothing;
        }
        list.barriers.push(barrier);
        Command::Barrier(list.barriers.len() as u32 - 1)
    }

    /// Forgets the uses of a scope that will not run.
    pub(crate) fn abandon_scope(&mut self) {
        for buffer in self.scope.buffers.drain(..) {
            if let Some(slot) = self.buffers.get_mut(buffer.0) {
                slot.pending = Uses::empty();
            }
        }
        for texture in self.scope.textures.drain(..) {
            for state in self.textures.get_mut(texture.0).into_iter().flat_map(|slot| &mut slot.states) {
                state.pending = Uses::empty();
            }
        }
        self.scope.id += 1;
    }

    /// Records the barrier that a command with these uses needs.
    pub(crate) fn barrier_for(&mut self, uses: &[Use]) -> Result<()> {
        uses.iter().try_for_each(|&used| self.add_use(used)).inspect_err(|_| self.abandon_scope())?;
        let barrier = self.close_scope();
        if barrier != Command::Nothing {
            self.record(barrier);
        }
        Ok(())
    }

    /// Like `barrier_for`, but a run of writes to different parts of a buffer needs no barrier between them.
    pub(crate) fn before_copy_into(&mut self, buffer: Buffer, range: Range<u64>) -> Result<()> {
        let slot = self.buffer(buffer)?;
        let apart = slot.state == Uses::COPY_TO && (range.end <= slot.copied.start || slot.copied.end <= range.start);
        let copied = if apart {
            slot.copied.start.min(range.start)..slot.copied.end.max(range.end)
        } else {
            self.barrier_for(&[Use::Buffer(buffer, Uses::COPY_TO)])?;
            range
        };
        self.buffers.get_mut(buffer.0).ok_or_else(|| stale("buffer"))?.copied = copied;
        Ok(())
    }
}
