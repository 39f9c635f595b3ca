//! The games' music: two loops of eight bars.

use super::Timbre::{Bell, Hiss, Pluck, Rumble, Saw, Sine, Square};
use super::{Note, Score, looped};

/// A melody has a key for each eighth of a bar, or this to hold the last.
const HOLD: u8 = 0;

struct Bar {
    root: u8,
    minor: bool,
    melody: [u8; 8],
}

const fn major(root: u8, melody: [u8; 8]) -> Bar {
    Bar { root, minor: false, melody }
}

const fn minor(root: u8, melody: [u8; 8]) -> Bar {
    Bar { root, minor: true, melody }
}

impl Bar {
    fn chord(&self) -> [u8; 4] {
        [0, if self.minor { 3 } else { 4 }, 7, 12].map(|interval| self.root + interval)
    }

    /// The key that starts on an eighth, and for how many eighths it lasts.
    fn sung(&self, eighth: usize) -> Option<(u8, f32)> {
        let held = self.melody[eighth + 1..].iter().take_while(|&&key| key == HOLD).count();
        (self.melody[eighth] != HOLD).then_some((self.melody[eighth], 1.0 + held as f32))
    }
}

/// `band` adds what starts on one eighth of a bar, timed from there. Every other eighth is `swing` seconds late.
fn perform(bars: &[Bar], eighth: f32, swing: f32, band: impl Fn(&Bar, usize, &mut Score)) -> Vec<i16> {
    let mut score = Score::new();
    for step in 0..8 * bars.len() {
        let mut notes = Score::new();
        band(&bars[step / 8], step % 8, &mut notes);
        let start = step as f32 * eighth + (step % 2) as f32 * swing;
        score.extend(notes.into_iter().map(|(delay, note)| (start + delay, note)));
    }
    looped(&score, 8.0 * eighth * bars.len() as f32, 0.55)
}

fn echoed(note: Note, delay: f32) -> [(f32, Note); 3] {
    [(0.0, 1.0), (delay, 0.22), (2.0 * delay, 0.07)]
        .map(|(delay, share)| (delay, Note { volume: note.volume * share, ..note }))
}

/// Sunny, in C major.
pub fn meadow() -> Vec<i16> {
    const EIGHTH: f32 = 0.24;
    let bars = [
        major(48, [76, HOLD, 79, 76, 72, HOLD, 74, 76]),
        major(43, [74, HOLD, HOLD, 71, 67, HOLD, 71, 74]),
        minor(45, [72, HOLD, 76, 81, 79, HOLD, 76, 72]),
        major(41, [77, HOLD, 76, 72, 69, HOLD, HOLD, HOLD]),
        major(48, [76, HOLD, 79, 76, 84, HOLD, 83, 79]),
        major(41, [81, HOLD, HOLD, 77, 72, HOLD, 77, 81]),
        minor(50, [77, HOLD, 76, 74, 69, HOLD, 72, 74]),
        major(43, [79, HOLD, HOLD, 74, 71, HOLD, 74, HOLD]),
    ];
    perform(&bars, EIGHTH, 0.035, |bar, eighth, score| {
        let chord = bar.chord();
        if let Some((key, eighths)) = bar.sung(eighth) {
            score.extend(echoed(Bell.note(key, (eighths + 0.8) * EIGHTH, 0.6), 2.0 * EIGHTH));
        }
        match eighth {
            0 | 4 => {
                score.push((0.0, Pluck.note(if eighth == 0 { chord[0] } else { chord[2] }, 0.7, 0.55)));
                score.push((0.0, Sine.note(50, 0.12, 0.4).sliding_to(30)));
            }
            2 | 5 | 6 => {
                let strum = chord[1..].iter().zip([0.0, 0.012, 0.024]);
                score.extend(strum.map(|(key, delay)| (delay, Pluck.note(key + 12, 0.22, 0.13))));
            }
            _ => {}
        }
        if eighth == 0 {
            score.extend(chord[..3].iter().map(|key| (0.0, Sine.note(key + 12, 2.2, 0.07).shaped(0.4, 0.4))));
        }
        score.push((0.0, Hiss.note(0, 0.05, if eighth % 4 == 2 { 0.12 } else { 0.04 })));
    })
}

/// Driving, in A minor.
pub fn orbit() -> Vec<i16> {
    const EIGHTH: f32 = 0.2;
    let bars = [
        minor(45, [69, HOLD, HOLD, 76, HOLD, HOLD, 74, 72]),
        minor(45, [71, 72, 69, HOLD, HOLD, HOLD, 64, HOLD]),
        major(41, [69, HOLD, HOLD, 77, HOLD, HOLD, 76, 72]),
        major(43, [74, HOLD, HOLD, 71, HOLD, HOLD, 67, HOLD]),
        minor(45, [69, HOLD, HOLD, 76, HOLD, HOLD, 79, 81]),
        major(41, [81, HOLD, HOLD, 77, HOLD, HOLD, 72, HOLD]),
        minor(38, [74, HOLD, 77, HOLD, 81, HOLD, 77, 74]),
        major(40, [76, HOLD, HOLD, 71, HOLD, HOLD, 68, HOLD]),
    ];
    perform(&bars, EIGHTH, 0.0, |bar, eighth, score| {
        let chord = bar.chord();
        if let Some((key, eighths)) = bar.sung(eighth) {
            score.extend(echoed(Square.note(key, eighths * EIGHTH, 0.36).shaped(0.01, 1.0), 1.5 * EIGHTH));
        }
        score.push((0.0, Saw.note(chord[eighth % 2 * 3], 0.19, 0.36).shaped(0.004, 1.6)));
        for half in 0..2 {
            score.push((half as f32 * EIGHTH / 2.0, Pluck.note(chord[(2 * eighth + half) % 4] + 24, 0.12, 0.11)));
        }
        score.push(match eighth % 4 {
            0 => (0.0, Sine.note(55, 0.14, 0.9).sliding_to(26)),
            2 => (0.0, Rumble.note(102, 0.13, 0.45)),
            _ => (0.0, Hiss.note(0, 0.04, 0.14)),
        });
    })
}
