//! From the things on a canvas to quads in pixels.

use std::sync::LazyLock;

use glam::{Affine2, BVec2, UVec2, Vec2, Vec4};
use vulkiln_device::{Device, Result, Texture};
use vulkiln_scene::canvas_list::{Form, Item, Layout, List};
use vulkiln_scene::{BlendMode, Color, Filter, Handle, Image, View2d};

use super::batches::{Batches, Bounded, Hosted, Key, Paint, Shading, Vertex};
use super::cover::{Cover, Stamp};
use super::glyphs::Glyphs;
use super::paths::{Corner, Path};
use super::pictures::{Picture, premultiply};
use super::trims::Trims;

/// What lasts for one pass through a canvas.
pub(super) struct Quads<'a> {
    pub device: &'a mut Device,
    pub batches: &'a mut Batches,
    pub trims: &'a mut Trims,
    pub glyphs: &'a mut Glyphs,
    pub path: &'a mut Path,
    pub list: &'a List,
    /// For each of the list's pictures.
    pub pictures: &'a [Option<Picture>],
    /// For each of the list's shaders, whether it has been built.
    pub built: &'a [bool],
    pub white: Texture,
    pub view: View2d,
}

/// A corner and a size.
type Area = [Vec2; 2];

impl<'a> Quads<'a> {
    pub fn add(&mut self, item: &Item) -> Result<()> {
        let placement = self.view.pixel_from_world() * item.placement();
        match item.form {
            Form::Picture { .. } => {
                if let Some(look) = self.look(item, placement) {
                    self.picture(item, look);
                }
            }
            Form::Box { size, radius, outline } => self.rounded_box(item, placement, size, radius, outline),
            Form::Path { ref points, closed, outline } => {
                self.path(item, placement, &self.list.points[points.clone()], closed, outline);
            }
            Form::Text { index } => {
                let (layout, size) = self.list.texts.get(index);
                self.text(item, placement, &layout, size)?;
            }
        }
        Ok(())
    }

    /// Whether the items that `cover` has been given so far, which must all be in front of this one, hide it.
    pub fn is_hidden(&self, item: &Item, cover: &mut Cover) -> bool {
        let look = self.look(item, self.view.pixel_from_world() * item.placement());
        let Some(Look { image, picture, region, flip, grid: Some([start, texel]), .. }) = look else { return false };
        let corner = start.min(start + region[1].as_vec2() * texel);
        let mirrored = flip ^ texel.cmplt(Vec2::ZERO);
        let stamp = Stamp { texture: picture.texture, region, step: texel.abs().as_uvec2(), mirrored };
        cover.hides(stamp, image, corner.as_ivec2(), item.blend == BlendMode::Alpha && encode(item.color)[3] == 255)
    }

    /// `None` for anything but a sprite that has loaded and is in view.
    #[inline(always)]
    fn look(&self, item: &Item, placement: Affine2) -> Option<Look<'a>> {
        let Form::Picture { index, region, size, filter, flip } = item.form else { return None };
        let (image, picture) = (&self.list.pictures[index as usize], self.pictures[index as usize].as_ref()?);
        let [left, top, width, height] = region.unwrap_or([0, 0, u32::MAX, u32::MAX]);
        let corner = UVec2::new(left, top).min(picture.size);
        let region = [corner, UVec2::new(width, height).min(picture.size - corner)];
        let size = size.unwrap_or(region[1].as_vec2());
        let (extent, crisp) = ([-item.anchor * size, size], filter == Filter::Nearest);
        let positions = self.corners(placement, extent).filter(|_| region[1].min_element() > 0)?;
        let may_align = crisp && item.shader.is_none() && picture.texels == picture.size;
        let grid = may_align.then(|| on_whole_pixels(positions, region[1])).flatten();
        Some(Look { image, picture, region, crisp, flip: flip.into(), extent, positions, grid })
    }

    /// The corners of an area in pixels, unless nothing of it can be seen.
    #[inline(always)]
    fn corners(&self, placement: Affine2, [corner, size]: Area) -> Option<[Vec2; 4]> {
        let (across, down) = (placement.x_axis * size.x, placement.y_axis * size.y);
        let start = placement.transform_point2(corner);
        let (middle, reach) = (start + (across + down) * 0.5, (across.abs() + down.abs()) * 0.5);
        let [left, top, width, height] = self.view.viewport().map(|number| number as f32);
        let half = Vec2::new(width, height) * 0.5;
        let seen = (middle - Vec2::new(left, top) - half).abs().cmplt(reach + half).all() && reach.is_finite();
        seen.then_some([start, start + across, start + across + down, start + down])
    }

    fn shader(&self, item: &Item) -> Option<u32> {
        item.shader.filter(|&index| self.built[index as usize])
    }

    /// Returns the vertices' colour too. `region` and `extent` are those of [`Hosted`].
    #[inline(always)]
    fn paint(&self, item: &Item, key: Key, bounded: Bounded, region: Area, extent: Area) -> (Paint, [u8; 4]) {
        let mut paint = Paint { key, minified: false, aligned: false, bounded, hosted: Hosted::default() };
        let tint = encode(item.color);
        let mut color = premultiply(tint);
        if let Some(shader) = self.shader(item) {
            let (region, extent) = (bytemuck::cast(region), bytemuck::cast(extent));
            paint.hosted = Hosted { tint, instance: item.instance.into(), region, extent };
            (paint.key.shading, color) = (Shading::Hosted(shader), [255; 4]);
        }
        if item.blend == BlendMode::Additive {
            color[3] = 0;
        }
        (paint, color)
    }

    #[inline(always)]
    fn push(&mut self, paint: &Paint, color: [u8; 4], positions: [Vec2; 4], [from, to]: [Vec2; 2]) {
        let vertex = |corner: usize, uv| Vertex { position: positions[corner], uv, color };
        let corners = [vertex(0, from), vertex(1, from.with_x(to.x)), vertex(2, to), vertex(3, to.with_x(from.x))];
        self.batches.push(paint, corners);
    }

    #[inline(always)]
    fn picture(&mut self, item: &Item, look: Look) {
        let Look { picture, region: [corner, size], crisp, flip, extent, positions, .. } = look;
        let shading = if size == picture.size { Shading::Plain } else { Shading::Region };
        let key = Key { shading, texture: picture.texture, crisp };
        if let Some(grid) = look.grid {
            return self.pixel_art(item, key, grid, look);
        }
        let [least, most] = [corner, corner + size].map(|at| at.as_vec2() / picture.size.as_vec2());
        let seen = Vec2::new(positions[0].distance_squared(positions[1]), positions[0].distance_squared(positions[3]));
        let texels = (most - least) * picture.texels.as_vec2();
        let squared_texels_in_pixel = (texels * texels / seen).max_element();
        let minified = squared_texels_in_pixel > 1.01;

        let bounded = match (shading, item.shader) {
            (Shading::Plain, None) => Bounded::default(),
            _ => picture.confine(least, most, if minified { squared_texels_in_pixel.log2() / 2.0 } else { 0.0 }),
        };
        let (paint, color) = self.paint(item, key, bounded, [least, most - least], extent);
        let uvs = [Vec2::select(flip, most, least), Vec2::select(flip, least, most)];
        self.push(&Paint { minified, ..paint }, color, positions, uvs);
    }

    /// A picture that is [`on_whole_pixels`], less its clear margins.
    #[inline(always)]
    fn pixel_art(&mut self, item: &Item, key: Key, [start, texel]: Area, look: Look) {
        let Look { image, picture, region: [outer_corner, outer_size], flip, .. } = look;
        let [corner, size] = self.trims.get(picture.texture, image, look.region);
        if size == UVec2::ZERO {
            return;
        }
        let margin = UVec2::select(flip, outer_corner + outer_size - corner - size, corner - outer_corner);
        let (start, extent) = (start + margin.as_vec2() * texel, size.as_vec2() * texel);
        let positions = [start, start + extent.with_y(0.0), start + extent, start + extent.with_x(0.0)];
        let unit = picture.size.as_vec2().recip();
        let (least, most) = (corner.as_vec2() * unit, (corner + size).as_vec2() * unit);
        let bounded =
            Bounded { bounds: bytemuck::cast([least + unit / 2.0, most - unit / 2.0]), footprint: Vec2::ZERO };
        let (paint, color) = self.paint(item, key, bounded, Area::default(), Area::default());
        let uvs = [Vec2::select(flip, most, least), Vec2::select(flip, least, most)];
        self.push(&Paint { aligned: true, ..paint }, color, positions, uvs);
    }

    fn rounded_box(&mut self, item: &Item, placement: Affine2, size: Vec2, radius: f32, outline: Option<f32>) {
        let (middle, half) = ((0.5 - item.anchor) * size, size.abs() / 2.0);
        // How far each of its own coordinates changes over a pixel.
        let inverse = placement.matrix2.inverse();
        let pixel = Vec2::new(inverse.row(0).length(), inverse.row(1).length());
        let reach = half + pixel / 2.0;
        let positions = self.corners(placement, [middle - reach, 2.0 * reach]);
        let Some(positions) = positions.filter(|_| half.min_element() > 0.0) else { return };
        let bounds = [half.x, half.y, radius.max(0.0).min(half.min_element()), outline.unwrap_or(half.max_element())];
        let key = Key { shading: Shading::Shape, texture: self.white, crisp: false };
        let bounded = Bounded { bounds, footprint: pixel };
        let (paint, color) = self.paint(item, key, bounded, [-half, 2.0 * half], [middle - half, 2.0 * half]);
        self.push(&paint, color, positions, [-reach, reach]);
    }

    fn path(&mut self, item: &Item, placement: Affine2, points: &[Vec2], closed: bool, outline: Option<f32>) {
        let (least, most) =
            points.iter().fold((Vec2::MAX, Vec2::MIN), |(least, most), &it| (least.min(it), most.max(it)));
        let scale = placement.matrix2.determinant().abs().sqrt();
        // Room for mitres, and for the soft edge.
        let margin = 2.0 * outline.unwrap_or(0.0) + 2.0 / scale;
        if self.corners(placement, [least - margin, most - least + 2.0 * margin]).is_none()
            || !self.path.set(points.iter().map(|&point| placement.transform_point2(point)), closed)
        {
            return;
        }
        let (key, area) = (Key { shading: Shading::Plain, texture: self.white, crisp: false }, [least, most - least]);
        let (paint, color) = self.paint(item, key, Bounded::default(), [least, area[1].max(Vec2::splat(1e-6))], area);
        let own_from_pixel = placement.inverse();
        let vertex = |(position, covered): Corner| Vertex {
            position,
            uv: own_from_pixel.transform_point2(position),
            color: color.map(|channel| (f32::from(channel) * covered + 0.5) as u8),
        };
        let emit = |corners: [Corner; 4]| self.batches.push(&paint, corners.map(vertex));
        match outline {
            Some(width) => self.path.stroke(width * scale, emit),
            None => self.path.fill(emit),
        }
    }

    fn text(&mut self, item: &Item, placement: Affine2, layout: &Layout, em: f32) -> Result<()> {
        let corner = -item.anchor * layout.size;
        let from_ems = placement * Affine2::from_scale_angle_translation(Vec2::splat(em), 0.0, corner * em);
        let seen = from_ems.x_axis.length().max(from_ems.y_axis.length());
        if !seen.is_normal() || self.corners(from_ems, [-Vec2::ONE, layout.size + 2.0]).is_none() {
            return Ok(());
        }
        let size = self.glyphs.size_for(seen);
        // Upright text is drawn texel for pixel, with each line starting on a whole one, so that it stays sharp.
        let sharp =
            (size - seen).abs() <= 0.5 && from_ems.matrix2.abs_diff_eq(glam::Mat2::IDENTITY * seen, seen * 1e-4);
        let (side, key) =
            (self.glyphs.side as f32, Key { shading: Shading::Plain, texture: self.glyphs.texture, crisp: false });
        for glyph in &layout.glyphs {
            let origin = glyph.line + glyph.offset;
            // No glyph is rasterised for being far out of sight.
            if self.corners(from_ems, [origin - 3.0, Vec2::splat(6.0)]).is_none() {
                continue;
            }
            let (to_pixels, shift) = if sharp {
                let at = from_ems.transform_point2(glyph.line).round() + glyph.offset * seen;
                let quarters = if size < 48.0 { (at.x * 4.0).round() } else { at.x.round() * 4.0 };
                let whole = Vec2::new((quarters / 4.0).floor(), at.y.round());
                (Affine2::from_translation(whole), quarters.rem_euclid(4.0) as u8)
            } else {
                (from_ems * Affine2::from_scale_angle_translation(Vec2::splat(size.recip()), 0.0, origin), 0)
            };
            let slot = self.glyphs.get(self.device, &layout.fonts[glyph.font], glyph.id, size, shift)?;
            let Some(slot) = slot else { continue };
            // Its border is empty. The outer half of that would be filtered with its neighbours, unless texels are pixels.
            let inset = if sharp { 0.0 } else { 0.5 };
            let area = [slot.corner + inset, slot.size - 2.0 * inset];
            let Some(positions) = self.corners(to_pixels, area) else { continue };
            let within = |inset: f32| [(slot.origin + inset) / side, (slot.origin + slot.size - inset) / side];
            let bounded = Bounded { bounds: bytemuck::cast(within(0.5)), footprint: Vec2::ZERO };
            let extent = [(corner + origin + slot.corner / size) * em, slot.size / size * em];
            let (paint, color) = self.paint(item, key, bounded, [slot.origin / side, slot.size / side], extent);
            self.push(&paint, color, positions, within(inset));
        }
        Ok(())
    }
}

/// What a sprite shows, and where.
struct Look<'a> {
    image: &'a Handle<Image>,
    picture: &'a Picture,
    /// A corner and a size, within the picture.
    region: [UVec2; 2],
    crisp: bool,
    flip: BVec2,
    /// In its own units, from its anchor.
    extent: Area,
    positions: [Vec2; 4],
    /// What [`on_whole_pixels`] gives, if it is pixel art.
    grid: Option<Area>,
}

/// For an upright quad with a whole number of pixels to each texel: its first corner, moved to the pixels that it covers,
/// and a texel's signed size. Read crisply it looks the same, and no pixel's centre is then near the edge of a texel.
#[inline(always)]
fn on_whole_pixels([start, right, end, below]: [Vec2; 4], texels: UVec2) -> Option<Area> {
    /// In pixels: less than a rasteriser tells apart.
    const SLACK: f32 = 1.0 / 512.0;
    let (extent, texels) = (end - start, texels.as_vec2());
    let texel = (extent.abs() / texels + 0.5).as_uvec2().as_vec2().copysign(extent);
    let fits = right.y == start.y && below.x == start.x && (texel * texels).abs_diff_eq(extent, SLACK);
    fits.then(|| [(start - 0.5).ceil(), texel])
}

/// As [`Color::to_srgb8`], without its three powers. Over square roots the curve is nearly straight, so a table will do.
#[inline]
fn encode(color: Color) -> [u8; 4] {
    const STEPS: usize = 4096;
    static CURVE: LazyLock<[u8; STEPS + 1]> = LazyLock::new(|| {
        std::array::from_fn(|step| Color::linear((step as f32 / STEPS as f32).powi(2), 0.0, 0.0).to_srgb8()[0])
    });
    if color == Color::WHITE {
        return [255; 4];
    }
    let (curve, [red, green, blue, alpha]) = (&*CURVE, Vec4::from(color).to_array());
    let encode = |linear: f32| curve[((linear.sqrt() * STEPS as f32 + 0.5) as usize).min(STEPS)];
    [encode(red), encode(green), encode(blue), (alpha * 255.0 + 0.5) as u8]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_of_a_colour_comes_back() {
        for byte in 0..=255 {
            assert_eq!(encode(Color::hex(u32::from(byte) << 8)), [0, byte, 0, 255]);
        }
        assert_eq!(encode(Color::linear(f32::NAN, -1.0, f32::INFINITY).with_alpha(7.0)), [0, 0, 255, 255]);
    }
}
