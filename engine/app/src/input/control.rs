//! Keys and buttons, and their names.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use winit::keyboard::KeyCode;

use crate::Error;

/// Anything that can be held down. [`Key`], [`Button`] and [`Pad`] convert to it.
///
/// It is printed, parsed and stored by name: `Space`, `Mouse Left`, `Pad South` or `Pad 1 South`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Control {
    /// A key of the keyboard.
    Key(Key),
    /// A button of the mouse.
    Button(Button),
    /// A control of any gamepad.
    Pad(Pad),
    /// A control of the gamepad with this number. See [`Pad::on`].
    OnPad(u8, Pad),
}

/// An enum with a list of its variants, for parsing, that converts to the [`Control`] of the same name.
macro_rules! controls {
    ($(#[$attribute:meta])* $name:ident: $($variant:ident)*) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        #[expect(missing_docs, reason = "the names say it all")]
        pub enum $name {
            $($variant,)*
        }

        impl $name {
            pub(super) const ALL: &[$name] = &[$($name::$variant),*];
        }

        impl From<$name> for Control {
            fn from(control: $name) -> Self {
                Control::$name(control)
            }
        }
    };
}

controls! {
    /// A button of the mouse.
    Button: Left Right Middle Back Forward
}

controls! {
    /// A button, trigger or stick direction of a gamepad, by its place: `South` is A on an Xbox pad.
    Pad: South East West North DpadLeft DpadRight DpadDown DpadUp Start Select Home
    LeftBumper RightBumper LeftTrigger RightTrigger LeftStickClick RightStickClick
    LeftStickLeft LeftStickRight LeftStickDown LeftStickUp RightStickLeft RightStickRight RightStickDown RightStickUp
}

impl Pad {
    /// This control of one gamepad alone. They are numbered from 0.
    pub fn on(self, gamepad: u8) -> Control {
        Control::OnPad(gamepad, self)
    }
}

macro_rules! keys {
    ($($key:ident = $code:ident),*; $($same:ident)*) => {
        controls! {
            /// A key, by its place on the keyboard: `W` is where a US layout has it, whatever is printed on it.
            Key: $($key)* $($same)*
        }

        impl Key {
            pub(super) fn from_code(code: KeyCode) -> Option<Key> {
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
    Numpad0 Numpad1 Numpad2 Numpad3 Numpad4 Numpad5 Numpad6 Numpad7 Numpad8 Numpad9
    NumpadAdd NumpadSubtract NumpadMultiply NumpadDivide NumpadDecimal NumpadEnter CapsLock Pause IntlBackslash
}

impl Display for Control {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&match self {
            Control::Key(key) => format!("{key:?}"),
            Control::Button(button) => format!("Mouse {button:?}"),
            Control::Pad(pad) => format!("Pad {pad:?}"),
            Control::OnPad(gamepad, pad) => format!("Pad {gamepad} {pad:?}"),
        })
    }
}

impl FromStr for Control {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        fn find<T: Copy + fmt::Debug>(all: &[T], word: &str) -> Option<T> {
            all.iter().copied().find(|control| format!("{control:?}").eq_ignore_ascii_case(word))
        }
        let found = match name.to_ascii_lowercase().split_whitespace().collect::<Vec<_>>()[..] {
            [key] => find(Key::ALL, key).map(Control::Key),
            ["mouse", button] => find(Button::ALL, button).map(Control::Button),
            ["pad", pad] => find(Pad::ALL, pad).map(Control::Pad),
            ["pad", number, pad] => find(Pad::ALL, pad).and_then(|pad| Some(pad.on(number.parse().ok()?))),
            _ => None,
        };
        found.ok_or_else(|| Error::new(format!("`{name}` is not a control such as `W`, `Mouse Left` or `Pad South`")))
    }
}

impl Serialize for Control {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Control {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}
