//! Fixed steps, what is drawn between them, and physics.

use std::cell::Cell;
use std::rc::Rc;

use super::*;

/// An entity that each step moves by 1 along X.
fn add_walker(run: &mut Run) -> Entity {
    let walker = world(run).spawn(());
    run.parts().0.step =
        Some(Box::new(move |context| context.world.get_mut::<Transform>(walker).unwrap().translation.x += 1.0));
    walker
}

#[test]
fn steps_go_by_the_games_time_and_are_drawn_part_of_the_way() {
    with_world(|run, _| {
        run.context().clock.set_fixed_rate(10);
        let walker = add_walker(run);
        let check = |run: &mut Run, seconds, stepped, shown| -> Result {
            run.update(seconds)?;
            assert_near(world(run).world_transform(walker)?.translation, [stepped, 0.0, 0.0]);
            assert_near(world(run).shown_transform(walker)?.translation, [shown, 0.0, 0.0]);
            Ok(())
        };
        check(run, 0.05, 0.0, 0.0)?;
        check(run, 0.075, 1.0, 0.25)?;
        check(run, 0.05, 1.0, 0.75)?;
        check(run, 0.275, 4.0, 3.5)?;
        run.context().clock.set_paused(true);
        check(run, 1.0, 4.0, 3.5)?;
        run.context().clock.set_paused(false);
        run.context().clock.set_speed(0.5);
        check(run, 0.4, 6.0, 5.5)?;

        run.parts().0.step = Some(Box::new(move |context| context.world.teleport(walker, at(90.0, 0.0, 0.0)).unwrap()));
        check(run, 0.2, 90.0, 90.0)?;
        run.parts().0.step = None;
        world(run).get_mut::<Transform>(walker)?.translation.x = 7.0;
        check(run, 0.0, 7.0, 7.0)
    });
}

#[test]
fn each_press_reaches_one_step_and_one_update_at_any_frame_rate() {
    with_world(|run, _| {
        let counter = || {
            let count = Rc::new(Cell::new(0));
            let shared = Rc::clone(&count);
            let hook: Hook = Box::new(move |context| {
                shared.update(|count| if context.input.pressed(Key::Space) { count + 1 } else { count })
            });
            (count, Some(hook))
        };
        let ((in_steps, step), (in_updates, update)) = (counter(), counter());
        *run.parts().0 = Script { step, update };
        for seconds in [0.001, 0.016, 0.1] {
            run.tap(Key::Space);
            (0..40).try_for_each(|_| run.update(seconds))?;
        }
        assert_eq!((in_steps.get(), in_updates.get()), (3, 3));
        Ok(())
    });
}

#[test]
fn a_body_falls_as_newton_says_and_lands_on_a_fitted_collider() {
    with_world(|run, _| {
        world(run).spawn((
            at(0.0, -1.0, 0.0).scaled(Vec3::new(5.0, 1.0, 5.0)),
            block(Color::RED),
            FittedCollider::Mesh,
        ));
        let frame = world(run).spawn((at(1.0, 10.0, 0.0),));
        let ball = world(run).spawn_child(frame, (Body::dynamic(), Collider::sphere(0.5)))?;
        run.play(1.0)?;
        let height = world(run).world_transform(ball)?.translation.y;
        assert!((height - (10.0 - 9.81 / 2.0)).abs() < 0.1, "{height}");
        run.play(3.0)?;
        assert!(world(run).get::<Transform>(ball)?.translation.abs_diff_eq(Vec3::Y * -9.5, 0.02));

        let below =
            |run: &mut Run, x| world(run).physics().cast_ray(Vec3::new(x, 5.0, 0.0), Vec3::NEG_Y, 4.5, Filter::SOLID);
        assert_eq!(below(run, 1.0).map(|hit| hit.entity), Some(ball));
        world(run).get_mut::<Transform>(frame)?.translation.x = 3.0;
        assert_eq!((below(run, 1.0).is_some(), below(run, 3.0).is_some()), (false, true));
        world(run).despawn(frame);
        assert!(below(run, 3.0).is_none());
        Ok(())
    });
}

#[test]
fn colliders_are_drawn_when_asked_for() {
    with_world(|run, _| {
        add_camera(run);
        world(run).spawn((at(0.25, 0.0, 0.0), Collider::cuboid(Vec3::splat(10.0))));
        assert_colors(run, [([5.25, 0.0], BLACK)]);
        world(run).draws_physics = true;
        let [edge, middle] = colors(run, [[5.25, 0.0], [1.0, 2.0]]);
        assert!(edge != BLACK && middle == BLACK, "{edge:?} {middle:?}");
        Ok(())
    });
}

#[test]
fn a_fitted_collider_keeps_its_settings_and_follows_its_mesh() {
    with_world(|run, _| {
        let shape = block(Color::RED);
        world(run).spawn((shape.clone(), FittedCollider::Hull, Collider::sphere(0.1).sensor()));
        for side in [2.0, 6.0] {
            shape.geometry.set(Geometry::cuboid(Vec3::splat(side)));
            let mut cast = |filter| world(run).physics().cast_ray(Vec3::Y * 9.0, Vec3::NEG_Y, 20.0, filter);
            assert!(cast(Filter::SOLID).is_none());
            assert_near(cast(Filter::SOLID.with_sensors()).unwrap().point, [0.0, side / 2.0, 0.0]);
        }
        Ok(())
    });
}

#[test]
fn a_teleported_platform_leaves_its_rider_behind() {
    with_world(|run, _| {
        let platform =
            world(run).spawn((at(0.0, -0.5, 0.0), Body::kinematic(), Collider::cuboid(Vec3::new(8.0, 1.0, 8.0))));
        let rider = world(run).spawn((Character::new(1.0, 0.3),));
        run.parts().0.step = Some(Box::new(move |context| context.world.physics().move_character(rider, Vec3::NEG_Y)));
        run.play(0.2)?;
        world(run).get_mut::<Transform>(platform)?.translation.x = 0.5;
        run.play(0.2)?;
        world(run).teleport(platform, at(2.5, -0.5, 0.0))?;
        run.play(0.2)?;
        let x = world(run).world_transform(rider)?.translation.x;
        assert!((x - 0.5).abs() < 0.01, "{x}");
        Ok(())
    });
}
