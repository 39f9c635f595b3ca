//! All that is needed to build a pipeline again.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use vulkiln_device::{ComputeState, GraphicsState, Pipeline, PipelineBuilder};
use vulkiln_shader::Shader;
use vulkiln_shader::program::Outline;

use crate::{BuildError, CacheKey, DiskCache, Program, ShaderSource};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Recipe {
    pub program: Program,
    pub state: FixedState,
}

/// What a pipeline has besides its shaders.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum FixedState {
    Graphics(GraphicsState),
    Compute(ComputeState),
}

type Planner = dyn Fn(&Outline, ShaderSource) -> Option<Recipe> + Send + Sync;

/// How a request comes by its recipe.
pub(crate) enum Plan {
    Fixed(Box<Recipe>),
    /// The recipe follows from the outline of a user's program.
    Hosted(ShaderSource, Box<Planner>),
}

impl Plan {
    /// `None` where a program with this outline needs no such pipeline.
    pub fn recipe(&self, outline: Option<&Outline>) -> Option<Recipe> {
        match self {
            Self::Fixed(recipe) => Some(Recipe::clone(recipe)),
            Self::Hosted(guest, planner) => planner(outline?, guest.clone()),
        }
    }

    /// The file that best stands for it in messages and debuggers.
    pub fn name(&self) -> PathBuf {
        match self {
            Self::Fixed(recipe) => recipe.program.name(),
            Self::Hosted(guest, _) => guest.main.name(),
        }
    }

    pub fn error(&self, cause: impl Display) -> BuildError {
        BuildError::Pipeline { path: self.name(), cause: cause.to_string() }
    }
}

/// The driver's pipelines, by their code and state. The driver never builds what is already there, whether that is
/// another variant's or the one from before a save that changed only numbers.
#[derive(Default)]
pub(crate) struct Linker(Mutex<HashMap<CacheKey, Weak<Link>>>);

type Link = OnceLock<Result<Pipeline, String>>;

/// A share in one of the [`Linker`]'s pipelines.
pub(crate) struct Linked {
    pub pipeline: Pipeline,
    _link: Arc<Link>,
}

impl Linker {
    pub fn link(
        &self,
        builder: &PipelineBuilder,
        name: &str,
        shaders: &[Arc<Shader>],
        state: &FixedState,
    ) -> Result<Linked, String> {
        let key = DiskCache::key((shaders.iter().map(|shader| shader.spirv()).collect::<Vec<_>>(), state));
        let mut links = self.0.lock();
        let link = links.get(&key).and_then(Weak::upgrade).unwrap_or_default();
        links.retain(|_, link| link.strong_count() > 0);
        links.insert(key, Arc::downgrade(&link));
        drop(links);

        let stages: Vec<&Shader> = shaders.iter().map(Arc::as_ref).collect();
        let pipeline = link.get_or_init(|| match (state, stages.as_slice()) {
            (FixedState::Graphics(state), stages) => builder.graphics(name, stages, state).map_err(|it| it.to_string()),
            (FixedState::Compute(state), [stage]) => builder.compute(name, stage, state).map_err(|it| it.to_string()),
            (FixedState::Compute(_), _) => Err("a compute pipeline has only one stage".into()),
        });
        Ok(Linked { pipeline: pipeline.clone()?, _link: link })
    }
}
