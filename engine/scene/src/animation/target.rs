//! One property of one node, and the blend of the clips that drive it.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::{Animation, Channel, Layer, Property, rotation};
use crate::{Node, NodeId};

#[derive(Clone, Debug)]
pub(super) struct Target {
    pub node: NodeId,
    pub property: Property,
    /// In the order of their layers.
    pub sources: Vec<Source>,
    /// The value before any clip drove it, which makes up for weights that add up to less than one.
    rest: Vec<f32>,
    value: Vec<f32>,
    sample: Vec<f32>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub layer: usize,
    pub track: usize,
    pub clip: usize,
    pub channel: usize,
}

impl Target {
    pub fn new(id: NodeId, node: &Node, channel: &Channel) -> Self {
        let mut rest = match channel.property {
            Property::Translation => node.transform.translation.to_array().to_vec(),
            Property::Rotation => node.transform.rotation.to_array().to_vec(),
            Property::Scale => node.transform.scale.to_array().to_vec(),
            Property::MorphWeights => node.morph_weights.clone(),
        };
        rest.resize(channel.width.max(rest.len()), 0.0);
        let (value, sample) = (rest.clone(), Vec::with_capacity(channel.width));
        Self { node: id, property: channel.property, sources: Vec::new(), rest, value, sample }
    }

    pub fn blend(&mut self, clips: &[Arc<Animation>], layers: &[Layer]) {
        self.value.copy_from_slice(&self.rest);
        for sources in self.sources.chunk_by(|a, b| a.layer == b.layer) {
            let layer = &layers[sources[0].layer];
            let total: f32 = sources.iter().map(|source| layer.tracks[source.track].weight).sum();
            let scale = layer.weight / total.max(1.0);
            self.value.iter_mut().for_each(|number| *number *= 1.0 - total.min(1.0) * layer.weight);
            for source in sources {
                let track = &layer.tracks[source.track];
                clips[source.clip].channels()[source.channel].sample(track.time, &mut self.sample);
                add(&mut self.value, &self.sample, track.weight * scale, self.property);
            }
            if self.property == Property::Rotation {
                rotation(&self.value).write_to_slice(&mut self.value);
            }
        }
    }

    /// Writes the blend to the node, and says whether that changed it.
    pub fn write(&self, node: &mut Node) -> bool {
        let before = node.transform;
        let morphed = self.property == Property::MorphWeights && node.morph_weights != self.value;
        match self.property {
            Property::Translation => node.transform.translation = Vec3::from_slice(&self.value),
            Property::Rotation => node.transform.rotation = glam::Quat::from_slice(&self.value),
            Property::Scale => node.transform.scale = Vec3::from_slice(&self.value),
            Property::MorphWeights => node.morph_weights.clone_from(&self.value),
        }
        morphed || node.transform != before
    }
}

fn add(sum: &mut [f32], value: &[f32], weight: f32, property: Property) {
    // q and -q are the same rotation, and would cancel.
    let opposed = property == Property::Rotation && Vec4::from_slice(sum).dot(Vec4::from_slice(value)) < 0.0;
    let weight = if opposed { -weight } else { weight };
    sum.iter_mut().zip(value).for_each(|(sum, value)| *sum += value * weight);
}
