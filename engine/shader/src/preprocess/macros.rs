//! The table of macros, and `#define` and `#undef`.

use std::ops::Range;

use super::lexer::Lexer;
use super::limits::MOST_PARAMETERS;
use super::piece::{Piece, Role};
use super::predefined;
use super::run::{Run, Step};
use crate::names::{Names, Symbol};
use crate::source::Span;
use crate::token::TokenKind;

#[derive(Default)]
pub(super) struct Macros {
    /// By symbol. It grows as symbols are first asked about.
    bindings: Vec<Binding>,
    definitions: Vec<Definition>,
    parameters: Vec<Symbol>,
    /// The bodies of the macros that have been used.
    pub bodies: Vec<Piece>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binding {
    None,
    /// The name has the form of a predefined macro's. Whether it is one is looked up when it is used.
    Reserved,
    Defined(MacroId),
    /// Its expansion is being read, in which it does not expand again.
    Active(MacroId),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct MacroId(u32);

#[derive(Clone)]
pub(super) struct Definition {
    pub name: Span,
    /// In `Macros::parameters`; `None` if there are no parentheses.
    pub parameters: Option<Range<u32>>,
    pub text: Span,
    /// In `Macros::bodies`, once it has been lexed.
    body: Option<Range<u32>>,
}

impl Macros {
    pub fn clear(&mut self) {
        self.bindings.clear();
        self.definitions.clear();
        self.parameters.clear();
        self.bodies.clear();
    }

    #[inline(always)]
    pub fn binding(&mut self, symbol: Symbol, names: &Names) -> Binding {
        match self.bindings.get(symbol.index()) {
            Some(&binding) => binding,
            None => self.bind_new_names(symbol, names),
        }
    }

    /// Any token's symbol can be asked about, which saves its caller a branch on the kind.
    #[inline(always)]
    pub fn may_expand(&mut self, symbol: Symbol, names: &Names) -> bool {
        self.binding(symbol, names) != Binding::None
    }

    pub fn definition(&self, id: MacroId) -> &Definition {
        &self.definitions[id.0 as usize]
    }

    pub fn enter(&mut self, symbol: Symbol, id: MacroId) {
        self.bindings[symbol.index()] = Binding::Active(id);
    }

    pub fn leave(&mut self, symbol: Symbol) {
        if let Binding::Active(id) = self.bindings[symbol.index()] {
            self.bindings[symbol.index()] = Binding::Defined(id);
        }
    }

    /// Where the pieces of a macro's body lie in `bodies`.
    #[inline]
    pub fn body(&mut self, id: MacroId, source: &str, names: &mut Names) -> Range<usize> {
        let body = self.definition(id).body.clone().unwrap_or_else(|| self.lex_body(id, source, names));
        body.start as usize..body.end as usize
    }

    fn lex_body(&mut self, id: MacroId, source: &str, names: &mut Names) -> Range<u32> {
        let start = self.bodies.len() as u32;
        let mut lexer = Lexer::for_directive(self.definition(id).text);
        loop {
            let mut piece = lexer.next(source, names);
            if piece.role == Role::EndOfLine {
                break;
            }
            if piece.is_identifier()
                && let Some(index) = self.parameters(id).iter().position(|&name| name == piece.symbol)
            {
                piece = Piece { kind: TokenKind::End, role: Role::Parameter(index as u8), ..piece };
            }
            self.bodies.push(piece);
        }
        self.definitions[id.0 as usize].body.insert(start..self.bodies.len() as u32).clone()
    }

    fn parameters(&self, id: MacroId) -> &[Symbol] {
        let range = self.definition(id).parameters.clone().unwrap_or_default();
        &self.parameters[range.start as usize..range.end as usize]
    }

    /// Whether two definitions have the same parameters, tokens and spacing.
    fn are_alike(&mut self, ids: [MacroId; 2], source: &str, names: &mut Names) -> bool {
        let [first, second] = ids.map(|id| self.body(id, source, names)).map(|body| {
            let pieces = self.bodies[body].iter().enumerate();
            pieces.map(|(index, piece)| (piece.kind, piece.role, piece.symbol, piece.spaced && index > 0))
        });
        let heads = ids.map(|id| (self.definition(id).parameters.is_some(), self.parameters(id)));
        heads[0] == heads[1] && first.eq(second)
    }

    #[inline(never)]
    fn bind_new_names(&mut self, symbol: Symbol, names: &Names) -> Binding {
        for new in names.symbols_from(self.bindings.len()) {
            self.bindings.push(if predefined::is_reserved(names.bytes(new)) {
                Binding::Reserved
            } else {
                Binding::None
            });
        }
        self.bindings[symbol.index()]
    }
}

impl Run<'_> {
    /// Obeys the options that define and remove macros. A later one replaces an earlier one.
    pub fn apply_options(&mut self) -> Step {
        let macros: &[_] = match self.version {
            Some(crate::Version::TOY) => &[("HW_PERFORMANCE".to_owned(), Some("1".to_owned()))],
            _ if self.is_guest() => &[],
            _ => self.options.macros.as_slice(),
        };
        for (name, value) in macros {
            let text = &mut self.buffers.spelling;
            text.clear();
            let parts = [name, " ", value.as_deref().unwrap_or_default()];
            text.extend(
                parts.iter().flat_map(|part| part.chars()).map(|c| if c == '\n' || c == '\r' { ' ' } else { c }),
            );
            self.lexer = Lexer::for_directive(self.sources.add_option(text));
            if value.is_some() {
                self.define(true)
            } else {
                self.undefine()
            }
            self.report_unclosed_comment();
            self.check_error_count()?;
        }
        Ok(())
    }

    pub fn define(&mut self, may_replace: bool) {
        let Some(name) = self.changeable_macro_name("defined") else { return };
        let mut parameters = None;
        let text = self.sources.buffer().as_bytes();
        if text[super::scan::splices_end(text, self.lexer.position)] == b'(' {
            self.lex();
            parameters = self.parameter_list();
            if parameters.is_none() {
                self.spoiled = true;
                return;
            }
        }
        let text = self.skip_line();
        let macros = &mut self.buffers.macros;
        let id = MacroId(macros.definitions.len() as u32);
        macros.definitions.push(Definition { name: name.span, parameters, text, body: None });
        if let Binding::Defined(earlier) = macros.binding(name.symbol, self.names)
            && !may_replace
            && !macros.are_alike([earlier, id], self.sources.buffer(), self.names)
        {
            let spelling = self.names.text(name.symbol);
            self.reports
                .error(name.span, format!("the macro `{spelling}` is defined again, differently"))
                .related(macros.definition(earlier).name, "first defined here")
                .help(format!("write `#undef {spelling}` before defining it again"));
        }
        macros.bindings[name.symbol.index()] = Binding::Defined(id);
    }

    pub fn undefine(&mut self) {
        let Some(name) = self.changeable_macro_name("undefined") else { return };
        if self.buffers.macros.may_expand(name.symbol, self.names) {
            self.buffers.macros.bindings[name.symbol.index()] = Binding::None;
        }
        self.expect_end_of_line("#undef");
    }

    pub fn is_defined(&mut self, symbol: Symbol) -> bool {
        match self.buffers.macros.binding(symbol, self.names) {
            Binding::None => false,
            Binding::Reserved => self.predefined(symbol).is_some(),
            Binding::Defined(_) | Binding::Active(_) => true,
        }
    }

    fn changeable_macro_name(&mut self, change: &str) -> Option<Piece> {
        let name = self.lex();
        if !name.is_identifier() {
            self.expected("a macro's name", name);
            return None;
        }
        let spelling = self.names.text(name.symbol);
        let reason = match spelling {
            "defined" => "it is an operator of the preprocessor",
            "__LINE__" | "__FILE__" | "__VERSION__" => "it is predefined",
            _ if spelling.starts_with("GL_") => "names that start with `GL_` are reserved",
            _ => return Some(name),
        };
        self.reports.error(name.span, format!("`{spelling}` cannot be {change}: {reason}"));
        None
    }

    /// Reads from after the opening parenthesis.
    fn parameter_list(&mut self) -> Option<Range<u32>> {
        let start = self.buffers.macros.parameters.len();
        loop {
            let name = self.lex();
            let earlier = &self.buffers.macros.parameters[start..];
            if name.kind == TokenKind::RightParen && earlier.is_empty() {
                break;
            } else if name.kind == TokenKind::Dot {
                self.reports.error(name.span, "GLSL has no macros with a variable number of arguments");
                return None;
            } else if !name.is_identifier() {
                self.expected("a parameter's name", name);
                return None;
            } else if earlier.contains(&name.symbol) {
                self.reports.error(name.span, format!("two parameters are named `{}`", self.names.text(name.symbol)));
                return None;
            } else if earlier.len() == MOST_PARAMETERS {
                self.reports.error(name.span, format!("the macro has more than {MOST_PARAMETERS} parameters"));
                return None;
            }
            self.buffers.macros.parameters.push(name.symbol);
            let separator = self.lex();
            match separator.kind {
                TokenKind::Comma => {}
                TokenKind::RightParen => break,
                _ => {
                    self.expected("`,` or `)`", separator);
                    return None;
                }
            }
        }
        Some(start as u32..self.buffers.macros.parameters.len() as u32)
    }
}
