//! Facts about a shader that Vulkan has rules on, read from its SPIR-V since reflection does not list them.

use std::collections::{HashMap, HashSet};

use spirv::{BuiltIn, Decoration, ExecutionMode, Op, StorageClass};

use crate::driver::PipelineStage;

#[derive(Default)]
pub(super) struct Facts {
    /// Each execution mode, with its first operand or 0.
    modes: Vec<(ExecutionMode, u32)>,
    /// Bytes of `shared` variables, without padding, which is the driver's choice.
    pub shared_bytes: u64,
    pub writes_point_size: bool,
    /// Whether an array of resources has a length other than the one in reflection.
    pub has_resized_resources: bool,
}

/// What is known of ids so far. A module declares each before its use, decorations aside.
#[derive(Default)]
struct Ids {
    sizes: HashMap<u32, u64>,
    constants: HashMap<u32, u32>,
    pointees: HashMap<u32, u32>,
    /// Constants with the values that the pipeline gives them.
    specialized: HashMap<u32, u32>,
    /// Constants that may differ from their defaults, and arrays of such lengths.
    changed: HashSet<u32>,
    /// Structs, and output variables of them, with the index of their `gl_PointSize`.
    point_sizes: HashMap<u32, u32>,
}

impl Facts {
    pub fn of(stage: &PipelineStage<'_>) -> Self {
        let (mut facts, mut ids) = (Self::default(), Ids::default());
        let mut words = &stage.shader.spirv()[5..];
        while let Some((instruction, rest)) =
            words.first().and_then(|first| words.split_at_checked((*first as usize >> 16).max(1)))
        {
            if let Some(op) = Op::from_u32(instruction[0] & 0xffff) {
                ids.read(op, &instruction[1..], stage);
                facts.read(op, &instruction[1..], &mut ids);
            }
            words = rest;
        }
        facts
    }

    pub fn mode(&self, wanted: ExecutionMode) -> Option<u32> {
        self.modes.iter().find(|mode| mode.0 == wanted).map(|mode| mode.1)
    }

    fn read(&mut self, op: Op, operands: &[u32], ids: &mut Ids) {
        match (op, operands) {
            (Op::ExecutionMode, &[_, mode, ref rest @ ..]) => {
                self.modes.extend(ExecutionMode::from_u32(mode).map(|mode| (mode, rest.first().copied().unwrap_or(0))));
            }
            (Op::Decorate, &[_, decoration, built_in]) => self.writes_point_size |= is_point_size(decoration, built_in),
            (Op::AccessChain, &[_, _, base, index]) => {
                let member = ids.point_sizes.get(&base);
                self.writes_point_size |= member.is_some() && member == ids.constants.get(&index);
            }
            (Op::Variable, &[pointer, id, class, ..]) => {
                let pointee = ids.pointees.get(&pointer).copied().unwrap_or(0);
                match StorageClass::from_u32(class) {
                    Some(StorageClass::Workgroup) => {
                        self.shared_bytes = self.shared_bytes.saturating_add(ids.size(pointee))
                    }
                    Some(StorageClass::Output) => {
                        ids.point_sizes.extend(ids.point_sizes.get(&pointee).map(|&member| (id, member)))
                    }
                    Some(StorageClass::UniformConstant | StorageClass::Uniform | StorageClass::StorageBuffer) => {
                        self.has_resized_resources |= ids.changed.contains(&pointee);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
}

fn is_point_size(decoration: u32, built_in: u32) -> bool {
    (decoration, built_in) == (Decoration::BuiltIn as u32, BuiltIn::PointSize as u32)
}

impl Ids {
    fn size(&self, id: u32) -> u64 {
        self.sizes.get(&id).copied().unwrap_or(0)
    }

    fn read(&mut self, op: Op, operands: &[u32], stage: &PipelineStage<'_>) {
        match (op, operands) {
            (Op::Decorate, &[id, decoration, constant]) if decoration == Decoration::SpecId as u32 => {
                self.specialized
                    .extend(stage.constants.iter().find(|given| given.0 == constant).map(|given| (id, given.2 as u32)));
            }
            (Op::MemberDecorate, &[id, member, decoration, built_in]) if is_point_size(decoration, built_in) => {
                self.point_sizes.insert(id, member);
            }
            (Op::Constant | Op::SpecConstant, &[_, id, default, ..]) => {
                let value = self.specialized.get(&id).copied().unwrap_or(default);
                self.constants.insert(id, value);
                self.changed.extend((value != default).then_some(id));
            }
            // Not evaluated, so an array of this length counts as one element.
            (Op::SpecConstantOp, &[_, id, ..]) => self.changed.extend((!stage.constants.is_empty()).then_some(id)),
            (Op::TypePointer, &[id, _, pointee]) => _ = self.pointees.insert(id, pointee),
            (Op::TypeBool, &[id]) => _ = self.sizes.insert(id, 4),
            (Op::TypeInt | Op::TypeFloat, &[id, bits, ..]) => _ = self.sizes.insert(id, u64::from(bits / 8)),
            (Op::TypeVector | Op::TypeMatrix, &[id, part, count]) => {
                _ = self.sizes.insert(id, self.size(part) * u64::from(count))
            }
            (Op::TypeArray, &[id, element, length]) => {
                let count = self.constants.get(&length).copied().unwrap_or(1);
                self.sizes.insert(id, self.size(element).saturating_mul(count.into()));
                self.changed.extend(self.changed.contains(&length).then_some(id));
            }
            (Op::TypeStruct, &[id, ref members @ ..]) => {
                self.sizes
                    .insert(id, members.iter().fold(0, |sum: u64, &member| sum.saturating_add(self.size(member))));
            }
            _ => {}
        }
    }
}
