//! Boxes within boxes, so that finding what is in view costs nothing for what is far out of it.
//!
//! Objects that have never moved are in one tree, which is sorted once. The others are in a second, which follows them
//! and is sorted again when it has become loose. So no frame's cost depends on how many objects stand still.

use glam::Vec3;
use vulkiln_scene::Bounds;

use super::objects::{Extent, ObjectId};
use crate::view::{Frustum, Overlap};

/// The objects in a leaf, and the children of every other box. It must be a power of two.
const WIDTH: usize = 8;
/// A tree is sorted again when its leaves have grown by this factor.
const LOOSEST: f64 = 2.0;

#[derive(Default)]
pub(super) struct Hierarchy {
    still: Tree,
    moving: Tree,
    /// Where each object is.
    slots: Vec<Slot>,
}

#[derive(Clone, Copy)]
enum Slot {
    Still(u32),
    Moving(u32),
}

impl Hierarchy {
    /// Follows the objects that have moved, and takes in those that it does not hold yet.
    pub fn update(&mut self, extents: &[Extent], moved: impl Iterator<Item = ObjectId>) {
        let known = self.slots.len();
        if extents.len() > 2 * known {
            self.start_again(extents);
            return;
        }
        for object in moved.filter(|object| object.index() < known) {
            match self.slots[object.index()] {
                Slot::Moving(slot) => self.moving.touch(slot),
                Slot::Still(slot) => {
                    self.still.objects[slot as usize] = None;
                    self.still.touch(slot);
                    self.slots[object.index()] = Slot::Moving(self.moving.push(object));
                }
            }
        }
        self.slots.extend((known..extents.len()).map(|index| Slot::Moving(self.moving.push(ObjectId::new(index)))));
        self.still.refit(extents);
        self.moving.refit(extents);
        if self.moving.size > LOOSEST * self.moving.sorted_size {
            self.moving.sort(extents, |object, slot| self.slots[object.index()] = Slot::Moving(slot));
        }
    }

    fn start_again(&mut self, extents: &[Extent]) {
        *self = Self { slots: vec![Slot::Still(0); extents.len()], ..Self::default() };
        self.still.objects.extend((0..extents.len()).map(|index| Some(ObjectId::new(index))));
        self.still.sort(extents, |object, slot| self.slots[object.index()] = Slot::Still(slot));
        (self.still.centers, self.still.touched) = Default::default();
    }

    pub fn bounds(&self) -> Bounds {
        self.still.bounds().union(self.moving.bounds())
    }

    /// Calls `found` once for each object whose box may be in the frustum.
    pub fn search(&self, extents: &[Extent], frustum: &Frustum, found: &mut impl FnMut(ObjectId)) {
        for tree in [&self.still, &self.moving].into_iter().filter(|tree| !tree.levels.is_empty()) {
            tree.search(extents, frustum, tree.levels.len() - 1, 0, found);
        }
    }
}

/// A complete tree with no pointers: box `n` of a level is around boxes `n * WIDTH..` of the level below.
#[derive(Default)]
struct Tree {
    objects: Vec<Option<ObjectId>>,
    /// From the leaves to the root.
    levels: Vec<Vec<Bounds>>,
    /// The boxes that are out of date.
    touched: Vec<u32>,
    /// The sum of the leaves' radii, now and when the tree was sorted.
    size: f64,
    sorted_size: f64,
    /// Kept so that sorting allocates nothing.
    centers: Vec<(Vec3, ObjectId)>,
}

impl Tree {
    fn bounds(&self) -> Bounds {
        self.levels.last().map_or(Bounds::EMPTY, |root| root[0])
    }

    fn push(&mut self, object: ObjectId) -> u32 {
        let slot = self.objects.len() as u32;
        self.objects.push(Some(object));
        self.touch(slot);
        slot
    }

    fn touch(&mut self, slot: u32) {
        self.touched.push(slot / WIDTH as u32);
    }

    fn refit(&mut self, extents: &[Extent]) {
        self.touched.sort_unstable();
        let (mut level, mut count) = (0, self.objects.len());
        while !self.touched.is_empty() && (level == 0 || count > 1) {
            self.touched.dedup();
            count = count.div_ceil(WIDTH);
            if level == self.levels.len() {
                // A new level has nothing to keep.
                self.levels.push(Vec::new());
                self.touched.clear();
                self.touched.extend(0..count as u32);
            }
            let (lower, upper) = self.levels.split_at_mut(level);
            upper[0].resize(count, Bounds::EMPTY);
            for touched in &mut self.touched {
                let (index, bounds) = (*touched as usize, &mut upper[0][*touched as usize]);
                if let Some(below) = lower.last() {
                    *bounds = children(below, index).iter().copied().fold(Bounds::EMPTY, Bounds::union);
                } else {
                    let boxes = children(&self.objects, index).iter().flatten().map(|it| extents[it.index()].bounds());
                    let fitted = boxes.fold(Bounds::EMPTY, Bounds::union);
                    self.size += size_of_box(fitted) - size_of_box(std::mem::replace(bounds, fitted));
                }
                *touched /= WIDTH as u32;
            }
            level += 1;
        }
        self.touched.clear();
    }

    /// It must have no empty slot.
    fn sort(&mut self, extents: &[Extent], mut placed: impl FnMut(ObjectId, u32)) {
        self.centers.clear();
        self.centers.extend(self.objects.iter().flatten().map(|&it| (extents[it.index()].bounds().center(), it)));
        split(&mut self.centers);
        for (slot, &(_, object)) in self.centers.iter().enumerate() {
            self.objects[slot] = Some(object);
            placed(object, slot as u32);
        }
        self.touched.extend(0..self.objects.len().div_ceil(WIDTH) as u32);
        self.refit(extents);
        self.sorted_size = self.size;
    }

    fn search(
        &self,
        extents: &[Extent],
        frustum: &Frustum,
        level: usize,
        index: usize,
        found: &mut impl FnMut(ObjectId),
    ) {
        match (frustum.overlap(self.levels[level][index]), level.checked_sub(1)) {
            (Overlap::None, _) => {}
            (Overlap::Whole, _) => {
                let span = WIDTH.pow(level as u32 + 1);
                self.objects[index * span..].iter().take(span).flatten().copied().for_each(found);
            }
            (Overlap::Part, Some(below)) => {
                let children = (index * WIDTH..self.levels[below].len()).take(WIDTH);
                children.for_each(|child| self.search(extents, frustum, below, child, found));
            }
            (Overlap::Part, None) => {
                let objects = children(&self.objects, index).iter().flatten().copied();
                objects.filter(|it| frustum.overlap(extents[it.index()].bounds()) != Overlap::None).for_each(found);
            }
        }
    }
}

fn children<T>(below: &[T], index: usize) -> &[T] {
    &below[index * WIDTH..below.len().min((index + 1) * WIDTH)]
}

fn size_of_box(bounds: Bounds) -> f64 {
    if bounds.radius().is_finite() { bounds.radius().into() } else { 0.0 }
}

/// Parts the points along their longest axis, again and again. The first part's length is always a power of two, so
/// that no box of the tree lies across a cut.
fn split(points: &mut [(Vec3, ObjectId)]) {
    if points.len() <= WIDTH {
        return;
    }
    let finite = points.iter().map(|point| point.0).filter(|center| center.is_finite());
    let (axis, middle) = (Bounds::around(finite).half_size().max_position(), points.len().next_power_of_two() / 2);
    points.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis]));
    let (first, second) = points.split_at_mut(middle);
    split(first);
    split(second);
}

#[cfg(test)]
mod tests {
    use vulkiln_scene::Camera;

    use super::*;
    use crate::passes::temporal::halton_point;
    use crate::view::View;

    fn scattered(index: usize) -> Extent {
        let center = halton_point(index as u32) * 100.0 - 50.0;
        let radius = if index.is_multiple_of(97) { 20.0 } else { 0.5 };
        Extent::around(Bounds { min: center - radius, max: center + radius })
    }

    #[test]
    fn it_finds_what_testing_every_object_finds_as_they_come_and_move() {
        let (mut hierarchy, mut extents) = (Hierarchy::default(), Vec::new());
        for (round, count) in
            [0, 1, 2, 9, 700, 700, 707, 709, 770, 1300, 1300, 1300, 4000, 4000].into_iter().enumerate()
        {
            let moved: Vec<_> = (round..extents.len()).step_by(round + 2).map(ObjectId::new).collect();
            moved.iter().for_each(|it| extents[it.index()] = scattered(it.index() + 7919 * round));
            extents.extend((extents.len()..count).map(scattered));
            hierarchy.update(&extents, moved.into_iter());

            assert_eq!(hierarchy.bounds(), extents.iter().map(Extent::bounds).fold(Bounds::EMPTY, Bounds::union));
            let view = View::new(Camera::look_at(scattered(round).bounds().center(), Vec3::ZERO), [16, 9]);
            let mut found = Vec::new();
            hierarchy.search(&extents, &view.frustum, &mut |object| found.push(object.index()));
            found.sort_unstable();
            assert_eq!(found, Vec::from_iter((0..count).filter(|&index| view.may_see(extents[index].bounds()))));
        }
    }

    #[test]
    fn objects_that_trade_places_are_sorted_again() {
        let (mut hierarchy, mut extents) = (Hierarchy::default(), Vec::from_iter((1..4097).map(scattered)));
        hierarchy.update(&extents, std::iter::empty());
        let tight = hierarchy.still.size;
        for _ in 0..3 {
            extents.rotate_left(1);
            hierarchy.update(&extents, (0..extents.len()).map(ObjectId::new));
            assert!(hierarchy.moving.size < tight * LOOSEST && hierarchy.still.bounds().is_empty());
        }
    }
}
