//! Checks the rules that the passes rely on: how regions nest, which values are visible, and that jumps, calls and
//! memory accesses agree on types. The operand types of SPIR-V's other instructions are for spirv-val to judge.

use spirv::Op as Core;

use super::{Function, Instruction, InstructionId, Marks, Module, Op, Type, Value, ValueKind, split_counted};
use crate::arena::Id;

#[derive(Debug)]
pub(crate) struct Violation {
    pub function: usize,
    pub instruction: usize,
    pub rule: &'static str,
}

pub(crate) fn verify(module: &Module) -> Result<(), Violation> {
    for (id, function) in module.functions.iter() {
        let visible = vec![false; function.instructions.len()];
        let mut verifier = Verifier { module, function, visible, defined: Vec::new(), open: Vec::new(), ended: false };
        let violation = |instruction, rule| Violation { function: id.index(), instruction, rule };
        for (id, instruction) in function.instructions.iter() {
            verifier.instruction(id, instruction).map_err(|rule| violation(id.index(), rule))?;
        }
        if !verifier.ended || !verifier.open.is_empty() {
            return Err(violation(
                function.instructions.len(),
                "a function ends with a terminator, outside any region",
            ));
        }
    }
    Ok(())
}

type Verdict = Result<(), &'static str>;
/// The types of the arguments of each jump to one marker.
type Jumps = Vec<Vec<Type>>;

struct Construct {
    /// The marker that opened the current region.
    op: Op,
    /// How many values were defined before the construct, and before its current region.
    outer: usize,
    inner: usize,
    header: Vec<Type>,
    to_next: Jumps,
    to_end: Jumps,
    defaults: u32,
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    visible: Vec<bool>,
    /// The visible values, in order.
    defined: Vec<InstructionId>,
    open: Vec<Construct>,
    /// Whether the current region has had its terminator.
    ended: bool,
}

fn ensure(holds: bool, rule: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(rule) }
}

impl Verifier<'_> {
    fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.module.type_of(self.function, value)).collect()
    }

    fn run_after(&self, op: Op, id: InstructionId) -> Vec<Type> {
        self.function.run_of(op, id.index() + 1).iter().map(|instruction| instruction.ty).collect()
    }

    fn instruction(&mut self, id: InstructionId, instruction: &Instruction) -> Verdict {
        let (op, operands) = (instruction.op, self.function.operands_of(instruction));
        let closes = matches!(op, Op::Else | Op::Continuing | Op::Case | Op::End);
        ensure(closes == self.ended, "a region ends with one terminator")?;
        if closes {
            let open = self.open.last().ok_or("a marker needs an open construct")?;
            let kept = if op == Op::End { open.outer } else { open.inner };
            self.defined.drain(kept..).for_each(|id| self.visible[id.index()] = false);
        }
        let is_visible =
            |value: &Value| value.instruction().is_none_or(|id| self.visible.get(id.index()) == Some(&true));
        ensure(
            operands.iter().all(is_visible) || matches!(op, Op::EnterScope | Op::ResumeScope),
            "an operand is not visible",
        )?;
        self.ended = op.is_terminator() || op == Op::Switch;
        match op {
            Op::If | Op::Loop | Op::Switch => self.open(id, op, operands)?,
            _ if closes => self.close(id, instruction, operands)?,
            Op::Yield | Op::Break | Op::Continue | Op::Repeat => self.jump(op, operands)?,
            _ => self.operation(id, instruction, operands)?,
        }
        if instruction.ty != Type::VOID {
            self.visible[id.index()] = true;
            self.defined.push(id);
        }
        Ok(())
    }

    fn open(&mut self, id: InstructionId, op: Op, operands: &[Value]) -> Verdict {
        let header = self.run_after(Op::Join, id);
        match (op, &self.types(operands)[..]) {
            (Op::If, [Type::BOOL, _]) | (Op::Switch, [Type::INT | Type::UINT, _]) if header.is_empty() => {}
            (Op::Loop, [_, ..]) if self.types(split_counted(operands).1) == header => {}
            _ => return Err("a construct has the wrong operands"),
        }
        let (outer, inner) = (self.defined.len(), self.defined.len() + header.len());
        self.open.push(Construct { op, outer, inner, header, to_next: Vec::new(), to_end: Vec::new(), defaults: 0 });
        Ok(())
    }

    fn close(&mut self, id: InstructionId, instruction: &Instruction, operands: &[Value]) -> Verdict {
        let (op, joins) = (instruction.op, self.run_after(Op::Join, id));
        let entering = (op == Op::Case).then(|| self.types(split_counted(operands).1));
        let open = self.open.last_mut().ok_or("a marker needs an open construct")?;
        let follows = matches!(
            (open.op, op),
            (Op::If, Op::Else)
                | (Op::Loop, Op::Continuing)
                | (Op::Switch | Op::Case, Op::Case)
                | (Op::Else | Op::Continuing | Op::Case, Op::End)
        );
        ensure(follows, "markers come in the wrong order")?;
        ensure(
            op != Op::End || open.to_next.is_empty() && open.defaults == u32::from(open.op == Op::Case),
            "a switch has one default, and its last case does not fall through",
        )?;
        open.defaults += u32::from(instruction.marks.contains(Marks::DEFAULT));
        open.op = op;
        let mut jumps = std::mem::take(if op == Op::End { &mut open.to_end } else { &mut open.to_next });
        jumps.extend(entering);
        if op == Op::End {
            self.open.pop();
        }
        ensure(
            jumps.iter().all(|jump| *jump == joins) && (joins.is_empty() || !jumps.is_empty()),
            "jumps and joins disagree",
        )
    }

    fn jump(&mut self, op: Op, operands: &[Value]) -> Verdict {
        let types = self.types(operands);
        let is_target = |open: &&mut Construct| match op {
            Op::Break => !matches!(open.op, Op::If | Op::Else),
            Op::Continue => matches!(open.op, Op::Loop | Op::Continuing),
            _ => true,
        };
        let open = self.open.iter_mut().rev().find(is_target).ok_or("a jump has no target")?;
        match (op, open.op) {
            (Op::Yield, Op::If | Op::Else) | (Op::Break, Op::Loop | Op::Case) => open.to_end.push(types),
            (Op::Yield, Op::Case) | (Op::Continue, Op::Loop) => open.to_next.push(types),
            (Op::Repeat, Op::Continuing) => {
                let leaving = types.strip_prefix(&[Type::BOOL]).and_then(|rest| rest.strip_prefix(&open.header[..]));
                let leaving = leaving.ok_or("a repeat does not fit its loop")?;
                if operands[0].constant().and_then(|condition| self.module.constants.bits(condition)) != Some(1) {
                    open.to_end.push(leaving.to_vec());
                }
            }
            _ => return Err("a jump cannot leave this region"),
        }
        Ok(())
    }

    fn operation(&self, id: InstructionId, instruction: &Instruction, operands: &[Value]) -> Verdict {
        let (module, types) = (self.module, self.types(operands));
        let pointee =
            || operands.first().and_then(|&pointer| module.pointer_of(self.function, pointer)).map(|pointer| pointer.1);
        let before = id.index().checked_sub(1).map(|index| self.function.instructions.values()[index].op);
        ensure(instruction.ty != Type::ERROR && !types.contains(&Type::ERROR), "a type is missing")?;
        match instruction.op {
            Op::Parameter => ensure(matches!(before, None | Some(Op::Parameter)), "parameters come first"),
            Op::Join => ensure(
                matches!(before, Some(Op::Join | Op::Loop | Op::Continuing | Op::Case | Op::End)),
                "a join follows a marker",
            ),
            Op::Output => ensure(matches!(before, Some(Op::Call | Op::Output)), "an output follows a call"),
            Op::Return => {
                let result = Some(self.function.result).filter(|&ty| ty != Type::VOID);
                ensure(result.iter().chain(&self.function.outputs).eq(&types), "a return does not fit its function")
            }
            Op::Call => {
                let Some(ValueKind::Function(callee)) = operands.first().map(|operand| operand.kind()) else {
                    return Err("a call needs a function");
                };
                let callee = module.functions.values().get(callee.index()).ok_or("a call needs a function")?;
                let passes = |(parameter, &argument): (&Instruction, &Value)| match module.types.kind(parameter.ty) {
                    super::TypeKind::Pointer(storage, pointee) => {
                        module.pointer_of(self.function, argument) == Some((storage, pointee))
                    }
                    _ => module.type_of(self.function, argument) == parameter.ty,
                };
                let fits = callee.parameters().len() + 1 == operands.len()
                    && callee.parameters().iter().zip(&operands[1..]).all(passes);
                ensure(
                    fits && callee.result == instruction.ty && callee.outputs == self.run_after(Op::Output, id),
                    "a call does not fit its function",
                )
            }
            Op::Core(Core::Load) => ensure(pointee() == Some(instruction.ty), "a load does not fit its pointer"),
            Op::Core(Core::Store) => {
                ensure(pointee().is_some() && pointee() == types.get(1).copied(), "a store does not fit its pointer")
            }
            Op::Core(Core::IAdd | Core::ISub | Core::IMul) => ensure(
                types.len() == 2 && types.iter().all(|ty| ty.rows() == instruction.ty.rows()),
                "operands differ in size",
            ),
            Op::Core(Core::FAdd | Core::FSub | Core::FMul | Core::FDiv) => {
                ensure(types == [instruction.ty; 2], "operands differ in type")
            }
            _ => Ok(()),
        }
    }
}
