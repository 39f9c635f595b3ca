//! A game with no display: for pictures, benchmarks and tests.

use std::thread;
use std::time::Duration;

use vulkiln_device::{Format, Texture, TextureDescription, TextureUsage};

use crate::engine::Engine;
use crate::{App, Context, Error, Game, InputEvent, Picture, Result};

const FORMAT: Format = Format::Rgba8Unorm;

/// A game that still asks for new pipelines, or is not settled, after this many frames never will be.
const MOST_FRAMES_TO_SETTLE: usize = 256;

/// A game that runs only when told to, and draws to a texture. Make one with [`App::headless`].
pub struct Headless<G> {
    engine: Engine<G>,
    target: Texture,
}

impl<G: Game> Headless<G> {
    pub(crate) fn new(app: &App, start: impl FnOnce(&mut Context) -> Result<G>) -> Result<Self> {
        let device = vulkiln_vulkan::open(&app.vulkan_options())?;
        let size = app.size.unwrap_or(App::DEFAULT_SIZE);
        let mut context = Context::new(app, device, app.hot_reload.unwrap_or(false), FORMAT, size);
        let target = create_target(&mut context, size)?;
        Ok(Self { engine: Engine::new(app, context, start)?, target })
    }

    /// The game.
    pub fn game(&self) -> &G {
        &self.engine.game
    }

    /// The game and the engine, to change either.
    pub fn parts(&mut self) -> (&mut G, &mut Context) {
        (&mut self.engine.game, &mut self.engine.context)
    }

    /// Whether the game has called [`Context::exit`].
    pub fn has_exited(&self) -> bool {
        self.engine.context.exiting
    }

    /// Acts as the player. The game sees it in its next update.
    pub fn send(&mut self, event: InputEvent) {
        let context = &mut self.engine.context;
        context.window.follow_focus(&event);
        context.input.apply(event);
    }

    /// Updates the game once, as if this many seconds had passed.
    pub fn update(&mut self, seconds: f32) -> Result {
        self.engine.update(seconds)?;
        let context = &mut self.engine.context;
        if let Some(size) = context.window.take_requested_size() {
            let target = create_target(context, size)?;
            context.device.destroy_texture(std::mem::replace(&mut self.target, target));
            context.size = size;
        }
        Ok(())
    }

    /// Lays out what a window would show over the frame, [`Game::ui`] and the inspector, in an egui of your own.
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        self.engine.ui(ui);
    }

    /// Draws a frame that lacks nothing. It waits for loading and for builds, during which the clock stands still.
    pub fn draw(&mut self) -> Result {
        self.draw_until(|_| true)?;
        self.read_messages(true)
    }

    /// Draws as [`Headless::draw`] does until the game is settled, and reads the frame back.
    pub fn picture(&mut self) -> Result<Picture> {
        self.draw_until(G::is_settled)?;
        self.read_messages(false)?;
        let context = &mut self.engine.context;
        Ok(Picture { size: context.size, bytes: context.device.read_texture(self.target)? })
    }

    /// Ends the run, and writes the file of [`App::stats`].
    ///
    /// # Errors
    /// Also if a shader's assertion failed, or the loop guard had to stop it.
    pub fn finish(mut self) -> Result {
        self.engine.finish()?;
        match self.engine.inspector.console.has_faulted() {
            true => Err(Error::new("a shader failed while it ran, so the picture may be wrong")),
            false => Ok(()),
        }
    }

    fn read_messages(&mut self, patient: bool) -> Result {
        let Context { pipelines, device, .. } = &mut self.engine.context;
        // Waiting keeps frames from overlapping, which a scene with no program of the user's need not pay for.
        if !pipelines.programs().is_empty() {
            self.engine.inspector.console.receive(pipelines.wait_for_messages(device)?, patient);
        }
        Ok(())
    }

    fn draw_until(&mut self, done: impl Fn(&G) -> bool) -> Result {
        for _ in 0..MOST_FRAMES_TO_SETTLE {
            while self.engine.game.is_loading() {
                thread::sleep(Duration::from_millis(1));
                self.update(0.0)?;
            }
            self.engine.context.pipelines.wait()?;
            self.engine.report_builds()?;
            let complete = self.engine.draw(self.target, |_| Ok(()))?;
            self.engine.context.device.submit()?;
            if complete && done(&self.engine.game) {
                // A picture's fault is known only once a frame has been prepared.
                return self.engine.report_builds();
            }
        }
        Err(Error::new(format!("the picture is still not complete after {MOST_FRAMES_TO_SETTLE} frames")))
    }
}

fn create_target(context: &mut Context, [width, height]: [u32; 2]) -> Result<Texture> {
    let description = TextureDescription::new("picture", FORMAT, width, height).usage(TextureUsage::TARGET);
    Ok(context.device.create_texture(&description)?)
}
