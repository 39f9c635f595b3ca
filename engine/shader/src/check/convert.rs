//! Conversions between scalar types, implicit and explicit.

use spirv::Op as Core;

use super::Checker;
use crate::extension::{Extension, Extensions};
use crate::ir::{Class, ImageType, Scalars, Type, TypeKind};
use crate::reflect::Scalar;
use crate::tree::{NodeId, Traits};

/// How bad an implicit conversion is, when overloads compete.
pub(super) type Cost = u8;

/// The cost of converting implicitly, if it is allowed at all.
pub(super) fn scalar_cost(from: Scalar, to: Scalar) -> Option<Cost> {
    let (wider, to_32) = (to.size() > from.size(), to.size() == 4);
    match (from.class(), to.class()) {
        _ if from == to => Some(0),
        (Class::Bool, _) | (_, Class::Bool) => None,
        (Class::Float, Class::Float) => wider.then_some(if to.size() == 2 * from.size() { 1 } else { 2 }),
        (Class::Float, _) => None,
        (_, Class::Float) => {
            (to.size() >= from.size()).then_some(if to.size() <= 4 { 5 - u8::from(!to_32) } else { 6 })
        }
        _ if wider && to == Scalar::I32 => Some(1),
        (Class::Signed, Class::Unsigned) if to.size() == from.size() => Some(2),
        (from, to) => wider.then_some(if from == to { 2 } else { 3 }),
    }
}

/// Above that of any other conversion, and higher the more bits are lost.
fn narrowing_cost(from: Scalar, to: Scalar) -> Cost {
    16 + (from.size() / to.size()) as Cost
}

/// The 32-bit type of the same class as a smaller one.
pub(super) fn widened(small: Scalar) -> Scalar {
    if small.is_float() { Scalar::F32 } else { Scalar::integer(4, small.is_signed()) }
}

impl Checker<'_> {
    fn converts_implicitly(&self) -> bool {
        !self.version.is_es()
            || self.extensions.contains(Extension::ExtShaderImplicitConversions)
            || self.arithmetic.meets(Scalars::SMALL.or(Scalars::BITS_64))
    }

    #[inline]
    pub(super) fn cost(&self, from: Type, to: Type) -> Option<Cost> {
        if from == to {
            return Some(0);
        }
        match (from.scalar(), to.scalar()) {
            (Some(source), Some(target)) if from.with_scalar(target) == to && self.converts_implicitly() => {
                let narrows = self.options.allow_narrowing && source.class() == target.class();
                scalar_cost(source, target)
                    .or_else(|| narrows.then(|| narrowing_cost(source, target)))
                    .filter(|_| self.arithmetic.contains(source))
            }
            (None, None) => self.same_but_for_format(from, to).then_some(0),
            _ => None,
        }
    }

    /// A function may leave the format of an image parameter open.
    fn same_but_for_format(&self, from: Type, to: Type) -> bool {
        match (self.module.types.kind(from), self.module.types.kind(to)) {
            (TypeKind::Image(from), TypeKind::Image(to)) => {
                ImageType { format: spirv::ImageFormat::Unknown, ..from } == to
            }
            (TypeKind::Sampler { .. }, TypeKind::Sampler { .. }) => false,
            (TypeKind::Array { element: from, length, .. }, TypeKind::Array { element: to, length: wanted, .. }) => {
                length == wanted && self.same_but_for_format(from, to)
            }
            _ => false,
        }
    }

    /// The scalar type that both convert to.
    #[inline]
    pub(super) fn common_scalar(&self, a: Scalar, b: Scalar) -> Option<Scalar> {
        if a == b {
            return Some(a);
        }
        let reaches = |&to: &Scalar| self.converts_implicitly() && scalar_cost(a, to).and(scalar_cost(b, to)).is_some();
        [a, b].into_iter().chain([Scalar::F32, Scalar::F64]).find(reaches)
    }

    /// Converts implicitly, or says that `purpose` needs a `ty`.
    #[inline]
    pub(super) fn coerce(&mut self, node: NodeId, ty: Type, purpose: impl FnOnce(&Self) -> String) -> NodeId {
        let found = self.ty(node);
        if found == ty || found == Type::ERROR {
            return node;
        }
        match (self.cost(found, ty), ty.scalar()) {
            _ if ty == Type::ERROR => self.poison(),
            (Some(_), Some(scalar)) => self.convert(node, scalar),
            (Some(_), None) => node,
            (None, _) => self.mismatch(node, ty, purpose(self)),
        }
    }

    #[cold]
    fn mismatch(&mut self, node: NodeId, ty: Type, purpose: String) -> NodeId {
        let (found, span) = (self.ty(node), self.span(node));
        let (found_name, wanted) = (self.type_name(found), self.type_name(ty));
        let report = self.error(span, format!("{purpose} needs type `{wanted}`, but this is `{found_name}`"));
        if found.is_vector() && ty.is_scalar_or_vector() && found.rows() > ty.rows() {
            report.help(format!("take the components that you want, as with `.{}`", &"xyzw"[..ty.rows() as usize]));
        } else if found.is_numeric() && ty.is_numeric() && (found.is_scalar() || found.components() == ty.components())
        {
            report.help(format!("convert it with `{wanted}(...)`"));
        }
        self.poison()
    }

    /// Whether operators take this type's components; if not, says which extension is missing.
    #[inline]
    pub(super) fn require_arithmetic(&mut self, ty: Type) -> bool {
        match ty.scalar() {
            Some(scalar) if !self.arithmetic.contains(scalar) => {
                self.require(Extensions::computing(scalar), self.at, || {
                    format!("computing with `{}`", ty.numeric_name())
                })
            }
            _ => true,
        }
    }

    /// The same shape with other components, as a constructor converts.
    #[inline]
    pub(super) fn convert(&mut self, node: NodeId, to: Scalar) -> NodeId {
        match self.ty(node).scalar() {
            Some(from) if from != to => self.convert_between(node, from, to),
            _ => node,
        }
    }

    /// Whether the extensions that are on let a type be stored, but not computed with.
    pub(super) fn is_only_stored(&self, scalar: Scalar) -> bool {
        scalar.size() < 4 && !self.arithmetic.contains(scalar)
    }

    fn convert_between(&mut self, node: NodeId, from: Scalar, to: Scalar) -> NodeId {
        let source = self.ty(node);
        let ty = source.with_scalar(to);
        if source.is_matrix() {
            return self.by_columns(ty, |checker, index| {
                let column = checker.extract(node, index);
                checker.convert(column, to)
            });
        }
        // A type that is only for storage can change its width and nothing else.
        let stored_only = [from, to].into_iter().find(|&it| self.is_only_stored(it));
        if let Some(small) = stored_only.filter(|_| from.class() != to.class()) {
            let wide = self.convert(node, widened(small));
            return self.convert(wide, to);
        }
        let op = match (from.class(), to.class()) {
            (Class::Bool, _) => {
                let (one, zero) = (self.whole(ty, 1), self.whole(ty, 0));
                return self.operation(Core::Select, ty, &[node, one, zero]);
            }
            (class, Class::Bool) => {
                let zero = self.whole(source, 0);
                let op = if class == Class::Float { Core::FUnordNotEqual } else { Core::INotEqual };
                return self.operation(op, ty, &[node, zero]);
            }
            (Class::Float, Class::Float) => Core::FConvert,
            (Class::Float, Class::Signed) => Core::ConvertFToS,
            (Class::Float, Class::Unsigned) => Core::ConvertFToU,
            (Class::Signed, Class::Float) => Core::ConvertSToF,
            (Class::Unsigned, Class::Float) => Core::ConvertUToF,
            (Class::Signed, Class::Signed) => Core::SConvert,
            (Class::Unsigned, Class::Unsigned) => Core::UConvert,
            _ if from.size() != to.size() => {
                let resized = self.convert(node, Scalar::integer(to.size(), from.is_signed()));
                return self.convert(resized, to);
            }
            // Specialization has no bit cast, but a sum may differ in signedness from its operands.
            _ if self.as_constant(node).is_some() => {
                let zero = self.whole(ty, 0);
                return self.operation(Core::IAdd, ty, &[node, zero]);
            }
            _ => Core::Bitcast,
        };
        if self.is_only_stored(to) {
            // A constant of the type would need the capability to compute with it.
            return self.unfolded(op.into(), ty, Traits::empty(), &[node]);
        }
        self.operation(op, ty, &[node])
    }
}
