//! How vertices are packed: a position and a normal, and then only the attributes that the geometry has.

use glam::{Vec2, Vec3, Vec3Swizzles, Vec4};
use vulkiln_device::{Format, VertexLayout};
use vulkiln_scene::Geometry;

bitflags::bitflags! {
    /// The optional attributes, in their order in a vertex. Each name is a macro in the shaders.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
    pub(crate) struct Attributes: u8 {
        const TANGENTS = 1;
        const COLORS = 1 << 1;
        const UV0 = 1 << 2;
        const UV1 = 1 << 3;
        const UV2 = 1 << 4;
        const UV3 = 1 << 5;
    }
}

const ATTRIBUTES: [(Attributes, &str, Format); 8] = [
    (Attributes::empty(), "position", Format::Rgb32Float),
    (Attributes::empty(), "normal", Format::Rg16Snorm),
    (Attributes::TANGENTS, "tangent", Format::Rgba8Snorm),
    (Attributes::COLORS, "color", Format::Rgba16Unorm),
    (Attributes::UV0, "uv0", Format::Rg32Float),
    (Attributes::UV1, "uv1", Format::Rg32Float),
    (Attributes::UV2, "uv2", Format::Rg32Float),
    (Attributes::UV3, "uv3", Format::Rg32Float),
];

const UV_SETS: [Attributes; Geometry::MAX_UV_SETS] =
    [Attributes::UV0, Attributes::UV1, Attributes::UV2, Attributes::UV3];

impl Attributes {
    pub fn of(geometry: &Geometry) -> Self {
        let sets = UV_SETS.iter().enumerate().filter(|(set, _)| !geometry.uvs(*set).is_empty());
        let mut attributes: Self = sets.map(|(_, flag)| *flag).collect();
        attributes.set(Self::TANGENTS, !geometry.tangents().is_empty());
        attributes.set(Self::COLORS, !geometry.colors().is_empty());
        attributes
    }

    pub fn has_uvs(self, set: usize) -> bool {
        UV_SETS.get(set).is_some_and(|flag| self.contains(*flag))
    }

    /// In bytes.
    pub fn stride(self) -> u32 {
        self.present().map(|(_, format)| format.block_bytes()).sum()
    }

    pub fn layout(self) -> VertexLayout {
        let add = |(layout, offset): (VertexLayout, u32), (name, format): (&str, Format)| {
            (layout.attribute(name, format, offset), offset + format.block_bytes())
        };
        self.present().fold((VertexLayout::new(self.stride()), 0), add).0
    }

    fn present(self) -> impl Iterator<Item = (&'static str, Format)> {
        ATTRIBUTES.into_iter().filter(move |(flag, ..)| self.contains(*flag)).map(|(_, name, format)| (name, format))
    }
}

pub(crate) fn pack_vertices(geometry: &Geometry) -> Vec<u32> {
    let mut words = Vec::with_capacity(geometry.positions().len() * Attributes::of(geometry).stride() as usize / 4);
    for (index, position) in geometry.positions().iter().enumerate() {
        words.extend(position.to_array().map(f32::to_bits));
        let normal = octahedral(geometry.normals().get(index).copied().unwrap_or(Vec3::Z));
        words.push(bytemuck::cast((normal * 32767.0).round().to_array().map(|value| value as i16)));
        if let Some(tangent) = geometry.tangents().get(index) {
            words.push(bytemuck::cast((tangent * 127.0).round().to_array().map(|value| value as i8)));
        }
        if let Some(color) = geometry.colors().get(index) {
            let channels = (color.max(Vec4::ZERO) * 65535.0).round().to_array().map(|value| value as u16);
            words.extend(bytemuck::cast::<_, [u32; 2]>(channels));
        }
        for uv in (0..Geometry::MAX_UV_SETS).filter_map(|set| geometry.uvs(set).get(index)) {
            words.extend(uv.to_array().map(f32::to_bits));
        }
    }
    words
}

/// As `octahedral_encode` in `lib/math.glsl`.
fn octahedral(normal: Vec3) -> Vec2 {
    let normal = normal / normal.abs().element_sum();
    if normal.z >= 0.0 { normal.xy() } else { (1.0 - normal.yx().abs()).copysign(normal.xy()) }
}
