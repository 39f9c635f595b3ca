//! A first view of a scene that has no camera.

use glam::Vec3;

use crate::{Bounds, Camera, Scene, Topology};

/// Choosing a view. These visit every node.
impl Scene {
    /// The scene's first camera, or else [`Scene::overview`].
    pub fn default_camera(&self, aspect: f32) -> Camera {
        self.cameras().next().map_or_else(|| self.overview(aspect), |(_, camera)| camera)
    }

    /// A camera that frames [`Scene::subject_bounds`]: from the front, unless nothing can be seen from there.
    pub fn overview(&self, aspect: f32) -> Camera {
        let front = Camera::default();
        let side =
            if self.faces_away_from(-front.forward()) { Camera::look_at(front.forward(), Vec3::ZERO) } else { front };
        side.framed(self.subject_bounds(), aspect)
    }

    /// As [`Scene::bounds`], but without a flat ground or backdrop that dwarfs all the rest.
    pub fn subject_bounds(&self) -> Bounds {
        const FLAT: f32 = 0.01;
        const DWARFS: f32 = 6.0;
        let all = self.bounds();
        let is_backdrop =
            |part: &Bounds| part.radius() > all.radius() / 2.0 && part.half_size().min_element() < part.radius() * FLAT;
        let parts =
            self.nodes().map(|(id, _)| self.node_bounds(id)).filter(|part| !part.is_empty() && !is_backdrop(part));
        let rest = parts.fold(Bounds::EMPTY, Bounds::union);
        if rest.is_empty() || rest.radius() * DWARFS > all.radius() { all } else { rest }
    }

    /// Whether, of a sample of the triangles, next to none would be drawn for an eye in this direction.
    fn faces_away_from(&self, direction: Vec3) -> bool {
        const MOST_PRIMITIVES: usize = 1024;
        const TRIANGLES_EACH: usize = 64;
        let primitives =
            self.nodes().flat_map(|(id, _)| self.primitives(id).iter().map(move |primitive| (id, primitive)));
        let (mut seen, mut culled) = (0.0, 0.0);
        for (id, primitive) in
            primitives.filter(|(_, it)| it.geometry.topology() == Topology::Triangles).take(MOST_PRIMITIVES)
        {
            let (geometry, placement) = (&primitive.geometry, self.world_transform(id));
            let double_sided = self.material(self.material_of(primitive)).double_sided;
            let triangles = geometry.indices().as_chunks::<3>().0;
            let step = triangles.len() / TRIANGLES_EACH + 1;
            for triangle in triangles.iter().step_by(step) {
                let [a, b, c] = triangle.map(|index| placement.transform_point3(geometry.positions()[index as usize]));
                let area = (b - a).cross(c - a).dot(direction) * placement.matrix3.determinant().signum() * step as f32;
                *if double_sided || area > 0.0 { &mut seen } else { &mut culled } += area.abs();
            }
        }
        seen < culled * 0.02
    }
}
