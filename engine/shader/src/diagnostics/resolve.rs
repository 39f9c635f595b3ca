//! Turns the passes' reports into diagnostics that stand on their own.

use super::{Diagnostic, Diagnostics, Excerpt, Label, Location, Severity, printable};
use crate::report::{MOST_ERRORS, Report, Reports};
use crate::source::{SourceMap, Span};
use crate::{Options, Warnings};

/// Of a longer chain of macros, only the ends are shown.
const MOST_EXPANSIONS: usize = 6;
/// In bytes: how much of a line is kept on each side of a label, and how much is underlined.
const MOST_CONTEXT: usize = 400;
const MOST_UNDERLINED: usize = 2000;
const LONGEST_MESSAGE: usize = 2000;

impl Diagnostics {
    #[inline]
    pub(crate) fn resolve(reports: Reports, sources: &SourceMap, options: &Options) -> Diagnostics {
        if reports.list.is_empty() {
            return Diagnostics::default();
        }
        let chosen = choose(reports.list, sources, options);
        Diagnostics { list: chosen.into_iter().map(|report| diagnostic(report, sources)).collect() }
    }
}

/// The reports to show, in the order of the source.
#[cold]
fn choose(reports: Vec<Report>, sources: &SourceMap, options: &Options) -> Vec<Report> {
    let mut chosen: Vec<(u32, Report)> = Vec::new();
    let (mut errors, mut warnings) = (0, 0);
    for mut report in reports {
        let is_warning = report.severity == Severity::Warning;
        // Warnings have a count of their own, so that they never crowd out an error.
        let count = if is_warning { &mut warnings } else { &mut errors };
        if *count == MOST_ERRORS || (is_warning && options.warnings == Warnings::None) {
            continue;
        }
        if is_warning && options.warnings_are_errors {
            report.severity = Severity::Error;
            report.note("warnings are treated as errors");
        }
        let start = sources.origin(report.span.start);
        let repeats = |(at, earlier): &(u32, Report)| {
            *at == start && earlier.severity == report.severity && earlier.message == report.message
        };
        if !chosen.iter().any(repeats) {
            *count += 1;
            chosen.push((start, report));
        }
    }
    chosen.sort_by_cached_key(|&(start, _)| {
        let mut path: Vec<_> = [start].into_iter().chain(sources.include_chain(start).map(|at| at.start)).collect();
        path.reverse();
        (start == 0, path)
    });
    if errors == MOST_ERRORS
        && let Some((_, last)) = chosen.last_mut()
    {
        last.note(format!("only the first {MOST_ERRORS} errors are shown"));
    }
    chosen.into_iter().map(|(_, report)| report).collect()
}

#[cold]
fn diagnostic(report: Report, sources: &SourceMap) -> Diagnostic {
    let (span, mut macros) = sources.trace(report.span);
    let mut notes: Vec<_> = report.notes.iter().map(|note| shorten(note)).collect();
    if macros.len() > MOST_EXPANSIONS {
        notes.push(format!("{} more macros lie between those shown", macros.len() - MOST_EXPANSIONS));
        macros.drain(MOST_EXPANSIONS / 2..macros.len() - MOST_EXPANSIONS / 2);
    }
    let expansion = |&(name, place): &(&str, Span)| label(sources, place, &format!("in the macro `{name}`"));
    Diagnostic {
        severity: report.severity,
        primary: label(sources, span, &report.message),
        related: report.related.iter().map(|(span, text)| label(sources, sources.trace(*span).0, text)).collect(),
        expansions: macros.iter().rev().map(expansion).collect(),
        included_from: sources.include_chain(span.start).map(|at| location(sources, at.start)).collect(),
        notes,
        help: report.help.as_deref().map(shorten),
    }
}

fn label(sources: &SourceMap, span: Span, message: &str) -> Label {
    Label {
        message: shorten(message).replace('\n', " "),
        location: location(sources, span.start),
        end: location(sources, span.end),
        excerpt: (span != Span::NONE).then(|| excerpt(sources, span)),
    }
}

fn location(sources: &SourceMap, address: u32) -> Location {
    let span = Span { start: address, end: address };
    let position = sources.position(span);
    Location { file: sources.file_name(span).to_owned(), line: position.line, column: position.column }
}

fn excerpt(sources: &SourceMap, span: Span) -> Excerpt {
    let whole = sources.enclosing_text(span.start);
    let text = &sources.buffer()[whole.range()];
    let start = text.floor_char_boundary((span.start - whole.start) as usize);
    let end = text.floor_char_boundary(start + span.range().len().min(MOST_UNDERLINED));
    let line_start = text[..start].rfind('\n').map_or(0, |newline| newline + 1);
    let line_end = text[end..].find('\n').map_or(text.len(), |offset| end + offset);
    let first = text.floor_char_boundary(line_start.max(start.saturating_sub(MOST_CONTEXT)));
    let last = text.floor_char_boundary(line_end.min(end + MOST_CONTEXT));
    Excerpt { text: text[first..last].to_owned(), underlined: start - first..end - first, is_cut: first > line_start }
}

fn shorten(message: &str) -> String {
    let kept = &message[..message.floor_char_boundary(LONGEST_MESSAGE)];
    printable(kept) + if kept.len() < message.len() { "..." } else { "" }
}
