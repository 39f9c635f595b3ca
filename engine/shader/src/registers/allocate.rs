//! Drops the drafts that nothing needs, and gives the rest registers by linear scan.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use super::code::{File, Opcode};
use super::draft::{Draft, Drafts, Home, Word};

/// Returns which virtual components are read.
fn sweep(drafts: &mut Drafts) -> Vec<bool> {
    let mut read = vec![false; drafts.pinned.len() * 4];
    let mut writers: Vec<(usize, usize)> = Vec::new();
    for (index, draft) in drafts.list.iter().enumerate() {
        writers.extend(draft.results.iter().filter_map(|result| Some((result.number()?, index))));
    }
    writers.sort_unstable();
    let mut needed: Vec<bool> = drafts.list.iter().map(Draft::has_effect).collect();
    let mut pending: Vec<usize> = (0..needed.len()).filter(|&index| needed[index]).collect();
    while let Some(index) = pending.pop() {
        for number in drafts.list[index].sources.iter().filter_map(|source| source.number()) {
            if std::mem::replace(&mut read[number], true) {
                continue;
            }
            let own = writers[writers.partition_point(|it| it.0 < number)..].iter().take_while(|it| it.0 == number);
            pending.extend(own.map(|it| it.1).filter(|&writer| !std::mem::replace(&mut needed[writer], true)));
        }
    }
    let mut needed = needed.into_iter();
    drafts.list.retain(|_| needed.next() == Some(true));
    read
}

/// From the first draft that must find a component intact to the last.
#[derive(Clone, Copy)]
struct Life {
    start: usize,
    end: usize,
}

struct Loop {
    life: Life,
    outer: Option<usize>,
}

/// The life of each component that is read.
fn lives(drafts: &[Draft], read: &[bool]) -> Vec<Option<Life>> {
    let (mut loops, mut open, mut innermost) = (Vec::<Loop>::new(), None, Vec::with_capacity(drafts.len()));
    let mut lives: Vec<Option<Life>> = vec![None; read.len()];
    for (index, draft) in drafts.iter().enumerate() {
        let here = Life { start: index, end: index };
        match (draft.opcode, open) {
            (Opcode::Loop | Opcode::Repeat { .. }, _) => {
                loops.push(Loop { life: here, outer: open });
                open = Some(loops.len() - 1);
            }
            (Opcode::EndLoop | Opcode::EndRepeat, Some(closed)) => {
                (loops[closed].life.end, open) = (index, loops[closed].outer);
            }
            _ => {}
        }
        innermost.push(open);
        for number in draft.results.iter().chain(&draft.sources).filter_map(|word| word.number()) {
            if read[number] {
                lives[number].get_or_insert(here).end = index;
            }
        }
    }
    // What enters a loop is needed by each pass, and what leaves it must outlast the passes of the other lanes.
    let around = |index: usize| std::iter::successors(innermost[index], |&it| loops[it].outer).map(|it| loops[it].life);
    for life in lives.iter_mut().flatten() {
        let Life { start, end } = *life;
        life.end = around(end).take_while(|it| it.start > start).last().map_or(end, |it| it.end);
        life.start = around(start).take_while(|it| it.end < end).last().map_or(start, |it| it.start);
    }
    lives
}

/// The components of each register that are free, as masks.
#[derive(Default)]
struct Free {
    masks: Vec<u8>,
    by_mask: [BTreeSet<usize>; 16],
}

impl Free {
    fn set(&mut self, register: usize, mask: u8) {
        self.by_mask[usize::from(self.masks[register])].remove(&register);
        self.by_mask[usize::from(mask)].insert(register);
        self.masks[register] = mask;
    }

    /// Takes the lowest register with room. Returns it, and the mask of what was taken.
    fn take(&mut self, wanted: u8, pinned: bool) -> (usize, u8) {
        let fits = |mask: u8| if pinned { mask & wanted == wanted } else { mask.count_ones() >= wanted.count_ones() };
        let lowest = (1..16u8).filter(|&mask| fits(mask)).filter_map(|mask| self.by_mask[usize::from(mask)].first());
        let register = lowest.min().copied().unwrap_or_else(|| {
            self.masks.push(0b1111);
            self.masks.len() - 1
        });
        let free = self.masks[register];
        let first_free = || components(free).take(wanted.count_ones() as usize).map(|it| 1 << it).sum();
        let taken = if pinned { wanted } else { first_free() };
        self.set(register, free & !taken);
        (register, taken)
    }
}

fn components(mask: u8) -> impl Iterator<Item = usize> {
    (0..4).filter(move |component| mask >> component & 1 != 0)
}

/// Puts every virtual component in a temporary from register `base` on, and returns how many registers that takes. A
/// result that nothing reads becomes a literal.
pub(super) fn allocate(drafts: &mut Drafts, base: u32) -> u32 {
    let read = sweep(drafts);
    let lives = lives(&drafts.list, &read);
    let start_of =
        |(group, lives): (usize, &[Option<Life>])| Some((lives.iter().flatten().map(|it| it.start).min()?, group));
    let mut groups: Vec<(usize, usize)> = lives.chunks(4).enumerate().filter_map(start_of).collect();
    groups.sort_unstable();

    let (mut free, mut addresses) = (Free::default(), vec![None; lives.len()]);
    let mut ending = BinaryHeap::<Reverse<(usize, usize)>>::new();
    for (start, group) in groups {
        // A result never takes the place of an operand, so the order of an instruction's components does not matter.
        while let Some(&Reverse((_, address))) = ending.peek().filter(|next| next.0.0 < start) {
            ending.pop();
            free.set(address / 4, free.masks[address / 4] | 1 << (address % 4));
        }
        let lives = &lives[group * 4..][..4];
        let wanted = (0..4).filter(|&component| lives[component].is_some()).map(|component| 1 << component).sum();
        let (register, taken) = free.take(wanted, drafts.pinned.values()[group]);
        for (own, given) in components(wanted).zip(components(taken)) {
            addresses[group * 4 + own] = Some(register * 4 + given);
            ending.extend(lives[own].map(|life| Reverse((life.end, register * 4 + given))));
        }
    }
    let settle = |word: &mut Word| {
        if let Some(number) = word.number() {
            let fixed = |address: usize| Home::Fixed(File::Temporary, base * 4 + address as u32);
            word.home = addresses[number].map_or(Home::Literal(0), fixed);
        }
    };
    drafts.list.iter_mut().flat_map(|draft| draft.results.iter_mut().chain(&mut draft.sources)).for_each(settle);
    free.masks.len() as u32
}
