//! Errors and warnings as callers see them.

mod render;
mod resolve;

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

/// The errors and warnings of one compile. It displays as plain text with the source underlined.
#[derive(Clone, Default)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
}

impl Diagnostics {
    /// Each diagnostic, in the order of the source.
    pub fn iter(&self) -> impl Iterator<Item = &Diagnostic> {
        self.list.iter()
    }

    /// Whether there is nothing to report.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Whether any of them is an error.
    pub fn has_errors(&self) -> bool {
        self.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }

    /// All of them as text. Each ends with a newline.
    pub fn render(&self, style: MessageStyle) -> String {
        let texts: Vec<_> = self.iter().map(|diagnostic| diagnostic.render(style)).collect();
        texts.join(if style == MessageStyle::Short { "" } else { "\n" })
    }

    #[cfg(feature = "store")]
    pub(crate) fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let locations = self.list.iter_mut().flat_map(|one| {
            let labels = one.related.iter_mut().chain(&mut one.expansions).chain([&mut one.primary]);
            labels.flat_map(|label| [&mut label.location, &mut label.end]).chain(&mut one.included_from)
        });
        locations.map(|location| &mut location.file)
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(MessageStyle::Plain))
    }
}

/// The same as `Display`, so that `unwrap`, and `?` in `main`, show the errors as they are meant to be read.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() { formatter.write_str("no diagnostics") } else { write!(formatter, "\n{self}") }
    }
}

impl std::error::Error for Diagnostics {}

/// The forms in which diagnostics are written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MessageStyle {
    /// With the source underlined.
    #[default]
    Plain,
    /// The same, with a terminal's colour codes.
    Colored,
    /// One line each: `file:line:column: error: message`.
    Short,
}

/// One error or warning.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub struct Diagnostic {
    severity: Severity,
    /// Its message is the diagnostic's.
    primary: Label,
    related: Vec<Label>,
    expansions: Vec<Label>,
    included_from: Vec<Location>,
    notes: Vec<String>,
    help: Option<String>,
}

impl Diagnostic {
    /// Whether it stops the compile.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The cause, in one line.
    pub fn message(&self) -> &str {
        &self.primary.message
    }

    /// Where it is. For a fault inside a macro, that is where the macro is used.
    pub fn location(&self) -> &Location {
        &self.primary.location
    }

    /// The place just past the text at fault.
    pub fn end(&self) -> &Location {
        &self.primary.end
    }

    /// Other places that explain it.
    pub fn related(&self) -> &[Label] {
        &self.related
    }

    /// The places in the bodies of the macros that it comes from, outermost first.
    pub fn expansions(&self) -> &[Label] {
        &self.expansions
    }

    /// The `#include` directives that led to its file, innermost first.
    pub fn included_from(&self) -> &[Location] {
        &self.included_from
    }

    /// Further facts.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// How it might be mended.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.render(MessageStyle::Plain))
    }
}

/// A remark about a stretch of source.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub struct Label {
    message: String,
    location: Location,
    end: Location,
    /// `None` for a remark about a file as a whole.
    #[cfg_attr(feature = "store", serde(deserialize_with = "stored_excerpt"))]
    excerpt: Option<Excerpt>,
}

impl Label {
    /// The remark.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Where the stretch starts.
    pub fn location(&self) -> &Location {
        &self.location
    }

    /// The place just past its end.
    pub fn end(&self) -> &Location {
        &self.end
    }
}

/// A copy of the lines around a label, so that diagnostics outlive their sources.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
struct Excerpt {
    text: String,
    underlined: Range<usize>,
    /// Whether the start of a very long line is left out.
    is_cut: bool,
}

#[cfg(feature = "store")]
fn stored_excerpt<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Excerpt>, D::Error> {
    crate::store::checked(deserializer, |excerpt: &Option<Excerpt>| {
        excerpt.iter().all(|it| it.text.get(it.underlined.clone()).is_some())
    })
}

/// How grave a [`Diagnostic`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Severity {
    /// The compile fails.
    Error,
    /// The compile goes on.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
        })
    }
}

/// A place in a source file. It displays as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Location {
    /// The name that the file was given.
    pub file: PathBuf,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}:{}:{}", printable(&self.file.to_string_lossy()), self.line, self.column)
    }
}

/// Keeps a source's control characters from reaching a terminal. Newlines stay.
pub(crate) fn printable(text: &str) -> String {
    text.replace('\t', " ").replace(|letter: char| letter.is_control() && letter != '\n', "\u{FFFD}")
}
