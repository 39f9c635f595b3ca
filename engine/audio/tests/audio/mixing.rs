//! Effects, volumes, groups and limits.

use vulkiln_audio::{Audio, Group, Play, Playing, Sound};
use vulkiln_scene::glam::{Quat, Vec3};
use vulkiln_scene::{Handle, LoadError, Transform};

use crate::listening::*;

#[test]
fn a_sound_comes_out_as_it_went_in_and_then_ends() {
    let mut audio = recording();
    let playing = audio.play(tone(440.0, 0.5));
    assert_follows(&hear(&mut audio, 0.49), sine(RATE, 440.0, 0.5), 1e-6);
    assert!(audio.is_playing(playing));
    assert!(is_silent(&hear(&mut audio, 0.02)[481..]));
    assert!(!audio.is_playing(playing) && !audio.is_playing(Playing::default()));
}

#[test]
fn other_sample_rates_and_pitches_give_the_right_frequency_and_length() {
    let sound: Handle<Sound> = Sound::from_samples(22_050, sine(22_050, 440.0, 1.0)).into();
    assert_follows(&hear_alone(&sound, 0.9), sine(RATE, 440.0, 0.9), 0.01);
    let mut audio = recording();
    let playing = audio.play(Play::new(&sound).pitch(2.0));
    assert_near(settled(&mut audio, 880.0), [0.5; 2]);
    audio.set_pitch(playing, 0.5);
    assert_near(settled(&mut audio, 220.0), [0.5; 2]);
    // 0.3 s of it has gone, and the rest takes 1.4 s.
    audio.update(1.39);
    assert!(audio.is_playing(playing));
    audio.update(0.02);
    assert!(!audio.is_playing(playing));
}

#[test]
fn volumes_multiply() {
    let speech = Group::new("speech");
    let mut audio = recording();
    audio.set_group_volume(Group::MASTER, 0.5);
    audio.set_group_volume(Group::EFFECTS, 0.8);
    audio.set_group_volume(speech, 0.2);
    let effect = audio.play(Play::new(tone(400.0, 2.0)).volume(0.5));
    audio.play(Play::new(tone(700.0, 2.0)).group(speech));
    audio.play(Play::new(tone(900.0, 2.0)).group(Group::MASTER));
    let frames = hear(&mut audio, 0.1);
    for (hertz, expected) in [(400.0, 0.1), (700.0, 0.05), (900.0, 0.25)] {
        assert_near(amplitudes(&frames, hertz), [expected; 2]);
    }
    audio.set_volume(effect, 2.0);
    assert_near(settled(&mut audio, 400.0), [0.4; 2]);
    audio.fade_to(effect, 0.0, 1.0);
    audio.update(0.75);
    assert_near(settled(&mut audio, 400.0), [0.4 * 0.23; 2]);
    assert_eq!((audio.group_volume(speech), audio.group_volume(Group::MUSIC)), (0.2, 1.0));
}

#[test]
fn a_loop_has_no_gap() {
    assert_follows(&hear_alone(Play::new(tone(500.0, 0.01)).looping(), 1.0), sine(RATE, 500.0, 1.0), 1e-5);
}

#[test]
fn a_pause_holds_its_place() {
    let rising: Handle<Sound> = Sound::from_samples(RATE, (0..RATE).map(|index| index as f32 / RATE as f32)).into();
    let pauses: [fn(&mut Audio, Playing, bool); 3] = [
        Audio::set_paused,
        |audio, _, paused| audio.set_group_paused(Group::EFFECTS, paused),
        |audio, _, paused| audio.set_group_paused(Group::MASTER, paused),
    ];
    for pause in pauses {
        let mut audio = recording();
        let playing = audio.play(&rising);
        hear(&mut audio, 0.3);
        pause(&mut audio, playing, true);
        assert!(is_silent(&hear(&mut audio, 2.0)[490..]) && audio.is_playing(playing));
        pause(&mut audio, playing, false);
        // It ran on for the 10 ms in which it faded.
        assert_near(*hear(&mut audio, 0.1).last().unwrap(), [0.41; 2]);
    }
}

#[test]
fn groups_pause_and_stop_apart() {
    let mut audio = recording();
    let (effect, music) = (audio.play(tone(400.0, 2.0)), audio.play_music(tone(700.0, 2.0)));
    audio.set_group_paused(Group::EFFECTS, true);
    assert_follows(&hear(&mut audio, 0.1), sine(RATE, 700.0, 0.1), 1e-6);
    audio.stop_group(Group::EFFECTS, 5.0);
    assert!(!audio.is_playing(effect) && audio.is_playing(music));
    audio.stop_group(Group::MASTER, 0.0);
    hear(&mut audio, 0.02);
    audio.set_group_paused(Group::EFFECTS, false);
    assert!(is_silent(&hear(&mut audio, 0.1)));
}

#[test]
fn fades_follow_a_quarter_sine_and_a_stop_does_not_click() {
    let level: Handle<Sound> = Sound::from_samples(RATE, [0.5; 100]).into();
    let mut audio = recording();
    let playing = audio.play(Play::new(&level).looping().fade_in(0.3));
    assert_near(hear(&mut audio, 0.4)[4800], [0.25; 2]);
    audio.fade_out(playing, 0.6);
    assert_near(*hear(&mut audio, 0.4).last().unwrap(), [0.25; 2]);
    audio.stop(playing);
    let frames = hear(&mut audio, 0.1);
    assert!(frames[0][0] > 0.24 && is_silent(&frames[490..]));
    assert!(frames.windows(2).all(|pair| (pair[0][0] - pair[1][0]).abs() < 0.001));
}

#[test]
fn what_is_still_loading_plays_when_ready_unless_it_is_a_late_effect() {
    let [prompt, late, hum, broken] = ["prompt", "late", "hum", "broken"].map(Handle::<Sound>::loading);
    let mut audio = recording();
    let ids =
        [audio.play(&prompt), audio.play(&late), audio.play(Play::new(&hum).looping()), audio.play_music(&broken)];
    assert!(is_silent(&hear(&mut audio, 0.1)));
    prompt.set(tone(400.0, 1.0).wait().unwrap());
    assert_follows(&hear(&mut audio, 0.3), sine(RATE, 400.0, 0.3), 1e-6);
    late.set(tone(700.0, 1.0).wait().unwrap());
    hum.set(tone(900.0, 1.0).wait().unwrap());
    broken.fail(LoadError::new("broken", "", "gone"));
    let frames = hear(&mut audio, 0.1);
    assert_near(amplitudes(&frames, 700.0), [0.0; 2]);
    assert_near(amplitudes(&frames, 900.0), [0.5; 2]);
    assert_eq!(ids.map(|playing| audio.is_playing(playing)), [true, false, true, false]);
}

#[test]
fn a_loop_takes_up_its_reloaded_sound() {
    let (mut audio, hum) = (recording(), tone(400.0, 0.1));
    audio.play(Play::new(&hum).looping());
    audio.update(0.25);
    hum.set(tone(700.0, 0.1).wait().unwrap());
    assert_near(settled(&mut audio, 700.0), [0.5; 2]);
    assert_near(settled(&mut audio, 400.0), [0.0; 2]);
}

#[test]
fn in_a_crowd_the_music_and_the_loudest_are_heard_and_the_rest_return() {
    let (mut audio, crowd) = (recording(), tone(400.0, 0.5));
    audio.play_music(Play::new(tone(700.0, 1.0)).volume(0.02));
    audio.play(Play::new(tone(900.0, 1.0)).looping().volume(0.015));
    for _ in 0..3000 {
        audio.play(Play::new(&crowd).volume(0.025));
    }
    assert_eq!(audio.playing_count(), 1024);
    let frames = hear(&mut audio, 0.5);
    assert_near(amplitudes(&frames, 400.0), [63.0 * 0.025 * 0.5; 2]);
    assert_near(amplitudes(&frames, 700.0), [0.01; 2]);
    assert_near(amplitudes(&frames, 900.0), [0.0; 2]);
    audio.update(0.01);
    assert_near(settled(&mut audio, 900.0), [0.0075; 2]);
}

#[test]
fn a_mix_that_is_too_loud_is_turned_down_and_not_clipped() {
    let frames = hear_alone(Play::new(tone(400.0, 1.0)).volume(8.0), 0.5);
    let (fundamental, third) = (amplitudes(&frames, 400.0)[0], amplitudes(&frames, 1200.0)[0]);
    assert!((0.98..1.02).contains(&fundamental) && third < 0.01, "{fundamental} {third}");
}

#[test]
fn wild_numbers_do_not_spoil_the_mix() {
    let mut audio = recording();
    for wild in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::from_bits(1), -1.0, 0.0] {
        let sound: Handle<Sound> = Sound::from_samples(wild as u32, [wild; 64]).into();
        let play = Play::new(&sound).volume(wild).pitch(wild).pan(wild).fade_in(wild).range(wild, wild).looping();
        audio.play(play.clone().at(Vec3::splat(wild)));
        audio.play(Play::new(Handle::from(Sound::from_samples(RATE, []))).looping());
        let playing = audio.play(play);
        audio.set_listener(Transform::at(Vec3::splat(wild)).rotated(Quat::from_array([wild; 4])));
        audio.set_group_volume(Group::EFFECTS, wild);
        audio.update(0.01);
        audio.fade_to(playing, wild, wild);
        audio.fade_out(playing, wild);
        assert!(hear(&mut audio, 0.05).as_flattened().iter().all(|sample| sample.abs() <= 1.0), "{wild}");
        Audio::offline(wild as u32).update(wild);
    }
    audio.stop_group(Group::MASTER, 0.0);
    audio.update(3.0);
    audio.play_music(tone(400.0, 1.0));
    assert_near(settled(&mut audio, 400.0), [0.5; 2]);
}

#[test]
fn a_recording_keeps_pace_with_the_clock_and_holds_a_minute() {
    let mut audio = Audio::offline(1000);
    assert!(hear(&mut audio, 1.0).is_empty());
    audio.record();
    (0..120).for_each(|_| audio.update(1.0 / 60.0));
    assert_eq!(audio.take_recording().len(), 2000);
    assert_eq!(hear(&mut audio, 100.0).len(), 60_000);
}
