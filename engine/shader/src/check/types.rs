//! Array types, structs and default precisions.

use super::scope::Binding;
use super::{Checker, Declarator, Qualifiers};
use crate::evaluate::scalar::to_integer;
use crate::ir::{Flags, ImageClass, ImageType, Length, Member, Role, Type, TypeKind};
use crate::names::Symbol;
use crate::reflect::{Dimension, Precision, Scalar};
use crate::source::Span;
use crate::tree::NodeId;
use crate::{Stage, limits};

/// A member as the source declares it.
pub(crate) struct Field {
    pub declarator: Declarator,
    pub qualifiers: Qualifiers,
}

impl Checker<'_> {
    /// A type that a keyword names, if this dialect has it.
    #[inline]
    pub fn builtin_type(&mut self, ty: Type, span: Span) -> Type {
        if ty.scalar() == Some(Scalar::F64) && !self.arithmetic.contains(Scalar::F64) {
            self.error(span, "GLSL ES has no doubles");
            return Type::ERROR;
        }
        if !ty.is_numeric()
            && self.module.types.as_image(ty).is_some_and(|image| image.dimension == Dimension::Rectangle)
        {
            self.error(span, "Vulkan has no rectangle textures")
                .help("use the 2D type, with `texelFetch` or coordinates from 0 to 1");
            return Type::ERROR;
        }
        ty
    }

    /// Whether values of the type can be copied, compared and returned.
    pub(super) fn is_value_type(&self, ty: Type) -> bool {
        let contents = self.module.types.contents(ty);
        ty.is_numeric()
            || !(contents.opaque || contents.unsized_array || contents.fields == 0)
                && self.module.types.as_block(ty).is_none()
    }

    /// `None` after an error.
    pub fn array_length(&mut self, size: NodeId) -> Option<Length> {
        let (ty, span) = (self.ty(size), self.span(size));
        let Some((constant, scalar)) = self.as_constant(size).zip(ty.scalar()).filter(|_| ty.is_integer_scalar())
        else {
            if ty != Type::ERROR {
                self.error(span, "the size of an array must be a constant integer");
            }
            return None;
        };
        let default = self.module.constants.default_of(constant);
        let value = to_integer(scalar, self.module.constants.bits(default)?);
        let length = u32::try_from(value.max(0)).unwrap_or(u32::MAX);
        if length == 0 {
            self.error(span, format!("the size of an array must be positive, but this is {value}"));
            return None;
        }
        Some(if default == constant {
            Length::Fixed(length)
        } else {
            Length::Specialized { constant, default: length }
        })
    }

    pub fn array_type(&mut self, element: Type, length: Option<Length>, span: Span) -> Type {
        match length {
            _ if element == Type::VOID => {
                self.error(span, "there are no arrays of `void`");
                Type::ERROR
            }
            Some(length) if element != Type::ERROR => {
                let ty = self.module.types.array(element, length);
                self.within_limits(ty, span)
            }
            _ => Type::ERROR,
        }
    }

    pub(super) fn within_limits(&mut self, ty: Type, span: Span) -> Type {
        let contents = self.module.types.contents(ty);
        let message = if contents.depth > limits::TYPE_DEPTH {
            format!("this type nests arrays and structs more than {} deep", limits::TYPE_DEPTH)
        } else if contents.components > limits::COMPONENTS {
            format!("this type holds more than {} numbers", limits::COMPONENTS)
        } else if contents.fields > limits::FIELDS {
            format!("this type has more than {} fields, counting those of the structs in it", limits::FIELDS)
        } else {
            return ty;
        };
        self.error(span, message);
        Type::ERROR
    }

    pub fn structure(&mut self, name: Symbol, span: Span, fields: Vec<Field>) -> Type {
        self.check_not_reserved(name, span);
        for Field { declarator, qualifiers } in &fields {
            let flags = qualifiers.decorations.flags - Flags::PRECISE - Flags::NONUNIFORM;
            if qualifiers.storage.is_some() || !flags.is_empty() || qualifiers.has_layout() {
                self.error(qualifiers.span, "a member of a struct takes no qualifier but a precision");
            }
            if self.module.types.contents(declarator.ty).unsized_array {
                self.error(declarator.span, "an array in a struct needs a size");
            }
            self.check_not_reserved(declarator.name, declarator.span);
        }
        let members = self.members(&fields, span);
        let broken = members.is_empty() || members.iter().any(|member| member.ty == Type::ERROR);
        let id = self.module.types.add_struct(name, span, Role::Plain, members);
        let ty = if broken { Type::ERROR } else { self.within_limits(self.module.types[id].ty, span) };
        self.declare(name, span, Binding::Type(ty));
        ty
    }

    /// What structs and blocks have in common.
    pub(super) fn members(&mut self, fields: &[Field], span: Span) -> Vec<Member> {
        if fields.is_empty() && !self.incomplete || fields.len() > limits::MEMBERS {
            self.error(span, format!("a struct or block needs between 1 and {} members", limits::MEMBERS));
            return Vec::new();
        }
        let mut members: Vec<Member> = Vec::with_capacity(fields.len());
        let mut seen = rustc_hash::FxHashSet::default();
        for &Field { declarator: Declarator { name, span, mut ty }, ref qualifiers } in fields {
            // Searching is the faster way for the few members that are usual.
            if (fields.len() < 64 || !seen.insert(name))
                && let Some(earlier) = members.iter().find(|member| member.name == name)
            {
                let message = format!("there are two members named `{}`", self.text(name));
                self.error(span, message).related(earlier.span, "first declared here");
            }
            let inner_unsized =
                self.module.types.as_array(ty).is_some_and(|it| self.module.types.contents(it.0).unsized_array);
            if ty == Type::VOID || inner_unsized {
                self.error(
                    span,
                    if inner_unsized {
                        "only the first size of an array can be left out"
                    } else {
                        "a member cannot be `void`"
                    },
                );
                ty = Type::ERROR;
            }
            let mut decorations = qualifiers.decorations;
            decorations.precision = self.precision_of(qualifiers, ty, span);
            members.push(Member::new(name, span, ty, decorations));
        }
        members
    }

    /// The type under which default precisions are kept, if this one has a precision.
    fn precision_key(&self, ty: Type) -> Option<Type> {
        let ty = self.module.types.innermost(ty);
        match ty.scalar() {
            Some(Scalar::F32) => Some(Type::FLOAT),
            Some(Scalar::I32 | Scalar::U32) => Some(Type::INT),
            Some(_) => None,
            None => matches!(self.module.types.kind(ty), TypeKind::Image(_) | TypeKind::Sampler { .. }).then_some(ty),
        }
    }

    #[cold]
    fn check_takes_precision(&mut self, ty: Type, span: Span) {
        let element = self.module.types.innermost(ty);
        if element.scalar() == Some(Scalar::Bool) || self.module.types.as_struct(element).is_some() {
            self.error(span, format!("`{}` cannot have a precision", self.type_name(ty)));
        }
    }

    pub fn default_precision(&mut self, ty: Type, precision: Precision, span: Span) {
        if self.precision_key(ty) == Some(ty) {
            let depth = self.memory.scopes.depth();
            self.memory.precisions.retain(|earlier| (earlier.0, earlier.1) != (depth, ty));
            self.memory.precisions.push((depth, ty, precision));
        } else if ty != Type::ERROR {
            self.error(span, "`precision` applies to `float`, `int` and the sampler and image types");
        }
    }

    #[inline]
    pub(super) fn precision_of(&mut self, qualifiers: &Qualifiers, ty: Type, span: Span) -> Option<Precision> {
        let written = qualifiers.decorations.precision;
        let Some(key) = self.precision_key(ty) else {
            if written.is_some() {
                self.check_takes_precision(ty, span);
            }
            return None;
        };
        // Browsers on desktops compute toys in full precision, whatever they say.
        if self.is_toy {
            return Some(Precision::High);
        }
        let stated = || self.memory.precisions.iter().rev().find(|statement| statement.1 == key).map(|it| it.2);
        written.or_else(stated).or_else(|| {
            let is_fragment = self.stage == Stage::Fragment;
            Some(match self.module.types.as_image(key) {
                _ if !self.version.is_es() => Precision::High,
                Some(ImageType {
                    class: ImageClass::Combined,
                    scalar: Scalar::F32,
                    dimension: Dimension::D2 | Dimension::Cube,
                    arrayed: false,
                    shadow: false,
                    multisampled: false,
                    ..
                }) => Precision::Low,
                _ if is_fragment && key == Type::INT => Precision::Medium,
                _ if is_fragment && key == Type::FLOAT => {
                    self.error(span, "this needs a precision: GLSL ES has no default for `float` in fragment shaders")
                        .help("add `precision highp float;` before it");
                    self.memory.precisions.insert(0, (0, key, Precision::High));
                    Precision::High
                }
                _ => Precision::High,
            })
        })
    }
}
