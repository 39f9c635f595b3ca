//! What a world can refuse.

use std::fmt;

use hecs::Entity;

/// Why something could not be done to an entity.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EntityError {
    /// It has been despawned.
    Gone(Entity),
    /// It has no component of the type with this name.
    Lacks(Entity, &'static str),
    /// It would have become its own ancestor.
    Cycle(Entity),
}

impl fmt::Display for EntityError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gone(entity) => write!(formatter, "entity {entity:?} has been despawned"),
            Self::Lacks(entity, component) => write!(formatter, "entity {entity:?} has no {component}"),
            Self::Cycle(entity) => write!(formatter, "entity {entity:?} cannot be put beneath itself"),
        }
    }
}

impl std::error::Error for EntityError {}
