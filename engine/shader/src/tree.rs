//! The checked program, as the checker hands it to the lowering.
//!
//! Expressions are already spelled in the IR's operations, with every conversion explicit. They form a graph: a node
//! with several users is evaluated once, where it is first needed.

use crate::arena::{Arena, List, id};
use crate::ir::{Constant, Flags, GlobalId, Op, Type, Value};
use crate::names::Symbol;
use crate::reflect::Precision;
use crate::source::Span;

id!(NodeId);
id!(StatementId);
id!(VariableId);
id!(RoutineId);
id!(RegionId);

#[derive(Default)]
pub(crate) struct Tree {
    pub nodes: Arena<NodeId, Node>,
    pub node_lists: Vec<NodeId>,
    pub statements: Arena<StatementId, Statement>,
    pub statement_lists: Vec<StatementId>,
    pub variables: Arena<VariableId, Variable>,
    pub routines: Arena<RoutineId, Routine>,
    pub parameters: Vec<Parameter>,
    pub regions: Arena<RegionId, Region>,
    /// The local variables that assignments write, in source order.
    pub writes: Vec<VariableId>,
    /// The literal operands of loop controls.
    pub literals: Vec<Value>,
    /// What initialises globals before `main`, in order.
    pub initializers: Vec<NodeId>,
    /// Whether `nonuniformEXT` occurs anywhere.
    pub nonuniform: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Node {
    pub kind: NodeKind,
    pub ty: Type,
    pub span: Span,
    pub traits: Traits,
    pub precision: Option<Precision>,
    /// Nodes on the way to the farthest leaf.
    pub depth: u16,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum NodeKind {
    Error,
    /// A constant, literal or string.
    Value(Value),
    Variable(VariableId),
    /// A component, column, element or member at a known index.
    Part {
        base: NodeId,
        index: u32,
    },
    Index {
        base: NodeId,
        index: NodeId,
    },
    /// Two to four components of a vector that is not itself a swizzle.
    Swizzle {
        base: NodeId,
        components: Swizzle,
    },
    /// The block that a buffer reference points at.
    Dereference(NodeId),
    /// A pointer to a place.
    Address(NodeId),
    /// Evaluates the indices of a place, so that a later assignment need not.
    Locate(NodeId),
    Operation {
        op: Op,
        operands: List,
    },
    /// `==` on matrices, arrays and structs.
    Equal(NodeId, NodeId),
    /// One argument per parameter: a `Locate` for `out`, and the place itself for an opaque one.
    Call {
        routine: RoutineId,
        arguments: List,
    },
    /// What an evaluated call left in its n-th `out` or `inout` parameter.
    Output {
        call: NodeId,
        index: u32,
    },
    Assign {
        target: NodeId,
        value: NodeId,
    },
    /// Evaluates only the arm that it picks.
    Conditional {
        condition: NodeId,
        arms: [NodeId; 2],
        region: RegionId,
    },
    /// Evaluates each in turn, and has the value of the last.
    Sequence(List),
    NonUniform(NodeId),
}

bitflags::bitflags! {
    /// A node has the traits of its operands too.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Traits: u8 {
        /// It reads a variable or calls a function.
        const VARIES = 1;
        /// It has an effect, can fault or is slow, so it must not run unless the program says so.
        const GUARDED = 2;
        /// It assigns or calls, so its place in the order of evaluation matters.
        const WRITES = 4;
    }
}

impl Traits {
    /// Those of an access to memory or to other invocations.
    pub const EXTERNAL: Traits = Traits::VARIES.union(Traits::GUARDED);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Swizzle {
    pub components: [u8; 4],
    pub length: u8,
}

impl Swizzle {
    pub fn as_slice(&self) -> &[u8] {
        &self.components[..self.length.into()]
    }
}

/// What a branch, loop or switch may change.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Region {
    /// A run of [`Tree::writes`].
    pub writes: List,
    /// Variables from this one on are declared inside it.
    pub first_inner: VariableId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum StatementKind {
    Expression(NodeId),
    Declare(VariableId, Option<NodeId>),
    Block(List),
    If {
        condition: NodeId,
        arms: [StatementId; 2],
        control: u32,
        region: RegionId,
    },
    Loop(Loop),
    /// The body starts with a `Case`.
    Switch {
        selector: NodeId,
        body: List,
        control: u32,
        region: RegionId,
    },
    /// With no label, `default`.
    Case(Option<Constant>),
    Break,
    Continue,
    Return(Option<NodeId>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Loop {
    /// Tested before the body.
    pub condition: Option<NodeId>,
    pub body: StatementId,
    pub step: Option<NodeId>,
    /// Tested after the body.
    pub repeat_if: Option<NodeId>,
    /// A run of [`Tree::literals`]: SPIR-V's loop control mask and its operands.
    pub control: List,
    pub region: RegionId,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Variable {
    pub name: Symbol,
    pub span: Span,
    pub ty: Type,
    pub home: Home,
    pub flags: Flags,
    pub precision: Option<Precision>,
    /// One past the largest constant index, which sizes an unsized array.
    pub indexed_length: u32,
    pub usage: Usage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Home {
    Local,
    Parameter,
    Global(GlobalId),
    Constant(Constant),
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(crate) struct Usage: u8 {
        /// An expression names it.
        const NAMED = 1;
        /// It cannot become SSA values.
        const IN_MEMORY = 2;
        /// Its outermost dimension has an index that is not constant.
        const INDEXED = 4;
    }
}

/// A function of the source.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Routine {
    pub name: Symbol,
    pub span: Span,
    pub result: Type,
    pub precision: Option<Precision>,
    /// A run of [`Tree::parameters`].
    pub parameters: List,
    pub body: Option<Body>,
    /// The overload declared before it.
    pub previous: Option<RoutineId>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub statement: StatementId,
    /// The parameters are consecutive variables.
    pub first_parameter: VariableId,
    pub nodes: List,
    /// A run of the checker's calls.
    pub calls: List,
    /// Whether it computes anything `precise`.
    pub precise: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Parameter {
    pub name: Symbol,
    pub span: Span,
    pub ty: Type,
    pub direction: Direction,
    pub flags: Flags,
    pub precision: Option<Precision>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    In,
    Out,
    InOut,
}

impl Tree {
    pub fn clear(&mut self) {
        self.nodes.clear();
        self.node_lists.clear();
        self.statements.clear();
        self.statement_lists.clear();
        self.variables.clear();
        self.routines.clear();
        self.parameters.clear();
        self.regions.clear();
        self.writes.clear();
        self.literals.clear();
        self.initializers.clear();
        self.nonuniform = false;
    }

    pub fn parameters_of(&self, routine: RoutineId) -> &[Parameter] {
        &self.parameters[self.routines[routine].parameters.range()]
    }

    /// The node that a chain of parts, indices and swizzles starts from.
    pub fn root(&self, mut node: NodeId) -> NodeId {
        while let Some(base) = self.base(node) {
            node = base;
        }
        node
    }

    pub fn base(&self, node: NodeId) -> Option<NodeId> {
        match self.nodes[node].kind {
            NodeKind::Part { base, .. } | NodeKind::Index { base, .. } | NodeKind::Swizzle { base, .. } => Some(base),
            _ => None,
        }
    }

    pub fn root_variable(&self, node: NodeId) -> Option<VariableId> {
        if let NodeKind::Variable(variable) = self.nodes[self.root(node)].kind { Some(variable) } else { None }
    }
}
