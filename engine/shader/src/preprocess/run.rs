//! The state of one run, and its main loop.

use super::conditional::Conditional;
use super::expand::Argument;
use super::files::OpenFile;
use super::guest::Pragmas;
use super::lexer::Lexer;
use super::limits::MOST_TOKENS;
use super::macros::Macros;
use super::piece::{Piece, Role};
use super::{Directive, DirectiveKind, Input, Purpose, Unit};
use crate::names::Names;
use crate::report::{MOST_ERRORS, Report, Reports};
use crate::source::{SourceMap, Span};
use crate::token::Token;
use crate::{Includer, Options, Profile, Source, Stage, Version};

/// The run cannot go on. The error has been reported.
pub(super) struct Halt;
pub(super) type Step<T = ()> = Result<T, Halt>;

#[derive(Default)]
pub(super) struct Buffers {
    pub macros: Macros,
    /// What macros have produced and is yet to be read, last piece first.
    pub pending: Vec<Piece>,
    /// A stack of macro arguments and `#if` expressions.
    pub scratch: Vec<Piece>,
    pub arguments: Vec<Argument>,
    pub conditionals: Vec<Conditional>,
    /// The files that wait for an `#include` to end.
    pub open_files: Vec<OpenFile>,
    /// The texts that hold `#pragma once`.
    pub included_once: Vec<Span>,
    /// For printing: the directives to keep, each with the index of the token after it.
    pub kept_lines: Vec<(usize, Span)>,
    pub spelling: String,
}

pub(super) struct Run<'a> {
    pub source: Source<'a>,
    pub options: &'a Options,
    pub includer: &'a mut dyn Includer,
    pub names: &'a mut Names,
    pub sources: &'a mut SourceMap,
    pub reports: &'a mut Reports,
    pub purpose: Purpose,
    pub buffers: &'a mut Buffers,
    pub lexer: Lexer,
    pub tokens: Vec<Token>,
    pub directives: Vec<Directive>,
    pub pragmas: Pragmas,
    pub version: Option<Version>,
    pub states_version: bool,
    pub stage: Option<Stage>,
    /// Whether the caller gave the stage, which a pragma then cannot change.
    pub stage_is_fixed: bool,
    /// The first `#pragma shader_stage`.
    pub stage_pragma: Option<(Stage, Span)>,
    pub seen_directive: bool,
    /// The value of `__FILE__`.
    pub source_number: i32,
    pub includes: usize,
    pub macro_tokens: usize,
    pub nesting: usize,
    /// An error has left the tokens unfit to parse.
    pub spoiled: bool,
}

/// Stands in until `#version` is read.
pub(super) const USUAL_VERSION: Version = Version { number: 450, profile: Profile::Core };

impl<'a> Run<'a> {
    pub fn new<'input: 'a>(
        input: Input<'input>,
        source: Source<'a>,
        purpose: Purpose,
        buffers: &'a mut Buffers,
        (mut tokens, mut directives): (Vec<Token>, Vec<Directive>),
    ) -> Self {
        let Input { options, includer, names, sources, reports } = input;
        tokens.clear();
        directives.clear();
        buffers.clear();
        let (version, fixed_stage) = match purpose {
            Purpose::Guest { version, stage, .. } => (Some(version), Some(stage)),
            Purpose::Module => (options.forced_version.or(Some(Version::LATEST)), None),
            Purpose::Compile | Purpose::Print => (options.forced_version, source.stage),
        };
        Run {
            source,
            options,
            includer,
            names,
            sources,
            reports,
            purpose,
            buffers,
            lexer: Lexer::default(),
            tokens,
            directives,
            pragmas: Pragmas::default(),
            version,
            states_version: false,
            stage: fixed_stage.or_else(|| Stage::from_path(source.name).filter(|_| purpose != Purpose::Module)),
            stage_is_fixed: fixed_stage.is_some() || purpose == Purpose::Module,
            stage_pragma: None,
            seen_directive: false,
            source_number: 0,
            includes: 0,
            macro_tokens: 0,
            nesting: 0,
            spoiled: false,
        }
    }

    pub fn finish(mut self) -> Option<Unit> {
        let parent = if let Purpose::Guest { parent, .. } = self.purpose { parent } else { Span::NONE };
        let text = self.add_file(self.source.name, self.source.text, parent).ok()?;
        self.apply_options().ok()?;
        self.lexer = Lexer::new(text);
        self.read_all().ok()?;
        // Errors about a missing end point just past the last token, not at whatever blank lines follow it.
        let last = self.tokens.last().map(|token| token.span.end).filter(|end| (text.start..text.end).contains(end));
        let end = last.unwrap_or(text.end);
        self.tokens.push(Piece::marker(Role::EndOfFile, Span { start: end, end }).token());
        if self.purpose == Purpose::Compile {
            self.require_version_and_stage(text);
        }
        // A module is checked as a fragment shader, the stage that allows the most.
        let (version, stage) = (self.version.unwrap_or(USUAL_VERSION), self.stage.unwrap_or(Stage::Fragment));
        let Run { tokens, directives, states_version, pragmas, spoiled, .. } = self;
        (!spoiled).then_some(Unit { tokens, directives, version, states_version, stage, pragmas })
    }

    pub fn is_guest(&self) -> bool {
        matches!(self.purpose, Purpose::Guest { .. })
    }

    fn require_version_and_stage(&mut self, text: Span) {
        if self.version.is_none() {
            self.spoil(Span { start: text.start, end: text.start }, "the shader has no `#version`")
                .help("start it with `#version 460`");
        }
        if self.stage.is_none() {
            self.spoil(Span::NONE, "cannot tell which stage this shader is for").help(
                "name the file `.vert`, `.frag`, `.comp` or the like, write `#pragma shader_stage(fragment)` in it, \
                 or pass `-fshader-stage=fragment`",
            );
        }
    }

    fn read_all(&mut self) -> Step {
        loop {
            let piece = match self.copy_pending_tokens() {
                Some(piece) => piece,
                None => self.copy_plain_tokens(),
            };
            match piece.role {
                Role::Token | Role::Painted => {
                    if let Some(piece) = self.expand(piece)? {
                        if self.tokens.len() >= MOST_TOKENS {
                            return Err(self.halt(piece.span, format!("the shader has more than {MOST_TOKENS} tokens")));
                        }
                        self.tokens.push(piece.token());
                    }
                    continue;
                }
                Role::Directive => self.directive(piece.span)?,
                Role::EndOfFile if self.close_file() => {}
                Role::EndOfFile => return Ok(()),
                _ => self.report_stray(piece),
            }
            self.check_error_count()?;
        }
    }

    /// Copies what macros have produced to the output, and returns the first piece that needs more than that.
    #[inline]
    fn copy_pending_tokens(&mut self) -> Option<Piece> {
        let Buffers { pending, macros, .. } = &mut *self.buffers;
        loop {
            let piece = pending.pop()?;
            if piece.role == Role::EndOfMacro {
                macros.leave(piece.symbol);
            } else if piece.role != Role::Token
                || macros.may_expand(piece.symbol, self.names)
                || self.tokens.len() >= MOST_TOKENS
            {
                return Some(piece);
            } else {
                self.tokens.push(piece.token());
            }
        }
    }

    /// Copies tokens from the file to the output, and returns the first piece that needs more than that.
    #[inline(never)]
    fn copy_plain_tokens(&mut self) -> Piece {
        let (source, names, macros) = (self.sources.buffer(), &mut *self.names, &mut self.buffers.macros);
        let mut lexer = self.lexer;
        loop {
            let piece = lexer.next_inline(source, names);
            if piece.role != Role::Token || macros.may_expand(piece.symbol, names) || self.tokens.len() >= MOST_TOKENS {
                self.lexer = lexer;
                return piece;
            }
            self.tokens.push(piece.token());
        }
    }

    /// The next piece of the file, with no macro expanded.
    pub fn lex(&mut self) -> Piece {
        self.lexer.next(self.sources.buffer(), self.names)
    }

    pub fn skip_line(&mut self) -> Span {
        self.lexer.skip_line(self.sources.buffer().as_bytes())
    }

    pub fn push_directive(&mut self, span: Span, kind: DirectiveKind) {
        self.directives.push(Directive { position: self.tokens.len() as u32, span, kind });
    }

    pub fn check_error_count(&self) -> Step {
        if self.reports.error_count() >= MOST_ERRORS { Err(Halt) } else { Ok(()) }
    }

    /// Reports an error after which preprocessing can go on, but parsing cannot.
    #[cold]
    pub fn spoil(&mut self, span: Span, message: impl Into<String>) -> &mut Report {
        self.spoiled = true;
        self.reports.error(span, message)
    }

    #[cold]
    pub fn halt(&mut self, span: Span, message: impl Into<String>) -> Halt {
        self.reports.error(span, message);
        Halt
    }

    #[cold]
    pub fn expected(&mut self, wanted: &str, found: Piece) -> &mut Report {
        self.reports.error(found.span, format!("expected {wanted}, found {}", found.describe(self.names)))
    }

    #[cold]
    fn report_stray(&mut self, piece: Piece) {
        let first = self.names.text(piece.symbol).chars().next().unwrap_or('#');
        let help = match first {
            '"' => {
                self.spoil(piece.span, "this string has no closing quote");
                return;
            }
            '#' => "a directive must be the first thing on its line",
            '\\' => "a backslash joins two lines only if nothing follows it, not even a space",
            '\'' => "GLSL has no character literals",
            '\u{A0}' | '\u{2000}'..='\u{200B}' | '\u{3000}' | '\u{FEFF}' => "it looks like a space, but is not one",
            '\u{2010}'..='\u{2015}' | '\u{2212}' => "it looks like `-`, but is not",
            char::REPLACEMENT_CHARACTER => "these bytes are not UTF-8, and outside comments GLSL is written in ASCII",
            _ if first.is_ascii() => "remove it",
            _ => "outside comments, GLSL is written in ASCII",
        };
        let shown = if first.is_ascii_graphic() || first.is_alphanumeric() {
            format!("`{first}`")
        } else {
            format!("U+{:04X}", u32::from(first))
        };
        // What stood here may have been meant as an operator or as part of a name.
        self.spoil(piece.span, format!("unexpected character {shown}")).help(help);
    }
}

impl Buffers {
    fn clear(&mut self) {
        self.macros.clear();
        self.pending.clear();
        self.scratch.clear();
        self.arguments.clear();
        self.conditionals.clear();
        self.open_files.clear();
        self.included_once.clear();
        self.kept_lines.clear();
    }
}
