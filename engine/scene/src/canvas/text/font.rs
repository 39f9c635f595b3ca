//! Font files: their measures, and pictures of their glyphs.

use std::fmt;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use ab_glyph_rasterizer::{Point, Rasterizer, point};
use glam::{IVec2, UVec2, Vec2};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::pen::ControlBoundsPen;
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};

use crate::LoadError;
use crate::error::read_file;

/// A TrueType or OpenType font with outlines. The default one is Ubuntu Light. Clones share their data.
#[derive(Clone)]
pub struct Font(Arc<Face>);

type Bytes = Arc<dyn AsRef<[u8]> + Send + Sync>;

struct Face {
    serial: u64,
    bytes: Bytes,
    shaper: harfrust::Font,
    measures: Measures,
}

/// In ems.
#[derive(Clone, Copy)]
pub(super) struct Measures {
    /// One of the font's own units.
    pub unit: f32,
    pub ascent: f32,
    /// From the top of the ascenders to the bottom of the descenders.
    pub height: f32,
    pub line_gap: f32,
}

/// How much of each pixel a glyph covers, with an empty pixel all around.
pub struct Bitmap {
    /// Its top left corner, from the glyph's origin.
    pub corner: IVec2,
    /// Its width and height.
    pub size: UVec2,
    /// Row by row.
    pub coverage: Vec<u8>,
}

impl Font {
    /// Reads a `.ttf` or `.otf` file, or the first font of a `.ttc`. A variable font is used in its default style.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        let path = path.as_ref();
        Self::from_bytes(path, read_file(path).map_err(|error| LoadError::new(path, "", error))?)
    }

    /// From what such a file holds, as `include_bytes!` gives it. `name` appears in errors.
    pub fn from_bytes(
        name: impl AsRef<Path>,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self, LoadError> {
        Self::parse(Arc::new(bytes)).map_err(|cause| LoadError::new(name.as_ref(), "", cause))
    }

    fn parse(bytes: Bytes) -> Result<Self, &'static str> {
        const NOT_A_FONT: &str = "not a TrueType or OpenType font";
        static LAST: AtomicU64 = AtomicU64::new(0);
        let data = (*bytes).as_ref();
        if data.starts_with(b"wOF") {
            return Err("WOFF fonts are not read; convert it to TTF or OTF");
        }
        let font = FontRef::from_index(data, 0).map_err(|_| NOT_A_FONT)?;
        let ends = font.table_directory().table_records().iter().map(|it| it.offset() as u64 + it.length() as u64);
        if ends.max() > Some(data.len() as u64) {
            return Err("the font's file is cut short");
        }
        let metrics = font.metrics(Size::unscaled(), LocationRef::default());
        if metrics.units_per_em == 0 || font.outline_glyphs().format().is_none() {
            return Err("the font has no outlines; fonts of bitmaps are not read");
        }
        let unit = 1.0 / f32::from(metrics.units_per_em);
        let (ascent, height) = (metrics.ascent * unit, (metrics.ascent - metrics.descent) * unit);
        let (ascent, height) = if height > 0.0 { (ascent, height) } else { (0.8, 1.0) };
        let measures = Measures { unit, ascent, height, line_gap: metrics.leading.max(0.0) * unit };
        let shaper = harfrust::Font::new(harfrust::font::Blob::from(Arc::clone(&bytes)), 0).ok_or(NOT_A_FONT)?;
        Ok(Self(Arc::new(Face { serial: LAST.fetch_add(1, Ordering::Relaxed), bytes, shaper, measures })))
    }

    pub(super) fn measures(&self) -> Measures {
        self.0.measures
    }

    pub(super) fn shaper(&self) -> harfrust::ShaperFont<'_, '_> {
        harfrust::ShaperFont::new(&self.0.shaper)
    }

    /// A number that only its clones share.
    #[doc(hidden)]
    pub fn serial(&self) -> u64 {
        self.0.serial
    }

    /// A glyph with an em of `size` pixels, moved right by `shift`. `None` if it is blank, broken or absurdly large.
    #[doc(hidden)]
    pub fn rasterize(&self, glyph: u32, size: f32, shift: f32) -> Option<Bitmap> {
        const LONGEST_SIDE: f32 = 4096.0;
        let font = FontRef::from_index((*self.0.bytes).as_ref(), 0).ok()?;
        let outline = font.outline_glyphs().get(GlyphId::new(glyph))?;
        // Scaled here, since the font's scaler would round each point to a 64th of a pixel.
        let settings = || DrawSettings::unhinted(Size::unscaled(), LocationRef::default());
        let scale = Vec2::new(size, -size) * self.0.measures.unit;
        let mut bounds = ControlBoundsPen::new();
        outline.draw(settings(), &mut bounds).ok()?;
        let bounds = bounds.bounding_box()?;
        let shift = Vec2::new(shift, 0.0);
        let least = (Vec2::new(bounds.x_min, bounds.y_max) * scale + shift).floor() - 1.0;
        let extent = (Vec2::new(bounds.x_max, bounds.y_min) * scale + shift).ceil() + 1.0 - least;
        if !(extent.cmpgt(Vec2::splat(2.0)) & extent.cmple(Vec2::splat(LONGEST_SIDE))).all() {
            return None;
        }
        let size = extent.as_uvec2();
        let (rasterizer, origin) = (Rasterizer::new(size.x as usize, size.y as usize), point(0.0, 0.0));
        let mut pen = Pen { rasterizer, scale, offset: shift - least, start: origin, at: origin };
        outline.draw(settings(), &mut pen).ok()?;
        let mut coverage = vec![0; size.element_product() as usize];
        pen.rasterizer.for_each_pixel(|index, share| coverage[index] = (share * 255.0 + 0.5) as u8);
        Some(Bitmap { corner: least.as_ivec2(), size, coverage })
    }
}

impl Default for Font {
    fn default() -> Self {
        static FONT: LazyLock<Font> =
            LazyLock::new(|| Font::parse(Arc::new(epaint_default_fonts::UBUNTU_LIGHT)).expect("the font is built in"));
        FONT.clone()
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Font({} glyphs)", self.0.shaper.num_glyphs())
    }
}

struct Pen {
    rasterizer: Rasterizer,
    scale: Vec2,
    offset: Vec2,
    start: Point,
    at: Point,
}

impl Pen {
    fn place(&self, x: f32, y: f32) -> Point {
        (Vec2::new(x, y) * self.scale + self.offset).to_array().into()
    }

    /// Moves on, and returns both ends of the step.
    fn step(&mut self, x: f32, y: f32) -> (Point, Point) {
        let to = self.place(x, y);
        (std::mem::replace(&mut self.at, to), to)
    }
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        (_, self.start) = self.step(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let (from, to) = self.step(x, y);
        self.rasterizer.draw_line(from, to);
    }

    fn quad_to(&mut self, control_x: f32, control_y: f32, x: f32, y: f32) {
        let (control, (from, to)) = (self.place(control_x, control_y), self.step(x, y));
        self.rasterizer.draw_quad(from, control, to);
    }

    fn curve_to(&mut self, first_x: f32, first_y: f32, second_x: f32, second_y: f32, x: f32, y: f32) {
        let (first, second, (from, to)) =
            (self.place(first_x, first_y), self.place(second_x, second_y), self.step(x, y));
        self.rasterizer.draw_cubic(from, first, second, to);
    }

    fn close(&mut self) {
        self.rasterizer.draw_line(std::mem::replace(&mut self.at, self.start), self.start);
    }
}
