//! Takes from modules what a source names, and then the bodies of the functions that `main` reaches.
//!
//! A module is a checked tree with ids of its own, so importing is copying with ids translated. What one module took
//! from another is followed back to where it was declared, so each struct and variable exists once in a shader.

mod body;
mod types;

use std::hash::Hash;

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use super::scope::{Binding, Entry, GLOBAL, OUTER};
use super::{Checker, Declarator};
use crate::arena::{List, id};
use crate::ir::{Constant, Global, StructId};
use crate::module::{Library, Reachable};
use crate::names::Symbol;
use crate::source::Span;
use crate::stage::Stages;
use crate::tree::{Home, Parameter, Routine, RoutineId, VariableId};
use crate::{Module, Stage};

id!(
    /// A module, among those of one compile.
    LibraryId
);

/// What a module offers.
pub(crate) struct Exports {
    /// By symbol.
    bindings: Vec<Binding>,
    imports: Imports,
    /// Whether it needed the large stack.
    pub is_deep: bool,
}

#[derive(Default)]
pub(super) struct Imports {
    libraries: crate::arena::Arena<LibraryId, Linked>,
    routines: Copies<RoutineId>,
    variables: Copies<VariableId>,
    structs: Copies<StructId>,
    constants: FxHashMap<(LibraryId, Constant), Constant>,
    /// Blocks behind references, whose members are still to be copied.
    unfilled: Vec<StructId>,
}

struct Linked {
    module: Module,
    /// What to add to its addresses; `None` for the compiler's own, which has no places.
    shift: Option<u32>,
}

/// The items of one kind that have been imported, both ways.
struct Copies<T> {
    copies: FxHashMap<(LibraryId, T), T>,
    origins: FxHashMap<T, (LibraryId, T)>,
}

impl<T> Default for Copies<T> {
    fn default() -> Self {
        Copies { copies: FxHashMap::default(), origins: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Copies<T> {
    fn add(&mut self, origin: (LibraryId, T), copy: T) -> T {
        self.copies.insert(origin, copy);
        self.origins.insert(copy, origin);
        copy
    }
}

impl Imports {
    pub fn has(&self, routine: RoutineId) -> bool {
        self.routines.origins.contains_key(&routine)
    }

    fn module(&self, library: LibraryId) -> Module {
        self.libraries[library].module.clone()
    }

    fn id_of(&self, module: &Module) -> Option<LibraryId> {
        self.libraries.iter().find(|(_, linked)| linked.module.is(module)).map(|found| found.0)
    }

    /// The copy of an item of a module, or else where that item was declared.
    fn find<T: Copy + Eq + Hash>(
        &self,
        kind: fn(&Imports) -> &Copies<T>,
        library: LibraryId,
        item: T,
    ) -> Result<T, (LibraryId, T)> {
        let theirs = &self.libraries[library].module.0.exports.imports;
        let further = kind(theirs).origins.get(&item);
        let further = further.and_then(|&(library, item)| Some((self.id_of(&theirs.libraries[library].module)?, item)));
        let origin = further.unwrap_or((library, item));
        kind(self).copies.get(&origin).copied().ok_or(origin)
    }
}

impl Checker<'_> {
    pub fn add_modules(&mut self, reachable: &[Reachable]) {
        for Reachable { module, shift } in reachable {
            self.imports.libraries.push(Linked { module: module.clone(), shift: Some(*shift) });
        }
    }

    pub(super) fn add_internal(&mut self, module: &Module) -> LibraryId {
        self.imports.libraries.push(Linked { module: module.clone(), shift: None })
    }

    /// Binds each name of the modules that the sources spell. Later modules hide earlier ones, except that functions
    /// overload each other; the source's own names hide them all.
    pub fn use_modules(&mut self, modules: &[Module]) {
        let spelled = self.names.len();
        for module in modules {
            let Some(library) = self.imports.id_of(module) else { continue };
            for name in self.names.symbols().take(spelled) {
                let binding = match module.0.exported(self.names.text(name)) {
                    Binding::None | Binding::Block | Binding::Poisoned => continue,
                    binding => self.import_binding(library, binding, self.binding(name)),
                };
                self.memory.scopes.set(name, Entry { binding, depth: OUTER, span: Span::NONE });
            }
        }
    }

    pub(super) fn import_name(&mut self, library: LibraryId, name: &str) -> Binding {
        self.import_binding(library, self.imports.module(library).0.exported(name), Binding::None)
    }

    fn import_binding(&mut self, library: LibraryId, binding: Binding, hidden: Binding) -> Binding {
        match binding {
            Binding::Variable(variable) => Binding::Variable(self.import_variable(library, variable)),
            Binding::Member(block, index) => Binding::Member(self.import_variable(library, block), index),
            Binding::Type(ty) => Binding::Type(self.import_type(library, ty)),
            Binding::Routine(latest) => {
                let module = self.imports.module(library);
                let overloads: Vec<RoutineId> = module.0.tree.overloads(Some(latest)).collect();
                let mut latest = if let Binding::Routine(routine) = hidden { Some(routine) } else { None };
                for overload in overloads.into_iter().rev() {
                    let copy = self.import_routine(library, overload);
                    if !self.tree.overloads(latest).any(|known| known == copy) {
                        self.tree.routines[copy].previous = latest.replace(copy);
                    }
                }
                latest.map_or(Binding::None, Binding::Routine)
            }
            other => other,
        }
    }

    fn import_symbol(&mut self, library: &Library, name: Symbol) -> Symbol {
        self.names.intern(library.names.text(name))
    }

    /// Macros are not carried over, so a place inside one becomes that of its invocation.
    fn import_span(&self, library: LibraryId, span: Span) -> Span {
        let Linked { module, shift: Some(shift) } = &self.imports.libraries[library] else { return Span::NONE };
        if span == Span::NONE {
            return span;
        }
        let [start, end] = [span.start, span.end].map(|address| module.0.sources.origin(address));
        Span { start: start + shift, end: end.max(start) + shift }
    }

    /// The declaration alone.
    fn import_routine(&mut self, library: LibraryId, id: RoutineId) -> RoutineId {
        let (library, id) = match self.imports.find(|it| &it.routines, library, id) {
            Ok(copy) => return copy,
            Err(origin) => origin,
        };
        let module = self.imports.module(library);
        let parameter = |it: &Parameter| {
            let Declarator { name, span, ty } = self.import_declarator(library, it.name, it.span, it.ty);
            Parameter { name, span, ty, ..*it }
        };
        let parameters: Vec<Parameter> = module.0.tree.parameters_of(id).iter().map(parameter).collect();
        let (routine, parameters) = (module.0.tree.routines[id], List::push(&mut self.tree.parameters, &parameters));
        let Declarator { name, span, ty } = self.import_declarator(library, routine.name, routine.span, routine.result);
        let copy = Routine { name, span, result: ty, parameters, body: None, previous: None, ..routine };
        self.imports.routines.add((library, id), self.tree.routines.push(copy))
    }

    fn import_declarator(&mut self, library: LibraryId, name: Symbol, span: Span, ty: crate::ir::Type) -> Declarator {
        let name = self.import_symbol(&self.imports.module(library).0, name);
        Declarator { name, span: self.import_span(library, span), ty: self.import_type(library, ty) }
    }

    /// A global variable or constant.
    fn import_variable(&mut self, library: LibraryId, id: VariableId) -> VariableId {
        let (library, id) = match self.imports.find(|it| &it.variables, library, id) {
            Ok(copy) => return copy,
            Err(origin) => origin,
        };
        let module = self.imports.module(library);
        let variable = module.0.tree.variables[id];
        let copy = match variable.home {
            _ if module.0.tree.extras.target_size == Some(id) => self.target_size(),
            Home::Global(global) => {
                let declarator = self.import_declarator(library, variable.name, variable.span, variable.ty);
                self.import_global(library, declarator, &module.0.ir.globals[global])
            }
            home => {
                let declarator = self.import_declarator(library, variable.name, variable.span, variable.ty);
                let home = if let Home::Constant(it) = home {
                    Home::Constant(self.import_constant(library, it))
                } else {
                    home
                };
                self.add_variable(declarator, home, variable.flags, variable.precision)
            }
        };
        self.tree.variables[copy].usage |= variable.usage;
        self.imports.variables.add((library, id), copy)
    }

    fn import_global(&mut self, library: LibraryId, declarator: Declarator, global: &Global) -> VariableId {
        let mut storage = global.storage;
        if storage == StorageClass::Workgroup && !self.is_module {
            let word = self.names.intern("shared");
            self.require_stage(Stages::of(&[Stage::Compute, Stage::Task, Stage::Mesh]), declarator.span, word);
        } else if global.is_resource() && self.is_buffer(declarator.ty) {
            storage = self.buffer_storage(declarator.ty);
        }
        let (id, initializer) =
            (self.module.globals.next_id(), global.initializer.map(|it| self.import_constant(library, it)));
        let variable = self.add_global(declarator, storage, global.decorations);
        self.module.globals[id].initializer = initializer;
        variable
    }

    /// Refuses the modules whose code this shader's target cannot take.
    pub(super) fn check_modules(&mut self) {
        for Linked { module, .. } in self.imports.libraries.values().iter().filter(|linked| linked.shift.is_some()) {
            let (name, spirv) = (module.0.sources.file_name(Span::NONE).display(), module.0.spirv);
            if spirv > self.options.spirv() {
                let target = self.options.spirv();
                self.reports.error(
                    Span::NONE,
                    format!("the module `{name}` is for SPIR-V {spirv}, but this shader for {target}"),
                );
            } else if module.0.ir.vulkan_memory_model != self.module.vulkan_memory_model {
                self.reports
                    .error(Span::NONE, format!("this shader and the module `{name}` must use one memory model"));
            }
        }
    }

    /// Ends the check of a module.
    pub fn finish_module(mut self, is_deep: bool) -> Option<Exports> {
        if self.abandoned.is_some() || self.incomplete || self.reports.error_count() > 0 {
            return None;
        }
        self.check_modules();
        self.check_calls(&[]);
        self.size_arrays();
        let is_stage = |it: &&Global| matches!(it.storage, StorageClass::Input | StorageClass::Output);
        for global in self.module.globals.values().iter().filter(is_stage).filter(|it| it.decorations.builtin.is_none())
        {
            self.reports.error(global.span, "a module cannot have inputs or outputs").help("pass it as a parameter");
        }
        for &initializer in &self.tree.initializers {
            self.reports
                .error(self.tree.nodes[initializer].span, "in a module a global's initialiser must be a constant");
        }
        let own = |name| Some(self.memory.scopes.get(name)).filter(|entry| entry.depth == GLOBAL);
        let bindings =
            self.names.symbols().map(|name| own(name).map_or(Binding::None, |entry| entry.binding)).collect();
        Some(Exports { bindings, imports: self.imports, is_deep })
    }
}

impl Library {
    fn exported(&self, name: &str) -> Binding {
        let binding = self.names.find(name).and_then(|name| self.exports.bindings.get(name.index()));
        binding.copied().unwrap_or(Binding::None)
    }
}
