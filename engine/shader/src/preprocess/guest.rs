//! A user's program: the pragmas that only it has, and the tree of its children.

use super::piece::Role;
use super::run::{Halt, Run, Step};
use super::{Input, Preprocessor, Purpose, Unit};
use crate::include::IncludedFile;
use crate::names::Symbol;
use crate::program::{Channel, Filter, Sampling, SurfaceModes};
use crate::source::Span;
use crate::{Source, Stage, Version};

/// How deep effects may be each other's children, and how many one tree may hold.
const MOST_GENERATIONS: usize = 16;
const MOST_EFFECTS: usize = 256;

/// One file of a user's program, with all that it includes.
pub(crate) struct Guest {
    pub unit: Unit,
    /// What its uniforms' names start with: nothing, or `child.` and so on down the tree.
    pub prefix: String,
    /// Each with its name, and its index among the guests.
    pub children: Vec<(Symbol, Span, usize)>,
}

#[derive(Debug, Default)]
pub(crate) struct Pragmas {
    pub surface: SurfaceModes,
    pub channels: [Option<Channel>; 4],
    pub sampling: [Sampling; 4],
    pub after_tonemap: bool,
    children: Vec<Child>,
}

#[derive(Debug)]
struct Child {
    name: Symbol,
    name_span: Span,
    directive: Span,
    file: IncludedFile,
}

struct Family<'a> {
    preprocessor: &'a mut Preprocessor,
    input: Input<'a>,
    version: Version,
    stage: Stage,
    guests: Vec<Guest>,
    ancestors: Vec<IncludedFile>,
}

impl Preprocessor {
    /// Preprocesses a user's program. Children come before their parents, so `source` is the last.
    pub fn run_guest(
        &mut self,
        mut input: Input<'_>,
        source: Source<'_>,
        version: Version,
        stage: Stage,
    ) -> Option<Vec<Guest>> {
        let (input, guests, ancestors) = (input.reborrow(), Vec::new(), Vec::new());
        let mut family = Family { preprocessor: self, input, version, stage, guests, ancestors };
        family.add(source, String::new(), Span::NONE)?;
        Some(family.guests)
    }
}

impl Family<'_> {
    fn add(&mut self, source: Source<'_>, prefix: String, parent: Span) -> Option<usize> {
        let purpose = Purpose::Guest { version: self.version, stage: self.stage, parent };
        let mut unit = self.preprocessor.run(self.input.reborrow(), source, purpose)?;
        let mut children = Vec::new();
        for Child { name, name_span, directive, file } in std::mem::take(&mut unit.pragmas.children) {
            if let Some(fault) = self.refusal(&file) {
                self.input.reports.error(directive, fault);
                return None;
            }
            self.ancestors.push(file.clone());
            let prefix = format!("{prefix}{}.", self.input.names.text(name));
            children.push((name, name_span, self.add(Source::new(&file.name, &file.text), prefix, directive)?));
            self.ancestors.pop();
        }
        self.guests.push(Guest { unit, prefix, children });
        Some(self.guests.len() - 1)
    }

    fn refusal(&self, file: &IncludedFile) -> Option<String> {
        let is_same = |other: &IncludedFile| other.text == file.text && other.name.file_name() == file.name.file_name();
        if self.ancestors.iter().any(is_same) {
            Some(format!("`{}` is among its own children", file.name.display()))
        } else if self.ancestors.len() == MOST_GENERATIONS || self.guests.len() >= MOST_EFFECTS {
            Some(format!("a tree of effects may be {MOST_GENERATIONS} deep and hold {MOST_EFFECTS}"))
        } else {
            None
        }
    }
}

impl Run<'_> {
    /// Obeys the pragma if it is one of a guest's. Returns the text to include, if there is one.
    pub fn guest_pragma(&mut self, name: Symbol, span: Span) -> Step<Option<Span>> {
        match self.names.bytes(name) {
            b"common" => return self.include(span),
            b"child" => self.child(span)?,
            b"surface" => self.surface_modes(span),
            b"post" => self.post(),
            &[b'c', b'h', b'a', b'n', b'n', b'e', b'l', digit @ b'0'..=b'9'] => self.channel(digit - b'0', span)?,
            _ => {
                let known = ["common", "child", "surface", "post", "channel0"];
                let word = self.names.text(name);
                if let Some(similar) = super::directive::one_slip_from(word, known.into_iter()) {
                    self.reports
                        .warning(span, format!("`#pragma {word}` means nothing"))
                        .help(format!("did you mean `{similar}`?"));
                }
            }
        }
        Ok(None)
    }

    fn child(&mut self, directive: Span) -> Step {
        let name = self.lex();
        if !name.is_identifier() {
            self.expected("a name for the child", name).help("write `#pragma child NAME \"FILE\"`");
            return Err(Halt);
        }
        let (file, directive) = self.named_file(directive)?;
        self.pragmas.children.push(Child { name: name.symbol, name_span: name.span, directive, file });
        Ok(())
    }

    fn surface_modes(&mut self, directive: Span) {
        loop {
            let word = self.lex();
            let modes = &mut self.pragmas.surface;
            *match self.names.text(word.symbol) {
                _ if word.role == Role::EndOfLine => break,
                _ if word.kind == crate::token::TokenKind::Comma => continue,
                "unlit" => &mut modes.unlit,
                "mask" => &mut modes.mask,
                "blend" => &mut modes.blend,
                "additive" => &mut modes.additive,
                "double_sided" => &mut modes.double_sided,
                "no_shadow" => &mut modes.no_shadow,
                _ => {
                    self.expected("a mode", word)
                        .help("the modes are `unlit`, `mask`, `blend`, `additive`, `double_sided` and `no_shadow`");
                    return;
                }
            } = true;
        }
        if self.pragmas.surface.blend && self.pragmas.surface.additive {
            self.reports.error(directive, "a surface cannot be both `blend` and `additive`");
        }
    }

    fn post(&mut self) {
        let word = self.lex();
        match self.word(word) {
            "after_tonemap" => self.pragmas.after_tonemap = true,
            "before_tonemap" => self.pragmas.after_tonemap = false,
            _ => {
                self.expected("`after_tonemap` or `before_tonemap`", word);
                return;
            }
        }
        self.expect_end_of_line("#pragma post");
    }

    fn sampling(&mut self) -> Sampling {
        let mut sampling = Sampling::default();
        loop {
            let word = self.lex();
            match self.word(word) {
                _ if word.role == Role::EndOfLine => return sampling,
                "cube" => sampling.cube = true,
                "nearest" => sampling.filter = Some(Filter::Nearest),
                "linear" => sampling.filter = Some(Filter::Linear),
                "mipmap" => sampling.filter = Some(Filter::Mipmap),
                "repeat" => sampling.repeat = Some(true),
                "clamp" => sampling.repeat = Some(false),
                "no_flip" => sampling.no_flip = true,
                _ => {
                    self.expected("`cube`, `nearest`, `linear`, `mipmap`, `repeat`, `clamp` or `no_flip`", word);
                    return sampling;
                }
            }
        }
    }

    fn channel(&mut self, index: u8, directive: Span) -> Step {
        let start = self.lexer;
        let word = self.lex();
        let (written, span) = if word.is_identifier() {
            (self.word(word).to_owned(), word.span)
        } else {
            self.lexer = start;
            let (name, _) = self.header_name()?;
            (self.sources.buffer()[name.start as usize + 1..name.end as usize - 1].to_owned(), name)
        };
        let channel = match written.as_str() {
            "self" => Channel::Own,
            "keyboard" => Channel::Keyboard,
            _ if word.is_identifier() || written.is_empty() => {
                self.reports.error(span, "expected a file's name in quotes, `self` or `keyboard`");
                return Ok(());
            }
            _ => Channel::File(self.sources.beside(span.start, &written)),
        };
        let sampling = self.sampling();
        match self.pragmas.channels.get_mut(usize::from(index)) {
            Some(slot @ None) => (*slot, self.pragmas.sampling[usize::from(index)]) = (Some(channel), sampling),
            Some(_) => _ = self.reports.error(directive, format!("channel {index} is given twice")),
            None => _ = self.reports.error(directive, "the channels are `channel0` to `channel3`"),
        }
        Ok(())
    }
}
