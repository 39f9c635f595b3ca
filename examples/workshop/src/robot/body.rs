//! The robot's shape: rounded boxes, joined by hoses that bend.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Quat, Vec2, Vec3, vec2, vec3};

use super::skeleton::{Bone, Side};
use crate::ease;

pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    /// Two bones, and the second one's share.
    pub skin: (Bone, Bone, f32),
}

/// All that is of one material.
#[derive(Default)]
pub struct Part {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u16>,
}

/// A superellipsoid: with a `squareness` of 2 an ellipsoid, and more like a box above that.
struct Pebble {
    middle: Vec3,
    radii: Vec3,
    squareness: f32,
    /// The axis that its rings go around.
    pole: Vec3,
}

fn pebble(middle: [f32; 3], radii: [f32; 3], squareness: f32, pole: Vec3) -> Pebble {
    Pebble { middle: middle.into(), radii: radii.into(), squareness, pole }
}

/// Blends along a chain of bones, around the height of each joint after the first.
fn weigh(chain: &[Bone], height: f32) -> (Bone, Bone, f32) {
    const BLEND: f32 = 0.05;
    let distance = |pair: &&[Bone]| (pair[1].joint().y - height).abs();
    let Some(&[parent, child]) = chain.windows(2).min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
        return (chain[0], chain[0], 0.0);
    };
    let (joint, blend) = (child.joint().y, BLEND.copysign(child.joint().y - parent.joint().y));
    (parent, child, ease(joint - blend, joint + blend, height))
}

impl Part {
    /// `surface` gives a position and a normal. U goes around, and V from the top to the bottom.
    fn grid(&mut self, [around, down]: [u16; 2], chain: &[Bone], surface: impl Fn(Vec2) -> (Vec3, Vec3)) {
        let first = self.vertices.len() as u16;
        let index = |column, row| first + row * (around + 1) + column;
        for row in 0..=down {
            for column in 0..=around {
                let uv = vec2(f32::from(column) / f32::from(around), f32::from(row) / f32::from(down));
                let (position, normal) = surface(uv);
                self.vertices.push(Vertex { position, normal: normal.normalize(), uv, skin: weigh(chain, position.y) });
                if row == 0 || column == 0 {
                    continue;
                }
                let (before, above) = (index(column - 1, row), index(column, row - 1));
                for triangle in [[above - 1, before, above], [above, before, before + 1]] {
                    let [a, b, c] = triangle.map(|corner| self.vertices[usize::from(corner)].position);
                    // At a pole, half of the triangles have no area.
                    if (b - a).cross(c - a).length() > 1e-7 {
                        self.indices.extend(triangle);
                    }
                }
            }
        }
    }

    fn pebble(&mut self, Pebble { middle, radii, squareness, pole }: Pebble, detail: [u16; 2], chain: &[Bone]) {
        let turn = Quat::from_rotation_arc(Vec3::Y, pole);
        self.grid(detail, chain, |uv| {
            let direction = turn * Quat::from_rotation_y(uv.x * TAU) * Quat::from_rotation_x(uv.y * PI) * Vec3::Y;
            let point = direction / direction.abs().powf(squareness).element_sum().powf(squareness.recip());
            (middle + point * radii, point.signum() * point.abs().powf(squareness - 1.0) / radii)
        });
    }

    /// An upright tube, whose ends are hidden in other parts.
    fn hose(&mut self, top: Vec3, length: f32, radius: f32, detail: [u16; 2], chain: &[Bone]) {
        self.grid(detail, chain, |uv| {
            let outward = Quat::from_rotation_y(uv.x * TAU) * Vec3::Z;
            (top - Vec3::Y * length * uv.y + outward * radius, outward)
        });
    }

    fn smile(&mut self) {
        self.grid([6, 8], &[Bone::Head], |uv| {
            let turn = Quat::from_rotation_z((uv.y - 0.5) * FRAC_PI_2);
            let outward = turn * Quat::from_rotation_x(-uv.x * TAU) * Vec3::Z;
            let thickness = 0.009 * (uv.y * PI).sin().max(0.0).powf(0.3);
            (vec3(0.0, 0.915, 0.215) + turn * Vec3::NEG_Y * 0.055 + outward * thickness, outward)
        });
    }
}

/// The shell, the joints and the visor.
pub fn parts() -> [Part; 3] {
    use Bone::*;
    let [mut shell, mut joints, mut visor] = <[Part; 3]>::default();
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);

    shell.pebble(pebble([0.0, 0.93, 0.0], [0.25, 0.18, 0.2], 3.2, z), [24, 12], &[Head]);
    joints.pebble(pebble([0.0, 0.925, 0.165], [0.195, 0.122, 0.055], 3.6, z), [24, 8], &[Head]);
    visor.smile();
    joints.hose(y * 1.18, 0.09, 0.009, [6, 3], &[Head, Antenna]);
    visor.pebble(pebble([0.0, 1.19, 0.0], [0.03; 3], 2.0, y), [10, 6], &[Antenna]);
    joints.hose(y * 0.8, 0.1, 0.06, [10, 3], &[Spine, Head]);

    shell.pebble(pebble([0.0, 0.58, 0.0], [0.175, 0.15, 0.135], 2.8, y), [16, 10], &[Hips, Spine]);
    joints.pebble(pebble([0.0, 0.6, 0.125], [0.058, 0.058, 0.02], 2.0, z), [12, 4], &[Spine]);
    visor.pebble(pebble([0.0, 0.6, 0.137], [0.036, 0.036, 0.014], 2.0, z), [12, 4], &[Spine]);
    joints.pebble(pebble([0.0, 0.6, -0.145], [0.115, 0.1, 0.06], 4.0, z), [8, 8], &[Spine]);
    joints.pebble(pebble([0.0, 0.425, 0.0], [0.145, 0.065, 0.1], 2.6, y), [12, 5], &[Hips]);

    for side in Side::BOTH {
        let at = |x: f32, y, z| [x * side.sign(), y, z];
        visor.pebble(pebble(at(0.085, 0.945, 0.214), [0.032, 0.048, 0.013], 2.4, z), [12, 4], &[Head]);
        joints.pebble(pebble(at(0.25, 0.93, 0.0), [0.035, 0.07, 0.07], 2.3, x), [12, 4], &[Head]);
        visor.pebble(pebble(at(0.045, 0.6, -0.202), [0.016, 0.055, 0.01], 3.0, z), [8, 2], &[Spine]);

        let (arm, hand) = ([UpperArm(side), Forearm(side), Hand(side)], [Hand(side)]);
        shell.pebble(pebble(at(0.21, 0.655, 0.0), [0.058; 3], 2.0, y), [10, 6], &arm[..1]);
        joints.hose(arm[0].joint(), 0.27, 0.03, [8, 10], &arm);
        shell.pebble(pebble(at(0.215, 0.36, 0.0), [0.048, 0.062, 0.056], 2.4, y), [10, 6], &hand);
        shell.pebble(pebble(at(0.205, 0.372, 0.056), [0.022, 0.024, 0.03], 2.0, z), [6, 4], &hand);

        let leg = [Thigh(side), Shin(side), Foot(side)];
        joints.hose(leg[0].joint() + y * 0.02, 0.34, 0.039, [8, 12], &leg);
        shell.pebble(pebble(at(0.095, 0.062, 0.03), [0.072, 0.062, 0.112], 2.9, y), [12, 8], &leg[2..]);
    }
    [shell, joints, visor]
}
