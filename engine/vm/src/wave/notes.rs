//! What a wave does with the source's notes: it keeps prints, checks assertions, and records a trace.

use vulkiln_shader::registers::code::{Note, NoteKind};

use super::{Outcome, Wave};
use crate::decode::Rare;
use crate::error::{Cause, Fault};
use crate::report::{Print, Report};
use crate::row::{Mask, Row, lanes};
use crate::trace::Recorder;
use crate::value::Value;

#[derive(Default)]
pub struct Observer {
    pub report: Report,
    pub recorder: Option<Recorder>,
    /// What the assertions that are being evaluated compare, the innermost last.
    operands: Vec<Operand>,
}

struct Operand {
    note: u32,
    lanes: Mask,
    rows: Vec<Row>,
}

impl Wave<'_> {
    fn words(&self, rare: &Rare, lane: usize) -> impl Iterator<Item = u32> {
        (0..rare.operands.len()).map(move |index| self.operand(rare, index, lane))
    }

    pub(super) fn note(&mut self, index: u32, rare: &Rare) -> Outcome {
        let program = self.kernel.program();
        let (note, real) = (&program.code().notes[index as usize], self.active & !self.helpers);
        if let Some(recorder) = self.observer.recorder.as_mut().filter(|it| self.active >> it.lane & 1 != 0) {
            let lane = recorder.lane;
            recorder.record(index, note, rare.operands.iter().map(|&row| self.rows[row as usize].0[lane]));
        }
        match note.kind {
            NoteKind::Print => {
                for lane in lanes(real) {
                    if self.observer.report.has_room() {
                        let text = note.text(&self.words(rare, lane).collect::<Vec<_>>());
                        let (location, invocation) = (program.location(note.place), self.invocations[lane]);
                        self.observer.report.prints.push(Print { location, text, invocation });
                    }
                }
            }
            NoteKind::Operand => {
                let rows = rare.operands.iter().map(|&row| self.rows[row as usize]).collect();
                self.observer.operands.push(Operand { note: index, lanes: real, rows });
            }
            NoteKind::Assertion => return self.assertion(index, note, rare),
            _ => {}
        }
        Ok(())
    }

    fn assertion(&mut self, index: u32, note: &Note, rare: &Rare) -> Outcome {
        let (program, place) = (self.kernel.program(), note.place);
        let (notes, operands) = (&program.code().notes, &self.observer.operands);
        // Its own operands' notes follow each other up to it, with no other assertion between.
        let before = |operand: &Operand| notes.get(operand.note as usize..index as usize);
        let is_own =
            |operand: &&Operand| before(operand).is_some_and(|it| it.iter().all(|it| it.kind != NoteKind::Assertion));
        let first_own = operands.len() - operands.iter().rev().take_while(is_own).count();
        let failed = self.active & !self.helpers & !self.rows[rare.operands[0] as usize].mask();
        let is_known = |fault: &Fault| fault.place() == Some(place);
        let fault = lanes(failed).next().filter(|_| !self.observer.report.failures.iter().any(is_known)).map(|lane| {
            let earlier = operands[first_own..].iter().filter(|it| it.lanes >> lane & 1 != 0).filter_map(|operand| {
                let note = &notes[operand.note as usize];
                Some((
                    note.name.clone(),
                    Value::new(note.value.clone()?, operand.rows.iter().map(|row| row.0[lane]).collect()),
                ))
            });
            let words: Vec<u32> = self.words(rare, lane).skip(1).collect();
            let operands = earlier.chain(Value::operands(note, &words)).collect();
            Fault::with_operands(self.fault(Cause::Assertion(note.text(&[])), Some(place), lane), operands)
        });
        self.observer.operands.truncate(first_own);
        match fault {
            Some(fault) if program.is_function() => return Err(fault),
            fault => self.observer.report.failures.extend(fault.map(|fault| *fault)),
        }
        Ok(())
    }
}
