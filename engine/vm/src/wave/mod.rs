//! Up to 64 invocations that run in step. A mask says which of them the current step is for.

mod arithmetic;
mod notes;
mod rare;

use vulkiln_shader::registers::code::{File, Opcode};
use vulkiln_shader::registers::{Place, Variable};

use crate::decode::{Code, Op, Preset, Step};
use crate::error::{Cause, Fault};
use crate::row::{self, LANES, Mask, Row, RowId, lanes};
use crate::{Bindings, Buffer, Kernel};
pub use notes::Observer;

/// What an `if`, loop, `switch` or function keeps while it runs. There is no recursion, so each needs only one.
#[derive(Clone, Copy, Default)]
struct Construct {
    /// The lanes that go on behind it.
    done: Mask,
    /// The lanes that wait for its next region. Of a function, the step to go back to.
    waiting: Mask,
    /// Of a loop that is running.
    passes: u32,
}

pub struct Wave<'a> {
    kernel: &'a Kernel,
    code: &'a Code,
    bindings: &'a Bindings,
    /// The workgroup's.
    pub shared: Option<Buffer>,
    rows: Vec<Row>,
    constructs: Vec<Construct>,
    next: usize,
    active: Mask,
    /// The lanes that only serve their neighbours' derivatives. They write nothing, and cannot fail.
    helpers: Mask,
    pub discarded: Mask,
    passes_left: u32,
    /// The number of the invocation in each lane.
    pub invocations: [[u32; 3]; LANES],
    pub observer: Observer,
}

#[derive(PartialEq)]
pub enum Pause {
    Finished,
    AtBarrier,
}

pub type Outcome<T = ()> = Result<T, Box<Fault>>;

impl<'a> Wave<'a> {
    pub fn new(kernel: &'a Kernel, bindings: &'a Bindings) -> Self {
        let code = kernel.code();
        let mut rows = vec![Row::ZERO; code.rows as usize];
        for &(row, preset) in &code.presets {
            rows[row as usize] = Row([match preset {
                Preset::Bits(bits) => bits,
                Preset::Uniform(address, modifiers) => modifiers.apply(bindings.uniforms[address as usize]),
            }; LANES]);
        }
        Wave {
            kernel,
            code,
            bindings,
            shared: None,
            rows,
            constructs: vec![Construct::default(); code.constructs.len()],
            next: 0,
            active: 0,
            helpers: 0,
            discarded: 0,
            passes_left: 0,
            invocations: [[0; 3]; LANES],
            observer: Observer::default(),
        }
    }

    fn file(&mut self, file: File) -> &mut [Row] {
        let size = self.kernel.program().code().sizes[file as usize] as usize;
        &mut self.rows[self.code.starts[file as usize] as usize..][..4 * size]
    }

    pub fn inputs(&mut self) -> &mut [Row] {
        self.file(self.kernel.files()[0])
    }

    pub fn input(&mut self, variable: &Variable) -> &mut [Row] {
        &mut self.inputs()[variable.words()]
    }

    pub fn outputs(&mut self) -> &mut [Row] {
        self.file(self.kernel.files()[1])
    }

    /// Goes to the start, with the inputs as they are.
    pub fn begin(&mut self, active: Mask, helpers: Mask) {
        let globals = 4 * self.kernel.program().code().global_temporaries as usize;
        self.file(File::Temporary)[..globals].fill(Row::ZERO);
        self.outputs().fill(Row::ZERO);
        (self.next, self.active, self.helpers, self.discarded) = (self.code.entry as usize, active, helpers, 0);
        self.passes_left = self.bindings.loop_budget;
    }

    /// Runs to the end or to a barrier, with the widest SIMD that the processor has.
    pub fn run(&mut self) -> Outcome<Pause> {
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        {
            use fearless_simd::{Level, Simd};
            let level = Level::new();
            if let Some(simd) = level.as_avx512() {
                return simd.vectorize(
                    #[inline(always)]
                    || self.steps(),
                );
            } else if let Some(simd) = level.as_avx2() {
                return simd.vectorize(
                    #[inline(always)]
                    || self.steps(),
                );
            }
        }
        self.steps()
    }

    #[inline(always)]
    fn steps(&mut self) -> Outcome<Pause> {
        let (steps, mut next, mut active) = (&self.code.steps[..], self.next, self.active);
        loop {
            let Step { op, target, sources } = steps[next];
            let ([first, second, third], rows) = (sources, &mut self.rows[..]);
            next += 1;
            match op {
                Op::Arithmetic(op) => arithmetic::apply(op, rows, target, sources, active),
                Op::Subtract => arithmetic::subtract(rows, target, sources),
                Op::MultiplySubtract => arithmetic::multiply_subtract(rows, target, sources),
                Op::Modify(modifiers) => {
                    let (kept, flipped) = (modifiers.apply(u32::MAX) ^ modifiers.apply(0), modifiers.apply(0));
                    row::map(rows, target, [first], Mask::MAX, |[bits]| bits & kept ^ flipped);
                }
                Op::MaskedMove => row::blend(rows, target, first, active),
                Op::Derivative(derivative) => arithmetic::derivative(derivative, rows, target, first),
                Op::Index => {
                    let rare = &self.code.rare[steps[next].target as usize];
                    let Opcode::Index { stride } = rare.opcode else { continue };
                    row::map(rows, target, [first, second], Mask::MAX, |[index, length]| {
                        arithmetic::truth(index >= length)
                    });
                    let is_inside = rows[target as usize].mask() & active == 0;
                    row::map(rows, target, sources, Mask::MAX, |[index, length, base]| {
                        base.wrapping_add(index.min(length.saturating_sub(1)).wrapping_mul(stride))
                    });
                    if is_inside {
                        next += 1;
                    }
                }
                Op::LoadTemporary => match rows[second as usize].common(active) {
                    Some(offset) => rows[target as usize] = rows[(first + offset) as usize],
                    None => gather_rows(rows, target, first, second, active),
                },
                Op::LoadUniform | Op::LoadConstant => {
                    let constants = &self.kernel.program().code().constants;
                    let words =
                        &if op == Op::LoadUniform { &self.bindings.uniforms } else { constants }[first as usize..];
                    match rows[second as usize].common(active) {
                        Some(offset) => rows[target as usize] = Row([words[offset as usize]; LANES]),
                        None => gather_words(rows, target, words, second, active),
                    }
                }
                Op::StoreTemporary => match rows[second as usize].common(active) {
                    Some(offset) => row::blend(rows, target + offset, first, active),
                    None => scatter(rows, target, first, second, active),
                },
                Op::Rare => {
                    self.active = active;
                    self.rare(&self.code.rare[target as usize])?;
                }
                Op::Barrier | Op::Stop => {
                    (self.next, self.active) = (if op == Op::Stop { next - 1 } else { next }, active);
                    return Ok(if op == Op::Stop { Pause::Finished } else { Pause::AtBarrier });
                }
                Op::Discard => (self.discarded, active, next) = (self.discarded | active, 0, target as usize),
                Op::EndFunction => next = self.constructs[second as usize].waiting as usize,
                Op::Call => {
                    self.constructs[second as usize] = Construct { done: 0, waiting: next as Mask, passes: 0 };
                    next = third as usize;
                }
                _ => {
                    let construct = &mut self.constructs[second as usize];
                    match op {
                        Op::If => {
                            let taken = active & rows[first as usize].mask();
                            (construct.done, construct.waiting, active) = (0, active & !taken, taken);
                        }
                        Op::Else => (construct.done, active) = (active, std::mem::take(&mut construct.waiting)),
                        Op::EndIf => active |= construct.done | construct.waiting,
                        Op::Loop | Op::Repeat => *construct = Construct::default(),
                        Op::Continuing => active |= std::mem::take(&mut construct.waiting),
                        Op::Until if construct.passes == third => (construct.passes, next) = (0, target as usize),
                        Op::EndLoop | Op::EndRepeat if active == 0 => (construct.passes, active) = (0, construct.done),
                        Op::EndLoop | Op::EndRepeat => {
                            (construct.passes, next) = (construct.passes + 1, third as usize);
                            if self.passes_left == 0 {
                                return Err(self.endless_loop(active));
                            }
                            self.passes_left -= 1;
                        }
                        Op::Switch => (construct.done, construct.waiting, active) = (0, active, 0),
                        Op::Case => {
                            let taken = construct.waiting & rows[first as usize].mask();
                            (construct.waiting, active) = (construct.waiting & !taken, active | taken);
                        }
                        Op::EndSwitch => active = construct.done,
                        Op::Break => (construct.done, active) = (construct.done | active, 0),
                        Op::Continue => (construct.waiting, active) = (construct.waiting | active, 0),
                        _ => {}
                    }
                    if active == 0 {
                        next = target as usize;
                    }
                }
            }
        }
    }

    /// Blames the open loop that has made the most passes: a short one inside an endless one is not at fault.
    #[cold]
    fn endless_loop(&self, active: Mask) -> Box<Fault> {
        let loops = self.constructs.iter().zip(&self.code.constructs);
        let place = loops.max_by_key(|(construct, _)| construct.passes).and_then(|(_, place)| *place);
        let lane = lanes(active & !self.helpers).chain(lanes(active)).next().unwrap_or(0);
        self.fault(Cause::EndlessLoop { passes: self.bindings.loop_budget }, place, lane)
    }

    #[cold]
    fn fault(&self, cause: Cause, place: Option<Place>, lane: usize) -> Box<Fault> {
        Box::new(Fault::new(self.kernel.program(), cause, place, self.invocations[lane]))
    }
}

#[inline(never)]
fn gather_rows(rows: &mut [Row], target: RowId, first: RowId, offsets: RowId, active: Mask) {
    for lane in lanes(active) {
        rows[target as usize].0[lane] = rows[(first + rows[offsets as usize].0[lane]) as usize].0[lane];
    }
}

#[inline(never)]
fn gather_words(rows: &mut [Row], target: RowId, words: &[u32], offsets: RowId, active: Mask) {
    lanes(active).for_each(|lane| rows[target as usize].0[lane] = words[rows[offsets as usize].0[lane] as usize]);
}

#[inline(never)]
fn scatter(rows: &mut [Row], first: RowId, source: RowId, offsets: RowId, active: Mask) {
    for lane in lanes(active) {
        rows[(first + rows[offsets as usize].0[lane]) as usize].0[lane] = rows[source as usize].0[lane];
    }
}
