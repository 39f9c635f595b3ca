//! Global variables and blocks.

use std::fmt::Write;

use rustc_hash::FxHashMap;
use spirv::{ImageFormat, StorageClass};

use super::Writer;
use crate::Stage;
use crate::check::format_name;
use crate::extension::Extension;
use crate::glsl::Outcome;
use crate::glsl::build::payload_location;
use crate::ir::{Decorations, Flags, Global, GlobalId, ImageClass, Length, Number, Role, StructId};
use crate::names::Symbol;
use crate::reflect::Dimension;

const PLACES: [(Number, &str); 4] = [
    (Number::Location, "location"),
    (Number::Component, "component"),
    (Number::Index, "index"),
    (Number::XfbOffset, "xfb_offset"),
];
const BINDINGS: [(Number, &str); 3] =
    [(Number::InputAttachmentIndex, "input_attachment_index"), (Number::Set, "set"), (Number::Binding, "binding")];
pub(super) const FEEDBACK: [(Number, &str); 3] =
    [(Number::XfbBuffer, "xfb_buffer"), (Number::XfbStride, "xfb_stride"), (Number::Stream, "stream")];

const QUALIFIERS: [(Flags, &str, Option<Extension>); 19] = [
    (Flags::INVARIANT, "invariant", None),
    (Flags::FLAT, "flat", None),
    (Flags::NOPERSPECTIVE, "noperspective", None),
    (Flags::CENTROID, "centroid", None),
    (Flags::SAMPLE, "sample", None),
    (Flags::PATCH, "patch", None),
    (Flags::PER_PRIMITIVE, "perprimitiveEXT", Some(Extension::ExtMeshShader)),
    (Flags::PER_VERTEX, "pervertexEXT", Some(Extension::ExtFragmentShaderBarycentric)),
    (Flags::COHERENT, "coherent", None),
    (Flags::QUEUE_FAMILY_COHERENT, "queuefamilycoherent", Some(Extension::KhrMemoryScopeSemantics)),
    (Flags::DEVICE_COHERENT, "devicecoherent", Some(Extension::KhrMemoryScopeSemantics)),
    (Flags::WORKGROUP_COHERENT, "workgroupcoherent", Some(Extension::KhrMemoryScopeSemantics)),
    (Flags::SUBGROUP_COHERENT, "subgroupcoherent", Some(Extension::KhrMemoryScopeSemantics)),
    (Flags::SHADER_CALL_COHERENT, "shadercallcoherent", Some(Extension::KhrMemoryScopeSemantics)),
    (Flags::NONPRIVATE, "nonprivate", Some(Extension::KhrMemoryScopeSemantics)),
    (Flags::VOLATILE, "volatile", None),
    (Flags::RESTRICT, "restrict", None),
    (Flags::READONLY, "readonly", None),
    (Flags::WRITEONLY, "writeonly", None),
];

/// The others can stand only on its members.
const ON_BLOCK: Flags = Flags::MEMORY.union(Flags::PATCH).union(Flags::PER_PRIMITIVE).union(Flags::PER_VERTEX);

pub(super) fn numbers<'a>(decorations: &'a Decorations, wanted: &'a [(Number, &str)]) -> impl Iterator<Item = String> {
    let said = |&(number, name): &(Number, &str)| {
        decorations
            .get(number)
            .filter(|&it| it != 0 || number != Number::Stream)
            .map(|value| format!("{name} = {value}"))
    };
    wanted.iter().filter_map(said)
}

pub(super) fn layout(qualifiers: &[String]) -> String {
    if qualifiers.is_empty() { String::new() } else { format!("layout({}) ", qualifiers.join(", ")) }
}

impl Writer<'_, '_> {
    /// Each with a space behind it.
    pub(super) fn qualifiers(&mut self, mut flags: Flags) -> String {
        let mut text = String::new();
        for (flag, name, needs) in QUALIFIERS {
            if flags.contains(flag) {
                needs.into_iter().for_each(|extension| self.unit.require(extension));
                _ = write!(text, "{name} ");
                // Only the widest of these is said.
                flags -=
                    if flag.intersects(Flags::ANY_COHERENT) { Flags::ANY_COHERENT | Flags::NONPRIVATE } else { flag };
            }
        }
        text
    }

    pub(super) fn interface(&mut self) -> Outcome<String> {
        let (module, mut users) = (&self.unit.module, FxHashMap::<StructId, u32>::default());
        let block_of = |global: &Global| module.types.as_block(global.ty);
        module.globals.values().iter().filter_map(block_of).for_each(|block| *users.entry(block).or_default() += 1);
        let is_written = |global: &Global| {
            let has_builtins = block_of(global)
                .is_some_and(|it| module.types[it].members.iter().any(|it| it.decorations.builtin.is_some()));
            let is_optional =
                global.storage == StorageClass::Private || global.decorations.flags.intersects(Flags::UNDECLARED);
            global.decorations.builtin.is_none() && !has_builtins && (global.used || !is_optional)
        };
        let mut globals: Vec<_> =
            module.globals.iter().filter(|it| is_written(it.1)).map(|(id, global)| (id, global.clone())).collect();
        let group = |global: &Global| match global.storage {
            StorageClass::Input => 0,
            StorageClass::Output => 1,
            _ if global.is_resource() => 2,
            StorageClass::PushConstant => 3,
            _ => 4,
        };
        globals.sort_by_key(|(_, it)| {
            (group(it), [Number::Location, Number::Set, Number::Binding].map(|number| it.decorations.get(number)))
        });
        let (mut text, mut previous) = (String::new(), None);
        self.builtins(&mut text);
        for (id, global) in &globals {
            text += if previous.replace(group(global)).is_some_and(|it| it != group(global)) { "\n" } else { "" };
            match self.unit.module.types.as_block(global.ty).filter(|_| global.storage != StorageClass::Private) {
                Some(block) => self.block(*id, global, block, users[&block] == 1, &mut text)?,
                None => self.variable(*id, global, &mut text)?,
            }
        }
        Ok(text.trim_start().to_owned())
    }

    /// The layout qualifiers, the flags that apply, the keyword, and a name for one that has none.
    fn storage(&mut self, id: GlobalId, global: &Global) -> (Vec<String>, Flags, &'static str, String) {
        use StorageClass::*;
        let (module, decorations) = (&self.unit.module, &global.decorations);
        let is_buffer = module.types.as_block(global.ty).is_some_and(|it| module.types[it].role == Role::BufferBlock);
        let located = vec![format!("location = {}", payload_location(module, id))];
        let numbered = |stem: &str, number| {
            format!("{stem}{}", decorations.get(number).map(|it| it.to_string()).unwrap_or_default())
        };
        let plain = |layout: Vec<String>, keyword, name: &str| (layout, Flags::empty(), keyword, name.to_owned());
        match global.storage {
            Input | Output => {
                let is_input = global.storage == Input;
                let allowed = match (module.stage, is_input) {
                    (Stage::Vertex, true) => Flags::empty(),
                    (Stage::Fragment, false) => Flags::INVARIANT,
                    (_, true) => Flags::INTERFACE - Flags::INVARIANT,
                    _ => Flags::INTERFACE,
                };
                let keyword = if is_input { "in" } else { "out" };
                let layout = numbers(decorations, &PLACES)
                    .chain(numbers(decorations, &FEEDBACK).filter(|_| !is_input))
                    .collect();
                (layout, allowed, keyword, format!("{keyword}put{}", decorations.get(Number::Location).unwrap_or(0)))
            }
            Uniform | StorageBuffer | UniformConstant => {
                let (keyword, stem) = if is_buffer {
                    ("buffer", "buffer")
                } else {
                    ("uniform", if global.storage == Uniform { "uniforms" } else { "tex" })
                };
                let is_image = module
                    .types
                    .as_image(module.types.innermost(global.ty))
                    .is_some_and(|it| it.class == ImageClass::Storage);
                let allowed = if is_buffer || is_image { Flags::MEMORY } else { Flags::empty() };
                (numbers(decorations, &BINDINGS).collect(), allowed, keyword, numbered(stem, Number::Binding))
            }
            PushConstant => plain(vec!["push_constant".into()], "uniform", "constants"),
            ShaderRecordBufferKHR => plain(vec!["shaderRecordEXT".into()], "buffer", "record"),
            Workgroup => plain(Vec::new(), "shared", "common_data"),
            TaskPayloadWorkgroupEXT => plain(Vec::new(), "taskPayloadSharedEXT", "payload"),
            RayPayloadKHR => plain(located, "rayPayloadEXT", "payload"),
            IncomingRayPayloadKHR => plain(located, "rayPayloadInEXT", "payload"),
            CallableDataKHR => plain(located, "callableDataEXT", "data"),
            IncomingCallableDataKHR => plain(located, "callableDataInEXT", "data"),
            HitAttributeKHR => plain(Vec::new(), "hitAttributeEXT", "attributes"),
            _ => plain(Vec::new(), "", "global"),
        }
    }

    /// The sizes behind a name. GLSL wants an array of vertices to have the size that the stage gives it.
    fn global_sizes(&mut self, global: &Global) -> String {
        let (types, stage) = (&self.unit.module.types, self.unit.module.stage);
        match types.as_array(global.ty) {
            Some((element, _)) if global.is_per_vertex(stage) => format!("[]{}", self.sizes(element)),
            array => {
                if matches!(array, Some((_, Length::Unsized))) {
                    self.unit.require(Extension::ExtNonuniformQualifier);
                }
                self.sizes(global.ty)
            }
        }
    }

    fn variable(&mut self, id: GlobalId, global: &Global, text: &mut String) -> Outcome {
        let (mut qualifiers, allowed, mut keyword, usual) = self.storage(id, global);
        let (element, flags) = (self.unit.module.types.innermost(global.ty), global.decorations.flags);
        if matches!(global.storage, StorageClass::Input | StorageClass::Output)
            && !global.decorations.has(Number::Location)
        {
            return Err("an input or an output that is not a block, and has no location of its own".into());
        }
        if let Some(image) = self.unit.module.types.as_image(element).filter(|it| it.class == ImageClass::Storage) {
            qualifiers.extend(format_name(image.format).map(str::to_owned));
            if image.format == ImageFormat::Unknown
                && image.dimension != Dimension::Subpass
                && !flags.contains(Flags::WRITEONLY)
            {
                self.unit.require(Extension::ExtShaderImageLoadFormatted);
            }
        }
        let value = global.initializer.filter(|_| global.storage != StorageClass::Output).map(|constant| match global
            .storage
        {
            StorageClass::Workgroup => {
                self.unit.require(Extension::ExtNullInitializer);
                "{}".into()
            }
            _ => self.initializer(constant),
        });
        if global.storage == StorageClass::Private
            && flags.contains(Flags::READONLY)
            && value.as_ref().is_some_and(|it| it != "{}")
        {
            keyword = "const";
        }
        let (ty, sizes) = (self.type_name(element), self.global_sizes(global));
        let name = self
            .namer
            .take_global(self.unit.names.text(global.name), if keyword == "const" { "TABLE" } else { &usual });
        let start = format!("{}{}{keyword} {ty}", layout(&qualifiers), self.qualifiers(flags & allowed));
        _ = writeln!(
            text,
            "{} {name}{sizes}{};",
            start.trim_start(),
            value.map(|it| format!(" = {it}")).unwrap_or_default()
        );
        self.globals.insert(id, name);
        Ok(())
    }

    fn block(
        &mut self,
        id: GlobalId,
        global: &Global,
        block: StructId,
        is_only_user: bool,
        text: &mut String,
    ) -> Outcome {
        let (mut qualifiers, allowed, keyword, usual) = self.storage(id, global);
        let own = self.unit.module.types[block].clone();
        let has_names =
            own.members.iter().all(|member| member.name != Symbol::EMPTY) && !self.members.contains_key(&block);
        let is_anonymous = global.name == Symbol::EMPTY && own.ty == global.ty && is_only_user && has_names;
        let (shared, lines) = self.block_members(block, is_anonymous, allowed, global.storage, &mut qualifiers)?;
        let instance = if is_anonymous {
            String::new()
        } else {
            self.namer.take_global(self.unit.names.text(global.name), &usual)
        };
        let name = self.namer.take_global(self.unit.names.text(own.name), &(usual[..1].to_uppercase() + &usual[1..]));
        let start = format!(
            "{}{}{keyword}",
            layout(&qualifiers),
            self.qualifiers(shared | global.decorations.flags & allowed & ON_BLOCK)
        );
        let declarator = if is_anonymous { String::new() } else { format!(" {instance}{}", self.global_sizes(global)) };
        _ = writeln!(text, "\n{start} {name} {{\n{lines}}}{declarator};\n");
        self.globals.insert(id, instance);
        Ok(())
    }

    /// Adds the packing to the block's `qualifiers`. Returns the flags that all members have, and their lines.
    fn block_members(
        &mut self,
        block: StructId,
        is_anonymous: bool,
        allowed: Flags,
        storage: StorageClass,
        qualifiers: &mut Vec<String>,
    ) -> Outcome<(Flags, String)> {
        let (members, mut lines) = (self.unit.module.types[block].members.clone(), String::new());
        let layouts = match storage {
            StorageClass::Input | StorageClass::Output => {
                members.iter().map(|it| numbers(&it.decorations, &PLACES).collect()).collect()
            }
            _ => self.packing(block, storage).map(|(packing, layouts)| (qualifiers.push(packing.into()), layouts).1)?,
        };
        let shared = members.iter().fold(allowed & ON_BLOCK, |shared, member| shared & member.decorations.flags);
        for ((member, name), own) in members.iter().zip(self.name_members(block, is_anonymous).to_vec()).zip(layouts) {
            let flags = self.qualifiers(member.decorations.flags & (allowed - shared));
            _ = writeln!(lines, "    {}{flags}{};", layout(&own), self.declarator(member.stored, &name));
        }
        if members.is_empty() {
            return Err("a block that has no members".into());
        }
        Ok((shared, lines))
    }

    pub(super) fn define_references(&mut self) -> Outcome {
        while let Some(block) = self.undefined.pop() {
            let alignment = self.unit.module.types[block].alignment;
            let mut qualifiers = vec!["buffer_reference".into(), format!("buffer_reference_align = {alignment}")];
            let (shared, lines) =
                self.block_members(block, false, Flags::MEMORY, StorageClass::PhysicalStorageBuffer, &mut qualifiers)?;
            let start = format!("{}{}", layout(&qualifiers), self.qualifiers(shared));
            _ = writeln!(self.preamble, "\n{start}buffer {} {{\n{lines}}};\n", self.references[&block]);
        }
        Ok(())
    }
}
