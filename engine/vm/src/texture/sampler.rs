//! Ways of reading a texture.

/// How texels, or levels, are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Filter {
    /// The nearest one.
    Nearest,
    /// A blend of the nearest ones.
    Linear,
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    Repeat,
    /// The texture, mirrored each time.
    Mirror,
    /// The texel at the edge.
    Clamp,
    /// Zeros, or with [`Sampler::white_border`] ones.
    Border,
}

/// When a shadow lookup gives 1: `reference OP texel`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Compare {
    Never,
    Less,
    Equal,
    LessOrEqual,
    Greater,
    NotEqual,
    GreaterOrEqual,
    Always,
}

/// A way of reading textures. Start from [`Sampler::NEAREST`] or [`Sampler::LINEAR`], and set its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Sampler {
    /// The filter where a texel covers several pixels.
    pub magnify: Filter,
    /// The filter where a pixel covers several texels.
    pub minify: Filter,
    /// The filter between levels. With none, only the first is read.
    pub mip: Option<Filter>,
    /// What lies outside, along U, V and W.
    pub wrap: [Wrap; 3],
    /// Whether [`Wrap::Border`] gives ones.
    pub white_border: bool,
    /// The most lookups along the longer side of a pixel's footprint, up to 16.
    pub anisotropy: u32,
    /// The comparison of a shadow lookup.
    pub compare: Compare,
}

impl Sampler {
    /// Unfiltered and repeating.
    pub const NEAREST: Sampler = Sampler {
        magnify: Filter::Nearest,
        minify: Filter::Nearest,
        mip: Some(Filter::Nearest),
        wrap: [Wrap::Repeat; 3],
        white_border: false,
        anisotropy: 1,
        compare: Compare::LessOrEqual,
    };

    /// Trilinear and repeating.
    pub const LINEAR: Sampler =
        Sampler { magnify: Filter::Linear, minify: Filter::Linear, mip: Some(Filter::Linear), ..Sampler::NEAREST };
}

impl Wrap {
    /// `None` in the border.
    #[inline]
    pub(super) fn apply(self, texel: i32, size: u32) -> Option<u32> {
        let side = size.cast_signed();
        match self {
            _ if texel.cast_unsigned() < size => Some(texel),
            Wrap::Repeat => Some(texel.rem_euclid(side)),
            Wrap::Mirror => Some(texel.rem_euclid(2 * side)).map(|texel| texel.min(2 * side - 1 - texel)),
            Wrap::Clamp => Some(texel.clamp(0, side - 1)),
            Wrap::Border => None,
        }
        .map(i32::cast_unsigned)
    }
}

impl Compare {
    pub(super) fn holds(self, reference: f32, texel: f32) -> bool {
        match self {
            Compare::Never => false,
            Compare::Less => reference < texel,
            Compare::Equal => reference == texel,
            Compare::LessOrEqual => reference <= texel,
            Compare::Greater => reference > texel,
            Compare::NotEqual => reference != texel,
            Compare::GreaterOrEqual => reference >= texel,
            Compare::Always => true,
        }
    }
}
