//! One frame, from a scene to a picture.

use std::path::PathBuf;

use vulkiln_device::{Device, Format, Result, Texture, TextureDescription, TextureUsage};
use vulkiln_live::{BuildError, Pipelines};
use vulkiln_scene::{Camera, Environment, LightKind, Scene};

use crate::context::{Context, DEPTH, HDR, Named, Pool, Target};
use crate::exposure::Meter;
use crate::passes::deform::Deform;
use crate::passes::depth::{DepthBuffers, DepthPass};
use crate::passes::display::Display;
use crate::passes::effects::Effects;
use crate::passes::environment::EnvironmentPass;
use crate::passes::forward::{self, Background, Forward, Resolve, Shaded};
use crate::passes::lights::{Lights, Sun};
use crate::passes::occlusion;
use crate::passes::shadows::{Casters, Shadows};
use crate::passes::temporal::Temporal;
use crate::resident::Resident;
use crate::style::{FrameFeatures, Look, MeshPass};
use crate::variants::Variants;
use crate::view::View;
use crate::{AntiAliasing, DebugView, Settings};

/// Draws scenes. It keeps the last one on the GPU, and uploads only what changes in it.
///
/// Use it with the device and the pipelines that it was made with.
pub struct Renderer {
    pool: Pool,
    frame: Frame,
    variants: Variants,
    ready: bool,
    settled: bool,
}

/// The passes, and what they keep between frames.
#[derive(Default)]
struct Frame {
    resident: Resident,
    /// What the last frame was shaded with, which serves while the pipelines of a new look are building.
    look: Option<Look>,
    meter: Meter,
    environment: EnvironmentPass,
    deform: Deform,
    lights: Lights,
    shadows: Shadows,
    depth: DepthPass,
    forward: Forward,
    temporal: Temporal,
    effects: Effects,
    display: Display,
    previous_time: Option<f32>,
}

/// Why a picture could not be taken.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum CaptureError {
    /// The device refused or failed.
    #[error(transparent)]
    Device(#[from] vulkiln_device::Error),
    /// A shader has no good build.
    #[error(transparent)]
    Shader(#[from] BuildError),
}

impl Renderer {
    /// A renderer. It builds each pipeline when a frame first needs it.
    pub fn new(device: &mut Device, pipelines: &mut Pipelines) -> Result<Self> {
        if let Some(format) = [HDR, DEPTH].into_iter().find(|&format| !device.capabilities().format(format).target) {
            return Err(vulkiln_device::Error::Unsupported(format!("this GPU cannot render to {format:?}")));
        }
        crate::program::install(pipelines);
        Ok(Self {
            pool: Pool::default(),
            frame: Frame::default(),
            variants: Variants::new(device),
            ready: false,
            settled: false,
        })
    }

    /// Where filtered environments are kept between runs. With none, the default, each run filters them again.
    pub fn set_cache_folder(&mut self, folder: Option<PathBuf>) {
        self.frame.environment.set_cache_folder(folder);
    }

    /// Records a frame into `target`. It never waits for a pipeline: see [`Renderer::is_ready`].
    pub fn draw(
        &mut self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        target: Texture,
    ) -> Result<()> {
        (self.ready, self.settled) = (false, false);
        let info = device.texture_info(target)?;
        pipelines.prepare(device)?;
        let mut context = Context::new(device, pipelines, &mut self.pool)?;
        let previous_time = self.frame.previous_time.replace(settings.time).unwrap_or(settings.time);
        let mut view = View::new(*camera, [info.width, info.height]).at(settings.time, previous_time);
        let shaded = self.frame.shade(&mut context, &mut self.variants, scene, &mut view, settings)?;
        self.frame.display.run(&mut context, settings, &self.frame.effects, &view, shaded, target)?;
        self.ready = context.complete;
        let temporal = settings.anti_aliasing == AntiAliasing::Temporal;
        if !self.ready || !temporal {
            self.frame.temporal.forget();
        }
        self.settled = self.ready && (!temporal || self.frame.temporal.has_converged());
        self.pool.drop_unused(device);
        Ok(())
    }

    /// Uploads a scene and starts every build that drawing it into a target of `format` takes, with nothing shown.
    /// Call it in each frame of a loading screen until it returns true. From then on no frame builds a pipeline,
    /// wherever the camera goes, until the settings, the materials or the kinds of light change.
    pub fn prepare(
        &mut self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        scene: &Scene,
        settings: &Settings,
        format: Format,
    ) -> Result<bool> {
        // Some drivers finish compiling a pipeline at its first draw, so a small frame is really drawn.
        let target =
            Context::new(device, pipelines, &mut self.pool)?.target(Target::new("rehearsal", format, [32; 2]))?;
        self.draw(device, pipelines, scene, &scene.default_camera(1.0), settings, target)?;
        Ok(self.ready)
    }

    /// The targets that the last frame drew on its way to the picture, by name. Each lasts until the next frame. See
    /// [`TargetViewer`](crate::TargetViewer).
    pub fn targets(&self) -> impl Iterator<Item = (&'static str, Texture)> {
        self.pool.targets()
    }

    /// Whether the last frame was whole. If not, it left out something whose pipeline was still building, or showed
    /// it as it was before a change.
    pub fn is_ready(&self) -> bool {
        self.ready
    }

    /// Whether the last frame was whole, and temporal anti-aliasing has gathered enough frames.
    pub fn is_settled(&self) -> bool {
        self.settled
    }

    /// Draws until the picture is settled, and returns it as 8-bit sRGB with straight alpha, row by row from the top.
    pub fn capture(
        &mut self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        scene: &Scene,
        camera: &Camera,
        settings: &Settings,
        [width, height]: [u32; 2],
    ) -> Result<Vec<u8>, CaptureError> {
        let description = TextureDescription::new("capture", Format::Rgba8Unorm, width, height);
        let target = device.create_texture(&description.usage(TextureUsage::TARGET))?;
        self.frame.temporal.forget();
        let mut draw_until_settled = || loop {
            pipelines.wait()?;
            self.draw(device, pipelines, scene, camera, settings, target)?;
            if self.settled {
                return Ok(device.read_texture(target)?);
            }
            device.submit()?;
        };
        let pixels = draw_until_settled();
        device.destroy_texture(target);
        self.frame.environment.flush(device)?;
        pixels
    }

    /// Finishes writing the cache, and frees all that it holds on the GPU.
    pub fn destroy(mut self, device: &mut Device) {
        // With a lost device there is nothing to cache.
        let _ = self.frame.environment.flush(device);
        self.frame.environment.destroy(device);
        self.frame.resident.destroy(device);
        self.frame.display.destroy(device);
        self.pool.destroy(device);
    }
}

impl Frame {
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
        let look = self.update_scene(context, variants, scene, &sun, settings)?;
        let keep_depth = self.effects.update(context, &settings.effects, settings.transparent);
        self.deform.run(context, scene, &mut self.resident)?;
        let environment = self.environment.run(context, scene, &sun)?;
        let exposure =
            self.meter.expose(settings.exposure, scene, &sun, environment.map_or(0.0, |(maps, _)| maps.white));

        self.lights.gather(scene, &sun, view, exposure.lit);
        self.lights.cluster(view, self.resident.objects.all_bounds());
        let casters = Casters { scene: &self.resident, sun: &sun, view, settings };
        let shadows = self.shadows.run(context, variants, &casters, &mut self.lights)?;

        let temporal = settings.anti_aliasing == AntiAliasing::Temporal;
        if temporal {
            self.temporal.jitter(view);
        }
        let early = temporal || settings.ambient_occlusion;
        let early = early.then(|| self.depth.run(context, variants, &self.resident, view, temporal)).transpose()?;
        let occlusion = ambient_occlusion(context, view, early.filter(|_| settings.ambient_occlusion), look)?;

        let Some((maps, environment)) = environment else { return Ok(None) };
        let lights = self.lights.upload(context.device, &sun, scene.fog, &maps, exposure)?;
        let background = match &scene.environment {
            _ if settings.transparent => Background::Transparent,
            _ if look.debug_view != DebugView::None => Background::Black,
            Environment::Sky(sky) => Background::Sky(sky.clouds),
            _ => Background::Panorama,
        };
        let resources = &[&environment[..], &lights, &shadows, occlusion.as_slice()];
        let inputs = forward::Inputs { scene: &self.resident, view, look, background, resources, keep_depth };
        let Some(mut shaded) = self.forward.run(context, variants, &inputs)? else { return Ok(None) };
        if let Some(DepthBuffers { depth, motion: Some(motion) }) = early {
            shaded.radiance = self.temporal.run(context, view, shaded.radiance, [depth, motion])?;
        }
        Ok(Some(shaded))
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
        let current = self.resident.update(context, variants, scene, &mesh_passes(shown, settings), settings.time)?;
        let built = variants.are_built(context.pipelines, &self.resident.styles, &mesh_passes(wanted, settings));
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
fn mesh_passes(look: Look, settings: &Settings) -> [Option<MeshPass>; 3] {
    let motion = settings.anti_aliasing == AntiAliasing::Temporal;
    let shadows = look.features.intersects(FrameFeatures::SUN_SHADOWS | FrameFeatures::LOCAL_SHADOWS);
    [
        Some(MeshPass::Forward(look)),
        shadows.then_some(MeshPass::Shadow),
        (motion || settings.ambient_occlusion).then_some(MeshPass::Depth { motion }),
    ]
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
