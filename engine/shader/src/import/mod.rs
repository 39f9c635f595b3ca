//! Reads a SPIR-V module into the IR.
//!
//! The IR comes out as the lowering of GLSL would leave it, so no later pass need know where it came from: integers have
//! the signs that GLSL would give them, pointers lead straight from a variable, and `out` parameters are results. Phis
//! become variables. Every instruction's types are checked on the way, so a later pass never meets nonsense.

mod annotations;
mod atomics;
mod calls;
mod composites;
mod computations;
mod constants;
mod control;
mod entry;
mod function;
mod images;
mod lines;
mod memory;
mod rules;
mod types;
mod variables;
mod words;

use rustc_hash::FxHashMap;
use spirv::{Op as Core, StorageClass};

pub(crate) use words::is_spirv;

use crate::arena::Id;
use crate::ir::{Constant, FunctionId, GlobalId, Module, StructId, Type};
use crate::names::Names;
use crate::report::Reports;
use crate::source::{SourceMap, Span};
use crate::{Options, Source, SpirvVersion};
use words::{Binary, Raw, Word};

/// Why a module is refused.
#[derive(Clone, Debug)]
enum Refusal {
    /// With the word that it is about, unless that is the instruction being read.
    Because(String, Option<usize>),
    /// It nests deeper than this stack allows.
    TooDeep,
}

type Outcome<T = ()> = Result<T, Refusal>;

fn refuse<T>(cause: impl Into<String>) -> Outcome<T> {
    Err(Refusal::Because(cause.into(), None))
}

fn unsupported<T>(what: impl std::fmt::Display) -> Outcome<T> {
    refuse(format!("{what} is not supported"))
}

/// For what only a malformed module can lack.
trait Required<T> {
    fn or_refuse(self, cause: &str) -> Outcome<T>;
}

impl<T> Required<T> for Option<T> {
    fn or_refuse(self, cause: &str) -> Outcome<T> {
        self.map_or_else(|| refuse(cause), Ok)
    }
}

fn ensure(holds: bool, cause: &str) -> Outcome {
    holds.then_some(()).or_refuse(cause)
}

/// What an id outside the functions stands for.
#[derive(Clone, Copy)]
enum Entity {
    Type(Type),
    /// A pointer type that no value can have.
    Pointer(StorageClass, Word),
    Constant(Constant),
    Global(GlobalId),
}

/// A module that has been parsed, and its entry point chosen.
pub(crate) struct Opened<'a> {
    binary: Binary<'a>,
    entry: entry::EntryPoint<'a>,
    lines: lines::Lines,
}

struct Importer<'a> {
    binary: &'a Binary<'a>,
    entry: &'a entry::EntryPoint<'a>,
    lines: &'a lines::Lines,
    annotations: annotations::Annotations,
    options: &'a Options,
    module: &'a mut Module,
    names: &'a mut Names,
    most_depth: u32,
    /// The word at which the instruction being read starts.
    at: usize,
    /// A refusal counts only once its id is used, since another entry point may be the one that needs it.
    entities: FxHashMap<Word, Outcome<Entity>>,
    /// By what they point to, the blocks behind physical pointers.
    referents: FxHashMap<Word, StructId>,
    /// The word at which each global is declared.
    global_offsets: Vec<usize>,
    /// For types with a layout, their like without one.
    plain_types: FxHashMap<Type, Type>,
    calls: calls::Calls,
    /// The functions to import, each as it is called.
    instances: Vec<calls::Instance>,
    instance_ids: FxHashMap<calls::Instance, FunctionId>,
    body: function::Body,
}

/// The module needs a larger stack.
pub(crate) struct TooDeep;

fn report(reports: &mut Reports, cause: &str, at: Option<usize>) {
    reports.error(Span::NONE, at.map_or_else(|| cause.to_owned(), |at| format!("at word {at}: {cause}")));
}

/// The words of a file that [`is_spirv`], unless an error is reported.
pub(crate) fn words(source: Source<'_>, sources: &mut SourceMap, reports: &mut Reports) -> Option<Vec<u32>> {
    _ = sources.add_file(source.name, b"", Span::NONE);
    words::decode(source.text).inspect_err(|cause| report(reports, cause, None)).ok()
}

impl<'a> Opened<'a> {
    /// Adds the files that its debug lines name. `None` if an error is reported.
    pub fn new(words: &'a [u32], source: Source<'_>, sources: &mut SourceMap, reports: &mut Reports) -> Option<Self> {
        let opened = Binary::parse(words).and_then(|binary| {
            let (entry, lines) = (entry::choose(&binary, source)?, lines::Lines::new(&binary, sources));
            Ok(Opened { binary, entry, lines })
        });
        if let Err(Refusal::Because(cause, at)) = &opened {
            report(reports, cause, *at);
        }
        opened.ok()
    }

    /// The one to write. NVIDIA's ray-tracing stages come in older versions than the standard ones that they become.
    pub fn version(&self) -> SpirvVersion {
        self.binary.version.max(SpirvVersion::least_for(self.entry.stage))
    }

    /// Fills the module, or reports an error.
    pub fn import(
        &self,
        (module, names, reports): (&mut Module, &mut Names, &mut Reports),
        options: &Options,
        most_depth: u32,
    ) -> Result<(), TooDeep> {
        module.reset(self.entry.stage);
        let Opened { binary, entry, lines } = self;
        let annotations = annotations::Annotations::new(binary, names);
        let (entities, referents, global_offsets, plain_types, calls, instances, instance_ids, body) =
            Default::default();
        let mut importer = Importer {
            binary,
            entry,
            lines,
            annotations,
            options,
            module,
            names,
            most_depth,
            at: entry.offset,
            entities,
            referents,
            global_offsets,
            plain_types,
            calls,
            instances,
            instance_ids,
            body,
        };
        match importer.run() {
            Ok(()) => {}
            Err(Refusal::Because(cause, at)) => report(reports, &cause, at.or(Some(importer.at))),
            Err(Refusal::TooDeep) => return Err(TooDeep),
        }
        Ok(())
    }
}

impl<'a> Importer<'a> {
    fn run(&mut self) -> Outcome {
        self.calls = calls::Calls::survey(self.binary, self.entry.function)?;
        let storages = self.block_storages();
        self.entities.reserve(self.binary.declarations().len());
        for raw in self.binary.declarations().iter().filter(|raw| raw.id != 0 && raw.op != Core::Variable) {
            self.at = raw.offset;
            let entity = if raw.ty == 0 { self.declare_type(raw, &storages) } else { self.declare_constant(raw) };
            self.define(raw.id, entity);
        }
        self.fill_referents()?;
        self.declare_modes()?;
        self.declare_interface()?;
        self.instance(calls::Instance { function: self.entry.function, passings: Vec::new() })?;
        while let Some(instance) = self.instances.get(self.module.functions.len()).cloned() {
            let function = self.function(&instance)?;
            self.module.functions.push(function);
        }
        let entry = &self.module.functions[FunctionId::new(0)];
        ensure(entry.result == Type::VOID, "an entry point returns nothing")?;
        self.check_rules()
    }

    fn define(&mut self, id: Word, entity: Outcome<Entity>) {
        let placed = entity.map_err(|refusal| match refusal {
            Refusal::Because(cause, None) => Refusal::Because(cause, Some(self.at)),
            refusal => refusal,
        });
        self.entities.insert(id, placed);
    }

    fn entity(&self, id: Word) -> Outcome<Entity> {
        self.entities.get(&id).cloned().unwrap_or_else(|| refuse(format!("%{id} is not declared before its use")))
    }

    fn definition(&self, id: Word) -> Outcome<&'a Raw<'a>> {
        self.binary.definition(id).map_or_else(|| refuse(format!("%{id} is not defined")), Ok)
    }
}
