//! Doing less work must not change the picture.

use glam::Vec3;
use vulkiln_device::{Features, Format, Texture};
use vulkiln_live::HotReload;
use vulkiln_render::{AntiAliasing, DebugView, Renderer};
use vulkiln_scene::{AlphaMode, Camera, CustomShader, Geometry, Light, Material, Mesh, Node, NodeId, Transform};
use vulkiln_testing::{DriverKind, with_driver};

use crate::studio::{PIXEL, Picture, Studio, assert_near, matt, studio, studio_on_each_driver, white};

/// How often a pass of this name was in the last frame.
fn passes(studio: &Studio, name: &str) -> usize {
    studio.device.cpu_timings().iter().filter(|pass| pass.name == name).count()
}

/// Rows of towers with narrow gaps, some round, some mirrored and some of glass.
fn add_town(studio: &mut Studio) -> Vec<NodeId> {
    let glass = matt(0.9).with(|it| (it.alpha_mode, it.base_color.w) = (AlphaMode::Blend, 0.5));
    let kinds = [
        (Geometry::cuboid(Vec3::ONE), matt(0.2)),
        (Geometry::cuboid(Vec3::ONE), matt(0.8)),
        (Geometry::sphere_with_sides(0.5, 24).with_levels(), matt(0.5)),
        (Geometry::cuboid(Vec3::ONE), matt(0.4)),
        (Geometry::cuboid(Vec3::ONE), glass),
    ];
    let meshes = kinds.map(|(geometry, material)| {
        let material = studio.scene.add_material(material);
        studio.scene.add_mesh(Mesh::new(geometry, material))
    });
    studio.add(Geometry::plane([400.0; 2].into()), matt(0.3), Transform::IDENTITY);
    studio.scene.add_light(Light::directional(2.0), Transform::at(Vec3::new(1.0, 2.0, 1.5)).looking_at(Vec3::ZERO));
    let tower = |index: usize| {
        let (height, side) = (4.0 + (index * 7 % 11) as f32, if index.is_multiple_of(3) { -3.0 } else { 3.0 });
        let place = Vec3::new((index % 21) as f32 * 4.0 - 42.0, height / 2.0, (index / 21) as f32 * -4.0);
        let node = Node::new(Transform::at(place).scaled(Vec3::new(side, height, 3.0)));
        studio.scene.add_node(node.with(|node| node.mesh = Some(meshes[index % 5])))
    };
    (0..21 * 16).map(tower).collect()
}

fn draw_and_read(studio: &mut Studio, target: Texture) -> Picture {
    studio.draw(target);
    assert!(studio.renderer.is_ready());
    studio.read(target)
}

/// Draws with culling, and without it on `other`. Both must agree. Returns how often the first had `pass`.
fn draw_both_ways(studio: &mut Studio, other: &mut Renderer, target: Texture, frame: usize, pass: &str) -> usize {
    let [(with, count), (without, _)] = [true, false].map(|culling| {
        studio.settings.culling = culling;
        if frame == 0 {
            studio.settle(target)
        } else {
            studio.draw(target)
        }
        assert!(studio.renderer.is_ready(), "a pipeline was built during play");
        assert!(culling || passes(studio, "occluders") == 0);
        std::mem::swap(&mut studio.renderer, other);
        let count = passes(studio, pass);
        (studio.read(target), count)
    });
    let differing = with.pixels().zip(without.pixels()).find(|(with, without)| with != without);
    assert_eq!(differing, None, "in frame {frame} with {} samples", studio.settings.msaa);
    count
}

#[test]
fn every_frame_is_the_same_without_culling_while_everything_moves() {
    studio_on_each_driver(|mut studio| {
        studio.clear(0.3);
        let towers = add_town(&mut studio);
        let target = studio.target(Format::Rgba32Float);
        studio.device.set_timing(true);
        let mut other = Renderer::new(studio.device, &mut studio.pipelines).unwrap();
        for msaa in [1, 4] {
            (studio.settings.msaa, studio.settings.ambient_occlusion) = (msaa, msaa == 1);
            let mut culled_on_gpu = 0;
            for frame in 0..10 {
                // Along a street, with a cut to the other side, while towers jump into the ground and back.
                let (step, side) = (frame as f32, if frame < 6 { 1.0 } else { -1.0 });
                let eye = Vec3::new(0.1 * step, 2.0, 6.0 - 4.0 * step);
                studio.camera = Camera::look_at(eye, eye + Vec3::new(side * 0.1 * step, 0.0, -side));
                for &tower in towers.iter().skip(frame % 3).step_by(7) {
                    let mut place = studio.scene.node(tower).transform;
                    place.translation.y *= -1.0;
                    studio.scene.set_transform(tower, place);
                }
                culled_on_gpu += draw_both_ways(&mut studio, &mut other, target, frame, "occluders");
            }
            assert!((8..=10).contains(&culled_on_gpu), "{culled_on_gpu} frames had occluders");
        }
    });
}

#[test]
fn cascades_last_through_a_walk_and_show_what_whole_ones_do() {
    studio(|mut studio| {
        add_town(&mut studio);
        let target = studio.target(Format::Rgba32Float);
        studio.device.set_timing(true);
        let (mut other, mut drawn) = (Renderer::new(studio.device, &mut studio.pipelines).unwrap(), 0);
        for frame in 0..30 {
            let eye = Vec3::new(0.0, 9.0, 6.0 - 0.03 * frame as f32);
            studio.camera = Camera::look_at(eye, eye + Vec3::new(0.01 * frame as f32, -0.3, -1.0));
            drawn += draw_both_ways(&mut studio, &mut other, target, frame, "sun shadows");
        }
        assert!((4..30).contains(&drawn), "{drawn} of 120 cascades were drawn");
    });
}

#[test]
fn a_gpu_that_cannot_clamp_depth_or_cull_draws_the_same_town() {
    with_driver(DriverKind::Lavapipe, || {
        let pictures = [Features::empty(), Features::DEPTH_CLAMP | Features::INDIRECT_FIRST_INSTANCE].map(|lacked| {
            let mut device = vulkiln_vulkan::open(&vulkiln_vulkan::Options::new().without(lacked)).unwrap();
            device.set_timing(true);
            let mut studio = Studio::new(&mut device, HotReload::Off);
            add_town(&mut studio);
            // So high that it is outside the depths of the near cascades.
            let cloud = Transform::at(Vec3::new(1.0, 2.0, 1.5) * 30.0 + Vec3::Z * 3.0);
            studio.add(Geometry::cuboid(Vec3::splat(2.0)), matt(1.0), cloud);
            studio.camera = Camera::look_at(Vec3::new(0.0, 2.0, 7.0), Vec3::Y);
            let target = studio.target(Format::Rgba32Float);
            studio.settle(target);
            studio.draw(target);
            assert_eq!(passes(&studio, "occluders") > 0, lacked.is_empty());
            studio.read(target)
        });
        let pairs = || pictures[0].pixels().zip(pictures[1].pixels()).map(|((_, a), (_, b))| (a.x, b.x));
        assert!(pairs().filter(|&(a, _)| a > 0.05).count() > 1000);
        assert!(pairs().filter(|(a, b)| (a - b).abs() > 0.01).count() < 8);
    });
}

/// A hook that breaks its promise shows whether the object was drawn at all.
#[test]
fn what_is_hidden_is_not_drawn_and_comes_back_in_the_frame_that_uncovers_it() {
    studio_on_each_driver(|mut studio| {
        let walls = [1.0, 2.0, 3.0].map(|z| studio.card(Material::unlit(Vec3::ZERO), [0.0, 0.0, z], [2.5, 2.5]));
        let forward = "void vertex(inout Vertex v) { v.position.y += 5.0; } void surface(inout Surface s) {}";
        let liar = white().with_surface(CustomShader::text("forward.surface", forward));
        let card = studio.card(liar.with(|it| it.vertex_reach = Some(0.0)), [0.5, 0.5, 0.0], [0.25, 0.25]);
        let target = studio.target(Format::Rgba32Float);
        studio.settle(target);
        assert_eq!(studio.read(target).at(0.5, 0.5).x, 0.0);

        for (height, expected) in [(-1.0, 1.0), (0.0, 0.0)] {
            for wall in walls {
                let mut place = studio.scene.node(wall).transform;
                place.translation.y = height;
                studio.scene.set_transform(wall, place);
            }
            assert_near(draw_and_read(&mut studio, target).at(0.5, 0.5).x, expected, 0.002);
        }
        let material = studio.scene.primitives(card)[0].material;
        studio.scene.material_mut(material).vertex_reach = None;
        assert_near(draw_and_read(&mut studio, target).at(0.5, 0.5).x, 1.0, 0.002);
    });
}

#[test]
fn a_level_of_detail_keeps_the_outline_within_its_error_and_does_not_shadow_itself() {
    studio(|mut studio| {
        studio.add(
            Geometry::sphere_with_sides(0.8, 128).in_cache_order().with_levels(),
            matt(1.0),
            Transform::IDENTITY,
        );
        studio.add_sun(Vec3::Z);
        studio.settings.shadow_size = 2048;
        let radii = [0.0, 1.0, 8.0].map(|pixels| {
            studio.settings.detail_error = pixels;
            let picture = studio.picture();
            let lambert =
                |place: glam::Vec2| (place.length() < 0.6).then(|| (1.0 - place.length_squared() / 0.64).sqrt());
            picture.check(0.01 + 0.015 * pixels, lambert);
            (picture.pixels().filter(|(_, pixel)| pixel.x > 0.0).count() as f32 / std::f32::consts::PI).sqrt()
        });
        assert_near(radii[0], 0.8 / PIXEL, 0.2);
        assert!(radii[2] < radii[1] && radii[0] - radii[1] < 1.0 && radii[0] - radii[2] < 8.0, "{radii:?}");
    });
}

#[test]
fn a_shadow_map_is_drawn_again_only_when_something_in_it_changes() {
    studio(|mut studio| {
        studio.wall(matt(1.0));
        let [near, far] = [0.0, 50.0].map(|x| studio.card(matt(1.0), [x, 0.0, 1.0], [0.25, 0.25]));
        studio.scene.add_light(
            Light::spot(4.0, 0.4, 0.5).shadows(true),
            Transform::at(Vec3::new(0.5, 0.0, 2.0)).looking_at(Vec3::new(-0.5, 0.0, 0.0)),
        );
        let target = studio.target(Format::Rgba32Float);
        studio.device.set_timing(true);
        studio.settle(target);
        let mut maps_after_moving = |node, x| {
            let mut place = studio.scene.node(node).transform;
            place.translation.x = x;
            studio.scene.set_transform(node, place);
            studio.draw(target);
            (passes(&studio, "local shadows"), studio.read(target).at(-0.5, 0.0).x > 0.0)
        };
        assert_eq!(maps_after_moving(far, 49.99), (0, false));
        assert_eq!(maps_after_moving(near, 40.0), (1, true));
        assert_eq!(maps_after_moving(near, 41.0), (0, true));
        assert_eq!(maps_after_moving(near, 0.0), (1, false));
    });
}

#[test]
fn nodes_that_are_added_appear_and_a_clone_takes_its_own_pose() {
    studio(|mut studio| {
        let first = studio.card(white(), [-0.9, 0.0, 0.0], [PIXEL, 0.5]);
        let (target, saved) = (studio.target(Format::Rgba32Float), studio.scene.clone());
        studio.settle(target);
        let (mut node, mut total) = (studio.scene.node(first).clone(), 1);
        // Across the sizes at which the buffers grow.
        for added in [1, 1, 60, 3, 200] {
            for _ in 0..added {
                node.transform.translation.x = -0.9 + (total % 56) as f32 * PIXEL;
                studio.scene.add_node(node.clone());
                total += 1;
            }
            assert_near(draw_and_read(&mut studio, target).width_at(0.0), total.min(56) as f32 * PIXEL, 0.01);
        }
        studio.scene = saved;
        assert_near(draw_and_read(&mut studio, target).width_at(0.0), PIXEL, 0.01);
        let saved = studio.scene.clone();
        studio.scene.set_transform(first, Transform::IDENTITY);
        assert_eq!(draw_and_read(&mut studio, target).width_at(0.1), 0.0);
        studio.scene = saved;
        assert_near(draw_and_read(&mut studio, target).width_at(0.1), PIXEL, 0.01);
    });
}

#[test]
fn passes_that_nothing_reads_are_left_out() {
    studio(|mut studio| {
        let wall = studio.wall(white());
        studio.add_sun(Vec3::Z);
        studio.settings.ambient_occlusion = true;
        studio.device.set_timing(true);
        let (material, target) = (studio.scene.primitives(wall)[0].material, studio.target(Format::Rgba32Float));
        let mut passes_with = |wanted: Material, view| {
            (*studio.scene.material_mut(material), studio.settings.debug_view) = (wanted, view);
            studio.settle(target);
            studio.scene.set_transform(wall, studio.scene.node(wall).transform);
            studio.draw(target);
            ["sun shadows", "depth", "occlusion"].map(|name| passes(&studio, name) > 0)
        };
        assert_eq!(passes_with(white(), DebugView::None), [false; 3]);
        assert_eq!(passes_with(matt(1.0), DebugView::None), [true; 3]);
        assert_eq!(passes_with(matt(1.0), DebugView::Normals), [false; 3]);
    });
}

#[test]
fn targets_that_are_done_with_give_their_memory_to_later_ones() {
    studio(|mut studio| {
        studio.wall(Material::unlit(Vec3::splat(0.8)));
        studio.settings.anti_aliasing = AntiAliasing::Temporal;
        for pragma in ["", "", "#pragma post after_tonemap", "#pragma post after_tonemap"] {
            let text = format!("{pragma}\nvec4 effect(vec2 uv) {{ return scene_color(uv) * vec4(0.5, 1, 1, 1); }}");
            studio.settings.effects.push(CustomShader::text(format!("{}.post", pragma.len()), text));
        }
        let [shared, kept] = [false, true].map(|keep| {
            studio.renderer.keep_targets(keep);
            assert_near(studio.picture().at(0.0, 0.0).x, 0.05, 0.001);
            studio.renderer.targets().count()
        });
        // The radiance, the tone-mapped picture and four effects take turns in two textures.
        assert_eq!(kept - shared, 4);
    });
}
