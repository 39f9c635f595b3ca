//! The programs under test.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, LazyLock, Mutex};
use std::thread::{self, JoinHandle};

use vulkiln_testing::{DriverKind, TestDriver, VALIDATION_PREFIX, leave_out};

use super::{PATIENCE, eventually};

/// Cargo does not promise a test the binaries of other packages or the examples, so they are asked for. After
/// `cargo test --workspace` has built everything this does nothing.
static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    let profile = folder.file_name().and_then(|name| name.to_str()).filter(|name| *name != "debug").unwrap_or("dev");
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(["build", "--workspace", "--bins", "--examples", "--profile", profile])
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    // Cargo sets these for the test, and build scripts that watch them would run again.
    for (name, _) in
        std::env::vars().filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    let output = cargo.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    folder
});

thread_local! {
    /// The one driver that draws to both kinds of display, with the layer that knows the most rules of swapchains.
    static DRIVER: Option<TestDriver> = DriverKind::Lavapipe.find().map(TestDriver::with_newer_layer);
}

/// `None` if the test is left out, since the driver that programs are given is missing.
pub fn can_draw() -> Option<()> {
    let found = DRIVER.with(Option::is_some);
    if !found {
        leave_out(&format!("{} is not installed", DriverKind::Lavapipe));
    }
    found.then_some(())
}

/// `vulkiln` with the words of `arguments`, in `folder`, with validation on and no display.
pub fn vulkiln(folder: &Path, arguments: &str) -> Command {
    let mut command = program("vulkiln");
    command.args(arguments.split_whitespace()).current_dir(folder);
    command
}

pub fn example(name: &str) -> Command {
    program(format!("examples/{name}"))
}

/// The file of a program that the workspace builds.
pub fn built(name: &str) -> PathBuf {
    BUILT.join(name)
}

/// A program of the workspace by its name, or any other by its whole path.
pub fn program(name: impl AsRef<Path>) -> Command {
    let mut command = Command::new(BUILT.join(name));
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
    DRIVER.with(|driver| {
        if let Some(driver) = driver {
            driver.configure(&mut command);
        }
    });
    command
}

/// A child process, which is killed if the test ends first.
pub struct Running {
    child: Child,
    errors: Arc<Mutex<String>>,
    error_reader: Option<JoinHandle<()>>,
    lines: Receiver<String>,
}

pub struct Ended {
    pub status: Option<i32>,
    pub output: String,
    pub errors: String,
}

impl Running {
    pub fn start(command: &mut Command) -> Running {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        let (sender, lines) = mpsc::channel();
        read_lines(child.stdout.take().unwrap(), move |line| drop(sender.send(line)));
        let errors = Arc::<Mutex<String>>::default();
        let shared = Arc::clone(&errors);
        let reader = read_lines(child.stderr.take().unwrap(), move |line| *shared.lock().unwrap() += &(line + "\n"));
        Running { child, errors, error_reader: Some(reader), lines }
    }

    pub fn errors(&self) -> String {
        self.errors.lock().unwrap().clone()
    }

    #[track_caller]
    pub fn assert_alive(&mut self) {
        assert_eq!(self.child.try_wait().unwrap(), None, "it has ended:\n{}", self.errors());
    }

    #[track_caller]
    pub fn wait_for_message(&mut self, part: &str) {
        eventually(|| {
            self.assert_alive();
            self.errors().contains(part).then_some(()).ok_or_else(|| format!("no {part:?} in:\n{}", self.errors()))
        });
    }

    pub fn send_line(&mut self, line: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{line}").unwrap();
    }

    #[track_caller]
    pub fn read_line(&mut self) -> String {
        self.lines.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no answer:\n{}", self.errors()))
    }

    pub fn signal(&self, name: &str) {
        let script = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &script]).status().unwrap().success());
    }

    /// Asks it to end, and waits until it has.
    pub fn stop(&mut self) {
        self.signal("TERM");
        let _ = self.child.wait();
    }

    /// The hundredths of a second that its main thread has run for.
    pub fn main_thread_ticks(&self) -> u64 {
        let stat = std::fs::read_to_string(format!("/proc/{0}/task/{0}/stat", self.child.id())).unwrap();
        let fields: Vec<_> = stat.rsplit_once(") ").unwrap().1.split(' ').collect();
        fields[11..13].iter().map(|ticks| ticks.parse::<u64>().unwrap()).sum()
    }

    /// Waits for its end, which must have come with no panic and no validation message.
    #[track_caller]
    pub fn end(mut self) -> Ended {
        let status =
            eventually(|| self.child.try_wait().unwrap().ok_or_else(|| format!("still running:\n{}", self.errors())));
        self.error_reader.take().unwrap().join().unwrap();
        let errors = self.errors();
        assert!(!errors.contains(VALIDATION_PREFIX) && !errors.contains("panicked"), "{errors}");
        Ended { status: status.code(), output: self.lines.iter().map(|line| line + "\n").collect(), errors }
    }

    #[track_caller]
    pub fn succeed(self) -> Ended {
        let ended = self.end();
        assert_eq!(ended.status, Some(0), "{}", ended.errors);
        ended
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn read_lines(pipe: impl Read + Send + 'static, take: impl FnMut(String) + Send + 'static) -> JoinHandle<()> {
    thread::spawn(move || BufReader::new(pipe).lines().map_while(Result::ok).for_each(take))
}
