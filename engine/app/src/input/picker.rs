//! Takes the left button away from the game, while the debugger picks pixels with it.

use glam::Vec2;

use super::{Button, Control, InputEvent};

#[derive(Debug, Default)]
pub(crate) struct Picker {
    is_down: bool,
    /// Where the pointer last was with the button down.
    pub picked: Option<Vec2>,
}

impl Picker {
    /// Whether the game must not see the event. It sees every release, so that nothing stays held.
    pub(super) fn takes(&mut self, event: &InputEvent, pointer: Option<Vec2>) -> bool {
        match *event {
            InputEvent::Press(Control::Button(Button::Left)) => {
                (self.is_down, self.picked) = (true, pointer);
                return true;
            }
            InputEvent::Pointer(at) if self.is_down => self.picked = Some(at),
            InputEvent::Release(Control::Button(Button::Left)) | InputEvent::FocusLost => self.is_down = false,
            _ => {}
        }
        false
    }
}
