//! A GLSL to SPIR-V compiler. It knows no Vulkan, window or file watcher.

mod compiler;
mod diagnostics;
mod extension;
mod include;
mod names;
mod options;
mod preprocess;
pub mod reflect;
mod report;
mod source;
mod stage;
mod token;

pub use compiler::{Compiler, Shader, Source};
pub use diagnostics::{Diagnostic, Diagnostics, Label, Location, MessageStyle, Severity};
pub use include::{FileIncluder, IncludeRequest, IncludedFile, Includer, NoIncludes};
pub use options::{DebugInfo, Options, Profile, ResourceClass, SpirvVersion, TargetEnv, Version, Warnings};
pub use preprocess::Preprocessed;
pub use stage::Stage;
