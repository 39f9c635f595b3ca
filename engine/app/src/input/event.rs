//! What the player does, from a window or a script.

use std::path::PathBuf;

use glam::Vec2;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::PhysicalKey;

use super::{Button, Control, Key, Pad, Stick};

/// Touchpads scroll in pixels; this many count as one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 50.0;

/// One thing that the player does. Windows produce these, and tests can script them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum InputEvent {
    /// A key or button went down. A [`Pad`] with no number is on gamepad 0.
    Press(Control),
    /// A key or button came up.
    Release(Control),
    /// The pointer is now here, in pixels from the top left.
    Pointer(Vec2),
    /// The wheel turned by this many notches, positive away from the player.
    Scroll(f32),
    /// The window lost the focus, which releases everything.
    FocusLost,
    /// The window has the focus again.
    FocusGained,
    /// A file was dropped on the window.
    Drop(PathBuf),
    /// The mouse itself moved by this much, to the right and down, wherever the pointer is.
    Motion(Vec2),
    /// A gamepad with this number and name was plugged in. Any other event of a gamepad implies it.
    PadConnected(u8, String),
    /// The gamepad with this number was unplugged, which releases all of its controls.
    PadDisconnected(u8),
    /// A trigger or button of the gamepad with this number is now pushed this far, from 0 to 1.
    PadValue(u8, Pad, f32),
    /// A stick of the gamepad with this number is now here, before the dead zone: from -1 to 1, right and up.
    PadStick(u8, Stick, Vec2),
}

impl InputEvent {
    pub(crate) fn from_window(event: &WindowEvent) -> Option<InputEvent> {
        let change = |state: ElementState, control: Control| match state {
            ElementState::Pressed => InputEvent::Press(control),
            ElementState::Released => InputEvent::Release(control),
        };
        Some(match event {
            // On gaining the focus, X11 reports the keys that brought it there as pressed.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } if !event.repeat => {
                let PhysicalKey::Code(code) = event.physical_key else { return None };
                change(event.state, Key::from_code(code)?.into())
            }
            WindowEvent::MouseInput { state, button, .. } => match button {
                MouseButton::Left => change(*state, Button::Left.into()),
                MouseButton::Right => change(*state, Button::Right.into()),
                MouseButton::Middle => change(*state, Button::Middle.into()),
                MouseButton::Back => change(*state, Button::Back.into()),
                MouseButton::Forward => change(*state, Button::Forward.into()),
                MouseButton::Other(_) => return None,
            },
            WindowEvent::CursorMoved { position, .. } => {
                InputEvent::Pointer(Vec2::new(position.x as f32, position.y as f32))
            }
            WindowEvent::MouseWheel { delta, .. } => InputEvent::Scroll(match delta {
                MouseScrollDelta::LineDelta(_, notches) => *notches,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
            }),
            WindowEvent::Focused(false) => InputEvent::FocusLost,
            WindowEvent::Focused(true) => InputEvent::FocusGained,
            WindowEvent::DroppedFile(path) => InputEvent::Drop(path.clone()),
            _ => return None,
        })
    }
}
