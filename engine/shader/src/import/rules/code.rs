//! Which instructions a stage and a version have.

use spirv::{BuiltIn, ExecutionMode, Op as Core, StorageClass};

use crate::check::{DERIVATIVES, INTERLOCKS};
use crate::import::{Importer, Outcome, ensure, refuse};
use crate::ir::{Access, Global, lookup};
use crate::{SpirvVersion, Stage};

impl Importer<'_> {
    pub(in crate::import) fn check_opcode(&self, op: Core) -> Outcome {
        let (stage, has) = (self.module.stage, |modes: &[_]| modes.iter().any(|&mode| self.module.has_mode(mode)));
        let takes_derivatives = || {
            (Core::DPdx as u32..=Core::FwidthCoarse as u32).contains(&(op as u32))
                || op == Core::ImageQueryLod
                || lookup(op).is_some_and(|it| it.access == Access::Implicit)
        };
        let fits = match op {
            Core::Kill | Core::TerminateInvocation | Core::DemoteToHelperInvocation => stage == Stage::Fragment,
            Core::IgnoreIntersectionKHR | Core::TerminateRayKHR => stage == Stage::AnyHit,
            Core::EmitMeshTasksEXT => stage == Stage::Task,
            Core::BeginInvocationInterlockEXT | Core::EndInvocationInterlockEXT => has(INTERLOCKS),
            Core::CopyLogical => self.options.spirv() >= SpirvVersion::V1_4,
            _ => stage == Stage::Fragment || !takes_derivatives() || has(DERIVATIVES),
        };
        if fits {
            Ok(())
        } else {
            refuse(format!("Op{op:?} does not suit this {stage} shader, its modes or its version"))
        }
    }

    pub(in crate::import) fn check_use(&self, global: &Global) -> Outcome {
        let is_depth = global.decorations.builtin == Some(BuiltIn::FragDepth) && global.storage == StorageClass::Output;
        ensure(!is_depth || self.module.has_mode(ExecutionMode::DepthReplacing), "the depth needs DepthReplacing")
    }
}
