//! The checker: gives each construct its meaning as the parser meets it, and builds the [`Tree`].
//!
//! After an error an expression has [`Type::ERROR`](crate::ir::Type::ERROR), which every rule accepts in silence.

mod access;
mod assign;
mod block;
mod builtin;
mod call;
mod construct;
mod convert;
mod finish;
mod function;
mod guest;
mod import;
mod interface;
mod messages;
mod modes;
mod node;
mod numbers;
mod operator;
mod parameters;
mod predeclared;
mod probe;
mod qualifier;
mod restriction;
mod scope;
mod settings;
mod statement;
mod suggest;
mod types;
mod variable;

pub(crate) use builtin::works_on_bits;
pub(crate) use import::Exports;
pub(crate) use modes::{DEPTHS, DERIVATIVES, INTERLOCKS, ORDERS, SPACINGS};
pub(crate) use operator::{BinaryOperator, UnaryOperator};
pub(crate) use parameters::Spelling;
#[cfg(feature = "store")]
pub(crate) use qualifier::FORMATS;
pub(crate) use qualifier::{Qualifiers, Storage, format_name, mode_qualifier};
pub(crate) use statement::{Attribute, Construct};
pub(crate) use types::Field;

use crate::extension::{Extension, Extensions};
use crate::ir::layout::Layouts;
use crate::ir::{Module, Scalars, Type};
use crate::limits::Depth;
use crate::names::{Names, Symbol};
use crate::preprocess::{Behavior, Directive, DirectiveKind};
use crate::reflect::{Precision, Scalar};
use crate::report::{Report, Reports};
use crate::source::{SourceMap, Span};
use crate::tree::{RoutineId, Tree};
use crate::{Options, Stage, Version};

/// A name being declared, with its whole type.
#[derive(Clone, Copy)]
pub(crate) struct Declarator {
    pub name: Symbol,
    pub span: Span,
    pub ty: Type,
}

/// Vectors that outlive a check.
#[derive(Default)]
pub(crate) struct Memory {
    scopes: scope::Scopes,
    layouts: Layouts,
    /// Every call of a function of the source, in order.
    calls: Vec<(RoutineId, Span)>,
    /// The loops and switches that are open.
    constructs: Vec<Construct>,
    /// `precision` statements, each with the depth of its scope.
    precisions: Vec<(u32, Type, Precision)>,
}

/// What the passes after the preprocessor read and write.
pub(crate) struct Context<'a> {
    pub names: &'a mut Names,
    pub sources: &'a SourceMap,
    pub reports: &'a mut Reports,
    pub options: &'a Options,
    pub module: &'a mut Module,
    pub tree: &'a mut Tree,
}

/// What the first source of a check is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    Shader,
    Host,
    Module,
}

/// Why a check stopped before the end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Abandoned {
    /// It must run again on a larger stack.
    NeedsStack,
    PastLimit,
}

pub(crate) struct Checker<'a> {
    pub names: &'a mut Names,
    pub sources: &'a SourceMap,
    pub reports: &'a mut Reports,
    pub module: &'a mut Module,
    pub version: Version,
    pub extensions: Extensions,
    pub depth: Depth,
    pub abandoned: Option<Abandoned>,
    options: &'a Options,
    tree: &'a mut Tree,
    memory: &'a mut Memory,
    stage: Stage,
    /// The scalar types that operators and built-in functions take.
    arithmetic: Scalars,
    /// The span of the construct being checked, which the nodes made for it get.
    at: Span,
    interface: interface::Interface,
    modes: modes::Modes,
    function: Option<function::Current>,
    exports: Vec<(Symbol, Span)>,
    /// Set once a guest's source has begun.
    host: Option<guest::Host>,
    imports: import::Imports,
    is_module: bool,
    /// Whether this source has the words of GLSL ES 3.00.
    pub is_toy: bool,
    /// Whether the loop guard and messages apply to this source, if they are on.
    is_instrumented: bool,
    /// The first function that this source declares.
    first_routine: RoutineId,
    /// Whether the parser skipped anything, after which a missing definition proves nothing.
    incomplete: bool,
}

/// What to go back to after a syntax error.
#[derive(Clone, Copy)]
pub(crate) struct State {
    scope: u32,
    constructs: usize,
}

impl<'a> Checker<'a> {
    pub fn new(context: Context<'a>, memory: &'a mut Memory, version: Version, subject: Subject, depth: Depth) -> Self {
        let Context { names, sources, reports, options, module, tree } = context;
        memory.scopes.reset(names.len());
        memory.layouts.clear();
        memory.calls.clear();
        memory.constructs.clear();
        let mut checker = Checker {
            stage: module.stage,
            first_routine: tree.routines.next_id(),
            names,
            sources,
            reports,
            module,
            version,
            extensions: Extensions::NONE,
            depth,
            abandoned: None,
            options,
            tree,
            memory,
            arithmetic: Scalars::NONE,
            at: Span::NONE,
            interface: interface::Interface::default(),
            modes: modes::Modes::default(),
            function: None,
            exports: Vec::new(),
            host: None,
            imports: import::Imports::default(),
            is_module: subject == Subject::Module,
            is_toy: false,
            is_instrumented: subject == Subject::Shader,
            incomplete: false,
        };
        checker.begin_unit(version);
        checker
    }

    fn begin_unit(&mut self, version: Version) {
        self.version = version;
        self.first_routine = self.tree.routines.next_id();
        self.memory.precisions.clear();
        self.set_extensions(Extensions::NONE);
    }

    fn set_extensions(&mut self, extensions: Extensions) {
        self.extensions = extensions;
        let usual = Scalars::of(&[Scalar::Bool, Scalar::I32, Scalar::U32, Scalar::F32]);
        let usual = if self.version.is_es() { usual } else { usual.or(Scalars::only(Scalar::F64)) };
        let enabled = Scalars::NUMBERS.iter().filter(|&scalar| extensions.allows(Extensions::computing(scalar)));
        self.arithmetic = enabled.fold(usual, |all, scalar| all.or(Scalars::only(scalar)));
    }

    pub fn directive(&mut self, directive: &Directive) {
        match directive.kind {
            DirectiveKind::Extension(extension, behavior) => {
                let named = extension.map_or(Extensions::of(Extension::ALL), Extension::with_implied);
                self.set_extensions(match behavior {
                    Behavior::Enable | Behavior::Warn => self.extensions.or(named),
                    // What came with an extension may also have been asked for, or come with another.
                    Behavior::Disable => self.extensions.without(named).with_implied(),
                });
            }
            DirectiveKind::Export(name) => self.exports.push((name, directive.span)),
            DirectiveKind::InvariantAll => self.interface.invariant_all = true,
            DirectiveKind::VulkanMemoryModel => self.module.vulkan_memory_model = true,
            DirectiveKind::StorageBuffer => self.interface.storage_buffer_class = true,
            DirectiveKind::VariablePointers | DirectiveKind::ToyGuest => {}
        }
    }

    pub fn state(&self) -> State {
        State { scope: self.memory.scopes.depth(), constructs: self.memory.constructs.len() }
    }

    pub fn restore(&mut self, state: State) {
        self.incomplete = true;
        while self.memory.scopes.depth() > state.scope {
            self.leave_scope();
        }
        self.memory.constructs.truncate(state.constructs);
        if self.memory.scopes.is_global() {
            self.function = None;
        }
    }

    /// Stops the check: for good if the stack is already the large one.
    #[cold]
    pub fn too_deep(&mut self, span: Span, message: String) {
        if self.depth != Depth::FULL {
            self.abandoned = Some(Abandoned::NeedsStack);
        } else if self.abandoned.replace(Abandoned::PastLimit).is_none() {
            self.reports.error(span, message);
        }
    }

    /// Whether one of the extensions is on; if not, says so.
    pub fn require(&mut self, needs: Extensions, span: Span, subject: impl FnOnce() -> String) -> bool {
        let Some(extension) = needs.preferred().filter(|_| !self.extensions.allows(needs)) else { return true };
        let name = extension.name();
        self.error(span, format!("{} needs the extension {name}", subject()))
            .help(format!("add `#extension {name} : require` after `#version`"));
        false
    }

    #[cold]
    fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Report {
        self.reports.error(span, message)
    }

    /// Whether the warnings that glslc lacks are wanted.
    fn lints(&self) -> bool {
        self.options.warnings == crate::Warnings::All && !self.incomplete
    }

    #[cold]
    fn text(&self, name: Symbol) -> String {
        self.names.text(name).to_owned()
    }

    #[cold]
    fn type_name(&self, ty: Type) -> String {
        self.module.types.name(ty, self.names)
    }
}
