//! The entry point, and its execution modes.

use spirv::{AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel, Op as Core};

use super::words::{Binary, Word, text};
use super::{Importer, Outcome, Refusal, Required, ensure, refuse, unsupported};
use crate::check::mode_qualifier;
use crate::diagnostics::printable;
use crate::emit::execution_model;
use crate::ir::{ConstantKind, Type, Value};
use crate::names::Symbol;
use crate::reflect::Scalar;
use crate::stage::STAGES;
use crate::{Source, Stage};

pub(super) struct EntryPoint<'a> {
    pub stage: Stage,
    pub function: Word,
    pub interface: &'a [Word],
    pub offset: usize,
    /// Whether the module has no other.
    pub is_alone: bool,
}

/// The one with the name and the stage that the source asks for. Of several, `main` needs no asking.
pub(super) fn choose<'a>(binary: &Binary<'a>, source: Source<'_>) -> Outcome<EntryPoint<'a>> {
    let stage_of = |model: Word| STAGES.iter().map(|row| row.0).find(|&stage| execution_model(stage) as u32 == model);
    let all: Vec<_> =
        binary.all(Core::EntryPoint).map(|raw| (raw, stage_of(raw.operands[0]), text(&raw.operands[2..]))).collect();
    let mut fitting: Vec<_> = (all.iter())
        .filter(|(_, stage, (name, _))| {
            source.entry.is_none_or(|it| it == name) && source.stage.is_none_or(|it| Some(it) == *stage)
        })
        .collect();
    if fitting.len() > 1 && fitting.iter().any(|it| it.2.0 == "main") {
        fitting.retain(|it| it.2.0 == "main");
    }
    let [(raw, stage, (_, interface))] = fitting[..] else {
        let describe = |(_, stage, (name, _)): &(_, Option<Stage>, (String, _))| {
            format!("`{}` ({})", printable(name), stage.map_or("unsupported", Stage::extension))
        };
        let listed = all.iter().take(16).map(describe).collect::<Vec<_>>().join(", ");
        return refuse(match (all.len(), fitting.len()) {
            (0, _) => "the module has no entry point".to_owned(),
            (_, 0) => format!("no entry point has that name and stage; the module has {listed}"),
            _ => format!("choose an entry point by its name or its stage: {listed}"),
        });
    };
    let model = ExecutionModel::from_u32(raw.operands[0]).or_refuse("the execution model is unknown")?;
    let stage =
        stage.ok_or(Refusal::Because(format!("the execution model {model:?} is not supported"), Some(raw.offset)))?;
    Ok(EntryPoint { stage, function: raw.operands[1], interface, offset: raw.offset, is_alone: all.len() == 1 })
}

impl Importer<'_> {
    pub(super) fn declare_modes(&mut self) -> Outcome {
        let (binary, mut size) = (self.binary, None);
        for raw in binary.declarations() {
            self.at = raw.offset;
            match (raw.op, raw.operands) {
                (Core::MemoryModel, &[addressing, model]) => {
                    let known = [AddressingModel::Logical, AddressingModel::PhysicalStorageBuffer64];
                    ensure(known.iter().any(|&it| it as u32 == addressing), "this addressing model is not Vulkan's")?;
                    self.module.vulkan_memory_model = model == MemoryModel::Vulkan as u32;
                }
                (Core::Capability, &[capability]) => {
                    self.module.primitive_culling |= capability == Capability::RayTraversalPrimitiveCullingKHR as u32
                }
                (Core::ExecutionMode | Core::ExecutionModeId, [function, mode, operands @ ..])
                    if *function == self.entry.function =>
                {
                    size =
                        self.mode(ExecutionMode::from_u32(*mode).or_refuse("the mode is unknown")?, operands)?.or(size);
                }
                _ => {}
            }
        }
        self.at = self.entry.offset;
        if !matches!(self.entry.stage, Stage::Compute | Stage::Task | Stage::Mesh) {
            return Ok(());
        }
        let is_size = |id| self.annotations.get((id, None), Decoration::BuiltIn) == Some(BuiltIn::WorkgroupSize as u32);
        if let Some(raw) = binary.declarations().iter().find(|raw| is_size(raw.id) && raw.operands.len() == 3) {
            size = Some(self.sizes(raw.operands)?);
        }
        let size = size.or_refuse("the workgroup has no size")?;
        self.module.specializations.retain(|&(name, it)| name != Symbol::EMPTY || !size.contains(&it.into()));
        self.module.workgroup_size = Some(self.module.constants.composite(Type::vector(Scalar::U32, 3), &size));
        Ok(())
    }

    /// Returns the workgroup's size, if the mode is that.
    fn mode(&mut self, mode: ExecutionMode, operands: &[Word]) -> Outcome<Option<Vec<Value>>> {
        match mode {
            ExecutionMode::LocalSize => {
                return Ok(Some(operands.iter().map(|&it| self.module.constants.uint(it).into()).collect()));
            }
            ExecutionMode::LocalSizeId => return self.sizes(operands).map(Some),
            ExecutionMode::Xfb | ExecutionMode::StencilRefReplacingEXT => {}
            _ if mode_qualifier(self.entry.stage, mode).is_none() => {
                return unsupported(format!("the execution mode {mode:?}"));
            }
            _ => {}
        }
        self.module.modes.push((mode, operands.first().copied()));
        Ok(None)
    }

    fn sizes(&mut self, ids: &[Word]) -> Outcome<Vec<Value>> {
        let size = |&id: &Word| match self.constant(id).map(|it| self.module.constants.kind(it))? {
            kind @ (ConstantKind::Scalar(_) | ConstantKind::Specialization { .. }) => {
                Ok(self.module.constants.leaf(Type::UINT, kind).into())
            }
            _ => unsupported("a workgroup size that is computed"),
        };
        ids.iter().map(size).collect()
    }
}
