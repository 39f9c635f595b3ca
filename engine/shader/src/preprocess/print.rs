//! Preprocessing alone: tokens back to text that compiles to the same shader.

use std::fmt::Write;

use super::Purpose;
use super::piece::spell;
use super::{Input, Unit};
use crate::names::Names;
use crate::report::Reports;
use crate::source::{Position, SourceMap, Span};
use crate::token::{Token, TokenKind};
use crate::{Compiler, Diagnostics, Includer, Options, Source};

/// A source with its includes read, its conditionals decided and its macros expanded.
#[derive(Clone, Debug)]
pub struct Preprocessed {
    text: String,
    warnings: Diagnostics,
}

impl Preprocessed {
    /// GLSL without comments. It keeps `#version`, `#extension` and `#pragma`, and `#line` keeps the original places.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What the preprocessor found doubtful.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }
}

impl Compiler {
    /// Runs only the preprocessor. The source needs neither a stage nor a `#version`.
    pub fn preprocess(
        &mut self,
        source: Source<'_>,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<Preprocessed, Diagnostics> {
        let (names, sources, mut reports) = (&mut self.names, &mut self.sources, Reports::default());
        let input = Input::fresh(options, includer, names, sources, &mut reports);
        let unit = self.preprocessor.run(input, source, Purpose::Print);
        let diagnostics = Diagnostics::resolve(reports, sources, options);
        let Some(unit) = unit.filter(|_| !diagnostics.has_errors()) else { return Err(diagnostics) };
        let printer = Printer { names, sources, text: String::new(), file: 0, line: 1 };
        let text = printer.print(&unit, &self.preprocessor.buffers.kept_lines);
        self.preprocessor.recycle(unit);
        Ok(Preprocessed { text, warnings: diagnostics })
    }
}

/// A longer gap is bridged by `#line`.
const MOST_BLANK_LINES: u32 = 64;

struct Printer<'a> {
    names: &'a Names,
    sources: &'a SourceMap,
    text: String,
    /// The place that the line being written stands for.
    file: u32,
    line: u32,
}

impl Printer<'_> {
    fn print(mut self, unit: &Unit, kept_lines: &[(usize, Span)]) -> String {
        let mut kept_lines = kept_lines.iter().peekable();
        let mut previous = None;
        for (index, &token) in unit.tokens.iter().enumerate() {
            while let Some(&(_, line)) = kept_lines.next_if(|kept| kept.0 == index) {
                self.directive(line);
            }
            if token.kind != TokenKind::End {
                self.token(token, previous);
                previous = Some(token);
            }
        }
        self.end_line();
        self.text
    }

    fn directive(&mut self, span: Span) {
        let text = self.sources.text(span).trim_end();
        let position = self.sources.position(span);
        self.end_line();
        if self.text.is_empty() && text[1..].trim_start().starts_with("version") {
            // Not even `#line` may come before it.
            self.text.extend((1..position.line).map(|_| '\n'));
            self.line = position.line;
        }
        self.move_to(position, span);
        self.text.push_str(text);
        self.line += text.matches('\n').count() as u32;
        self.end_line();
    }

    fn token(&mut self, token: Token, previous: Option<Token>) {
        let position = self.sources.position(token.span);
        // The arguments of a macro call that takes several lines can come out in any order.
        let stays = position.file == self.file && position.line <= self.line && !self.at_line_start();
        if !stays {
            self.move_to(position, token.span);
        }
        if self.at_line_start() {
            self.text.extend((1..position.column.min(120)).map(|_| ' '));
        } else if previous.is_some_and(|previous| needs_space(previous, token)) {
            self.text.push(' ');
        }
        spell(token, self.names, &mut self.text);
    }

    fn move_to(&mut self, position: Position, span: Span) {
        self.end_line();
        match position.line.checked_sub(self.line) {
            Some(gap @ ..=MOST_BLANK_LINES) if position.file == self.file => self.text.extend((0..gap).map(|_| '\n')),
            _ => {
                let name = self.sources.file_name(span).to_string_lossy();
                let name = name.replace('\\', "\\\\").replace(['"', '\n', '\r'], "_");
                _ = writeln!(self.text, "#line {} \"{name}\"", position.line);
            }
        }
        (self.file, self.line) = (position.file, position.line);
    }

    fn at_line_start(&self) -> bool {
        self.text.is_empty() || self.text.ends_with('\n')
    }

    fn end_line(&mut self) {
        if !self.at_line_start() {
            self.text.push('\n');
            self.line = self.line.saturating_add(1);
        }
    }
}

/// Tokens that touch in the source touch here. Others are kept apart wherever they could run together.
fn needs_space(left: Token, right: Token) -> bool {
    use TokenKind::*;
    match (left.kind, right.kind) {
        (Number, Dot | Number | Identifier) | (Identifier | Dot, Number) | (Identifier, Identifier) => true,
        (LeftParen | LeftBracket, _) | (_, RightParen | RightBracket | Comma | Semicolon) => false,
        _ => left.span.end != right.span.start,
    }
}
