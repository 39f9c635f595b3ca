//! The steps of a frame, which are the same with a window and without.

use std::time::{Duration, Instant};

use vulkiln_device::{Device, Error as DeviceError, Texture};

use crate::capture::Capture;
use crate::gpu::{GpuChoice, after_loss};
use crate::inspector::Inspector;
use crate::notices::{Subject, print};
use crate::stats::Stats;
use crate::{App, Context, Error, Game, Result};

/// The real time that the fixed steps of one update may take in a window. A game that cannot keep up slows down.
const LONGEST_STEPPING: Duration = Duration::from_millis(100);

/// The game is passed in, and so nothing here is compiled again for each game.
pub(crate) struct Engine {
    pub context: Context,
    /// Frames since the first complete one, which counts. Until there is one the game is starting.
    pub frames: u64,
    /// Whether someone is there to mend a shader that is broken at the start. If not, that ends the run.
    pub waits_for_saves: bool,
    /// Whether every run must come out the same, however long it takes: loads are waited for, and no step is dropped.
    pub is_scripted: bool,
    pub inspector: Inspector,
    pub gpu: GpuChoice,
    /// Whether no frame has been whole since the device was replaced.
    is_restoring: bool,
    /// Whether the game has had an update.
    has_begun: bool,
    presets_checked: bool,
    /// Whether the start has waited for a save. Someone is then at work in the window, and it stays open.
    has_waited: bool,
    stats: Option<Stats>,
}

impl Engine {
    pub fn new(app: &App, mut context: Context) -> Self {
        let stats = app.stats.clone().map(Stats::new);
        context.device.set_timing(stats.is_some());
        context.begin_update();
        Self {
            inspector: Inspector::new(app, &context),
            gpu: app.gpu.clone(),
            is_restoring: false,
            context,
            frames: 0,
            waits_for_saves: false,
            is_scripted: false,
            has_begun: false,
            presets_checked: false,
            has_waited: false,
            stats,
        }
    }

    /// Moves to the device that takes the place of a lost one.
    pub fn restore(&mut self, game: &mut dyn Game, device: Device) -> Result {
        self.inspector.let_go_of_device(&mut self.context);
        self.context.device = device;
        self.context.device.set_timing(self.stats.is_some());
        self.context.pipelines.restore(&self.context.device)?;
        self.is_restoring = true;
        self.context.notices.warn("the GPU was lost, and has been opened again");
        game.restore(&mut self.context)
    }

    /// Tells the likely cause of a stale handle.
    pub fn explain(&self, error: Error) -> Error {
        match error.downcast_ref() {
            Some(DeviceError::Misuse(cause)) if self.is_restoring => {
                after_loss(format_args!("the game has not made its own resources again in `Game::restore` ({cause})"))
            }
            _ => error,
        }
    }

    pub fn update(&mut self, game: &mut dyn Game, seconds: f32) -> Result {
        let (_span, began) = (tracing::info_span!("update").entered(), Instant::now());
        self.inspector.update(&mut self.context);
        self.report_capture();
        self.take_assets()?;
        if self.has_begun || !self.context.assets.is_loading() {
            self.has_begun = true;
            self.play(game, seconds)?;
        }
        self.context.input.end_update();
        // Last, so that a build that finished during the update still makes this frame.
        self.context.pipelines.update();
        self.report_builds()?;
        if let Some(messages) = self.context.pipelines.take_messages() {
            self.inspector.hear(messages, true);
        }
        self.context.device.add_cpu_time("update", began.elapsed());
        if let Some(stats) = &mut self.stats {
            stats.add_work(began.elapsed());
        }
        Ok(())
    }

    pub fn take_assets(&mut self) -> Result {
        if self.is_scripted {
            self.context.assets.wait();
        }
        let (reloads, strict) = (self.context.reloads(), self.is_scripted || !self.has_begun && !self.waits_for_saves);
        self.context.assets.poll(&mut self.context.notices, reloads, strict)
    }

    /// The game's part of an update.
    fn play(&mut self, game: &mut dyn Game, seconds: f32) -> Result {
        let (context, began) = (&mut self.context, Instant::now());
        context.clock.advance(seconds, context.capture.as_mut().and_then(Capture::step));
        context.begin_update();
        context.world.place_scenes();
        if context.clock.is_paused() && context.clock.delta() == 0.0 {
            context.input.forget_step_input();
        }
        let keeps_every_step = self.is_scripted || context.capture.is_some();
        while (keeps_every_step || began.elapsed() < LONGEST_STEPPING) && context.clock.begin_step() {
            context.world.begin_step();
            context.input.begin_step();
            let stepped = game.fixed_update(context);
            context.input.end_step();
            let physics_began = Instant::now();
            context.world.end_step(context.clock.fixed_delta());
            context.device.add_cpu_time("physics", physics_began.elapsed());
            stepped?;
        }
        context.clock.end_steps();
        context.world.interpolate(context.clock.interpolation());
        context.world.animate(context.clock.delta());
        #[cfg(feature = "audio")]
        if let Some(camera) = context.world.window_camera() {
            context.audio.set_listener(vulkiln_scene::Transform::at(camera.position).rotated(camera.rotation));
        }
        game.update(context)?;
        context.end_update();
        Ok(())
    }

    /// Whether there is something to wait for before a frame is whole.
    pub fn is_loading(&self, game: &dyn Game) -> bool {
        game.is_loading() || self.context.assets.is_loading()
    }

    /// Whether the last frame was final.
    pub fn is_settled(&self, game: &dyn Game) -> bool {
        game.is_settled() && self.context.is_settled()
    }

    pub fn report_builds(&mut self) -> Result {
        if self.frames == 0 {
            match self.context.pipelines.check() {
                Err(_) if self.waits_for_saves => self.has_waited = true,
                checked => checked?,
            }
        }
        let Context { world, pipelines, notices, .. } = &mut self.context;
        world.check_scene_values(pipelines.programs()).into_iter().for_each(|text| notices.warn_once(text));
        if self.context.notices.collect(&mut self.context.pipelines) {
            self.inspector.forget_messages();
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
    pub fn ui(&mut self, game: &mut dyn Game, ui: &mut egui::Ui) {
        if self.has_begun || self.is_scripted {
            game.ui(&mut self.context, ui);
        }
        self.inspector.show(game, &mut self.context, ui);
    }

    /// Records the game's frame with `overlay` on top, and says whether it lacks nothing.
    pub fn draw(
        &mut self,
        game: &mut dyn Game,
        target: Texture,
        overlay: impl FnOnce(&mut Self, &mut dyn Game) -> Result,
    ) -> Result<bool> {
        let (_span, began) = (tracing::info_span!("draw").entered(), Instant::now());
        self.context.pipelines.prepare(&mut self.context.device)?;
        self.inspector.begin_frame(&mut self.context)?;
        self.draw_with_shaders_that_fit(game, target)?;
        self.inspector.draw(game, &mut self.context, target)?;
        let is_settled = self.is_settled(game);
        if let Some(capture) = self.context.capture.as_mut().filter(|_| is_settled) {
            capture.take(&mut self.context.device, target)?;
        }
        overlay(self, game)?;
        let complete = !self.is_loading(game) && self.context.pipelines.is_idle();
        self.is_restoring &= !complete;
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

    fn draw_with_shaders_that_fit(&mut self, game: &mut dyn Game, target: Texture) -> Result {
        if !self.has_begun && !self.is_scripted {
            return self.context.clear(target);
        }
        while let Err(error) = game.draw(&mut self.context, target) {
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

    pub fn finish(&mut self, game: &mut dyn Game) -> Result {
        game.end(&mut self.context);
        self.context.end_painting();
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
