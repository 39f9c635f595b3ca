//! From a scene's description of a user's program to the one that runs.

use std::sync::Arc;

use vulkiln_device::{ComputePass, RenderPass};
use vulkiln_live::{LivePipeline, Pipelines, ShaderSource, UserProgram};
use vulkiln_scene::{CustomShader, UniformValue};
use vulkiln_shader::program::Value;

/// The descriptor set of a program's uniforms and textures. The frame has set 0, and a material set 1.
pub(crate) const PARAMETER_SET: u32 = 2;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ProgramId(u64);

impl ProgramId {
    pub fn of(program: &UserProgram) -> Self {
        Self(program.id())
    }
}

pub(crate) fn program(pipelines: &mut Pipelines, shader: &CustomShader) -> UserProgram {
    pipelines.program(match shader.source() {
        Some(text) => ShaderSource::text(shader.path(), text),
        None => shader.path().into(),
    })
}

/// The values that one use of a program gives its uniforms.
#[derive(Clone, Default)]
pub(crate) struct Values(Arc<[(String, Value)]>);

impl Values {
    pub fn new(shader: &CustomShader) -> Self {
        Self(shader.values().map(|(name, given)| (name.to_owned(), value(given))).collect())
    }

    /// Sets a pipeline of the program, with its uniforms and textures.
    pub fn bind(&self, pass: &mut RenderPass<'_>, pipelines: &Pipelines, pipeline: &LivePipeline) -> bool {
        pipelines.bind_with(pass, pipeline, self.named())
    }

    pub fn bind_compute(&self, pass: &mut ComputePass<'_>, pipelines: &Pipelines, pipeline: &LivePipeline) -> bool {
        pipelines.bind_compute(pass, pipeline, self.named())
    }

    fn named(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.0.iter().map(|(name, value)| (name.as_str(), value))
    }
}

/// In the first type that loses nothing.
fn value(given: &UniformValue) -> Value {
    let numbers = given.components().iter().copied();
    if numbers.clone().all(|number| f64::from(number as f32) == number || number.is_nan()) {
        numbers.map(|number| number as f32).collect::<Vec<_>>().as_slice().into()
    } else if numbers.clone().any(f64::is_sign_negative) {
        numbers.map(|number| number as i32).collect::<Vec<_>>().as_slice().into()
    } else {
        numbers.map(|number| number as u32).collect::<Vec<_>>().as_slice().into()
    }
}
