//! Where vertices end up, and which way surfaces face.

use std::f32::consts::FRAC_PI_2;

use glam::{Affine3A, Quat, Vec2, Vec3, Vec4};
use vulkiln_render::DebugView;
use vulkiln_scene::{
    Geometry, GeometryBuilder, Image, Influence, Material, Mesh, MorphTarget, Node, Skin, TextureSlot, Topology,
    Transform,
};

use crate::studio::{
    PIXEL, Picture, Studio, assert_color, assert_near, facing_camera, srgb_from_linear, studio, studio_on_each_driver,
    white,
};

fn point() -> GeometryBuilder {
    Geometry::builder(vec![Vec3::X * 0.5]).topology(Topology::Points)
}

#[track_caller]
fn assert_lit_only_at(picture: &Picture, expected: impl Into<Vec2>) {
    let (lit, expected): (Vec<_>, Vec2) =
        (picture.pixels().filter(|(_, pixel)| pixel.x > 0.5).collect(), expected.into());
    assert!(matches!(lit[..], [(place, _)] if place.abs_diff_eq(expected, PIXEL * 0.51)), "{lit:?}, not {expected}");
}

fn normal_at(picture: &Picture, x: f32, y: f32) -> Vec4 {
    picture.at(x, y).map(srgb_from_linear) * 2.0 - 1.0
}

#[test]
fn a_vertex_is_morphed_and_then_skinned_by_six_joints() {
    studio_on_each_driver(|mut studio| {
        let [left, up] = [Vec3::X * -0.4, Vec3::Y * 0.8].map(|offset| MorphTarget::new(vec![offset]));
        let influences =
            [0.1, 0.1, 0.1, 0.1, 0.1, 0.5].into_iter().zip(0..).map(|(weight, joint)| Influence { joint, weight });
        let geometry = point().morph_target(left).morph_target(up).influences(influences.collect());
        let node = studio.add(geometry.build().unwrap(), white(), Transform::IDENTITY);
        studio.scene.set_morph_weights(node, &[0.5, 0.25]);
        assert_lit_only_at(&studio.picture(), [0.3, 0.2]);

        // The skinned node's own transform does not count, and only the joints bring the vertex into view.
        studio.scene.set_transform(node, Transform::at(Vec3::X * 9.0));
        let joints = [(); 6].map(|()| studio.scene.add_node(Node::new(Transform::at(Vec3::Y * 5.0))));
        let skin =
            studio.scene.add_skin(Skin::new(joints.map(|id| (id, Affine3A::from_translation(Vec3::Y * -5.0))).into()));
        studio.scene.set_skin(node, Some(skin));
        assert_lit_only_at(&studio.picture(), [0.3, 0.2]);
        studio.scene.set_transform(joints[5], Transform::at(Vec3::X * -5.0).rotated(Quat::from_rotation_z(FRAC_PI_2)));
        // Halfway between (0.3, 0.2) and the same point turned a quarter, (-0.2, 0.3).
        assert_lit_only_at(&studio.picture(), [0.05, 0.25 - 1e-4]);
    });
}

#[test]
fn a_skin_is_posed_only_while_it_is_drawn() {
    studio(|mut studio| {
        let influences = [(1, 0.0), (0, 0.5), (1, 0.0), (1, 0.5)].map(|(joint, weight)| Influence { joint, weight });
        let node = studio.add(point().influences(influences.into()).build().unwrap(), white(), Transform::IDENTITY);
        let root = studio.scene.add_node(Node::default());
        let tip = studio.scene.add_node(Node::new(Transform::at(Vec3::Y * 0.6)).with(|tip| tip.parent = Some(root)));
        let skin = studio.scene.add_skin(Skin::new([root, tip].map(|joint| (joint, Affine3A::IDENTITY)).into()));
        studio.scene.set_skin(node, Some(skin));
        studio.scene.set_transform(root, Transform::at(Vec3::X * -0.2));
        assert_lit_only_at(&studio.picture(), [0.3, 0.3]);

        let target = studio.target(vulkiln_device::Format::Rgba32Float);
        studio.device.set_timing(true);
        let poses = |studio: &mut Studio| {
            studio.draw(target);
            studio.device.cpu_timings().iter().any(|pass| pass.name == "deform")
        };
        studio.scene.set_transform(root, Transform::at(Vec3::X * 9.1));
        assert!(!poses(&mut studio));
        // The camera comes to it, and the scene does not change.
        studio.camera.position.x = 9.0;
        assert!(poses(&mut studio));
        assert_lit_only_at(&studio.read(target), [0.6, 0.3]);
        assert!(!poses(&mut studio));
    });
}

#[test]
fn neighbouring_vertices_follow_different_numbers_of_joints() {
    studio_on_each_driver(|mut studio| {
        let influences = [(1, 1.0), (0, 0.0), (0, 0.5), (1, 0.5)].map(|(joint, weight)| Influence { joint, weight });
        let points = Geometry::builder(vec![Vec3::X * -0.3, Vec3::X * 0.3]).topology(Topology::Points);
        let node = studio.add(points.influences(influences.into()).build().unwrap(), white(), Transform::IDENTITY);
        let joints = [0.0, 0.6].map(|y| studio.scene.add_node(Node::new(Transform::at(Vec3::Y * y))));
        let skin = studio.scene.add_skin(Skin::new(joints.map(|joint| (joint, Affine3A::IDENTITY)).into()));
        studio.scene.set_skin(node, Some(skin));
        let picture = studio.picture();
        assert!(picture.at(-0.3, 0.6).x > 0.5 && picture.at(0.3, 0.3).x > 0.5);
    });
}

#[test]
fn a_skin_turns_normals_too() {
    studio(|mut studio| {
        let triangle = Geometry::builder(vec![Vec3::new(-2.0, -1.0, 0.0), Vec3::new(2.0, -1.0, 0.0), Vec3::Y * 2.0]);
        let triangle = triangle.influences(vec![Influence { joint: 0, weight: 1.0 }; 3]).build().unwrap();
        let node = studio.add(triangle, Material::default(), Transform::IDENTITY);
        let joint = studio.scene.add_node(Node::new(Transform::IDENTITY.rotated(Quat::from_rotation_y(0.5))));
        let skin = studio.scene.add_skin(Skin::new(vec![(joint, Affine3A::IDENTITY)]));
        studio.scene.set_skin(node, Some(skin));
        studio.settings.debug_view = DebugView::Normals;
        assert_color(normal_at(&studio.picture(), 0.0, 0.0), [0.5f32.sin(), 0.0, 0.5f32.cos()], 0.005);
    });
}

#[test]
fn normal_maps_hold_when_mirrored_at_run_time_and_from_behind() {
    studio(|mut studio| {
        // It leans toward the picture's right and top: (0.48, 0.6, 0.64).
        let leaning = Image::from_fn(1, 1, |_, _| [189, 204, 209, 255]);
        let material = Material::default().with_texture(TextureSlot::Normal, leaning);
        let plane = Geometry::plane(Vec2::ONE);
        let bare =
            Geometry::builder(plane.positions().into()).indices(plane.indices().into()).uvs(0, plane.uvs(0).into());
        studio.settings.debug_view = DebugView::Normals;
        for geometry in [plane.clone(), bare.clone().generate_tangents(0).build().unwrap(), bare.build().unwrap()] {
            studio.clear(0.0);
            let node = studio.add(geometry, material.clone(), facing_camera(Vec3::ZERO));
            assert_color(normal_at(&studio.picture(), 0.0, 0.0), [0.48, 0.6, 0.64], 0.01);

            studio.scene.set_transform(node, facing_camera(Vec3::ZERO).scaled(Vec3::new(-1.0, 1.0, 1.0)));
            assert_color(normal_at(&studio.picture(), 0.0, 0.0), [-0.48, 0.6, 0.64], 0.01);

            studio.scene.set_transform(node, facing_camera(Vec3::ZERO).scaled(Vec3::new(1.0, -1.0, 1.0)));
            assert_color(studio.picture().at(0.0, 0.0), Vec3::ZERO, 0.0);
            let id = studio.scene.primitives(node)[0].material;
            studio.scene.material_mut(id).double_sided = true;
            assert_color(normal_at(&studio.picture(), 0.0, 0.0), [-0.48, -0.6, 0.64], 0.01);
        }
    });
}

#[test]
fn copies_of_a_mesh_are_one_draw_and_those_out_of_view_are_none() {
    studio(|mut studio| {
        let material = studio.scene.add_material(white());
        let mesh = studio.scene.add_mesh(Mesh::new(Geometry::cuboid(Vec3::splat(0.125)), material));
        let row = (-50..50).map(|step| Affine3A::from_translation(Vec3::X * (step as f32 * 0.25 + 0.125)));
        for y in [-0.5, 0.5] {
            let node = Node::new(Transform::at(Vec3::Y * y));
            studio.scene.add_node(node.with(|node| (node.mesh, node.instances) = (Some(mesh), row.clone().collect())));
        }
        studio.add(Geometry::sphere(1.0), white(), Transform::at(Vec3::X * 3.0));
        let target = studio.target(vulkiln_device::Format::Rgba32Float);
        studio.settle(target);
        studio.draw(target);
        // The cubes, the background and the tone mapping.
        assert_eq!(studio.device.draw_count(), 3);
        let picture = studio.read(target);
        [-0.5, 0.5].into_iter().for_each(|y| assert_near(picture.width_at(y), 1.0, 1e-3));
    });
}

#[test]
fn lines_with_no_normals_show_their_linear_vertex_colours() {
    studio(|mut studio| {
        let ends = [-1.0, 1.0].map(|x| Vec3::new(x, PIXEL / 2.0, 0.0));
        let line = Geometry::builder(ends.into()).topology(Topology::Lines).colors(vec![Vec4::W, Vec4::ONE]);
        studio.add(line.build().unwrap(), Material::default(), Transform::IDENTITY);
        studio.picture().check(0.003, |place| {
            ((place.y - PIXEL / 2.0).abs() < 1e-3 && place.x < 0.9).then_some(place.x / 2.0 + 0.5)
        });
    });
}
