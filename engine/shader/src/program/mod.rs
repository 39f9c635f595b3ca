//! Users' programs, such as toys, surfaces and effects: what their pragmas say, their parameters, and their messages.
//!
//! Such a program is a *guest* in one of the engine's shaders; see [`crate::Compiler::compile_hosted`].

pub(crate) mod annotations;
mod defaults;
mod format;
mod messages;
mod outline;
mod parameters;
mod value;

pub use defaults::SaveError;
#[doc(hidden)]
pub use defaults::with_defaults;
pub use messages::{Message, MessageBuffer, MessageKind, Messages, read_messages};
pub use outline::{Channel, Filter, Kind, Outline, Sampling, SurfaceModes};
pub use parameters::{Parameters, TextureParameter, Uniform};
pub use value::{Shape, Value, ValueError};

pub(crate) use defaults::Initializer;
pub(crate) use format::{Argument, Format};
pub(crate) use messages::{Site, layout};

/// The name of the uniform block that holds a guest's loose uniforms and live numbers.
pub const PARAMETERS: &str = "vulkiln_Parameters";

/// The name of the storage buffer that `printf`, `assert` and the loop guard write to.
pub const MESSAGES: &str = "vulkiln_Messages";
