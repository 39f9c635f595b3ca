//! An upright capsule that walks.

mod surroundings;
mod walk;

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use hecs::Entity;
use rapier3d::math::{Pose, Vector};

use self::surroundings::{Surroundings, Touch};
use self::walk::{Walk, level};
use crate::math::{Checker, comparable, inward, outward, outward_rotation};
use crate::object::teleport;
use crate::{Collider, Contact, ContactEvent, Impact, Layers, Physics};

/// A component for someone who walks: an upright capsule with its origin at its feet, scaled with the entity, and moved
/// by [`Physics::move_character`]. It needs no body and no collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Character {
    height: f32,
    radius: f32,
    max_slope: f32,
    step_height: f32,
    snap_distance: f32,
    push_force: f32,
    layers: Layers,
    collides_with: Layers,
}

impl Character {
    /// One of this full height, which is at least its diameter.
    pub fn new(height: f32, radius: f32) -> Self {
        Self {
            height: comparable(height),
            radius: comparable(radius),
            max_slope: 50f32.to_radians(),
            step_height: 0.3,
            snap_distance: 0.3,
            push_force: 500.0,
            layers: Layers::DEFAULT,
            collides_with: Layers::ALL,
        }
    }

    /// Standing on slopes up to this angle, and sliding down steeper ones. The default is 50°, and the most 85°.
    pub fn max_slope(self, radians: f32) -> Self {
        Self { max_slope: comparable(radians), ..self }
    }

    /// Walking up steps of this height. The default is 0.3 m.
    pub fn step_height(self, height: f32) -> Self {
        Self { step_height: comparable(height), ..self }
    }

    /// Keeping to ground that drops by this much, and to slopes. The default is 0.3 m, and 0 turns both off.
    pub fn snap_distance(self, distance: f32) -> Self {
        Self { snap_distance: comparable(distance), ..self }
    }

    /// Pushing dynamic bodies with at most this force. The default is 500 N.
    pub fn push_force(self, newtons: f32) -> Self {
        Self { push_force: comparable(newtons), ..self }
    }

    /// On these layers.
    pub fn layers(self, layers: Layers) -> Self {
        Self { layers, ..self }
    }

    /// Meeting only things on these layers.
    pub fn collides_with(self, layers: Layers) -> Self {
        Self { collides_with: layers, ..self }
    }

    pub(crate) fn checked(self, scale: Vec3, check: &mut Checker) -> Self {
        let (usual, scale) = (Self::new(1.8, 0.3), scale.abs());
        let radius = check.number(self.radius * scale.x.max(scale.z), 0.01..=1e3, usual.radius);
        Self {
            radius,
            height: check.number(self.height * scale.y, 0.01..=1e3, usual.height).max(2.0 * radius),
            max_slope: check.amount(self.max_slope, usual.max_slope).min(85f32.to_radians()),
            step_height: check.number(self.step_height, 0.0..=1e3, usual.step_height),
            snap_distance: check.number(self.snap_distance, 0.0..=1e3, usual.snap_distance),
            push_force: check.amount(self.push_force, usual.push_force),
            ..self
        }
    }

    pub(crate) fn collider(&self) -> Collider {
        let capsule = Collider::capsule(self.radius, self.height).offset(Vec3::Y * self.height / 2.0);
        capsule.friction(0.0).layers(self.layers).collides_with(self.collides_with)
    }
}

/// How a character's last step went.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CharacterState {
    /// Whether it stands on something. It never does while it is asked to move up.
    pub grounded: bool,
    /// What it stands on.
    pub ground: Option<Entity>,
    /// The direction out of the ground, or zero in the air.
    pub ground_normal: Vec3,
    /// How fast the ground carried it. Add this to a jump for it to keep a platform's speed.
    pub ground_velocity: Vec3,
    /// Whether something overhead stopped its rise.
    pub hit_ceiling: bool,
    /// The velocity that it achieved, apart from being carried.
    pub velocity: Vec3,
}

pub(crate) struct Walker {
    /// Checked and scaled.
    pub character: Character,
    pub state: CharacterState,
    pub touches: BTreeMap<Entity, Impact>,
    wish: Vector,
    /// Where the ground was before this step.
    ground_pose: Option<Pose>,
}

impl Walker {
    pub fn new(character: Character) -> Self {
        Self {
            character,
            state: CharacterState::default(),
            touches: BTreeMap::new(),
            wish: Vector::ZERO,
            ground_pose: None,
        }
    }

    pub fn leave_ground(&mut self) {
        self.state = CharacterState::default();
    }
}

impl Physics {
    /// Asks a character to move at this velocity for the next step. Gravity and jumping are the game's to add.
    pub fn move_character(&mut self, entity: Entity, velocity: Vec3) {
        if let (Some(velocity), Some(walker)) = (self.accept(entity, velocity, 1e6), self.walkers.get_mut(&entity)) {
            walker.wish = velocity.clamp_length_max(400.0);
        }
    }

    /// How a character's last step went. Anything else is in the air and at rest.
    pub fn character(&self, entity: Entity) -> CharacterState {
        self.walkers.get(&entity).map(|walker| walker.state).unwrap_or_default()
    }

    pub(crate) fn remove_walker(&mut self, entity: Entity) {
        let others = self.walkers.remove(&entity).into_iter().flat_map(|walker| walker.touches.into_keys());
        self.events.orphaned.extend(others.map(|other| ended(entity, other)));
    }

    pub(crate) fn note_grounds(&mut self) {
        for walker in self.walkers.values_mut() {
            let ground = walker.state.ground.and_then(|ground| self.objects.get(ground));
            walker.ground_pose = ground.map(|ground| *self.world.bodies[ground.handle].position());
        }
    }

    pub(crate) fn move_characters(&mut self, seconds: f32, changes: &mut Vec<ContactEvent>) {
        let mut walkers = std::mem::take(&mut self.walkers);
        for (&entity, walker) in &mut walkers {
            self.move_one(entity, walker, seconds, changes);
        }
        self.walkers = walkers;
    }

    fn move_one(&mut self, entity: Entity, walker: &mut Walker, seconds: f32, changes: &mut Vec<ContactEvent>) {
        let Some(start) = self.body(entity).map(|body| body.translation()) else { return };
        let (character, wish) = (walker.character, std::mem::take(&mut walker.wish));
        let (carry, turn) = self.carriage(walker, start);
        let motion = wish * seconds;

        let surroundings = Surroundings::gather(&self.world, entity, &character, start, carry, motion);
        let mut walk = Walk::new(&surroundings, &character, start);
        walk.ride(carry, walker.state.ground);
        let carried = walk.feet;
        let ground = walk.go(motion, walker.state.grounded);
        let Walk { feet, hit_ceiling, mut touches, .. } = walk;
        touches.extend(surroundings.touches(feet));

        walker.state = CharacterState {
            grounded: ground.is_some(),
            ground: ground.map(|touch| touch.entity),
            ground_normal: ground.map_or(Vec3::ZERO, |touch| outward(touch.normal)),
            ground_velocity: outward(carry / seconds),
            hit_ceiling,
            velocity: outward((feet - carried) / seconds),
        };
        let before = std::mem::take(&mut walker.touches);
        for touch in touches {
            if walker.touches.contains_key(&touch.entity) {
                continue;
            }
            let impact = self.bump(touch, wish + carry / seconds, character.push_force * seconds, walker.state.ground);
            walker.touches.insert(touch.entity, impact);
            if !before.contains_key(&touch.entity) {
                changes.push(ContactEvent { entities: [entity, touch.entity], contact: Contact::Began(impact) });
            }
        }
        let parted = before.into_keys().filter(|other| !walker.touches.contains_key(other));
        changes.extend(parted.map(|other| ended(entity, other)));

        let Some(object) = self.objects.get_mut(entity).filter(|_| feet != start || turn.is_some()) else { return };
        teleport(&mut self.world, object.handle, Pose::from_translation(feet));
        let transform = &mut object.transform;
        transform.translation = outward(feet);
        transform.rotation = turn.map_or(transform.rotation, |turn| (turn * transform.rotation).normalize());
        self.moved.push((entity, transform.translation, transform.rotation));
    }

    /// How far the ground has taken a character in this step, and how it has turned it about the vertical.
    fn carriage(&self, walker: &Walker, feet: Vector) -> (Vector, Option<Quat>) {
        let now = walker.state.ground.and_then(|ground| self.body(ground)).map(|body| *body.position());
        let Some((before, now)) = walker.ground_pose.zip(now).filter(|(before, now)| before != now) else {
            return (Vector::ZERO, None);
        };
        // The centre of the lower end keeps its distance from ground that tilts, which the feet would not.
        let centre = feet + inward(Vec3::Y * walker.character.radius);
        let turn = outward_rotation(now.rotation * before.rotation.inverse());
        let yaw = glam::Vec4::new(0.0, turn.y, 0.0, turn.w).try_normalize().filter(|yaw| yaw.y != 0.0);
        (now * before.inverse_transform_point(centre) - centre, yaw.map(Quat::from_vec4))
    }

    /// Measures a touch, and brings a dynamic body up to the character's speed as far as the impulse allows.
    fn bump(&mut self, touch: Touch, velocity: Vector, max_impulse: f32, ground: Option<Entity>) -> Impact {
        let body = &self.world.bodies[touch.body];
        let speed = (body.velocity_at_point(touch.point) - velocity).dot(touch.normal).max(0.0);
        let away = -level(touch.normal).normalize_or_zero();
        let lag = (velocity - body.linvel()).dot(away).min(velocity.dot(away));
        if body.is_dynamic() && ground != Some(touch.entity) && lag > 0.0 {
            let impulse = away * (lag * body.mass()).min(max_impulse);
            self.world.bodies[touch.body].apply_impulse(impulse, true);
        }
        Impact { point: outward(touch.point), normal: outward(-touch.normal), speed }
    }
}

fn ended(character: Entity, other: Entity) -> ContactEvent {
    ContactEvent { entities: [character, other], contact: Contact::Ended }
}
