//! The steps of a frame, which are the same with a window and without.

use std::time::Instant;

use vulkiln_device::{Error as DeviceError, Texture};

use crate::capture::Capture;
use crate::inspector::Inspector;
use crate::notices::{Subject, print};
use crate::stats::Stats;
use crate::{App, Context, Error, Game, Result};

pub(crate) struct Engine<G> {
    /// Dropped before the device that its resources belong to.
    pub game: G,
    pub context: Context,
    /// Frames since the first complete one, which counts. Until there is one the game is starting.
    pub frames: u64,
    /// Whether someone is there to mend a shader that is broken at the start. If not, that ends the run.
    pub waits_for_saves: bool,
    pub inspector: Inspector,
    presets_checked: bool,
    /// Whether the start has waited for a save. Someone is then at work in the window, and it stays open.
    has_waited: bool,
    stats: Option<Stats>,
}

impl<G: Game> Engine<G> {
    pub fn new(app: &App, mut context: Context, start: impl FnOnce(&mut Context) -> Result<G>) -> Result<Self> {
        let stats = app.stats.clone().map(Stats::new);
        context.device.set_timing(stats.is_some());
        let inspector = Inspector::new(app, &context);
        Ok(Self {
            game: start(&mut context)?,
            context,
            frames: 0,
            waits_for_saves: false,
            inspector,
            presets_checked: false,
            has_waited: false,
            stats,
        })
    }

    pub fn update(&mut self, seconds: f32) -> Result {
        let (_span, began) = (tracing::info_span!("update").entered(), Instant::now());
        self.inspector.update(&mut self.context);
        self.report_capture();
        self.context.clock.advance(seconds, self.context.capture.as_mut().and_then(Capture::step));
        self.game.update(&mut self.context)?;
        self.context.input.end_update();
        // Last, so that a build that finished during the update still makes this frame.
        self.context.pipelines.update();
        self.report_builds()?;
        if let Some(messages) = self.context.pipelines.take_messages() {
            self.inspector.console.receive(messages, true);
        }
        self.context.device.add_cpu_time("update", began.elapsed());
        if let Some(stats) = &mut self.stats {
            stats.add_work(began.elapsed());
        }
        Ok(())
    }

    pub fn report_builds(&mut self) -> Result {
        if self.frames == 0 {
            match self.context.pipelines.check() {
                Err(_) if self.waits_for_saves => self.has_waited = true,
                checked => checked?,
            }
        }
        if self.context.notices.collect(&mut self.context.pipelines) {
            self.inspector.console.forget();
        }
        Ok(())
    }

    fn report_capture(&mut self) {
        match self.context.capture.take_if(|capture| capture.is_written()).map(Capture::finish) {
            Some(Ok(saved)) => self.context.notices.confirm(saved),
            Some(Err(error)) => self.context.notices.fail(Subject::Action, &error),
            None => {}
        }
    }

    /// Lays out the game's interface and the engine's.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        self.game.ui(&mut self.context, ui);
        self.inspector.show(&mut self.game, &mut self.context, ui);
    }

    /// Records the game's frame with `overlay` on top, and says whether it lacks nothing.
    pub fn draw(&mut self, target: Texture, overlay: impl FnOnce(&mut Self) -> Result) -> Result<bool> {
        let (_span, began) = (tracing::info_span!("draw").entered(), Instant::now());
        self.context.pipelines.prepare(&mut self.context.device)?;
        self.draw_with_shaders_that_fit(target)?;
        self.inspector.draw(&self.game, &mut self.context, target)?;
        if let Some(capture) = self.context.capture.as_mut().filter(|_| self.game.is_settled()) {
            capture.take(&mut self.context.device, target)?;
        }
        overlay(self)?;
        let complete = !self.game.is_loading() && self.context.pipelines.is_idle();
        if complete || self.frames > 0 {
            self.frames += 1;
        }
        if complete && !self.presets_checked {
            self.check_presets()?;
        }
        if let Some(stats) = &mut self.stats {
            stats.add_work(began.elapsed());
            stats.end_frame(&self.context.device, self.frames);
        }
        Ok(complete)
    }

    /// Values given by name can be judged only once every program has been built.
    fn check_presets(&mut self) -> Result {
        self.presets_checked = self.context.pipelines.check().is_ok();
        match self.context.pipelines.check_presets() {
            Err(error) if self.presets_checked && self.frames == 1 && !self.has_waited => return Err(error.into()),
            Err(error) if self.presets_checked => self.context.notices.fail(Subject::Action, &error.into()),
            _ => {}
        }
        Ok(())
    }

    fn draw_with_shaders_that_fit(&mut self, target: Texture) -> Result {
        while let Err(error) = self.game.draw(&mut self.context, target) {
            if !could_be_a_shaders_fault(&error) {
                return Err(error);
            }
            if !self.context.pipelines.reject_reloaded(&error) {
                // A shader's first build has nothing to go back to, but its next save may mend it.
                let hopeless = self.frames == 0 && !self.waits_for_saves;
                if hopeless || !matches!(error.downcast_ref(), Some(DeviceError::Mismatch(_))) {
                    return Err(error);
                }
                self.context.notices.fail(Subject::Frame, &error);
                return Ok(());
            }
        }
        self.context.notices.clear(Subject::Frame);
        Ok(())
    }

    pub fn finish(&mut self) -> Result {
        self.game.end(&mut self.context);
        self.context.capture.take().map(Capture::finish).transpose()?.into_iter().for_each(print);
        self.stats.as_ref().map_or(Ok(()), |stats| stats.write(&self.context))
    }
}

fn could_be_a_shaders_fault(error: &Error) -> bool {
    matches!(
        error.downcast_ref(),
        Some(DeviceError::Mismatch(_) | DeviceError::Misuse(_) | DeviceError::Unsupported(_))
    )
}
