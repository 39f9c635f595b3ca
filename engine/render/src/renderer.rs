//! What callers draw scenes with.

use std::path::PathBuf;
use std::sync::Arc;

use vulkiln_device::{Device, DeviceId, Format, Result, Texture, TextureDescription, TextureUsage};
use vulkiln_live::{BuildError, Pipelines};
use vulkiln_scene::{Camera, Image, Scene};

use crate::context::{Context, DEPTH, HDR, Pool, Target};
use crate::frame::Frame;
use crate::variants::Variants;
use crate::{Settings, Shot};

/// Draws scenes. It keeps the last one on the GPU, and uploads only what changes in it.
///
/// Use it with the pipelines that it was made with. Given a device in place of a lost one, it starts afresh on that.
pub struct Renderer {
    device: DeviceId,
    cache_folder: Option<PathBuf>,
    pool: Pool,
    frame: Frame,
    variants: Variants,
    ready: bool,
    settled: bool,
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
            device: device.id(),
            cache_folder: None,
            pool: Pool::default(),
            frame: Frame::default(),
            variants: Variants::new(device),
            ready: false,
            settled: false,
        })
    }

    /// Where filtered environments are kept between runs. With none, the default, each run filters them again.
    pub fn set_cache_folder(&mut self, folder: Option<PathBuf>) {
        self.frame.environment.set_cache_folder(folder.clone());
        self.cache_folder = folder;
    }

    fn follow(&mut self, device: &Device) {
        if std::mem::replace(&mut self.device, device.id()) != device.id() {
            let (meter, keep_apart) = (std::mem::take(&mut self.frame.meter), self.pool.targets.keep_apart);
            (self.pool, self.frame) = Default::default();
            (self.frame.meter, self.pool.targets.keep_apart) = (meter, keep_apart);
            self.frame.environment.set_cache_folder(self.cache_folder.clone());
        }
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
        self.draw_shots(device, pipelines, scene, &[Shot::new(*camera, settings, target)])
    }

    /// Records a frame of several cameras, in order. They share all that does not depend on the point of view.
    pub fn draw_shots(
        &mut self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        scene: &Scene,
        shots: &[Shot],
    ) -> Result<()> {
        (self.ready, self.settled) = (false, false);
        self.follow(device);
        pipelines.prepare(device)?;
        let mut context = Context::new(device, pipelines, &mut self.pool)?;
        self.frame.draw(&mut context, &mut self.variants, scene, shots)?;
        self.ready = context.complete;
        if !self.ready {
            self.frame.forget_history();
        }
        self.settled = self.ready && self.frame.has_converged();
        self.pool.targets.drop_unused(device);
        Ok(())
    }

    /// Copies a texture that a pass of your own has drawn into a [rendered](Image::rendered) picture, for the materials
    /// that show it, now or later. It must be of the picture's size, and 8-bit RGBA.
    pub fn fill_image(&mut self, device: &mut Device, image: &Arc<Image>, source: Texture) -> Result<()> {
        self.follow(device);
        self.frame.resident.keep_image(device, image, source)
    }

    /// The 8-bit sRGB-encoded texture that a shot of the last frame drew for a picture. It lasts until the next frame.
    pub fn image_texture(&self, image: &Arc<Image>) -> Option<Texture> {
        self.frame.image_texture(image)
    }

    /// The depth of the opaque things in the last shot, if its settings [keep](Settings::keep_depth) that. It is a
    /// `Depth32Float` with one sample, in the terms of [`Projection::matrix`](vulkiln_scene::Projection::matrix), and lasts
    /// until the next frame.
    pub fn depth(&self) -> Option<Texture> {
        self.frame.depth()
    }

    /// Chooses the exposure anew, where the settings give none. Otherwise a scene's lamps are measured once, so that
    /// the picture does not pump as things come and go.
    pub fn meter_again(&mut self) {
        self.frame.meter = Default::default();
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
        self.follow(device);
        // Some drivers finish compiling a pipeline at its first draw, so a small frame is really drawn.
        let target =
            Context::new(device, pipelines, &mut self.pool)?.target(Target::new("rehearsal", format, [32; 2]))?;
        self.draw(device, pipelines, scene, &scene.default_camera(1.0), settings, target)?;
        Ok(self.ready)
    }

    /// The targets that the last frame drew on its way to the picture, by name. Each lasts until the next frame. See
    /// [`TargetViewer`](crate::TargetViewer), and [`Renderer::keep_targets`].
    pub fn targets(&self) -> impl Iterator<Item = (&'static str, Texture)> {
        self.pool.targets.named()
    }

    /// Whether later frames keep every target to their end. By default, one that a frame has finished with gives its
    /// memory to the next of its size and format, and only the last of those is among [`Renderer::targets`].
    pub fn keep_targets(&mut self, keep: bool) {
        self.pool.targets.keep_apart = keep;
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
        self.frame.forget_history();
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
    pub fn destroy(self, device: &mut Device) {
        self.frame.destroy(device);
        self.pool.targets.destroy(device);
    }
}
