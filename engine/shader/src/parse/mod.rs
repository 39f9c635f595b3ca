//! The parser. GLSL declares before it uses, so there is no syntax tree: each construct goes straight to the checker.

mod declaration;
mod expression;
mod number;
mod statement;
mod words;

pub(crate) use words::{Word, builtin_type_names};

use crate::check::Checker;
use crate::limits;
use crate::names::Symbol;
use crate::preprocess::{Directive, DirectiveKind, Unit};
use crate::report::MOST_ERRORS;
use crate::source::Span;
use crate::token::{Token, TokenKind};
use crate::tree::StatementId;
use words::Keyword;

/// Vectors that outlive a parse.
#[derive(Default)]
pub(crate) struct Memory {
    words: Vec<Word>,
    /// The statements of the blocks that are open.
    statements: Vec<StatementId>,
}

/// Parses and checks a unit.
pub(crate) use words::is_reserved;

pub(crate) fn parse(unit: &Unit, checker: &mut Checker<'_>, memory: &mut Memory) {
    memory.words.clear();
    memory.words.resize(checker.names.len(), Word::Unclassified);
    memory.statements.clear();
    let (tokens, directives) = (&unit.tokens, &unit.directives);
    let mut parser = Parser {
        tokens,
        directives,
        position: 0,
        nesting: 0,
        last_error: None,
        brace_is_missing: false,
        checker,
        memory,
    };
    loop {
        parser.apply_directives();
        if parser.at(TokenKind::End) || parser.must_stop() {
            break;
        }
        let (start, state) = (parser.position, parser.checker.state());
        if parser.external_declaration().is_err() {
            parser.checker.restore(state);
            parser.nesting = 0;
            parser.recover(start);
            while parser.eat(TokenKind::RightBrace) {}
        }
    }
}

struct Parser<'a, 'b> {
    tokens: &'a [Token],
    /// Those not yet applied.
    directives: &'a [Directive],
    position: usize,
    nesting: u32,
    /// Where the last syntax error was, so that one token gets one message.
    last_error: Option<usize>,
    /// Whether a missing `}` has been reported, which need not be said again at the end of the file.
    brace_is_missing: bool,
    checker: &'a mut Checker<'b>,
    memory: &'a mut Memory,
}

/// A syntax error has been reported; unwind to the enclosing statement or declaration.
struct Stop;
type Parsed<T> = Result<T, Stop>;

impl Parser<'_, '_> {
    #[inline]
    fn peek(&self) -> Token {
        self.tokens[self.position]
    }

    fn peek_at(&self, ahead: usize) -> Token {
        self.tokens[(self.position + ahead).min(self.tokens.len() - 1)]
    }

    #[inline]
    fn at(&self, kind: TokenKind) -> bool {
        self.peek().kind == kind
    }

    #[inline]
    fn advance(&mut self) -> Token {
        let token = self.peek();
        self.position += usize::from(token.kind != TokenKind::End);
        token
    }

    #[inline]
    fn eat(&mut self, kind: TokenKind) -> bool {
        let found = self.at(kind);
        // Not `+= usize::from(found)`: rustc 1.95 drops that addition when the caller branches on the result.
        if found {
            self.position += 1;
        }
        found
    }

    /// From `start` to the last token taken.
    #[inline]
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.position.saturating_sub(1)].span)
    }

    #[inline]
    fn expect(&mut self, kind: TokenKind, wanted: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.unexpected(wanted)) }
    }

    /// Takes a closing bracket, or points at the one that it should have matched.
    #[inline]
    fn close(&mut self, kind: TokenKind, wanted: &str, opened: Span) -> Parsed<()> {
        if self.eat(kind) {
            return Ok(());
        }
        if self.brace_is_missing && self.at(TokenKind::End) {
            return Err(Stop);
        }
        let reports = self.checker.reports.list.len();
        let stop = self.unexpected(wanted);
        if let Some(report) = self.checker.reports.list.get_mut(reports) {
            report.related(opened, "opened here");
        }
        Err(stop)
    }

    /// A semicolon that is missing at the end of a line is reported there, and parsing goes on as if it stood.
    fn semicolon(&mut self) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        let (last, next) = (self.tokens[self.position.saturating_sub(1)].span, self.peek());
        let line = |span| self.checker.sources.position(span).line;
        if next.kind == TokenKind::RightBrace || next.kind == TokenKind::Identifier && line(last) != line(next.span) {
            self.checker.reports.error(last, "expected `;` after this");
            return Ok(());
        }
        Err(self.unexpected("`;`"))
    }

    #[cold]
    fn unexpected(&mut self, wanted: &str) -> Stop {
        let token = self.peek();
        if self.last_error.replace(self.position) != Some(self.position) && !self.must_stop() {
            let found = match token.kind {
                TokenKind::End => "the end of the file".into(),
                _ => {
                    let mut text = String::new();
                    crate::preprocess::piece::spell(token, self.checker.names, &mut text);
                    format!("`{text}`")
                }
            };
            self.checker.reports.error(token.span, format!("expected {wanted}, found {found}"));
        }
        Stop
    }

    fn must_stop(&self) -> bool {
        self.checker.abandoned.is_some() || self.checker.reports.error_count() >= MOST_ERRORS
    }

    /// Skips the rest of the statement or declaration that began at `start`.
    fn recover(&mut self, start: usize) {
        let mut braces = self.tokens[start..self.position].iter().fold(0u32, |open, token| match token.kind {
            TokenKind::LeftBrace => open + 1,
            TokenKind::RightBrace => open.saturating_sub(1),
            _ => open,
        });
        // The semicolons in the head of a `for` do not end it.
        let mut in_head = self.word_of(self.tokens[start]) == Word::Keyword(Keyword::For);
        loop {
            match self.peek().kind {
                TokenKind::End => return,
                TokenKind::RightBrace if braces == 0 => return,
                TokenKind::RightParen => in_head &= self.peek_at(1).kind == TokenKind::Semicolon,
                TokenKind::LeftBrace => braces += 1,
                TokenKind::RightBrace => braces -= 1,
                _ => {}
            }
            let ended = match self.advance().kind {
                TokenKind::Semicolon => !in_head,
                TokenKind::RightBrace => true,
                _ => false,
            };
            if ended && braces == 0 && self.word() != Word::Keyword(Keyword::Else) {
                return;
            }
        }
    }

    /// Runs `parse` one level deeper, if the stack allows.
    #[inline]
    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting >= self.checker.depth.nesting {
            let message = format!("this is nested more than {} deep", limits::NESTING);
            self.checker.too_deep(self.peek().span, message);
            return Err(Stop);
        }
        self.nesting += 1;
        let result = parse(self);
        self.nesting -= 1;
        result
    }

    #[inline]
    fn apply_directives(&mut self) {
        while let [directive, rest @ ..] = self.directives
            && directive.position as usize <= self.position
        {
            self.directives = rest;
            self.checker.directive(directive);
            if matches!(directive.kind, DirectiveKind::Extension(..)) {
                self.memory.words.fill(Word::Unclassified);
            }
        }
    }

    #[inline]
    fn word(&mut self) -> Word {
        self.word_of(self.peek())
    }

    /// [`Word::Other`] unless the token is an identifier.
    #[inline]
    fn word_of(&mut self, token: Token) -> Word {
        if token.kind != TokenKind::Identifier {
            return Word::Other;
        }
        let word = &mut self.memory.words[token.symbol.index()];
        if *word == Word::Unclassified {
            *word = words::classify(token.symbol, self.checker);
        }
        *word
    }

    fn eat_keyword(&mut self, keyword: Keyword) -> bool {
        let found = self.word() == Word::Keyword(keyword);
        if found {
            self.position += 1;
        }
        found
    }

    /// A name being declared.
    fn name(&mut self) -> Parsed<(Symbol, Span)> {
        let token = self.peek();
        match self.word() {
            Word::Name => {}
            Word::Reserved => {
                let message = format!("`{}` is a reserved word", self.checker.names.text(token.symbol));
                self.checker.reports.error(token.span, message).help("choose another name");
                self.memory.words[token.symbol.index()] = Word::Name;
            }
            _ => return Err(self.unexpected("a name")),
        }
        self.advance();
        Ok((token.symbol, token.span))
    }
}
