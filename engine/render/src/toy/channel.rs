//! What a channel reads, and how.

use std::path::{Path, PathBuf};

use vulkiln_device::{Filter as Blending, SamplerDescription, Wrap};
use vulkiln_live::{LivePicture, PictureFile};
use vulkiln_shader::program::{Channel, Filter, Sampling};

/// Files with any other extension are toys.
const PICTURES: [&str; 11] = ["png", "jpg", "jpeg", "webp", "ktx2", "gif", "bmp", "tga", "hdr", "exr", "avif"];

/// A channel, ready to be bound. `P` is what stands for a picture.
pub(super) struct Input<P = LivePicture> {
    pub content: Content<P>,
    pub cube: bool,
    sampling: Sampling,
}

pub(super) enum Content<P> {
    Nothing,
    Picture(P),
    Keyboard,
    Own,
    Toy(ToyFile),
}

/// A toy that a channel names.
#[derive(Clone)]
pub(super) struct ToyFile {
    pub path: PathBuf,
    /// The same however the path is spelled.
    pub identity: PathBuf,
}

impl ToyFile {
    pub fn new(path: PathBuf) -> Self {
        // The file may be missing for now, but its folder seldom is.
        let absolute = std::path::absolute(&path).unwrap_or_else(|_| path.clone());
        let in_folder = || Some(absolute.parent()?.canonicalize().ok()?.join(absolute.file_name()?));
        Self { identity: in_folder().unwrap_or(absolute), path }
    }
}

/// Whether a channel is a `samplerCube`.
pub(super) fn is_cube(channel: Option<&Channel>, sampling: Sampling) -> bool {
    let Some(Channel::File(path)) = channel else { return false };
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    is_picture(path) && (sampling.cube || stem.contains('*') || stem.ends_with(".cube"))
}

fn is_picture(path: &Path) -> bool {
    path.extension().is_some_and(|extension| PICTURES.iter().any(|known| extension.eq_ignore_ascii_case(known)))
}

impl<P> Default for Input<P> {
    fn default() -> Self {
        Self { content: Content::Nothing, cube: false, sampling: Sampling::default() }
    }
}

impl Input {
    pub fn is_loading(&self) -> bool {
        matches!(&self.content, Content::Picture(picture) if picture.texture().is_none())
    }
}

impl<P> Input<P> {
    pub fn new(channel: Option<&Channel>, sampling: Sampling, load: impl FnOnce(PictureFile) -> P) -> Self {
        let cube = is_cube(channel, sampling);
        let content = match channel {
            Some(Channel::File(path)) if is_picture(path) => {
                Content::Picture(load(PictureFile::new(path).cube(cube).flip(!cube && !sampling.no_flip)))
            }
            Some(Channel::File(path)) => Content::Toy(ToyFile::new(path.clone())),
            Some(Channel::Own) => Content::Own,
            Some(Channel::Keyboard) => Content::Keyboard,
            _ => Content::Nothing,
        };
        Self { content, cube, sampling }
    }

    pub fn toy(&self) -> Option<&ToyFile> {
        if let Content::Toy(file) = &self.content { Some(file) } else { None }
    }

    /// The defaults are Shadertoy's.
    pub fn filter(&self) -> Filter {
        self.sampling.filter.unwrap_or(match self.content {
            Content::Picture(_) => Filter::Mipmap,
            Content::Keyboard => Filter::Nearest,
            _ => Filter::Linear,
        })
    }

    pub fn sampler(&self, can_filter: bool) -> SamplerDescription {
        let (texels, mips) = match self.filter() {
            Filter::Mipmap if can_filter => (Blending::Linear, Some(Blending::Linear)),
            Filter::Linear if can_filter => (Blending::Linear, None),
            _ => (Blending::Nearest, None),
        };
        let repeat = self.sampling.repeat.unwrap_or(matches!(self.content, Content::Picture(_)));
        SamplerDescription::LINEAR.filters(texels, texels, mips).wrap(if repeat { Wrap::Repeat } else { Wrap::Clamp })
    }
}
