//! The buffer that `printf`, `assert` and the loop guard write to, and how to read it.

use std::path::PathBuf;

use rustc_hash::FxHashMap;

use super::Format;
use crate::Shader;

/// The buffer, in words. `messages.glsl` declares the same.
pub(crate) mod layout {
    /// How many words the prints have asked for.
    pub const CLAIMED: usize = 0;
    pub const PIXEL: usize = 2;
    pub const BUDGET: usize = 4;
    /// Faults have slots of their own, so that no flood of prints hides one. Each holds a site and a pixel.
    pub const FAULTS: usize = 8;
    pub const FAULT_SLOTS: usize = 62;
    pub const FAULT_WORDS: usize = 4;
    /// Each print is its site, its length, a pixel, and its arguments.
    pub const PRINTS: usize = FAULTS + FAULT_SLOTS * FAULT_WORDS;
    pub const PRINT_HEADER: usize = 4;
    /// As a pixel's X: every pixel may print; or, in a message, it comes from a stage that has no pixels.
    pub const NO_PIXEL: u32 = u32::MAX;
}

/// What shaders are told through the buffer [`super::MESSAGES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct MessageBuffer {
    pixel: Option<[u32; 2]>,
    loop_budget: u32,
}

impl Default for MessageBuffer {
    fn default() -> Self {
        Self { pixel: None, loop_budget: Self::LOOP_BUDGET }
    }
}

impl MessageBuffer {
    /// A good size for the buffer, in bytes. Any that holds the header works, and bounds how much is printed.
    pub const SIZE: usize = 16 << 10;
    /// The default budget. It is below the 65,535 passes after which lavapipe ends loops in silence.
    pub const LOOP_BUDGET: u32 = 50_000;

    /// Every pixel may print, and loops have the default budget.
    pub fn new() -> Self {
        Self::default()
    }

    /// The one pixel whose fragment shaders may print, from the top left of the target; `None` for all. Other stages
    /// always print, and assertions always count.
    pub fn pixel(mut self, pixel: Option<[u32; 2]>) -> Self {
        self.pixel = pixel;
        self
    }

    /// How many passes one invocation may make, through all its guarded loops together.
    pub fn loop_budget(mut self, passes: u32) -> Self {
        self.loop_budget = passes;
        self
    }

    /// What the buffer must start with when a frame begins.
    pub fn header(self) -> [u32; layout::PRINTS] {
        let mut words = [0; layout::PRINTS];
        words[layout::PIXEL..][..2].copy_from_slice(&self.pixel.unwrap_or([layout::NO_PIXEL; 2]));
        words[layout::BUDGET] = self.loop_budget;
        words
    }
}

/// A place in a shader that can send a message.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Site {
    /// Never 0. It stays the same when only numbers, comments or the text to print change.
    pub id: u32,
    pub kind: MessageKind,
    pub path: PathBuf,
    pub line: u32,
    pub column: u32,
    pub format: Format,
}

/// What sent a [`Message`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum MessageKind {
    /// A `printf`.
    Print,
    /// An `assert` that failed. Each is reported once a frame.
    Assertion,
    /// A loop that used up the budget. Each is reported once a frame.
    EndlessLoop,
}

/// Something that a running shader said.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Message {
    /// What sent it.
    pub kind: MessageKind,
    /// The file.
    pub path: PathBuf,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
    /// What it says, with no control characters but line ends.
    pub text: String,
    /// From the top left of the target, if it comes from a fragment shader.
    pub pixel: Option<[u32; 2]>,
}

/// The messages of one frame.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Messages {
    /// Faults first; then prints, each invocation's in order.
    pub list: Vec<Message>,
    /// Whether more was printed than the buffer holds.
    pub dropped: bool,
}

/// Reads the whole buffer after a frame. Messages from shaders other than those given are left out.
pub fn read_messages<'a>(words: &[u32], shaders: impl IntoIterator<Item = &'a Shader>) -> Messages {
    let Some((header, prints)) = words.split_at_checked(layout::PRINTS) else { return Messages::default() };
    let claimed = header[layout::CLAIMED] as usize;
    let faults = header[layout::FAULTS..].chunks(layout::FAULT_WORDS).filter(|slot| slot[0] != 0);
    let mut records: Vec<&[u32]> = faults.collect();
    let mut rest = &prints[..claimed.min(prints.len())];
    while let Some((record, after)) =
        rest.get(1).and_then(|&length| rest.split_at_checked(layout::PRINT_HEADER.checked_add(length as usize)?))
    {
        records.push(record);
        rest = after;
    }
    let mut messages = Messages { list: Vec::new(), dropped: claimed > prints.len() };
    if records.is_empty() {
        return messages;
    }
    let sites: FxHashMap<u32, &Site> = shaders.into_iter().flat_map(|it| &it.sites).map(|it| (it.id, it)).collect();
    let message = |record: &[u32]| {
        let site = sites.get(&record[0])?;
        let text = match site.kind {
            MessageKind::EndlessLoop => format!("this loop was stopped after {} passes", header[layout::BUDGET]),
            _ => site.format.text(&record[layout::PRINT_HEADER..]),
        };
        let pixel = (record[2] != layout::NO_PIXEL).then_some([record[2], record[3]]);
        Some(Message { kind: site.kind, path: site.path.clone(), line: site.line, column: site.column, text, pixel })
    };
    messages.list.extend(records.into_iter().filter_map(message));
    messages
}
