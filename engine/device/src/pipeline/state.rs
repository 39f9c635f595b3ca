//! The fixed-function state of a graphics pipeline.

/// How vertices form primitives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Topology {
    Points,
    Lines,
    LineStrip,
    Triangles,
    TriangleStrip,
    TriangleFan,
    LinesWithAdjacency,
    TrianglesWithAdjacency,
    /// Patches of this many control points, for tessellation.
    Patches(u32),
}

/// Which faces are not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Cull {
    None,
    Front,
    Back,
}

/// The order of a front face's corners, as seen in the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum FrontFace {
    CounterClockwise,
    Clockwise,
}

/// A test of a new value against a stored one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// An offset added to each fragment's depth.
#[derive(Clone, Copy, Debug, Default)]
pub struct DepthBias {
    /// In units of the smallest step that the depth format resolves.
    pub constant: f32,
    /// In units of the triangle's depth slope.
    pub slope: f32,
    /// The largest offset, or 0 for no bound. Ignored where the GPU cannot bound it.
    pub clamp: f32,
}

impl DepthBias {
    fn bits(&self) -> [u32; 3] {
        [self.constant, self.slope, self.clamp].map(f32::to_bits)
    }
}

impl PartialEq for DepthBias {
    fn eq(&self, other: &Self) -> bool {
        self.bits() == other.bits()
    }
}

impl Eq for DepthBias {}

impl std::hash::Hash for DepthBias {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.bits().hash(state);
    }
}

/// The stencil test of front or back faces. The reference value is set in the pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Stencil {
    /// The test: `reference OP stored`.
    pub compare: Compare,
    /// What happens where the stencil test fails.
    pub fail: StencilOperation,
    /// What happens where only the depth test fails.
    pub depth_fail: StencilOperation,
    /// What happens where both pass.
    pub pass: StencilOperation,
}

/// A change to a stored stencil value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum StencilOperation {
    Keep,
    Zero,
    Replace,
    IncrementAndClamp,
    DecrementAndClamp,
    Invert,
    IncrementAndWrap,
    DecrementAndWrap,
}

/// What a colour is multiplied by in blending. The source is the shader's output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum BlendFactor {
    Zero,
    One,
    Source,
    OneMinusSource,
    Destination,
    OneMinusDestination,
    SourceAlpha,
    OneMinusSourceAlpha,
    DestinationAlpha,
    OneMinusDestinationAlpha,
    /// The pass's blend constant.
    Constant,
    OneMinusConstant,
}

/// How the weighted source and destination are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum BlendOperation {
    Add,
    Subtract,
    ReverseSubtract,
    Min,
    Max,
}

bitflags::bitflags! {
    /// The channels of a colour target that are written.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct ColorMask: u8 {
        /// Red.
        const R = 1;
        /// Green.
        const G = 2;
        /// Blue.
        const B = 4;
        /// Alpha.
        const A = 8;
    }
}

/// How a fragment shader's output is combined with what the target holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use]
pub struct Blend {
    /// The factors of the source's and of the destination's colour.
    pub color: [BlendFactor; 2],
    /// The factors of the source's and of the destination's alpha.
    pub alpha: [BlendFactor; 2],
    /// How the two are combined.
    pub operation: BlendOperation,
    /// The channels that are written.
    pub mask: ColorMask,
}

impl Blend {
    /// No blending.
    pub const REPLACE: Self = Self::new(BlendFactor::One, BlendFactor::Zero);
    /// The source is added.
    pub const ADD: Self = Self::new(BlendFactor::One, BlendFactor::One);
    /// A source whose colour is already multiplied by its alpha goes over the destination.
    pub const PREMULTIPLIED: Self = Self::new(BlendFactor::One, BlendFactor::OneMinusSourceAlpha);
    /// A source with straight alpha goes over the destination.
    pub const ALPHA: Self = Self::new(BlendFactor::SourceAlpha, BlendFactor::OneMinusSourceAlpha)
        .alpha(BlendFactor::One, BlendFactor::OneMinusSourceAlpha);

    /// Adds source and destination with these factors, in colour and alpha alike.
    pub const fn new(source: BlendFactor, destination: BlendFactor) -> Self {
        let factors = [source, destination];
        Self { color: factors, alpha: factors, operation: BlendOperation::Add, mask: ColorMask::all() }
    }

    /// Gives alpha factors of its own.
    pub const fn alpha(self, source: BlendFactor, destination: BlendFactor) -> Self {
        Self { alpha: [source, destination], ..self }
    }

    /// Sets how source and destination are combined.
    pub const fn operation(self, operation: BlendOperation) -> Self {
        Self { operation, ..self }
    }

    /// Writes only these channels.
    pub const fn mask(self, mask: ColorMask) -> Self {
        Self { mask, ..self }
    }

    /// Whether it does more than replace the destination.
    pub fn is_enabled(&self) -> bool {
        self.mask(ColorMask::all()) != Self::REPLACE
    }
}

impl Stencil {
    pub(crate) fn writes(&self) -> bool {
        [self.fail, self.depth_fail, self.pass] != [StencilOperation::Keep; 3]
    }
}
