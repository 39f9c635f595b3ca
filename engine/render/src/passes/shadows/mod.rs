//! Shadow maps: cascades for the sun, and one or six maps for each local light. A map is kept while nothing changes.

mod cascades;
mod local;
mod maps;
mod receivers;

use glam::{Mat4, Vec3, Vec4};
use vulkiln_device::{Compare, Filter, Result, SamplerDescription, Wrap, shader_struct};
use vulkiln_scene::Bounds;

pub(crate) use self::maps::Map;
use self::maps::{Layout, Maps, Wanted};
use super::lights::{Lights, Sun};
use crate::Settings;
use crate::context::{Context, Named};
use crate::resident::Resident;
use crate::style::ShadowDepth;
use crate::variants::Variants;
use crate::view::View;

const MAX_CASCADES: usize = 4;
const MAX_LOCAL_MAPS: usize = 24;
/// The texels at a map's edge that only the filter reaches.
const BORDER: f32 = 5.0;

shader_struct! {
    /// See `mesh/shadow_maps.glsl`.
    #[derive(Default)]
    struct ShadowsBlock {
        local_matrices: [Mat4; MAX_LOCAL_MAPS],
        sun_from_world: [Vec4; 3],
        cascade_placements: [Vec4; MAX_CASCADES],
        cascade_ends: Vec3,
        inverse_reach: f32,
        first_texel: f32,
        texel_depth: f32,
    }
}

impl ShadowsBlock {
    /// `matrices` lead from the world to each cascade's texture coordinates and depth.
    fn place_cascades(&mut self, matrices: [Mat4; MAX_CASCADES], eye: Vec3) {
        let (first, scale) = (matrices[0], |matrix: Mat4, row| matrix.row(row).truncate().length());
        self.sun_from_world = [first.x_axis, first.y_axis, first.z_axis];
        self.cascade_placements =
            matrices.map(|matrix| matrix.transform_point3(eye).extend(scale(matrix, 0) / scale(first, 0)));
        self.texel_depth = self.first_texel * scale(first, 2);
    }
}

#[derive(Default)]
pub(crate) struct Shadows {
    block: ShadowsBlock,
    sun: Maps,
    local: Maps,
}

/// What casts the shadows, and who sees them.
pub(crate) struct Casters<'a> {
    pub scene: &'a Resident,
    pub sun: &'a Sun,
    pub view: &'a View,
    pub settings: &'a Settings,
    /// Whether any material in the scene looks at shadows.
    pub is_read: bool,
}

impl Shadows {
    /// Forgets the maps that hold any of these boxes.
    pub fn disturb(&mut self, boxes: &[Bounds]) {
        self.sun.disturb(boxes);
        self.local.disturb(boxes);
    }

    /// Decides on this frame's maps, and tells each light where its own are.
    pub fn plan(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        casters: &Casters,
        lights: &mut Lights,
    ) -> Result<()> {
        let &Casters { scene, sun, view, settings, is_read } = casters;
        let size = settings.shadow_size.clamp(128, context.device.capabilities().limits.texture_size);
        let (bounds, depth) = (scene.objects.all_bounds(), ShadowDepth::of_sun(context.device));
        let mut block = ShadowsBlock { cascade_ends: Vec3::MAX, ..Default::default() };
        // With no cascade, shadows have faded out before they begin.
        let mut reach: f32 = 1e-20;
        self.sun.wanted.clear();
        self.local.wanted.clear();
        if settings.shadows && is_read && bounds.radius().is_normal() {
            if sun.shadows && sun.shines() {
                for (index, cascade) in cascades::fit(view, sun.direction, bounds, settings, size, depth).enumerate() {
                    match index.checked_sub(1) {
                        None => block.first_texel = cascade.texel,
                        Some(nearer) => block.cascade_ends[nearer] = reach,
                    }
                    reach = cascade.end;
                    self.sun.wanted.push(Wanted { camera: cascade.camera, receivers: Some(cascade.receivers) });
                }
            }
            for &index in &lights.shadowed {
                local::place(&mut lights.visible[index], bounds, size / 2, &mut self.local.wanted);
            }
        }
        let mut matrices = [Mat4::IDENTITY; MAX_CASCADES];
        self.sun.plan(context, variants, casters, Layout { name: "sun shadows", size, depth }, &mut matrices)?;
        block.inverse_reach = reach.recip();
        block.place_cascades(matrices, view.camera.position);
        let layout = Layout { name: "local shadows", size: size / 2, depth: ShadowDepth::Float };
        self.local.plan(context, variants, casters, layout, &mut block.local_matrices)?;
        self.block = block;
        Ok(())
    }

    /// Each must be [gathered](Map::gather) between planning and drawing.
    pub fn maps(&mut self) -> [&mut [Map]; 2] {
        [self.sun.planned(), self.local.planned()]
    }

    pub fn draw(&mut self, context: &mut Context, scene: &Resident) -> Result<[Named; 3]> {
        let sun_maps = self.sun.draw(context, scene)?;
        let local_maps = self.local.draw(context, scene)?;
        // Comparisons can be blended even where the format itself cannot be filtered.
        let sampler = SamplerDescription::LINEAR.filters(Filter::Linear, Filter::Linear, None).wrap(Wrap::Clamp);
        let sampler = context.device.sampler(&sampler.compare(Compare::GreaterOrEqual))?;
        Ok([
            ("shadows", context.device.transient(&self.block)?.into()),
            ("sun_shadow_maps", sun_maps.sampled(sampler)),
            ("local_shadow_maps", local_maps.sampled(sampler)),
        ])
    }
}
