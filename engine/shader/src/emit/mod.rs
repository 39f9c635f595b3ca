//! Writes a module as SPIR-V. Words go straight into one vector per section; types and constants are declared when
//! first needed.

mod capabilities;
mod control;
mod debug;
mod declarations;
mod decorations;
mod function;
mod words;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{AddressingModel, Capability, ExecutionMode, ExecutionModel, MemoryModel, Op as Core, StorageClass};

use crate::arena::{Arena, Id};
use crate::ir::{
    Constant, Flags, FunctionId, Global, GlobalId, InstructionId, LocalId, Module, Scalars, StringId, StructId,
};
use crate::names::{Names, Symbol};
use crate::source::SourceMap;
use crate::{DebugInfo, Optimization, Options, SpirvVersion, Stage, Version};
pub(crate) use capabilities::too_new;
pub(crate) use decorations::{INTERFACE_FLAGS, MEMORY_FLAGS, NUMBERS};
use words::Words;

/// A result id. 0 stands for one that has not been given out.
type Word = u32;
type Operands = SmallVec<[Word; 16]>;

/// No tool id is registered for this compiler.
const GENERATOR: u32 = 0;

/// Vectors that outlive an emission.
#[derive(Default)]
pub(crate) struct Memory {
    strings: Words,
    names: Words,
    annotations: Words,
    declarations: Words,
    code: Words,
    /// The current function after its variables.
    body: Words,
    types: Vec<Word>,
    constants: Arena<Constant, Word>,
    globals: Arena<GlobalId, Word>,
    functions: Arena<FunctionId, Word>,
    string_ids: Arena<StringId, Word>,
    values: Arena<InstructionId, Word>,
    locals: Arena<LocalId, Word>,
    /// Declarations that are not one to one with the IR's types and constants, by their words.
    shared: FxHashMap<SmallVec<[Word; 8]>, Word>,
    /// Blocks whose pointer types are declared forward but not yet defined.
    forwarded: Vec<StructId>,
    flow: control::Flow,
}

pub(crate) struct Input<'a> {
    pub module: &'a Module,
    pub names: &'a Names,
    pub sources: &'a SourceMap,
    pub options: &'a Options,
    pub version: Version,
}

struct Emitter<'a> {
    module: &'a Module,
    names: &'a Names,
    sources: &'a SourceMap,
    options: &'a Options,
    target: SpirvVersion,
    memory: &'a mut Memory,
    next_id: Word,
    capabilities: Vec<Capability>,
    extensions: Vec<&'static str>,
    /// Extended instruction sets, with their ids.
    imports: Vec<(&'static str, Word)>,
    /// The 8- and 16-bit types that have been declared.
    small_types: Scalars,
    /// The names of values that hold such types, which wait until the capabilities are known.
    small_names: Vec<(Word, Symbol, Scalars)>,
    debug: debug::State,
}

/// The module's words, and the capabilities that it declares.
pub(crate) fn emit(input: Input<'_>, memory: &mut Memory) -> (Vec<u32>, Vec<Capability>) {
    let Input { module, names, sources, options, version } = input;
    memory.reset(module);
    let mut emitter = Emitter {
        module,
        names,
        sources,
        options,
        target: options.spirv(),
        memory,
        next_id: 1,
        capabilities: Vec::with_capacity(8),
        extensions: Vec::new(),
        imports: Vec::new(),
        small_types: Scalars::NONE,
        small_names: Vec::new(),
        debug: debug::State::default(),
    };
    emitter.require_for_module();
    for function in module.functions.ids() {
        emitter.memory.functions[function] = emitter.id();
    }
    emitter.describe_source(version);
    for &(name, constant) in &module.specializations {
        let id = emitter.constant(constant);
        emitter.name(id, name);
    }
    if let Some(size) = module.workgroup_size.filter(|&size| !module.constants.is_known(size)) {
        emitter.specialized_workgroup_size(size);
    }
    for (id, global) in module.globals.iter() {
        if global.used || is_kept_unused(global, options) {
            emitter.global(id);
        }
    }
    for function in module.functions.ids() {
        emitter.function(function);
    }
    emitter.require_for_small_types();
    for (word, name, scalars) in std::mem::take(&mut emitter.small_names) {
        // Validators count a name as a use, of which a type that is only stored may have few.
        if emitter.computes_with(scalars) {
            emitter.name(word, name);
        }
    }
    let words = emitter.assemble();
    (words, emitter.capabilities)
}

/// Like glslc, unoptimised code keeps the whole interface, for the tools that read it. Outputs always stay, since the
/// next stage may declare them.
fn is_kept_unused(global: &Global, options: &Options) -> bool {
    match global.storage {
        _ if global.decorations.builtin.is_some() || global.decorations.flags.intersects(Flags::UNDECLARED) => false,
        StorageClass::Private => false,
        StorageClass::Output => true,
        _ => options.optimization == Optimization::None || options.preserve_bindings && global.is_resource(),
    }
}

impl Memory {
    fn reset(&mut self, module: &Module) {
        for section in
            [&mut self.strings, &mut self.names, &mut self.annotations, &mut self.declarations, &mut self.code]
        {
            section.clear();
        }
        self.types.clear();
        self.types.resize(module.types.count(), 0);
        self.constants.reset(module.constants.count(), 0);
        self.globals.reset(module.globals.len(), 0);
        self.functions.reset(module.functions.len(), 0);
        self.string_ids.reset(module.strings.len(), 0);
        self.shared.clear();
    }
}

impl Emitter<'_> {
    #[inline]
    fn id(&mut self) -> Word {
        self.next_id += 1;
        self.next_id - 1
    }

    fn import(&mut self, name: &'static str) -> Word {
        if let Some(&(_, id)) = self.imports.iter().find(|import| import.0 == name) {
            return id;
        }
        if name.starts_with("NonSemantic") {
            self.extension("SPV_KHR_non_semantic_info", Some(SpirvVersion::V1_6));
        }
        let id = self.id();
        self.imports.push((name, id));
        id
    }

    fn has_debug(&self, level: DebugInfo) -> bool {
        self.options.debug_info >= level
    }

    fn assemble(&self) -> Vec<u32> {
        let Memory { strings, names, annotations, declarations, code, .. } = &*self.memory;
        let sections = [strings, names, annotations, declarations, code];
        let mut words = Words::with_capacity(
            sections.iter().map(|section| section.len()).sum::<usize>() + 96 + self.module.globals.len(),
        );
        words.extend(&[spirv::MAGIC_NUMBER, 1 << 16 | (self.target as u32) << 8, GENERATOR, self.next_id, 0]);
        for &capability in &self.capabilities {
            words.add(Core::Capability, &[capability as u32]);
        }
        for extension in &self.extensions {
            words.add_with_text(Core::Extension, &[], extension, &[]);
        }
        for &(name, id) in &self.imports {
            words.add_with_text(Core::ExtInstImport, &[id], name, &[]);
        }
        let has_addresses = self.capabilities.contains(&Capability::PhysicalStorageBufferAddresses);
        let addressing =
            if has_addresses { AddressingModel::PhysicalStorageBuffer64 } else { AddressingModel::Logical };
        let model = if self.module.vulkan_memory_model { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        words.add(Core::MemoryModel, &[addressing as u32, model as u32]);
        self.entry_point(&mut words);
        sections.into_iter().for_each(|section| words.extend(section));
        words.into_vector()
    }

    fn entry_point(&self, words: &mut Words) {
        let (module, main) = (self.module, self.memory.functions[FunctionId::new(0)]);
        let is_listed = |storage| {
            self.target >= SpirvVersion::V1_4 || matches!(storage, StorageClass::Input | StorageClass::Output)
        };
        let listed = module
            .globals
            .iter()
            .filter(|(_, global)| is_listed(global.storage))
            .map(|(id, _)| self.memory.globals[id]);
        let interface: SmallVec<[Word; 32]> = listed.filter(|&id| id != 0).collect();
        words.add_with_text(Core::EntryPoint, &[execution_model(module.stage) as u32, main], "main", &interface);
        for &(mode, operand) in &module.modes {
            let operands = [main, mode as u32, operand.unwrap_or(0)];
            words.add(Core::ExecutionMode, &operands[..2 + usize::from(operand.is_some())]);
        }
        if let Some(size) = crate::reflect::workgroup_size(module) {
            let [x, y, z] = size.map(|dimension| dimension.size);
            words.add(Core::ExecutionMode, &[main, ExecutionMode::LocalSize as u32, x, y, z]);
        }
    }
}

pub(crate) fn execution_model(stage: Stage) -> ExecutionModel {
    match stage {
        Stage::Vertex => ExecutionModel::Vertex,
        Stage::TessellationControl => ExecutionModel::TessellationControl,
        Stage::TessellationEvaluation => ExecutionModel::TessellationEvaluation,
        Stage::Geometry => ExecutionModel::Geometry,
        Stage::Task => ExecutionModel::TaskEXT,
        Stage::Mesh => ExecutionModel::MeshEXT,
        Stage::Fragment => ExecutionModel::Fragment,
        Stage::Compute => ExecutionModel::GLCompute,
        Stage::RayGeneration => ExecutionModel::RayGenerationKHR,
        Stage::Intersection => ExecutionModel::IntersectionKHR,
        Stage::AnyHit => ExecutionModel::AnyHitKHR,
        Stage::ClosestHit => ExecutionModel::ClosestHitKHR,
        Stage::Miss => ExecutionModel::MissKHR,
        Stage::Callable => ExecutionModel::CallableKHR,
    }
}
