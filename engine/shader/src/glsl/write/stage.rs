//! What is said of the whole stage, and of its built-in variables.

use std::collections::BTreeMap;
use std::fmt::Write;

use spirv::{BuiltIn, ExecutionMode, StorageClass};

use super::Writer;
use super::interface::{FEEDBACK, layout, numbers};
use crate::Stage;
use crate::builtins::{Block, Shape};
use crate::check::mode_qualifier;
use crate::extension::Extension;
use crate::ir::{Decorations, Flags, GlobalId, Number, Type};
use crate::report::Reports;
use crate::source::Span;

/// A built-in variable, or member of a block.
struct Used {
    global: GlobalId,
    builtin: BuiltIn,
    /// For one vertex.
    ty: Type,
    decorations: Decorations,
}

impl Writer<'_, '_> {
    pub(super) fn modes(&mut self, reports: &mut Reports) -> String {
        let (stage, mut text, mut lists) = (self.unit.module.stage, String::new(), [Vec::new(), Vec::new()]);
        match stage {
            Stage::Task | Stage::Mesh => self.unit.require(Extension::ExtMeshShader),
            _ if stage >= Stage::RayGeneration => self.unit.require(Extension::ExtRayTracing),
            _ => {}
        }
        if self.unit.module.vulkan_memory_model {
            self.unit.require(Extension::KhrMemoryScopeSemantics);
        }
        for (mode, operand) in self.unit.module.modes.clone() {
            let Some(found) = mode_qualifier(stage, mode) else { continue };
            let qualifier = operand.map_or(found.name.to_owned(), |count| format!("{} = {count}", found.name));
            match mode {
                ExecutionMode::OriginUpperLeft | ExecutionMode::DepthReplacing => {}
                ExecutionMode::Invocations if operand == Some(1) => {}
                ExecutionMode::DepthGreater | ExecutionMode::DepthLess | ExecutionMode::DepthUnchanged => {
                    _ = writeln!(text, "layout({qualifier}) out float gl_FragDepth;")
                }
                _ if !found.is_own => {
                    _ = writeln!(text, "// For the other tessellation stage: layout({qualifier})");
                    reports.warning(
                        Span::NONE,
                        format!("in GLSL, `{qualifier}` must be said in the other tessellation stage"),
                    );
                }
                _ => lists[usize::from(found.is_output)].push(qualifier),
            }
            self.unit.require_any(found.needs);
        }
        for (axis, name) in crate::reflect::workgroup_size(self.unit.module).into_iter().flatten().zip(["x", "y", "z"])
        {
            lists[0].extend((axis.size != 1 || name == "x").then(|| format!("local_size_{name} = {}", axis.size)));
            lists[0].extend(axis.constant_id.map(|id| format!("local_size_{name}_id = {id}")));
        }
        for (list, direction) in lists.iter().zip(["in", "out"]).filter(|(list, _)| !list.is_empty()) {
            _ = writeln!(text, "{}{direction};", layout(list));
        }
        if self.unit.module.primitive_culling {
            self.unit.require(Extension::ExtRayFlagsPrimitiveCulling);
            self.unit.require(if stage >= Stage::RayGeneration {
                Extension::ExtRayTracing
            } else {
                Extension::ExtRayQuery
            });
            text += "layout(primitive_culling);\n";
        }
        text
    }

    fn used_builtins(&self) -> Vec<Used> {
        let (module, mut all) = (&self.unit.module, Vec::new());
        for (id, global) in module.globals.iter() {
            let is_wanted = |used: bool, decorations: &Decorations| used || decorations.has(Number::XfbOffset);
            if let Some(builtin) = global.decorations.builtin.filter(|_| is_wanted(global.used, &global.decorations)) {
                let ty = if self.is_builtin_for_each_vertex(id) { module.types.part(global.ty, 0) } else { global.ty };
                all.push(Used { global: id, builtin, ty, decorations: global.decorations });
            }
            let members = module.types.as_block(global.ty).into_iter().flat_map(|block| &module.types[block].members);
            for member in members.filter(|it| is_wanted(it.used && global.used, &it.decorations)) {
                let mut decorations = member.decorations;
                FEEDBACK
                    .iter()
                    .for_each(|it| decorations.set(it.0, global.decorations.get(it.0).or(decorations.get(it.0))));
                all.extend(decorations.builtin.map(|builtin| Used {
                    global: id,
                    builtin,
                    ty: member.stored,
                    decorations,
                }));
            }
        }
        all
    }

    /// Declares again those that have more to them than GLSL assumes.
    pub(super) fn builtins(&mut self, text: &mut String) {
        let mut blocks = BTreeMap::<(bool, bool), Vec<Used>>::new();
        for used in self.used_builtins() {
            let (variable, storage) =
                (self.builtin_variable(used.builtin, used.global), self.unit.module.globals[used.global].storage);
            match variable.block {
                Some(block) => blocks
                    .entry((storage == StorageClass::Output, block == Block::PerPrimitive))
                    .or_default()
                    .push(used),
                None if matches!(used.builtin, BuiltIn::ClipDistance | BuiltIn::CullDistance) => {
                    _ = writeln!(text, "in {};", self.declarator(used.ty, variable.name))
                }
                None if variable.output && used.decorations.flags.contains(Flags::INVARIANT) => {
                    _ = writeln!(text, "invariant {};", variable.name)
                }
                None => {}
            }
        }
        for ((is_output, _), mut members) in blocks.into_iter().filter(|((_, per_primitive), _)| !per_primitive) {
            let is_special = |it: &Used| {
                let has_size = !matches!(self.builtin_variable(it.builtin, it.global).shape, Shape::Plain(_));
                has_size || it.decorations.has(Number::XfbOffset) || it.decorations.flags.contains(Flags::INVARIANT)
            };
            if members.iter().any(is_special) {
                members.sort_by_key(|it| it.builtin as u32);
                self.vertex_block(&members, is_output, text);
            }
        }
    }

    fn vertex_block(&mut self, members: &[Used], is_output: bool, text: &mut String) {
        let captured = members.iter().find(|it| it.decorations.has(Number::XfbOffset));
        let own =
            layout(&captured.map(|it| numbers(&it.decorations, &FEEDBACK).collect::<Vec<_>>()).unwrap_or_default());
        let (storage, direction) = if is_output { (StorageClass::Output, "out") } else { (StorageClass::Input, "in") };
        let name = if self.unit.module.stage == Stage::Mesh { "gl_MeshPerVertexEXT" } else { "gl_PerVertex" };
        // glslang takes no stride from this block.
        if let Some(Used { decorations, .. }) = captured {
            _ = write!(text, "\n{}out;", layout(&numbers(decorations, &FEEDBACK[..2]).collect::<Vec<_>>()));
        }
        _ = writeln!(text, "\n{own}{direction} {name} {{");
        for Used { global, builtin, ty, decorations } in members {
            let offset = layout(&numbers(decorations, &[(Number::XfbOffset, "xfb_offset")]).collect::<Vec<_>>());
            let qualifiers =
                self.qualifiers(decorations.flags & if is_output { Flags::INVARIANT } else { Flags::empty() });
            _ = writeln!(
                text,
                "    {offset}{qualifiers}{};",
                self.declarator(*ty, self.builtin_variable(*builtin, *global).name)
            );
        }
        _ = writeln!(
            text,
            "}}{};\n",
            self.vertex_array(Block::PerVertex, storage).map(|it| format!(" {it}[]")).unwrap_or_default()
        );
    }
}
