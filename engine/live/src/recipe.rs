//! All that is needed to build a pipeline again.

use std::collections::HashMap;
use std::fmt::Display;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use vulkiln_device::{ComputeState, Error, GraphicsState, Pipeline, PipelineBuilder};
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

    pub fn link_error(&self, cause: Error) -> BuildError {
        match cause {
            Error::Misuse(_) | Error::Mismatch(_) | Error::Unsupported(_) => self.error(cause),
            cause => BuildError::Device { path: self.name(), cause },
        }
    }
}

/// The driver's pipelines, by their code and state. The driver never builds what is already there, whether that is
/// another variant's or the one from before a save that changed only numbers.
pub(crate) struct Linker {
    pub builder: PipelineBuilder,
    links: Mutex<HashMap<CacheKey, Weak<Link>>>,
}

type Link = OnceLock<Result<Pipeline, Error>>;

/// A share in one of the [`Linker`]'s pipelines.
pub(crate) struct Linked {
    pub pipeline: Pipeline,
    pub state: FixedState,
    _link: Arc<Link>,
}

impl Linker {
    pub fn new(builder: PipelineBuilder) -> Arc<Self> {
        Arc::new(Self { builder, links: Mutex::default() })
    }

    pub fn link(&self, name: &str, shaders: &[Arc<Shader>], state: &FixedState) -> Result<Linked, Error> {
        let key = DiskCache::key((shaders.iter().map(|shader| shader.spirv()).collect::<Vec<_>>(), state));
        let (builder, mut links) = (&self.builder, self.links.lock());
        let link = links.get(&key).and_then(Weak::upgrade).unwrap_or_default();
        links.retain(|_, link| link.strong_count() > 0);
        links.insert(key, Arc::downgrade(&link));
        drop(links);

        let stages: Vec<&Shader> = shaders.iter().map(Arc::as_ref).collect();
        let pipeline = link.get_or_init(|| match (state, stages.as_slice()) {
            (FixedState::Graphics(state), stages) => builder.graphics(name, stages, state),
            (FixedState::Compute(state), [stage]) => builder.compute(name, stage, state),
            (FixedState::Compute(_), _) => Err(Error::Mismatch("a compute pipeline has only one stage".into())),
        });
        Ok(Linked { pipeline: pipeline.clone()?, state: state.clone(), _link: link })
    }
}
