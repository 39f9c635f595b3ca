//! What stage inputs and outputs may hold, and which locations they take.

use std::ops::Range;

use spirv::StorageClass;

use super::{Decorations, Flags, Number, Scalars, Type, Types};
use crate::Stage;
use crate::reflect::Scalar;

/// Components of a run of locations that a variable takes.
pub(crate) struct Claim {
    pub storage: StorageClass,
    pub locations: Range<u32>,
    components: u8,
    /// What all that share a location must agree on: float or not, width, and interpolation.
    pub kind: (bool, u32, Flags),
    index: u32,
}

impl Claim {
    /// `None` if the type does not fit at its component.
    pub fn new(types: &Types, storage: StorageClass, ty: Type, decorations: &Decorations) -> Option<Self> {
        let (first, element) = (decorations.get(Number::Location).unwrap_or(0), types.innermost(ty));
        let words = element.scalar().map_or(1, |scalar| scalar.size().div_ceil(4));
        let width = if element.is_scalar_or_vector() { element.rows() * words } else { 4 };
        let component = decorations.get(Number::Component).unwrap_or(0);
        let fits = element.is_scalar_or_vector() && component + width <= 4 && component.is_multiple_of(words);
        (fits || !decorations.has(Number::Component)).then(|| Claim {
            storage,
            locations: first..first.saturating_add(types.locations(ty)),
            components: (((1 << width.min(4)) - 1) << component) as u8,
            index: decorations.get(Number::Index).unwrap_or(0),
            kind: (
                element.scalar().is_some_and(Scalar::is_float),
                words,
                decorations.flags & ((Flags::INTERPOLATION - Flags::SMOOTH) | Flags::AUXILIARY),
            ),
        })
    }

    /// The first location that both have a part of.
    pub fn meets(&self, other: &Claim) -> Option<u32> {
        let first = self.locations.start.max(other.locations.start);
        let are_rivals = (self.storage, self.index) == (other.storage, other.index);
        (are_rivals && first < self.locations.end.min(other.locations.end)).then_some(first)
    }

    /// Whether they have the same part, where they meet.
    pub fn overlaps(&self, other: &Claim) -> bool {
        self.components & other.components != 0
    }

    pub fn is_patch(&self) -> bool {
        self.kind.2.contains(Flags::PATCH)
    }
}

/// Why an input or an output cannot have this type with these qualifiers.
pub(crate) fn type_fault(
    types: &Types,
    stage: Stage,
    storage: StorageClass,
    ty: Type,
    flags: Flags,
) -> Option<&'static str> {
    let contents = types.contents(ty);
    let is_struct = types.as_struct(types.innermost(ty)).is_some();
    let is_input = storage == StorageClass::Input;
    let (from_buffers, to_attachments) = (is_input && stage == Stage::Vertex, !is_input && stage == Stage::Fragment);
    let interpolated = is_input && stage == Stage::Fragment && !flags.intersects(Flags::FLAT | Flags::PER_VERTEX);
    let patch_stage = if is_input { Stage::TessellationEvaluation } else { Stage::TessellationControl };
    let primitive_stage = if is_input { Stage::Fragment } else { Stage::Mesh };
    let rules = [
        (
            contents.opaque || contents.scalars.contains(Scalar::Bool),
            "an input or output cannot hold a `bool` or an opaque type",
        ),
        (contents.scalars.meets(Scalars::BITS_8), "an input or output cannot hold 8-bit numbers"),
        (contents.reference, "an input or output cannot hold a buffer reference; pass its address as a `uvec2`"),
        (from_buffers && is_struct, "a vertex input cannot be a struct or block"),
        (
            to_attachments && (is_struct || contents.matrix || contents.scalars.contains(Scalar::F64)),
            "a fragment output must be a scalar, a vector or an array of them, without doubles",
        ),
        (
            (from_buffers || to_attachments) && flags.intersects(Flags::INTERPOLATION | Flags::AUXILIARY),
            "vertex inputs and fragment outputs are not interpolated",
        ),
        (
            interpolated && contents.scalars.meets(Scalars::INTEGERS.or(Scalars::BITS_64)),
            "a fragment input with integers or doubles must be `flat`",
        ),
        (
            flags.contains(Flags::PATCH) && stage != patch_stage,
            "`patch` applies to what tessellation control passes to evaluation",
        ),
        (
            flags.contains(Flags::PER_PRIMITIVE) && stage != primitive_stage,
            "`perprimitiveEXT` applies to mesh outputs and fragment inputs",
        ),
        (
            flags.contains(Flags::PER_VERTEX) && !(is_input && stage == Stage::Fragment),
            "`pervertexEXT` applies to fragment inputs",
        ),
    ];
    rules.into_iter().find(|rule| rule.0).map(|rule| rule.1)
}
