//! A function's values, and the instructions that do not steer control.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Op as Core, StorageClass};

use super::calls::{Instance, Passing, parameters};
use super::memory::Place;
use super::words::{Raw, Word};
use super::{Entity, Importer, Outcome, Required, ensure, refuse, unsupported};
use crate::evaluate;
use crate::ir::{Declared, Function, Local, LocalId, Marks, Op, Type, Value};
use crate::names::Symbol;
use crate::source::Span;
use crate::tree::Direction;

#[derive(Default)]
pub(super) struct Body {
    pub function: Function,
    /// The indices of its instructions in the module. Outside a function there are none.
    pub range: std::ops::Range<usize>,
    /// Each with its region.
    values: FxHashMap<Word, (Value, usize)>,
    /// The variables and the parameters that are pointers, or images.
    pub places: FxHashMap<Word, Place>,
    /// For each region so far whether it is open, and then the open ones.
    pub regions: (Vec<bool>, Vec<usize>),
    /// The values that are used outside their region, and so go through a variable.
    escaping: FxHashSet<Word>,
    /// Whether one was found only after its definition.
    is_stale: bool,
    /// Of those values, and of phis, which are marked.
    carriers: FxHashMap<(Word, bool), LocalId>,
    outputs: Vec<LocalId>,
    pub span: Span,
    /// Whether the current region has had its terminator.
    pub has_ended: bool,
}

impl Importer<'_> {
    pub(super) fn function(&mut self, instance: &Instance) -> Outcome<Function> {
        let (raw, mut escaping) = (self.definition(instance.function)?, FxHashSet::default());
        self.at = raw.offset;
        let range = self.binary.function(instance.function).or_refuse("a function needs an end")?;
        let graph = self.graph(range.clone())?;
        loop {
            let function = self.module.empty_function();
            self.body =
                Body { function, range: range.clone(), regions: (vec![true], vec![0]), escaping, ..Body::default() };
            self.at = raw.offset;
            let is_entry = instance.function == self.entry.function;
            self.body.function.name =
                if is_entry { self.names.intern("main") } else { self.annotations.name((raw.id, None)) };
            self.body.function.result = self.result_type(raw.ty)?;
            self.parameters(instance);
            self.blocks(&graph)?;
            let body = std::mem::take(&mut self.body);
            if !body.is_stale {
                return Ok(body.function);
            }
            escaping = body.escaping;
        }
    }

    fn parameters(&mut self, instance: &Instance) {
        let mut copies = Vec::new();
        for (raw, &passing) in parameters(self.binary, instance.function).zip(&instance.passings) {
            let name = self.annotations.name((raw.id, None));
            let (ty, direction) = match passing {
                Passing::Value(ty) | Passing::Address(ty) => (ty, Direction::In),
                Passing::Copy(ty, direction) => (ty, direction),
                Passing::Global(global) => {
                    self.body.places.insert(raw.id, self.place_of(global.into()));
                    continue;
                }
            };
            self.body.function.declared.push(Declared { name, direction });
            let value = (direction != Direction::Out).then(|| self.push(Op::Parameter, ty, &[]));
            self.body.function.names.extend(value.and_then(Value::instruction).map(|id| (id, name)));
            match (passing, value) {
                (Passing::Value(_), Some(value)) => _ = self.body.values.insert(raw.id, (value, 0)),
                (Passing::Address(_), Some(value)) => _ = self.body.places.insert(raw.id, self.place_of(value)),
                _ => {
                    let local = self.local(name, ty);
                    self.body.places.insert(raw.id, self.place_of(local.into()));
                    self.body.outputs.extend((direction != Direction::In).then_some(local));
                    self.body.function.outputs.extend((direction != Direction::In).then_some(ty));
                    copies.extend(value.map(|value| [local.into(), value]));
                }
            }
        }
        copies.iter().for_each(|operands| _ = self.push(Core::Store, Type::VOID, operands));
    }

    pub(super) fn local(&mut self, name: Symbol, ty: Type) -> LocalId {
        self.body.function.locals.push(Local { name, ty, span: Span::NONE, parameter: None })
    }

    pub(super) fn push(&mut self, op: impl Into<Op>, ty: Type, operands: &[Value]) -> Value {
        let op = op.into();
        self.body.has_ended = op.is_terminator();
        self.body.function.push(op, ty, operands, self.body.span).into()
    }

    /// Outside a function, the result is a constant.
    pub(super) fn compute(&mut self, op: impl Into<Op>, ty: Type, operands: &[Value]) -> Outcome<Value> {
        let op = op.into();
        if self.body.range.is_empty() {
            let folded = evaluate::fold(&mut self.module.constants, &self.module.types, op, ty, operands);
            return folded
                .map_or_else(|| unsupported(format!("specializing {}", op.name())), |constant| Ok(constant.into()));
        }
        Ok(self.push(op, ty, operands))
    }

    pub(super) fn mark(&mut self, value: Value, marks: Marks) {
        value.instruction().into_iter().for_each(|id| self.body.function.instructions[id].marks |= marks);
    }

    pub(super) fn type_of(&self, value: Value) -> Type {
        self.module.type_of(&self.body.function, value)
    }

    /// The variable that takes a value across regions, or that brings a phi its next one.
    pub(super) fn carrier(&mut self, raw: &Raw<'_>, is_incoming: bool) -> Outcome<(Value, Type)> {
        let ty = self.data_type(raw.ty).map(|ty| self.plain_type(ty))?;
        if !self.body.carriers.contains_key(&(raw.id, is_incoming)) {
            let local = self.local(Symbol::EMPTY, ty);
            self.body.carriers.insert((raw.id, is_incoming), local);
        }
        Ok((self.body.carriers[&(raw.id, is_incoming)].into(), ty))
    }

    /// Its type may differ in sign from the one that the module gives it.
    pub(super) fn value(&mut self, id: Word) -> Outcome<Value> {
        let known = self.body.values.get(&id).copied();
        if let Some((value, _)) =
            known.filter(|&(value, region)| value.constant().is_some() || self.body.regions.0[region])
        {
            return Ok(value);
        }
        let raw = self.definition(id)?;
        if self.binary.index_of(id).is_none_or(|index| !self.body.range.contains(&index)) {
            return if raw.op == Core::Variable {
                unsupported("a pointer as a value")
            } else {
                Ok(self.constant(id)?.into())
            };
        } else if self.is_deferred(raw) {
            return unsupported("a pointer, an image or a sampler as a value");
        }
        ensure(raw.ty != 0, "an operand is not a value")?;
        self.body.is_stale |= self.body.escaping.insert(id) && known.is_some();
        let (carrier, ty) = self.carrier(raw, false)?;
        Ok(self.push(Core::Load, ty, &[carrier]))
    }

    pub(super) fn value_as(&mut self, id: Word, ty: Type) -> Outcome<Value> {
        let value = self.value(id)?;
        self.coerce(value, ty)
    }

    /// Pointers and images are made anew where they are used, so that they never need a variable.
    pub(super) fn is_deferred(&self, raw: &Raw<'_>) -> bool {
        match (raw.op, self.entities.get(&raw.ty)) {
            (Core::AccessChain | Core::InBoundsAccessChain, _) | (_, Some(Ok(Entity::Pointer(..)))) => true,
            (_, Some(Ok(Entity::Type(ty)))) => self.module.types.contents(*ty).opaque,
            _ => false,
        }
    }

    pub(super) fn instruction(&mut self, raw: &Raw<'_>) -> Outcome {
        self.at = raw.offset;
        self.body.span = self.lines.span(self.binary, raw).unwrap_or(self.body.span);
        let first = self.body.function.instructions.next_id();
        self.check_opcode(raw.op)?;
        let value = match raw.op {
            Core::Nop | Core::Line | Core::NoLine | Core::LoopMerge | Core::SelectionMerge => return Ok(()),
            Core::Variable => return self.variable(raw),
            Core::FunctionCall if self.is_deferred(raw) => {
                return unsupported("returning a pointer, an image or a sampler");
            }
            _ if self.is_deferred(raw) => return Ok(()),
            Core::Phi => self.carrier(raw, true).map(|(carrier, ty)| self.push(Core::Load, ty, &[carrier]))?,
            Core::Undef => self.data_type(raw.ty).map(|ty| self.module.constants.undefined(ty).into())?,
            Core::FunctionCall => self.call(raw)?,
            Core::Load | Core::Store | Core::CopyMemory | Core::ArrayLength | Core::PtrAccessChain => {
                self.access(raw)?
            }
            Core::ExtInst | Core::ExtInstWithForwardRefsKHR => self.extended(raw)?,
            _ if let Some(outcome) = self.image_instruction(raw).or_else(|| self.atomic(raw)) => outcome?,
            op => {
                let ty = if raw.ty == 0 { Type::VOID } else { self.data_type(raw.ty)? };
                self.computation(op, ty, raw.operands)?
            }
        };
        if raw.id == 0 || self.type_of(value) == Type::VOID {
            return Ok(());
        }
        if let Some(id) = value.instruction().filter(|&id| id >= first) {
            self.mark(value, self.annotations.marks(raw.id));
            let name = self.annotations.name((raw.id, None));
            self.body.function.names.extend((name != Symbol::EMPTY).then_some((id, name)));
        }
        self.body.values.insert(raw.id, (value, self.body.regions.1[self.body.regions.1.len() - 1]));
        if self.body.escaping.contains(&raw.id) {
            let (carrier, ty) = self.carrier(raw, false)?;
            let value = self.coerce(value, ty)?;
            self.push(Core::Store, Type::VOID, &[carrier, value]);
        }
        Ok(())
    }

    fn variable(&mut self, raw: &Raw<'_>) -> Outcome {
        let (storage, pointee) = self.pointee(raw.ty)?;
        ensure(storage == StorageClass::Function, "a function's variable has Function storage")?;
        let root = if self.module.types.innermost(self.ty(pointee)?) == Type::RAY_QUERY {
            self.global(raw)?.into()
        } else {
            // What compilers call their own temporaries.
            let name = self.annotations.name((raw.id, None));
            let text = self.names.text(name);
            let is_argument =
                self.calls.arguments.contains(&raw.id) && (text == "param" || text.starts_with("param.var."));
            let name = if is_argument || text == "indexable" { Symbol::EMPTY } else { name };
            let ty = self.data_type(pointee).map(|ty| self.plain_type(ty))?;
            self.local(name, ty).into()
        };
        let place = self.place_of(root);
        if let Some(&initializer) = raw.operands.get(1) {
            let value = self.value(initializer)?;
            self.store(&place, value, &[])?;
        }
        self.body.places.insert(raw.id, place);
        Ok(())
    }

    /// Ends the function or the invocation.
    pub(super) fn stop(&mut self, raw: &Raw<'_>) -> Outcome {
        self.at = raw.offset;
        self.check_opcode(raw.op)?;
        let (result, mut operands) = (self.body.function.result, Vec::new());
        let op = match (raw.op, raw.operands) {
            (Core::Return, _) if result == Type::VOID => Op::Return,
            (Core::ReturnValue, &[value]) if result != Type::VOID => {
                operands.push(self.value_as(value, result)?);
                Op::Return
            }
            (Core::EmitMeshTasksEXT, [counts @ .., _] | counts) if counts.len() == 3 => {
                operands = counts.iter().map(|&count| self.value_as(count, Type::UINT)).collect::<Outcome<_>>()?;
                let payload =
                    self.module.globals.iter().find(|it| it.1.storage == StorageClass::TaskPayloadWorkgroupEXT);
                operands.extend(payload.map(|payload| Value::from(payload.0)));
                raw.op.into()
            }
            (op, []) if Op::from(op).is_terminator() => op.into(),
            _ => return refuse("a block must end with a branch, or with a return that fits its function"),
        };
        for local in self.body.outputs.clone().into_iter().filter(|_| op == Op::Return) {
            operands.push(self.push(Core::Load, self.body.function.locals[local].ty, &[local.into()]));
        }
        self.push(op, Type::VOID, &operands);
        Ok(())
    }
}
