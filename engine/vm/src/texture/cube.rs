//! Between directions and the faces of a cube, by the tables of Vulkan's "Cube Map Face Selection".

/// For each face: the axes of a direction that give its S, its T and its major axis, each with a sign.
const AXES: [[(usize, f32); 3]; 6] = [
    [(2, -1.0), (1, -1.0), (0, 1.0)],
    [(2, 1.0), (1, -1.0), (0, -1.0)],
    [(0, 1.0), (2, 1.0), (1, 1.0)],
    [(0, 1.0), (2, -1.0), (1, -1.0)],
    [(0, 1.0), (1, -1.0), (2, 1.0)],
    [(0, -1.0), (1, -1.0), (2, -1.0)],
];

fn on_face(face: u32, vector: [f32; 3]) -> [f32; 3] {
    AXES[face as usize].map(|(axis, sign)| vector[axis] * sign)
}

/// The face that a direction points at, and where on it, from 0 to 1.
pub fn project(direction: [f32; 3]) -> (u32, [f32; 3]) {
    let [x, y, z] = direction.map(f32::abs);
    let major = if z >= x && z >= y { 2 } else { usize::from(y >= x) };
    let face = 2 * major as u32 + u32::from(direction[major] < 0.0);
    let [s, t, depth] = on_face(face, direction);
    (face, [0.5 * s / depth + 0.5, 0.5 * t / depth + 0.5, 0.0])
}

/// How the place on a face moves as the direction does.
pub fn project_gradient(face: u32, direction: [f32; 3], gradient: [f32; 3]) -> [f32; 3] {
    let ([s, t, depth], [along_s, along_t, along_depth]) = (on_face(face, direction), on_face(face, gradient));
    let moved = |place: f32, along: f32| 0.5 * (depth * along - place * along_depth) / (depth * depth);
    [moved(s, along_s), moved(t, along_t), 0.0]
}

/// The face and texel that lie just beyond one edge of a face.
pub fn across_edge(face: u32, [x, y]: [i32; 2], side: u32) -> (u32, [u32; 3]) {
    // In half texels from the middle of the cube. Folding over the edge takes a step back and a step down.
    let (limit, mut direction) = (side as f32, [0.0; 3]);
    let [s, t] = [x, y].map(|texel| (2.0 * texel as f32 + 1.0 - limit).clamp(-limit, limit));
    for ((axis, sign), along) in AXES[face as usize].into_iter().zip([s, t, limit - 1.0]) {
        direction[axis] = along * sign;
    }
    let (face, place) = project(direction);
    (face, place.map(|along| ((along * limit) as u32).min(side - 1)))
}
