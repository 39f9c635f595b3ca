//! The built-in functions that work across a subgroup.

use spirv::GroupOperation::{self, *};
use spirv::Op::{self as Core, *};
use spirv::{MemorySemantics, Scope};

use super::Pattern::{self, Cluster, Exact, Lane, Same};
use super::functions::ALL_MEMORY;
use super::{Action, Composed, Form};
use crate::Stage;
use crate::extension::Extension::{self, *};
use crate::ir::{Op, Scalars, Type};
use crate::reflect::Scalar;

const BOOL: Pattern = Exact(Type::BOOL);
const UINT: Pattern = Exact(Type::UINT);
const BALLOT: Pattern = Exact(Type::vector(Scalar::U32, 4));
const WORDS: Scalars = Scalars::of(&[Scalar::F32, Scalar::I32, Scalar::U32]);

const fn group(op: Core) -> Action {
    Action::Group { ops: [op; 4], operation: None, last: None }
}

/// Takes a value of any type from another invocation.
const fn exchange(name: &'static str, parameters: &'static [Pattern], op: Core, extension: Extension) -> Form {
    Form::new(name, Scalars::ALL, Same, parameters, group(op)).needs(&[extension])
}

const fn fixed(
    name: &'static str,
    result: Pattern,
    parameters: &'static [Pattern],
    op: Core,
    extension: Extension,
) -> Form {
    Form::new(name, Scalars::only(Scalar::F32), result, parameters, group(op)).needs(&[extension])
}

const fn count(name: &'static str, operation: GroupOperation) -> Form {
    let action = Action::Group { ops: [GroupNonUniformBallotBitCount; 4], operation: Some(operation), last: None };
    Form::fixed(name, Type::UINT, &[BALLOT], action).needs(&[KhrShaderSubgroupBallot])
}

const fn swap(name: &'static str, direction: u8) -> Form {
    let action = Action::Group { ops: [GroupNonUniformQuadSwap; 4], operation: None, last: Some(direction) };
    Form::new(name, Scalars::ALL, Same, &[Same], action).needs(&[KhrShaderSubgroupQuad])
}

const fn scan(name: &'static str, ops: [Core; 4], operation: GroupOperation) -> Form {
    let scalars = Scalars::INTEGERS.or(if matches!(ops[0], Nop) { Scalars::BOOL } else { Scalars::FLOATS });
    let action = Action::Group { ops, operation: Some(operation), last: None };
    match operation {
        ClusteredReduce => {
            Form::new(name, scalars, Same, &[Same, Cluster], action).needs(&[KhrShaderSubgroupClustered])
        }
        _ => Form::new(name, scalars, Same, &[Same], action).needs(&[KhrShaderSubgroupArithmetic]),
    }
}

const fn barrier(name: &'static str, storage: MemorySemantics, waits: bool) -> Form {
    let action = Action::Barrier { scope: Scope::Subgroup, storage, waits };
    Form::fixed(name, Type::VOID, &[], action).needs(&[KhrShaderSubgroupBasic])
}

const fn vote(name: &'static str, op: Core) -> Form {
    Form::fixed(name, Type::BOOL, &[BOOL], Action::Effect(Op::Core(op)))
}

const ADD: [Core; 4] = [GroupNonUniformFAdd, GroupNonUniformIAdd, GroupNonUniformIAdd, Nop];
const MUL: [Core; 4] = [GroupNonUniformFMul, GroupNonUniformIMul, GroupNonUniformIMul, Nop];
const MIN: [Core; 4] = [GroupNonUniformFMin, GroupNonUniformSMin, GroupNonUniformUMin, Nop];
const MAX: [Core; 4] = [GroupNonUniformFMax, GroupNonUniformSMax, GroupNonUniformUMax, Nop];
const AND: [Core; 4] = [Nop, GroupNonUniformBitwiseAnd, GroupNonUniformBitwiseAnd, GroupNonUniformLogicalAnd];
const OR: [Core; 4] = [Nop, GroupNonUniformBitwiseOr, GroupNonUniformBitwiseOr, GroupNonUniformLogicalOr];
const XOR: [Core; 4] = [Nop, GroupNonUniformBitwiseXor, GroupNonUniformBitwiseXor, GroupNonUniformLogicalXor];

#[rustfmt::skip]
pub(super) const FORMS: &[Form] = &[
    barrier("subgroupBarrier", ALL_MEMORY, true),
    barrier("subgroupMemoryBarrier", ALL_MEMORY, false),
    barrier("subgroupMemoryBarrierBuffer", MemorySemantics::UNIFORM_MEMORY, false),
    barrier("subgroupMemoryBarrierImage", MemorySemantics::IMAGE_MEMORY, false),
    barrier("subgroupMemoryBarrierShared", MemorySemantics::WORKGROUP_MEMORY, false).only(&[Stage::Compute, Stage::Task, Stage::Mesh]),
    fixed("subgroupElect", BOOL, &[], GroupNonUniformElect, KhrShaderSubgroupBasic),
    fixed("subgroupAll", BOOL, &[BOOL], GroupNonUniformAll, KhrShaderSubgroupVote),
    fixed("subgroupAny", BOOL, &[BOOL], GroupNonUniformAny, KhrShaderSubgroupVote),
    Form::new("subgroupAllEqual", Scalars::ALL, BOOL, &[Same], group(GroupNonUniformAllEqual)).needs(&[KhrShaderSubgroupVote]),
    exchange("subgroupBroadcast", &[Same, Lane], GroupNonUniformBroadcast, KhrShaderSubgroupBallot),
    exchange("subgroupBroadcastFirst", &[Same], GroupNonUniformBroadcastFirst, KhrShaderSubgroupBallot),
    fixed("subgroupBallot", BALLOT, &[BOOL], GroupNonUniformBallot, KhrShaderSubgroupBallot),
    fixed("subgroupInverseBallot", BOOL, &[BALLOT], GroupNonUniformInverseBallot, KhrShaderSubgroupBallot),
    fixed("subgroupBallotBitExtract", BOOL, &[BALLOT, UINT], GroupNonUniformBallotBitExtract, KhrShaderSubgroupBallot),
    fixed("subgroupBallotFindLSB", UINT, &[BALLOT], GroupNonUniformBallotFindLSB, KhrShaderSubgroupBallot),
    fixed("subgroupBallotFindMSB", UINT, &[BALLOT], GroupNonUniformBallotFindMSB, KhrShaderSubgroupBallot),
    count("subgroupBallotBitCount", Reduce),
    count("subgroupBallotInclusiveBitCount", InclusiveScan),
    count("subgroupBallotExclusiveBitCount", ExclusiveScan),
    exchange("subgroupShuffle", &[Same, UINT], GroupNonUniformShuffle, KhrShaderSubgroupShuffle),
    exchange("subgroupShuffleXor", &[Same, UINT], GroupNonUniformShuffleXor, KhrShaderSubgroupShuffle),
    exchange("subgroupShuffleUp", &[Same, UINT], GroupNonUniformShuffleUp, KhrShaderSubgroupShuffleRelative),
    exchange("subgroupShuffleDown", &[Same, UINT], GroupNonUniformShuffleDown, KhrShaderSubgroupShuffleRelative),
    exchange("subgroupRotate", &[Same, UINT], GroupNonUniformRotateKHR, KhrShaderSubgroupRotate),
    exchange("subgroupClusteredRotate", &[Same, UINT, Cluster], GroupNonUniformRotateKHR, KhrShaderSubgroupRotate),
    exchange("subgroupQuadBroadcast", &[Same, Lane], GroupNonUniformQuadBroadcast, KhrShaderSubgroupQuad),
    swap("subgroupQuadSwapHorizontal", 0),
    swap("subgroupQuadSwapVertical", 1),
    swap("subgroupQuadSwapDiagonal", 2),
    scan("subgroupAdd", ADD, Reduce), scan("subgroupClusteredAdd", ADD, ClusteredReduce),
    scan("subgroupInclusiveAdd", ADD, InclusiveScan), scan("subgroupExclusiveAdd", ADD, ExclusiveScan),
    scan("subgroupMul", MUL, Reduce), scan("subgroupClusteredMul", MUL, ClusteredReduce),
    scan("subgroupInclusiveMul", MUL, InclusiveScan), scan("subgroupExclusiveMul", MUL, ExclusiveScan),
    scan("subgroupMin", MIN, Reduce), scan("subgroupClusteredMin", MIN, ClusteredReduce),
    scan("subgroupInclusiveMin", MIN, InclusiveScan), scan("subgroupExclusiveMin", MIN, ExclusiveScan),
    scan("subgroupMax", MAX, Reduce), scan("subgroupClusteredMax", MAX, ClusteredReduce),
    scan("subgroupInclusiveMax", MAX, InclusiveScan), scan("subgroupExclusiveMax", MAX, ExclusiveScan),
    scan("subgroupAnd", AND, Reduce), scan("subgroupClusteredAnd", AND, ClusteredReduce),
    scan("subgroupInclusiveAnd", AND, InclusiveScan), scan("subgroupExclusiveAnd", AND, ExclusiveScan),
    scan("subgroupOr", OR, Reduce), scan("subgroupClusteredOr", OR, ClusteredReduce),
    scan("subgroupInclusiveOr", OR, InclusiveScan), scan("subgroupExclusiveOr", OR, ExclusiveScan),
    scan("subgroupXor", XOR, Reduce), scan("subgroupClusteredXor", XOR, ClusteredReduce),
    scan("subgroupInclusiveXor", XOR, InclusiveScan), scan("subgroupExclusiveXor", XOR, ExclusiveScan),

    vote("anyInvocation", SubgroupAnyKHR),
    vote("allInvocations", SubgroupAllKHR),
    vote("allInvocationsEqual", SubgroupAllEqualKHR),
    vote("anyInvocationARB", SubgroupAnyKHR).needs(&[ArbShaderGroupVote]),
    vote("allInvocationsARB", SubgroupAllKHR).needs(&[ArbShaderGroupVote]),
    vote("allInvocationsEqualARB", SubgroupAllEqualKHR).needs(&[ArbShaderGroupVote]),
    Form::fixed("ballotARB", Type::UINT64, &[BOOL], Action::Composed(Composed::Ballot64)).needs(&[ArbShaderBallot]),
    Form::new("readInvocationARB", WORDS, Same, &[Same, UINT], Action::Effect(Op::Core(SubgroupReadInvocationKHR))).needs(&[ArbShaderBallot]),
    Form::new("readFirstInvocationARB", WORDS, Same, &[Same], Action::Effect(Op::Core(SubgroupFirstInvocationKHR))).needs(&[ArbShaderBallot]),
];
