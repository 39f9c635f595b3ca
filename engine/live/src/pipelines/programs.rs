//! The part of [`Pipelines`] that serves users' programs and pictures.

use std::sync::Arc;

use vulkiln_device::{ComputePass, ComputeState, Device, GraphicsState, Pipeline, RenderPass, Resource, Result};
use vulkiln_shader::program::{Outline, PARAMETERS, Value};

use super::{Event, LivePipeline, Pipelines};
use crate::builds::Id;
use crate::program::{History, Setting, Shared, check_preset};
use crate::recipe::{FixedState, Plan, Recipe};
use crate::{LivePicture, ParameterError, PictureDecoder, PictureFile, Program, ShaderSource, UserProgram};

/// What a pass of either kind is given to run a program.
enum Input<'a> {
    Pipeline(&'a Pipeline),
    Uniforms(&'a [u8]),
    Sampler(&'a str, Resource),
}

impl Pipelines {
    /// Starts following a user's program, and returns at once. One file or text has one program.
    pub fn program(&mut self, source: impl Into<ShaderSource>) -> UserProgram {
        let mut source = source.into();
        self.workshop.sources.folder.read().resolve_source(&mut source);
        let equal = self.programs.iter().find(|known| known.0.source == source);
        if let Some(known) = equal.or_else(|| self.programs.iter().find(|known| known.0.source.is_same_file(&source))) {
            return known.clone();
        }
        let id = Id(self.next_id);
        self.builds.state.lock().programs.insert(id, History::new(source.main.clone()));
        let own = self.add(Plan::Hosted(source.clone(), Box::new(|_, _| None)), Some(id), None);
        self.used(&own);
        let program = UserProgram(Arc::new(Shared { source, own, state: Default::default() }));
        self.presets.iter().for_each(|(name, text)| apply_preset(&program, name, text));
        self.programs.push(program.clone());
        program
    }

    /// Every program that is in use, oldest first.
    pub fn programs(&self) -> &[UserProgram] {
        &self.programs
    }

    /// Starts building a pipeline that hosts a user's program, and returns at once.
    ///
    /// For each save, `plan` is given the outline, and the source to pass to [`ShaderSource::hosting`]. It says which
    /// pipeline that outline calls for, if any, and must say the same whenever it is asked the same. So a save that
    /// changes a pragma changes all the program's pipelines in one frame.
    ///
    /// # Panics
    /// If `program` came from another `Pipelines`.
    pub fn hosted(
        &mut self,
        program: &UserProgram,
        plan: impl Fn(&Outline, ShaderSource) -> Option<(Program, GraphicsState)> + Send + Sync + 'static,
    ) -> LivePipeline {
        self.host(program, move |outline, guest| {
            plan(outline, guest).map(|(program, state)| Recipe { program, state: FixedState::Graphics(state) })
        })
    }

    /// As [`Self::hosted`], for a compute pipeline.
    pub fn hosted_compute(
        &mut self,
        program: &UserProgram,
        plan: impl Fn(&Outline, ShaderSource) -> Option<(Program, ComputeState)> + Send + Sync + 'static,
    ) -> LivePipeline {
        self.host(program, move |outline, guest| {
            plan(outline, guest).map(|(program, state)| Recipe { program, state: FixedState::Compute(state) })
        })
    }

    fn host(
        &mut self,
        program: &UserProgram,
        plan: impl Fn(&Outline, ShaderSource) -> Option<Recipe> + Send + Sync + 'static,
    ) -> LivePipeline {
        assert!(self.programs.contains(program), "the program belongs to another Pipelines");
        let plan = Plan::Hosted(program.0.source.clone(), Box::new(plan));
        self.add(plan, Some(program.0.own.id()), Some(program.clone()))
    }

    /// Sets a pipeline in a pass, and with it the uniforms and textures of the program that it hosts. Returns false,
    /// and does nothing, where [`Self::get`] has no pipeline.
    pub fn bind(&self, pass: &mut RenderPass<'_>, pipeline: &LivePipeline) -> bool {
        self.bind_with(pass, pipeline, [])
    }

    /// As [`Self::bind`], with values that win over the program's own. Those that no uniform takes are left out.
    pub fn bind_with<'a>(
        &self,
        pass: &mut RenderPass<'_>,
        pipeline: &LivePipeline,
        values: impl IntoIterator<Item = (&'a str, &'a Value)>,
    ) -> bool {
        pass.tag_draws(pipeline.id().0);
        self.provide(pipeline, values, |input| match input {
            Input::Pipeline(pipeline) => pass.set_pipeline(pipeline),
            Input::Uniforms(block) => pass.set_data(PARAMETERS, block),
            Input::Sampler(name, resource) => pass.set(name, resource),
        })
    }

    /// As [`Self::bind_with`], in a compute pass.
    pub fn bind_compute<'a>(
        &self,
        pass: &mut ComputePass<'_>,
        pipeline: &LivePipeline,
        values: impl IntoIterator<Item = (&'a str, &'a Value)>,
    ) -> bool {
        self.provide(pipeline, values, |input| match input {
            Input::Pipeline(pipeline) => pass.set_pipeline(pipeline),
            Input::Uniforms(block) => pass.set_data(PARAMETERS, block),
            Input::Sampler(name, resource) => pass.set(name, resource),
        })
    }

    fn provide<'a>(
        &self,
        pipeline: &LivePipeline,
        values: impl IntoIterator<Item = (&'a str, &'a Value)>,
        mut set: impl FnMut(Input<'_>),
    ) -> bool {
        let Some(built) = &self.used(pipeline).current else { return false };
        let Some(current) = built.pipeline() else { return false };
        set(Input::Pipeline(current));
        if let (Some(program), Some(guest)) = (&pipeline.0.program, &built.guest) {
            let (mut state, parameters) = (program.0.state.lock(), guest.parameters());
            if !parameters.data.is_empty() {
                set(Input::Uniforms(state.values.block(parameters, values.into_iter())));
            }
            for sampler in &parameters.textures {
                if let Some(resource) = self.pictures.resource(sampler, state.textures.get(sampler)) {
                    set(Input::Sampler(&sampler.resource, resource));
                }
            }
        }
        true
    }

    /// Sets a uniform or sampler in every program that has it, now or later, from text as a command line gives it: a
    /// [value](Value::parse), or a picture's file.
    #[doc(hidden)]
    pub fn preset(&mut self, name: impl Into<String>, text: impl Into<String>) {
        let (name, text) = (name.into(), text.into());
        self.programs.iter().for_each(|program| apply_preset(program, &name, &text));
        self.presets.push((name, text));
    }

    /// The name and the text of each [preset](Self::preset), oldest first.
    #[doc(hidden)]
    pub fn presets(&self) -> &[(String, String)] {
        &self.presets
    }

    /// Checks each [preset](Self::preset) against the programs that have been built so far.
    ///
    /// # Errors
    /// If no program has its name, or it does not fit one that does.
    #[doc(hidden)]
    pub fn check_presets(&self) -> Result<(), ParameterError> {
        let parameters: Vec<_> = self.programs.iter().filter_map(UserProgram::parameters).collect();
        self.presets.iter().try_for_each(|(name, text)| check_preset(&parameters, name, text))
    }

    /// Says how pictures are decoded, before the first is asked for. The renderer and toys do this themselves.
    #[doc(hidden)]
    pub fn set_picture_decoder(&mut self, decoder: PictureDecoder) {
        self.pictures.decoder = decoder;
    }

    /// Starts loading a picture, and returns at once. Equal requests share one texture.
    #[doc(hidden)]
    pub fn picture(&mut self, file: PictureFile) -> LivePicture {
        self.pictures.request(file)
    }

    /// Shows these programs' handles what has been swapped in.
    pub(super) fn publish(&mut self, changed: &[Id]) {
        for program in self.programs.iter().filter(|program| changed.contains(&program.0.own.id())) {
            let revision = self.entries[&program.0.own.id()].revision();
            let mut own = self.entries.values().filter(|entry| revision.is_some() && entry.revision() == revision);
            let mut state = program.0.state.lock();
            state.outline = revision.and_then(|revision| revision.outline().cloned());
            state.version += 1;
            let guest = own.find_map(|entry| entry.current.as_ref()?.guest.as_ref());
            let parameters = guest.map(|guest| guest.parameters());
            let new = parameters.filter(|new| state.values.parameters.as_deref() != Some(new));
            for fault in new.map(|new| state.values.declare(new)).unwrap_or_default() {
                self.events.report(Event::Ignored(format!("{}: {fault}", program.path().display())));
            }
        }
        self.request_pictures();
    }

    pub(super) fn request_pictures(&mut self) {
        for program in &self.programs {
            let state = &mut *program.0.state.lock();
            if std::mem::take(&mut state.values.files_changed) {
                state.textures.follow(&state.values, &mut self.pictures);
            }
        }
    }

    pub(super) fn upload_pictures(&mut self, device: &mut Device) -> Result<()> {
        self.request_pictures();
        self.pictures.upload(device)?;
        self.pictures.warnings.drain(..).for_each(|warning| self.events.report(Event::Ignored(warning)));
        for program in &self.programs {
            let mut state = program.0.state.lock();
            if state.textures.take_arrivals() {
                state.version += 1;
            }
        }
        if self.programs.is_empty() { Ok(()) } else { self.pictures.prepare_blanks(device) }
    }
}

fn apply_preset(program: &UserProgram, name: &str, text: &str) {
    // `check_presets` tells the faults.
    let _ = program.change(|values| values.set(name, Setting::Preset(text.to_owned())));
}
