//! Real gamepads, read on a thread of their own, since finding them takes a while.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, Receiver, Sender};

use gilrs::ev::filter::{Filter, axis_dpad_to_button};
use gilrs::{Axis, Button, EventType, GamepadId, Gilrs, GilrsBuilder};
use glam::Vec2;

use crate::notices::print;
use crate::{InputEvent, Pad, Stick};

/// The thread ends at the first event that nobody receives.
pub(super) fn listen() -> Receiver<InputEvent> {
    let (sender, events) = mpsc::channel();
    let report = |cause: &dyn std::fmt::Display| print(format_args!("note: gamepads will not work: {cause}"));
    let spawned = std::thread::Builder::new().name("gamepads".into()).spawn(move || {
        // The default filters would add a second dead zone.
        let builder = GilrsBuilder::new().with_default_filters(false).with_force_feedback(false);
        match builder.set_update_state(false).build() {
            Ok(gilrs) => _ = forward(gilrs, &sender),
            Err(cause) => report(&cause),
        }
    });
    if let Err(cause) = spawned {
        report(&cause);
    }
    events
}

fn forward(mut gilrs: Gilrs, sender: &Sender<InputEvent>) -> Option<()> {
    let mut numbers = BTreeMap::<u8, GamepadId>::new();
    // A gamepad takes the lowest free number, so that one plugged in again is the same player's.
    let number_of = |numbers: &mut BTreeMap<u8, GamepadId>, gilrs: &Gilrs, id| {
        if let Some((number, _)) = numbers.iter().find(|(_, other)| **other == id) {
            return Some(*number);
        }
        let number = (0..=u8::MAX).find(|number| !numbers.contains_key(number))?;
        numbers.insert(number, id);
        sender.send(InputEvent::PadConnected(number, gilrs.gamepad(id).name().to_owned())).ok().map(|()| number)
    };
    for (id, _) in gilrs.gamepads() {
        number_of(&mut numbers, &gilrs, id)?;
    }
    loop {
        let Some(event) = gilrs.next_event_blocking(None).filter_ev(&axis_dpad_to_button, &mut gilrs) else { continue };
        gilrs.update(&event);
        let (number, gamepad) = (number_of(&mut numbers, &gilrs, event.id)?, gilrs.gamepad(event.id));
        let stick = |stick, x, y| InputEvent::PadStick(number, stick, Vec2::new(gamepad.value(x), gamepad.value(y)));
        let translated = match event.event {
            EventType::ButtonChanged(button, value, _) => {
                pad(button).map(|pad| InputEvent::PadValue(number, pad, value))
            }
            EventType::AxisChanged(Axis::LeftStickX | Axis::LeftStickY, ..) => {
                Some(stick(Stick::Left, Axis::LeftStickX, Axis::LeftStickY))
            }
            EventType::AxisChanged(Axis::RightStickX | Axis::RightStickY, ..) => {
                Some(stick(Stick::Right, Axis::RightStickX, Axis::RightStickY))
            }
            EventType::Disconnected => numbers.remove(&number).map(|_| InputEvent::PadDisconnected(number)),
            _ => None,
        };
        translated.into_iter().try_for_each(|event| sender.send(event)).ok()?;
    }
}

fn pad(button: Button) -> Option<Pad> {
    Some(match button {
        Button::South => Pad::South,
        Button::East => Pad::East,
        Button::West => Pad::West,
        Button::North => Pad::North,
        Button::DPadLeft => Pad::DpadLeft,
        Button::DPadRight => Pad::DpadRight,
        Button::DPadDown => Pad::DpadDown,
        Button::DPadUp => Pad::DpadUp,
        Button::Start => Pad::Start,
        Button::Select => Pad::Select,
        Button::Mode => Pad::Home,
        Button::LeftTrigger => Pad::LeftBumper,
        Button::RightTrigger => Pad::RightBumper,
        Button::LeftTrigger2 => Pad::LeftTrigger,
        Button::RightTrigger2 => Pad::RightTrigger,
        Button::LeftThumb => Pad::LeftStickClick,
        Button::RightThumb => Pad::RightStickClick,
        Button::C | Button::Z | Button::Unknown => return None,
    })
}
