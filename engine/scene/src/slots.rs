//! Things behind ids that are never given out twice, in memory that is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::ops::{Index, IndexMut};

pub(crate) trait Id: Copy + Debug {
    fn at(index: u32, generation: u32) -> Self;
    fn parts(self) -> (u32, u32);
}

#[derive(Clone, Debug)]
pub(crate) struct Slots<I, T> {
    slots: Vec<Slot<T>>,
    /// The lowest is used first, so that things added together stay in their order.
    free: BinaryHeap<Reverse<u32>>,
    ids: PhantomData<I>,
}

#[derive(Clone, Debug)]
struct Slot<T> {
    generation: u32,
    value: Option<T>,
}

impl<I, T> Default for Slots<I, T> {
    fn default() -> Self {
        Self { slots: Vec::new(), free: BinaryHeap::new(), ids: PhantomData }
    }
}

impl<I: Id, T> Slots<I, T> {
    pub fn insert(&mut self, value: T) -> I {
        let index = self.free.pop().map_or(self.slots.len(), |Reverse(index)| index as usize);
        match self.slots.get_mut(index) {
            Some(slot) => *slot = Slot { generation: slot.generation.wrapping_add(1), value: Some(value) },
            None => self.slots.push(Slot { generation: 0, value: Some(value) }),
        }
        let number = u32::try_from(index).expect("a scene holds fewer than 2^32 things of each kind");
        I::at(number, self.slots[index].generation)
    }

    pub fn remove(&mut self, id: I) -> Option<T> {
        self.get(id)?;
        self.free.push(Reverse(id.parts().0));
        self.slots[id.parts().0 as usize].value.take()
    }

    pub fn get(&self, id: I) -> Option<&T> {
        let (index, generation) = id.parts();
        self.slots.get(index as usize).filter(|slot| slot.generation == generation)?.value.as_ref()
    }

    pub fn get_mut(&mut self, id: I) -> Option<&mut T> {
        let (index, generation) = id.parts();
        self.slots.get_mut(index as usize).filter(|slot| slot.generation == generation)?.value.as_mut()
    }

    /// The id that a slot has, or had last.
    pub fn id_at(&self, index: u32) -> I {
        I::at(index, self.slots[index as usize].generation)
    }

    pub fn iter(&self) -> impl Iterator<Item = (I, &T)> {
        (0..).zip(&self.slots).filter_map(|(index, slot)| Some((I::at(index, slot.generation), slot.value.as_ref()?)))
    }

    pub fn len(&self) -> usize {
        self.slots.len() - self.free.len()
    }
}

#[cold]
#[track_caller]
fn missing(id: impl Debug) -> ! {
    panic!("{id:?} has been removed, or is of another scene")
}

impl<I: Id, T> Index<I> for Slots<I, T> {
    type Output = T;

    #[track_caller]
    fn index(&self, id: I) -> &T {
        self.get(id).unwrap_or_else(|| missing(id))
    }
}

impl<I: Id, T> IndexMut<I> for Slots<I, T> {
    #[track_caller]
    fn index_mut(&mut self, id: I) -> &mut T {
        self.get_mut(id).unwrap_or_else(|| missing(id))
    }
}

/// Something that lasts until its owner has let go of it, and nothing in the scene uses it.
#[derive(Clone, Debug)]
pub(crate) struct Shared<T> {
    pub value: T,
    users: u32,
    is_owned: bool,
}

impl<I: Id, T> Slots<I, Shared<T>> {
    pub fn share(&mut self, value: T) -> I {
        self.insert(Shared { value, users: 0, is_owned: true })
    }

    #[track_caller]
    pub fn add_user(&mut self, id: I) {
        self[id].users += 1;
    }

    /// Returns it if that was its end.
    pub fn remove_user(&mut self, id: I) -> Option<T> {
        self[id].users -= 1;
        self.take_if_unused(id)
    }

    /// Returns it if that was its end.
    pub fn disown(&mut self, id: I) -> Option<T> {
        self.get_mut(id)?.is_owned = false;
        self.take_if_unused(id)
    }

    fn take_if_unused(&mut self, id: I) -> Option<T> {
        let is_unused = self[id].users == 0 && !self[id].is_owned;
        if is_unused { self.remove(id).map(|shared| shared.value) } else { None }
    }
}
