//! Nodes that come, hide and go while frames are drawn.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use vulkiln_device::Format;
use vulkiln_render::AntiAliasing;
use vulkiln_scene::{Environment, Geometry, Light, Material, Mesh, Node, NodeId, Sky, Transform};

use crate::studio::{assert_near, facing_camera, matt, studio};

fn cell_center(cell: usize) -> Vec2 {
    Vec2::new((cell % 8) as f32, (cell / 8) as f32) / 4.0 - 0.875
}

#[test]
fn every_frame_shows_just_what_the_scene_has_then() {
    studio(|mut studio| {
        let shades = [0.25, 0.5, 1.0];
        let meshes = shades.map(|shade| {
            let material = studio.scene.add_material(Material::unlit(Vec3::splat(shade)));
            studio.scene.add_mesh(Mesh::new(Geometry::plane(Vec2::splat(0.25)), material))
        });
        let (mut cells, mut random): ([Option<(NodeId, usize)>; 64], _) = ([None; 64], 1u32);
        for round in 0..24 {
            for _ in 0..30 {
                random = random.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                let (cell, kind) = (random as usize >> 26, (random >> 16) as usize % 3);
                match (cells[cell], random >> 10 & 3) {
                    (None, _) => {
                        let mut node = Node::new(facing_camera(cell_center(cell).extend(0.0)));
                        (node.mesh, node.instances) = (Some(meshes[kind]), vec![Default::default(); kind]);
                        cells[cell] = Some((studio.scene.add_node(node), kind));
                    }
                    (Some((node, _)), 0) => studio.scene.set_hidden(node, studio.scene.is_shown(node)),
                    (Some((node, _)), 1) => {
                        studio.scene.set_mesh(node, Some(meshes[kind]));
                        cells[cell] = Some((node, kind));
                    }
                    (Some((node, _)), _) => {
                        studio.scene.remove_node(node);
                        cells[cell] = None;
                    }
                }
            }
            studio.settings.culling = round % 5 != 0;
            studio.settings.anti_aliasing = if round % 12 > 9 { AntiAliasing::Temporal } else { AntiAliasing::None };
            let picture = studio.picture();
            for (cell, content) in cells.iter().enumerate() {
                let expected = content.filter(|it| studio.scene.is_shown(it.0)).map_or(0.0, |(_, kind)| shades[kind]);
                assert_near(picture.at(cell_center(cell).x, cell_center(cell).y).x, expected, 0.01);
            }
        }
    });
}

#[test]
fn a_shadow_goes_with_what_cast_it() {
    studio(|mut studio| {
        studio.wall(matt(1.0));
        studio.add_sun(Vec3::new(-1.0, 0.0, 1.0));
        // It keeps the scene's bounds, and so the cascades, as they are.
        studio.card(matt(1.0), [-0.9, 0.9, 1.5], [0.1, 0.1]);
        let card = studio.card(matt(0.5), [-0.5, 0.0, 1.0], [0.5, 0.5]);
        for hidden in [false, true, false] {
            studio.scene.set_hidden(card, hidden);
            assert_near(studio.picture().at(0.5, 0.0).x, f32::from(hidden), 0.02);
        }
        studio.scene.remove_node(card);
        assert_near(studio.picture().at(0.5, 0.0).x, 1.0, 0.02);
    });
}

#[test]
fn what_is_removed_is_freed_and_what_is_kept_comes_back_at_once() {
    studio(|mut studio| {
        let (target, geometry) = (studio.target(Format::Rgba32Float), Arc::new(Geometry::sphere(0.5)));
        let surface =
            vulkiln_scene::CustomShader::text("glow.surface", "void surface(inout Surface s) { s.emissive.r = 0.5; }");
        let material = studio.scene.add_material(matt(0.0).with_surface(surface));
        let mesh = studio.scene.add_mesh(Mesh::new(Arc::clone(&geometry), material));
        let ball = Node::default().with(|node| node.mesh = Some(mesh));
        let first = studio.scene.add_node(ball.clone());
        studio.settle(target);
        studio.scene.remove_node(first);
        for _ in 0..3 {
            studio.pipelines.update();
            studio.draw(target);
        }
        let second = studio.scene.add_node(ball);
        studio.draw(target);
        assert_near(studio.read(target).at(0.0, 0.0).x, 0.5, 0.01);

        studio.scene.remove_mesh(mesh);
        studio.scene.remove_material(material);
        studio.scene.remove_node(second);
        studio.draw(target);
        studio.pipelines.update();
        assert_eq!((Arc::strong_count(&geometry), studio.pipelines.programs().len()), (1, 0));
    });
}

#[test]
fn a_flash_does_not_change_the_exposure_or_put_out_the_sun() {
    studio(|mut studio| {
        let mut sky = Sky::default();
        sky.keeps_sun = true;
        (studio.scene.environment, studio.settings.exposure) = (Environment::Sky(sky), None);
        studio.wall(matt(0.5));
        let before = studio.picture();
        studio.scene.add_light(Light::point(50.0).range(0.5), Transform::at(Vec3::new(0.5, 0.5, 0.2)));
        let after = studio.picture();
        assert!(after.at(0.5, 0.5).x > before.at(0.5, 0.5).x + 0.2);
        assert_near(after.at(-0.5, -0.5).x, before.at(-0.5, -0.5).x, 0.002);
    });
}
