//! Normals and tangents for shapes that come without them.

use std::collections::HashMap;

use glam::{Vec3, Vec4};

use super::Geometry;

impl Geometry {
    /// glTF asks for flat normals, in each morph target too, and for given tangents to be ignored.
    pub(super) fn generate_flat_normals(&mut self) {
        self.tangents.clear();
        if self.morph_targets.is_empty() {
            let normals: Vec<_> = self.face_normals(&[]).map(|normal| normal.extend(0.0)).collect();
            self.normals = self.split_vertices(&normals).into_iter().map(Vec4::truncate).collect();
            return;
        }
        // Faces that lie in one plane as stored may part when morphed, so no vertex can be shared.
        let corners = std::mem::take(&mut self.indices);
        self.gather(&corners);
        self.indices = (0..corners.len() as u32).collect();
        self.normals = self.face_normals(&[]).collect();
        for index in 0..self.morph_targets.len() {
            let morphed = self.face_normals(&self.morph_targets[index].positions);
            self.morph_targets[index].normals = morphed.zip(&self.normals).map(|(new, old)| new - *old).collect();
            self.morph_targets[index].tangents.clear();
        }
    }

    /// The normal of the face at each index.
    fn face_normals<'a>(&'a self, offsets: &'a [Vec3]) -> impl Iterator<Item = Vec3> + 'a {
        self.indices.as_chunks::<3>().0.iter().flat_map(move |triangle| {
            let moved = |index: usize| self.positions[index] + offsets.get(index).copied().unwrap_or_default();
            let [a, b, c] = triangle.map(|index| moved(index as usize));
            [(b - a).normalize_or_zero().cross((c - a).normalize_or_zero()).normalize_or(Vec3::Y); 3]
        })
    }

    pub(super) fn generate_tangents(&mut self, uv_set: usize) {
        let mut faces = Faces { geometry: self, uv_set, tangents: vec![Vec3::X.extend(1.0); self.indices.len()] };
        if !self.indices.is_empty() && bevy_mikktspace::generate_tangents(&mut faces).is_ok() {
            let tangents = faces.tangents;
            self.tangents = self.split_vertices(&tangents);
        }
    }

    /// Takes a value per index and returns one per vertex, copying the vertices whose corners disagree.
    fn split_vertices(&mut self, corner_values: &[Vec4]) -> Vec<Vec4> {
        let mut known = HashMap::with_capacity(self.positions.len());
        let (mut sources, mut values) = (Vec::new(), Vec::new());
        for (index, value) in self.indices.iter_mut().zip(corner_values) {
            *index = *known.entry((*index, value.to_array().map(f32::to_bits))).or_insert_with(|| {
                sources.push(*index);
                values.push(*value);
                values.len() as u32 - 1
            });
        }
        self.gather(&sources);
        values
    }

    /// Replaces the vertices by copies of those in `sources`.
    pub(super) fn gather(&mut self, sources: &[u32]) {
        fn gather<T: Copy>(list: &mut Vec<T>, vertices: usize, sources: &[u32]) {
            let each = list.len() / vertices.max(1);
            *list = sources.iter().flat_map(|&source| &list[source as usize * each..][..each]).copied().collect();
        }
        let vertices = self.positions.len();
        let targets = self.morph_targets.iter_mut();
        let offsets = targets.flat_map(|target| [&mut target.positions, &mut target.normals, &mut target.tangents]);
        offsets.chain([&mut self.positions, &mut self.normals]).for_each(|list| gather(list, vertices, sources));
        self.uvs.iter_mut().for_each(|list| gather(list, vertices, sources));
        gather(&mut self.tangents, vertices, sources);
        gather(&mut self.colors, vertices, sources);
        gather(&mut self.influences, vertices, sources);
    }
}

struct Faces<'a> {
    geometry: &'a Geometry,
    uv_set: usize,
    tangents: Vec<Vec4>,
}

impl Faces<'_> {
    fn vertex(&self, face: usize, corner: usize) -> usize {
        self.geometry.indices[face * 3 + corner] as usize
    }
}

impl bevy_mikktspace::Geometry for Faces<'_> {
    fn num_faces(&self) -> usize {
        self.geometry.indices.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.positions[self.vertex(face, corner)].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.geometry.normals[self.vertex(face, corner)].into()
    }

    /// MikkTSpace has V pointing up; glTF has it pointing down.
    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        let uv = self.geometry.uvs[self.uv_set][self.vertex(face, corner)];
        if uv.is_finite() { [uv.x, 1.0 - uv.y] } else { [0.0; 2] }
    }

    fn set_tangent(&mut self, space: Option<bevy_mikktspace::TangentSpace>, face: usize, corner: usize) {
        if let Some(space) = space {
            self.tangents[face * 3 + corner] = space.tangent_encoded().into();
        }
    }
}
