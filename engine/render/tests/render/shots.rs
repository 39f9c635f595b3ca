//! Several cameras in a frame, and pictures that they draw.

use std::sync::Arc;

use glam::{Vec2, Vec3};
use vulkiln_device::{Format, Texture};
use vulkiln_render::Shot;
use vulkiln_scene::{Camera, Image, Material, TextureSlot};

use crate::studio::{Picture, SIZE, Studio, assert_color, assert_near, matt, studio, white};

fn settle(studio: &mut Studio, shots: &[Shot], target: Texture) -> Picture {
    loop {
        studio.pipelines.wait().unwrap();
        studio.renderer.draw_shots(studio.device, &mut studio.pipelines, &studio.scene, shots).unwrap();
        studio.device.submit().unwrap();
        if studio.renderer.is_settled() {
            return studio.read(target);
        }
    }
}

fn moved(mut camera: Camera, x: f32) -> Camera {
    camera.position.x += x;
    camera
}

#[test]
fn each_region_has_its_own_camera_settings_and_shadows() {
    studio(|mut studio| {
        for x in [0.0, 10.0] {
            studio.card(matt(1.0), [x, 0.0, 0.0], [2.5, 2.5]);
            studio.card(matt(0.5), [x - 0.5, x / 20.0, 1.0], [0.5, 0.5]);
        }
        studio.add_sun(Vec3::new(-1.0, 0.0, 1.0));
        let (target, half) = (studio.target(Format::Rgba32Float), SIZE / 2);
        let (bright, dim) = (studio.settings.clone(), studio.settings.clone().exposure(Some(0.5)));
        let shots = [
            Shot::in_region(studio.camera, &bright, target, [0, 0, half, half]),
            Shot::in_region(moved(studio.camera, 10.0), &dim, target, [half, half, half, half]),
        ];
        // The second time the shadow maps are those kept from the first.
        for picture in [(); 2].map(|()| settle(&mut studio, &shots, target)) {
            let seen = |corner: Vec2, x: f32, y: f32| picture.at(corner.x + x / 2.0, corner.y + y / 2.0).x;
            let (first, second) = (Vec2::new(-0.5, 0.5), Vec2::new(0.5, -0.5));
            let found = [seen(first, 0.5, 0.0), seen(first, 0.5, 0.5), seen(second, 0.5, 0.0), seen(second, 0.5, 0.5)];
            found
                .into_iter()
                .zip([0.0, 1.0, 0.5, 0.0])
                .for_each(|(found, expected)| assert_near(found, expected, 0.02));
            assert_color(picture.at(0.5, 0.5), Vec3::ZERO, 0.0);
        }
    });
}

#[test]
fn a_material_shows_what_a_camera_sees_in_the_same_frame() {
    studio(|mut studio| {
        let image = Arc::new(Image::rendered(32, 32));
        studio.card(white().with_texture(TextureSlot::BaseColor, Arc::clone(&image)), Vec3::ZERO, [2.0, 2.0]);
        let card = studio.card(Material::unlit(Vec3::new(0.5, 0.25, 0.0)), [9.5, 0.5, 0.0], [1.0, 1.0]);
        let (target, settings) = (studio.target(Format::Rgba32Float), studio.settings.clone());
        let shots =
            [Shot::to_image(moved(studio.camera, 10.0), &settings, image), Shot::new(studio.camera, &settings, target)];
        let picture = settle(&mut studio, &shots, target);
        assert_color(picture.at(-0.5, 0.5), [0.5, 0.25, 0.0], 0.01);
        assert_color(picture.at(0.5, -0.5), Vec3::ZERO, 0.0);

        studio.scene.set_hidden(card, true);
        assert_color(settle(&mut studio, &shots, target).at(-0.5, 0.5), Vec3::ZERO, 0.0);
    });
}
