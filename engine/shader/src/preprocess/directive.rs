//! Tells the directives apart, and obeys `#version`, `#extension`, `#line` and `#error`.

use std::path::Path;

use super::piece::{Piece, Role};
use super::run::{Halt, Run, Step};
use super::{Behavior, DirectiveKind, Purpose};
use crate::extension::Extension;
use crate::report::MOST_ERRORS;
use crate::source::Span;
use crate::token::TokenKind;
use crate::{Profile, Version};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keyword {
    Define,
    Undef,
    If,
    Ifdef,
    Ifndef,
    Elif,
    Else,
    Endif,
    Include,
    Pragma,
    Version,
    Extension,
    Line,
    Error,
}

const KEYWORDS: [(Keyword, &str); 14] = [
    (Keyword::Define, "#define"),
    (Keyword::Undef, "#undef"),
    (Keyword::If, "#if"),
    (Keyword::Ifdef, "#ifdef"),
    (Keyword::Ifndef, "#ifndef"),
    (Keyword::Elif, "#elif"),
    (Keyword::Else, "#else"),
    (Keyword::Endif, "#endif"),
    (Keyword::Include, "#include"),
    (Keyword::Pragma, "#pragma"),
    (Keyword::Version, "#version"),
    (Keyword::Extension, "#extension"),
    (Keyword::Line, "#line"),
    (Keyword::Error, "#error"),
];

impl Keyword {
    pub fn spelling(self) -> &'static str {
        KEYWORDS[self as usize].1
    }
}

impl Run<'_> {
    /// Obeys the directive whose `#` has just been read.
    pub fn directive(&mut self, hash: Span) -> Step {
        self.lexer.in_directive = true;
        let name = self.lex();
        let span = hash.to(name.span);
        let keyword = self.keyword(name);
        let mut included = None;
        match keyword {
            Some(Keyword::Define) => self.define(false),
            Some(Keyword::Undef) => self.undefine(),
            Some(Keyword::Include) => included = self.include(span)?,
            Some(Keyword::Pragma) => included = self.pragma(span)?,
            Some(Keyword::Version) => self.version(span)?,
            Some(Keyword::Extension) => self.extension(span),
            Some(Keyword::Line) => self.line(span)?,
            Some(Keyword::Error) => self.error(span),
            Some(conditional) => self.conditional(conditional, span)?,
            None if name.role == Role::EndOfLine => {}
            None => self.report_unknown_directive(name),
        }
        let rest = self.skip_line();
        if self.purpose == Purpose::Print
            && matches!(keyword, Some(Keyword::Version | Keyword::Extension | Keyword::Pragma))
        {
            self.buffers.kept_lines.push((self.tokens.len(), hash.to(rest)));
        }
        self.lexer.in_directive = false;
        self.seen_directive = true;
        if let Some(text) = included {
            self.open_file(text);
        }
        Ok(())
    }

    pub fn keyword(&self, name: Piece) -> Option<Keyword> {
        let word = self.word(name).as_bytes();
        KEYWORDS.iter().find(|row| &row.1.as_bytes()[1..] == word).map(|row| row.0)
    }

    /// The spelling of an identifier; empty for anything else.
    pub fn word(&self, piece: Piece) -> &str {
        if piece.is_identifier() { self.names.text(piece.symbol) } else { "" }
    }

    pub fn expect_end_of_line(&mut self, directive: &str) {
        let next = self.lex();
        if next.role != Role::EndOfLine {
            let message = format!("unexpected {} at the end of `{directive}`", next.describe(self.names));
            self.reports.error(next.span, message).help("remove it, or make it a comment");
        }
    }

    #[cold]
    fn report_unknown_directive(&mut self, name: Piece) {
        if !name.is_identifier() {
            self.expected("the name of a directive", name);
            return;
        }
        let word = self.names.text(name.symbol);
        let similar = match word {
            "elseif" | "elsif" => Some("#elif"),
            "end" => Some("#endif"),
            "import" => Some("#include"),
            _ => one_slip_from(&format!("#{word}"), KEYWORDS.iter().map(|row| row.1)),
        };
        let report = self.spoil(name.span, format!("unknown directive `#{word}`"));
        if let Some(similar) = similar {
            report.help(format!("did you mean `{similar}`?"));
        }
    }

    fn version(&mut self, directive: Span) -> Step {
        if self.seen_directive || !self.tokens.is_empty() {
            self.reports
                .error(directive, "`#version` must come first, and only once")
                .note("only comments and blank lines may come before it");
            if self.version.is_some() {
                return Ok(());
            }
        }
        self.states_version = true;
        if self.options.forced_version.is_some() && !self.is_guest() {
            return Ok(());
        }
        let number = self.lex();
        let parsed = self.names.text(number.symbol).parse::<u16>().ok().filter(|_| number.kind == TokenKind::Number);
        let Some(value) = parsed else {
            self.expected("a version such as 460", number);
            return Err(Halt);
        };
        let word = self.lex();
        let profile = match self.word(word) {
            "es" => Profile::Es,
            "core" if value >= 150 => Profile::Core,
            "core" => return Err(self.halt(word.span, "versions before 150 have no profile")),
            "compatibility" => return Err(self.halt(word.span, "Vulkan has no compatibility profile")),
            _ if word.role == Role::EndOfLine => Profile::Core,
            _ => {
                self.expected("`core`, `es` or the end of the line", word);
                return Err(Halt);
            }
        };
        self.expect_end_of_line("#version");
        let is_toy = self.is_guest() && Version { number: value, profile } == Version::TOY;
        self.version = Version::new(value, profile).or(is_toy.then_some(Version::TOY));
        if self.version.is_none() {
            let suffix = if profile == Profile::Es { " es" } else { "" };
            self.reports
                .error(number.span, format!("Vulkan has no GLSL version `{value}{suffix}`"))
                .help("use 140, 150, 330, 400, 410, 420, 430, 440, 450, 460, `310 es` or `320 es`");
            return Err(Halt);
        }
        Ok(())
    }

    fn extension(&mut self, directive: Span) {
        let (name, colon, word) = (self.lex(), self.lex(), self.lex());
        if !name.is_identifier() {
            self.expected("an extension's name", name);
            return;
        }
        if colon.kind != TokenKind::Colon {
            self.expected("`:`", colon).help("write `#extension NAME : require`");
            return;
        }
        let behavior = match self.word(word) {
            "require" | "enable" => Behavior::Enable,
            "warn" => Behavior::Warn,
            "disable" => Behavior::Disable,
            _ => {
                self.expected("`require`, `enable`, `warn` or `disable`", word);
                return;
            }
        };
        self.expect_end_of_line("#extension");
        let spelling = self.names.text(name.symbol);
        let extension = Extension::from_name(spelling);
        if spelling == "all" && behavior == Behavior::Enable {
            self.reports.error(word.span, "`#extension all` takes only `warn` or `disable`");
        } else if spelling == "all" || extension.is_some() {
            self.push_directive(directive.to(word.span), DirectiveKind::Extension(extension, behavior));
        } else if self.word(word) == "require" || self.reports.list.len() < MOST_ERRORS {
            let message = format!("the extension `{spelling}` is not supported");
            let similar = one_slip_from(spelling, Extension::ALL.iter().map(|known| known.name()));
            let required = self.word(word) == "require";
            let report =
                if required { self.spoil(name.span, message) } else { self.reports.warning(name.span, message) };
            if let Some(similar) = similar {
                report.help(format!("did you mean `{similar}`?"));
            }
        }
    }

    fn line(&mut self, directive: Span) -> Step {
        let mut expression = self.expand_line()?;
        let Some(line) = expression.evaluate(self) else { return Ok(()) };
        let mut name = None;
        match expression.peek(self) {
            piece if piece.kind == TokenKind::String => name = Some(expression.take(self).symbol),
            piece if piece.role == Role::EndOfLine => {}
            _ => match expression.evaluate(self) {
                Some(number) => self.source_number = number.max(0),
                None => return Ok(()),
            },
        }
        let end = expression.peek(self);
        if end.role != Role::EndOfLine {
            self.expected("the end of the line", end);
        } else if line < 0 {
            self.reports.error(directive.to(end.span), "a line number cannot be negative");
        } else {
            // Before GLSL 3.30 the number is that of the directive's own line.
            let is_old = self.version.is_some_and(|version| !version.is_es() && version.number < 330) && name.is_none();
            let name = name.map(|name| self.names.text(name).replace("\\\\", "\\"));
            let line = line.cast_unsigned() + u32::from(is_old);
            self.sources.add_line_mark(end.span.start + 1, line, name.as_deref().map(Path::new));
        }
        Ok(())
    }

    fn error(&mut self, directive: Span) {
        let rest = self.skip_line();
        let text = self.sources.buffer()[rest.range()].replace("\\\n", "");
        let message = ["#error"].into_iter().chain(text.split_whitespace()).collect::<Vec<_>>().join(" ");
        self.spoil(directive.to(rest), message);
    }
}

/// The known word from which `word` differs only in letter case and by one slip of the hand.
pub(super) fn one_slip_from(word: &str, mut known: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let is_close = |known: &str| strsim::osa_distance(&word.to_lowercase(), &known.to_lowercase()) <= 1;
    known.find(|known| known.len().abs_diff(word.len()) <= 1 && is_close(known))
}
