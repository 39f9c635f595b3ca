//! Stages compiled for the VM: again for a debugger, or with no device at all.

use std::sync::Arc;

use vulkiln_shader::program::{Outline, Parameters};
use vulkiln_shader::registers::{self, Subject};
use vulkiln_shader::{Compiler, Options, Source, Stage};

use crate::program::{Revision, Setting, Values, check_preset};
use crate::reader::{Reader, Snapshot, Sources};
use crate::stage::{StageKey, Workshop};
use crate::{BuildError, Library, ParameterError, PictureFile, Program, ShaderSource, UserProgram};

fn compile(
    reader: &mut Reader,
    (stage, source): (Stage, &ShaderSource),
    options: &Options,
    traced: bool,
) -> Result<registers::Program, BuildError> {
    let (name, text) = reader.open(&source.main)?;
    let (host, guest) = (Source::new(&name, &*text).stage(stage), source.guest.as_ref().map(|it| reader.open(it)));
    let guest = guest.transpose()?;
    let subject = match &guest {
        Some((name, text)) => Subject::hosted(host, Source::new(name, &**text).stage(stage)),
        None => Subject::stage(host),
    };
    Ok(Compiler::new().compile_registers(subject.traced(traced), options, reader)?)
}

/// The fragment stage of a pipeline that has a probe, with the text that it was built from.
#[derive(Clone)]
pub struct ProbedStage {
    pub(crate) program: UserProgram,
    pub(crate) key: StageKey,
    pub(crate) workshop: Arc<Workshop>,
}

impl ProbedStage {
    /// The user's program that it hosts.
    pub fn program(&self) -> &UserProgram {
        &self.program
    }

    /// The same stage for the VM, traced. It takes the same resources as the one on the GPU, with the same layouts.
    pub fn compile_traced(&self) -> Result<registers::Program, BuildError> {
        let StageKey { stage, source, options, revision } = &self.key;
        let files = revision.as_ref().map(Revision::files).unwrap_or_default();
        let mut reader = Reader::new(&self.workshop.sources, &files, self.workshop.hot_reload);
        compile(&mut reader, (*stage, source), &options.clone().probe(None), true)
    }
}

/// What [`Pipelines`](crate::Pipelines) does for users' programs, for the VM and with no device. Each file is read once.
#[derive(Default)]
pub struct CpuPrograms {
    sources: Sources,
    files: Snapshot,
    presets: Vec<(String, String)>,
}

impl CpuPrograms {
    /// With [presets](crate::Pipelines::preset) by name, and libraries to include from.
    pub fn new(presets: Vec<(String, String)>, libraries: &[&'static Library]) -> Self {
        let programs = Self { presets, ..Self::default() };
        programs.sources.libraries.write().extend(libraries);
        programs
    }

    /// What a program's pragmas say.
    pub fn outline(&self, source: &ShaderSource) -> Result<Outline, BuildError> {
        let mut reader = self.reader();
        let (name, text) = reader.open(&source.main)?;
        Ok(Compiler::new().outline(Source::new(&name, &*text), &Options::new(), &mut reader)?)
    }

    /// Compiles the last of a pipeline's stages, with `printf` and `assert`.
    pub fn compile(&self, program: &Program, traced: bool) -> Result<registers::Program, BuildError> {
        let (stage, source) = program.stages.last().expect("a program has a stage");
        compile(&mut self.reader(), (*stage, source), &program.options.clone().messages(true), traced)
    }

    /// The content of a program's uniform block, and the picture of each of its samplers.
    pub fn values(&self, parameters: &Parameters) -> (Vec<u8>, Vec<Option<PictureFile>>) {
        let mut values = Values::default();
        values.declare(parameters);
        // `check_presets` tells the faults.
        self.presets.iter().for_each(|(name, text)| _ = values.set(name, Setting::Preset(text.clone())));
        let pictures = parameters.textures.iter().map(|it| Some(PictureFile::of_sampler(values.file(it)?, it)));
        let pictures = pictures.collect();
        (values.block(parameters, std::iter::empty()).to_vec(), pictures)
    }

    /// As [`Pipelines::check_presets`](crate::Pipelines::check_presets), for these programs.
    pub fn check_presets<'a>(&self, programs: impl Iterator<Item = &'a Parameters>) -> Result<(), ParameterError> {
        let parameters: Vec<_> = programs.cloned().map(Arc::new).collect();
        self.presets.iter().try_for_each(|(name, text)| check_preset(&parameters, name, text))
    }

    fn reader(&self) -> Reader<'_> {
        Reader::new(&self.sources, &self.files, false)
    }
}
