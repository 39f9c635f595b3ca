//! Positional sound.

use std::f32::consts::{FRAC_PI_2, PI};

use vulkiln_audio::{Play, Sound};
use vulkiln_scene::glam::{Quat, Vec3};
use vulkiln_scene::{Handle, Transform};

use crate::listening::*;

#[test]
fn a_sound_moves_between_the_ears_as_the_listener_turns() {
    // Half of the roots of 1.9 and 0.1.
    let (near, far) = (0.6892, 0.1581);
    let mut audio = recording();
    audio.play(Play::new(tone(400.0, 1.0)).at(Vec3::new(102.0, 0.0, 7.0)));
    for (turn, expected) in [(0.0, [far, near]), (-FRAC_PI_2, [0.5; 2]), (PI, [near, far]), (FRAC_PI_2, [0.5; 2])] {
        audio.set_listener(Transform::at(Vec3::new(100.0, 0.0, 7.0)).rotated(Quat::from_rotation_y(turn)));
        assert_near(settled(&mut audio, 400.0), expected);
    }
    // Facing +X, +Z is on the right.
    audio.set_listener(Transform::at(Vec3::new(102.0, 0.0, 5.0)).looking_at(Vec3::new(200.0, 0.0, 5.0)));
    assert_near(settled(&mut audio, 400.0), [far, near]);
}

#[test]
fn a_sound_fades_with_distance() {
    let mut audio = recording();
    let playing = audio.play(Play::new(tone(400.0, 1.0)).at(Vec3::ZERO).range(2.0, 20.0));
    // (2/d - 0.1) / 0.9, of an amplitude of a half.
    for (distance, expected) in [(0.0, 0.5), (2.0, 0.5), (4.0, 0.2222), (10.0, 0.0556), (20.0, 0.0), (1e30, 0.0)] {
        audio.set_position(playing, Vec3::NEG_Z * distance);
        assert_near(settled(&mut audio, 400.0), [expected; 2]);
    }
}

#[test]
fn stereo_keeps_its_sides_until_it_has_a_position() {
    let left: Handle<Sound> = Sound::from_stereo_samples(RATE, sine(RATE, 400.0, 0.1).map(|left| [left, 0.0])).into();
    assert_near(amplitudes(&hear_alone(&left, 0.1), 400.0), [0.5, 0.0]);
    assert_near(amplitudes(&hear_alone(Play::new(&left).at(Vec3::Z), 0.1), 400.0), [0.25; 2]);
    assert_near(amplitudes(&hear_alone(Play::new(tone(400.0, 0.1)).pan(0.6), 0.1), 400.0), [0.3162, 0.6325]);
}
