use vulkiln_physics::Contact;

use crate::*;

fn seen(stage: &Stage, entity: Entity) -> Vec<(Entity, bool)> {
    stage.physics.events().iter().filter_map(|event| Some((event.other(entity)?, event.began()))).collect()
}

#[test]
fn a_landing_tells_where_and_how_hard() {
    let (mut stage, floor) = Stage::floored();
    let ball = stage.ball(vec3(2.0, 5.5, 3.0), Body::dynamic());
    stage.run(100);
    let [event] = *stage.physics.events() else { panic!("{:?}", stage.physics.events()) };
    let impact = event.impact().unwrap();
    near(impact.speed, (2.0 * GRAVITY * 5.0).sqrt(), 0.2);
    close(impact.point, vec3(2.0, 0.0, 3.0), 0.1);
    close(impact.normal, if event.entities[0] == floor { Vec3::Y } else { Vec3::NEG_Y }, 1e-3);
    assert_eq!(stage.physics.touching(ball).collect::<Vec<_>>(), [floor]);
    assert_eq!(stage.physics.step_events(), []);
}

#[test]
fn a_contact_outlasts_a_new_collider_and_ends_with_its_entity() {
    let (mut stage, floor) = Stage::floored();
    let ball = stage.ball(Vec3::Y * 0.5, Body::dynamic());
    stage.run(5);
    let feet = [-1.0, 1.0].map(|x| (at(x, 0.0, 0.0), Collider::cuboid(Vec3::ONE)));
    stage.insert(ball, Collider::compound(feet));
    stage.run(5);
    assert_eq!(seen(&stage, floor), [(ball, true)]);
    stage.despawn(ball);
    let heir = stage.ball(Vec3::Y * 0.5, Body::dynamic());
    assert_eq!(heir.id(), ball.id());
    stage.physics.clear_events();
    stage.run(1);
    assert_eq!(seen(&stage, floor), [(heir, true), (ball, false)]);
    stage.physics.clear_events();
    assert_eq!((stage.physics.events().len(), stage.physics.step_events().len()), (0, 2));
    assert_eq!(stage.physics.touching(floor).collect::<Vec<_>>(), [heir]);
}

#[test]
fn a_sensor_notices_everything_that_moves_and_stops_nothing() {
    for kind in 0..3 {
        let (mut stage, _) = Stage::floored();
        let sensor = stage.spawn((at(3.0, 1.0, 0.0), Collider::sphere(1.2).sensor()));
        let visitor = match kind {
            0 => stage.ball(Vec3::Y, Body::dynamic().gravity_scale(0.0).velocity(Vec3::X * 6.0)),
            1 => stage.ball(Vec3::Y, Body::kinematic().velocity(Vec3::X * 6.0)),
            _ => stage.spawn((at(0.0, 0.0, 0.0), Character::new(1.8, 0.3))),
        };
        for step in 0..60 {
            stage.physics.move_character(visitor, Vec3::X * 6.0);
            stage.run(1);
            assert!(step != 30 || stage.physics.touching(sensor).eq([visitor]));
        }
        let events = stage.physics.events().iter().filter(|event| event.other(sensor).is_some());
        let events: Vec<_> = events.map(|event| (event.entities, event.contact)).collect();
        assert_eq!(events, [([sensor, visitor], Contact::Entered), ([sensor, visitor], Contact::Left)]);
        near(stage.at(visitor).x, 6.0, 1e-3);
    }
}

#[test]
fn a_character_at_rest_is_sensed_and_its_contacts_end_with_it() {
    let (mut stage, floor) = Stage::floored();
    let hero = stage.spawn((at(0.0, 0.0, 0.0), Character::new(1.8, 0.3)));
    stage.run(300);
    let coin = stage.spawn((at(0.0, 1.0, 0.0), Collider::sphere(0.3).sensor()));
    stage.run(1);
    stage.despawn(hero);
    stage.run(1);
    assert_eq!(seen(&stage, hero), [(floor, true), (coin, true), (coin, false), (floor, false)]);
}
