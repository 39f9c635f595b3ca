//! Turns those of winit's panics that are the machine's fault, and no bug, into errors.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::sync::Once;

type Filter = fn(&PanicHookInfo<'_>) -> bool;

thread_local! {
    static EXPECTED: Cell<Option<Filter>> = const { Cell::new(None) };
    static CAUSE: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Any other panic, such as the game's own, is printed and passed on as usual.
pub(crate) fn as_error<T>(is_expected: Filter, action: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            // Where a panic cannot be caught, its message is all that the player gets.
            if cfg!(panic = "unwind") && EXPECTED.get().is_some_and(|is_expected| is_expected(panic)) {
                let text = panic.payload_as_str().unwrap_or("the window system failed");
                CAUSE.set(Some(text.trim_end_matches('.').to_owned()));
            } else {
                usual(panic);
            }
        }));
    });
    let outer = EXPECTED.replace(Some(is_expected));
    let result = panic::catch_unwind(AssertUnwindSafe(action));
    EXPECTED.set(outer);
    let cause = CAUSE.take();
    result.map_err(|payload| cause.unwrap_or_else(|| panic::resume_unwind(payload)))
}

/// On X11 most of a window's methods unwrap the server's answer.
pub(crate) fn is_lost_connection(panic: &PanicHookInfo<'_>) -> bool {
    let is_from_x11 = panic.location().is_some_and(|place| place.file().contains("platform_impl/linux/x11"));
    is_from_x11 && panic.payload_as_str().is_some_and(|text| text.contains("IoError"))
}
