//! The part of [`Pipelines`] that moves to a new device when its own is lost.

use std::thread;

use vulkiln_device::Device;

use super::Pipelines;
use super::swap::Entry;
use crate::BuildError;
use crate::builds::{Progress, State};
use crate::recipe::Linker;

impl Pipelines {
    /// Moves to a device that takes the place of a lost one, on the same GPU. It waits while each pipeline is made again
    /// from its last good shaders, so handles, values and errors stay as they were. Pictures are read again.
    ///
    /// # Errors
    /// If the device cannot make one of them.
    pub fn restore(&mut self, device: &Device) -> Result<(), BuildError> {
        let linker = Linker::new(device.pipeline_builder());
        *self.workshop.linker.write() = linker.clone();
        let folder = self.workshop.caches.read().store.as_ref().map(|store| store.folder.clone());
        self.set_cache_folder(folder);
        self.listener.forget_buffer();
        self.pictures.load_again();
        self.build_unfinished_again();

        let link_again = |entry: &mut &mut Entry| {
            entry.previous = None;
            let linked = entry.current.as_mut().map_or(Ok(()), |built| built.link_again(&linker));
            linked.map_err(|cause| entry.handle.request.plan.link_error(cause))
        };
        let mut entries = Vec::from_iter(self.entries.values_mut());
        let share = entries.len().div_ceil(self.workers.len()).max(1);
        thread::scope(|scope| {
            let threads = Vec::from_iter(entries.chunks_mut(share).map(|entries| {
                let work = || entries.iter_mut().try_for_each(link_again);
                crate::thread("restore").spawn_scoped(scope, work).expect(crate::THREADS_START)
            }));
            threads.into_iter().try_for_each(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        })?;
        self.pictures.wait();
        Ok(())
    }

    /// Builds under way are for the lost device, and those that have failed may have failed for that reason.
    fn build_unfinished_again(&mut self) {
        let mut state = self.builds.state.lock();
        let State { slots, programs, .. } = &mut *state;
        let mut behind = Vec::new();
        for (&id, history) in programs.iter_mut().filter(|(_, it)| it.accepted.as_ref() != Some(&it.latest)) {
            history.begin_revision();
            behind.push(id);
        }
        for (slot, entry) in slots.values_mut().zip(self.entries.values_mut()) {
            let is_done = matches!(slot.progress, Progress::Delivered) && entry.error.is_none();
            entry.error.take_if(|error| matches!(error, BuildError::Device { .. }));
            if !is_done || entry.program().is_some_and(|id| behind.contains(&id)) {
                self.builds.queue_again(slot);
            }
        }
    }
}
