//! Cache order and levels of detail.

use vulkiln_scene::glam::{Vec2, Vec3};
use vulkiln_scene::{Geometry, MorphTarget};

fn triangles(geometry: &Geometry, indices: &[u32]) -> Vec<[Vec3; 3]> {
    indices.as_chunks::<3>().0.iter().map(|corners| corners.map(|index| geometry.positions()[index as usize])).collect()
}

/// Vertices shaded for each triangle, by a GPU that remembers the last 16.
fn misses(indices: &[u32]) -> f32 {
    let mut shaded = Vec::new();
    for index in indices {
        if !shaded[shaded.len().saturating_sub(16)..].contains(index) {
            shaded.push(*index);
        }
    }
    shaded.len() as f32 * 3.0 / indices.len() as f32
}

#[test]
fn cache_order_keeps_the_triangles_and_shades_fewer_vertices() {
    let before = Geometry::torus(1.0, 0.3).with_levels();
    let after = before.clone().in_cache_order();
    let sorted = |geometry: &Geometry, indices| {
        let mut list: Vec<_> = triangles(geometry, indices).iter().map(|triangle| format!("{triangle:?}")).collect();
        list.sort();
        list
    };
    assert_eq!(sorted(&before, before.indices()), sorted(&after, after.indices()));
    assert_eq!(sorted(&before, &before.levels()[0].indices), sorted(&after, &after.levels()[0].indices));
    assert!(misses(after.indices()) < 0.8 && misses(before.indices()) > 1.0);
}

#[test]
fn each_level_of_a_sphere_is_simpler_and_no_farther_from_it_than_it_says() {
    let sphere = Geometry::sphere_with_sides(3.0, 96).with_levels();
    let sag = |indices| {
        triangles(&sphere, indices).iter().map(|[a, b, c]| 3.0 - (a + b + c).length() / 3.0).fold(0.0, f32::max)
    };
    let mut count = sphere.indices().len();
    for level in sphere.levels() {
        assert!(level.indices.len() < std::mem::replace(&mut count, level.indices.len()));
        let added = sag(&level.indices) - sag(sphere.indices());
        assert!(added <= level.error && level.error < 4.0 * added, "{added} is called {}", level.error);
    }
    assert!(count < sphere.indices().len() / 30);
}

#[test]
fn open_edges_stay_and_what_can_bend_has_no_levels() {
    let sheet = Geometry::parametric([16, 16], |uv: Vec2| (uv.extend(0.0), Vec3::NEG_Z));
    let simplified = sheet.clone().with_levels();
    let kept = triangles(&simplified, &simplified.levels().last().unwrap().indices).concat();
    let mut edge = sheet.positions().iter().filter(|point| point.x % 1.0 == 0.0 || point.y % 1.0 == 0.0);
    assert!(edge.all(|point| kept.contains(point)));

    let flag = Geometry::builder(sheet.positions().to_vec())
        .indices(sheet.indices().to_vec())
        .normals(sheet.normals().to_vec());
    let flag = flag.morph_target(MorphTarget::new(sheet.positions().to_vec())).build().unwrap();
    assert!(flag.with_levels().levels().is_empty());
}
