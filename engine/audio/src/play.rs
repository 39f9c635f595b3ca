//! What to play, and how.

use glam::Vec3;
use vulkiln_scene::Handle;

use crate::space::Range;
use crate::{Group, Music, Sound, valid_pitch, valid_seconds, valid_volume, within};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Asset {
    Sound(Handle<Sound>),
    Music(Handle<Music>),
}

/// A sound and the way to play it. A handle to a [`Sound`] or to [`Music`] converts to one with the defaults.
#[derive(Clone, Debug)]
#[must_use = "give it to `Audio::play`"]
pub struct Play {
    pub(crate) asset: Asset,
    pub(crate) volume: f32,
    pub(crate) pitch: f32,
    pub(crate) pan: f32,
    pub(crate) position: Option<Vec3>,
    pub(crate) range: Range,
    // `play` and `play_music` have different defaults for these.
    pub(crate) looping: Option<bool>,
    pub(crate) group: Option<Group>,
    pub(crate) fade_in: Option<f32>,
}

impl Play {
    /// Starts from a handle to a [`Sound`] or to [`Music`].
    pub fn new(sound: impl Into<Self>) -> Self {
        sound.into()
    }

    fn of(asset: Asset) -> Self {
        let range = Range { near: 5.0, far: 50.0 };
        let (looping, group, fade_in) = (None, None, None);
        Self { asset, volume: 1.0, pitch: 1.0, pan: 0.0, position: None, range, looping, group, fade_in }
    }

    /// A factor on the samples, from 0 to 16.
    pub fn volume(self, volume: f32) -> Self {
        Self { volume: valid_volume(volume), ..self }
    }

    /// A factor on speed and pitch together, from 1/16 to 16: 2 is an octave up.
    pub fn pitch(self, pitch: f32) -> Self {
        Self { pitch: valid_pitch(pitch), ..self }
    }

    /// From -1, the left, to 1, the right. A sound with a position ignores it.
    pub fn pan(self, pan: f32) -> Self {
        Self { pan: within(pan, -1.0, 1.0, 0.0), ..self }
    }

    /// Repeats it without a gap until it is stopped.
    pub fn looping(self) -> Self {
        Self { looping: Some(true), ..self }
    }

    /// Plays it one time only, even through [`Audio::play_music`](crate::Audio::play_music).
    pub fn once(self) -> Self {
        Self { looping: Some(false), ..self }
    }

    /// Puts it in another group than [`Group::EFFECTS`] or [`Group::MUSIC`].
    pub fn group(self, group: Group) -> Self {
        Self { group: Some(group), ..self }
    }

    /// Starts from silence. For [`Audio::play_music`](crate::Audio::play_music) it is the length of the crossfade.
    pub fn fade_in(self, seconds: f32) -> Self {
        Self { fade_in: Some(valid_seconds(seconds)), ..self }
    }

    /// Places it in the world. Stereo becomes mono.
    pub fn at(self, position: Vec3) -> Self {
        Self { position: Some(position), ..self }
    }

    /// With a position, it is at full volume within `near` and silent beyond `far`. The defaults are 5 and 50.
    pub fn range(self, near: f32, far: f32) -> Self {
        let near = within(near, 1e-3, 1e9, self.range.near);
        Self { range: Range { near, far: within(far, 0.0, 1e18, self.range.far) }, ..self }
    }
}

impl From<Handle<Sound>> for Play {
    fn from(sound: Handle<Sound>) -> Self {
        Self::of(Asset::Sound(sound))
    }
}

impl From<Handle<Music>> for Play {
    fn from(music: Handle<Music>) -> Self {
        Self::of(Asset::Music(music))
    }
}

impl<T> From<&Handle<T>> for Play
where
    Handle<T>: Into<Self>,
{
    fn from(handle: &Handle<T>) -> Self {
        handle.clone().into()
    }
}
