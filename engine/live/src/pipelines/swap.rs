//! The swap between frames: which finished builds take effect, and how they are taken back.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::{Event, Handle, Pipelines};
use crate::BuildError;
use crate::builds::{Id, Outcome, Progress, Save, Slot, State};
use crate::job::Built;
use crate::program::{History, Revision};

/// How long a reload's error is held back. A file caught half written is complete by then, and its error never shows.
pub(super) const HOLD_ERRORS: Duration = Duration::from_millis(150);

pub(super) struct Entry {
    pub handle: Arc<Handle>,
    pub current: Option<Built>,
    pub error: Option<BuildError>,
    /// Kept until a frame has drawn with `current`, in case that turns out not to fit what is bound.
    pub previous: Option<Built>,
    swapped_in: u64,
    /// The save to confirm once `current` is known to work.
    unconfirmed: Option<Reload>,
}

struct Reload {
    save: Save,
    time: Duration,
    same_pipeline: bool,
}

impl Entry {
    pub fn new(handle: Arc<Handle>) -> Self {
        Self { handle, current: None, error: None, previous: None, swapped_in: 0, unconfirmed: None }
    }

    pub fn is_on_screen(&self, frame: u64) -> bool {
        self.current.is_some() && self.used_in() + 1 >= frame
    }

    pub fn program(&self) -> Option<Id> {
        self.handle.request.program
    }

    pub fn revision(&self) -> Option<&Revision> {
        self.current.as_ref()?.revision.as_ref()
    }

    fn used_in(&self) -> u64 {
        self.handle.request.used_in.load(Ordering::Relaxed)
    }

    fn has_pipeline_of(&self, other: &Built) -> bool {
        self.current.as_ref().is_some_and(|current| current.pipeline() == other.pipeline())
    }

    fn accept(&mut self, outcome: Outcome, frame: u64) {
        let same_pipeline = outcome.built.as_ref().is_some_and(|built| self.has_pipeline_of(built));
        if let Some(built) = outcome.built {
            let replaced = self.current.replace(built);
            // A build that no frame has drawn with is not one to fall back on.
            self.previous = self.previous.take().or(replaced);
            self.swapped_in = frame;
        }
        self.error = outcome.error;
        let save = outcome.save.filter(|_| self.error.is_none());
        self.unconfirmed = save.map(|save| Reload { time: outcome.finished - save.at, save, same_pipeline });
    }

    /// Takes only the error of a build whose revision was refused. With nothing to show, it keeps the reason for that.
    fn refuse(&mut self, outcome: Outcome) {
        self.error = outcome.error.or(self.error.take().filter(|_| self.current.is_none()));
    }

    fn take_back(&mut self) {
        if let Some(previous) = self.previous.take() {
            (self.current, self.unconfirmed) = (Some(previous), None);
        }
    }
}

/// What keeps finished builds waiting in one delivery.
#[derive(Clone, Copy)]
struct Holds {
    frame: u64,
    errors: Duration,
    /// The pipelines on screen change together. Otherwise a depth pass could disagree with a colour pass for a frame.
    reloads: bool,
}

impl Holds {
    fn keeps_error(self, outcome: &Outcome) -> bool {
        outcome.error.is_some() && outcome.save.is_some() && outcome.finished.elapsed() < self.errors
    }
}

impl Pipelines {
    /// Answers a frame that could not be recorded: puts back the pipelines that it was first to use after a reload.
    ///
    /// Returns whether there were any. If so, `cause` becomes their error and the frame can be recorded again.
    pub fn reject_reloaded(&mut self, cause: &dyn Display) -> bool {
        let (mut any, mut programs) = (false, Vec::new());
        for entry in self.entries.values_mut().filter(|entry| entry.used_in() == self.frame) {
            if entry.previous.as_ref().is_some_and(|previous| !entry.has_pipeline_of(previous)) {
                entry.take_back();
                self.events.report(Event::Failed(entry.error.insert(entry.handle.request.plan.error(cause)).clone()));
                programs.extend(entry.program());
                any = true;
            }
        }
        // A user's program goes back as a whole, if this frame is the one in which it changed.
        programs.retain(|id| self.entries[id].previous.is_some());
        let of_programs = |entry: &&mut Entry| entry.program().is_some_and(|id| programs.contains(&id));
        self.entries.values_mut().filter(of_programs).for_each(Entry::take_back);
        for (id, history) in self.builds.state.lock().programs.iter_mut().filter(|(id, _)| programs.contains(id)) {
            history.refused |= !history.is_undecided();
            history.accepted = self.entries[id].revision().cloned();
        }
        self.publish(&programs);
        self.list_speakers();
        any
    }

    /// Confirms the reloads of the frame that has ended, and lets go of the pipelines that they replaced.
    pub(super) fn end_trials(&mut self) {
        let (mut latest, mut numbers_only) = (None, true);
        for entry in self.entries.values_mut() {
            if entry.used_in() >= entry.swapped_in {
                entry.previous = None;
            }
            numbers_only &= entry.unconfirmed.as_ref().is_none_or(|reload| reload.same_pipeline);
            latest = latest.into_iter().chain(entry.unconfirmed.take()).max_by_key(|it| (it.save.at, it.time));
        }
        if let Some(Reload { save, time, .. }) = latest {
            self.events.confirm(save, time, numbers_only);
        }
    }

    pub(super) fn deliver(&mut self, hold_errors: Duration) {
        // An outline is in use for as long as its program lives.
        self.programs.iter().for_each(|program| _ = self.used(&program.0.own));
        let mut state = self.builds.state.lock();
        let State { slots, programs, .. } = &mut *state;
        let reloads = slots.iter().any(|(id, slot)| slot.is_building() && self.entries[id].is_on_screen(self.frame));
        let holds = Holds { frame: self.frame, errors: hold_errors, reloads };
        for (&id, history) in programs.iter_mut().filter(|(_, history)| history.is_undecided()) {
            decide(id, history, slots, &self.entries, holds);
        }

        let (mut any, mut changed) = (false, Vec::new());
        for (slot, entry) in slots.values_mut().zip(self.entries.values_mut()) {
            let Some(outcome) = slot.outcome() else { continue };
            let history = entry.program().map(|id| &programs[&id]);
            let accepted = history.is_none_or(|history| outcome.revision == history.accepted);
            let latest = history.is_none_or(|history| outcome.revision.as_ref() == Some(&history.latest));
            let undecided = history.is_some_and(History::is_undecided);
            if latest && (undecided || holds.keeps_error(outcome) || (holds.reloads && entry.current.is_some())) {
                continue;
            }
            let Progress::Finished(mut outcome) = mem::replace(&mut slot.progress, Progress::Delivered) else {
                continue;
            };
            self.may_hold_unused = true;
            // A build of older text is followed by one of the latest, to which the save belongs.
            if !latest && (undecided || !accepted) {
                slot.save = outcome.save.take();
                self.builds.queue_again(slot);
            }
            if accepted {
                self.events.report_outcome(&outcome);
                outcome.save.take_if(|_| !latest);
                entry.accept(outcome, self.frame);
                (any, slot.is_new, slot.has_good_build) = (true, false, entry.current.is_some());
                changed.extend(entry.program());
            } else if latest {
                self.events.report_outcome(&outcome);
                entry.refuse(outcome);
            }
        }
        drop(state);
        if any {
            self.publish(&changed);
            self.list_speakers();
        }
    }
}

/// Takes or refuses the latest revision of a user's program, if enough of its builds have finished to tell.
fn decide(id: Id, history: &mut History, slots: &BTreeMap<Id, Slot>, entries: &BTreeMap<Id, Entry>, holds: Holds) {
    let latest = history.latest.clone();
    let built = |slot: &Slot| slot.outcome().is_some_and(|outcome| outcome.revision.as_ref() == Some(&latest));
    // The first outline is taken by itself, since the pipelines that are asked for may depend on it.
    let is_first = history.accepted.is_none();
    let own = || slots.values().filter(|slot| slot.request.program == Some(id) && (!is_first || slot.request.id == id));
    let mut failures = own().filter(|slot| built(slot)).filter_map(Slot::outcome).filter(|it| it.error.is_some());
    if let Some(failure) = failures.next() {
        history.refused = !holds.keeps_error(failure);
        return;
    }
    if !built(&slots[&id]) || (holds.reloads && !is_first) {
        return;
    }
    // A variant that is off screen may follow later, unless the new outline changes what kind of pipeline it is.
    let on_screen = |slot: &Slot| entries[&slot.request.id].is_on_screen(holds.frame);
    let is_shown = own().any(|slot| slot.request.id != id && on_screen(slot));
    let recipe = |slot: &Slot, revision: Option<&Revision>| {
        slot.request.plan.recipe(revision.and_then(Revision::outline).map(Arc::as_ref))
    };
    let may_follow = |slot: &Slot| {
        is_shown && !on_screen(slot) && recipe(slot, history.accepted.as_ref()) == recipe(slot, Some(&latest))
    };
    if own().all(|slot| built(slot) || may_follow(slot)) {
        history.accepted = Some(latest.clone());
    }
}
