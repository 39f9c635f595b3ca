//! What ends a game early.

use std::error::Error as StdError;
use std::fmt::{self, Display};
use std::process::ExitCode;

use vulkiln_live::BuildError;

use crate::notices::print;

/// The result of a step of a game.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Any error, so that `?` works on all of them in a game's code.
pub struct Error(Box<dyn StdError + Send + Sync>);

impl Error {
    /// An error that is only a message.
    pub fn new(message: impl Display) -> Self {
        Self(message.to_string().into())
    }

    /// The error inside, if it is of this type.
    pub fn downcast_ref<E: StdError + 'static>(&self) -> Option<&E> {
        self.0.downcast_ref()
    }

    /// Prints it on standard error, and returns exit status 1.
    pub fn report(&self) -> ExitCode {
        print(self.labelled());
        ExitCode::FAILURE
    }

    /// The message with the word "error" in it, once: the compiler's messages bring their own.
    pub(crate) fn labelled(&self) -> String {
        match self.downcast_ref() {
            Some(BuildError::Compile(_)) => self.to_string(),
            _ => format!("error: {self}"),
        }
    }
}

impl<E: StdError + Send + Sync + 'static> From<E> for Error {
    fn from(error: E) -> Self {
        Self(Box::new(error))
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(&self.0, formatter)
    }
}

/// The message too, since this is what a `main` that returns the error prints.
impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}
