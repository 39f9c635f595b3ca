//! Entities, their hierarchy and their shapes.

use std::f32::consts::FRAC_PI_2;

use vulkiln::app::EntityError;
use vulkiln::scene::Ray;

use super::*;

#[test]
fn children_move_hide_and_go_with_their_parents() {
    with_world(|run, _| {
        add_camera(run);
        let parent = world(run).spawn((at(4.0, 0.0, 0.0), block(Color::RED), Name::new("parent")));
        let child = world(run).spawn_child(parent, (at(3.0, 0.0, 0.0), block(Color::GREEN)))?;
        assert_colors(run, [([4.0, 0.0], RED), ([7.0, 0.0], GREEN)]);

        let turned = at(-4.0, 0.0, 0.0).rotated(Quat::from_rotation_z(FRAC_PI_2)).scaled(Vec3::splat(2.0));
        *world(run).get_mut(parent)? = turned;
        assert_near(world(run).world_transform(child)?.translation, [-4.0, 6.0, 0.0]);
        assert_colors(run, [([-4.0, 0.0], RED), ([-4.0, 6.0], GREEN), ([7.0, 0.0], BLACK)]);
        let (picked, hit) = world(run).pick(Ray::new(Vec3::new(-4.0, 6.0, 9.0), Vec3::NEG_Z)).unwrap();
        assert_eq!((picked, hit.distance.round()), (child, 7.0));
        assert_eq!(world(run).set_parent(parent, Some(child)), Err(EntityError::Cycle(parent)));

        world(run).set_hidden(parent, true);
        assert_colors(run, [([-4.0, 0.0], BLACK), ([-4.0, 6.0], BLACK)]);
        world(run).set_parent(child, None)?;
        assert_colors(run, [([3.0, 0.0], GREEN)]);
        world(run).set_parent(child, Some(parent))?;

        assert_eq!(world(run).find("parent"), Some(parent));
        world(run).despawn(parent);
        let successor = world(run).spawn((block(Color::BLUE),));
        assert_eq!((world(run).count(), world(run).find("parent")), (2, None));
        assert_eq!(world(run).get::<Transform>(child).err(), Some(EntityError::Gone(child)));
        assert!(world(run).get::<Name>(successor).unwrap_err().to_string().contains("has no"));
        assert_colors(run, [([0.0, 0.0], BLUE), ([3.0, 0.0], BLACK)]);
        Ok(())
    });
}

#[test]
fn shapes_follow_their_handles_and_their_components() {
    with_world(|run, folder| {
        add_camera(run);
        let shape = block(Color::RED);
        let [left, right] = [-5.0, 5.0].map(|x| world(run).spawn((at(x, 0.0, 0.0), shape.clone())));
        assert_colors(run, [([-5.0, 0.0], RED), ([5.0, 3.0], BLACK)]);
        shape.material.set(Material::unlit(Color::GREEN));
        shape.geometry.set(Geometry::cuboid(Vec3::new(2.0, 8.0, 2.0)));
        assert_colors(run, [([-5.0, 0.0], GREEN), ([5.0, 3.0], GREEN)]);

        let text =
            "uniform float blue;\nvoid surface(inout Surface s) { s.base_color.rgb = vec3(s.instance.x, 0, blue); }";
        folder.write("paint.surface", text);
        world(run).insert(left, (Surfaces::all("paint.surface"), InstanceValue(Vec4::X)))?;
        assert_colors(run, [([-5.0, 0.0], RED), ([5.0, 0.0], GREEN)]);
        world(run).remove::<InstanceValue>(left)?;
        world(run).query_mut::<&mut Surfaces>().into_iter().for_each(|surfaces| surfaces.set("blue", 1.0));
        world(run).remove::<Shape>(right)?;
        assert_colors(run, [([-5.0, 0.0], BLUE), ([5.0, 0.0], BLACK)]);
        world(run).insert(left, (block(Color::RED), Surfaces::default()))?;
        assert_colors(run, [([-5.0, 0.0], RED), ([-5.0, 3.0], BLACK)]);
        Ok(())
    });
}

#[test]
fn what_comes_and_goes_leaves_nothing_behind() {
    with_world(|run, _| {
        add_camera(run);
        let mut counts = Vec::new();
        for round in 0..24 {
            let picture = Image::from_fn(4, 4, |_, _| [255, 0, 0, 255]);
            let material = Material::unlit(Color::WHITE).with_texture(TextureSlot::BaseColor, picture);
            let shape = Shape::new(Geometry::cuboid(Vec3::splat(2.0 + round as f32 / 100.0)), material);
            let entity = world(run).spawn((shape, Light::point(1.0), Body::dynamic(), Collider::sphere(1.0)));
            assert_colors(run, [([0.0, 0.0], RED)]);
            world(run).despawn(entity);
            assert_colors(run, [([0.0, 0.0], BLACK)]);
            let (objects, scene) = (run.context().device.object_counts(), world(run).scene());
            counts.push((objects.textures, objects.buffers, scene.node_count(), scene.materials().count()));
        }
        assert_eq!((counts[23], counts[23].2, counts[23].3), (counts[11], 1, 0));
        Ok(())
    });
}

#[test]
fn sprites_stand_where_their_entities_do() {
    with_world(|run, _| {
        let sprite = Sprite::new(Image::from_fn(4, 4, |_, _| [0, 255, 0, 255]));
        let parent = world(run).spawn((at(10.0, 10.0, 0.0),));
        world(run).spawn_child(parent, (at(20.0, 0.0, 0.0), sprite))?;
        assert_colors(run, [([5.0, 5.0], GREEN), ([-5.0, 5.0], BLACK)]);
        world(run).set_hidden(parent, true);
        assert_colors(run, [([5.0, 5.0], BLACK)]);
        Ok(())
    });
}

#[test]
fn entities_whose_surfaces_change_alike_go_on_sharing_a_material() {
    with_world(|run, folder| {
        add_camera(run);
        folder.write("paint.surface", "uniform float blue;\nvoid surface(inout Surface s) { s.base_color.b = blue; }");
        let shape = block(Color::BLACK);
        for x in -4..=4 {
            world(run).spawn((at(2.0 * x as f32, 0.0, 0.0), shape.clone(), Surfaces::all("paint.surface")));
        }
        for frame in 1..=20 {
            world(run).query_mut::<&mut Surfaces>().into_iter().for_each(|it| it.set("blue", frame as f32 / 20.0));
            run.update(0.0)?;
        }
        assert!(world(run).scene().materials().count() <= 2);
        assert_colors(run, [([-8.0, 0.0], BLUE), ([8.0, 0.0], BLUE)]);
        Ok(())
    });
}
