//! Decoded pictures.

use std::fmt;
use std::io::Cursor;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader};

use crate::LoadError;
use crate::error::{Fault, guarded, read_file};

/// An 8-bit RGBA picture with straight alpha. The slot that uses it decides whether it is sRGB.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    width: u32,
    height: u32,
    pixels: Vec<u8>,
}

impl Image {
    /// The greatest width or height of a picture in a file.
    pub const MAX_SIZE: u32 = 16_384;

    /// A picture of at least one pixel, from the colour at each column and row. Row 0 is the top.
    pub fn from_fn(width: u32, height: u32, mut color: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let (width, height) = (width.max(1), height.max(1));
        let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        Self { width, height, pixels: places.flat_map(|(x, y)| color(x, y)).collect() }
    }

    /// A picture that lives on the GPU alone: a camera, or a game's own pass, draws it, and materials and sprites show
    /// it. It is black until then, and has no [pixels](Image::pixels) here.
    pub fn rendered(width: u32, height: u32) -> Self {
        Self { width: width.clamp(1, Self::MAX_SIZE), height: height.clamp(1, Self::MAX_SIZE), pixels: Vec::new() }
    }

    /// Whether it was made by [`Image::rendered`].
    pub fn is_rendered(&self) -> bool {
        self.pixels.is_empty()
    }

    /// Reads a PNG, JPEG, WebP or KTX2 (Basis Universal) file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        let image = read_file(path)
            .map_err(|error| error.to_string())
            .and_then(|bytes| Self::decode(&bytes, &Allowance::new()));
        image.map_err(|cause| Fault::whole_file(cause).in_file(path))
    }

    /// The width and height in pixels.
    pub fn size(&self) -> [u32; 2] {
        [self.width, self.height]
    }

    /// The pixels, row by row, four bytes each.
    pub fn pixels(&self) -> &[u8] {
        &self.pixels
    }

    /// The content decides the format: files are often mislabelled.
    pub(crate) fn decode(bytes: &[u8], allowance: &Allowance) -> Result<Self, String> {
        if bytes.starts_with(b"\xABKTX 20") {
            return guarded(|| Self::decode_ktx2(bytes, allowance));
        }
        let picture = decode(bytes, None, allowance)?.into_rgba8();
        Ok(Self { width: picture.width(), height: picture.height(), pixels: picture.into_raw() })
    }

    #[cfg(feature = "ktx2")]
    fn decode_ktx2(bytes: &[u8], allowance: &Allowance) -> Result<Self, String> {
        let describe = |error| format!("not a Basis Universal KTX2 picture that can be read ({error:?})");
        let transcoder = basisu::Transcoder::new(bytes).map_err(describe)?;
        let (width, height) = transcoder.base_dimensions();
        allowance.admit(width, height, bytes.len())?;
        let pixels =
            transcoder.transcode(0, basisu::TargetFormat::Rgba32, basisu::DecodeFlags::NONE).map_err(describe)?;
        if pixels.len() != width as usize * height as usize * 4 {
            return Err("the picture's data does not match its size".into());
        }
        Ok(Self { width, height, pixels })
    }

    #[cfg(not(feature = "ktx2"))]
    fn decode_ktx2(_: &[u8], _: &Allowance) -> Result<Self, String> {
        Err("KTX2 pictures need the `ktx2` feature".into())
    }

    /// A magenta check, which nobody takes for the real texture.
    pub(crate) fn stand_in() -> Self {
        Self::from_fn(64, 64, |x, y| if (x / 8 + y / 8) % 2 == 0 { [255, 0, 255, 255] } else { [24, 24, 24, 255] })
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Image({}x{})", self.width, self.height)
    }
}

pub(crate) fn decode(bytes: &[u8], format: Option<ImageFormat>, allowance: &Allowance) -> Result<DynamicImage, String> {
    let format = format.or(image::guess_format(bytes).ok()).ok_or("not a PNG, JPEG, WebP or KTX2 picture")?;
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format);
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(2 << 30);
    reader.limits(limits);
    guarded(|| {
        let decoder = reader.into_decoder().map_err(|error| error.to_string())?;
        let (width, height) = decoder.dimensions();
        allowance.admit(width, height, bytes.len())?;
        DynamicImage::from_decoder(decoder).map_err(|error| error.to_string())
    })
}

/// The pixels that the pictures of one load may still decode to, beyond what their own bytes pay for.
pub(crate) struct Allowance(AtomicU64);

impl Allowance {
    /// Well above photographs and painted textures, and below pictures of one colour.
    const PIXELS_PER_BYTE: u64 = 64;

    pub(crate) fn new() -> Self {
        Self(AtomicU64::new(u64::from(Image::MAX_SIZE).pow(2)))
    }

    /// Checks the size that a picture claims, before its pixels are allocated.
    fn admit(&self, width: u32, height: u32, bytes: usize) -> Result<(), String> {
        /// Above what any of the formats reaches on a picture of one colour.
        const MOST_PIXELS_PER_BYTE: u64 = 1 << 14;
        const ALWAYS_BELIEVED: u64 = 4096 * 4096;

        if width.min(height) == 0 || width.max(height) > Image::MAX_SIZE {
            return Err(format!("the picture is {width}x{height}; each side must be 1 to {} pixels", Image::MAX_SIZE));
        }
        let pixels = u64::from(width) * u64::from(height);
        if pixels > ALWAYS_BELIEVED.max(bytes as u64 * MOST_PIXELS_PER_BYTE) {
            return Err(format!("{bytes} bytes cannot hold the {width}x{height} pixels that the picture claims"));
        }
        let unpaid = pixels.saturating_sub(bytes as u64 * Self::PIXELS_PER_BYTE);
        match self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(unpaid)) {
            Ok(_) => Ok(()),
            Err(_) => Err(format!("its {width}x{height} pixels take the model's pictures past the limit on memory")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_tiny_files_cannot_claim_unbounded_memory() {
        let allowance = Allowance::new();
        assert_eq!((0..100).filter(|_| allowance.admit(4096, 4096, 100).is_ok()).count(), 16);
        assert_eq!(allowance.admit(4096, 4096, 1 << 20), Ok(()));
    }
}
