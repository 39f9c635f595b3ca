//! What this machine offers: its display and its GPUs.

use std::sync::Arc;
use std::{env, panic, thread};

use winit::error::EventLoopError;
use winit::event_loop::EventLoop;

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
    let event_loop = panic_as_error(|| EventLoop::with_user_event().build())?;
    event_loop.map_err(|error| match (&error, display_name()) {
        (EventLoopError::Os(_), None) if cfg!(all(unix, not(target_os = "macos"))) => {
            "there is no display, as neither WAYLAND_DISPLAY nor DISPLAY is set".to_owned()
        }
        (EventLoopError::Os(_), Some(name)) => format!("{name} cannot be reached ({})", without_location(&error)),
        _ => without_location(&error),
    })
}

/// winit panics where one of the libraries that it opens is missing, which is the machine's fault and no bug.
fn panic_as_error<T>(action: impl FnOnce() -> T + panic::UnwindSafe) -> Result<T, String> {
    let (usual, this_thread) = (Arc::new(panic::take_hook()), thread::current().id());
    let for_others = Arc::clone(&usual);
    panic::set_hook(Box::new(move |info| {
        // Where a panic cannot be caught, its message is all that the player gets.
        if cfg!(panic = "abort") || thread::current().id() != this_thread {
            for_others(info);
        }
    }));
    let result = panic::catch_unwind(action);
    panic::set_hook(Box::new(move |info| usual(info)));
    result.map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        text.unwrap_or("the window system failed").trim_end_matches('.').to_owned()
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
