//! Declarations: qualifiers, types, variables, blocks and functions.

use smallvec::SmallVec;

use super::{Keyword, Parsed, Parser, Stop, Word};
use crate::check::{Declarator, Field, Qualifiers, Spelling};
use crate::ir::{Length, Type};
use crate::names::Symbol;
use crate::token::TokenKind;
use crate::tree::{Parameter, StatementKind};

impl Parser<'_, '_> {
    pub(super) fn external_declaration(&mut self) -> Parsed<()> {
        if self.eat(TokenKind::Semicolon) { Ok(()) } else { self.declaration() }
    }

    pub(super) fn declaration(&mut self) -> Parsed<()> {
        if self.eat_keyword(Keyword::Precision) {
            return self.default_precision();
        }
        let start = self.position;
        let qualifiers = self.qualifiers()?;
        if self.position > start {
            let unknown = self.word() == Word::Name && self.checker.named_type(self.peek().symbol).is_none();
            match self.peek_at(1).kind {
                _ if self.eat(TokenKind::Semicolon) => {
                    self.checker.standalone_qualifiers(&qualifiers);
                    return Ok(());
                }
                TokenKind::LeftBrace if self.word() == Word::Name => return self.block(&qualifiers),
                TokenKind::Semicolon | TokenKind::Comma if unknown => return self.requalification(&qualifiers),
                _ => {}
            }
        }
        let base = self.type_specifier()?;
        if self.eat(TokenKind::Semicolon) {
            return Ok(());
        }
        if self.peek_at(1).kind == TokenKind::LeftParen {
            return self.function(&qualifiers, base);
        }
        loop {
            self.variable(&qualifiers, base)?;
            if !self.eat(TokenKind::Comma) {
                return self.semicolon();
            }
        }
    }

    fn default_precision(&mut self) -> Parsed<()> {
        let Word::Precision(precision) = self.word() else {
            return Err(self.unexpected("`lowp`, `mediump` or `highp`"));
        };
        self.advance();
        let span = self.peek().span;
        let ty = self.type_specifier()?;
        self.checker.default_precision(ty, precision, span);
        self.semicolon()
    }

    /// `invariant a, b;`, or the forward declaration of a buffer reference.
    fn requalification(&mut self, qualifiers: &Qualifiers) -> Parsed<()> {
        loop {
            let (name, span) = self.name()?;
            self.checker.requalify(qualifiers, name, span);
            if !self.eat(TokenKind::Comma) {
                return self.semicolon();
            }
        }
    }

    fn variable(&mut self, qualifiers: &Qualifiers, base: Type) -> Parsed<()> {
        let declarator = self.declarator(base)?;
        let (named, next, value_start) = (self.since(declarator.span), self.peek().span, self.peek_at(1).span);
        let initializer = match self.eat(TokenKind::Equal).then(|| self.initializer(declarator.ty)) {
            None => None,
            Some(Ok(value)) => Some(value),
            Some(Err(Stop)) => {
                // Declared all the same, so that its uses bring no more errors.
                let poison = self.checker.poison();
                self.checker.variable(qualifiers, declarator, Some(poison));
                return Err(Stop);
            }
        };
        if self.checker.is_loose_uniform(qualifiers) {
            let spelling =
                Spelling { declarator: named, next, initializer: initializer.map(|_| self.since(value_start)) };
            self.checker.loose_uniform(declarator, initializer, spelling);
        } else if let Some(statement) = self.checker.variable(qualifiers, declarator, initializer) {
            self.add(statement, declarator.span);
        }
        Ok(())
    }

    fn declarator(&mut self, base: Type) -> Parsed<Declarator> {
        let (name, span) = self.name()?;
        Ok(Declarator { name, span, ty: self.array_dimensions(base)? })
    }

    pub(super) fn qualifiers(&mut self) -> Parsed<Qualifiers> {
        let mut qualifiers = Qualifiers::new(self.peek().span);
        loop {
            let token = self.peek();
            match self.word() {
                Word::Keyword(Keyword::Layout) => self.layout(&mut qualifiers)?,
                Word::Storage(storage) => self.checker.add_storage(&mut qualifiers, storage, token.span),
                Word::Flag(flag) => self.checker.add_flag(&mut qualifiers, flag, token.symbol, token.span),
                Word::Precision(precision) => qualifiers.decorations.precision = Some(precision),
                _ => return Ok(qualifiers),
            }
            qualifiers.span.end = self.advance().span.end;
        }
    }

    /// Leaves the closing parenthesis to the caller.
    fn layout(&mut self, qualifiers: &mut Qualifiers) -> Parsed<()> {
        self.advance();
        self.expect(TokenKind::LeftParen, "`(`")?;
        loop {
            let token = self.peek();
            self.expect(TokenKind::Identifier, "a layout qualifier")?;
            let value = if self.eat(TokenKind::Equal) { Some(self.conditional()?) } else { None };
            self.checker.add_layout(qualifiers, token.symbol, value, token.span);
            if !self.eat(TokenKind::Comma) {
                return if self.at(TokenKind::RightParen) { Ok(()) } else { Err(self.unexpected("`,` or `)`")) };
            }
        }
    }

    pub(super) fn type_specifier(&mut self) -> Parsed<Type> {
        let token = self.peek();
        let ty = match self.word() {
            Word::Keyword(Keyword::Struct) => self.nested(Self::struct_specifier)?,
            Word::Type(ty) => {
                self.advance();
                self.checker.builtin_type(ty, token.span)
            }
            Word::Name | Word::Reserved => {
                self.advance();
                match self.checker.named_type(token.symbol) {
                    Some(ty) => ty,
                    None => self.unknown_type(token.symbol, token.span)?,
                }
            }
            _ => return Err(self.unexpected("a type")),
        };
        self.array_dimensions(ty)
    }

    #[cold]
    fn unknown_type(&mut self, name: Symbol, span: crate::source::Span) -> Parsed<Type> {
        if !self.report_missing_extension(name, span) {
            self.checker.unknown_type(name, span);
        }
        // It stood where a qualifier could: read on, so that the name being declared is known.
        if !matches!(self.word(), Word::Name | Word::Other) {
            self.qualifiers()?;
            self.nested(Self::type_specifier)?;
        }
        Ok(Type::ERROR)
    }

    #[inline]
    pub(super) fn array_dimensions(&mut self, element: Type) -> Parsed<Type> {
        if !self.at(TokenKind::LeftBracket) {
            return Ok(element);
        }
        let (start, mut lengths) = (self.peek().span, SmallVec::<[Option<Length>; 4]>::new());
        while self.at(TokenKind::LeftBracket) {
            let opened = self.advance().span;
            let size = if self.at(TokenKind::RightBracket) { None } else { Some(self.assignment()?) };
            lengths.push(size.map_or(Some(Length::Unsized), |size| self.checker.array_length(size)));
            self.close(TokenKind::RightBracket, "`]`", opened)?;
        }
        let span = self.since(start);
        Ok(lengths.into_iter().rev().fold(element, |element, length| self.checker.array_type(element, length, span)))
    }

    fn struct_specifier(&mut self) -> Parsed<Type> {
        let keyword = self.advance().span;
        let (name, span) = if self.at(TokenKind::LeftBrace) { (Symbol::EMPTY, keyword) } else { self.name()? };
        let fields = self.fields()?;
        Ok(self.checker.structure(name, span, fields))
    }

    fn fields(&mut self) -> Parsed<Vec<Field>> {
        let (opened, mut fields) = (self.peek().span, Vec::new());
        self.expect(TokenKind::LeftBrace, "`{`")?;
        while !matches!(self.peek().kind, TokenKind::RightBrace | TokenKind::End) && !self.must_stop() {
            self.apply_directives();
            let start = self.position;
            if self.field_line(&mut fields).is_err() {
                self.recover(start);
            }
        }
        self.close(TokenKind::RightBrace, "`}`", opened)?;
        Ok(fields)
    }

    fn field_line(&mut self, fields: &mut Vec<Field>) -> Parsed<()> {
        let qualifiers = self.qualifiers()?;
        if self.word() == Word::Keyword(Keyword::Struct) {
            let span = self.peek().span;
            self.checker
                .reports
                .error(span, "a struct cannot be defined inside a struct or block")
                .help("define it before, and name it here");
        }
        let base = self.type_specifier()?;
        loop {
            fields.push(Field { declarator: self.declarator(base)?, qualifiers: qualifiers.clone() });
            if !self.eat(TokenKind::Comma) {
                return self.semicolon();
            }
        }
    }

    fn block(&mut self, qualifiers: &Qualifiers) -> Parsed<()> {
        let (name, span) = self.name()?;
        let block = self.checker.begin_block(qualifiers, name, span);
        let fields = self.fields()?;
        let ty = self.checker.module.types[block].ty;
        let instance = if self.word() == Word::Name { Some(self.declarator(ty)?) } else { None };
        self.checker.block(qualifiers, block, fields, instance);
        self.semicolon()
    }

    fn parameters(&mut self) -> Parsed<SmallVec<[Parameter; 8]>> {
        let opened = self.advance().span;
        let mut parameters = SmallVec::<[Parameter; 8]>::new();
        if self.word() == Word::Type(Type::VOID) && self.peek_at(1).kind == TokenKind::RightParen {
            self.advance();
        }
        while !self.at(TokenKind::RightParen) || !parameters.is_empty() {
            let qualifiers = self.qualifiers()?;
            let span = self.peek().span;
            let ty = self.type_specifier()?;
            let named = self.at(TokenKind::Identifier);
            let declarator = if named { self.declarator(ty)? } else { Declarator { name: Symbol::EMPTY, span, ty } };
            parameters.push(self.checker.parameter(&qualifiers, declarator));
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.close(TokenKind::RightParen, "`,` or `)`", opened)?;
        Ok(parameters)
    }

    fn function(&mut self, qualifiers: &Qualifiers, result: Type) -> Parsed<()> {
        let (name, span) = self.name()?;
        let parameters = self.parameters().inspect_err(|_| self.checker.poison_name(name, span))?;
        let routine = self.checker.prototype(qualifiers, Declarator { name, span, ty: result }, &parameters);
        if !self.at(TokenKind::LeftBrace) {
            return self.semicolon();
        }
        if !self.checker.begin_function(routine, &parameters, span) {
            self.brace_is_missing = true;
            return Err(Stop);
        }
        let start = self.peek().span;
        let list = self.braced()?;
        let body = self.checker.statement(StatementKind::Block(list), self.since(start));
        self.checker.end_function(body);
        Ok(())
    }
}
