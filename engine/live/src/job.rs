//! One build on a worker: from a request to a pipeline.

use std::sync::Arc;

use vulkiln_device::Pipeline;
use vulkiln_shader::{Compiler, Shader};

use crate::BuildError;
use crate::builds::{Builds, Request};
use crate::program::Revision;
use crate::recipe::{FixedState, Linked, Linker};
use crate::stage::{StageBuild, StageKey, Workshop};

pub(crate) struct Job {
    pub request: Arc<Request>,
    /// Which of the request's turns in the queue this is.
    pub turn: u64,
    pub revision: Option<Revision>,
    /// Whether there is a good build to keep if this one fails.
    pub has_good_build: bool,
    pub stages: Vec<Arc<StageBuild>>,
}

/// A good build.
#[derive(Default)]
pub(crate) struct Built {
    /// `None` where the plan calls for no pipeline.
    linked: Option<Box<Linked>>,
    pub shaders: Vec<Arc<Shader>>,
    /// The one of them whose parameters are bound.
    pub guest: Option<Arc<Shader>>,
    pub revision: Option<Revision>,
    /// The stage that has a probe.
    pub probed: Option<Box<StageKey>>,
}

impl Built {
    pub fn pipeline(&self) -> Option<&Pipeline> {
        self.linked.as_ref().map(|linked| &linked.pipeline)
    }

    /// Makes the same pipeline for another device.
    pub fn link_again(&mut self, linker: &Linker) -> vulkiln_device::Result<()> {
        if let Some(linked) = &mut self.linked {
            **linked = linker.link(linked.pipeline.name(), &self.shaders, &linked.state)?;
        }
        Ok(())
    }
}

impl Job {
    /// After a failure there may still be a build: a stand-in, for a pipeline that has no other.
    pub fn run(
        &mut self,
        builds: &Builds,
        workshop: &Workshop,
        compiler: &mut Compiler,
    ) -> (Option<Built>, Option<BuildError>) {
        let outline = match self.revision.as_ref().map(|revision| revision.read(workshop, compiler)).transpose() {
            Ok(outline) => outline,
            Err(error) => return (None, Some(error)),
        };
        let Some(recipe) = self.request.plan.recipe(outline.as_deref()) else {
            builds.claim_stages(self, Vec::new());
            return (Some(Built { revision: self.revision.clone(), ..Built::default() }), None);
        };
        let keys = recipe.program.stages.iter().map(|(stage, source)| StageKey {
            stage: *stage,
            source: source.clone(),
            options: workshop.options_for(*stage, source, &recipe.program.options_of(*stage)),
            revision: self.revision.clone().filter(|_| source.guest.is_some()),
        });
        self.stages = builds.claim_stages(self, keys.collect()).unwrap_or_default();

        // Every stage is compiled even after one has failed, so that the files of all of them are watched.
        let results: Vec<_> = self.stages.iter().map(|stage| stage.compile(workshop, compiler)).collect();
        if builds.has_overtaken(self) {
            return (None, None);
        }
        let link = |shaders| self.link(workshop, shaders, &recipe.state);
        match results.into_iter().collect::<Result<_, _>>().and_then(link) {
            Ok(built) => (Some(built), None),
            Err(error) => (self.unedited(workshop, compiler).and_then(|shaders| link(shaders).ok()), Some(error)),
        }
    }

    /// A pipeline that is first asked for while a library is broken has no last good build, but it has the embedded one.
    fn unedited(&self, workshop: &Workshop, compiler: &mut Compiler) -> Option<Vec<Arc<Shader>>> {
        if self.has_good_build || !self.stages.iter().any(|stage| stage.read_edited_library()) {
            return None;
        }
        self.stages.iter().map(|stage| stage.compile_unedited(workshop, compiler).ok()).collect()
    }

    fn link(&self, workshop: &Workshop, shaders: Vec<Arc<Shader>>, state: &FixedState) -> Result<Built, BuildError> {
        let plan = &self.request.plan;
        let path = plan.name();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let linked = workshop.linker().link(&name, &shaders, state).map_err(|cause| plan.link_error(cause))?;
        workshop.caches.read().store.iter().for_each(|store| store.keep_pipelines());
        let guest = self.stages.iter().rposition(|stage| stage.key.source.guest.is_some());
        let guest = guest.map(|index| Arc::clone(&shaders[index]));
        let probed =
            self.stages.iter().map(|stage| &stage.key).find(|key| key.options.has_probe()).cloned().map(Box::new);
        Ok(Built { linked: Some(Box::new(linked)), shaders, guest, revision: self.revision.clone(), probed })
    }
}
