//! Particles: simulated once in a frame, and drawn at the end of each camera's forward pass.
//!
//! Only the GPU knows when a particle dies. It reports each emitter's oldest living one, and the report is never waited
//! for: a late one only leaves dead particles in the range for longer, so the picture does not depend on it.

mod programs;
mod ring;
mod stream;

use std::collections::BTreeMap;
use std::ops::Range;

use glam::{UVec2, Vec2};
use vulkiln_device::{BufferUsage, Device, Readback, RenderPass, Result};
use vulkiln_live::Pipelines;
use vulkiln_scene::{NodeId, Revision, Scene};

use self::programs::Programs;
use self::stream::{Advance, Birth, Moment, Stream};
use crate::DebugView;
use crate::buffers::Growing;
use crate::context::Context;
use crate::style::Look;
use crate::view::View;

/// In seconds. A longer jump in time counts as this.
const LONGEST_FRAME: f32 = 1.0;
/// In pixels: how far the viewport reaches past the picture, so that small particles on its edge need no clipping.
const MARGIN: f32 = 64.0;
/// Every driver takes a viewport of this width and height.
const LARGEST_VIEWPORT: f32 = 4096.0;

pub(crate) struct Particles {
    programs: Programs,
    streams: BTreeMap<NodeId, Stream>,
    lineage: Revision,
    moment: Moment,
    /// This frame's work, each with its part of `births`.
    advances: Vec<(NodeId, Advance, Range<usize>)>,
    births: Vec<Birth>,
    spans: Growing<u32>,
    report: Option<Readback>,
    /// The emitter of each span in the report, unless it has gone, and the number after its last particle then.
    reported: Vec<(Option<NodeId>, u64)>,
}

impl Default for Particles {
    fn default() -> Self {
        Self {
            programs: Programs::default(),
            streams: BTreeMap::new(),
            lineage: Revision::default(),
            moment: Moment::default(),
            advances: Vec::new(),
            births: Vec::new(),
            spans: Growing::new("particles' spans", BufferUsage::empty()),
            report: None,
            reported: Vec::new(),
        }
    }
}

impl Particles {
    /// Catches up with the scene's emitters.
    pub fn follow(&mut self, context: &mut Context, scene: &Scene) -> Result<()> {
        let is_same = std::mem::replace(&mut self.lineage, scene.revisions().lineage) == self.lineage;
        let has_gone = |node: NodeId| !is_same || scene.emitter(node).is_none();
        self.streams.extract_if(.., |&node, _| has_gone(node)).for_each(|(_, mut it)| it.ring.destroy(context.device));
        self.reported.iter_mut().for_each(|(node, _)| _ = node.take_if(|node| has_gone(*node)));
        for (node, emitter) in scene.emitters() {
            let new = || Stream::new(context.pipelines, &mut self.programs, node, emitter);
            self.streams.entry(node).or_insert_with(new).follow(context.pipelines, &mut self.programs, emitter);
        }
        self.programs.keep(context.pipelines, self.streams.values().map(|stream| stream.program));
        if self.streams.is_empty() {
            self.spans.destroy(context.device);
        }
        self.take_report(context.device)
    }

    /// Asks for the pipelines of a look, and says whether no particle would vanish in it.
    pub fn request(&mut self, pipelines: &mut Pipelines, look: Look) -> bool {
        self.programs.request(pipelines, look)
    }

    /// Moves on to `time`. An emitter begins once it can be drawn in all of `looks`, so that no burst goes unseen.
    pub fn simulate(
        &mut self,
        context: &mut Context,
        scene: &Scene,
        time: f32,
        looks: impl Iterator<Item = Look> + Clone,
    ) -> Result<()> {
        let time = if time.is_finite() { time } else { self.moment.time };
        self.moment = Moment { time, seconds: (time - self.moment.time).clamp(0.0, LONGEST_FRAME) };
        looks.clone().for_each(|look| _ = self.programs.request(context.pipelines, look));
        self.advances.clear();
        self.births.clear();
        for ((node, emitter), stream) in scene.emitters().zip(self.streams.values_mut()) {
            let drawings = looks.clone().filter_map(|look| Some(self.programs.drawing(stream.program, look)?.0));
            let [simulates, draws] = [
                context.built(self.programs.simulation(stream.program)).is_some(),
                // Every one is asked for, so that they are built together.
                drawings.filter(|&drawing| context.built(drawing).is_none()).count() == 0,
            ];
            if !simulates || (!draws && stream.ring.count() == 0) {
                stream.wait();
                continue;
            }
            let (place, first_birth) = ((scene.world_transform(node), scene.is_shown(node)), self.births.len());
            if let Some(advance) = stream.advance(context.device, emitter, place, self.moment, &mut self.births)? {
                // A buffer cannot be empty.
                self.births.extend((self.births.len() == first_birth).then(Birth::default));
                self.advances.push((node, advance, first_birth..self.births.len()));
            }
        }
        if self.advances.is_empty() { Ok(()) } else { self.dispatch(context) }
    }

    /// Draws the emitters from back to front. `order` is only kept between frames.
    pub fn record(
        &self,
        pass: &mut RenderPass<'_>,
        pipelines: &Pipelines,
        (view, look): (&View, Look),
        order: &mut Vec<(f32, NodeId)>,
    ) {
        let living = self.streams.iter().filter(|(_, it)| it.ring.count() > 0 && look.debug_view == DebugView::None);
        order.clear();
        order.extend(living.filter_map(|(&node, stream)| Some((view.depth_of(stream.position()?), node))));
        order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        if order.is_empty() {
            return;
        }
        let size = UVec2::from(pass.size()).as_vec2();
        let margin = ((LARGEST_VIEWPORT - size) / 2.0).floor().clamp(Vec2::ZERO, Vec2::splat(MARGIN));
        let widened = size + 2.0 * margin;
        pass.set_viewport([-margin.x, -margin.y, widened.x, widened.y]);
        pass.set_data("view", &view.block);
        for stream in order.iter().map(|(_, node)| &self.streams[node]) {
            if let Some((pipeline, corners)) = self.programs.drawing(stream.program, look)
                && let Some((drawn, (buffer, _))) =
                    stream.drawn(self.moment.seconds, size / widened).zip(stream.ring.buffer())
                && stream.values.bind(pass, pipelines, pipeline)
            {
                pass.push_constants(&drawn);
                pass.set("Particles", buffer);
                pass.draw(0..stream.ring.count() * corners, 0..1);
            }
        }
        pass.set_viewport([0.0, 0.0, size.x, size.y]);
    }

    pub fn destroy(mut self, device: &mut Device) {
        self.streams.values_mut().for_each(|stream| stream.ring.destroy(device));
        self.spans.destroy(device);
        self.report.into_iter().for_each(|report| device.cancel_readback(report));
    }

    fn dispatch(&mut self, context: &mut Context) -> Result<()> {
        let (spans, reports) = (self.spans.reserve(context.device, self.advances.len())?, self.report.is_none());
        if reports {
            context.device.clear_buffer(spans)?;
            (0..).zip(&mut self.advances).for_each(|(span, (_, advance, _))| advance.span = span);
        }
        context.device.compute_pass("particles", |pass| {
            pass.set("Spans", spans);
            for (node, advance, births) in &self.advances {
                let stream = &self.streams[node];
                let Some((buffer, _)) = stream.ring.buffer() else { continue };
                stream.values.bind_compute(pass, context.pipelines, self.programs.simulation(stream.program));
                pass.set_data("Advance", advance);
                pass.set_data("Births", &self.births[births.clone()]);
                pass.set("Particles", buffer);
                pass.dispatch_threads([advance.count, 1, 1]);
            }
        })?;
        if reports {
            self.report = Some(context.device.request_buffer(spans)?);
            let ends = self.advances.iter().map(|(node, ..)| (Some(*node), self.streams[node].ring.numbers.end));
            self.reported.extend(ends);
        }
        Ok(())
    }

    fn take_report(&mut self, device: &mut Device) -> Result<()> {
        let Some(report) = self.report else { return Ok(()) };
        let retire = |bytes: &[u8]| {
            for ((node, end), span) in self.reported.drain(..).zip(bytes.as_chunks().0) {
                if let Some(stream) = node.and_then(|node| self.streams.get_mut(&node)) {
                    stream.ring.retire(end.saturating_sub(u32::from_ne_bytes(*span).into()));
                }
            }
        };
        if device.poll_readback_with(report, retire)?.is_some() {
            self.report = None;
        }
        Ok(())
    }
}
