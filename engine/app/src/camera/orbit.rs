//! A camera that circles a point.

use glam::{Vec2, Vec3};
use vulkiln_scene::{Camera, Projection};

use super::turned;
use crate::{Button, Context, Input, Key};

const ZOOM_PER_NOTCH: f32 = 0.87;

/// How far it can zoom in and out from where it started, as a factor. Beyond it `f32` runs out.
const MOST_ZOOM: f32 = 1e4;

/// A camera that circles a point: the left button turns it, the right or middle one pans, and the wheel zooms.
#[derive(Clone, Copy, Debug)]
pub struct OrbitCamera {
    camera: Camera,
    distance: f32,
    zoom: f32,
}

impl OrbitCamera {
    /// Starts as `camera`, and circles the point straight ahead that is as far away as `target`.
    pub fn new(camera: Camera, target: Vec3) -> Self {
        let distance = camera.position.distance(target);
        Self { camera, distance: if distance > 0.0 { distance } else { 1.0 }, zoom: 1.0 }
    }

    /// The present point of view.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// The point that it circles.
    pub fn target(&self) -> Vec3 {
        self.camera.position + self.camera.forward() * self.distance
    }

    /// Follows the input since the last update.
    pub fn update(&mut self, context: &Context) {
        self.follow(&context.input, context.size()[1] as f32);
    }

    fn follow(&mut self, input: &Input, height: f32) {
        let drag = input.drag() / height;
        if drag == Vec2::ZERO && input.scroll() == 0.0 {
            return;
        }
        let mut target = self.target();
        if input.was_down(Button::Left) && !input.down(Key::ShiftLeft) && !input.down(Key::ShiftRight) {
            self.camera.rotation = turned(&self.camera, drag);
        } else {
            // What is at the target's depth stays under the pointer.
            let shift = drag * 2.0 * self.camera.projection.half_extent(1.0, self.distance);
            target += self.camera.rotation * Vec3::new(-shift.x, shift.y, 0.0);
        }
        self.zoom_by(ZOOM_PER_NOTCH.powf(input.scroll()));
        self.camera.position = target - self.camera.forward() * self.distance;
    }

    fn zoom_by(&mut self, factor: f32) {
        let zoom = (self.zoom * factor).clamp(1.0 / MOST_ZOOM, MOST_ZOOM);
        let factor = zoom / std::mem::replace(&mut self.zoom, zoom);
        match &mut self.camera.projection {
            Projection::Orthographic { half_height, .. } => *half_height *= factor,
            Projection::Perspective { near, far, .. } => {
                self.distance *= factor;
                *near *= factor;
                *far *= factor.max(1.0);
            }
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::InputEvent;

    fn after(events: impl IntoIterator<Item = InputEvent>) -> OrbitCamera {
        let mut orbit =
            OrbitCamera::new(Camera::look_at(Vec3::Z * 4.0, Vec3::ZERO).fov(90f32.to_radians()), Vec3::ZERO);
        let mut input = Input::default();
        events.into_iter().for_each(|event| input.apply(event));
        orbit.follow(&input, 100.0);
        orbit
    }

    fn drag(button: Button, x: f32, y: f32) -> [InputEvent; 3] {
        [InputEvent::Pointer(Vec2::ZERO), InputEvent::Press(button.into()), InputEvent::Pointer(Vec2::new(x, y))]
    }

    #[test]
    fn dragging_right_by_half_the_height_shows_the_left_side() {
        let orbit = after(drag(Button::Left, 50.0, 0.0));
        assert!(orbit.camera().position.abs_diff_eq(Vec3::NEG_X * 4.0, 1e-4), "{orbit:?}");
        assert!(orbit.target().abs_diff_eq(Vec3::ZERO, 1e-4));
    }

    #[test]
    fn never_turns_over_the_top() {
        let orbit = after(drag(Button::Left, 0.0, 500.0));
        assert!(orbit.camera().position.y > 3.99 && (orbit.camera().rotation * Vec3::Y).y > 0.0, "{orbit:?}");
    }

    #[test]
    fn panning_keeps_the_target_under_the_pointer() {
        // At 90 degrees the picture is 8 metres high at the target, so a quarter of it is 2.
        assert!(after(drag(Button::Right, 25.0, 25.0)).target().abs_diff_eq(Vec3::new(-2.0, 2.0, 0.0), 1e-4));
    }

    #[test]
    fn zooming_approaches_the_target_and_never_reaches_it() {
        assert!((after([InputEvent::Scroll(1.0)]).camera().position.z - 4.0 * ZOOM_PER_NOTCH).abs() < 1e-5);
        assert!(after([InputEvent::Scroll(1e6)]).camera().position.z > 0.0);
    }
}
