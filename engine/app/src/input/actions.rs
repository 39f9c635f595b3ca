//! Named actions, and the controls that they are bound to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::{Button, Control, Key, Pad};
use crate::notices::print;

/// What [`Input`](super::Input) can be asked about. Keys, buttons and the names of actions convert to it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Source<'a> {
    /// A key or button.
    Control(Control),
    /// An action, by its name.
    Action(&'a str),
}

impl<T: Into<Control>> From<T> for Source<'_> {
    fn from(control: T) -> Self {
        Source::Control(control.into())
    }
}

impl<'a> From<&'a str> for Source<'a> {
    fn from(action: &'a str) -> Self {
        Source::Action(action)
    }
}

impl<'a> From<&'a String> for Source<'a> {
    fn from(action: &'a String) -> Self {
        Source::Action(action)
    }
}

/// One control, an array or vector of them, or a tuple of up to six of any kinds: `(Key::Space, Pad::South)`.
pub trait Controls {
    /// The controls, in order.
    fn into_list(self) -> Vec<Control>;
}

impl<T: Into<Control>, const N: usize> Controls for [T; N] {
    fn into_list(self) -> Vec<Control> {
        self.map(Into::into).into()
    }
}

impl Controls for Vec<Control> {
    fn into_list(self) -> Vec<Control> {
        self
    }
}

macro_rules! lists {
    ($($single:ty),*; $(($($part:ident $index:tt)*))*) => {
        $(impl Controls for $single {
            fn into_list(self) -> Vec<Control> {
                [self].into_list()
            }
        })*
        $(impl<$($part: Into<Control>),*> Controls for ($($part,)*) {
            fn into_list(self) -> Vec<Control> {
                vec![$(self.$index.into()),*]
            }
        })*
    };
}

lists! { Control, Key, Button, Pad; (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5) }

/// The actions that the player has rebound, to be stored with the settings. The default is none.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Bindings(pub(super) BTreeMap<String, Vec<Control>>);

#[derive(Debug, Default)]
pub(super) struct Actions {
    /// In the order of their first binding, so that an index stays good.
    pub defaults: Vec<(String, Vec<Control>)>,
    pub rebound: Bindings,
    pub unknown: Mutex<BTreeSet<String>>,
}

impl Actions {
    pub fn bind(&mut self, action: &str, controls: Vec<Control>) {
        match self.defaults.iter_mut().find(|(name, _)| name == action) {
            Some((_, before)) => *before = controls,
            None => self.defaults.push((action.to_owned(), controls)),
        }
    }

    /// An unknown name is reported, once.
    pub fn find(&self, action: &str) -> Option<usize> {
        let index = self.defaults.iter().position(|(name, _)| name == action);
        if index.is_none() {
            let mut unknown = self.unknown.lock().unwrap_or_else(PoisonError::into_inner);
            if !unknown.contains(action) {
                unknown.insert(action.to_owned());
                let known: Vec<_> = self.defaults.iter().map(|(name, _)| name).collect();
                print(format_args!("warning: there is no action {action:?}: `input.bind` has made {known:?}"));
            }
        }
        index
    }

    pub fn controls(&self, index: usize) -> &[Control] {
        let (name, defaults) = &self.defaults[index];
        self.rebound.0.get(name).unwrap_or(defaults)
    }
}
