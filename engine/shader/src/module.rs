//! Modules: libraries of GLSL that are checked once and shared.

use std::fmt;
use std::sync::Arc;

use crate::check::Exports;
use crate::names::Names;
use crate::source::{Extent, SourceMap};
use crate::tree::Tree;
use crate::{Diagnostics, SpirvVersion, ir};

/// Functions, structs, constants, variables and resources that [`crate::Compiler::compile_module`] has checked, for any
/// number of shaders, stages and threads to [use](crate::Source::using). Cloning it is cheap.
#[derive(Clone)]
pub struct Module(pub(crate) Arc<Library>);

pub(crate) struct Library {
    pub names: Names,
    pub sources: SourceMap,
    /// The part of `sources` that is not that of the modules it uses.
    pub own_sources: Extent,
    /// Its types, constants and globals. Nothing is lowered until a shader calls it.
    pub ir: ir::Module,
    pub tree: Tree,
    pub exports: Exports,
    /// All that it uses, directly or not.
    pub uses: Vec<Module>,
    pub spirv: SpirvVersion,
    pub warnings: Diagnostics,
}

impl Module {
    /// What the compiler found doubtful.
    pub fn warnings(&self) -> &Diagnostics {
        &self.0.warnings
    }

    pub(crate) fn is(&self, other: &Module) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Module").field(&self.0.sources.files().next().map(|file| file.0)).finish()
    }
}

/// A module that a compile can reach, with what to add to its addresses.
pub(crate) struct Reachable {
    pub module: Module,
    pub shift: u32,
}

/// Adds the text of these modules, and of those that they use, to a compile's.
pub(crate) fn add_sources<'a>(modules: impl Iterator<Item = &'a Module>, sources: &mut SourceMap) -> Vec<Reachable> {
    let mut reachable: Vec<Reachable> = Vec::new();
    for module in modules.flat_map(|module| module.0.uses.iter().chain([module])) {
        if !reachable.iter().any(|known| known.module.is(module)) {
            let shift = sources.add_module(&module.0.sources, module.0.own_sources);
            reachable.push(Reachable { module: module.clone(), shift });
        }
    }
    reachable
}
