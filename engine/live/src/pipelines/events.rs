//! What the person editing the shaders is told, each thing once.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use vulkiln_shader::Diagnostics;

use crate::BuildError;
use crate::builds::{Outcome, Save};
use crate::error::gist;
use crate::source::Origin;
use crate::stage::StageBuild;

/// Events that nobody collects are dropped past this many.
const MOST_EVENTS: usize = 256;

/// Something that the person editing the shaders should be told.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Event {
    /// A save has taken effect.
    #[non_exhaustive]
    Reloaded {
        /// The file that was saved.
        file: PathBuf,
        /// From the save to the end of the build.
        time: Duration,
        /// Whether the pipelines stayed as they were, because only numbers, defaults or comments changed.
        numbers_only: bool,
    },
    /// A build failed. The error stays in [`Pipelines::errors`](crate::Pipelines::errors) until a build succeeds.
    Failed(BuildError),
    /// A shader compiled with warnings.
    Warned(Diagnostics),
    /// A picture could not be read, or a value was set that no uniform takes. The text says which and why.
    Ignored(String),
}

#[derive(Default)]
pub(super) struct Events {
    list: VecDeque<Event>,
    last_confirmed: Option<Instant>,
    /// The latest save, and the messages given since. Variants finish one by one, mostly with the same to say.
    latest_save: Option<Instant>,
    told: Vec<String>,
}

impl Events {
    pub fn take(&mut self) -> impl Iterator<Item = Event> + '_ {
        self.list.drain(..)
    }

    pub fn forget_told(&mut self) {
        self.told.clear();
    }

    pub fn report(&mut self, event: Event) {
        let is_news = match &event {
            Event::Failed(error) => is_new(&mut self.told, error.gist()),
            Event::Warned(warnings) => is_new(&mut self.told, gist(warnings)),
            Event::Reloaded { .. } | Event::Ignored(_) => true,
        };
        self.list.extend(is_news.then_some(event));
        self.list.drain(..self.list.len().saturating_sub(MOST_EVENTS));
    }

    pub fn report_outcome(&mut self, outcome: &Outcome) {
        let saved = outcome.save.as_ref().map(|save| save.at);
        if saved > self.latest_save {
            self.latest_save = saved;
            self.told.clear();
        }
        let warnings = outcome.stages.iter().filter_map(|stage| warnings(stage, saved.is_some()));
        warnings.chain(outcome.error.clone().map(Event::Failed)).for_each(|event| self.report(event));
    }

    pub fn confirm(&mut self, save: Save, time: Duration, numbers_only: bool) {
        // Variants that are not on screen follow later, and are no news.
        if self.last_confirmed < Some(save.at) {
            self.last_confirmed = Some(save.at);
            self.report(Event::Reloaded { file: save.file, time, numbers_only });
        }
    }
}

/// A stage's warnings, once. Those of a library are news only to someone who is editing it.
fn warnings(stage: &StageBuild, reloaded: bool) -> Option<Event> {
    let users_own = !matches!(stage.key.source.innermost(), Origin::Library(..));
    let warnings = stage.shader()?.warnings();
    let wanted = !warnings.is_empty() && (users_own || (reloaded && stage.read_edited_library()));
    (wanted && !stage.warnings_reported.swap(true, Ordering::Relaxed)).then(|| Event::Warned(warnings.clone()))
}

pub(super) fn is_new(seen: &mut Vec<String>, text: String) -> bool {
    let new = !seen.contains(&text);
    if new {
        seen.push(text);
    }
    new
}
