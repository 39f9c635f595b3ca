//! An open window with its game, and when to update and draw.
//!
//! Nothing here blocks: the swapchain acquires and presents on a thread of its own, and wakes the loop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use vulkiln_device::{GpuKind, Swapchain, SwapchainOptions, Texture};
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoopProxy};
use winit::window::{Fullscreen, Window};

use super::canvas::Canvas;
use super::grab::Grab;
use super::overlay::Overlay;
use super::{Start, Wake};
use crate::capture::Capture;
use crate::engine::Engine;
use crate::gpu::{GpuChoice, is_loss};
use crate::system::without_location;
use crate::{App, Context, Error, Game, InputEvent, Result, Storage};

/// How often the game is updated while no frame can be drawn. Longer than a refresh, so frames set the pace otherwise.
const UPDATE_WITHOUT_FRAME: Duration = Duration::from_millis(33);

/// A software driver draws on the cores that a reload is built on, so frames wait for that, but no longer than this.
const LONGEST_HOLD: Duration = Duration::from_millis(100);

pub(super) struct Session<'a> {
    swapchain: Swapchain,
    swapchain_options: SwapchainOptions,
    canvas: Canvas,
    overlay: Option<Overlay>,
    /// Dropped before the device that its resources belong to.
    game: Box<dyn Game + 'a>,
    engine: Engine,
    window: Arc<Window>,
    grab: Grab,
    #[cfg(feature = "gamepad")]
    gamepads: std::sync::mpsc::Receiver<InputEvent>,
    /// What the window and the swapchain were last told.
    fullscreen: bool,
    vsync: Option<bool>,
    /// The size in pixels that was asked for, which no scale factor changes.
    exact_size: Option<[u32; 2]>,
    last_update: Instant,
    /// The least time between frames.
    frame_interval: Duration,
    next_frame: Instant,
    /// Whether frames give way to reloads, and when the reload under way was first seen.
    yields_to_builds: bool,
    reload_began: Option<Instant>,
    most_frames: u64,
}

impl<'a> Session<'a> {
    pub fn open(
        app: &App,
        event_loop: &ActiveEventLoop,
        proxy: &EventLoopProxy<Wake>,
        start: Start<'a>,
    ) -> Result<Self> {
        let size: Size = match app.size {
            Some(size) => PhysicalSize::<u32>::from(size).into(),
            None => LogicalSize::<u32>::from(App::DEFAULT_SIZE).into(),
        };
        let attributes =
            Window::default_attributes().with_title(&app.title).with_inner_size(size).with_decorations(app.decorations);
        let window = event_loop
            .create_window(attributes.with_fullscreen(borderless(app.fullscreen)))
            .map_err(|cause| Error::new(format!("cannot open a window: {}", without_location(&cause))))?;
        let window = Arc::new(window);
        let waker = |wake: fn() -> Wake| {
            let proxy = proxy.clone();
            move || drop(proxy.send_event(wake()))
        };

        let size: [u32; 2] = window.inner_size().into();
        let is_in_development = cfg!(all(debug_assertions, feature = "tools")) && crate::pack::folder().is_none();
        let hot_reload = app.hot_reload.unwrap_or(is_in_development);
        let options = SwapchainOptions::new(size).vsync(app.vsync).on_ready(waker(|| Wake::Image));
        let (device, swapchain) = vulkiln_vulkan::open_window(&app.gpu.options, Arc::clone(&window), options.clone())?;
        let canvas = Canvas::new(swapchain.format());
        let mut context = Context::new(app, device, hot_reload, canvas.format, size.map(|side| side.max(1)));
        (context.window.scale_factor, context.window.focused) = (window.scale_factor() as f32, window.has_focus());
        if app.data_folder.is_none() {
            context.storage = Storage::in_data_folder(&app.title);
        }
        context.pipelines.on_built(waker(|| Wake::Build));
        let overlay = app.ui.then(|| Overlay::new(&window, &mut context));
        #[cfg(feature = "audio")]
        {
            context.audio = vulkiln_audio::Audio::open();
        }
        let mut engine = Engine::new(app, context);
        let game = start(&mut engine.context)?;
        engine.waits_for_saves = hot_reload && app.frames.is_none();
        let mut session = Self {
            swapchain,
            swapchain_options: options,
            canvas,
            overlay,
            game,
            engine,
            frame_interval: Duration::ZERO,
            grab: Grab::default(),
            #[cfg(feature = "gamepad")]
            gamepads: super::gamepads::listen(),
            fullscreen: app.fullscreen,
            vsync: None,
            window,
            exact_size: app.size,
            last_update: Instant::now(),
            next_frame: Instant::now(),
            yields_to_builds: false,
            reload_began: None,
            most_frames: app.frames.unwrap_or(u64::MAX),
        };
        session.pass_on_requests();
        Ok(session)
    }

    pub fn handle(&mut self, mut event: WindowEvent) {
        let captured = self.grab.is_held();
        if let Some(overlay) = &mut self.overlay {
            overlay.handle(&self.window, &event, captured);
        }
        match &mut event {
            WindowEvent::Resized(size) => {
                self.swapchain.resize((*size).into());
                // The player may have used the window manager's own switch.
                self.fullscreen = self.window.fullscreen().is_some();
                self.engine.context.window.fullscreen = self.fullscreen;
            }
            // Wayland tells the scale only once the window is shown. A resize follows.
            WindowEvent::ScaleFactorChanged { inner_size_writer, scale_factor } => {
                self.engine.context.window.scale_factor = *scale_factor as f32;
                if let Some(size) = self.exact_size.filter(|size| *size == self.engine.context.size) {
                    let _ = inner_size_writer.request_inner_size(size.into());
                }
            }
            _ => {}
        }
        let Some(input) = InputEvent::from_window(&event) else { return };
        if captured || !self.overlay.as_ref().is_some_and(|overlay| overlay.takes(&input)) {
            self.engine.context.window.follow_focus(&input);
            self.engine.context.input.apply(input);
        }
    }

    /// The mouse and gamepads report to every program, but only the one with the focus should act on them.
    pub fn handle_device(&mut self, event: InputEvent) {
        if matches!(event, InputEvent::Motion(motion) if self.grab.is_echo(motion)) {
            return;
        }
        let plugging = matches!(event, InputEvent::PadConnected(..) | InputEvent::PadDisconnected(_));
        if plugging || self.engine.context.window.focused {
            self.engine.context.input.apply(event);
        }
    }

    /// Draws the next frame as soon as it can be.
    pub fn hurry(&mut self) {
        self.next_frame = Instant::now();
    }

    /// Does what is due, and says how long to sleep. `None` ends the run.
    pub fn turn(&mut self) -> Result<Option<ControlFlow>> {
        let now = Instant::now();
        if let Some(end) = self.hold(now) {
            return Ok(Some(ControlFlow::WaitUntil(end)));
        }
        let due = now >= self.next_frame;
        let image =
            if due { self.swapchain.next_image(&mut self.engine.context.device, Duration::ZERO)? } else { None };
        if let Some(image) = image {
            self.next_frame = (self.next_frame + self.frame_interval).max(now);
            self.frame(image)?;
        } else if now >= self.last_update + UPDATE_WITHOUT_FRAME {
            self.update()?;
        }
        self.pass_on_requests();
        if self.engine.context.exiting || self.engine.frames >= self.most_frames {
            return Ok(None);
        }
        let next_update = self.last_update + UPDATE_WITHOUT_FRAME;
        let waiting_for_image = due && image.is_none();
        Ok(Some(ControlFlow::WaitUntil(if waiting_for_image { next_update } else { next_update.min(self.next_frame) })))
    }

    /// Returns any error but the loss of a device that can be replaced.
    pub fn survive(mut self, error: Error) -> Result<Self> {
        if !is_loss(&error) {
            return Err(self.engine.explain(error));
        }
        // A window takes one swapchain at a time.
        drop(self.swapchain);
        let open = |gpu: &GpuChoice| {
            vulkiln_vulkan::open_window(&gpu.options, Arc::clone(&self.window), self.swapchain_options.clone())
        };
        let device;
        (device, self.swapchain) = self.engine.gpu.reopen(&mut self.engine.context.device, open)?;
        self.swapchain.resize(self.window.inner_size().into());
        self.vsync = None;
        match self.engine.restore(&mut *self.game, device) {
            Ok(()) => Ok(self),
            Err(error) => self.survive(error),
        }
    }

    /// Until when to draw nothing. A frame begun now would be stale, and the reload's would have to queue behind it.
    fn hold(&mut self, now: Instant) -> Option<Instant> {
        let reloading = self.yields_to_builds && self.engine.context.pipelines.is_reloading();
        self.reload_began = reloading.then(|| self.reload_began.unwrap_or(now));
        self.reload_began.map(|began| began + LONGEST_HOLD).filter(|&end| now < end)
    }

    pub fn finish(mut self) -> Result {
        self.engine.finish(&mut *self.game)
    }

    fn update(&mut self) -> Result {
        #[cfg(feature = "gamepad")]
        while let Ok(event) = self.gamepads.try_recv() {
            self.handle_device(event);
        }
        let now = Instant::now();
        self.engine.update(&mut *self.game, (now - std::mem::replace(&mut self.last_update, now)).as_secs_f32())
    }

    fn frame(&mut self, image: Texture) -> Result {
        let info = self.engine.context.device.texture_info(image)?;
        self.engine.context.size = [info.width, info.height];
        self.update()?;
        let captured = self.engine.context.capture.as_ref().is_some_and(Capture::wants_frame);
        let target = self.canvas.target(&mut self.engine.context.device, image, captured)?;
        self.engine.draw(&mut *self.game, target, |engine, game| {
            self.overlay.as_mut().map_or(Ok(()), |overlay| overlay.draw(&self.window, engine, game, target))
        })?;
        self.canvas.show(&mut self.engine.context.device, image)?;
        Ok(self.swapchain.present(&mut self.engine.context.device)?)
    }

    fn follow_vsync(&mut self) {
        let context = &self.engine.context;
        let vsync = context.window.vsync();
        if self.vsync.replace(vsync) != Some(vsync) {
            self.swapchain.set_vsync(vsync);
            self.swapchain.set_low_latency(vsync && context.reloads());
            // Software drivers do not wait for the screen on X11, and would take every core from the builds.
            self.yields_to_builds = vsync && context.device.capabilities().gpu.kind == GpuKind::Software;
            self.frame_interval = if self.yields_to_builds { refresh_interval(&self.window) } else { Duration::ZERO };
        }
    }

    fn pass_on_requests(&mut self) {
        self.follow_vsync();
        let requests = &mut self.engine.context.window;
        let was_held = self.grab.is_held();
        self.grab.follow(&self.window, requests.captures_mouse() && requests.focused);
        if let Some(overlay) = self.overlay.as_mut().filter(|_| self.grab.is_held() && !was_held) {
            overlay.lose_pointer(&self.window);
        }
        if std::mem::replace(&mut self.fullscreen, requests.fullscreen) != requests.fullscreen {
            self.window.set_fullscreen(borderless(self.fullscreen));
        }
        if std::mem::take(&mut requests.minimize) {
            self.window.set_minimized(true);
        }
        if let Some(title) = requests.title.take() {
            self.window.set_title(&title);
        }
        // Wayland grants a size at once, and then sends no event.
        if let Some(size) = requests
            .take_requested_size()
            .and_then(|size| self.window.request_inner_size(PhysicalSize::<u32>::from(size)))
        {
            self.swapchain.resize(size.into());
        }
    }
}

fn borderless(enabled: bool) -> Option<Fullscreen> {
    enabled.then_some(Fullscreen::Borderless(None))
}

fn refresh_interval(window: &Window) -> Duration {
    let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
    Duration::from_secs(1000) / millihertz.filter(|&rate| rate >= 20_000).unwrap_or(60_000)
}
