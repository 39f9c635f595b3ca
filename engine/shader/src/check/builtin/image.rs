//! Queries of textures and images, and loads and stores of images.

use spirv::{ImageOperands, Op as Core};

use crate::builtins::Special;
use crate::check::Checker;
use crate::check::call::Signature;
use crate::check::node::Nodes;
use crate::ir::{Flags, ImageClass, ImageType, Type};
use crate::names::Symbol;
use crate::reflect::{Dimension, Precision, Scalar};
use crate::tree::{Direction, NodeId};

impl Checker<'_> {
    pub(super) fn image_function(
        &mut self,
        name: Symbol,
        special: Special,
        image: ImageType,
        arguments: &[NodeId],
    ) -> Option<NodeId> {
        let (is_storage, is_subpass) = (image.class == ImageClass::Storage, image.dimension == Dimension::Subpass);
        let named_for_images = !self.names.text(name).starts_with("texture");
        if named_for_images != is_storage || is_subpass != (special == Special::SubpassLoad) {
            return None;
        }
        let texel = Type::vector(image.scalar, 4);
        let mut signature = Signature::from_slice(&[(self.ty(arguments[0]), Direction::In)]);
        let last = match special {
            Special::Size => image.has_levels().then_some((Type::INT, Direction::In)),
            Special::Samples if image.multisampled => None,
            Special::Levels if image.has_levels() => None,
            Special::QueryLod if image.has_levels() && image.class == ImageClass::Combined => {
                Some((Type::vector(Scalar::F32, image.coordinates()), Direction::In))
            }
            Special::SubpassLoad => image.multisampled.then_some((Type::INT, Direction::In)),
            Special::ImageLoad { sparse } => {
                signature = self.texel_signature(image, arguments[0]);
                sparse.then_some((texel, Direction::Out))
            }
            Special::ImageStore => {
                signature = self.texel_signature(image, arguments[0]);
                Some((texel, Direction::In))
            }
            _ => return None,
        };
        signature.extend(last);
        let Some(mut operands) = self.fit(name, &[&signature], arguments) else { return Some(self.poison()) };
        let (op, ty) = match special {
            Special::Size => {
                let axes = if image.dimension == Dimension::Cube { 2 } else { image.coordinates() };
                let op = if image.has_levels() { Core::ImageQuerySizeLod } else { Core::ImageQuerySize };
                (op, Type::vector(Scalar::I32, axes + u32::from(image.arrayed)))
            }
            Special::Samples => (Core::ImageQuerySamples, Type::INT),
            Special::Levels => (Core::ImageQueryLevels, Type::INT),
            Special::QueryLod if !self.require_derivatives(name) => return Some(self.poison()),
            Special::QueryLod => (Core::ImageQueryLod, Type::vector(Scalar::F32, 2)),
            _ => return Some(self.access_texel(special, image, operands)),
        };
        if special != Special::QueryLod {
            operands[0] = self.without_sampler(name, image, operands[0]);
        }
        let query = self.effect(op, ty, &operands);
        self.tree.nodes[query].precision = Some(Precision::High);
        Some(query)
    }

    /// The parameters that pick a texel of a storage image.
    pub(super) fn texel_signature(&self, image: ImageType, source: NodeId) -> Signature {
        // A cube array counts its faces through the layers, in one coordinate.
        let coordinate = Type::vector(Scalar::I32, (image.coordinates() + u32::from(image.arrayed)).min(3));
        let types = [self.ty(source), coordinate].into_iter().chain(image.multisampled.then_some(Type::INT));
        types.map(|ty| (ty, Direction::In)).collect()
    }

    fn access_texel(&mut self, special: Special, image: ImageType, mut operands: Nodes) -> NodeId {
        let (source, writes) = (operands[0], special == Special::ImageStore);
        let flags = self.memory_flags(source);
        if flags.contains(if writes { Flags::READONLY } else { Flags::WRITEONLY }) {
            return self
                .fail(self.span(source), format!("this image is `{}`", if writes { "readonly" } else { "writeonly" }));
        }
        if special == Special::SubpassLoad {
            operands.insert(1, self.whole(Type::vector(Scalar::I32, 2), 0));
        }
        let sample = image.multisampled.then(|| operands.remove(2));
        let target = if special == (Special::ImageLoad { sparse: true }) { operands.pop() } else { None };
        let (mut mask, mut scope) = (ImageOperands::NONE, None);
        if self.module.vulkan_memory_model {
            scope = flags.coherence().map(|scope| self.uint(scope as u32));
            mask.set(ImageOperands::NON_PRIVATE_TEXEL, scope.is_some() || flags.contains(Flags::NONPRIVATE));
            mask.set(ImageOperands::VOLATILE_TEXEL, flags.contains(Flags::VOLATILE));
        }
        let coherence = if writes { ImageOperands::MAKE_TEXEL_AVAILABLE } else { ImageOperands::MAKE_TEXEL_VISIBLE };
        self.add_image_operands(&mut operands, mask, &[(ImageOperands::SAMPLE, sample), (coherence, scope)]);
        if writes {
            return self.effect(Core::ImageWrite, Type::VOID, &operands);
        }
        let op = if target.is_some() { Core::ImageSparseRead } else { Core::ImageRead };
        let value = self.texel_operation(op, Type::vector(image.scalar, 4), &operands, target);
        self.tree.nodes[value].precision = self.tree.nodes[source].precision.filter(|_| target.is_none());
        value
    }
}
