//! A trace as a reader sees it: visits to lines, inside calls and passes through loops.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use vulkiln_shader::registers::Place;
use vulkiln_vm::{StepKind, Trace};

/// A file's index, and a line's number.
pub(super) type Line = (u32, u32);

pub(super) fn line_of(place: Place) -> Line {
    (place.file, place.line)
}

/// One time that a line runs. What it calls lies between its steps.
pub(super) struct Visit {
    pub line: Line,
    pub steps: Vec<usize>,
    /// The steps that enter what it calls.
    entries: Vec<usize>,
    /// The index of its call among the scopes; none for a global's initialiser.
    call: Option<usize>,
}

impl Visit {
    fn first(&self) -> usize {
        self.steps[0]
    }

    pub fn last(&self) -> usize {
        self.steps[self.steps.len() - 1]
    }
}

/// A call, or a pass through a loop.
pub(super) struct Scope {
    pub steps: RangeInclusive<usize>,
    /// The function's name, or the whole loop.
    place: Place,
    /// Of a pass: which it is.
    pub pass: Option<u32>,
    parent: Option<usize>,
    /// Of a call: the visit that made it, unless the engine did.
    caller: Option<usize>,
}

#[derive(Default)]
pub(super) struct Outline {
    visits: Vec<Visit>,
    scopes: Vec<Scope>,
    /// For each step its visit, and its innermost scope.
    steps: Vec<(usize, Option<usize>)>,
    /// For each line its visits in order, and the function that it is in.
    lines: HashMap<Line, (Vec<usize>, Option<Place>)>,
}

fn contains(outer: Place, inner: Place) -> bool {
    let within = (outer.line, outer.column)..=(outer.end_line, outer.end_column);
    outer.file == inner.file && within.contains(&(inner.line, inner.column))
}

impl Outline {
    pub fn new(trace: &Trace) -> Self {
        let (mut outline, mut open) = (Self::default(), None::<usize>);
        // For each running call, its scope and its latest visit. The first is for what runs outside of all.
        let mut calls: Vec<(Option<usize>, Option<usize>)> = vec![(None, None)];
        for (index, step) in trace.steps().enumerate() {
            let (kind, place) = (step.kind(), step.place());
            let pass = if let StepKind::Pass(pass) = kind { Some(pass) } else { None };
            let ends = |scope: &Scope| {
                scope.pass.is_some()
                    && kind != StepKind::Enter
                    && (!contains(scope.place, place) || scope.place == place)
            };
            while let Some(scope) = open.map(|at| &outline.scopes[at]).filter(|scope| ends(scope)) {
                open = scope.parent;
            }
            if kind == StepKind::Enter || pass.is_some() {
                let is_called = index > 0 && trace.step(index - 1).is_some_and(|it| it.kind() == StepKind::Call);
                let caller = calls[calls.len() - 1].1.filter(|_| pass.is_none() && is_called);
                caller.into_iter().for_each(|caller| outline.visits[caller].entries.push(index));
                outline.scopes.push(Scope { steps: index..=index, place, pass, parent: open, caller });
                open = Some(outline.scopes.len() - 1);
                calls.extend(pass.is_none().then_some((open, None)));
            }
            let innermost = calls.len() - 1;
            let visit = outline.add_step(trace, index, calls[innermost]);
            calls[innermost].1 = Some(visit);
            outline.steps.push((visit, open));
            let mut outer = open;
            while let Some(scope) = outer.map(|at| &mut outline.scopes[at]) {
                (scope.steps, outer) = (*scope.steps.start()..=index, scope.parent);
            }
            if let Some((Some(call), _)) = calls.pop_if(|(call, _)| kind == StepKind::Return && call.is_some()) {
                open = outline.scopes[call].parent;
            }
        }
        outline
    }

    /// Returns the visit that the step has joined or begun.
    fn add_step(&mut self, trace: &Trace, index: usize, (call, latest): (Option<usize>, Option<usize>)) -> usize {
        let key = |index| trace.step(index).map(|step| (step.place(), step.name(), step.kind() == StepKind::Loop));
        let line = key(index).map_or((0, 0), |(place, ..)| line_of(place));
        // A loop that is all on one line comes to the same place again.
        let goes_on = |visit: &Visit| visit.line == line && visit.steps.iter().all(|&other| key(other) != key(index));
        let visit = latest.filter(|&visit| goes_on(&self.visits[visit])).unwrap_or_else(|| {
            let function = call.map(|call| self.scopes[call].place);
            self.lines.entry(line).or_insert((Vec::new(), function)).0.push(self.visits.len());
            self.visits.push(Visit { line, steps: Vec::new(), entries: Vec::new(), call });
            self.visits.len() - 1
        });
        self.visits[visit].steps.push(index);
        visit
    }

    pub fn visit(&self, step: usize) -> &Visit {
        &self.visits[self.steps[step].0]
    }

    /// The calls and passes that a step is in, the innermost first.
    pub fn scopes(&self, step: usize) -> impl Iterator<Item = &Scope> {
        std::iter::successors(self.steps[step].1, |&at| self.scopes[at].parent).map(|at| &self.scopes[at])
    }

    pub fn times_visited(&self, line: Line) -> usize {
        self.lines.get(&line).map_or(0, |(visits, _)| visits.len())
    }

    /// The visit whose values belong beside a line while a step is looked at: that of the same call and the same pass.
    /// A line that this pass skips has none, whatever it did in others.
    pub fn shown_visit(&self, line: Line, step: usize) -> Option<&Visit> {
        let (visits, function) = self.lines.get(&line)?;
        let split = visits.partition_point(|&visit| self.visits[visit].first() <= step);
        let [before, after] = [split.wrapping_sub(1), split].map(|at| visits.get(at).map(|&visit| &self.visits[visit]));
        for scope in self.scopes(step) {
            let before = before.filter(|visit| visit.last() >= *scope.steps.start());
            let found = before.or(after.filter(|visit| visit.first() <= *scope.steps.end()));
            let is_in_text = match scope.pass {
                Some(_) => line.0 == scope.place.file && (scope.place.line..=scope.place.end_line).contains(&line.1),
                None => *function == Some(scope.place),
            };
            if found.is_some() || is_in_text {
                return found;
            }
        }
        before.or(after)
    }

    /// Where a click on a line leads: to the visit that it shows, and from there to each next one.
    pub fn go_to_line(&self, line: Line, from: usize) -> Option<usize> {
        let (visits, _) = self.lines.get(&line)?;
        let next = || visits.iter().find(|&&visit| visit > self.steps[from].0).unwrap_or(&visits[0]);
        let shown = self.shown_visit(line, from).filter(|visit| visit.last() != from);
        Some(shown.unwrap_or_else(|| &self.visits[*next()]).last())
    }

    /// The next or the previous line of the same call, or else the line that made the call.
    pub fn over(&self, from: usize, forward: bool) -> Option<usize> {
        let own = self.steps[from].0;
        let onwards = || {
            let next = move |&visit: &usize| if forward { visit.checked_add(1) } else { visit.checked_sub(1) };
            std::iter::successors(next(&own), next).map_while(|visit| self.visits.get(visit))
        };
        let is_outermost = |visit: &&Visit| visit.call.is_none_or(|call| self.scopes[call].caller.is_none());
        let same_call =
            onwards().find(|visit| visit.call == self.visits[own].call).filter(|visit| visit.call.is_some());
        same_call.map(Visit::last).or_else(|| self.out(from)).or_else(|| onwards().find(is_outermost).map(Visit::last))
    }

    /// The line that made the call.
    pub fn out(&self, from: usize) -> Option<usize> {
        Some(self.visits[self.scopes[self.visit(from).call?].caller?].last())
    }

    /// The start of the first call that the line makes; or of the next, if `came_from` is a step inside one.
    pub fn step_into(&self, from: usize, came_from: usize) -> Option<usize> {
        let visit = self.visit(from);
        let is_inside = self.visit(came_from).call != visit.call
            && visit
                .entries
                .iter()
                .any(|&entry| self.steps[entry].1.is_some_and(|call| self.scopes[call].steps.contains(&came_from)));
        let entry = visit.entries.iter().find(|&&entry| !is_inside || entry > came_from)?;
        Some(self.visit(*entry).last())
    }

    /// The same line in the next or the previous pass through a loop, or else the start of that pass.
    pub fn other_pass(&self, scope: &Scope, from: usize, forward: bool) -> Option<usize> {
        let (own, wanted) =
            (self.steps[*scope.steps.start()].1?, scope.pass?.checked_add_signed(if forward { 1 } else { -1 })?);
        let is_sibling = |other: &&Scope| (other.parent, other.place) == (scope.parent, scope.place);
        let other = match forward {
            true => self.scopes[own + 1..].iter().find(is_sibling),
            false => self.scopes[..own].iter().rfind(is_sibling),
        };
        let other = other.filter(|other| other.pass == Some(wanted))?;
        let visits = self.lines[&self.visit(from).line].0.iter().map(|&visit| self.visits[visit].last());
        Some(visits.into_iter().find(|step| other.steps.contains(step)).unwrap_or(*other.steps.start()))
    }
}
