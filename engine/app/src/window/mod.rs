//! The window's event loop.

mod canvas;
#[cfg(feature = "gamepad")]
mod gamepads;
mod grab;
mod overlay;
mod session;
mod state;

use std::time::Duration;

use winit::application::ApplicationHandler;
use winit::event::{DeviceEvent, DeviceId, StartCause, WindowEvent};
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use crate::system::connect_to_display;
use crate::{App, Context, Error, Game, InputEvent, Result, panics};
use session::Session;
pub use state::Window;

/// On X11 the driver shares the window's connection. A reply for the present thread keeps that readable, and so keeps
/// waking this one, until that thread gets a core. After a wake-up that brought nothing, it is given this one.
const PAUSE_AFTER_EMPTY_WAKE: Duration = Duration::from_micros(500);

pub(crate) type Start<'a> = Box<dyn FnOnce(&mut Context) -> Result<Box<dyn Game + 'a>> + 'a>;

pub(crate) fn run(app: App, start: Start) -> Result {
    let event_loop: EventLoop<Wake> = connect_to_display().map_err(|problem| {
        Error::new(format!("cannot open a window: {problem}. `vulkiln render` draws with no display"))
    })?;
    let mut handler = Handler {
        app,
        start: Some(start),
        proxy: event_loop.create_proxy(),
        session: None,
        woken_for_nothing: false,
        result: Ok(()),
    };
    let ended = panics::as_error(panics::is_lost_connection, || event_loop.run_app(&mut handler));
    handler.result?;
    if matches!(ended, Ok(Ok(()))) { Ok(()) } else { Err(Error::new("the connection to the display was lost")) }
}

/// Sent by other threads to end the loop's sleep.
#[derive(Debug)]
pub(crate) enum Wake {
    /// The swapchain has an image.
    Image,
    /// A pipeline has been built.
    Build,
}

struct Handler<'a> {
    app: App,
    start: Option<Start<'a>>,
    proxy: EventLoopProxy<Wake>,
    session: Option<Session<'a>>,
    woken_for_nothing: bool,
    result: Result,
}

impl Handler<'_> {
    fn end(&mut self, event_loop: &ActiveEventLoop, result: Result) {
        if self.result.is_ok() {
            self.result = result;
        }
        event_loop.exit();
    }
}

impl ApplicationHandler<Wake> for Handler<'_> {
    fn new_events(&mut self, _: &ActiveEventLoop, cause: StartCause) {
        self.woken_for_nothing = matches!(cause, StartCause::WaitCancelled { .. });
    }

    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if let Some(start) = self.start.take() {
            match Session::open(&self.app, event_loop, &self.proxy, start) {
                Ok(session) => self.session = Some(session),
                Err(error) => self.end(event_loop, Err(error)),
            }
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, wake: Wake) {
        self.woken_for_nothing = false;
        if let (Some(session), Wake::Build) = (&mut self.session, wake) {
            session.hurry();
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.woken_for_nothing = false;
        match (&mut self.session, event) {
            (_, WindowEvent::CloseRequested | WindowEvent::Destroyed) => event_loop.exit(),
            (Some(session), event) => session.handle(event),
            (None, _) => {}
        }
    }

    fn device_event(&mut self, _: &ActiveEventLoop, _: DeviceId, event: DeviceEvent) {
        self.woken_for_nothing = false;
        if let (Some(session), DeviceEvent::MouseMotion { delta: (x, y) }) = (&mut self.session, event) {
            session.handle_device(InputEvent::Motion(glam::Vec2::new(x as f32, y as f32)));
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(session) = self.session.as_mut().filter(|_| !event_loop.exiting()) else { return };
        if self.woken_for_nothing {
            std::thread::sleep(PAUSE_AFTER_EMPTY_WAKE);
        }
        match session.turn() {
            Ok(Some(control_flow)) => event_loop.set_control_flow(control_flow),
            Ok(None) => event_loop.exit(),
            Err(error) => match self.session.take().map(|session| session.survive(error)).transpose() {
                Ok(session) => {
                    self.session = session;
                    event_loop.set_control_flow(ControlFlow::Poll);
                }
                Err(error) => self.end(event_loop, Err(error)),
            },
        }
    }

    /// The window and its surface must go while the connection to the display is still open.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        if let Some(session) = self.session.take().filter(|_| self.result.is_ok()) {
            self.result = session.finish();
        }
    }
}
