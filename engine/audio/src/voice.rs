//! One playing sound as the game sees it. Its clock runs whether or not anything mixes it.

use std::sync::Arc;

use vulkiln_scene::LoadError;

use crate::group::Groups;
use crate::mixer::Mixer;
use crate::play::Asset;
use crate::player::{Levels, Link, Player, Source};
use crate::ramps::{Fade, Ramp};
use crate::space::{Listener, panned};
use crate::stream::Stream;
use crate::{Group, Music, Play, Sound};

/// An effect that has waited this many seconds would no longer seem to belong to its cause.
const LATEST_START: f64 = 0.25;
/// A device lags behind the clock. It has this many seconds to finish a sound, in case it has been unplugged.
const LONGEST_LAG: f64 = 1.0;

enum Loaded {
    Sound(Arc<Sound>),
    Music(Arc<Music>),
}

pub(crate) struct Voice {
    pub(crate) play: Play,
    pub(crate) volume: Ramp,
    pub(crate) paused: bool,
    fade: Fade,
    /// With the version of its handle. None until the sound has started.
    loaded: Option<(Loaded, u64)>,
    waited: f64,
    /// Seconds into the sound.
    place: f64,
    /// Seconds since it ended.
    ended: Option<f64>,
    levels: Levels,
    /// None while it is not being mixed.
    link: Option<Arc<Link>>,
}

impl Voice {
    pub(crate) fn new(play: Play) -> Self {
        Self {
            volume: Ramp::at(play.volume),
            fade: Fade::starting(play.fade_in.unwrap_or(0.0)),
            play,
            paused: false,
            loaded: None,
            waited: 0.0,
            place: 0.0,
            ended: None,
            levels: Levels::default(),
            link: None,
        }
    }

    pub(crate) fn group(&self) -> Group {
        self.play.group.unwrap_or(if self.is_streamed() { Group::MUSIC } else { Group::EFFECTS })
    }

    fn is_streamed(&self) -> bool {
        matches!(self.play.asset, Asset::Music(_))
    }

    pub(crate) fn is_music(&self) -> bool {
        self.is_streamed() || self.group() == Group::MUSIC
    }

    pub(crate) fn loops(&self) -> bool {
        self.play.looping == Some(true)
    }

    /// A sound that is fading out has been stopped.
    pub(crate) fn is_playing(&self) -> bool {
        self.ended.is_none() && !self.fade.is_stopping()
    }

    pub(crate) fn is_gone(&self) -> bool {
        self.ended.is_some_and(|ago| ago > LONGEST_LAG || self.link.as_ref().is_none_or(|link| link.is_finished()))
    }

    pub(crate) fn stop(&mut self, seconds: f32) {
        self.fade.stop(seconds);
        match &self.link {
            Some(link) => link.stop(seconds),
            None if seconds == 0.0 || self.loaded.is_none() => self.end(),
            None => {}
        }
    }

    fn end(&mut self) {
        self.ended.get_or_insert(0.0);
    }

    /// Starts the sound if it has loaded, and starts a loop again if it has been reloaded.
    pub(crate) fn load(&mut self) {
        let (version, loading) = match &self.play.asset {
            Asset::Sound(sound) => (sound.version(), self.loaded.is_none() && sound.is_loading()),
            Asset::Music(music) => (music.version(), self.loaded.is_none() && music.is_loading()),
        };
        let is_current = self.loaded.as_ref().is_some_and(|(_, seen)| *seen == version || !self.loops());
        if loading || is_current || !self.is_playing() {
            return;
        }
        let loaded = match &self.play.asset {
            Asset::Sound(sound) => sound.get().map(Loaded::Sound),
            Asset::Music(music) => music.get().map(Loaded::Music),
        };
        self.silence();
        self.place = 0.0;
        self.loaded = loaded.map(|loaded| (loaded, version));
        if self.loaded.is_none() {
            self.end();
        }
    }

    /// Works out how it should be heard, and tells its player.
    pub(crate) fn balance(&mut self, groups: &Groups, listener: &Listener) {
        let Play { position, range, pan, pitch, .. } = self.play;
        let group = groups.combined(self.group());
        let paused = self.paused || group.paused;
        let volume = if paused { 0.0 } else { self.volume.value * group.volume };
        let gains = position.map_or_else(|| panned(pan), |position| listener.gains(position, range));
        self.levels = Levels { gains: gains.map(|gain| gain * volume), pitch, paused, mono: position.is_some() };
        if let Some(link) = &self.link {
            link.set(self.levels);
        }
    }

    /// Its claim to be heard. One that is heard already has an edge, so that two near equals do not keep swapping.
    pub(crate) fn priority(&self) -> f32 {
        let loudness = self.levels.gains[0].max(self.levels.gains[1]);
        match (&self.loaded, &self.link) {
            (None, _) => -1.0,
            _ if self.is_music() && self.is_playing() => f32::INFINITY,
            (_, Some(_)) if self.loops() => loudness * 1.25,
            _ => loudness,
        }
    }

    /// Has it mixed from where its clock stands, unless it already is.
    pub(crate) fn sound(&mut self, mixer: &mut dyn Mixer) {
        let (Some((loaded, _)), None, None) = (&self.loaded, &self.link, self.ended) else { return };
        let link = Arc::<Link>::default();
        link.set(self.levels);
        let frame = |sample_rate: u32| (self.place * f64::from(sample_rate)).round() as usize;
        let (source, sample_rate, stream) = match loaded {
            Loaded::Sound(sound) => {
                let (next, looping) = (frame(sound.sample_rate()), self.loops());
                (Source::Whole { sound: Arc::clone(sound), next, looping }, sound.sample_rate(), None)
            }
            Loaded::Music(music) => {
                let start = frame(music.sample_rate);
                let (stream, queue) = Stream::new(Arc::clone(music), start, self.loops(), Arc::clone(&link));
                (Source::Streamed(queue), music.sample_rate, Some(stream))
            }
        };
        let player = Player::new(source, sample_rate, Arc::clone(&link), self.fade, self.place > 0.0);
        self.link = mixer.start(player, stream).then_some(link);
    }

    /// Takes it out of the mix. Its clock runs on.
    pub(crate) fn silence(&mut self) {
        if let Some(link) = self.link.take() {
            link.stop(0.0);
        }
    }

    /// Returns what went wrong with its file, if that is what ended it.
    pub(crate) fn advance(&mut self, seconds: f64) -> Option<&LoadError> {
        if let Some(ago) = &mut self.ended {
            *ago += if self.levels.paused { 0.0 } else { seconds };
            return None;
        }
        self.volume.advance(seconds);
        let is_over = match &self.loaded {
            None => {
                self.waited += seconds;
                self.waited > LATEST_START && !self.loops() && !self.is_music()
            }
            Some(_) if self.levels.paused => self.fade.is_stopping(),
            Some((loaded, _)) => {
                let length = match loaded {
                    Loaded::Sound(sound) => sound.seconds(),
                    Loaded::Music(music) => music.seconds,
                };
                self.fade.advance(seconds);
                self.place += seconds * f64::from(self.play.pitch);
                if self.loops() && length > 0.0 {
                    self.place %= length;
                }
                self.place >= length || self.fade.is_over()
            }
        };
        if is_over || self.link.as_ref().is_some_and(|link| link.is_finished()) {
            self.end();
            return self.link.as_ref()?.fault.get();
        }
        None
    }
}

impl Drop for Voice {
    fn drop(&mut self) {
        self.silence();
    }
}
