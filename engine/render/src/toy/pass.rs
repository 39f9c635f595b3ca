//! One of a toy's files: the image, or a buffer.

use std::path::PathBuf;
use std::sync::Arc;

use vulkiln_device::{Blend, Format, GraphicsState};
use vulkiln_live::{HotReload, LivePipeline, Pipelines, Program, ShaderSource, UserProgram};
use vulkiln_shader::program::{Channel, Outline};

use super::buffer::{self, Buffer};
use super::channel::{Input, ToyFile, is_cube};
use crate::SHADERS;
use crate::context::writing_to;

pub(super) struct Pass {
    pub file: ToyFile,
    /// For timings and debuggers.
    pub name: String,
    pub inputs: [Input; 4],
    pub buffer: Option<Buffer>,
    program: UserProgram,
    shown: Option<Build>,
    /// Takes the place of `shown` once it is built.
    next: Option<Build>,
    /// What `inputs` were made from.
    outline: Option<Arc<Outline>>,
}

struct Build {
    role: Role,
    pipeline: LivePipeline,
}

/// All that decides a pass's pipeline, apart from its own text. The default is a buffer's.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Role {
    /// The picture's format, if it may draw straight to that.
    pub shown_as: Option<Format>,
    /// Channels that win over its pragmas.
    pub channels: [Option<Channel>; 4],
}

impl Role {
    pub fn channel<'a>(&'a self, outline: &'a Outline, index: usize) -> Option<&'a Channel> {
        self.channels[index].as_ref().or(outline.channels[index].as_ref())
    }

    /// `None` if it draws to a buffer.
    pub fn direct_format(&self, outline: &Outline) -> Option<Format> {
        self.shown_as.filter(|_| (0..4).all(|index| self.channel(outline, index) != Some(&Channel::Own)))
    }

    pub fn plan(&self, outline: &Outline, guest: ShaderSource, hot_reload: HotReload) -> (Program, GraphicsState) {
        let mut program = Program::graphics(SHADERS.file("screen.vert"), SHADERS.file("toy/host.frag").hosting(guest));
        for index in 0..4 {
            let cube = is_cube(self.channel(outline, index), outline.sampling[index]);
            program = program.define(format!("CHANNEL{index}"), if cube { "samplerCube" } else { "sampler2D" });
        }
        if hot_reload == HotReload::On {
            program = program.define("BUILD_QUICKLY", "1");
        }
        let direct = self.direct_format(outline);
        if let Some(format) = direct {
            program = writing_to(program.define("SHOWN", "1"), format);
        }
        let program = program.options(|options| options.zero_initialize(true).flip_frag_y(direct.is_some()));
        (program, GraphicsState::new().color(direct.unwrap_or(buffer::FORMAT), Blend::REPLACE))
    }
}

pub(super) fn buffer_name(file: &ToyFile) -> String {
    format!("toy {}", file.path.file_name().unwrap_or_default().display())
}

/// Buffers run in this order.
pub(super) fn order(name: &str, file: &ToyFile) -> (String, PathBuf) {
    (name.to_lowercase(), file.identity.clone())
}

impl Pass {
    pub fn image(program: UserProgram) -> Self {
        let file = ToyFile::new(program.path());
        Self::new(program, file, "toy".into())
    }

    pub fn buffer(pipelines: &mut Pipelines, file: ToyFile) -> Self {
        let name = buffer_name(&file);
        Self::new(pipelines.program(&file.path), file, name)
    }

    fn new(program: UserProgram, file: ToyFile, name: String) -> Self {
        Self { file, name, inputs: Default::default(), buffer: None, program, shown: None, next: None, outline: None }
    }

    /// Asks for what the role and the latest good save need, and says whether the inputs may have changed.
    pub fn follow(&mut self, pipelines: &mut Pipelines, role: &Role) -> bool {
        if self.next.as_ref().or(self.shown.as_ref()).is_none_or(|build| build.role != *role) {
            let (planned, hot_reload) = (role.clone(), pipelines.hot_reload());
            let plan = move |outline: &Outline, guest| Some(planned.plan(outline, guest, hot_reload));
            self.next = Some(Build { role: role.clone(), pipeline: pipelines.hosted(&self.program, plan) });
        }
        let usable = |shown: &Build| {
            pipelines.is_built(&shown.pipeline)
                && shown.role.shown_as.zip(role.shown_as).is_none_or(|(old, new)| old == new)
        };
        let next =
            self.next.take_if(|next| pipelines.is_built(&next.pipeline) || !self.shown.as_ref().is_some_and(usable));
        let outline = self.program.outline();
        if next.is_none() && outline.as_ref().map(Arc::as_ptr) == self.outline.as_ref().map(Arc::as_ptr) {
            return false;
        }
        self.shown = next.or(self.shown.take());
        if let (Some(outline), Some(Build { role, .. })) = (&outline, &self.shown) {
            let input = |index| {
                Input::new(role.channel(outline, index), outline.sampling[index], |file| pipelines.picture(file))
            };
            self.inputs = std::array::from_fn(input);
        }
        self.outline = outline;
        true
    }

    /// The pipeline, if there is one to draw with.
    pub fn pipeline(&self, pipelines: &Pipelines) -> Option<&LivePipeline> {
        self.shown.as_ref().map(|build| &build.pipeline).filter(|pipeline| pipelines.is_built(pipeline))
    }

    /// The format of the picture, if its pipeline draws straight to that.
    pub fn direct_format(&self) -> Option<Format> {
        let role = &self.shown.as_ref()?.role;
        self.outline.as_ref().map_or(role.shown_as, |outline| role.direct_format(outline))
    }

    pub fn is_ready(&self, pipelines: &Pipelines) -> bool {
        let loading = self.next.is_some() || self.program.is_loading() || self.inputs.iter().any(Input::is_loading);
        self.pipeline(pipelines).is_some() && !loading
    }

    /// The toys that its channels name.
    pub fn toys(&self) -> impl Iterator<Item = &ToyFile> {
        self.inputs.iter().filter_map(Input::toy)
    }
}
