//! Programs, display servers and files for the tests.

pub mod files;
pub mod process;
pub mod screen;
pub mod weston;
pub mod xvfb;

use std::time::{Duration, Instant};

/// Long, because the machine may be busy. It is reached only when a test fails.
pub const PATIENCE: Duration = Duration::from_secs(180);

/// Asks until there is an answer. The last refusal says why there was none.
#[track_caller]
pub fn eventually<T>(mut ask: impl FnMut() -> Result<T, String>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match ask() {
            Ok(answer) => return answer,
            Err(why) => assert!(Instant::now() < deadline, "gave up waiting: {why}"),
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}
