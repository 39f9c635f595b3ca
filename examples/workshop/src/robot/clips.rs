//! The robot's animations, as poses that are functions of time. All stay in place.

use std::f32::consts::{PI, TAU};

use glam::{EulerRot, Quat, Vec2, Vec3, vec2};

use super::skeleton::{ANKLE_HEIGHT, BONES, Bone, HIP_HEIGHT, KNEE_HEIGHT, Side};
use crate::ease;

pub struct Clip {
    pub name: &'static str,
    pub seconds: f32,
    /// Sets the pose for a part of the clip, from 0 to 1.
    pub pose: fn(&mut Pose, f32),
    /// The bones that it moves, if not all.
    pub only: Option<&'static [Bone]>,
}

const WAVING: [Bone; 4] =
    [Bone::Head, Bone::UpperArm(Side::Right), Bone::Forearm(Side::Right), Bone::Hand(Side::Right)];

pub const CLIPS: [Clip; 6] = [
    Clip { name: "Idle", seconds: 2.0, pose: idle, only: None },
    Clip { name: "Run", seconds: 0.6, pose: run, only: None },
    Clip { name: "Jump", seconds: 0.4, pose: jump, only: None },
    Clip { name: "Fall", seconds: 0.6, pose: fall, only: None },
    Clip { name: "Wave", seconds: 1.6, pose: wave, only: Some(&WAVING) },
    Clip { name: "Cheer", seconds: 0.8, pose: cheer, only: None },
];

#[derive(Default)]
pub struct Pose {
    /// How far the hips are above their rest.
    pub rise: f32,
    pub rotations: [Quat; BONES],
}

impl Pose {
    /// Positive angles nod forward, turn to the left and tilt to the right.
    fn turn(&mut self, bone: Bone, nod: f32, turn: f32, tilt: f32) {
        self.rotations[bone.index()] = Quat::from_euler(EulerRot::YXZ, turn, nod, tilt);
    }

    /// Swings an arm forward, lifts it sideways, and bends its elbow forward and upward.
    fn arm(&mut self, side: Side, swing: f32, lift: f32, elbow: Vec2) {
        self.turn(Bone::UpperArm(side), -swing, 0.0, lift * side.sign());
        self.turn(Bone::Forearm(side), -elbow.x, 0.0, elbow.y * side.sign());
        self.turn(Bone::Hand(side), -0.3 * elbow.x, 0.0, 0.4 * elbow.y * side.sign());
    }

    /// Bends a leg so that its foot is `ahead` and `lifted` off the ground, with the toe dropped by an angle.
    fn leg(&mut self, side: Side, ahead: f32, lifted: f32, toe: f32) {
        let reach = vec2(HIP_HEIGHT + self.rise - ANKLE_HEIGHT - lifted, ahead);
        // The thigh and the shin are of one length.
        let bend = (reach.length() / (2.0 * (HIP_HEIGHT - KNEE_HEIGHT))).min(1.0).acos();
        let thigh = -reach.to_angle() - bend;
        self.turn(Bone::Thigh(side), thigh, 0.0, 0.0);
        self.turn(Bone::Shin(side), 2.0 * bend, 0.0, 0.0);
        self.turn(Bone::Foot(side), toe - thigh - 2.0 * bend, 0.0, 0.0);
    }

    pub fn hips(&self) -> Vec3 {
        Bone::Hips.joint() + Vec3::Y * self.rise
    }
}

fn cycle(turns: f32) -> f32 {
    (turns * TAU).sin()
}

fn idle(pose: &mut Pose, part: f32) {
    pose.rise = -0.012 + 0.008 * cycle(part);
    pose.turn(Bone::Spine, -0.025 * cycle(part - 0.1), 0.0, 0.0);
    pose.turn(Bone::Head, 0.03 * cycle(part - 0.2), 0.1 * cycle(part), 0.04 * cycle(part + 0.25));
    pose.turn(Bone::Antenna, 0.15 * cycle(part - 0.35), 0.0, 0.12 * cycle(2.0 * part));
    for side in Side::BOTH {
        pose.arm(side, 0.0, 0.17 + 0.04 * cycle(part - 0.15), vec2(0.25, 0.0));
        pose.leg(side, 0.0, 0.0, 0.0);
    }
}

/// The left foot lands at the start, and the right in the middle.
fn run(pose: &mut Pose, part: f32) {
    const STANCE: f32 = 0.3;
    const STRIDE: f32 = 0.13;
    pose.rise = -0.04 - 0.025 * cycle(2.0 * part - 0.05);
    pose.turn(Bone::Spine, 0.2, 0.2 * cycle(part + 0.3), 0.03 * cycle(part));
    pose.turn(Bone::Head, -0.14 + 0.04 * cycle(2.0 * part - 0.2), -0.15 * cycle(part + 0.3), 0.0);
    pose.turn(Bone::Antenna, -0.4 + 0.25 * cycle(2.0 * part - 0.35), 0.0, 0.0);
    for (side, part) in [(Side::Left, part.fract()), (Side::Right, (part + 0.5).fract())] {
        pose.arm(side, 0.05 - 0.95 * cycle(part + 0.3), 0.28, vec2(1.1 - 0.25 * cycle(part + 0.2), 0.0));
        if part < STANCE {
            pose.leg(side, STRIDE * (1.0 - 2.0 * part / STANCE), 0.0, 0.0);
        } else {
            // The foot carries on behind, kicks up, and reaches out before it lands.
            let swing = (part - STANCE) / (1.0 - STANCE);
            let ahead = STRIDE * (2.0 * ease(0.0, 1.0, swing) - 1.0) - 0.12 * cycle(swing);
            let arc = (swing * PI).sin();
            pose.leg(side, ahead, 0.16 * arc, arc * (1.9 - 2.7 * swing));
        }
    }
}

/// From a crouch to a leap, which it holds at its end.
fn jump(pose: &mut Pose, part: f32) {
    let (push, tuck) = (ease(0.0, 0.35, part), ease(0.2, 1.0, part));
    pose.rise = -0.07 * (1.0 - push);
    pose.turn(Bone::Spine, 0.25 - 0.33 * push, -0.15 * tuck, 0.0);
    pose.turn(Bone::Head, -0.18 * push, 0.1 * tuck, 0.0);
    pose.turn(Bone::Antenna, -0.7 * push + 0.4 * tuck, 0.0, 0.0);
    pose.arm(Side::Left, -0.6, 0.3 + 0.4 * push, vec2(0.5, 0.0));
    pose.arm(Side::Right, -0.6 + 3.0 * ease(0.0, 0.7, part), 0.3 + 0.4 * push, vec2(0.4, 0.0));
    pose.leg(Side::Left, 0.1 * tuck, 0.15 * tuck, 0.2 * tuck);
    pose.leg(Side::Right, -0.12 * tuck, 0.04 * tuck, 0.8 * tuck);
}

fn fall(pose: &mut Pose, part: f32) {
    pose.turn(Bone::Spine, 0.06, 0.0, 0.04 * cycle(part));
    pose.turn(Bone::Head, 0.2, 0.0, -0.04 * cycle(part));
    pose.turn(Bone::Antenna, -0.2, 0.0, 0.25 * cycle(2.0 * part));
    for side in Side::BOTH {
        let pedal = side.sign() * cycle(part);
        pose.arm(side, 0.2 * pedal, 1.55 + 0.2 * cycle(2.0 * part), vec2(0.1, 0.35 + 0.25 * cycle(2.0 * part - 0.2)));
        pose.leg(side, 0.08 * pedal, 0.06 + 0.035 * side.sign() * cycle(part + 0.25), 0.35);
    }
}

/// It starts and ends with the arm down.
fn wave(pose: &mut Pose, part: f32) {
    let raised = ease(0.0, 0.2, part) * ease(1.0, 0.8, part);
    pose.turn(Bone::Head, -0.06 * raised, -0.12 * raised, -0.17 * raised);
    let elbow = vec2(0.25, raised * (0.55 + 0.5 * cycle(4.0 * part)));
    pose.arm(Side::Right, 0.4 * raised, 0.17 + 1.7 * raised, elbow);
}

fn cheer(pose: &mut Pose, part: f32) {
    let (hop, crouch) = (cycle(part).max(0.0), (-cycle(part)).max(0.0));
    pose.rise = 0.15 * hop - 0.07 * crouch - 0.01;
    pose.turn(Bone::Spine, -0.1 * cycle(part), 0.0, 0.0);
    pose.turn(Bone::Head, -0.12 - 0.1 * cycle(part - 0.1), 0.0, 0.07 * cycle(part + 0.25));
    pose.turn(Bone::Antenna, 0.45 * cycle(part - 0.25), 0.0, 0.0);
    for side in Side::BOTH {
        pose.arm(side, 0.35, 1.8 + 0.35 * cycle(part), vec2(0.1, 0.55 - 0.3 * cycle(part)));
        pose.leg(side, -0.05 * hop, 0.21 * hop, 0.6 * hop);
    }
}
