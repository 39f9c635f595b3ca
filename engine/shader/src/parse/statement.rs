//! Statements.

use super::{Keyword, Parsed, Parser, Word};
use crate::arena::List;
use crate::check::{Attribute, Construct};
use crate::ir::Flags;
use crate::token::TokenKind;
use crate::tree::{Loop, NodeId, StatementId, StatementKind};

impl Parser<'_, '_> {
    /// The statements between braces, in the scope that is open.
    pub(super) fn braced(&mut self) -> Parsed<List> {
        let (opened, first) = (self.peek().span, self.memory.statements.len());
        self.expect(TokenKind::LeftBrace, "`{`")?;
        while !matches!(self.peek().kind, TokenKind::RightBrace | TokenKind::End) && !self.must_stop() {
            self.apply_directives();
            let (start, state) = (self.position, self.checker.state());
            if self.statement().is_err() {
                self.checker.restore(state);
                self.recover(start);
            }
        }
        let list = self.take_statements(first);
        self.close(TokenKind::RightBrace, "`}`", opened)?;
        Ok(list)
    }

    fn take_statements(&mut self, first: usize) -> List {
        let list = self.checker.statement_list(&self.memory.statements[first..]);
        self.memory.statements.truncate(first);
        list
    }

    /// Runs `parse`, and makes one statement of those that it adds.
    fn gathered(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<()>) -> Parsed<StatementId> {
        let (start, first) = (self.peek().span, self.memory.statements.len());
        parse(self)?;
        let list = self.take_statements(first);
        Ok(self.checker.statement(StatementKind::Block(list), self.since(start)))
    }

    fn scoped<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.checker.enter_scope();
        let result = self.nested(parse)?;
        self.checker.leave_scope();
        Ok(result)
    }

    /// The arm of an `if` or the body of a loop, as one block.
    fn body(&mut self) -> Parsed<StatementId> {
        self.scoped(Self::unscoped_body)
    }

    fn unscoped_body(&mut self) -> Parsed<StatementId> {
        let start = self.peek().span;
        if !self.at(TokenKind::LeftBrace) {
            return self.gathered(Self::statement);
        }
        let list = self.braced()?;
        Ok(self.checker.statement(StatementKind::Block(list), self.since(start)))
    }

    /// Adds a statement to the open block; a declaration may add several, or none.
    fn statement(&mut self) -> Parsed<()> {
        let attributes = self.attributes()?;
        if !attributes.is_empty() {
            use Keyword::{Do, For, If, Switch, While};
            if !matches!(self.word(), Word::Keyword(If | Switch | For | While | Do)) {
                return Err(self.unexpected("`if`, `switch` or a loop after an attribute"));
            }
        }
        let start = self.peek().span;
        let kind = match (self.peek().kind, self.word()) {
            (TokenKind::Semicolon, _) => return self.semicolon(),
            (TokenKind::LeftBrace, _) => StatementKind::Block(self.scoped(Self::braced)?),
            (_, Word::Keyword(Keyword::If)) => self.if_statement(&attributes)?,
            (_, Word::Keyword(Keyword::Switch)) => self.switch_statement(&attributes)?,
            (_, Word::Keyword(keyword @ (Keyword::For | Keyword::While | Keyword::Do))) => {
                let block =
                    self.scoped(|parser| parser.gathered(|parser| parser.loop_statement(keyword, &attributes)))?;
                self.memory.statements.push(block);
                return Ok(());
            }
            (_, Word::Keyword(keyword @ (Keyword::Case | Keyword::Default))) => {
                self.advance();
                let label = if keyword == Keyword::Case { Some(self.expression()?) } else { None };
                self.expect(TokenKind::Colon, "`:`")?;
                self.checker.case(label, self.since(start))
            }
            _ if self.at_declaration() => return self.declaration(),
            _ => {
                let kind = self.simple_statement()?;
                self.add(kind, start);
                return self.semicolon();
            }
        };
        self.add(kind, start);
        Ok(())
    }

    pub(super) fn add(&mut self, kind: StatementKind, start: crate::source::Span) {
        let statement = self.checker.statement(kind, self.since(start));
        self.memory.statements.push(statement);
    }

    fn simple_statement(&mut self) -> Parsed<StatementKind> {
        let span = self.peek().span;
        Ok(match self.word() {
            _ if self.eat_keyword(Keyword::Break) => self.checker.break_statement(span),
            _ if self.eat_keyword(Keyword::Continue) => self.checker.continue_statement(span),
            _ if self.eat_keyword(Keyword::Return) => {
                let value = if self.at(TokenKind::Semicolon) { None } else { Some(self.expression()?) };
                self.checker.return_statement(value, span)
            }
            Word::Keyword(Keyword::Statement(op)) => {
                let name = self.advance().symbol;
                self.checker.keyword_statement(op, name, span)
            }
            _ => StatementKind::Expression(self.discarded_expression()?),
        })
    }

    fn discarded_expression(&mut self) -> Parsed<NodeId> {
        let expression = self.expression()?;
        Ok(self.checker.discarded(expression))
    }

    fn at_declaration(&mut self) -> bool {
        let after_type = |parser: &Self| {
            let (mut ahead, mut open) = (1, 0);
            loop {
                match parser.peek_at(ahead).kind {
                    TokenKind::LeftBracket => open += 1,
                    TokenKind::RightBracket if open > 0 => open -= 1,
                    kind if open == 0 || matches!(kind, TokenKind::End | TokenKind::Semicolon) => return kind,
                    _ => {}
                }
                ahead += 1;
            }
        };
        match self.word() {
            Word::Name if self.checker.named_type(self.peek().symbol).is_none() => {
                // An unknown type.
                self.peek_at(1).kind == TokenKind::Identifier && !self.checker.is_declared(self.peek().symbol)
            }
            Word::Name | Word::Type(_) => after_type(self) != TokenKind::LeftParen,
            Word::Flag(Flags::NONUNIFORM) => self.peek_at(1).kind != TokenKind::LeftParen,
            Word::Flag(_) | Word::Storage(_) | Word::Precision(_) | Word::Reserved => true,
            Word::Keyword(keyword) => matches!(keyword, Keyword::Struct | Keyword::Precision | Keyword::Layout),
            Word::Other | Word::Unclassified => false,
        }
    }

    /// `[[name, name(argument)]]`
    pub(super) fn attributes(&mut self) -> Parsed<Vec<Attribute>> {
        let mut attributes = Vec::new();
        if !self.at(TokenKind::LeftBracket) || self.peek_at(1).kind != TokenKind::LeftBracket {
            return Ok(attributes);
        }
        self.position += 2;
        loop {
            let token = self.peek();
            self.expect(TokenKind::Identifier, "an attribute")?;
            let mut argument = None;
            if self.eat(TokenKind::LeftParen) {
                argument = Some(self.conditional()?);
                self.expect(TokenKind::RightParen, "`)`")?;
            }
            attributes.push(Attribute { name: token.symbol, argument, span: token.span });
            if !self.eat(TokenKind::Comma) {
                break;
            }
        }
        self.expect(TokenKind::RightBracket, "`]]`")?;
        self.expect(TokenKind::RightBracket, "`]]`")?;
        Ok(attributes)
    }

    fn parenthesized<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let opened = self.peek().span;
        self.expect(TokenKind::LeftParen, "`(`")?;
        let inner = parse(self)?;
        self.close(TokenKind::RightParen, "`)`", opened)?;
        Ok(inner)
    }

    fn if_statement(&mut self, attributes: &[Attribute]) -> Parsed<StatementKind> {
        self.advance();
        let condition = self.parenthesized(Self::expression)?;
        let condition = self.checker.condition(condition);
        let region = self.checker.begin_region();
        let first = self.body()?;
        let second = if self.eat_keyword(Keyword::Else) { self.body()? } else { self.gathered(|_| Ok(()))? };
        let (control, region) = (self.checker.selection_control(attributes), self.checker.end_region(region));
        Ok(StatementKind::If { condition, arms: [first, second], control, region })
    }

    fn switch_statement(&mut self, attributes: &[Attribute]) -> Parsed<StatementKind> {
        self.advance();
        let selector = self.parenthesized(Self::expression)?;
        let region = self.checker.begin_region();
        let (selector, body) = self.scoped(|parser| {
            let selector = parser.checker.begin_switch(selector);
            Ok((selector, parser.braced()?))
        })?;
        self.checker.end_switch(body);
        let (control, region) = (self.checker.selection_control(attributes), self.checker.end_region(region));
        Ok(StatementKind::Switch { selector, body, control, region })
    }

    fn loop_statement(&mut self, keyword: Keyword, attributes: &[Attribute]) -> Parsed<()> {
        let start = self.advance().span;
        let (opened, head, site) = (self.peek().span, self.checker.next_node(), self.checker.loop_site(start));
        if keyword != Keyword::Do {
            self.expect(TokenKind::LeftParen, "`(`")?;
        }
        if keyword == Keyword::For {
            self.loop_initializer()?;
        }
        let region = self.checker.begin_region();
        let (mut condition, mut step, mut repeat_if) = (None, None, None);
        if keyword == Keyword::While || keyword == Keyword::For && !self.at(TokenKind::Semicolon) {
            condition = Some(self.loop_condition()?);
        }
        if keyword == Keyword::For {
            self.expect(TokenKind::Semicolon, "`;`")?;
            step = if self.at(TokenKind::RightParen) { None } else { Some(self.discarded_expression()?) };
        }
        if keyword != Keyword::Do {
            self.close(TokenKind::RightParen, "`)`", opened)?;
        }
        self.checker.pin_numbers(head);
        self.checker.enter(Construct::Loop);
        // The body of a `for` or `while` shares the scope of its head.
        let body = if keyword == Keyword::Do { self.body()? } else { self.nested(Self::unscoped_body)? };
        self.checker.leave();
        if keyword == Keyword::Do {
            if !self.eat_keyword(Keyword::While) {
                return Err(self.unexpected("`while`"));
            }
            let (tail, test) = (self.checker.next_node(), self.parenthesized(Self::expression)?);
            self.checker.pin_numbers(tail);
            repeat_if = Some(self.checker.condition(test));
            self.semicolon()?;
        }
        let (control, region) = (self.checker.loop_control(attributes), self.checker.end_region(region));
        self.add(StatementKind::Loop(Loop { condition, body, step, repeat_if, control, region, site }), start);
        Ok(())
    }

    fn loop_initializer(&mut self) -> Parsed<()> {
        if self.at_declaration() {
            return self.declaration();
        }
        if !self.at(TokenKind::Semicolon) {
            let start = self.peek().span;
            let expression = self.discarded_expression()?;
            self.add(StatementKind::Expression(expression), start);
        }
        self.expect(TokenKind::Semicolon, "`;`")
    }

    /// An expression, or `bool name = value`.
    fn loop_condition(&mut self) -> Parsed<NodeId> {
        if !self.at_declaration() {
            let condition = self.expression()?;
            return Ok(self.checker.condition(condition));
        }
        let qualifiers = self.qualifiers()?;
        let ty = self.type_specifier()?;
        let (name, span) = self.name()?;
        self.expect(TokenKind::Equal, "`=`")?;
        let value = self.initializer(ty)?;
        Ok(self.checker.declared_condition(&qualifiers, crate::check::Declarator { name, span, ty }, value))
    }
}
