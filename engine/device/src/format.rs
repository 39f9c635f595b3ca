//! Formats of texels and vertex attributes.

use vulkiln_shader::reflect::Scalar;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Float,
    Srgb,
    Uint,
    Sint,
    Depth,
    DepthStencil,
}

struct Row {
    number: u32,
    block_bytes: u32,
    block_side: u32,
    class: Class,
    qualifier: &'static str,
}

macro_rules! formats {
    ($($name:ident $number:literal $bytes:literal $side:literal $class:ident $qualifier:literal,)*) => {
        /// The format of a texel or of a vertex attribute.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "the names say it all")]
        pub enum Format { $($name),* }

        impl Format {
            /// Every format.
            pub const ALL: &[Format] = &[$(Format::$name),*];
        }

        const ROWS: &[Row] = &[$(Row {
            number: $number, block_bytes: $bytes, block_side: $side, class: Class::$class, qualifier: $qualifier
        }),*];
    };
}

// Name, Vulkan's number, bytes and side of a block, class, GLSL's image format qualifier.
formats! {
    R8Unorm 9 1 1 Float "r8",
    R8Snorm 10 1 1 Float "r8_snorm",
    R8Uint 13 1 1 Uint "r8ui",
    R8Sint 14 1 1 Sint "r8i",
    Rg8Unorm 16 2 1 Float "rg8",
    Rg8Snorm 17 2 1 Float "rg8_snorm",
    Rg8Uint 20 2 1 Uint "rg8ui",
    Rg8Sint 21 2 1 Sint "rg8i",
    Rgba8Unorm 37 4 1 Float "rgba8",
    Rgba8Snorm 38 4 1 Float "rgba8_snorm",
    Rgba8Uint 41 4 1 Uint "rgba8ui",
    Rgba8Sint 42 4 1 Sint "rgba8i",
    Rgba8Srgb 43 4 1 Srgb "",
    Bgra8Unorm 44 4 1 Float "",
    Bgra8Srgb 50 4 1 Srgb "",
    Bgr10A2Unorm 58 4 1 Float "",
    Rgb10A2Unorm 64 4 1 Float "rgb10_a2",
    R16Unorm 70 2 1 Float "r16",
    R16Snorm 71 2 1 Float "r16_snorm",
    R16Uint 74 2 1 Uint "r16ui",
    R16Sint 75 2 1 Sint "r16i",
    R16Float 76 2 1 Float "r16f",
    Rg16Unorm 77 4 1 Float "rg16",
    Rg16Snorm 78 4 1 Float "rg16_snorm",
    Rg16Uint 81 4 1 Uint "rg16ui",
    Rg16Sint 82 4 1 Sint "rg16i",
    Rg16Float 83 4 1 Float "rg16f",
    Rgba16Unorm 91 8 1 Float "rgba16",
    Rgba16Snorm 92 8 1 Float "rgba16_snorm",
    Rgba16Uint 95 8 1 Uint "rgba16ui",
    Rgba16Sint 96 8 1 Sint "rgba16i",
    Rgba16Float 97 8 1 Float "rgba16f",
    R32Uint 98 4 1 Uint "r32ui",
    R32Sint 99 4 1 Sint "r32i",
    R32Float 100 4 1 Float "r32f",
    Rg32Uint 101 8 1 Uint "rg32ui",
    Rg32Sint 102 8 1 Sint "rg32i",
    Rg32Float 103 8 1 Float "rg32f",
    Rgb32Uint 104 12 1 Uint "",
    Rgb32Sint 105 12 1 Sint "",
    Rgb32Float 106 12 1 Float "",
    Rgba32Uint 107 16 1 Uint "rgba32ui",
    Rgba32Sint 108 16 1 Sint "rgba32i",
    Rgba32Float 109 16 1 Float "rgba32f",
    Rg11B10Float 122 4 1 Float "r11f_g11f_b10f",
    Rgb9E5Float 123 4 1 Float "",
    Depth16Unorm 124 2 1 Depth "",
    Depth32Float 126 4 1 Depth "",
    Depth24UnormStencil8 129 4 1 DepthStencil "",
    Depth32FloatStencil8 130 4 1 DepthStencil "",
    Bc1Unorm 133 8 4 Float "",
    Bc1Srgb 134 8 4 Srgb "",
    Bc2Unorm 135 16 4 Float "",
    Bc2Srgb 136 16 4 Srgb "",
    Bc3Unorm 137 16 4 Float "",
    Bc3Srgb 138 16 4 Srgb "",
    Bc4Unorm 139 8 4 Float "",
    Bc4Snorm 140 8 4 Float "",
    Bc5Unorm 141 16 4 Float "",
    Bc5Snorm 142 16 4 Float "",
    Bc6hUfloat 143 16 4 Float "",
    Bc6hFloat 144 16 4 Float "",
    Bc7Unorm 145 16 4 Float "",
    Bc7Srgb 146 16 4 Srgb "",
    Etc2Rgb8Unorm 147 8 4 Float "",
    Etc2Rgb8Srgb 148 8 4 Srgb "",
    Etc2Rgba8Unorm 151 16 4 Float "",
    Etc2Rgba8Srgb 152 16 4 Srgb "",
    Astc4x4Unorm 157 16 4 Float "",
    Astc4x4Srgb 158 16 4 Srgb "",
}

impl Format {
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// The format's number in Vulkan, which KTX2 files use too.
    pub fn vulkan_number(self) -> u32 {
        self.row().number
    }

    /// The format with this number in Vulkan.
    pub fn from_vulkan_number(number: u32) -> Option<Format> {
        Format::ALL.iter().copied().find(|format| format.vulkan_number() == number)
    }

    /// The bytes in a texel, or in a block of a compressed format. Stencil is not counted.
    pub fn block_bytes(self) -> u32 {
        self.row().block_bytes
    }

    /// The width and height of a block in texels: 1 unless the format is compressed.
    pub fn block_side(self) -> u32 {
        self.row().block_side
    }

    /// The bytes in a tightly packed image of this size.
    pub fn image_bytes(self, [width, height, depth]: [u32; 3]) -> u64 {
        let blocks = |texels: u32| u64::from(texels.div_ceil(self.block_side()));
        (blocks(width) * blocks(height)).saturating_mul(u64::from(depth) * u64::from(self.block_bytes()))
    }

    /// Whether the GPU encodes on writing and decodes on reading, so that shaders see linear values.
    pub fn is_srgb(self) -> bool {
        self.row().class == Class::Srgb
    }

    /// The UNORM twin of an sRGB format; any other format itself.
    pub fn linear(self) -> Format {
        match self {
            Format::Rgba8Srgb => Format::Rgba8Unorm,
            // The table lists each of the others right after its twin.
            _ if self.is_srgb() => Format::ALL[self as usize - 1],
            _ => self,
        }
    }

    /// Whether it holds depth.
    pub fn has_depth(self) -> bool {
        matches!(self.row().class, Class::Depth | Class::DepthStencil)
    }

    /// Whether it holds stencil.
    pub fn has_stencil(self) -> bool {
        self.row().class == Class::DepthStencil
    }

    /// The type that shaders see: `F32`, `U32` or `I32`.
    pub fn scalar(self) -> Scalar {
        match self.row().class {
            Class::Uint => Scalar::U32,
            Class::Sint => Scalar::I32,
            _ => Scalar::F32,
        }
    }

    /// Whether a shader can read or write it as `scalar`: widths may differ, but not float, signed and unsigned.
    pub(crate) fn suits(self, scalar: Scalar) -> bool {
        self.scalar()
            == match scalar {
                Scalar::F16 => Scalar::F32,
                Scalar::I8 | Scalar::I16 => Scalar::I32,
                Scalar::U8 | Scalar::U16 => Scalar::U32,
                other => other,
            }
    }

    /// The format that a GLSL image format qualifier, such as `rgba16f`, names.
    pub fn from_qualifier(qualifier: &str) -> Option<Format> {
        Format::ALL.iter().copied().find(|format| !qualifier.is_empty() && format.row().qualifier == qualifier)
    }
}
