//! `#pragma`. Its words are not expanded as macros, and one that is not known is ignored.

use super::DirectiveKind;
use super::piece::Role;
use super::run::{Run, Step};
use crate::Stage;
use crate::source::Span;
use crate::token::TokenKind;

impl Run<'_> {
    /// Returns the text to include, if there is one.
    pub fn pragma(&mut self, directive: Span) -> Step<Option<Span>> {
        let name = self.lex();
        let span = directive.to(name.span);
        match self.word(name) {
            "once" => self.once(span),
            "shader_stage" => self.shader_stage(span),
            "export" => self.export(),
            "guest_version" if self.continues_with(&["300", "es"]) => {
                self.push_directive(span, DirectiveKind::ToyGuest)
            }
            "guest_version" => _ = self.reports.error(span, "expected `#pragma guest_version 300 es`"),
            "STDGL" if self.continues_with(&["invariant", "(", "all", ")"]) => {
                self.push_directive(span, DirectiveKind::InvariantAll)
            }
            "STDGL" if self.continues_with(&["invariant"]) => {
                _ = self.reports.error(span, "expected `#pragma STDGL invariant(all)`")
            }
            "use_vulkan_memory_model" => self.push_directive(span, DirectiveKind::VulkanMemoryModel),
            "use_storage_buffer" => self.push_directive(span, DirectiveKind::StorageBuffer),
            "use_variable_pointers" => self.push_directive(span, DirectiveKind::VariablePointers),
            _ if self.is_guest() && name.is_identifier() => return self.guest_pragma(name.symbol, span),
            _ => {}
        }
        Ok(None)
    }

    /// Whether these words come next.
    fn continues_with(&self, words: &[&str]) -> bool {
        let rest = { self.lexer }.skip_line(self.sources.buffer().as_bytes());
        let rest = &self.sources.buffer()[rest.range()];
        words.iter().try_fold(rest, |rest, word| rest.trim_start().strip_prefix(word)).is_some()
    }

    fn once(&mut self, directive: Span) {
        let text = self.sources.enclosing_text(directive.start);
        if self.buffers.included_once.last() != Some(&text) {
            self.buffers.included_once.push(text);
        }
    }

    fn export(&mut self) {
        loop {
            let name = self.lex();
            match name.kind {
                TokenKind::Identifier => self.push_directive(name.span, DirectiveKind::Export(name.symbol)),
                TokenKind::Comma => {}
                _ if name.role == Role::EndOfLine => return,
                _ => {
                    self.expected("a name to export", name);
                    return;
                }
            }
        }
    }

    fn shader_stage(&mut self, span: Span) {
        let (open, name, close) = (self.lex(), self.lex(), self.lex());
        let well_formed = open.kind == TokenKind::LeftParen && close.kind == TokenKind::RightParen;
        let Some(stage) = Stage::from_name(self.word(name)).filter(|_| well_formed) else {
            let message = match self.word(name) {
                word if well_formed && !word.is_empty() => format!("unknown stage `{word}`"),
                _ => "expected a stage in parentheses".into(),
            };
            let stages = crate::stage::STAGES.map(|row| row.2).join(", ");
            self.spoil(if well_formed { name.span } else { span }, message).help(format!("the stages are {stages}"));
            self.stage.get_or_insert(Stage::Vertex);
            return;
        };
        if self.stage_is_fixed {
            return;
        }
        match self.stage_pragma {
            Some((first, _)) if first == stage => {}
            Some((first, place)) => {
                self.spoil(name.span, format!("the shader cannot be for both the {first} and the {stage} stage"))
                    .related(place, "its stage is first named here");
            }
            None => {
                if !self.tokens.is_empty() {
                    self.reports.error(span, "`#pragma shader_stage` must come before any code");
                }
                self.stage_pragma = Some((stage, name.span));
                self.stage = Some(stage);
            }
        }
    }
}
