//! Vulkan's rules for scopes and memory semantics, which hold for GLSL and for imported SPIR-V.

use spirv::{MemorySemantics as Semantics, Scope};

use crate::{Options, SpirvVersion, Stage, TargetEnv};

pub(crate) type Verdict = Result<(), &'static str>;

pub(crate) const STORAGE: Semantics = Semantics::UNIFORM_MEMORY
    .union(Semantics::WORKGROUP_MEMORY)
    .union(Semantics::IMAGE_MEMORY)
    .union(Semantics::OUTPUT_MEMORY);
/// What only the Vulkan memory model has.
pub(crate) const MODELLED: Semantics =
    Semantics::MAKE_AVAILABLE.union(Semantics::MAKE_VISIBLE).union(Semantics::VOLATILE).union(Semantics::OUTPUT_MEMORY);

/// The rule between the two semantics of a compare-and-swap.
pub(crate) fn check_comparison(success: Semantics, failure: Semantics) -> Verdict {
    let implied = if success.contains(Semantics::ACQUIRE_RELEASE) { Semantics::ACQUIRE } else { success };
    if (success ^ failure).contains(Semantics::VOLATILE) {
        Err("a comparison must be volatile both when it succeeds and when it fails, or in neither case")
    } else if (success | implied).contains(failure) {
        Ok(())
    } else {
        Err("a comparison that fails cannot order more than one that succeeds")
    }
}

const NO_WORKGROUP: &str = "only compute, task, mesh and tessellation control shaders have a workgroup";

fn has_workgroups(stage: Stage) -> bool {
    matches!(stage, Stage::Compute | Stage::Task | Stage::Mesh | Stage::TessellationControl)
}

pub(crate) fn check_memory_scope(scope: Scope, stage: Stage, options: &Options) -> Verdict {
    match scope {
        Scope::CrossDevice => Err("Vulkan has no scope across devices"),
        Scope::ShaderCallKHR if stage < Stage::RayGeneration => {
            Err("only ray-tracing shaders have the scope of a call")
        }
        Scope::Workgroup if !has_workgroups(stage) => Err(NO_WORKGROUP),
        Scope::Subgroup if options.target == TargetEnv::Vulkan1_0 => Err("a subgroup's scope needs Vulkan 1.1"),
        _ => Ok(()),
    }
}

pub(crate) fn needs_memory_model(scope: Scope, stage: Stage) -> bool {
    scope == Scope::QueueFamily || scope == Scope::Workgroup && stage == Stage::TessellationControl
}

/// Of a control barrier.
pub(crate) fn check_execution_scope(scope: Scope, stage: Stage, options: &Options) -> Verdict {
    match scope {
        Scope::Workgroup | Scope::Subgroup if has_workgroups(stage) => Ok(()),
        Scope::Subgroup if options.spirv() >= SpirvVersion::V1_3 => Ok(()),
        Scope::Subgroup => Err("in this stage, waiting for a subgroup needs Vulkan 1.1"),
        Scope::Workgroup => Err(NO_WORKGROUP),
        _ => Err("only a workgroup or a subgroup can wait at a barrier"),
    }
}
