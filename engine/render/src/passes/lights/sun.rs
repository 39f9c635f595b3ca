//! The one directional light that has cascaded shadows and lights the sky.

use glam::Vec3;
use vulkiln_scene::{Environment, Light, LightKind, NodeId, Scene, Sky};

/// The illuminance of the default sun straight overhead: it makes white paper about as bright as a display.
pub(crate) const SUN_LUX: f32 = 3.0;

#[derive(Clone, Copy)]
pub(crate) struct Sun {
    /// Toward it.
    pub direction: Vec3,
    /// In lux; zero if there is no sun.
    pub color: Vec3,
    pub shadows: bool,
    /// The factor on the environment: a sky is computed for a sun of one lux.
    pub sky_scale: f32,
    node: Option<NodeId>,
}

impl Sun {
    /// The scene's first directional light, one with shadows if there is any; else the sky's, unless lamps replace it.
    pub fn of(scene: &Scene) -> Self {
        let sky = if let Environment::Sky(sky) = &scene.environment { Some(sky) } else { None };
        let directional =
            scene.lights().filter(|&(node, light)| light.kind == LightKind::Directional && scene.is_shown(node));
        if let Some((node, light)) = directional.min_by_key(|(_, light)| !light.shadows) {
            let direction = Vec3::from(scene.world_transform(node).z_axis).normalize_or(Vec3::Y);
            let color = (light.color * light.intensity).max(Vec3::ZERO);
            let sky_scale = sky.map_or(1.0, |sky| sky.intensity * color.max_element());
            return Self { direction, color, shadows: light.shadows, sky_scale, node: Some(node) };
        }
        let Some(sky) = sky else {
            return Self { direction: Vec3::Y, color: Vec3::ZERO, shadows: false, sky_scale: 1.0, node: None };
        };
        let (direction, lux) = (sky.sun_direction.normalize_or(Vec3::Y), SUN_LUX * sky.intensity);
        let color = if sky.keeps_sun || scene.lights().next().is_none() {
            through_air(sky, direction.y) * lux
        } else {
            Vec3::ZERO
        };
        Self { direction, color, shadows: true, sky_scale: lux, node: None }
    }

    pub fn shines(&self) -> bool {
        self.color != Vec3::ZERO
    }

    pub fn other_lights<'a>(&self, scene: &'a Scene) -> impl Iterator<Item = (NodeId, &'a Light)> + use<'a> {
        let sun = self.node;
        scene.lights().filter(move |(node, _)| Some(*node) != sun)
    }
}

/// The colour of a sun whose direction rises this much, where one overhead is white. The air is that of
/// `environment/sky.frag`.
fn through_air(sky: &Sky, rise: f32) -> Vec3 {
    const AIR_DEPTH: Vec3 = Vec3::new(0.056, 0.136, 0.266);
    const DUST_DEPTH: f32 = 0.0144;
    // Rozenberg's formula for the length of the path, against that from the zenith.
    let air_mass = 1.0 / (rise.max(0.0) + 0.025 * (-11.0 * rise.max(0.0)).exp());
    let above_horizon = (rise / 0.02 + 1.0).clamp(0.0, 1.0);
    (-(AIR_DEPTH + DUST_DEPTH * sky.haze) * (air_mass - 1.0)).exp() * above_horizon
}
