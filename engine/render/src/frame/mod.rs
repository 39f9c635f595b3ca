//! One frame, from a scene to pictures: first what all cameras share, then each camera.

mod viewpoint;

use std::sync::Arc;

use vulkiln_device::{Blend, ColorTarget, Device, Format, Placement, Result, Texture};
use vulkiln_scene::{Image, Scene};

use self::viewpoint::{Viewpoint, mesh_passes, wanted_look};
use crate::Shot;
use crate::context::{Context, Effect, Named, Target, clear_to_black};
use crate::exposure::Meter;
use crate::passes::deform::Deform;
use crate::passes::environment::{EnvironmentPass, Maps};
use crate::passes::lights::Sun;
use crate::passes::lines::LinePass;
use crate::passes::particles::Particles;
use crate::resident::Resident;
use crate::shot::{Output, ShotId};
use crate::style::MeshPass;
use crate::variants::Variants;

/// Counts work that records no pass towards the frame's time on the CPU, and gives it a span.
macro_rules! timed {
    ($context:expr, $name:literal, $work:expr) => {{
        let (_span, start) = (tracing::info_span!($name).entered(), std::time::Instant::now());
        let result = $work;
        $context.device.add_cpu_time($name, start.elapsed());
        result
    }};
}

use timed;

/// The passes, and what they keep between frames.
#[derive(Default)]
pub(crate) struct Frame {
    pub resident: Resident,
    has_drawn_meshes: bool,
    pub meter: Meter,
    pub environment: EnvironmentPass,
    deform: Deform,
    particles: Particles,
    lines: LinePass,
    /// One for each shot, in their order.
    viewpoints: Vec<(ShotId, Viewpoint)>,
    /// The passes that draw meshes in any of them.
    passes: Vec<Option<MeshPass>>,
    images: Vec<(Arc<Image>, Texture)>,
}

/// What the cameras of a frame have in common.
struct Shared<'a> {
    scene: &'a Scene,
    resident: &'a mut Resident,
    deform: &'a mut Deform,
    sun: Sun,
    environment: Option<(Maps, [Named; 4])>,
    draws_meshes: bool,
    particles: &'a Particles,
    lines: &'a LinePass,
}

impl Frame {
    pub fn draw(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        scene: &Scene,
        shots: &[Shot],
    ) -> Result<()> {
        self.line_up(context.device, shots);
        self.images.clear();
        let sun = Sun::of(scene);
        timed!(context, "scene", self.update_scene(context, variants, scene, &sun, shots)?);
        self.deform.begin_frame(context, scene, &mut self.resident);
        let looks = self.viewpoints.iter().filter_map(|(_, viewpoint)| viewpoint.look);
        if let Some(first) = shots.first() {
            self.particles.simulate(context, scene, first.settings.time, looks.clone())?;
        }
        self.lines.upload(context, &scene.lines, looks.map(|look| look.samples))?;
        let environment = self.environment.run(context, scene, &sun)?;
        // A first picture with passes missing would be costly, and only hold up the whole one.
        self.has_drawn_meshes |= !self.resident.shown.is_empty() && context.pipelines.is_idle();
        context.complete &= self.has_drawn_meshes || self.resident.shown.is_empty();

        for (index, shot) in shots.iter().enumerate() {
            let exposure =
                self.meter.expose(shot.settings.exposure, scene, &sun, environment.map_or(0.0, |it| it.0.white));
            let mut shared = Shared {
                scene,
                resident: &mut self.resident,
                deform: &mut self.deform,
                sun,
                environment,
                draws_meshes: self.has_drawn_meshes,
                particles: &self.particles,
                lines: &self.lines,
            };
            let (id, viewpoint) = &mut self.viewpoints[index];
            context.begin_shot(*id);
            let mut draw = |context: &mut Context, target| {
                context.device.place_passes(match shot.output {
                    Output::Whole(_) => Placement::Whole,
                    Output::Region(_, region) => Placement::Region(region),
                    Output::Image(_) => Placement::Elsewhere,
                });
                let drawn = viewpoint.draw(context, variants, &mut shared, (shot, exposure), target);
                context.device.place_passes(Placement::Whole);
                drawn
            };
            match &shot.output {
                &Output::Whole(target) => draw(context, target)?,
                &Output::Region(target, region) => {
                    if !shots[..index].iter().any(|earlier| earlier.output.texture() == Some(target)) {
                        clear_to_black(context.device, target)?;
                    }
                    let format = context.device.texture_info(target)?.format;
                    let picture = context.transient(Target::new("region", format, [region[2], region[3]]))?;
                    draw(context, picture)?;
                    place(context, picture, target, region, shot.settings.transparent)?;
                }
                // Drawn aside, since the camera may see the picture that it makes.
                Output::Image(image) => {
                    let picture = context.target(Target::new("rendered picture", Format::Rgba8Unorm, image.size()))?;
                    draw(context, picture)?;
                    self.resident.fill_image(context.device, image, picture)?;
                    self.images.push((Arc::clone(image), picture));
                }
            }
        }
        Ok(())
    }

    pub fn image_texture(&self, image: &Arc<Image>) -> Option<Texture> {
        self.images.iter().rfind(|(drawn, _)| Arc::ptr_eq(drawn, image)).map(|(_, texture)| *texture)
    }

    pub fn depth(&self) -> Option<Texture> {
        self.viewpoints.last()?.1.kept_depth
    }

    /// Starts temporal anti-aliasing again with the next frame.
    pub fn forget_history(&mut self) {
        self.viewpoints.iter_mut().for_each(|(_, viewpoint)| viewpoint.temporal = None);
    }

    pub fn has_converged(&self) -> bool {
        self.viewpoints.iter().filter_map(|(_, viewpoint)| viewpoint.temporal.as_ref()).all(|it| it.has_converged())
    }

    pub fn destroy(mut self, device: &mut Device) {
        // With a lost device there is nothing to cache.
        let _ = self.environment.flush(device);
        self.environment.destroy(device);
        self.resident.destroy(device);
        self.particles.destroy(device);
        self.viewpoints.into_iter().for_each(|(_, viewpoint)| viewpoint.destroy(device));
    }

    /// Finds each shot the viewpoint that it had in the last frame, or a new one.
    fn line_up(&mut self, device: &mut Device, shots: &[Shot]) {
        for (index, shot) in shots.iter().enumerate() {
            let repeat = shots[..index].iter().filter(|earlier| earlier.id == shot.id).count();
            let id = ShotId { given: shot.id, repeat };
            match self.viewpoints[index..].iter().position(|(known, _)| *known == id) {
                Some(ahead) => self.viewpoints.swap(index, index + ahead),
                None => self.viewpoints.insert(index, (id, Viewpoint::default())),
            }
        }
        self.viewpoints.drain(shots.len()..).for_each(|(_, viewpoint)| viewpoint.destroy(device));
    }

    /// Uploads what has changed, and finds each viewpoint a look that can be drawn now.
    fn update_scene(
        &mut self,
        context: &mut Context,
        variants: &mut Variants,
        scene: &Scene,
        sun: &Sun,
        shots: &[Shot],
    ) -> Result<()> {
        self.passes.clear();
        for (Shot { settings, .. }, (_, viewpoint)) in shots.iter().zip(&self.viewpoints) {
            let look = viewpoint.look.unwrap_or_else(|| wanted_look(context.device, scene, sun, settings));
            self.passes.extend(mesh_passes(context.device, look, settings));
        }
        let time = shots.first().map_or(0.0, |shot| shot.settings.time);
        context.complete &= self.resident.update(context, variants, scene, &self.passes, time)?;
        self.particles.follow(context, scene)?;
        for (Shot { settings, .. }, (_, viewpoint)) in shots.iter().zip(&mut self.viewpoints) {
            viewpoint.disturb(&self.resident.objects.disturbed);
            let wanted = wanted_look(context.device, scene, sun, settings);
            viewpoint.choose_look(context, variants, (&self.resident, &mut self.particles), wanted, settings);
        }
        self.resident.objects.disturbed.clear();
        Ok(())
    }
}

/// Puts a picture into a region of a target of the same format.
fn place(context: &mut Context, picture: Texture, target: Texture, region: [u32; 4], blended: bool) -> Result<()> {
    let effect = Effect::new("post/copy.frag", context.device.texture_info(target)?.format);
    let Some(pipeline) = context.effect(if blended { effect.blend(Blend::ALPHA) } else { effect }) else {
        return Ok(());
    };
    let source = picture.sampled(context.nearest);
    context.fill("region", ColorTarget::keep(target), &pipeline, |pass| {
        pass.set_viewport(region.map(|number| number as f32));
        pass.set_scissor(region);
        pass.set("source", source);
    })
}
