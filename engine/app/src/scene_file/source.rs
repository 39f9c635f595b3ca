//! A scene file's text, and places in it.

use std::borrow::Cow;
use std::cell::RefCell;
use std::path::Path;

use toml_edit::TomlError;
use vulkiln_scene::LoadError;

use super::{Field, Result};

const MOST_MEBIBYTES: u64 = 8;

/// How much of the file a message quotes, in characters.
const LONGEST_QUOTE: usize = 80;

pub(super) fn read_text(path: &Path) -> Result<String> {
    let bytes = vulkiln_files::read(path, MOST_MEBIBYTES).map_err(|cause| LoadError::new(path, "", cause))?;
    String::from_utf8(bytes).map_err(|error| {
        let line = error.as_bytes()[..error.utf8_error().valid_up_to()].split(|&byte| byte == b'\n').count();
        LoadError::new(path, format_args!("line {line}"), "it is not UTF-8; save it in that encoding")
    })
}

pub(super) struct Source<'a> {
    pub path: &'a Path,
    pub text: &'a str,
    line_ends: Vec<usize>,
    /// The keys of the table whose fields are wanted, or none.
    focus: &'a [String],
    fields: RefCell<Vec<Field>>,
}

impl<'a> Source<'a> {
    pub fn new(path: &'a Path, text: &'a str, focus: &'a [String]) -> Self {
        let line_ends = text.match_indices('\n').map(|(at, _)| at).collect();
        Self { path, text, line_ends, focus, fields: RefCell::default() }
    }

    /// Counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_ends.partition_point(|&end| end < offset) + 1
    }

    pub fn syntax_error(&self, error: &TomlError) -> LoadError {
        let line = self.line(error.span().map_or(0, |span| span.start));
        let text = quote(self.text.lines().nth(line - 1).unwrap_or_default());
        let is_typeset = text.contains(['\u{a0}', '“', '”', '‘', '’', '−']);
        let hint = if is_typeset { "; it has a no-break space, a curly quote or a long minus" } else { "" };
        let quoted = if text.is_empty() { text } else { format!(", in `{text}`") };
        LoadError::new(self.path, format_args!("line {line}"), format_args!("{}{quoted}{hint}", error.message().trim()))
    }

    /// Notes a field of the table at `keys`, if that is in focus.
    pub fn offer(&self, keys: &[String], field: impl FnOnce() -> Field) {
        if !self.focus.is_empty() && keys.starts_with(self.focus) {
            self.fields.borrow_mut().push(field());
        }
    }

    pub fn take_fields(&self) -> Vec<Field> {
        self.fields.take()
    }
}

/// The start of a piece of the file, on one line.
pub(super) fn quote(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').trim();
    let start: String = text.chars().take_while(|it| *it == '\t' || !it.is_control()).take(LONGEST_QUOTE).collect();
    if start.len() < text.len() { start + "…" } else { start }
}

/// As `line 12: entities.lamp.light`.
pub(super) fn place(line: usize, keys: &[impl AsRef<str>]) -> String {
    if keys.is_empty() { format!("line {line}") } else { format!("line {line}: {}", dotted(keys)) }
}

/// Keys as TOML writes them.
pub(super) fn dotted(keys: &[impl AsRef<str>]) -> String {
    fn written(key: &str) -> Cow<'_, str> {
        let is_bare = !key.is_empty() && key.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it));
        // JSON's escapes are among TOML's.
        if is_bare { key.into() } else { serde_json::Value::from(key).to_string().into() }
    }
    keys.iter().map(|key| written(key.as_ref())).collect::<Vec<_>>().join(".")
}

/// The name that was likely meant.
pub(super) fn similar<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let (name, most) = (name.to_lowercase(), name.len().div_ceil(4).min(3));
    let near = known.into_iter().filter(|it| name.len() <= 200 && it.len().abs_diff(name.len()) <= most);
    let ranked = near.map(|it| (strsim::osa_distance(&name, &it.to_lowercase()), it));
    ranked.filter(|(distance, _)| *distance <= most).min().map(|(_, it)| it)
}

/// The end of a message about a name that is none of `known`.
pub(super) fn suggestion<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 24;
    let known = Vec::from_iter(known);
    match similar(name, known.iter().copied()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if known.is_empty() => "there are none".to_owned(),
        None if known.len() > MOST_LISTED => format!("there are `{}` and more", known[..MOST_LISTED].join("`, `")),
        None => format!("there are `{}`", known.join("`, `")),
    }
}
