//! The buffer that `printf`, `assert` and the loop guard write to: emptied for each frame, and read without waiting.

use std::collections::VecDeque;
use std::sync::Arc;

use vulkiln_device::{Buffer, BufferDescription, BufferUsage, Device, FRAMES_IN_FLIGHT, Readback, Result};
use vulkiln_shader::Shader;
use vulkiln_shader::program::{MESSAGES, MessageBuffer, MessageKind, Messages, read_messages};

/// Which pixels' `printf` is heard. Other stages, failed assertions and endless loops always are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Printing {
    /// All, until the frame's buffer is full.
    #[default]
    Everywhere,
    /// One, counted from the top left of the target.
    Pixel([u32; 2]),
    /// None.
    Nowhere,
}

/// The shaders that can write to the buffer.
type Speakers = Arc<[Arc<Shader>]>;

#[derive(Default)]
pub(crate) struct Listener {
    pub printing: Printing,
    pub settings: MessageBuffer,
    /// Whether a new frame has begun since the buffer was emptied.
    pub due: bool,
    pub latest: Option<Messages>,
    speakers: Speakers,
    buffer: Option<Buffer>,
    /// What the buffer's present content was written under.
    recording: Option<(Speakers, Printing)>,
    /// The height of the targets, while they have the bottom row first.
    mirrored_in: Option<u32>,
    pending: VecDeque<(Readback, Speakers, Printing)>,
    words: Vec<u32>,
}

impl Listener {
    pub fn set_shaders<'a>(&mut self, shaders: impl Iterator<Item = &'a Arc<Shader>>) {
        let speaks =
            |shader: &&Arc<Shader>| shader.reflection().resources.iter().any(|it| it.used && it.name == MESSAGES);
        self.speakers = shaders.filter(speaks).cloned().collect();
    }

    pub fn forget_buffer(&mut self) {
        (self.buffer, self.recording, self.mirrored_in) = (None, None, None);
        self.pending.clear();
    }

    /// Sends the last frame's messages on their way, and empties the buffer for the next.
    pub fn turn_over(&mut self, device: &mut Device) -> Result<()> {
        if self.buffer.is_some() && !self.due {
            return Ok(());
        }
        self.collect(device)?;
        let description = BufferDescription::new("messages", BufferUsage::STORAGE, MessageBuffer::SIZE as u64);
        let (buffer, is_new) = match self.buffer {
            Some(buffer) => (buffer, false),
            None => (*self.buffer.insert(device.create_buffer(&description)?), true),
        };
        device.set_fallback(MESSAGES, buffer);
        let was_recording = self.recording.is_some();
        if let Some((speakers, printing)) = self.recording.take()
            && self.pending.len() <= FRAMES_IN_FLIGHT + 1
        {
            self.pending.push_back((device.request_buffer(buffer)?, speakers, printing));
        }
        if self.speakers.is_empty() && was_recording {
            self.pending.drain(..).for_each(|(readback, ..)| device.cancel_readback(readback));
            self.latest = Some(Messages::default());
        }
        self.recording = (!self.speakers.is_empty()).then(|| (Arc::clone(&self.speakers), self.printing));
        if is_new || self.recording.is_some() {
            device.write_buffer(buffer, 0, &self.settings(self.printing).header()[..])?;
        }
        self.due = false;
        Ok(())
    }

    /// Changes the pixel for the passes that follow: with a height, their targets have the bottom row first.
    pub fn mirror(&mut self, device: &mut Device, height: Option<u32>) -> Result<()> {
        if std::mem::replace(&mut self.mirrored_in, height) == height {
            return Ok(());
        }
        let (Some(buffer), Some((_, Printing::Pixel([x, y])))) = (self.buffer, &self.recording) else { return Ok(()) };
        let pixel = |y: Option<u32>| self.settings(y.map_or(Printing::Nowhere, |y| Printing::Pixel([*x, y]))).header();
        let wanted = pixel(height.map_or(Some(*y), |height| height.checked_sub(*y)?.checked_sub(1)));
        // The other words hold what the passes so far have said.
        let row = pixel(Some(0)).iter().zip(pixel(Some(1))).position(|(one, other)| *one != other).unwrap_or_default();
        device.write_buffer(buffer, (row * size_of::<u32>()) as u64, &wanted[row])
    }

    /// Submits the frame, and waits for what it has said.
    pub fn wait(&mut self, device: &mut Device) -> Result<Messages> {
        let Some(buffer) = self.buffer.filter(|_| !self.speakers.is_empty()) else { return Ok(Messages::default()) };
        let printing = self.recording.as_ref().map_or(self.printing, |(_, printing)| *printing);
        let readback = device.request_buffer(buffer)?;
        device.finish()?;
        device.poll_readback_with(readback, |bytes| copy_words(bytes, &mut self.words))?;
        Ok(read(&self.words, &self.speakers, printing))
    }

    fn settings(&self, printing: Printing) -> MessageBuffer {
        self.settings.pixel(match printing {
            Printing::Everywhere => None,
            Printing::Pixel(pixel) => Some(pixel),
            Printing::Nowhere => Some([0, u32::MAX]),
        })
    }

    fn collect(&mut self, device: &mut Device) -> Result<()> {
        while let Some((readback, speakers, printing)) = self.pending.front() {
            if device.poll_readback_with(*readback, |bytes| copy_words(bytes, &mut self.words))?.is_none() {
                break;
            }
            self.latest = Some(read(&self.words, speakers, *printing));
            self.pending.pop_front();
        }
        Ok(())
    }
}

fn copy_words(bytes: &[u8], words: &mut Vec<u32>) {
    words.clear();
    words.extend(bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes));
}

fn read(words: &[u32], speakers: &Speakers, printing: Printing) -> Messages {
    let mut messages = read_messages(words, speakers.iter().map(Arc::as_ref));
    if let Printing::Pixel(asked) = printing {
        // A mirrored pass knows the pixel by another row.
        let prints = messages.list.iter_mut().filter(|message| message.kind == MessageKind::Print);
        prints.filter_map(|message| message.pixel.as_mut()).for_each(|pixel| *pixel = asked);
    }
    messages
}
