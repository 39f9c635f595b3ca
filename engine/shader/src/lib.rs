//! A compiler from GLSL to SPIR-V, and back. It knows no Vulkan, window or file watcher.

mod arena;
mod builtins;
mod check;
mod compiler;
mod diagnostics;
mod emit;
mod evaluate;
mod extension;
mod feedback;
mod glsl;
mod import;
mod include;
mod ir;
mod limits;
mod lower;
mod module;
mod names;
mod optimize;
mod options;
mod parse;
mod passes;
mod preprocess;
#[doc(hidden)]
pub mod probe;
pub mod program;
pub mod reflect;
pub mod registers;
mod report;
pub mod settings;
mod source;
mod stage;
#[cfg(feature = "store")]
mod store;
mod structure;
mod token;
mod tree;

pub use compiler::{Compiler, Decompiled, Shader, Source};
pub use diagnostics::{Diagnostic, Diagnostics, Label, Location, MessageStyle, Severity};
pub use include::{FileIncluder, IncludeRequest, IncludedFile, Includer, NoIncludes};
pub use module::Module;
pub use options::{
    DebugInfo, Optimization, Options, Profile, ResourceClass, SpirvVersion, TargetEnv, Version, Warnings,
};
pub use preprocess::Preprocessed;
pub use stage::Stage;

/// Differs between any two versions of the compiler's source. A cache of shaders needs it in its keys.
pub const BUILD_ID: &str = env!("VULKILN_SHADER_BUILD");
