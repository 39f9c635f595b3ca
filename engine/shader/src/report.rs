//! Errors and warnings as the passes raise them, before their spans are resolved to files and lines.

use crate::Severity;
use crate::source::Span;

/// Past this many errors the rest are dropped, and the passes stop early.
pub(crate) const MOST_ERRORS: usize = 100;

#[derive(Debug)]
pub(crate) struct Report {
    pub severity: Severity,
    pub message: String,
    /// [`Span::NONE`] for a fault of the file as a whole.
    pub span: Span,
    /// Other places that explain the fault.
    pub related: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Option<String>,
}

impl Report {
    pub fn related(&mut self, span: Span, message: impl Into<String>) -> &mut Self {
        if span != Span::NONE {
            self.related.push((span, message.into()));
        }
        self
    }

    pub fn note(&mut self, note: impl Into<String>) -> &mut Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }
}

#[derive(Debug, Default)]
pub(crate) struct Reports {
    pub list: Vec<Report>,
    errors: usize,
}

impl Reports {
    #[cold]
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Report {
        self.errors += 1;
        self.push(Severity::Error, span, message.into())
    }

    #[cold]
    pub fn warning(&mut self, span: Span, message: impl Into<String>) -> &mut Report {
        self.push(Severity::Warning, span, message.into())
    }

    /// Takes back all but the first `length` reports.
    pub fn truncate(&mut self, length: usize) {
        self.list.truncate(length);
        self.errors = self.list.iter().filter(|report| report.severity == Severity::Error).count();
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    fn push(&mut self, severity: Severity, span: Span, message: String) -> &mut Report {
        self.list.push_mut(Report { severity, message, span, related: Vec::new(), notes: Vec::new(), help: None })
    }
}
