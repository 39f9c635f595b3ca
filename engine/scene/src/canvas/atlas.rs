//! Many sprites in one picture, and flipping through them.

use std::sync::Arc;

use super::Sprite;

/// Numbered parts of one picture. Its sprites share a draw, and none bleeds into its neighbours at any size.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Atlas {
    sheet: Sprite,
    cells: Cells,
}

#[derive(Clone, Debug, PartialEq)]
enum Cells {
    Grid { size: [u32; 2], counts: [u32; 2], gap: u32, margin: u32 },
    Listed(Arc<[[u32; 4]]>),
}

impl Atlas {
    /// Cells of one size in pixels, in this many columns and rows, numbered along the rows from the top left. `sheet` is
    /// a picture's handle, or a sprite whose options all cells take.
    pub fn grid(sheet: impl Into<Sprite>, cell_size: [u32; 2], counts: [u32; 2]) -> Self {
        Self::padded_grid(sheet, cell_size, counts, 0, 0)
    }

    /// As [`Self::grid`], with `gap` pixels between cells and `margin` pixels around them all.
    pub fn padded_grid(sheet: impl Into<Sprite>, cell_size: [u32; 2], counts: [u32; 2], gap: u32, margin: u32) -> Self {
        Self { sheet: sheet.into(), cells: Cells::Grid { size: cell_size, counts, gap, margin } }
    }

    /// Cells anywhere, each as its left, top, width and height in pixels.
    pub fn regions(sheet: impl Into<Sprite>, regions: impl IntoIterator<Item = [u32; 4]>) -> Self {
        Self { sheet: sheet.into(), cells: Cells::Listed(regions.into_iter().collect()) }
    }

    /// How many cells it has.
    pub fn len(&self) -> usize {
        match &self.cells {
            Cells::Grid { counts: [columns, rows], .. } => (*columns as usize).saturating_mul(*rows as usize),
            Cells::Listed(regions) => regions.len(),
        }
    }

    /// Whether it has no cells.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A cell's left, top, width and height, if there is such a cell.
    pub fn region(&self, index: usize) -> Option<[u32; 4]> {
        (index < self.len()).then(|| match self.cells {
            Cells::Listed(ref regions) => regions[index],
            Cells::Grid { size: [width, height], counts: [columns, _], gap, margin } => {
                let start = |cell: usize, side: u32| {
                    side.saturating_add(gap).saturating_mul(cell as u32).saturating_add(margin)
                };
                [start(index % columns as usize, width), start(index / columns as usize, height), width, height]
            }
        })
    }

    /// A cell as a sprite. One past the last draws nothing.
    pub fn sprite(&self, index: usize) -> Sprite {
        self.sheet.clone().region(self.region(index).unwrap_or_default())
    }
}

/// Cells of an [`Atlas`], shown one after another. It keeps no time of its own, so any number of things can share one.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct SpriteAnimation {
    frames: Arc<[usize]>,
    rate: f64,
    looping: bool,
}

impl SpriteAnimation {
    /// Loops through these cells, at this many a second.
    pub fn new(frames: impl IntoIterator<Item = usize>, rate: f32) -> Self {
        Self { frames: frames.into_iter().collect(), rate: rate.max(0.0).into(), looping: true }
    }

    /// Stops on its last frame.
    pub fn once(self) -> Self {
        Self { looping: false, ..self }
    }

    /// The cell to show this many seconds after its start. With no frames, it is 0.
    pub fn frame(&self, seconds: impl Into<f64>) -> usize {
        let (passed, count) = ((seconds.into() * self.rate) as usize, self.frames.len().max(1));
        self.frames.get(if self.looping { passed % count } else { passed.min(count - 1) }).copied().unwrap_or(0)
    }

    /// The seconds that one pass through its frames takes.
    pub fn duration(&self) -> f32 {
        if self.frames.is_empty() { 0.0 } else { (self.frames.len() as f64 / self.rate) as f32 }
    }

    /// Whether its last frame has had its time. A looping one never finishes.
    pub fn is_finished(&self, seconds: impl Into<f64>) -> bool {
        !self.looping && seconds.into() >= self.duration().into()
    }
}
