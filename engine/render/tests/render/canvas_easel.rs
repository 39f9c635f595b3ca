//! A canvas of 64 by 64 pixels over black, and its picture.

use vulkiln_device::{Device, Format, Texture, TextureDescription, TextureUsage};
use vulkiln_live::{HotReload, Pipelines};
use vulkiln_render::CanvasPainter;
use vulkiln_scene::{Canvas, Color, Image, Sprite};
use vulkiln_testing::{Needs, gpu_test, on_each_driver};

pub const SIDE: usize = 64;
pub const BLACK: [u8; 3] = [0; 3];
pub const WHITE: [u8; 3] = [255; 3];
pub const RED: [u8; 3] = [255, 0, 0];
pub const GREEN: [u8; 3] = [0, 255, 0];
pub const BLUE: [u8; 3] = [0, 0, 255];

pub struct Easel<'a> {
    pub device: &'a mut Device,
    pub pipelines: Pipelines,
    pub painter: CanvasPainter,
    pub canvas: Canvas,
    pub target: Texture,
    pub scale_factor: f32,
}

pub fn easel(test: impl FnOnce(Easel)) {
    gpu_test(Needs::new(), |device| test(Easel::new(device, HotReload::Off, Format::Rgba8Unorm)));
}

pub fn easel_on_each_driver(test: impl FnOnce(Easel)) {
    on_each_driver(Needs::new(), |device| test(Easel::new(device, HotReload::Off, Format::Rgba8Unorm)));
}

impl<'a> Easel<'a> {
    pub fn new(device: &'a mut Device, hot_reload: HotReload, format: Format) -> Self {
        let mut pipelines = Pipelines::new(device, hot_reload);
        let painter = CanvasPainter::new(device, &mut pipelines, format).unwrap();
        pipelines.wait().unwrap_or_else(|error| panic!("{error}"));
        // As a window's image, it cannot be sampled.
        let description = TextureDescription::new("picture", format, SIDE as u32, SIDE as u32);
        let target = device.create_texture(&description.usage(TextureUsage::TARGET)).unwrap();
        let mut canvas = Canvas::new();
        canvas.background = Some(Color::BLACK);
        Self { device, pipelines, painter, canvas, target, scale_factor: 1.0 }
    }

    /// Paints one frame, at a time of half a second.
    pub fn paint(&mut self) {
        self.painter
            .paint(self.device, &mut self.pipelines, &self.canvas, 0.5, self.scale_factor, self.target)
            .unwrap();
        self.device.submit().unwrap();
    }

    /// Paints until nothing is left out, and clears the canvas.
    pub fn picture(&mut self) -> Picture {
        self.paint();
        while !self.painter.is_ready(&self.pipelines) {
            // Some tests break a program on purpose, and the others would fail on their pixels.
            self.pipelines.wait().unwrap_or_else(|error| eprintln!("{error}"));
            self.paint();
        }
        self.canvas.clear();
        self.read()
    }

    pub fn read(&mut self) -> Picture {
        Picture(self.device.read_texture(self.target).unwrap())
    }
}

/// An opaque sprite of one row of pixels, anchored at its top left.
pub fn strip(colors: &[[u8; 3]]) -> Sprite {
    let pixel = |x: u32, _| {
        let [red, green, blue] = colors[x as usize];
        [red, green, blue, 255]
    };
    Sprite::new(Image::from_fn(colors.len() as u32, 1, pixel)).anchor([0.0; 2])
}

#[derive(PartialEq)]
pub struct Picture(Vec<u8>);

impl Picture {
    pub fn at(&self, x: usize, y: usize) -> [u8; 3] {
        [0, 1, 2].map(|channel| self.0[4 * (y * SIDE + x) + channel])
    }

    pub fn pixels(&self) -> impl Iterator<Item = ([usize; 2], [u8; 3])> {
        (0..SIDE * SIDE).map(|index| ([index % SIDE, index / SIDE], self.at(index % SIDE, index / SIDE)))
    }

    /// Checks some pixels, to within rounding.
    #[track_caller]
    pub fn check(&self, expected: &[([usize; 2], [u8; 3])]) {
        for &([x, y], color) in expected {
            let found = self.at(x, y);
            assert!((0..3).all(|it| found[it].abs_diff(color[it]) <= 2), "at {x}, {y}: found {found:?}, not {color:?}");
        }
    }

    /// The integral of red: the area of something white on black.
    pub fn area(&self) -> f32 {
        self.pixels().map(|(_, color)| f32::from(color[0]) / 255.0).sum()
    }
}
