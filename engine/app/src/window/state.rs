//! The window, as a game sees and steers it.

use crate::{App, InputEvent};

/// The game's window. What is asked of it takes effect after the update, and a window manager may refuse.
#[derive(Debug)]
pub struct Window {
    pub(super) minimize: bool,
    pub(super) title: Option<String>,
    size: Option<[u32; 2]>,
    pub(super) fullscreen: bool,
    pub(super) scale_factor: f32,
    pub(super) focused: bool,
    vsync: bool,
    captures_mouse: bool,
}

impl Window {
    pub(crate) fn new(app: &App) -> Self {
        Self {
            minimize: false,
            title: None,
            size: None,
            fullscreen: app.fullscreen,
            scale_factor: 1.0,
            focused: true,
            vsync: app.vsync,
            captures_mouse: false,
        }
    }

    /// Covers the screen, with no border, or goes back to being a window.
    pub fn set_fullscreen(&mut self, enabled: bool) {
        self.fullscreen = enabled;
    }

    /// Whether it covers the screen, or has just been asked to.
    pub fn is_fullscreen(&self) -> bool {
        self.fullscreen
    }

    /// Makes frames wait for the screen's refresh, or not. They do anyway where the driver offers nothing else.
    pub fn set_vsync(&mut self, enabled: bool) {
        self.vsync = enabled;
    }

    /// Whether vsync is asked for.
    pub fn vsync(&self) -> bool {
        self.vsync
    }

    /// Hides the pointer and keeps it in the window, to look around by [`Input::motion`](crate::Input::motion).
    /// Meanwhile egui gets no input. The pointer is free while another window has the focus.
    pub fn capture_mouse(&mut self, enabled: bool) {
        self.captures_mouse = enabled;
    }

    /// Whether [capture](Window::capture_mouse) is asked for. Losing the focus does not change it.
    pub fn captures_mouse(&self) -> bool {
        self.captures_mouse
    }

    /// How many pixels the screen has to a point: 2 on many laptops, and 1 with no display.
    pub fn scale_factor(&self) -> f32 {
        self.scale_factor
    }

    /// Whether the keyboard goes to it. With no display it does until [`InputEvent::FocusLost`] is sent.
    pub fn is_focused(&self) -> bool {
        self.focused
    }

    pub(crate) fn follow_focus(&mut self, event: &InputEvent) {
        if matches!(event, InputEvent::FocusGained | InputEvent::FocusLost) {
            self.focused = *event == InputEvent::FocusGained;
        }
    }

    /// Asks for another size in pixels.
    pub fn request_size(&mut self, width: u32, height: u32) {
        self.size = Some([width.max(1), height.max(1)]);
    }

    /// Changes the title.
    pub fn set_title(&mut self, title: impl Into<String>) {
        self.title = Some(title.into());
    }

    /// Hides it until the player brings it back. Updates go on.
    pub fn minimize(&mut self) {
        self.minimize = true;
    }

    pub(crate) fn take_requested_size(&mut self) -> Option<[u32; 2]> {
        self.size.take()
    }
}
