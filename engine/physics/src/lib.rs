//! Rigid bodies, joints, queries and a character controller.
//!
//! A game describes things with the components [`Body`], [`Collider`], [`Character`] and [`Joint`], and commands and
//! questions them through [`Physics`]. Units are metres, kilograms, seconds and radians.

mod body;
mod character;
mod collider;
mod commands;
mod debug;
mod events;
mod joint;
mod math;
mod notice;
mod object;
mod physics;
mod query;
mod shape;

pub use crate::body::{Body, BodyKind};
pub use crate::character::{Character, CharacterState};
pub use crate::collider::{Collider, Layers};
pub use crate::events::{Contact, ContactEvent, Impact};
pub use crate::joint::Joint;
pub use crate::notice::Notice;
pub use crate::physics::Physics;
pub use crate::query::{Filter, Hit};
