//! How loud a sound is in each ear.

use glam::{Quat, Vec3, Vec4};
use vulkiln_scene::Transform;

/// The far ear keeps a little: a sound in one ear alone is unpleasant on headphones.
const WIDEST_PAN: f32 = 0.9;
/// Nearer than this a sound moves to the middle, so that it does not jump across as it passes through the listener.
const HEAD_RADIUS: f32 = 0.5;

pub(crate) struct Listener {
    position: Vec3,
    right: Vec3,
}

/// A sound is at full volume within `near`, and silent beyond `far`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Range {
    pub(crate) near: f32,
    pub(crate) far: f32,
}

impl Listener {
    pub(crate) const AT_ORIGIN: Self = Self { position: Vec3::ZERO, right: Vec3::X };

    /// None for a transform that is not finite.
    pub(crate) fn new(transform: Transform) -> Option<Self> {
        let rotation = Quat::from_vec4(Vec4::from(transform.rotation).try_normalize()?);
        transform.translation.is_finite().then(|| Self { position: transform.translation, right: rotation * Vec3::X })
    }

    pub(crate) fn gains(&self, position: Vec3, Range { near, far }: Range) -> [f32; 2] {
        let offset = position - self.position;
        let distance = offset.length();
        if distance.is_nan() || distance >= far {
            return [0.0; 2];
        }
        // The inverse of the distance, lowered so that it meets zero at `far`.
        let falloff = if distance <= near { 1.0 } else { near / distance * (far - distance) / (far - near) };
        panned(WIDEST_PAN * offset.dot(self.right) / distance.max(HEAD_RADIUS)).map(|gain| gain * falloff)
    }
}

/// The same power from -1, the left, to 1, the right. In the middle both gains are 1.
pub(crate) fn panned(pan: f32) -> [f32; 2] {
    [(1.0 - pan).sqrt(), (1.0 + pan).sqrt()]
}
