//! Storage behind generation-checked handles.

use std::sync::atomic::{AtomicU32, Ordering};

/// A slot and the generation of its occupant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key {
    index: u32,
    generation: u32,
}

/// Generations come from one counter for the whole process, so a handle of another device is refused too.
static NEXT_GENERATION: AtomicU32 = AtomicU32::new(0);

pub(crate) struct Pool<T> {
    slots: Vec<(u32, Option<T>)>,
    free: Vec<u32>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: Vec::new() }
    }
}

impl<T> Pool<T> {
    pub fn insert(&mut self, value: T) -> Key {
        let generation = NEXT_GENERATION.fetch_add(1, Ordering::Relaxed);
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push((generation, None));
            self.slots.len() as u32 - 1
        });
        self.slots[index as usize] = (generation, Some(value));
        Key { index, generation }
    }

    #[inline]
    pub fn get(&self, key: Key) -> Option<&T> {
        self.slots.get(key.index as usize).filter(|slot| slot.0 == key.generation)?.1.as_ref()
    }

    #[inline]
    pub fn get_mut(&mut self, key: Key) -> Option<&mut T> {
        self.slots.get_mut(key.index as usize).filter(|slot| slot.0 == key.generation)?.1.as_mut()
    }

    pub fn remove(&mut self, key: Key) -> Option<T> {
        let value = self.slots.get_mut(key.index as usize).filter(|slot| slot.0 == key.generation)?.1.take()?;
        self.free.push(key.index);
        Some(value)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Key, &T)> {
        let slots = self.slots.iter().zip(0..);
        slots.filter_map(|((generation, value), index)| Some((Key { index, generation: *generation }, value.as_ref()?)))
    }

    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        self.free.clear();
        self.slots.drain(..).filter_map(|slot| slot.1)
    }
}

/// The error for a handle that names nothing.
#[cold]
pub(crate) fn stale(kind: &str) -> crate::Error {
    crate::Error::Misuse(format!("the {kind} was destroyed, or belongs to another device, such as one that was lost"))
}
