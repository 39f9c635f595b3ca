//! The built-in functions and variables, as static tables. Nothing here is built at run time.

mod functions;
mod mathematics;
mod operators;
mod reverse;
mod subgroup;
mod variables;

pub(crate) use operators::{Spelling, are_alike, in_class, operator_signature, operator_spelling};
pub(crate) use reverse::{Resolved, forms_of, instructions, resolve};
pub(crate) use variables::{
    Block, Shape, Variable, View, constant_named, members_of, variable_names, variables_for, variables_named,
};

use spirv::{GroupOperation, Op as Core};

use crate::extension::{Extension, Extensions};
use crate::ir::{Op, Scalars, Type};
use crate::reflect::Scalar;
use crate::stage::Stages;

/// One family of overloads of a built-in function.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Form {
    pub name: &'static str,
    /// What the components of the generic type may be.
    pub scalars: Scalars,
    pub shapes: Shapes,
    pub result: Pattern,
    pub parameters: &'static [Pattern],
    pub action: Action,
    pub stages: Stages,
    pub needs: Extensions,
}

/// What the generic type may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shapes {
    Any,
    Vectors,
    Three,
    Matrices,
    Square,
}

/// The type of a parameter or result, in terms of the generic type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pattern {
    Same,
    /// Its component type.
    Component,
    /// Its component type, repeated to its size before the operation.
    Spread,
    /// Its shape with these components.
    Like(Scalar),
    /// Its shape and width, signed.
    Signed,
    Exact(Type),
    /// An `out` parameter of the generic type.
    Out,
    OutLike(Scalar),
    /// A fragment input, passed by address.
    Interpolant,
    /// A vector of its components and of any size.
    AnyVector,
    Transposed,
    /// The matrix with a column for each component of the `AnyVector`.
    Outer,
    Constant(Type),
    /// A `uint` that must be constant before SPIR-V 1.5.
    Lane,
    /// A constant power of two.
    Cluster,
    /// A ray query, passed by address.
    Query,
    /// A constant bool, which SPIR-V takes as an integer.
    Committed,
    /// The location of a ray payload, for which its address is passed.
    Payload,
    CallableData,
    /// `out vec3[3]`, which receives the instruction's result.
    OutTriangle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// One instruction per class of component: float, signed, unsigned, bool.
    Pure([Op; 4]),
    Effect(Op),
    /// Needs neighbouring invocations.
    Derivative(Core),
    /// A subgroup instruction, with a constant last operand if it has one.
    Group {
        ops: [Core; 4],
        operation: Option<GroupOperation>,
        last: Option<u8>,
    },
    /// A memory barrier with this scope and these storage classes, and also a control barrier if `waits`.
    Barrier {
        scope: spirv::Scope,
        storage: spirv::MemorySemantics,
        waits: bool,
    },
    Composed(Composed),
    /// The parameters depend on the first argument, so the table lists none.
    Special(Special),
}

/// Functions that are more, or less, than one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Composed {
    Select,
    ComponentProduct,
    Ballot64,
    StageBarrier,
    ScopedBarrier,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Special {
    Lookup(Lookup),
    Size,
    Samples,
    Levels,
    QueryLod,
    ImageLoad {
        sparse: bool,
    },
    ImageStore,
    SubpassLoad,
    /// With the instruction for floats, signed and unsigned integers.
    Atomic {
        ops: [Core; 3],
        image: bool,
    },
    Printf,
}

bitflags::bitflags! {
    /// What a texture function's name says about its parameters.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Lookup: u16 {
        const PROJECTIVE = 1;
        const LOD = 2;
        const GRADIENT = 4;
        const OFFSET = 8;
        const OFFSETS = 16;
        const FETCH = 32;
        const GATHER = 64;
        const SPARSE = 128;
        const CLAMP = 256;
    }
}

impl Form {
    const fn new(
        name: &'static str,
        scalars: Scalars,
        result: Pattern,
        parameters: &'static [Pattern],
        action: Action,
    ) -> Form {
        Form {
            name,
            scalars,
            shapes: Shapes::Any,
            result,
            parameters,
            action,
            stages: Stages::ALL,
            needs: Extensions::NONE,
        }
    }

    /// A form with no generic parameter.
    const fn fixed(name: &'static str, result: Type, parameters: &'static [Pattern], action: Action) -> Form {
        Form::new(name, Scalars::only(Scalar::F32), Pattern::Exact(result), parameters, action)
    }

    const fn on(self, shapes: Shapes) -> Form {
        Form { shapes, ..self }
    }

    const fn only(self, stages: &[crate::Stage]) -> Form {
        Form { stages: Stages::of(stages), ..self }
    }

    const fn needs(self, extensions: &[Extension]) -> Form {
        Form { needs: Extensions::of(extensions), ..self }
    }

    pub fn is_special(&self) -> bool {
        matches!(self.action, Action::Special(_))
    }

    /// A generic type that the form takes, to show in messages.
    pub fn example(&self) -> Type {
        let usual = [Scalar::F32, Scalar::I32, Scalar::U32].into_iter().chain(Scalar::ALL);
        let scalar = usual.into_iter().find(|&scalar| self.scalars.contains(scalar)).unwrap_or(Scalar::F32);
        match self.shapes {
            Shapes::Any => Type::of(scalar),
            Shapes::Vectors | Shapes::Three => Type::vector(scalar, 3),
            Shapes::Matrices | Shapes::Square => Type::matrix(scalar, 3, 3),
        }
    }
}

impl Shapes {
    pub fn admit(self, ty: Type) -> bool {
        match self {
            Shapes::Any => ty.is_scalar_or_vector(),
            Shapes::Vectors => ty.is_vector(),
            Shapes::Three => ty.is_vector() && ty.rows() == 3,
            Shapes::Matrices => ty.is_matrix(),
            Shapes::Square => ty.is_matrix() && ty.rows() == ty.columns(),
        }
    }
}

/// In each, the forms of one name stand together.
const TABLES: [&[Form]; 3] = [mathematics::FORMS, functions::FORMS, subgroup::FORMS];
const SLOTS: usize = 1024;

#[derive(Clone, Copy)]
struct Slot {
    table: u8,
    start: u8,
    /// 0 in an empty slot.
    count: u8,
}

const fn slot_of(name: &str) -> usize {
    let (bytes, mut hash, mut index) = (name.as_bytes(), 0u32, 0);
    while index < bytes.len() {
        hash = (hash ^ bytes[index] as u32).wrapping_mul(0x9E37_79B1);
        index += 1;
    }
    (hash >> 22) as usize
}

const fn same(a: &str, b: &str) -> bool {
    let (a, b, mut index) = (a.as_bytes(), b.as_bytes(), 0);
    while index < a.len() && index < b.len() && a[index] == b[index] {
        index += 1;
    }
    index == a.len() && index == b.len()
}

/// An open-addressed index of the names.
static INDEX: [Slot; SLOTS] = {
    let (mut slots, mut table) = ([Slot { table: 0, start: 0, count: 0 }; SLOTS], 0);
    while table < TABLES.len() {
        let (forms, mut start) = (TABLES[table], 0);
        assert!(forms.len() <= 256);
        while start < forms.len() {
            let (name, mut count) = (forms[start].name, 1);
            while start + count < forms.len() && same(forms[start + count].name, name) {
                count += 1;
            }
            let mut slot = slot_of(name);
            while slots[slot].count != 0 {
                assert!(!same(TABLES[slots[slot].table as usize][slots[slot].start as usize].name, name));
                slot = (slot + 1) % SLOTS;
            }
            slots[slot] = Slot { table: table as u8, start: start as u8, count: count as u8 };
            start += count;
        }
        table += 1;
    }
    slots
};

pub(crate) fn functions_named(name: &str) -> &'static [Form] {
    let first = slot_of(name);
    let slots = (first..).map(|slot| INDEX[slot % SLOTS]).take_while(|slot| slot.count != 0);
    let mut candidates = slots.map(|slot| &TABLES[usize::from(slot.table)][slot.start.into()..][..slot.count.into()]);
    candidates.find(|forms| forms[0].name == name).unwrap_or(&[])
}

pub(crate) fn forms() -> impl Iterator<Item = &'static Form> {
    TABLES.into_iter().flatten()
}

pub(crate) fn function_names() -> impl Iterator<Item = &'static str> {
    forms().map(|form| form.name)
}
