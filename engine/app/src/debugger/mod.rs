//! The pixel debugger: picks a pixel, has it traced, and shows the trace.

mod listing;
mod outline;
mod overlay;
mod panel;
pub(crate) mod probing;
pub(crate) mod report;
mod study;
mod variables;
mod watch;

use std::time::Duration;

use egui::Id;
use glam::UVec2;
use vulkiln_device::Texture;
use vulkiln_live::UserProgram;
use vulkiln_render::PixelTrace;

use crate::editor::Place;
use crate::notices::Subject;
use crate::{Button, Context, Key, Result};
use overlay::Overlay;
use probing::{Prober, Traces};
pub use report::PixelReport;
use study::{Bookmark, Move, Study};
use watch::Watched;

/// How long the interface waits for a trace that is under way. Most take less, and so show a frame sooner.
const PATIENCE: Duration = Duration::from_millis(12);

#[derive(Default)]
pub(crate) struct Debugger {
    session: Option<Session>,
    /// Counts the sessions, so that each one's window finds its place anew.
    opened: u32,
}

struct Session {
    id: Id,
    prober: Prober,
    overlay: Overlay,
    pixel: Option<[u32; 2]>,
    /// What the last trace that was asked for depends on.
    circumstances: Circumstances,
    traces: Option<Traces>,
    /// An index into the traces.
    chosen: usize,
    study: Option<Study>,
    watched: Option<Watched>,
    is_closing: bool,
    /// What to go back to.
    was_paused: bool,
    had_mouse: bool,
}

#[derive(Default, PartialEq)]
struct Circumstances {
    programs: u64,
    time: f64,
    size: [u32; 2],
}

impl Debugger {
    pub fn is_open(&self) -> bool {
        self.session.is_some()
    }

    pub fn toggle(&mut self, context: &mut Context) {
        match self.session.take() {
            Some(session) => session.close(context),
            None => {
                self.opened += 1;
                let opened = Session::open(context, Id::unique(("debugger", self.opened)));
                self.session = opened.inspect_err(|error| context.notices.fail(Subject::Action, error)).ok();
            }
        }
    }

    pub fn update(&mut self, context: &mut Context) {
        let Some(session) = &mut self.session else { return };
        if let Err(error) = session.update(context) {
            context.notices.fail(Subject::Action, &error);
        }
        if session.is_closing {
            self.toggle(context);
        }
    }

    /// Comes before the game draws.
    pub fn begin_frame(&mut self, context: &mut Context) -> Result {
        let Some(Session { prober, watched, .. }) = &mut self.session else { return Ok(()) };
        let look = watched.as_mut().map(|watched| watched.look(prober.watched_range));
        prober.begin_frame(context, look)
    }

    /// Comes after the game has drawn, and covers its frame with the value that is watched.
    pub fn end_frame(&mut self, context: &mut Context, frame: Texture) -> Result {
        let Some(session) = &mut self.session else { return Ok(()) };
        let Some((mut painted, watched)) = session.prober.end_frame(context)?.zip(session.watched.as_ref()) else {
            return Ok(());
        };
        painted.depths.retain(|_| watched.has_depth);
        session.overlay.draw(context, &painted, frame)
    }

    /// Returns a place to open in the editor.
    pub fn show(&mut self, context: &mut Context, egui: &egui::Context, floor: f32) -> Option<Place> {
        let session = self.session.as_mut()?;
        if let Err(error) = session.receive(context) {
            context.notices.fail(Subject::Action, &error);
        }
        // Any other control may have changed the picture.
        let is_own =
            egui.pointer_latest_pos().and_then(|at| egui.layer_id_at(at)).is_some_and(|it| it.id == session.id);
        if !is_own && egui.is_pointer_over_egui() && egui.input(|input| input.pointer.any_released()) {
            session.prober.wanted = session.pixel;
        }
        session.show(context, egui, floor)
    }
}

impl Session {
    fn open(context: &mut Context, id: Id) -> Result<Self> {
        let session = Self {
            id,
            prober: Prober::start(context)?,
            overlay: Overlay::new(context)?,
            pixel: None,
            circumstances: Circumstances::default(),
            traces: None,
            chosen: 0,
            study: None,
            watched: None,
            is_closing: false,
            was_paused: context.clock.is_paused(),
            had_mouse: context.window.captures_mouse(),
        };
        context.clock.set_paused(true);
        context.window.capture_mouse(false);
        context.input.picker = Some(Default::default());
        Ok(session)
    }

    fn close(self, context: &mut Context) {
        self.prober.stop(context);
        self.overlay.destroy(context);
        context.clock.set_paused(self.was_paused && context.clock.is_paused());
        context.window.capture_mouse(self.had_mouse);
        context.input.picker = None;
    }

    fn pick(&mut self, pixel: [u32; 2]) {
        (self.pixel, self.prober.wanted) = (Some(pixel), Some(pixel));
    }

    fn update(&mut self, context: &mut Context) -> Result {
        let picked = context.input.picker.as_mut().and_then(|picker| picker.picked.take()).map(|at| at.as_uvec2());
        let programs = context.pipelines.programs().iter().map(UserProgram::version).sum();
        let circumstances = Circumstances { programs, time: context.clock.elapsed(), size: context.size };
        let input = &context.input;
        let is_steering = input.scroll() != 0.0
            || [Button::Right, Button::Middle].into_iter().any(|button| input.was_down(button))
            || input.keys().any(|key| !matches!(key, Key::F9 | Key::F10 | Key::F11 | Key::ShiftLeft | Key::ShiftRight));
        if picked.is_some() || is_steering || circumstances != self.circumstances {
            self.circumstances = circumstances;
            let pixel = picked.or(self.pixel.map(UVec2::from)).map(|pixel| pixel.min(UVec2::from(context.size) - 1));
            pixel.into_iter().for_each(|pixel| self.pick(pixel.into()));
        }
        self.follow_keys(context);
        self.watched.take_if(|watched| !context.pipelines.programs().contains(&watched.program));
        context.pipelines.set_watch(self.watched.as_ref().map(|watched| (&watched.program, watched.watch.clone())));
        self.prober.collect(&mut context.device, false)
    }

    fn follow_keys(&mut self, context: &Context) {
        let Some(((_, runs), study)) = self.traces.as_ref().zip(self.study.as_mut()) else { return };
        let Ok(trace) = &runs[self.chosen].trace else { return };
        let input = &context.input;
        let inwards =
            if input.was_down(Key::ShiftLeft) || input.was_down(Key::ShiftRight) { Move::Out } else { Move::Into };
        for (key, way) in [(Key::F9, Move::Back), (Key::F10, Move::Over), (Key::F11, inwards)] {
            if input.pressed(key) {
                study.go(trace, way);
            }
        }
        self.watched.iter_mut().for_each(|watched| watched.follow_cursor(trace, study.cursor()));
    }

    fn receive(&mut self, context: &mut Context) -> Result {
        self.prober.collect(&mut context.device, false)?;
        let Some((pixel, runs)) = self.prober.take_traces(PATIENCE)? else { return Ok(()) };
        self.watched.iter_mut().for_each(|watched| watched.follow_edits(&runs));
        let old = self.traces.replace((pixel, runs));
        let is_new_pixel = old.as_ref().is_none_or(|(before, _)| *before != pixel);
        let before = old.as_ref().and_then(|(_, runs)| runs.get(self.chosen));
        let cursor = self.study.take().map(|study| study.cursor());
        let bookmark = before.zip(cursor).and_then(|(run, cursor)| Bookmark::new(run.trace.as_ref().ok()?, cursor));

        let runs = self.traces.as_ref().map_or(&[][..], |(_, runs)| runs);
        let is_same = |run: &PixelTrace| before.is_some_and(|before| before.path == run.path);
        let has_nan =
            |run: &PixelTrace| !run.is_unseen() && run.trace.as_ref().is_ok_and(|it| it.first_nan().is_some());
        let same = match is_new_pixel {
            true => report::last_seen(runs, |run| is_same(run) && !run.is_unseen()),
            false => runs
                .get(self.chosen)
                .filter(|run| is_same(run))
                .map(|_| self.chosen)
                .or(report::last_seen(runs, is_same)),
        };
        let faulty = runs.iter().position(has_nan).filter(|_| is_new_pixel);
        let Some(index) = faulty.or(same).or_else(|| report::last_seen(runs, |_| true)) else { return Ok(()) };
        let found = bookmark
            .filter(|_| same == Some(index) && faulty.is_none())
            .and_then(|it| it.find(runs[index].trace.as_ref().ok()?));
        self.choose(index, found);
        // A trace that comes by itself must not pull the listing away from what is being read.
        self.study.iter_mut().for_each(|study| study.has_moved = is_new_pixel || found.is_none());
        Ok(())
    }

    /// With no `cursor`, it starts at what went wrong, or else at the end.
    fn choose(&mut self, index: usize, cursor: Option<usize>) {
        let trace = self.traces.as_ref().and_then(|(_, runs)| runs[index].trace.as_ref().ok());
        let start = |trace: &vulkiln_vm::Trace| {
            trace.first_nan().or(trace.first_non_finite()).or(trace.steps().len().checked_sub(1))
        };
        (self.chosen, self.study) =
            (index, trace.and_then(|trace| Study::new(trace, cursor.or_else(|| start(trace))?)));
    }
}
