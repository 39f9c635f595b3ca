//! The instructions that go lane by lane: memory, images and the evaluator.

use std::sync::atomic::Ordering::Relaxed;

use vulkiln_shader::registers::code::{Action, File, Image, Opcode, Register};

use super::arithmetic::truth;
use super::{Outcome, Wave};
use crate::buffer::atomic;
use crate::decode::Rare;
use crate::error::Cause;
use crate::row::{Mask, Row, lanes};
use crate::texture::{self, Access};

impl Wave<'_> {
    pub(super) fn operand(&self, rare: &Rare, index: usize, lane: usize) -> u32 {
        self.rows[rare.operands[index] as usize].0[lane]
    }

    fn set(&mut self, rare: &Rare, index: usize, lane: usize, bits: u32) {
        if let Some(row) = rare.results[index] {
            self.rows[row as usize].0[lane] = bits;
        }
    }

    fn is_helper(&self, lane: usize) -> bool {
        self.helpers >> lane & 1 != 0
    }

    /// Fails, unless the access may go astray.
    #[cold]
    fn outside(&self, cause: Cause, rare: &Rare, lane: usize) -> Outcome {
        if self.bindings.robust || self.is_helper(lane) { Ok(()) } else { Err(self.fault(cause, rare.place, lane)) }
    }

    #[cold]
    fn unbound<T>(&self, register: Register, rare: &Rare, lane: usize) -> Outcome<T> {
        let mut resources = self.kernel.program().code().resources.iter().rev();
        let resource = resources.find(|it| it.first.file == register.file && it.first.index <= register.index);
        let name = resource.map_or_else(String::new, |it| match it.count {
            1 => it.name.clone(),
            _ => format!("{}[{}]", it.name, register.index - it.first.index),
        });
        Err(self.fault(Cause::Unbound(name), rare.place, lane))
    }

    #[inline(never)]
    pub(super) fn rare(&mut self, rare: &Rare) -> Outcome {
        match rare.opcode {
            Opcode::Note(index) => return self.note(index, rare),
            Opcode::Image(image) => return self.image(image, rare),
            Opcode::Demote => {
                (self.helpers, self.discarded) = (self.helpers | self.active, self.discarded | self.active)
            }
            Opcode::Clear { registers } => {
                self.rows[rare.results[0].unwrap_or(0) as usize & !3..][..4 * registers as usize].fill(Row::ZERO);
            }
            Opcode::IsHelper => {
                lanes(self.active).for_each(|lane| self.set(rare, 0, lane, truth(self.is_helper(lane))))
            }
            Opcode::Index { .. } => {
                for lane in lanes(self.active) {
                    let [index, length] = [0, 1].map(|operand| self.operand(rare, operand, lane));
                    if index >= length {
                        self.outside(Cause::Index { index: index.cast_signed(), length }, rare, lane)?;
                    }
                }
            }
            Opcode::Evaluate(evaluation) => {
                for lane in lanes(self.active) {
                    let mut operands = [0; 4];
                    for index in 0..rare.operands.len() {
                        operands[index / 2] |= u64::from(self.operand(rare, index, lane)) << (index % 2 * 32);
                    }
                    let bits = evaluation.apply(operands);
                    self.set(rare, 0, lane, bits as u32);
                    self.set(rare, 1, lane, (bits >> 32) as u32);
                }
            }
            _ => lanes(self.active).try_for_each(|lane| self.memory(rare, lane))?,
        }
        Ok(())
    }

    fn memory(&mut self, rare: &Rare, lane: usize) -> Outcome {
        let index = self.operand(rare, 0, lane);
        let shared = self.shared.as_ref().filter(|_| index == 0);
        let Some(words) = shared.or(self.bindings.buffers[index as usize].as_ref()).map(|it| it.atomics()) else {
            return self.unbound(Register { file: File::Buffer, index }, rare, lane);
        };
        let (offset, count) = match rare.opcode {
            Opcode::Length { start, stride } => {
                let length = words.len().saturating_sub(start as usize) / stride.max(1) as usize;
                self.set(rare, 0, lane, length as u32);
                return Ok(());
            }
            Opcode::Load { offset } => {
                (offset, rare.results.iter().rposition(Option::is_some).map_or(0, |last| last + 1))
            }
            Opcode::Store { offset } => (offset, rare.operands.len() - 2),
            Opcode::Atomic { offset, .. } => (offset, 1),
            opcode => unreachable!("{opcode:?} is decoded to a step of its own"),
        };
        let (start, mut results) = (self.operand(rare, 1, lane) as usize + offset as usize, [0; 4]);
        match (words.get(start..start + count), rare.opcode) {
            (None, _) => {
                self.outside(Cause::Buffer { byte: 4 * (start + count) - 1, size: 4 * words.len() }, rare, lane)?
            }
            (Some(words), Opcode::Load { .. }) => {
                results.iter_mut().zip(words).for_each(|it| *it.0 = it.1.load(Relaxed))
            }
            _ if self.is_helper(lane) => {}
            (Some(words), Opcode::Atomic { kind, .. }) => {
                results[0] = atomic(&words[0], kind, self.operand(rare, 2, lane), self.operand(rare, 3, lane));
            }
            (Some(words), _) => {
                (2..).zip(words).for_each(|(index, word)| word.store(self.operand(rare, index, lane), Relaxed))
            }
        }
        results.into_iter().enumerate().for_each(|(index, bits)| self.set(rare, index, lane, bits));
        Ok(())
    }

    fn image(&mut self, image: Image, rare: &Rare) -> Outcome {
        let writes = matches!(image.action, Action::Write | Action::Atomic(_));
        let (mut waiting, mut results) =
            (if writes { self.active & !self.helpers } else { self.active }, [Row::ZERO; 4]);
        // Lanes may pick different textures.
        while let Some(first) = lanes(waiting).next() {
            let picked = |lane| [0, 1].map(|operand| self.operand(rare, operand, lane));
            let (indices, bound) = (picked(first), &self.bindings.textures);
            let group: Mask = lanes(waiting).filter(|&lane| picked(lane) == indices).map(|lane| 1 << lane).sum();
            waiting &= !group;
            let Some(texture) = &bound[indices[0] as usize].0 else {
                return self.unbound(Register { file: File::Sampler, index: indices[0] }, rare, first);
            };
            let sampler = &bound[indices[1] as usize].1;
            let access = Access { image, texture, sampler, rows: &self.rows, operands: &rare.operands[2..] };
            for lane in lanes(texture::apply(&access, group, &mut results)) {
                self.outside(access.miss(lane), rare, lane)?;
            }
        }
        for (target, result) in rare.results.iter().zip(&results) {
            if let Some(target) = *target {
                self.rows[target as usize] = *result;
            }
        }
        Ok(())
    }
}
