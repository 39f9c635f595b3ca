//! What functions do with their pointers, and so how each argument is passed.
//!
//! SPIR-V lets a function assume that its pointers do not alias, so copying in and out gives the same result.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Op as Core, StorageClass};

use super::control::targets;
use super::words::{Binary, Raw, Word};
use super::{Entity, Importer, Outcome, Refusal, Required, ensure, refuse, unsupported};
use crate::arena::Id;
use crate::ir::{FunctionId, GlobalId, Op, Type, Value, ValueKind};
use crate::limits;
use crate::tree::Direction;

/// How many instructions may lie between a pointer or an image and its variable.
pub(super) const LONGEST_CHAIN: usize = 100;
/// Bounds how often functions are copied for the variables that they are given.
const MOST_FUNCTIONS: usize = 1 << 16;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Instance {
    pub function: Word,
    pub passings: Vec<Passing>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Passing {
    Value(Type),
    Copy(Type, Direction),
    /// The address of an image or a sampler, with this pointer type.
    Address(Type),
    /// Memory that others can see. The function is made for that variable.
    Global(GlobalId),
}

#[derive(Default)]
pub(super) struct Calls {
    /// The variables and parameters whose samplers compare.
    pub compared: FxHashSet<Word>,
    written: FxHashSet<Word>,
    /// The parameters whose first value can matter.
    read: FxHashSet<Word>,
    /// Those whose last value can matter to a caller.
    observed: FxHashSet<Word>,
    /// The variables that are given to a call.
    pub arguments: FxHashSet<Word>,
}

#[derive(Clone, Copy, PartialEq)]
enum Touch {
    Read,
    Write,
    Overwrite,
}

pub(super) fn parameters<'a, 'b>(binary: &'a Binary<'b>, function: Word) -> impl Iterator<Item = &'a Raw<'b>> {
    let rest = binary.index_of(function).map_or(&[][..], |index| &binary.instructions[index + 1..]);
    rest.iter()
        .take_while(|raw| !matches!(raw.op, Core::Label | Core::FunctionEnd))
        .filter(|raw| raw.op == Core::FunctionParameter)
}

/// The variable or parameter that a pointer or an image comes from.
fn root(binary: &Binary<'_>, id: Word, through_loads: bool) -> Word {
    let source = |&id: &Word| match binary.definition(id)? {
        Raw { op: Core::AccessChain | Core::InBoundsAccessChain | Core::CopyObject, operands, .. } => Some(operands[0]),
        Raw { op: op @ (Core::Load | Core::SampledImage), operands, .. } if through_loads => {
            Some(operands[usize::from(*op == Core::SampledImage)])
        }
        _ => None,
    };
    std::iter::successors(Some(id), source).take(LONGEST_CHAIN + 2).last().unwrap_or(id)
}

/// The functions that the entry point reaches, each after those that it calls.
fn callees_first<'a, 'b>(binary: &'a Binary<'b>, entry: Word) -> Outcome<Vec<(Word, &'a [Raw<'b>])>> {
    let open = |id, at| match binary.function(id) {
        Some(range) => Ok((id, &binary.instructions[range.clone()], binary.instructions[range].iter())),
        None => Err(Refusal::Because(format!("%{id} is not a whole function"), at)),
    };
    let (mut order, mut is_done, mut path) =
        (Vec::new(), FxHashMap::from_iter([(entry, false)]), vec![open(entry, None)?]);
    while let Some((id, body, rest)) = path.last_mut() {
        let Some(call) = rest.find(|raw| raw.op == Core::FunctionCall) else {
            is_done.insert(*id, true);
            order.push((*id, *body));
            path.pop();
            continue;
        };
        match is_done.get(&call.operands[0]) {
            Some(true) => {}
            Some(false) => return Err(Refusal::Because("a function cannot be recursive".into(), Some(call.offset))),
            None => {
                is_done.insert(call.operands[0], false);
                path.push(open(call.operands[0], Some(call.offset))?);
            }
        }
    }
    Ok(order)
}

impl Calls {
    pub fn survey(binary: &Binary<'_>, entry: Word) -> Outcome<Self> {
        let mut calls = Calls::default();
        for (function, body) in callees_first(binary, entry)? {
            let mut reads = FxHashMap::<Word, u32>::default();
            for raw in body {
                calls.note_comparisons(binary, raw);
                for (variable, touch) in calls.touches(binary, raw) {
                    *reads.entry(variable).or_default() += u32::from(touch == Touch::Read);
                    calls.written.extend((touch != Touch::Read).then_some(variable));
                }
            }
            calls.note_observers(binary, body, &reads);
            for parameter in parameters(binary, function).take(limits::PARAMETERS) {
                if !calls.written.contains(&parameter.id) || calls.is_read_first(binary, body, parameter.id) {
                    calls.read.insert(parameter.id);
                }
            }
        }
        Ok(calls)
    }

    fn note_comparisons(&mut self, binary: &Binary<'_>, raw: &Raw<'_>) {
        if super::images::lookup(raw.op).is_some_and(|lookup| lookup.compares) {
            self.compared.insert(root(binary, raw.operands[0], true));
        } else if raw.op == Core::FunctionCall {
            for (parameter, &argument) in parameters(binary, raw.operands[0]).zip(&raw.operands[1..]) {
                self.compared.extend(self.compared.contains(&parameter.id).then(|| root(binary, argument, true)));
            }
        }
    }

    /// glslang passes an `in` argument in a variable that it fills before the call, and never reads.
    fn note_observers(&mut self, binary: &Binary<'_>, body: &[Raw<'_>], reads: &FxHashMap<Word, u32>) {
        let mut filled = FxHashSet::default();
        for raw in body {
            match raw.op {
                Core::Label => filled.clear(),
                Core::Store => _ = filled.insert(raw.operands[0]),
                Core::FunctionCall => {
                    for (parameter, &argument) in parameters(binary, raw.operands[0]).zip(&raw.operands[1..]) {
                        let is_local =
                            |it: &Raw<'_>| it.op == Core::Variable && it.operands[0] == StorageClass::Function as u32;
                        let is_only_passed =
                            reads.get(&argument).copied().unwrap_or(0) <= u32::from(self.read.contains(&parameter.id));
                        let is_spent = filled.remove(&argument)
                            && is_only_passed
                            && binary.definition(argument).is_some_and(is_local);
                        self.observed.extend((!is_spent).then_some(parameter.id));
                        self.arguments.insert(argument);
                    }
                }
                _ => {}
            }
        }
    }

    /// The variables that an instruction reads and writes, in that order.
    fn touches(&self, binary: &Binary<'_>, raw: &Raw<'_>) -> smallvec::SmallVec<[(Word, Touch); 2]> {
        let read = |pointer| (root(binary, pointer, false), Touch::Read);
        let write =
            |pointer| (read(pointer).0, if read(pointer).0 == pointer { Touch::Overwrite } else { Touch::Write });
        match (raw.op, raw.operands) {
            (Core::Load, &[from, ..]) => [read(from)][..].into(),
            (Core::Store, &[to, ..]) => [write(to)][..].into(),
            (Core::CopyMemory, &[to, from, ..]) => [read(from), write(to)].into(),
            // `modf` and `frexp`. Any other last operand is a value, which nobody asks about.
            (Core::ExtInst, &[_, 35 | 51, _, to]) => [write(to)][..].into(),
            (Core::FunctionCall, [callee, arguments @ ..]) => {
                let with = |set: &FxHashSet<Word>| -> Vec<Word> {
                    parameters(binary, *callee)
                        .zip(arguments)
                        .filter(|it| set.contains(&it.0.id))
                        .map(|it| *it.1)
                        .collect()
                };
                with(&self.read).into_iter().map(read).chain(with(&self.written).into_iter().map(write)).collect()
            }
            _ => Default::default(),
        }
    }

    /// Whether a way through the function reads the variable, or returns, before all of it is written.
    fn is_read_first(&self, binary: &Binary<'_>, body: &[Raw<'_>], variable: Word) -> bool {
        let mut pending: Vec<_> = body.iter().find(|raw| raw.op == Core::Label).map(|raw| raw.id).into_iter().collect();
        let mut seen = FxHashSet::default();
        while let Some(label) = pending.pop() {
            let start = binary.index_of(label).filter(|_| seen.insert(label));
            let block = start.map_or(&[][..], |start| &binary.instructions[start + 1..]);
            for raw in block.iter().take_while(|raw| !matches!(raw.op, Core::Label | Core::FunctionEnd)) {
                match self.touches(binary, raw).into_iter().find(|it| it.0 == variable) {
                    Some((_, Touch::Overwrite)) => break,
                    Some(_) => return true,
                    None if matches!(raw.op, Core::Return | Core::ReturnValue) => return true,
                    None => pending.extend(targets(binary, raw).into_iter().map(|target| target.1)),
                }
            }
        }
        false
    }

    fn direction(&self, parameter: Word) -> Direction {
        match (self.written.contains(&parameter) && self.observed.contains(&parameter), self.read.contains(&parameter))
        {
            (false, _) => Direction::In,
            (true, false) => Direction::Out,
            (true, true) => Direction::InOut,
        }
    }
}

impl Importer<'_> {
    pub(super) fn instance(&mut self, instance: Instance) -> Outcome<FunctionId> {
        let count = parameters(self.binary, instance.function).count();
        ensure(count == instance.passings.len(), "a function is given the wrong number of arguments")?;
        ensure(
            count <= limits::PARAMETERS / 2 && self.instances.len() < MOST_FUNCTIONS,
            "there are too many parameters or functions",
        )?;
        Ok(*self.instance_ids.entry(instance).or_insert_with_key(|instance| {
            self.instances.push(instance.clone());
            FunctionId::new(self.instances.len() - 1)
        }))
    }

    pub(super) fn result_type(&self, id: Word) -> Outcome<Type> {
        if self.ty(id)? == Type::VOID { Ok(Type::VOID) } else { self.data_type(id) }
    }

    pub(super) fn call(&mut self, raw: &Raw<'_>) -> Outcome<Value> {
        let (function, mut operands, mut passings, mut outputs) =
            (raw.operands[0], vec![Value::NONE], Vec::new(), Vec::new());
        ensure(
            parameters(self.binary, function).count() + 1 == raw.operands.len(),
            "a call has the wrong number of arguments",
        )?;
        for (parameter, &argument) in parameters(self.binary, function).zip(&raw.operands[1..]) {
            let place = match self.entity(parameter.ty)? {
                Entity::Type(ty) if self.module.types.contents(ty).opaque => self.loaded_from(argument)?,
                Entity::Type(_) => {
                    let ty = self.data_type(parameter.ty)?;
                    operands.push(self.value_as(argument, ty)?);
                    passings.push(Passing::Value(ty));
                    continue;
                }
                Entity::Pointer(..) => self.place(argument)?,
                _ => return refuse("a parameter needs a type"),
            };
            passings.push(match (place.storage, place.root.kind()) {
                (StorageClass::UniformConstant, _) => {
                    operands.push(self.pointer(&place)?);
                    Passing::Address(self.module.types.pointer(place.storage, place.ty))
                }
                (StorageClass::Function | StorageClass::Private, _) if !self.module.types.contents(place.ty).opaque => {
                    let direction = self.calls.direction(parameter.id);
                    if direction != Direction::Out {
                        operands.push(self.load(&place, &[])?);
                    }
                    outputs.extend((direction != Direction::In).then(|| place.clone()));
                    Passing::Copy(place.ty, direction)
                }
                (_, ValueKind::Global(global)) if place.indices.is_empty() => Passing::Global(global),
                _ => return unsupported("passing a pointer into a variable that others can see"),
            });
        }
        operands[0] = self.instance(Instance { function, passings })?.into();
        let callee = self.binary.definition(function).or_refuse("a call needs a function")?;
        let result = self.push(Op::Call, self.result_type(callee.ty)?, &operands);
        let values: Vec<_> = outputs.iter().map(|place| self.push(Op::Output, place.ty, &[])).collect();
        outputs.iter().zip(values).try_for_each(|(place, value)| self.store(place, value, &[])).map(|()| result)
    }
}
