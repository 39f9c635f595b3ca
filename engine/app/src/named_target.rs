//! The textures that a game offers to the inspector.

use std::collections::HashMap;

use vulkiln_device::{Device, Texture};

/// A texture that the inspector can show: see [`Game::targets`](crate::Game::targets).
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "only the inspector reads it"))]
pub struct NamedTarget {
    pub(crate) name: String,
    pub(crate) texture: Texture,
    pub(crate) bottom_up: bool,
}

impl NamedTarget {
    /// A texture of any format that shaders can sample.
    pub fn new(name: impl Into<String>, texture: Texture) -> Self {
        Self { name: name.into(), texture, bottom_up: false }
    }

    /// Says that its bottom row comes first, as in a toy's buffers.
    #[must_use]
    pub fn bottom_up(self) -> Self {
        Self { bottom_up: true, ..self }
    }

    pub(crate) fn all_of(device: &Device) -> Vec<Self> {
        let has_one_sample = |(texture, _): &(_, _)| device.texture_info(*texture).is_ok_and(|info| info.samples == 1);
        Self::numbered(device.render_targets().filter(has_one_sample).map(|(texture, name)| (name, texture)))
    }

    /// Namesakes are numbered, since a target is chosen by its name.
    pub(crate) fn numbered<'a>(targets: impl Iterator<Item = (&'a str, Texture)>) -> Vec<Self> {
        let mut seen = HashMap::<_, u32>::new();
        let named = |(name, texture)| match seen.entry(name).and_modify(|count| *count += 1).or_insert(1) {
            1 => Self::new(name, texture),
            count => Self::new(format!("{name} {count}"), texture),
        };
        targets.map(named).collect()
    }
}
