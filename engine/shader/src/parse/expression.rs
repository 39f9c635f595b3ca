//! Expressions, by precedence climbing.

use smallvec::SmallVec;

use super::{Keyword, Parsed, Parser, Word, number, words};
use crate::check::{BinaryOperator, UnaryOperator};
use crate::ir::{Flags, Type};
use crate::source::Span;
use crate::token::TokenKind;
use crate::tree::NodeId;

type Arguments = SmallVec<[NodeId; 8]>;

impl Parser<'_, '_> {
    pub(super) fn expression(&mut self) -> Parsed<NodeId> {
        let start = self.peek().span;
        let first = self.assignment()?;
        if !self.at(TokenKind::Comma) {
            return Ok(first);
        }
        let mut parts = Arguments::from_slice(&[first]);
        while self.eat(TokenKind::Comma) {
            parts.push(self.assignment()?);
        }
        Ok(self.checker.comma(&parts, self.since(start)))
    }

    pub(super) fn assignment(&mut self) -> Parsed<NodeId> {
        self.nested(|parser| {
            let start = parser.peek().span;
            let target = parser.conditional()?;
            let operator = match parser.peek().kind {
                TokenKind::Equal => None,
                TokenKind::PlusEqual => Some(BinaryOperator::Add),
                TokenKind::MinusEqual => Some(BinaryOperator::Subtract),
                TokenKind::StarEqual => Some(BinaryOperator::Multiply),
                TokenKind::SlashEqual => Some(BinaryOperator::Divide),
                TokenKind::PercentEqual => Some(BinaryOperator::Remainder),
                TokenKind::AmpersandEqual => Some(BinaryOperator::BitAnd),
                TokenKind::BarEqual => Some(BinaryOperator::BitOr),
                TokenKind::CaretEqual => Some(BinaryOperator::BitXor),
                TokenKind::ShiftLeftEqual => Some(BinaryOperator::ShiftLeft),
                TokenKind::ShiftRightEqual => Some(BinaryOperator::ShiftRight),
                _ => return Ok(target),
            };
            parser.advance();
            let value = parser.assignment()?;
            Ok(parser.checker.assignment(target, operator, value, parser.since(start)))
        })
    }

    pub(super) fn conditional(&mut self) -> Parsed<NodeId> {
        let start = self.peek().span;
        let condition = self.binary(0)?;
        if !self.eat(TokenKind::Question) {
            return Ok(condition);
        }
        let region = self.checker.begin_region();
        let first = self.expression()?;
        self.expect(TokenKind::Colon, "`:`")?;
        let second = self.assignment()?;
        Ok(self.checker.conditional(condition, [first, second], region, self.since(start)))
    }

    /// Takes the operators that bind tighter than `floor`.
    fn binary(&mut self, floor: u8) -> Parsed<NodeId> {
        let start = self.peek().span;
        let mut left = self.unary()?;
        while let Some((operator, precedence)) = binary_operator(self.peek().kind).filter(|found| found.1 > floor) {
            self.advance();
            let region = self.checker.begin_region();
            let right = self.nested(|parser| parser.binary(precedence))?;
            left = match operator {
                BinaryOperator::And | BinaryOperator::Or => {
                    self.checker.short_circuit(operator, left, right, region, self.since(start))
                }
                _ => self.checker.binary(operator, left, right, self.since(start)),
            };
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<NodeId> {
        let start = self.peek().span;
        let operator = match self.peek().kind {
            TokenKind::Plus => UnaryOperator::Plus,
            TokenKind::Minus => UnaryOperator::Negate,
            TokenKind::Bang => UnaryOperator::Not,
            TokenKind::Tilde => UnaryOperator::Complement,
            TokenKind::PlusPlus => UnaryOperator::Step { by: BinaryOperator::Add, postfix: false },
            TokenKind::MinusMinus => UnaryOperator::Step { by: BinaryOperator::Subtract, postfix: false },
            _ => return self.postfix(),
        };
        self.advance();
        let operand = self.nested(Self::unary)?;
        Ok(self.checker.unary(operator, operand, self.since(start)))
    }

    fn postfix(&mut self) -> Parsed<NodeId> {
        let start = self.peek().span;
        let mut node = self.primary()?;
        loop {
            let token = self.peek();
            node = match token.kind {
                TokenKind::Dot => {
                    self.advance();
                    let field = self.peek();
                    self.expect(TokenKind::Identifier, "a member's name or a swizzle")?;
                    if self.eat(TokenKind::LeftParen) {
                        self.expect(TokenKind::RightParen, "`)`")?;
                        self.checker.method(node, field.symbol, self.since(start))
                    } else {
                        self.checker.field(node, field.symbol, field.span, self.since(start))
                    }
                }
                TokenKind::LeftBracket => {
                    self.advance();
                    let index = self.expression()?;
                    self.close(TokenKind::RightBracket, "`]`", token.span)?;
                    self.checker.index(node, index, self.since(start))
                }
                TokenKind::PlusPlus | TokenKind::MinusMinus => {
                    self.advance();
                    let by =
                        if token.kind == TokenKind::PlusPlus { BinaryOperator::Add } else { BinaryOperator::Subtract };
                    self.checker.unary(UnaryOperator::Step { by, postfix: true }, node, self.since(start))
                }
                _ => return Ok(node),
            };
        }
    }

    fn primary(&mut self) -> Parsed<NodeId> {
        let token = self.peek();
        match (token.kind, self.word()) {
            (TokenKind::Number, _) => {
                self.advance();
                Ok(match number::number(self.checker.names.text(token.symbol)) {
                    Ok((scalar, bits)) => self.checker.number(scalar, bits, token.span),
                    Err(message) => self.checker.fail(token.span, message),
                })
            }
            (_, Word::Name) => self.named(),
            (_, Word::Type(ty)) => self.constructor(ty),
            (TokenKind::LeftParen, _) => {
                self.advance();
                let inner = self.expression()?;
                self.close(TokenKind::RightParen, "`)`", token.span)?;
                Ok(inner)
            }
            (_, Word::Keyword(keyword @ (Keyword::True | Keyword::False))) => {
                self.advance();
                Ok(self.checker.number(crate::reflect::Scalar::Bool, (keyword == Keyword::True).into(), token.span))
            }
            (TokenKind::String, _) => {
                self.advance();
                Ok(match number::string(self.checker.names.text(token.symbol)) {
                    Ok(text) => self.checker.string(text, token.span),
                    Err(message) => self.checker.fail(token.span, message),
                })
            }
            (_, Word::Flag(Flags::NONUNIFORM)) => {
                self.advance();
                self.expect(TokenKind::LeftParen, "`(`")?;
                let inner = self.assignment()?;
                self.expect(TokenKind::RightParen, "`)`")?;
                Ok(self.checker.nonuniform(inner, self.since(token.span)))
            }
            _ => Err(self.unexpected("an expression")),
        }
    }

    /// A variable, a call, or the constructor of a struct.
    fn named(&mut self) -> Parsed<NodeId> {
        let token = self.peek();
        if let Some(ty) = self.checker.named_type(token.symbol) {
            return self.constructor(ty);
        }
        self.advance();
        let arguments = if self.at(TokenKind::LeftParen) { Some(self.arguments()?) } else { None };
        if !self.checker.is_declared(token.symbol) && self.report_missing_extension(token.symbol, token.span) {
            return Ok(self.checker.poison());
        }
        Ok(match arguments {
            Some(arguments) => self.checker.call(token.symbol, token.span, &arguments, self.since(token.span)),
            None => self.checker.identifier(token.symbol, token.span),
        })
    }

    /// Reports a word that an extension would make a keyword or type.
    pub(super) fn report_missing_extension(&mut self, name: crate::names::Symbol, span: Span) -> bool {
        let text = self.checker.names.text(name);
        words::missing_extensions(text).is_some_and(|needs| {
            let subject = format!("`{}`", self.checker.names.text(name));
            !self.checker.require(needs, span, || subject)
        })
    }

    fn constructor(&mut self, ty: Type) -> Parsed<NodeId> {
        let start = self.advance().span;
        let ty = self.array_dimensions(ty)?;
        let arguments = self.arguments()?;
        Ok(self.checker.construct(ty, &arguments, self.since(start)))
    }

    fn arguments(&mut self) -> Parsed<Arguments> {
        let opened = self.peek().span;
        self.expect(TokenKind::LeftParen, "`(`")?;
        let mut arguments = Arguments::new();
        if self.word() == Word::Type(Type::VOID) && self.peek_at(1).kind == TokenKind::RightParen {
            self.advance();
        }
        while !self.at(TokenKind::RightParen) || !arguments.is_empty() {
            arguments.push(self.assignment()?);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.close(TokenKind::RightParen, "`,` or `)`", opened)?;
        Ok(arguments)
    }

    /// An expression, or a list in braces that makes a `ty`.
    pub(super) fn initializer(&mut self, ty: Type) -> Parsed<NodeId> {
        let start = self.peek().span;
        if !self.eat(TokenKind::LeftBrace) {
            return self.assignment();
        }
        let mut parts = Arguments::new();
        while !self.at(TokenKind::RightBrace) {
            let part = self.checker.initializer_part(ty, parts.len() as u32);
            parts.push(self.nested(|parser| parser.initializer(part))?);
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.close(TokenKind::RightBrace, "`,` or `}`", start)?;
        Ok(self.checker.initializer_list(ty, &parts, self.since(start)))
    }
}

#[inline]
fn binary_operator(kind: TokenKind) -> Option<(BinaryOperator, u8)> {
    Some(match kind {
        TokenKind::BarBar => (BinaryOperator::Or, 1),
        TokenKind::CaretCaret => (BinaryOperator::Xor, 2),
        TokenKind::AmpersandAmpersand => (BinaryOperator::And, 3),
        TokenKind::Bar => (BinaryOperator::BitOr, 4),
        TokenKind::Caret => (BinaryOperator::BitXor, 5),
        TokenKind::Ampersand => (BinaryOperator::BitAnd, 6),
        TokenKind::EqualEqual => (BinaryOperator::Equal, 7),
        TokenKind::BangEqual => (BinaryOperator::NotEqual, 7),
        TokenKind::Less => (BinaryOperator::Less, 8),
        TokenKind::Greater => (BinaryOperator::Greater, 8),
        TokenKind::LessEqual => (BinaryOperator::LessEqual, 8),
        TokenKind::GreaterEqual => (BinaryOperator::GreaterEqual, 8),
        TokenKind::ShiftLeft => (BinaryOperator::ShiftLeft, 9),
        TokenKind::ShiftRight => (BinaryOperator::ShiftRight, 9),
        TokenKind::Plus => (BinaryOperator::Add, 10),
        TokenKind::Minus => (BinaryOperator::Subtract, 10),
        TokenKind::Star => (BinaryOperator::Multiply, 11),
        TokenKind::Slash => (BinaryOperator::Divide, 11),
        TokenKind::Percent => (BinaryOperator::Remainder, 11),
        _ => return None,
    })
}
