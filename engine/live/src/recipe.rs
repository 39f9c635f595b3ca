//! All that is needed to build a pipeline again.

use std::fmt::Display;
use std::sync::Arc;

use vulkiln_device::{ComputeState, GraphicsState, Pipeline, PipelineBuilder};
use vulkiln_shader::Shader;

use crate::{BuildError, Program};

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

/// A pipeline, with the shaders that it was made from.
pub(crate) struct Built {
    pub pipeline: Pipeline,
    pub shaders: Vec<Arc<Shader>>,
}

impl Recipe {
    pub fn build(&self, builder: &PipelineBuilder, shaders: Vec<Arc<Shader>>) -> Result<Built, BuildError> {
        let path = self.program.name();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let stages: Vec<&Shader> = shaders.iter().map(Arc::as_ref).collect();
        let pipeline = match (&self.state, stages.as_slice()) {
            (FixedState::Graphics(state), stages) => builder.graphics(&name, stages, state),
            (FixedState::Compute(state), [stage]) => builder.compute(&name, stage, state),
            (FixedState::Compute(_), _) => return Err(self.error("a compute pipeline has only one stage")),
        };
        Ok(Built { pipeline: pipeline.map_err(|error| self.error(error))?, shaders })
    }

    pub fn error(&self, cause: impl Display) -> BuildError {
        BuildError::Pipeline { path: self.program.name(), cause: cause.to_string() }
    }
}
