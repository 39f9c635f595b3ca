//! Finds the tools and Vulkan drivers that tests run on.
//!
//! A test that cannot run fails where `CI` is set. Elsewhere it passes, and is named in the file that
//! `VULKILN_LEFT_OUT` points to, or else on standard error. `VULKILN_TEST_TOOLS` is the prefix that holds
//! conda-forge's tools, driver and validation layer. `VULKILN_TEST_DRIVER` is the manifest of a driver to use in place
//! of the software ones.

#[cfg(feature = "gpu")]
mod drivers;
#[cfg(feature = "gpu")]
mod gpu;

use std::io::Write;
use std::path::PathBuf;
use std::{env, fs};

#[cfg(feature = "gpu")]
pub use drivers::{DriverKind, TestDriver, VALIDATION_PREFIX, drivers, stand_in};
#[cfg(feature = "gpu")]
pub use gpu::{Needs, gpu_test, on_each_driver, shader, with_driver};

/// The program with this name, from `VULKILN_TEST_TOOLS` or else the path. Without it the test is [left out](leave_out).
pub fn tool(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let path = env::var_os("PATH").unwrap_or_default();
    let folders = tools_prefix().map(|prefix| prefix.join("bin")).into_iter().chain(env::split_paths(&path));
    let found = folders.map(|folder| folder.join(&file)).find(|program| program.is_file());
    if found.is_none() {
        leave_out(&format!("`{name}` is not installed"));
    }
    found
}

/// Notes that the running test, or a part of it, cannot run.
///
/// # Panics
/// In CI, where every test must run.
pub fn leave_out(reason: &str) {
    let line = format!("{}: {reason}\n", test_name());
    let in_ci = env::var("CI").is_ok_and(|value| !["", "0", "false"].contains(&value.as_str()));
    assert!(!in_ci, "a test cannot run in CI: {line}");
    let written = match env::var_os("VULKILN_LEFT_OUT") {
        Some(path) => fs::File::options()
            .create(true)
            .append(true)
            .open(path)
            .and_then(|mut file| file.write_all(line.as_bytes())),
        // Not `eprint!`, which the test harness hides when a test passes.
        None => write!(std::io::stderr(), "left out: {line}"),
    };
    written.expect("the list of tests left out can be written");
}

fn tools_prefix() -> Option<PathBuf> {
    env::var_os("VULKILN_TEST_TOOLS").filter(|prefix| !prefix.is_empty()).map(PathBuf::from)
}

/// The test harness names each test's thread after it.
fn test_name() -> String {
    std::thread::current().name().unwrap_or("a test").to_owned()
}
