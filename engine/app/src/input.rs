//! The keyboard and mouse, as the game sees them.

use std::collections::HashSet;
use std::path::PathBuf;

use glam::Vec2;
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use winit::keyboard::{KeyCode, PhysicalKey};

/// Touchpads scroll in pixels; this many count as one notch of a wheel.
const PIXELS_PER_NOTCH: f32 = 50.0;

/// The state of the keyboard and mouse, and what has happened since the last update.
///
/// A press that begins and ends between two updates still counts as pressed.
#[derive(Debug, Default)]
pub struct Input {
    down: HashSet<Control>,
    pressed: HashSet<Control>,
    released: HashSet<Control>,
    pointer: Option<Vec2>,
    stroke: Option<[Vec2; 2]>,
    motion: Vec2,
    scroll: f32,
    dropped: Vec<PathBuf>,
}

/// One thing that the player does. Windows produce these, and tests can script them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum InputEvent {
    /// A key or button went down.
    Press(Control),
    /// A key or button came up.
    Release(Control),
    /// The pointer is now here, in pixels from the top left.
    Pointer(Vec2),
    /// The wheel turned by this many notches, positive away from the player.
    Scroll(f32),
    /// The window lost the focus, which releases everything.
    FocusLost,
    /// A file was dropped on the window.
    Drop(PathBuf),
}

/// Anything that can be held down. [`Key`] and [`Button`] convert to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Control {
    /// A key of the keyboard.
    Key(Key),
    /// A button of the mouse.
    Button(Button),
}

impl From<Key> for Control {
    fn from(key: Key) -> Self {
        Control::Key(key)
    }
}

impl From<Button> for Control {
    fn from(button: Button) -> Self {
        Control::Button(button)
    }
}

/// A button of the mouse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Button {
    Left,
    Right,
    Middle,
}

impl Input {
    /// Whether it is held down.
    pub fn down(&self, control: impl Into<Control>) -> bool {
        self.down.contains(&control.into())
    }

    /// Whether it went down since the last update.
    pub fn pressed(&self, control: impl Into<Control>) -> bool {
        self.pressed.contains(&control.into())
    }

    /// Whether it came up since the last update.
    pub fn released(&self, control: impl Into<Control>) -> bool {
        self.released.contains(&control.into())
    }

    /// 1 while only `positive` is down, -1 while only `negative` is, and otherwise 0.
    pub fn axis(&self, negative: impl Into<Control>, positive: impl Into<Control>) -> f32 {
        f32::from(self.down(positive)) - f32::from(self.down(negative))
    }

    /// Where the pointer was last seen, in pixels from the top left.
    pub fn pointer(&self) -> Option<Vec2> {
        self.pointer
    }

    /// How far the pointer has been dragged since the last update, in pixels: its motion while a button was down.
    pub fn drag(&self) -> Vec2 {
        self.motion
    }

    /// How many notches the wheel has turned since the last update, positive away from the player.
    pub fn scroll(&self) -> f32 {
        self.scroll
    }

    /// The files dropped on the window since the last update.
    pub fn dropped_files(&self) -> &[PathBuf] {
        &self.dropped
    }

    /// Whether it was down at any moment since the last update, so that the end of a drag is not lost.
    pub(crate) fn was_down(&self, control: impl Into<Control> + Copy) -> bool {
        self.down(control) || self.released(control)
    }

    /// The keys that are down, or went down since the last update.
    pub(crate) fn keys(&self) -> impl Iterator<Item = Key> {
        self.down
            .union(&self.pressed)
            .filter_map(|control| if let Control::Key(key) = control { Some(*key) } else { None })
    }

    /// Where the left button last went down, and where the pointer last was before it came up.
    pub(crate) fn stroke(&self) -> Option<[Vec2; 2]> {
        self.stroke
    }

    pub(crate) fn apply(&mut self, event: InputEvent) {
        match (&event, self.down(Button::Left)) {
            (InputEvent::Press(Control::Button(Button::Left)), false) => self.stroke = self.pointer.map(|at| [at, at]),
            (&InputEvent::Pointer(at), true) => self.stroke = Some([self.stroke.map_or(at, |[start, _]| start), at]),
            _ => {}
        }
        match event {
            InputEvent::Press(control) => self.pressed.extend(self.down.insert(control).then_some(control)),
            InputEvent::Release(control) => self.released.extend(self.down.take(&control)),
            InputEvent::Pointer(position) => {
                let dragging = self.down.iter().any(|control| matches!(control, Control::Button(_)));
                if let Some(before) = self.pointer.replace(position).filter(|_| dragging) {
                    self.motion += position - before;
                }
            }
            InputEvent::Scroll(notches) => self.scroll += notches,
            InputEvent::FocusLost => self.released.extend(self.down.drain()),
            InputEvent::Drop(path) => self.dropped.push(path),
        }
    }

    pub(crate) fn end_update(&mut self) {
        self.pressed.clear();
        self.released.clear();
        self.dropped.clear();
        self.motion = Vec2::ZERO;
        self.scroll = 0.0;
    }
}

impl InputEvent {
    pub(crate) fn from_window(event: &WindowEvent) -> Option<InputEvent> {
        let change = |state: ElementState, control: Control| match state {
            ElementState::Pressed => InputEvent::Press(control),
            ElementState::Released => InputEvent::Release(control),
        };
        Some(match event {
            // On gaining the focus, X11 reports the keys that brought it there as pressed.
            WindowEvent::KeyboardInput { event, is_synthetic: false, .. } => {
                let PhysicalKey::Code(code) = event.physical_key else { return None };
                change(event.state, Key::from_code(code)?.into())
            }
            WindowEvent::MouseInput { state, button, .. } => match button {
                MouseButton::Left => change(*state, Button::Left.into()),
                MouseButton::Right => change(*state, Button::Right.into()),
                MouseButton::Middle => change(*state, Button::Middle.into()),
                _ => return None,
            },
            WindowEvent::CursorMoved { position, .. } => {
                InputEvent::Pointer(Vec2::new(position.x as f32, position.y as f32))
            }
            WindowEvent::MouseWheel { delta, .. } => InputEvent::Scroll(match delta {
                MouseScrollDelta::LineDelta(_, notches) => *notches,
                MouseScrollDelta::PixelDelta(pixels) => pixels.y as f32 / PIXELS_PER_NOTCH,
            }),
            WindowEvent::Focused(false) => InputEvent::FocusLost,
            WindowEvent::DroppedFile(path) => InputEvent::Drop(path.clone()),
            _ => return None,
        })
    }
}

macro_rules! keys {
    ($($key:ident = $code:ident),*; $($same:ident)*) => {
        /// A key, by its place on the keyboard: `W` is where a US layout has it, whatever is printed on it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "the names say it all")]
        pub enum Key {
            $($key,)*
            $($same,)*
        }

        impl Key {
            fn from_code(code: KeyCode) -> Option<Key> {
                match code {
                    $(KeyCode::$code => Some(Key::$key),)*
                    $(KeyCode::$same => Some(Key::$same),)*
                    _ => None,
                }
            }
        }
    };
}

keys! {
    A = KeyA, B = KeyB, C = KeyC, D = KeyD, E = KeyE, F = KeyF, G = KeyG, H = KeyH, I = KeyI, J = KeyJ, K = KeyK,
    L = KeyL, M = KeyM, N = KeyN, O = KeyO, P = KeyP, Q = KeyQ, R = KeyR, S = KeyS, T = KeyT, U = KeyU, V = KeyV,
    W = KeyW, X = KeyX, Y = KeyY, Z = KeyZ;
    Digit0 Digit1 Digit2 Digit3 Digit4 Digit5 Digit6 Digit7 Digit8 Digit9 F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 F11 F12
    ArrowLeft ArrowRight ArrowUp ArrowDown Space Enter Escape Tab Backspace Delete Insert Home End PageUp PageDown
    ShiftLeft ShiftRight ControlLeft ControlRight AltLeft AltRight
    Minus Equal Comma Period Slash Backslash Semicolon Quote Backquote BracketLeft BracketRight
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tap_between_two_updates_is_seen_once() {
        let mut input = Input::default();
        input.apply(InputEvent::Press(Key::Space.into()));
        input.apply(InputEvent::Release(Key::Space.into()));
        assert!(input.pressed(Key::Space) && input.released(Key::Space) && !input.down(Key::Space));
        input.end_update();
        assert!(!input.pressed(Key::Space) && !input.released(Key::Space));
    }

    #[test]
    fn key_repeat_is_no_new_press_and_losing_focus_releases() {
        let mut input = Input::default();
        input.apply(InputEvent::Press(Key::W.into()));
        input.end_update();
        input.apply(InputEvent::Press(Key::W.into()));
        assert!(input.down(Key::W) && !input.pressed(Key::W));
        input.apply(InputEvent::FocusLost);
        assert!(!input.down(Key::W) && input.released(Key::W));
    }

    #[test]
    fn only_motion_with_a_button_down_is_a_drag() {
        let mut input = Input::default();
        input.apply(InputEvent::Pointer(Vec2::ZERO));
        input.apply(InputEvent::Pointer(Vec2::new(100.0, 0.0)));
        input.apply(InputEvent::Press(Button::Left.into()));
        input.apply(InputEvent::Pointer(Vec2::new(110.0, 5.0)));
        input.apply(InputEvent::Release(Button::Left.into()));
        input.apply(InputEvent::Pointer(Vec2::ZERO));
        assert_eq!(input.drag(), Vec2::new(10.0, 5.0));
    }
}
