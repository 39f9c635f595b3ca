//! Several cameras, pictures that they draw, and the pointer.

use vulkiln::app::InputEvent;

use super::*;

#[test]
fn cameras_share_the_window_and_draw_pictures_for_materials_and_sprites() {
    with_world(|run, _| {
        let main = add_camera(run);
        world(run).spawn((at(100.0, 0.0, 0.0), block(Color::RED)));
        world(run).spawn((at(200.0, 0.0, 0.0), block(Color::GREEN)));
        let close = || Viewpoint::new().orthographic(1.0);
        let inset = world(run).spawn((at(100.0, 0.0, 5.0), close().region([0.75, 0.0], [1.0, 0.25]).order(1)));
        let film = Handle::from(Image::rendered(8, 8));
        world(run).spawn((at(200.0, 0.0, 5.0), close().to_image(&film)));
        let screen = Material::unlit(Color::WHITE).with_texture(TextureSlot::BaseColor, &film);
        let monitor = world(run).spawn((at(-5.0, -5.0, 0.0), Shape::new(Geometry::cuboid(Vec3::splat(2.0)), screen)));
        world(run).spawn((at(30.0, 30.0, 0.0), Sprite::new(&film)));
        assert_colors(run, [([8.0, 8.0], RED), ([4.0, 8.0], BLACK), ([-5.0, -5.0], GREEN), ([5.0, -5.0], GREEN)]);

        run.send(InputEvent::Pointer(Vec2::new(10.0, 30.0)));
        let ray = run.context().pointer_ray().unwrap();
        assert_eq!(world(run).pick(ray).map(|(entity, _)| entity), Some(monitor));

        world(run).set_hidden(inset, true);
        assert_colors(run, [([8.0, 8.0], BLACK)]);
        world(run).set_hidden(inset, false);
        world(run).despawn(main);
        assert_colors(run, [([8.0, 8.0], RED), ([-5.0, -5.0], BLACK)]);
        Ok(())
    });
}

#[test]
fn the_ears_go_with_the_camera() {
    with_world(|run, _| {
        let camera = add_camera(run);
        let tone = Handle::from(Sound::from_samples(48_000, (0..4800).map(|it| (it as f32 / 10.0).sin() / 2.0)));
        run.context().audio.record();
        run.context().audio.play(Play::new(&tone).looping().at(Vec3::new(3.0, 0.0, 50.0)));
        for (turn, louder) in [(0.0, 1), (std::f32::consts::PI, 0)] {
            world(run).get_mut::<Transform>(camera)?.rotation = Quat::from_rotation_y(turn);
            run.play(0.5)?;
            let frames = run.context().audio.take_recording();
            let power = |side: usize| frames[12_000..].iter().map(|frame| frame[side].powi(2)).sum::<f32>();
            assert!(power(louder) > 4.0 * power(1 - louder));
        }
        Ok(())
    });
}

#[test]
fn a_picture_that_is_filled_once_shows_on_what_comes_later() {
    with_world(|run, _| {
        let (context, picture) = (run.context(), Handle::from(Image::rendered(2, 2)));
        let description = TextureDescription::new("baked", Format::Rgba8Unorm, 2, 2);
        let baked = context.device.create_texture_with(&description, [[0u8, 0, 255, 255]; 4].as_flattened())?;
        context.fill_image(&picture, baked)?;
        context.device.destroy_texture(baked);
        add_camera(run);
        assert_colors(run, [([0.0, 0.0], BLACK)]);
        let screen = Material::unlit(Color::WHITE).with_texture(TextureSlot::BaseColor, &picture);
        world(run).spawn((Shape::new(Geometry::cuboid(Vec3::splat(2.0)), screen),));
        world(run).spawn((at(30.0, 30.0, 0.0), Sprite::new(&picture)));
        assert_colors(run, [([0.0, 0.0], BLUE), ([5.0, -5.0], BLUE)]);
        Ok(())
    });
}
