//! Hosts and their guests: which names each sees, and how the guest's functions fill in the host's.

use super::Checker;
use super::scope::{Binding, Entry, OUTER};
use super::suggest::Wanted;
use crate::arena::List;
use crate::names::Symbol;
use crate::preprocess::Guest;
use crate::program::Kind;
use crate::source::Span;
use crate::tree::{Direction, NodeId, RoutineId, StatementId};
use crate::{Module, Version};

/// What a host leaves for its guests, and what they have declared so far.
pub(super) struct Host {
    pub main: Option<RoutineId>,
    /// The functions that the guest must define, if they are called.
    imports: Vec<RoutineId>,
    /// Those that it has not, each with the place to blame.
    pub missing: Vec<(RoutineId, Span)>,
    exported: Vec<(Symbol, Entry)>,
    /// The `effect` of each child so far.
    children: Vec<Option<RoutineId>>,
    /// What the names of the current guest's uniforms start with.
    pub prefix: String,
    pub first_node: NodeId,
    pub first_statement: StatementId,
    pub parameters: super::parameters::Gathered,
    /// The nodes whose numbers must stay constant.
    pub pinned: Vec<List>,
}

impl Checker<'_> {
    pub fn end_host(&mut self) {
        let routines = self.tree.routines.iter();
        let imports = routines.filter(|&(id, it)| it.body.is_none() && !self.imports.has(id)).map(|it| it.0).collect();
        let mut exported = Vec::new();
        for (name, span) in std::mem::take(&mut self.exports) {
            if matches!(self.binding(name), Binding::None) {
                self.unknown(name, span, Wanted::Variable);
            }
            exported.push((name, Entry { depth: OUTER, ..self.memory.scopes.get(name) }));
        }
        self.host = Some(Host {
            main: self.main(),
            imports,
            missing: Vec::new(),
            exported,
            children: Vec::new(),
            prefix: String::new(),
            first_node: self.tree.nodes.next_id(),
            first_statement: self.tree.statements.next_id(),
            parameters: Default::default(),
            pinned: Vec::new(),
        });
        self.is_instrumented = true;
        self.tree.extras.host_nodes = self.tree.nodes.len();
        self.tree.extras.host_statements = self.tree.statements.len();
    }

    /// Begins a source that sees only built-in names, those that the host exports, its modules and its children.
    pub fn begin_guest(&mut self, guest: &Guest, modules: &[Module]) {
        // A toy has the words and macros of GLSL ES 3.00. Desktop GLSL's rules accept all that those of ES do.
        self.is_toy = guest.unit.version == Version::TOY;
        self.begin_unit(if self.is_toy { Version::LATEST } else { guest.unit.version });
        self.interface.block_names.clear();
        let Some(host) = &mut self.host else { return };
        host.prefix.clone_from(&guest.prefix);
        let names = &*self.names;
        self.memory.scopes.retain(names.symbols().map(|name| names.text(name).starts_with("gl_")));
        host.exported.iter().for_each(|&(name, entry)| self.memory.scopes.set(name, entry));
        let effects: Vec<_> = guest.children.iter().map(|child| host.children[child.2]).collect();
        self.use_modules(modules);
        for (&(name, span, _), effect) in guest.children.iter().zip(effects) {
            self.declare(name, span, effect.map_or(Binding::Poisoned, Binding::Routine));
        }
    }

    /// `end` is the end of its source.
    pub fn end_child(&mut self, end: Span) {
        let is_effect = |&&import: &&RoutineId| self.names.text(self.tree.routines[import].name) == Kind::Post.entry();
        let wanted = self.host.as_ref().and_then(|host| host.imports.iter().find(is_effect).copied());
        let effect = match wanted.map(|wanted| (wanted, self.definition(wanted, end))) {
            Some((_, Ok(effect))) => Some(effect),
            _ if self.incomplete => None,
            Some((wanted, Err(span))) => {
                self.report_missing(wanted, span);
                None
            }
            None => {
                self.error(end, "only an effect can have children");
                None
            }
        };
        self.host.iter_mut().for_each(|host| host.children.push(effect));
    }

    /// The functions that the last guest defines, and whose arguments can come from outside.
    pub(super) fn guest_functions(&self) -> Vec<RoutineId> {
        let is_callable = |&id: &RoutineId| {
            let is_plain = self.tree.parameters_of(id).iter().all(|it| !self.module.types.contents(it.ty).opaque);
            id >= self.first_routine && !self.imports.has(id) && self.tree.routines[id].body.is_some() && is_plain
        };
        self.tree.routines.ids().filter(is_callable).collect()
    }

    pub(super) fn report_missing(&mut self, import: RoutineId, span: Span) {
        self.error(span, format!("this file must define `{}`", self.describe_routine(import)));
    }

    /// Gives the functions that the host declared the guest's bodies.
    pub fn end_guest(&mut self, end: Span) {
        let Some(mut host) = self.host.take() else { return };
        for &import in &host.imports {
            match self.definition(import, end) {
                // The parameters stay the host's, so an `inout` that it calls as `out` starts without a value.
                Ok(found) => {
                    let (found, routine) = (self.tree.routines[found], &mut self.tree.routines[import]);
                    (routine.body, routine.span) = (found.body, found.span);
                }
                Err(span) => host.missing.push((import, span)),
            }
        }
        self.host = Some(host);
    }

    /// The current guest's function that fits one of the host's; or else the place to blame.
    fn definition(&self, import: RoutineId, end: Span) -> Result<RoutineId, Span> {
        let (wanted, parameters) = (self.tree.routines[import], self.tree.parameters_of(import));
        let latest = if let Binding::Routine(routine) = self.binding(wanted.name) { Some(routine) } else { None };
        let found = self.overload_with(latest, parameters).filter(|&found| {
            let mut directions =
                self.tree.parameters_of(found).iter().zip(parameters).map(|it| (it.0.direction, it.1.direction));
            directions.all(|(given, wanted)| given == wanted || (given, wanted) == (Direction::InOut, Direction::Out))
                && self.tree.routines[found].result == wanted.result
                && self.tree.routines[found].body.is_some()
        });
        found.ok_or(latest.map_or(end, |near| self.tree.routines[near].span))
    }
}
