//! What the engine tells the person at the keyboard, on standard error and on the screen.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use vulkiln_live::{Event, Pipelines};
use vulkiln_scene::HandleId;

use crate::Error;

const CONFIRMATION_STAYS: Duration = Duration::from_secs(2);

/// How long the failure of something that the user asked for is shown. Nothing else would take it away.
const ACTION_ERROR_STAYS: Duration = Duration::from_secs(10);

/// Writes a line to standard error. Unlike `eprintln!` it does not panic when the terminal has gone.
pub(crate) fn print(message: impl Display) {
    let _ = std::io::stderr().write_all(format!("{message}\n").as_bytes());
}

/// A file as panels name it.
pub(crate) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).display().to_string()
}

/// What an error other than a shader's is about. Each has at most one at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(not(feature = "tools"), expect(dead_code, reason = "some are the viewer's"))]
pub(crate) enum Subject {
    Frame,
    Asset(HandleId),
    Model,
    Environment,
    Grading,
    Surfaces,
    /// A click, a key or a drop.
    Action,
}

#[derive(Default)]
pub(crate) struct Notices {
    errors: BTreeMap<Subject, (String, Instant)>,
    /// With when it was first shown, so that it is seen however slow the frames are.
    confirmation: Option<(String, Option<Instant>)>,
    warned: BTreeSet<String>,
}

impl Notices {
    /// Shows an error until [`Notices::clear`].
    pub fn fail(&mut self, subject: Subject, error: &Error) {
        let text = error.labelled();
        if self.errors.get(&subject).is_none_or(|(before, _)| *before != text) {
            print(&text);
        }
        self.errors.insert(subject, (text, Instant::now()));
        self.confirmation = None;
    }

    pub fn warn(&mut self, text: &str) {
        let text = format!("warning: {text}");
        print(&text);
        self.errors.insert(Subject::Action, (text, Instant::now()));
    }

    /// For what a game may do wrong in every frame.
    pub fn warn_once(&mut self, text: String) {
        const MOST: usize = 1000;
        if self.warned.len() < MOST && !self.warned.contains(&text) {
            self.warn(&text);
            self.warned.insert(text);
        }
    }

    pub fn clear(&mut self, subject: Subject) {
        self.errors.remove(&subject);
    }

    pub fn confirm_reload(&mut self, file: &Path, time: Duration, numbers_only: bool) {
        let name = file_name(file);
        let how = if numbers_only { " (numbers only)" } else { "" };
        self.confirm(format!("reloaded {name} in {:.0} ms{how}", time.as_secs_f64().max(0.001) * 1e3));
    }

    pub fn confirm(&mut self, text: String) {
        print(&text);
        self.confirmation = Some((text, None));
    }

    /// Says whether a shader was reloaded.
    pub fn collect(&mut self, pipelines: &mut Pipelines) -> bool {
        let mut reloaded = false;
        self.confirmation.take_if(|(_, shown)| shown.is_some_and(|at| at.elapsed() > CONFIRMATION_STAYS));
        self.errors.retain(|subject, (_, since)| *subject != Subject::Action || since.elapsed() < ACTION_ERROR_STAYS);
        for event in pipelines.take_events() {
            match event {
                Event::Reloaded { file, time, numbers_only, .. } => {
                    self.confirm_reload(&file, time, numbers_only);
                    reloaded = true;
                }
                Event::Ignored(text) => self.warn(&text),
                Event::Failed(error) => {
                    print(Error::from(error).labelled());
                    self.confirmation = None;
                }
                Event::Warned(warnings) => print(warnings.to_string().trim_end()),
                _ => {}
            }
        }
        reloaded
    }

    #[cfg(feature = "tools")]
    pub fn errors(&self) -> impl Iterator<Item = &str> {
        self.errors.values().map(|(text, _)| text.as_str())
    }

    #[cfg(feature = "tools")]
    pub fn show_confirmation(&mut self) -> Option<&str> {
        let (text, shown) = self.confirmation.as_mut()?;
        shown.get_or_insert_with(Instant::now);
        Some(text)
    }
}
