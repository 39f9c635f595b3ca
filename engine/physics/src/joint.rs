//! Holding two bodies together.

use std::f32::consts::PI;

use glam::Vec3;
use hecs::Entity;
use rapier3d::math::{Pose, Rotation, Vector};
use rapier3d::prelude::{
    GenericJoint, ImpulseJointHandle, JointAxesMask, JointAxis, MotorModel, RopeJoint, SpringJoint,
};

use crate::Physics;
use crate::math::{Checker, FARTHEST, SMALLEST, comparable, inward};

/// A component that joins two entities, each with a body, a collider or a character. Put it on an entity of its own.
///
/// Anchors and axes are in the first entity's own space. The joint takes hold at the first step at which both exist,
/// and angles and distances count from how the second then stands to the first. It lets go when either goes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Joint {
    mounting: Mounting,
    kind: Kind,
    limits: Option<[f32; 2]>,
    motor: Option<Motor>,
    colliding: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Mounting {
    entities: [Entity; 2],
    anchor: Vec3,
    /// With none, the point of the second that is at the first's anchor.
    second_anchor: Option<Vec3>,
    axis: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Fixed,
    Ball,
    Hinge,
    Slider,
    Spring([f32; 3]),
    Rope(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Motor {
    Speed([f32; 2]),
    Servo([f32; 3]),
}

impl Joint {
    fn new(kind: Kind, entities: [Entity; 2], anchor: Vec3, axis: Vec3) -> Self {
        let (anchor, axis) = (anchor.map(comparable), axis.map(comparable));
        let mounting = Mounting { entities, anchor, second_anchor: None, axis };
        Self { mounting, kind, limits: None, motor: None, colliding: false }
    }

    fn tether(kind: Kind, entities: [Entity; 2]) -> Self {
        Self::new(kind, entities, Vec3::ZERO, Vec3::X).anchors(Vec3::ZERO, Vec3::ZERO).colliding(true)
    }

    /// Welds them as they stand.
    pub fn fixed(first: Entity, second: Entity) -> Self {
        Self::new(Kind::Fixed, [first, second], Vec3::ZERO, Vec3::X)
    }

    /// Lets them turn freely about a point.
    pub fn ball(first: Entity, second: Entity, anchor: Vec3) -> Self {
        Self::new(Kind::Ball, [first, second], anchor, Vec3::X)
    }

    /// Lets them turn about an axis through a point.
    pub fn hinge(first: Entity, second: Entity, anchor: Vec3, axis: Vec3) -> Self {
        Self::new(Kind::Hinge, [first, second], anchor, axis)
    }

    /// Lets them slide along an axis.
    pub fn slider(first: Entity, second: Entity, axis: Vec3) -> Self {
        Self::new(Kind::Slider, [first, second], Vec3::ZERO, axis)
    }

    /// Pulls and pushes their origins towards a distance, with a stiffness in N/m and a damping in N·s/m.
    pub fn spring(first: Entity, second: Entity, length: f32, stiffness: f32, damping: f32) -> Self {
        Self::tether(Kind::Spring([length, stiffness, damping].map(comparable)), [first, second])
    }

    /// Keeps their origins within a distance.
    pub fn rope(first: Entity, second: Entity, length: f32) -> Self {
        Self::tether(Kind::Rope(comparable(length)), [first, second])
    }

    /// Attached at these points, each in its own entity's space.
    pub fn anchors(mut self, on_first: Vec3, on_second: Vec3) -> Self {
        self.mounting.anchor = on_first.map(comparable);
        self.mounting.second_anchor = Some(on_second.map(comparable));
        self
    }

    /// Keeps a slider's travel, or a hinge's angle of at most half a turn each way, between these.
    pub fn limits(self, least: f32, most: f32) -> Self {
        // An infinite limit means none, so NaN is kept as an empty range.
        Self { limits: Some(if least <= most { [least, most] } else { [1.0, -1.0] }), ..self }
    }

    /// Drives a hinge or a slider at a speed, with at most this torque or force.
    pub fn motor(self, speed: f32, max_force: f32) -> Self {
        Self { motor: Some(Motor::Speed([comparable(speed), max_force.max(0.0)])), ..self }
    }

    /// Pulls a hinge or a slider towards an angle or a place, as a spring would.
    pub fn servo(self, target: f32, stiffness: f32, damping: f32) -> Self {
        Self { motor: Some(Motor::Servo([target, stiffness, damping].map(comparable))), ..self }
    }

    /// Whether the two collide with each other. By default only those on a spring or a rope do.
    pub fn colliding(self, colliding: bool) -> Self {
        Self { colliding, ..self }
    }

    /// The two that it joins.
    pub fn entities(&self) -> [Entity; 2] {
        self.mounting.entities
    }

    fn build(&self, frames: [Pose; 2], check: &mut Checker) -> GenericJoint {
        let (mut joint, free) = match self.kind {
            Kind::Fixed => (GenericJoint::new(JointAxesMask::LOCKED_FIXED_AXES), None),
            Kind::Ball => (GenericJoint::new(JointAxesMask::LOCKED_SPHERICAL_AXES), None),
            Kind::Hinge => (GenericJoint::new(JointAxesMask::LOCKED_REVOLUTE_AXES), Some(JointAxis::AngX)),
            Kind::Slider => (GenericJoint::new(JointAxesMask::LOCKED_PRISMATIC_AXES), Some(JointAxis::LinX)),
            Kind::Spring(numbers) => {
                let [length, stiffness, damping] = numbers.map(|number| check.amount(number, 0.0));
                (SpringJoint::new(length, stiffness, damping).data, None)
            }
            Kind::Rope(length) => (RopeJoint::new(check.amount(length, FARTHEST).max(SMALLEST)).data, None),
        };
        joint.set_local_frame1(frames[0]).set_local_frame2(frames[1]).set_contacts_enabled(self.colliding);
        let Some(axis) = free else {
            check.failed |= self.limits.is_some() || self.motor.is_some();
            return joint;
        };
        if let Some([least, most]) = self.limits {
            let end = if self.kind == Kind::Hinge { PI } else { FARTHEST };
            let [least, most] = [least.max(-end), most.min(end)];
            if least <= most {
                joint.set_limits(axis, [least, most]);
            } else {
                check.failed = true;
            }
        }
        match self.motor {
            Some(Motor::Speed([speed, force])) => {
                // A gain so high that only the limit on the force holds the motor back.
                joint.set_motor_velocity(axis, check.signed(speed, 0.0), 1e5);
                joint.set_motor_max_force(axis, force.min(f32::MAX));
            }
            Some(Motor::Servo([target, stiffness, damping])) => {
                let (stiffness, damping) = (check.amount(stiffness, 0.0), check.amount(damping, 0.0));
                joint.set_motor_position(axis, check.signed(target, 0.0), stiffness, damping);
                joint.set_motor_model(axis, MotorModel::ForceBased);
            }
            None => {}
        }
        joint
    }
}

pub(crate) struct Link {
    joint: Joint,
    /// Stale once either body has gone, since rapier takes its joints with it.
    handle: ImpulseJointHandle,
    changed: bool,
}

impl Physics {
    /// Tells the simulation what joint an entity now has.
    #[doc(hidden)]
    pub fn sync_joint(&mut self, entity: Entity, joint: Option<&Joint>) {
        if let (Some(link), Some(joint)) = (self.links.get_mut(&entity), joint)
            && link.joint.mounting == joint.mounting
        {
            link.changed |= link.joint != *joint;
            link.joint = *joint;
            return;
        }
        let former = match joint {
            Some(&joint) => {
                self.links.insert(entity, Link { joint, handle: ImpulseJointHandle::invalid(), changed: true })
            }
            None => self.links.remove(&entity),
        };
        if let Some(link) = former {
            self.world.remove_impulse_joint(link.handle);
        }
    }

    pub(crate) fn attach_joints(&mut self) {
        for (&entity, link) in &mut self.links {
            let held = self.world.impulse_joints.get(link.handle).map(|joint| joint.data);
            // A small or slow wheel would otherwise be taken to be at rest, and put to sleep.
            let turning = matches!(link.joint.motor, Some(Motor::Speed([speed, _])) if speed != 0.0);
            if held.is_some() && !link.changed {
                if turning {
                    self.world.impulse_joints.get_mut(link.handle, true);
                }
                continue;
            }
            let Mounting { entities, anchor, second_anchor, axis } = link.joint.mounting;
            let [Some(first), Some(second)] = entities.map(|entity| self.objects.get(entity)) else { continue };
            if first.entity == second.entity {
                self.notices.give(entity, "a joint joins an entity to itself, so it does nothing");
                continue;
            }
            let mut check = Checker::default();
            // A new motor speed or limit must not move the joint's zero.
            let frames = held.map(|joint| [joint.local_frame1, joint.local_frame2]).unwrap_or_else(|| {
                let axis = axis.try_normalize().map(inward);
                check.failed |= axis.is_none();
                let turn = Rotation::from_rotation_arc(Vector::X, axis.unwrap_or(Vector::X));
                let on_first = Pose::from_parts(check.vector(anchor * first.transform.scale), turn);
                let [from, to] = [first, second].map(|object| self.world.bodies[object.handle].position());
                let mut on_second = to.inv_mul(&(*from * on_first));
                if let Some(anchor) = second_anchor {
                    on_second.translation = check.vector(anchor * second.transform.scale);
                }
                [on_first, on_second]
            });
            let joint = link.joint.build(frames, &mut check);
            match self.world.impulse_joints.get_mut(link.handle, true) {
                Some(held) => held.data = joint,
                None => link.handle = self.world.insert_impulse_joint(first.handle, second.handle, joint),
            }
            link.changed = false;
            if check.failed {
                self.notices
                    .give(entity, "a joint has an anchor, axis, limit or motor that it cannot use, and ignores");
            }
        }
    }
}
