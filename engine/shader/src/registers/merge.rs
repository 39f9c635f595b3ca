//! Joins the drafts of neighbouring components into instructions with write masks and swizzles.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::code::{Destination, File, Instruction, Modifiers, Opcode, Register, Source};
use super::draft::{Draft, Home, Word};
use super::notes::place;
use crate::source::SourceMap;

/// The file of constants: tables, and the literals that instructions name.
#[derive(Default)]
pub(super) struct Constants {
    pub words: Vec<u32>,
    /// The latest register that holds each literal.
    literals: FxHashMap<u32, usize>,
    /// Literals may be added behind this.
    tables_end: usize,
}

impl Constants {
    /// Returns its address.
    pub fn add_table(&mut self, words: impl IntoIterator<Item = u32>) -> u32 {
        self.pad();
        let start = self.words.len();
        self.words.extend(words);
        self.pad();
        self.tables_end = self.words.len();
        start as u32
    }

    pub fn pad(&mut self) {
        self.words.resize(self.words.len().next_multiple_of(4), 0);
    }

    fn register(&self, index: usize) -> &[u32] {
        &self.words[index * 4..(index * 4 + 4).min(self.words.len())]
    }

    /// Up to four literals, in one register.
    fn source(&mut self, literals: &[u32]) -> Source {
        let holds_all = |&index: &usize| literals.iter().all(|literal| self.register(index).contains(literal));
        let known = literals.iter().filter_map(|literal| self.literals.get(literal).copied()).find(holds_all);
        let index = known.unwrap_or_else(|| {
            if self.words.len() % 4 + literals.len() > 4 {
                self.pad();
            }
            let index = self.words.len().max(self.tables_end) / 4;
            for &literal in literals {
                if !self.register(index).contains(&literal) {
                    self.words.push(literal);
                }
                self.literals.insert(literal, index);
            }
            index
        });
        let component = |literal| self.register(index).iter().position(|word| word == literal).unwrap_or(0) as u8;
        let register = Register { file: File::Constant, index: index as u32 };
        Source { register, swizzle: literals.iter().map(component).collect(), modifiers: Modifiers::default() }
    }
}

/// `None` for a literal.
fn register(word: &Word) -> Option<Register> {
    if let Home::Fixed(file, address) = word.home { Some(Register { file, index: address / 4 }) } else { None }
}

fn component(word: &Word) -> u8 {
    if let Home::Fixed(_, address) = word.home { (address % 4) as u8 } else { 0 }
}

fn share_a_source(a: &Word, b: &Word) -> bool {
    register(a) == register(b) && a.modifiers == b.modifiers
}

/// The words must share a source.
fn source(words: &[Word], constants: &mut Constants) -> Source {
    match register(&words[0]) {
        Some(register) => {
            Source { register, swizzle: words.iter().map(component).collect(), modifiers: words[0].modifiers }
        }
        None => constants.source(&words.iter().filter_map(|word| word.bits()).collect::<SmallVec<[u32; 4]>>()),
    }
}

fn can_join(run: &[Draft], next: &Draft) -> bool {
    let first = &run[0];
    let is_independent = |earlier: &Draft| {
        let reads = |reader: &Draft, writer: &Draft| reader.sources.iter().any(|it| it.home == writer.results[0].home);
        earlier.results[0] != next.results[0] && !reads(next, earlier) && !reads(earlier, next)
    };
    first.opcode.is_componentwise()
        && (first.opcode, first.masked) == (next.opcode, next.masked)
        && share_a_source(&first.results[0], &next.results[0])
        && first.sources.iter().zip(&next.sources).all(|(a, b)| share_a_source(a, b))
        && (matches!(first.opcode, Opcode::Arithmetic(_)) || first.sources.get(1) == next.sources.get(1))
        && run.iter().all(is_independent)
}

pub(super) fn merge(mut drafts: &[Draft], constants: &mut Constants, sources: &SourceMap) -> Vec<Instruction> {
    let mut instructions = Vec::new();
    while let Some(first) = drafts.first() {
        let length = (1..drafts.len()).find(|&next| !can_join(&drafts[..next], &drafts[next])).unwrap_or(drafts.len());
        let mut run: SmallVec<[&Draft; 4]> = drafts[..length].iter().collect();
        drafts = &drafts[length..];
        run.sort_by_key(|draft| draft.results.first().map(component));

        let written = || run.iter().flat_map(|draft| &draft.results).filter(|word| register(word).is_some());
        let destination = written().next().and_then(register).map(|register| Destination {
            register,
            write_mask: written().map(|word| 1 << component(word)).sum(),
            masked: first.masked,
        });
        let column = |index: usize| run.iter().map(|draft| draft.sources[index]).collect::<SmallVec<[Word; 4]>>();
        let operands = if first.opcode.is_componentwise() {
            (0..first.sources.len()).map(|index| source(&column(index), constants)).collect()
        } else {
            let runs = first.sources.chunk_by(share_a_source).flat_map(|words| words.chunks(4));
            runs.map(|words| source(words, constants)).collect()
        };
        let place = can_fail(first.opcode).then(|| place(sources, first.span));
        instructions.push(Instruction { opcode: first.opcode, destination, sources: operands, place });
    }
    instructions
}

fn can_fail(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        Index { .. }
            | Length { .. }
            | Load { .. }
            | Store { .. }
            | Atomic { .. }
            | Image(_)
            | Loop
            | Repeat { .. }
            | Barrier
    )
}
