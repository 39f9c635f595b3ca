//! Common shapes, centred on the origin, with normals, tangents and texture coordinates.

use std::f32::consts::{PI, TAU};

use glam::{Vec2, Vec3, Vec4};

use super::Geometry;

/// Each panics if a size is not a finite number.
impl Geometry {
    /// A rectangle in the XZ plane that faces up.
    pub fn plane(size: Vec2) -> Self {
        Self::parametric([1, 1], |uv| (Vec3::new((uv.x - 0.5) * size.x, 0.0, (uv.y - 0.5) * size.y), Vec3::Y))
    }

    /// A box with the whole texture on each face.
    pub fn cuboid(size: Vec3) -> Self {
        Self::rounded_cuboid(size, 0.0)
    }

    /// A box whose edges are rounded with this radius.
    pub fn rounded_cuboid(size: Vec3, radius: f32) -> Self {
        let half = size.abs() / 2.0;
        let radius = radius.min(half.min_element()).max(0.0);
        let core = half - radius;
        let bevel_steps = if radius > 0.0 { 3 } else { 0 };
        let cells = 2 * bevel_steps + 1;
        // One cell spans the flat part, and the others crowd into the two bevels.
        let spread = |t: f32, axis: Vec3| {
            let step = t * cells as f32 - cells as f32 / 2.0;
            let bevel = (step.abs() - 0.5) / bevel_steps.max(1) as f32;
            axis * step.signum() * (core.dot(axis.abs()) + radius * bevel)
        };
        let mut patches = Patches::default();
        for normal in [Vec3::X, Vec3::NEG_X, Vec3::Y, Vec3::NEG_Y, Vec3::Z, Vec3::NEG_Z] {
            let down = if normal.y == 0.0 { Vec3::NEG_Y } else { Vec3::Z * normal.y };
            let right = normal.cross(down);
            patches.add([cells, cells], |grid| {
                let point = normal * half + spread(grid.x, right) + spread(grid.y, down);
                let inner = point.min(core).max(-core);
                let outward = if radius > 0.0 { (point - inner).normalize_or(normal) } else { normal };
                let unit = point / size.abs().max(Vec3::splat(f32::MIN_POSITIVE));
                (inner + outward * radius, outward, Vec2::new(unit.dot(right), unit.dot(down)) + 0.5)
            });
        }
        patches.build()
    }

    /// A sphere with its poles on the Y axis.
    pub fn sphere(radius: f32) -> Self {
        Self::sphere_with_sides(radius, 48)
    }

    /// A sphere with this many sides around its equator.
    pub fn sphere_with_sides(radius: f32, sides: u32) -> Self {
        Self::parametric([sides.max(4), sides.max(4) / 2], |uv| {
            let normal = around_y(uv.x) * (uv.y * PI).sin() + Vec3::Y * (uv.y * PI).cos();
            (normal * radius, normal)
        })
    }

    /// A ring around the Y axis: `radius` reaches the middle of a tube of `tube_radius`.
    pub fn torus(radius: f32, tube_radius: f32) -> Self {
        Self::parametric([96, 24], |uv| {
            let normal = around_y(uv.x) * (uv.y * TAU).sin() + Vec3::Y * (uv.y * TAU).cos();
            (around_y(uv.x) * radius + normal * tube_radius, normal)
        })
    }

    /// A closed cylinder around the Y axis.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        let top = height / 2.0;
        Self::lathe(48, &[Vec2::new(0.0, top), Vec2::new(radius, top), Vec2::new(radius, -top), Vec2::new(0.0, -top)])
    }

    /// An outline of (radius, height) points, from top to bottom, turned around the Y axis in this many steps.
    /// Corners of more than 40 degrees stay sharp.
    pub fn lathe(sides: u32, outline: &[Vec2]) -> Self {
        let normals: Vec<Vec2> =
            outline.windows(2).map(|ends| (ends[1] - ends[0]).perp().normalize_or_zero()).collect();
        let length: f32 = outline.windows(2).map(|ends| ends[0].distance(ends[1])).sum();
        let (mut patches, mut travelled) = (Patches::default(), 0.0);
        for (index, (ends, &normal)) in outline.windows(2).zip(&normals).enumerate() {
            let smoothed = [index.wrapping_sub(1), index + 1].map(|neighbour| match normals.get(neighbour) {
                Some(other) if other.dot(normal) > 40f32.to_radians().cos() => normal + *other,
                _ => normal,
            });
            let span = ends[0].distance(ends[1]) / length.max(f32::MIN_POSITIVE);
            patches.add([sides.max(3), 1], |grid| {
                let turned =
                    |pair: &[Vec2]| around_y(grid.x) * pair[grid.y as usize].x + Vec3::Y * pair[grid.y as usize].y;
                (turned(ends), turned(&smoothed), Vec2::new(grid.x, travelled + span * grid.y))
            });
            travelled += span;
        }
        patches.build()
    }

    /// A sheet of `cells` quads. `point` gives the position and normal at each texture coordinate from (0, 0) to
    /// (1, 1); seen from the front, U runs right and V runs down.
    pub fn parametric(cells: [u32; 2], point: impl Fn(Vec2) -> (Vec3, Vec3)) -> Self {
        let mut patches = Patches::default();
        patches.add(cells.map(|count| count.max(1)), |uv| {
            let (position, normal) = point(uv);
            (position, normal, uv)
        });
        patches.build()
    }
}

fn around_y(turns: f32) -> Vec3 {
    let (sin, cos) = (turns * TAU).sin_cos();
    Vec3::new(-sin, 0.0, -cos)
}

#[derive(Default)]
struct Patches {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    tangents: Vec<Vec4>,
    uvs: Vec<Vec2>,
    indices: Vec<u32>,
}

impl Patches {
    fn add(&mut self, [columns, rows]: [u32; 2], vertex: impl Fn(Vec2) -> (Vec3, Vec3, Vec2)) {
        let first = self.positions.len() as u32;
        let at = |x: u32, y: u32| first + y * (columns + 1) + x;
        let grid = || (0..=rows).flat_map(|y| (0..=columns).map(move |x| (x, y)));
        for (x, y) in grid() {
            let (position, normal, uv) = vertex(Vec2::new(x as f32 / columns as f32, y as f32 / rows as f32));
            self.positions.push(position);
            self.normals.push(normal.normalize_or(Vec3::Y));
            self.uvs.push(uv);
        }
        for (x, y) in grid() {
            let position = |x, y| self.positions[at(x, y) as usize];
            let normal = self.normals[at(x, y) as usize];
            let closed = position(0, y).distance(position(columns, y)) < position(0, y).distance(position(1, y)) * 1e-2;
            let before = if x == 0 && closed { columns - 1 } else { x.saturating_sub(1) };
            let after = if x == columns && closed { 1 } else { (x + 1).min(columns) };
            let along = position(after, y) - position(before, y);
            let down = position(x, (y + 1).min(rows)) - position(x, y.saturating_sub(1));
            // At a pole a row has no length, and only the direction down the sheet is left to go by.
            let tangent = if along.length() > down.length() * 1e-4 { along } else { normal.cross(down) };
            self.tangents.push((tangent - normal * tangent.dot(normal)).extend(1.0));
            if x < columns && y < rows {
                self.indices.extend([
                    at(x, y),
                    at(x, y + 1),
                    at(x + 1, y),
                    at(x + 1, y),
                    at(x, y + 1),
                    at(x + 1, y + 1),
                ]);
            }
        }
    }

    fn build(self) -> Geometry {
        let builder = Geometry::builder(self.positions).indices(self.indices).normals(self.normals);
        builder.tangents(self.tangents).uvs(0, self.uvs).build().expect("a shape's sizes must be finite")
    }
}
