//! Textures that follow their files.

mod loader;
mod pixels;

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use vulkiln_device::{
    Device, Error, Format, Resource, Result, Sampler, SamplerDescription, Texture, TextureDescription, Wrap,
};
use vulkiln_shader::program::TextureParameter;
use vulkiln_shader::reflect::Dimension;

use loader::Loader;
pub use pixels::{PictureDecoder, PictureFile, Pixels, Texels};

use crate::builds::Waker;
use crate::folder::AssetFolder;

/// How long a reload's error is held back. Paint programs take their time over a file.
const HOLD_ERRORS: Duration = Duration::from_millis(400);

/// A texture with mips that follows its file. It is freed when its last clone is dropped.
#[derive(Clone, Debug)]
pub struct LivePicture(Arc<Picture>);

#[derive(Debug)]
struct Picture {
    file: PictureFile,
    /// With the count of uploads so far.
    texture: Mutex<(Option<Texture>, u64)>,
}

impl LivePicture {
    /// The texture for this frame: `None` until the first load has ended, and never after. A file that cannot be read
    /// leaves the last good picture, or else a magenta check.
    pub fn texture(&self) -> Option<Texture> {
        self.0.texture.lock().0
    }

    pub(crate) fn version(&self) -> u64 {
        self.0.texture.lock().1
    }

    fn upload(&self, device: &mut Device, texels: Texels) -> Result<()> {
        let (file, Texels { size: [width, height], rgba, srgb, cube }) = (&self.0.file, texels);
        let name = file.path.file_name().unwrap_or_default().to_string_lossy();
        let format = if srgb { Format::Rgba8Srgb } else { Format::Rgba8Unorm };
        let description = match cube {
            true => TextureDescription::cube(&name, format, width),
            false => TextureDescription::new(&name, format, width, height),
        };
        let new = device.create_texture_with(&description.all_mips(), &rgba)?;
        let (texture, version) = &mut *self.0.texture.lock();
        texture.replace(new).into_iter().for_each(|old| device.destroy_texture(old));
        *version += 1;
        Ok(())
    }
}

pub(crate) struct Pictures {
    all: Vec<LivePicture>,
    pub decoder: PictureDecoder,
    pub folder: AssetFolder,
    /// Started with the first picture.
    loader: Option<Loader>,
    longest_side: u32,
    watch: bool,
    waker: Arc<Waker>,
    blanks: Option<Blanks>,
    /// Whether a wait has come before this upload, which then holds back no error.
    waited: bool,
    pub warnings: Vec<String>,
}

/// What samplers with no picture read, and the samplers of all.
struct Blanks {
    flat: Texture,
    cube: Texture,
    volume: Texture,
    /// By `nearest`, then by `clamp`.
    samplers: [[Sampler; 2]; 2],
}

impl Pictures {
    pub fn new(device: &Device, watch: bool, waker: Arc<Waker>) -> Self {
        Self {
            all: Vec::new(),
            decoder: |path, _| Err(format!("{}: no decoder of pictures has been set", path.display())),
            folder: AssetFolder::default(),
            loader: None,
            longest_side: device.capabilities().limits.texture_size,
            watch,
            waker,
            blanks: None,
            waited: false,
            warnings: Vec::new(),
        }
    }

    pub fn request(&mut self, mut file: PictureFile) -> LivePicture {
        file.path = self.folder.resolve(&file.path);
        if let Some(known) = self.all.iter().find(|known| known.0.file == file) {
            return known.clone();
        }
        let start = || Loader::new(self.decoder, self.longest_side, self.watch, Arc::clone(&self.waker));
        self.loader.get_or_insert_with(start).add(&file);
        let picture = LivePicture(Arc::new(Picture { file, texture: Mutex::default() }));
        self.all.push(picture.clone());
        picture
    }

    /// Forgets the textures, which were a lost device's.
    pub fn load_again(&mut self) {
        self.blanks = None;
        for picture in &self.all {
            picture.0.texture.lock().0 = None;
            self.loader.iter().for_each(|loader| loader.add(&picture.0.file));
        }
    }

    /// Uploads what has loaded, and frees what nothing holds.
    pub fn upload(&mut self, device: &mut Device) -> Result<()> {
        let Some(loader) = &self.loader else { return Ok(()) };
        for dropped in self.all.extract_if(.., |picture| Arc::strong_count(&picture.0) == 1) {
            loader.remove(&dropped.0.file);
            dropped.texture().into_iter().for_each(|texture| device.destroy_texture(texture));
        }
        let holds_errors = !std::mem::take(&mut self.waited);
        for picture in &self.all {
            let (file, shown) = (&picture.0.file, picture.texture());
            let errors_before = shown.filter(|_| holds_errors).and_then(|_| Instant::now().checked_sub(HOLD_ERRORS));
            let fault = match loader.take(file, errors_before).map(|it| it.map(|it| picture.upload(device, it))) {
                None | Some(Ok(Ok(()))) => continue,
                Some(Ok(Err(error @ (Error::Unsupported(_) | Error::OutOfDeviceMemory)))) => {
                    format!("{}: {error}", file.path.display())
                }
                Some(Ok(Err(error))) => {
                    loader.add(file);
                    return Err(error);
                }
                Some(Err(fault)) => fault,
            };
            self.warnings.push(fault);
            if shown.is_none() {
                picture.upload(device, file.stand_in())?;
            }
        }
        Ok(())
    }

    /// Makes what [`Self::resource`] needs.
    pub fn prepare_blanks(&mut self, device: &mut Device) -> Result<()> {
        if self.blanks.is_none() {
            let mut samplers = |filter: SamplerDescription| -> Result<_> {
                Ok([device.sampler(&filter)?, device.sampler(&filter.wrap(Wrap::Clamp))?])
            };
            let samplers = [samplers(SamplerDescription::LINEAR)?, samplers(SamplerDescription::NEAREST)?];
            let (name, format, white) = ("white", Format::Rgba8Unorm, [255; 4]);
            self.blanks = Some(Blanks {
                flat: device.create_texture_with(&TextureDescription::new(name, format, 1, 1), &white)?,
                cube: device.create_texture_with(&TextureDescription::cube(name, format, 1), &white.repeat(6))?,
                volume: device.create_texture_with(&TextureDescription::volume(name, format, [1; 3]), &white)?,
                samplers,
            });
        }
        Ok(())
    }

    /// What to bind for a sampler. With no texture it reads white.
    pub fn resource(&self, sampler: &TextureParameter, texture: Option<Texture>) -> Option<Resource> {
        let blanks = self.blanks.as_ref()?;
        let blank = match sampler.image.dimension {
            Dimension::Cube => blanks.cube,
            Dimension::D3 => blanks.volume,
            _ => blanks.flat,
        };
        Some(
            texture.unwrap_or(blank).sampled(blanks.samplers[usize::from(sampler.nearest)][usize::from(sampler.clamp)]),
        )
    }

    /// Whether every load has ended and been uploaded.
    pub fn is_idle(&self) -> bool {
        self.loader.as_ref().is_none_or(Loader::is_idle)
    }

    /// Waits until only uploads remain.
    pub fn wait(&mut self) {
        self.waited = true;
        self.loader.iter().for_each(Loader::wait);
    }
}
