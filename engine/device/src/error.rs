//! What can go wrong on a device.

/// The result of a call on a device.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The call breaks a rule of the API. It had no effect, and the device works on.
    #[error("{0}")]
    Misuse(String),
    /// Shaders do not fit each other, their pipeline, or what is bound to them. The device works on.
    #[error("{0}")]
    Mismatch(String),
    /// This GPU lacks a feature or format, or the request is past one of its limits.
    #[error("{0}")]
    Unsupported(String),
    /// The system has no Vulkan loader. The text is the system's reason.
    #[error("Vulkan is not installed: its loader could not be opened ({0})")]
    NoLoader(String),
    /// The Vulkan loader found no driver with a GPU.
    #[error("no Vulkan driver was found")]
    NoDriver,
    /// There are drivers, but none of their GPUs can do what was asked.
    #[error("{0}")]
    Unavailable(String),
    /// The GPU's memory is full.
    #[error("the GPU is out of memory")]
    OutOfDeviceMemory,
    /// The driver could get no more main memory.
    #[error("the graphics driver is out of main memory")]
    OutOfHostMemory,
    /// The GPU was reset or removed. Every later submission fails too: drop the device and open another, as an
    /// `App` does by itself.
    #[error("the GPU was lost, as can happen after a suspend, a driver update or a shader that never ends")]
    DeviceLost,
    /// The window can no longer be drawn to.
    #[error("the window's surface was lost")]
    SurfaceLost,
    /// Any other failure that the driver reports.
    #[error("the graphics driver failed: {0}")]
    Driver(String),
}

/// Returns an error of the given kind, with a formatted message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::error::out_of_line(|| $crate::Error::$kind(format!($($message)+))));
        }
    }};
}
pub(crate) use ensure;

/// Keeps the making of a message out of the code that runs for each draw.
#[cold]
#[inline(never)]
pub(crate) fn out_of_line(error: impl FnOnce() -> Error) -> Error {
    error()
}

impl Error {
    /// Puts the place where it happened before the message.
    pub(crate) fn within(mut self, place: impl std::fmt::Display) -> Self {
        if let Error::Misuse(text) | Error::Mismatch(text) | Error::Unsupported(text) | Error::Driver(text) = &mut self
        {
            *text = format!("{place}: {text}");
        }
        self
    }
}
