//! Interned spellings.

use rustc_hash::FxHashMap;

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
    texts: Vec<String>,
    symbols: FxHashMap<String, Symbol>,
}

impl Default for Names {
    fn default() -> Self {
        let mut names = Names { texts: Vec::new(), symbols: FxHashMap::default() };
        names.clear();
        names
    }
}

impl Names {
    /// Forgets every name but keeps the memory.
    pub fn clear(&mut self) {
        self.texts.clear();
        self.symbols.clear();
        self.intern("");
    }

    pub fn intern(&mut self, text: &str) -> Symbol {
        self.find(text).unwrap_or_else(|| {
            let symbol = Symbol(self.texts.len() as u32);
            self.texts.push(text.to_owned());
            self.symbols.insert(text.to_owned(), symbol);
            symbol
        })
    }

    pub fn find(&self, text: &str) -> Option<Symbol> {
        self.symbols.get(text).copied()
    }

    pub fn text(&self, symbol: Symbol) -> &str {
        &self.texts[symbol.index()]
    }

    pub fn len(&self) -> usize {
        self.texts.len()
    }

    /// Every symbol, in order of index.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        (0..self.len() as u32).map(Symbol)
    }
}
