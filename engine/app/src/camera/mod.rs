//! Cameras that follow the mouse and keyboard.

mod fly;
mod orbit;

use std::f32::consts::{FRAC_PI_2, PI};

use glam::{Quat, Vec2};
use vulkiln_scene::Camera;

pub use fly::FlyCamera;
pub use orbit::OrbitCamera;

/// The rotation of `camera` after a drag, measured in heights of the window. It stops short of straight up and down.
fn turned(camera: &Camera, drag: Vec2) -> Quat {
    const STEEPEST: f32 = FRAC_PI_2 - 0.01;
    let elevation = camera.forward().y.clamp(-1.0, 1.0).asin();
    let limit = STEEPEST.max(elevation.abs());
    let pitch = (elevation - drag.y * PI).clamp(-limit, limit) - elevation;
    (Quat::from_rotation_y(-drag.x * PI) * camera.rotation * Quat::from_rotation_x(pitch)).normalize()
}
