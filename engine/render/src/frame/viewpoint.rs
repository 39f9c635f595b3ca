//! One camera's part of a frame: its passes in their order.

use rayon::prelude::*;
use vulkiln_device::{Device, Result, Texture};
use vulkiln_scene::{Bounds, Environment, LightKind, Scene};

use super::{Shared, timed};
use crate::context::{Context, DEPTH, HDR, Named, Target};
use crate::draws::{DrawList, Recorder};
use crate::exposure::Exposure;
use crate::passes::culling::Culling;
use crate::passes::depth::{DepthBuffers, DepthPass};
use crate::passes::display::Display;
use crate::passes::effects::Effects;
use crate::passes::forward::{self, Background, Forward, Resolve, Shaded};
use crate::passes::lights::{Lights, Sun};
use crate::passes::occlusion;
use crate::passes::particles::Particles;
use crate::passes::shadows::{Casters, Map, Shadows};
use crate::passes::temporal::Temporal;
use crate::resident::Resident;
use crate::style::{FrameFeatures, Look, MaterialFeatures, MeshPass, ShadowDepth};
use crate::variants::Variants;
use crate::view::View;
use crate::{AntiAliasing, DebugView, Settings, Shot};

/// With fewer objects than this in the shadow maps, waking other threads takes longer than gathering them.
const WORTH_THREADS: usize = 8192;

/// The passes of a camera, and what they keep between frames.
#[derive(Default)]
pub(super) struct Viewpoint {
    /// What the last frame was shaded with, which serves while the pipelines of a new look are building.
    pub look: Option<Look>,
    lights: Lights,
    shadows: Shadows,
    /// What the camera sees.
    list: DrawList,
    culling: Culling,
    depth: DepthPass,
    forward: Forward,
    /// Only while the settings ask for it.
    pub temporal: Option<Temporal>,
    effects: Effects,
    display: Display,
    previous_time: Option<f32>,
    pub kept_depth: Option<Texture>,
}

impl Viewpoint {
    pub fn draw(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        shared: &mut Shared,
        (shot, exposure): (&Shot, Exposure),
        target: Texture,
    ) -> Result<()> {
        let (info, settings) = (context.device.texture_info(target)?, shot.settings);
        let previous_time = self.previous_time.replace(settings.time).unwrap_or(settings.time);
        let view = View::new(shot.camera, [info.width, info.height]);
        let mut view = view.at(settings.time, previous_time).allowing(settings.detail_error);
        let shaded = self.shade(context, variants, shared, &mut view, settings, exposure)?;
        self.kept_depth = shaded.and_then(|shaded| shaded.opaque_depth).filter(|_| settings.keep_depth);
        self.display.run(context, settings, &self.effects, &view, shaded, target)
    }

    /// Forgets the shadow maps that hold any of these boxes.
    pub fn disturb(&mut self, boxes: &[Bounds]) {
        self.shadows.disturb(boxes);
    }

    pub fn destroy(mut self, device: &mut Device) {
        self.culling.destroy(device);
        self.display.destroy(device);
    }

    /// The exposed radiance, unless too few pipelines are built to show anything.
    fn shade(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        shared: &mut Shared,
        view: &mut View,
        settings: &Settings,
        exposure: Exposure,
    ) -> Result<Option<Shaded>> {
        let &mut Shared { scene, ref sun, environment, draws_meshes, particles, lines, .. } = shared;
        let resident = &mut *shared.resident;
        let Some(look) = self.look else { return Ok(None) };
        let keep_depth = self.effects.update(context, &settings.effects, settings.transparent) || settings.keep_depth;
        timed!(context, "lights", {
            self.lights.gather(scene, sun, view, exposure.lit);
            self.lights.cluster(view, resident.objects.all_bounds());
        });
        let [shadowed, occluded] = what_is_read(resident, look);
        let is_read = shadowed && draws_meshes;
        let casters = Casters { scene: resident, sun, view, settings, is_read };
        self.shadows.plan(context, variants, &casters, &mut self.lights)?;
        if draws_meshes {
            timed!(context, "draw lists", self.gather(resident, view, settings.culling));
            let [cascades, local] = self.shadows.maps();
            let casters = cascades.iter().chain(&*local).filter_map(Map::list_to_draw);
            shared.deform.run(context.device, scene, resident, casters.chain([&self.list]))?;
        }
        let resident = &*resident;
        let shadows = self.shadows.draw(context, resident)?;

        let temporal = settings.anti_aliasing == AntiAliasing::Temporal;
        self.temporal = temporal.then(|| self.temporal.take().unwrap_or_default());
        self.temporal.iter_mut().for_each(|temporal| temporal.jitter(view));
        let mut recorder = Recorder { scene: resident, view, list: &self.list, indirect: None };
        let depth = context.transient(Target { samples: look.samples, ..Target::new("depth", DEPTH, view.size) })?;
        if culls_on_gpu(context.device, look, settings) {
            recorder.indirect = self.culling.run(context, variants, recorder, depth)?;
        }
        let occluded = occluded && settings.ambient_occlusion;
        let early = temporal || occluded;
        let early = early.then(|| self.depth.run(context, variants, recorder, temporal)).transpose()?;
        let occlusion = ambient_occlusion(context, view, early.filter(|_| occluded), look)?;

        early.filter(|_| !temporal).into_iter().for_each(|early| context.release(early.depth));

        let Some((maps, environment)) = environment else { return Ok(None) };
        let lights = self.lights.upload(context.device, sun, scene.fog, &maps, exposure)?;
        let background = match &scene.environment {
            _ if settings.transparent => Background::Transparent,
            _ if look.debug_view != DebugView::None => Background::Black,
            Environment::Sky(sky) => Background::Sky(sky.clouds),
            _ => Background::Panorama,
        };
        let resources = &[&environment[..], &lights, &shadows, occlusion.as_slice()];
        let inputs = forward::Inputs { recorder, depth, look, background, resources, keep_depth, particles, lines };
        let Some(mut shaded) = self.forward.run(context, variants, &inputs)? else { return Ok(None) };
        if let (Some(DepthBuffers { depth, motion: Some(motion) }), Some(temporal)) = (early, &mut self.temporal) {
            let source = shaded.radiance;
            shaded.radiance = temporal.run(context, view, source, [depth, motion])?;
            if shaded.radiance != source {
                context.release(source);
            }
        }
        Ok(Some(shaded))
    }

    /// Lists what the camera sees, and what is in each shadow map that has to be drawn.
    fn gather(&mut self, scene: &Resident, view: &View, culling: bool) {
        let (list, [cascades, local]) = (&mut self.list, self.shadows.maps());
        let work: usize = cascades.iter().chain(&*local).map(Map::work).sum();
        let mut camera = || list.gather(scene, view, culling);
        if work >= WORTH_THREADS {
            rayon::join(camera, || cascades.par_iter_mut().chain(local).for_each(|map| map.gather(scene, culling)));
        } else {
            camera();
            cascades.iter_mut().chain(local).for_each(|map| map.gather(scene, culling));
        }
    }

    /// Takes up the wanted look if its pipelines are built, or if there is nothing to show meanwhile.
    pub fn choose_look(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        (resident, particles): (&Resident, &mut Particles),
        wanted: Look,
        settings: &Settings,
    ) {
        let passes = mesh_passes(context.device, wanted, settings);
        let built = variants.are_built(context.pipelines, &resident.styles, &passes)
            & particles.request(context.pipelines, wanted);
        let has_shown = self.look.is_some_and(|look| {
            resident.shown.iter().all(|shown| variants.was_built(context.pipelines, shown.key, MeshPass::Forward(look)))
        });
        context.complete &= built;
        if (Resolve::new(context, wanted.samples).is_some() && built) || !has_shown {
            self.look = Some(wanted);
        }
    }
}

/// Whether anything reads the shadow maps, and the ambient occlusion. Passes that nothing reads are left out.
fn what_is_read(resident: &Resident, look: Look) -> [bool; 2] {
    let styles = resident.shown.iter().map(|shown| shown.style);
    let mut lit = styles.filter(|style| !style.features.contains(MaterialFeatures::UNLIT));
    match look.debug_view {
        DebugView::None => [lit.clone().next().is_some(), lit.any(|style| style.is_opaque())],
        view => [view == DebugView::Cascades, view == DebugView::Occlusion],
    }
}

/// The forward pass, and the others that draw meshes or will when a light comes into view.
pub(super) fn mesh_passes(device: &Device, look: Look, settings: &Settings) -> [Option<MeshPass>; 5] {
    let motion = settings.anti_aliasing == AntiAliasing::Temporal;
    [
        Some(MeshPass::Forward(look)),
        look.features.contains(FrameFeatures::SUN_SHADOWS).then_some(MeshPass::Shadow(ShadowDepth::of_sun(device))),
        look.features.contains(FrameFeatures::LOCAL_SHADOWS).then_some(MeshPass::Shadow(ShadowDepth::Float)),
        culls_on_gpu(device, look, settings).then_some(MeshPass::Occluders { samples: look.samples }),
        (motion || settings.ambient_occlusion).then_some(MeshPass::Depth { motion }),
    ]
}

/// The overdraw view counts hidden surfaces too.
fn culls_on_gpu(device: &Device, look: Look, settings: &Settings) -> bool {
    settings.culling && look.debug_view != DebugView::Overdraw && Culling::suits(device)
}

/// It depends on which lights the scene has and not on which are in view, so that no pipeline is built during play.
pub(super) fn wanted_look(device: &Device, scene: &Scene, sun: &Sun, settings: &Settings) -> Look {
    let casts = |(_, light): (_, &vulkiln_scene::Light)| light.shadows && light.kind != LightKind::Directional;
    let mut features = FrameFeatures::empty();
    features.set(FrameFeatures::SUN, sun.shines());
    features.set(FrameFeatures::SUN_SHADOWS, settings.shadows && sun.shines() && sun.shadows);
    features.set(FrameFeatures::CLUSTERED_LIGHTS, sun.other_lights(scene).next().is_some());
    features.set(FrameFeatures::LOCAL_SHADOWS, settings.shadows && scene.lights().any(casts));
    features.set(FrameFeatures::AMBIENT_OCCLUSION, settings.ambient_occlusion);
    features.set(FrameFeatures::FOG, scene.fog.is_some() && settings.debug_view == DebugView::None);
    let samples = device.capabilities().best_samples(&[HDR, DEPTH], settings.msaa.max(1));
    Look { features, samples, debug_view: settings.debug_view }
}

/// The texture that the look's shaders read, if they read one.
fn ambient_occlusion(
    context: &mut Context,
    view: &View,
    early: Option<DepthBuffers>,
    look: Look,
) -> Result<Option<Named>> {
    let texture = match early.map_or(Ok(None), |early| occlusion::run(context, view, early.depth))? {
        Some(texture) => texture,
        None if look.features.contains(FrameFeatures::AMBIENT_OCCLUSION) => context.plain([1.0; 4])?,
        None => return Ok(None),
    };
    Ok(Some(("ambient_occlusion", texture.sampled(context.nearest))))
}
