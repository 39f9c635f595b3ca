//! Runs fragments again on the VM, with the inputs and resources that they had on the GPU.

use std::collections::HashMap;

use vulkiln_device::{Bound, Copied, CopyId, ProbeReport, ProbedFragment};
use vulkiln_live::ProbedStage;
use vulkiln_shader::probe::{Fragment, Slot};
use vulkiln_shader::reflect::{DataType, ResourceKind};
use vulkiln_shader::registers::{Program, Variable};
use vulkiln_vm::{self as vm, Bindings, Inputs, Kernel, Trace};

use super::{GpuRun, PixelTrace, TRACED_LOOP_BUDGET, textures};

/// Traces each fragment of a report whose draw's tag is that of one of the stages, in the order of drawing.
pub fn trace_fragments(report: ProbeReport, stages: &HashMap<u64, ProbedStage>) -> Vec<PixelTrace> {
    let contents = report.copies.into_iter().map(|(id, copy)| (id, Content::of(copy))).collect();
    let (mut kernels, mut traces) = (HashMap::new(), Vec::new());
    for fragment in &report.fragments {
        let Some(stage) = stages.get(&fragment.tag) else { continue };
        let compile = || stage.compile_traced().map(Kernel::new).map_err(|error| error.to_string());
        let trace = kernels
            .entry(fragment.tag)
            .or_insert_with(compile)
            .clone()
            .and_then(|kernel| trace(&kernel, fragment, &contents).map_err(|error| error.to_string()));
        let color =
            (!fragment.values.was_discarded()).then(|| fragment.values.bits(Slot::Output(0)).map(f32::from_bits));
        let gpu = GpuRun::new(stage.program().clone(), color, fragment.is_hidden, fragment.nearer);
        traces.push(PixelTrace { path: stage.program().path(), trace, gpu: Some(gpu) });
    }
    traces
}

enum Content {
    Bytes(Vec<u8>),
    Texture(vm::Texture),
    Unreadable,
}

impl Content {
    fn of(copy: Copied) -> Self {
        match copy {
            Copied::Buffer(bytes) => Self::Bytes(bytes),
            Copied::Texture(info, mips) => textures::copy(&info, &mips).map_or(Self::Unreadable, Self::Texture),
            Copied::Unreadable => Self::Unreadable,
        }
    }
}

fn trace(kernel: &Kernel, fragment: &ProbedFragment, contents: &HashMap<CopyId, Content>) -> Result<Trace, vm::Error> {
    let (program, mut bindings) = (kernel.program(), kernel.bindings());
    let missing =
        || vm::Error::Mismatch("the draws changed from frame to frame, so its textures were not copied".into());
    bindings.robust(true).loop_budget(TRACED_LOOP_BUDGET);
    if let Some(block) = &program.reflection().push_constants {
        bindings.uniforms(&block.name, &fragment.push_constants)?;
    }
    for bound in fragment.resources.as_ref().ok_or_else(missing)? {
        bind(&mut bindings, program, bound, bound.copy.and_then(|id| contents.get(&id)))?;
    }
    let [x, y, ..] = fragment.values.bits(Slot::FragCoord).map(|bits| f32::from_bits(bits) as u32);
    kernel.trace(&bindings, [x, y], &|[x, y], inputs: &mut Inputs<'_>| {
        for input in program.inputs() {
            if let Some(words) = words(program, input, &fragment.values, (x % 2 + y % 2 * 2) as usize) {
                inputs.set_words(input, &words);
            }
        }
    })
}

fn bind(bindings: &mut Bindings, program: &Program, bound: &Bound, content: Option<&Content>) -> Result<(), vm::Error> {
    let Some(resource) = program.reflection().resources.iter().find(|it| it.name == bound.name) else { return Ok(()) };
    let name = format!("{}[{}]", bound.name, bound.element);
    let sampler = bound.sampler.as_ref().map_or(vm::Sampler::NEAREST, textures::sampler);
    match (content, &resource.kind) {
        (Some(Content::Bytes(bytes)), ResourceKind::StorageBuffer(..)) => {
            bindings.buffer(&name, &vm::Buffer::new(bytes))
        }
        (Some(Content::Bytes(bytes)), _) => bindings.uniforms(&name, bytes),
        (Some(Content::Texture(texture)), _) => bindings.texture(&name, texture, sampler),
        (Some(Content::Unreadable), _) => Err(vm::Error::Mismatch(format!(
            "`{}` is compressed or has several samples, so the CPU cannot read it",
            bound.name
        ))),
        (None, _) => bindings.sampler(&name, sampler),
    }
    .map(drop)
}

/// An input in one lane of the quad, if the probe records it.
fn words(program: &Program, input: &Variable, fragment: &Fragment, lane: usize) -> Option<Vec<u32>> {
    let whole = |slot| (0..4).map(|component| fragment.quad(slot, component)[lane]).collect();
    match input.name.as_str() {
        "gl_FragCoord" => return Some(whole(Slot::FragCoord)),
        "gl_PointCoord" => return Some(whole(Slot::PointCoord)),
        "gl_FrontFacing" => return Some(vec![fragment.bits(Slot::FrontFacing)[0].wrapping_neg()]),
        _ => {}
    }
    let declared = program.reflection().inputs.iter().find(|declared| declared.name == input.name)?;
    let rows = rows(&input.data_type);
    let word =
        |index: u32| fragment.quad(Slot::Input(declared.location + index / rows), declared.component + index % rows);
    Some((0..input.words().len() as u32).map(|index| word(index)[lane]).collect())
}

/// How many components it has in each of its locations.
fn rows(data_type: &DataType) -> u32 {
    match data_type {
        DataType::Vector(_, rows) | DataType::Matrix { rows, .. } => (*rows).into(),
        DataType::Array { element, .. } => rows(element),
        _ => 1,
    }
}
