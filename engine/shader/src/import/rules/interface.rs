//! Which variables a stage may have, its built-ins, and its locations.

use spirv::{BuiltIn, ExecutionMode, StorageClass};

use crate::Stage::*;
use crate::builtins::{Block, Shape, variables_for};
use crate::import::{Outcome, Required, ensure, refuse, unsupported};
use crate::ir::interface::{Claim, type_fault};
use crate::ir::{ConstantKind, Decorations, Flags, Global, Module, Number, Type};

/// Far above any device's, and it bounds the search for clashes.
const LOCATIONS: u32 = 4096;

#[derive(Default)]
pub(super) struct Interface {
    singles: Vec<StorageClass>,
    builtins: Vec<(StorageClass, BuiltIn)>,
    claims: Vec<Claim>,
}

impl Interface {
    pub fn add(&mut self, module: &Module, global: &Global) -> Outcome {
        use StorageClass::*;
        let (stage, storage) = (module.stage, global.storage);
        let (fits, is_single) = match storage {
            Output => (!matches!(stage, Compute | Task) && stage < RayGeneration, false),
            Workgroup => (matches!(stage, Compute | Task | Mesh), false),
            TaskPayloadWorkgroupEXT => (matches!(stage, Task | Mesh), true),
            RayPayloadKHR => (matches!(stage, RayGeneration | ClosestHit | Miss), false),
            IncomingRayPayloadKHR => (matches!(stage, AnyHit | ClosestHit | Miss), true),
            HitAttributeKHR => (matches!(stage, Intersection | AnyHit | ClosestHit), true),
            CallableDataKHR => (matches!(stage, RayGeneration | ClosestHit | Miss | Callable), false),
            IncomingCallableDataKHR => (stage == Callable, true),
            ShaderRecordBufferKHR => (stage >= RayGeneration, true),
            _ => (true, storage == PushConstant),
        };
        if !fits {
            return refuse(format!("a {stage} shader has no {storage:?} storage"));
        } else if self.singles.contains(&storage) {
            return unsupported(format!("a second variable in {storage:?} storage"));
        }
        self.singles.extend(is_single.then_some(storage));
        let may_start = |first| match storage {
            Workgroup => matches!(module.constants.kind(first), ConstantKind::Null),
            _ => matches!(storage, Output | Private),
        };
        ensure(global.initializer.is_none_or(may_start), "this variable cannot have that initialiser")?;
        if matches!(storage, Input | Output) { self.stage_variable(module, global) } else { Ok(()) }
    }

    fn stage_variable(&mut self, module: &Module, global: &Global) -> Outcome {
        let (types, own) = (&module.types, &global.decorations);
        let members = types.as_block(global.ty).map_or(&[][..], |block| &types[block].members);
        if own.builtin.is_some() {
            return self.builtin(module, global, own, None);
        } else if members.iter().any(|it| it.decorations.builtin.is_some()) {
            return members.iter().try_for_each(|it| self.builtin(module, global, &it.decorations, Some(it.ty)));
        }
        let is_graphics = !matches!(module.stage, Compute | Task) && module.stage < RayGeneration;
        let is_passed = is_graphics && (module.stage, global.storage) != (Mesh, StorageClass::Input);
        ensure(is_passed, "this stage has only built-in inputs")?;
        let ty = if global.is_per_vertex(module.stage) { element(module, global)? } else { global.ty };
        let fault = |ty, flags| type_fault(types, module.stage, global.storage, ty, flags);
        let of_members = members.iter().find_map(|it| fault(it.ty, it.decorations.flags));
        let of_whole = fault(ty, own.flags | if members.is_empty() { Flags::empty() } else { Flags::FLAT });
        of_members.or(of_whole).map_or(Ok(()), refuse)?;
        let placed = members.iter().filter(|it| it.decorations.has(Number::Location)).count();
        if own.has(Number::Location) || members.is_empty() {
            let is_whole = members.iter().all(|it| !it.decorations.has(Number::Component));
            ensure(placed == 0 && is_whole, "a block has a location, or else each of its members has")?;
            return self.claim(module, global.storage, ty, own);
        }
        ensure(types.as_array(ty).is_none(), "an array of blocks needs a location")?;
        members.iter().try_for_each(|it| self.claim(module, global.storage, it.ty, &it.decorations))
    }

    fn claim(&mut self, module: &Module, storage: StorageClass, ty: Type, decorations: &Decorations) -> Outcome {
        ensure(decorations.has(Number::Location), "an input or an output needs a location")?;
        let claim = Claim::new(&module.types, storage, ty, decorations).or_refuse("this does not fit its component")?;
        ensure(claim.locations.end <= LOCATIONS && !claim.locations.is_empty(), "a location is out of range")?;
        ensure(decorations.get(Number::Index).is_none_or(|index| index < 2), "an output's index is 0 or 1")?;
        // Unlike GLSL, SPIR-V counts the locations of patches apart.
        let mut rivals = self.claims.iter().filter(|other| other.is_patch() == claim.is_patch());
        if let Some(location) = rivals.find_map(|other| other.meets(&claim).filter(|_| other.overlaps(&claim))) {
            return refuse(format!("location {location} is used twice"));
        }
        self.claims.push(claim);
        Ok(())
    }

    fn builtin(&mut self, module: &Module, global: &Global, own: &Decorations, member: Option<Type>) -> Outcome {
        let builtin = own.builtin.or_refuse("a block has only built-in members, or none")?;
        let (stage, storage, is_output) = (module.stage, global.storage, global.storage == StorageClass::Output);
        let takes_vertices = !is_output && matches!(stage, TessellationControl | TessellationEvaluation | Geometry);
        let row = variables_for(builtin).find(|it| {
            let goes_that_way = it.output == is_output || takes_vertices && it.block == Some(Block::PerVertex);
            it.stages.contains(stage) && goes_that_way && (member.is_none() || it.block.is_some())
        });
        let Some(row) = row.filter(|_| !self.builtins.contains(&(storage, builtin))) else {
            return refuse(format!("a {stage} shader cannot have this {builtin:?} among its {storage:?} variables"));
        };
        self.builtins.push((storage, builtin));
        let is_arrayed = row.block.is_some() && (takes_vertices || matches!(stage, TessellationControl | Mesh));
        let whole = if is_arrayed { element(module, global)? } else { global.ty };
        let ty = member.unwrap_or(whole);
        let fits = match (row.shape, module.types.as_array(ty)) {
            (Shape::Plain(wanted), _) => ty == wanted,
            (Shape::Array(wanted, count), Some((element, length))) => element == wanted && length.get() == Some(count),
            (Shape::Unsized(wanted), Some((element, _))) => element == wanted,
            _ => false,
        };
        ensure(
            fits && (member.is_none() || module.types.as_array(whole).is_none()),
            "this built-in has the wrong type",
        )?;
        let topology = match builtin {
            BuiltIn::PrimitivePointIndicesEXT => ExecutionMode::OutputPoints,
            BuiltIn::PrimitiveLineIndicesEXT => ExecutionMode::OutputLinesEXT,
            BuiltIn::PrimitiveTriangleIndicesEXT => ExecutionMode::OutputTrianglesEXT,
            _ => {
                let is_per_primitive = (own.flags | global.decorations.flags).contains(Flags::PER_PRIMITIVE);
                let is_right = stage == Fragment || is_per_primitive == (row.block == Some(Block::PerPrimitive));
                return ensure(is_right, "this built-in is for each primitive, or not, against its decoration");
            }
        };
        ensure(module.has_mode(topology), "the indices are of another kind of primitive")?;
        has_mesh_length(module, global.ty, ExecutionMode::OutputPrimitivesEXT)
    }
}

/// What an array holds for each vertex or primitive.
fn element(module: &Module, global: &Global) -> Outcome<Type> {
    let (element, _) = module.types.as_array(global.ty).or_refuse("this variable needs an element for each vertex")?;
    if module.stage == Mesh {
        let is_per_primitive = global.decorations.flags.contains(Flags::PER_PRIMITIVE);
        let count = if is_per_primitive { ExecutionMode::OutputPrimitivesEXT } else { ExecutionMode::OutputVertices };
        has_mesh_length(module, global.ty, count)?;
    }
    Ok(element)
}

fn has_mesh_length(module: &Module, array: Type, count: ExecutionMode) -> Outcome {
    let length = module.types.as_array(array).and_then(|(_, length)| length.get());
    ensure(length == module.mode_operand(count), "a mesh's output has another length than its execution mode")
}
