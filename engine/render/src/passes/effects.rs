//! Users' post effects: a chain before tone mapping, and one after it.

use vulkiln_device::{Blend, ColorTarget, GraphicsState, RenderTargets, Result, Texture, shader_struct};
use vulkiln_live::{HotReload, LivePipeline, Pipelines, Program, UserProgram};
use vulkiln_scene::CustomShader;

use super::forward::Shaded;
use crate::SHADERS;
use crate::context::{Context, HDR, Target};
use crate::custom::{self, PARAMETER_SET, Values};
use crate::view::View;

shader_struct! {
    /// See `post/effect.frag`.
    struct Chain {
        premultiplied: u32,
        transparent: u32,
    }
}

#[derive(Default)]
pub(crate) struct Effects {
    links: Vec<Link>,
    transparent: bool,
}

#[derive(Clone)]
struct Link {
    shader: CustomShader,
    program: UserProgram,
    pipeline: LivePipeline,
    values: Values,
    /// Where it runs in this frame, if it is built.
    place: Option<Place>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Place {
    BeforeToneMap,
    AfterToneMap,
}

impl Link {
    fn new(pipelines: &mut Pipelines, shader: &CustomShader) -> Self {
        let program = custom::program(pipelines, shader);
        let editing = pipelines.hot_reload() == HotReload::On;
        let pipeline = pipelines.hosted(&program, move |_, guest| {
            let stages =
                Program::graphics(SHADERS.file("screen.vert"), SHADERS.file("post/effect.frag").hosting(guest));
            let stages = stages.options(|options| options.parameter_bindings(PARAMETER_SET, 0));
            let stages = if editing { stages.define("BUILD_QUICKLY", "1") } else { stages };
            Some((stages, GraphicsState::new().color(HDR, Blend::REPLACE)))
        });
        Self { shader: shader.clone(), program, pipeline, values: Values::new(shader), place: None }
    }
}

impl Effects {
    /// Catches up with the list and with its files. Returns whether any effect reads depth.
    pub fn update(&mut self, context: &mut Context, wanted: &[CustomShader], transparent: bool) -> bool {
        self.transparent = transparent;
        // What is replaced is held to the end, so that an effect that has only moved is not built again.
        let mut replaced = self.links.split_off(wanted.len().min(self.links.len()));
        for (index, shader) in wanted.iter().enumerate() {
            match self.links.get_mut(index) {
                Some(link) if link.shader == *shader => {}
                Some(link) if (link.shader.path(), link.shader.source()) == (shader.path(), shader.source()) => {
                    (link.shader, link.values) = (shader.clone(), Values::new(shader));
                }
                _ => {
                    let found = self.links.iter().chain(&replaced).find(|link| link.shader == *shader).cloned();
                    let link = found.unwrap_or_else(|| Link::new(context.pipelines, shader));
                    match self.links.get_mut(index) {
                        Some(old) => replaced.push(std::mem::replace(old, link)),
                        None => self.links.push(link),
                    }
                }
            }
        }
        let mut reads_depth = false;
        for link in &mut self.links {
            let outline = context.built(&link.pipeline).and(link.program.outline());
            link.place = outline.map(|outline| {
                reads_depth |= outline.mentions("scene_depth") || outline.mentions("scene_position");
                if outline.after_tonemap { Place::AfterToneMap } else { Place::BeforeToneMap }
            });
        }
        reads_depth
    }

    pub fn has_any(&self, place: Place) -> bool {
        self.links.iter().any(|link| link.place == Some(place))
    }

    /// Runs the effects of one place in order, and returns the last one's picture.
    pub fn run(&self, context: &mut Context, place: Place, view: &View, shaded: Shaded) -> Result<Texture> {
        let chain =
            Chain { premultiplied: (place == Place::BeforeToneMap).into(), transparent: self.transparent.into() };
        let mut source = shaded.radiance;
        for link in self.links.iter().filter(|link| link.place == Some(place)) {
            let result = context.transient(Target::new("effect", HDR, view.size))?;
            let label = link.shader.path().file_name().unwrap_or_default().to_string_lossy();
            context.device.render_pass(
                &RenderTargets::new(&label).color(ColorTarget::clear(result, [0.0; 4])),
                |pass| {
                    link.values.bind(pass, context.pipelines, &link.pipeline);
                    pass.push_constants(&chain);
                    pass.set_data("view", &view.block);
                    pass.set("source", source.sampled(context.linear));
                    pass.set("opaque_depth", shaded.opaque_depth.unwrap_or(source).sampled(context.nearest));
                    pass.draw(0..3, 0..1);
                },
            )?;
            context.release(std::mem::replace(&mut source, result));
        }
        Ok(source)
    }
}
