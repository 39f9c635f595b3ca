//! The part of [`Pipelines`] that serves a debugger.

use std::collections::HashMap;
use std::sync::Arc;

use vulkiln_device::Features;
use vulkiln_shader::probe::Watch;

use super::Pipelines;
use crate::stage::Probing;
use crate::{ProbedStage, UserProgram};

impl Pipelines {
    /// Builds the fragment stages of all users' programs again, with a [probe](vulkiln_shader::probe) or without. Those
    /// whose messages are turned off get none.
    #[doc(hidden)]
    pub fn set_probing(&mut self, enabled: bool) {
        let enabled =
            enabled && self.workshop.linker().builder.capabilities().features.contains(Features::FRAGMENT_STORES);
        if self.workshop.probing.read().is_some() != enabled {
            *self.workshop.probing.write() = enabled.then(Probing::default);
            self.build_programs_again();
        }
    }

    /// While probing, has one program paint one of its values, or none.
    #[doc(hidden)]
    pub fn set_watch(&mut self, watch: Option<(&UserProgram, Watch)>) {
        let watch = watch.map(|(program, watch)| (program.0.source.main.clone(), watch));
        let changed = self.workshop.probing.write().as_mut().filter(|it| it.watch != watch).map(|it| it.watch = watch);
        changed.into_iter().for_each(|()| self.build_programs_again());
    }

    /// The stages that have a probe now, by what [`Self::bind`] tags their draws with.
    #[doc(hidden)]
    pub fn probed_stages(&self) -> HashMap<u64, ProbedStage> {
        let stages = self.entries.iter().filter_map(|(id, entry)| {
            let (key, program) = (entry.current.as_ref()?.probed.clone()?, entry.handle.program.clone()?);
            Some((id.0, ProbedStage { program, key: *key, workshop: Arc::clone(&self.workshop) }))
        });
        stages.collect()
    }

    /// A stage whose options come out the same is not compiled again.
    fn build_programs_again(&mut self) {
        let mut state = self.builds.state.lock();
        let hosts = state.slots.iter_mut().filter(|(id, _)| self.entries[id].handle.program.is_some());
        hosts.for_each(|(_, slot)| self.builds.queue_again(slot));
    }
}
