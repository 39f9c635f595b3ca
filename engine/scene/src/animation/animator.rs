//! Playing and blending clips.

use std::collections::{BTreeMap, BTreeSet};

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::{Channel, Property, rotation};
use crate::{AnimationId, Node, NodeId, Scene};

/// A thread is worth waking for this many properties.
const PER_THREAD: usize = 1024;

/// Plays a scene's animations. Use it with the scene that it was made for.
///
/// ```
/// # let mut scene = vulkiln_scene::Scene::new();
/// let mut animator = vulkiln_scene::Animator::playing_defaults(&scene);
/// animator.advance(1.0 / 60.0);
/// animator.apply(&mut scene);
/// ```
#[derive(Clone, Debug)]
pub struct Animator {
    /// Whether clips start again at their end. Otherwise they hold their last pose. On by default.
    pub looping: bool,
    tracks: Vec<Track>,
    durations: Vec<f32>,
    /// Each property that a clip drives, in the order of the nodes.
    targets: Vec<Target>,
    /// The clip of each track when `targets` was made.
    bound: Vec<AnimationId>,
    changed: Vec<NodeId>,
}

#[derive(Clone, Debug)]
struct Track {
    clip: AnimationId,
    time: f32,
    weight: f32,
    /// The change of weight per second.
    fade: f32,
}

#[derive(Clone, Debug)]
struct Target {
    node: NodeId,
    property: Property,
    /// The tracks that drive it, each with the number of the channel in its clip.
    sources: Vec<(usize, usize)>,
    /// The value before any clip drove it, which makes up for weights that add up to less than one.
    rest: Vec<f32>,
    sum: Vec<f32>,
    sample: Vec<f32>,
}

impl Animator {
    /// An animator that plays nothing yet.
    pub fn new(scene: &Scene) -> Self {
        Self {
            looping: true,
            tracks: Vec::new(),
            durations: scene.animations().map(|(_, clip)| clip.duration()).collect(),
            targets: Vec::new(),
            bound: Vec::new(),
            changed: Vec::new(),
        }
    }

    /// Plays what a viewer should: the first clip, and each later one that drives none of the same nodes.
    pub fn playing_defaults(scene: &Scene) -> Self {
        let mut animator = Self::new(scene);
        let mut taken = BTreeSet::new();
        for (id, clip) in scene.animations() {
            if clip.channels().iter().all(|channel| !taken.contains(&channel.node)) {
                taken.extend(clip.channels().iter().map(Channel::node));
                animator.play_alongside(id);
            }
        }
        animator
    }

    /// Plays this clip alone, from its start.
    pub fn play(&mut self, clip: AnimationId) {
        self.stop();
        self.play_alongside(clip);
    }

    /// Plays this clip from its start, beside those already playing. Where they drive the same thing they are averaged.
    pub fn play_alongside(&mut self, clip: AnimationId) {
        self.tracks.retain(|track| track.clip != clip);
        self.tracks.push(Track { clip, time: 0.0, weight: 1.0, fade: 0.0 });
    }

    /// Fades this clip in, and all others out, over `seconds`. A clip that is still playing keeps its time.
    pub fn cross_fade(&mut self, clip: AnimationId, seconds: f32) {
        if seconds.is_nan() || seconds <= 0.0 {
            return self.play(clip);
        }
        if self.tracks.iter().all(|track| track.clip != clip) {
            self.tracks.push(Track { clip, time: 0.0, weight: 0.0, fade: 0.0 });
        }
        for track in &mut self.tracks {
            track.fade = (f32::from(track.clip == clip) - track.weight) / seconds;
        }
        self.tracks.retain(|track| track.weight > 0.0 || track.fade > 0.0);
    }

    /// Stops all clips. The next [`Animator::apply`] restores the pose from before they played.
    pub fn stop(&mut self) {
        self.tracks.clear();
    }

    /// Moves time, and the fades, forward.
    pub fn advance(&mut self, seconds: f32) {
        for track in &mut self.tracks {
            track.time = wrap(track.time + seconds, self.durations[track.clip.index()], self.looping);
            track.weight = (track.weight + track.fade * seconds.abs()).clamp(0.0, 1.0);
        }
        self.tracks.retain(|track| track.weight > 0.0 || track.fade > 0.0);
    }

    /// Puts every playing clip at this many seconds from its start.
    pub fn seek(&mut self, seconds: f32) {
        for track in &mut self.tracks {
            track.time = wrap(seconds, self.durations[track.clip.index()], self.looping);
        }
    }

    /// The clips that are playing or fading in, each with its time in seconds.
    pub fn playing(&self) -> impl Iterator<Item = (AnimationId, f32)> {
        self.tracks.iter().filter(|track| track.fade >= 0.0).map(|track| (track.clip, track.time))
    }

    /// Poses the scene. Nodes whose values stay the same do not count as moved.
    pub fn apply(&mut self, scene: &mut Scene) {
        if !self.tracks.iter().map(|track| track.clip).eq(self.bound.iter().copied()) {
            self.bind(scene);
        }
        let blend = |target: &mut Target| target.blend(scene, &self.tracks);
        if self.targets.len() >= 2 * PER_THREAD {
            self.targets.par_iter_mut().with_min_len(PER_THREAD).for_each(blend);
        } else {
            self.targets.iter_mut().for_each(blend);
        }
        for target in &self.targets {
            if target.write(scene.pose_mut(target.node)) {
                self.changed.push(target.node);
            }
        }
        scene.update_world(self.changed.drain(..));
        // Once back at rest, a property is the game's to set again.
        self.targets.retain(|target| !target.sources.is_empty());
    }

    /// Finds what the tracks drive. What they no longer do stays, with no sources, to be put back at rest.
    fn bind(&mut self, scene: &Scene) {
        let forget = |target: Target| ((target.node, target.property), Target { sources: Vec::new(), ..target });
        let mut targets: BTreeMap<_, _> = self.targets.drain(..).map(forget).collect();
        for (index, track) in self.tracks.iter().enumerate() {
            for (number, channel) in scene.animation(track.clip).channels().iter().enumerate() {
                let target = targets.entry((channel.node, channel.property));
                target.or_insert_with(|| Target::new(scene.node(channel.node), channel)).sources.push((index, number));
            }
        }
        self.targets.extend(targets.into_values());
        self.bound = self.tracks.iter().map(|track| track.clip).collect();
    }
}

fn wrap(time: f32, duration: f32, looping: bool) -> f32 {
    if looping && duration > 0.0 && !(0.0..=duration).contains(&time) {
        time.rem_euclid(duration)
    } else {
        time.clamp(0.0, duration)
    }
}

fn add(sum: &mut [f32], value: &[f32], weight: f32, property: Property) {
    // q and -q are the same rotation, and would cancel.
    let opposed = property == Property::Rotation && Vec4::from_slice(sum).dot(Vec4::from_slice(value)) < 0.0;
    let weight = if opposed { -weight } else { weight };
    sum.iter_mut().zip(value).for_each(|(sum, value)| *sum += value * weight);
}

impl Target {
    fn new(node: &Node, channel: &Channel) -> Self {
        let mut rest = match channel.property {
            Property::Translation => node.transform.translation.to_array().to_vec(),
            Property::Rotation => node.transform.rotation.to_array().to_vec(),
            Property::Scale => node.transform.scale.to_array().to_vec(),
            Property::MorphWeights => node.morph_weights.clone(),
        };
        rest.resize(channel.width.max(rest.len()), 0.0);
        let (sum, sample) = (vec![0.0; rest.len()], Vec::with_capacity(channel.width));
        Self { node: channel.node, property: channel.property, sources: Vec::new(), rest, sum, sample }
    }

    fn blend(&mut self, scene: &Scene, tracks: &[Track]) {
        self.sum.fill(0.0);
        let mut total = 0.0;
        for &(track, channel) in &self.sources {
            let Track { clip, time, weight, .. } = tracks[track];
            scene.animation(clip).channels()[channel].sample(time, &mut self.sample);
            add(&mut self.sum, &self.sample, weight, self.property);
            total += weight;
        }
        add(&mut self.sum, &self.rest, (1.0 - total).max(0.0), self.property);
        self.sum.iter_mut().for_each(|sum| *sum /= total.max(1.0));
    }

    /// Writes the blend to the node, and says whether that changed it.
    fn write(&self, node: &mut Node) -> bool {
        let property = self.property;
        let before = node.transform;
        let morphed = property == Property::MorphWeights && node.morph_weights != self.sum;
        match property {
            Property::Translation => node.transform.translation = Vec3::from_slice(&self.sum),
            Property::Rotation => node.transform.rotation = rotation(&self.sum),
            Property::Scale => node.transform.scale = Vec3::from_slice(&self.sum),
            Property::MorphWeights => node.morph_weights.clone_from(&self.sum),
        }
        morphed || node.transform != before
    }
}
