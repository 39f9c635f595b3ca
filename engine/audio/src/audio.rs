//! What a game calls.

use std::{fmt, mem};

use glam::Vec3;
use vulkiln_scene::Transform;

use crate::device::Device;
use crate::group::Groups;
use crate::mixer::Recorder;
use crate::output::Output;
use crate::space::Listener;
use crate::voice::Voice;
use crate::voices::Voices;
use crate::{Group, Play, Playing, SAMPLE_RATES, valid_pitch, valid_seconds, valid_volume};

const CROSSFADE_SECONDS: f32 = 1.0;

/// Plays sounds and music. Nothing here fails or waits, and changes are heard from the next [`Audio::update`].
///
/// ```
/// # use vulkiln_audio::{Audio, Play, Sound};
/// # use vulkiln_scene::Handle;
/// let beep: Handle<Sound> = Sound::from_samples(48_000, (0..4800).map(|n| (n as f32 * 0.1).sin())).into();
/// let mut audio = Audio::offline(48_000);
/// audio.record();
/// audio.play(Play::new(&beep).volume(0.5).pan(-1.0));
/// audio.update(0.1);
/// assert!(audio.take_recording().iter().any(|&[left, right]| left > 0.5 && right == 0.0));
/// ```
pub struct Audio {
    output: Output,
    voices: Voices,
    groups: Groups,
    listener: Listener,
    music: Playing,
    notices: Vec<String>,
}

impl Audio {
    /// Plays on the default sound device, which is opened at the first sound. Without one everything goes on in
    /// silence, and there is one [notice](Audio::take_notices).
    pub fn open() -> Self {
        Self::to(Output::Closed(Device::open))
    }

    /// Plays on no device. It mixes into memory after [`Audio::record`], and only keeps time until then. The same calls
    /// give the same samples. The rate is kept between 1 and 384 kHz.
    pub fn offline(sample_rate: u32) -> Self {
        let sample_rate = sample_rate.clamp(*SAMPLE_RATES.start(), *SAMPLE_RATES.end());
        Self::to(Output::Offline { sample_rate, recorder: None })
    }

    fn to(output: Output) -> Self {
        let (voices, groups, music, notices) = Default::default();
        Self { output, voices, groups, listener: Listener::AT_ORIGIN, music, notices }
    }

    /// Plays a handle, or a [`Play`] for more control. What is still loading starts when it is ready, but an effect
    /// that does not loop is dropped once it is a quarter of a second late.
    pub fn play(&mut self, sound: impl Into<Play>) -> Playing {
        self.voices.add(Voice::new(sound.into()))
    }

    /// Loops it in [`Group::MUSIC`], crossfading for a second from the last music. If it is the music already, it
    /// plays on undisturbed.
    pub fn play_music(&mut self, music: impl Into<Play>) -> Playing {
        let mut play = music.into();
        let last = self.voices.get(self.music).filter(|voice| voice.is_playing());
        if last.is_some_and(|last| last.play.asset == play.asset) {
            return self.music;
        }
        let crossfade = *play.fade_in.get_or_insert(if last.is_some() { CROSSFADE_SECONDS } else { 0.0 });
        play.looping.get_or_insert(true);
        play.group.get_or_insert(Group::MUSIC);
        self.stop_music(crossfade);
        self.music = self.play(play);
        self.music
    }

    /// Fades out what [`Audio::play_music`] last started.
    pub fn stop_music(&mut self, seconds: f32) {
        self.fade_out(self.music, seconds);
    }

    /// Stops it now, without a click.
    pub fn stop(&mut self, playing: Playing) {
        self.fade_out(playing, 0.0);
    }

    /// Stops it gradually.
    pub fn fade_out(&mut self, playing: Playing, seconds: f32) {
        self.voices.change(playing, |voice| voice.stop(valid_seconds(seconds)));
    }

    /// Pauses it where it is, or lets it go on.
    pub fn set_paused(&mut self, playing: Playing, paused: bool) {
        self.voices.change(playing, |voice| voice.paused = paused);
    }

    /// Changes its [volume](Play::volume).
    pub fn set_volume(&mut self, playing: Playing, volume: f32) {
        self.fade_to(playing, volume, 0.0);
    }

    /// Changes its [volume](Play::volume) gradually. At zero it still plays.
    pub fn fade_to(&mut self, playing: Playing, volume: f32, seconds: f32) {
        self.voices.change(playing, |voice| voice.volume.aim(valid_volume(volume), valid_seconds(seconds)));
    }

    /// Changes its [pitch](Play::pitch).
    pub fn set_pitch(&mut self, playing: Playing, pitch: f32) {
        self.voices.change(playing, |voice| voice.play.pitch = valid_pitch(pitch));
    }

    /// Moves it in the world.
    pub fn set_position(&mut self, playing: Playing, position: Vec3) {
        self.voices.change(playing, |voice| voice.play.position = Some(position));
    }

    /// Whether it has neither ended nor been told to stop. One that is paused or still loading counts as playing.
    pub fn is_playing(&self, playing: Playing) -> bool {
        self.voices.get(playing).is_some_and(Voice::is_playing)
    }

    /// How many sounds [are playing](Audio::is_playing).
    pub fn playing_count(&self) -> usize {
        self.voices.iter().filter(|voice| voice.is_playing()).count()
    }

    /// Sets a factor, from 0 to 16, on every sound in the group.
    pub fn set_group_volume(&mut self, group: Group, volume: f32) {
        self.groups.get_mut(group).volume = valid_volume(volume);
    }

    /// The group's own factor, which starts at 1.
    pub fn group_volume(&self, group: Group) -> f32 {
        self.groups.get(group).volume
    }

    /// Pauses the group's sounds, those to come included, or lets them go on.
    pub fn set_group_paused(&mut self, group: Group, paused: bool) {
        self.groups.get_mut(group).paused = paused;
    }

    /// Whether the group itself is paused.
    pub fn is_group_paused(&self, group: Group) -> bool {
        self.groups.get(group).paused
    }

    /// Fades out all that is playing in the group.
    pub fn stop_group(&mut self, group: Group, seconds: f32) {
        for voice in self.voices.iter_mut().filter(|voice| group == Group::MASTER || voice.group() == group) {
            voice.stop(valid_seconds(seconds));
        }
    }

    /// Places the ears. Like a camera they face -Z, with +X to their right. A transform that is not finite is ignored.
    pub fn set_listener(&mut self, transform: Transform) {
        if let Some(listener) = Listener::new(transform) {
            self.listener = listener;
        }
    }

    /// Applies the changes since the last call, and lets up to 600 seconds pass. The engine calls it once a frame,
    /// after the game, with time that is neither scaled nor paused.
    pub fn update(&mut self, seconds: f32) {
        let seconds = f64::from(valid_seconds(seconds));
        let is_wanted = self.output.is_opening() || self.voices.iter().next().is_some();
        if is_wanted && let Err(cause) = self.output.open() {
            self.notices.push(format!("{cause}; the game runs without sound"));
        }
        for voice in self.voices.iter_mut() {
            // The first sound waits for the device, rather than lose its start.
            if !self.output.is_opening() {
                voice.load();
            }
            voice.balance(&self.groups, &self.listener);
        }
        if let Some(mixer) = self.output.mixer() {
            self.voices.sound(mixer);
        }
        if let Some(recorder) = self.output.recorder() {
            recorder.mix(seconds);
        }
        for fault in self.voices.iter_mut().filter_map(|voice| voice.advance(seconds)) {
            let notice = fault.to_string();
            if !self.notices.contains(&notice) {
                self.notices.push(notice);
            }
        }
        self.voices.remove_gone();
    }

    /// What the user should be told since the last call: that there is no device, or that music failed as it played.
    pub fn take_notices(&mut self) -> Vec<String> {
        mem::take(&mut self.notices)
    }

    /// Has an [offline](Audio::offline) mixer keep what it plays from now on. Sounds that are under way join from
    /// where they have got to. With a device it does nothing.
    pub fn record(&mut self) {
        if let Output::Offline { sample_rate, recorder } = &mut self.output {
            recorder.get_or_insert_with(|| Box::new(Recorder::new(*sample_rate)));
        }
    }

    /// The left and right samples mixed since the last call, or the last minute of them. The recording goes on.
    pub fn take_recording(&mut self) -> Vec<[f32; 2]> {
        self.output.recorder().map(Recorder::take).unwrap_or_default()
    }
}

impl fmt::Debug for Audio {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Audio").field("playing", &self.playing_count()).finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::thread;

    use vulkiln_scene::Handle;

    use super::*;
    use crate::Sound;

    fn one_second() -> Handle<Sound> {
        Sound::from_samples(8000, [0.0; 8000]).into()
    }

    #[test]
    fn with_no_device_time_passes_and_there_is_one_notice_at_the_first_sound() {
        let mut audio = Audio::to(Output::Closed(|| Err("no device".into())));
        audio.update(1.0);
        assert!(audio.take_notices().is_empty());
        let first = audio.play(one_second());
        audio.update(0.9);
        let second = audio.play(one_second());
        assert!(audio.is_playing(first));
        audio.update(0.2);
        assert!(!audio.is_playing(first) && audio.is_playing(second));
        assert_eq!(audio.take_notices(), ["no device; the game runs without sound"]);
        audio.update(0.2);
        assert!(audio.take_notices().is_empty());
    }

    #[test]
    fn sounds_wait_while_the_device_opens_and_go_on_if_it_fails() {
        let (release, held) = std::sync::mpsc::channel::<()>();
        let opening = thread::spawn(move || Err(held.recv().unwrap_err().to_string()));
        let mut audio = Audio::to(Output::Opening(opening));
        let (effect, music) = (audio.play(one_second()), audio.play_music(Play::new(one_second()).once()));
        audio.update(5.0);
        assert!(!audio.is_playing(effect) && audio.is_playing(music));
        drop(release);
        while audio.take_notices().is_empty() {
            audio.update(0.0);
        }
        audio.update(1.1);
        assert!(!audio.is_playing(music));
    }
}
