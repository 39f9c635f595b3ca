//! From characters to glyphs in lines. All lengths are in ems, so one layout serves at every size.

use std::ops::Range;

use glam::Vec2;
use harfrust::{Buffer, ShapeOptions, ShaperFont};
use unicode_segmentation::UnicodeSegmentation;

use super::{Align, Font, TextStyle};

/// Lets a text that is wrapped at its own measured width stay as it is, whatever the rounding.
const SLACK: f32 = 1e-3;

/// All that a layout depends on besides its text. The numbers are floats' bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Rules {
    font: u64,
    wrap: u32,
    line_spacing: u32,
    align: Align,
}

impl Rules {
    pub fn new(font: &Font, style: &TextStyle) -> Self {
        let wrap = style.wrap.map(|width| width / style.size).filter(|width| !width.is_nan()).unwrap_or(f32::INFINITY);
        let line_spacing = if style.line_spacing.is_finite() { style.line_spacing.max(0.0) } else { 1.0 };
        Self { font: font.serial(), wrap: wrap.to_bits(), line_spacing: line_spacing.to_bits(), align: style.align }
    }
}

/// A text that has been set.
pub struct Layout {
    /// The one that was asked for, and the one that stands in for it.
    pub fonts: [Font; 2],
    /// In all lines.
    pub glyphs: Vec<Glyph>,
    /// The width of the longest line, and the height of all.
    pub size: Vec2,
}

/// A glyph in its place.
pub struct Glyph {
    /// An index into the layout's fonts.
    pub font: usize,
    /// Its number in that font.
    pub id: u32,
    /// The left end of its baseline, from the text's top left corner.
    pub line: Vec2,
    /// Its origin, from there.
    pub offset: Vec2,
    advance: f32,
    /// The first byte of what it shows.
    cluster: usize,
}

impl Layout {
    pub(super) fn new(text: &str, font: Font, rules: Rules) -> Self {
        let (measures, fonts) = (font.measures(), [font, Font::default()]);
        let mut shaper = Shaper {
            fonts: fonts.each_ref().map(|font| (font.shaper(), font.measures().unit)),
            buffer: Buffer::new(),
            glyphs: Vec::new(),
        };
        let (wrap, mut lines) = (f32::from_bits(rules.wrap) + SLACK, Vec::new());
        for paragraph in text.split(['\n', '\u{2028}', '\u{2029}']) {
            let paragraph = paragraph.replace('\t', "    ").replace(|it: char| it.is_control() || it == '\u{feff}', "");
            let (glyphs, width) = shaper.shape(&paragraph);
            if width <= wrap {
                lines.push((glyphs, width));
                continue;
            }
            // Each line is shaped again, since kerning and ligatures do not reach across a break.
            let broken = break_lines(&paragraph, &shaper.glyphs[glyphs.clone()], wrap);
            shaper.glyphs.truncate(glyphs.start);
            lines.extend(broken.into_iter().map(|line| shaper.shape(paragraph[line].trim_end_matches(is_space))));
        }
        let width = lines.iter().fold(0.0, |most, (_, width)| width.max(most));
        let pitch = (measures.height + measures.line_gap) * f32::from_bits(rules.line_spacing);
        let mut glyphs = shaper.glyphs;
        for (row, (range, own)) in lines.iter().enumerate() {
            let line = Vec2::new((width - own) * rules.align.share(), measures.ascent + pitch * row as f32);
            glyphs[range.clone()].iter_mut().for_each(|glyph| glyph.line = line);
        }
        let size = Vec2::new(width, measures.height + pitch * (lines.len() - 1) as f32);
        Self { fonts: fonts.clone(), glyphs, size }
    }
}

struct Shaper<'a> {
    /// With the size of each one's unit.
    fonts: [(ShaperFont<'a, 'a>, f32); 2],
    buffer: Buffer,
    glyphs: Vec<Glyph>,
}

impl Shaper<'_> {
    /// Adds the glyphs of one line, and returns them with their width.
    fn shape(&mut self, line: &str) -> (Range<usize>, f32) {
        let (first, mut width) = (self.glyphs.len(), 0.0);
        for (font, run) in self.runs(line) {
            let (shaper, unit) = &self.fonts[font];
            self.buffer.clear();
            self.buffer.push_str(&line[run.clone()]);
            self.buffer.guess_segment_properties();
            // It fails only where a font's rules go on without end, and then the run is left out.
            if harfrust::shape(shaper, &mut self.buffer, ShapeOptions::new()).is_err() {
                continue;
            }
            for (info, place) in self.buffer.glyph_infos().iter().zip(self.buffer.glyph_positions()) {
                let offset = Vec2::new(width + place.x_offset as f32 * unit, -(place.y_offset as f32) * unit);
                let (advance, cluster) = (place.x_advance as f32 * unit, run.start + info.cluster as usize);
                self.glyphs.push(Glyph { font, id: info.glyph_id, line: Vec2::ZERO, offset, advance, cluster });
                width += advance;
            }
        }
        (first..self.glyphs.len(), width)
    }

    /// The stretches of a line that have one font. What neither has is shown as the first one's missing glyph.
    fn runs(&self, line: &str) -> Vec<(usize, Range<usize>)> {
        let mut runs: Vec<(usize, Range<usize>)> = Vec::new();
        for (start, letter) in line.grapheme_indices(true) {
            let base = letter.chars().next().map_or(0, u32::from);
            let has = |(font, _): &(ShaperFont, f32)| font.nominal_glyph(base).is_some_and(|id| id.to_u32() != 0);
            let (font, end) = (self.fonts.iter().position(has).unwrap_or(0), start + letter.len());
            match runs.last_mut() {
                Some((last, run)) if *last == font => run.end = end,
                _ => runs.push((font, start..end)),
            }
        }
        runs
    }
}

/// Fills each line as far as it goes. A word that is longer than a line is broken between letters.
fn break_lines(paragraph: &str, glyphs: &[Glyph], wrap: f32) -> Vec<Range<usize>> {
    // The width of all that comes before each byte.
    let mut before = vec![0.0f64; paragraph.len() + 1];
    glyphs.iter().for_each(|glyph| before[glyph.cluster + 1] += f64::from(glyph.advance));
    (1..before.len()).for_each(|index| before[index] += before[index - 1]);

    let (mut lines, mut start, mut chance, mut previous) = (Vec::new(), 0, 0, None);
    for (at, letter) in paragraph.grapheme_indices(true) {
        let next = letter.chars().next().unwrap_or(' ');
        if previous.replace(next).is_some_and(|previous| may_break(previous, next)) {
            chance = at;
        }
        while !is_space(next) && start < at && before[at + letter.len()] - before[start] > f64::from(wrap) {
            let end = if chance > start { chance } else { at };
            lines.push(std::mem::replace(&mut start, end)..end);
        }
    }
    lines.push(start..paragraph.len());
    lines
}

/// Whether it is a space at which a line can end.
fn is_space(character: char) -> bool {
    character == '\u{200b}' || character.is_whitespace() && !matches!(character, '\u{a0}' | '\u{2007}' | '\u{202f}')
}

fn may_break(previous: char, next: char) -> bool {
    // Chinese and Japanese have no spaces, and break anywhere but on the inner side of punctuation.
    let is_wide = |it| matches!(it, '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{ff00}'..='\u{ffef}');
    let clings = "、。，．！？：；）」』】〉》ー…,.!?:;)".contains(next) || "（「『【〈《(".contains(previous);
    let after_dash = matches!(previous, '-' | '\u{2010}' | '–' | '—') && next.is_alphabetic();
    !is_space(next) && (is_space(previous) || after_dash || (is_wide(previous) || is_wide(next)) && !clings)
}
