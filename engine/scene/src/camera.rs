//! Points of view.

use glam::{Affine3A, Mat4, Quat, Vec2, Vec3};

use crate::{Bounds, Ray, Transform};

/// A point of view. It looks along its -Z, and takes its aspect ratio from what it draws to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Camera {
    /// Where the eye is.
    pub position: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// How it maps what it sees to the picture.
    pub projection: Projection,
}

/// How a camera maps what it sees to the picture.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// Farther things look smaller.
    Perspective {
        /// The angle from the bottom of the picture to its top, in radians.
        vertical_fov: f32,
        /// The distance to the nearest thing drawn.
        near: f32,
        /// The distance to the farthest thing drawn. It may be infinite.
        far: f32,
    },
    /// Size does not depend on distance.
    Orthographic {
        /// Half the height of what is seen, in metres.
        half_height: f32,
        /// The distance to the nearest thing drawn.
        near: f32,
        /// The distance to the farthest thing drawn.
        far: f32,
    },
}

impl Camera {
    /// The vertical field of view of a new camera: 45 degrees.
    pub const DEFAULT_FOV: f32 = std::f32::consts::FRAC_PI_4;

    /// A camera placed by a matrix, whose scale is ignored.
    pub fn new(placement: Affine3A, projection: Projection) -> Self {
        let Transform { translation, rotation, .. } = Transform::from_affine(placement);
        Self { position: translation, rotation, projection }
    }

    /// A perspective camera at `eye` that looks at `target`. Its near plane is at a thousandth of their distance.
    pub fn look_at(eye: Vec3, target: Vec3) -> Self {
        let near = (eye.distance(target) * 1e-3).max(1e-6);
        Self {
            position: eye,
            rotation: Transform::at(eye).looking_at(target).rotation,
            projection: Projection::Perspective { vertical_fov: Self::DEFAULT_FOV, near, far: f32::INFINITY },
        }
    }

    /// A camera that shows all of `bounds` from the front, a little to the right and above.
    pub fn framing(bounds: Bounds, aspect: f32) -> Self {
        Self::look_at(Vec3::new(0.45, 0.35, 1.0), Vec3::ZERO).framed(bounds, aspect)
    }

    /// Moved, without turning, so that it looks at the centre of `bounds` and they fill the picture.
    pub fn framed(self, bounds: Bounds, aspect: f32) -> Self {
        const MARGIN: f32 = 1.08;
        let bounds = match bounds {
            _ if bounds.is_empty() => Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE },
            _ if bounds.radius() == 0.0 => Bounds { min: bounds.min - 1.0, max: bounds.max + 1.0 },
            _ => bounds,
        };
        let corners = bounds.corners().map(|corner| self.rotation.inverse() * (corner - bounds.center()));
        let height = |corner: &Vec3| MARGIN * corner.y.abs().max(corner.x.abs() / aspect);
        let (distance, projection) = match self.projection {
            Projection::Perspective { vertical_fov, .. } => {
                let slope = (vertical_fov / 2.0).tan();
                let distance = corners.iter().map(|corner| corner.z + height(corner) / slope).fold(0.0, f32::max);
                (distance, Projection::Perspective { vertical_fov, near: distance * 1e-3, far: f32::INFINITY })
            }
            Projection::Orthographic { .. } => {
                let half_height = corners.iter().map(height).fold(0.0, f32::max);
                (2.0 * bounds.radius(), Projection::Orthographic { half_height, near: 0.0, far: 4.0 * bounds.radius() })
            }
        };
        Self { position: bounds.center() - self.forward() * distance, projection, ..self }
    }

    /// With this vertical field of view, in radians. An orthographic camera stays as it is.
    pub fn fov(mut self, angle: f32) -> Self {
        if let Projection::Perspective { vertical_fov, .. } = &mut self.projection {
            *vertical_fov = angle;
        }
        self
    }

    /// The direction in which it looks.
    pub fn forward(&self) -> Vec3 {
        self.rotation * Vec3::NEG_Z
    }

    /// The ray through a pixel of a picture of this size, counted from its top left.
    pub fn ray(&self, pixel: Vec2, [width, height]: [u32; 2]) -> Ray {
        let size = Vec2::new(width as f32, height as f32);
        let across =
            (pixel / size * 2.0 - 1.0) * Vec2::new(1.0, -1.0) * self.projection.half_extent(size.x / size.y, 1.0);
        match self.projection {
            Projection::Perspective { .. } => Ray::new(self.position, self.rotation * across.extend(-1.0)),
            Projection::Orthographic { .. } => {
                Ray::new(self.position + self.rotation * across.extend(0.0), self.forward())
            }
        }
    }

    /// The pixel at which a picture of this size shows a point, unless that is behind the camera.
    pub fn project(&self, point: Vec3, [width, height]: [u32; 2]) -> Option<Vec2> {
        let (size, seen) = (Vec2::new(width as f32, height as f32), self.view().transform_point3(point));
        let across = seen.truncate() / self.projection.half_extent(size.x / size.y, -seen.z);
        (seen.z < 0.0).then(|| (across * Vec2::new(0.5, -0.5) + 0.5) * size)
    }

    /// From world space to view space.
    pub fn view(&self) -> Affine3A {
        Affine3A::from_rotation_translation(self.rotation, self.position).inverse()
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self::framing(Bounds::EMPTY, 1.0)
    }
}

impl Projection {
    /// From view space to Vulkan's clip space: Y points down, and depth is reversed (1 is near) for precision.
    pub fn matrix(&self, aspect: f32) -> Mat4 {
        let scale = 1.0 / self.half_extent(aspect, 1.0);
        let (z_axis, w_axis) = match *self {
            Self::Perspective { near, far, .. } => {
                let slope = near / (far - near);
                ([0.0, 0.0, slope, -1.0], [0.0, 0.0, near * (1.0 + slope), 0.0])
            }
            Self::Orthographic { near, far, .. } => {
                ([0.0, 0.0, 1.0 / (far - near), 0.0], [0.0, 0.0, far / (far - near), 1.0])
            }
        };
        Mat4::from_cols_array_2d(&[[scale.x, 0.0, 0.0, 0.0], [0.0, -scale.y, 0.0, 0.0], z_axis, w_axis])
    }

    /// Half the width and height of what is seen at a distance in front of the camera.
    pub fn half_extent(&self, aspect: f32, distance: f32) -> Vec2 {
        Vec2::new(aspect, 1.0)
            * match *self {
                Self::Perspective { vertical_fov, .. } => (vertical_fov / 2.0).tan() * distance,
                Self::Orthographic { half_height, .. } => half_height,
            }
    }

    /// The distances to the near and far planes.
    pub fn depth_range(&self) -> (f32, f32) {
        let (Self::Perspective { near, far, .. } | Self::Orthographic { near, far, .. }) = *self;
        (near, far)
    }
}
