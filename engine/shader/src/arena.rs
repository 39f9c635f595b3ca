//! Vectors behind typed 32-bit ids.

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};

pub(crate) trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

/// Declares an id type.
macro_rules! id {
    ($(#[$attribute:meta])* $name:ident) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub(crate) struct $name(u32);

        impl $crate::arena::Id for $name {
            #[inline]
            fn new(index: usize) -> Self {
                Self(index as u32)
            }

            #[inline]
            fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}
pub(crate) use id;

#[derive(Clone, Debug)]
pub(crate) struct Arena<I, T> {
    items: Vec<T>,
    id: PhantomData<I>,
}

impl<I, T> Default for Arena<I, T> {
    fn default() -> Self {
        Self { items: Vec::new(), id: PhantomData }
    }
}

impl<I: Id, T> Arena<I, T> {
    #[inline]
    pub fn push(&mut self, item: T) -> I {
        let id = self.next_id();
        self.items.push(item);
        id
    }

    /// The id that the next push will return.
    pub fn next_id(&self) -> I {
        I::new(self.items.len())
    }

    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn clear(&mut self) {
        self.items.clear();
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + use<I, T> {
        (0..self.items.len()).map(I::new)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = (I, &T)> {
        self.items.iter().enumerate().map(|(index, item)| (I::new(index), item))
    }

    pub fn values(&self) -> &[T] {
        &self.items
    }

    pub fn drain(&mut self) -> impl Iterator<Item = T> {
        self.items.drain(..)
    }

    /// Makes this a side table with `value` for each of `length` ids.
    pub fn reset(&mut self, length: usize, value: T)
    where
        T: Clone,
    {
        self.items.clear();
        self.items.resize(length, value);
    }

    /// Extends a side table to `length` ids.
    pub fn grow(&mut self, length: usize, value: T)
    where
        T: Clone,
    {
        self.items.resize(length.max(self.items.len()), value);
    }
}

impl<I: Id, T> Index<I> for Arena<I, T> {
    type Output = T;

    #[inline]
    fn index(&self, id: I) -> &T {
        &self.items[id.index()]
    }
}

impl<I: Id, T> IndexMut<I> for Arena<I, T> {
    #[inline]
    fn index_mut(&mut self, id: I) -> &mut T {
        &mut self.items[id.index()]
    }
}

/// A run of items in a shared vector.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct List {
    pub start: u32,
    pub length: u32,
}

impl List {
    #[inline]
    pub fn push<T: Copy>(pool: &mut Vec<T>, items: &[T]) -> List {
        let start = pool.len();
        pool.extend_from_slice(items);
        List::since(start, pool)
    }

    /// All that was pushed since the pool was `start` long.
    #[inline]
    pub fn since<T>(start: usize, pool: &[T]) -> List {
        List { start: start as u32, length: (pool.len() - start) as u32 }
    }

    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }
}
