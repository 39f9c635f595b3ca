//! One frame, from a scene to a picture: the passes in their order.

use rayon::prelude::*;
use vulkiln_device::{Device, Result, Texture};
use vulkiln_scene::{Camera, Environment, LightKind, Scene};

use crate::context::{Context, DEPTH, HDR, Named, Target};
use crate::draws::{DrawList, Recorder};
use crate::exposure::Meter;
use crate::passes::culling::Culling;
use crate::passes::deform::Deform;
use crate::passes::depth::{DepthBuffers, DepthPass};
use crate::passes::display::Display;
use crate::passes::effects::Effects;
use crate::passes::environment::EnvironmentPass;
use crate::passes::forward::{self, Background, Forward, Resolve, Shaded};
use crate::passes::lights::{Lights, Sun};
use crate::passes::occlusion;
use crate::passes::shadows::{Casters, Map, Shadows};
use crate::passes::temporal::Temporal;
use crate::resident::Resident;
use crate::style::{FrameFeatures, Look, MaterialFeatures, MeshPass, ShadowDepth};
use crate::variants::Variants;
use crate::view::View;
use crate::{AntiAliasing, DebugView, Settings};

/// With fewer objects than this in the shadow maps, waking other threads takes longer than gathering them.
const WORTH_THREADS: usize = 8192;

/// Counts work that records no pass towards the frame's time on the CPU, and gives it a span.
macro_rules! timed {
    ($context:expr, $name:literal, $work:expr) => {{
        let (_span, start) = (tracing::info_span!($name).entered(), std::time::Instant::now());
        let result = $work;
        $context.device.add_cpu_time($name, start.elapsed());
        result
    }};
}

/// The passes, and what they keep between frames.
#[derive(Default)]
pub(crate) struct Frame {
    resident: Resident,
    /// What the last frame was shaded with, which serves while the pipelines of a new look are building.
    look: Option<Look>,
    has_drawn_meshes: bool,
    meter: Meter,
    pub environment: EnvironmentPass,
    deform: Deform,
    lights: Lights,
    shadows: Shadows,
    /// What the camera sees.
    list: DrawList,
    culling: Culling,
    depth: DepthPass,
    forward: Forward,
    pub temporal: Temporal,
    effects: Effects,
    display: Display,
    previous_time: Option<f32>,
}

impl Frame {
    pub fn draw(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        target: Texture,
    ) -> Result<()> {
        let info = context.device.texture_info(target)?;
        let previous_time = self.previous_time.replace(settings.time).unwrap_or(settings.time);
        let view = View::new(*camera, [info.width, info.height]);
        let mut view = view.at(settings.time, previous_time).allowing(settings.detail_error);
        let shaded = self.shade(context, variants, scene, &mut view, settings)?;
        self.display.run(context, settings, &self.effects, &view, shaded, target)
    }

    pub fn destroy(mut self, device: &mut Device) {
        // With a lost device there is nothing to cache.
        let _ = self.environment.flush(device);
        self.environment.destroy(device);
        self.resident.destroy(device);
        self.culling.destroy(device);
        self.display.destroy(device);
    }

    /// The exposed radiance, unless too few pipelines are built to show anything.
    fn shade(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        scene: &Scene,
        view: &mut View,
        settings: &Settings,
    ) -> Result<Option<Shaded>> {
        let sun = Sun::of(scene);
        let look = timed!(context, "scene", self.update_scene(context, variants, scene, &sun, settings)?);
        let keep_depth = self.effects.update(context, &settings.effects, settings.transparent);
        self.deform.run(context, scene, &mut self.resident)?;
        let environment = self.environment.run(context, scene, &sun)?;
        let exposure =
            self.meter.expose(settings.exposure, scene, &sun, environment.map_or(0.0, |(maps, _)| maps.white));

        timed!(context, "lights", {
            self.lights.gather(scene, &sun, view, exposure.lit);
            self.lights.cluster(view, self.resident.objects.all_bounds());
        });
        let [shadowed, occluded] = self.what_is_read(look);
        // A first picture with passes missing would be costly, and only hold up the whole one.
        self.has_drawn_meshes |= !self.resident.shown.is_empty() && context.pipelines.is_idle();
        context.complete &= self.has_drawn_meshes || self.resident.shown.is_empty();
        let is_read = shadowed && self.has_drawn_meshes;
        let casters = Casters { scene: &self.resident, sun: &sun, view, settings, is_read };
        self.shadows.plan(context, variants, &casters, &mut self.lights)?;
        if self.has_drawn_meshes {
            timed!(context, "draw lists", self.gather(view, settings.culling));
        }
        let shadows = self.shadows.draw(context, &self.resident)?;

        let temporal = settings.anti_aliasing == AntiAliasing::Temporal;
        if temporal {
            self.temporal.jitter(view);
        }
        let mut recorder = Recorder { scene: &self.resident, view, list: &self.list, indirect: None };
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
        let lights = self.lights.upload(context.device, &sun, scene.fog, &maps, exposure)?;
        let background = match &scene.environment {
            _ if settings.transparent => Background::Transparent,
            _ if look.debug_view != DebugView::None => Background::Black,
            Environment::Sky(sky) => Background::Sky(sky.clouds),
            _ => Background::Panorama,
        };
        let resources = &[&environment[..], &lights, &shadows, occlusion.as_slice()];
        let inputs = forward::Inputs { recorder, depth, look, background, resources, keep_depth };
        let Some(mut shaded) = self.forward.run(context, variants, &inputs)? else { return Ok(None) };
        if let Some(DepthBuffers { depth, motion: Some(motion) }) = early {
            let source = shaded.radiance;
            shaded.radiance = self.temporal.run(context, view, source, [depth, motion])?;
            if shaded.radiance != source {
                context.release(source);
            }
        }
        Ok(Some(shaded))
    }

    /// Whether anything reads the shadow maps, and the ambient occlusion. Passes that nothing reads are left out.
    fn what_is_read(&self, look: Look) -> [bool; 2] {
        let styles = self.resident.shown.iter().map(|shown| shown.style);
        let mut lit = styles.filter(|style| !style.features.contains(MaterialFeatures::UNLIT));
        match look.debug_view {
            DebugView::None => [lit.clone().next().is_some(), lit.any(|style| style.is_opaque())],
            view => [view == DebugView::Cascades, view == DebugView::Occlusion],
        }
    }

    /// Lists what the camera sees, and what is in each shadow map that has to be drawn.
    fn gather(&mut self, view: &View, culling: bool) {
        let (scene, list, [cascades, local]) = (&self.resident, &mut self.list, self.shadows.maps());
        let work: usize = cascades.iter().chain(&*local).map(Map::work).sum();
        let mut camera = || list.gather(scene, view, culling);
        if work >= WORTH_THREADS {
            rayon::join(camera, || cascades.par_iter_mut().chain(local).for_each(|map| map.gather(scene, culling)));
        } else {
            camera();
            cascades.iter_mut().chain(local).for_each(|map| map.gather(scene, culling));
        }
    }

    /// Uploads what has changed, and returns the look that can be drawn now.
    fn update_scene(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        scene: &Scene,
        sun: &Sun,
        settings: &Settings,
    ) -> Result<Look> {
        let wanted = wanted_look(context.device, scene, sun, settings);
        let shown = self.look.unwrap_or(wanted);
        let [shown_passes, wanted_passes] = [shown, wanted].map(|look| mesh_passes(context.device, look, settings));
        let current = self.resident.update(context, variants, scene, &shown_passes, settings.time)?;
        self.shadows.disturb(&self.resident.objects.disturbed);
        self.resident.objects.disturbed.clear();
        let built = variants.are_built(context.pipelines, &self.resident.styles, &wanted_passes);
        let was_built = |style| variants.was_built(context.pipelines, style, MeshPass::Forward(shown));
        let has_shown = self.look.is_some() && self.resident.shown.iter().map(|shown| shown.key).all(was_built);
        context.complete &= current && built;
        if (Resolve::new(context, wanted.samples).is_some() && built) || !has_shown {
            self.look = Some(wanted);
        }
        Ok(self.look.unwrap_or(wanted))
    }
}

/// The forward pass, and the others that draw meshes or will when a light comes into view.
fn mesh_passes(device: &Device, look: Look, settings: &Settings) -> [Option<MeshPass>; 5] {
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
fn wanted_look(device: &Device, scene: &Scene, sun: &Sun, settings: &Settings) -> Look {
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
