//! Keeps the shortest input of each kind of fault, so that one run finds many kinds.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, Once, PoisonError};

static PANIC: Mutex<Option<String>> = Mutex::new(None);

/// Faults are of one kind if their first lines differ only in numbers and quoted names.
pub fn report(input: &[u8], message: &str) {
    let line = message.lines().find(|line| !line.ends_with(':')).unwrap_or_default();
    let unquoted = line.split(['\'', '`', '"']).step_by(2).flat_map(str::chars);
    let kind: String = unquoted.filter(|letter| !letter.is_ascii_digit()).take(120).collect();
    let path = crate::folder("findings").join(format!("{:016x}.input", crate::hash(kind)));
    if path.metadata().is_ok_and(|known| known.len() <= input.len() as u64) {
        return;
    }
    std::fs::write(&path, input).unwrap();
    std::fs::write(path.with_extension("txt"), format!("{message}\n")).unwrap();
}

/// Reports a panic on any thread.
pub fn catch(input: &[u8], work: impl FnOnce()) {
    static HOOK: Once = Once::new();
    let last = || PANIC.lock().unwrap_or_else(PoisonError::into_inner);
    HOOK.call_once(|| {
        panic::set_hook(Box::new(move |panic| _ = last().get_or_insert_with(|| panic.to_string().replace('\n', " "))));
    });
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    // The product itself catches the panics of decoders that it wraps.
    if let Some(message) = last().take().filter(|_| outcome.is_err()) {
        report(input, &message);
    }
}
