//! Calls of built-in functions.

use spirv::{MemorySemantics as Semantics, Op as Core, Scope, StorageClass};

use super::{Builder, Built};
use crate::Stage;
use crate::builtins::{Action, Form, Pattern, Resolved, Special, forms, forms_of, instructions, resolve};
use crate::extension::Extension;
use crate::glsl::Outcome;
use crate::glsl::tree::{Effect, Expression, Kind, Statement};
use crate::ir::{GlobalId, Instruction, Module, Op, Type, Value, ValueKind};
use crate::reflect::Scalar;
use crate::tree::Direction;

const STORAGE: Semantics = Semantics::UNIFORM_MEMORY
    .union(Semantics::WORKGROUP_MEMORY)
    .union(Semantics::IMAGE_MEMORY)
    .union(Semantics::OUTPUT_MEMORY);
/// What Vulkan ignores.
const IGNORED: Semantics =
    Semantics::SUBGROUP_MEMORY.union(Semantics::CROSS_WORKGROUP_MEMORY).union(Semantics::ATOMIC_COUNTER_MEMORY);

/// SPIR-V passes a payload's address, so the number that GLSL knows it by is made up.
pub(in crate::glsl) fn payload_location(module: &Module, id: GlobalId) -> u32 {
    let is_ray = |storage| matches!(storage, StorageClass::RayPayloadKHR | StorageClass::IncomingRayPayloadKHR);
    let is_call = |storage| matches!(storage, StorageClass::CallableDataKHR | StorageClass::IncomingCallableDataKHR);
    let family: &dyn Fn(StorageClass) -> bool = if is_ray(module.globals[id].storage) { &is_ray } else { &is_call };
    module.globals.iter().filter(|(other, global)| *other < id && family(global.storage)).count() as u32
}

impl Builder<'_, '_> {
    pub(super) fn function_call(&mut self, instruction: &Instruction, operands: &[Value]) -> Outcome<Built> {
        let (op, ty) = (instruction.op, self.shape(instruction.ty));
        let call = match op {
            Op::Printf => {
                self.unit.require(Extension::ExtDebugPrintf);
                let arguments = self.values(operands);
                self.builtin("debugPrintfEXT", Effect::Writes, Type::VOID, arguments)
            }
            Op::Core(Core::DemoteToHelperInvocation) => {
                self.unit.require(Extension::ExtDemoteToHelperInvocation);
                self.builtin("demote", Effect::Writes, Type::VOID, Vec::new())
            }
            Op::Core(Core::SubgroupBallotKHR) => {
                self.unit.require(Extension::ArbShaderBallot);
                let arguments = self.values(operands);
                let ballot = self.builtin("ballotARB", Effect::Converges, Type::UINT64, arguments);
                let halves = self.builtin("unpackUint2x32", Effect::None, ty.with_size(2), vec![ballot]);
                Expression::new(Kind::Construct, ty, [halves, self.int(0), self.int(0)])
            }
            Op::Core(Core::ControlBarrier | Core::MemoryBarrier) => self.barrier(operands),
            _ if forms_of(op).first().is_some_and(|form| form.is_special()) => self.atomic(op, ty, operands)?,
            _ => {
                let found = resolve(self.unit.module, self.function, op, instruction.ty, operands);
                return Ok(self.resolved(
                    found.ok_or_else(|| format!("{} with these operands", op.name()))?,
                    ty,
                    operands,
                ));
            }
        };
        Ok(Built::Value(call))
    }

    fn resolved(&mut self, Resolved { form, first, signature }: Resolved, ty: Type, operands: &[Value]) -> Built {
        self.unit.require_any(form.needs);
        let effect = match form.action {
            Action::Pure(_) => Effect::None,
            Action::Derivative(_) => Effect::Converges,
            Action::Group { .. } => {
                signature.parameters.first().into_iter().for_each(|&ty| self.require_for_subgroup(ty));
                Effect::Converges
            }
            _ if form.name.starts_with("interpolateAt") => Effect::Converges,
            _ if form.name.starts_with("rayQueryGet") || form.name == "sparseTexelsResidentARB" => Effect::Reads,
            _ => Effect::Writes,
        };
        let mut arguments = Vec::new();
        for ((pattern, &operand), &wanted) in form.parameters.iter().zip(&operands[first..]).zip(&signature.parameters)
        {
            let value = self.value(operand);
            arguments.push(match (pattern, operand.kind()) {
                (Pattern::Payload | Pattern::CallableData, ValueKind::Global(id)) => {
                    self.int(payload_location(self.unit.module, id))
                }
                (Pattern::Committed, _) => {
                    let is_committed = self.bits(operand) != Some(0);
                    Expression::new(Kind::Constant(self.unit.module.constants.bool(is_committed)), Type::BOOL, [])
                }
                _ if wanted.is_numeric() => self.unit.cast(value, wanted),
                _ => value,
            });
        }
        self.spread(form, &mut arguments);
        if arguments.len() == form.parameters.len() {
            return Built::Value(self.builtin(form.name, effect, signature.result, arguments).convert(ty));
        }
        let results: Vec<_> =
            [signature.result].into_iter().chain(signature.second).map(|ty| self.temporary(ty)).collect();
        // `umulExtended` takes the high half first.
        let outputs = results.iter().rev().take(form.parameters.len() - arguments.len());
        arguments.extend(
            outputs.map(|it| Expression::new(Kind::Output(Direction::Out), it.ty, [it.clone()])).collect::<Vec<_>>(),
        );
        let has_result = form.result != Pattern::Exact(Type::VOID);
        let call = self.builtin(form.name, effect, if has_result { signature.result } else { Type::VOID }, arguments);
        self.statements.push(if has_result {
            Statement::Assign { target: results[0].clone(), value: call }
        } else {
            Statement::Evaluate(call)
        });
        match <[_; 1]>::try_from(results) {
            Ok([only]) => Built::Cheap(only),
            Err(pair) => self.pair(ty, pair),
        }
    }

    /// It can only be taken apart.
    pub(super) fn pair(&mut self, ty: Type, halves: Vec<Expression>) -> Built {
        let halves = (0..).zip(halves).map(|(index, half)| half.convert(self.unit.module.types.part(ty, index)));
        Built::Repeated(Expression::new(Kind::Construct, ty, halves.collect::<Vec<_>>()))
    }

    fn require_for_subgroup(&mut self, ty: Type) {
        self.unit.require(match ty.scalar() {
            Some(Scalar::I8 | Scalar::U8) => Extension::ExtShaderSubgroupExtendedTypesInt8,
            Some(Scalar::I16 | Scalar::U16) => Extension::ExtShaderSubgroupExtendedTypesInt16,
            Some(Scalar::I64 | Scalar::U64) => Extension::ExtShaderSubgroupExtendedTypesInt64,
            Some(Scalar::F16) => Extension::ExtShaderSubgroupExtendedTypesFloat16,
            _ => return,
        });
    }

    /// Passes scalars where an overload repeats them by itself, as in `clamp(v, 0.0, 1.0)`.
    fn spread(&self, form: &Form, arguments: &mut [Expression]) -> Option<()> {
        let overloads = crate::builtins::functions_named(form.name);
        let patterns = overloads.iter().find(|it| it.parameters.contains(&Pattern::Spread))?.parameters;
        let spread = patterns.iter().zip(&*arguments).enumerate().filter(|it| *it.1.0 == Pattern::Spread);
        let scalars = spread
            .map(|(index, (_, argument))| Some((index, self.unit.repeated(argument)?)))
            .collect::<Option<Vec<_>>>()?;
        scalars.into_iter().for_each(|(index, scalar)| arguments[index] = scalar);
        Some(())
    }

    fn is_widest(&self, scope: Value) -> bool {
        let widest = if self.unit.module.vulkan_memory_model { Scope::QueueFamily } else { Scope::Device };
        self.bits(scope) == Some(widest as u64)
    }

    fn semantics(&self, value: Value) -> Semantics {
        let given = Semantics::from_bits_retain(self.bits(value).unwrap_or(0) as u32) - IGNORED;
        let order = if given.contains(Semantics::SEQUENTIALLY_CONSISTENT) {
            Semantics::ACQUIRE_RELEASE
        } else {
            Semantics::RELAXED
        };
        // Neither an order nor storage means anything without the other.
        let is_void = !given.intersects(STORAGE) || (given - STORAGE - Semantics::VOLATILE).is_empty();
        if is_void { given & Semantics::VOLATILE } else { (given - Semantics::SEQUENTIALLY_CONSISTENT) | order }
    }

    /// GLSL's arguments for some scopes, and then some semantics.
    fn scoped(&mut self, scopes: &[Value], semantics: &[Value]) -> Vec<Expression> {
        self.unit.require(Extension::KhrMemoryScopeSemantics);
        let mut numbers: Vec<_> = scopes.iter().map(|&scope| self.bits(scope).unwrap_or(0) as u32).collect();
        numbers.extend(
            semantics
                .iter()
                .map(|&it| self.semantics(it))
                .flat_map(|it| [(it & STORAGE).bits(), (it - STORAGE).bits()]),
        );
        numbers.into_iter().map(|number| self.int(number)).collect()
    }

    fn barrier(&mut self, operands: &[Value]) -> Expression {
        let (scopes, semantics) = (&operands[..operands.len() - 1], self.semantics(operands[operands.len() - 1]));
        let [first, last] = [scopes[0], scopes[scopes.len() - 1]].map(|scope| self.bits(scope));
        let is_like = |form: &&Form| match form.action {
            Action::Barrier { scope, storage, waits } => {
                let has_scope = if scope == Scope::Device {
                    self.is_widest(scopes[0])
                } else {
                    first == Some(scope as u64) && first == last
                };
                has_scope
                    && waits == (scopes.len() == 2)
                    && semantics == storage | Semantics::ACQUIRE_RELEASE
                    && form.stages.contains(self.unit.module.stage)
            }
            _ => false,
        };
        let is_usual = match self.unit.module.stage {
            Stage::TessellationControl => (semantics & (STORAGE - Semantics::OUTPUT_MEMORY)).is_empty(),
            _ => first == last && semantics & STORAGE == Semantics::WORKGROUP_MEMORY,
        };
        let (name, arguments) = match forms().find(is_like) {
            Some(form) => {
                self.unit.require_any(form.needs);
                (form.name, Vec::new())
            }
            None if scopes.len() == 2 && first == Some(Scope::Workgroup as u64) && is_usual => ("barrier", Vec::new()),
            None if scopes.len() == 1 && semantics.is_empty() => ("memoryBarrier", Vec::new()),
            None => (
                if scopes.len() == 2 { "controlBarrier" } else { "memoryBarrier" },
                self.scoped(scopes, &operands[scopes.len()..]),
            ),
        };
        self.builtin(name, Effect::Writes, Type::VOID, arguments)
    }

    fn atomic(&mut self, op: Op, ty: Type, operands: &[Value]) -> Outcome<Expression> {
        let target = self.value(operands[0]);
        let (is_image, scalar) = (target.kind == Kind::Construct, target.ty.scalar().unwrap_or(Scalar::U32));
        let fits =
            |form: &&&Form| matches!(form.action, Action::Special(Special::Atomic { image, .. }) if image == is_image);
        let form = forms_of(op).iter().find(fits).filter(|form| instructions(form)[scalar.class() as usize] == op);
        let form = form.ok_or_else(|| format!("{} on `{}`", op.name(), target.ty.numeric_name()))?;
        match scalar {
            Scalar::F32 if is_image && op == Core::AtomicExchange.into() => {}
            Scalar::F32 | Scalar::F64 => self.unit.require(Extension::ExtShaderAtomicFloat),
            Scalar::I64 | Scalar::U64 => self.unit.require(Extension::ExtShaderAtomicInt64),
            _ => {}
        }
        let mut arguments = if is_image { target.operands } else { vec![target] };
        let (semantics, values) = operands[2..].split_at(if op == Core::AtomicCompareExchange.into() { 2 } else { 1 });
        arguments.extend(self.values(values).into_iter().rev());
        let is_relaxed = semantics.iter().all(|&it| self.semantics(it).is_empty());
        // A scope that is too wide does no harm, and without the memory model the usual one is the widest.
        let has_usual_scope = self.is_widest(operands[1]) || !self.unit.module.vulkan_memory_model;
        if !(is_relaxed && has_usual_scope) || form.needs.contains(Extension::KhrMemoryScopeSemantics) {
            arguments.extend(self.scoped(&operands[1..2], semantics));
        }
        Ok(self.builtin(form.name, Effect::Writes, ty, arguments))
    }
}
