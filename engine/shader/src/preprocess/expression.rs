//! The integer expressions of `#if`, `#elif` and `#line`. They are 32 bits wide and wrap, as in glslang.

use super::limits::MOST_NESTING;
use super::piece::{Piece, Role};
use super::run::{Run, Step};
use crate::token::TokenKind;

impl Run<'_> {
    /// Puts the rest of the directive on the scratch stack, its macros expanded, with the end of the line last.
    pub fn expand_line(&mut self) -> Step<Expression> {
        self.buffers.scratch.clear();
        let mut faulty = false;
        let errors = self.reports.error_count();
        loop {
            let piece = self.next_expanded()?;
            if piece.is_identifier() && !faulty && self.names.text(piece.symbol) == "defined" {
                let value = self.defined_operand();
                faulty = value.is_none();
                let symbol = self.names.intern(if value == Some(true) { "1" } else { "0" });
                self.buffers.scratch.push(Piece { kind: TokenKind::Number, symbol, ..piece });
                continue;
            }
            self.buffers.scratch.push(piece);
            if piece.role == Role::EndOfLine {
                return Ok(Expression { next: 0, depth: 0, faulty: self.reports.error_count() > errors });
            }
        }
    }

    fn defined_operand(&mut self) -> Option<bool> {
        let mut name = self.next_unexpanded();
        let parenthesized = name.kind == TokenKind::LeftParen;
        if parenthesized {
            name = self.next_unexpanded();
        }
        if !name.is_identifier() {
            self.expected("a macro's name after `defined`", name);
            return None;
        }
        if parenthesized {
            let close = self.next_unexpanded();
            if close.kind != TokenKind::RightParen {
                self.expected("`)`", close);
                return None;
            }
        }
        Some(self.is_defined(name.symbol))
    }

    /// The value of the rest of the line, or `None` after an error.
    pub fn condition(&mut self) -> Step<Option<bool>> {
        let mut expression = self.expand_line()?;
        let Some(value) = expression.evaluate(self) else { return Ok(None) };
        let rest = expression.peek(self);
        if rest.role != Role::EndOfLine {
            let report = self.expected("an operator or the end of the line", rest);
            match rest.kind {
                TokenKind::Question => report.note("GLSL's preprocessor has no `?:`"),
                TokenKind::Equal => report.help("compare with `==`"),
                _ => report,
            };
            return Ok(None);
        }
        Ok(Some(value != 0))
    }
}

/// A place in an expanded line.
pub(super) struct Expression {
    next: usize,
    depth: usize,
    faulty: bool,
}

impl Expression {
    pub fn evaluate(&mut self, run: &mut Run<'_>) -> Option<i32> {
        if self.faulty { None } else { self.binary(run, 0, true) }
    }

    pub fn peek(&self, run: &Run<'_>) -> Piece {
        run.buffers.scratch[self.next]
    }

    pub fn take(&mut self, run: &Run<'_>) -> Piece {
        let piece = self.peek(run);
        if piece.role != Role::EndOfLine {
            self.next += 1;
        }
        piece
    }

    /// `live` is false in an operand that `&&` or `||` leaves out, where only the syntax counts.
    fn binary(&mut self, run: &mut Run<'_>, weakest: u8, live: bool) -> Option<i32> {
        let mut left = self.unary(run, live)?;
        while let Some(strength) = strength(self.peek(run).kind).filter(|&strength| strength >= weakest) {
            let operator = self.take(run);
            let decided = match operator.kind {
                TokenKind::AmpersandAmpersand => left == 0,
                TokenKind::BarBar => left != 0,
                _ => false,
            };
            let right = self.nested(run, |this, run| this.binary(run, strength + 1, live && !decided))?;
            left = match apply(operator.kind, left, right) {
                Some(value) => value,
                None if !live => 0,
                None => {
                    run.reports.error(operator.span, "division by zero in a directive");
                    return None;
                }
            };
        }
        Some(left)
    }

    fn unary(&mut self, run: &mut Run<'_>, live: bool) -> Option<i32> {
        let piece = self.take(run);
        let operation: fn(i32) -> i32 = match piece.kind {
            TokenKind::Number => return integer(run, piece),
            TokenKind::Identifier => return undefined_name(run, piece, live),
            TokenKind::LeftParen => {
                let value = self.nested(run, |this, run| this.binary(run, 0, live))?;
                let close = self.take(run);
                if close.kind != TokenKind::RightParen {
                    run.expected("`)`", close).related(piece.span, "to close this");
                    return None;
                }
                return Some(value);
            }
            TokenKind::Plus => |value| value,
            TokenKind::Minus => i32::wrapping_neg,
            TokenKind::Tilde => |value| !value,
            TokenKind::Bang => |value| i32::from(value == 0),
            _ => {
                run.expected("an integer expression", piece);
                return None;
            }
        };
        self.nested(run, |this, run| this.unary(run, live)).map(operation)
    }

    fn nested(&mut self, run: &mut Run<'_>, read: impl FnOnce(&mut Self, &mut Run<'_>) -> Option<i32>) -> Option<i32> {
        if self.depth == MOST_NESTING {
            run.reports.error(self.peek(run).span, format!("the expression is nested more than {MOST_NESTING} deep"));
            return None;
        }
        self.depth += 1;
        let value = read(self, run);
        self.depth -= 1;
        value
    }
}

fn undefined_name(run: &mut Run<'_>, name: Piece, live: bool) -> Option<i32> {
    if live && run.version.is_some_and(|version| version.is_es()) {
        let spelling = run.names.text(name.symbol);
        run.reports
            .error(name.span, format!("`{spelling}` is not a macro, which GLSL ES does not allow in a directive"))
            .help(format!("test `defined({spelling})` first"));
        return None;
    }
    Some(0)
}

fn integer(run: &mut Run<'_>, number: Piece) -> Option<i32> {
    let spelling = run.names.text(number.symbol);
    let digits = spelling.strip_suffix(['u', 'U']).unwrap_or(spelling);
    let parsed = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => u32::from_str_radix(&digits[2..], 16),
        [b'0', ..] => u32::from_str_radix(digits, 8),
        _ => digits.parse(),
    };
    if parsed.is_err() {
        run.reports
            .error(number.span, format!("`{spelling}` is not a 32-bit integer"))
            .note("the preprocessor computes only with integers");
    }
    parsed.ok().map(u32::cast_signed)
}

fn strength(operator: TokenKind) -> Option<u8> {
    use TokenKind::*;
    Some(match operator {
        BarBar => 0,
        AmpersandAmpersand => 1,
        Bar => 2,
        Caret => 3,
        Ampersand => 4,
        EqualEqual | BangEqual => 5,
        Less | Greater | LessEqual | GreaterEqual => 6,
        ShiftLeft | ShiftRight => 7,
        Plus | Minus => 8,
        Star | Slash | Percent => 9,
        _ => return None,
    })
}

/// `None` for a division by zero.
fn apply(operator: TokenKind, left: i32, right: i32) -> Option<i32> {
    use TokenKind::*;
    Some(match operator {
        BarBar => (left != 0 || right != 0).into(),
        AmpersandAmpersand => (left != 0 && right != 0).into(),
        Bar => left | right,
        Caret => left ^ right,
        Ampersand => left & right,
        EqualEqual => (left == right).into(),
        BangEqual => (left != right).into(),
        Less => (left < right).into(),
        Greater => (left > right).into(),
        LessEqual => (left <= right).into(),
        GreaterEqual => (left >= right).into(),
        ShiftLeft => left.wrapping_shl(right.cast_unsigned()),
        ShiftRight => left.wrapping_shr(right.cast_unsigned()),
        Plus => left.wrapping_add(right),
        Minus => left.wrapping_sub(right),
        Star => left.wrapping_mul(right),
        Slash if right != 0 => left.wrapping_div(right),
        Percent if right != 0 => left.wrapping_rem(right),
        _ => return None,
    })
}
