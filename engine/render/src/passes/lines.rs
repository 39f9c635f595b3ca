//! Lines for debugging, drawn at the end of the forward pass.

use std::collections::HashMap;

use glam::{Vec3, Vec4};
use vulkiln_device::{
    Blend, BufferSlice, Compare, GraphicsState, Pipeline, RenderPass, Result, Topology, VertexLayout, shader_struct,
};
use vulkiln_live::{LivePipeline, Program};
use vulkiln_scene::Lines;

use crate::SHADERS;
use crate::context::{Context, DEPTH, HDR};
use crate::view::View;

shader_struct! {
    /// See `lines.vert`.
    struct End {
        color: Vec4,
        position: Vec3,
    }
}

#[derive(Default)]
pub(crate) struct LinePass {
    /// By the number of samples.
    pipelines: HashMap<u32, LivePipeline>,
    ends: Vec<End>,
    uploaded: Option<BufferSlice>,
}

impl LinePass {
    /// Uploads this frame's lines, and asks for a pipeline for each of these numbers of samples.
    pub fn upload(&mut self, context: &mut Context, lines: &Lines, samples: impl Iterator<Item = u32>) -> Result<()> {
        self.ends.clear();
        self.uploaded = None;
        if lines.is_empty() {
            return Ok(());
        }
        let ends =
            lines.segments().flat_map(|(ends, color)| ends.map(|position| End { color: color.into(), position }));
        self.ends.extend(ends);
        self.uploaded = Some(context.device.transient(&self.ends[..])?);
        for samples in samples {
            self.pipelines.entry(samples).or_insert_with(|| {
                let state = GraphicsState::new().vertex_buffer(VertexLayout::of::<End>()).topology(Topology::Lines);
                let state = state.color(HDR, Blend::PREMULTIPLIED).depth(DEPTH, Compare::GreaterOrEqual, false);
                let program = Program::graphics(SHADERS.file("lines.vert"), SHADERS.file("lines.frag"));
                context.pipelines.graphics(program, state.samples(samples))
            });
        }
        Ok(())
    }

    /// `None` if there is nothing to draw, or nothing yet to draw it with.
    pub fn pipeline(&self, context: &mut Context, samples: u32) -> Option<Pipeline> {
        context.built(self.uploaded.and(self.pipelines.get(&samples))?)
    }

    pub fn record(&self, pass: &mut RenderPass<'_>, pipeline: &Pipeline, view: &View) {
        let Some(ends) = self.uploaded else { return };
        pass.set_pipeline(pipeline);
        pass.set_data("view", &view.block);
        pass.set_vertex_buffer(0, ends);
        pass.draw(0..self.ends.len() as u32, 0..1);
    }
}
