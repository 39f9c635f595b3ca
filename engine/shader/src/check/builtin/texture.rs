//! The functions that sample, fetch and gather.

use spirv::{ImageOperands, Op as Core};

use crate::builtins::Lookup;
use crate::check::Checker;
use crate::check::call::Signature;
use crate::check::node::Nodes;
use crate::extension::{Extension, Extensions};
use crate::ir::{ImageClass, ImageType, Length, Type, TypeKind};
use crate::names::Symbol;
use crate::reflect::{Dimension, Scalar};
use crate::tree::{Direction, Need, NodeId, Restriction};

fn floats(size: u32) -> Type {
    Type::vector(Scalar::F32, size)
}

fn integers(size: u32) -> Type {
    Type::vector(Scalar::I32, size)
}

/// Whether the function exists for this type of texture.
fn applies(lookup: Lookup, image: ImageType) -> bool {
    use Dimension::*;
    let is_cube = image.dimension == Cube;
    let kind_fits = if lookup.contains(Lookup::FETCH) {
        !is_cube
            && !image.shadow
            && (!lookup.contains(Lookup::OFFSET) || !image.multisampled && image.dimension != Buffer)
    } else {
        image.class == ImageClass::Combined && !image.multisampled && image.dimension != Buffer
    };
    let unless = |flags: Lookup, excluded: bool| !(lookup.intersects(flags) && excluded);
    kind_fits
        && image.class != ImageClass::Storage
        && unless(Lookup::OFFSET | Lookup::OFFSETS, is_cube)
        && unless(Lookup::PROJECTIVE, is_cube || image.arrayed)
        && unless(Lookup::LOD | Lookup::CLAMP, image.dimension == Rectangle)
        && unless(Lookup::GATHER, !matches!(image.dimension, D2 | Cube | Rectangle))
        && unless(Lookup::SPARSE, matches!(image.dimension, D1 | Buffer))
}

/// The shape of one call.
#[derive(Clone, Copy)]
struct Call {
    lookup: Lookup,
    image: ImageType,
    /// Whether the depth to compare with is an argument of its own.
    separate_reference: bool,
    result: Type,
}

impl Call {
    fn has(self, flags: Lookup) -> bool {
        self.lookup.intersects(flags)
    }

    /// Whether a fetch names a level or a sample.
    fn fetches_by_index(self) -> bool {
        self.has(Lookup::FETCH) && (self.image.multisampled || self.image.has_levels())
    }

    fn is_implicit(self) -> bool {
        !self.has(Lookup::FETCH | Lookup::GATHER | Lookup::LOD | Lookup::GRADIENT)
    }

    fn op(self, explicit: bool) -> Core {
        use Core::*;
        let [plain, sparse] = match (self.image.shadow, explicit) {
            _ if self.has(Lookup::FETCH) => [ImageFetch, ImageSparseFetch],
            (false, _) if self.has(Lookup::GATHER) => [ImageGather, ImageSparseGather],
            (true, _) if self.has(Lookup::GATHER) => [ImageDrefGather, ImageSparseDrefGather],
            (false, false) if self.has(Lookup::PROJECTIVE) => [ImageSampleProjImplicitLod; 2],
            (false, true) if self.has(Lookup::PROJECTIVE) => [ImageSampleProjExplicitLod; 2],
            (true, false) if self.has(Lookup::PROJECTIVE) => [ImageSampleProjDrefImplicitLod; 2],
            (true, true) if self.has(Lookup::PROJECTIVE) => [ImageSampleProjDrefExplicitLod; 2],
            (false, false) => [ImageSampleImplicitLod, ImageSparseSampleImplicitLod],
            (false, true) => [ImageSampleExplicitLod, ImageSparseSampleExplicitLod],
            (true, false) => [ImageSampleDrefImplicitLod, ImageSparseSampleDrefImplicitLod],
            (true, true) => [ImageSampleDrefExplicitLod, ImageSparseSampleDrefExplicitLod],
        };
        if self.has(Lookup::SPARSE) { sparse } else { plain }
    }
}

impl Checker<'_> {
    pub(super) fn lookup(
        &mut self,
        name: Symbol,
        lookup: Lookup,
        image: ImageType,
        arguments: &[NodeId],
    ) -> Option<NodeId> {
        if !applies(lookup, image) {
            return None;
        }
        let gathers = lookup.contains(Lookup::GATHER);
        let call = Call {
            lookup,
            image,
            separate_reference: image.shadow && (gathers || image.dimension == Dimension::Cube && image.arrayed),
            result: Type::vector(image.scalar, if image.shadow && !gathers { 1 } else { 4 }),
        };
        let (signature, has_optional) = self.lookup_signature(call, arguments);
        let signatures = [&signature[..signature.len() - 1], &signature[..]];
        let Some(arguments) = self.fit(name, &signatures[usize::from(!has_optional)..], arguments) else {
            return Some(self.poison());
        };
        let has_bias = call.is_implicit() && has_optional && arguments.len() == signature.len();
        let is_layered = image.arrayed && image.dimension != Dimension::D1;
        if image.shadow
            && (call.has(Lookup::LOD) && (is_layered || image.dimension == Dimension::Cube) || has_bias && is_layered)
        {
            self.require(Extensions::of(&[Extension::ExtTextureShadowLod]), self.at, || {
                "a level or bias for this shadow sampler".into()
            });
        }
        if (has_bias || call.is_implicit() && call.has(Lookup::CLAMP))
            && !self.restrict(Restriction { need: Need::Bias, span: self.at, name })
        {
            return Some(self.poison());
        }
        Some(self.sample(name, call, &arguments).unwrap_or_else(|| self.poison()))
    }

    /// The parameters, and whether the last may be left out.
    fn lookup_signature(&mut self, call: Call, arguments: &[NodeId]) -> (Signature, bool) {
        let (image, axes) = (call.image, call.image.coordinates());
        let count = axes + u32::from(image.arrayed);
        let given_four = arguments.get(1).is_some_and(|&it| self.ty(it).is_vector() && self.ty(it).rows() == 4);
        let coordinate = match () {
            _ if call.has(Lookup::FETCH) => integers(count),
            _ if call.has(Lookup::PROJECTIVE) => floats(if image.shadow || given_four { 4 } else { count + 1 }),
            _ if image.shadow && !call.separate_reference => floats((count + 1).max(3)),
            _ => floats(count),
        };
        let offsets =
            if call.has(Lookup::OFFSETS) { self.module.types.array(integers(2), Length::Fixed(4)) } else { Type::VOID };
        let optional = match () {
            _ if call.has(Lookup::GATHER) && !image.shadow => Some(Type::INT),
            _ if call.is_implicit() && image.dimension != Dimension::Rectangle => Some(Type::FLOAT),
            _ => None,
        };
        let inputs = [
            (true, self.ty(arguments[0])),
            (true, coordinate),
            (call.separate_reference, Type::FLOAT),
            (call.has(Lookup::LOD), Type::FLOAT),
            (call.fetches_by_index(), Type::INT),
            (call.has(Lookup::GRADIENT), floats(axes)),
            (call.has(Lookup::GRADIENT), floats(axes)),
            (call.has(Lookup::OFFSET), integers(axes)),
            (call.has(Lookup::OFFSETS), offsets),
            (call.has(Lookup::CLAMP), Type::FLOAT),
        ];
        let mut signature: Signature =
            inputs.iter().filter(|input| input.0).map(|input| (input.1, Direction::In)).collect();
        signature.extend(call.has(Lookup::SPARSE).then_some((call.result, Direction::Out)));
        signature.extend(optional.map(|ty| (ty, Direction::In)));
        (signature, optional.is_some())
    }

    fn sample(&mut self, name: Symbol, call: Call, arguments: &[NodeId]) -> Option<NodeId> {
        let mut rest = arguments[2..].iter().copied();
        let mut next_if = |present: bool| if present { rest.next() } else { None };
        let (mut coordinate, mut reference) = (arguments[1], next_if(call.separate_reference));
        let level = next_if(call.has(Lookup::LOD) || call.fetches_by_index());
        let gradients = [next_if(call.has(Lookup::GRADIENT)), next_if(call.has(Lookup::GRADIENT))];
        let (offset, clamp) = (next_if(call.has(Lookup::OFFSET | Lookup::OFFSETS)), next_if(call.has(Lookup::CLAMP)));
        let (texel, optional) = (next_if(call.has(Lookup::SPARSE)), next_if(true));

        let size = self.ty(coordinate).rows();
        if call.image.shadow && reference.is_none() {
            reference = Some(self.extract(coordinate, if call.has(Lookup::PROJECTIVE) { 2 } else { size - 1 }));
        }
        if call.has(Lookup::PROJECTIVE) {
            coordinate = self.shuffle(coordinate, (0..call.image.coordinates()).chain([size - 1]));
        }
        let source =
            if call.has(Lookup::FETCH) { self.without_sampler(name, call.image, arguments[0]) } else { arguments[0] };
        let mut operands = Nodes::from_slice(&[source, coordinate]);
        operands.extend(reference);
        if call.has(Lookup::GATHER) && !call.image.shadow {
            let component = optional.unwrap_or_else(|| self.whole(Type::INT, 0));
            if self.as_constant(component).is_none()
                || self.as_integer(component).is_some_and(|it| !(0..4).contains(&it))
            {
                self.error(self.span(component), "the component to gather must be a constant from 0 to 3");
            }
            operands.push(component);
        }

        // Where there are no derivatives, GLSL reads the base level.
        let needs_base = call.is_implicit() && !self.has_derivatives();
        let level = level.or_else(|| needs_base.then(|| self.whole(Type::FLOAT, 0)));
        let is_constant = offset.is_none_or(|offset| self.as_constant(offset).is_some());
        if !is_constant && !call.lookup.contains(Lookup::GATHER | Lookup::OFFSET) {
            self.error(self.span(offset?), "a texel offset must be a constant");
        }
        let extras = [
            (ImageOperands::BIAS, optional.filter(|_| call.is_implicit())),
            (ImageOperands::LOD, level.filter(|_| !call.image.multisampled)),
            (ImageOperands::GRAD, gradients[0]),
            (ImageOperands::GRAD, gradients[1]),
            (ImageOperands::CONST_OFFSET, offset.filter(|_| is_constant && call.has(Lookup::OFFSET))),
            (ImageOperands::OFFSET, offset.filter(|_| !is_constant)),
            (ImageOperands::CONST_OFFSETS, offset.filter(|_| call.has(Lookup::OFFSETS))),
            (ImageOperands::SAMPLE, level.filter(|_| call.image.multisampled)),
            (ImageOperands::MIN_LOD, clamp),
        ];
        self.add_image_operands(&mut operands, ImageOperands::NONE, &extras);
        let op = call.op(level.is_some() || gradients[0].is_some());
        let value = self.texel_operation(op, call.result, &operands, texel);
        self.tree.nodes[value].precision = self.tree.nodes[arguments[0]].precision.filter(|_| texel.is_none());
        Some(value)
    }

    /// `extras` are in the order of their bits.
    pub(super) fn add_image_operands(
        &mut self,
        operands: &mut Nodes,
        mask: ImageOperands,
        extras: &[(ImageOperands, Option<NodeId>)],
    ) {
        let mask = extras.iter().filter(|extra| extra.1.is_some()).fold(mask, |mask, extra| mask | extra.0);
        if !mask.is_empty() {
            operands.push(self.literal(mask.bits()));
            operands.extend(extras.iter().filter_map(|extra| extra.1));
        }
    }

    /// A sparse operation stores its texel in `target`, and has the residency code as its value.
    pub(super) fn texel_operation(
        &mut self,
        op: Core,
        ty: Type,
        operands: &[NodeId],
        target: Option<NodeId>,
    ) -> NodeId {
        let Some(target) = target else { return self.effect(op, ty, operands) };
        let pair_type = self.module.types.intern(TypeKind::Pair(Type::INT, ty));
        let pair = self.effect(op, pair_type, operands);
        let (code, texel) = (self.extract(pair, 0), self.extract(pair, 1));
        self.copy_out(pair, &[(target, texel)], code)
    }

    /// The image itself, for the functions that use no sampler.
    pub(super) fn without_sampler(&mut self, name: Symbol, image: ImageType, source: NodeId) -> NodeId {
        if image.class == ImageClass::Texture && image.dimension != Dimension::Buffer {
            let subject = format!("`{}` on a texture without a sampler", self.names.text(name));
            self.require(Extensions::of(&[Extension::ExtSamplerlessTextureFunctions]), self.at, || subject);
        }
        // `sampler2D(texture, sampler)` need not be made only to be taken apart.
        if let crate::tree::NodeKind::Operation { op: crate::ir::Op::Core(Core::SampledImage), operands } =
            self.tree.nodes[source].kind
        {
            return self.tree.node_lists[operands.start as usize];
        }
        // A texel buffer has no sampler in SPIR-V, whatever GLSL calls it.
        if image.class != ImageClass::Combined || image.dimension == Dimension::Buffer {
            return source;
        }
        let ty = self.module.types.intern(TypeKind::Image(ImageType { class: ImageClass::Texture, ..image }));
        self.effect(Core::Image, ty, &[source])
    }
}
