//! What the comments beside a uniform say.

use crate::report::Reports;
use crate::source::{SourceMap, Span};

#[derive(Default)]
pub(crate) struct Annotations {
    pub range: Option<[f64; 2]>,
    pub step: Option<f64>,
    pub color: bool,
    pub file: Option<String>,
    pub linear: bool,
    pub nearest: bool,
    pub clamp: bool,
    pub description: String,
}

/// How many lines of comments above a declaration belong to it at most.
const MOST_LINES: usize = 16;

/// Reads the `//` lines right above a declaration, and the comment that ends its last line. A comment never breaks a
/// build, so a mistake in one is a warning.
pub(crate) fn read(declaration: Span, sources: &SourceMap, reports: &mut Reports) -> Annotations {
    let file = sources.enclosing_text(declaration.start);
    let (buffer, mut annotations) = (sources.buffer(), Annotations::default());
    if file == Span::NONE || !(declaration.start..=file.end).contains(&declaration.end) {
        return annotations;
    }
    let lines_above = buffer[file.start as usize..declaration.start as usize].rsplit('\n').skip(1).take(MOST_LINES);
    let mut comments: Vec<&str> = lines_above.map_while(|line| line.trim_start().strip_prefix("//")).collect();
    comments.reverse();
    let rest = buffer[declaration.end as usize..file.end as usize].lines().next().unwrap_or_default();
    let opening = [rest.find("//"), rest.find("/*")].into_iter().flatten().min();
    comments.extend(opening.and_then(|start| rest[start + 2..].split("*/").next()));
    let mut words = Vec::new();
    for mut rest in comments.into_iter().map(|comment| comment.trim_start_matches(['/', '*'])) {
        while let Some(word) = rest.split_whitespace().next() {
            rest = rest.trim_start();
            let length = annotations.take(rest).unwrap_or_else(|(length, fault)| {
                let start = (rest.as_ptr().addr() - buffer.as_ptr().addr()) as u32;
                reports.warning(Span { start, end: start + length as u32 }, fault);
                Some(length)
            });
            words.extend(length.is_none().then_some(word));
            rest = &rest[length.unwrap_or(word.len())..];
        }
    }
    annotations.description = words.join(" ");
    annotations
}

impl Annotations {
    /// Takes the annotation that the text starts with, if it does, and returns its length; also with an error.
    fn take(&mut self, text: &str) -> Result<Option<usize>, (usize, String)> {
        let Some(after) = text.strip_prefix('@') else { return Ok(None) };
        let (name, after) =
            after.split_at(after.find(|letter: char| !letter.is_ascii_alphabetic()).unwrap_or(after.len()));
        let (arguments, after) = arguments(after).unwrap_or(("", after));
        let length = text.len() - after.len();
        let number = |word: &str| word.trim().trim_end_matches('f').parse().ok().filter(|it: &f64| it.is_finite());
        let numbers: Option<Vec<f64>> = arguments.split(',').map(number).collect();
        match (name.to_ascii_lowercase().as_str(), numbers.as_deref()) {
            ("range", Some(&[least, most])) if least < most => self.range = Some([least, most]),
            ("range", _) => {
                return Err((length, "expected `@range(least, most)`, with the smaller number first".into()));
            }
            ("step", Some(&[size])) if size > 0.0 => self.step = Some(size),
            ("step", _) => return Err((length, "expected `@step(size)`, with a number above 0".into())),
            ("file", _) if arguments.trim().trim_matches('"').is_empty() => {
                return Err((length, "expected `@file(\"name\")`".into()));
            }
            ("file", _) => self.file = Some(arguments.trim().trim_matches('"').to_owned()),
            ("color" | "colour", _) => self.color = true,
            ("linear", _) => self.linear = true,
            ("nearest", _) => self.nearest = true,
            ("clamp", _) => self.clamp = true,
            (other, _) => {
                let known = ["range", "step", "file", "color", "linear", "nearest", "clamp"];
                let similar = known.into_iter().find(|known| strsim::osa_distance(known, other) == 1);
                return similar
                    .map_or(Ok(None), |it| Err((length, format!("`@{name}` means nothing; did you mean `@{it}`?"))));
            }
        }
        Ok(Some(length))
    }
}

/// What stands in parentheses at the start of the text, and what follows. A parenthesis in quotes closes nothing.
fn arguments(text: &str) -> Option<(&str, &str)> {
    let (inside, mut quoted) = (text.trim_start().strip_prefix('(')?, false);
    let end = inside.find(|letter| {
        quoted ^= letter == '"';
        letter == ')' && !quoted
    })?;
    Some((&inside[..end], &inside[end + 1..]))
}
