//! How texels are stored.

use std::sync::LazyLock;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use half::f16;

/// An uncompressed format of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    encoding: Encoding,
    /// Of each channel, from the lowest bit up; 0 for one that it lacks.
    bits: [u8; 4],
    /// Whether blue comes first.
    swapped: bool,
    bytes: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Encoding {
    Unorm,
    Snorm,
    Uint,
    Sint,
    Float,
    Srgb,
    SharedExponent,
}

static LINEAR_FROM_SRGB: LazyLock<[f32; 256]> = LazyLock::new(|| {
    let linear = |it: f64| if it <= 0.04045 { it / 12.92 } else { ((it + 0.055) / 1.055).powf(2.4) };
    std::array::from_fn(|byte| linear(byte as f64 / 255.0) as f32)
});

/// Without a branch on the class of the number, which `half` takes where it has no instruction.
#[inline]
fn from_half(bits: u32) -> f32 {
    let magnitude = (bits & 0x7FFF) << 13;
    let finite = match bits & 0x7C00 {
        0 => (bits & 0x3FF) as f32 / 16_777_216.0,
        _ => f32::from_bits(magnitude + (112 << 23)),
    };
    let number = if bits & 0x7C00 == 0x7C00 { magnitude | 0x7F80_0000 } else { finite.to_bits() };
    f32::from_bits(number | (bits & 0x8000) << 16)
}

impl Format {
    /// Four bytes, each from 0 to 1.
    pub const RGBA8_UNORM: Format = Format::even(Encoding::Unorm, 4, 8);
    /// The same, with sRGB colours.
    pub const RGBA8_SRGB: Format = Format::even(Encoding::Srgb, 4, 8);
    /// Four half floats.
    pub const RGBA16_FLOAT: Format = Format::even(Encoding::Float, 4, 16);
    /// Four floats.
    pub const RGBA32_FLOAT: Format = Format::even(Encoding::Float, 4, 32);
    /// One float, which may be a depth.
    pub const R32_FLOAT: Format = Format::even(Encoding::Float, 1, 32);

    const fn even(encoding: Encoding, channels: u8, bits: u8) -> Format {
        let all = [bits, bits * (channels > 1) as u8, bits * (channels > 2) as u8, bits * (channels > 3) as u8];
        Format { encoding, bits: all, swapped: false, bytes: channels * bits / 8 }
    }

    /// The format with this `VkFormat` number, unless it is compressed, scaled or has 64 bits a channel. Of a format
    /// with a stencil, the texels are the depths alone, as a copy gives them.
    pub fn from_vulkan_number(number: u32) -> Option<Format> {
        use Encoding::*;
        let packed = |encoding, bits, swapped| Format { encoding, bits, swapped, bytes: 4 };
        // Vulkan lists the encodings of each layout in one order.
        let of =
            |index: u32, last| [Some(Unorm), Some(Snorm), None, None, Some(Uint), Some(Sint), last][index as usize];
        Some(match number {
            9..=50 => {
                let (channels, swapped) =
                    [(1, false), (2, false), (3, false), (3, true), (4, false), (4, true)][(number as usize - 9) / 7];
                Format { swapped, ..Format::even(of((number - 9) % 7, Some(Srgb))?, channels, 8) }
            }
            58..=69 => packed(of((number - 58) % 6, None)?, [10, 10, 10, 2], number < 64),
            70..=97 => Format::even(of((number - 70) % 7, Some(Float))?, (number as u8 - 70) / 7 + 1, 16),
            98..=109 => Format { bytes: 4 * ((number as u8 - 98) / 3 + 1), ..Format::wide(number - 98) },
            122 => packed(Float, [11, 11, 10, 0], false),
            123 => packed(SharedExponent, [9, 9, 9, 0], false),
            124 | 128 => Format::even(Unorm, 1, 16),
            125 | 129 => packed(Unorm, [24, 0, 0, 0], false),
            126 | 130 => Format::R32_FLOAT,
            _ => return None,
        })
    }

    fn wide(index: u32) -> Format {
        Format::even([Encoding::Uint, Encoding::Sint, Encoding::Float][index as usize % 3], index as u8 / 3 + 1, 32)
    }

    /// The size of a texel.
    pub fn bytes(self) -> usize {
        self.bytes.into()
    }

    #[inline]
    pub(super) fn words(self) -> usize {
        self.bytes().div_ceil(4)
    }

    pub(crate) fn is_integer(self) -> bool {
        matches!(self.encoding, Encoding::Uint | Encoding::Sint)
    }

    /// Whether a depth in it lies between 0 and 1.
    pub(super) fn is_normalized(self) -> bool {
        self.encoding == Encoding::Unorm
    }

    /// A texel whose channels all hold one number; those that the format lacks are 0, and alpha 1.
    pub(super) fn filled(self, number: u8) -> [u32; 4] {
        let bits = |number: u8| if self.is_integer() { number.into() } else { f32::from(number).to_bits() };
        [0, 1, 2, 3].map(|channel| bits(if self.bits[channel] > 0 { number } else { u8::from(channel == 3) }))
    }

    /// Each channel with the word that it is in, its lowest bit there and its width.
    fn fields(self) -> impl Iterator<Item = (usize, usize, u32, u32)> {
        let mut start = 0;
        (0..4).take_while(move |&index| self.bits[index] > 0).map(move |index| {
            let (width, channel) =
                (u32::from(self.bits[index]), if self.swapped && index < 3 { 2 - index } else { index });
            start += width;
            (channel, ((start - width) / 32) as usize, (start - width) % 32, width)
        })
    }

    /// The bits of a texel as the shader sees it.
    #[inline]
    pub(super) fn decode(self, words: &[AtomicU32]) -> [u32; 4] {
        match (self.encoding, self.bits[3], words) {
            (Encoding::Unorm, 8, [word]) if !self.swapped => {
                word.load(Relaxed).to_le_bytes().map(|byte| (f32::from(byte) / 255.0).to_bits())
            }
            (Encoding::Float, 16, [low, high]) => {
                let [low, high] = [low.load(Relaxed), high.load(Relaxed)];
                [low, low >> 16, high, high >> 16].map(|half| from_half(half).to_bits())
            }
            (_, 32, [red, green, blue, alpha]) => [red, green, blue, alpha].map(|word| word.load(Relaxed)),
            _ => self.decode_fields(words),
        }
    }

    fn decode_fields(self, words: &[AtomicU32]) -> [u32; 4] {
        let mut texel = self.filled(0);
        for (channel, word, shift, width) in self.fields() {
            let (word, largest) = (words[word].load(Relaxed), u32::MAX >> (32 - width));
            let field = word >> shift & largest;
            let signed = (field << (32 - width)).cast_signed() >> (32 - width);
            texel[channel] = match self.encoding {
                Encoding::Srgb if channel < 3 => LINEAR_FROM_SRGB[field as usize].to_bits(),
                Encoding::Unorm | Encoding::Srgb => (field as f32 / largest as f32).to_bits(),
                Encoding::Snorm => (signed as f32 / (largest / 2) as f32).max(-1.0).to_bits(),
                Encoding::Sint => signed.cast_unsigned(),
                // The floats of 10 and 11 bits are halves without the sign and the last bits.
                Encoding::Float if width < 32 => from_half(field << 15u32.saturating_sub(width)).to_bits(),
                Encoding::SharedExponent => (field as f32 * f32::from_bits(((word >> 27) + 127 - 24) << 23)).to_bits(),
                Encoding::Uint | Encoding::Float => field,
            };
        }
        texel
    }

    /// No storage image has sRGB colours or a shared exponent, so those are not written.
    pub(super) fn encode(self, texel: [u32; 4], words: &[AtomicU32]) {
        let mut encoded = [0; 4];
        for (channel, word, shift, width) in self.fields() {
            let (bits, largest) = (texel[channel], u32::MAX >> (32 - width));
            let number = f32::from_bits(bits);
            let field = match self.encoding {
                Encoding::Srgb | Encoding::SharedExponent => return,
                Encoding::Unorm => (number.clamp(0.0, 1.0) * largest as f32).round_ties_even() as u32,
                Encoding::Snorm => {
                    ((number.clamp(-1.0, 1.0) * (largest / 2) as f32).round_ties_even() as i32).cast_unsigned()
                }
                Encoding::Float if width == 16 => f16::from_f32(number).to_bits().into(),
                Encoding::Float if width < 16 => u32::from(f16::from_f32(number.max(0.0)).to_bits()) >> (15 - width),
                Encoding::Uint | Encoding::Sint | Encoding::Float => bits,
            };
            encoded[word] |= (field & largest) << shift;
        }
        words.iter().zip(encoded).for_each(|(word, bits)| word.store(bits, Relaxed));
    }
}
