//! Tests of `vulkiln compile`, `reflect` and `test`, run as a user runs them.

mod code;
mod dependencies;
mod flags;
mod messages;
mod outputs;
mod programs;
mod reflect;
mod spirv;
mod testing;

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

const VULKILN: &str = env!("CARGO_BIN_EXE_vulkiln");
const EMPTY_SHADER: &str = "#version 450\nvoid main() {}\n";

/// A folder in which commands run.
struct Project(TempDir);

struct Outcome {
    status: i32,
    output: Vec<u8>,
    errors: String,
}

impl Project {
    fn new(files: &[(&str, &str)]) -> Project {
        let project = Project(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The names of the plain files at the top, hidden ones too, in order.
    fn listing(&self) -> String {
        let entries = fs::read_dir(self.0.path()).unwrap().map(Result::unwrap).filter(|entry| entry.path().is_file());
        let mut names: Vec<_> = entries.map(|entry| entry.file_name().into_string().unwrap()).collect();
        names.sort();
        names.join(" ")
    }

    fn run(&self, command: &mut Command, input: &str) -> Outcome {
        command.current_dir(&self.0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child =
            command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}; scripts/test installs it"));
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let done = child.wait_with_output().unwrap();
        let errors = String::from_utf8(done.stderr).unwrap();
        Outcome { status: done.status.code().expect("it should not be killed"), output: done.stdout, errors }
    }

    /// `arguments` are split at spaces.
    fn compile(&self, arguments: &str) -> Outcome {
        self.run(Command::new(VULKILN).arg("compile").args(arguments.split_whitespace()), "")
    }

    /// Runs one of SPIRV-Tools, preferring the newer build that `scripts/test` installs.
    fn spirv_tool(&self, name: &str, arguments: &str) -> Outcome {
        let program = vulkiln_testing::tool(name).expect("scripts/test installs SPIRV-Tools");
        self.run(Command::new(program).args(arguments.split_whitespace()), "")
    }
}

impl Outcome {
    /// The output of a command that should succeed.
    #[track_caller]
    fn bytes(self) -> Vec<u8> {
        assert_eq!(self.status, 0, "{}", self.errors);
        self.output
    }

    #[track_caller]
    fn text(self) -> String {
        String::from_utf8(self.bytes()).unwrap()
    }

    #[track_caller]
    fn fails(self, status: i32, message: &str) {
        assert!(self.status == status && self.errors.contains(message), "status {}: {}", self.status, self.errors);
        assert!(self.output.is_empty());
    }
}
