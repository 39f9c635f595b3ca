//! The pipelines that draw meshes.

use std::collections::HashMap;
use std::path::PathBuf;

use vulkiln_device::Device;
use vulkiln_live::{LivePipeline, Pipelines, UserProgram};
use vulkiln_scene::{CustomShader, Scene};

use crate::custom::{self, ProgramId};
use crate::style::{MeshPass, Sampling, Style};

/// Every mesh pipeline that has been asked for. Those of plain materials are kept, so that a reloaded model shows at
/// once; those of a user's surface go when the last material with it does.
pub(crate) struct Variants {
    pipelines: HashMap<(Style, MeshPass), LivePipeline>,
    programs: HashMap<ProgramId, (UserProgram, PathBuf)>,
    sampling: Sampling,
}

impl Variants {
    pub fn new(device: &Device) -> Self {
        Self { pipelines: HashMap::new(), programs: HashMap::new(), sampling: Sampling::of(device) }
    }

    pub fn add_program(&mut self, pipelines: &mut Pipelines, shader: &CustomShader) -> ProgramId {
        let program = custom::program(pipelines, shader);
        let id = ProgramId::of(&program);
        self.programs.insert(id, (program, shader.path().to_owned()));
        id
    }

    pub fn program(&self, style: Style) -> Option<&UserProgram> {
        self.programs.get(&style.program?).map(|(program, _)| program)
    }

    /// Lets go of the users' surfaces that none of these styles has, and no material of the scene.
    pub fn keep_programs(&mut self, styles: &[Style], scene: &Scene) {
        self.programs.retain(|id, (_, path)| {
            let mut files = scene.materials().filter_map(|(_, material)| material.surface.as_ref());
            styles.iter().any(|style| style.program == Some(*id))
                || files.any(|surface| surface.source().is_none() && surface.path() == path)
        });
        self.pipelines.retain(|(style, _), _| style.program.is_none_or(|id| self.programs.contains_key(&id)));
    }

    /// The pipeline for a style in a pass, which starts building if it is new. A user's surface has one for every
    /// pass that may run it, since any save can put it there.
    pub fn get(&mut self, pipelines: &mut Pipelines, style: Style, pass: MeshPass) -> Option<&LivePipeline> {
        let (key, sampling) = (key(style, pass)?, self.sampling);
        let request = || match key.0.program.and_then(|id| self.programs.get(&id)) {
            Some((program, _)) => pipelines.hosted(program, move |outline, guest| {
                let style = style.under(outline);
                style.is_in(pass).then(|| style.recipe(pass, Some(guest), sampling))
            }),
            None => {
                let (program, state) = style.plain().recipe(pass, None, sampling);
                pipelines.graphics(program, state)
            }
        };
        Some(self.pipelines.entry(key).or_insert_with(request))
    }

    /// Asks for the pipeline of a style in a pass, and says whether it is built or not needed.
    pub fn is_built(&mut self, pipelines: &mut Pipelines, style: Style, pass: MeshPass) -> bool {
        self.get(pipelines, style, pass).is_none_or(|live| pipelines.is_built(live))
    }

    /// The style itself, or its plain material while its surface has had no good build.
    pub fn or_stand_in(&mut self, pipelines: &mut Pipelines, style: Style, pass: MeshPass) -> Style {
        let broken = style.program.is_some() && !self.is_built(pipelines, style, pass) && pipelines.check().is_err();
        if broken { style.plain() } else { style }
    }

    /// Asks for the pipelines of all these styles or their stand-ins in some passes, and says whether they are built.
    pub fn are_built(&mut self, pipelines: &mut Pipelines, styles: &[Style], passes: &[Option<MeshPass>]) -> bool {
        let mut built = true;
        for &pass in passes.iter().flatten() {
            for &style in styles {
                let style = self.or_stand_in(pipelines, style, pass);
                built &= self.is_built(pipelines, style, pass);
            }
        }
        built
    }

    /// As [`Self::is_built`], but asks for nothing.
    pub fn was_built(&self, pipelines: &Pipelines, style: Style, pass: MeshPass) -> bool {
        key(style, pass).is_none_or(|key| self.pipelines.get(&key).is_some_and(|live| pipelines.is_built(live)))
    }
}

fn key(style: Style, pass: MeshPass) -> Option<(Style, MeshPass)> {
    let style = if matches!(pass, MeshPass::Occluders { .. }) { style.plain() } else { style };
    if style.program.is_some() { Some((style, pass)) } else { style.is_in(pass).then(|| style.reduced(pass)) }
}
