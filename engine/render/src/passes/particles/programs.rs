//! The pipelines of `.particles` programs.

use std::collections::HashMap;

use vulkiln_device::{Blend, Compare, ComputeState, GraphicsState};
use vulkiln_live::{LivePipeline, Pipelines, Program, UserProgram};
use vulkiln_scene::CustomShader;

use crate::SHADERS;
use crate::context::{DEPTH, HDR};
use crate::custom::{self, PARAMETER_SET, ProgramId};
use crate::style::{FrameFeatures, Look};

/// How many programs that no emitter has are kept, so that the next explosion of a kind shows at once.
const SPARE: usize = 32;

/// The part of a camera's look that matters to particles.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    samples: u32,
    fog: bool,
}

impl Variant {
    fn of(look: Look) -> Self {
        Self { samples: look.samples, fog: look.features.contains(FrameFeatures::FOG) }
    }
}

#[derive(Default)]
pub(super) struct Programs {
    known: HashMap<ProgramId, Hosted>,
    frame: u64,
}

struct Hosted {
    program: UserProgram,
    simulation: LivePipeline,
    drawings: HashMap<Variant, LivePipeline>,
    used_in: u64,
}

impl Programs {
    pub fn add(&mut self, pipelines: &mut Pipelines, shader: Option<&CustomShader>) -> ProgramId {
        let program = match shader {
            Some(shader) => custom::program(pipelines, shader),
            None => pipelines.program(SHADERS.file("particles/spray.glsl")),
        };
        let id = ProgramId::of(&program);
        self.known.entry(id).or_insert_with(|| {
            let simulation = simulation(pipelines, &program);
            Hosted { program, simulation, drawings: HashMap::new(), used_in: 0 }
        });
        id
    }

    /// Begins a frame in which emitters have these. One that never worked goes at once, and its error with it.
    pub fn keep(&mut self, pipelines: &Pipelines, used: impl Iterator<Item = ProgramId>) {
        self.frame += 1;
        for id in used {
            self.known.entry(id).and_modify(|hosted| hosted.used_in = self.frame);
        }
        self.known.retain(|_, hosted| {
            hosted.used_in == self.frame || pipelines.is_built(&hosted.simulation) || pipelines.check().is_ok()
        });
        let spare = self.known.iter().filter(|(_, hosted)| hosted.used_in != self.frame);
        if spare.clone().count() > SPARE
            && let Some((_, stalest)) = spare.map(|(&id, hosted)| (hosted.used_in, id)).min()
        {
            self.known.remove(&stalest);
        }
    }

    /// Asks for the pipelines that draw in a look. Says whether all that can be simulated can be drawn in it.
    pub fn request(&mut self, pipelines: &mut Pipelines, look: Look) -> bool {
        let (variant, mut built) = (Variant::of(look), true);
        for Hosted { program, simulation, drawings, .. } in
            self.known.values_mut().filter(|it| it.used_in == self.frame)
        {
            let drawing = drawings.entry(variant).or_insert_with(|| drawing(pipelines, program, variant));
            built &= pipelines.is_built(drawing) || !pipelines.is_built(simulation) || pipelines.check().is_err();
        }
        built
    }

    pub fn simulation(&self, id: ProgramId) -> &LivePipeline {
        &self.known[&id].simulation
    }

    /// With the number of vertices that it takes for a particle.
    pub fn drawing(&self, id: ProgramId, look: Look) -> Option<(&LivePipeline, u32)> {
        let hosted = &self.known[&id];
        let corners = if hosted.program.outline().is_some_and(|outline| outline.defines("look")) { 6 } else { 3 };
        Some((hosted.drawings.get(&Variant::of(look))?, corners))
    }
}

fn simulation(pipelines: &mut Pipelines, program: &UserProgram) -> LivePipeline {
    pipelines.hosted_compute(program, |outline, guest| {
        let stage = Program::compute(SHADERS.file("particles/simulate.comp").hosting(guest));
        Some((configured(stage, &[("CUSTOM_UPDATE", outline.defines("update"))]), ComputeState::new()))
    })
}

/// Programs with no `look` leave the stages as they are, and so share the driver's pipeline.
fn drawing(pipelines: &mut Pipelines, program: &UserProgram, variant: Variant) -> LivePipeline {
    pipelines.hosted(program, move |outline, guest| {
        let (fragment, looks) = (SHADERS.file("particles/draw.frag"), outline.defines("look"));
        let fragment = if looks { fragment.hosting(guest) } else { fragment };
        let stages = Program::graphics(SHADERS.file("particles/draw.vert"), fragment);
        let flags = [("CUSTOM_LOOK", looks), ("STRETCH", outline.mentions("stretch")), ("FOG", variant.fog)];
        let state = GraphicsState::new().color(HDR, Blend::PREMULTIPLIED).depth(DEPTH, Compare::GreaterOrEqual, false);
        Some((configured(stages, &flags), state.samples(variant.samples)))
    })
}

fn configured(program: Program, flags: &[(&str, bool)]) -> Program {
    let program = program.options(|options| options.parameter_bindings(PARAMETER_SET, 0));
    flags.iter().filter(|(_, set)| *set).fold(program, |program, (name, _)| program.define(*name, "1"))
}
