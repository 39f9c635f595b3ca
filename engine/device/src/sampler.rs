//! Samplers.

use crate::driver::RawSampler;
use crate::error::ensure;
use crate::handle::{Key, stale};
use crate::{Compare, Device, Result};

/// A way of reading textures. It lasts as long as its device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sampler(Key);

/// How texels, or mips, are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest one.
    Nearest,
    /// A blend of the nearest ones.
    Linear,
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The texture, mirrored each time.
    Mirror,
    /// The texel at the edge.
    Clamp,
    /// Zeros, or with [`SamplerDescription::white_border`] ones.
    Border,
}

/// A sampler to be made. Start from [`LINEAR`](Self::LINEAR) or [`NEAREST`](Self::NEAREST).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use]
pub struct SamplerDescription {
    /// The filter where a texel covers several pixels.
    pub magnify: Filter,
    /// The filter where a pixel covers several texels.
    pub minify: Filter,
    /// The filter between mips. With none, only the first mip is read.
    pub mip: Option<Filter>,
    /// What lies outside, along U, V and W.
    pub wrap: [Wrap; 3],
    /// Whether [`Wrap::Border`] gives ones.
    pub white_border: bool,
    /// The most anisotropy; lowered to what the GPU has.
    pub anisotropy: u32,
    /// The comparison of a shadow sampler: `reference OP texel`.
    pub compare: Option<Compare>,
}

impl SamplerDescription {
    /// Trilinear and repeating.
    pub const LINEAR: Self = Self::NEAREST.filters(Filter::Linear, Filter::Linear, Some(Filter::Linear));

    /// Unfiltered and repeating.
    pub const NEAREST: Self = Self {
        magnify: Filter::Nearest,
        minify: Filter::Nearest,
        mip: Some(Filter::Nearest),
        wrap: [Wrap::Repeat; 3],
        white_border: false,
        anisotropy: 1,
        compare: None,
    };

    /// Sets the three filters.
    pub const fn filters(self, magnify: Filter, minify: Filter, mip: Option<Filter>) -> Self {
        Self { magnify, minify, mip, ..self }
    }

    /// Sets what lies outside, along all axes.
    pub const fn wrap(self, wrap: Wrap) -> Self {
        Self { wrap: [wrap; 3], ..self }
    }

    /// Sets what lies outside along U and along V.
    pub const fn wrap_uv(self, u: Wrap, v: Wrap) -> Self {
        Self { wrap: [u, v, self.wrap[2]], ..self }
    }

    /// Surrounds the texture with ones.
    pub const fn white_border(self) -> Self {
        Self { white_border: true, ..self.wrap(Wrap::Border) }
    }

    /// Sets the most anisotropy.
    pub const fn anisotropy(self, anisotropy: u32) -> Self {
        Self { anisotropy, ..self }
    }

    /// Makes it a shadow sampler.
    pub const fn compare(self, compare: Compare) -> Self {
        Self { compare: Some(compare), ..self }
    }

    pub(crate) fn blends(&self) -> bool {
        [Some(self.magnify), Some(self.minify), self.mip].contains(&Some(Filter::Linear))
    }
}

impl Device {
    /// The sampler with this description. Equal descriptions share one.
    pub fn sampler(&mut self, description: &SamplerDescription) -> Result<Sampler> {
        let limits = self.capabilities().limits;
        let description = description.anisotropy(description.anisotropy.clamp(1, limits.anisotropy));
        if let Some(&sampler) = self.known_samplers.get(&description) {
            return Ok(sampler);
        }
        let most = limits.samplers;
        ensure!(self.known_samplers.len() < most as usize, Unsupported, "this GPU allows {most} different samplers");
        let raw = self.shared.driver.create_sampler(&description)?;
        let sampler = Sampler(self.samplers.insert((raw, description)));
        self.known_samplers.insert(description, sampler);
        Ok(sampler)
    }

    pub(crate) fn resolve_sampler(&self, sampler: Sampler) -> Result<(RawSampler, SamplerDescription)> {
        self.samplers.get(sampler.0).copied().ok_or_else(|| stale("sampler"))
    }
}
