//! Functions and their instructions.

use spirv::GlslStd450Op;

use super::{Type, Value};
use crate::arena::{Arena, List, id};
use crate::names::Symbol;
use crate::source::Span;
use crate::tree::Direction;

id!(InstructionId);
id!(LocalId);

/// Takes its arguments by value, and returns `result` and then each of `outputs`.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub name: Symbol,
    pub span: Span,
    pub result: Type,
    pub outputs: Vec<Type>,
    /// Its parameters and outputs as a source would list them.
    pub declared: Vec<Declared>,
    /// Starts with one [`Op::Parameter`] per argument.
    pub instructions: Arena<InstructionId, Instruction>,
    pub operands: Vec<Value>,
    /// The variables that stay in memory.
    pub locals: Arena<LocalId, Local>,
    /// The variables that the source stored values in.
    pub names: Vec<(InstructionId, Symbol)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declared {
    pub name: Symbol,
    pub direction: Direction,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Local {
    pub name: Symbol,
    pub ty: Type,
    pub span: Span,
    /// Which parameter it stands for, counted from 1.
    pub parameter: Option<u8>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    pub ty: Type,
    pub operands: List,
    pub span: Span,
    pub marks: Marks,
}

/// Every region ends with a jump, or with a core op that ends the invocation or is unreachable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Core(spirv::Op),
    Std(GlslStd450Op),
    /// `format, arguments...`
    Printf,
    /// `note, values...`. Only for the register back end.
    Note,
    /// `local`: its declaration is reached. Only for debuggers.
    Declare,
    /// `parent`: a block of the source begins. The function's own is [`Value::NONE`]. Only for debuggers.
    EnterScope,
    /// `scope`: what follows belongs to this block again.
    ResumeScope,
    Parameter,
    /// `function, arguments...`, followed by one [`Op::Output`] for each of the function's outputs.
    Call,
    Output,
    /// Receives one argument of the jumps to the marker before it.
    Join,

    /// `condition, control`. Opens a region that `Else` closes.
    If,
    /// Opens a region that `End` closes.
    Else,
    /// `count, control literals..., first values of the joins...`. Opens the body, which `Continuing` closes.
    Loop,
    /// Opens a region that ends with `Repeat` and that `End` closes. The loop's joins are still visible.
    Continuing,
    /// `selector, control`. Followed at once by a `Case`.
    Switch,
    /// `count, labels..., values of the joins when the switch enters here...`. One case has [`Marks::DEFAULT`].
    Case,
    End,

    /// Jumps to the `End` of an `If`, or falls through to the next `Case`.
    Yield,
    /// Jumps to the `End` of the nearest loop or switch.
    Break,
    /// Jumps to the nearest `Continuing`.
    Continue,
    /// `condition, values for the loop's joins..., values for the end's joins...`. With a constant `true` it never
    /// leaves the loop, and the last group is absent.
    Repeat,
    /// `result unless void, outputs...`
    Return,
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Marks: u8 {
        const RELAXED = 1;
        const PRECISE = 2;
        const NONUNIFORM = 4;
        const DEFAULT = 8;
    }
}

impl Op {
    /// As the specifications spell it.
    pub fn name(self) -> String {
        match self {
            Op::Core(op) => format!("Op{op:?}"),
            Op::Std(op) => format!("GLSL.std.450's {op:?}"),
            op => format!("{op:?}"),
        }
    }

    /// Whether it ends a region.
    pub fn is_terminator(self) -> bool {
        use spirv::Op::*;
        matches!(self, Op::Yield | Op::Break | Op::Continue | Op::Repeat | Op::Return)
            || matches!(
                self,
                Op::Core(
                    Kill | TerminateInvocation
                        | Unreachable
                        | IgnoreIntersectionKHR
                        | TerminateRayKHR
                        | EmitMeshTasksEXT
                )
            )
    }
}

impl From<spirv::Op> for Op {
    fn from(op: spirv::Op) -> Op {
        Op::Core(op)
    }
}

impl From<GlslStd450Op> for Op {
    fn from(op: GlslStd450Op) -> Op {
        Op::Std(op)
    }
}

impl Default for Function {
    fn default() -> Self {
        Function {
            name: Symbol::EMPTY,
            span: Span::NONE,
            result: Type::VOID,
            outputs: Vec::new(),
            declared: Vec::new(),
            instructions: Arena::default(),
            operands: Vec::new(),
            locals: Arena::default(),
            names: Vec::new(),
        }
    }
}

impl Function {
    pub(super) fn clear(&mut self) {
        (self.name, self.span, self.result) = (Symbol::EMPTY, Span::NONE, Type::VOID);
        self.outputs.clear();
        self.declared.clear();
        self.instructions.clear();
        self.operands.clear();
        self.locals.clear();
        self.names.clear();
    }

    /// Takes another's name, place and signature.
    pub fn copy_head(&mut self, other: &Function) {
        (self.name, self.span, self.result) = (other.name, other.span, other.result);
        self.outputs.clone_from(&other.outputs);
        self.declared.clone_from(&other.declared);
    }

    #[inline]
    pub fn push(&mut self, op: Op, ty: Type, operands: &[Value], span: Span) -> InstructionId {
        let operands = List::push(&mut self.operands, operands);
        self.instructions.push(Instruction { op, ty, operands, span, marks: Marks::empty() })
    }

    #[inline]
    pub fn operands_of(&self, instruction: &Instruction) -> &[Value] {
        &self.operands[instruction.operands.range()]
    }

    pub fn parameters(&self) -> &[Instruction] {
        self.run_of(Op::Parameter, 0)
    }

    /// The instructions with this op that follow each other from `start` on.
    pub fn run_of(&self, op: Op, start: usize) -> &[Instruction] {
        let rest = &self.instructions.values()[start..];
        &rest[..rest.iter().take_while(|instruction| instruction.op == op).count()]
    }
}

/// Splits the operands of a `Loop` or `Case` into its counted prefix and the values for its joins.
pub(crate) fn split_counted(operands: &[Value]) -> (&[Value], &[Value]) {
    operands[1..].split_at(operands[0].payload() as usize)
}
