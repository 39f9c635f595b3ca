//! Pictures and numbered sequences of what a window shows.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, SyncSender};
use std::thread::{self, JoinHandle};

use vulkiln_device::{Device, Filter, Format, Texture, TextureDescription, TextureUsage};

use crate::{Error, Picture, Result};

/// Frames that may wait to be encoded before drawing waits for them.
const BACKLOG: usize = 2;

/// A picture or a sequence under way. Frames are encoded and written on a thread of its own.
pub(crate) struct Capture {
    /// A picture's file, or a sequence's folder.
    pub path: PathBuf,
    pub taken: u32,
    pub wanted: u32,
    /// The time between the frames of a sequence.
    interval: Option<f32>,
    step_due: bool,
    pictures: Option<SyncSender<(Picture, PathBuf)>>,
    writer: JoinHandle<Result>,
}

impl Capture {
    /// The next frame, as `NAME-1.png` or the first such name that is free.
    pub fn picture(name: &str) -> Self {
        Self::new(free_path(name, ".png"), 1, None)
    }

    /// The next frames, as `0000.png` and so on in a new folder.
    pub fn sequence(name: &str, frames: u32, rate: u32) -> Result<Self> {
        let folder = free_path(&format!("{name}-frames"), "");
        std::fs::create_dir(&folder)
            .map_err(|cause| Error::new(format!("cannot create {}: {cause}", folder.display())))?;
        Ok(Self::new(folder, frames, Some(1.0 / rate as f32)))
    }

    fn new(path: PathBuf, wanted: u32, interval: Option<f32>) -> Self {
        let (sender, pictures) = mpsc::sync_channel::<(Picture, PathBuf)>(BACKLOG);
        let writer = thread::spawn(move || pictures.into_iter().try_for_each(|(picture, path)| picture.save(path)));
        Self { path, taken: 0, wanted, interval, step_due: false, pictures: Some(sender), writer }
    }

    pub fn wants_frame(&self) -> bool {
        self.pictures.is_some()
    }

    /// How far a sequence moves the clock in this update: one interval for each frame taken, however long that took.
    pub fn step(&mut self) -> Option<f32> {
        let interval = self.interval.filter(|_| self.wants_frame())?;
        Some(if std::mem::take(&mut self.step_due) { interval } else { 0.0 })
    }

    pub fn take(&mut self, device: &mut Device, frame: Texture) -> Result {
        let Some(pictures) = &self.pictures else { return Ok(()) };
        let file = match self.interval {
            Some(_) => self.path.join(format!("{:04}.png", self.taken)),
            None => self.path.clone(),
        };
        let writer_failed = pictures.send((read(device, frame)?, file)).is_err();
        (self.taken, self.step_due) = (self.taken + 1, true);
        if writer_failed || self.taken >= self.wanted {
            self.stop();
        }
        Ok(())
    }

    pub fn stop(&mut self) {
        self.pictures = None;
    }

    pub fn is_written(&self) -> bool {
        self.writer.is_finished()
    }

    /// Waits until all is written, and says what that was.
    pub fn finish(mut self) -> Result<String> {
        self.stop();
        self.writer.join().map_err(|_| Error::new("writing a picture crashed, which is a bug in Vulkiln"))??;
        Ok(match self.interval {
            Some(_) => format!("saved {} frames in {}", self.taken, self.path.display()),
            None => format!("saved {}", self.path.display()),
        })
    }
}

/// A window's pixels come in several orders and depths, which the GPU's copy evens out.
fn read(device: &mut Device, frame: Texture) -> Result<Picture> {
    let info = device.texture_info(frame)?;
    let description = TextureDescription::new("capture", Format::Rgba8Unorm, info.width, info.height);
    let copy = device.create_texture(&description.usage(TextureUsage::TARGET))?;
    let bytes = device.blit(frame, copy, Filter::Nearest).and_then(|()| device.read_texture(copy));
    device.destroy_texture(copy);
    Ok(Picture { size: [info.width, info.height], bytes: bytes? })
}

fn free_path(name: &str, ending: &str) -> PathBuf {
    let is_free = |path: &String| Path::new(path).symlink_metadata().is_err();
    (1u64..).map(|number| format!("{name}-{number}{ending}")).find(is_free).unwrap_or_default().into()
}
