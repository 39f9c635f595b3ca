//! What each name means at the point being checked.

use super::Checker;
use crate::builtins::Form;
use crate::ir::Type;
use crate::names::Symbol;
use crate::source::Span;
use crate::tree::{Home, RoutineId, Usage, VariableId};

#[derive(Clone, Copy)]
pub(super) enum Binding {
    None,
    Variable(VariableId),
    /// A member of a block without an instance name.
    Member(VariableId, u32),
    Type(Type),
    /// The latest overload.
    Routine(RoutineId),
    /// A block's name, which nothing else may take.
    Block,
    /// Already reported as unknown.
    Poisoned,
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub binding: Binding,
    pub depth: u32,
    pub span: Span,
}

/// Built-in names, and those that a host exports.
pub(super) const OUTER: u32 = 0;
pub(super) const GLOBAL: u32 = 1;
const UNBOUND: Entry = Entry { binding: Binding::None, depth: OUTER, span: Span::NONE };

/// One entry per symbol, so a lookup is an index; leaving a scope puts back what it shadowed.
#[derive(Default)]
pub(super) struct Scopes {
    entries: Vec<Entry>,
    shadowed: Vec<(Symbol, Entry)>,
    /// For each local scope, how long `shadowed` was when it opened.
    starts: Vec<usize>,
    /// The built-in functions of each name, once looked up.
    pub builtins: Vec<Option<&'static [Form]>>,
}

impl Scopes {
    pub fn reset(&mut self, symbols: usize) {
        self.entries.clear();
        self.entries.resize(symbols, UNBOUND);
        self.builtins.clear();
        self.builtins.resize(symbols, None);
        self.shadowed.clear();
        self.starts.clear();
    }

    pub fn depth(&self) -> u32 {
        GLOBAL + self.starts.len() as u32
    }

    pub fn is_global(&self) -> bool {
        self.starts.is_empty()
    }

    #[inline]
    pub fn get(&self, name: Symbol) -> Entry {
        self.entries.get(name.index()).copied().unwrap_or(UNBOUND)
    }

    /// Binds a name at a depth that is never left.
    pub fn set(&mut self, name: Symbol, entry: Entry) {
        // A module or a setting can bring names that the source never spells.
        if name.index() >= self.entries.len() {
            self.entries.resize(name.index() + 1, UNBOUND);
        }
        self.entries[name.index()] = entry;
    }

    pub fn bind(&mut self, name: Symbol, binding: Binding, span: Span) {
        if !self.is_global() {
            self.shadowed.push((name, self.get(name)));
        }
        self.set(name, Entry { binding, depth: self.depth(), span });
    }

    /// Unbinds the names for which `keep` is false, and makes the others shadowable.
    pub fn retain(&mut self, keep: impl Iterator<Item = bool>) {
        for (entry, keep) in self.entries.iter_mut().zip(keep) {
            *entry = if keep { Entry { depth: OUTER, ..*entry } } else { UNBOUND };
        }
    }
}

impl Checker<'_> {
    pub fn enter_scope(&mut self) {
        let scopes = &mut self.memory.scopes;
        scopes.starts.push(scopes.shadowed.len());
    }

    pub fn leave_scope(&mut self) {
        let start = self.memory.scopes.starts.pop().unwrap_or(0);
        for index in (start..self.memory.scopes.shadowed.len()).rev() {
            let (name, entry) = self.memory.scopes.shadowed[index];
            if self.lints() {
                self.warn_if_unused(name);
            }
            self.memory.scopes.set(name, entry);
        }
        self.memory.scopes.shadowed.truncate(start);
        let depth = self.memory.scopes.depth();
        while self.memory.precisions.pop_if(|statement| statement.0 > depth).is_some() {}
    }

    fn warn_if_unused(&mut self, name: Symbol) {
        let Binding::Variable(variable) = self.binding(name) else { return };
        let variable = self.tree.variables[variable];
        let text = self.names.text(name);
        if !variable.usage.contains(Usage::NAMED)
            && variable.home != Home::Parameter
            && !text.starts_with('_')
            && self.reports.error_count() == 0
        {
            self.reports
                .warning(variable.span, format!("`{text}` is never used"))
                .help(format!("remove it, or name it `_{text}`"));
        }
    }

    #[inline]
    pub(super) fn binding(&self, name: Symbol) -> Binding {
        self.memory.scopes.get(name).binding
    }

    #[inline]
    pub fn named_type(&self, name: Symbol) -> Option<Type> {
        if let Binding::Type(ty) = self.binding(name) { Some(ty) } else { None }
    }

    /// Whether the name is known to mean something, built-in functions that have been called among them.
    #[inline]
    pub fn is_declared(&self, name: Symbol) -> bool {
        !matches!(self.binding(name), Binding::None) || self.memory.scopes.builtins[name.index()].is_some()
    }

    /// Binds a new name in the innermost scope, unless it is taken there.
    pub(super) fn declare(&mut self, name: Symbol, span: Span, binding: Binding) {
        let earlier = self.memory.scopes.get(name);
        if name == Symbol::EMPTY {
            return;
        }
        if earlier.depth == self.memory.scopes.depth() && !matches!(earlier.binding, Binding::None | Binding::Poisoned)
        {
            let name = self.text(name);
            self.error(span, format!("`{name}` is declared twice in this scope"))
                .related(earlier.span, "first declared here");
        }
        self.memory.scopes.bind(name, binding, span);
    }

    /// Refuses a name that only the language may declare.
    pub(super) fn check_not_reserved(&mut self, name: Symbol, span: Span) {
        if self.names.text(name).starts_with("gl_") {
            let name = self.text(name);
            self.error(span, format!("`{name}` cannot be declared: names that start with `gl_` are reserved"));
        }
    }
}
