//! The names and resources that settings add: capabilities, the target's size and the destination's colour.

use spirv::{ImageFormat, StorageClass};

use super::{Checker, Declarator};
use crate::Stage;
use crate::ir::{Constant, ConstantKind, Decorations, GlobalId, ImageClass, ImageType, Member, Number, Type, TypeKind};
use crate::names::Symbol;
use crate::options::Added;
use crate::reflect::{Dimension, Scalar};
use crate::settings::{self, Capability, DestinationRead};
use crate::source::Span;
use crate::tree::{Destination, Home, NodeId, VariableId};

impl Checker<'_> {
    /// The value of a name that starts with `vulkiln_`, if it has one.
    pub(super) fn setting(&mut self, name: Symbol) -> Option<NodeId> {
        if self.names.text(name) == settings::TARGET_SIZE {
            let block = self.target_size();
            let block = self.variable_node(block);
            return Some(self.part_as(block, 0, Type::vector(Scalar::F32, 2)));
        }
        let constant = self.capability(Capability::from_name(self.names.text(name))?);
        Some(self.constant(constant))
    }

    pub(super) fn capability(&mut self, capability: Capability) -> Constant {
        let named = &mut self.tree.extras.dependencies.capabilities;
        let is_new = named.binary_search(&capability).inspect_err(|&index| named.insert(index, capability)).is_err();
        let ty = if capability.is_flag() { Type::BOOL } else { Type::UINT };
        // A module leaves the choice to each shader that uses it.
        if let Some(&(_, value)) =
            self.options.capabilities.iter().find(|given| given.0 == capability && !self.is_module)
        {
            return self.module.constants.leaf(ty, ConstantKind::Scalar(value.into()));
        }
        let (id, bits) = (capability.constant_id(), capability.least().into());
        let constant = self.module.constants.leaf(ty, ConstantKind::Specialization { id, bits });
        if is_new {
            let name = self.names.intern(capability.name());
            self.add_specialization(name, self.at, id, constant);
        }
        constant
    }

    /// The block that holds the target's size.
    pub(super) fn target_size(&mut self) -> VariableId {
        if let Some(block) = self.tree.extras.target_size {
            return block;
        }
        let (ty, offset) = (Type::vector(Scalar::F32, 2), self.options.target_size_at.map_or(0, |place| place.1));
        if !offset.is_multiple_of(8) || offset > i32::MAX.cast_unsigned() {
            self.error(
                Span::NONE,
                format!("the offset of the target's size must be a multiple of 8 below 2 GiB, not {offset}"),
            );
        }
        let member = Member::new(self.names.intern("size"), Span::NONE, ty, Decorations::NONE);
        let (block, _) =
            self.added_block(settings::TARGET_SIZE, vec![Member { offset, size: 8, ..member }], Added::TargetSize);
        *self.tree.extras.target_size.insert(block)
    }

    /// Declares what the flip may need. It is left out again if the lowering finds no use for it.
    pub(super) fn prepare_flip(&mut self) {
        if self.options.flip_frag_y && self.stage == Stage::Fragment {
            self.target_size();
        }
    }

    /// Makes an `inout` output start as the colour that the target holds.
    pub(super) fn add_destination(&mut self, output: VariableId) {
        let variable = self.tree.variables[output];
        let Home::Global(output) = variable.home else { return };
        let decorations = self.module.globals[output].decorations;
        let scalar = variable.ty.scalar().filter(|it| it.size() == 4 && variable.ty.is_scalar_or_vector());
        let location = decorations.get(Number::Location).filter(|&location| location < settings::DESTINATIONS);
        let is_plain = !decorations.has(Number::Component) && !decorations.has(Number::Index);
        let (Some(scalar), Some(location), true) = (scalar, location, is_plain) else {
            if variable.ty != Type::ERROR {
                let most = settings::DESTINATIONS - 1;
                self.error(variable.span, format!("an `inout` output must be a 32-bit scalar or vector with a location from 0 to {most}, and no `component` or `index`"));
            }
            return;
        };
        let mut decorations = self.added_decorations(Added::Destination(location));
        let (class, dimension, frag_coord) = if self.options.destination_read == DestinationRead::Attachment {
            decorations.set(Number::InputAttachmentIndex, location);
            (ImageClass::Storage, Dimension::Subpass, None)
        } else {
            (ImageClass::Texture, Dimension::D2, self.frag_coord())
        };
        let (arrayed, multisampled, shadow, format) = (false, false, false, ImageFormat::Unknown);
        let image = ImageType { class, scalar, dimension, arrayed, multisampled, shadow, format };
        let ty = self.module.types.intern(TypeKind::Image(image));
        let declarator =
            Declarator { name: self.names.intern(&settings::destination_name(location)), span: variable.span, ty };
        let source = self.module.globals.next_id();
        self.add_global(declarator, StorageClass::UniformConstant, decorations);
        self.tree.extras.destinations.push(Destination { output, source, frag_coord });
        self.tree.extras.dependencies.destination = true;
    }

    fn frag_coord(&mut self) -> Option<GlobalId> {
        let name = self.names.intern("gl_FragCoord");
        let node = self.identifier(name, self.at);
        let home = self.tree.variables[self.tree.root_variable(node)?].home;
        if let Home::Global(global) = home { Some(global) } else { None }
    }
}
