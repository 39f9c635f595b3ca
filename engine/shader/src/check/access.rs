//! Names, members, swizzles and indices.

use spirv::{GlslStd450Op as Std, Op as Core, StorageClass};

use super::scope::Binding;
use super::suggest::{Wanted, nearest};
use super::{BinaryOperator, Checker};
use crate::extension::{Extension, Extensions};
use crate::ir::{Flags, Global, Length, Role, StructId, Type, TypeKind};
use crate::names::Symbol;
use crate::reflect::Scalar;
use crate::source::Span;
use crate::tree::{Home, NodeId, NodeKind, Swizzle, Traits, Usage, VariableId};

impl Checker<'_> {
    pub fn identifier(&mut self, name: Symbol, span: Span) -> NodeId {
        self.at = span;
        match self.binding(name) {
            Binding::Variable(variable) => self.variable_node(variable),
            Binding::Member(variable, index) => {
                let block = self.variable_node(variable);
                self.member(block, index)
            }
            _ => self.predeclared(name, span).unwrap_or_else(|| {
                self.unknown(name, span, Wanted::Variable);
                self.poison()
            }),
        }
    }

    pub(super) fn variable_node(&mut self, id: VariableId) -> NodeId {
        let variable = &mut self.tree.variables[id];
        variable.usage |= Usage::NAMED;
        let (home, ty, precision) = (variable.home, variable.ty, variable.precision);
        let private = |storage| {
            matches!(
                storage,
                StorageClass::Private | StorageClass::Input | StorageClass::PushConstant | StorageClass::Uniform
            )
        };
        let node = match home {
            Home::Constant(constant) => self.constant(constant),
            // Others may be writing shared memory and buffers, so a read that the source skips must not happen.
            Home::Global(global) if !private(self.module.globals[global].storage) || self.is_buffer(ty) => {
                self.push(NodeKind::Variable(id), ty, Traits::EXTERNAL, &[])
            }
            _ => self.push(NodeKind::Variable(id), ty, Traits::VARIES, &[]),
        };
        self.tree.nodes[node].precision = precision;
        node
    }

    pub(super) fn is_buffer(&self, ty: Type) -> bool {
        self.module.types.as_block(ty).is_some_and(|block| self.module.types[block].role == Role::BufferBlock)
    }

    fn member(&mut self, base: NodeId, index: u32) -> NodeId {
        let Some(id) = self.module.types.as_struct(self.ty(base)) else { return self.poison() };
        let member = &self.module.types[id].members[index as usize];
        let (ty, precision) = (member.ty, member.decorations.precision);
        let node = self.part_as(base, index, ty);
        self.tree.nodes[node].precision = precision;
        node
    }

    /// `base.name`
    pub fn field(&mut self, mut base: NodeId, name: Symbol, name_span: Span, span: Span) -> NodeId {
        self.at = span;
        let ty = self.ty(base);
        let id = match self.module.types.kind(ty) {
            TypeKind::Error => return base,
            TypeKind::Numeric if !ty.is_matrix() => return self.swizzle(base, name, name_span),
            TypeKind::Struct(id) => id,
            TypeKind::Reference(id) => {
                base = self.push(NodeKind::Dereference(base), self.module.types[id].ty, Traits::EXTERNAL, &[base]);
                id
            }
            kind => {
                let message = format!("`{}` has no member `{}`", self.type_name(ty), self.text(name));
                let is_length = self.names.text(name) == "length";
                let report = self.error(name_span, message);
                if matches!(kind, TypeKind::Array { .. } | TypeKind::Numeric) {
                    report.help(if is_length { "call it: `.length()`" } else { "index it first, as in `[0]`" });
                }
                return self.poison();
            }
        };
        match self.module.types[id].members.iter().position(|member| member.name == name) {
            Some(index) => self.member(base, index as u32),
            None => self.no_such_member(id, name, name_span),
        }
    }

    #[cold]
    fn no_such_member(&mut self, id: StructId, name: Symbol, span: Span) -> NodeId {
        if self.incomplete {
            return self.fail(span, format!("there is no member `{}`", self.text(name)));
        }
        let (owner, text) = (&self.module.types[id], self.names.text(name));
        let members = || owner.members.iter().map(|member| self.names.text(member.name));
        let help = match nearest(text, members()) {
            Some(nearest) => format!("did you mean `{nearest}`?"),
            None => format!(
                "its members are {}",
                members().take(12).map(|it| format!("`{it}`")).collect::<Vec<_>>().join(", ")
            ),
        };
        let message = format!("`{}` has no member `{text}`", self.type_name(owner.ty));
        self.error(span, message).help(help);
        self.poison()
    }

    fn swizzle(&mut self, base: NodeId, name: Symbol, span: Span) -> NodeId {
        let ty = self.ty(base);
        let mut swizzle = match parse_swizzle(self.names.text(name), ty) {
            Ok(swizzle) => swizzle,
            Err(message) => return self.fail(span, message),
        };
        let mut base = base;
        if let NodeKind::Swizzle { base: inner, components } = self.tree.nodes[base].kind {
            swizzle.components = swizzle.components.map(|component| components.components[component as usize]);
            base = inner;
        }
        self.swizzled(base, swizzle)
    }

    pub(super) fn swizzled(&mut self, base: NodeId, swizzle: Swizzle) -> NodeId {
        let (ty, size) = (self.ty(base), u32::from(swizzle.length));
        match swizzle.as_slice() {
            _ if ty.is_scalar() => self.splat(base, size),
            &[only] => self.part_as(base, only.into(), ty.with_size(1)),
            components if self.as_constant(base).is_some() => {
                self.shuffle(base, components.iter().map(|&it| it.into()))
            }
            _ => {
                self.push(NodeKind::Swizzle { base, components: swizzle }, ty.with_size(size), Traits::empty(), &[base])
            }
        }
    }

    /// `base[index]`
    pub fn index(&mut self, base: NodeId, index: NodeId, span: Span) -> NodeId {
        self.at = span;
        let ty = self.ty(base);
        if self.any_poisoned(&[base, index]) {
            return self.poison();
        }
        if !self.ty(index).is_integer_scalar() {
            let message = format!("an index must be an integer, but this is `{}`", self.type_name(self.ty(index)));
            return self.fail(self.span(index), message);
        }
        let length = match self.module.types.kind(ty) {
            TypeKind::Array { length, .. } => length.get(),
            TypeKind::Numeric if !ty.is_scalar() => self.module.types.part_count(ty),
            TypeKind::Reference(_) => {
                let moved = self.reference_arithmetic(BinaryOperator::Add, base, index);
                return moved.unwrap_or_else(|| {
                    self.fail(span, "a reference to a block without a fixed size cannot be indexed")
                });
            }
            _ => return self.fail(self.span(base), format!("`{}` cannot be indexed", self.type_name(ty))),
        };
        let element = self.module.types.part(ty, 0);
        let Some(known) = self.as_integer(index) else {
            let index = self.confined(index, ty);
            return self.dynamic_index(base, index, element);
        };
        let specialized = matches!(self.module.types.as_array(ty), Some((_, Length::Specialized { .. })));
        match u32::try_from(known) {
            Ok(known) if known < length.unwrap_or(crate::limits::COMPONENTS) => {
                if length.is_none() {
                    self.note_index(base, known + 1);
                }
                if specialized { self.dynamic_index(base, index, element) } else { self.part_as(base, known, element) }
            }
            // A pipeline may make the array longer than its default. Like glslc, trust only computed sizes with that.
            Ok(_)
                if matches!(self.module.types.as_array(ty), Some((_, Length::Specialized { constant, .. }))
                if matches!(self.module.constants.kind(constant), crate::ir::ConstantKind::Operation { .. })) =>
            {
                self.dynamic_index(base, index, element)
            }
            _ => self.fail(self.span(index), format!("index {known} is outside `{}`", self.type_name(ty))),
        }
    }

    /// Keeps a guest's index inside its array, as WebGL does: one that is outside could crash a driver.
    fn confined(&mut self, index: NodeId, container: Type) -> NodeId {
        let ty = self.ty(index);
        // A function that is called from outside never meets a driver, and there such an index is an error.
        let confines = self.host.is_some() && self.options.output != crate::options::Output::Functions;
        let Some(count) = self.module.types.part_count(container).filter(|_| confines) else { return index };
        let Some(scalar) = ty.scalar().filter(|scalar| scalar.size() >= 4) else { return index };
        let (first, last) = (self.whole(ty, 0), self.module.constants.scalar(scalar, (count - 1).into()));
        let last = self.constant(last);
        self.operation(if scalar.is_signed() { Std::SClamp } else { Std::UClamp }, ty, &[index, first, last])
    }

    /// Remembers how long an unsized array has to be.
    pub(super) fn note_index(&mut self, array: NodeId, length: u32) {
        let known = match self.tree.nodes[array].kind {
            NodeKind::Variable(variable) => &mut self.tree.variables[variable].indexed_length,
            NodeKind::Part { base, index } => match self.module.types.as_struct(self.ty(base)) {
                Some(id) => &mut self.module.types[id].members[index as usize].indexed_length,
                None => return,
            },
            _ => return,
        };
        *known = length.max(*known);
    }

    fn dynamic_index(&mut self, mut base: NodeId, mut index: NodeId, element: Type) -> NodeId {
        if let Some(scalar) = self.ty(index).scalar().filter(|scalar| scalar.size() < 4) {
            index = self.convert(index, Scalar::integer(4, scalar.is_signed()));
        }
        if let NodeKind::Swizzle { base: vector, components } = self.tree.nodes[base].kind {
            let ty = Type::vector(Scalar::U32, components.length.into());
            let table = self.module.constants.numeric(ty, &components.components.map(u64::from));
            let table = self.constant(table);
            (base, index) = (vector, self.operation(Core::VectorExtractDynamic, Type::UINT, &[table, index]));
        }
        let ty = self.ty(base);
        if matches!(self.module.types.as_array(ty), Some((_, Length::Unsized))) && !self.can_index_unsized(base) {
            return self.poison();
        }
        if let Some(variable) = self.tree.root_variable(base).filter(|_| !ty.is_vector()) {
            self.tree.variables[variable].usage |= Usage::IN_MEMORY;
        }
        let node = self.push(NodeKind::Index { base, index }, element, Traits::GUARDED, &[base, index]);
        self.tree.nodes[node].precision = self.tree.nodes[base].precision;
        node
    }

    /// The block and index of the member, if the node is an array that runs to the end of a buffer.
    fn runtime_array(&self, array: NodeId) -> Option<(NodeId, u32)> {
        let NodeKind::Part { base, index } = self.tree.nodes[array].kind else { return None };
        let block = &self.module.types[self.module.types.as_struct(self.ty(base))?];
        (block.role == Role::BufferBlock && index as usize + 1 == block.members.len()).then_some((base, index))
    }

    fn can_index_unsized(&mut self, array: NodeId) -> bool {
        if let NodeKind::Variable(variable) = self.tree.nodes[array].kind
            && let Home::Global(global) = self.tree.variables[variable].home
        {
            let global = &self.module.globals[global];
            self.tree.variables[variable].usage |= Usage::INDEXED;
            if global.is_per_vertex(self.stage) || global.decorations.builtin == Some(spirv::BuiltIn::SampleMask) {
                return true;
            }
            if global.is_resource() {
                let needs = Extensions::of(&[Extension::ExtNonuniformQualifier]);
                return self
                    .require(needs, self.at, || "a variable index into an array of resources without a size".into());
            }
        }
        let is_runtime = self.runtime_array(array).is_some();
        if !is_runtime {
            self.error(self.at, "an array without a size takes only constant indices").help("declare it with a size");
        }
        is_runtime
    }

    /// The global that a place lies in.
    pub(super) fn global_of(&self, place: NodeId) -> Option<&Global> {
        match self.tree.variables[self.tree.root_variable(place)?].home {
            Home::Global(global) => Some(&self.module.globals[global]),
            _ => None,
        }
    }

    /// `base.name()`
    pub fn method(&mut self, base: NodeId, name: Symbol, span: Span) -> NodeId {
        self.at = span;
        let ty = self.ty(base);
        if self.names.text(name) != "length" {
            return self.fail(span, format!("there is no method `{}`; the only one is `length`", self.text(name)));
        }
        let length = match self.module.types.kind(ty) {
            TypeKind::Error => return base,
            TypeKind::Array { length: Length::Specialized { constant, .. }, .. } => self.constant(constant),
            TypeKind::Array { length: Length::Unsized, .. } => {
                let Some((block, index)) = self.runtime_array(base) else {
                    // The bits of 32 samples fit in one element.
                    let is_mask = self
                        .global_of(base)
                        .is_some_and(|it| it.decorations.builtin == Some(spirv::BuiltIn::SampleMask));
                    return if is_mask {
                        self.whole(Type::INT, 1)
                    } else {
                        self.fail(span, "this array has no size yet")
                    };
                };
                if matches!(self.tree.nodes[block].kind, NodeKind::Dereference(_)) {
                    return self.fail(span, "the length of an array behind a buffer reference is not known");
                }
                let operands = [self.address(block), self.literal(index)];
                self.effect(Core::ArrayLength, Type::UINT, &operands)
            }
            TypeKind::Array { .. } | TypeKind::Numeric if !ty.is_scalar() => {
                self.uint(self.module.types.part_count(ty).unwrap_or(0))
            }
            _ => return self.fail(span, format!("`{}` has no length", self.type_name(ty))),
        };
        self.convert(length, Scalar::I32)
    }

    /// The memory qualifiers of a place: its variable's and those of each member on the way.
    pub(super) fn memory_flags(&self, mut node: NodeId) -> Flags {
        let mut flags = Flags::empty();
        while let Some(base) = self.tree.base(node) {
            if let (NodeKind::Part { index, .. }, Some(id)) =
                (self.tree.nodes[node].kind, self.module.types.as_struct(self.ty(base)))
            {
                flags |= self.module.types[id].members[index as usize].decorations.flags;
            }
            node = base;
        }
        match self.tree.nodes[node].kind {
            NodeKind::Variable(variable) => flags | self.tree.variables[variable].flags,
            NodeKind::NonUniform(inner) => flags | self.memory_flags(inner),
            _ => flags,
        }
    }
}

fn parse_swizzle(text: &str, ty: Type) -> Result<Swizzle, String> {
    let (mut swizzle, mut sets) = (Swizzle { components: [0; 4], length: text.len() as u8 }, 0u8);
    for (index, letter) in text.bytes().enumerate() {
        let Some(position) = b"xyzwrgbastpq".iter().position(|&other| other == letter) else {
            return Err(format!("`{}` has no member `{text}`", ty.numeric_name()));
        };
        if position as u32 % 4 >= ty.rows() {
            return Err(format!("`{}` has no component `{}`", ty.numeric_name(), char::from(letter)));
        }
        *swizzle.components.get_mut(index).ok_or("a swizzle has at most four components")? = position as u8 % 4;
        sets |= 1 << (position / 4);
    }
    if !sets.is_power_of_two() {
        return Err(format!("`{text}` mixes letters from the sets `xyzw`, `rgba` and `stpq`"));
    }
    Ok(swizzle)
}
