//! The part of each region of a picture that is not clear. Pixels around it need no drawing.

use glam::UVec2;
use rustc_hash::FxHashMap;
use vulkiln_device::Texture;
use vulkiln_scene::{Handle, Image};

/// Beyond this many they are found afresh, which forgets those of pictures that have gone.
const MOST: usize = 1 << 14;

/// A corner and a size.
type Region = [UVec2; 2];

#[derive(Default)]
pub(super) struct Trims(FxHashMap<(Texture, Region), Region>);

impl Trims {
    /// `texture` is the image's, which a reload replaces. A wholly clear region comes back with no size.
    pub fn get(&mut self, texture: Texture, image: &Handle<Image>, region: Region) -> Region {
        if self.0.len() > MOST {
            self.0.clear();
        }
        *self.0.entry((texture, region)).or_insert_with(|| {
            let holds_region = |image: &Image| (region[0] + region[1]).cmple(image.size().into()).all();
            image.get().filter(|it| !it.is_rendered() && holds_region(it)).map_or(region, |it| trim(&it, region))
        })
    }
}

fn trim(image: &Image, [corner, size]: Region) -> Region {
    let (columns, rows) = (corner.x..corner.x + size.x, corner.y..corner.y + size.y);
    let shows = |x: u32, y: u32| image.pixels()[4 * (y as usize * image.size()[0] as usize + x as usize) + 3] > 0;
    let mut rows_shown = rows.clone().filter(|&y| columns.clone().any(|x| shows(x, y)));
    let mut columns_shown = columns.clone().filter(|&x| rows.clone().any(|y| shows(x, y)));
    let Some((left, top)) = columns_shown.next().zip(rows_shown.next()) else { return [corner, UVec2::ZERO] };
    let last = UVec2::new(columns_shown.next_back().unwrap_or(left), rows_shown.next_back().unwrap_or(top));
    [UVec2::new(left, top), last + 1 - UVec2::new(left, top)]
}
