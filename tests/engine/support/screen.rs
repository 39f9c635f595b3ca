//! Looking at what a display shows.

use std::path::Path;
use std::process::Command;

use image::{ImageBuffer, Pixel, RgbImage};

use super::eventually;
use super::process::Running;

pub type Color = [u8; 3];

pub const RED: Color = [204, 51, 0];
pub const GREEN: Color = [0, 204, 51];
pub const BLUE: Color = [51, 0, 204];
/// The backgrounds of the error panel and of the confirmation. Meeting them exactly shows that egui is encoded once.
pub const ERROR_PANEL: Color = [48, 16, 20];
pub const CONFIRMATION: Color = [14, 62, 34];
/// The inspector's background, the filled part of its sliders, and "Save as defaults" while there is something to save.
pub const PANEL: Color = [24, 25, 29];
pub const ACCENT: Color = [196, 96, 40];
pub const PRIMARY_BUTTON: Color = [44, 98, 168];

pub trait Screen {
    /// Makes a program open its window here.
    fn connect<'a>(&self, command: &'a mut Command) -> &'a mut Command;

    fn shot(&self) -> RgbImage;

    fn start(&self, command: &mut Command) -> Running {
        Running::start(self.connect(command))
    }

    /// Waits until the screen shows `what`. If it never does, the last shot is kept to be looked at.
    #[track_caller]
    fn expect(&self, program: &mut Running, what: &str, shows: impl Fn(&RgbImage) -> bool) -> RgbImage {
        let mut kept = KeepOnPanic(None);
        let shot = eventually(|| {
            program.assert_alive();
            let shot = kept.0.insert(self.shot());
            shows(shot).then(|| shot.clone()).ok_or_else(|| format!("the screen lacks {what}\n{}", program.errors()))
        });
        drop(kept);
        shot
    }
}

struct KeepOnPanic(Option<RgbImage>);

impl Drop for KeepOnPanic {
    fn drop(&mut self) {
        if let Some(shot) = self.0.as_ref().filter(|_| std::thread::panicking()) {
            let name = std::thread::current().name().unwrap_or("screen").replace("::", "-");
            let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name + ".png");
            if shot.save(&path).is_ok() {
                eprintln!("the screen is in {}", path.display());
            }
        }
    }
}

pub fn near(pixel: &[u8], color: Color) -> bool {
    pixel.iter().zip(color).all(|(a, b)| a.abs_diff(b) <= 1)
}

pub fn count(shot: &RgbImage, color: Color) -> usize {
    shot.pixels().filter(|pixel| near(&pixel.0, color)).count()
}

/// The width and height of the box around all pixels of a colour.
pub fn extent(shot: &RgbImage, color: Color) -> [u32; 2] {
    let [left, top, right, bottom] = edges(shot, color);
    [right.saturating_sub(left), bottom.saturating_sub(top)]
}

/// The left, top, right and bottom edges of the pixels of a colour.
pub fn edges<P: Pixel<Subpixel = u8>>(picture: &ImageBuffer<P, Vec<u8>>, color: Color) -> [u32; 4] {
    let places = picture.enumerate_pixels().filter(|(_, _, pixel)| near(pixel.channels(), color));
    places.fold([u32::MAX, u32::MAX, 0, 0], |[left, top, right, bottom], (x, y, _)| {
        [left.min(x), top.min(y), right.max(x + 1), bottom.max(y + 1)]
    })
}

/// How many pixels have far more of one channel than of the others.
pub fn tinted(shot: &RgbImage, channel: usize) -> usize {
    shot.pixels().filter(|pixel| (1..3).all(|by| pixel[channel] > pixel[(channel + by) % 3].saturating_add(60))).count()
}
