//! `#if` and its kin, and the skipping of the regions that they leave out.

use super::directive::Keyword;
use super::run::{Run, Step};
use crate::source::Span;

/// An `#if` whose `#endif` has not come yet.
pub(super) struct Conditional {
    pub opening: Span,
    /// Whether one of its branches has been chosen.
    taken: bool,
    else_directive: Option<Span>,
}

impl Run<'_> {
    /// Obeys a conditional directive met in text that is being read.
    pub fn conditional(&mut self, keyword: Keyword, span: Span) -> Step {
        let mut reading = self.branch(keyword, span)?;
        // Counts the conditionals that start inside the skipped text.
        let mut depth = 0usize;
        while !reading {
            self.check_error_count()?;
            self.skip_line();
            let Some(hash) = self.lexer.skip_to_directive(self.sources.buffer().as_bytes()) else { break };
            let name = self.lex();
            match self.keyword(name) {
                Some(Keyword::If | Keyword::Ifdef | Keyword::Ifndef) => depth += 1,
                Some(Keyword::Endif) if depth > 0 => depth -= 1,
                Some(keyword @ (Keyword::Elif | Keyword::Else | Keyword::Endif)) if depth == 0 => {
                    reading = self.branch(keyword, hash.to(name.span))?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Returns whether the text after the directive is to be read.
    fn branch(&mut self, keyword: Keyword, span: Span) -> Step<bool> {
        if matches!(keyword, Keyword::If | Keyword::Ifdef | Keyword::Ifndef) {
            self.buffers.conditionals.push(Conditional { opening: span, taken: false, else_directive: None });
        } else if self.buffers.conditionals.len() == self.conditionals_outside_file() {
            self.reports.error(span, format!("`{}` has no `#if` before it", keyword.spelling()));
            return Ok(true);
        }
        if matches!(keyword, Keyword::Else | Keyword::Endif) {
            self.expect_end_of_line(keyword.spelling());
        }
        if keyword == Keyword::Endif {
            self.buffers.conditionals.pop();
            return Ok(true);
        }
        let index = self.buffers.conditionals.len() - 1;
        let open = &mut self.buffers.conditionals[index];
        if let Some(earlier) = open.else_directive {
            let message = format!("`{}` comes after `#else`", keyword.spelling());
            self.reports.error(span, message).related(earlier, "the `#else` is here");
        } else if keyword == Keyword::Else {
            open.else_directive = Some(span);
        }
        if open.taken {
            return Ok(false);
        }
        let holds = match keyword {
            Keyword::If | Keyword::Elif => self.condition()?,
            Keyword::Ifdef | Keyword::Ifndef => self.tested_name(keyword).map(|is| is == (keyword == Keyword::Ifdef)),
            _ => Some(true),
        };
        // With a faulty condition there is no telling which branch was meant.
        self.spoiled |= holds.is_none();
        self.buffers.conditionals[index].taken = holds != Some(false);
        Ok(holds == Some(true))
    }

    fn tested_name(&mut self, keyword: Keyword) -> Option<bool> {
        let name = self.lex();
        if !name.is_identifier() {
            self.expected("a macro's name", name);
            return None;
        }
        self.expect_end_of_line(keyword.spelling());
        Some(self.is_defined(name.symbol))
    }
}
