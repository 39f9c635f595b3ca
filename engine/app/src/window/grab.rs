//! Holding the pointer in the window.

use winit::error::ExternalError;
use winit::window::{CursorGrabMode, Window};

use crate::notices::print;

#[derive(Default)]
pub(super) struct Grab {
    held: bool,
}

impl Grab {
    pub fn is_held(&self) -> bool {
        self.held
    }

    /// Call it at each turn: a grab fails while the window manager has the pointer, as it does during a switch.
    pub fn follow(&mut self, window: &Window, wanted: bool) {
        if wanted == self.held {
            return;
        }
        let modes = if wanted { [CursorGrabMode::Locked, CursorGrabMode::Confined] } else { [CursorGrabMode::None; 2] };
        match window.set_cursor_grab(modes[0]).or_else(|_| window.set_cursor_grab(modes[1])) {
            Err(ExternalError::NotSupported(_)) => print("note: this display cannot keep the pointer in the window"),
            Err(_) if wanted => return,
            _ => {}
        }
        self.held = wanted;
        window.set_cursor_visible(!wanted);
    }
}
