//! Gives the globals their registers, and lists those that show to the outside.

use spirv::StorageClass;

use super::code::{self, File, Register, Resource};
use super::draft::{Word, Words};
use super::merge::Constants;
use super::{Input, Variable};
use crate::Stage;
use crate::arena::Arena;
use crate::ir::{self, ConstantKind, Global, GlobalId, Module, Op, Role, Type, TypeKind, ValueKind};
use crate::names::Symbol;
use crate::reflect::{self, Block, Precision, Reflection, ResourceKind, Scalar};
use crate::source::Span;

/// The most 32-bit words in any one file, and in `shared` memory.
pub(super) const MOST_WORDS: u32 = 1 << 18;

/// Something that the VM cannot run.
pub(super) struct Refusal {
    pub span: Span,
    pub message: String,
}

impl Refusal {
    pub fn of(span: Span, subject: impl std::fmt::Display) -> Refusal {
        Refusal { span, message: format!("{subject} cannot run on the CPU") }
    }

    pub fn too_large(span: Span) -> Refusal {
        Refusal::of(span, format_args!("a shader that holds more than {MOST_WORDS} numbers of one kind"))
    }
}

/// Where a global starts.
#[derive(Clone, Copy)]
pub(super) enum Location {
    /// With an address.
    Registers(File, u32),
    /// The word in buffer 0.
    Shared(u32),
    /// With the registers of each element, if it is an array.
    Resource(Register, u32),
}

pub(super) struct Interface<'a> {
    input: Input<'a>,
    reflection: &'a Reflection,
    pub globals: Arena<GlobalId, Option<Location>>,
    pub sizes: [u32; File::COUNT],
    pub constants: Constants,
    pub resources: Vec<Resource>,
    pub shared_words: u32,
    pub inputs: Vec<Variable>,
    pub outputs: Vec<Variable>,
    pub uniforms: Vec<Variable>,
}

/// The words of a value, which has no gaps. A sampler or image is two: the index of each. Saturates.
pub(super) fn words_of(module: &Module, ty: Type) -> u32 {
    let (types, contents) = (&module.types, module.types.contents(ty));
    match types.kind(ty) {
        TypeKind::Void => 0,
        TypeKind::Pair(first, second) => words_of(module, first) + words_of(module, second),
        TypeKind::Pointer(..) => 1,
        _ if contents.opaque => 2,
        _ if !contents.scalars.meets(ir::Scalars::BITS_64) => contents.components,
        TypeKind::Array { element, length, .. } => words_of(module, element).saturating_mul(length.get().unwrap_or(1)),
        TypeKind::Struct(id) => {
            types[id].members.iter().fold(0, |sum, member| sum.saturating_add(words_of(module, member.stored)))
        }
        _ => 2 * contents.components,
    }
}

/// How many samplers, images or blocks a type is.
pub(super) fn elements_of(module: &Module, ty: Type) -> u32 {
    let array = module.types.as_array(ty);
    array.map_or(1, |(element, length)| elements_of(module, element).saturating_mul(length.get().unwrap_or(u32::MAX)))
}

/// A specialization constant has its default, and what is undefined is zero.
pub(super) fn constant_words(module: &Module, constant: ir::Constant, words: &mut Words) {
    let ty = module.constants.ty(constant);
    match module.constants.kind(constant) {
        ConstantKind::Scalar(bits) | ConstantKind::Specialization { bits, .. } => {
            let bits = if ty == Type::BOOL { bits.wrapping_neg() } else { bits };
            let halves = [bits as u32, (bits >> 32) as u32].map(Word::literal);
            words.extend_from_slice(&halves[..words_of(module, ty) as usize]);
        }
        ConstantKind::Operation { default, .. } => constant_words(module, default, words),
        ConstantKind::Composite(parts) => {
            let parts = module.constants.operands(parts).iter().filter_map(|part| part.constant());
            parts.for_each(|part| constant_words(module, part, words));
        }
        ConstantKind::Null | ConstantKind::Undefined => {
            words.extend(std::iter::repeat_n(Word::ZERO, words_of(module, ty) as usize));
        }
    }
}

/// Refuses the types that have no form in registers.
pub(super) fn check_type(input: Input<'_>, ty: Type, span: Span) -> Result<(), Refusal> {
    let (types, contents) = (&input.module.types, input.module.types.contents(ty));
    if let Some(small) = contents.scalars.and(ir::Scalars::SMALL).iter().next() {
        return Err(Refusal::of(span, format_args!("the type `{}`", small.names().0)));
    }
    match types.kind(types.innermost(ty)) {
        _ if contents.reference => Err(Refusal::of(span, "a buffer reference")),
        TypeKind::RayQuery | TypeKind::AccelerationStructure => Err(Refusal::of(span, "a ray query")),
        TypeKind::Image(image) if image.scalar.size() != 4 => {
            Err(Refusal::of(span, format_args!("`{}`", image.name())))
        }
        _ => Ok(()),
    }
}

fn first_use(module: &Module, global: GlobalId) -> Span {
    let in_function = |function: &ir::Function| {
        let mut instructions = function.instructions.values().iter();
        instructions.find(|it| function.operands_of(it).contains(&global.into())).map(|it| it.span)
    };
    module.functions.values().iter().find_map(in_function).unwrap_or(Span::NONE)
}

/// Which globals anything may write to.
fn written_globals(module: &Module) -> Arena<GlobalId, bool> {
    let mut written = Arena::default();
    written.reset(module.globals.len(), false);
    for function in module.functions.values() {
        for store in function.instructions.values().iter().filter(|it| it.op == Op::Core(spirv::Op::Store)) {
            let mut pointer = function.operands_of(store)[0];
            while let Some(chain) = pointer.instruction().map(|id| &function.instructions[id]) {
                pointer = function.operands_of(chain).first().copied().unwrap_or(ir::Value::NONE);
            }
            if let ValueKind::Global(global) = pointer.kind() {
                written[global] = true;
            }
        }
    }
    written
}

impl<'a> Interface<'a> {
    pub fn new(input: Input<'a>, reflection: &'a Reflection) -> Result<Self, Refusal> {
        let module = input.module;
        let has_shared = module.globals.values().iter().any(|it| it.used && it.storage == StorageClass::Workgroup);
        let mut interface = Interface {
            input,
            reflection,
            globals: Arena::default(),
            sizes: [0; File::COUNT],
            constants: Constants::default(),
            resources: Vec::new(),
            shared_words: 0,
            inputs: Vec::new(),
            outputs: Vec::new(),
            uniforms: Vec::new(),
        };
        interface.sizes[File::Buffer as usize] = u32::from(has_shared);
        if input.is_function {
            interface.add_signature()?;
        }
        let written = written_globals(module);
        for (id, global) in module.globals.iter() {
            // The target still takes an output that nothing writes.
            let is_shown = global.storage == StorageClass::Output && global.decorations.builtin.is_none();
            let is_wanted =
                global.used || is_shown && !input.is_function && global.decorations.has(ir::Number::Location);
            let location = is_wanted.then(|| interface.add_global(global, written[id])).transpose();
            // A built-in variable has no declaration to point at.
            let placed = |refusal: Refusal| match refusal.span {
                Span::NONE => Refusal { span: first_use(module, id), ..refusal },
                _ => refusal,
            };
            interface.globals.push(location.map_err(placed)?);
        }
        Ok(interface)
    }

    /// Returns the address.
    pub fn reserve(&mut self, file: File, words: u32, span: Span) -> Result<u32, Refusal> {
        let size = &mut self.sizes[file as usize];
        let start = *size * 4;
        *size = size.saturating_add(words.div_ceil(4));
        if *size > MOST_WORDS / 4 { Err(Refusal::too_large(span)) } else { Ok(start) }
    }

    fn files(&self) -> [File; 2] {
        match self.input.module.stage {
            _ if self.input.is_function => [File::Attribute, File::Output],
            Stage::Vertex => [File::Attribute, File::Varying],
            Stage::Fragment => [File::Varying, File::Output],
            _ => [File::Attribute, File::Output],
        }
    }

    /// Arguments and results lie without gaps from address 0 on.
    fn add_signature(&mut self) -> Result<(), Refusal> {
        let Input { module, names, .. } = self.input;
        let entry = &module.functions.values()[0];
        let name = |index: usize| entry.names.get(index).map_or("", |named| names.text(named.1)).to_owned();
        let arguments = entry.parameters().iter().enumerate().map(|(index, it)| (name(index), it.ty)).collect();
        let result = (entry.result != Type::VOID).then(|| ("return".to_owned(), entry.result));
        let outputs = entry.outputs.iter().enumerate().map(|(index, &ty)| (format!("out {index}"), ty));
        let sides: [Vec<_>; 2] = [arguments, result.into_iter().chain(outputs).collect()];
        for (file, side) in self.files().into_iter().zip(sides) {
            let mut address = 0u32;
            for (name, ty) in side {
                check_type(self.input, ty, entry.span)?;
                self.list(name, ty, None, file, address);
                address = address.saturating_add(words_of(module, ty));
            }
            self.reserve(file, address, entry.span)?;
        }
        Ok(())
    }

    fn add_global(&mut self, global: &Global, is_written: bool) -> Result<Location, Refusal> {
        let (module, span) = (self.input.module, global.span);
        let words = words_of(module, global.ty);
        if !matches!(global.storage, StorageClass::Uniform | StorageClass::StorageBuffer | StorageClass::PushConstant) {
            check_type(self.input, global.ty, span)?;
        }
        Ok(match (global.storage, global.initializer) {
            (StorageClass::Private, Some(table)) if !is_written => {
                if words.saturating_add(self.constants.words.len() as u32) > MOST_WORDS {
                    return Err(Refusal::too_large(span));
                }
                let mut words = Words::new();
                constant_words(module, table, &mut words);
                Location::Registers(File::Constant, self.constants.add_table(words.iter().filter_map(|it| it.bits())))
            }
            (StorageClass::Private, _) => {
                Location::Registers(File::Temporary, self.reserve(File::Temporary, words, span)?)
            }
            (StorageClass::Input | StorageClass::Output, _) => self.add_stage_variable(global, words)?,
            (StorageClass::Workgroup, _) => {
                let start = self.shared_words;
                self.shared_words = start.saturating_add(words);
                if self.shared_words > MOST_WORDS {
                    return Err(Refusal::too_large(span));
                }
                Location::Shared(start)
            }
            _ if global.is_resource() || global.storage == StorageClass::PushConstant => self.add_resource(global)?,
            (storage, _) => return Err(Refusal::of(span, format_args!("a variable of the class {storage:?}"))),
        })
    }

    /// The name that reflection gives it.
    fn name_of(&self, global: &Global) -> String {
        let Input { module, names, .. } = self.input;
        let block = module.types.as_block(global.ty).filter(|_| global.name == Symbol::EMPTY);
        names.text(block.map_or(global.name, |block| module.types[block].name)).to_owned()
    }

    fn add_stage_variable(&mut self, global: &Global, words: u32) -> Result<Location, Refusal> {
        let name = self.name_of(global);
        if ["gl_Sub", "gl_NumSub", "gl_Bary"].iter().any(|prefix| name.starts_with(prefix)) {
            return Err(Refusal::of(global.span, format_args!("`{name}`")));
        }
        let file = self.files()[usize::from(global.storage == StorageClass::Output)];
        let address = self.reserve(file, words, global.span)?;
        self.list_members(name, global.ty, global.decorations.precision, file, address);
        Ok(Location::Registers(file, address))
    }

    fn list_members(&mut self, name: String, ty: Type, precision: Option<Precision>, file: File, mut address: u32) {
        let Input { module, names, .. } = self.input;
        let Some(id) = module.types.as_struct(ty) else { return self.list(name, ty, precision, file, address) };
        for member in &module.types[id].members {
            let own = names.text(member.name);
            let name = if member.decorations.builtin.is_some() { own.to_owned() } else { format!("{name}.{own}") };
            if member.used || member.decorations.builtin.is_none() {
                self.list_members(name, member.ty, member.decorations.precision, file, address);
            }
            address += words_of(module, member.ty);
        }
    }

    fn list(&mut self, name: String, ty: Type, precision: Option<Precision>, file: File, address: u32) {
        let (declared, list) = match file == self.files()[0] {
            true => (&self.reflection.inputs, &mut self.inputs),
            false => (&self.reflection.outputs, &mut self.outputs),
        };
        let location = declared.iter().find(|it| it.name == name && !self.input.is_function).map(|it| it.location);
        let data_type = reflect::data_type(self.input.module, self.input.names, ty);
        let precision = precision.unwrap_or(Precision::High);
        list.push(Variable { name, data_type, precision, location, file, address });
    }

    /// The X and Y of `gl_FragCoord`, which the source need not have named.
    pub fn pixel(&mut self, span: Span) -> Result<[Word; 2], Refusal> {
        const NAME: &str = "gl_FragCoord";
        let (file, known) = (self.files()[0], self.inputs.iter().find(|it| it.name == NAME).map(|it| it.address));
        let address = known.map_or_else(|| self.reserve(file, 4, span), Ok)?;
        if known.is_none() {
            self.list(NAME.into(), Type::vector(Scalar::F32, 4), None, file, address);
        }
        Ok([0, 1].map(|axis| Word::fixed(file, address + axis)))
    }

    fn add_resource(&mut self, global: &Global) -> Result<Location, Refusal> {
        let (module, name) = (self.input.module, self.name_of(global));
        let count = elements_of(module, global.ty);
        if count == u32::MAX {
            return Err(Refusal::of(global.span, "an array of resources that has no size"));
        }
        let (file, stride) = match module.types.as_block(global.ty).map(|block| &module.types[block]) {
            Some(block) if block.role == Role::BufferBlock => (File::Buffer, 1),
            Some(block) => (File::Uniform, ir::layout::end_of(&block.members).div_ceil(16)),
            None => (File::Sampler, 1),
        };
        let address = self.reserve(file, count.saturating_mul(stride).saturating_mul(4), global.span)?;
        let resource = self.reflection.resources.iter().find(|it| it.name == name);
        let block = match (resource.map(|it| &it.kind), &self.reflection.push_constants) {
            (_, Some(constants)) if global.storage == StorageClass::PushConstant => Some(&constants.block),
            (Some(ResourceKind::UniformBuffer(block)), _) => Some(block),
            _ => None,
        };
        if let Some(block) = block {
            self.list_uniforms(self.input.names.text(global.name), block, address);
        }
        let first = Register { file, index: address / 4 };
        self.resources.push(code::Resource { name, first, count, stride });
        Ok(Location::Resource(first, stride))
    }

    fn list_uniforms(&mut self, instance: &str, block: &Block, address: u32) {
        self.uniforms.extend(block.members.iter().filter(|member| member.used).map(|member| Variable {
            name: if instance.is_empty() { member.name.clone() } else { format!("{instance}.{}", member.name) },
            data_type: member.data_type.clone(),
            precision: member.precision,
            location: None,
            file: File::Uniform,
            address: address + member.offset / 4,
        }));
    }
}
