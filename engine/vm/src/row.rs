//! One component of a register in every lane, and the loops over lanes.
//!
//! They are plain loops over a chunk that has been read into an array. rustc turns those into whatever SIMD the calling
//! function may use, so all here is inlined.

pub const LANES: usize = 64;
const CHUNK: usize = 16;
const CHUNKS: usize = LANES / CHUNK;

/// A bit for each lane.
pub type Mask = u64;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row(pub [u32; LANES]);

/// An index into a wave's rows.
pub type RowId = u32;

pub fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize % LANES)?;
        mask &= mask - 1;
        Some(lane)
    })
}

/// The first `count` lanes.
pub fn first_lanes(count: usize) -> Mask {
    if count >= LANES { Mask::MAX } else { (1 << count) - 1 }
}

impl Row {
    pub const ZERO: Row = Row([0; LANES]);

    #[inline(always)]
    fn chunk(&self, index: usize) -> [u32; CHUNK] {
        self.0.as_chunks().0[index]
    }

    /// The lanes that hold true.
    #[inline(always)]
    pub fn mask(&self) -> Mask {
        let mut halves = [0; 2];
        for (half, words) in halves.iter_mut().zip(self.0.as_chunks::<32>().0) {
            for (lane, word) in words.iter().enumerate() {
                *half |= word & 1 << lane;
            }
        }
        Mask::from(halves[0]) | Mask::from(halves[1]) << 32
    }

    /// What all these lanes hold, if they agree.
    #[inline(always)]
    pub fn common(&self, among: Mask) -> Option<u32> {
        let first = self.0[among.trailing_zeros() as usize % LANES];
        let mut differs = Row::ZERO;
        for (differs, &word) in differs.0.iter_mut().zip(&self.0) {
            *differs = if word == first { 0 } else { u32::MAX };
        }
        (differs.mask() & among == 0).then_some(first)
    }
}

/// Computes each lane from the same lane of the sources. It may leave out the chunks that have no lane of `needed`.
#[inline(always)]
pub fn map<const COUNT: usize>(
    rows: &mut [Row],
    target: RowId,
    sources: [RowId; COUNT],
    needed: Mask,
    compute: impl Fn([u32; COUNT]) -> u32,
) {
    for index in 0..CHUNKS {
        if (needed >> (index * CHUNK)) as u16 == 0 {
            continue;
        }
        let mut chunks = [[0; CHUNK]; COUNT];
        for (chunk, source) in chunks.iter_mut().zip(sources) {
            *chunk = rows[source as usize].chunk(index);
        }
        let mut result = [0; CHUNK];
        for (lane, result) in result.iter_mut().enumerate() {
            let mut operands = [0; COUNT];
            for (operand, chunk) in operands.iter_mut().zip(&chunks) {
                *operand = chunk[lane];
            }
            *result = compute(operands);
        }
        rows[target as usize].0.as_chunks_mut().0[index] = result;
    }
}

/// Copies the lanes of a mask.
#[inline(always)]
pub fn blend(rows: &mut [Row], target: RowId, source: RowId, mask: Mask) {
    for index in 0..CHUNKS {
        let (new, mut kept) = (rows[source as usize].chunk(index), rows[target as usize].chunk(index));
        let bits = (mask >> (index * CHUNK)) as u32;
        for lane in 0..CHUNK {
            kept[lane] = if bits & 1 << lane != 0 { new[lane] } else { kept[lane] };
        }
        rows[target as usize].0.as_chunks_mut().0[index] = kept;
    }
}

/// In each quad of lanes, the difference between the two that `pairs` names for each.
#[inline(always)]
pub fn differences(rows: &mut [Row], target: RowId, source: RowId, pairs: [[usize; 2]; 4]) {
    let (source, mut result) = (rows[source as usize], Row::ZERO);
    for (quad, result) in source.0.as_chunks::<4>().0.iter().zip(result.0.as_chunks_mut::<4>().0) {
        for (result, [from, to]) in result.iter_mut().zip(pairs) {
            *result = (f32::from_bits(quad[to]) - f32::from_bits(quad[from])).to_bits();
        }
    }
    rows[target as usize] = result;
}
