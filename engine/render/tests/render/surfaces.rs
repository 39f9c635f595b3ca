//! Users' surfaces, in every pass that draws their material.

use std::f32::consts::PI;

use glam::{Affine3A, Mat3, Vec2, Vec3, Vec4};
use vulkiln_device::Format;
use vulkiln_live::Printing;
use vulkiln_render::{AntiAliasing, preview};
use vulkiln_scene::{
    CustomShader, Geometry, Image, Influence, Light, Material, Mesh, Node, Skin, TextureSlot, Transform,
};

use crate::studio::{
    PIXEL, Studio, assert_color, assert_near, facing_camera, matt, srgb_from_linear, studio, studio_on_each_driver,
};

fn shader(text: &str) -> CustomShader {
    CustomShader::text("test.surface", text)
}

fn custom(text: &str) -> Material {
    matt(1.0).with_surface(shader(text))
}

/// The sun is at 45° from the left and makes the wall exactly 1. A shadow lands as far to the right as its caster is
/// from the wall.
fn lit_wall(studio: &mut Studio) {
    studio.clear(0.0);
    studio.wall(matt(1.0));
    studio.add_sun(Vec3::new(-1.0, 0.0, 1.0));
}

#[test]
fn a_surface_starts_from_its_material_and_is_lit_like_any_other() {
    studio(|mut studio| {
        let red = Image::from_fn(1, 1, |_, _| [255, 0, 255, 255]);
        let text = "void surface(inout Surface s) {
            s.base_color.rgb = s.base_color.grb * 0.5;
            s.normal = vec3(0.0, 4.0, 3.0);
            s.emissive.r = s.position.x;
        }";
        studio.wall(matt(0.8).with_texture(TextureSlot::BaseColor, red).with_surface(shader(text)));
        studio.add_sun(Vec3::Z);
        // 0.8 × 0.5, times the cosine of the new normal.
        assert_color(studio.picture().at(0.5, 0.0), [0.5 + PIXEL / 2.0, 0.24, 0.24], 0.004);
    });
}

#[test]
fn materials_and_instances_share_a_pipeline_with_values_of_their_own() {
    studio(|mut studio| {
        let text = "#pragma surface unlit
            uniform float red = 0.25;
            uniform mat3 swap = mat3(1.0);
            void surface(inout Surface s) { s.base_color.rgb = swap * vec3(red, s.instance.w, time); }";
        let swapped = shader(text).with("red", 0.75).with("swap", Mat3::from_cols(Vec3::Z, Vec3::Y, Vec3::X));
        studio.card(matt(1.0).with_surface(swapped), [0.0, 0.5, 0.0], [2.0, 0.5]);
        let material = studio.scene.add_material(custom(text));
        let mesh = studio.scene.add_mesh(Mesh::new(Geometry::plane(Vec2::splat(0.5)), material));
        let node = studio.scene.add_node(Node::default().with(|node| {
            node.mesh = Some(mesh);
            node.instances = [-0.5, 0.5].map(|x| facing_camera([x, -0.5, 0.0]).to_affine()).into();
            node.instance_values = vec![Vec4::W * 0.125, Vec4::W * 0.5];
        }));
        studio.settings.time = 0.625;
        let picture = studio.picture();
        assert_color(picture.at(0.0, 0.5), [0.625, 0.0, 0.75], 0.002);
        assert_color(picture.at(-0.5, -0.5), [0.25, 0.125, 0.625], 0.002);
        assert_color(picture.at(0.5, -0.5), [0.25, 0.5, 0.625], 0.002);

        let built = studio.pipelines_built();
        studio.scene.set_instance_values(node, &[Vec4::W * 0.875]);
        studio.scene.material_mut(material).surface.as_mut().unwrap().set("red", 0.5);
        studio.settings.time = 0.375;
        assert_color(studio.picture().at(0.5, -0.5), [0.5, 0.875, 0.375], 0.002);
        assert_eq!(studio.pipelines_built(), built);
    });
}

#[test]
fn a_vertex_hook_brings_a_mesh_into_view_with_its_shadow() {
    studio_on_each_driver(|mut studio| {
        let text = "void vertex(inout Vertex v) { v.position.x += time; v.color.gb = vec2(0.0); }
            void surface(inout Surface s) {}";
        for reach in [None, Some(3.0)] {
            lit_wall(&mut studio);
            studio.card(custom(text).with(|it| it.vertex_reach = reach), [-3.0, 0.0, 0.75], [0.5, 1.0]);
            for x in [-0.5, -0.25] {
                studio.settings.time = 3.0 + x;
                let picture = studio.picture();
                assert_color(picture.at(x, 0.0), Vec3::X, 0.01);
                // All that is lit is red, but for the shadow.
                assert_near(picture.width_at(0.0), 1.5, PIXEL);
                assert_near(picture.at(x + 0.6, 0.0).x + picture.at(x + 0.9, 0.0).x, 0.0, 0.02);
            }
        }
    });
}

#[test]
fn a_vertex_hook_sees_a_skinned_mesh_posed_and_in_its_node_s_space() {
    studio(|mut studio| {
        let corners = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|at| (Vec2::from(at) * 0.1).extend(0.0));
        let square = Geometry::builder(corners.into()).indices(vec![0, 1, 2, 0, 2, 3]);
        let square = square.influences(vec![Influence { joint: 0, weight: 1.0 }; 4]).build().unwrap();
        let text = "#pragma surface unlit
            void vertex(inout Vertex v) { v.position *= 2.0; }
            void surface(inout Surface s) {}";
        let node = studio.add(square, custom(text), Transform::at(Vec3::X * -0.5));
        let joint = studio.scene.add_node(Node::new(Transform::at(Vec3::X * -0.25)));
        let skin = studio.scene.add_skin(Skin::new(vec![(joint, Affine3A::IDENTITY)]));
        studio.scene.set_skin(node, Some(skin));
        // Posed, it is 0.25 to the right of its node. Doubling that puts it at 0.
        studio.picture().check(0.001, |place| {
            let out = place.abs().max_element() - 0.2;
            (out.abs() > PIXEL).then_some(f32::from(out < 0.0))
        });
    });
}

#[test]
fn a_vertex_hook_s_movement_is_in_the_motion_vectors() {
    studio(|mut studio| {
        studio.wall(custom("void vertex(inout Vertex v) { v.position.x += time; } void surface(inout Surface s) {}"));
        studio.settings.anti_aliasing = AntiAliasing::Temporal;
        let target = studio.target(Format::Rgba32Float);
        studio.settle(target);
        studio.settings.time = -0.2;
        studio.draw(target);
        // It was 0.2 further right, in a picture that is 2 wide.
        assert_near(srgb_from_linear(studio.view_target("motion", [0.0, 1.0]).at(0.0, 0.0).x), 0.1, 0.002);
    });
}

#[test]
fn holes_show_in_the_picture_the_depth_pass_and_the_shadow() {
    studio(|mut studio| {
        for text in [
            "#pragma surface mask\nvoid surface(inout Surface s) { s.base_color = vec4(0.0, 0.0, 0.0, s.uv.x); }",
            "void surface(inout Surface s) { s.base_color *= 0.0; if (s.uv.x < 0.5) discard; }",
        ] {
            lit_wall(&mut studio);
            studio.card(custom(text), [-0.5, 0.0, 1.0], [1.0, 1.0]);
            studio.settings.ambient_occlusion = true;
            studio.renderer.keep_targets(true);
            let picture = studio.picture();
            assert_eq!(
                [-0.75, -0.25, 0.25, 0.75].map(|x| picture.at(x, 0.0).x.round()),
                [1.0, 0.0, 1.0, 0.0],
                "{text}"
            );
            // The wall's depth is 0.5, and the card's 0.55.
            let depth = studio.view_target("early depth", [0.5, 0.55]);
            assert_eq!([-0.75, -0.25].map(|x| depth.at(x, 0.0).x.round()), [0.0, 1.0], "{text}");
        }
    });
}

#[test]
fn modes_blend_add_show_back_faces_and_spare_the_shadow() {
    studio(|mut studio| {
        lit_wall(&mut studio);
        studio.settings.exposure = Some(0.5);
        let modes = ["blend", "additive", "no_shadow", "double_sided", ""];
        let row = |index: usize| 0.8 - 0.4 * index as f32;
        for (index, mode) in modes.iter().enumerate() {
            let red = "void surface(inout Surface s) { s.base_color = vec4(0.4, 0, 0, 0.75); }";
            let text = format!("#pragma surface unlit {mode}\n{red}");
            let mut at = facing_camera([-0.5, row(index), 1.0]);
            if index >= 3 {
                at.rotation = at.rotation.inverse();
            }
            studio.add(Geometry::plane(Vec2::splat(0.3)), custom(&text), at);
        }
        let picture = studio.picture();
        let expected = [(0.15 + 0.125, 0.0), (0.15 + 0.5, 0.5), (0.2, 0.5), (0.2, 0.0), (0.5, 0.0)];
        for (index, (card, in_its_shadow)) in expected.into_iter().enumerate() {
            assert_near(picture.at(-0.5, row(index)).x, card, 0.005);
            assert_near(picture.at(0.5, row(index)).x, in_its_shadow, 0.005);
        }
    });
}

#[test]
fn a_light_hook_gets_each_light_in_its_own_units_with_its_shadow() {
    studio(|mut studio| {
        let text = "void surface(inout Surface s) {}
            vec3 light(Surface s, Light l) { return l.color * l.attenuation * vec3(l.direction.z, 1.0, 0.0); }";
        studio.wall(custom(text));
        studio.card(matt(0.0), [-1.5, 0.0, 1.0], [1.0, 2.5]);
        let sun = Light::directional(PI).color(Vec3::X);
        studio.scene.add_light(sun, Transform::at(Vec3::new(-1.0, 0.0, 1.0)).looking_at(Vec3::ZERO));
        studio.scene.add_light(Light::point(8.0).color(Vec3::Y), Transform::at(Vec3::new(0.5, 0.0, 2.0)));
        studio.settings.exposure = Some(0.25);
        let picture = studio.picture();
        assert_color(picture.at(0.5, 0.0), Vec3::new(PI * 0.5_f32.sqrt(), 8.0 / 4.0, 0.0) * 0.25, 0.005);
        assert_color(picture.at(-0.5, 0.0), Vec3::new(0.0, 8.0 / 5.0, 0.0) * 0.25, 0.005);
    });
}

#[test]
fn a_blended_surface_reads_the_colour_and_depth_behind_it() {
    studio_on_each_driver(|mut studio| {
        let text = "#pragma surface blend
            void surface(inout Surface s) {
                vec2 mirrored = vec2(1.0 - s.screen_uv.x, s.screen_uv.y);
                s.emissive = vec3(scene_color(mirrored).r, (scene_depth(mirrored) - s.depth) / 4.0, 0.0);
            }";
        studio.wall(matt(1.0).with(|it| it.emissive = Vec3::X * 0.25));
        studio.card(matt(1.0).with(|it| it.emissive = Vec3::X), [0.5, 0.0, 1.0], [0.5, 0.5]);
        studio.card(custom(text), [0.0, 0.0, 3.0], [2.5, 2.5]);
        studio.settings.exposure = Some(0.5);
        for samples in [1, 4] {
            studio.settings.msaa = samples;
            let picture = studio.picture();
            assert_color(picture.at(-0.5, 0.0), Vec3::new(1.0, 2.0 / 4.0, 0.0) * 0.5, 0.002);
            assert_color(picture.at(0.5, 0.0), Vec3::new(0.25, 3.0 / 4.0, 0.0) * 0.5, 0.002);
        }
    });
}

#[test]
fn a_pixel_prints_once_whatever_passes_and_hidden_surfaces_run_its_code() {
    studio(|mut studio| {
        studio.pipelines.set_diagnosing(true);
        studio.pipelines.set_printing(Printing::Pixel([32, 32]));
        studio.settings = studio.settings.clone().ambient_occlusion(true).shadow_size(128);
        for (mode, depths) in [("double_sided", &[4.0, -8.0][..]), ("mask", &[4.0])] {
            let text =
                format!("#pragma surface {mode}\nvoid surface(inout Surface s) {{ printf(\"%.0f\", s.depth); }}");
            studio.clear(0.0);
            studio.add_sun(Vec3::Z);
            for &z in depths {
                studio.card(custom(&text), Vec3::Z * z, [2.0, 2.0]);
            }
            let target = studio.target(Format::Rgba8Unorm);
            studio.settle(target);
            studio.pipelines.update();
            studio.draw(target);
            let messages = studio.pipelines.wait_for_messages(studio.device).unwrap();
            assert_eq!(messages.list.iter().map(|message| message.text.as_str()).collect::<Vec<_>>(), ["6"], "{mode}");
        }
    });
}

#[test]
fn a_prepared_scene_builds_nothing_wherever_the_camera_goes() {
    studio(|mut studio| {
        studio.wall(matt(1.0));
        let far = Vec3::X * 100.0;
        let text =
            "#pragma surface blend\nvoid surface(inout Surface s) { s.emissive = scene_color(s.screen_uv).rgb; }";
        studio.card(custom(text), far + Vec3::Z, [1.0, 1.0]);
        studio.card(matt(1.0), far, [2.5, 2.5]);
        studio.scene.add_light(Light::point(PI).range(3.0).shadows(true), Transform::at(far + Vec3::Z * 2.0));
        let Studio { device, pipelines, renderer, scene, settings, .. } = &mut studio;
        while !renderer.prepare(device, pipelines, scene, settings, Format::Rgba32Float).unwrap() {
            device.submit().unwrap();
            pipelines.wait().unwrap();
        }
        let (built, target) = (studio.pipelines_built(), studio.target(Format::Rgba32Float));
        for eye in [Vec3::ZERO, far] {
            studio.camera.position = eye + Vec3::Z * 10.0;
            studio.draw(target);
            assert!(studio.renderer.is_ready());
        }
        assert!(studio.read(target).at(0.0, 0.0).x > 0.5);
        assert!(studio.pipelines.is_idle() && studio.pipelines_built() == built);
    });
}

#[test]
fn each_example_builds_and_changes_the_preview() {
    studio(|mut studio| {
        let plain = preview(shader("void surface(inout Surface s) {}"));
        (studio.scene, studio.camera, studio.settings.exposure) = (plain.scene.clone(), plain.camera, None);
        let white = studio.picture();
        assert!(white.at(0.0, 0.0).min_element() > 0.5 && white.at(0.0, 0.6).min_element() > 0.5);
        let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples");
        let check = |studio: &mut Studio, name: &str| {
            let picture = studio.picture();
            let changed = picture.pixels().zip(white.pixels()).filter(|(a, b)| !a.1.abs_diff_eq(b.1, 0.1));
            assert!(changed.count() > 50, "{name}");
            assert_eq!(format!("{:?}", studio.pipelines.take_events().collect::<Vec<_>>()), "[]");
        };
        for name in ["dissolve", "toon", "water", "wind"] {
            studio.scene = preview(format!("{examples}/surfaces/{name}.surface")).scene;
            check(&mut studio, name);
        }
        studio.scene = plain.scene;
        for name in ["outline", "frosted"] {
            studio.settings.effects = vec![format!("{examples}/effects/{name}.post").into()];
            check(&mut studio, name);
        }
    });
}
