//! Keyframes, and the player that blends them.

mod animator;
mod layer;
mod target;

use glam::{Quat, Vec4};

pub use self::animator::Animator;
pub use self::layer::{Clip, Layer, Playback};
use crate::NodeId;

/// A clip: curves for some properties of some nodes.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    name: String,
    channels: Vec<Channel>,
    duration: f32,
}

impl Animation {
    /// A clip that lasts until its last key.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        let duration = channels.iter().flat_map(|channel| channel.times.last()).copied().fold(0.0, f32::max);
        Self { name: name.into(), channels, duration }
    }

    /// A name for people.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its length in seconds.
    pub fn duration(&self) -> f32 {
        self.duration
    }

    /// Its curves.
    pub fn channels(&self) -> &[Channel] {
        &self.channels
    }
}

/// What a curve drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Property {
    /// Three numbers a key.
    Translation,
    /// Four numbers a key: a quaternion's X, Y, Z and W.
    Rotation,
    /// Three numbers a key.
    Scale,
    /// A number for each morph target.
    MorphWeights,
}

/// How a curve runs between its keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// It holds each value until the next key.
    Step,
    /// In a straight line; rotations take the shorter arc at an even speed.
    Linear,
    /// As a Hermite spline. Each key has three values: the slope before it, the value, and the slope after it.
    CubicSpline,
}

/// The curve of one property of one node.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    node: NodeId,
    property: Property,
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<f32>,
    /// How many numbers make one value.
    width: usize,
}

impl Channel {
    /// A curve, or `None` unless all numbers are finite, the times never decrease and the values match their count.
    pub fn new(
        node: NodeId,
        property: Property,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
    ) -> Option<Self> {
        let count = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphWeights => values.len().checked_div(count)?,
        };
        let finite = times.iter().chain(&values).all(|number| number.is_finite());
        let sound = finite && times.is_sorted() && !values.is_empty() && values.len() == count * width;
        sound.then_some(Self { node, property, interpolation, times, values, width })
    }

    /// The node that it drives.
    pub fn node(&self) -> NodeId {
        self.node
    }

    /// What it drives there.
    pub fn property(&self) -> Property {
        self.property
    }

    /// Replaces `value` by the curve's at `time`. Before the first key and after the last, the curve is level.
    fn sample(&self, time: f32, value: &mut Vec<f32>) {
        let after = self.times.partition_point(|&key| key <= time);
        let (from, to) = (after.saturating_sub(1), after.min(self.times.len() - 1));
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { (time - self.times[from]) / span } else { 0.0 };
        let row = |index: usize| &self.values[index * self.width..][..self.width];
        value.clear();
        match self.interpolation {
            Interpolation::Step => value.extend(row(from)),
            Interpolation::Linear if self.property == Property::Rotation => {
                value.extend(rotation(row(from)).slerp(rotation(row(to)), t).to_array());
            }
            Interpolation::Linear => value.extend(row(from).iter().zip(row(to)).map(|(a, b)| a + (b - a) * t)),
            Interpolation::CubicSpline => {
                let (s, rows) = (1.0 - t, [3 * from + 1, 3 * from + 2, 3 * to, 3 * to + 1].map(row));
                let basis =
                    Vec4::new((1.0 + 2.0 * t) * s * s, span * t * s * s, -span * t * t * s, t * t * (3.0 - 2.0 * t));
                value.extend((0..self.width).map(|lane| basis.dot(rows.map(|row| row[lane]).into())));
            }
        }
        if self.property == Property::Rotation {
            rotation(value).write_to_slice(value);
        }
    }
}

/// The unit quaternion nearest to four numbers.
pub(crate) fn rotation(numbers: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(numbers).normalize_or(Vec4::W))
}
