//! The intermediate representation: SSA values in nested `if`, `loop` and `switch` regions.
//!
//! A function is one flat vector of instructions in which markers open and close the regions, so a pass is a loop
//! and never recurses. A value is visible from its definition to the end of its region; it leaves a region only as
//! an argument of a jump, which the [`Op::Join`]s at the jump's target receive. Computations keep SPIR-V's opcodes
//! and operand order.

mod constants;
mod decorations;
mod function;
pub(crate) mod interface;
mod join;
pub(crate) mod layout;
mod lookup;
mod notes;
mod scalar;
pub(crate) mod semantics;
#[cfg(test)]
mod tests;
mod text;
mod types;
mod value;
mod verify;

pub(crate) use constants::{Constant, ConstantKind, Constants};
pub(crate) use decorations::{Decorations, Flags, Number};
pub(crate) use function::{Declared, Function, Instruction, InstructionId, Local, LocalId, Marks, Op, split_counted};
pub(crate) use join::{Edge, Edges};
pub(crate) use lookup::{Access, Lookup, lookup};
pub(crate) use notes::{Name, Note, NoteId};
pub(crate) use scalar::{Class, Scalars};
pub(crate) use text::text;
pub(crate) use types::{ImageClass, ImageType, Length, Member, Role, StructId, Type, TypeKind, Types};
pub(crate) use value::{Value, ValueKind};
pub(crate) use verify::{Violation, verify};

use spirv::{ExecutionMode, StorageClass};

use crate::Stage;
use crate::arena::{Arena, id};
use crate::names::Symbol;
use crate::source::Span;

id!(GlobalId);
id!(FunctionId);
id!(StringId);

pub(crate) struct Module {
    pub stage: Stage,
    pub types: Types,
    pub constants: Constants,
    pub globals: Arena<GlobalId, Global>,
    /// The first is the entry point.
    pub functions: Arena<FunctionId, Function>,
    pub strings: Arena<StringId, String>,
    pub notes: Arena<NoteId, Note>,
    /// Each with its literal operand, if it takes one.
    pub modes: Vec<(ExecutionMode, Option<u32>)>,
    /// A `uvec3`, in the stages that have workgroups.
    pub workgroup_size: Option<Constant>,
    /// Named specialization constants, in order of declaration.
    pub specializations: Vec<(Symbol, Constant)>,
    pub vulkan_memory_model: bool,
    /// Whether ray flags may skip triangles or boxes.
    pub primitive_culling: bool,
    /// Emptied functions whose vectors can be used again.
    spare_functions: Vec<Function>,
}

#[derive(Clone, Debug)]
pub(crate) struct Global {
    pub name: Symbol,
    /// What it holds. As an operand, a global is a pointer to this.
    pub ty: Type,
    pub storage: StorageClass,
    pub decorations: Decorations,
    pub initializer: Option<Constant>,
    pub span: Span,
    /// Whether any function refers to it.
    pub used: bool,
}

impl Default for Module {
    fn default() -> Self {
        Module {
            stage: Stage::Vertex,
            types: Types::default(),
            constants: Constants::default(),
            globals: Arena::default(),
            functions: Arena::default(),
            strings: Arena::default(),
            notes: Arena::default(),
            modes: Vec::new(),
            workgroup_size: None,
            specializations: Vec::new(),
            vulkan_memory_model: false,
            primitive_culling: false,
            spare_functions: Vec::new(),
        }
    }
}

impl Module {
    /// Empties the module but keeps its memory.
    pub fn reset(&mut self, stage: Stage) {
        self.stage = stage;
        self.types.clear();
        self.constants.clear();
        self.globals.clear();
        self.spare_functions.extend(self.functions.drain());
        self.strings.clear();
        self.notes.clear();
        self.modes.clear();
        self.workgroup_size = None;
        self.specializations.clear();
        self.vulkan_memory_model = false;
        self.primitive_culling = false;
    }

    /// Undoes a lowering and its optimisation, given the globals as they were before.
    pub fn forget_code(&mut self, globals: &Arena<GlobalId, Global>) {
        self.globals.clone_from(globals);
        self.spare_functions.extend(self.functions.drain());
        self.notes.clear();
        for id in self.types.struct_ids() {
            self.types[id].members.iter_mut().for_each(|member| member.used = false);
        }
    }

    pub fn empty_function(&mut self) -> Function {
        let mut function = self.spare_functions.pop().unwrap_or_default();
        function.clear();
        function
    }

    pub fn recycle(&mut self, function: Function) {
        self.spare_functions.push(function);
    }

    pub fn has_mode(&self, mode: ExecutionMode) -> bool {
        self.modes.iter().any(|row| row.0 == mode)
    }

    pub fn mode_operand(&self, mode: ExecutionMode) -> Option<u32> {
        self.modes.iter().find(|row| row.0 == mode)?.1
    }

    /// The type of an operand; for a variable, the type that it holds.
    pub fn type_of(&self, function: &Function, value: Value) -> Type {
        match value.kind() {
            ValueKind::Instruction(id) => function.instructions[id].ty,
            ValueKind::Constant(constant) => self.constants.ty(constant),
            ValueKind::Global(id) => self.globals[id].ty,
            ValueKind::Local(id) => function.locals[id].ty,
            ValueKind::Literal(_) | ValueKind::Function(_) | ValueKind::String(_) => Type::VOID,
        }
    }

    /// The storage class and pointee of an operand that is a pointer.
    pub fn pointer_of(&self, function: &Function, value: Value) -> Option<(StorageClass, Type)> {
        match value.kind() {
            ValueKind::Global(id) => Some((self.globals[id].storage, self.globals[id].ty)),
            ValueKind::Local(id) => Some((StorageClass::Function, function.locals[id].ty)),
            _ => match self.types.kind(self.type_of(function, value)) {
                TypeKind::Pointer(storage, pointee) => Some((storage, pointee)),
                TypeKind::Reference(block) => Some((StorageClass::PhysicalStorageBuffer, self.types[block].ty)),
                _ => None,
            },
        }
    }
}

impl Global {
    /// Whether the stage wraps this variable in an array with an element per vertex or primitive.
    pub fn is_per_vertex(&self, stage: Stage) -> bool {
        let flags = self.decorations.flags;
        match (stage, self.storage) {
            _ if flags.contains(Flags::PATCH) => false,
            (Stage::Fragment, StorageClass::Input) => flags.contains(Flags::PER_VERTEX),
            (Stage::TessellationControl | Stage::TessellationEvaluation | Stage::Geometry, StorageClass::Input) => {
                self.decorations.builtin.is_none()
            }
            (Stage::TessellationControl | Stage::Mesh, StorageClass::Output) => true,
            _ => false,
        }
    }

    /// Whether a descriptor backs it.
    pub fn is_resource(&self) -> bool {
        matches!(self.storage, StorageClass::Uniform | StorageClass::UniformConstant | StorageClass::StorageBuffer)
    }
}
