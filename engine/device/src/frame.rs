//! What one frame holds until the GPU has finished it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use crate::buffer::RawRange;
use crate::driver::{Command, CommandList, Direction, Driver, HostBuffer, MAX_TIMESTAMPS, Object, RawSet, SLOTS};
use crate::pipeline::SetLayout;
use crate::timing::Timings;
use crate::{Pipeline, Result};

/// Unique in the process, so that transient data of another device is refused too.
static NEXT_ID: AtomicU64 = AtomicU64::new(1);

pub(crate) struct Frame {
    pub id: u64,
    /// The number of its submission.
    pub number: u64,
    pub list: CommandList,
    pub transient: Arena,
    pub staging: Arena,
    pub garbage: Vec<Object>,
    pub retired_downloads: Vec<Box<dyn HostBuffer>>,
    pub retired_sets: Vec<(Arc<SetLayout>, RawSet)>,
    pub pipelines: Vec<Pipeline>,
    /// Where each timed pass's name lies in the list's bytes.
    timed: Vec<std::ops::Range<usize>>,
    pub draws: u64,
}

impl Frame {
    pub fn new(number: u64) -> Self {
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            number,
            list: CommandList::default(),
            transient: Arena::new(Direction::Transient),
            staging: Arena::new(Direction::Upload),
            garbage: Vec::new(),
            retired_downloads: Vec::new(),
            retired_sets: Vec::new(),
            pipelines: Vec::new(),
            timed: Vec::new(),
            draws: 0,
        }
    }

    pub fn slot(&self) -> usize {
        (self.number % SLOTS as u64) as usize
    }

    /// Frees what waited for this frame. The GPU must have finished it.
    pub fn release(&mut self, driver: &dyn Driver) {
        self.retired_sets.drain(..).for_each(|(layout, set)| layout.recycle(set));
        self.pipelines.clear();
        self.retired_downloads.clear();
        self.garbage.drain(..).for_each(|object| driver.destroy(object));
        self.transient.reset();
        self.staging.reset();
        self.list.clear();
        self.timed.clear();
        self.draws = 0;
    }

    pub fn reopen(&mut self, number: u64) {
        (self.id, self.number) = (NEXT_ID.fetch_add(1, Ordering::Relaxed), number);
    }

    /// Opens a pass's label and timer, and says whether it is timed.
    pub fn begin_pass(&mut self, name: &str, timing: bool) -> bool {
        let list = &mut self.list;
        let start = list.bytes.len();
        list.bytes.extend_from_slice(name.as_bytes());
        list.bytes.push(0);
        list.commands.push(Command::BeginLabel(start as u32));
        let timed = timing && list.timestamps + 2 <= MAX_TIMESTAMPS;
        if timed {
            self.timed.push(start..start + name.len());
            self.timestamp();
        }
        timed
    }

    pub fn end_pass(&mut self, timed: bool) {
        if timed {
            self.timestamp();
        }
        self.list.commands.push(Command::EndLabel);
    }

    fn timestamp(&mut self) {
        self.list.commands.push(Command::Timestamp { index: self.list.timestamps });
        self.list.timestamps += 1;
    }

    /// Replaces `timings` with this finished frame's, if it has any.
    pub fn read_timings(&self, driver: &dyn Driver, timings: &mut Timings) -> Result<()> {
        if self.timed.is_empty() {
            return Ok(());
        }
        let mut nanoseconds = [0; MAX_TIMESTAMPS as usize];
        let nanoseconds = &mut nanoseconds[..self.list.timestamps as usize];
        driver.read_timestamps(self.slot(), nanoseconds)?;
        timings.clear();
        for (name, pair) in self.timed.iter().zip(nanoseconds.chunks_exact(2)) {
            let name = String::from_utf8_lossy(&self.list.bytes[name.clone()]);
            timings.push(&name, Duration::from_nanos(pair[1].saturating_sub(pair[0])));
        }
        Ok(())
    }
}

/// Host memory that is handed out in order and taken back all at once.
pub(crate) struct Arena {
    direction: Direction,
    chunks: Vec<Chunk>,
}

struct Chunk {
    buffer: Box<dyn HostBuffer>,
    size: u64,
    used: u64,
    /// Its frame's turns since it was last used.
    idle: u32,
}

impl Arena {
    const CHUNK_SIZE: u64 = 1 << 20;
    /// An ordinary chunk survives this many idle turns, so that a load that varies makes no new buffers.
    const PATIENCE: u32 = 100;

    fn new(direction: Direction) -> Self {
        Self { direction, chunks: Vec::new() }
    }

    pub fn allocate(&mut self, driver: &dyn Driver, size: u64, alignment: u64) -> Result<(RawRange, &mut [u8])> {
        let fits = |chunk: &Chunk| chunk.used.next_multiple_of(alignment) + size.max(1) <= chunk.size;
        let index = match self.chunks.iter().position(fits) {
            Some(index) => index,
            None => {
                let size = size.max(1).next_multiple_of(Self::CHUNK_SIZE);
                self.chunks.push(Chunk {
                    buffer: driver.create_host_buffer(size, self.direction)?,
                    size,
                    used: 0,
                    idle: 0,
                });
                self.chunks.len() - 1
            }
        };
        let chunk = &mut self.chunks[index];
        let offset = chunk.used.next_multiple_of(alignment);
        // Even an empty range must start inside its buffer.
        chunk.used = offset + size.max(1);
        let range = RawRange { buffer: chunk.buffer.raw(), offset, size };
        Ok((range, &mut chunk.buffer.bytes()[offset as usize..][..size as usize]))
    }

    /// The bytes of a range that it has handed out.
    pub fn bytes(&mut self, range: RawRange) -> &[u8] {
        let chunk = self.chunks.iter_mut().find(|chunk| chunk.buffer.raw() == range.buffer);
        chunk.map_or(&[], |chunk| &chunk.buffer.bytes()[range.offset as usize..][..range.size as usize])
    }

    fn reset(&mut self) {
        let mut kept = 0;
        self.chunks.retain_mut(|chunk| {
            chunk.idle = if std::mem::take(&mut chunk.used) == 0 { chunk.idle + 1 } else { 0 };
            kept += chunk.size;
            // Past the first few megabytes lies what loading left behind, which goes at once.
            chunk.idle <= if kept <= 8 * Self::CHUNK_SIZE { Self::PATIENCE } else { 0 }
        });
    }
}
