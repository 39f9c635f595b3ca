//! The preprocessor's own tokens.

use crate::names::{Names, Symbol};
use crate::source::Span;
use crate::token::{Token, TokenKind};

/// A token, or something that only the preprocessor sees.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    /// [`TokenKind::End`] unless the role is `Token` or `Painted`.
    pub kind: TokenKind,
    pub role: Role,
    /// Whether white space comes before it. It matters only to `#` and when a macro is defined again.
    pub spaced: bool,
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Token,
    /// A macro's name met inside its own expansion. It never expands.
    Painted,
    /// The `#` that starts a directive.
    Directive,
    Hash,
    Paste,
    /// A character that GLSL has no use for, or a string with no end.
    Stray,
    /// A parameter in a macro's body.
    Parameter(u8),
    /// Follows the expansion of the macro in `symbol`.
    EndOfMacro,
    /// Follows an argument that is being expanded.
    EndOfArgument,
    EndOfLine,
    EndOfFile,
}

impl Piece {
    pub fn marker(role: Role, span: Span) -> Piece {
        Piece { kind: TokenKind::End, role, spaced: false, symbol: Symbol::EMPTY, span }
    }

    pub fn token(self) -> Token {
        Token { kind: self.kind, symbol: self.symbol, span: self.span }
    }

    /// The same piece at a higher address.
    pub fn moved(self, shift: u32) -> Piece {
        Piece { span: Span { start: self.span.start + shift, end: self.span.end + shift }, ..self }
    }

    pub fn is_identifier(self) -> bool {
        self.kind == TokenKind::Identifier
    }

    /// Whether a macro's arguments cannot reach past it.
    pub fn is_boundary(self) -> bool {
        matches!(self.role, Role::Directive | Role::EndOfArgument | Role::EndOfLine | Role::EndOfFile)
    }

    pub fn spell(self, names: &Names, text: &mut String) {
        match self.role {
            Role::Directive | Role::Hash => text.push('#'),
            Role::Paste => text.push_str("##"),
            _ => spell(self.token(), names, text),
        }
    }

    /// How messages refer to it.
    pub fn describe(self, names: &Names) -> String {
        let mut text = String::new();
        self.spell(names, &mut text);
        if text.is_empty() { "the end of the line".into() } else { format!("`{text}`") }
    }
}

pub(crate) fn spell(token: Token, names: &Names, text: &mut String) {
    match token.kind {
        TokenKind::String => text.extend(["\"", names.text(token.symbol), "\""]),
        TokenKind::Identifier | TokenKind::Number | TokenKind::End => text.push_str(names.text(token.symbol)),
        kind => text.extend(OPERATORS.iter().find(|row| row.1 == kind).map(|row| row.0)),
    }
}

pub(super) const OPERATORS: [(&str, TokenKind); 45] = {
    use TokenKind::*;
    [
        ("(", LeftParen),
        (")", RightParen),
        (",", Comma),
        (";", Semicolon),
        (".", Dot),
        ("=", Equal),
        ("[", LeftBracket),
        ("]", RightBracket),
        ("{", LeftBrace),
        ("}", RightBrace),
        (":", Colon),
        ("?", Question),
        ("+", Plus),
        ("-", Minus),
        ("*", Star),
        ("/", Slash),
        ("%", Percent),
        ("!", Bang),
        ("~", Tilde),
        ("&", Ampersand),
        ("|", Bar),
        ("^", Caret),
        ("<", Less),
        (">", Greater),
        ("<=", LessEqual),
        (">=", GreaterEqual),
        ("==", EqualEqual),
        ("!=", BangEqual),
        ("&&", AmpersandAmpersand),
        ("||", BarBar),
        ("^^", CaretCaret),
        ("<<", ShiftLeft),
        (">>", ShiftRight),
        ("++", PlusPlus),
        ("--", MinusMinus),
        ("+=", PlusEqual),
        ("-=", MinusEqual),
        ("*=", StarEqual),
        ("/=", SlashEqual),
        ("%=", PercentEqual),
        ("&=", AmpersandEqual),
        ("|=", BarEqual),
        ("^=", CaretEqual),
        ("<<=", ShiftLeftEqual),
        (">>=", ShiftRightEqual),
    ]
};
