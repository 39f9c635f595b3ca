//! How a game is started.

use std::path::PathBuf;
use std::process::ExitCode;

use vulkiln_device::Texture;

use crate::gpu::GpuChoice;
use crate::{Context, Headless, NamedTarget, Result, pack, window};

/// A game, or any other program that draws. It owns its state, and the engine calls it.
///
/// A closure that takes the arguments of [`Game::draw`] is a game too.
pub trait Game {
    /// Moves the game on by one fixed step, after which the physics takes the same step. It is called as often as time
    /// demands, 60 times a second by default, so what it does is the same at any frame rate.
    fn fixed_update(&mut self, _context: &mut Context) -> Result {
        Ok(())
    }

    /// Moves the game on by [`Clock::delta`](crate::Clock::delta), and fills the canvas and the HUD. It is called before
    /// each frame, after the fixed steps, and goes on being called while nothing can be drawn, as when the window is hidden.
    fn update(&mut self, _context: &mut Context) -> Result {
        Ok(())
    }

    /// Records a frame that covers all of `target`, whose format is [`Context::format`]. By default it is
    /// [`Context::draw`]; call that or its parts between passes of your own.
    ///
    /// If a shader that has just been reloaded does not fit what is bound to it, return the device's error. The
    /// engine then puts the previous shader back, shows the error and calls this again.
    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        context.draw(target)
    }

    /// Lays out the game's egui interface, which is drawn over the frame.
    fn ui(&mut self, _context: &mut Context, _ui: &mut egui::Ui) {}

    /// Adds the game's own controls to the [inspector](App::inspector), while that is shown.
    fn inspect(&mut self, _context: &mut Context, _ui: &mut egui::Ui) {}

    /// The textures that the inspector offers to show in place of the frame: by default, all that can be drawn to.
    fn targets(&self, context: &Context) -> Vec<NamedTarget> {
        NamedTarget::all_of(&context.device)
    }

    /// Called when the GPU was lost, as after a suspend, and a new [`Context::device`] has taken its place.
    ///
    /// The world, pipelines, renderers and toys carry on by themselves. Make the buffers, textures, samplers and
    /// bindings that you made on the device again here; a game that goes on to use the old ones ends with a message.
    fn restore(&mut self, _context: &mut Context) -> Result {
        Ok(())
    }

    /// Called once when the run ends without an error, as when the window is closed.
    fn end(&mut self, _context: &mut Context) {}

    /// Whether it is waiting for something that it needs to draw. Captures and frame counts wait until it is not.
    fn is_loading(&self) -> bool {
        false
    }

    /// Whether the last frame was final. Captures draw frames until one is, as temporal effects need.
    fn is_settled(&self) -> bool {
        true
    }
}

impl<F: FnMut(&mut Context, Texture) -> Result> Game for F {
    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        self(context, target)
    }
}

/// The settings of a run, and the start of it.
///
/// ```no_run
/// use vulkiln_app::{App, Context};
/// use vulkiln_device::{ColorTarget, RenderTargets};
///
/// App::new("Blue").run(|_| {
///     Ok(|context: &mut Context, target| {
///         let targets = RenderTargets::new("clear").color(ColorTarget::clear(target, [0.1, 0.2, 0.8, 1.0]));
///         Ok(context.device.render_pass(&targets, |_| {})?)
///     })
/// });
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct App {
    pub(crate) title: String,
    pub(crate) size: Option<[u32; 2]>,
    pub(crate) gpu: GpuChoice,
    pub(crate) decorations: bool,
    pub(crate) vsync: bool,
    pub(crate) fullscreen: bool,
    pub(crate) data_folder: Option<PathBuf>,
    pub(crate) asset_folder: Option<PathBuf>,
    pub(crate) ui: bool,
    pub(crate) inspector: Option<bool>,
    pub(crate) hot_reload: Option<bool>,
    pub(crate) diagnosing: Option<bool>,
    pub(crate) loop_budget: Option<u32>,
    pub(crate) print_pixel: Option<[u32; 2]>,
    pub(crate) cache_folder: Option<PathBuf>,
    pub(crate) frames: Option<u64>,
    pub(crate) stats: Option<PathBuf>,
}

impl App {
    /// The size where none is [given](App::size).
    pub const DEFAULT_SIZE: [u32; 2] = [1280, 720];

    /// The default settings, with this title on the window.
    pub fn new(title: impl Into<String>) -> Self {
        let title = title.into();
        Self {
            title,
            size: None,
            gpu: GpuChoice::default(),
            decorations: true,
            vsync: true,
            fullscreen: false,
            data_folder: None,
            asset_folder: None,
            ui: true,
            inspector: None,
            hot_reload: None,
            diagnosing: None,
            loop_budget: None,
            print_pixel: None,
            cache_folder: dirs::cache_dir().map(|folder| folder.join("vulkiln")),
            frames: None,
            stats: None,
        }
    }

    /// The size in pixels. The default is 1280 by 720, times the screen's scale factor.
    pub fn size(mut self, width: u32, height: u32) -> Self {
        self.size = Some([width, height]);
        self
    }

    /// Uses the GPU with this text in its name, in place of the fastest.
    pub fn gpu(mut self, name: impl Into<String>) -> Self {
        self.gpu.options = self.gpu.options.gpu(name);
        self
    }

    /// For the engine's tests: makes calls of the driver fail.
    #[doc(hidden)]
    pub fn faults(mut self, faults: vulkiln_device::testing::Faults) -> Self {
        self.gpu.options = self.gpu.options.faults(faults);
        self
    }

    /// For the engine's tests: what opens the device of a headless run.
    #[doc(hidden)]
    pub fn device(mut self, open: impl Fn() -> vulkiln_device::Device + Send + Sync + 'static) -> Self {
        self.gpu.stand_in = Some(std::sync::Arc::new(open));
        self
    }

    /// Whether the window has a title bar and a border, as it does by default.
    pub fn decorations(mut self, enabled: bool) -> Self {
        self.decorations = enabled;
        self
    }

    /// Whether frames wait for the screen's refresh, as they do by default.
    pub fn vsync(mut self, enabled: bool) -> Self {
        self.vsync = enabled;
        self
    }

    /// Whether the window starts out covering its screen, with no border.
    pub fn fullscreen(mut self, enabled: bool) -> Self {
        self.fullscreen = enabled;
        self
    }

    /// Where [`Context::storage`] keeps its files. The default is named after the title, in the user's data folder;
    /// a headless run gets a temporary one.
    pub fn data_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.data_folder = Some(folder.into());
        self
    }

    /// Where relative paths of assets and shaders start, in place of [the usual folder](crate::Assets::folder).
    pub fn asset_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.asset_folder = Some(folder.into());
        self
    }

    /// Whether egui is drawn: the inspector, the error panel and [`Game::ui`]. It is by default.
    pub fn ui(mut self, enabled: bool) -> Self {
        self.ui = enabled;
        self
    }

    /// Whether the inspector is shown from the start, or can never be. By default F1 shows it while hot reload is on.
    ///
    /// It has a control for each uniform of each toy, surface and effect in use, and needs no help from the game.
    pub fn inspector(mut self, shown: bool) -> Self {
        self.inspector = Some(shown);
        self
    }

    /// Whether files are reloaded when they change. By default they are in a window of a debug build that
    /// has the `tools` feature and is not in a pack.
    pub fn hot_reload(mut self, enabled: bool) -> Self {
        self.hot_reload = Some(enabled);
        self
    }

    /// Whether shaders' `printf` and `assert` work, and their loops are guarded. By default it goes with hot reload.
    pub fn diagnosing(mut self, enabled: bool) -> Self {
        self.diagnosing = Some(enabled);
        self
    }

    /// How many passes one invocation of a shader may make through its guarded loops. The default is 50,000.
    pub fn loop_budget(mut self, passes: u32) -> Self {
        self.loop_budget = Some(passes);
        self
    }

    /// Pins `printf` to this pixel, counted from the top left. By default it follows the pointer, from the middle.
    pub fn print_pixel(mut self, x: u32, y: u32) -> Self {
        self.print_pixel = Some([x, y]);
        self
    }

    /// Where compiled shaders and pipelines are kept between runs. The default is `vulkiln` in the user's cache folder.
    pub fn cache_folder(mut self, folder: Option<PathBuf>) -> Self {
        self.cache_folder = folder;
        self
    }

    /// Closes the window after this many frames, not counting those drawn while the game starts.
    pub fn frames(mut self, count: u64) -> Self {
        self.frames = Some(count);
        self
    }

    /// Measures the frames, and writes the figures to this file as JSON at the end.
    pub fn stats(mut self, path: impl Into<PathBuf>) -> Self {
        self.stats = Some(path.into());
        self
    }

    /// Opens a window, makes the game with `start`, and runs it until the window is closed.
    ///
    /// An error is printed and becomes exit status 1. Call it on the main thread, and once.
    pub fn run<G: Game>(self, start: impl FnOnce(&mut Context) -> Result<G>) -> ExitCode {
        self.try_run(start).map_or_else(|error| error.report(), |()| ExitCode::SUCCESS)
    }

    /// Like [`App::run`], but returns the error.
    pub fn try_run<G: Game>(self, start: impl FnOnce(&mut Context) -> Result<G>) -> Result {
        let run = if pack::is_rehearsing() { pack::rehearse } else { window::run };
        run(self, Box::new(|context| Ok(Box::new(start(context)?))))
    }

    /// Makes the game with `start`, to be stepped and pictured with no display.
    pub fn headless<G: Game>(self, start: impl FnOnce(&mut Context) -> Result<G>) -> Result<Headless<G>> {
        Headless::new(&self, start)
    }
}
