//! Finds pixel art that the pixel art in front of it hides completely. A GPU blends that faster than it is found, but
//! a software driver spends most of a crowded frame on it.

use glam::{BVec2, IVec2, UVec2};
use rustc_hash::FxHashMap;
use vulkiln_device::Texture;
use vulkiln_scene::{Handle, Image};

/// The most pixels across or down that take part. A row then fits a `u128`, whichever bit of a byte it starts at.
const SIDE: u32 = 120;
/// How far outside the viewport something can start, or end, that is partly inside it.
const MARGIN: u32 = SIDE + 8;
/// Beyond this many masks they are made afresh, which forgets those of pictures that have gone.
const MOST: usize = 1 << 12;

/// A part of a picture, upright and with a whole number of pixels to each texel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Stamp {
    /// The image's, which a reload replaces.
    pub texture: Texture,
    /// A corner and a size.
    pub region: [UVec2; 2],
    /// Pixels to a texel.
    pub step: UVec2,
    pub mirrored: BVec2,
}

/// A bit for each pixel, from the left.
#[derive(Clone, Copy, Default)]
struct Row {
    shown: u128,
    opaque: u128,
}

#[derive(Default)]
pub(super) struct Cover {
    /// `None` where the pixels are not known.
    masks: FxHashMap<Stamp, Option<Box<[Row]>>>,
    /// A bit for each pixel that something opaque is in front of. It is empty until the first stamp.
    covered: Vec<u8>,
    /// In bytes and rows.
    size: [usize; 2],
}

impl Cover {
    /// Starts on a viewport with nothing in it.
    pub fn begin(&mut self, [left, top, width, height]: [u32; 4]) {
        let size = UVec2::new(left + width, top + height) + 2 * MARGIN;
        self.size = [size.x.div_ceil(8) as usize + size_of::<u128>(), size.y as usize];
        self.covered.clear();
    }

    /// Puts a stamp behind all the earlier ones, with its top left at a pixel, and says whether they hide it. Only one
    /// that is `solid`, and so replaces what its opaque texels lie on, hides later ones.
    #[inline]
    pub fn hides(&mut self, stamp: Stamp, image: &Handle<Image>, corner: IVec2, solid: bool) -> bool {
        if stamp.region[1].saturating_mul(stamp.step).max_element() > SIDE {
            return false;
        }
        if self.masks.len() > MOST {
            self.masks.clear();
        }
        let Some(mask) = self.masks.entry(stamp).or_insert_with(|| mask(stamp, &*image.get()?)) else { return false };
        let ([stride, height], [x, y]) = (self.size, (corner + MARGIN as i32).to_array().map(|it| it as usize));
        self.covered.resize(stride * height, 0);
        let mut seen = 0;
        for (line, row) in self.covered[y * stride..].chunks_exact_mut(stride).zip(&*mask) {
            let Some(bytes) = line[x / 8..].first_chunk_mut() else { return false };
            let covered = u128::from_le_bytes(*bytes);
            seen |= row.shown << (x % 8) & !covered;
            if solid {
                *bytes = (covered | row.opaque << (x % 8)).to_le_bytes();
            }
        }
        seen == 0
    }
}

fn mask(Stamp { region: [corner, size], step, mirrored, .. }: Stamp, image: &Image) -> Option<Box<[Row]>> {
    if image.is_rendered() || (corner + size).cmpgt(image.size().into()).any() {
        return None;
    }
    let alpha = |pixel: UVec2| {
        let texel = corner + UVec2::select(mirrored, size - 1 - pixel / step, pixel / step);
        image.pixels()[4 * (texel.y as usize * image.size()[0] as usize + texel.x as usize) + 3]
    };
    let row = |y| {
        (0..size.x * step.x).fold(Row::default(), |Row { shown, opaque }, x| {
            let alpha = alpha(UVec2::new(x, y));
            Row { shown: shown | u128::from(alpha > 0) << x, opaque: opaque | u128::from(alpha == 255) << x }
        })
    };
    Some((0..size.y * step.y).map(row).collect())
}
