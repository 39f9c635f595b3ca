//! `vulkiln test`, whose filters and output follow `cargo test`.

use std::fmt::Write as _;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use clap::Args;
use vulkiln_shader::{Compiler, FileIncluder, Options, Source};
use vulkiln_shader_library::WithLibrary;
use vulkiln_vm::Test;

use crate::compile::check::Program;

#[derive(Args)]
pub struct Tests {
    /// The shader files, and perhaps filters: only the tests whose names contain one of those run
    #[arg(required = true, value_name = "FILE|FILTER")]
    words: Vec<PathBuf>,
    /// Match filters exactly
    #[arg(long)]
    exact: bool,
    /// Leave out the tests whose names contain this
    #[arg(long, value_name = "FILTER")]
    skip: Vec<String>,
    /// List the tests, and run none
    #[arg(long)]
    list: bool,
    /// Show what the tests print even if they pass
    #[arg(long, visible_aliases = ["nocapture", "show-output"])]
    no_capture: bool,
    /// Print a character for each test, not a line
    #[arg(short, long)]
    quiet: bool,
    /// Search a folder for includes
    #[arg(short = 'I', value_name = "FOLDER")]
    folders: Vec<PathBuf>,
}

/// The word, if it could be a part of a function's name and is not the name of a file.
fn as_filter(word: &Path) -> Option<&str> {
    let is_name = |word: &&str| word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    word.to_str().filter(is_name).filter(|_| !word.is_file())
}

/// A reader such as `head` may have gone.
fn print(text: &str) {
    let mut output = io::stdout().lock();
    _ = output.write_all(text.as_bytes()).and_then(|()| output.flush());
}

fn counted(count: usize) -> String {
    format!("{count} test{}", if count == 1 { "" } else { "s" })
}

impl Tests {
    pub fn execute(self) -> ExitCode {
        let files: Vec<_> = self.words.iter().filter(|word| as_filter(word).is_none()).collect();
        if files.is_empty() {
            eprintln!("vulkiln: error: name a shader file to test; `{}` is none", self.words[0].display());
            return ExitCode::from(2);
        }
        let passed = files.iter().filter(|file| {
            let outcome = self.find(file).map(|tests| self.run(file, &tests));
            outcome.inspect_err(|message| eprintln!("{message}")).unwrap_or(false)
        });
        if passed.count() == files.len() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }

    fn find(&self, file: &Path) -> Result<Vec<Test>, String> {
        let mut includer = self.folders.iter().fold(FileIncluder::new(), |includer, folder| includer.directory(folder));
        let text = includer.read(file).map_err(|error| format!("vulkiln: error: {error}"))?;
        let (source, options, includer) = (Source::new(file, &text), Options::new(), &mut WithLibrary(&mut includer));
        let host =
            Program::of(source, &text, &options, &mut Compiler::new(), includer).and_then(|it| it.last_host(&options));
        let found = match &host {
            Some((host, options)) => Test::find(Some(host.source()), source, options, includer),
            None => Test::find(None, source, &options, includer),
        };
        let (mut tests, warnings) = found.map_err(|errors| errors.to_string())?;
        eprint!("{warnings}");
        for helper in tests.extract_if(.., |test| !test.is_runnable()) {
            eprintln!(
                "{}: warning: `{}` is not run, since a test takes and returns nothing",
                helper.location(),
                helper.name()
            );
        }
        if tests.is_empty() {
            return Err(format!(
                "vulkiln: error: `{}` has no tests: write one as `void test_name() {{ ... }}`",
                file.display()
            ));
        }
        Ok(tests)
    }

    fn is_chosen(&self, test: &Test) -> bool {
        let fits = |filter: &str| if self.exact { test.name() == filter } else { test.name().contains(filter) };
        let mut filters = self.words.iter().filter_map(|word| as_filter(word)).peekable();
        (filters.peek().is_none() || filters.any(fits)) && !self.skip.iter().any(|filter| fits(filter))
    }

    /// Returns whether all passed.
    fn run(&self, file: &Path, tests: &[Test]) -> bool {
        let (start, chosen): (_, Vec<_>) = (Instant::now(), tests.iter().filter(|test| self.is_chosen(test)).collect());
        if self.list {
            chosen.iter().for_each(|test| print(&format!("{}: test\n", test.name())));
            print(&format!("\n{}\n", counted(chosen.len())));
            return true;
        }
        eprintln!("     Running {}", file.display());
        print(&format!("\nrunning {}\n", counted(chosen.len())));
        let (mut details, mut failed) = (String::new(), String::new());
        for test in &chosen {
            let outcome = test.run();
            let mut printed: String =
                outcome.prints.iter().map(|it| format!("{}\n", it.text.trim_end_matches('\n'))).collect();
            if self.no_capture {
                print(&std::mem::take(&mut printed));
            }
            print(&match (self.quiet, outcome.result.is_ok()) {
                (true, passed) => if passed { "." } else { "F" }.to_owned(),
                (false, passed) => format!("test {} ... {}\n", test.name(), if passed { "ok" } else { "FAILED" }),
            });
            if let Err(error) = outcome.result {
                _ = write!(details, "\n---- {} stdout ----\n{printed}{error}\n", test.name());
                _ = writeln!(failed, "    {}", test.name());
            }
        }
        let failures = failed.lines().count();
        if failures > 0 {
            print(&format!("\nfailures:\n{details}\nfailures:\n{failed}"));
        }
        print(&format!(
            "\ntest result: {}. {} passed; {failures} failed; {} filtered out; finished in {:.2}s\n\n",
            if failures == 0 { "ok" } else { "FAILED" },
            chosen.len() - failures,
            tests.len() - chosen.len(),
            start.elapsed().as_secs_f64()
        ));
        failures == 0
    }
}
