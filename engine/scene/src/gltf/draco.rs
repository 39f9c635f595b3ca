//! `KHR_draco_mesh_compression`.

use draco_core::{DecodeLimits, DecoderBuffer, Mesh, MeshDecoder};

use super::accessor::{Component, Numbers};
use super::mesh::Unpacked;
use super::{Import, Place, schema};
use crate::error::{Result, guarded};

impl Import<'_> {
    pub(super) fn unpack_draco(&self, primitive: &schema::Primitive, place: Place) -> Result<Option<Unpacked>> {
        let Some(draco) = &primitive.extensions.draco else { return Ok(None) };
        let place = place.key("extensions.KHR_draco_mesh_compression");
        let mut input =
            DecoderBuffer::new(self.data.view(draco.buffer_view, place)?).with_limits(DecodeLimits::default());
        let mut mesh = Mesh::new();
        let damaged = |error| format!("the compressed data is damaged ({error})");
        guarded(|| MeshDecoder::new().decode(&mut input, &mut mesh).map_err(damaged))
            .or_else(|cause| place.fault(cause))?;
        self.data.reserve(mesh.num_faces(), size_of::<[u32; 3]>(), place)?;
        let indices = mesh.faces().iter().flatten().map(|point| point.0).collect();
        let mut unpacked = Unpacked { indices, attributes: Default::default() };
        for (name, &id) in &draco.attributes {
            let Some(attribute) = u32::try_from(id).ok().and_then(|id| mesh.attribute_by_unique_id(id)) else {
                return place.key("attributes").key(name).fault(format_args!("the data has no attribute {id}"));
            };
            let width = usize::from(attribute.num_components());
            self.data.reserve(mesh.num_points(), width * size_of::<f32>(), place)?;
            let mut values = attribute.read_f32s(mesh.num_points(), width);
            // The accessor, which has no data of its own, still says how to read integers.
            let accessor = primitive.attributes.get(name).and_then(|&index| self.root.accessors.get(index));
            if let Some(accessor) = accessor.filter(|accessor| accessor.normalized) {
                let component = Component::new(accessor.component_type, place)?;
                values.iter_mut().for_each(|value| *value = component.normalize(*value));
            }
            unpacked.attributes.insert(name.clone(), Numbers { values, width });
        }
        Ok(Some(unpacked))
    }
}
