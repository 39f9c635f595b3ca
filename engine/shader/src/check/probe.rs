//! The module that a probed shader calls.

use std::sync::OnceLock;

use super::Checker;
use super::scope::Binding;
use crate::options::{Added, Output};
use crate::probe::{self, Nearer};
use crate::tree::{Home, ProbeRuntime, RoutineId};
use crate::{Compiler, Module, NoIncludes, Options, Source, Stage, TargetEnv};

/// `probe.glsl`, checked once for each process.
fn runtime_module() -> &'static Module {
    static MODULE: OnceLock<Module> = OnceLock::new();
    MODULE.get_or_init(|| {
        let constants = [
            ("MOST_FRAGMENTS", probe::MOST_FRAGMENTS),
            ("RECORD_ROWS", probe::RECORD_ROWS),
            ("LESS", Nearer::Less as usize),
            ("LATER", Nearer::Later as usize),
        ];
        let options = Options::new().target(TargetEnv::Vulkan1_0);
        let options = constants.into_iter().fold(options, |options, (name, it)| options.define(name, format!("{it}u")));
        let source = Source::new("probe.glsl", include_str!("probe.glsl"));
        Compiler::new().compile_module(source, &options, &mut NoIncludes).expect("the tests compile this text")
    })
}

impl Checker<'_> {
    /// Imports the functions of the probe, if there is to be one, and returns them.
    pub(super) fn import_probe(&mut self) -> Vec<RoutineId> {
        if self.options.probe.is_none() || (self.stage, self.options.output) != (Stage::Fragment, Output::Spirv) {
            return Vec::new();
        }
        let library = self.add_internal(runtime_module());
        for (member, resource) in [("draw", Added::Aim), ("claimed", Added::Probe)] {
            if let Binding::Member(block, _) = self.import_name(library, member)
                && let Home::Global(block) = self.tree.variables[block].home
            {
                self.module.globals[block].decorations = self.added_decorations(resource);
            }
        }
        let routines = ["begin", "keep", "end", "watch", "paint"].map(|name| match self.import_name(library, name) {
            Binding::Routine(routine) => routine,
            _ => unreachable!("probe.glsl defines `{name}`"),
        });
        let [begin, keep, end, watch, paint] = routines;
        self.tree.extras.probe = Some(ProbeRuntime { begin, keep, end, watch, paint });
        routines.into()
    }
}
