//! The robot's bones. At rest none is rotated, so a pose turns them about the model's own axes.

use glam::{Vec3, vec3};

pub const BONES: usize = 16;
pub const HIP_HEIGHT: f32 = 0.40;
pub const KNEE_HEIGHT: f32 = 0.25;
pub const ANKLE_HEIGHT: f32 = 0.10;

/// The robot faces +Z, so its left is +X.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    pub fn sign(self) -> f32 {
        if self == Self::Left { 1.0 } else { -1.0 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Bone {
    Hips,
    Spine,
    Head,
    Antenna,
    UpperArm(Side),
    Forearm(Side),
    Hand(Side),
    Thigh(Side),
    Shin(Side),
    Foot(Side),
}

impl Bone {
    /// Parents come before their children.
    pub fn all() -> impl Iterator<Item = Self> {
        let limbs = [Self::UpperArm, Self::Forearm, Self::Hand, Self::Thigh, Self::Shin, Self::Foot];
        let trunk = [Self::Hips, Self::Spine, Self::Head, Self::Antenna];
        trunk.into_iter().chain(Side::BOTH.into_iter().flat_map(move |side| limbs.map(|limb| limb(side))))
    }

    pub fn index(self) -> usize {
        Self::all().take_while(|&bone| bone != self).count()
    }

    /// Its name, its parent, and where its joint is in the model.
    pub fn rest(self) -> (String, Option<Self>, Vec3) {
        let middle = |name: &str, parent, y| (name.to_owned(), parent, Vec3::Y * y);
        let paired = |name, side: Side, parent, x: f32, y| {
            let letter = if side == Side::Left { 'L' } else { 'R' };
            (format!("{name}.{letter}"), Some(parent), vec3(x * side.sign(), y, 0.0))
        };
        match self {
            Self::Hips => middle("Hips", None, 0.42),
            Self::Spine => middle("Spine", Some(Self::Hips), 0.48),
            Self::Head => middle("Head", Some(Self::Spine), 0.75),
            Self::Antenna => middle("Antenna", Some(Self::Head), 1.10),
            Self::UpperArm(side) => paired("UpperArm", side, Self::Spine, 0.215, 0.655),
            Self::Forearm(side) => paired("Forearm", side, Self::UpperArm(side), 0.215, 0.52),
            Self::Hand(side) => paired("Hand", side, Self::Forearm(side), 0.215, 0.40),
            Self::Thigh(side) => paired("Thigh", side, Self::Hips, 0.09, HIP_HEIGHT),
            Self::Shin(side) => paired("Shin", side, Self::Thigh(side), 0.09, KNEE_HEIGHT),
            Self::Foot(side) => paired("Foot", side, Self::Shin(side), 0.09, ANKLE_HEIGHT),
        }
    }

    pub fn joint(self) -> Vec3 {
        self.rest().2
    }
}
