//! What the compiler's commands write to standard error.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use serde_json::{Value, json};
use vulkiln_shader::{Diagnostic, Diagnostics, Label, Location, MessageStyle};

use super::arguments::{Arguments, Usage};

const JSON_VERSION: u32 = 1;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum MessageFormat {
    #[default]
    Human,
    Short,
    Json,
}

impl MessageFormat {
    pub const NAMES: [(&str, Self); 3] = [("human", Self::Human), ("short", Self::Short), ("json", Self::Json)];
}

#[derive(Clone, Copy, Default)]
pub enum Color {
    #[default]
    Auto,
    Always,
    Never,
}

impl Color {
    pub const NAMES: [(&str, Self); 3] = [("auto", Self::Auto), ("always", Self::Always), ("never", Self::Never)];

    fn is_on(self) -> bool {
        let set = |name| std::env::var_os(name).filter(|value| !value.is_empty());
        match self {
            Color::Auto => {
                io::stderr().is_terminal() && set("NO_COLOR").is_none() && set("TERM").is_none_or(|term| term != "dumb")
            }
            Color::Always => true,
            Color::Never => false,
        }
    }
}

/// Why a file gave no output.
pub enum Failure {
    Source(Diagnostics),
    Other(String),
}

impl From<Diagnostics> for Failure {
    fn from(diagnostics: Diagnostics) -> Self {
        Failure::Source(diagnostics)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Failure::Other(error.to_string())
    }
}

pub fn report_usage(command: &str, Usage(problem): Usage) -> ExitCode {
    print(&format!("vulkiln: error: {problem}\nRun `vulkiln {command} --help` for the options.\n"));
    ExitCode::from(2)
}

pub fn report_failure(arguments: &Arguments, failure: &Failure) -> ExitCode {
    match failure {
        Failure::Source(diagnostics) => report(arguments, diagnostics),
        Failure::Other(message) if arguments.message_format == MessageFormat::Json => {
            let rendered = format!("vulkiln: error: {message}\n");
            let line =
                json!({ "version": JSON_VERSION, "severity": "error", "message": message, "rendered": rendered });
            print(&format!("{line}\n"));
        }
        Failure::Other(message) => print(&format!("vulkiln: error: {message}\n")),
    }
    ExitCode::FAILURE
}

pub fn report(arguments: &Arguments, diagnostics: &Diagnostics) {
    if diagnostics.is_empty() {
        return;
    }
    print(&match arguments.message_format {
        MessageFormat::Human if arguments.color.is_on() => diagnostics.render(MessageStyle::Colored) + "\n",
        MessageFormat::Human => diagnostics.render(MessageStyle::Plain) + "\n",
        MessageFormat::Short => diagnostics.render(MessageStyle::Short),
        MessageFormat::Json => diagnostics.iter().map(|diagnostic| format!("{}\n", to_json(diagnostic))).collect(),
    });
}

/// In one write, so that parallel builds do not mix their lines. There is nowhere to report a failure.
fn print(text: &str) {
    _ = io::stderr().write_all(text.as_bytes());
}

fn to_json(diagnostic: &Diagnostic) -> Value {
    let place = |at: &Location| json!({ "file": at.file.to_string_lossy(), "line": at.line, "column": at.column });
    let stretch = |message: &str, start: &Location, end: &Location| {
        let mut object = place(start);
        object["end_line"] = end.line.into();
        object["end_column"] = end.column.into();
        object["message"] = message.into();
        object
    };
    let labels = |list: &[Label]| list.iter().map(|at| stretch(at.message(), at.location(), at.end())).collect();
    let mut object = stretch(diagnostic.message(), diagnostic.location(), diagnostic.end());
    object["severity"] = diagnostic.severity().to_string().into();
    object["related"] = labels(diagnostic.related());
    object["expansions"] = labels(diagnostic.expansions());
    object["included_from"] = diagnostic.included_from().iter().map(place).collect();
    object["notes"] = diagnostic.notes().into();
    object["help"] = diagnostic.help().into();
    object["rendered"] = diagnostic.to_string().into();
    object["version"] = JSON_VERSION.into();
    object
}
