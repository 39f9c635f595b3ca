//! Choosing an exposure from the scene's lights, as a photographer does with an incident-light meter.
//!
//! It does not depend on the camera or on earlier frames, so the picture never pumps and the first frame is right.

use std::f32::consts::PI;

use glam::Vec3;
use vulkiln_scene::{Environment, Revision, Revisions, Scene};

use crate::passes::lights::{PunctualLight, SUN_LUX, Sun};
use crate::passes::temporal::halton;

/// The radiance that a white surface gets in the scene's brightest light.
const WHITE: f32 = 1.25;

#[derive(Clone, Copy)]
pub(crate) struct Exposure {
    pub lit: f32,
    /// Unlit materials follow an exposure that the caller chose, but not the meter, which is about light.
    pub unlit: f32,
}

#[derive(Default)]
pub(crate) struct Meter {
    /// The illuminance from lights other than the sun. It is measured once for a scene's lineage, so that a light
    /// that flickers, moves or is added is seen to do so.
    lamps: Option<(Revision, f32)>,
    /// The structure in which lamps were last found to light nothing.
    searched: Revision,
}

impl Meter {
    /// `environment` is the radiance of white in the environment's light, where that is not a sky.
    pub fn expose(&mut self, chosen: Option<f32>, scene: &Scene, sun: &Sun, environment: f32) -> Exposure {
        if let Some(exposure) = chosen {
            return Exposure { lit: exposure, unlit: exposure };
        }
        let (sunlight, rise) = (sun.color.max_element() / PI, sun.direction.y.max(0.0));
        let daylight = match scene.environment {
            // Outdoors, few surfaces face a low sun. The second term is a fit to what `environment/sky.frag` gives.
            Environment::Sky(_) => {
                sunlight * (0.55 + 0.45 * rise) + sun.sky_scale / SUN_LUX * (0.08 + 0.25 * rise.sqrt())
            }
            _ => sunlight + environment,
        };
        let Revisions { lineage, structure, .. } = scene.revisions();
        // A scene that is still black, or empty, has not had its measure.
        let is_early = |lamps: f32| lamps == 0.0 && !daylight.is_normal() && self.searched != structure;
        self.lamps.take_if(|&mut (measured, lamps)| measured != lineage || is_early(lamps));
        self.searched = structure;
        let (_, lamps) = *self.lamps.get_or_insert_with(|| (lineage, measure_lamps(scene, sun)));
        self.lamps.take_if(|_| scene.node_count() == 0);
        let white = daylight + lamps / PI;
        Exposure { lit: if white.is_normal() { WHITE / white } else { 1.0 }, unlit: 1.0 }
    }
}

/// The illuminance that a quarter of the light which lands on the scene exceeds. Going by light rather than by area
/// ignores both a large dark floor and a small hot spot.
fn measure_lamps(scene: &Scene, sun: &Sun) -> f32 {
    // So bright that no range is cut short for being faint.
    const GAIN: f32 = 1e9;
    let lamps: Vec<_> = sun
        .other_lights(scene)
        .filter(|&(node, _)| scene.is_shown(node))
        .map(|(node, light)| PunctualLight::new(scene, node, light, GAIN))
        .collect();
    if lamps.is_empty() {
        return 0.0;
    }
    let lit = surface_samples(scene).map(|(point, normal, area)| {
        let illuminance = lamps.iter().map(|lamp| lamp.illuminance(point, normal) / GAIN).sum::<f32>();
        (illuminance, illuminance * area)
    });
    let mut lit: Vec<(f32, f32)> = lit.filter(|(_, flux)| flux.is_normal()).collect();
    lit.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    let mut left = lit.iter().map(|(_, flux)| flux).sum::<f32>() / 4.0;
    let quartile = lit.iter().find(|(_, flux)| {
        left -= flux;
        left <= 0.0
    });
    quartile.map_or(0.0, |(illuminance, _)| *illuminance)
}

/// Points spread over the scene's triangles, each with its normal and a weight in proportion to the area it stands for.
fn surface_samples(scene: &Scene) -> impl Iterator<Item = (Vec3, Vec3, f32)> {
    const SAMPLES: u32 = 2048;
    let parts = scene.nodes().flat_map(|(node, _)| scene.primitives(node).iter().map(move |it| (node, &*it.geometry)));
    let parts: Vec<_> = parts.filter(|(_, geometry)| geometry.topology() == Default::default()).collect();
    (1..=SAMPLES).filter_map(move |index| {
        let pick = |count: usize, base| (halton(index, base) * count as f32) as usize;
        let &(node, geometry) = parts.get(pick(parts.len(), 2))?;
        let instances = &scene.node(node).instances;
        let copies = instances.len().max(1);
        let instance = instances.get(pick(copies, 11)).map(|instance| scene.world_transform(node) * *instance);
        let placement = instance.or_else(|| scene.placements(node, geometry).next())?;
        let triangles = geometry.indices().as_chunks::<3>().0;
        let corners = triangles.get(pick(triangles.len(), 3))?;
        let [a, b, c] = corners.map(|corner| placement.transform_point3(geometry.positions()[corner as usize]));
        let (normal, double_area) = (b - a).cross(c - a).normalize_and_length();
        let point = a.lerp(b.lerp(c, halton(index, 5)), halton(index, 7).sqrt());
        Some((
            point,
            normal * placement.matrix3.determinant().signum(),
            double_area * (triangles.len() * copies) as f32,
        ))
    })
}
