//! The trace that is being read, and the place in it.

use std::mem::{Discriminant, discriminant};

use vulkiln_vm::{Step, StepKind, Trace, Value};

use super::outline::Outline;

pub(super) struct Study {
    pub outline: Outline,
    /// The step that has just run.
    cursor: usize,
    came_from: usize,
    /// Each with the step that wrote it.
    pub variables: Vec<(String, Value, usize)>,
    /// Whether the listing has yet to scroll to the cursor.
    pub has_moved: bool,
}

/// A way to move through a trace.
#[derive(Clone, Copy)]
pub(super) enum Move {
    Back,
    Over,
    Into,
    Out,
    To(usize),
}

impl Study {
    /// `None` if the trace has no steps.
    pub fn new(trace: &Trace, cursor: usize) -> Option<Self> {
        let variables = trace.step(cursor).map(|_| trace.variables(cursor))?;
        Some(Self { outline: Outline::new(trace), cursor, came_from: cursor, variables, has_moved: true })
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn destination(&self, way: Move) -> Option<usize> {
        let Self { outline, cursor, .. } = self;
        match way {
            Move::Back => outline.over(*cursor, false),
            Move::Over => outline.over(*cursor, true),
            Move::Into => outline.step_into(*cursor, self.came_from).or_else(|| outline.over(*cursor, true)),
            Move::Out => outline.out(*cursor),
            Move::To(step) => Some(step),
        }
    }

    pub fn go(&mut self, trace: &Trace, way: Move) {
        if let Some(step) = self.destination(way) {
            self.came_from = std::mem::replace(&mut self.cursor, step);
            (self.variables, self.has_moved) = (trace.variables(step), true);
        }
    }
}

/// Whether two steps are the same place in the code.
pub(super) fn is_same_site(one: &Step<'_>, other: &Step<'_>) -> bool {
    (one.place(), discriminant(&one.kind()), one.name()) == (other.place(), discriminant(&other.kind()), other.name())
}

/// Finds a step again in the trace of another pixel, or of an edited file.
#[derive(Clone)]
pub(super) struct Bookmark {
    kind: Discriminant<StepKind>,
    name: String,
    line: u32,
    text: String,
    /// How often its place had been reached before.
    repeats: usize,
}

impl Bookmark {
    pub fn new(trace: &Trace, index: usize) -> Option<Self> {
        let step = trace.step(index)?;
        Some(Self {
            kind: discriminant(&step.kind()),
            name: step.name().to_owned(),
            line: step.place().line,
            text: trace.program().file(step.place()).line(step.place().line).to_owned(),
            repeats: trace.steps().take(index).filter(|other| is_same_site(other, &step)).count(),
        })
    }

    /// An edit either changes the line, or moves it.
    pub fn find(&self, trace: &Trace) -> Option<usize> {
        let mut places = Vec::new();
        for step in trace.steps().filter(|step| discriminant(&step.kind()) == self.kind && step.name() == self.name) {
            if places.iter().all(|known| !is_same_site(known, &step)) {
                places.push(step);
            }
        }
        let distance = |step: &Step<'_>| {
            let place = step.place();
            (trace.program().file(place).line(place.line) != self.text, place.line.abs_diff(self.line))
        };
        let site = places.into_iter().min_by_key(distance).filter(|step| !matches!(distance(step), (true, 1..)))?;
        let times = trace.steps().enumerate().filter(|(_, step)| is_same_site(step, &site));
        times.take(self.repeats + 1).last().map(|(index, _)| index)
    }
}
