//! Compiles one stage, or finds it in the cache.

use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;
use vulkiln_device::Features;
use vulkiln_shader::probe::{Probe, Watch};
use vulkiln_shader::{Compiler, IncludeRequest, IncludedFile, Options, Shader, Source, Stage};

use crate::cache::{Caches, Inputs};
use crate::program::Revision;
use crate::reader::{Reader, Snapshot, Sources};
use crate::recipe::Linker;
use crate::source::Origin;
use crate::{BuildError, ShaderSource};

/// What all workers build with.
pub(crate) struct Workshop {
    /// Replaced with the device.
    pub linker: RwLock<Arc<Linker>>,
    pub sources: Sources,
    pub hot_reload: bool,
    /// Whether users' code gets the loop guard, `printf` and `assert`.
    pub diagnosing: AtomicBool,
    /// Set while a debugger is open.
    pub probing: RwLock<Option<Probing>>,
    pub caches: RwLock<Caches>,
    pub compiled: AtomicU64,
}

#[derive(Default)]
pub(crate) struct Probing {
    /// With the user's program that paints it.
    pub watch: Option<(Origin, Watch)>,
}

impl Probing {
    fn probe_of(&self, guest: &Origin) -> Probe {
        let mut probe = Probe::default();
        probe.watch = self.watch.as_ref().filter(|(watched, _)| watched == guest).map(|(_, watch)| watch.clone());
        probe
    }
}

impl Workshop {
    pub fn linker(&self) -> Arc<Linker> {
        Arc::clone(&self.linker.read())
    }

    /// A program's options as they apply to one of its stages.
    pub fn options_for(&self, stage: Stage, source: &ShaderSource, options: &Options) -> Options {
        let linker = self.linker();
        let capabilities = linker.builder.capabilities();
        let options = capabilities.shader_options(options.clone());
        if source.guest.is_none() && matches!(source.main, Origin::Library(library, _) if library.trusted) {
            return options;
        }
        let stores = match stage {
            Stage::Compute => Features::empty(),
            Stage::Fragment => Features::FRAGMENT_STORES,
            _ => Features::VERTEX_STORES,
        };
        let heard = self.diagnosing.load(Ordering::Relaxed) && capabilities.features.contains(stores);
        let silenced = options == options.clone().messages(false);
        let options = options.guard_loops(heard).messages(heard && !silenced);
        let probed = source.guest.as_ref().filter(|_| stage == Stage::Fragment && !silenced);
        let options = options.probe(self.probing.read().as_ref().zip(probed).map(|(it, guest)| it.probe_of(guest)));
        if self.hot_reload && source.guest.is_some() { options.live_numbers(true) } else { options }
    }
}

/// All that a compile depends on, apart from the content of files.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct StageKey {
    pub stage: Stage,
    pub source: ShaderSource,
    pub options: Options,
    /// The text of the user's program that it hosts.
    pub revision: Option<Revision>,
}

/// One compile, shared by all pipelines that have the stage. A change to one of its files ends its life.
pub(crate) struct StageBuild {
    pub key: StageKey,
    /// Its part of the include graph. The stages of a user's program all share that of their revision.
    files: Arc<Snapshot>,
    result: OnceLock<Result<Arc<Shader>, BuildError>>,
    read_edited_library: AtomicBool,
    pub warnings_reported: AtomicBool,
}

impl StageBuild {
    pub fn new(key: StageKey) -> Self {
        Self {
            files: key.revision.as_ref().map(Revision::files).unwrap_or_default(),
            key,
            result: OnceLock::new(),
            read_edited_library: AtomicBool::new(false),
            warnings_reported: AtomicBool::new(false),
        }
    }

    pub fn depends_on(&self, path: &Path) -> bool {
        self.files.has(path)
    }

    /// The shader, if it has been compiled and is good.
    pub fn shader(&self) -> Option<&Arc<Shader>> {
        self.result.get()?.as_ref().ok()
    }

    /// Whether another key differs only in settings that made no difference to this compile.
    pub fn serves(&self, other: &StageKey) -> bool {
        let StageKey { stage, source, options, revision } = &self.key;
        (stage, revision, source) == (&other.stage, &other.revision, &other.source)
            && (self.shader().map(|shader| shader.dependencies()))
                .is_some_and(|needs| needs.relevant(options) == needs.relevant(&other.options))
    }

    /// Compiles the stage, unless another thread has or is.
    pub fn compile(&self, workshop: &Workshop, compiler: &mut Compiler) -> Result<Arc<Shader>, BuildError> {
        let run = || {
            let mut reader = Reader::new(&workshop.sources, &self.files, workshop.hot_reload);
            let result = self.run(workshop, compiler, &mut reader);
            self.read_edited_library.store(reader.read_edited_library, Ordering::Relaxed);
            result
        };
        self.result.get_or_init(run).clone()
    }

    pub fn read_edited_library(&self) -> bool {
        self.read_edited_library.load(Ordering::Relaxed)
    }

    /// Compiles the stage with libraries as they were embedded.
    pub fn compile_unedited(&self, workshop: &Workshop, compiler: &mut Compiler) -> Result<Arc<Shader>, BuildError> {
        if self.read_edited_library() {
            self.run(workshop, compiler, &mut Reader::new(&workshop.sources, &self.files, false))
        } else {
            self.compile(workshop, compiler)
        }
    }

    fn run(
        &self,
        workshop: &Workshop,
        compiler: &mut Compiler,
        reader: &mut Reader,
    ) -> Result<Arc<Shader>, BuildError> {
        let StageKey { stage, source, options, .. } = &self.key;
        let main = reader.open(&source.main)?;
        let guest = source.guest.as_ref().map(|guest| reader.open(guest)).transpose()?;
        let (caches, folder) = (workshop.caches.read(), workshop.sources.folder.read().clone());
        let mut inputs = Inputs::new(&self.key, folder, [&main].into_iter().chain(&guest));
        if let Some(shader) = caches.find(&inputs, reader) {
            return Ok(Arc::new(shader));
        }

        workshop.compiled.fetch_add(1, Ordering::Relaxed);
        let mut includer = |request: IncludeRequest<'_>| {
            let found = reader.find(request.into());
            inputs.add(request.into(), found.as_ref().ok());
            found.map(|(name, text)| IncludedFile::new(name, &*text))
        };
        let host = Source::new(&main.0, &*main.1).stage(*stage);
        let result = match &guest {
            None => compiler.compile(host, options, &mut includer),
            Some((name, text)) => {
                compiler.compile_hosted(host, Source::new(name, &**text).stage(*stage), options, &mut includer)
            }
        };
        let shader = Arc::new(result?);
        caches.keep(inputs, &shader);
        Ok(shader)
    }
}
