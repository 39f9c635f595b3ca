//! The checked program, as the checker hands it to the lowering.
//!
//! Expressions are already spelled in the IR's operations, with every conversion explicit. They form a graph: a node
//! with several users is evaluated once, where it is first needed.

use smallvec::SmallVec;

use crate::arena::{Arena, List, id};
use crate::ir::{Constant, Flags, GlobalId, Op, Type, Value};
use crate::names::Symbol;
use crate::program::{Parameters, Site};
use crate::reflect::{Precision, Scalar};
use crate::settings::Dependencies;
use crate::source::Span;
use crate::stage::Stages;

id!(NodeId);
id!(StatementId);
id!(VariableId);
id!(RoutineId);
id!(RegionId);
id!(SiteId);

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
    pub restrictions: Vec<Restriction>,
    pub extras: Extras,
}

/// What settings and live editing add to a program.
#[derive(Default)]
pub(crate) struct Extras {
    pub parameters: Parameters,
    /// The block and member that hold the live numbers, as an array of `vec4`.
    pub numbers: Option<(GlobalId, u32)>,
    pub sites: Arena<SiteId, Site>,
    /// Present if there are sites.
    pub runtime: Option<Runtime>,
    pub probe: Option<ProbeRuntime>,
    /// How many nodes and statements come before the first guest's.
    pub host_nodes: usize,
    pub host_statements: usize,
    pub target_size: Option<VariableId>,
    pub destinations: Vec<Destination>,
    /// Those that the checker finds; the lowering adds the rest.
    pub dependencies: Dependencies,
}

/// The functions of `messages.glsl`.
#[derive(Clone, Copy)]
pub(crate) struct Runtime {
    pub check: RoutineId,
    pub begin_loop: RoutineId,
    pub may_go_on: RoutineId,
    pub end_loop: RoutineId,
    pub begin_print: RoutineId,
    pub print_word: RoutineId,
    /// Whether an invocation may cut its loops short because another has used up the budget.
    pub may_give_up: bool,
}

/// The functions of `probe.glsl`.
#[derive(Clone, Copy)]
pub(crate) struct ProbeRuntime {
    pub begin: RoutineId,
    pub keep: RoutineId,
    pub end: RoutineId,
    pub watch: RoutineId,
    pub paint: RoutineId,
}

/// An `inout` output, and the image that holds its first value.
#[derive(Clone, Copy)]
pub(crate) struct Destination {
    pub output: GlobalId,
    pub source: GlobalId,
    /// `None` for an input attachment.
    pub frag_coord: Option<GlobalId>,
}

/// The next free float among the live numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct NumberCursor(u32);

impl NumberCursor {
    /// The place of a float or a vector of floats, which never spans two rows of four; `None` for other types.
    pub fn claim(&mut self, ty: Type) -> Option<u32> {
        let size = Some(ty.rows()).filter(|_| ty.is_scalar_or_vector() && ty.scalar() == Some(Scalar::F32))?;
        let start = if self.0 % 4 + size > 4 { self.0.next_multiple_of(4) } else { self.0 };
        self.0 = start + size;
        Some(start)
    }
}

/// Something that a function uses and that not every stage has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Restriction {
    pub need: Need,
    pub span: Span,
    pub name: Symbol,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Need {
    Stage(Stages),
    Derivative,
    /// A lookup with a bias or clamp.
    Bias,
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
    /// A constant whose floats are read from the parameter block.
    Number {
        constant: Constant,
        start: NumberCursor,
    },
    /// A `printf` with its words, or an `assert` with its condition and perhaps the operands to show.
    Message {
        site: SiteId,
        operands: List,
    },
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
    /// Present if it is to be guarded unless it has a proven bound.
    pub site: Option<SiteId>,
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
    /// The parameters come first.
    pub variables: List,
    pub nodes: List,
    pub statements: List,
    pub writes: List,
    pub restrictions: List,
    /// A run of the checker's calls.
    pub calls: List,
    /// Whether it computes anything `precise`.
    pub precise: bool,
    /// Whether it is the compiler's own, which no setting changes.
    pub internal: bool,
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
        self.restrictions.clear();
        self.extras = Extras::default();
    }

    /// A function, and the overloads declared before it.
    #[inline]
    pub fn overloads(&self, latest: Option<RoutineId>) -> impl Iterator<Item = RoutineId> {
        std::iter::successors(latest, |&routine| self.routines[routine].previous)
    }

    pub fn operands(&self, kind: NodeKind) -> SmallVec<[NodeId; 4]> {
        use NodeKind::*;
        match kind {
            Error | Value(_) | Variable(_) | Number { .. } => SmallVec::new(),
            Part { base: only, .. }
            | Swizzle { base: only, .. }
            | Output { call: only, .. }
            | Dereference(only)
            | Address(only)
            | Locate(only)
            | NonUniform(only) => SmallVec::from_slice(&[only]),
            Index { base: first, index: second } | Equal(first, second) | Assign { target: first, value: second } => {
                SmallVec::from_slice(&[first, second])
            }
            Conditional { condition, arms: [first, second], .. } => SmallVec::from_slice(&[condition, first, second]),
            Operation { operands: list, .. }
            | Call { arguments: list, .. }
            | Message { operands: list, .. }
            | Sequence(list) => SmallVec::from_slice(&self.node_lists[list.range()]),
        }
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
