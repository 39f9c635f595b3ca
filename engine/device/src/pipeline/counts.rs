//! Checks how many resources a pipeline binds.

use vulkiln_shader::Stage;

use super::Entry;
use super::vertex::columns;
use crate::driver::DescriptorKind::{self, *};
use crate::driver::{PipelineStage, Stages};
use crate::error::ensure;
use crate::{Limits, Result};

/// The first five are in the order of [`Limits::pipeline_resources`].
const CLASSES: [(&[DescriptorKind], &str); 6] = [
    (&[UniformBuffer], "uniform blocks"),
    (&[StorageBuffer], "buffer blocks"),
    (&[CombinedImageSampler, SampledImage], "textures"),
    (&[CombinedImageSampler, Sampler], "samplers"),
    (&[StorageImage], "storage images"),
    (&[InputAttachment], "input attachments"),
];

pub(super) fn check(limits: &Limits, stages: &[PipelineStage<'_>], sets: &[Vec<Entry>]) -> Result<()> {
    let count = |stages: Stages, kinds: &[DescriptorKind]| -> u64 {
        let slots = sets.iter().flatten().map(|entry| entry.slot);
        slots.filter(|it| it.stages.intersects(stages) && kinds.contains(&it.kind)).map(|it| u64::from(it.count)).sum()
    };
    let in_a_stage = [
        limits.stage_uniform_buffers,
        limits.stage_storage_buffers,
        limits.stage_textures,
        limits.stage_samplers,
        limits.stage_storage_images,
        limits.stage_input_attachments,
    ];
    for &PipelineStage { shader, stage, .. } in stages {
        let within = |count: u64, most: u32, what: &str| {
            let stage = shader.stage();
            ensure!(
                count <= most.into(),
                Unsupported,
                "the {stage} shader uses {count} {what}, but this GPU allows {most}"
            );
            Ok(())
        };
        CLASSES
            .into_iter()
            .zip(in_a_stage)
            .try_for_each(|((kinds, what), most)| within(count(stage, kinds), most, what))?;
        let outputs = shader.reflection().outputs.iter().filter(|it| it.used && shader.stage() == Stage::Fragment);
        let targets: u64 = outputs.map(|it| columns(&it.data_type).map_or(1, |(_, count)| u64::from(count))).sum();
        let stored = count(stage, &[StorageBuffer, StorageImage]) + targets;
        let read = count(stage, &[UniformBuffer, CombinedImageSampler, SampledImage, InputAttachment]);
        within(stored + read, limits.stage_resources, "resources")?;
        if stage == Stages::FRAGMENT {
            within(stored, limits.fragment_outputs, "outputs, buffer blocks and storage images")?;
        }
    }
    for ((kinds, what), most) in CLASSES.into_iter().zip(limits.pipeline_resources) {
        let count = count(Stages::all(), kinds);
        ensure!(count <= most.into(), Unsupported, "the shaders use {count} {what} in all, but this GPU allows {most}");
    }
    Ok(())
}
