//! The entry to the compiler: sources in, a shader or its errors out.

use std::path::Path;

use crate::names::Names;
use crate::passes::{Job, Passes};
use crate::preprocess::{Input, Preprocessor};
use crate::reflect::Reflection;
use crate::report::Reports;
use crate::source::SourceMap;
use crate::{Diagnostics, Includer, Options, Stage};

/// A shader's text and the name under which messages show it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Source<'a> {
    pub(crate) name: &'a Path,
    pub(crate) text: &'a [u8],
    pub(crate) stage: Option<Stage>,
}

impl<'a> Source<'a> {
    /// A source whose stage comes from `#pragma shader_stage` or else from the extension of `name`.
    pub fn new(name: &'a (impl AsRef<Path> + ?Sized), text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name: name.as_ref(), text: text.as_ref(), stage: None }
    }

    /// States the stage outright.
    pub fn stage(mut self, stage: Stage) -> Self {
        self.stage = Some(stage);
        self
    }
}

/// Compiles shaders. Keep one per thread: it reuses its buffers, and nothing else, between compiles.
#[derive(Default)]
pub struct Compiler {
    pub(crate) names: Names,
    pub(crate) sources: SourceMap,
    pub(crate) preprocessor: Preprocessor,
    pub(crate) passes: Passes,
}

impl Compiler {
    /// A compiler. Making one costs next to nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// Compiles one stage.
    pub fn compile(
        &mut self,
        source: Source<'_>,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<Shader, Diagnostics> {
        self.build(source, None, options, includer)
    }

    /// Compiles a user's program, such as a toy, as part of the stage `host`.
    ///
    /// The two share no macros or names, except that `guest` sees what `host` lists in `#pragma export NAME...`, and
    /// must define each function that `host` declares without a body. `guest` needs no `#version` and no bindings.
    pub fn compile_hosted(
        &mut self,
        host: Source<'_>,
        guest: Source<'_>,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<Shader, Diagnostics> {
        self.build(host, Some(guest), options, includer)
    }

    fn build(
        &mut self,
        source: Source<'_>,
        guest: Option<Source<'_>>,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<Shader, Diagnostics> {
        let Compiler { names, sources, preprocessor, passes } = self;
        names.clear();
        sources.clear();
        let mut reports = Reports::default();
        let mut preprocess = |source, host| {
            preprocessor.run(Input { source, host, options, includer, names, sources, reports: &mut reports })
        };
        let units = preprocess(source, None).and_then(|unit| match guest {
            Some(guest) => preprocess(guest, Some((unit.version, unit.stage))).map(|guest| (unit, Some(guest))),
            None => Some((unit, None)),
        });
        let output = units.and_then(|(unit, guest)| {
            let output =
                passes.run(Job { unit: &unit, guest: guest.as_ref(), options, sources, names, reports: &mut reports });
            guest.into_iter().chain([unit]).for_each(|unit| preprocessor.recycle(unit));
            output
        });
        let diagnostics = Diagnostics::resolve(reports, sources, options);
        match output {
            Some((spirv, reflection)) if !diagnostics.has_errors() => {
                Ok(Shader { spirv, reflection, warnings: diagnostics })
            }
            _ => Err(diagnostics),
        }
    }
}

/// A compiled stage.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) spirv: Vec<u32>,
    pub(crate) reflection: Reflection,
    pub(crate) warnings: Diagnostics,
}

impl Shader {
    /// The SPIR-V module. Its one entry point is named `main`.
    pub fn spirv(&self) -> &[u32] {
        &self.spirv
    }

    /// The stage that it was compiled for.
    pub fn stage(&self) -> Stage {
        self.reflection.stage
    }

    /// What the shader shows to the outside.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    /// What the compiler found doubtful.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }
}
