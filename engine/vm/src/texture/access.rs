//! One image instruction: its operands, and the actions that take no sampler.

use vulkiln_shader::reflect::Dimension;
use vulkiln_shader::registers::code::{Action, Image};

use super::{Level, Sampler, Texture, lookup};
use crate::buffer::atomic;
use crate::error::Cause;
use crate::row::{Mask, Row, RowId, lanes};

pub struct Access<'a> {
    pub image: Image,
    pub texture: &'a Texture,
    pub sampler: &'a Sampler,
    pub rows: &'a [Row],
    /// From the coordinates on.
    pub operands: &'a [RowId],
}

/// Fills these lanes of the results. Returns those whose texel is outside the image.
pub fn apply(access: &Access<'_>, active: Mask, results: &mut [Row; 4]) -> Mask {
    let (mut outside, stored) = (0, &*access.texture.0);
    let mut set =
        |lane: usize, texel: [u32; 4]| results.iter_mut().zip(texel).for_each(|(row, bits)| row.0[lane] = bits);
    match access.image.action {
        Action::Levels => lanes(active).for_each(|lane| set(lane, [stored.levels.len() as u32; 4])),
        Action::Samples => lanes(active).for_each(|lane| set(lane, [stored.extent.samples; 4])),
        Action::Size => lanes(active).for_each(|lane| set(lane, access.size(access.word(0, lane)))),
        Action::Fetch | Action::Write | Action::Atomic(_) => {
            for lane in lanes(active) {
                let texel = access.texel(lane);
                outside |= Mask::from(texel.is_none()) << lane;
                set(lane, texel.unwrap_or(stored.format.filled(0)));
            }
        }
        _ => lookup::apply(access, active, &mut set),
    }
    outside
}

impl Access<'_> {
    #[inline]
    pub(super) fn word(&self, operand: usize, lane: usize) -> u32 {
        self.rows[self.operands[operand] as usize].0[lane]
    }

    /// Where the offsets start among the operands.
    pub(super) fn first_offset(&self) -> usize {
        self.image.coordinates() + usize::from(self.image.compares)
    }

    /// Where the action's own operands start.
    pub(super) fn first_own(&self) -> usize {
        self.first_offset() + usize::from(self.image.offsets) * self.image.axes()
    }

    /// The axes of one layer, for a cube those of a face.
    pub(super) fn flat_axes(&self) -> usize {
        if self.image.dimension == Dimension::Cube { 2 } else { self.image.axes() }
    }

    /// As `textureSize` gives it; zeros for a level that is not there.
    fn size(&self, level: u32) -> [u32; 4] {
        let (stored, mut size) = (&*self.texture.0, [0; 4]);
        if let Some(level) = stored.levels.get(level as usize) {
            size[..3].copy_from_slice(&level.size);
            size[self.flat_axes()] = stored.extent.layers / if self.image.dimension == Dimension::Cube { 6 } else { 1 };
        }
        size
    }

    /// The level, the sample, and the coordinates with the layer last.
    fn address(&self, lane: usize) -> (u32, u32, [u32; 4]) {
        let (own, mut coordinates) = (self.first_own(), [0; 4]);
        for axis in 0..self.image.coordinates() {
            let has_offset = self.image.offsets > 0 && axis < self.flat_axes();
            let offset = if has_offset { self.word(self.first_offset() + axis, lane) } else { 0 };
            coordinates[if axis < self.flat_axes() { axis } else { 3 }] = self.word(axis, lane).wrapping_add(offset);
        }
        match self.image.action {
            Action::Fetch => (self.word(own, lane), self.word(own + 1, lane), coordinates),
            _ => (0, self.word(own, lane), coordinates),
        }
    }

    /// Reads or writes a texel, if it is inside.
    fn texel(&self, lane: usize) -> Option<[u32; 4]> {
        let (stored, (level, sample, [x, y, z, layer])) = (&*self.texture.0, self.address(lane));
        let is_inside = |level: &&Level| x < level.size[0] && y < level.size[1] && z < level.size[2];
        let level = stored.levels.get(level as usize).filter(is_inside)?;
        let picture = (layer < stored.extent.layers && sample < stored.extent.samples)
            .then(|| layer * stored.extent.samples + sample)?;
        let (words, given) =
            (level.texel(stored.format, [x, y, z], picture), |index| self.word(self.first_own() + 1 + index, lane));
        Some(match self.image.action {
            Action::Atomic(kind) => [atomic(&words[0], kind, given(0), given(1)); 4],
            Action::Write => {
                stored.format.encode([0, 1, 2, 3].map(given), words);
                [0; 4]
            }
            _ => stored.format.decode(words),
        })
    }

    /// Describes a lane whose texel is outside.
    pub fn miss(&self, lane: usize) -> Cause {
        let (stored, (level, sample, coordinates)) = (&*self.texture.0, self.address(lane));
        let is_layered = self.image.coordinates() > self.flat_axes();
        let listed = |[x, y, z]: [u32; 3], layers: u32, samples: u32| {
            let axes = [x, y, z].into_iter().take(self.flat_axes()).chain(is_layered.then_some(layers));
            axes.chain((stored.extent.samples > 1 || sample > 0).then_some(samples))
        };
        let [x, y, z, layer] = coordinates;
        let size =
            stored.levels.get(level as usize).map(|it| listed(it.size, stored.extent.layers, stored.extent.samples));
        Cause::Texel {
            coordinates: listed([x, y, z], layer, sample).map(u32::cast_signed).collect(),
            level: level.cast_signed(),
            size: size.into_iter().flatten().collect(),
        }
    }
}
