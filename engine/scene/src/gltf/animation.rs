//! Animations.

use super::{Import, Place, schema};
use crate::error::Result;
use crate::{Animation, Channel, Interpolation, NodeId, Property, Scene};

impl Import<'_> {
    pub(super) fn add_animations(&self, scene: &mut Scene, nodes: &[NodeId]) -> Result<()> {
        for (index, animation) in self.root.animations.iter().enumerate() {
            let place = Place::Root("animations");
            let place = place.index(index);
            let channels = (0..animation.channels.len()).map(|index| self.channel(animation, index, nodes, place));
            let channels = channels.filter_map(Result::transpose).collect::<Result<_>>()?;
            scene.add_animation(Animation::new(&animation.name, channels));
        }
        Ok(())
    }

    fn channel(&self, clip: &schema::Animation, index: usize, nodes: &[NodeId], at: Place) -> Result<Option<Channel>> {
        let (channel, channels, curves) = (&clip.channels[index], at.key("channels"), at.key("samplers"));
        let place = channels.index(index);
        let (property, width) = match channel.target.path.as_str() {
            "translation" => (Property::Translation, 3),
            "rotation" => (Property::Rotation, 4),
            "scale" => (Property::Scale, 3),
            "weights" => (Property::MorphWeights, 1),
            path => {
                self.warn(place.key("target.path"), format_args!("{path:?} cannot be animated, and is left out"));
                return Ok(None);
            }
        };
        let Some(node) = channel.target.node else { return Ok(None) };
        let (_, &node) = place.key("target.node").follow(node, nodes, "nodes")?;
        let (index, curve) = place.key("sampler").follow(channel.sampler, &clip.samplers, "samplers")?;
        let place = curves.index(index);
        let interpolation = match curve.interpolation.as_deref() {
            None | Some("LINEAR") => Interpolation::Linear,
            Some("STEP") => Interpolation::Step,
            Some("CUBICSPLINE") => Interpolation::CubicSpline,
            Some(name) => return place.fault(format_args!("{name:?} is not LINEAR, STEP or CUBICSPLINE")),
        };
        let times = self.data.floats(curve.input, &[1], place.key("input"))?.values;
        let values = self.data.floats(curve.output, &[width], place.key("output"))?.values;
        let (keys, outputs) = (times.len(), values.len() / width);
        match Channel::new(node, property, interpolation, times, values) {
            Some(channel) => Ok(Some(channel)),
            None => place.fault(format_args!(
                "its {keys} times and {outputs} values make no curve: they must be finite, in order and matched in count"
            )),
        }
    }
}
