//! Built-in variables. Each is declared when the source first names or redeclares it.

use spirv::{BuiltIn, ExecutionMode, Op as Core, StorageClass};

use super::scope::{Binding, Entry, OUTER};
use super::{Checker, Declarator, Qualifiers, Storage};
use crate::builtins::{self, Block, Shape, View};
use crate::extension::Extension;
use crate::ir::{Decorations, Flags, Length, Member, Number, Role, StructId, Type};
use crate::names::Symbol;
use crate::reflect::{Precision, Scalar};
use crate::source::Span;
use crate::stage::Stages;
use crate::tree::{Home, NodeId, Usage, VariableId};
use crate::{SpirvVersion, Stage};

/// A built-in block as one stage sees it.
#[derive(Clone, Copy)]
pub(super) struct BuiltinBlock {
    name: &'static str,
    instance: &'static str,
    members: Block,
    storage: StorageClass,
    stages: Stages,
}

const BLOCKS: [BuiltinBlock; 5] = {
    use Stage::*;
    const fn block(
        name: &'static str,
        instance: &'static str,
        storage: StorageClass,
        stages: &[Stage],
    ) -> BuiltinBlock {
        BuiltinBlock { name, instance, members: Block::PerVertex, storage, stages: Stages::of(stages) }
    }
    [
        block("gl_PerVertex", "", StorageClass::Output, &[Vertex, TessellationEvaluation, Geometry]),
        block("gl_PerVertex", "gl_out", StorageClass::Output, &[TessellationControl]),
        block("gl_PerVertex", "gl_in", StorageClass::Input, &[TessellationControl, TessellationEvaluation, Geometry]),
        block("gl_MeshPerVertexEXT", "gl_MeshVerticesEXT", StorageClass::Output, &[Mesh]),
        BuiltinBlock {
            members: Block::PerPrimitive,
            ..block("gl_MeshPerPrimitiveEXT", "gl_MeshPrimitivesEXT", StorageClass::Output, &[Mesh])
        },
    ]
};

impl Checker<'_> {
    /// The value of a built-in name that is not bound yet, or poison if this shader cannot use it.
    pub(super) fn predeclared(&mut self, name: Symbol, span: Span) -> Option<NodeId> {
        let text = self.names.text(name);
        if !matches!(self.binding(name), Binding::None) {
            return None;
        }
        if !text.starts_with("gl_") {
            return self.setting(name);
        }
        let block_here =
            |instance| BLOCKS.into_iter().find(|block| block.instance == instance && block.stages.contains(self.stage));
        let row = builtins::variables_named(text).find(|row| row.stages.contains(self.stage));
        if let Some(block) = block_here(if row.is_some_and(|row| row.block.is_some()) { "" } else { text }) {
            if self.interface.builtin_blocks.contains(&block.instance) {
                return Some(
                    self.fail(span, format!("`{}` is not in the redeclared `{}`", self.text(name), block.name)),
                );
            }
            self.default_block(block);
            return Some(self.identifier(name, span));
        }
        if let Some(row) = row.filter(|row| row.block.is_none()) {
            return Some(self.builtin_node(row, name, span));
        }
        if text == "gl_WorkGroupSize" {
            return Some(self.workgroup_size_node(name, span));
        }
        if text == "gl_FragColor" && self.stage == Stage::Fragment && !self.version.is_es() && self.version.number < 420
        {
            let mut qualifiers = Qualifiers::new(span);
            qualifiers.decorations.set(Number::Location, 0);
            let ty = Type::vector(Scalar::F32, 4);
            let variable = self.add_global(Declarator { name, span, ty }, StorageClass::Output, qualifiers.decorations);
            self.bind_builtin(name, Binding::Variable(variable));
            return Some(self.variable_node(variable));
        }
        if let Some((ty, components, needs)) = builtins::constant_named(text) {
            self.require_named(needs, name, span);
            self.interface.primitive_culling |= needs == Extension::ExtRayFlagsPrimitiveCulling.with_implied();
            let bits: Vec<u64> = components.iter().map(|&component| component.into()).collect();
            let constant = self.module.constants.numeric(ty, &bits);
            return Some(self.constant(constant));
        }
        let elsewhere = builtins::variables_named(text)
            .map(|row| row.stages)
            .reduce(Stages::or)
            .filter(|_| row.is_none() && text != "gl_InstanceID")?;
        let foreign = builtins::variables_named(text).find(|row| matches!(row.view, View::Whole));
        if self.require_stage(elsewhere, span, name) {
            // It stands in for the variable of whichever stage calls this function.
            let Some(row) = foreign else {
                return Some(self.fail(span, format!("`{}` can be read only in the shader itself", self.text(name))));
            };
            self.require_named(row.needs, name, span);
            let (ty, mut decorations) = (self.builtin_type_of(row), Decorations::NONE);
            decorations.builtin = Some(row.builtin);
            let storage = if row.output { StorageClass::Output } else { StorageClass::Input };
            let variable = self.add_global(Declarator { name, span: Span::NONE, ty }, storage, decorations);
            return Some(self.variable_node(variable));
        }
        self.memory.scopes.bind(name, Binding::Poisoned, span);
        Some(self.poison())
    }

    pub(super) fn require_named(&mut self, needs: crate::extension::Extensions, name: Symbol, span: Span) -> bool {
        self.extensions.allows(needs) || {
            let subject = format!("`{}`", self.text(name));
            self.require(needs, span, || subject)
        }
    }

    fn bind_builtin(&mut self, name: Symbol, binding: Binding) {
        self.memory.scopes.set(name, Entry { binding, depth: OUTER, span: Span::NONE });
    }

    fn builtin_type_of(&mut self, row: &builtins::Variable) -> Type {
        match row.shape {
            Shape::Plain(ty) => ty,
            Shape::Array(ty, length) => self.module.types.array(ty, Length::Fixed(length)),
            Shape::Unsized(ty) => self.module.types.array(ty, Length::Unsized),
        }
    }

    pub(super) fn builtin_variable(&mut self, row: &builtins::Variable, name: Symbol) -> VariableId {
        let storage = if row.output { StorageClass::Output } else { StorageClass::Input };
        // Several names can stand for one variable.
        let earlier = self.interface.globals.iter().find(|&&(global, _)| {
            let global = &self.module.globals[global];
            global.decorations.builtin == Some(row.builtin) && global.storage == storage
        });
        earlier.map(|found| found.1).unwrap_or_else(|| {
            let ty = self.builtin_type_of(row);
            let decorations = self.builtin_decorations(row, ty);
            self.add_global(Declarator { name, span: Span::NONE, ty }, storage, decorations)
        })
    }

    fn builtin_node(&mut self, row: &builtins::Variable, name: Symbol, span: Span) -> NodeId {
        self.require_named(row.needs, name, span);
        let variable = self.builtin_variable(row, name);
        let node = self.variable_node(variable);
        match row.view {
            View::Whole => {
                self.bind_builtin(name, Binding::Variable(variable));
                node
            }
            View::Transposed => self.operation(Core::Transpose, Type::matrix(Scalar::F32, 3, 4), &[node]),
            View::Mask => self.low_64_bits(node),
        }
    }

    /// The first half of a `uvec4`.
    pub(super) fn low_64_bits(&mut self, mask: NodeId) -> NodeId {
        let low = self.shuffle(mask, 0..2);
        self.operation(Core::Bitcast, Type::UINT64, &[low])
    }

    fn builtin_decorations(&mut self, row: &builtins::Variable, ty: Type) -> Decorations {
        use BuiltIn::*;
        let mut decorations = Decorations::NONE;
        (decorations.builtin, decorations.precision) = (Some(row.builtin), Some(Precision::High));
        let is_integer = self.module.types.innermost(ty).scalar().is_some_and(Scalar::is_integer);
        decorations.flags.set(Flags::FLAT, self.stage == Stage::Fragment && !row.output && is_integer);
        decorations.flags.set(Flags::PATCH, matches!(row.builtin, TessLevelOuter | TessLevelInner));
        decorations.flags.set(Flags::PER_PRIMITIVE, row.block == Some(Block::PerPrimitive));
        // These can change while the invocation runs.
        let volatile = match row.builtin {
            HelperInvocation => {
                self.options.spirv() >= SpirvVersion::V1_6
                    || self.extensions.contains(Extension::ExtDemoteToHelperInvocation)
            }
            RayTmaxKHR => self.stage == Stage::Intersection,
            SubgroupSize
            | SubgroupLocalInvocationId
            | SubgroupEqMask
            | SubgroupGeMask
            | SubgroupGtMask
            | SubgroupLeMask
            | SubgroupLtMask => self.stage >= Stage::RayGeneration && self.stage != Stage::AnyHit,
            _ => false,
        };
        decorations.flags.set(Flags::VOLATILE, volatile);
        if row.builtin == FragDepth {
            self.add_mode(ExecutionMode::DepthReplacing);
        } else if row.builtin == FragStencilRefEXT {
            self.add_mode(ExecutionMode::StencilRefReplacingEXT);
        }
        decorations
    }

    fn default_block(&mut self, block: BuiltinBlock) {
        let has_distances = !self.version.is_es();
        let rows =
            builtins::members_of(block.members).filter(|row| has_distances || !matches!(row.shape, Shape::Unsized(_)));
        let mut members = Vec::with_capacity(5);
        for row in rows {
            if self.extensions.allows(row.needs) {
                let ty = self.builtin_type_of(row);
                members.push(Member::new(
                    self.names.intern(row.name),
                    Span::NONE,
                    ty,
                    self.builtin_decorations(row, ty),
                ));
            }
        }
        let name = self.names.intern(block.name);
        let id = self.module.types.add_struct(name, Span::NONE, Role::InterfaceBlock, members);
        let mut ty = self.module.types[id].ty;
        if !block.instance.is_empty() {
            ty = self.module.types.array(ty, Length::Unsized);
        }
        let instance = Declarator { name: self.names.intern(block.instance), span: Span::NONE, ty };
        self.add_builtin_block(block, id, instance, Decorations::NONE);
    }

    pub(super) fn add_builtin_block(
        &mut self,
        block: BuiltinBlock,
        id: StructId,
        instance: Declarator,
        mut decorations: Decorations,
    ) {
        self.interface.builtin_blocks.push(block.instance);
        decorations.flags.set(Flags::PER_PRIMITIVE, block.members == Block::PerPrimitive);
        let variable = self.add_global(instance, block.storage, decorations);
        if !block.instance.is_empty() {
            return self.bind_builtin(instance.name, Binding::Variable(variable));
        }
        for index in 0..self.module.types[id].members.len() {
            self.bind_builtin(self.module.types[id].members[index].name, Binding::Member(variable, index as u32));
        }
    }

    /// Checks the redeclaration of a built-in block, and gives its members their meanings.
    pub(super) fn redeclared_block(
        &mut self,
        id: StructId,
        storage: StorageClass,
        instance: Declarator,
    ) -> Option<BuiltinBlock> {
        let (name, span) = (self.module.types[id].name, self.module.types[id].span);
        let names = (self.names.text(name), self.names.text(instance.name));
        let fits = |block: &BuiltinBlock| (block.name, block.instance) == names && block.storage == storage;
        let Some(block) = BLOCKS.into_iter().find(|block| fits(block) && block.stages.contains(self.stage)) else {
            self.error(span, format!("{} shaders have no built-in block like this to redeclare", self.stage));
            return None;
        };
        if self.interface.builtin_blocks.contains(&block.instance) {
            self.error(span, format!("`{}` must be redeclared once, before its members are used", block.name));
        }
        for index in 0..self.module.types[id].members.len() {
            let member = self.module.types[id].members[index];
            let row = builtins::members_of(block.members).find(|row| row.name == self.names.text(member.name));
            let Some(row) = row else {
                self.error(member.span, format!("`{}` has no member `{}`", block.name, self.text(member.name)));
                continue;
            };
            let ty = self.builtin_type_of(row);
            self.check_redeclared_type(member.name, member.span, member.ty, ty);
            let flags = self.builtin_decorations(row, ty).flags;
            if (member.decorations.flags - flags).intersects(Flags::PATCH | Flags::PER_PRIMITIVE | Flags::PER_VERTEX) {
                self.error(member.span, format!("`{}` does not take these qualifiers", row.name));
            }
            let decorations = &mut self.module.types[id].members[index].decorations;
            decorations.builtin = Some(row.builtin);
            decorations.flags |= flags;
        }
        Some(block)
    }

    fn check_redeclared_type(&mut self, name: Symbol, span: Span, given: Type, ty: Type) -> bool {
        let fits = self.sized_like(ty, given) == self.sized_like(given, ty) || given == Type::ERROR;
        if !fits {
            self.error(span, format!("`{}` must keep its type, `{}`", self.text(name), self.type_name(ty)));
        }
        fits
    }

    /// `out float gl_ClipDistance[2];`, `layout(depth_less) out float gl_FragDepth;` and the like.
    pub(super) fn redeclare_builtin(&mut self, qualifiers: &Qualifiers, declarator: Declarator) {
        let Declarator { name, span, ty } = declarator;
        self.at = span;
        let node = self.predeclared(name, span).or_else(|| self.is_declared(name).then(|| self.identifier(name, span)));
        let Some((node, variable)) = node.and_then(|node| Some((node, self.tree.root_variable(node)?))) else {
            return self.check_not_reserved(name, span);
        };
        let Home::Global(global) = self.tree.variables[variable].home else { return };
        let wanted =
            if self.module.globals[global].storage == StorageClass::Input { Storage::In } else { Storage::Out };
        if qualifiers.storage != Some(wanted) {
            self.error(span, format!("`{}` must keep its direction", self.text(name)));
        }
        let is_fragment_output = self.stage == Stage::Fragment && wanted == Storage::Out;
        let flags = qualifiers.decorations.flags;
        let own = self.module.globals[global].decorations.flags;
        let structural = Flags::PATCH | Flags::PER_PRIMITIVE | Flags::PER_VERTEX | Flags::CONST | Flags::MEMORY;
        let is_vertex_input = self.stage == Stage::Vertex && wanted == Storage::In;
        if (flags - own).intersects(structural)
            || (is_fragment_output || is_vertex_input) && flags.intersects(Flags::INTERPOLATION | Flags::AUXILIARY)
        {
            self.error(qualifiers.span, format!("`{}` does not take these qualifiers", self.text(name)));
        }
        if self.check_redeclared_type(name, span, ty, self.ty(node)) && !self.module.types.contents(ty).unsized_array {
            self.resize(name, ty);
        }
        self.declare_modes(qualifiers, Some(name));
        self.qualify_further(name, qualifiers);
    }

    /// Gives a declared array its size.
    pub(super) fn resize(&mut self, name: Symbol, ty: Type) {
        match self.binding(name) {
            Binding::Variable(variable) => self.set_type(variable, ty),
            Binding::Member(variable, index) => {
                if let Some(id) = self.module.types.as_struct(self.tree.variables[variable].ty) {
                    let member = &mut self.module.types[id].members[index as usize];
                    (member.ty, member.stored) = (ty, ty);
                    self.module.types.remeasure(id);
                }
            }
            _ => {}
        }
    }

    pub(super) fn set_type(&mut self, variable: VariableId, ty: Type) {
        let variable = &mut self.tree.variables[variable];
        variable.ty = ty;
        variable.usage -= Usage::INDEXED;
        if let Home::Global(global) = variable.home {
            self.module.globals[global].ty = ty;
        }
    }
}
