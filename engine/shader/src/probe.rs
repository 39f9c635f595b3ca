//! What a debugger adds to a fragment shader, and the layout of what that reads and writes.
//!
//! A [probed](crate::Options::probe) shader records the inputs and outputs of its fragments at one pixel, so that the VM
//! can run them again. With a [`Watch`] it also paints one of its values, for every pixel, into the same buffer.

use crate::registers::Place;

/// The name of the uniform block that holds an [`Aim`].
pub const AIM: &str = "vulkiln_Aim";

/// The name of the storage buffer. It starts as zeros: [`RECORDS_SIZE`] bytes, then [`TEXEL_SIZE`] for each watched pixel.
pub const BUFFER: &str = "vulkiln_Probe";

/// How many fragments are kept at the pixel.
pub const MOST_FRAGMENTS: usize = 64;

/// The bytes at the start of the buffer that [`watched_range`] needs.
pub const HEADER_SIZE: usize = ROW_SIZE;

/// The bytes at the start of the buffer that [`fragments`] needs.
pub const RECORDS_SIZE: usize = HEADER_SIZE + MOST_FRAGMENTS * RECORD_ROWS * ROW_SIZE;

/// A word for each of red, green and blue: the fragment's rank in the upper 24 bits, and in the lower eight 0 for no
/// value, 1 to 254 for the range, or 255 for NaN and infinity.
pub const TEXEL_SIZE: usize = 12;

const ROW_SIZE: usize = 16;
const INPUT_LOCATIONS: u32 = 32;
const OUTPUT_LOCATIONS: u32 = 8;
pub(crate) const RECORD_ROWS: usize = 1 + 4 * (INPUT_LOCATIONS + 3 + OUTPUT_LOCATIONS) as usize;

/// What is added to a fragment shader.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Probe {
    /// The value to paint, if any.
    pub watch: Option<Watch>,
}

/// A value of a guest, as it is each time that a step of its trace is reached.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Watch {
    /// The step's place in a traced program of the same sources and options.
    pub place: Place,
    /// Its name, which tells it from others at that place.
    pub step: String,
    /// A variable that is in scope there, or a member such as `hit.normal`. With none, the step's own value.
    pub variable: Option<String>,
    /// Which element, if it is an array, or which column, if it is a matrix.
    pub element: u32,
}

/// Which of two fragments at a pixel is in front.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nearer {
    /// The one with the greater depth.
    Greater,
    /// The one with the lesser depth.
    Less,
    /// The one of the later draw.
    Later,
}

/// How a watched value becomes a colour.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WatchLook {
    /// The values that become black and white.
    pub range: [f32; 2],
    /// One component to show in grey.
    pub component: Option<u32>,
    /// Which of the times that a pixel reaches the step counts, from 1. With none, the last.
    pub occurrence: Option<u32>,
}

/// What one draw's probe looks at.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    /// The pixel of the target whose fragments are recorded.
    pub pixel: Option<[u32; 2]>,
    /// Comes back as [`Fragment::draw`].
    pub draw: u32,
    /// How the draw's fragments are ranked.
    pub nearer: Nearer,
    /// With none, nothing is painted.
    pub look: Option<WatchLook>,
    /// Which of the buffer's texels is the target's first.
    pub first_texel: i32,
    /// From there to the target's second row.
    pub row_step: i32,
}

impl Aim {
    /// The content of the block.
    pub fn words(&self) -> [u32; 12] {
        let [x, y] = self.pixel.unwrap_or([u32::MAX; 2]);
        let look = self.look.unwrap_or(WatchLook { range: [0.0, 1.0], component: None, occurrence: None });
        let ([low, high], occurrence) = (look.range.map(f32::to_bits), look.occurrence.unwrap_or(0));
        let [first, step] = [self.first_texel, self.row_step].map(i32::cast_unsigned);
        let (component, is_watching) = (look.component.unwrap_or(u32::MAX), self.look.is_some().into());
        [x, y, self.draw, occurrence, first, step, low, high, component, self.nearer as u32, is_watching, 0]
    }
}

/// Four components of a fragment's inputs or outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Slot {
    /// The input at a location.
    Input(u32),
    /// `gl_FragCoord`, as Vulkan gives it.
    FragCoord,
    /// `gl_FrontFacing`, as 0 or 1.
    FrontFacing,
    /// `gl_PointCoord`.
    PointCoord,
    /// The output at a location.
    Output(u32),
}

impl Slot {
    /// Where a component is among a record's values, if it is recorded.
    pub(crate) fn row(self, component: u32) -> Option<u32> {
        let index = match self {
            Slot::Input(location) => Some(location).filter(|&it| it < INPUT_LOCATIONS)?,
            Slot::FragCoord => INPUT_LOCATIONS,
            Slot::FrontFacing => INPUT_LOCATIONS + 1,
            Slot::PointCoord => INPUT_LOCATIONS + 2,
            Slot::Output(location) => INPUT_LOCATIONS + 3 + Some(location).filter(|&it| it < OUTPUT_LOCATIONS)?,
        };
        (component < 4).then_some(4 * index + component)
    }
}

/// One run of a shader at the probed pixel.
#[derive(Clone, Debug)]
pub struct Fragment {
    /// A header, then for each component its bits and its fine derivatives along X, along Y and along both.
    rows: Vec<[u32; 4]>,
}

impl Fragment {
    /// The number that its draw was [aimed](Aim::draw) with.
    pub fn draw(&self) -> u32 {
        self.rows[0][0]
    }

    /// If so, it has no outputs.
    pub fn was_discarded(&self) -> bool {
        self.rows[0][1] == 0
    }

    /// The bits of a slot's components. Those that the shader does not use are zeros.
    pub fn bits(&self, slot: Slot) -> [u32; 4] {
        [0, 1, 2, 3].map(|component| self.row(slot, component)[0])
    }

    /// Its place in its quad of two by two pixels, counted row by row.
    pub fn lane(&self) -> usize {
        let [x, y, ..] = self.bits(Slot::FragCoord).map(|bits| f32::from_bits(bits) as usize);
        x % 2 + y % 2 * 2
    }

    /// The bits of one component in each pixel of the quad. The neighbours' follow from the derivatives.
    pub fn quad(&self, slot: Slot, component: u32) -> [u32; 4] {
        let (own, row) = (self.lane(), self.row(slot, component));
        let [value, along_x, along_y, along_both] = row.map(|bits| f64::from(f32::from_bits(bits)));
        std::array::from_fn(|lane| {
            let (x, y) = ((lane % 2) as f64 - (own % 2) as f64, (lane / 2) as f64 - (own / 2) as f64);
            let neighbour = (value + x * along_x + y * along_y + x * y * along_both) as f32;
            // Integers have no derivatives, and need not be valid floats.
            if lane == own || row[1..] == [0; 3] { row[0] } else { neighbour.to_bits() }
        })
    }

    fn row(&self, slot: Slot, component: u32) -> [u32; 4] {
        slot.row(component).map_or([0; 4], |row| self.rows[1 + row as usize])
    }
}

fn rows(bytes: &[u8]) -> impl Iterator<Item = [u32; 4]> {
    let words = |row: &[u8; ROW_SIZE]| std::array::from_fn(|index| u32::from_ne_bytes(row.as_chunks().0[index]));
    bytes.as_chunks().0.iter().map(words)
}

/// The fragments in the buffer, in no particular order.
pub fn fragments(buffer: &[u8]) -> Vec<Fragment> {
    let claimed = rows(buffer).next().map_or(0, |header| header[0] as usize);
    let records = buffer.get(HEADER_SIZE..).unwrap_or_default().chunks_exact(RECORD_ROWS * ROW_SIZE);
    records.take(claimed.min(MOST_FRAGMENTS)).map(|record| Fragment { rows: rows(record).collect() }).collect()
}

/// The least and the greatest finite number that was painted, if any was.
pub fn watched_range(buffer: &[u8]) -> Option<[f32; 2]> {
    let [_, lowest, highest, _] = rows(buffer).next().filter(|header| header[2] != 0)?;
    Some([!lowest, highest].map(|bits| f32::from_bits(if bits >> 31 == 1 { bits & !(1 << 31) } else { !bits })))
}
