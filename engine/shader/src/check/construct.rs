//! Constructors and initialiser lists.

use spirv::Op as Core;

use super::Checker;
use super::convert::widened;
use super::node::Nodes;
use crate::extension::{Extension, Extensions};
use crate::ir::{ImageClass, ImageType, Length, Type, TypeKind};
use crate::limits;
use crate::reflect::{Dimension, Scalar};
use crate::source::Span;
use crate::tree::NodeId;

const UVEC2: Type = Type::vector(Scalar::U32, 2);

impl Checker<'_> {
    pub fn construct(&mut self, ty: Type, arguments: &[NodeId], span: Span) -> NodeId {
        self.at = span;
        if ty == Type::ERROR || self.any_poisoned(arguments) {
            return self.poison();
        }
        let only = |checker: &Self| if let [only] = arguments { checker.ty(*only) } else { Type::VOID };
        let from_reference = self.module.types.is_reference(only(self));
        let result = match self.module.types.kind(ty) {
            TypeKind::Numeric if !from_reference => return self.construct_numeric(ty, arguments),
            TypeKind::Array { .. } | TypeKind::Struct(_) => return self.construct_parts(ty, arguments),
            TypeKind::Numeric if ty == Type::UINT64 => Some(self.reference_address(arguments[0])),
            TypeKind::Numeric if ty == UVEC2 => Some(self.cast_address(ty, arguments[0])),
            TypeKind::Reference(_) if only(self) == ty => Some(self.value_of(arguments[0])),
            TypeKind::Reference(_) if from_reference => Some(match self.source_address(arguments[0]) {
                Some(address) => self.operation(Core::ConvertUToPtr, ty, &[address]),
                None => self.operation(Core::Bitcast, ty, arguments),
            }),
            TypeKind::Reference(_) if only(self) == UVEC2 => Some(self.cast_address(ty, arguments[0])),
            TypeKind::Reference(_) if only(self) == Type::UINT64 => {
                Some(self.operation(Core::ConvertUToPtr, ty, arguments))
            }
            TypeKind::AccelerationStructure if [Type::UINT64, UVEC2].contains(&only(self)) => {
                Some(self.effect(Core::ConvertUToAccelerationStructureKHR, ty, arguments))
            }
            TypeKind::Image(image) => self.combine(ty, image, arguments),
            _ => None,
        };
        result.unwrap_or_else(|| {
            let (name, given) = (self.type_name(ty), self.argument_types(arguments));
            let report = self.error(span, format!("a `{name}` cannot be made from ({given})"));
            if matches!(name.as_str(), "texture2D" | "texture3D" | "textureCube") {
                report.help("to sample a texture, call `texture`");
            }
            self.poison()
        })
    }

    fn cast_address(&mut self, ty: Type, operand: NodeId) -> NodeId {
        let needs = Extensions::of(&[Extension::ExtBufferReferenceUvec2]);
        self.require(needs, self.at, || "converting between a reference and `uvec2`".into());
        self.effect(Core::Bitcast, ty, &[operand])
    }

    /// `sampler2D(texture, sampler)`
    fn combine(&mut self, ty: Type, image: ImageType, arguments: &[NodeId]) -> Option<NodeId> {
        let &[texture, sampler] = arguments else { return None };
        let given = self.module.types.as_image(self.ty(texture))?;
        let is_sampler = matches!(self.module.types.kind(self.ty(sampler)), TypeKind::Sampler { .. });
        let is_combined = self.options.combine_samplers && given.class == ImageClass::Combined;
        let class = if is_combined { ImageClass::Combined } else { ImageClass::Texture };
        if image.class != ImageClass::Combined || !is_sampler || given != (ImageType { class, shadow: false, ..image })
        {
            return None;
        }
        Some(match image.dimension {
            // A texel buffer has no sampler in SPIR-V.
            Dimension::Buffer => texture,
            _ if is_combined && image.shadow => {
                self.fail(self.at, "a texture that is combined automatically cannot be a shadow sampler")
            }
            _ if is_combined => texture,
            _ => self.effect(Core::SampledImage, ty, arguments),
        })
    }

    fn construct_numeric(&mut self, ty: Type, arguments: &[NodeId]) -> NodeId {
        let scalar = ty.scalar().unwrap_or(Scalar::F32);
        let mut given = 0;
        for &argument in arguments {
            let (argument_type, span) = (self.ty(argument), self.span(argument));
            if !argument_type.is_numeric() {
                let message =
                    format!("a `{}` cannot be made from `{}`", ty.numeric_name(), self.type_name(argument_type));
                return self.fail(span, message);
            }
            if given >= ty.components() {
                return self
                    .fail(span, format!("this argument is left over: `{}` is already complete", ty.numeric_name()));
            }
            if ty.is_matrix() && argument_type.is_matrix() && arguments.len() > 1 {
                return self.fail(span, "a matrix made from a matrix takes no other argument");
            }
            given += argument_type.components();
        }
        match *arguments {
            [only] if self.ty(only) == ty => self.value_of(only),
            _ if self.is_only_stored(scalar) && ty.is_vector() => {
                let wide = self.construct_numeric(ty.with_scalar(widened(scalar)), arguments);
                self.convert(wide, scalar)
            }
            [only] if self.ty(only).is_scalar() || ty.is_matrix() && self.ty(only).is_matrix() => {
                let only = self.convert(only, scalar);
                if ty.is_matrix() { self.resize_matrix(ty, only) } else { self.splat(only, ty.rows()) }
            }
            _ if given < ty.components() => {
                let (name, count) = (ty.numeric_name(), ty.components());
                self.fail(self.at, format!("`{name}` needs {count} components, but the arguments have {given}"))
            }
            _ => self.gather(ty, scalar, arguments),
        }
    }

    /// A matrix from a scalar on its diagonal, or from another matrix and the identity.
    fn resize_matrix(&mut self, ty: Type, source: NodeId) -> NodeId {
        let (from, element) = (self.ty(source), ty.with_size(1));
        if from == ty {
            return source;
        }
        self.by_columns(ty, |checker, column| {
            let kept = if from.is_matrix() && column < from.columns() { from.rows().min(ty.rows()) } else { 0 };
            let mut parts = Nodes::new();
            if kept > 0 {
                let whole = checker.extract(source, column);
                parts.push(checker.shuffle(whole, 0..kept));
            }
            parts.extend((kept..ty.rows()).map(|row| match row == column {
                true if from.is_scalar() => source,
                on_diagonal => checker.whole(element, on_diagonal.into()),
            }));
            checker.join(ty.with_size(ty.rows()), &parts)
        })
    }

    /// A vector from scalars and vectors that fill it exactly.
    fn join(&mut self, ty: Type, parts: &[NodeId]) -> NodeId {
        if let [whole] = *parts { whole } else { self.operation(Core::CompositeConstruct, ty, parts) }
    }

    /// Fills `ty` column by column from the components of the arguments, in order.
    fn gather(&mut self, ty: Type, scalar: Scalar, arguments: &[NodeId]) -> NodeId {
        let (mut columns, mut parts, mut filled) = (Nodes::new(), Nodes::new(), 0);
        for &argument in arguments {
            let source = self.ty(argument);
            for column in 0..source.columns() {
                let vector = if source.is_matrix() { self.extract(argument, column) } else { argument };
                let mut taken = 0;
                while taken < source.rows() && columns.len() < ty.columns() as usize {
                    let count = (source.rows() - taken).min(ty.rows() - filled);
                    let part = if count == source.rows() { vector } else { self.shuffle(vector, taken..taken + count) };
                    parts.push(self.convert(part, scalar));
                    (taken, filled) = (taken + count, (filled + count) % ty.rows());
                    if filled == 0 {
                        columns.push(self.join(ty.with_size(ty.rows()), &parts));
                        parts.clear();
                    }
                }
            }
        }
        self.join(ty, &columns)
    }

    /// The type that the element or member at `index` of an initialiser list must have.
    pub fn initializer_part(&self, ty: Type, index: u32) -> Type {
        if ty.is_scalar() { Type::ERROR } else { self.module.types.part(ty, index) }
    }

    pub fn initializer_list(&mut self, ty: Type, parts: &[NodeId], span: Span) -> NodeId {
        self.at = span;
        if ty == Type::ERROR {
            return self.poison();
        }
        if parts.is_empty() && self.is_value_type(ty) && !self.module.types.contents(ty).reference {
            self.require(Extensions::of(&[Extension::ExtNullInitializer]), span, || "an empty initialiser".into());
            let zero = self.module.constants.zero(ty);
            return self.constant(zero);
        }
        if ty.is_scalar() || !ty.is_numeric() && self.module.types.part(ty, 0) == Type::ERROR {
            return self.fail(span, format!("`{}` cannot be initialised with braces", self.type_name(ty)));
        }
        self.construct_parts(ty, parts)
    }

    /// A composite from one argument for each of its parts.
    fn construct_parts(&mut self, mut ty: Type, arguments: &[NodeId]) -> NodeId {
        if arguments.len() > limits::LISTED_ELEMENTS {
            return self.fail(self.at, format!("more than {} elements are listed", limits::LISTED_ELEMENTS));
        }
        if let (Some((element, length)), Some(&first)) = (self.module.types.as_array(ty), arguments.first()) {
            let element = self.sized_like(element, self.ty(first));
            let length = if length == Length::Unsized { Length::Fixed(arguments.len() as u32) } else { length };
            ty = self.array_type(element, Some(length), self.at);
        }
        let wanted = self.module.types.part_count(ty).filter(|_| self.is_value_type(ty));
        if self.any_poisoned(arguments) || ty == Type::ERROR {
            return self.poison();
        }
        if wanted != Some(arguments.len() as u32) {
            let name = self.type_name(ty);
            let message = match wanted {
                Some(wanted) => format!("`{name}` is made from {wanted} values, but this gives {}", arguments.len()),
                None => format!("a `{name}` cannot be constructed"),
            };
            return self.fail(self.at, message);
        }
        let parts: Nodes = (0..)
            .zip(arguments)
            .map(|(index, &argument)| {
                self.coerce(argument, self.module.types.part(ty, index), |checker| {
                    match checker.module.types.as_struct(ty) {
                        Some(id) => format!(
                            "the member `{}`",
                            checker.text(checker.module.types[id].members[index as usize].name)
                        ),
                        None => format!("an element of `{}`", checker.type_name(ty)),
                    }
                })
            })
            .collect();
        if self.any_poisoned(&parts) { self.poison() } else { self.operation(Core::CompositeConstruct, ty, &parts) }
    }

    /// `ty`, with the lengths that it leaves open taken from `model`.
    pub(super) fn sized_like(&mut self, ty: Type, model: Type) -> Type {
        let (Some((element, length)), Some((model_element, model_length))) =
            (self.module.types.as_array(ty), self.module.types.as_array(model))
        else {
            return ty;
        };
        let element = self.sized_like(element, model_element);
        self.module.types.array(element, if length == Length::Unsized { model_length } else { length })
    }
}
