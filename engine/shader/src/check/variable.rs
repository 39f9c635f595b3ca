//! Declarations of variables.

use spirv::StorageClass;

use super::scope::Binding;
use super::suggest::Wanted;
use super::{Checker, Declarator, Qualifiers, Storage};
use crate::Stage;
use crate::extension::{Extension, Extensions};
use crate::ir::{
    Constant, ConstantKind, Decorations, Flags, Global, ImageClass, ImageType, Length, Number, Type, TypeKind,
};
use crate::names::Symbol;
use crate::reflect::Scalar;
use crate::reflect::{Dimension, Precision};
use crate::source::Span;
use crate::stage::Stages;
use crate::tree::{Home, NodeId, StatementKind, Traits, Usage, Variable, VariableId};

impl Checker<'_> {
    /// Returns the statement that a local declaration amounts to.
    pub fn variable(
        &mut self,
        qualifiers: &Qualifiers,
        mut declarator: Declarator,
        initializer: Option<NodeId>,
    ) -> Option<StatementKind> {
        let Declarator { name, span, ty } = declarator;
        self.at = span;
        if self.names.text(name).starts_with("gl_") {
            self.redeclare_builtin(qualifiers, declarator);
            return None;
        }
        if ty == Type::VOID {
            self.error(span, "a variable cannot be `void`");
            declarator.ty = Type::ERROR;
        }
        let initializer = initializer.map(|value| self.initial_value(&mut declarator, value));
        if qualifiers.storage.is_some() && self.memory.scopes.is_global() {
            self.interface_variable(qualifiers, declarator, initializer);
            return None;
        }
        self.check_plain_variable(qualifiers, &mut declarator, initializer);
        let (flags, precision) = (qualifiers.decorations.flags, self.precision_of(qualifiers, declarator.ty, span));
        let constant = initializer.and_then(|value| self.as_constant(value));
        let (variable, statement) = match constant {
            Some(constant) if flags.contains(Flags::CONST) => {
                let constant = self.specializable(qualifiers, declarator, constant);
                (self.add_variable(declarator, Home::Constant(constant), flags, precision), None)
            }
            _ if self.memory.scopes.is_global() || self.module.types.contents(declarator.ty).opaque => {
                if self.redeclares_unsized(declarator) {
                    return None;
                }
                let mut decorations = qualifiers.decorations;
                decorations.precision = precision;
                (self.private_global(declarator, decorations, initializer), None)
            }
            _ if initializer.is_none() && self.redeclares_unsized(declarator) => return None,
            _ => {
                self.note_precise(flags);
                let variable = self.add_variable(declarator, Home::Local, flags, precision);
                // A later `case` can see it, and an array without a size has no value to start from.
                if self.switch_body().is_some() || self.module.types.contents(declarator.ty).unsized_array {
                    self.tree.variables[variable].usage |= Usage::IN_MEMORY;
                }
                (variable, Some(StatementKind::Declare(variable, initializer)))
            }
        };
        self.declare(name, span, Binding::Variable(variable));
        statement
    }

    /// Converts an initialiser to the declared type, which takes from it the sizes that it left out.
    pub(super) fn initial_value(&mut self, declarator: &mut Declarator, value: NodeId) -> NodeId {
        let Declarator { name, ty, .. } = *declarator;
        let is_unknown = self.ty(value) == Type::ERROR && self.module.types.contents(ty).unsized_array;
        declarator.ty = if is_unknown { Type::ERROR } else { self.sized_like(ty, self.ty(value)) };
        self.coerce(value, declarator.ty, |checker| format!("initialising `{}`", checker.text(name)))
    }

    fn check_plain_variable(
        &mut self,
        qualifiers: &Qualifiers,
        declarator: &mut Declarator,
        initializer: Option<NodeId>,
    ) {
        let (decorations, types) = (&qualifiers.decorations, &self.module.types);
        let (is_const, is_global) = (decorations.flags.contains(Flags::CONST), self.memory.scopes.is_global());
        let is_specialization = is_const && is_global && decorations.has(Number::ConstantId);
        let contents = types.contents(declarator.ty);
        let varies = |value: NodeId| self.tree.nodes[value].traits.contains(Traits::VARIES);
        let message = match initializer {
            _ if declarator.ty == Type::ERROR || initializer.is_some_and(|value| self.ty(value) == Type::ERROR) => {
                if is_const {
                    declarator.ty = Type::ERROR;
                }
                return;
            }
            _ if qualifiers.storage.is_some() => "a variable in a function takes no storage qualifier",
            _ if qualifiers.has_layout() && !is_specialization => {
                "a layout qualifier needs `in`, `out`, `uniform` or `buffer`"
            }
            _ if decorations.flags.intersects(Flags::INTERFACE) => {
                "only inputs and outputs take interpolation qualifiers"
            }
            _ if decorations.flags.intersects(Flags::MEMORY) && !contents.reference => {
                "only images and buffers take memory qualifiers"
            }
            _ if contents.opaque && (types.innermost(declarator.ty) != Type::RAY_QUERY || initializer.is_some()) => {
                "a sampler, image or other opaque variable must be a `uniform` or a parameter"
            }
            _ if is_const && contents.reference => "a buffer reference cannot be `const`",
            _ if types.as_array(declarator.ty).is_some_and(|array| types.contents(array.0).unsized_array) => {
                "only the first size of an array can be left out"
            }
            None if is_const => "a constant needs an initialiser",
            Some(value) if is_specialization && self.as_constant(value).is_none() => {
                "a specialization constant needs a constant default"
            }
            Some(value) if is_const && is_global && varies(value) && self.host.is_none() => {
                "a global constant cannot depend on variables or calls; remove `const`"
            }
            _ => return,
        };
        self.error(declarator.span, message);
        declarator.ty = Type::ERROR;
    }

    /// The specialization constant that a `const` declares, or else its value.
    fn specializable(&mut self, qualifiers: &Qualifiers, declarator: Declarator, value: Constant) -> Constant {
        let Some(id) = qualifiers.decorations.get(Number::ConstantId).filter(|_| declarator.ty != Type::ERROR) else {
            return value;
        };
        let Some(bits) = self.module.constants.bits(value) else {
            self.error(declarator.span, "a specialization constant must be a scalar with a constant default");
            return value;
        };
        let bits = match (self.options.specialization(id), declarator.ty.scalar()) {
            (Some(given), Some(Scalar::Bool)) => given.min(1),
            (Some(given), Some(scalar)) => crate::evaluate::scalar::truncate(scalar, given),
            _ => bits,
        };
        let constant = self.module.constants.leaf(declarator.ty, ConstantKind::Specialization { id, bits });
        self.add_specialization(declarator.name, declarator.span, id, constant);
        constant
    }

    pub(super) fn add_specialization(&mut self, name: Symbol, span: Span, id: u32, constant: Constant) {
        if let Some(earlier) = self.interface.constant_ids.insert(id, span) {
            self.error(span, format!("`constant_id = {id}` is used twice")).related(earlier, "first here");
        }
        self.module.specializations.push((name, constant));
    }

    /// Handles `float a[]; float a[4];`.
    fn redeclares_unsized(&mut self, declarator: Declarator) -> bool {
        let Binding::Variable(earlier) = self.binding(declarator.name) else { return false };
        let (earlier, types) = (self.tree.variables[earlier], &self.module.types);
        let (Some((element, Length::Unsized)), Some((same, length))) =
            (types.as_array(earlier.ty), types.as_array(declarator.ty))
        else {
            return false;
        };
        let fits = self.memory.scopes.get(declarator.name).depth == self.memory.scopes.depth()
            && element == same
            && length.get().is_none_or(|length| length >= earlier.indexed_length);
        if fits {
            self.resize(declarator.name, declarator.ty);
        }
        fits
    }

    fn private_global(
        &mut self,
        declarator: Declarator,
        decorations: Decorations,
        initializer: Option<NodeId>,
    ) -> VariableId {
        let variable = self.add_global(declarator, StorageClass::Private, decorations);
        let (Some(value), Home::Global(global)) = (initializer, self.tree.variables[variable].home) else {
            return variable;
        };
        match self.as_constant(value).filter(|&constant| !self.is_live(constant, declarator.span)) {
            Some(constant) => self.module.globals[global].initializer = Some(constant),
            None => {
                let target = self.variable_node(variable);
                let assignment = self.assign(target, value);
                self.tree.initializers.push(assignment);
            }
        }
        variable
    }

    pub(super) fn add_variable(
        &mut self,
        declarator: Declarator,
        home: Home,
        flags: Flags,
        precision: Option<Precision>,
    ) -> VariableId {
        let Declarator { name, span, ty } = declarator;
        self.tree.variables.push(Variable {
            name,
            span,
            ty,
            home,
            flags,
            precision,
            indexed_length: 0,
            usage: Usage::empty(),
        })
    }

    pub(super) fn add_global(
        &mut self,
        declarator: Declarator,
        storage: StorageClass,
        mut decorations: Decorations,
    ) -> VariableId {
        let Declarator { name, span, ty } = declarator;
        if storage == StorageClass::Output && self.interface.invariant_all && self.stage != Stage::Fragment {
            match self.module.types.as_block(ty) {
                Some(block) => {
                    self.module.types[block].members.iter_mut().for_each(|it| it.decorations.flags |= Flags::INVARIANT)
                }
                None => decorations.flags |= Flags::INVARIANT,
            }
        }
        let global =
            self.module.globals.push(Global { name, ty, storage, decorations, initializer: None, span, used: false });
        let variable = self.add_variable(declarator, Home::Global(global), decorations.flags, decorations.precision);
        self.interface.globals.push((global, variable));
        self.size_per_vertex(global, variable);
        variable
    }

    /// A global with a storage qualifier, other than a block.
    fn interface_variable(&mut self, qualifiers: &Qualifiers, mut declarator: Declarator, initializer: Option<NodeId>) {
        let Declarator { name, span, .. } = declarator;
        let mut decorations = qualifiers.decorations;
        decorations.precision = self.precision_of(qualifiers, declarator.ty, span);
        declarator.ty = self.with_format(declarator.ty, qualifiers);
        if self.options.combine_samplers && self.combine_sampler(&mut declarator) {
            return;
        }
        self.declare_modes(qualifiers, Some(name));
        let storage = self.storage_class(qualifiers, false);
        if self.redeclares_unsized(declarator) {
            return;
        }
        match storage {
            _ if declarator.ty == Type::ERROR => {}
            StorageClass::Input | StorageClass::Output => self.stage_variable(storage, declarator, &mut decorations),
            StorageClass::UniformConstant => self.opaque_uniform(declarator, &decorations),
            _ if self.module.types.contents(declarator.ty).opaque => {
                self.error(span, "a sampler, image or other opaque variable must be a `uniform` or a parameter");
            }
            _ => self.payload(storage, span, &decorations),
        }
        let variable = self.add_global(declarator, storage, decorations);
        if qualifiers.storage == Some(Storage::InOut) && storage == StorageClass::Output {
            self.add_destination(variable);
        }
        if let (Some(value), Home::Global(global)) = (initializer, self.tree.variables[variable].home) {
            let zero = self.module.constants.zero(declarator.ty);
            if storage == StorageClass::Workgroup
                && self.as_constant(value) == Some(zero)
                && self.extensions.contains(Extension::ExtNullInitializer)
            {
                self.module.globals[global].initializer =
                    Some(self.module.constants.leaf(declarator.ty, ConstantKind::Null));
            } else if self.ty(value) != Type::ERROR {
                self.error(self.span(value), "a variable with a storage qualifier cannot have an initialiser");
            }
        }
        self.declare(name, span, Binding::Variable(variable));
    }

    /// Makes a texture a combined sampler. Returns true for a sampler, which is declared with nothing behind it.
    fn combine_sampler(&mut self, declarator: &mut Declarator) -> bool {
        let types = &mut self.module.types;
        match types.kind(types.innermost(declarator.ty)) {
            TypeKind::Image(image) if image.class == ImageClass::Texture => {
                let combined = types.intern(TypeKind::Image(ImageType { class: ImageClass::Combined, ..image }));
                declarator.ty = types.with_innermost(declarator.ty, combined);
                false
            }
            TypeKind::Sampler { .. } => {
                let variable = self.add_global(*declarator, StorageClass::Private, Decorations::NONE);
                self.declare(declarator.name, declarator.span, Binding::Variable(variable));
                true
            }
            _ => false,
        }
    }

    /// Where a declaration lives. Checks that the stage has such storage, and that the qualifiers suit it.
    pub(super) fn storage_class(&mut self, qualifiers: &Qualifiers, is_block: bool) -> StorageClass {
        use Stage::*;
        const GRAPHICS: [Stage; 6] = [Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment, Mesh];
        let flags = qualifiers.decorations.flags;
        let (class, word, stages): (_, _, &[Stage]) = match qualifiers.storage {
            Some(Storage::In) => (StorageClass::Input, "in", &GRAPHICS[..5]),
            Some(Storage::Out) => (StorageClass::Output, "out", &GRAPHICS),
            Some(Storage::InOut) if self.stage == Fragment && !is_block => (StorageClass::Output, "", &[]),
            Some(Storage::Uniform) if flags.contains(Flags::PUSH_CONSTANT) && is_block => {
                (StorageClass::PushConstant, "", &[])
            }
            Some(Storage::Uniform) => {
                (if is_block { StorageClass::Uniform } else { StorageClass::UniformConstant }, "", &[])
            }
            Some(Storage::Buffer) if flags.contains(Flags::SHADER_RECORD) && is_block => {
                let stages = &[RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable];
                (StorageClass::ShaderRecordBufferKHR, "shaderRecordEXT", stages)
            }
            Some(Storage::Buffer) if is_block => (StorageClass::StorageBuffer, "", &[]),
            Some(Storage::Shared) if !is_block => (StorageClass::Workgroup, "shared", &[Compute, Task, Mesh]),
            Some(Storage::TaskPayload) if !is_block => {
                (StorageClass::TaskPayloadWorkgroupEXT, "taskPayloadSharedEXT", &[Task, Mesh])
            }
            Some(Storage::RayPayload) => {
                (StorageClass::RayPayloadKHR, "rayPayloadEXT", &[RayGeneration, ClosestHit, Miss])
            }
            Some(Storage::RayPayloadIn) => {
                (StorageClass::IncomingRayPayloadKHR, "rayPayloadInEXT", &[AnyHit, ClosestHit, Miss])
            }
            Some(Storage::HitAttribute) => {
                (StorageClass::HitAttributeKHR, "hitAttributeEXT", &[Intersection, AnyHit, ClosestHit])
            }
            Some(Storage::CallableData) => {
                (StorageClass::CallableDataKHR, "callableDataEXT", &[RayGeneration, ClosestHit, Miss, Callable])
            }
            Some(Storage::CallableDataIn) => (StorageClass::IncomingCallableDataKHR, "callableDataInEXT", &[Callable]),
            storage => {
                let message = match storage {
                    _ if is_block => "a block must be `in`, `out`, `uniform` or `buffer`",
                    Some(Storage::Buffer) => "`buffer` declares only blocks",
                    _ => "only parameters and the outputs of a fragment shader can be `inout`",
                };
                self.error(qualifiers.span, message);
                return StorageClass::Private;
            }
        };
        // A module's shared variable is checked in each shader that takes it.
        let is_open = self.is_module && class == StorageClass::Workgroup;
        if !stages.is_empty() && !Stages::of(stages).contains(self.stage) && !is_open {
            let word = self.names.intern(word);
            self.require_stage(Stages::of(stages), qualifiers.span, word);
        }
        self.check_suitability(qualifiers, class, is_block);
        class
    }

    fn check_suitability(&mut self, qualifiers: &Qualifiers, class: StorageClass, is_block: bool) {
        use StorageClass::*;
        let (decorations, flags) = (&qualifiers.decorations, qualifiers.decorations.flags);
        let any = |numbers: &[Number]| numbers.iter().any(|&number| decorations.has(number));
        let in_memory = matches!(class, Uniform | StorageBuffer | PushConstant | ShaderRecordBufferKHR);
        let is_stage = matches!(class, Input | Output);
        let rules = [
            (
                flags.contains(Flags::CONST) || any(&[Number::ConstantId]),
                false,
                "`const` cannot go with another storage qualifier",
            ),
            (flags.intersects(Flags::INTERFACE), is_stage, "only inputs and outputs take interpolation qualifiers"),
            (any(&[Number::Component]), is_stage && !is_block, "`component` applies to input and output variables"),
            (
                any(&[Number::Index]),
                class == Output && self.stage == Stage::Fragment,
                "`index` applies to fragment outputs",
            ),
            (any(&[Number::Location]), !in_memory && class != Workgroup, "`location` does not apply here"),
            (
                any(&[Number::Set, Number::Binding]),
                matches!(class, Uniform | UniformConstant | StorageBuffer),
                "only resources with a descriptor take `set` and `binding`",
            ),
            (
                any(&[Number::XfbBuffer, Number::XfbOffset, Number::XfbStride]),
                class == Output,
                "transform feedback applies to outputs",
            ),
            (
                any(&[Number::Stream]),
                class == Output && self.stage == Stage::Geometry,
                "`stream` applies to geometry outputs",
            ),
            (
                any(&[Number::InputAttachmentIndex]),
                class == UniformConstant,
                "`input_attachment_index` applies to subpass inputs",
            ),
            (any(&[Number::Offset]), false, "`offset` applies to members of blocks"),
            (
                qualifiers.packing.is_some() || flags.intersects(Flags::MAJORNESS) || any(&[Number::Align]),
                in_memory,
                "only uniform and buffer blocks have a memory layout",
            ),
            (flags.contains(Flags::PUSH_CONSTANT), class == PushConstant, "`push_constant` applies to a uniform block"),
            (
                flags.contains(Flags::SHADER_RECORD),
                class == ShaderRecordBufferKHR,
                "`shaderRecordEXT` applies to a buffer block",
            ),
            (
                flags.contains(Flags::BUFFER_REFERENCE),
                class == StorageBuffer,
                "`buffer_reference` applies to a buffer block",
            ),
        ];
        if let Some((_, _, message)) = rules.into_iter().find(|&(present, allowed, _)| present && !allowed) {
            self.error(qualifiers.span, message);
        }
    }

    fn opaque_uniform(&mut self, declarator: Declarator, decorations: &Decorations) {
        let Declarator { name, span, ty } = declarator;
        let element = self.module.types.innermost(ty);
        if !self.module.types.contents(ty).opaque
            || self.module.types.as_struct(element).is_some()
            || element == Type::RAY_QUERY
        {
            let (name, ty) = (self.text(name), self.type_name(ty));
            self.error(span, format!("in Vulkan a uniform of type `{ty}` must be in a block"))
                .help(format!("write `layout(binding = 0) uniform Values {{ {ty} {name}; }};`"));
            return;
        }
        self.check_resource(declarator, decorations);
        let image = self.module.types.as_image(element);
        let is_subpass = image.is_some_and(|image| image.dimension == Dimension::Subpass);
        if is_subpass != decorations.has(Number::InputAttachmentIndex) {
            self.error(span, "a subpass input, and nothing else, needs `layout(input_attachment_index = ...)`");
        } else if is_subpass && self.stage != Stage::Fragment {
            self.error(span, "only fragment shaders have subpass inputs");
        }
        let storage_image = image.filter(|image| image.class == ImageClass::Storage && !is_subpass);
        if storage_image.is_some_and(|image| image.format == spirv::ImageFormat::Unknown)
            && !decorations.flags.contains(Flags::WRITEONLY)
        {
            let needs = Extensions::of(&[Extension::ExtShaderImageLoadFormatted]);
            self.require(needs, span, || "an image that has no format and is not `writeonly`".into());
        } else if storage_image.is_none() && decorations.flags.intersects(Flags::MEMORY - Flags::NONPRIVATE) {
            self.error(span, "only images and buffers take memory qualifiers");
        }
    }

    /// What holds for everything with a descriptor.
    pub(super) fn check_resource(&mut self, declarator: Declarator, decorations: &Decorations) {
        if !decorations.has(Number::Binding) && !self.options.auto_bind {
            self.error(declarator.span, format!("`{}` needs a binding", self.text(declarator.name)))
                .help("add `layout(binding = ...)`");
        }
        let types = &self.module.types;
        if types.as_array(declarator.ty).is_some_and(|(element, _)| types.as_array(element).is_some()) {
            self.error(declarator.span, "in Vulkan an array of resources has one dimension");
        }
    }

    /// `invariant name;`, `precise name;`, a built-in constant's `constant_id`, or the forward declaration of a buffer reference.
    pub fn requalify(&mut self, qualifiers: &Qualifiers, name: Symbol, span: Span) {
        if qualifiers.decorations.flags.contains(Flags::BUFFER_REFERENCE) {
            self.begin_block(qualifiers, name, span);
            return;
        }
        self.at = span;
        let builtin = self.predeclared(name, span);
        if let Some(value) = builtin.and_then(|node| self.as_constant(node))
            && qualifiers.decorations.has(Number::ConstantId)
        {
            let declarator = Declarator { name, span, ty: self.module.constants.ty(value) };
            let home = Home::Constant(self.specializable(qualifiers, declarator, value));
            let variable = self.add_variable(declarator, home, Flags::CONST, None);
            return self.declare(name, span, Binding::Variable(variable));
        }
        let allowed = Flags::INVARIANT | Flags::PRECISE;
        if qualifiers.storage.is_some() || qualifiers.has_layout() || !allowed.contains(qualifiers.decorations.flags) {
            self.error(span, format!("`{}` needs a type before it", self.text(name)));
        } else if matches!(self.binding(name), Binding::Variable(_) | Binding::Member(..)) {
            self.qualify_further(name, qualifiers);
        } else {
            self.unknown(name, span, Wanted::Variable);
        }
    }

    pub(super) fn qualify_further(&mut self, name: Symbol, qualifiers: &Qualifiers) {
        let (flags, binding) = (qualifiers.decorations.flags, self.binding(name));
        let (Binding::Variable(variable) | Binding::Member(variable, _)) = binding else { return };
        self.note_precise(flags);
        let home = self.tree.variables[variable].home;
        let is_stage =
            |global| matches!(self.module.globals[global].storage, StorageClass::Input | StorageClass::Output);
        if flags.contains(Flags::INVARIANT) && !matches!(home, Home::Global(global) if is_stage(global)) {
            self.error(qualifiers.span, "only inputs and outputs can be `invariant`");
        }
        match (binding, self.module.types.as_struct(self.tree.variables[variable].ty), home) {
            (Binding::Member(_, index), Some(id), _) => {
                self.module.types[id].members[index as usize].decorations.flags |= flags
            }
            (_, _, Home::Global(global)) => {
                self.tree.variables[variable].flags |= flags;
                self.module.globals[global].decorations.flags |= flags;
            }
            _ => self.tree.variables[variable].flags |= flags,
        }
    }

    /// `while (bool name = value)`
    pub fn declared_condition(&mut self, qualifiers: &Qualifiers, declarator: Declarator, value: NodeId) -> NodeId {
        let condition = match self.variable(qualifiers, declarator, Some(value)) {
            Some(StatementKind::Declare(variable, Some(value))) => {
                // No statement declares it, so it needs a place of its own.
                self.tree.variables[variable].usage |= Usage::IN_MEMORY;
                let target = self.variable_node(variable);
                self.assign(target, value)
            }
            _ => value,
        };
        self.condition(condition)
    }
}
