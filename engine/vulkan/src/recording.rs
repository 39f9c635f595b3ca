//! The command buffers of one frame. A long frame is cut between its passes, and encoded on several threads.

use std::ops::Range;

use ash::vk;
use rayon::prelude::*;
use vulkiln_device::Result;
use vulkiln_device::driver::{Command, CommandList};

use crate::context::Context;
use crate::convert::Check;
use crate::encode::{Encoder, Scratch};

pub(crate) const MOST_PARTS: usize = 4;
/// Fewer commands than this are encoded sooner than a thread wakes.
const LEAST_PER_PART: usize = 4096;

#[derive(Default)]
pub(crate) struct Recording {
    parts: [Part; MOST_PARTS],
}

/// Each has its own pool, since only one thread at a time may use one.
#[derive(Default)]
struct Part {
    pool: vk::CommandPool,
    buffer: vk::CommandBuffer,
    commands: Range<usize>,
    scratch: Scratch,
}

/// Command buffers to run in order.
#[derive(Clone, Copy)]
pub(crate) struct Recorded {
    pub buffers: [vk::CommandBuffer; MOST_PARTS],
    pub count: usize,
}

impl Recording {
    pub fn create(&mut self, context: &Context) -> Result<()> {
        let pool = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(context.queues.families[0]);
        for part in &mut self.parts {
            // SAFETY: the family is one of the device's.
            unsafe {
                part.pool = context.device.create_command_pool(&pool, None).check()?;
                let one = vk::CommandBufferAllocateInfo::default().command_pool(part.pool).command_buffer_count(1);
                part.buffer = context.device.allocate_command_buffers(&one).check()?[0];
            }
        }
        Ok(())
    }

    /// # Safety
    /// What it recorded last must have finished, and `list` must keep the device's contract.
    pub unsafe fn record(
        &mut self,
        context: &Context,
        queries: vk::QueryPool,
        push_layout: vk::PipelineLayout,
        list: &CommandList,
    ) -> Result<Recorded> {
        let count = self.divide(&list.commands);
        let once = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: see above. The part is borrowed mutably, so no other thread uses its pool.
        let record = |part: &mut Part| unsafe {
            context.device.reset_command_pool(part.pool, vk::CommandPoolResetFlags::empty()).check()?;
            context.device.begin_command_buffer(part.buffer, &once).check()?;
            let encoder = Encoder::new(context, part.buffer, queries, push_layout, list);
            encoder.encode(part.commands.clone(), &mut part.scratch);
            context.device.end_command_buffer(part.buffer).check()
        };
        match &mut self.parts[..count] {
            [only] => record(only)?,
            parts => parts.par_iter_mut().try_for_each(record)?,
        }
        Ok(Recorded { buffers: self.parts.each_ref().map(|part| part.buffer), count })
    }

    /// Gives the first parts about equal shares, and says how many those are. A pass starts with nothing bound, so a
    /// cut after the label that ends one loses no state.
    fn divide(&mut self, commands: &[Command]) -> usize {
        let share = (commands.len() / MOST_PARTS).max(LEAST_PER_PART);
        let (mut count, mut start) = (0, 0);
        while count == 0 || start < commands.len() {
            let least = commands.len().min(start + share);
            let cut = commands[least..].iter().position(|command| *command == Command::EndLabel);
            let cut = cut.map(|at| least + at + 1).filter(|cut| commands.len() - cut >= LEAST_PER_PART);
            let end = cut.filter(|_| count + 1 < MOST_PARTS).unwrap_or(commands.len());
            self.parts[count].commands = start..end;
            (count, start) = (count + 1, end);
        }
        count
    }

    /// # Safety
    /// What it recorded must have finished.
    pub unsafe fn destroy(&mut self, context: &Context) {
        // SAFETY: see above. Destroying a null handle does nothing.
        self.parts.iter().for_each(|part| unsafe { context.device.destroy_command_pool(part.pool, None) });
    }
}
