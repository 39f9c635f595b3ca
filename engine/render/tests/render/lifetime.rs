//! Changes between frames, and what is left afterwards.

use glam::Vec3;
use vulkiln_device::{Device, Format};
use vulkiln_render::{AntiAliasing, Settings, ToneMap, showcase};
use vulkiln_scene::{Animator, Fog, Geometry, Image, Material, Mesh, MorphTarget, Node, TextureSlot, Transform};

use crate::studio::{SIZE, assert_color, matt, studio, white};

#[test]
fn nothing_vanishes_while_new_pipelines_are_building() {
    studio(|mut studio| {
        studio.clear(1.0);
        let wall = studio.wall(matt(0.25));
        let target = studio.target(Format::Rgba32Float);
        studio.settle(target);

        let id = studio.scene.primitives(wall)[0].material;
        *studio.scene.material_mut(id) = Material::unlit(Vec3::X * 0.5);
        studio.settings =
            Settings::new().exposure(Some(1.0)).tone_map(ToneMap::Neutral).anti_aliasing(AntiAliasing::Fxaa);
        studio.scene.fog = Some(Fog::new(0.0, 0.0));
        studio.draw(target);
        assert!(!studio.renderer.is_ready());
        studio.read(target).check(0.002, |_| Some(0.25));
        studio.settle(target);
        assert_color(studio.read(target).at(0.0, 0.0), Vec3::X * 0.5, 0.004);
    });
}

#[test]
fn a_variant_changes_materials() {
    studio(|mut studio| {
        let [plain, red] = [white(), Material::unlit(Vec3::X)].map(|material| studio.scene.add_material(material));
        let variant = studio.scene.add_variant("red");
        let mut mesh = Mesh::new(Geometry::sphere(1.0), plain);
        mesh.primitives[0].variants.push((variant, red));
        let mesh = studio.scene.add_mesh(mesh);
        studio.scene.add_node(Node::default().with(|node| node.mesh = Some(mesh)));
        for (choice, expected) in [(None, Vec3::ONE), (Some(variant), Vec3::X), (None, Vec3::ONE)] {
            studio.scene.set_variant(choice);
            assert_color(studio.picture().at(0.0, 0.0), expected, 0.002);
        }
    });
}

#[test]
fn the_showcase_plays_with_no_new_objects() {
    studio(|mut studio| {
        let target = studio.target(Format::Rgba8Unorm);
        let showcase = showcase();
        (studio.scene, studio.camera, studio.settings) =
            (showcase.scene, showcase.camera, Settings::new().shadow_size(256));
        let crate::studio::Studio { device, pipelines, renderer, scene, camera, settings, .. } = &mut studio;
        let pixels = renderer.capture(device, pipelines, scene, camera, settings, [SIZE; 2]).unwrap();
        let mean = pixels.chunks(4).map(|pixel| f32::from(pixel[1])).sum::<f32>() / (SIZE * SIZE) as f32;
        assert!((60.0..180.0).contains(&mean), "the mean green is {mean}");

        let mut animator = Animator::playing_defaults(&studio.scene);
        let [early, late] = [(); 2].map(|()| {
            for _ in 0..3 {
                animator.advance(0.3);
                animator.apply(&mut studio.scene);
                studio.draw(target);
                assert!(studio.renderer.is_ready());
            }
            studio.device.finish().unwrap();
            (studio.device.object_counts(), studio.device.pipeline_builder().pipelines_built())
        });
        assert_eq!(early, late);
    });
}

#[test]
fn replaced_scenes_and_a_destroyed_renderer_leave_nothing_behind() {
    studio(|mut studio| {
        let target = studio.target(Format::Rgba8Unorm);
        let counts = |device: &mut Device| {
            device.finish().unwrap();
            (device.object_counts().textures, device.object_counts().buffers)
        };
        let rounds = [(); 4].map(|()| {
            studio.clear(0.5);
            let triangle =
                Geometry::builder(vec![Vec3::ZERO, Vec3::X, Vec3::Y]).morph_target(MorphTarget::new(vec![Vec3::Z; 3]));
            let textured = white().with_texture(TextureSlot::BaseColor, Image::from_fn(4, 4, |_, _| [9; 4]));
            studio.add(triangle.build().unwrap(), textured, Transform::IDENTITY);
            studio.settle(target);
            counts(studio.device)
        });
        assert_eq!(rounds[2], rounds[3]);
        studio.renderer.destroy(studio.device);
        // The mesh, its three copies for morphing, the material, the objects and their extents. The rest are the device's own.
        assert_eq!(counts(studio.device), (1, rounds[3].1 - 7));
    });
}
