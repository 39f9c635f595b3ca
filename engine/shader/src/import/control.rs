//! Hands a function's blocks to the structurizer, and writes what comes back.

use std::ops::Range;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{LoopControl, Op as Core, SelectionControl};

use super::words::{Binary, Raw, Word};
use super::{Importer, Outcome, Refusal, Required, ensure, refuse};
use crate::arena::Arena;
use crate::builtins::in_class;
use crate::evaluate::scalar::truncate;
use crate::ir::{Class, LocalId, Marks, Op, Type, Value};
use crate::limits;
use crate::names::Symbol;
use crate::reflect::Scalar;
use crate::structure::{self, Block, BlockId, Case, Loop, Selector, Statement, Steering, Structured, Test};

pub(super) struct Graph<'a> {
    blocks: Arena<BlockId, Code<'a>>,
    /// For each edge, the phis at its end with the value that each gets.
    copies: FxHashMap<(BlockId, BlockId), Vec<(&'a Raw<'a>, Word)>>,
    structured: Structured,
}

struct Code<'a> {
    instructions: &'a [Raw<'a>],
    last: &'a Raw<'a>,
    merge: Option<&'a Raw<'a>>,
}

struct Writer<'a, 'b> {
    graph: &'b Graph<'a>,
    variables: Arena<Steering, LocalId>,
}

/// The labels that an instruction may branch to, each with its case's value.
pub(super) fn targets(binary: &Binary<'_>, raw: &Raw<'_>) -> SmallVec<[(u64, Word); 2]> {
    match (raw.op, raw.operands) {
        (Core::Branch, &[target]) => [(0, target)][..].into(),
        (Core::BranchConditional, &[_, when_true, when_false, ..]) => [(0, when_true), (0, when_false)].into(),
        (Core::Switch, [selector, default, cases @ ..]) => {
            let ty = binary.definition(*selector).and_then(|selector| binary.definition(selector.ty));
            let words = if ty.is_some_and(|ty| ty.operands.first() == Some(&64)) { 2 } else { 1 };
            let value =
                |case: &[Word]| case[..words].iter().rev().fold(0, |bits: u64, &word| bits << 32 | u64::from(word));
            [(0, *default)]
                .into_iter()
                .chain(cases.chunks_exact(words + 1).map(|case| (value(case), case[words])))
                .collect()
        }
        _ => SmallVec::new(),
    }
}

impl Code<'_> {
    /// The hint of a merge instruction of that kind, without those that take operands.
    fn control(&self, op: Core) -> Value {
        let (index, kept) = match op {
            Core::LoopMerge => (2, (LoopControl::UNROLL | LoopControl::DONT_UNROLL).bits()),
            _ => (1, SelectionControl::all().bits()),
        };
        let hint = self.merge.filter(|merge| merge.op == op).map(|merge| merge.operands[index] & kept);
        // The two contradict each other.
        Value::literal(hint.filter(|&hint| hint != kept).unwrap_or(0))
    }
}

impl<'a> Importer<'a> {
    pub(super) fn graph(&mut self, range: Range<usize>) -> Outcome<Graph<'a>> {
        let (binary, mut labels, mut codes) =
            (self.binary, FxHashMap::default(), Arena::<BlockId, Code<'a>>::default());
        for run in
            binary.instructions[range].chunk_by(|_, next| next.op != Core::Label).filter(|run| run[0].op == Core::Label)
        {
            self.at = run[0].offset;
            let is_last = |raw: &Raw<'_>| {
                matches!(
                    raw.op,
                    Core::Branch | Core::BranchConditional | Core::Switch | Core::Return | Core::ReturnValue
                ) || Op::from(raw.op).is_terminator()
            };
            let end = run.iter().position(is_last).or_refuse("this block has no terminator")?;
            let merge = run[..end].iter().rfind(|raw| matches!(raw.op, Core::LoopMerge | Core::SelectionMerge));
            labels.insert(run[0].id, codes.push(Code { instructions: &run[1..end], last: &run[end], merge }));
        }
        ensure(codes.len() > 0, "a function needs a body")?;
        let (mut blocks, mut copies) = (Arena::default(), FxHashMap::<_, Vec<_>>::default());
        for (id, code) in codes.iter() {
            self.at = code.last.offset;
            let block =
                |(_, label)| labels.get(&label).copied().or_refuse("a branch leads to no block of its function");
            let targets: SmallVec<_> = targets(binary, code.last).into_iter().map(block).collect::<Outcome<_>>()?;
            ensure(targets.len() <= limits::CASES + 1, "a switch has too many cases")?;
            let named = |index: usize| labels.get(code.merge?.operands.get(index)?).copied();
            let continuing = named(1).filter(|_| code.merge.is_some_and(|merge| merge.op == Core::LoopMerge));
            blocks.push(Block { targets, is_switch: code.last.op == Core::Switch, merge: named(0), continuing });
            for phi in code.instructions.iter().filter(|raw| raw.op == Core::Phi) {
                self.at = phi.offset;
                for &[value, from] in phi.operands.as_chunks().0 {
                    copies.entry((block((0, from))?, id)).or_default().push((phi, value));
                }
            }
        }
        let structured = structure::structure(&blocks, self.most_depth).ok_or(Refusal::TooDeep)?;
        Ok(Graph { blocks: codes, copies, structured })
    }

    pub(super) fn blocks(&mut self, graph: &Graph<'a>) -> Outcome {
        let mut writer = Writer { graph, variables: Arena::default() };
        for &largest in graph.structured.variables.values() {
            writer.variables.push(self.local(Symbol::EMPTY, if largest > 1 { Type::INT } else { Type::BOOL }));
        }
        self.statements(&writer, &graph.structured.statements)?;
        self.end_with(Core::Unreachable.into());
        Ok(())
    }

    fn end_with(&mut self, op: Op) {
        if !self.body.has_ended {
            self.push(op, Type::VOID, &[]);
        }
    }

    /// Writes a region behind the marker just added. `finish` must end it.
    fn region(
        &mut self,
        writer: &Writer<'a, '_>,
        statements: &[Statement],
        finish: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let id = self.body.regions.0.len();
        self.body.regions.0.push(true);
        self.body.regions.1.push(id);
        self.statements(writer, statements)?;
        finish(self)?;
        self.body.regions.0[id] = false;
        self.body.regions.1.pop();
        Ok(())
    }

    fn plain_region(&mut self, writer: &Writer<'a, '_>, statements: &[Statement], last: Op) -> Outcome {
        self.region(writer, statements, |importer| {
            importer.end_with(last);
            Ok(())
        })
    }

    fn statements(&mut self, writer: &Writer<'a, '_>, statements: &[Statement]) -> Outcome {
        for statement in statements {
            if self.body.has_ended {
                break;
            }
            match statement {
                &Statement::Code(block) => {
                    let Code { instructions, last, .. } = writer.graph.blocks[block];
                    instructions.iter().try_for_each(|raw| self.instruction(raw))?;
                    if !matches!(last.op, Core::Branch | Core::BranchConditional | Core::Switch) {
                        self.stop(last)?;
                    }
                }
                &Statement::Edge(from, to) => {
                    for &(phi, value) in writer.graph.copies.get(&(from, to)).into_iter().flatten() {
                        self.at = phi.offset;
                        let (carrier, ty) = self.carrier(phi, true)?;
                        let value = self.value_as(value, ty)?;
                        self.push(Core::Store, Type::VOID, &[carrier, value]);
                    }
                }
                &Statement::Set(variable, number) => {
                    let local = writer.variables[variable];
                    let is_flag = self.type_of(local.into()) == Type::BOOL;
                    let value = if is_flag { self.module.constants.bool(number != 0).into() } else { self.int(number) };
                    self.push(Core::Store, Type::VOID, &[local.into(), value]);
                }
                Statement::If(test, [first, second]) => {
                    let operands = self.test(writer, *test)?;
                    self.push(Op::If, Type::VOID, &operands);
                    self.plain_region(writer, first, Op::Yield)?;
                    self.push(Op::Else, Type::VOID, &[]);
                    self.plain_region(writer, second, Op::Yield)?;
                    self.push(Op::End, Type::VOID, &[]);
                }
                Statement::Switch(selector, cases) => self.switch(writer, *selector, cases)?,
                Statement::Loop(inner) => self.repeat(writer, inner)?,
                Statement::Once(body) => {
                    let zero = self.int(0);
                    self.push(Op::Switch, Type::VOID, &[zero, Value::literal(0)]);
                    let case = self.push(Op::Case, Type::VOID, &[Value::literal(0)]);
                    self.mark(case, Marks::DEFAULT);
                    self.plain_region(writer, body, Op::Break)?;
                    self.push(Op::End, Type::VOID, &[]);
                }
                Statement::Break => self.end_with(Op::Break),
                Statement::Continue => self.end_with(Op::Continue),
            }
        }
        Ok(())
    }

    fn condition(&mut self, code: &Code<'_>) -> Outcome<Value> {
        self.at = code.last.offset;
        self.value_as(code.last.operands[0], Type::BOOL)
    }

    fn steering(&mut self, writer: &Writer<'a, '_>, variable: Steering) -> Value {
        let local = writer.variables[variable].into();
        self.push(Core::Load, self.type_of(local), &[local])
    }

    /// The operands of an `If`.
    fn test(&mut self, writer: &Writer<'a, '_>, test: Test) -> Outcome<[Value; 2]> {
        let (variable, most) = match test {
            Test::AtMost(variable, most) => (self.steering(writer, variable), most),
            Test::Branch(block) => {
                let code = &writer.graph.blocks[block];
                return Ok([self.condition(code)?, code.control(Core::SelectionMerge)]);
            }
        };
        let bound = self.int(most);
        let holds = match self.type_of(variable) {
            Type::BOOL => self.push(Core::LogicalNot, Type::BOOL, &[variable]),
            _ => self.push(Core::SLessThanEqual, Type::BOOL, &[variable, bound]),
        };
        Ok([holds, Value::literal(0)])
    }

    fn repeat(&mut self, writer: &Writer<'a, '_>, inner: &Loop<Vec<Statement>>) -> Outcome {
        let control =
            inner.header.map_or(Value::literal(0), |header| writer.graph.blocks[header].control(Core::LoopMerge));
        self.push(Op::Loop, Type::VOID, &[Value::literal(1), control]);
        self.plain_region(writer, &inner.body, Op::Continue)?;
        self.push(Op::Continuing, Type::VOID, &[]);
        self.region(writer, &inner.continuing, |importer| {
            let mut again = importer.module.constants.bool(true).into();
            if let Some((block, when)) = inner.again {
                again = importer.condition(&writer.graph.blocks[block])?;
                again = if when { again } else { importer.push(Core::LogicalNot, Type::BOOL, &[again]) };
            }
            importer.push(Op::Repeat, Type::VOID, &[again]);
            Ok(())
        })?;
        self.push(Op::End, Type::VOID, &[]);
        Ok(())
    }

    fn switch(&mut self, writer: &Writer<'a, '_>, selector: Selector, cases: &[Case<Vec<Statement>>]) -> Outcome {
        let (value, labels, control) = match selector {
            Selector::Variable(variable) => {
                let (mut value, [zero, one]) = (self.steering(writer, variable), [0, 1].map(|it| self.int(it)));
                if self.type_of(value) == Type::BOOL {
                    value = self.push(Core::Select, Type::INT, &[value, one, zero]);
                }
                (
                    value,
                    (0..=writer.graph.structured.variables[variable]).map(|it| self.int(it)).collect(),
                    Value::literal(0),
                )
            }
            Selector::Block(block) => {
                let (value, labels) = self.selector(writer.graph.blocks[block].last)?;
                (value, labels, writer.graph.blocks[block].control(Core::SelectionMerge))
            }
        };
        self.push(Op::Switch, Type::VOID, &[value, control]);
        for Case { targets, body } in cases {
            let mut operands: Vec<_> = targets.iter().filter(|&&it| it != 0).map(|&it| labels[it as usize]).collect();
            operands.insert(0, Value::literal(operands.len() as u32));
            let case = self.push(Op::Case, Type::VOID, &operands);
            self.mark(case, if targets.contains(&0) { Marks::DEFAULT } else { Marks::empty() });
            self.plain_region(writer, body, Op::Yield)?;
        }
        self.push(Op::End, Type::VOID, &[]);
        Ok(())
    }

    /// A switch's selector and the value of each target, in 32 bits.
    fn selector(&mut self, raw: &Raw<'_>) -> Outcome<(Value, Vec<Value>)> {
        self.at = raw.offset;
        let ty = self.ty(self.definition(raw.operands[0])?.ty)?;
        let Some(scalar) = ty.scalar().filter(|_| ty.is_integer_scalar()) else {
            return refuse("a switch needs an integer");
        };
        let cases: Vec<_> = targets(self.binary, raw).into_iter().map(|target| truncate(scalar, target.0)).collect();
        ensure(rustc_hash::FxHashSet::from_iter(&cases[1..]).len() + 1 == cases.len(), "a switch has a case twice")?;
        let value = self.value_as(raw.operands[0], ty)?;
        if scalar.size() == 8 {
            let (mut index, labels) = (self.int(0), (0..cases.len() as u32).map(|it| self.int(it)).collect::<Vec<_>>());
            for (&bits, &label) in cases.iter().zip(&labels).skip(1) {
                let case = self.module.constants.scalar(scalar, bits).into();
                let is_it = self.push(Core::IEqual, Type::BOOL, &[value, case]);
                index = self.push(Core::Select, Type::INT, &[is_it, label, index]);
            }
            return Ok((index, labels));
        }
        let (value, scalar) = match in_class(ty, Some(Class::Unsigned)).filter(|_| scalar.size() < 4) {
            Some(unsigned) => {
                (self.coerce(value, unsigned).map(|it| self.push(Core::UConvert, Type::UINT, &[it]))?, Scalar::U32)
            }
            None => (value, scalar),
        };
        Ok((value, cases.into_iter().map(|bits| self.module.constants.scalar(scalar, bits).into()).collect()))
    }
}
