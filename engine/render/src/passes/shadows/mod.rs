//! Shadow maps: cascades for the sun, and one or six maps for each local light. A map is kept while nothing changes.

mod cascades;
mod local;

use glam::{Mat4, Vec3, Vec4};
use vulkiln_device::{
    Compare, DepthTarget, Filter, RenderTargets, Result, SamplerDescription, Texture, Wrap, shader_struct,
};
use vulkiln_scene::Camera;

use super::lights::{Lights, Sun};
use crate::Settings;
use crate::context::{Context, DEPTH, Named, Target};
use crate::draws::Draws;
use crate::resident::Resident;
use crate::style::MeshPass;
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
        eye_depth: f32,
        first_texel: f32,
        first_texel_depth: f32,
    }
}

impl ShadowsBlock {
    /// `matrices` lead from the world to each cascade's texture coordinates and depth.
    fn place_cascades(&mut self, matrices: [Mat4; MAX_CASCADES], eye: Vec3) {
        let (first, scale) = (matrices[0], |matrix: Mat4, row| matrix.row(row).truncate().length());
        self.sun_from_world = [first.x_axis, first.y_axis, first.z_axis];
        self.cascade_placements =
            matrices.map(|matrix| matrix.transform_point3(eye).with_z(scale(matrix, 0) / scale(first, 0)).extend(0.0));
        self.eye_depth = first.transform_point3(eye).z;
        self.first_texel_depth = self.first_texel * scale(first, 2);
    }
}

#[derive(Default)]
pub(crate) struct Shadows {
    draws: Draws,
    sun: Maps,
    local: Maps,
}

/// The layers of one array texture.
#[derive(Default)]
struct Maps {
    wanted: Vec<Camera>,
    /// The texture and the scene's generation that `drawn` is about.
    state: Option<(Texture, u64)>,
    drawn: Vec<Option<Camera>>,
}

/// What casts the shadows, and who sees them.
pub(crate) struct Casters<'a> {
    pub scene: &'a Resident,
    pub sun: &'a Sun,
    pub view: &'a View,
    pub settings: &'a Settings,
}

impl Shadows {
    /// Also tells each light where its maps are.
    pub fn run(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        casters: &Casters,
        lights: &mut Lights,
    ) -> Result<[Named; 3]> {
        let &Casters { scene, sun, view, settings } = casters;
        let size = settings.shadow_size.clamp(128, context.device.capabilities().limits.texture_size);
        let bounds = scene.objects.all_bounds();
        let mut block = ShadowsBlock { cascade_ends: Vec3::MAX, ..Default::default() };
        // With no cascade, shadows have faded out before they begin.
        let mut reach: f32 = 1e-20;
        self.sun.wanted.clear();
        self.local.wanted.clear();
        if settings.shadows && bounds.radius().is_normal() {
            if sun.shadows && sun.shines() {
                for (index, cascade) in cascades::fit(view, sun.direction, bounds, settings, size).enumerate() {
                    match index.checked_sub(1) {
                        None => block.first_texel = cascade.texel,
                        Some(nearer) => block.cascade_ends[nearer] = reach,
                    }
                    reach = cascade.end;
                    self.sun.wanted.push(cascade.camera);
                }
            }
            for &index in &lights.shadowed {
                local::place(&mut lights.visible[index], bounds, size / 2, &mut self.local.wanted);
            }
        }
        if self.sun.wanted.len() + self.local.wanted.len() > 0
            && self.draws.set_pass(context, variants, scene, MeshPass::Shadow)
        {
            (self.sun.state, self.local.state) = (None, None);
        }
        let sun_maps = Target::new("sun shadows", DEPTH, [size; 2]);
        let mut matrices = [Mat4::IDENTITY; MAX_CASCADES];
        let sun_maps = self.sun.draw(context, &mut self.draws, casters, sun_maps, &mut matrices)?;
        block.inverse_reach = reach.recip();
        block.place_cascades(matrices, view.camera.position);
        let local_maps = Target::new("local shadows", DEPTH, [size / 2; 2]);
        let local_maps = self.local.draw(context, &mut self.draws, casters, local_maps, &mut block.local_matrices)?;

        // Comparisons can be blended even where the format itself cannot be filtered.
        let sampler = SamplerDescription::LINEAR.filters(Filter::Linear, Filter::Linear, None).wrap(Wrap::Clamp);
        let sampler = context.device.sampler(&sampler.compare(Compare::GreaterOrEqual))?;
        Ok([
            ("shadows", context.device.transient(&block)?.into()),
            ("sun_shadow_maps", sun_maps.sampled(sampler)),
            ("local_shadow_maps", local_maps.sampled(sampler)),
        ])
    }
}

impl Maps {
    fn draw(
        &mut self,
        context: &mut Context,
        draws: &mut Draws,
        &Casters { scene, settings, .. }: &Casters,
        mut target: Target,
        matrices: &mut [Mat4],
    ) -> Result<Texture> {
        // Layers are only ever added while there are any, so that a moving camera does not make textures.
        let layers = if self.wanted.is_empty() { 0 } else { self.wanted.len().max(self.drawn.len()) };
        target.layers = layers.max(1) as u32;
        if layers == 0 {
            target.size = [1, 1];
        }
        let texture = context.target(target)?;
        if self.state.replace((texture, scene.generation)) != self.state {
            self.drawn.clear();
        }
        self.drawn.resize(layers, None);
        let to_texture = Mat4::from_translation(Vec3::new(0.5, 0.5, 0.0)) * Mat4::from_scale(Vec3::new(0.5, 0.5, 1.0));
        for (layer, (&camera, matrix)) in self.wanted.iter().zip(matrices).enumerate() {
            let view = View::new(camera, target.size).at(settings.time, settings.time);
            *matrix = to_texture * view.block.clip_from_world;
            if self.drawn[layer] != Some(camera) {
                draws.gather(scene, &view);
                let targets =
                    RenderTargets::new(target.name).depth(DepthTarget::clear(texture.layer(layer as u32), 0.0));
                context.device.render_pass(&targets, |pass| draws.record_all(pass, context.pipelines, scene, &view))?;
                self.drawn[layer] = Some(camera);
            }
        }
        Ok(texture)
    }
}
