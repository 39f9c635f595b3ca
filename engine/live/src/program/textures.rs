//! The pictures that a program's samplers read.

use std::collections::HashMap;

use vulkiln_device::Texture;
use vulkiln_shader::program::TextureParameter;
use vulkiln_shader::reflect::Dimension;

use super::Values;
use crate::pictures::Pictures;
use crate::{LivePicture, PictureFile};

#[derive(Default)]
pub(crate) struct Textures {
    /// By the sampler's name and dimensions, since a pipeline that is not on screen may be one save behind.
    bound: HashMap<String, (Dimension, Bound)>,
    /// The sum of the pictures' versions when last looked at.
    seen: u64,
}

struct Bound {
    wanted: LivePicture,
    /// Shown until `wanted` has loaded.
    former: Option<LivePicture>,
}

impl Bound {
    fn texture(&self) -> Option<Texture> {
        self.wanted.texture().or_else(|| self.former.as_ref()?.texture())
    }
}

impl Textures {
    /// Asks for the picture of each sampler, and lets go of the others.
    pub fn follow(&mut self, values: &Values, pictures: &mut Pictures) {
        let mut before = std::mem::take(&mut self.bound);
        for texture in values.parameters.iter().flat_map(|parameters| &parameters.textures) {
            let (Some(file), dimension) = (values.file(texture), texture.image.dimension) else { continue };
            if !matches!(dimension, Dimension::D2 | Dimension::Cube) {
                pictures.warnings.push(format!(
                    "`{}` cannot read {}: it is neither 2D nor a cube",
                    texture.name,
                    file.display()
                ));
                continue;
            }
            let wanted = pictures.request(PictureFile::of_sampler(file, texture));
            let former = before.remove(&texture.name).filter(|(other, _)| *other == dimension);
            let former = former.and_then(|(_, it)| it.wanted.texture().map_or(it.former, |_| Some(it.wanted)));
            self.bound.insert(texture.name.clone(), (dimension, Bound { wanted, former }));
        }
    }

    /// Says whether a picture has arrived since the last call.
    pub fn take_arrivals(&mut self) -> bool {
        let mut versions = 0;
        for (_, bound) in self.bound.values_mut() {
            versions += bound.wanted.version();
            bound.former.take_if(|_| bound.wanted.texture().is_some());
        }
        std::mem::replace(&mut self.seen, versions) != versions
    }

    pub fn get(&self, sampler: &TextureParameter) -> Option<Texture> {
        let (dimension, bound) = self.bound.get(&sampler.name)?;
        bound.texture().filter(|_| *dimension == sampler.image.dimension)
    }

    pub fn is_loading(&self) -> bool {
        self.bound.values().any(|(_, bound)| bound.texture().is_none())
    }
}
