//! The keyboard, mouse and gamepads, as the game sees them.

mod actions;
mod control;
mod event;
mod gamepad;
#[cfg(feature = "tools")]
mod picker;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::Vec2;

use actions::Actions;
pub use actions::{Bindings, Controls, Source};
pub use control::{Button, Control, Key, Pad};
pub use event::InputEvent;
use gamepad::Gamepad;
pub use gamepad::Stick;

/// The state of the keyboard, mouse and gamepads, and what has happened lately.
///
/// "Lately" is since the last fixed step while in a step, and otherwise since the last update, so each of the two
/// sees every press once. A press that begins and ends in that time still counts.
#[derive(Debug, Default)]
pub struct Input {
    held: Vec<Signal>,
    since_update: Period,
    since_step: Period,
    stepping: bool,
    actions: Actions,
    gamepads: BTreeMap<u8, Gamepad>,
    pointer: Option<Vec2>,
    stroke: Option<[Vec2; 2]>,
    dropped: Vec<PathBuf>,
    #[cfg(feature = "tools")]
    pub(crate) picker: Option<picker::Picker>,
}

/// What is down or up. Actions have edges of their own, so that two controls on one give one press.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Signal {
    Control(Control),
    Action(usize),
}

impl Signal {
    fn control(&self) -> Option<Control> {
        if let Signal::Control(control) = self { Some(*control) } else { None }
    }
}

/// What has happened since some moment.
#[derive(Debug, Default)]
struct Period {
    pressed: Vec<Signal>,
    released: Vec<Signal>,
    drag: Vec2,
    motion: Vec2,
    scroll: f32,
}

impl Period {
    fn clear(&mut self) {
        self.pressed.clear();
        self.released.clear();
        (self.drag, self.motion, self.scroll) = (Vec2::ZERO, Vec2::ZERO, 0.0);
    }
}

impl Input {
    /// Whether a key, button or action is held down.
    pub fn down<'a>(&self, source: impl Into<Source<'a>>) -> bool {
        self.is_among(&self.held, source.into())
    }

    /// Whether it went down lately.
    pub fn pressed<'a>(&self, source: impl Into<Source<'a>>) -> bool {
        self.is_among(&self.lately().pressed, source.into())
    }

    /// Whether it came up lately.
    pub fn released<'a>(&self, source: impl Into<Source<'a>>) -> bool {
        self.is_among(&self.lately().released, source.into())
    }

    /// How far it is pushed, from 0 to 1. For an action, that is the furthest of its controls.
    pub fn value<'a>(&self, source: impl Into<Source<'a>>) -> f32 {
        let of_control = |control: &Control| match *control {
            Control::Pad(pad) => self.gamepads.values().map(|state| state.values[pad as usize]).fold(0.0, f32::max),
            Control::OnPad(number, pad) => self.gamepads.get(&number).map_or(0.0, |state| state.values[pad as usize]),
            other => f32::from(self.down(other)),
        };
        match source.into() {
            Source::Control(control) => of_control(&control),
            Source::Action(action) => self.controls(action).iter().map(of_control).fold(0.0, f32::max),
        }
    }

    /// The [value](Input::value) of `positive` less that of `negative`: from -1 to 1.
    pub fn axis<'a>(&self, negative: impl Into<Source<'a>>, positive: impl Into<Source<'a>>) -> f32 {
        self.value(positive) - self.value(negative)
    }

    /// Two axes, right and up, no longer than 1 together, so that a diagonal is no faster.
    pub fn vector<'a, S: Into<Source<'a>>>(&self, left: S, right: S, down: S, up: S) -> Vec2 {
        Vec2::new(self.axis(left, right), self.axis(down, up)).clamp_length_max(1.0)
    }

    /// The [vector](Input::vector) of this stick, on any gamepad.
    pub fn stick(&self, stick: Stick) -> Vec2 {
        let [left, right, down, up] = stick.directions();
        self.vector(left, right, down, up)
    }

    /// The first control that went down lately, for "press a key". That of a gamepad comes without its number.
    pub fn any_pressed(&self) -> Option<Control> {
        self.lately().pressed.iter().find_map(Signal::control)
    }

    /// The numbers and names of the gamepads that are plugged in.
    pub fn gamepads(&self) -> impl Iterator<Item = (u8, &str)> {
        self.gamepads.iter().map(|(number, gamepad)| (*number, gamepad.name.as_str()))
    }

    /// Where the pointer was last seen, in pixels from the top left.
    pub fn pointer(&self) -> Option<Vec2> {
        self.pointer
    }

    /// How far the pointer has been dragged lately, in pixels: its motion while a button was down.
    pub fn drag(&self) -> Vec2 {
        self.lately().drag
    }

    /// How far the mouse has moved lately, right and down, in its own counts. No edge or acceleration affects it.
    pub fn motion(&self) -> Vec2 {
        self.lately().motion
    }

    /// How many notches the wheel has turned lately, positive away from the player.
    pub fn scroll(&self) -> f32 {
        self.lately().scroll
    }

    /// The files dropped on the window since the last update. A fixed step sees none.
    pub fn dropped_files(&self) -> &[PathBuf] {
        if self.stepping { &[] } else { &self.dropped }
    }

    /// Makes an action with these default controls: `input.bind("jump", (Key::Space, Pad::South))`.
    pub fn bind(&mut self, action: &str, controls: impl Controls) {
        self.actions.bind(action, controls.into_list());
        self.follow_actions(false);
    }

    /// Gives an action the player's choice of controls, in place of its defaults.
    pub fn rebind(&mut self, action: &str, controls: impl Controls) {
        if self.actions.find(action).is_some() {
            self.actions.rebound.0.insert(action.to_owned(), controls.into_list());
            self.follow_actions(false);
        }
    }

    /// The names of the actions, in the order in which they were made.
    pub fn actions(&self) -> impl Iterator<Item = &str> {
        self.actions.defaults.iter().map(|(name, _)| name.as_str())
    }

    /// The controls that an action has now.
    pub fn controls(&self, action: &str) -> &[Control] {
        self.actions.find(action).map_or(&[], |index| self.actions.controls(index))
    }

    /// What has been [rebound](Input::rebind).
    pub fn bindings(&self) -> &Bindings {
        &self.actions.rebound
    }

    /// Lays stored bindings over the defaults, before or after those are made. Other actions keep their defaults.
    pub fn set_bindings(&mut self, bindings: Bindings) {
        self.actions.rebound = bindings;
        self.follow_actions(false);
    }

    /// Whether it was down at any moment lately, so that the end of a drag is not lost.
    pub(crate) fn was_down(&self, control: impl Into<Control> + Copy) -> bool {
        self.down(control) || self.released(control)
    }

    /// The keys that are down, or went down lately. One may come twice.
    #[cfg(feature = "tools")]
    pub(crate) fn keys(&self) -> impl Iterator<Item = Key> {
        let controls = self.held.iter().chain(&self.lately().pressed).filter_map(Signal::control);
        controls.filter_map(|control| if let Control::Key(key) = control { Some(key) } else { None })
    }

    /// Where the left button last went down, and where the pointer last was before it came up.
    #[cfg(feature = "tools")]
    pub(crate) fn stroke(&self) -> Option<[Vec2; 2]> {
        self.stroke
    }

    pub(crate) fn apply(&mut self, event: InputEvent) {
        #[cfg(feature = "tools")]
        if self.picker.as_mut().is_some_and(|picker| picker.takes(&event, self.pointer)) {
            return;
        }
        match (&event, self.down(Button::Left)) {
            (InputEvent::Press(Control::Button(Button::Left)), false) => self.stroke = self.pointer.map(|at| [at, at]),
            (&InputEvent::Pointer(at), true) => self.stroke = Some([self.stroke.map_or(at, |[start, _]| start), at]),
            _ => {}
        }
        match event {
            InputEvent::Press(control) => self.push(control, true),
            InputEvent::Release(control) => self.push(control, false),
            InputEvent::Pointer(position) => {
                let dragging = Button::ALL.iter().any(|button| self.down(*button));
                if let Some(before) = self.pointer.replace(position).filter(|_| dragging) {
                    self.record(|period| period.drag += position - before);
                }
            }
            InputEvent::Motion(motion) => self.record(|period| period.motion += motion),
            InputEvent::Scroll(notches) => self.record(|period| period.scroll += notches),
            InputEvent::FocusLost => {
                for gamepad in self.gamepads.values_mut() {
                    Pad::ALL.iter().for_each(|pad| gamepad.push(*pad, 0.0));
                }
                while let Some(&signal) = self.held.last() {
                    self.set(signal, false);
                }
            }
            InputEvent::FocusGained => {}
            InputEvent::Drop(path) => self.dropped.push(path),
            InputEvent::PadConnected(number, name) => self.change_gamepad(number, |gamepad| gamepad.name = name),
            InputEvent::PadDisconnected(number) => {
                self.change_gamepad(number, |gamepad| *gamepad = Gamepad::default());
                self.gamepads.remove(&number);
            }
            InputEvent::PadValue(number, pad, value) => self.change_gamepad(number, |state| state.push(pad, value)),
            InputEvent::PadStick(number, stick, at) => self.change_gamepad(number, |state| state.tilt(stick, at)),
        }
    }

    pub(crate) fn end_update(&mut self) {
        self.since_update.clear();
        self.dropped.clear();
    }

    fn lately(&self) -> &Period {
        if self.stepping { &self.since_step } else { &self.since_update }
    }

    fn is_among(&self, signals: &[Signal], source: Source) -> bool {
        match source {
            Source::Control(control) => signals.contains(&Signal::Control(control)),
            Source::Action(name) => self.actions.find(name).is_some_and(|at| signals.contains(&Signal::Action(at))),
        }
    }

    fn record(&mut self, change: impl Fn(&mut Period)) {
        change(&mut self.since_update);
        change(&mut self.since_step);
    }

    fn push(&mut self, control: Control, down: bool) {
        match control {
            Control::Pad(pad) => self.push(pad.on(0), down),
            Control::OnPad(number, pad) => self.change_gamepad(number, |gamepad| gamepad.push(pad, f32::from(down))),
            _ => {
                self.set(Signal::Control(control), down);
                self.follow_actions(true);
            }
        }
    }

    fn change_gamepad(&mut self, number: u8, change: impl FnOnce(&mut Gamepad)) {
        let gamepad = self.gamepads.entry(number).or_default();
        change(gamepad);
        for (&pad, down) in Pad::ALL.iter().zip(gamepad.down) {
            let on_any = self.gamepads.values().any(|gamepad| gamepad.down[pad as usize]);
            self.set(Signal::Control(pad.into()), on_any);
            self.set(Signal::Control(pad.on(number)), down);
        }
        self.follow_actions(true);
    }

    /// The key that has just been chosen for an action is still down, and must not set it off.
    fn follow_actions(&mut self, may_press: bool) {
        for index in 0..self.actions.defaults.len() {
            let (signal, down) = (Signal::Action(index), self.actions.controls(index).iter().any(|at| self.down(*at)));
            if may_press || !down {
                self.set(signal, down);
            } else if !self.held.contains(&signal) {
                self.held.push(signal);
            }
        }
    }

    fn set(&mut self, signal: Signal, down: bool) {
        if self.held.contains(&signal) == down {
            return;
        }
        self.held.retain(|other| *other != signal);
        self.held.extend(down.then_some(signal));
        self.record(|period| {
            let edges = if down { &mut period.pressed } else { &mut period.released };
            if !edges.contains(&signal) {
                edges.push(signal);
            }
        });
    }
}

impl Input {
    pub(crate) fn begin_step(&mut self) {
        self.stepping = true;
    }

    pub(crate) fn end_step(&mut self) {
        self.stepping = false;
        self.forget_step_input();
    }

    /// For a paused clock, so that what is done in a menu does not reach the first step after it.
    pub(crate) fn forget_step_input(&mut self) {
        self.since_step.clear();
    }
}
