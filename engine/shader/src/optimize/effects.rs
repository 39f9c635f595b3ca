//! What an instruction does besides giving a value, and what it costs.

use spirv::{GlslStd450Op as Std, MemoryAccess, Op as Core, StorageClass};

use crate::evaluate::scalar::to_integer;
use crate::ir::{Flags, Function, Module, Op, Role, Type, Value, ValueKind};

/// From the freest to the most bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    /// It may run anywhere that its operands are known, even where the program would not have run it.
    None,
    /// Equal operands give equal results, but it stays in its own control flow: it may fault, or takes derivatives.
    Anchored,
    /// It reads what may change, or asks other invocations. It can only be dropped when unused.
    Reads,
    Writes,
}

pub(super) fn effect(module: &Module, function: &Function, op: Op, ty: Type, operands: &[Value]) -> Effect {
    let op = match op {
        Op::Core(op) => op,
        Op::Std(Std::InterpolateAtCentroid | Std::InterpolateAtSample | Std::InterpolateAtOffset) => {
            return Effect::Anchored;
        }
        Op::Std(_) => return Effect::None,
        _ => return Effect::Writes,
    };
    let between = |first: Core, last: Core| (first as u32..=last as u32).contains(&(op as u32));
    let free_if = |safe: bool| if safe { Effect::None } else { Effect::Anchored };
    match op {
        Core::Load => load_effect(module, function, ty, operands),
        Core::AccessChain => free_if(has_known_indices(module, operands)),
        Core::SDiv | Core::UDiv | Core::SMod | Core::UMod | Core::SRem => free_if(is_safe_divisor(module, operands[1])),
        Core::VectorExtractDynamic | Core::VectorInsertDynamic => Effect::Anchored,
        Core::CopyLogical | Core::ImageSparseTexelsResident => Effect::None,
        _ if between(Core::VectorShuffle, Core::Transpose) || between(Core::ConvertFToU, Core::BitCount) => {
            Effect::None
        }
        Core::ImageWrite => Effect::Writes,
        Core::ImageRead
        | Core::ImageSparseRead
        | Core::ImageTexelPointer
        | Core::ArrayLength
        | Core::IsHelperInvocationEXT => Effect::Reads,
        _ if between(Core::SampledImage, Core::ImageQuerySamples)
            || between(Core::ImageSparseSampleImplicitLod, Core::ImageSparseDrefGather)
            || between(Core::DPdx, Core::FwidthCoarse) =>
        {
            Effect::Anchored
        }
        _ if between(Core::GroupNonUniformElect, Core::GroupNonUniformQuadSwap) => Effect::Reads,
        _ => Effect::Writes,
    }
}

fn has_known_indices(module: &Module, chain: &[Value]) -> bool {
    chain[1..].iter().all(|index| module.constants.known(*index).is_some())
}

fn is_safe_divisor(module: &Module, divisor: Value) -> bool {
    let Some(constant) = module.constants.known(divisor) else { return false };
    let mut bits = [0; 16];
    let count = module.constants.components(constant, &mut bits);
    module
        .constants
        .ty(constant)
        .scalar()
        .is_some_and(|scalar| bits[..count].iter().all(|&bits| to_integer(scalar, bits) > 0))
}

/// A pointer's base, and the indices that lead from it.
pub(super) fn split_pointer(function: &Function, pointer: Value) -> (Value, &[Value]) {
    match pointer.instruction().map(|id| &function.instructions[id]) {
        Some(chain) if chain.op == Op::Core(Core::AccessChain) => {
            let operands = function.operands_of(chain);
            (operands[0], &operands[1..])
        }
        _ => (pointer, &[]),
    }
}

fn load_effect(module: &Module, function: &Function, ty: Type, operands: &[Value]) -> Effect {
    if operands
        .get(1)
        .is_some_and(|mask| MemoryAccess::from_bits_retain(mask.payload()).contains(MemoryAccess::VOLATILE))
    {
        return Effect::Writes;
    }
    if module.types.contents(ty).opaque {
        return Effect::Anchored;
    }
    let (base, indices) = split_pointer(function, operands[0]);
    let ValueKind::Global(global) = base.kind() else { return Effect::Reads };
    let global = &module.globals[global];
    let is_immutable = match global.storage {
        StorageClass::Input => !global.decorations.flags.contains(Flags::VOLATILE),
        StorageClass::Uniform => {
            module.types.as_block(global.ty).is_some_and(|it| module.types[it].role == Role::UniformBlock)
        }
        StorageClass::PushConstant => true,
        StorageClass::Private => global.decorations.flags.contains(Flags::READONLY),
        _ => false,
    };
    // An element of an array of descriptors may be unbound until the program picks it.
    let is_always_there = !(global.is_resource() && module.types.as_array(global.ty).is_some());
    match () {
        _ if !is_immutable => Effect::Reads,
        _ if is_always_there && indices.iter().all(|index| module.constants.known(*index).is_some()) => Effect::None,
        _ => Effect::Anchored,
    }
}

/// Roughly how many arithmetic instructions a GPU spends on an operation without effects.
pub(crate) fn cost(op: Op) -> u32 {
    match op {
        Op::Core(
            Core::Nop | Core::AccessChain | Core::CompositeExtract | Core::CompositeConstruct | Core::CompositeInsert,
        )
        | Op::Core(Core::VectorShuffle | Core::Bitcast | Core::CopyObject | Core::FNegate)
        | Op::Std(Std::FAbs) => 0,
        Op::Core(Core::MatrixTimesMatrix) | Op::Std(Std::MatrixInverse | Std::Determinant) => 16,
        Op::Core(
            Core::MatrixTimesVector | Core::VectorTimesMatrix | Core::SDiv | Core::UDiv | Core::SMod | Core::UMod,
        ) => 4,
        Op::Core(Core::FDiv | Core::FMod | Core::Dot) => 2,
        Op::Core(_) => 1,
        Op::Std(op) => match op {
            Std::Asin | Std::Acos | Std::Atan | Std::Atan2 | Std::Sinh | Std::Cosh | Std::Tanh | Std::Refract => 12,
            _ if (Std::Sin as u32..=Std::InverseSqrt as u32).contains(&(op as u32)) => 4,
            Std::SmoothStep | Std::Length | Std::Distance | Std::Normalize | Std::Reflect | Std::Cross => 4,
            _ => 1,
        },
        _ => 1,
    }
}
