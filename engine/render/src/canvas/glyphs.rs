//! The texture that holds glyphs at the sizes at which they are seen.
//!
//! Glyphs fill it shelf by shelf. When it is full, all are evicted and the canvas is gone through again, which brings back
//! just those in use. If it is soon full again, it grows; and if it cannot, large glyphs are drawn from smaller ones.

use std::collections::HashMap;

use glam::{UVec2, Vec2};
use vulkiln_device::{Device, Format, Result, Texture, TextureDescription};
use vulkiln_scene::Font;

const FIRST_SIDE: u32 = 512;
/// Every GPU allows it.
const LAST_SIDE: u32 = 2048;
/// In pixels to the em.
const LARGEST: f32 = 512.0;
const LARGEST_WHEN_CROWDED: f32 = 8.0;
/// In paints: being full twice within this many is being too small.
const SOON: u32 = 120;
/// In paints: how long glyphs stay coarse after they were crowded.
const RECOVERY: u32 = 1200;

/// Sizes and shifts are in quarters of a pixel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Key {
    font: u64,
    glyph: u32,
    size: u16,
    shift: u8,
}

/// A glyph's place, in pixels.
#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub origin: Vec2,
    pub size: Vec2,
    /// Its top left corner, from the glyph's origin.
    pub corner: Vec2,
}

struct Shelf {
    /// Where its next glyph goes.
    next: UVec2,
    height: u32,
}

pub(super) struct Glyphs {
    pub texture: Texture,
    pub side: u32,
    /// `None` for a glyph with nothing to show.
    slots: HashMap<Key, Option<Slot>>,
    shelves: Vec<Shelf>,
    largest: f32,
    full: bool,
    paints_since_full: u32,
}

impl Glyphs {
    pub fn new(device: &mut Device) -> Result<Self> {
        Ok(Self {
            texture: create(device, FIRST_SIDE)?,
            side: FIRST_SIDE,
            slots: HashMap::new(),
            shelves: Vec::new(),
            largest: LARGEST,
            full: false,
            paints_since_full: SOON,
        })
    }

    pub fn begin_paint(&mut self) {
        self.paints_since_full = self.paints_since_full.saturating_add(1);
        if self.paints_since_full > RECOVERY {
            self.largest = LARGEST;
        }
    }

    /// The size at which to rasterise text that is seen at this one. Steps too small to see let zooming reuse glyphs.
    pub fn size_for(&self, seen: f32) -> f32 {
        let step = if seen < 32.0 { 0.25 } else { 1.0 };
        ((seen / step).round() * step).clamp(1.0, self.largest)
    }

    /// A glyph at a size from [`Self::size_for`], moved right by some quarters of a pixel.
    pub fn get(&mut self, device: &mut Device, font: &Font, glyph: u32, size: f32, shift: u8) -> Result<Option<Slot>> {
        let key = Key { font: font.serial(), glyph, size: (size * 4.0) as u16, shift };
        let known = self.slots.get(&key);
        if known.is_some() || self.full {
            return Ok(known.copied().flatten());
        }
        let mut slot = None;
        if let Some(bitmap) = font.rasterize(glyph, size, f32::from(shift) / 4.0) {
            let Some(origin) = self.allocate(bitmap.size) else {
                self.full = true;
                return Ok(None);
            };
            let texels: Vec<u8> = bitmap.coverage.iter().flat_map(|&share| [share; 4]).collect();
            device.write_texture_region(
                self.texture,
                origin.extend(0).into(),
                bitmap.size.extend(1).into(),
                &texels,
            )?;
            slot =
                Some(Slot { origin: origin.as_vec2(), size: bitmap.size.as_vec2(), corner: bitmap.corner.as_vec2() });
        }
        self.slots.insert(key, slot);
        Ok(slot)
    }

    fn allocate(&mut self, size: UVec2) -> Option<UVec2> {
        let height = size.y.next_multiple_of((size.y.next_power_of_two() / 8).max(4));
        let has_room = |shelf: &Shelf| shelf.height == height && shelf.next.x + size.x <= self.side;
        let index = self.shelves.iter().position(has_room).or_else(|| {
            let top = self.shelves.last().map_or(0, |last| last.next.y + last.height);
            (top + height <= self.side && size.x <= self.side).then(|| {
                self.shelves.push(Shelf { next: UVec2::new(0, top), height });
                self.shelves.len() - 1
            })
        })?;
        let origin = self.shelves[index].next;
        self.shelves[index].next.x += size.x;
        Some(origin)
    }

    /// Makes room if a glyph has been left out, and says whether to go through the canvas again.
    pub fn make_room(&mut self, device: &mut Device) -> Result<bool> {
        if !std::mem::take(&mut self.full) {
            return Ok(false);
        }
        self.slots.clear();
        self.shelves.clear();
        match std::mem::take(&mut self.paints_since_full) {
            ..SOON if self.side < LAST_SIDE => {
                let larger = create(device, 2 * self.side)?;
                device.destroy_texture(std::mem::replace(&mut self.texture, larger));
                self.side *= 2;
            }
            0 if self.largest > LARGEST_WHEN_CROWDED => self.largest /= 2.0,
            // The quads made so far still find their texels, until the next paint.
            0 => return Ok(false),
            _ => {}
        }
        Ok(true)
    }
}

fn create(device: &mut Device, side: u32) -> Result<Texture> {
    let texture = device.create_texture(&TextureDescription::new("glyphs", Format::Rgba8Unorm, side, side))?;
    device.clear_texture(texture, [0.0; 4])?;
    Ok(texture)
}
