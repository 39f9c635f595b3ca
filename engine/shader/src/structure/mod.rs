//! Turns any control-flow graph into `if`, `loop` and `switch`. It knows blocks only by their edges.
//!
//! No block is copied, and a construct adds at most a few tests of a variable, so the result grows in proportion to the
//! graph. [`loops`] gives each cycle one entry, [`follows`] chooses where control meets again, [`nest`] builds a tree
//! with forward jumps, and [`jumps`] removes those.

mod dominators;
mod follows;
mod graph;
mod jumps;
mod loops;
mod nest;
mod once;

use smallvec::SmallVec;

use crate::arena::{Arena, id};

id!(BlockId);
id!(
    /// A variable that steers control.
    Steering
);

#[derive(Clone, Default)]
pub(crate) struct Block {
    /// None if it ends the function; for a branch, true and false; for a switch, the default and then each case.
    pub targets: SmallVec<[BlockId; 2]>,
    pub is_switch: bool,
    /// What a merge instruction says. One that does not fit the graph is ignored.
    pub merge: Option<BlockId>,
    pub continuing: Option<BlockId>,
}

pub(crate) struct Structured {
    pub statements: Vec<Statement>,
    /// The largest value of each variable.
    pub variables: Arena<Steering, u32>,
}

pub(crate) enum Statement {
    /// A block's instructions, with its terminator if it has no targets.
    Code(BlockId),
    /// Comes between the two blocks if control goes that way, and may come if it does not.
    Edge(BlockId, BlockId),
    Set(Steering, u32),
    If(Test, [Vec<Statement>; 2]),
    /// A case falls through unless it ends with a jump.
    Switch(Selector, Vec<Case<Vec<Statement>>>),
    Loop(Loop<Vec<Statement>>),
    /// Runs once, and can be left by `Break`.
    Once(Vec<Statement>),
    Break,
    Continue,
}

#[derive(Clone, Copy)]
pub(crate) enum Test {
    Branch(BlockId),
    AtMost(Steering, u32),
}

#[derive(Clone, Copy)]
pub(crate) enum Selector {
    Block(BlockId),
    /// Its value is the index of a target.
    Variable(Steering),
}

pub(crate) struct Case<Body> {
    /// Indices into the switch's targets, so 0 is the default.
    pub targets: Vec<u32>,
    pub body: Body,
}

pub(crate) struct Loop<Body> {
    pub header: Option<BlockId>,
    pub body: Body,
    pub continuing: Body,
    /// If it does not always repeat: the block whose condition decides, and the value that repeats.
    pub again: Option<(BlockId, bool)>,
}

/// The first block is the entry. `None` if the result would nest deeper than `most_depth`.
pub(crate) fn structure(blocks: &Arena<BlockId, Block>, most_depth: u32) -> Option<Structured> {
    let mut graph = graph::Graph::new(blocks);
    loops::find(&mut graph);
    let plan = follows::plan(&graph, blocks);
    let tree = nest::nest(&graph, &plan, most_depth)?;
    let statements = jumps::remove(tree, graph.nodes.len(), blocks, &mut graph.variables);
    Some(Structured { statements, variables: graph.variables })
}
