//! A game with no display: for pictures, benchmarks and tests.

use std::thread;
use std::time::Duration;

use vulkiln_device::{Format, Texture, TextureDescription, TextureUsage};
use vulkiln_render::UiPainter;

use crate::engine::Engine;
use crate::gpu::{GpuChoice, is_loss};
use crate::window::Start;
use crate::{App, Context, Control, Error, Game, InputEvent, Picture, Result};

const FORMAT: Format = Format::Rgba8Unorm;

/// A game that still asks for new pipelines, or is not settled, after this many frames never will be.
const MOST_FRAMES_TO_SETTLE: usize = 256;

pub(crate) const SHADER_FAILED: &str = "a shader failed while it ran, so the picture may be wrong";

/// A game that runs only when told to, and draws to a texture. Make one with [`App::headless`].
pub struct Headless<G> {
    /// Dropped before the device that its resources belong to.
    game: G,
    stage: Stage,
}

/// All that does not depend on the game's type.
struct Stage {
    engine: Engine,
    target: Texture,
}

impl<G: Game> Headless<G> {
    pub(crate) fn new(app: &App, start: impl FnOnce(&mut Context) -> Result<G>) -> Result<Self> {
        let mut stage = Stage::new(app)?;
        Ok(Self { game: start(&mut stage.engine.context)?, stage })
    }

    /// The game.
    pub fn game(&self) -> &G {
        &self.game
    }

    /// The engine.
    pub fn context(&mut self) -> &mut Context {
        &mut self.stage.engine.context
    }

    /// The game and the engine, to change either.
    pub fn parts(&mut self) -> (&mut G, &mut Context) {
        (&mut self.game, &mut self.stage.engine.context)
    }

    /// Whether the game has called [`Context::exit`].
    pub fn has_exited(&self) -> bool {
        self.stage.engine.context.exiting
    }

    /// Acts as the player. The game sees it in its next update.
    pub fn send(&mut self, event: InputEvent) {
        self.context().window.follow_focus(&event);
        self.context().input.apply(event);
    }

    /// Holds a key or a button down, or lets it go.
    pub fn hold(&mut self, control: impl Into<Control>, down: bool) {
        self.send(if down { InputEvent::Press(control.into()) } else { InputEvent::Release(control.into()) });
    }

    /// Presses a key or a button, and lets it go.
    pub fn tap(&mut self, control: impl Into<Control>) {
        let control = control.into();
        [true, false].into_iter().for_each(|down| self.hold(control, down));
    }

    /// Updates the game once, as if this many seconds had passed, up to one. It first waits for the assets that are loading.
    ///
    /// # Errors
    /// The game's own, and that of an asset which could not be loaded.
    pub fn update(&mut self, seconds: f32) -> Result {
        self.stage.update(&mut self.game, seconds).or_else(|error| self.stage.survive(&mut self.game, error))
    }

    /// Plays for this many seconds, at 60 updates a second, and draws nothing.
    pub fn play(&mut self, seconds: f32) -> Result {
        (0..(seconds * 60.0).round() as u64).try_for_each(|_| self.update(1.0 / 60.0))
    }

    /// Lays out what a window would show over the frame, [`Game::ui`] and the inspector, in an egui of your own.
    #[doc(hidden)]
    pub fn ui(&mut self, ui: &mut egui::Ui) {
        self.stage.engine.ui(&mut self.game, ui);
    }

    /// Draws a frame that lacks nothing. It waits for loading and for builds, during which the clock stands still.
    pub fn draw(&mut self) -> Result {
        self.stage.until_done(&mut self.game, |stage, game| stage.draw(game, false))
    }

    /// Draws as [`Headless::draw`] does until the game is settled, and reads the frame back.
    pub fn picture(&mut self) -> Result<Picture> {
        self.stage.until_done(&mut self.game, |stage, game| stage.draw(game, true).and_then(|()| stage.read()))
    }

    /// Draws as [`Headless::picture`] does, and traces each user's program that runs at a pixel, counted from the top
    /// left. From then on those programs are built with probes, so that the next call is quick.
    ///
    /// # Errors
    /// Also if the pixel is outside the picture, or only the engine's own shaders draw it.
    #[cfg(feature = "tools")]
    #[doc(hidden)]
    pub fn debug_pixel(&mut self, pixel: [u32; 2]) -> Result<crate::PixelReport> {
        self.stage.debug_pixel(&mut self.game, pixel)
    }

    /// Ends the run, and writes the file of [`App::stats`].
    ///
    /// # Errors
    /// Also if a shader's assertion failed, or the loop guard had to stop it.
    pub fn finish(mut self) -> Result {
        self.stage.engine.finish(&mut self.game)?;
        match self.stage.engine.inspector.has_heard_fault() {
            true => Err(Error::new(SHADER_FAILED)),
            false => Ok(()),
        }
    }
}

/// Plays and draws the first seconds of a game of any type, and lets `inspect` see the engine before the run ends.
pub(crate) fn play_start<T>(
    app: &App,
    start: Start,
    seconds: usize,
    inspect: impl FnOnce(&mut Context) -> Result<T>,
) -> Result<T> {
    let mut stage = Stage::new(app)?;
    stage.engine.context.assets.keeps_all = true;
    let mut game = start(&mut stage.engine.context)?;
    for step in 0..=60 * seconds {
        stage.update(&mut *game, 1.0 / 60.0)?;
        if step % 60 == 0 {
            stage.draw(&mut *game, false)?;
        }
        if stage.engine.context.exiting {
            break;
        }
    }
    if app.ui {
        // A window would need the shaders of the interface too.
        let (Context { device, pipelines, .. }, mut painter) = (&mut stage.engine.context, UiPainter::new());
        painter.paint(device, pipelines, &[], 1.0, stage.target)?;
        pipelines.wait()?;
    }
    let found = inspect(&mut stage.engine.context)?;
    stage.engine.finish(&mut *game).map(|()| found)
}

impl Stage {
    fn new(app: &App) -> Result<Self> {
        let device = app.gpu.open_headless()?;
        let size = app.size.unwrap_or(App::DEFAULT_SIZE);
        let mut context = Context::new(app, device, app.hot_reload.unwrap_or(false), FORMAT, size);
        let target = create_target(&mut context, size)?;
        let mut engine = Engine::new(app, context);
        engine.is_scripted = true;
        Ok(Self { engine, target })
    }

    /// Returns any error but the loss of a device that can be replaced.
    fn survive(&mut self, game: &mut dyn Game, error: Error) -> Result {
        if !is_loss(&error) {
            return Err(self.engine.explain(error));
        }
        let (size, engine) = (self.engine.context.size, &mut self.engine);
        let device = engine.gpu.reopen(&mut engine.context.device, GpuChoice::open_headless)?;
        let target = engine.restore(game, device).and_then(|()| create_target(&mut engine.context, size));
        target.map(|target| self.target = target).or_else(|error| self.survive(game, error))
    }

    fn until_done<T>(&mut self, game: &mut dyn Game, work: fn(&mut Self, &mut dyn Game) -> Result<T>) -> Result<T> {
        loop {
            match work(self, game) {
                Err(error) => self.survive(game, error)?,
                done => return done,
            }
        }
    }

    fn read(&mut self) -> Result<Picture> {
        let context = &mut self.engine.context;
        Ok(Picture { size: context.size, bytes: context.device.read_texture(self.target)? })
    }

    fn update(&mut self, game: &mut dyn Game, seconds: f32) -> Result {
        self.engine.update(game, seconds)?;
        let context = &mut self.engine.context;
        if let Some(size) = context.window.take_requested_size() {
            let target = create_target(context, size)?;
            context.device.destroy_texture(std::mem::replace(&mut self.target, target));
            context.size = size;
        }
        Ok(())
    }

    fn draw(&mut self, game: &mut dyn Game, until_settled: bool) -> Result {
        for _ in 0..MOST_FRAMES_TO_SETTLE {
            while self.engine.is_loading(game) {
                thread::sleep(Duration::from_millis(1));
                self.update(game, 0.0)?;
            }
            self.engine.context.pipelines.wait()?;
            self.engine.report_builds()?;
            let complete = self.engine.draw(game, self.target, |_, _| Ok(()))?;
            self.engine.context.device.submit()?;
            if complete && (!until_settled || self.engine.is_settled(game)) {
                // A picture's fault is known only once a frame has been prepared.
                self.engine.report_builds()?;
                return self.read_messages(!until_settled);
            }
        }
        Err(Error::new(format!("the picture is still not complete after {MOST_FRAMES_TO_SETTLE} frames")))
    }

    #[cfg(feature = "tools")]
    fn debug_pixel(&mut self, game: &mut dyn Game, pixel: [u32; 2]) -> Result<crate::PixelReport> {
        use crate::debugger::{probing::Prober, report};

        report::check_pixel(pixel, self.engine.context.size)?;
        let mut prober = Prober::start(&mut self.engine.context)?;
        let is_final =
            self.engine.frames > 0 && self.engine.context.pipelines.is_idle() && self.engine.is_settled(game);
        if !is_final {
            self.draw(game, true)?;
        }
        prober.wanted = Some(pixel);
        let traces = loop {
            prober.begin_frame(&mut self.engine.context, None)?;
            self.draw(game, false)?;
            prober.end_frame(&mut self.engine.context)?;
            prober.collect(&mut self.engine.context.device, true)?;
            if let Some((_, traces)) = prober.take_traces(Duration::MAX)? {
                break traces;
            }
        };
        if traces.is_empty() {
            return Err(Error::new(report::not_among(None, pixel, std::iter::empty())));
        }
        let picture = self.read()?;
        Ok(crate::PixelReport { pixel, traces, shown: Some(picture.pixel(pixel[0], pixel[1])) })
    }

    fn read_messages(&mut self, patient: bool) -> Result {
        let Context { pipelines, device, .. } = &mut self.engine.context;
        // Waiting keeps frames from overlapping, which a scene with no program of the user's need not pay for.
        if !pipelines.programs().is_empty() {
            self.engine.inspector.hear(pipelines.wait_for_messages(device)?, patient);
        }
        Ok(())
    }
}

fn create_target(context: &mut Context, [width, height]: [u32; 2]) -> Result<Texture> {
    let description = TextureDescription::new("picture", FORMAT, width, height).usage(TextureUsage::TARGET);
    Ok(context.device.create_texture(&description)?)
}
