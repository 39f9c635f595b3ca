//! Formats, and bad files.
//!
//! The files beside this were encoded by libsndfile from half a second at 44.1 kHz, with sines of amplitude 0.5 at
//! 440 Hz on the left and 0.25 at 880 Hz on the right.

use std::path::Path;

use vulkiln_audio::{Music, Play, Sound};
use vulkiln_scene::Handle;

use crate::listening::*;

fn formats() -> [(&'static str, Vec<u8>); 4] {
    let stereo = sine(44_100, 440.0, 0.5).zip(sine(44_100, 880.0, 0.5)).flat_map(|(left, right)| [left, right / 2.0]);
    [
        ("wav", wav(44_100, 2, stereo)),
        ("flac", include_bytes!("files/tones.flac").into()),
        ("ogg", include_bytes!("files/tones.ogg").into()),
        ("mp3", include_bytes!("files/tones.mp3").into()),
    ]
}

/// Why both kinds refuse a file.
#[track_caller]
fn refusal(path: &Path) -> String {
    let (sound, music) = (Sound::load(path).unwrap_err(), Music::load(path).unwrap_err());
    assert_eq!((sound.file(), music.file()), (path, path));
    assert_eq!(sound.cause(), music.cause());
    sound.cause().into()
}

#[test]
fn every_format_is_known_by_its_content_and_loops_in_phase() {
    let folder = tempfile::tempdir().unwrap();
    for (format, bytes) in formats() {
        let path = write(folder.path(), "é b.WAV", &bytes);
        let (sound, music) = (Sound::load(&path).unwrap(), Music::load(&path).unwrap());
        assert_eq!((format, sound.duration(), music.duration()), (format, 0.5, 0.5));
        for play in [Play::new(Handle::from(sound)), Play::new(Handle::from(music))] {
            // A gap or padding would put the repeats out of phase, and they would cancel.
            let frames = hear_alone(play.looping(), 2.0);
            let heard = [amplitudes(&frames, 440.0), amplitudes(&frames, 880.0)];
            let mut errors = heard.as_flattened().iter().zip([0.5, 0.0, 0.0, 0.25]).map(|(a, b)| (a - b).abs());
            assert!(errors.all(|error| error < 0.015), "{format}: {heard:?}");
        }
    }
}

#[test]
fn an_mp3_plays_behind_a_large_tag() {
    let folder = tempfile::tempdir().unwrap();
    let bytes = [&b"ID3\x03\0\0\x01\0\0\0"[..], &vec![0; 1 << 21], &formats()[3].1].concat();
    assert_eq!(Sound::load(write(folder.path(), "tagged.mp3", &bytes)).unwrap().duration(), 0.5);
}

#[test]
fn an_mp3_without_its_first_header_is_heard_whole() {
    let folder = tempfile::tempdir().unwrap();
    // With its first byte gone, the frame that states the length is skipped. 21 frames of 1152 samples follow.
    let path = write(folder.path(), "bare.mp3", &formats()[3].1[1..]);
    let lengths = [Sound::load(&path).unwrap().duration(), Music::load(&path).unwrap().duration()];
    assert_eq!(lengths.map(|seconds| (seconds * 44_100.0).round()), [21.0 * 1152.0; 2]);
}

#[test]
fn bad_files_are_refused_with_their_cause() {
    let folder = tempfile::tempdir().unwrap();
    let [(_, whole), (_, flac), (_, ogg), _] = formats();
    let cases: [(&[u8], &str); 9] = [
        (b"", "the file is empty"),
        (&b"This is not a sound. ".repeat(20), "not a WAV, Ogg Vorbis, FLAC or MP3 file"),
        (&whole[..30], "cut short"),
        (&whole[..whole.len() / 2], "cut short"),
        (&flac[..flac.len() / 2], "cut short"),
        (&ogg[..200], "cut short"),
        (&wav(RATE, 1, [].into_iter()), "it holds no sound"),
        (&wav(RATE, 6, sine(RATE, 440.0, 0.01)), "it has 6 channels"),
        (&wav(5, 1, sine(RATE, 440.0, 0.01)), "its sample rate is 5 Hz"),
    ];
    for (bytes, expected) in cases {
        let cause = refusal(&write(folder.path(), "bad.wav", bytes));
        assert!(cause.contains(expected), "{cause:?} lacks {expected:?}");
    }
    assert_eq!(refusal(folder.path()), "it is not a file");
    assert!(refusal(&folder.path().join("missing.wav")).contains("os error"));
}

#[test]
fn the_limits_of_a_sound_let_128_mebibytes_in_and_refuse_more_by_the_header() {
    let folder = tempfile::tempdir().unwrap();
    let (mut bytes, length) = (wav(RATE, 1, sine(RATE, 440.0, 0.01)), 63u32 << 20);
    bytes.resize(44 + length as usize, 0);
    bytes[4..8].copy_from_slice(&(36 + length).to_le_bytes());
    bytes[40..44].copy_from_slice(&length.to_le_bytes());
    let duration = Sound::load(write(folder.path(), "long.wav", &bytes)).unwrap().duration();
    assert!((duration - length as f32 / 2.0 / RATE as f32).abs() < 0.01, "{duration}");

    let mut bytes = wav(RATE, 1, sine(RATE, 440.0, 0.01));
    bytes[4..8].copy_from_slice(&(36 + (1u32 << 30)).to_le_bytes());
    bytes[40..44].copy_from_slice(&(1u32 << 30).to_le_bytes());
    let error = Sound::load(write(folder.path(), "huge.wav", &bytes)).unwrap_err();
    assert!(error.cause().contains("more than 128 MiB; load it as Music"), "{error}");
}

#[test]
fn a_wav_written_to_a_pipe_has_no_length_and_still_loads() {
    let folder = tempfile::tempdir().unwrap();
    let mut bytes = wav(RATE, 1, sine(RATE, 440.0, 0.5));
    bytes[4..8].fill(0xFF);
    bytes[40..44].fill(0xFF);
    assert_eq!(Sound::load(write(folder.path(), "piped.wav", &bytes)).unwrap().duration(), 0.5);
}

#[test]
fn damaged_files_are_refused_or_play_within_full_scale() {
    let folder = tempfile::tempdir().unwrap();
    for (format, bytes) in formats() {
        for place in (0..48).step_by(3).chain((48..bytes.len()).step_by(bytes.len() / 8)) {
            let mut flipped = bytes.clone();
            flipped[place] ^= 0xA5;
            for damaged in [&flipped[..], &bytes[..place]] {
                let path = write(folder.path(), format, damaged);
                match Music::load(&path) {
                    Ok(music) => {
                        let frames = hear_alone(Handle::from(music), 0.05);
                        assert!(frames.as_flattened().iter().all(|sample| sample.abs() <= 1.0));
                    }
                    Err(error) => assert!(!error.cause().is_empty()),
                }
            }
        }
    }
}
