//! Measuring how far a simplified surface lies from the vertices that it has lost.

use glam::Vec3;

/// Each sweep reaches at least one edge farther from the kept vertices. What none reaches counts as infinitely far.
const MOST_SWEEPS: usize = 4;

/// An upper bound, which is never less than `least`. Each lost vertex is compared only with the triangles around the
/// kept vertices near it, so the cost is linear.
pub(super) fn deviation(positions: &[Vec3], source: &[u32], simplified: &[u32], least: f32) -> f32 {
    let fans = Fans::new(simplified, positions.len());
    // The kept vertex whose fan is the nearest so far, and the distance to that fan.
    let mut nearest: Vec<_> =
        (0..positions.len() as u32).map(|vertex| (!fans.of(vertex).is_empty()).then_some((vertex, 0.0))).collect();
    for _ in 0..MOST_SWEEPS {
        let mut has_improved = false;
        for &[a, b, c] in source.as_chunks::<3>().0 {
            for (vertex, neighbour) in [(a, b), (b, c), (c, a), (b, a), (c, b), (a, c)] {
                let (Some((kept, _)), known) = (nearest[neighbour as usize], nearest[vertex as usize]) else {
                    continue;
                };
                if known.is_some_and(|(tried, distance)| distance <= least || tried == kept) {
                    continue;
                }
                let corners = |triangle: &[u32; 3]| triangle.map(|index| positions[index as usize]);
                let distances = fans.of(kept).iter().map(|it| distance_to(positions[vertex as usize], corners(it)));
                let distance = distances.fold(f32::INFINITY, f32::min);
                if known.is_none_or(|(_, before)| distance < before) {
                    nearest[vertex as usize] = Some((kept, distance));
                    has_improved = true;
                }
            }
        }
        if !has_improved {
            break;
        }
    }
    source.iter().map(|&vertex| nearest[vertex as usize].map_or(f32::INFINITY, |found| found.1)).fold(least, f32::max)
}

/// The triangles around each vertex.
struct Fans {
    starts: Vec<u32>,
    triangles: Vec<[u32; 3]>,
}

impl Fans {
    fn new(indices: &[u32], vertices: usize) -> Self {
        let (mut starts, mut triangles) = (vec![0; vertices + 1], vec![[0; 3]; indices.len()]);
        indices.iter().for_each(|&vertex| starts[vertex as usize] += 1);
        (1..=vertices).for_each(|vertex| starts[vertex] += starts[vertex - 1]);
        for &triangle in indices.as_chunks::<3>().0 {
            for vertex in triangle {
                starts[vertex as usize] -= 1;
                triangles[starts[vertex as usize] as usize] = triangle;
            }
        }
        Self { starts, triangles }
    }

    fn of(&self, vertex: u32) -> &[[u32; 3]] {
        &self.triangles[self.starts[vertex as usize] as usize..self.starts[vertex as usize + 1] as usize]
    }
}

fn distance_to(point: Vec3, [a, b, c]: [Vec3; 3]) -> f32 {
    let (normal, edges) = ((b - a).cross(c - a), [(a, b - a), (b, c - b), (c, a - c)]);
    if edges.iter().all(|&(start, edge)| edge.cross(point - start).dot(normal) > 0.0) {
        return (point - a).dot(normal).abs() / normal.length();
    }
    let to_edge = |(start, edge): (Vec3, Vec3)| {
        point.distance(start + edge * ((point - start).dot(edge) / edge.length_squared()).clamp(0.0, 1.0))
    };
    edges.map(to_edge).into_iter().fold(f32::INFINITY, f32::min)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_peak_is_as_far_as_from_the_face_or_the_edge_that_is_nearest() {
        let tent = [0, 1, 3, 1, 2, 3, 2, 0, 3];
        for (peak, expected) in [([1.0, 1.0, 0.5], 0.5), ([1.0, -3.0, 4.0], 5.0), ([1.0, 1.0, 0.0], 0.1)] {
            let positions = [Vec3::ZERO, Vec3::X * 4.0, Vec3::Y * 4.0, peak.into()];
            assert_eq!(deviation(&positions, &tent, &[0, 1, 2], 0.1), expected);
        }
    }
}
