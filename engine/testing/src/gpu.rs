//! Runs a test's body on chosen drivers.
//!
//! The loader picks drivers by the environment, so the test runs itself again in a process for each. That also
//! catches a driver's crash, and messages from as late as the instance's end.

use std::cell::Cell;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use vulkiln_device::{Capabilities, Device, Features, Format};
use vulkiln_shader::{Compiler, NoIncludes, Options, Shader, Source};

use crate::{DriverKind, TestDriver, VALIDATION_PREFIX, drivers, leave_out, test_name};

/// In a child, the number of the call within the test that it is to run.
const CHILD: &str = "VULKILN_TEST_CHILD";
const RAN: &str = "[the test's body ran]";
const LACKING: &str = "[the driver lacks what the test needs]";

/// A driver can hang, and CI must still end with a report.
const TIME_LIMIT: Duration = Duration::from_secs(300);

thread_local! {
    static CALLS: Cell<u32> = const { Cell::new(0) };
}

/// What a test needs of a driver.
#[derive(Clone, Debug)]
#[must_use]
pub struct Needs {
    features: Features,
    formats: Vec<Format>,
    shader_capabilities: Vec<u32>,
}

impl Default for Needs {
    fn default() -> Self {
        Self::new()
    }
}

impl Needs {
    /// No more than Vulkan 1.3.
    pub fn new() -> Self {
        Self { features: Features::empty(), formats: Vec::new(), shader_capabilities: Vec::new() }
    }

    /// Also these features.
    pub fn features(mut self, features: Features) -> Self {
        self.features |= features;
        self
    }

    /// Also sampling from, or rendering to, this format.
    pub fn format(mut self, format: Format) -> Self {
        self.formats.push(format);
        self
    }

    /// Also the SPIR-V capabilities that this shader declares.
    pub fn shader(mut self, shader: &Shader) -> Self {
        self.shader_capabilities.extend(&shader.reflection().capabilities);
        self
    }

    fn are_met(&self, offer: &Capabilities) -> bool {
        offer.features.contains(self.features)
            && self.formats.iter().map(|&format| offer.format(format)).all(|support| support.sampled || support.target)
            && self.shader_capabilities.iter().all(|capability| offer.shader_capabilities.contains(capability))
    }

    fn try_on_device(&self, body: impl FnOnce(&mut Device)) -> bool {
        let mut device =
            vulkiln_vulkan::open(&vulkiln_vulkan::Options::new()).unwrap_or_else(|error| panic!("{error}"));
        let met = self.are_met(device.capabilities());
        if met {
            body(&mut device);
        }
        met
    }
}

/// Runs `body` on the first driver that meets the needs. Any validation message fails the test.
///
/// Call this on the test's own thread. `body` runs in another process, which starts the test from its beginning.
pub fn gpu_test(needs: Needs, body: impl FnOnce(&mut Device)) {
    let Some(call) = parent_call(|| needs.try_on_device(body)) else { return };
    if !DriverKind::ALL.into_iter().filter_map(DriverKind::find).any(|driver| run_child(&driver, call)) {
        leave_out(&format!("no installed driver has {needs:?}"));
    }
}

/// Like [`gpu_test`], but on each driver that meets the needs.
pub fn on_each_driver(needs: Needs, body: impl FnOnce(&mut Device)) {
    let Some(call) = parent_call(|| needs.try_on_device(body)) else { return };
    if drivers().iter().filter(|driver| run_child(driver, call)).count() == 0 {
        leave_out(&format!("no installed driver has {needs:?}"));
    }
}

/// Like [`gpu_test`], but on one driver, and `body` opens Vulkan itself.
pub fn with_driver(kind: DriverKind, body: impl FnOnce()) {
    let Some(call) = parent_call(|| {
        body();
        true
    }) else {
        return;
    };
    if !kind.find().is_some_and(|driver| run_child(&driver, call)) {
        leave_out(&format!("{kind} is not installed"));
    }
}

/// Compiles a shader whose stage follows from `name`.
///
/// # Panics
/// With the compiler's messages, if it has errors.
pub fn shader(name: &str, text: &str) -> Shader {
    let compiled = Compiler::new().compile(Source::new(name, text), &Options::new(), &mut NoIncludes);
    compiled.unwrap_or_else(|errors| panic!("{errors}"))
}

/// In the parent, returns the number of this call. The child meant for this call runs `body` and ends.
fn parent_call(body: impl FnOnce() -> bool) -> Option<u32> {
    let call = CALLS.replace(CALLS.get() + 1);
    let Ok(wanted) = env::var(CHILD) else { return Some(call) };
    if wanted == call.to_string() {
        println!("{}", if vulkiln_vulkan::has_validation_layer() && body() { RAN } else { LACKING });
        std::process::exit(0);
    }
    None
}

/// Says whether the driver, and a validation layer for it, could run the test.
fn run_child(driver: &TestDriver, call: u32) -> bool {
    let mut command = Command::new(env::current_exe().expect("the test's program has a path"));
    command.args([&test_name(), "--exact", "--nocapture"]).env(CHILD, call.to_string()).stdin(Stdio::null());
    let (status, text) = run_to_end(driver.configure(&mut command)).expect("the test's program runs");
    assert!(!text.contains(VALIDATION_PREFIX), "on {driver}, the validation layer objected:\n{text}");
    assert!(
        status.success() && (text.contains(RAN) || text.contains(LACKING)),
        "on {driver}, the test failed ({status}):\n{text}"
    );
    print!("on {driver}:{text}");
    text.contains(RAN)
}

/// Returns standard output and error as one text.
fn run_to_end(command: &mut Command) -> io::Result<(ExitStatus, String)> {
    let log = tempfile::NamedTempFile::new()?;
    let mut child = command.stdout(log.as_file().try_clone()?).stderr(log.as_file().try_clone()?).spawn()?;
    let (started, mut note) = (Instant::now(), "");
    while child.try_wait()?.is_none() {
        if started.elapsed() > TIME_LIMIT {
            note = "\n[stopped at the time limit]";
            child.kill()?;
        }
        thread::sleep(Duration::from_millis(5));
    }
    Ok((child.wait()?, String::from_utf8_lossy(&fs::read(log.path())?).into_owned() + note))
}
