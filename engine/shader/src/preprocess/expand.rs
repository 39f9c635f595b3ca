//! Macro expansion, by the rules of C++.
//!
//! An expansion is pushed on the `pending` stack and read again from there, above a marker that ends the macro's
//! activity. Only the expansion of arguments recurses.

use std::ops::Range;

use super::limits::{MOST_MACRO_TOKENS, MOST_NESTING};
use super::macros::{Binding, MacroId};
use super::piece::{Piece, Role};
use super::run::{Buffers, Run, Step};
use super::scan;
use crate::names::Symbol;
use crate::source::{PADDING, Span};
use crate::token::TokenKind;

/// One argument of a macro call, as ranges of the scratch stack.
#[derive(Clone)]
pub(super) struct Argument {
    written: Range<usize>,
    /// `None` until it is needed, unless it holds no macro.
    expanded: Option<Range<usize>>,
}

impl Run<'_> {
    /// The next piece, from an expansion or else from the file.
    pub fn next_unexpanded(&mut self) -> Piece {
        loop {
            match self.buffers.pending.pop() {
                Some(piece) if piece.role == Role::EndOfMacro => self.buffers.macros.leave(piece.symbol),
                Some(piece) => return piece,
                None => return self.lex(),
            }
        }
    }

    pub fn next_expanded(&mut self) -> Step<Piece> {
        loop {
            let piece = self.next_unexpanded();
            if let Some(piece) = self.expand(piece)? {
                return Ok(piece);
            }
        }
    }

    /// Returns the piece if it is final, and `None` if it was a macro, whose expansion is to be read next.
    #[inline(always)]
    pub fn expand(&mut self, piece: Piece) -> Step<Option<Piece>> {
        if !piece.is_identifier() || piece.role == Role::Painted {
            return Ok(Some(piece));
        }
        match self.buffers.macros.binding(piece.symbol, self.names) {
            Binding::None => Ok(Some(piece)),
            Binding::Reserved => Ok(Some(self.expand_predefined(piece))),
            Binding::Active(_) => Ok(Some(Piece { role: Role::Painted, ..piece })),
            Binding::Defined(id) => Ok((!self.invoke(piece, id)?).then_some(piece)),
        }
    }

    /// Returns false if the macro takes arguments and none follow.
    #[inline(never)]
    fn invoke(&mut self, name: Piece, id: MacroId) -> Step<bool> {
        let (first_argument, scratch_start) = (self.buffers.arguments.len(), self.buffers.scratch.len());
        let body = self.buffers.macros.body(id, self.sources.buffer(), self.names);
        let invocation = match self.buffers.macros.definition(id).parameters.as_ref().map(Range::len) {
            None => Some(name.span),
            Some(_) if !self.take_left_parenthesis() => return Ok(false),
            Some(count) => self.read_call(name, id, count)?,
        };
        if let Some(invocation) = invocation {
            if self.buffers.arguments.len() > first_argument {
                self.expand_arguments(body.clone(), first_argument, invocation)?;
            }
            self.substitute(name, id, body, first_argument, invocation)?;
        }
        self.buffers.arguments.truncate(first_argument);
        self.buffers.scratch.truncate(scratch_start);
        Ok(true)
    }

    fn take_left_parenthesis(&mut self) -> bool {
        let piece = self.next_unexpanded();
        if piece.kind != TokenKind::LeftParen {
            self.buffers.pending.push(piece);
        }
        piece.kind == TokenKind::LeftParen
    }

    /// Reads the arguments onto the scratch stack. Returns the span of the whole call, unless it is faulty.
    fn read_call(&mut self, name: Piece, id: MacroId, wanted: usize) -> Step<Option<Span>> {
        let (first_argument, scratch_start) = (self.buffers.arguments.len(), self.buffers.scratch.len());
        let (mut start, mut depth, mut has_macro) = (scratch_start, 0usize, false);
        let invocation = loop {
            let mut piece = self.next_unexpanded();
            self.spend(1, name.span)?;
            match piece.kind {
                TokenKind::Comma | TokenKind::RightParen if depth == 0 => {
                    let written = start..self.buffers.scratch.len();
                    self.buffers.arguments.push(Argument { expanded: (!has_macro).then(|| written.clone()), written });
                    if piece.kind == TokenKind::RightParen {
                        break name.span.to(piece.span);
                    }
                    (start, has_macro) = (self.buffers.scratch.len(), false);
                    continue;
                }
                TokenKind::LeftParen => depth += 1,
                TokenKind::RightParen => depth -= 1,
                TokenKind::Identifier => match self.buffers.macros.binding(piece.symbol, self.names) {
                    Binding::None => {}
                    Binding::Active(_) => piece.role = Role::Painted,
                    Binding::Reserved | Binding::Defined(_) => has_macro = true,
                },
                TokenKind::End if piece.is_boundary() => return self.report_unclosed_call(name, piece).map(|()| None),
                _ => {}
            }
            self.buffers.scratch.push(piece);
        };
        let mut given = self.buffers.arguments.len() - first_argument;
        if wanted == 0 && given == 1 && self.buffers.scratch.len() == scratch_start {
            given = 0;
        }
        if given != wanted {
            return self.report_argument_count(name, id, invocation, wanted, given).map(|()| None);
        }
        Ok(Some(invocation))
    }

    /// Expands the arguments that the body uses other than with `##`.
    fn expand_arguments(&mut self, body: Range<usize>, first_argument: usize, invocation: Span) -> Step {
        if self.buffers.arguments[first_argument..].iter().all(|argument| argument.expanded.is_some()) {
            return Ok(());
        }
        if self.nesting == MOST_NESTING {
            return Err(self.halt(invocation, format!("macro calls are nested more than {MOST_NESTING} deep")));
        }
        self.nesting += 1;
        for index in body.clone() {
            let Role::Parameter(parameter) = self.buffers.macros.bodies[index].role else { continue };
            let slot = first_argument + usize::from(parameter);
            let Argument { written, expanded: None } = self.buffers.arguments[slot].clone() else { continue };
            if self.is_pasted(index, &body) {
                continue;
            }
            let buffers = &mut *self.buffers;
            buffers.pending.push(Piece::marker(Role::EndOfArgument, invocation));
            buffers.pending.extend(buffers.scratch[written].iter().rev());
            let start = buffers.scratch.len();
            loop {
                let piece = self.next_expanded()?;
                if piece.role == Role::EndOfArgument {
                    break;
                }
                self.buffers.scratch.push(piece);
            }
            self.buffers.arguments[slot].expanded = Some(start..self.buffers.scratch.len());
        }
        self.nesting -= 1;
        Ok(())
    }

    /// Whether the piece at `index` of a body is an operand of `##`.
    fn is_pasted(&self, index: usize, body: &Range<usize>) -> bool {
        let pieces = &self.buffers.macros.bodies;
        (index > body.start && pieces[index - 1].role == Role::Paste)
            || (index + 1 < body.end && pieces[index + 1].role == Role::Paste)
    }

    /// Pushes the body, with its arguments put in, on the pending stack.
    fn substitute(&mut self, name: Piece, id: MacroId, body: Range<usize>, first: usize, invocation: Span) -> Step {
        self.spend(body.len() + 1, invocation)?;
        let definition = self.buffers.macros.definition(id);
        let Some(shift) = self.sources.add_expansion(definition.name, definition.text, invocation) else {
            return Err(self.halt(invocation, "the macros expand to more than 3 GiB of text"));
        };
        self.buffers.pending.push(Piece { symbol: name.symbol, ..Piece::marker(Role::EndOfMacro, invocation) });
        self.buffers.macros.enter(name.symbol, id);
        let Buffers { macros, pending, .. } = &mut *self.buffers;
        let pieces = &macros.bodies[body.clone()];
        // Most macros are constants, which can be pushed in the order in which they will be read.
        if let Some((first, rest)) = pieces.split_first()
            && pieces.iter().all(|piece| piece.role == Role::Token)
        {
            pending.extend(rest.iter().rev().map(|piece| piece.moved(shift)));
            pending.push(Piece { spaced: name.spaced, ..first.moved(shift) });
            return Ok(());
        }
        self.push_body(name, body, first, shift)
    }

    fn push_body(&mut self, name: Piece, body: Range<usize>, first: usize, shift: u32) -> Step {
        let start = self.buffers.pending.len();
        // Where the last operand's pieces start, and the `##` that waits for the next.
        let (mut operand_start, mut paste) = (start, None);
        let mut index = body.start;
        while index < body.end {
            let piece = self.buffers.macros.bodies[index].moved(shift);
            let next_start = self.buffers.pending.len();
            match piece.role {
                Role::Parameter(parameter) => {
                    let as_written = self.is_pasted(index, &body);
                    self.push_argument(first + usize::from(parameter), as_written, piece)?;
                }
                Role::Paste if index == body.start || index + 1 == body.end => {
                    self.spoil(piece.span, "`##` needs a token on each side");
                    self.check_error_count()?;
                }
                Role::Paste => {
                    paste = Some(piece.span);
                    index += 1;
                    continue;
                }
                Role::Hash if index + 1 < body.end => match self.buffers.macros.bodies[index + 1].role {
                    Role::Parameter(parameter) => {
                        self.push_string(first + usize::from(parameter), piece)?;
                        index += 1;
                    }
                    _ => self.buffers.pending.push(piece),
                },
                _ => self.buffers.pending.push(piece),
            }
            match paste.take() {
                None => operand_start = next_start,
                // An empty operand leaves the other as it is.
                Some(_) if operand_start == next_start || next_start == self.buffers.pending.len() => {}
                Some(operator) => self.paste(next_start, operator)?,
            }
            index += 1;
        }
        let expansion = &mut self.buffers.pending[start..];
        if let Some(first) = expansion.first_mut() {
            first.spaced = name.spaced;
        }
        expansion.reverse();
        Ok(())
    }

    fn push_argument(&mut self, slot: usize, as_written: bool, parameter: Piece) -> Step {
        let Argument { written, expanded } = self.buffers.arguments[slot].clone();
        let pieces = expanded.filter(|_| !as_written).unwrap_or(written);
        self.spend(pieces.len(), parameter.span)?;
        let start = self.buffers.pending.len();
        self.buffers.pending.extend_from_slice(&self.buffers.scratch[pieces]);
        if let Some(first) = self.buffers.pending.get_mut(start) {
            first.spaced = parameter.spaced;
        }
        Ok(())
    }

    /// Obeys `#parameter`, which is glslang's addition: unlike C's, it expands the argument and unquotes its strings.
    fn push_string(&mut self, slot: usize, hash: Piece) -> Step {
        let mut text = String::new();
        let Argument { written, expanded } = self.buffers.arguments[slot].clone();
        for index in expanded.unwrap_or(written) {
            let piece = self.buffers.scratch[index];
            if piece.spaced && !text.is_empty() {
                text.push(' ');
            }
            self.spend(self.names.text(piece.symbol).len() + 1, hash.span)?;
            match piece.role {
                Role::Stray => text.extend(self.names.text(piece.symbol).escape_default()),
                _ if piece.kind == TokenKind::String => text.push_str(self.names.text(piece.symbol)),
                _ => piece.spell(self.names, &mut text),
            }
        }
        let symbol = self.names.intern(&text);
        self.buffers.pending.push(Piece { kind: TokenKind::String, role: Role::Token, symbol, ..hash });
        Ok(())
    }

    /// Joins the pending piece at `right` to the one before it.
    fn paste(&mut self, right: usize, operator: Span) -> Step {
        let operands = [self.buffers.pending[right - 1], self.buffers.pending[right]];
        let text = &mut self.buffers.spelling;
        text.clear();
        operands.iter().for_each(|operand| operand.spell(self.names, text));
        let length = text.len();
        text.push_str(PADDING);
        match scan::token(text.as_bytes(), 0) {
            Some((kind, end)) if end == length => {
                let spelled = matches!(kind, TokenKind::Identifier | TokenKind::Number);
                let symbol = if spelled { self.names.intern_range(text, 0..length) } else { Symbol::EMPTY };
                self.buffers.pending[right - 1] =
                    Piece { kind, role: Role::Token, symbol, span: operator, ..operands[0] };
                self.buffers.pending.remove(right);
            }
            _ => {
                let [left, right] = operands.map(|operand| operand.describe(self.names));
                self.spoil(operator, format!("pasting {left} and {right} does not give one token"));
                self.check_error_count()?;
            }
        }
        self.spend(length, operator)
    }

    #[inline]
    fn spend(&mut self, tokens: usize, span: Span) -> Step {
        self.macro_tokens += tokens;
        if self.macro_tokens > MOST_MACRO_TOKENS {
            return Err(self.halt(span, format!("macros expand to more than {MOST_MACRO_TOKENS} tokens")));
        }
        Ok(())
    }

    #[cold]
    fn report_unclosed_call(&mut self, name: Piece, boundary: Piece) -> Step {
        self.buffers.pending.push(boundary);
        let message = format!("the call of the macro `{}` has no closing `)`", self.names.text(name.symbol));
        let report = self.spoil(name.span, message);
        if boundary.role == Role::Directive {
            report.related(boundary.span, "a directive cannot stand among a macro's arguments");
        }
        self.check_error_count()
    }

    #[cold]
    fn report_argument_count(&mut self, name: Piece, id: MacroId, call: Span, wanted: usize, given: usize) -> Step {
        let (name, plural) = (self.names.text(name.symbol), if wanted == 1 { "" } else { "s" });
        let message = format!("the macro `{name}` takes {wanted} argument{plural}, but is given {given}");
        let definition = self.buffers.macros.definition(id).name;
        self.spoil(call, message).related(definition, "defined here");
        self.check_error_count()
    }
}
