//! Holding the pointer in the window.

use glam::Vec2;
use winit::error::ExternalError;
use winit::window::{CursorGrabMode, Window};

use crate::notices::print;

#[derive(Default)]
pub(super) struct Grab {
    held: bool,
    /// Only X11 cannot lock the pointer.
    confined: bool,
    unrepeated: Option<Vec2>,
}

impl Grab {
    pub fn is_held(&self) -> bool {
        self.held
    }

    /// During a grab X11 sends each raw motion twice: to the grab's owner, and to those who listen on the root window.
    pub fn is_echo(&mut self, motion: Vec2) -> bool {
        let echo = self.unrepeated.take() == Some(motion);
        self.unrepeated = (self.confined && !echo).then_some(motion);
        echo
    }

    /// Call it at each turn: a grab fails while the window manager has the pointer, as it does during a switch.
    pub fn follow(&mut self, window: &Window, wanted: bool) {
        if wanted == self.held {
            return;
        }
        let mut result = window.set_cursor_grab(if wanted { CursorGrabMode::Locked } else { CursorGrabMode::None });
        self.confined = false;
        if wanted && result.is_err() {
            result = window.set_cursor_grab(CursorGrabMode::Confined);
            self.confined = result.is_ok();
        }
        match result {
            Err(ExternalError::NotSupported(_)) => print("note: this display cannot keep the pointer in the window"),
            Err(_) if wanted => return,
            _ => {}
        }
        self.held = wanted;
        window.set_cursor_visible(!wanted);
    }
}
