//! What this machine offers: its display and its GPUs.

use std::env;

use winit::error::EventLoopError;
use winit::event_loop::EventLoop;

use crate::panics;

pub use vulkiln_vulkan::Gpu;

/// What `vulkiln doctor` reports.
#[derive(Debug)]
#[non_exhaustive]
pub struct Checkup {
    /// Every GPU that a driver offers, the preferred one first.
    pub gpus: vulkiln_device::Result<Vec<Gpu>>,
    /// The display that windows would open on, or why there is none.
    pub display: Result<String, String>,
}

impl Checkup {
    /// Looks at the machine. It connects to the display, which a process can do only once, on its main thread.
    pub fn run() -> Self {
        let display = connect_to_display::<()>().map(|_| display_name().unwrap_or_else(|| env::consts::OS.to_owned()));
        Self { gpus: vulkiln_vulkan::list_gpus(&vulkiln_vulkan::Options::new().validation(false)), display }
    }
}

pub(crate) fn connect_to_display<T>() -> Result<EventLoop<T>, String> {
    // winit panics where one of the libraries that it opens is missing.
    let event_loop = panics::as_error(|_| true, || EventLoop::with_user_event().build())?;
    event_loop.map_err(|error| match (&error, display_name()) {
        (EventLoopError::Os(_), None) if cfg!(all(unix, not(target_os = "macos"))) => {
            "there is no display, as neither WAYLAND_DISPLAY nor DISPLAY is set".to_owned()
        }
        (EventLoopError::Os(_), Some(name)) => format!("{name} cannot be reached ({})", without_location(&error)),
        _ => without_location(&error),
    })
}

/// The display that winit picks: Wayland before X11, and an empty variable counts as unset.
fn display_name() -> Option<String> {
    let variables = [("Wayland", "WAYLAND_DISPLAY"), ("Wayland", "WAYLAND_SOCKET"), ("X11", "DISPLAY")];
    variables.into_iter().find_map(|(system, variable)| {
        let value = env::var(variable).ok().filter(|value| !value.is_empty())?;
        Some(format!("{system} display {value}"))
    })
}

/// winit starts its messages with the place in its own source, as in "os error at src/x.rs:12: the cause".
pub(crate) fn without_location(error: &dyn std::error::Error) -> String {
    let text = error.to_string();
    let cause = text.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": "));
    cause.map_or(text.as_str(), |(_, cause)| cause).to_owned()
}
