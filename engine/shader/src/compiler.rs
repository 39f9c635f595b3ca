//! The entry to the compiler: sources in, a shader or its errors out.

use std::path::Path;
use std::sync::Arc;

use crate::import::{self, Opened};
use crate::module::{self, Library};
use crate::names::Names;
use crate::options::Output;
use crate::passes::{Job, Origin, Passes, Program};
use crate::preprocess::{Input, Preprocessor, Purpose};
use crate::program::{Kind, Outline, Parameters, Site};
use crate::reflect::Reflection;
use crate::report::Reports;
use crate::settings::Dependencies;
use crate::source::SourceMap;
use crate::{DebugInfo, Diagnostics, Includer, Module, Options, Stage, Version, registers};

/// A shader's text or its SPIR-V, and the name under which messages show it.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Source<'a> {
    pub(crate) name: &'a Path,
    pub(crate) text: &'a [u8],
    pub(crate) stage: Option<Stage>,
    pub(crate) modules: &'a [Module],
    pub(crate) entry: Option<&'a str>,
}

impl<'a> Source<'a> {
    /// A source whose stage comes from `#pragma shader_stage` or else from the extension of `name`.
    pub fn new(name: &'a (impl AsRef<Path> + ?Sized), text: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name: name.as_ref(), text: text.as_ref(), stage: None, modules: &[], entry: None }
    }

    /// States the stage outright.
    pub fn stage(mut self, stage: Stage) -> Self {
        self.stage = Some(stage);
        self
    }

    /// Chooses among the entry points of SPIR-V. Without it the stage decides, and then the name `main`.
    pub fn entry_point(mut self, name: &'a str) -> Self {
        self.entry = Some(name);
        self
    }

    /// Whether it is SPIR-V, by its first bytes or else by the extension `.spv`.
    pub fn is_spirv(&self) -> bool {
        import::is_spirv(self.text) || self.name.extension().is_some_and(|it| it.eq_ignore_ascii_case("spv"))
    }

    /// Lets the source use what these modules declare. Its own names hide theirs, and only what it calls is linked.
    pub fn using(mut self, modules: &'a [Module]) -> Self {
        self.modules = modules;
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

    /// Compiles one stage. SPIR-V comes out structured, and in the version that it came in.
    pub fn compile(
        &mut self,
        source: Source<'_>,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<Shader, Diagnostics> {
        self.build_shader(source, None, options, includer)
    }

    /// Writes one stage as GLSL, after any optimisation.
    pub fn decompile(
        &mut self,
        source: Source<'_>,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<Decompiled, Diagnostics> {
        let options = Options { debug_info: DebugInfo::None, ..options.clone() };
        let ((text, stage), warnings) = self.build(source, None, &options, includer, Passes::decompile)?;
        Ok(Decompiled { text, stage, warnings })
    }

    /// Compiles a user's program, such as a toy, as part of the stage `host`.
    ///
    /// The two share no macros or names, except that `guest` sees what `host` lists in `#pragma export NAME...`, and
    /// must define each function that `host` calls but gives no body. `guest` needs no `#version` and no bindings, and
    /// its loose uniforms become [`Shader::parameters`].
    pub fn compile_hosted(
        &mut self,
        host: Source<'_>,
        guest: Source<'_>,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<Shader, Diagnostics> {
        self.build_shader(host, Some(guest), options, includer)
    }

    /// Compiles a vertex, fragment or compute shader for the CPU. Its loops get no guard, since the VM has its own, and
    /// a guest's `printf` and `assert` need no buffer.
    pub fn compile_registers(
        &mut self,
        subject: registers::Subject<'_>,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<registers::Program, Diagnostics> {
        let options = options.for_registers(Output::Stage, subject.guest.is_some(), subject.traced);
        let (mut program, warnings) =
            self.build(subject.source, subject.guest, &options, includer, Passes::compile_registers)?;
        program.warnings = warnings;
        Ok(program)
    }

    /// Compiles for the CPU each function of a file that `wanted` picks by its name, in the order of the source. Those
    /// that take samplers are left out.
    ///
    /// The file is a guest. It needs a host only for the names that one exports, as a toy does. An index outside its
    /// array is an error when it happens, and derivatives are zero. Returns the warnings too.
    pub fn compile_functions(
        &mut self,
        host: Option<Source<'_>>,
        source: Source<'_>,
        wanted: impl Fn(&str) -> bool + Sync,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<(Vec<registers::Function>, Diagnostics), Diagnostics> {
        let stage = source.stage.or_else(|| Stage::from_path(source.name)).unwrap_or(Stage::Fragment);
        let host = host.unwrap_or(Source::new("<host>", "#version 460\nvoid main() {}\n").stage(stage));
        let options = options.for_registers(Output::Functions, true, false);
        self.build(host, Some(source), &options, includer, |passes, job| passes.compile_functions(job, &wanted))
    }

    /// Checks a library once, for shaders of any stage. It needs no `#version`, and has no inputs, outputs or `main`.
    ///
    /// Of the options, those that change what its text means count now: macros, the version, warnings, narrowing and
    /// `nan_clamp`. The others are those of each shader that uses it, whose SPIR-V version must be at least this one.
    pub fn compile_module(
        &mut self,
        source: Source<'_>,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<Module, Diagnostics> {
        let (mut names, mut sources, mut reports) = (Names::default(), SourceMap::default(), Reports::default());
        let input = Input { options, includer, names: &mut names, sources: &mut sources, reports: &mut reports };
        let unit = self.preprocessor.run(input, source, Purpose::Module);
        let own_sources = sources.extent();
        let reachable = module::add_sources(source.modules.iter(), &mut sources);
        let checked = unit.and_then(|unit| {
            let program = Program { unit: &unit, guests: &[], modules: [source.modules, &[]], reachable: &reachable };
            let job = Job {
                origin: Origin::Glsl(program),
                options,
                sources: &sources,
                names: &mut names,
                reports: &mut reports,
            };
            self.passes.check_module(job)
        });
        let warnings = Diagnostics::resolve(reports, &sources, options);
        let Some((ir, tree, exports)) = checked.filter(|_| !warnings.has_errors()) else { return Err(warnings) };
        let (uses, spirv) = (reachable.into_iter().map(|it| it.module).collect(), options.spirv());
        Ok(Module(Arc::new(Library { names, sources, own_sources, ir, tree, exports, uses, spirv, warnings })))
    }

    /// Reads the pragmas and names of a user's program. It is only preprocessed, so this needs no host.
    pub fn outline(
        &mut self,
        source: Source<'_>,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<Outline, Diagnostics> {
        let mut outline_as = |version| {
            let Compiler { names, sources, preprocessor, .. } = self;
            let mut reports = Reports::default();
            let input = Input::fresh(options, includer, names, sources, &mut reports);
            let guests = preprocessor.run_guest(input, source, version, Stage::Fragment);
            let outline = guests.map(|guests| Outline::of(source.name, &guests, names));
            let diagnostics = Diagnostics::resolve(reports, sources, options);
            outline.filter(|_| !diagnostics.has_errors()).ok_or(diagnostics)
        };
        // Toys have other predefined macros, and only the text can tell whether this is one.
        match outline_as(Version::LATEST) {
            Ok(outline) if outline.kind == Some(Kind::Toy) => outline_as(Version::TOY),
            Err(errors) if Kind::from_path(source.name).is_none() => outline_as(Version::TOY).map_err(|_| errors),
            outcome => outcome,
        }
    }

    fn build_shader(
        &mut self,
        source: Source<'_>,
        guest: Option<Source<'_>>,
        options: &Options,
        includer: &mut dyn Includer,
    ) -> Result<Shader, Diagnostics> {
        let (shader, warnings) = self.build(source, guest, options, includer, Passes::compile)?;
        Ok(Shader { warnings, ..shader })
    }

    /// Preprocesses, and has `compile` do the rest. Returns the warnings too.
    fn build<T>(
        &mut self,
        source: Source<'_>,
        guest: Option<Source<'_>>,
        options: &Options,
        includer: &mut dyn Includer,
        compile: impl FnOnce(&mut Passes, Job<'_>) -> Option<T>,
    ) -> Result<(T, Diagnostics), Diagnostics> {
        let Compiler { names, sources, preprocessor, passes } = self;
        let mut reports = Reports::default();
        let mut input = Input::fresh(options, includer, names, sources, &mut reports);
        if source.is_spirv() && guest.is_none() {
            let words = import::words(source, sources, &mut reports);
            let opened = words.as_deref().and_then(|words| Opened::new(words, source, sources, &mut reports));
            let made = opened.and_then(|opened| {
                // Each version forbids some of what older ones allow, such as strides on a local array.
                let options = &options.clone().spirv_version(opened.version());
                compile(passes, Job { origin: Origin::Spirv(&opened), options, sources, names, reports: &mut reports })
            });
            return conclude(made, Diagnostics::resolve(reports, sources, options));
        }
        let units = preprocessor.run(input.reborrow(), source, Purpose::Compile).and_then(|unit| match guest {
            Some(guest) => Some((preprocessor.run_guest(input, guest, unit.guest_version(), unit.stage)?, unit)),
            None => Some((Vec::new(), unit)),
        });
        let shader = units.and_then(|(guests, unit)| {
            let modules = [source.modules, guest.map_or(&[], |guest| guest.modules)];
            let reachable = module::add_sources(modules.into_iter().flatten(), sources);
            let program = Program { unit: &unit, guests: &guests, modules, reachable: &reachable };
            let shader =
                compile(passes, Job { origin: Origin::Glsl(program), options, sources, names, reports: &mut reports });
            guests.into_iter().map(|guest| guest.unit).chain([unit]).for_each(|unit| preprocessor.recycle(unit));
            shader
        });
        conclude(shader, Diagnostics::resolve(reports, sources, options))
    }
}

fn conclude<T>(made: Option<T>, warnings: Diagnostics) -> Result<(T, Diagnostics), Diagnostics> {
    match made {
        Some(made) if !warnings.has_errors() => Ok((made, warnings)),
        _ => Err(warnings),
    }
}

/// A stage as GLSL.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Decompiled {
    /// It is a whole shader, for Vulkan.
    pub text: String,
    /// The stage to compile it for.
    pub stage: Stage,
    /// What the compiler found doubtful, and what GLSL cannot say in this stage.
    pub warnings: Diagnostics,
}

/// A compiled stage.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "store", derive(serde::Serialize, serde::Deserialize))]
pub struct Shader {
    pub(crate) spirv: Vec<u32>,
    pub(crate) reflection: Reflection,
    pub(crate) warnings: Diagnostics,
    pub(crate) dependencies: Dependencies,
    pub(crate) parameters: Parameters,
    pub(crate) sites: Vec<Site>,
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

    /// Which settings made a difference.
    pub fn dependencies(&self) -> &Dependencies {
        &self.dependencies
    }

    /// The guest's loose uniforms and samplers.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// What the compiler found doubtful.
    pub fn warnings(&self) -> &Diagnostics {
        &self.warnings
    }
}
