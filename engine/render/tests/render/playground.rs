//! A toy in a folder of its own, drawn to a small target of bytes.

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use glam::Vec4;
use tempfile::TempDir;
use vulkiln_device::{Device, Format, Texture, TextureDescription, TextureUsage};
use vulkiln_live::{Event, HotReload, Pipelines, UserProgram};
use vulkiln_render::{Toy, ToyInputs};
use vulkiln_testing::{Needs, gpu_test};

pub const IMAGE: &str = "image.frag";
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];
pub const WHITE: [u8; 3] = [255; 3];

/// A toy whose colour is `color`, at the pixel `p`, after the lines of `before`.
pub fn toy(before: &str, color: &str) -> String {
    format!("{before}\nvoid mainImage(out vec4 c, in vec2 p) {{ c = vec4({color}); }}\n")
}

pub struct Playground<'a> {
    pub device: &'a mut Device,
    pub pipelines: Pipelines,
    pub toy: Toy,
    pub inputs: ToyInputs,
    pub events: Vec<Event>,
    target: Texture,
    size: [u32; 2],
    folder: TempDir,
}

pub fn playground(test: impl FnOnce(Playground)) {
    gpu_test(Needs::new(), |device| test(Playground::new(device, HotReload::On)));
}

fn target(device: &mut Device, [width, height]: [u32; 2]) -> Texture {
    let description = TextureDescription::new("picture", Format::Rgba8Unorm, width, height);
    device.create_texture(&description.usage(TextureUsage::TARGET)).unwrap()
}

impl<'a> Playground<'a> {
    /// The target is 8 by 4.
    pub fn new(device: &'a mut Device, hot_reload: HotReload) -> Self {
        let (folder, size) = (tempfile::Builder::new().prefix("tóys and spaces").tempdir().unwrap(), [8, 4]);
        let (pipelines, toy) = (Pipelines::new(device, hot_reload), Toy::new(folder.path().join(IMAGE)));
        let (target, inputs) = (target(device, size), ToyInputs::default());
        Self { device, pipelines, toy, inputs, events: Vec::new(), target, size, folder }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path("draft"), content).unwrap();
        fs::rename(self.path("draft"), self.path(name)).unwrap();
    }

    /// Writes a PNG, from the colour at each column and row from the top.
    pub fn paint(&self, name: &str, [width, height]: [u32; 2], color: impl Fn(u32, u32) -> [u8; 3]) {
        image::RgbImage::from_fn(width, height, |x, y| color(x, y).into()).save(self.path(name)).unwrap();
    }

    pub fn program(&mut self) -> UserProgram {
        self.pipelines.program(self.path(IMAGE))
    }

    pub fn resize(&mut self, size: [u32; 2]) {
        let new = target(self.device, size);
        self.device.destroy_texture(std::mem::replace(&mut self.target, new));
        self.size = size;
    }

    /// Writes the image's file, and draws until the toy is whole.
    pub fn start(&mut self, text: &str) {
        self.write(IMAGE, text);
        self.settle();
    }

    pub fn settle(&mut self) {
        self.draw();
        while !self.toy.is_ready() || !self.pipelines.is_idle() {
            self.pipelines.wait().unwrap_or_else(|error| panic!("{error}"));
            self.draw();
        }
    }

    pub fn draw(&mut self) {
        self.pipelines.update();
        self.toy.draw(self.device, &mut self.pipelines, &self.inputs, self.target).unwrap();
        self.device.submit().unwrap();
        self.events.extend(self.pipelines.take_events());
    }

    pub fn step(&mut self, frames: u32) {
        for _ in 0..frames {
            self.inputs.frame += 1;
            self.draw();
        }
    }

    /// Draws the same frame again and again.
    #[track_caller]
    pub fn draw_until(&mut self, mut done: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !done(self) {
            assert!(Instant::now() < deadline, "it never happened: {:?}", self.events);
            std::thread::sleep(Duration::from_millis(1));
            self.draw();
        }
    }

    /// Saves a file, and draws until that is confirmed or refused. Says whether it was confirmed.
    pub fn save(&mut self, name: &str, text: &str) -> bool {
        self.events.clear();
        self.write(name, text);
        let has = |events: &[Event], good| {
            events.iter().any(|it| matches!((it, good), (Event::Reloaded { .. }, true) | (Event::Failed(_), false)))
        };
        self.draw_until(|play| has(&play.events, true) || has(&play.events, false));
        self.settle();
        has(&self.events, true)
    }

    /// Row by row from the top.
    pub fn picture(&mut self) -> Vec<[u8; 4]> {
        self.device.read_texture(self.target).unwrap().as_chunks().0.to_vec()
    }

    /// Counted from the top left.
    pub fn pixel(&mut self, x: u32, y: u32) -> [u8; 3] {
        let [red, green, blue, alpha] = self.picture()[(y * self.size[0] + x) as usize];
        assert_eq!(alpha, 255);
        [red, green, blue]
    }

    /// A buffer's texels, row by row from the bottom.
    pub fn buffer(&mut self, name: &str) -> Vec<Vec4> {
        let (_, texture) = self.toy.buffers().find(|(path, _)| path.ends_with(name)).unwrap();
        bytemuck::pod_collect_to_vec(&self.device.read_texture(texture).unwrap())
    }
}
