//! Streaming and crossfades.

use std::fs;
use std::path::Path;

use vulkiln_audio::{Audio, Music, Play};
use vulkiln_scene::Handle;

use crate::listening::*;

fn music(folder: &Path, hertz: f64, seconds: f64) -> Handle<Music> {
    Music::load(write(folder, &format!("{hertz}.wav"), &wav(RATE, 1, sine(RATE, hertz, seconds)))).unwrap().into()
}

#[test]
fn music_loops_without_a_gap_however_time_is_cut_up() {
    let folder = tempfile::tempdir().unwrap();
    let music = music(folder.path(), 440.0, 0.25);
    let [whole, pieces] = [1, 256].map(|steps| {
        let mut audio = recording();
        audio.play_music(&music);
        (0..steps).for_each(|_| audio.update(4.0 / steps as f32));
        audio.take_recording()
    });
    assert_follows(&whole, sine(RATE, 440.0, 4.0), 1e-4);
    assert!(whole == pieces);
}

#[test]
fn a_crossfade_keeps_the_power_even() {
    let folder = tempfile::tempdir().unwrap();
    let (calm, tense) = (music(folder.path(), 400.0, 0.5), music(folder.path(), 1000.0, 0.5));
    let mut audio = recording();
    let first = audio.play_music(&calm);
    hear(&mut audio, 0.3);
    assert_eq!(audio.play_music(&calm), first);
    let second = audio.play_music(&tense);
    let frames = hear(&mut audio, 1.0);
    // Half of the cosine and sine of 30, 45 and 60 degrees.
    for (middle, old, new) in [(16_000, 0.433, 0.25), (24_000, 0.3536, 0.3536), (32_000, 0.25, 0.433)] {
        let around = &frames[middle - 480..middle + 480];
        assert_near(amplitudes(around, 400.0), [old; 2]);
        assert_near(amplitudes(around, 1000.0), [new; 2]);
    }
    assert_follows(&hear(&mut audio, 0.2), sine(RATE, 1000.0, 0.2), 1e-4);
    assert!(!audio.is_playing(first) && audio.is_playing(second));
    audio.stop_music(0.1);
    assert!(is_silent(&hear(&mut audio, 0.2)[4810..]));
}

#[test]
fn music_played_once_is_heard_to_its_end() {
    let folder = tempfile::tempdir().unwrap();
    let mut audio = recording();
    let playing = audio.play_music(Play::new(music(folder.path(), 400.0, 2.0)).once());
    assert_follows(&hear(&mut audio, 2.5), sine(RATE, 400.0, 2.0).chain([0.0; 24_000]), 1e-4);
    assert!(!audio.is_playing(playing));
}

#[test]
fn a_late_recording_joins_sounds_where_they_are() {
    let folder = tempfile::tempdir().unwrap();
    for play in [Play::new(music(folder.path(), 401.0, 1.0)), Play::new(tone(401.0, 1.0))] {
        let mut audio = Audio::offline(RATE);
        audio.play_music(play);
        audio.update(100.25);
        audio.record();
        assert_follows(&hear(&mut audio, 1.0)[490..], sine(RATE, 401.0, 2.0).skip(12_490), 1e-4);
    }
}

#[test]
fn music_whose_file_has_gone_ends_with_a_notice() {
    let folder = tempfile::tempdir().unwrap();
    let music = music(folder.path(), 400.0, 0.5);
    fs::remove_file(folder.path().join("400.wav")).unwrap();
    let mut audio = recording();
    let playing = audio.play_music(&music);
    assert!(is_silent(&hear(&mut audio, 0.1)) && !audio.is_playing(playing));
    let notices = audio.take_notices();
    assert!(matches!(&notices[..], [notice] if notice.contains("400.wav: ")), "{notices:?}");
}
