//! Which clips play, how far along they are, and how much each counts.

use std::fmt;
use std::sync::Arc;

use crate::{Animation, AnimationId};

/// Names a clip. A name or an [`AnimationId`] converts to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Clip<'a> {
    /// The first with this name.
    Named(&'a str),
    /// The one at this place in its file.
    Numbered(usize),
}

impl<'a> From<&'a str> for Clip<'a> {
    fn from(name: &'a str) -> Self {
        Self::Named(name)
    }
}

impl From<AnimationId> for Clip<'_> {
    fn from(id: AnimationId) -> Self {
        Self::Numbered(id.index())
    }
}

impl fmt::Display for Clip<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => write!(formatter, "{name:?}"),
            Self::Numbered(number) => write!(formatter, "number {number}"),
        }
    }
}

/// A [`Clip`] that can be kept. It is looked up again when its model is reloaded.
#[derive(Clone, Debug)]
pub(super) struct Choice {
    name: Option<Box<str>>,
    /// Where it was last found, if it has a name.
    number: Option<usize>,
}

impl Choice {
    pub fn new(clip: Clip) -> Self {
        match clip {
            Clip::Named(name) => Self { name: Some(name.into()), number: None },
            Clip::Numbered(number) => Self { name: None, number: Some(number) },
        }
    }

    pub fn clip(&self) -> Clip<'_> {
        self.name.as_deref().map_or(Clip::Numbered(self.number.unwrap_or_default()), Clip::Named)
    }

    pub fn is(&self, clip: Clip) -> bool {
        self.clip() == clip || self.number.map(Clip::Numbered) == Some(clip)
    }

    pub fn find(&mut self, clips: &[Arc<Animation>]) -> Option<usize> {
        if let Some(name) = self.name.as_deref()
            && self.number.and_then(|number| clips.get(number)).is_none_or(|known| known.name() != name)
        {
            self.number = clips.iter().position(|clip| clip.name() == name);
        }
        self.number.filter(|&number| number < clips.len())
    }
}

/// One clip as it plays.
#[derive(Clone, Debug)]
pub struct Playback {
    pub(super) choice: Choice,
    pub(super) time: f32,
    pub(super) weight: f32,
    /// The change of weight per second.
    pub(super) fade: f32,
    pub(super) speed: f32,
    pub(super) once: bool,
    pub(super) has_finished: bool,
}

impl Playback {
    fn new(clip: Clip, weight: f32) -> Self {
        Self { choice: Choice::new(clip), time: 0.0, weight, fade: 0.0, speed: 1.0, once: false, has_finished: false }
    }

    /// Holds its last pose rather than starting again.
    pub fn once(&mut self) -> &mut Self {
        self.once = true;
        self
    }

    /// Plays faster or slower, or below zero backwards.
    pub fn speed(&mut self, factor: f32) -> &mut Self {
        self.speed = if factor.is_finite() { factor } else { 0.0 };
        self
    }

    /// Sets its share of the pose, from 0 to 1, to mix clips by hand.
    pub fn weight(&mut self, share: f32) -> &mut Self {
        (self.weight, self.fade) = (unit(share), 0.0);
        self
    }

    /// Jumps to this many seconds from its start.
    pub fn seek(&mut self, seconds: f32) -> &mut Self {
        (self.time, self.has_finished) = (if seconds.is_finite() { seconds } else { 0.0 }, false);
        self
    }

    /// Seconds from its start.
    pub fn time(&self) -> f32 {
        self.time
    }

    /// Whether it does not loop, and has reached its end.
    pub fn has_finished(&self) -> bool {
        self.has_finished
    }

    pub(super) fn is_leaving(&self) -> bool {
        self.fade < 0.0
    }
}

fn unit(share: f32) -> f32 {
    if share > 0.0 { share.min(1.0) } else { 0.0 }
}

/// Clips that are blended with each other, and then laid over the layers before it.
#[derive(Clone, Debug)]
pub struct Layer {
    pub(super) name: String,
    pub(super) tracks: Vec<Playback>,
    pub(super) weight: f32,
    pub(super) mask: Vec<String>,
    /// Whether the clips or the mask have changed since the animator last looked.
    pub(super) has_changed: bool,
}

impl Layer {
    pub(super) fn new(name: &str) -> Self {
        Self { name: name.to_owned(), tracks: Vec::new(), weight: 1.0, mask: Vec::new(), has_changed: false }
    }

    /// Limits it to the nodes with these names and all beneath them. With none it moves everything.
    pub fn mask(&mut self, names: &[&str]) -> &mut Self {
        if self.mask != names {
            (self.mask, self.has_changed) = (names.iter().map(|&name| name.to_owned()).collect(), true);
        }
        self
    }

    /// Sets how much of the earlier layers it covers, from 0 to the default of 1.
    pub fn weight(&mut self, share: f32) -> &mut Self {
        self.weight = unit(share);
        self
    }

    /// Plays this clip alone, from its start.
    pub fn play<'a>(&mut self, clip: impl Into<Clip<'a>>) -> &mut Playback {
        self.stop();
        self.play_alongside(clip)
    }

    /// Plays this clip from its start, beside those already playing. Where they drive the same thing they are averaged.
    pub fn play_alongside<'a>(&mut self, clip: impl Into<Clip<'a>>) -> &mut Playback {
        let clip = clip.into();
        self.tracks.retain(|track| !track.choice.is(clip));
        self.has_changed = true;
        self.tracks.push_mut(Playback::new(clip, 1.0))
    }

    /// Fades this clip in, and all others out, over `seconds`. Asking again for the same clip changes nothing, so a game
    /// can say in every update what it wants.
    pub fn cross_fade<'a>(&mut self, clip: impl Into<Clip<'a>>, seconds: f32) -> &mut Playback {
        let clip = clip.into();
        self.fade_out_all_but(Some(clip), seconds);
        let index = self.tracks.iter().position(|track| track.choice.is(clip)).unwrap_or_else(|| {
            self.has_changed = true;
            self.tracks.push(Playback::new(clip, 0.0));
            self.tracks.len() - 1
        });
        let track = &mut self.tracks[index];
        if track.is_leaving() && track.once {
            track.seek(0.0);
        }
        match seconds > 0.0 {
            true if track.fade > 0.0 => {}
            true => track.fade = (1.0 - track.weight) / seconds,
            false => (track.weight, track.fade) = (1.0, 0.0),
        }
        track
    }

    /// Fades all its clips out over `seconds`.
    pub fn fade_out(&mut self, seconds: f32) {
        self.fade_out_all_but(None, seconds);
    }

    /// Stops all its clips. What they moved goes back to how it was before they played.
    pub fn stop(&mut self) {
        self.fade_out(0.0);
    }

    /// A clip that is playing or fading in.
    pub fn playback<'a>(&mut self, clip: impl Into<Clip<'a>>) -> Option<&mut Playback> {
        let clip = clip.into();
        self.tracks.iter_mut().find(|track| track.choice.is(clip) && !track.is_leaving())
    }

    fn fade_out_all_but(&mut self, kept: Option<Clip>, seconds: f32) {
        // Those already leaving slow down for a new clip, so that the weights still add up to one.
        let is_new = kept.is_some_and(|clip| self.playback(clip).is_none());
        for track in self.tracks.iter_mut().filter(|track| kept.is_none_or(|clip| !track.choice.is(clip))) {
            match seconds > 0.0 && track.weight > 0.0 {
                true if track.is_leaving() && !is_new => {}
                true => track.fade = -track.weight / seconds,
                false => (track.weight, track.fade) = (0.0, -1.0),
            }
        }
        self.drop_faded();
    }

    pub(super) fn drop_faded(&mut self) {
        let count = self.tracks.len();
        self.tracks.retain(|track| track.weight > 0.0 || !track.is_leaving());
        self.has_changed |= self.tracks.len() != count;
    }
}
