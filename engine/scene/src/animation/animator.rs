//! Playing and blending clips.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::layer::Choice;
use super::target::{Source, Target};
use super::{Animation, Channel, Clip, Layer, Playback};
use crate::{Instance, NodeId, Scene};

/// A thread is worth waking for this many properties.
const PER_THREAD: usize = 1024;
/// However many times a clip loops in one advance, an event of it is told no more often than this.
const MOST_REPEATS: usize = 16;

/// Plays the clips of a scene or of a model. Beside a model in a game's world it needs nothing more.
///
/// ```
/// # let mut scene = vulkiln_scene::Scene::new();
/// let mut animator = vulkiln_scene::Animator::new(&scene);
/// animator.add_event("Run", 0.3, "footstep");
/// animator.cross_fade("Run", 0.2);
/// animator.layer("greeting").mask(&["UpperArm.R"]).play("Wave").once();
/// animator.advance(1.0 / 60.0);
/// animator.apply(&mut scene);
/// ```
#[derive(Clone, Debug)]
pub struct Animator {
    /// Whether clips start again at their end, unless they are played [once](Playback::once). On by default.
    pub looping: bool,
    /// The first has no name.
    layers: Vec<Layer>,
    marks: Vec<Mark>,
    /// The marks that the last advance passed.
    passed: Vec<usize>,
    clips: Vec<Arc<Animation>>,
    /// Where the clips' nodes are, if they play on a copy of their scene.
    instance: Option<Instance>,
    /// Each property that a clip drives, in the order of the nodes.
    targets: Vec<Target>,
    changed: Vec<NodeId>,
    complaints: Vec<String>,
}

#[derive(Clone, Debug)]
struct Mark {
    choice: Choice,
    time: f32,
    name: String,
}

/// One that has no clips yet. What it is told to play starts once it is [attached](Animator::attach).
impl Default for Animator {
    fn default() -> Self {
        Self {
            looping: true,
            layers: vec![Layer::new("")],
            marks: Vec::new(),
            passed: Vec::new(),
            clips: Vec::new(),
            instance: None,
            targets: Vec::new(),
            changed: Vec::new(),
            complaints: Vec::new(),
        }
    }
}

/// Choosing what plays.
impl Animator {
    /// An animator for a scene's own clips, which plays nothing yet.
    pub fn new(scene: &Scene) -> Self {
        Self { clips: scene.animations().map(|(id, _)| Arc::clone(scene.animation(id))).collect(), ..Self::default() }
    }

    /// An animator that will play this clip of its model.
    pub fn playing<'a>(clip: impl Into<Clip<'a>>) -> Self {
        let mut animator = Self::default();
        animator.play(clip);
        animator
    }

    /// Plays what a viewer should: the first clip, and each later one that drives none of the same nodes.
    pub fn playing_defaults(scene: &Scene) -> Self {
        let mut animator = Self::new(scene);
        let mut taken = BTreeSet::new();
        for (id, clip) in scene.animations() {
            if clip.channels().iter().all(|channel| !taken.contains(&channel.node)) {
                taken.extend(clip.channels().iter().map(Channel::node));
                animator.base().play_alongside(id);
            }
        }
        animator
    }

    /// The layer beneath all others.
    pub fn base(&mut self) -> &mut Layer {
        &mut self.layers[0]
    }

    /// The layer with this name. A new one goes on top of the others.
    pub fn layer(&mut self, name: &str) -> &mut Layer {
        match self.layers.iter().position(|layer| layer.name == name) {
            Some(index) => &mut self.layers[index],
            None => self.layers.push_mut(Layer::new(name)),
        }
    }

    /// [`Layer::play`] on the base layer.
    pub fn play<'a>(&mut self, clip: impl Into<Clip<'a>>) -> &mut Playback {
        self.base().play(clip)
    }

    /// [`Layer::cross_fade`] on the base layer.
    pub fn cross_fade<'a>(&mut self, clip: impl Into<Clip<'a>>, seconds: f32) -> &mut Playback {
        self.base().cross_fade(clip, seconds)
    }

    /// Stops all clips. The next [`Animator::apply`] restores the pose from before they played.
    pub fn stop(&mut self) {
        self.layers.iter_mut().for_each(Layer::stop);
    }

    /// Puts every playing clip at this many seconds from its start.
    pub fn seek(&mut self, seconds: f32) {
        self.layers.iter_mut().flat_map(|layer| &mut layer.tracks).for_each(|track| _ = track.seek(seconds));
        self.advance(0.0);
    }

    /// The clips that are playing or fading in, each with its time in seconds.
    pub fn clips(&self) -> impl Iterator<Item = (Clip<'_>, f32)> {
        let tracks = self.layers.iter().flat_map(|layer| &layer.tracks);
        tracks.filter(|track| !track.is_leaving()).map(|track| (track.choice.clip(), track.time))
    }

    /// Names a moment of a clip, such as a footfall. See [`Animator::events`].
    pub fn add_event<'a>(&mut self, clip: impl Into<Clip<'a>>, seconds: f32, name: impl Into<String>) {
        self.marks.push(Mark { choice: Choice::new(clip.into()), time: seconds, name: name.into() });
    }

    /// The moments that the last advance passed, other than in clips that are fading out. In a game's world, those
    /// since the last update.
    pub fn events(&self) -> impl Iterator<Item = &str> {
        self.passed.iter().map(|&mark| self.marks[mark].name.as_str())
    }
}

/// Driving it, which a game's world does by itself.
impl Animator {
    /// Makes it play the clips of an instance's source, on that instance. Clips go on from where they are.
    pub fn attach(&mut self, instance: &Instance) {
        if self.instance.as_ref().is_none_or(|known| !Arc::ptr_eq(&known.nodes, &instance.nodes)) {
            (self.clips, self.instance) = (instance.animations.clone(), Some(instance.clone()));
            self.targets.clear();
            self.base().has_changed = true;
        }
    }

    /// Moves time, and the fades, forward.
    pub fn advance(&mut self, seconds: f32) {
        let seconds = if seconds.is_finite() { seconds } else { 0.0 };
        self.passed.clear();
        for layer in &mut self.layers {
            for track in &mut layer.tracks {
                track.weight = (track.weight + track.fade * seconds.abs()).clamp(0.0, 1.0);
                if track.weight == 1.0 && track.fade > 0.0 {
                    track.fade = 0.0;
                }
                let Some(clip) = track.choice.find(&self.clips) else { continue };
                let (duration, step) = (self.clips[clip].duration(), seconds * track.speed);
                let period = (self.looping && !track.once && duration > 0.0).then_some(duration);
                for (index, mark) in self.marks.iter_mut().enumerate() {
                    if !track.is_leaving() && !track.has_finished && mark.choice.find(&self.clips) == Some(clip) {
                        let count = passes(track.time, step, mark.time.clamp(0.0, duration), period);
                        self.passed.extend(std::iter::repeat_n(index, count));
                    }
                }
                let time = track.time + step;
                // The very end of a loop can be looked at, but playing goes on from its start.
                let is_at_end = step == 0.0 && time == duration;
                track.time = period.filter(|_| !is_at_end).map_or(time.clamp(0.0, duration), |it| time.rem_euclid(it));
                if step != 0.0 {
                    track.has_finished = period.is_none() && time != track.time;
                }
            }
            layer.drop_faded();
        }
    }

    /// Poses the scene. Nodes whose values stay the same do not count as moved.
    pub fn apply(&mut self, scene: &mut Scene) {
        if self.layers.iter().any(|layer| layer.has_changed) {
            self.bind(scene);
        }
        let blend = |target: &mut Target| target.blend(&self.clips, &self.layers);
        if self.targets.len() >= 2 * PER_THREAD {
            self.targets.par_iter_mut().with_min_len(PER_THREAD).for_each(blend);
        } else {
            self.targets.iter_mut().for_each(blend);
        }
        for target in &self.targets {
            if scene.has_node(target.node) && target.write(scene.pose_mut(target.node)) {
                self.changed.push(target.node);
            }
        }
        scene.update_world(self.changed.drain(..));
        // Once back at rest, a property is the game's to set again.
        self.targets.retain(|target| !target.sources.is_empty());
    }

    /// What it could not find of the clips and masks that it was given since the last call.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.complaints)
    }

    /// Finds what the tracks drive. What they no longer do stays, with no sources, to be put back at rest.
    fn bind(&mut self, scene: &Scene) {
        self.targets.iter_mut().for_each(|target| target.sources.clear());
        let mut targets: BTreeMap<_, _> = self.targets.drain(..).map(|it| ((it.node, it.property), it)).collect();
        self.complaints.clear();
        for (layer, Layer { tracks, mask, has_changed, .. }) in self.layers.iter_mut().enumerate() {
            *has_changed = false;
            let allowed = masked_nodes(scene, self.instance.as_ref(), mask, &mut self.complaints);
            for (track, Playback { choice, .. }) in tracks.iter_mut().enumerate() {
                let Some(clip) = choice.find(&self.clips) else {
                    let names: Vec<_> = self.clips.iter().map(|clip| clip.name()).collect();
                    self.complaints.push(format!("it has no clip {}, but {names:?}", choice.clip()));
                    continue;
                };
                for (channel, curve) in self.clips[clip].channels().iter().enumerate() {
                    let node = self.instance.as_ref().map_or(Some(curve.node), |instance| instance.node(curve.node));
                    let is_allowed =
                        |node: &NodeId| scene.has_node(*node) && (mask.is_empty() || allowed.contains(node));
                    let Some(node) = node.filter(is_allowed) else { continue };
                    let target = targets.entry((node, curve.property));
                    let target = target.or_insert_with(|| Target::new(node, scene.node(node), curve));
                    target.sources.push(Source { layer, track, clip, channel });
                }
            }
        }
        self.targets.extend(targets.into_values());
    }
}

/// The nodes with these names, and all beneath them.
fn masked_nodes(
    scene: &Scene,
    instance: Option<&Instance>,
    names: &[String],
    complaints: &mut Vec<String>,
) -> BTreeSet<NodeId> {
    let find = |name: &String| match instance {
        Some(instance) => instance.nodes().find(|&id| scene.has_node(id) && scene.node(id).name == *name),
        None => scene.find_node(name),
    };
    complaints.extend(names.iter().filter(|name| find(name).is_none()).map(|name| format!("it has no node {name:?}")));
    names.iter().filter_map(find).flat_map(|root| scene.subtree(root)).collect()
}

/// How many times a step from `time` passes a moment. One at its very start counts, and one at its very end does not.
fn passes(time: f32, step: f32, moment: f32, period: Option<f32>) -> usize {
    let ahead = (moment - time) * step.signum();
    match period {
        Some(period) => (((step.abs() - ahead.rem_euclid(period)) / period).ceil() as usize).min(MOST_REPEATS),
        None => usize::from((0.0..step.abs()).contains(&ahead)),
    }
}
