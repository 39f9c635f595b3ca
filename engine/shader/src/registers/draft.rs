//! Instructions before registers are chosen. A componentwise draft computes one component, so that each lives and dies
//! on its own.

use smallvec::SmallVec;

use super::code::{Arithmetic, File, Modifiers, Opcode};
use crate::arena::{Arena, Id, id};
use crate::source::Span;

id!(
    /// Up to four virtual components that are to share a register.
    Group
);

/// One component of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Word {
    pub home: Home,
    pub modifiers: Modifiers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Home {
    Virtual(Group, u8),
    /// With an address.
    Fixed(File, u32),
    Literal(u32),
}

pub(super) type Words = SmallVec<[Word; 4]>;

impl Word {
    pub const ZERO: Word = Word::literal(0);
    pub const TRUE: Word = Word::literal(u32::MAX);

    const fn at(home: Home) -> Word {
        Word { home, modifiers: Modifiers { absolute: false, negate: false } }
    }

    pub const fn literal(bits: u32) -> Word {
        Word::at(Home::Literal(bits))
    }

    pub const fn float(number: f32) -> Word {
        Word::literal(number.to_bits())
    }

    pub fn fixed(file: File, address: u32) -> Word {
        Word::at(Home::Fixed(file, address))
    }

    pub fn bits(self) -> Option<u32> {
        if let Home::Literal(bits) = self.home { Some(bits) } else { None }
    }

    pub fn negated(self) -> Word {
        self.with(Modifiers { negate: !self.modifiers.negate, ..self.modifiers })
    }

    pub fn absolute(self) -> Word {
        self.with(Modifiers { absolute: true, negate: false })
    }

    fn with(self, modifiers: Modifiers) -> Word {
        self.bits().map_or(Word { modifiers, ..self }, |bits| Word::literal(modifiers.apply(bits)))
    }

    /// An index over all virtual components.
    pub fn number(self) -> Option<usize> {
        if let Home::Virtual(group, component) = self.home {
            Some(group.index() * 4 + usize::from(component))
        } else {
            None
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Draft {
    pub opcode: Opcode,
    /// All in one group or register.
    pub results: Words,
    pub sources: Words,
    pub masked: bool,
    pub span: Span,
}

impl Draft {
    /// Whether it must run even if nothing reads its results.
    pub fn has_effect(&self) -> bool {
        use super::code::{Action, Image};
        let acts = matches!(
            self.opcode,
            Opcode::Index { .. } | Opcode::Atomic { .. } | Opcode::Image(Image { action: Action::Atomic(_), .. })
        );
        acts || self.results.first().is_none_or(|result| result.number().is_none())
    }
}

/// The drafts of one function.
#[derive(Default)]
pub(super) struct Drafts {
    pub list: Vec<Draft>,
    /// Whether each group's components must keep their places, as the results of one instruction do.
    pub pinned: Arena<Group, bool>,
    /// For each virtual component, the draft that computes it, if that is a product.
    products: Vec<Option<u32>>,
    pub span: Span,
}

impl Drafts {
    pub fn fresh(&mut self, count: usize) -> Words {
        let mut words = Words::with_capacity(count);
        while words.len() < count {
            let group = self.pinned.push(false);
            self.products.extend([None; 4]);
            words.extend((0..4).take(count - words.len()).map(|component| Word::at(Home::Virtual(group, component))));
        }
        words
    }

    pub fn push(&mut self, opcode: Opcode, results: &[Word], sources: &[Word], masked: bool) {
        let (results, sources) = (Words::from_slice(results), Words::from_slice(sources));
        self.list.push(Draft { opcode, results, sources, masked, span: self.span });
    }

    pub fn effect(&mut self, opcode: Opcode, sources: &[Word]) {
        self.push(opcode, &[], sources, false);
    }

    /// An instruction that is not componentwise, with up to four results.
    pub fn compute(&mut self, opcode: Opcode, count: usize, sources: &[Word]) -> Words {
        let results = self.fresh(count);
        if let Some(Home::Virtual(group, _)) = results.first().map(|word| word.home) {
            self.pinned[group] = opcode.pins_results();
        }
        self.push(opcode, &results, sources, false);
        results
    }

    /// A componentwise instruction. An operand of one word stands for each component.
    pub fn each(&mut self, opcode: Opcode, operands: &[&[Word]]) -> Words {
        let results = self.fresh(operands.iter().map(|operand| operand.len()).max().unwrap_or(0));
        for (index, &result) in results.iter().enumerate() {
            let sources: Words = operands.iter().map(|operand| operand[index % operand.len()]).collect();
            let (opcode, sources) = self.fused(opcode, sources);
            if let (Opcode::Arithmetic(Arithmetic::Multiply), Some(number)) = (opcode, result.number()) {
                self.products[number] = Some(self.list.len() as u32);
            }
            self.push(opcode, &[result], &sources, false);
        }
        results
    }

    pub fn arithmetic(&mut self, op: Arithmetic, operands: &[&[Word]]) -> Words {
        self.each(Opcode::Arithmetic(op), operands)
    }

    /// A sum of which one side is a product takes its factors. The product goes unless something else reads it.
    fn fused(&self, opcode: Opcode, sources: Words) -> (Opcode, Words) {
        if opcode == Opcode::Arithmetic(Arithmetic::Add) {
            for (product, other) in [(sources[1], sources[0]), (sources[0], sources[1])] {
                let draft = product.number().and_then(|number| self.products[number]);
                if let Some(draft) = draft.filter(|_| !product.modifiers.absolute) {
                    let mut factors = self.list[draft as usize].sources.clone();
                    if product.modifiers.negate {
                        let signed = usize::from(factors[1].bits().is_some());
                        factors[signed] = factors[signed].negated();
                    }
                    factors.push(other);
                    return (Opcode::Arithmetic(Arithmetic::MultiplyAdd), factors);
                }
            }
        }
        (opcode, sources)
    }

    pub fn copy(&mut self, words: &[Word]) -> Words {
        if words.is_empty() { Words::new() } else { self.arithmetic(Arithmetic::Move, &[words]) }
    }

    /// No target may be among the values, other than as its own.
    pub fn assign(&mut self, targets: &[Word], values: &[Word], masked: bool) {
        for (target, value) in targets.iter().zip(values).filter(|(target, value)| target != value) {
            self.push(Opcode::Arithmetic(Arithmetic::Move), &[*target], &[*value], masked);
        }
    }

    /// Assigns as if all values were read first.
    pub fn assign_at_once(&mut self, targets: &[Word], values: &[Word], masked: bool) {
        let changes = targets.iter().zip(values).filter(|(target, value)| target != value);
        let overwritten: rustc_hash::FxHashSet<Home> = changes.map(|(target, _)| target.home).collect();
        let saved = |value: &Word| if overwritten.contains(&value.home) { self.copy(&[*value])[0] } else { *value };
        let values: Words = values.iter().map(saved).collect();
        self.assign(targets, &values, masked);
    }
}
