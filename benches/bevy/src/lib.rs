//! What the Bevy programs share: a window and a camera that are set up as Vulkiln's are in the benchmarks.

use std::path::Path;

use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::prelude::*;
use bevy::window::WindowResolution;

/// Bevy's default plug-ins, with a window of this many pixels and with assets from `folder`.
pub fn app([width, height]: [u32; 2], folder: &Path) -> App {
    let resolution = WindowResolution::new(width, height).with_scale_factor_override(1.0);
    let window = WindowPlugin { primary_window: Some(Window { resolution, ..default() }), ..default() };
    let assets = AssetPlugin { file_path: folder.to_string_lossy().into_owned(), ..default() };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(window).set(assets));
    app
}

/// One sample for each pixel and the same tone mapper. Bloom and ambient occlusion are off by default.
pub fn camera() -> impl Bundle {
    (Camera3d::default(), Msaa::Off, Tonemapping::KhronosPbrNeutral)
}
