//! The games' sound effects.

use std::f32::consts::TAU;

use super::Timbre::{Bell, Hiss, Pluck, Rumble, Saw, Sine, Square};
use super::{RATE, Score, Timbre, once, quantised};

type Named = (&'static str, Vec<i16>);

/// Keys in a row, `gap` seconds apart. The last rings for `held` seconds.
fn run(timbre: Timbre, keys: &[u8], gap: f32, held: f32) -> Score {
    let length = |index| if index + 1 == keys.len() { held } else { 1.8 * gap };
    keys.iter().enumerate().map(|(index, &key)| (index as f32 * gap, timbre.note(key, length(index), 1.0))).collect()
}

fn with_chord(mut score: Score, start: f32, timbre: Timbre, keys: &[u8], seconds: f32) -> Score {
    score.extend(keys.iter().map(|&key| (start, timbre.note(key, seconds, 0.4))));
    score
}

pub fn chime() -> Vec<i16> {
    once(&run(Bell, &[83, 88], 0.06, 0.26), 0.5)
}

/// One second in which every partial makes a whole number of cycles, so that it loops.
fn hum() -> Vec<i16> {
    let partials =
        [(110.0, 1.0), (112.0, 0.3), (165.0, 0.4), (220.0, 0.45), (223.0, 0.2), (440.0, 0.12), (661.0, 0.05)];
    let sample = |time: f32| partials.iter().map(|(hertz, volume)| volume * (TAU * (hertz * time).fract()).sin()).sum();
    quantised(&(0..RATE).map(|index| sample(index as f32 / RATE as f32)).collect::<Vec<f32>>(), 0.4)
}

pub fn platformer() -> Vec<Named> {
    let spring = Pluck.note(57, 0.2, 1.0).sliding_to(81).shaped(0.008, 1.5);
    let thud = |key, seconds| {
        [(0.0, Sine.note(key, seconds, 1.0).sliding_to(key - 16)), (0.0, Rumble.note(key + 30, seconds * 0.7, 0.6))]
    };
    let zap = |start, key| (start, Square.note(key, 0.17, 0.7).sliding_to(key - 14).shaped(0.003, 1.5));
    let mut lose = run(Pluck, &[67, 66, 65], 0.22, 0.3);
    lose.push((0.66, Pluck.note(64, 0.8, 1.0).sliding_to(60).shaped(0.01, 1.5)));
    vec![
        ("jump", once(&[(0.0, spring), (0.0, Rumble.note(90, 0.06, 0.15))], 0.5)),
        ("land", once(&thud(52, 0.15), 0.55)),
        ("step", once(&thud(62, 0.06), 0.25)),
        ("collect", once(&run(Bell, &[79, 84, 88, 91], 0.05, 0.35), 0.5)),
        ("hurt", once(&[zap(0.0, 69), zap(0.11, 62), (0.0, Rumble.note(96, 0.2, 0.7).sliding_to(65))], 0.55)),
        (
            "win",
            once(&with_chord(run(Bell, &[72, 76, 79, 84, 79, 84], 0.12, 1.0), 0.6, Pluck, &[48, 60, 67, 76], 1.0), 0.7),
        ),
        ("lose", once(&with_chord(lose, 0.66, Sine, &[45], 0.8), 0.55)),
        ("hum", hum()),
    ]
}

pub fn arcade() -> Vec<Named> {
    let crunch = [(0.0, Square.note(64, 0.14, 0.6).sliding_to(43)), (0.0, Rumble.note(105, 0.16, 1.0).sliding_to(78))];
    let blast = [
        (0.0, Rumble.note(96, 0.7, 1.0).sliding_to(42)),
        (0.0, Sine.note(48, 0.45, 0.8).sliding_to(24)),
        (0.0, Hiss.note(0, 0.1, 0.3)),
    ];
    let mut lose = run(Square, &[76, 72, 69, 64], 0.15, 0.2);
    lose.push((0.6, Saw.note(57, 0.8, 0.9).sliding_to(38).shaped(0.005, 1.5)));
    let fanfare = run(Square, &[69, 73, 76, 81, 76, 81, 85], 0.09, 0.8);
    vec![
        ("shoot", once(&[(0.0, Square.note(93, 0.14, 1.0).sliding_to(62))], 0.3)),
        ("hit", once(&crunch, 0.5)),
        ("explode", once(&blast, 0.75)),
        ("win", once(&with_chord(fanfare, 0.54, Saw, &[57, 64, 69], 0.8), 0.6)),
        ("lose", once(&lose, 0.5)),
    ]
}
