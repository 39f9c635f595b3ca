//! Keeping rapier's bodies and colliders in line with the entities' descriptions.

use glam::{Affine3A, Quat, Vec3, Vec4};
use hecs::Entity;
use rapier3d::math::{Pose, Vector};
use rapier3d::prelude::{
    ActiveCollisionTypes, ActiveEvents, CoefficientCombineRule, ColliderBuilder, MassProperties, PhysicsWorld,
    RigidBodyBuilder, RigidBodyHandle, RigidBodyType,
};
use vulkiln_scene::Transform;

use crate::body::Weight;
use crate::character::Walker;
use crate::math::{Checker, FARTHEST, STRONGEST, pose, within};
use crate::{Body, BodyKind, Character, Collider, Physics};

/// An entity in the simulation. Scenery has a body too, so that joints can hold on to it.
pub struct Object {
    pub entity: Entity,
    pub handle: RigidBodyHandle,
    /// As last given or reported, with the scale that the colliders were built for.
    pub transform: Transform,
    body: Option<Body>,
    collider: Option<Collider>,
    character: Option<Character>,
}

/// By the entity's index.
#[derive(Default)]
pub struct Objects(Vec<Option<Object>>);

impl Objects {
    pub fn get(&self, entity: Entity) -> Option<&Object> {
        self.0.get(entity.id() as usize)?.as_ref().filter(|object| object.entity == entity)
    }

    pub fn get_mut(&mut self, entity: Entity) -> Option<&mut Object> {
        self.0.get_mut(entity.id() as usize)?.as_mut().filter(|object| object.entity == entity)
    }

    fn slot(&mut self, entity: Entity) -> &mut Option<Object> {
        let index = entity.id() as usize;
        self.0.resize_with(self.0.len().max(index + 1), || None);
        &mut self.0[index]
    }
}

/// The entity in a body's or a collider's user data.
pub fn entity_of(data: u128) -> Entity {
    Entity::from_bits(data as u64).unwrap_or(Entity::DANGLING)
}

/// Puts a body somewhere at once, for queries too: rapier alone would leave its colliders behind until the step.
pub fn teleport(world: &mut PhysicsWorld, handle: RigidBodyHandle, place: Pose) {
    world.bodies[handle].set_position(place, true);
    for &part in world.bodies[handle].colliders() {
        let collider = &mut world.colliders[part];
        collider.set_position(place * collider.position_wrt_parent().copied().unwrap_or(Pose::IDENTITY));
        let bounds = collider.compute_broad_phase_aabb(&world.integration_parameters, &world.bodies);
        world.broad_phase.set_aabb(&world.integration_parameters, part, bounds);
    }
}

impl Physics {
    /// Tells the simulation what an entity now is, and where in the world. With no description it is removed.
    #[doc(hidden)]
    pub fn sync(
        &mut self,
        entity: Entity,
        transform: Transform,
        body: Option<&Body>,
        collider: Option<&Collider>,
        character: Option<&Character>,
    ) {
        if body.is_none() && collider.is_none() && character.is_none() {
            return self.remove_object(entity);
        }
        let known = self.objects.get(entity);
        let alike = known.is_some_and(|object| {
            (object.body.as_ref(), object.collider.as_ref(), object.character.as_ref()) == (body, collider, character)
        });
        let before = known.map(|object| object.transform);
        if alike && before == Some(transform) {
            return;
        }
        let usable = within(transform.translation, FARTHEST)
            && within(transform.scale, FARTHEST)
            && transform.rotation.length_squared().is_normal();
        if !usable {
            self.notices.give(entity, "a transform is not made of numbers within a million, so physics ignores it");
        }
        let Some(transform) = usable.then_some(transform).or(before) else { return };
        if before.is_none() {
            self.add_object(entity, transform, body, character.is_some());
        }
        // A scale that comes out of a matrix wavers as its entity turns.
        let rescaled = before
            .is_some_and(|Transform { scale, .. }| (scale - transform.scale).abs().cmpgt(scale.abs() * 1e-4).any());
        if !alike || rescaled {
            self.describe(entity, rescaled.then_some(transform.scale), body, collider, character);
        }
        if before.is_some() {
            self.place(entity, transform);
        }
    }

    fn add_object(&mut self, entity: Entity, transform: Transform, body: Option<&Body>, upright: bool) {
        if let Some(former) = self.objects.slot(entity).as_ref().map(|object| object.entity) {
            self.remove(former);
        }
        let place = pose(transform.translation, if upright { Quat::IDENTITY } else { transform.rotation });
        let mut builder = RigidBodyBuilder::new(body_type(body, upright)).pose(place);
        if let Some(body) = body.filter(|body| body.kind != BodyKind::Fixed && !upright) {
            let mut check = Checker::default();
            let velocities = [check.vector(body.velocity), check.vector(body.angular_velocity)];
            if check.failed {
                self.notices.give(entity, "a body's first velocity is not a number within a million, so 0 is used");
            }
            if body.kind == BodyKind::Dynamic {
                builder = builder.linvel(velocities[0]).angvel(velocities[1]);
            } else if velocities != [Vector::ZERO; 2] {
                self.driven.insert(entity, velocities);
            }
        }
        let handle = self.world.insert_body(builder.user_data(entity.to_bits().get().into()));
        let object = Object { entity, handle, transform, body: None, collider: None, character: None };
        *self.objects.slot(entity) = Some(object);
    }

    pub(crate) fn remove_object(&mut self, entity: Entity) {
        let Some(handle) = self.objects.get(entity).map(|object| object.handle) else { return };
        *self.objects.slot(entity) = None;
        self.events.retire(entity, self.world.bodies[handle].colliders());
        self.world.remove_body(handle);
        self.driven.remove(&entity);
        self.remove_walker(entity);
    }

    /// Puts a kinematic body at once where it would have moved during the next step.
    #[doc(hidden)]
    pub fn arrive(&mut self, entity: Entity) {
        let Some(&Object { handle, transform, character: None, .. }) = self.objects.get(entity) else { return };
        if self.world.bodies[handle].is_kinematic() {
            teleport(&mut self.world, handle, pose(transform.translation, transform.rotation));
        }
    }

    fn place(&mut self, entity: Entity, to: Transform) {
        let Some(object) = self.objects.get_mut(entity) else { return };
        let from = object.transform;
        // What was reported comes back rounded if it went through a parent's space, and that is no teleport.
        let shifted = !from.translation.abs_diff_eq(to.translation, 1e-6 * to.translation.length().max(10.0));
        let turned =
            ![to.rotation, -to.rotation].iter().any(|q| Vec4::from(*q).abs_diff_eq(from.rotation.into(), 1e-5));
        let body = &mut self.world.bodies[object.handle];
        if let Some(walker) = self.walkers.get_mut(&entity) {
            object.transform.rotation = to.rotation;
            if !shifted {
                return;
            }
            walker.leave_ground();
            teleport(&mut self.world, object.handle, pose(to.translation, Quat::IDENTITY));
        } else if body.is_kinematic() {
            body.set_next_kinematic_position(pose(to.translation, to.rotation));
        } else if shifted || turned {
            teleport(&mut self.world, object.handle, pose(to.translation, to.rotation));
        } else {
            return;
        }
        object.transform = Transform { scale: from.scale, ..to };
    }

    /// Changes the body in place, so that it keeps its velocity and its joints.
    fn describe(
        &mut self,
        entity: Entity,
        new_scale: Option<Vec3>,
        body: Option<&Body>,
        collider: Option<&Collider>,
        character: Option<&Character>,
    ) {
        let Some(object) = self.objects.get_mut(entity) else { return };
        let kind = body_type(body, character.is_some());
        let rigid = &mut self.world.bodies[object.handle];
        let reshaped = new_scale.is_some()
            || rigid.body_type() != kind
            || (object.collider.as_ref(), object.character.as_ref()) != (collider, character);
        (object.body, object.collider, object.character) = (body.copied(), collider.cloned(), character.copied());
        object.transform.scale = new_scale.unwrap_or(object.transform.scale);
        let (handle, transform) = (object.handle, object.transform);

        let mut check = Checker::default();
        let settings = body.copied().unwrap_or_else(Body::fixed);
        rigid.set_body_type(kind, true);
        rigid.set_linear_damping(check.amount(settings.damping, 0.0));
        rigid.set_angular_damping(check.amount(settings.angular_damping, 0.0));
        rigid.set_gravity_scale(check.signed(settings.gravity_scale, 1.0), true);
        let (turns, moves) = (!settings.locked_rotations, !settings.locked_translations);
        rigid.set_enabled_rotations(turns.x, turns.y, turns.z, true);
        rigid.set_enabled_translations(moves.x, moves.y, moves.z, true);
        rigid.enable_ccd(settings.continuous);
        if kind != RigidBodyType::KinematicPositionBased || character.is_some() {
            self.driven.remove(&entity);
        }

        if reshaped {
            if let Some(character) = character {
                if body.is_some() || collider.is_some() {
                    self.notices.give(entity, "a character is its own body and collider, so those given are ignored");
                }
                let character = character.checked(transform.scale, &mut check);
                self.walkers.entry(entity).or_insert_with(|| Walker::new(character)).character = character;
                self.reshape(handle, Some(&character.collider()), Vec3::ONE, &mut check);
            } else {
                self.remove_walker(entity);
                self.reshape(handle, collider, transform.scale, &mut check);
            }
            let rotation = if character.is_some() { Quat::IDENTITY } else { transform.rotation };
            // A kinematic body may already have been given its next target.
            let (now, next) = (*self.world.bodies[handle].position(), pose(transform.translation, rotation));
            let gliding = kind == RigidBodyType::KinematicPositionBased && character.is_none();
            teleport(&mut self.world, handle, if gliding { now } else { next });
            self.world.bodies[handle].set_next_kinematic_position(next);
        }
        if kind == RigidBodyType::Dynamic {
            self.weigh(handle, settings.weight, &mut check);
        }
        if check.failed {
            let message = "a body, collider or character has a number that is out of range, so its default is used";
            self.notices.give(entity, message);
        }
    }

    fn reshape(&mut self, handle: RigidBodyHandle, collider: Option<&Collider>, scale: Vec3, check: &mut Checker) {
        let body = &self.world.bodies[handle];
        let (data, dynamic, old) = (body.user_data, body.is_dynamic(), body.colliders().to_vec());
        self.events.retire(entity_of(data), &old);
        for part in old {
            self.world.remove_collider(part);
        }
        let Some(collider) = collider else { return };
        if collider.parts.is_empty() {
            self.notices.give(entity_of(data), "a compound collider has no parts, so nothing touches it");
        }
        let pairs = match collider.sensor {
            true => ActiveCollisionTypes::all() - ActiveCollisionTypes::FIXED_FIXED,
            false => ActiveCollisionTypes::default(),
        };
        for (placement, shape) in &collider.parts {
            match shape.build(Affine3A::from_scale(scale) * *placement, dynamic) {
                Err(message) => self.notices.give(entity_of(data), message),
                Ok((place, shape)) => {
                    let part = ColliderBuilder::new(shape)
                        .position(place)
                        .density(0.0)
                        .friction(check.amount(collider.friction, Collider::FRICTION))
                        .friction_combine_rule(CoefficientCombineRule::GeometricMean)
                        .restitution(check.number(collider.restitution, 0.0..=1.0, 0.0))
                        .restitution_combine_rule(CoefficientCombineRule::Max)
                        .sensor(collider.sensor)
                        .collision_groups(collider.layers.meeting(collider.collides_with))
                        .active_collision_types(pairs)
                        .active_events(ActiveEvents::COLLISION_EVENTS)
                        .user_data(data);
                    self.world.insert_collider(part, Some(handle));
                }
            }
        }
    }

    fn weigh(&mut self, handle: RigidBodyHandle, weight: Weight, check: &mut Checker) {
        let PhysicsWorld { bodies, colliders, .. } = &mut *self.world;
        let body = &mut bodies[handle];
        let volume: f32 = body.colliders().iter().map(|&part| colliders[part].volume()).sum();
        let mass = match weight {
            Weight::Mass(mass) => mass,
            Weight::Density(density) => density * volume,
        };
        let mass = check.number(mass, 1e-9..=STRONGEST, 1.0);
        let mut shapeless = MassProperties::default();
        if volume > 0.0 {
            body.colliders().iter().for_each(|&part| colliders[part].set_density(mass / volume));
        } else {
            // It turns as a ball one metre across would.
            shapeless = MassProperties::new(Vector::ZERO, mass, Vector::splat(0.1 * mass));
        }
        body.set_additional_mass_properties(shapeless, true);
        // Now, so that an impulse before the first step meets the right mass.
        body.recompute_mass_properties_from_colliders(colliders);
        body.wake_up(true);
    }
}

fn body_type(body: Option<&Body>, character: bool) -> RigidBodyType {
    match body.map(Body::kind) {
        _ if character => RigidBodyType::KinematicPositionBased,
        Some(BodyKind::Dynamic) => RigidBodyType::Dynamic,
        Some(BodyKind::Kinematic) => RigidBodyType::KinematicPositionBased,
        Some(BodyKind::Fixed) | None => RigidBodyType::Fixed,
    }
}
