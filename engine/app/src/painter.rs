//! Draws the world, the canvas and the HUD.

use std::path::Path;

use vulkiln_device::{ColorTarget, Device, RenderTargets, Texture};
use vulkiln_live::Pipelines;
use vulkiln_render::{CanvasPainter, Renderer};
use vulkiln_scene::{Handle, Image};

use crate::{Context, Result};

/// Each part is made when it is first needed, so that a game pays only for what it uses.
#[derive(Default)]
pub(crate) struct Painter {
    renderer: Option<Renderer>,
    canvases: Option<CanvasPainter>,
    /// Whether the canvas has had this update's entities.
    pub has_sprites: bool,
}

impl Painter {
    fn renderer(
        &mut self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        cache: Option<&Path>,
    ) -> vulkiln_device::Result<&mut Renderer> {
        let renderer = match &mut self.renderer {
            Some(renderer) => return Ok(renderer),
            none => none.insert(Renderer::new(device, pipelines)?),
        };
        renderer.set_cache_folder(cache.map(Path::to_owned));
        Ok(renderer)
    }
}

/// Drawing, for a [`Game::draw`](crate::Game::draw) of your own.
impl Context {
    /// Draws the world, the canvas and the HUD, as a game does by default.
    pub fn draw(&mut self, target: Texture) -> Result {
        self.draw_over(target, Self::draw_world)
    }

    /// Draws the canvas and the HUD over what `beneath` draws, which must cover the texture that it is given. That has
    /// the size and format of `target`, and the canvas's effects apply to it.
    pub fn draw_over(&mut self, target: Texture, beneath: impl FnOnce(&mut Self, Texture) -> Result) -> Result {
        let [under_hud, under_canvas] = self.begin_canvases(target)?;
        beneath(self, under_canvas)?;
        self.paint_canvases(target, under_hud)
    }

    /// Draws what the world's cameras see. With nothing to see, as in a 2D game, it clears the target.
    pub fn draw_world(&mut self, target: Texture) -> Result {
        let (info, time) = (self.device.texture_info(target)?, self.clock.elapsed() as f32);
        let Self { world, device, pipelines, painter, cache_folder, .. } = self;
        let covered = world.shoot(target, [info.width, info.height], time, |scene, shots| {
            if painter.renderer.is_none() && shots.is_empty() {
                return Ok(());
            }
            painter.renderer(device, pipelines, cache_folder.as_deref())?.draw_shots(device, pipelines, scene, shots)
        })?;
        if let (Some(renderer), Some(canvases)) = (&painter.renderer, &mut painter.canvases) {
            for image in world.rendered_images() {
                if let Some(texture) = image.get().and_then(|image| renderer.image_texture(&image)) {
                    canvases.fill_picture(device, &image, texture)?;
                }
            }
        }
        if covered { Ok(()) } else { self.clear(target) }
    }

    pub(crate) fn clear(&mut self, target: Texture) -> Result {
        let targets = RenderTargets::new("clear").color(ColorTarget::clear(target, [0.0, 0.0, 0.0, 1.0]));
        Ok(self.device.render_pass(&targets, |_| {})?)
    }

    /// The depth of what the world's last camera has just drawn, if its settings [keep](vulkiln_render::Settings::keep_depth)
    /// that. See [`Renderer::depth`].
    pub fn world_depth(&self) -> Option<Texture> {
        self.painter.renderer.as_ref()?.depth()
    }

    /// Copies what a pass of your own has drawn into a [rendered](Image::rendered) picture, for the materials and
    /// sprites that show it. `source` has the picture's size, and is 8-bit RGBA.
    pub fn fill_image(&mut self, image: &Handle<Image>, source: Texture) -> Result {
        if let Some(image) = image.get() {
            let renderer =
                self.painter.renderer(&mut self.device, &mut self.pipelines, self.cache_folder.as_deref())?;
            renderer.fill_image(&mut self.device, &image, source)?;
        }
        Ok(self.canvas_painter().and_then(|(canvases, device)| canvases.fill_picture(device, image, source))?)
    }

    /// Chooses the exposure anew, as after changing to a level with other lamps. See [`Renderer::meter_again`].
    pub fn meter_again(&mut self) {
        self.painter.renderer.iter_mut().for_each(Renderer::meter_again);
    }

    fn canvas_painter(&mut self) -> vulkiln_device::Result<(&mut CanvasPainter, &mut Device)> {
        let canvases = match self.painter.canvases.take() {
            Some(canvases) => canvases,
            None => CanvasPainter::new(&mut self.device, &mut self.pipelines, self.format)?,
        };
        Ok((self.painter.canvases.insert(canvases), &mut self.device))
    }

    fn begin_canvases(&mut self, target: Texture) -> Result<[Texture; 2]> {
        if !std::mem::replace(&mut self.painter.has_sprites, true) {
            self.world.draw_sprites(&mut self.canvas);
        }
        self.canvas_painter()?;
        let Some(canvases) = &mut self.painter.canvases else { return Ok([target; 2]) };
        let under_hud = canvases.begin(&mut self.device, &self.hud, target)?;
        Ok([under_hud, canvases.begin(&mut self.device, &self.canvas, under_hud)?])
    }

    fn paint_canvases(&mut self, target: Texture, under_hud: Texture) -> Result {
        let (time, scale) = (self.clock.elapsed() as f32, self.window.scale_factor());
        let Some(canvases) = &mut self.painter.canvases else { return Ok(()) };
        canvases.paint(&mut self.device, &mut self.pipelines, &self.canvas, time, scale, under_hud)?;
        Ok(canvases.paint(&mut self.device, &mut self.pipelines, &self.hud, time, scale, target)?)
    }

    /// Whether the last frame of the world and the canvases was final.
    pub(crate) fn is_settled(&self) -> bool {
        self.painter.renderer.as_ref().is_none_or(Renderer::is_settled)
            && self.painter.canvases.as_ref().is_none_or(|canvases| canvases.is_ready(&self.pipelines))
    }

    /// Lets the renderer finish writing its cache.
    pub(crate) fn end_painting(&mut self) {
        self.painter.renderer.take().into_iter().for_each(|renderer| renderer.destroy(&mut self.device));
    }
}
