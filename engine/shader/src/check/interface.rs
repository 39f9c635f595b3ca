//! Stage inputs and outputs: their types, locations and transform feedback.

use rustc_hash::FxHashMap;
use spirv::StorageClass;

use super::{Checker, Declarator, Storage};
use crate::Stage;
use crate::feedback::captured_size;
use crate::ir::interface::{Claim, type_fault};
use crate::ir::layout::{Packing, round_up};
use crate::ir::{Decorations, Flags, Global, GlobalId, Length, Number, StructId, Type};
use crate::names::Symbol;
use crate::source::Span;
use crate::tree::{RoutineId, VariableId};

/// What the declarations so far have settled or taken.
#[derive(Default)]
pub(super) struct Interface {
    pub globals: Vec<(GlobalId, VariableId)>,
    /// The instance names of the built-in blocks that exist.
    pub builtin_blocks: Vec<&'static str>,
    pub constant_ids: FxHashMap<u32, Span>,
    /// Where each block was declared. Inputs, outputs, uniforms and buffers each have their own names.
    pub block_names: FxHashMap<(Symbol, Option<Storage>), Span>,
    /// The variables that have a location, but no size until the end of the source.
    pub unsized_claims: Vec<Span>,
    /// The packing, and whether matrices are row-major, for uniform and for buffer blocks.
    pub block_defaults: [(Option<Packing>, bool); 2],
    pub initializer_calls: Vec<(RoutineId, Span)>,
    pub invariant_all: bool,
    pub storage_buffer_class: bool,
    pub any_precise: bool,
    pub primitive_culling: bool,
    pub stream: Option<u32>,
    pub feedback: Feedback,
    locations: Vec<(Claim, Span)>,
}

#[derive(Default)]
pub(super) struct Feedback {
    pub used: bool,
    pub default_buffer: u32,
    strides: [Option<u32>; 4],
    /// Buffer, bytes, and whether they hold 64-bit values.
    captured: Vec<(u32, std::ops::Range<u32>, bool)>,
}

impl Feedback {
    pub fn stride(&self, buffer: u32) -> u32 {
        let captured = self.captured.iter().filter(|range| range.0 == buffer);
        let alignment = if captured.clone().any(|range| range.2) { 8 } else { 4 };
        self.strides[buffer as usize]
            .unwrap_or_else(|| round_up(captured.map(|range| range.1.end).max().unwrap_or(0), alignment))
    }
}

impl Checker<'_> {
    /// The type for one vertex, after checking that the variable is an array where the stage needs one.
    fn without_vertex_array(
        &mut self,
        storage: StorageClass,
        declarator: Declarator,
        decorations: &Decorations,
    ) -> Type {
        let Declarator { name, span, ty } = declarator;
        let global = Global { name, ty, storage, decorations: *decorations, initializer: None, span, used: false };
        match self.module.types.as_array(ty) {
            _ if !global.is_per_vertex(self.stage) => ty,
            Some((element, _)) => element,
            None => {
                self.error(span, format!("`{}` must be an array, with an element for each vertex", self.text(name)));
                ty
            }
        }
    }

    fn check_stage_type(&mut self, storage: StorageClass, ty: Type, flags: Flags, span: Span) {
        if let Some(message) = type_fault(&self.module.types, self.stage, storage, ty, flags) {
            self.error(span, message);
        }
    }

    pub(super) fn stage_variable(
        &mut self,
        storage: StorageClass,
        declarator: Declarator,
        decorations: &mut Decorations,
    ) {
        let ty = self.without_vertex_array(storage, declarator, decorations);
        self.check_stage_type(storage, ty, decorations.flags, declarator.span);
        if decorations.has(Number::Location) {
            self.claim_when_sized(storage, ty, decorations, declarator.span);
        } else {
            self.missing_location(declarator);
        }
        if storage == StorageClass::Output {
            let buffer = self.feedback_buffer(decorations, declarator.span);
            if let Some(offset) = decorations.get(Number::XfbOffset) {
                self.capture(buffer, offset, ty, declarator.span);
                decorations.set(Number::XfbBuffer, buffer);
            }
        }
    }

    fn missing_location(&mut self, declarator: Declarator) {
        if !self.options.auto_locations {
            self.error(declarator.span, format!("`{}` needs a location", self.text(declarator.name)))
                .help("add `layout(location = ...)`");
        }
    }

    pub(super) fn stage_block(
        &mut self,
        storage: StorageClass,
        id: StructId,
        instance: Declarator,
        decorations: &mut Decorations,
    ) {
        let ty = self.without_vertex_array(storage, instance, decorations);
        let is_input = storage == StorageClass::Input;
        if self.stage == if is_input { Stage::Vertex } else { Stage::Fragment } {
            self.error(instance.span, "vertex inputs and fragment outputs cannot be blocks");
            return;
        }
        let mut members = std::mem::take(&mut self.module.types[id].members);
        for member in &members {
            self.check_stage_type(storage, member.ty, member.decorations.flags, member.span);
        }
        // Once a member has a location, SPIR-V wants one on each of them and none on the block.
        let by_member = members.iter().any(|member| member.decorations.has(Number::Location));
        let mut next = decorations.get(Number::Location);
        for member in members.iter_mut().filter(|_| by_member) {
            let Some(location) = member.decorations.get(Number::Location).or(next) else {
                self.error(member.span, "this member needs a location, as the block has none");
                break;
            };
            member.decorations.set(Number::Location, location);
            self.claim(storage, member.ty, &member.decorations, member.span);
            next = Some(location.saturating_add(self.module.types.locations(member.ty)));
        }
        self.module.types[id].members = members;
        if by_member {
            decorations.take(Number::Location);
            if ty != self.module.types[id].ty {
                self.error(instance.span, "the members of an array of blocks cannot have their own locations");
            }
        } else if decorations.has(Number::Location) {
            self.claim_when_sized(storage, ty, decorations, instance.span);
        } else {
            self.missing_location(instance);
        }
        if !is_input {
            self.capture_block(id, decorations, instance.span);
        }
    }

    fn claim_when_sized(&mut self, storage: StorageClass, ty: Type, decorations: &Decorations, span: Span) {
        if self.module.types.contents(ty).unsized_array {
            self.interface.unsized_claims.push(span);
        } else {
            self.claim(storage, ty, decorations, span);
        }
    }

    /// The claims that waited for the sizes of arrays.
    pub(super) fn claim_sized_late(&mut self) {
        for span in std::mem::take(&mut self.interface.unsized_claims) {
            if let Some(global) = self.module.globals.values().iter().find(|global| global.span == span).cloned() {
                self.claim(global.storage, self.type_per_vertex(&global), &global.decorations, span);
            }
        }
    }

    fn type_per_vertex(&self, global: &Global) -> Type {
        self.module
            .types
            .as_array(global.ty)
            .filter(|_| global.is_per_vertex(self.stage))
            .map_or(global.ty, |array| array.0)
    }

    fn claim(&mut self, storage: StorageClass, ty: Type, decorations: &Decorations, span: Span) {
        let Some(claim) = Claim::new(&self.module.types, storage, ty, decorations) else {
            let component = decorations.get(Number::Component).unwrap_or(0);
            self.error(span, format!("`{}` does not fit at component {component}", self.type_name(ty)));
            return;
        };
        let clash = self.interface.locations.iter().find_map(|(other, earlier)| {
            let location = other.meets(&claim)?;
            match other.overlaps(&claim) {
                true => Some((location, "is used twice", *earlier)),
                false if other.kind == claim.kind => None,
                false => Some((location, "is shared by variables of different types or interpolation", *earlier)),
            }
        });
        if let Some((location, fault, earlier)) = clash {
            self.error(span, format!("location {location} {fault}")).related(earlier, "first here");
        }
        self.interface.locations.push((claim, span));
    }

    /// Gives the variable the first locations that are free.
    pub(super) fn assign_location(&mut self, id: GlobalId) {
        let global = self.module.globals[id].clone();
        let ty = self.type_per_vertex(&global);
        let (count, mut first) = (self.module.types.locations(ty), 0u32);
        let claims = || self.interface.locations.iter().map(|it| &it.0).filter(|claim| claim.storage == global.storage);
        while let Some(clash) =
            claims().find(|it| it.locations.start < first.saturating_add(count) && first < it.locations.end)
        {
            first = clash.locations.end;
        }
        let mut decorations = global.decorations;
        decorations.set(Number::Location, first);
        self.claim(global.storage, ty, &decorations, global.span);
        self.module.globals[id].decorations = decorations;
    }

    /// Shared memory, ray payloads and the other storage that needs no descriptor.
    pub(super) fn payload(&mut self, storage: StorageClass, span: Span, decorations: &Decorations) {
        use StorageClass::*;
        let family = |storage| match storage {
            IncomingRayPayloadKHR => RayPayloadKHR,
            IncomingCallableDataKHR => CallableDataKHR,
            other => other,
        };
        let is_single = !matches!(storage, Workgroup | Private | RayPayloadKHR | CallableDataKHR);
        let location = decorations.get(Number::Location);
        if !is_single && location.is_none() {
            return;
        }
        let clash = self.module.globals.values().iter().find(|other| {
            is_single && other.storage == storage
                || location.is_some()
                    && family(other.storage) == family(storage)
                    && other.decorations.get(Number::Location) == location
        });
        if let Some((same, earlier)) = clash.map(|other| (is_single && other.storage == storage, other.span)) {
            let message = match location {
                Some(location) if !same => format!("location {location} is used twice"),
                _ => "a shader can have only one variable of this kind".into(),
            };
            self.error(span, message).related(earlier, "first here");
        }
    }

    /// The buffer that an output's qualifiers mean; takes note of its stride and stream.
    pub(super) fn feedback_buffer(&mut self, decorations: &mut Decorations, span: Span) -> u32 {
        let feedback = &mut self.interface.feedback;
        feedback.used |=
            [Number::XfbBuffer, Number::XfbOffset, Number::XfbStride].iter().any(|&it| decorations.has(it));
        let buffer = decorations.get(Number::XfbBuffer).unwrap_or(feedback.default_buffer);
        if let Some(stride) = decorations.take(Number::XfbStride)
            && feedback.strides[buffer as usize].replace(stride).is_some_and(|earlier| earlier != stride)
        {
            self.error(span, format!("buffer {buffer} already has another `xfb_stride`"));
        }
        if !decorations.has(Number::Stream) {
            decorations.set(Number::Stream, self.interface.stream);
        }
        buffer
    }

    pub(super) fn capture_block(&mut self, id: StructId, decorations: &mut Decorations, span: Span) {
        let buffer = self.feedback_buffer(decorations, span);
        let mut next = decorations.take(Number::XfbOffset);
        for index in 0..self.module.types[id].members.len() {
            let mut member = self.module.types[id].members[index];
            if member.decorations.take(Number::XfbBuffer).is_some_and(|own| own != buffer) {
                self.error(member.span, "a member cannot change the block's `xfb_buffer`");
            }
            if member.decorations.has(Number::XfbStride) {
                let mut stride = member.decorations;
                stride.set(Number::XfbBuffer, buffer);
                self.feedback_buffer(&mut stride, member.span);
            }
            let alignment = captured_size(&self.module.types, member.ty).1;
            if let Some(offset) =
                member.decorations.get(Number::XfbOffset).or(next.map(|next| round_up(next, alignment)))
            {
                let end = self.capture(buffer, offset, member.ty, member.span);
                next = next.and(Some(end));
                member.decorations.set(Number::XfbOffset, offset);
                decorations.set(Number::XfbBuffer, buffer);
            }
            member.decorations.take(Number::XfbStride);
            member.decorations.take(Number::Stream);
            self.module.types[id].members[index] = member;
        }
    }

    /// Returns where the captured bytes end.
    fn capture(&mut self, buffer: u32, offset: u32, ty: Type, span: Span) -> u32 {
        let (size, alignment) = captured_size(&self.module.types, ty);
        let (end, feedback) = (offset.saturating_add(size), &mut self.interface.feedback);
        let overlaps =
            feedback.captured.iter().any(|other| other.0 == buffer && other.1.start < end && offset < other.1.end);
        let too_long = feedback.strides[buffer as usize].is_some_and(|stride| end > stride);
        feedback.used = true;
        feedback.captured.push((buffer, offset..end, alignment == 8));
        if self.module.types.contents(ty).unsized_array {
            self.error(span, "an array that transform feedback captures needs a size");
        } else if overlaps || too_long {
            self.error(span, format!("`xfb_offset = {offset}` overlaps another output or passes the stride"));
        } else if !offset.is_multiple_of(alignment) {
            self.error(span, format!("`xfb_offset` must be a multiple of {alignment}"));
        }
        end
    }

    /// Gives an array with an element per vertex the length that the layout implies, once that is known.
    pub(super) fn size_per_vertex(&mut self, global: GlobalId, variable: VariableId) {
        let global = &self.module.globals[global];
        let Some((element, length)) =
            self.module.types.as_array(global.ty).filter(|_| global.is_per_vertex(self.stage))
        else {
            return;
        };
        let Some(count) = self.vertex_count(global) else { return };
        let is_patch_input = global.storage == StorageClass::Input
            && matches!(self.stage, Stage::TessellationControl | Stage::TessellationEvaluation);
        let needed = length.get().unwrap_or(self.tree.variables[variable].indexed_length);
        let may_be_shorter = length == Length::Unsized || is_patch_input || self.stage == Stage::Fragment;
        if needed > count || needed < count && !may_be_shorter {
            let (name, span) = (self.text(global.name), global.span);
            self.error(span, format!("`{name}` has or uses {needed} elements, but the layout gives it {count}"));
        } else if length == Length::Unsized {
            let ty = self.module.types.array(element, Length::Fixed(count));
            self.set_type(variable, ty);
        }
    }
}
