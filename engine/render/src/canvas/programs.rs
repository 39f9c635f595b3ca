//! The pipelines of a canvas: its own, and those that host users' programs.

use vulkiln_device::{Blend, Format, GraphicsState, RenderPass};
use vulkiln_live::{HotReload, LivePipeline, Pipelines, Program, ShaderSource, UserProgram};
use vulkiln_scene::CustomShader;

use super::batches::Shading;
use crate::SHADERS;
use crate::context::{takes_linear, writing_to};
use crate::custom::{self, PARAMETER_SET, Values};

/// A program outlasts its last use, so that a flash or a pause menu's blur is not built each time that it shows. Only
/// beyond this many does the one unused for longest go.
const MOST_PROGRAMS: usize = 64;
/// In paints: how long unused values are kept, and programs that have never been built.
const BRIEFLY: u64 = 16;

/// The format in which a canvas is drawn for a target: one that blends encoded colours.
pub(super) fn working_format(target: Format) -> Format {
    if takes_linear(target) { Format::Rgba8Unorm } else { target }
}

/// The built-in pipelines for one format of target.
pub(super) struct BuiltIn {
    pub format: Format,
    pub plain: LivePipeline,
    pub region: LivePipeline,
    /// The plain shaders over the vertices of regions.
    pub aligned_region: LivePipeline,
    pub shape: LivePipeline,
    pub copy: LivePipeline,
}

impl BuiltIn {
    pub fn new(pipelines: &mut Pipelines, format: Format) -> Self {
        let [plain, region, shape] = [Shading::Plain, Shading::Region, Shading::Shape].map(|shading| {
            let (program, state) = quads(shading, SHADERS.file("canvas/quad.frag"), working_format(format));
            pipelines.graphics(program, state)
        });
        let (program, _) = quads(Shading::Plain, SHADERS.file("canvas/quad.frag"), working_format(format));
        let aligned_region = pipelines.graphics(program, quad_state(Shading::Region, working_format(format)));
        let (program, state) = full_screen(SHADERS.file("canvas/copy.frag"), format);
        Self {
            format,
            plain,
            region,
            aligned_region,
            shape,
            copy: pipelines.graphics(writing_to(program, format), state),
        }
    }

    pub fn are_built(&self, pipelines: &Pipelines) -> bool {
        [&self.plain, &self.region, &self.aligned_region, &self.shape, &self.copy]
            .into_iter()
            .all(|it| pipelines.is_built(it))
    }
}

fn quads(shading: Shading, fragment: ShaderSource, format: Format) -> (Program, GraphicsState) {
    let defines: &[&str] = match shading {
        Shading::Plain => &[],
        Shading::Region => &["BOUNDED"],
        Shading::Shape => &["BOUNDED", "SHAPE"],
        Shading::Hosted(_) => &["BOUNDED", "HOSTED"],
    };
    let program = Program::graphics(SHADERS.file("canvas/quad.vert"), fragment);
    (defines.iter().fold(program, |program, &name| program.define(name, "")), quad_state(shading, format))
}

fn quad_state(shading: Shading, format: Format) -> GraphicsState {
    GraphicsState::new().vertex_buffer(shading.layout()).color(format, Blend::PREMULTIPLIED)
}

fn full_screen(fragment: ShaderSource, format: Format) -> (Program, GraphicsState) {
    (Program::graphics(SHADERS.file("screen.vert"), fragment), GraphicsState::new().color(format, Blend::REPLACE))
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Sprite,
    Effect,
}

/// A user's program with one set of values.
#[derive(Clone)]
pub(super) struct Use {
    pipeline: LivePipeline,
    values: Values,
}

impl Use {
    pub fn is_built(&self, pipelines: &Pipelines) -> bool {
        pipelines.is_built(&self.pipeline)
    }

    pub fn bind(&self, pass: &mut RenderPass<'_>, pipelines: &Pipelines) -> bool {
        self.values.bind(pass, pipelines, &self.pipeline)
    }
}

#[derive(Default)]
pub(super) struct Programs {
    hosts: Vec<Host>,
    paint: u64,
}

struct Host {
    source: CustomShader,
    role: Role,
    format: Format,
    program: UserProgram,
    pipeline: LivePipeline,
    used_in: u64,
    /// With the paint that last used each.
    values: Vec<(CustomShader, Values, u64)>,
}

impl Programs {
    pub fn begin_paint(&mut self) {
        self.paint += 1;
        let recent = self.paint.saturating_sub(BRIEFLY);
        self.hosts.retain(|host| host.used_in >= recent || host.program.parameters().is_some());
        self.hosts.iter_mut().for_each(|host| host.values.retain(|&(_, _, used_in)| used_in >= recent));
        while self.hosts.len() > MOST_PROGRAMS
            && let Some((index, oldest)) = self.hosts.iter().enumerate().min_by_key(|(_, host)| host.used_in)
            && oldest.used_in < recent
        {
            self.hosts.swap_remove(index);
        }
    }

    /// Starts building the program if it is new. `format` is a [`working_format`].
    pub fn get(&mut self, pipelines: &mut Pipelines, shader: &CustomShader, role: Role, format: Format) -> Use {
        let wanted = (role, format, shader.path(), shader.source());
        let found =
            self.hosts.iter().position(|it| (it.role, it.format, it.source.path(), it.source.source()) == wanted);
        let index = found.unwrap_or_else(|| {
            self.hosts.push(Host::new(pipelines, shader, role, format));
            self.hosts.len() - 1
        });
        let host = &mut self.hosts[index];
        let index = host.values.iter().rposition(|(known, ..)| known == shader).unwrap_or_else(|| {
            host.values.push((shader.clone(), Values::new(shader), 0));
            host.values.len() - 1
        });
        (host.used_in, host.values[index].2) = (self.paint, self.paint);
        Use { pipeline: host.pipeline.clone(), values: host.values[index].1.clone() }
    }

    /// Whether every program has been built or has failed, and has its pictures.
    pub fn are_settled(&self, pipelines: &Pipelines) -> bool {
        let is_complete = |host: &Host| host.program.parameters().is_some() && !host.program.is_loading();
        self.hosts.iter().all(is_complete) || pipelines.is_idle()
    }
}

impl Host {
    fn new(pipelines: &mut Pipelines, shader: &CustomShader, role: Role, format: Format) -> Self {
        let (program, editing) = (custom::program(pipelines, shader), pipelines.hot_reload() == HotReload::On);
        let pipeline = pipelines.hosted(&program, move |_, guest| {
            let (stages, state) = match role {
                Role::Sprite => quads(Shading::Hosted(0), SHADERS.file("canvas/sprite.frag").hosting(guest), format),
                Role::Effect => full_screen(SHADERS.file("canvas/effect.frag").hosting(guest), format),
            };
            let stages = stages.options(|options| options.parameter_bindings(PARAMETER_SET, 0));
            Some((if editing { stages.define("BUILD_QUICKLY", "1") } else { stages }, state))
        });
        Self { source: shader.clone(), role, format, program, pipeline, used_in: 0, values: Vec::new() }
    }
}
