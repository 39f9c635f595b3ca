//! Runs the passes that follow the preprocessor, in order.

use std::sync::Arc;

use crate::check::{Abandoned, Checker, Context, Exports, Subject};
use crate::import::Opened;
use crate::ir::Module;
use crate::limits::{self, Depth};
use crate::module::Reachable;
use crate::names::Names;
use crate::options::Output;
use crate::preprocess::{Guest, Unit};
use crate::report::Reports;
use crate::settings::Dependencies;
use crate::source::{SourceMap, Span};
use crate::tree::{Direction, Home, RoutineId, Tree};
use crate::{
    Diagnostics, Location, Optimization, Options, Shader, SpirvVersion, Stage, Version, check, emit, feedback, glsl,
    ir, lower, optimize, parse, reflect, registers,
};

/// Every pass's memory, kept from one compile to the next.
#[derive(Default)]
pub(crate) struct Passes {
    module: Module,
    tree: Tree,
    parse: parse::Memory,
    check: check::Memory,
    lower: lower::Memory,
    optimize: optimize::Memory,
    emit: emit::Memory,
}

/// The preprocessed sources of one compile.
#[derive(Clone, Copy)]
pub(crate) struct Program<'a> {
    pub unit: &'a Unit,
    /// Children before their parents.
    pub guests: &'a [Guest],
    /// Those that the unit uses, and those that the guests do.
    pub modules: [&'a [crate::Module]; 2],
    pub reachable: &'a [Reachable],
}

/// What is compiled.
#[derive(Clone, Copy)]
pub(crate) enum Origin<'a> {
    Glsl(Program<'a>),
    Spirv(&'a Opened<'a>),
}

pub(crate) struct Job<'a> {
    pub origin: Origin<'a>,
    pub options: &'a Options,
    pub sources: &'a SourceMap,
    pub names: &'a mut Names,
    pub reports: &'a mut Reports,
}

/// The shader is too deep for an ordinary stack.
struct NeedsStack;
type Attempt<T> = Result<Option<T>, NeedsStack>;

impl Passes {
    /// The shader without its warnings, unless errors were reported.
    pub fn compile(&mut self, job: Job<'_>) -> Option<Shader> {
        self.with_enough_stack(job, |passes, job, depth| {
            Ok(passes.make_ir(job, depth)?.and_then(|dependencies| passes.output(job, dependencies)))
        })
    }

    /// The shader as GLSL, and its stage, unless errors were reported.
    pub fn decompile(&mut self, job: Job<'_>) -> Option<(String, Stage)> {
        self.with_enough_stack(job, |passes, job, depth| {
            if passes.make_ir(job, depth)?.is_none() || !passes.is_sound(job) {
                return Ok(None);
            }
            Ok(glsl::decompile(&mut passes.module, job.names, job.reports).map(|text| (text, passes.module.stage)))
        })
    }

    pub fn check_module(&mut self, job: Job<'_>) -> Option<(Module, Tree, Exports)> {
        self.with_enough_stack(job, |passes, job, depth| {
            let checker = passes.check(job, Subject::Module, depth)?;
            let exports = checker.finish_module(depth == Depth::FULL);
            Ok(exports.map(|exports| (std::mem::take(&mut passes.module), std::mem::take(&mut passes.tree), exports)))
        })
    }

    /// The stage's register program without its warnings, unless errors were reported.
    pub fn compile_registers(&mut self, job: Job<'_>) -> Option<registers::Program> {
        self.with_enough_stack(job, |passes, job, depth| {
            Ok(passes.make_ir(job, depth)?.and_then(|_| passes.registers(job, registers::source_files(job.sources))))
        })
    }

    /// Each function of the guest that `wanted` picks by its name, unless errors were reported.
    pub fn compile_functions(
        &mut self,
        job: Job<'_>,
        wanted: &(dyn Fn(&str) -> bool + Sync),
    ) -> Option<Vec<registers::Function>> {
        self.with_enough_stack(job, |passes, job, depth| {
            let Some(mut roots) = passes.check_whole(job, depth)? else { return Ok(None) };
            roots.retain(|&root| wanted(job.names.text(passes.tree.routines[root].name)));
            let (files, globals) = (registers::source_files(job.sources), passes.module.globals.clone());
            let compile = |root| {
                passes.module.forget_code(&globals);
                let mut reports = Reports::default();
                let mut own = Job { reports: &mut reports, names: job.names, ..*job };
                passes.lower(&mut own, &[root]);
                let program = passes.registers(&mut own, files.clone());
                let diagnostics = Diagnostics::resolve(reports, job.sources, job.options);
                passes.function(job, root, program.ok_or(diagnostics))
            };
            Ok(Some(roots.into_iter().map(compile).collect()))
        })
    }

    fn function(
        &self,
        job: &Job<'_>,
        id: RoutineId,
        program: Result<registers::Program, Diagnostics>,
    ) -> registers::Function {
        let (routine, parameters) = (&self.tree.routines[id], self.tree.parameters_of(id));
        let without = |direction| parameters.iter().filter(move |it| it.direction != direction).map(|it| it.ty);
        let data_type = |ty| reflect::data_type(&self.module, job.names, ty);
        let (result, position) =
            (Some(routine.result).filter(|&ty| ty != ir::Type::VOID), job.sources.position(routine.span));
        let file = job.sources.file_name(routine.span).to_owned();
        registers::Function {
            name: job.names.text(routine.name).to_owned(),
            location: Location { file, line: position.line, column: position.column },
            arguments: without(Direction::Out).map(data_type).collect(),
            results: result.into_iter().chain(without(Direction::In)).map(data_type).collect(),
            program,
        }
    }

    fn registers(&mut self, job: &mut Job<'_>, files: Arc<[registers::SourceFile]>) -> Option<registers::Program> {
        self.is_sound(job).then_some(())?;
        let is_function = job.options.output == Output::Functions;
        let input = registers::Input { module: &self.module, names: job.names, sources: job.sources, is_function };
        let mut program = registers::build(input, files, job.reports)?;
        program.parameters = self.tree.extras.parameters.clone();
        Some(program)
    }

    /// The parser and the lowering recurse. The caller's stack may be small, so a deep shader gets its own.
    fn with_enough_stack<T: Send>(
        &mut self,
        mut job: Job<'_>,
        attempt: impl Fn(&mut Self, &mut Job<'_>, Depth) -> Attempt<T> + Sync,
    ) -> Option<T> {
        let reported = job.reports.list.len();
        // What is imported is lowered without being parsed, so only its module can tell how deep it is.
        if !job.program().is_some_and(|program| program.reachable.iter().any(|it| it.module.0.exports.is_deep))
            && let Ok(output) = attempt(self, &mut job, Depth::SHALLOW)
        {
            return output;
        }
        job.reports.truncate(reported);
        let outcome = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(limits::DEEP_STACK);
            let thread = thread.spawn_scoped(scope, || attempt(self, &mut job, Depth::FULL).ok().flatten());
            thread.map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        outcome.unwrap_or_else(|error| {
            job.reports.error(
                Span::NONE,
                format!("this deeply nested shader needs a thread of its own, which could not start: {error}"),
            );
            None
        })
    }

    /// Parses and checks every source.
    fn check<'a>(
        &'a mut self,
        job: &'a mut Job<'_>,
        subject: Subject,
        depth: Depth,
    ) -> Result<Checker<'a>, NeedsStack> {
        let Program { unit, guests, modules, reachable } = job.program().expect("only GLSL is checked");
        self.module.reset(unit.stage);
        self.tree.clear();
        let context = job.context(&mut self.module, &mut self.tree);
        let mut checker = Checker::new(context, &mut self.check, unit.version, subject, depth);
        checker.add_modules(reachable);
        checker.use_modules(modules[0]);
        parse::parse(unit, &mut checker, &mut self.parse);
        if subject == Subject::Host {
            checker.end_host();
        }
        for guest in guests {
            checker.begin_guest(guest, modules[1]);
            parse::parse(&guest.unit, &mut checker, &mut self.parse);
            if guest.prefix.is_empty() {
                checker.end_guest(guest.unit.end())
            } else {
                checker.end_child(guest.unit.end())
            }
        }
        if checker.abandoned == Some(Abandoned::NeedsStack) { Err(NeedsStack) } else { Ok(checker) }
    }

    /// Returns the functions to lower.
    fn check_whole(&mut self, job: &mut Job<'_>, depth: Depth) -> Attempt<Vec<RoutineId>> {
        let Some(program) = job.program() else {
            job.reports.error(Span::NONE, "SPIR-V has no functions that can be called by name");
            return Ok(None);
        };
        let (subject, end) = match program.guests.last() {
            Some(guest) => (Subject::Host, guest.unit.end()),
            None => (Subject::Shader, program.unit.end()),
        };
        Ok(self.check(job, subject, depth)?.finish(end))
    }

    /// Makes the IR of a whole stage, and optimises it.
    fn make_ir(&mut self, job: &mut Job<'_>, depth: Depth) -> Attempt<Dependencies> {
        let made = match job.origin {
            Origin::Glsl(_) => self.check_whole(job, depth)?.map(|roots| self.lower(job, &roots)),
            Origin::Spirv(opened) => self.import(job, opened, depth)?,
        };
        if made.is_some()
            && let Err(fault) = feedback::apply(&mut self.module, job.names, &job.options.feedback)
        {
            job.reports.error(Span::NONE, format!("the feedback layout does not fit: {fault}"));
        }
        Ok(made)
    }

    fn import(&mut self, job: &mut Job<'_>, opened: &Opened<'_>, depth: Depth) -> Attempt<Dependencies> {
        self.tree.clear();
        opened
            .import((&mut self.module, job.names, job.reports), job.options, depth.nesting)
            .map_err(|_| NeedsStack)?;
        // Nothing may rely on what came from outside before it is verified.
        if job.reports.error_count() > 0 || !self.verify(job) {
            return Ok(None);
        } else if job.options.optimization == Optimization::None {
            optimize::survey(&mut self.module, &mut self.optimize);
        } else {
            optimize::optimize(&mut self.module, job.options, &mut self.optimize);
        }
        Ok(Some(Dependencies::default()))
    }

    /// Makes the IR, and optimises it.
    fn lower(&mut self, job: &mut Job<'_>, roots: &[RoutineId]) -> Dependencies {
        let dependencies = lower::lower(job.context(&mut self.module, &mut self.tree), &mut self.lower, roots);
        if job.options.optimization != Optimization::None && job.reports.error_count() == 0 {
            optimize::optimize(&mut self.module, job.options, &mut self.optimize);
        }
        dependencies
    }

    /// Whether a back end may take the IR.
    fn is_sound(&self, job: &mut Job<'_>) -> bool {
        job.reports.error_count() == 0 && (!job.options.verify && !cfg!(debug_assertions) || self.verify(job))
    }

    fn verify(&self, job: &mut Job<'_>) -> bool {
        if let Err(ir::Violation { function, instruction, rule }) = ir::verify(&self.module) {
            let message = format!("internal error: {rule}, at instruction {instruction} of function {function}");
            job.reports.error(Span::NONE, message).note(ir::text(&self.module, job.names));
        }
        job.reports.error_count() == 0
    }

    fn output(&mut self, job: &mut Job<'_>, mut dependencies: Dependencies) -> Option<Shader> {
        let (module, options) = (&self.module, job.options);
        if options.spirv() < SpirvVersion::least_for(module.stage) {
            job.reports
                .error(Span::NONE, format!("{} shaders need SPIR-V 1.4", module.stage))
                .help("target Vulkan 1.2 or later");
        }
        self.is_sound(job).then_some(())?;
        let version = job.program().map_or(Version::LATEST, |program| program.unit.version);
        let input = emit::Input { module, names: job.names, sources: job.sources, options, version };
        let (words, capabilities) = emit::emit(input, &mut self.emit);
        if words[3] > limits::IDS || module.globals.len() > limits::GLOBALS {
            let message = format!(
                "this shader is too large for SPIR-V, which allows {} values and {} globals",
                limits::IDS,
                limits::GLOBALS
            );
            job.reports.error(Span::NONE, message);
            return None;
        }
        if let Some(capability) = emit::too_new(&capabilities, options.spirv()) {
            job.reports
                .error(Span::NONE, format!("{capability:?} needs SPIR-V 1.3"))
                .help("target Vulkan 1.1 or later");
            return None;
        }
        let extras = &mut self.tree.extras;
        let target_size = extras.target_size.map(|block| self.tree.variables[block].home);
        dependencies.target_size = matches!(target_size, Some(Home::Global(block)) if module.globals[block].used);
        Some(Shader {
            spirv: words,
            reflection: reflect::reflect(module, job.names, capabilities),
            warnings: Diagnostics::default(),
            dependencies,
            parameters: std::mem::take(&mut extras.parameters),
            sites: extras.sites.drain().collect(),
        })
    }

    /// The IR of the last compile.
    #[cfg(test)]
    pub fn module(&mut self) -> &mut Module {
        &mut self.module
    }
}

impl<'job> Job<'job> {
    fn program(&self) -> Option<Program<'job>> {
        if let Origin::Glsl(program) = self.origin { Some(program) } else { None }
    }

    fn context<'a>(&'a mut self, module: &'a mut Module, tree: &'a mut Tree) -> Context<'a> {
        Context { names: self.names, sources: self.sources, reports: self.reports, options: self.options, module, tree }
    }
}
