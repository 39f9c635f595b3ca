//! A camera that moves freely.

use glam::{Vec2, Vec3};
use vulkiln_scene::Camera;

use super::turned;
use crate::{Context, Input, Key};

const SPEED_PER_NOTCH: f32 = 1.25;
const SPRINT: f32 = 4.0;

/// A camera that moves freely: dragging looks around, W, A, S and D move, Q and E sink and rise, Shift hurries, and
/// the wheel sets the speed.
#[derive(Clone, Copy, Debug)]
pub struct FlyCamera {
    camera: Camera,
    speed: f32,
}

impl FlyCamera {
    /// Starts as `camera`, and moves at `speed` metres a second.
    pub fn new(camera: Camera, speed: f32) -> Self {
        Self { camera, speed }
    }

    /// The present point of view.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// Its speed in metres a second.
    pub fn speed(&self) -> f32 {
        self.speed
    }

    /// Follows the input since the last update. It moves while the clock is paused too.
    pub fn update(&mut self, context: &Context) {
        self.follow(&context.input, context.size()[1] as f32, context.clock.real_delta());
    }

    fn follow(&mut self, input: &Input, height: f32, seconds: f32) {
        if input.drag() != Vec2::ZERO {
            self.camera.rotation = turned(&self.camera, input.drag() / (2.0 * height));
        }
        self.speed = (self.speed * SPEED_PER_NOTCH.powf(input.scroll())).clamp(1e-6, 1e6);
        let level = self.camera.rotation * Vec3::new(input.axis(Key::A, Key::D), 0.0, input.axis(Key::W, Key::S));
        let direction = (level + Vec3::Y * input.axis(Key::Q, Key::E)).normalize_or_zero();
        let hurry = if input.down(Key::ShiftLeft) || input.down(Key::ShiftRight) { SPRINT } else { 1.0 };
        self.camera.position += direction * self.speed * hurry * seconds;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::InputEvent;

    #[test]
    fn moves_where_it_looks_and_no_faster_on_a_diagonal() {
        let mut fly = FlyCamera::new(Camera::look_at(Vec3::ZERO, Vec3::X), 2.0);
        let mut input = Input::default();
        input.apply(InputEvent::Press(Key::W.into()));
        fly.follow(&input, 100.0, 0.5);
        assert!(fly.camera().position.abs_diff_eq(Vec3::X, 1e-5), "{fly:?}");
        input.apply(InputEvent::Press(Key::D.into()));
        fly.follow(&input, 100.0, 0.5);
        assert!(fly.camera().position.abs_diff_eq(Vec3::X + Vec3::new(1.0, 0.0, 1.0).normalize(), 1e-5), "{fly:?}");
    }
}
