//! What can be settled only at the end of a source: array sizes, bindings, and who calls whom.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::StorageClass;

use super::Checker;
use super::scope::Binding;
use crate::arena::Arena;
use crate::ir::{Flags, Global, ImageClass, Length, Number, Role, StructId, TypeKind};
use crate::options::Output;
use crate::source::Span;
use crate::tree::{Home, RoutineId, Usage};
use crate::{ResourceClass, SpirvVersion};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Visit {
    Unseen,
    Open,
    Done,
}

impl Checker<'_> {
    pub(super) fn main(&self) -> Option<RoutineId> {
        let Binding::Routine(main) = self.binding(self.names.find("main")?) else { return None };
        Some(main).filter(|&main| self.tree.routines[main].body.is_some())
    }

    /// Returns the functions to lower, the entry point first, if the program is whole. With
    /// [`Output::Functions`] each is an entry point. `end` is that of the last source.
    pub fn finish(mut self, end: Span) -> Option<Vec<RoutineId>> {
        if self.abandoned.is_some() || self.incomplete {
            return None;
        }
        let Some(main) = self.host.as_ref().map_or_else(|| self.main(), |host| host.main) else {
            self.error(end, "there is no `void main()`");
            return None;
        };
        // After an error, what seems to be missing may only be broken.
        if self.reports.error_count() > 0 {
            return None;
        }
        let mut roots = if self.options.output == Output::Functions { self.guest_functions() } else { vec![main] };
        if self.options.keep_dead_functions {
            roots.extend(self.tree.routines.iter().filter(|&(id, it)| id != main && it.body.is_some()).map(|it| it.0));
        }
        if self.options.live_numbers {
            self.lift_numbers();
        }
        self.check_modules();
        let runtime = self.import_runtime();
        let probe = self.import_probe();
        self.check_calls(&[&roots, &runtime, &probe]);
        self.prepare_flip();
        self.finish_modes();
        if self.module.vulkan_memory_model && self.options.spirv() < SpirvVersion::V1_3 {
            self.error(Span::NONE, "this shader uses the Vulkan memory model, which needs SPIR-V 1.3")
                .help("target Vulkan 1.1 or later");
        }
        self.size_arrays();
        self.claim_sized_late();
        self.finish_globals();
        self.assign_bindings();
        self.module.primitive_culling = self.interface.primitive_culling;
        (self.reports.error_count() == 0).then_some(roots)
    }

    /// Finds recursion. In all that the roots reach, imports the bodies that modules have, and finds the calls of
    /// functions without one and of what this stage lacks.
    pub(super) fn check_calls(&mut self, roots: &[&[RoutineId]]) {
        let (mut visits, first_root) = (Arena::default(), self.memory.calls.len());
        self.memory.calls.extend(roots.iter().copied().flatten().map(|&root| (root, Span::NONE)));
        self.memory.calls.append(&mut self.interface.initializer_calls);
        let reached = first_root..self.memory.calls.len();
        self.memory.calls.extend(self.tree.routines.ids().map(|routine| (routine, Span::NONE)));
        let others = reached.end..self.memory.calls.len();
        self.walk_calls(reached, &mut visits, true);
        self.walk_calls(others, &mut visits, false);
    }

    fn walk_calls(&mut self, roots: Range<usize>, visits: &mut Arena<RoutineId, Visit>, needs_bodies: bool) {
        let mut stack = vec![(None, roots)];
        while let Some((caller, calls)) = stack.last_mut() {
            let Some((callee, span)) = calls.next().map(|index| self.memory.calls[index]) else {
                if let Some(caller) = *caller {
                    visits[caller] = Visit::Done;
                }
                stack.pop();
                continue;
            };
            if needs_bodies && self.tree.routines[callee].body.is_none() {
                self.import_body(callee);
            }
            visits.grow(self.tree.routines.len(), Visit::Unseen);
            let routine = self.tree.routines[callee];
            let missing = self.host.as_ref().and_then(|host| host.missing.iter().find(|it| it.0 == callee).copied());
            let fault = match (visits[callee], routine.body) {
                (Visit::Done, _) => continue,
                (Visit::Unseen, Some(body)) => {
                    visits[callee] = Visit::Open;
                    for index in body.restrictions.range().filter(|_| needs_bodies) {
                        self.restrict(self.tree.restrictions[index]);
                    }
                    stack.push((Some(callee), body.calls.range()));
                    continue;
                }
                (Visit::Unseen, None) if !needs_bodies => continue,
                (Visit::Unseen, None) if let Some((import, span)) = missing => {
                    self.report_missing(import, span);
                    continue;
                }
                (Visit::Unseen, None) => "is declared but never defined",
                (Visit::Open, _) => "is called while it runs, and GLSL has no recursion",
            };
            visits[callee] = Visit::Done;
            self.error(span, format!("`{}` {fault}", self.text(routine.name))).related(routine.span, "declared here");
        }
    }

    /// Gives each array without a size the length that its indices need, unless the application sets it.
    pub(super) fn size_arrays(&mut self) {
        for index in 0..self.interface.globals.len() {
            let (global, variable) = self.interface.globals[index];
            self.size_per_vertex(global, variable);
        }
        for id in self.tree.variables.ids() {
            let variable = self.tree.variables[id];
            let is_resource =
                matches!(variable.home, Home::Global(global) if self.module.globals[global].is_resource());
            if matches!(self.module.types.as_array(variable.ty), Some((_, Length::Unsized)))
                && !(is_resource && variable.usage.contains(Usage::INDEXED))
            {
                let ty = self.module.types.with_length(variable.ty, Length::Fixed(variable.indexed_length.max(1)));
                self.set_type(id, ty);
            }
        }
        for id in self.module.types.struct_ids() {
            self.size_members(id);
        }
    }

    fn size_members(&mut self, id: StructId) {
        let types = &mut self.module.types;
        if types[id].members.is_empty() {
            let (name, span) = (types[id].name, types[id].span);
            self.error(span, format!("`{}` is declared but never defined", self.text(name)));
            return;
        }
        if types[id].role == Role::BufferBlock || !types.contents(types[id].ty).unsized_array {
            return;
        }
        for index in 0..types[id].members.len() {
            let mut member = types[id].members[index];
            if let TypeKind::Array { length: Length::Unsized, stride, .. } = types.kind(member.stored) {
                let length = member.indexed_length.max(1);
                member.stored = types.with_length(member.stored, Length::Fixed(length));
                member.size = stride.saturating_mul(length);
                types[id].members[index] = member;
            }
        }
        types.remeasure(id);
    }

    fn finish_globals(&mut self) {
        for id in self.module.globals.ids() {
            let global = &self.module.globals[id];
            let block =
                self.module.types.as_block(global.ty).and_then(|block| self.module.types[block].members.first());
            let placed = |it: &crate::ir::Decorations| it.builtin.is_some() || it.has(Number::Location);
            let is_placed = placed(&global.decorations) || block.is_some_and(|member| placed(&member.decorations));
            if matches!(global.storage, StorageClass::Input | StorageClass::Output) && !is_placed {
                self.assign_location(id);
            }
            let base = self.binding_base(&self.module.globals[id]);
            let decorations = &mut self.module.globals[id].decorations;
            decorations.set(
                Number::Binding,
                decorations.get(Number::Binding).map(|binding| binding.saturating_add(base).min(u32::MAX - 1)),
            );
            decorations.set(
                Number::XfbStride,
                decorations.get(Number::XfbBuffer).map(|it| self.interface.feedback.stride(it)),
            );
        }
    }

    /// Gives each resource a set, and the first free binding from its base on if it has none.
    fn assign_bindings(&mut self) {
        let set_of = |global: &Global| global.decorations.get(Number::Set).unwrap_or(0);
        let mut taken = FxHashSet::default();
        if self.options.auto_bind {
            taken.extend(
                self.module
                    .globals
                    .values()
                    .iter()
                    .filter_map(|it| Some((set_of(it), it.decorations.get(Number::Binding)?))),
            );
        }
        // For each set and base, where the last search ended.
        let mut searched = FxHashMap::default();
        for id in self.module.globals.ids() {
            let global = &self.module.globals[id];
            if !global.is_resource() {
                continue;
            }
            let set = set_of(global);
            let binding = global.decorations.get(Number::Binding).unwrap_or_else(|| {
                let base = self.binding_base(global).min(i32::MAX.cast_unsigned());
                let next = searched.entry((set, base)).or_insert(base);
                while !taken.insert((set, *next)) {
                    *next += 1;
                }
                *next
            });
            let decorations = &mut self.module.globals[id].decorations;
            decorations.set(Number::Set, set);
            decorations.set(Number::Binding, binding);
        }
    }

    fn binding_base(&self, global: &Global) -> u32 {
        let class = match self.module.types.kind(self.module.types.innermost(global.ty)) {
            _ if global.decorations.flags.intersects(Flags::UNDECLARED) => return 0,
            TypeKind::Sampler { .. } => ResourceClass::Sampler,
            TypeKind::Image(image)
                if image.class == ImageClass::Storage && !global.decorations.has(Number::InputAttachmentIndex) =>
            {
                ResourceClass::Image
            }
            TypeKind::Image(image) if image.class != ImageClass::Combined => ResourceClass::Texture,
            TypeKind::Struct(_) if self.is_buffer(global.ty) => ResourceClass::StorageBuffer,
            TypeKind::Struct(_) => ResourceClass::UniformBuffer,
            _ => return 0,
        };
        self.options.binding_bases[class as usize]
    }
}
