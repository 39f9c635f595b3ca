//! Filtered lookups and gathers, by the equations of Vulkan's chapter "Image Operations".

use vulkiln_shader::reflect::Dimension;
use vulkiln_shader::registers::code::Action;

use super::{Access, Filter, Level, Stored, cube};
use crate::row::{Mask, lanes};

type Texel = [f32; 4];

/// Where one lane looks.
#[derive(Clone, Copy)]
struct Spot {
    /// From 0 to 1, on the face if it is a cube.
    place: [f32; 3],
    /// Of a cube, that of its first face.
    layer: u32,
    face: u32,
    offset: [i32; 3],
    reference: Option<f32>,
}

struct Lookup<'a> {
    access: &'a Access<'a>,
    stored: &'a Stored,
    axes: usize,
    is_cube: bool,
    is_rectangle: bool,
}

pub fn apply(access: &Access<'_>, active: Mask, set: &mut impl FnMut(usize, [u32; 4])) {
    let dimension = access.image.dimension;
    let (is_cube, is_rectangle) = (dimension == Dimension::Cube, dimension == Dimension::Rectangle);
    let lookup = Lookup { access, stored: &access.texture.0, axes: access.flat_axes(), is_cube, is_rectangle };
    lanes(active).for_each(|lane| set(lane, lookup.lane(lane).map(f32::to_bits)));
}

/// The whole number below, and what is left. `f32::floor` is a call on the baseline of x86.
#[inline]
fn split(number: f32) -> (i32, f32) {
    let number = number.clamp(-1e9, 1e9);
    let whole = number as i32 - i32::from(((number as i32) as f32) > number);
    (whole, if number.is_nan() { 0.0 } else { number - whole as f32 })
}

/// Exact at both ends, even next to an infinity.
#[inline]
fn mix(first: Texel, second: impl FnOnce() -> Texel, part: f32) -> Texel {
    if part == 0.0 {
        return first;
    }
    let second = second();
    [0, 1, 2, 3].map(|channel| first[channel] * (1.0 - part) + second[channel] * part)
}

impl Lookup<'_> {
    #[inline]
    fn float(&self, operand: usize, lane: usize) -> f32 {
        f32::from_bits(self.access.word(operand, lane))
    }

    #[inline]
    fn vector(&self, first: usize, lane: usize) -> [f32; 3] {
        let axes = self.access.image.axes();
        [0, 1, 2].map(|axis| if axis < axes { self.float(first + axis, lane) } else { 0.0 })
    }

    #[inline]
    fn offset(&self, index: usize, lane: usize) -> [i32; 3] {
        let (first, is_given) = (self.access.first_offset() + index * self.axes, self.access.image.offsets > 0);
        let along = |axis| self.access.word(first + axis, lane).cast_signed().clamp(-1 << 16, 1 << 16);
        [0, 1, 2].map(|axis| if is_given && axis < self.axes { along(axis) } else { 0 })
    }

    #[inline]
    fn spot(&self, lane: usize) -> Spot {
        let (image, given) = (self.access.image, self.vector(0, lane));
        let (face, place) = if self.is_cube { cube::project(given) } else { (0, given) };
        let (faces, mut layer) = (if self.is_cube { 6 } else { 1 }, 0);
        if image.coordinates() > image.axes() {
            layer = faces
                * (self.float(image.axes(), lane).round_ties_even() as u32).min(self.stored.extent.layers / faces - 1);
        }
        let reference = image.compares.then(|| self.float(image.coordinates(), lane));
        let reference =
            reference.map(|depth| if self.stored.format.is_normalized() { depth.clamp(0.0, 1.0) } else { depth });
        Spot { place, layer, face, offset: self.offset(0, lane), reference }
    }

    #[inline]
    fn lane(&self, lane: usize) -> Texel {
        let (spot, own, sampler) = (self.spot(lane), self.access.first_own(), self.access.sampler);
        let (action, axes) = (self.access.image.action, self.access.image.axes());
        let has_one_level = self.stored.levels.len() == 1 || sampler.mip.is_none();
        let (gradients, bias, least) = match action {
            Action::Gather => return self.gather(spot, self.access.word(own, lane) as usize % 4, lane),
            Action::SampleLevel => return self.at_level(spot, self.float(own, lane)),
            Action::Sample | Action::SampleGradient
                if has_one_level && sampler.magnify == sampler.minify && sampler.anisotropy <= 1 =>
            {
                return self.filtered(spot, &self.stored.levels[0], sampler.magnify);
            }
            Action::SampleGradient => {
                ([own, own + axes].map(|first| self.vector(first, lane)), 0.0, self.float(own + 2 * axes, lane))
            }
            Action::Sample => (self.quad_gradients(lane), self.float(own, lane), self.float(own + 1, lane)),
            _ => (self.quad_gradients(lane), 0.0, f32::NEG_INFINITY),
        };
        let on_face = |gradient| {
            if self.is_cube { cube::project_gradient(spot.face, self.vector(0, lane), gradient) } else { gradient }
        };
        let (level, count, along) = self.footprint(gradients.map(on_face));
        let level = (level + bias).max(least);
        if action == Action::QueryLevel {
            let (first, part) = self.levels(level);
            return [first as f32 + part, level, 0.0, 0.0];
        } else if count == 1 {
            return self.at_level(spot, level);
        }
        (1..=count).fold([0.0; 4], |sum, index| {
            let shift = index as f32 / (count + 1) as f32 - 0.5;
            let texel =
                self.at_level(Spot { place: [0, 1, 2].map(|it| spot.place[it] + shift * along[it]), ..spot }, level);
            [0, 1, 2, 3].map(|channel| sum[channel] + texel[channel] / count as f32)
        })
    }

    fn quad_gradients(&self, lane: usize) -> [[f32; 3]; 2] {
        let [corner, right, below] = [0, 1, 2].map(|index| self.vector(0, lane & !3 | index));
        [right, below].map(|other| [0, 1, 2].map(|axis| other[axis] - corner[axis]))
    }

    /// The texels that a coordinate of 1 spans in a level.
    #[inline]
    fn scale(&self, level: &Level) -> [f32; 3] {
        level.size.map(|side| if self.is_rectangle { 1.0 } else { side as f32 })
    }

    /// The level that a pixel's footprint asks for, how many lookups it takes, and its longer side.
    fn footprint(&self, gradients: [[f32; 3]; 2]) -> (f32, u32, [f32; 3]) {
        let scale = self.scale(&self.stored.levels[0]);
        let [across, down] =
            gradients.map(|it| (0..self.axes).map(|axis| (it[axis] * scale[axis]).powi(2)).sum::<f32>());
        let (longer, shorter, along) =
            if across >= down { (across, down, gradients[0]) } else { (down, across, gradients[1]) };
        let most = if self.is_cube || self.stored.format.is_integer() {
            1
        } else {
            self.access.sampler.anisotropy.clamp(1, 16)
        };
        if most == 1 || longer <= 1.0 {
            return (0.5 * longer.log2(), 1, along);
        }
        let ratio = (longer / shorter).sqrt().min(most as f32);
        (0.5 * longer.log2() - ratio.log2(), (ratio.ceil() as u32).max(1), along)
    }

    /// The first level to read, and how much of the next.
    #[inline]
    fn levels(&self, wanted: f32) -> (usize, f32) {
        let (first, part) = split(wanted.clamp(0.0, (self.stored.levels.len() - 1) as f32));
        match self.access.sampler.mip {
            None => (0, 0.0),
            Some(Filter::Linear) if !self.stored.format.is_integer() => (first as usize, part),
            Some(_) => (first as usize + usize::from(part > 0.5), 0.0),
        }
    }

    fn at_level(&self, spot: Spot, wanted: f32) -> Texel {
        let (sampler, (first, part)) = (self.access.sampler, self.levels(wanted));
        let filter = if wanted > 0.0 { sampler.minify } else { sampler.magnify };
        let read = |level: usize| self.filtered(spot, &self.stored.levels[level], filter);
        mix(read(first), || read(first + 1), part)
    }

    /// The texel at or before a place, which is first moved back by `shift` texels, and how far past it that lies.
    #[inline]
    fn corner(&self, spot: Spot, level: &Level, shift: f32) -> ([i32; 3], [f32; 3]) {
        let (scale, mut corner, mut parts) = (self.scale(level), spot.offset, [0.0; 3]);
        for axis in 0..self.axes {
            let (whole, part) = split(spot.place[axis] * scale[axis] - shift);
            (corner[axis], parts[axis]) = (corner[axis] + whole, part);
        }
        (corner, parts)
    }

    fn filtered(&self, spot: Spot, level: &Level, filter: Filter) -> Texel {
        if filter == Filter::Nearest || self.stored.format.is_integer() {
            let (corner, last) = (self.corner(spot, level, 0.0).0, level.size[0].cast_signed() - 1);
            return self.texel(spot, level, if self.is_cube { corner.map(|it| it.clamp(0, last)) } else { corner });
        }
        let ([x, y, z], [along_x, along_y, along_z]) = self.corner(spot, level, 0.5);
        let row = |y, z| mix(self.texel(spot, level, [x, y, z]), || self.texel(spot, level, [x + 1, y, z]), along_x);
        let slice = |z| mix(row(y, z), || row(y + 1, z), along_y);
        mix(slice(z), || slice(z + 1), along_z)
    }

    fn gather(&self, spot: Spot, channel: usize, lane: usize) -> Texel {
        let level = &self.stored.levels[0];
        [0, 1, 2, 3].map(|index| {
            let (offset, [right, down]) = match self.access.image.offsets {
                4 => (self.offset(index, lane), [0, 0]),
                _ => (spot.offset, [[0, 1], [1, 1], [1, 0], [0, 0]][index]),
            };
            let [x, y, z] = self.corner(Spot { offset, ..spot }, level, 0.5).0;
            self.texel(spot, level, [x + right, y + down, z])[channel]
        })
    }

    /// A texel that may be outside, after the comparison if there is one.
    #[inline]
    fn texel(&self, spot: Spot, level: &Level, [x, y, z]: [i32; 3]) -> Texel {
        let (sampler, format, [width, height, depth]) = (self.access.sampler, self.stored.format, level.size);
        let wrapped = || {
            Some([
                sampler.wrap[0].apply(x, width)?,
                sampler.wrap[1].apply(y, height)?,
                sampler.wrap[2].apply(z, depth)?,
            ])
        };
        let found = match [x, y].map(|along| along.cast_unsigned() >= width) {
            [true, true] if self.is_cube => return self.cube_corner(spot, level, [x, y]),
            [true, _] | [_, true] if self.is_cube => Some(cube::across_edge(spot.face, [x, y], width)),
            _ => wrapped().map(|texel| (spot.face, texel)),
        };
        let bits = match found {
            Some((face, texel)) => {
                format.decode(level.texel(format, texel, (spot.layer + face) * self.stored.extent.samples))
            }
            None => format.filled(sampler.white_border.into()),
        };
        let texel = bits.map(f32::from_bits);
        spot.reference.map_or(texel, |reference| [u8::from(sampler.compare.holds(reference, texel[0])).into(); 4])
    }

    /// Only three texels meet at a corner, so the fourth is their mean.
    #[cold]
    fn cube_corner(&self, spot: Spot, level: &Level, [x, y]: [i32; 2]) -> Texel {
        let [inner_x, inner_y] = [x, y].map(|along| along.clamp(0, level.size[0].cast_signed() - 1));
        let texels = [[inner_x, inner_y], [x, inner_y], [inner_x, y]].map(|[x, y]| self.texel(spot, level, [x, y, 0]));
        if self.stored.format.is_integer() {
            return texels[0];
        }
        [0, 1, 2, 3].map(|channel| texels.iter().map(|texel| texel[channel]).sum::<f32>() / 3.0)
    }
}
