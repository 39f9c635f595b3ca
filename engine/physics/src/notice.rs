//! Telling the game about input that could not be used.

use std::collections::BTreeMap;
use std::fmt;

use hecs::Entity;

/// Something that the simulation could not use, and what it did instead. Each is given once for an entity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Notice {
    /// Whose it was, unless it concerns the whole simulation.
    pub entity: Option<Entity>,
    /// What was wrong.
    pub message: &'static str,
}

impl fmt::Display for Notice {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.entity {
            Some(entity) => write!(formatter, "entity {entity:?}: {}", self.message),
            None => formatter.write_str(self.message),
        }
    }
}

#[derive(Default)]
pub(crate) struct Notices {
    pub fresh: Vec<Notice>,
    given: BTreeMap<Option<Entity>, Vec<&'static str>>,
}

impl Notices {
    pub fn give(&mut self, entity: impl Into<Option<Entity>>, message: &'static str) {
        let entity = entity.into();
        let given = self.given.entry(entity).or_default();
        if !given.contains(&message) {
            given.push(message);
            self.fresh.push(Notice { entity, message });
        }
    }

    pub fn forget(&mut self, entity: Entity) {
        self.given.remove(&Some(entity));
    }
}
