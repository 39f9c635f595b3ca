//! Builds pipelines.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use vulkiln_shader::probe::{self, Nearer};
use vulkiln_shader::reflect::Scalar;
use vulkiln_shader::settings::Capability;
use vulkiln_shader::{Shader, Stage};

use super::{Graphics, LayoutUse, PipelineData, PipelineKind, SetLayout, validate, vertex};
use crate::data::CheckedShape;
use crate::device::Shared;
use crate::driver::{GraphicsDescription, PipelineDescription, PipelineSet, PipelineStage, RasterState, Stages};
use crate::error::ensure;
use crate::pass::TargetFormats;
use crate::{Capabilities, ColorMask, Compare, ComputeState, Constant, Error, GraphicsState, Name, Pipeline, Result};

/// Builds pipelines for a device. Clones work on any number of threads at once, and hold up no frame.
#[derive(Clone)]
pub struct PipelineBuilder {
    pub(crate) shared: Arc<Shared>,
}

impl PipelineBuilder {
    /// What the GPU can do.
    pub fn capabilities(&self) -> &Capabilities {
        &self.shared.capabilities
    }

    /// A pipeline of a vertex shader and any of tessellation, geometry and fragment shaders, given in any order.
    pub fn graphics(&self, name: &str, shaders: &[&Shader], state: &GraphicsState) -> Result<Pipeline> {
        self.build_graphics(name, shaders, state).map_err(|error| error.within(format_args!("pipeline `{name}`")))
    }

    /// A pipeline of one compute shader.
    pub fn compute(&self, name: &str, shader: &Shader, state: &ComputeState) -> Result<Pipeline> {
        self.build_compute(name, shader, state).map_err(|error| error.within(format_args!("pipeline `{name}`")))
    }

    /// How many pipelines have been built for the device so far.
    pub fn pipelines_built(&self) -> u64 {
        self.shared.pipelines_built.load(Ordering::Relaxed)
    }

    /// What the driver has kept of the pipelines built so far, to be stored between runs.
    pub fn cache_data(&self) -> Result<Vec<u8>> {
        self.shared.driver.pipeline_cache()
    }

    /// Sixteen hexadecimal digits that differ between GPUs and driver versions, to name stored
    /// [`cache_data`](Self::cache_data) by.
    pub fn cache_key(&self) -> String {
        let gpu = &self.capabilities().gpu;
        format!("{:016x}", Name::new(&format!("{}\0{}\0{:?}", gpu.name, gpu.driver, gpu.pipeline_cache_id)).0)
    }

    /// Takes in stored [`cache_data`](Self::cache_data), and says whether it could be used. Data that is damaged, or
    /// comes from another GPU or driver, is ignored.
    pub fn load_cache_data(&self, data: &[u8]) -> Result<bool> {
        self.shared.driver.load_pipeline_cache(data)
    }

    fn build_graphics(&self, name: &str, shaders: &[&Shader], state: &GraphicsState) -> Result<Pipeline> {
        let capabilities = self.capabilities();
        let mut shaders = shaders.to_vec();
        shaders.sort_by_key(|shader| shader.stage());
        validate::check_stages(capabilities, &shaders, state.raster.topology)?;
        let (captured, discard) = (
            validate::check_feedback(capabilities, &shaders)?,
            state.colors.is_empty() && state.raster.depth_format.is_none(),
        );
        ensure!(!discard || !captured.is_empty(), Misuse, "there is no colour or depth target");
        ensure!(
            !discard || shaders.iter().all(|it| it.stage() != Stage::Fragment),
            Misuse,
            "a fragment shader needs a target"
        );
        validate::check_raster(capabilities, state)?;
        let stages = shaders.iter().map(|shader| self.stage(shader, &state.constants)).collect::<Result<_>>()?;
        let (vertex_buffers, attributes) = vertex::match_inputs(capabilities, shaders[0], &state.vertex_buffers)?;

        // A target that the shader leaves unwritten would fill with undefined values.
        let written =
            validate::check_outputs(shaders.last().filter(|last| last.stage() == Stage::Fragment).copied(), state)?;
        let mut colors = state.colors.clone();
        for (index, (_, blend)) in colors.iter_mut().enumerate() {
            blend.mask &= ColorMask::from_bits_truncate(written[index]);
        }
        if !capabilities.features.contains(crate::Features::INDEPENDENT_BLEND)
            && colors.iter().any(|color| color.1 != colors[0].1)
        {
            return Err(Error::Unsupported("this GPU needs all colour targets to be blended and written alike".into()));
        }

        let raster = RasterState { discard, ..state.raster };
        let graphics = Graphics {
            targets: TargetFormats::new(state.colors.iter().map(|color| color.0), raster.depth_format, raster.samples),
            writes_depth: raster.depth_write || raster.stencil.iter().flatten().any(|stencil| stencil.writes()),
            destinations: validate::check_destinations(capabilities.features, &shaders, state)?,
            vertex_slots: vertex_buffers.iter().fold(0, |slots, buffer| slots | 1 << buffer.0),
            probed: shaders.last().is_some_and(|last| has_probe(last)).then(|| nearer(&raster)),
            captured: captured.to_vec(),
            cull: raster.cull,
            front_face: raster.front_face,
        };
        let description = GraphicsDescription { vertex_buffers, attributes, colors: &colors, raster };
        let pipeline = self.build(name, stages, Some(description), PipelineKind::Graphics(graphics))?;
        self.shared.optimizer.add(&pipeline);
        Ok(pipeline)
    }

    fn build_compute(&self, name: &str, shader: &Shader, state: &ComputeState) -> Result<Pipeline> {
        let (Stage::Compute, Some(dimensions)) = (shader.stage(), shader.reflection().workgroup_size) else {
            return Err(Error::Mismatch(format!("a compute pipeline cannot run a {} shader", shader.stage())));
        };
        validate::check_destinations(self.capabilities().features, &[shader], &GraphicsState::new())?;
        let stage = self.stage(shader, &state.constants)?;
        let workgroup_size = dimensions.map(|dimension| {
            let constant = stage.constants.iter().find(|constant| Some(constant.0) == dimension.constant_id);
            constant.map_or(dimension.size, |constant| constant.2 as u32)
        });
        validate::check_workgroup(&self.capabilities().limits, workgroup_size)?;
        self.build(name, vec![stage], None, PipelineKind::Compute { workgroup_size })
    }

    fn stage<'a>(&self, shader: &'a Shader, values: &[(String, Constant)]) -> Result<PipelineStage<'a>> {
        validate::check_shader(self.capabilities(), shader)?;
        let mut constants = Vec::new();
        for declared in &shader.reflection().specialization_constants {
            let name = &declared.name;
            let own = || {
                let capability = Capability::from_name(name).filter(|known| known.constant_id() == declared.id)?;
                let value = self.capabilities().value(capability);
                Some(if capability.is_flag() { Constant::from(value != 0) } else { value.into() })
            };
            let Some(value) = values.iter().rfind(|given| given.0 == *name).map(|given| given.1).or_else(own) else {
                continue;
            };
            let (wanted, given) = (declared.scalar, value.scalar);
            // An unsuffixed literal is an `i32` in Rust, so either sign is taken where the value is the same.
            let integers = [wanted, given].iter().all(|scalar| matches!(scalar, Scalar::I32 | Scalar::U32));
            ensure!(
                wanted == given || (integers && value.bits <= i32::MAX as u64),
                Mismatch,
                "specialization constant `{name}` is {wanted:?} in the {} shader, but its value is {given:?}",
                shader.stage()
            );
            let size = if matches!(wanted, Scalar::I64 | Scalar::U64 | Scalar::F64) { 8 } else { 4 };
            if constants.iter().all(|&(id, _, _)| id != declared.id) {
                constants.push((declared.id, size, value.bits));
            }
        }
        let stage = match shader.stage() {
            Stage::Vertex => Stages::VERTEX,
            Stage::TessellationControl => Stages::TESSELLATION_CONTROL,
            Stage::TessellationEvaluation => Stages::TESSELLATION_EVALUATION,
            Stage::Geometry => Stages::GEOMETRY,
            Stage::Fragment => Stages::FRAGMENT,
            _ => Stages::COMPUTE,
        };
        Ok(PipelineStage { shader, stage, constants })
    }

    fn build(
        &self,
        name: &str,
        stages: Vec<PipelineStage<'_>>,
        graphics: Option<GraphicsDescription<'_>>,
        kind: PipelineKind,
    ) -> Result<Pipeline> {
        let topology = graphics.as_ref().map(|graphics| graphics.raster.topology);
        validate::check_modules(&self.capabilities().limits, &stages, topology)?;
        let sets = SetLayout::for_stages(&self.shared, &stages)?;
        let pushed = stages.iter().filter_map(|stage| stage.shader.reflection().push_constants.as_ref());
        let push_blocks =
            pushed.filter(|push| push.used).map(|push| (push.block.clone(), CheckedShape::default())).collect();
        let describe = |set: &LayoutUse| PipelineSet {
            layout: set.raw,
            entries: set.entries.iter().map(|entry| entry.slot).collect(),
        };
        let description = PipelineDescription { name, stages, sets: sets.iter().map(describe).collect(), graphics };
        let raw = self.shared.driver.create_pipeline(&description)?;
        self.shared.pipelines_built.fetch_add(1, Ordering::Relaxed);
        let used_sets =
            sets.iter().zip(0..).fold(0, |mask, (set, index)| mask | u32::from(!set.entries.is_empty()) << index);
        let (shared, frame) = (self.shared.clone(), AtomicU64::new(0));
        Ok(Pipeline(Arc::new(PipelineData {
            shared,
            name: name.into(),
            raw,
            optimized: OnceLock::new(),
            sets,
            used_sets,
            push_blocks,
            kind,
            frame,
        })))
    }
}

fn has_probe(shader: &Shader) -> bool {
    shader.reflection().resources.iter().any(|resource| resource.used && resource.name == probe::BUFFER)
}

fn nearer(raster: &RasterState) -> Nearer {
    match raster.depth_format.map(|_| raster.depth_compare) {
        Some(Compare::Greater | Compare::GreaterOrEqual) => Nearer::Greater,
        Some(Compare::Less | Compare::LessOrEqual) => Nearer::Less,
        _ => Nearer::Later,
    }
}
