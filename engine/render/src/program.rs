//! What users' programs need of the renderer, whatever their kind.

use std::path::Path;

use vulkiln_live::{Pipelines, Pixels};
use vulkiln_scene::Image;

use crate::SHADERS;
use crate::resident::shrink;

/// Lets programs include the engine's library, and read pictures.
pub(crate) fn install(pipelines: &mut Pipelines) {
    pipelines.add_library(&SHADERS);
    pipelines.set_picture_decoder(decode);
}

pub(crate) fn decode(path: &Path, longest_side: u32) -> Result<Pixels, String> {
    let image = Image::load(path).map_err(|error| error.to_string())?;
    let [width, height] = image.size();
    let factor = width.max(height).div_ceil(longest_side);
    let image = if factor > 1 { shrink(&image, factor) } else { image };
    Ok(Pixels::new(image.size(), image.pixels().to_vec()))
}
