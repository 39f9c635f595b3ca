//! Damaged shaders never make the compiler panic, and those that it accepts are valid.
//! `VULKILN_MUTATIONS` sets how many are made of each case.

use std::panic::catch_unwind;

use vulkiln_shader::{Optimization, TargetEnv};

use crate::cases::Case;
use crate::{compile, validate};

/// Words and single signs, each with the blanks after it.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let follows = |at: usize| text[..at].ends_with(is_word);
    let starts =
        text.char_indices().filter(|&(at, letter)| !(letter.is_whitespace() || is_word(letter) && follows(at)));
    let bounds: Vec<_> = starts.map(|start| start.0).chain([text.len()]).collect();
    bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

#[test]
fn damaged_cases_are_refused_or_valid() {
    let rounds = std::env::var("VULKILN_MUTATIONS").map_or(30, |count| count.parse().unwrap());
    let cases = Case::all("valid");
    let stock: Vec<_> = cases.iter().flat_map(|case| pieces(split(case).1)).collect();
    let mut failures = String::new();
    for case in &cases {
        let (directives, code) = split(case);
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..rounds {
            let mut pieces = pieces(code);
            let (at, other) = (random.usize(..pieces.len()), random.usize(..pieces.len()));
            match random.u8(..6) {
                0 => drop(pieces.drain(at..(at + random.usize(1..5)).min(pieces.len()))),
                1 => pieces.insert(at, stock[random.usize(..stock.len())]),
                2 => pieces[at] = stock[random.usize(..stock.len())],
                3 => pieces.swap(at, other),
                _ => pieces[at] = pieces[other],
            }
            let text = format!("{directives}{}", pieces.concat());
            let target = TargetEnv::Vulkan1_3;
            let goal = if random.bool() { Optimization::Speed } else { Optimization::None };
            let options = case.options().target(target).optimization(goal);
            let verdict = match catch_unwind(|| compile(&case.name, &text, &options)) {
                Err(_) => Err("it panics".to_owned()),
                Ok(Ok(shader)) => validate(&shader, target),
                Ok(Err(errors)) => {
                    Some(errors.to_string()).filter(|it| it.contains("internal error")).map_or(Ok(()), Err)
                }
            };
            if let Err(fault) = verdict {
                let place = pieces[at.saturating_sub(8).min(pieces.len())..(at + 8).min(pieces.len())].concat();
                failures +=
                    &format!("--- {} near {place:?}: {}\n", case.name, fault.lines().next().unwrap_or_default());
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

/// The comments and directives at the top, and the rest.
fn split(case: &Case) -> (&str, &str) {
    let top = case.text.split_inclusive('\n').take_while(|line| line.starts_with(['/', '#']));
    case.text.split_at(top.map(str::len).sum())
}
