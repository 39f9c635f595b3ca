//! From a function of the IR to statements. Each value gets a variable that is written once, unless it is so cheap that it
//! is repeated wherever it is used. A join gets a second variable for the jumps to write, so the order of copies is free.

mod functions;
mod images;
mod memory;
mod operators;

pub(super) use functions::payload_location;

use rustc_hash::FxHashMap;
use spirv::Op as Core;

use super::tree::{Case, Effect, Expression, Form, Kind, Loop, Routine, Statement, Variable, VariableId, walk};
use super::{Outcome, Unit};
use crate::arena::{Arena, Id};
use crate::extension::Extension;
use crate::ir::{
    Declared, Flags, Function, Instruction, InstructionId, LocalId, Marks, Op, Type, Value, ValueKind, split_counted,
};
use crate::names::Symbol;
use crate::tree::Direction;

/// The most nodes of an expression that is repeated.
const LARGEST_REPEATED: usize = 10;

struct Builder<'a, 'b> {
    unit: &'a mut Unit<'b>,
    function: &'a Function,
    names: FxHashMap<InstructionId, Symbol>,
    variables: Arena<VariableId, Variable>,
    values: Arena<InstructionId, Option<Expression>>,
    locals: Arena<LocalId, VariableId>,
    outputs: Vec<VariableId>,
    statements: Vec<Statement>,
    open: Vec<Construct>,
    /// The index of the next instruction.
    next: usize,
}

/// The variables that jumps write for the joins of a marker.
type Slots = Vec<VariableId>;

struct Construct {
    op: Op,
    header: Slots,
    /// Of the `Continuing`, or of the next `Case`.
    onward: Slots,
    end: Slots,
}

/// What an instruction comes to.
enum Built {
    Nothing,
    Value(Expression),
    /// It reads only what cannot change.
    Cheap(Expression),
    /// No variable can hold it, or none should.
    Repeated(Expression),
}

pub(super) fn build(unit: &mut Unit<'_>, function: &Function, is_entry: bool) -> Outcome<Routine> {
    let (variables, values, locals, outputs, statements, open) = Default::default();
    let names = function.names.iter().copied().collect();
    let mut builder = Builder { unit, function, names, variables, values, locals, outputs, statements, open, next: 0 };
    builder.values.reset(function.instructions.len(), None);
    for local in function.locals.values() {
        let variable = builder.variable(local.name, local.ty);
        builder.locals.push(variable);
    }
    let parameters = builder.parameters();
    if is_entry {
        builder.initialize_outputs()?;
    }
    builder.fill()?;
    let result = builder.shape(function.result);
    let (Builder { variables, statements: body, .. }, mut effect) = (builder, Effect::None);
    walk(&body, &mut |statement| {
        effect = statement.expressions().into_iter().map(Expression::effect).fold(effect, Effect::max);
        match statement {
            Statement::Assign { target, .. } if target.root().variable().is_some() => {}
            Statement::Assign { .. } | Statement::Stop(_) => effect = Effect::Writes,
            _ => {}
        }
    });
    Ok(Routine { name: function.name, result, parameters, variables, body, effect })
}

impl<'a> Builder<'a, '_> {
    fn shape(&mut self, ty: Type) -> Type {
        self.unit.shapes.of(&mut self.unit.module.types, ty)
    }

    fn variable(&mut self, name: Symbol, ty: Type) -> VariableId {
        let ty = self.shape(ty);
        self.variables.push(Variable { name, ty, flags: Flags::empty(), direction: None })
    }

    fn read(&self, variable: VariableId) -> Expression {
        Expression::new(Kind::Variable(variable), self.variables[variable].ty, [])
    }

    fn temporary(&mut self, ty: Type) -> Expression {
        let variable = self.variable(Symbol::EMPTY, ty);
        self.read(variable)
    }

    fn assign(&mut self, target: Expression, value: Expression) {
        self.statements.push(Statement::Assign { target, value });
    }

    fn held(&mut self, value: Expression) -> Expression {
        let holder = self.temporary(value.ty);
        self.assign(holder.clone(), value);
        holder
    }

    fn value(&mut self, value: Value) -> Expression {
        match value.kind() {
            ValueKind::Instruction(id) => self.values[id].clone().expect("the verifier has seen that it is visible"),
            ValueKind::Local(id) => self.read(self.locals[id]),
            ValueKind::Global(id) => self.global(id),
            ValueKind::Constant(constant) => {
                Expression::new(Kind::Constant(constant), self.shape(self.unit.module.constants.ty(constant)), [])
            }
            ValueKind::String(id) => Expression::new(Kind::Text(id), Type::STRING, []),
            ValueKind::Literal(_) | ValueKind::Function(_) => self.int(value.payload()),
        }
    }

    fn values(&mut self, values: &[Value]) -> Vec<Expression> {
        values.iter().map(|&value| self.value(value)).collect()
    }

    fn int(&mut self, number: u32) -> Expression {
        Expression::new(Kind::Constant(self.unit.module.constants.int(number.cast_signed())), Type::INT, [])
    }

    fn bits(&self, value: Value) -> Option<u64> {
        self.unit.module.constants.bits(value.constant()?)
    }

    /// Gives the next instruction its value, and goes past it.
    fn define(&mut self, built: Built) {
        let id = InstructionId::new(self.next);
        let (marks, name) =
            (self.function.instructions[id].marks, self.names.get(&id).copied().unwrap_or(Symbol::EMPTY));
        self.next += 1;
        self.values[id] = match built {
            Built::Nothing => None,
            Built::Value(value) if value.ty == Type::VOID => {
                self.statements.push(Statement::Evaluate(value));
                None
            }
            Built::Repeated(value) => Some(value),
            Built::Cheap(value) if name == Symbol::EMPTY && value.size() <= LARGEST_REPEATED => Some(value),
            Built::Cheap(value) | Built::Value(value) => {
                let variable = self.variable(name, value.ty);
                self.variables[variable].flags.set(Flags::PRECISE, marks.contains(Marks::PRECISE));
                self.assign(self.read(variable), value);
                Some(self.read(variable))
            }
        };
    }

    fn parameters(&mut self) -> Vec<VariableId> {
        let (function, mut outputs) = (self.function, self.function.outputs.iter());
        let parameter = |&Declared { name, direction }: &Declared| {
            let output = (direction != Direction::In).then(|| outputs.next()).flatten();
            let variable =
                self.variable(name, output.copied().unwrap_or_else(|| function.instructions.values()[self.next].ty));
            self.variables[variable].direction = Some(direction);
            self.outputs.extend(output.map(|_| variable));
            match direction {
                Direction::In => self.define(Built::Repeated(self.read(variable))),
                // A return writes the parameter while its first value may still be needed.
                Direction::InOut => self.define(Built::Value(self.read(variable))),
                Direction::Out => {}
            }
            variable
        };
        function.declared.iter().map(parameter).collect()
    }

    fn current(&self) -> (&'a Instruction, &'a [Value]) {
        let instruction = &self.function.instructions.values()[self.next];
        (instruction, self.function.operands_of(instruction))
    }

    /// Adds statements up to the end of the region.
    fn fill(&mut self) -> Outcome {
        loop {
            let (instruction, operands) = self.current();
            match instruction.op {
                Op::If | Op::Loop | Op::Switch => self.construct(instruction.op, operands)?,
                Op::Call => self.call(instruction, operands),
                op if op.is_terminator() => {
                    self.next += 1;
                    self.jump(op, operands);
                    return Ok(());
                }
                _ => self.operation(instruction, operands).map(|built| self.define(built))?,
            }
        }
    }

    /// Goes past a marker and its joins, and returns its region.
    fn region(&mut self, slots: &[VariableId]) -> Outcome<Vec<Statement>> {
        let outer = std::mem::take(&mut self.statements);
        self.receive(slots);
        self.fill()?;
        Ok(std::mem::replace(&mut self.statements, outer))
    }

    fn receive(&mut self, slots: &[VariableId]) {
        self.next += 1;
        slots.iter().for_each(|&slot| self.define(Built::Value(self.read(slot))));
    }

    fn send(&mut self, depth: usize, pick: fn(&mut Construct) -> &mut Slots, arguments: &[Value]) {
        for (index, &argument) in arguments.iter().enumerate() {
            let value = self.value(argument);
            if pick(&mut self.open[depth]).len() == index {
                let slot = self.variable(Symbol::EMPTY, value.ty);
                pick(&mut self.open[depth]).push(slot);
            }
            let slot = pick(&mut self.open[depth])[index];
            self.assign(self.read(slot), value);
        }
    }

    fn construct(&mut self, op: Op, operands: &[Value]) -> Outcome {
        let depth = self.open.len();
        self.open.push(Construct { op, header: Vec::new(), onward: Vec::new(), end: Vec::new() });
        let statement = match op {
            Op::If => {
                let (condition, control) = (self.value(operands[0]), operands[1].payload());
                Statement::If { condition, arms: [self.region(&[])?, self.region(&[])?], control }
            }
            Op::Loop => {
                let (control, first_values) = split_counted(operands);
                self.send(depth, |it| &mut it.header, first_values);
                let body = self.region(&self.open[depth].header.clone())?;
                let step = self.region(&self.open[depth].onward.clone())?;
                Statement::Loop(Loop { body, step, control: control[0].payload(), form: Form::Rotated, point: 0 })
            }
            _ => self.switch(depth, operands[0])?,
        };
        self.statements.push(statement);
        let end = self.open.swap_remove(depth).end;
        self.receive(&end);
        Ok(())
    }

    fn switch(&mut self, depth: usize, selector: Value) -> Outcome<Statement> {
        let mut cases = Vec::new();
        self.next += 1;
        while let (Instruction { op: Op::Case, marks, .. }, operands) = self.current() {
            let (labels, entering) = split_counted(operands);
            self.send(depth, |it| &mut it.onward, entering);
            let labels =
                labels.iter().map(|label| label.constant()).chain(marks.contains(Marks::DEFAULT).then_some(None));
            let slots = std::mem::take(&mut self.open[depth].onward);
            cases.push(Case { labels: labels.collect(), body: self.region(&slots)? });
        }
        Ok(match &mut cases[..] {
            [only] => Statement::Once(std::mem::take(&mut only.body)),
            _ => Statement::Switch { selector: self.value(selector), cases },
        })
    }

    fn jump(&mut self, op: Op, operands: &[Value]) {
        let innermost = |wanted: &[Op]| self.open.iter().rposition(|it| wanted.contains(&it.op)).unwrap_or(0);
        let (any, breakable, repeating) =
            (self.open.len().saturating_sub(1), innermost(&[Op::Loop, Op::Switch]), innermost(&[Op::Loop]));
        let statement = match op {
            Op::Yield if self.open[any].op == Op::Switch => return self.send(any, |it| &mut it.onward, operands),
            Op::Yield => return self.send(any, |it| &mut it.end, operands),
            Op::Break => {
                self.send(breakable, |it| &mut it.end, operands);
                Statement::Break
            }
            Op::Continue => {
                self.send(repeating, |it| &mut it.onward, operands);
                Statement::Continue
            }
            Op::Repeat => {
                let (again, leaving) = operands[1..].split_at(self.open[any].header.len());
                self.send(any, |it| &mut it.header, again);
                if self.bits(operands[0]) == Some(1) {
                    return;
                }
                self.send(any, |it| &mut it.end, leaving);
                Statement::If {
                    condition: self.value(operands[0]).not(),
                    arms: [vec![Statement::Break], Vec::new()],
                    control: 0,
                }
            }
            Op::Return => {
                let mut values = self.values(operands);
                let outputs = values.split_off(values.len() - self.outputs.len());
                self.outputs
                    .clone()
                    .into_iter()
                    .zip(outputs)
                    .for_each(|(output, value)| self.assign(self.read(output), value));
                Statement::Return(values.pop())
            }
            Op::Core(Core::Kill) => Statement::Stop("discard"),
            Op::Core(Core::TerminateInvocation) => {
                self.unit.require(Extension::ExtTerminateInvocation);
                Statement::Stop("terminateInvocation")
            }
            Op::Core(Core::IgnoreIntersectionKHR) => Statement::Stop("ignoreIntersectionEXT"),
            Op::Core(Core::TerminateRayKHR) => Statement::Stop("terminateRayEXT"),
            Op::Core(Core::EmitMeshTasksEXT) => {
                let counts = self.values(&operands[..3]);
                Statement::Evaluate(self.builtin("EmitMeshTasksEXT", Effect::Writes, Type::VOID, counts))
            }
            _ => return,
        };
        self.statements.push(statement);
    }

    fn call(&mut self, instruction: &Instruction, operands: &[Value]) {
        let ValueKind::Function(id) = operands[0].kind() else { unreachable!("the verifier has seen the call") };
        let mut callee = self.unit.routines[id].take().expect("callees are built first");
        let (mut given, mut arguments, mut outputs) = (operands[1..].iter(), Vec::new(), Vec::new());
        for &parameter in &callee.parameters {
            let Variable { ty, direction, flags, .. } = &mut callee.variables[parameter];
            let direction = direction.unwrap_or(Direction::In);
            let value = (direction != Direction::Out).then(|| given.next()).flatten().map(|&value| self.value(value));
            arguments.push(match value {
                Some(value) if direction == Direction::In => {
                    // A parameter may not drop an image's qualifiers.
                    *flags |= self.image_flags(&value);
                    value
                }
                _ => {
                    let holder = value.map(|value| self.held(value)).unwrap_or_else(|| self.temporary(*ty));
                    Expression::new(Kind::Output(direction), *ty, [outputs.push_mut(holder).clone()])
                }
            });
        }
        let call = Expression::new(Kind::Call(id, callee.effect), self.shape(instruction.ty), arguments);
        self.unit.routines[id] = Some(callee);
        self.define(Built::Value(call));
        outputs.into_iter().for_each(|output| self.define(Built::Cheap(output)));
    }
}
