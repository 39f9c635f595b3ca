//! The frame's lights: which is the sun, how far the others reach, and their data for the shaders.

mod clusters;
mod sun;

use glam::{UVec3, Vec3};
use vulkiln_device::{Device, Result, shader_struct};
use vulkiln_scene::{Bounds, Fog, Light, LightKind, NodeId, Scene};

use self::clusters::{Clusters, Sphere};
pub(crate) use self::sun::{SUN_LUX, Sun};
use super::environment::Maps;
use crate::context::Named;
use crate::exposure::Exposure;
use crate::view::View;

/// A light with no range of its own ends where it would add less than this to an exposed white surface.
const FAINTEST: f32 = 1e-3;

shader_struct! {
    /// See `lib/lighting.glsl`.
    struct LightingBlock {
        toward_sun: Vec3,
        exposure: f32,
        sun_color: Vec3,
        unlit_exposure: f32,
        fog_color: Vec3,
        fog_density: f32,
        cluster_counts: UVec3,
        environment_scale: f32,
        cluster_slicing: Vec3,
        roughest_mip: f32,
        fog_height: f32,
        fog_falloff: f32,
    }

    /// See `mesh/lights.glsl`.
    #[derive(Clone, Copy, Default)]
    pub(crate) struct PunctualLight {
        pub position: Vec3,
        inverse_range_squared: f32,
        color: Vec3,
        cone_scale: f32,
        pub backward: Vec3,
        cone_offset: f32,
        pub shadow_layer: i32,
        pub shadow_maps: i32,
        pub shadow_texel_slope: f32,
        _padding: f32,
    }
}

impl PunctualLight {
    pub fn new(scene: &Scene, node: NodeId, light: &Light, exposure: f32) -> Self {
        let placement = scene.world_transform(node);
        let color = (light.color * light.intensity * exposure).clamp(Vec3::ZERO, Vec3::splat(1e30));
        let range = light.range.unwrap_or((color.max_element() / (FAINTEST * std::f32::consts::PI)).sqrt());
        let (cone_scale, cone_offset) = match light.kind {
            LightKind::Spot { inner_angle, outer_angle } => {
                let scale = 1.0 / (inner_angle.cos() - outer_angle.cos()).max(1e-3);
                (scale, -outer_angle.cos() * scale)
            }
            _ => (0.0, 1.0),
        };
        let directional = light.kind == LightKind::Directional;
        Self {
            position: placement.translation.into(),
            inverse_range_squared: if directional { 0.0 } else { range.clamp(1e-9, 1e15).powi(-2) },
            color,
            cone_scale,
            backward: Vec3::from(placement.z_axis).normalize_or(Vec3::Z),
            cone_offset,
            ..Self::default()
        }
    }

    /// Infinite for a directional light.
    pub fn range(&self) -> f32 {
        self.inverse_range_squared.sqrt().recip()
    }

    /// The cosine of the angle from the axis at which the light ends: -1 unless it is a spot.
    pub fn outer_cosine(&self) -> f32 {
        (-self.cone_offset / self.cone_scale).max(-1.0)
    }

    /// What it gives to a surface, as `attenuation` in the shader does.
    pub fn illuminance(&self, point: Vec3, normal: Vec3) -> f32 {
        let (toward, distance) = (self.position - point).normalize_and_length();
        if self.inverse_range_squared == 0.0 {
            return self.color.max_element() * normal.dot(self.backward).max(0.0);
        }
        let window = (1.0 - (distance * distance * self.inverse_range_squared).powi(2)).max(0.0);
        let cone = (self.backward.dot(toward) * self.cone_scale + self.cone_offset).clamp(0.0, 1.0);
        self.color.max_element() * normal.dot(toward).max(0.0) * window * (cone / distance.max(1e-4)).powi(2)
    }

    /// The smallest sphere around all that it lights.
    fn sphere(&self) -> Sphere {
        let (range, cosine) = (self.range(), self.outer_cosine());
        let (along, radius) = match cosine {
            std::f32::consts::FRAC_1_SQRT_2.. => (range / (2.0 * cosine), range / (2.0 * cosine)),
            0.0.. => (range * cosine, range * (1.0 - cosine * cosine).sqrt()),
            _ => (0.0, range),
        };
        Sphere { center: self.position - self.backward * along, radius }
    }
}

/// The lights in view, other than the sun.
#[derive(Default)]
pub(crate) struct Lights {
    pub visible: Vec<PunctualLight>,
    /// Indices into `visible`, nearest to the camera first.
    pub shadowed: Vec<usize>,
    clusters: Clusters,
}

impl Lights {
    pub fn gather(&mut self, scene: &Scene, sun: &Sun, view: &View, exposure: f32) {
        self.visible.clear();
        self.shadowed.clear();
        for (node, light) in sun.other_lights(scene).filter(|&(node, _)| scene.is_shown(node)) {
            let punctual = PunctualLight::new(scene, node, light, exposure);
            let Sphere { center, radius } = punctual.sphere();
            let local = light.kind != LightKind::Directional;
            if punctual.color != Vec3::ZERO
                && (!local || view.may_see(Bounds { min: center - radius, max: center + radius }))
            {
                self.shadowed.extend((local && light.shadows).then_some(self.visible.len()));
                self.visible.push(punctual);
            }
        }
        let distance = |index: &usize| self.visible[*index].position.distance_squared(view.camera.position);
        self.shadowed.sort_unstable_by(|a, b| distance(a).total_cmp(&distance(b)));
    }

    /// Sorts the lights into clusters over the part of the view that `bounds` reaches.
    pub fn cluster(&mut self, view: &View, bounds: Bounds) {
        self.clusters.build(view, bounds, self.visible.iter().map(PunctualLight::sphere));
    }

    pub fn upload(
        &self,
        device: &mut Device,
        sun: &Sun,
        fog: Option<Fog>,
        environment: &Maps,
        exposure: Exposure,
    ) -> Result<[Named; 3]> {
        let fog = fog.unwrap_or(Fog::new(0.0, 0.0));
        let block = LightingBlock {
            toward_sun: sun.direction,
            exposure: exposure.lit,
            sun_color: sun.color * exposure.lit,
            unlit_exposure: exposure.unlit,
            fog_color: fog.color,
            fog_density: fog.density.max(0.0),
            cluster_counts: self.clusters.counts,
            environment_scale: environment.scale * sun.sky_scale * exposure.lit,
            cluster_slicing: self.clusters.slicing,
            roughest_mip: environment.roughest_mip as f32,
            fog_height: fog.height,
            fog_falloff: fog.falloff,
        };
        // A buffer cannot be empty.
        let lights = if self.visible.is_empty() { &[PunctualLight::default()] } else { &self.visible[..] };
        Ok([
            ("lighting", device.transient(&block)?.into()),
            ("Lights", device.transient(lights)?.into()),
            ("Clusters", device.transient(&self.clusters.words[..])?.into()),
        ])
    }
}
