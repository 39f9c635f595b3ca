//! Interned spellings: one buffer of text, and an open-addressing table over it.

use std::ops::Range;

/// An interned spelling. Symbols count up from zero, so they index side tables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(u32);

impl Symbol {
    /// The empty string.
    pub const EMPTY: Symbol = Symbol(0);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

pub(crate) struct Names {
    text: String,
    /// Symbol `n` is `text[bounds[n]..bounds[n + 1]]`.
    bounds: Vec<u32>,
    /// A power of two in length, and at most half full.
    slots: Vec<Slot>,
}

/// Most names fit in `head`, so a lookup seldom touches the text.
#[derive(Clone, Copy)]
struct Slot {
    head: u64,
    length: u32,
    symbol: Symbol,
}

const VACANT: Slot = Slot { head: 0, length: 0, symbol: Symbol::EMPTY };
const FEWEST_SLOTS: usize = 512;

impl Default for Names {
    fn default() -> Self {
        Names { text: String::new(), bounds: vec![0, 0], slots: vec![VACANT; FEWEST_SLOTS] }
    }
}

impl Names {
    /// Forgets every name but keeps the memory.
    pub fn clear(&mut self) {
        // Sized for a compile like the last, so that one huge shader does not slow all that follow.
        self.slots.truncate((self.len() * 4).next_power_of_two().max(FEWEST_SLOTS));
        self.slots.fill(VACANT);
        self.text.clear();
        self.bounds.truncate(2);
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        if text.is_empty() { Symbol::EMPTY } else { self.intern_range(text, 0..text.len()) }
    }

    /// Interns a part of `source` that is not empty. Fastest when eight bytes can be read from its start.
    #[inline(always)]
    pub fn intern_range(&mut self, source: &str, range: Range<usize>) -> Symbol {
        let head = head(&source.as_bytes()[range.start..], range.len());
        match self.probe(head, &source.as_bytes()[range.clone()]) {
            Ok(symbol) => symbol,
            Err(vacancy) => self.insert(vacancy, head, &source[range]),
        }
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        if text.is_empty() {
            return Some(Symbol::EMPTY);
        }
        self.probe(head(text.as_bytes(), text.len()), text.as_bytes()).ok()
    }

    #[inline]
    pub fn text(&self, symbol: Symbol) -> &str {
        &self.text[self.range(symbol)]
    }

    #[inline]
    pub fn bytes(&self, symbol: Symbol) -> &[u8] {
        &self.text.as_bytes()[self.range(symbol)]
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    /// Every symbol, in order of index.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        self.symbols_from(0)
    }

    /// The symbols whose index is `first` or more.
    pub fn symbols_from(&self, first: usize) -> impl Iterator<Item = Symbol> + use<> {
        (first as u32..self.len() as u32).map(Symbol)
    }

    #[inline]
    fn range(&self, symbol: Symbol) -> Range<usize> {
        self.bounds[symbol.index()] as usize..self.bounds[symbol.index() + 1] as usize
    }

    /// The symbol of `name`, or the slot where it belongs.
    #[inline(always)]
    fn probe(&self, head: u64, name: &[u8]) -> Result<Symbol, usize> {
        let mask = self.slots.len() - 1;
        let mut index = hash(head, name) & mask;
        loop {
            let slot = self.slots[index];
            if slot.head == head
                && slot.length as usize == name.len()
                && (name.len() <= 8 || self.bytes(slot.symbol) == name)
            {
                return Ok(slot.symbol);
            }
            if slot.length == 0 {
                return Err(index);
            }
            index = (index + 1) & mask;
        }
    }

    #[inline(never)]
    fn insert(&mut self, vacancy: usize, head: u64, name: &str) -> Symbol {
        let symbol = Symbol(self.len() as u32);
        self.text.push_str(name);
        self.bounds.push(self.text.len() as u32);
        self.slots[vacancy] = Slot { head, length: name.len() as u32, symbol };
        if self.len() * 2 > self.slots.len() {
            self.grow();
        }
        symbol
    }

    #[cold]
    fn grow(&mut self) {
        let size = self.slots.len() * 4;
        self.slots.clear();
        self.slots.resize(size, VACANT);
        for symbol in self.symbols_from(1) {
            let name = self.bytes(symbol);
            let head = head(name, name.len());
            if let Err(vacancy) = self.probe(head, name) {
                self.slots[vacancy] = Slot { head, length: name.len() as u32, symbol };
            }
        }
    }
}

/// The first eight bytes of the name that takes the first `length` bytes of `bytes`, filled up with zeros.
#[inline(always)]
fn head(bytes: &[u8], length: usize) -> u64 {
    match bytes.first_chunk() {
        Some(&chunk) => u64::from_le_bytes(chunk) & (u64::MAX >> (64 - 8 * length.min(8))),
        None => bytes[..length].iter().rev().fold(0, |head, &byte| head << 8 | u64::from(byte)),
    }
}

#[inline(always)]
fn hash(head: u64, name: &[u8]) -> usize {
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * 0x9E37_79B9_7F4A_7C15;
        product as u64 ^ (product >> 64) as u64
    };
    let mut state = mix(0, head);
    if name.len() > 8 {
        let middle = name[8..name.len() - 1].as_chunks().0;
        for &chunk in middle.iter().chain(name.last_chunk()) {
            state = mix(state, u64::from_le_bytes(chunk));
        }
    }
    (state >> 20) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_keep_their_symbols_as_the_table_grows_and_is_reused() {
        let mut names = Names::default();
        let texts: Vec<_> = (0..5000).map(|number| format!("{}{number}", "n".repeat(number % 30))).collect();
        for _ in 0..2 {
            let symbols: Vec<_> = texts.iter().map(|text| names.intern(text)).collect();
            assert_eq!(names.len(), texts.len() + 1);
            for (text, symbol) in texts.iter().zip(symbols) {
                assert_eq!(names.text(symbol), text);
                assert_eq!(names.find(text), Some(symbol));
                assert_eq!(names.intern_range(&format!("+{text}+ padding"), 1..text.len() + 1), symbol);
            }
            names.clear();
            assert_eq!(names.find(&texts[7]), None);
            assert_eq!(names.intern(""), Symbol::EMPTY);
        }
    }
}
