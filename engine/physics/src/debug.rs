//! The simulation as lines.

use glam::Vec3;
use rapier3d::math::Vector;
use rapier3d::parry::shape::{Shape, TypedShape};
use vulkiln_scene::Color;

use crate::Physics;
use crate::events::impact;
use crate::math::outward;
use crate::object::entity_of;

impl Physics {
    /// Calls `line` with the ends and the colour of each line in a picture of the colliders, joints and contacts.
    pub fn debug_lines(&self, mut line: impl FnMut(Vec3, Vec3, Color)) {
        self.draw(&mut line);
    }

    /// Not generic, so that a game's build compiles none of it.
    fn draw(&self, line: &mut dyn FnMut(Vec3, Vec3, Color)) {
        let world = &self.world;
        for (_, collider) in world.colliders.iter() {
            let Some(body) = collider.parent().map(|parent| &world.bodies[parent]) else { continue };
            let color = Color::hex(match () {
                () if collider.is_sensor() => 0xffff00,
                () if self.walkers.contains_key(&entity_of(collider.user_data)) => 0x00ffff,
                () if body.is_fixed() => 0xa0a0a0,
                () if body.is_kinematic() => 0x4080ff,
                () if body.is_sleeping() => 0x207020,
                () => 0x00ff00,
            });
            let (points, edges) = outline(collider.shape());
            for edge in edges {
                let [from, to] = edge.map(|index| outward(collider.position() * points[index as usize]));
                line(from, to, color);
            }
        }
        for (_, joint) in world.impulse_joints.iter() {
            let [first, second] = [joint.body1(), joint.body2()].map(|body| *world.bodies[body].position());
            let anchors = [first * joint.data.local_anchor1(), second * joint.data.local_anchor2()];
            for ends in [first.translation, anchors[0], anchors[1], second.translation].map(outward).windows(2) {
                line(ends[0], ends[1], Color::hex(0xff00ff));
            }
        }
        let pairs = world.narrow_phase.contact_pairs().filter(|pair| pair.has_any_active_contact());
        let impacts = pairs.filter_map(|pair| impact(&world.bodies, &world.colliders, pair));
        for impact in impacts.chain(self.walkers.values().flat_map(|walker| walker.touches.values().copied())) {
            line(impact.point - impact.normal * 0.1, impact.point + impact.normal * 0.1, Color::RED);
        }
    }
}

fn outline(shape: &dyn Shape) -> (Vec<Vector>, Vec<[u32; 2]>) {
    const SIDES: u32 = 24;
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => ball.to_outline(SIDES),
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Capsule(capsule) => capsule.to_outline(SIDES),
        TypedShape::Cylinder(cylinder) => cylinder.to_outline(SIDES),
        TypedShape::ConvexPolyhedron(hull) => {
            let edges = hull.edges_adj_to_face().iter().map(|&edge| hull.edges()[edge as usize].vertices);
            (hull.points().to_vec(), each_once(edges))
        }
        TypedShape::TriMesh(mesh) => {
            let edges = mesh.indices().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            (mesh.vertices().to_vec(), each_once(edges))
        }
        _ => shape.compute_local_aabb().to_outline(),
    }
}

fn each_once(edges: impl Iterator<Item = [u32; 2]>) -> Vec<[u32; 2]> {
    let mut edges: Vec<_> = edges.map(|[a, b]| [a.min(b), a.max(b)]).collect();
    edges.sort_unstable();
    edges.dedup();
    edges
}
