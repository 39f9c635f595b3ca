//! What the viewer shows at the start.

use std::path::PathBuf;

use glam::Vec3;
use vulkiln_render::Settings;
use vulkiln_scene::Fog;
use vulkiln_shader::program::Channel;

/// What a [`Viewer`](crate::Viewer) shows at the start. The default is the showcase, playing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ViewerOptions {
    /// A glTF model, a scene file, a toy, or a surface or an effect to try out.
    pub file: Option<PathBuf>,
    /// Surface files, each with the name of the materials that get it, or with none for all.
    pub surfaces: Vec<(Option<String>, PathBuf)>,
    /// Effect files, in the order that they are applied.
    pub effects: Vec<PathBuf>,
    /// What a toy's `iChannel0` to `iChannel3` read, in place of what its pragmas say.
    pub channels: [Option<Channel>; 4],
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
    /// The node of the scene's camera to look through, by name.
    pub camera: Option<String>,
    /// The clip to play, by name, in place of the first.
    pub animation: Option<String>,
    /// The material variant to show, by name.
    pub variant: Option<String>,
    /// Makes point and spot lights cast shadows too.
    pub lamp_shadows: bool,
    /// Fills the scene with fog.
    pub fog: Option<Fog>,
    /// Leaves a model in the pose that its file stores, with no animation playing.
    pub stored_pose: bool,
    /// How scenes are drawn, except where a scene file says otherwise. See [`Viewer::overruling`](crate::Viewer::overruling).
    pub settings: Settings,
}
