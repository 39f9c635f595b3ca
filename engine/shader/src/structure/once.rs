//! Puts the items that a jump skips into a block that runs once, where a `break` can then take its place.

use rustc_hash::FxHashMap;

use super::graph::NodeId;
use super::jumps::{Far, Labels};
use super::nest::{Item, Sequence, Step};

/// Bounds the search. A longer block would read no better than tests of a flag.
const MOST_ITEMS: usize = 512;

/// Of the far jumps to a label: where the first item with one starts, and whether a `break` could do for any.
type Reach = FxHashMap<NodeId, (u32, bool)>;

pub(super) fn add(tree: &mut Sequence, labels: &Labels, jumps: &[Far]) {
    let mut reach = Reach::default();
    for jump in jumps {
        let (start, could_break) = reach.entry(jump.label).or_insert((jump.start, false));
        (*start, *could_break) = (jump.start.min(*start), *could_break || jump.could_break);
    }
    wrap(tree, labels, &reach);
}

fn wrap(sequence: &mut Sequence, labels: &Labels, reach: &Reach) {
    // Blocks of one sequence do not nest, since they could do so without end.
    let (mut items, mut free) = (Vec::with_capacity(sequence.items.len()), 0);
    let mut close = |items: &mut Vec<Item>, label: Option<NodeId>| {
        let (label, &(start, _)) = label.and_then(|label| Some((label, reach.get(&label).filter(|it| it.1)?)))?;
        let first = items.partition_point(|item| item.positions[0] < start);
        let is_entered = |item: &Item| item.label.and_then(|label| reach.get(&label)).is_some_and(|it| it.0 < start);
        let fits = (free..items.len()).contains(&first)
            && items.len() - first <= MOST_ITEMS
            && items[first..].iter().all(|item| item.farthest <= labels[label].position)
            && !items[first + 1..].iter().any(is_entered);
        let mut body = Sequence { items: fits.then(|| items.split_off(first))?, end: None };
        let (label, positions) = (body.items[0].label.take(), body.items[0].positions);
        items.push(Item { positions, ..Item::new(label, Step::Once(body)) });
        free = items.len();
        Some(())
    };
    for mut item in std::mem::take(&mut sequence.items) {
        item.sequences().into_iter().for_each(|inner| wrap(inner, labels, reach));
        close(&mut items, item.label);
        items.push(item);
    }
    close(&mut items, sequence.end);
    sequence.items = items;
}
