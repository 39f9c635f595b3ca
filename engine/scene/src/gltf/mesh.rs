//! Meshes and their primitives.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec3, Vec4};
use rayon::prelude::*;

use super::accessor::Numbers;
use super::{Import, Place, schema};
use crate::error::Result;
use crate::{Geometry, Influence, Material, Mesh, MeshId, MorphTarget, Primitive, Scene, Topology};

/// What a compressed primitive holds in place of its accessors' data.
pub(super) struct Unpacked {
    pub indices: Vec<u32>,
    pub attributes: BTreeMap<String, Numbers<f32>>,
}

/// The geometry of each primitive of each mesh in turn. glTF says to skip those that have no positions.
type Geometries = Vec<Option<Arc<Geometry>>>;

impl Import<'_> {
    pub(super) fn geometries(&self) -> Result<Geometries> {
        // Exporters repeat a mesh for each material that it has; those share their geometry here.
        let (mut distinct, mut known, mut uses) = (Vec::new(), BTreeMap::new(), Vec::new());
        for (mesh_index, mesh) in self.root.meshes.iter().enumerate() {
            for (index, primitive) in mesh.primitives.iter().enumerate() {
                let schema::Primitive { attributes, indices, mode, targets, extensions, .. } = primitive;
                let packed = extensions.draco.as_ref().map(|draco| (draco.buffer_view, &draco.attributes));
                let key = (
                    attributes,
                    indices,
                    mode,
                    targets,
                    packed,
                    self.tangent_uv_set(primitive),
                    self.is_blended(primitive),
                );
                let slot = *known.entry(key).or_insert(distinct.len());
                match slot == distinct.len() {
                    true => distinct.push((mesh_index, index, primitive)),
                    false => self.progress.step(),
                }
                uses.push(slot);
            }
        }
        let decoded = distinct.par_iter().map(|&(mesh, index, primitive)| {
            let geometry = self.geometry(primitive, Place::Root("meshes").index(mesh).key("primitives").index(index));
            self.progress.step();
            geometry
        });
        // Collected whole, so that the error reported is the first in the file and not the first to be found.
        let decoded = decoded.collect::<Vec<_>>().into_iter().collect::<Result<Geometries>>()?;
        Ok(uses.into_iter().map(|slot| decoded[slot].clone()).collect())
    }

    /// The primitive's material, and those of its variants.
    fn materials_of(&self, primitive: &schema::Primitive) -> impl Iterator<Item = &schema::Material> {
        let variants = primitive.extensions.variants.mappings.iter().map(|mapping| mapping.material);
        [primitive.material].into_iter().chain(variants).flatten().filter_map(|index| self.root.materials.get(index))
    }

    fn is_blended(&self, primitive: &schema::Primitive) -> bool {
        self.materials_of(primitive).any(|material| material.alpha_mode.as_deref() == Some("BLEND"))
    }

    /// The texture coordinates from which tangents must be made, if any of the primitive's materials needs them.
    fn tangent_uv_set(&self, primitive: &schema::Primitive) -> Option<usize> {
        self.materials_of(primitive).find_map(|material| {
            let schema::MaterialExtensions { clearcoat, anisotropy, .. } = &material.extensions;
            let maps = [&material.normal_texture, &clearcoat.clearcoat_normal_texture, &anisotropy.anisotropy_texture];
            let mapped = maps.into_iter().flatten().next().map(|info| info.uv_set());
            mapped.or((anisotropy.anisotropy_strength > 0.0).then_some(0))
        })
    }

    #[cfg(not(feature = "draco"))]
    fn unpack_draco(&self, _: &schema::Primitive, _: Place) -> Result<Option<Unpacked>> {
        Ok(None)
    }

    fn geometry(&self, primitive: &schema::Primitive, place: Place) -> Result<Option<Arc<Geometry>>> {
        let (packed_indices, unpacked) =
            self.unpack_draco(primitive, place)?.map(|it| (it.indices, it.attributes)).unzip();
        let mut source = Attributes {
            import: self,
            primitive,
            unpacked: unpacked.unwrap_or_default(),
            place: place.key("attributes"),
        };
        let positions: Vec<Vec3> = source.read("POSITION", &[3])?.into_vectors();
        if positions.is_empty() {
            self.warn(place, "it has no positions, and is left out");
            return Ok(None);
        }
        let vertices = positions.len();
        let (mode, indices) = match (packed_indices, primitive.indices) {
            (Some(triangles), _) => (4, triangles),
            (None, Some(index)) => (primitive.mode, self.data.indices(index, place.key("indices"))?),
            (None, None) => (primitive.mode, (0..vertices as u32).collect()),
        };
        let Some((topology, indices)) = to_list(mode, indices) else {
            return place.key("mode").fault(format_args!("{mode} is not a primitive mode"));
        };
        let mut builder = Geometry::builder(positions)
            .topology(topology)
            .indices(indices)
            .normals(source.read("NORMAL", &[3])?.into_vectors())
            .tangents(source.read("TANGENT", &[4])?.into_vectors())
            .colors(source.colors()?)
            .influences(source.influences(vertices)?);
        for set in 0..Geometry::MAX_UV_SETS {
            builder = builder.uvs(set, source.read(&format!("TEXCOORD_{set}"), &[2])?.into_vectors());
        }
        for (index, target) in primitive.targets.iter().enumerate() {
            builder = builder.morph_target(self.morph_target(target, place.key("targets").index(index))?);
        }
        if let Some(set) = self.tangent_uv_set(primitive) {
            builder = builder.generate_tangents(set);
        }
        let geometry = builder.build().or_else(|error| place.fault(error))?;
        Ok(Some(Arc::new(if self.is_blended(primitive) { geometry } else { geometry.in_cache_order().with_levels() })))
    }

    fn morph_target(&self, target: &schema::Attributes, place: Place) -> Result<MorphTarget> {
        let offsets =
            |name| target.get(name).map_or(Ok(Vec::new()), |&index| self.data.vectors(index, place.key(name)));
        if let Some(name) = target.keys().find(|name| name.starts_with("TEXCOORD") || name.starts_with("COLOR")) {
            self.warn(place.key(name), "only positions, normals and tangents are morphed");
        }
        Ok(MorphTarget { positions: offsets("POSITION")?, normals: offsets("NORMAL")?, tangents: offsets("TANGENT")? })
    }

    pub(super) fn add_meshes(
        &self,
        scene: &mut Scene,
        materials: Vec<Material>,
        shapes: Geometries,
    ) -> Result<Vec<MeshId>> {
        let materials: Vec<_> = materials.into_iter().map(|material| scene.add_material(material)).collect();
        let variants = &self.root.extensions.variants.variants;
        let variants: Vec<_> = variants.iter().map(|variant| scene.add_variant(&variant.name)).collect();
        let (mut shapes, mut default, mut ids) = (shapes.into_iter(), None, Vec::new());
        for (index, mesh) in self.root.meshes.iter().enumerate() {
            let place = Place::Root("meshes");
            let place = place.index(index);
            let place = place.key("primitives");
            let mut primitives = Vec::new();
            for ((index, source), geometry) in mesh.primitives.iter().enumerate().zip(&mut shapes) {
                let (place, Some(geometry)) = (place.index(index), geometry) else { continue };
                let material = match source.material {
                    Some(index) => *place.key("material").follow(index, &materials, "materials")?.1,
                    None => *default.get_or_insert_with(|| scene.add_material(Material::default())),
                };
                let mut primitive = Primitive::new(geometry, material);
                let mappings = place.key("extensions.KHR_materials_variants.mappings");
                for (index, mapping) in source.extensions.variants.mappings.iter().enumerate() {
                    let place = mappings.index(index);
                    let (_, &material) = place.key("material").follow(mapping.material, &materials, "materials")?;
                    for &variant in &mapping.variants {
                        let (_, &variant) = place.key("variants").follow(variant, &variants, "variants")?;
                        primitive.variants.push((variant, material));
                    }
                }
                primitives.push(primitive);
            }
            ids.push(scene.add_mesh(Mesh { name: mesh.name.clone(), primitives }));
        }
        Ok(ids)
    }
}

/// The attributes of one primitive, wherever they are stored.
struct Attributes<'a> {
    import: &'a Import<'a>,
    primitive: &'a schema::Primitive,
    unpacked: BTreeMap<String, Numbers<f32>>,
    place: Place<'a>,
}

impl Attributes<'_> {
    /// An absent attribute has no values.
    fn read(&mut self, name: &str, widths: &[usize]) -> Result<Numbers<f32>> {
        let place = self.place.key(name);
        match (self.unpacked.remove(name), self.primitive.attributes.get(name)) {
            (Some(numbers), _) if widths.contains(&numbers.width) => Ok(numbers),
            (Some(numbers), _) => place.fault(format_args!("it cannot have {} components", numbers.width)),
            (None, Some(&index)) => self.import.data.floats(Some(index), widths, place),
            (None, None) => Ok(Numbers::default()),
        }
    }

    fn colors(&mut self) -> Result<Vec<Vec4>> {
        let colors = self.read("COLOR_0", &[3, 4])?;
        Ok(match colors.width {
            3 => colors.into_vectors::<Vec3, 3>().into_iter().map(|color| color.extend(1.0)).collect(),
            _ => colors.into_vectors(),
        })
    }

    fn influences(&mut self, vertices: usize) -> Result<Vec<Influence>> {
        let mut sets = Vec::new();
        loop {
            let name = format!("JOINTS_{}", sets.len());
            let joints = self.read(&name, &[4])?.values;
            if joints.is_empty() {
                break;
            }
            let weights = self.read(&format!("WEIGHTS_{}", sets.len()), &[4])?.values;
            if joints.len() != vertices * 4 || weights.len() != vertices * 4 {
                let (joints, weights) = (joints.len() / 4, weights.len() / 4);
                let cause = format_args!("there are {joints} joints and {weights} weights for {vertices} vertices");
                return self.place.key(&name).fault(cause);
            }
            sets.push((joints, weights));
        }
        let mut influences = Vec::with_capacity(vertices * sets.len() * 4);
        for vertex in 0..vertices {
            for (joints, weights) in &sets {
                let lanes = vertex * 4..vertex * 4 + 4;
                influences.extend(lanes.map(|lane| Influence { joint: joints[lane] as u16, weight: weights[lane] }));
            }
        }
        Ok(influences)
    }
}

/// Turns strips, loops and fans into plain lists, which every driver draws and which can be merged.
fn to_list(mode: u32, mut indices: Vec<u32>) -> Option<(Topology, Vec<u32>)> {
    let strip = |(index, run): (usize, &[u32])| [run[0], run[1 + index % 2], run[2 - index % 2]];
    Some(match mode {
        0 => (Topology::Points, indices),
        1 => (Topology::Lines, indices),
        2 | 3 => {
            indices.extend(indices.first().copied().filter(|_| mode == 2));
            (Topology::Lines, indices.windows(2).flatten().copied().collect())
        }
        4 => (Topology::Triangles, indices),
        5 => (Topology::Triangles, indices.windows(3).enumerate().flat_map(strip).collect()),
        6 => (Topology::Triangles, indices.windows(2).skip(1).flat_map(|run| [run[0], run[1], indices[0]]).collect()),
        _ => return None,
    })
}
