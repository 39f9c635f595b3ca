//! What the viewer shows at the start.

use std::path::PathBuf;

use glam::Vec3;
use vulkiln_render::Settings;

/// What a [`Viewer`](crate::Viewer) shows at the start. The default is the showcase, playing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewerOptions {
    /// A glTF model or a toy.
    pub file: Option<PathBuf>,
    /// An `.hdr` picture that lights the scene and surrounds it.
    pub environment: Option<PathBuf>,
    /// A `.cube` table that grades the picture.
    pub grading: Option<PathBuf>,
    /// Where the camera is. Without it, the scene's own camera is used, or else one that frames the scene.
    pub eye: Option<Vec3>,
    /// What the camera looks at.
    pub target: Option<Vec3>,
    /// The vertical field of view, in radians.
    pub fov: Option<f32>,
    /// Leaves a model in the pose that its file stores, with no animation playing.
    pub stored_pose: bool,
    /// How scenes are drawn.
    pub settings: Settings,
}
