//! Cameras, transforms and shapes.

use std::f32::consts::PI;

use vulkiln_scene::glam::{Affine3A, Mat4, Quat, Vec2, Vec3};
use vulkiln_scene::{Bounds, Camera, Geometry, Material, Projection, Scene, Transform};

use crate::assert_near;

#[test]
fn projections_reverse_depth_and_point_y_down() {
    let perspective = Projection::Perspective { vertical_fov: PI / 2.0, near: 1.0, far: 5.0 }.matrix(2.0);
    assert_near(perspective.project_point3(Vec3::new(2.0, 1.0, -1.0)), [1.0, -1.0, 1.0]);
    assert_near(perspective.project_point3(Vec3::new(0.0, -5.0, -5.0)), [0.0, 1.0, 0.0]);
    let endless = Projection::Perspective { vertical_fov: 1.0, near: 1.0, far: f32::INFINITY }.matrix(1.0);
    assert_near(endless.project_point3(Vec3::Z * -4.0), [0.0, 0.0, 0.25]);
    let parallel = Projection::Orthographic { half_height: 2.0, near: 1.0, far: 5.0 }.matrix(1.0);
    assert_near(parallel.project_point3(Vec3::new(2.0, 2.0, -2.0)), [1.0, -1.0, 0.75]);
}

#[test]
fn framing_fills_the_picture_at_any_scale_and_aspect() {
    for (size, aspect) in [(Vec3::splat(0.001), 1.0), (Vec3::new(900.0, 1.0, 30.0), 0.5), (Vec3::Y, 2.0)] {
        let bounds = Bounds { min: size, max: size * 2.0 };
        let camera = Camera::framing(bounds, aspect);
        let matrix = camera.projection.matrix(aspect) * Mat4::from(camera.view());
        let reach = bounds.corners().map(|corner| matrix.project_point3(corner).truncate().abs().max_element());
        assert!((0.9..1.0).contains(&reach.into_iter().fold(0.0, f32::max)), "{size}: {reach:?}");
    }
}

#[test]
fn an_overview_finds_the_visible_side_and_ignores_a_vast_ground() {
    let mut scene = Scene::new();
    let material = scene.add_material(Material::default());
    let ground = scene.add_object(Geometry::plane(Vec2::splat(1000.0)), material, Transform::IDENTITY);
    assert!(scene.overview(1.0).position.y > 100.0);
    scene.set_transform(ground, Transform::IDENTITY.scaled(Vec3::new(1.0, -1.0, 1.0)));
    assert!(scene.overview(1.0).position.y < -100.0);
    scene.add_object(Geometry::cuboid(Vec3::splat(2.0)), material, Transform::IDENTITY);
    assert_near(scene.subject_bounds().max, Vec3::ONE);
}

#[test]
fn a_camera_can_look_straight_down() {
    assert_near(Camera::look_at(Vec3::Y, Vec3::ZERO).forward(), Vec3::NEG_Y);
}

#[test]
fn mirrored_and_flattened_matrices_decompose() {
    for scale in [[1.0, -2.0, 3.0], [-1.0; 3], [2.0, 0.0, 1.0], [2.0, 1.0, 0.0], [0.0; 3]] {
        let matrix = Affine3A::from_scale_rotation_translation(scale.into(), Quat::from_rotation_y(1.0), Vec3::X);
        assert!(Transform::from_affine(matrix).to_affine().abs_diff_eq(matrix, 1e-5), "{scale:?}");
    }
}

#[test]
fn shapes_face_outwards_and_enclose_their_volume() {
    let rounded = 1.0 + 6.0 * 0.5 + 3.0 * PI * 0.25 + 4.0 / 3.0 * PI * 0.125;
    let shapes = [
        (Geometry::cuboid(Vec3::new(1.0, 2.0, 3.0)), 6.0),
        (Geometry::rounded_cuboid(Vec3::splat(2.0), 0.5), rounded),
        (Geometry::sphere(1.0), 4.0 / 3.0 * PI),
        (Geometry::cylinder(1.0, 2.0), 2.0 * PI),
        (Geometry::torus(2.0, 0.5), PI * PI),
        (Geometry::plane(Vec2::ONE), 0.0),
    ];
    for (shape, expected) in shapes {
        let mut volume = 0.0;
        for triangle in shape.indices().as_chunks::<3>().0 {
            let [a, b, c] = triangle.map(|index| shape.positions()[index as usize]);
            volume += a.dot(b.cross(c)) / 6.0;
            let first = triangle[0] as usize;
            assert!((b - a).cross(c - a).dot(shape.normals()[first]) > -1e-6, "{shape:?} has an inward normal");
            assert!(shape.tangents()[first].truncate().dot(shape.normals()[first]).abs() < 1e-3);
        }
        assert!((volume - expected).abs() <= expected * 0.02, "{shape:?}: {volume} for {expected}");
    }
}
