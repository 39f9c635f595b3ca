//! The texts of a frame, and the layouts that are kept between frames.

mod font;
mod layout;

use std::collections::HashMap;
use std::fmt::{Display, Write};
use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use glam::Vec2;

pub use self::font::{Bitmap, Font};
use self::layout::Rules;
pub use self::layout::{Glyph, Layout};
use crate::Handle;

/// How text is set.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct TextStyle {
    /// `None` is the default font, which also stands in while this one loads, and for characters that it lacks.
    pub font: Option<Handle<Font>>,
    /// The height of the font's em square, in the canvas's units. The default is 16.
    pub size: f32,
    /// How its lines are lined up.
    pub align: Align,
    /// The width beyond which lines are broken.
    pub wrap: Option<f32>,
    /// What the font's own distance between lines is multiplied by.
    pub line_spacing: f32,
}

/// Which part of each line of a text is at its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Align {
    #[default]
    Left,
    Center,
    Right,
}

impl Align {
    pub(super) fn share(self) -> f32 {
        match self {
            Self::Left => 0.0,
            Self::Center => 0.5,
            Self::Right => 1.0,
        }
    }
}

impl TextStyle {
    /// The default font at this size.
    pub fn new(size: f32) -> Self {
        Self { font: None, size, align: Align::Left, wrap: None, line_spacing: 1.0 }
    }

    /// With this font.
    pub fn font(self, font: impl Into<Handle<Font>>) -> Self {
        Self { font: Some(font.into()), ..self }
    }

    /// Lined up in this way.
    pub fn align(self, align: Align) -> Self {
        Self { align, ..self }
    }

    /// With lines broken at this width.
    pub fn wrap(self, width: f32) -> Self {
        Self { wrap: Some(width), ..self }
    }

    /// With the distance between lines multiplied by this.
    pub fn line_spacing(self, factor: f32) -> Self {
        Self { line_spacing: factor, ..self }
    }
}

impl Default for TextStyle {
    fn default() -> Self {
        Self::new(16.0)
    }
}

/// A frame's texts.
#[derive(Default)]
pub struct Texts {
    characters: String,
    entries: Vec<(Range<usize>, TextStyle)>,
    /// By a hash of the text and its rules, so that looking one up needs no copy of the text.
    layouts: Mutex<HashMap<u64, Kept>>,
    frame: u64,
}

struct Kept {
    text: Box<str>,
    rules: Rules,
    layout: Arc<Layout>,
    used_in: u64,
}

impl Texts {
    /// A blinking prompt comes back within this many frames.
    const FRAMES_KEPT: u64 = 120;
    /// Beyond this many layouts, only those of the last frame are kept.
    const MANY: usize = 2048;

    pub(super) fn clear(&mut self) {
        self.characters.clear();
        self.entries.clear();
        let layouts = self.layouts.get_mut().unwrap_or_else(PoisonError::into_inner);
        let frames = if layouts.len() > Self::MANY { 0 } else { Self::FRAMES_KEPT };
        layouts.retain(|_, kept| kept.used_in + frames >= self.frame);
        self.frame += 1;
    }

    pub(super) fn add(&mut self, text: impl Display) -> usize {
        let start = self.characters.len();
        // If a `Display` fails, what it wrote is shown.
        let _ = write!(self.characters, "{text}");
        self.entries.push((start..self.characters.len(), TextStyle::default()));
        self.entries.len() - 1
    }

    pub(super) fn latest(&self) -> (&str, &TextStyle) {
        self.entry(self.entries.len() - 1)
    }

    pub(super) fn latest_style(&mut self) -> &mut TextStyle {
        &mut self.entries.last_mut().expect("a text has just been added").1
    }

    pub(super) fn measure(&self, text: &str, style: &TextStyle) -> Vec2 {
        self.lay_out(text, style).size * style.size.max(0.0)
    }

    /// A text's layout, and the size of its em.
    pub fn get(&self, index: usize) -> (Arc<Layout>, f32) {
        let (text, style) = self.entry(index);
        (self.lay_out(text, style), style.size.max(0.0))
    }

    fn entry(&self, index: usize) -> (&str, &TextStyle) {
        let (range, style) = &self.entries[index];
        (&self.characters[range.clone()], style)
    }

    fn lay_out(&self, text: &str, style: &TextStyle) -> Arc<Layout> {
        let font = style.font.as_ref().and_then(Handle::get).map_or_else(Font::default, |font| Font::clone(&font));
        let rules = Rules::new(&font, style);
        let mut layouts = self.layouts.lock().unwrap_or_else(PoisonError::into_inner);
        let key = layouts.hasher().hash_one((text, rules));
        if let Some(kept) = layouts.get_mut(&key).filter(|kept| *kept.text == *text && kept.rules == rules) {
            kept.used_in = self.frame;
            return Arc::clone(&kept.layout);
        }
        let layout = Arc::new(Layout::new(text, font, rules));
        layouts.insert(key, Kept { text: text.into(), rules, layout: Arc::clone(&layout), used_in: self.frame });
        layout
    }
}
