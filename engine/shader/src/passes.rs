//! Runs the passes that follow the preprocessor, in order.

use crate::check::{Abandoned, Checker, Context};
use crate::ir::Module;
use crate::limits::{self, Depth};
use crate::names::Names;
use crate::preprocess::Unit;
use crate::reflect::Reflection;
use crate::report::Reports;
use crate::source::{SourceMap, Span};
use crate::tree::Tree;
use crate::{Optimization, Options, SpirvVersion, Stage, check, emit, ir, lower, optimize, parse, reflect};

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

pub(crate) struct Job<'a> {
    pub unit: &'a Unit,
    pub guest: Option<&'a Unit>,
    pub options: &'a Options,
    pub sources: &'a SourceMap,
    pub names: &'a mut Names,
    pub reports: &'a mut Reports,
}

/// The shader is too deep for an ordinary stack.
struct NeedsStack;

impl Passes {
    /// The SPIR-V and its reflection, unless errors were reported.
    pub fn run(&mut self, mut job: Job<'_>) -> Option<(Vec<u32>, Reflection)> {
        let reported = job.reports.list.len();
        if let Ok(output) = self.run_within(&mut job, Depth::SHALLOW) {
            return output;
        }
        // The parser and the lowering recurse. The caller's stack may be small, so a deep shader gets its own.
        job.reports.truncate(reported);
        let outcome = std::thread::scope(|scope| {
            let thread = std::thread::Builder::new().stack_size(limits::DEEP_STACK);
            let thread = thread.spawn_scoped(scope, || self.run_within(&mut job, Depth::FULL).ok().flatten());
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

    fn run_within(&mut self, job: &mut Job<'_>, depth: Depth) -> Result<Option<(Vec<u32>, Reflection)>, NeedsStack> {
        self.module.reset(job.unit.stage);
        self.tree.clear();
        let (unit, guest) = (job.unit, job.guest);
        let mut checker =
            Checker::new(job.context(&mut self.module, &mut self.tree), &mut self.check, unit.version, depth);
        parse::parse(unit, &mut checker, &mut self.parse);
        if let Some(guest) = guest {
            checker.begin_guest(guest.version);
            parse::parse(guest, &mut checker, &mut self.parse);
        }
        if checker.abandoned == Some(Abandoned::NeedsStack) {
            return Err(NeedsStack);
        }
        let end = guest.unwrap_or(unit).tokens.last().map_or(Span::NONE, |token| token.span);
        let Some(main) = checker.finish(end) else { return Ok(None) };
        lower::lower(job.context(&mut self.module, &mut self.tree), &mut self.lower, main);
        if job.options.optimization != Optimization::None && job.reports.error_count() == 0 {
            optimize::optimize(&mut self.module, job.options, &mut self.optimize);
        }
        Ok(self.output(job))
    }

    fn output(&mut self, job: &mut Job<'_>) -> Option<(Vec<u32>, Reflection)> {
        let (module, options) = (&self.module, job.options);
        if (module.stage >= Stage::RayGeneration || matches!(module.stage, Stage::Task | Stage::Mesh))
            && options.spirv() < SpirvVersion::V1_4
        {
            job.reports
                .error(Span::NONE, format!("{} shaders need SPIR-V 1.4", module.stage))
                .help("target Vulkan 1.2 or later");
        }
        if job.reports.error_count() > 0 {
            return None;
        }
        if (options.verify || cfg!(debug_assertions))
            && let Err(ir::Violation { function, instruction, rule }) = ir::verify(module)
        {
            job.reports
                .error(
                    Span::NONE,
                    format!("internal error: {rule}, at instruction {instruction} of function {function}"),
                )
                .note(ir::text(module, job.names));
            return None;
        }
        let input = emit::Input { module, names: job.names, sources: job.sources, options, version: job.unit.version };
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
        Some((words, reflect::reflect(module, job.names, capabilities)))
    }

    /// The IR of the last compile.
    #[cfg(test)]
    pub fn module(&mut self) -> &mut Module {
        &mut self.module
    }
}

impl Job<'_> {
    fn context<'a>(&'a mut self, module: &'a mut Module, tree: &'a mut Tree) -> Context<'a> {
        Context { names: self.names, sources: self.sources, reports: self.reports, options: self.options, module, tree }
    }
}
