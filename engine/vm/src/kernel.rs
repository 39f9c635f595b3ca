//! Whole stages: how their invocations are laid into waves.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use vulkiln_shader::Stage;
use vulkiln_shader::registers::code::File;
use vulkiln_shader::registers::{Program, Variable};

use crate::decode::{Code, decode};
use crate::row::{LANES, Mask, Row, first_lanes, lanes};
use crate::trace::Recorder;
use crate::wave::{Outcome, Pause, Wave};
use crate::{Bindings, Buffer, Error, Report, Trace, jobs};

/// The side of the square of pixels that a wave shades.
const TILE: u32 = 8;
/// The most invocations of a workgroup.
const LARGEST_WORKGROUP: u64 = 4096;
/// The most words that the outputs of one run may take.
const MOST_OUTPUT_WORDS: usize = 1 << 30;

/// A register program that is ready to run. Clones share it.
#[derive(Clone)]
pub struct Kernel(Arc<(Program, Code)>);

impl fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Kernel({})", self.program().reflection().stage)
    }
}

/// The inputs of one invocation. Those that are not set are zeros.
pub struct Inputs<'a> {
    rows: &'a mut [Row],
    lane: usize,
}

impl Inputs<'_> {
    /// Sets one of [`Program::inputs`], column by column and element by element. Numbers past its end are ignored.
    pub fn set_floats(&mut self, variable: &Variable, numbers: &[f32]) {
        self.fill(variable.words(), numbers.iter().map(|number| number.to_bits()));
    }

    /// The same by the bits. A true bool has all of them set, and a 64-bit number takes two words, the low one first.
    pub fn set_words(&mut self, variable: &Variable, words: &[u32]) {
        self.fill(variable.words(), words.iter().copied());
    }

    pub(crate) fn fill(&mut self, place: Range<usize>, words: impl IntoIterator<Item = u32>) {
        let rows = self.rows.get_mut(place).unwrap_or_default();
        rows.iter_mut().zip(words).for_each(|(row, word)| row.0[self.lane] = word);
    }
}

/// What the invocations of a run wrote. Pixels count row by row from the top left.
#[derive(Clone, Debug)]
pub struct Outputs {
    /// For each invocation its outputs, and then whether it was discarded.
    words: Vec<u32>,
    width: usize,
    pub(crate) report: Report,
}

impl Outputs {
    pub(crate) fn all_words(&self, invocation: usize) -> &[u32] {
        &self.words[invocation * self.width..][..self.width]
    }

    /// The bits of one of [`Program::outputs`].
    ///
    /// # Panics
    /// If the run had no such invocation, or the program has no such output.
    pub fn words(&self, invocation: usize, variable: &Variable) -> &[u32] {
        &self.all_words(invocation)[variable.words()]
    }

    /// The first four floats of an output, with zeros for those that it lacks. It panics as [`Outputs::words`] does.
    pub fn floats(&self, invocation: usize, variable: &Variable) -> [f32; 4] {
        let words = self.words(invocation, variable);
        [0, 1, 2, 3].map(|index| words.get(index).map_or(0.0, |&word| f32::from_bits(word)))
    }

    /// Whether it ended with `discard`, or was demoted.
    pub fn is_discarded(&self, invocation: usize) -> bool {
        self.all_words(invocation)[self.width - 1] != 0
    }

    /// What was printed, and which assertions failed.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

fn write_outputs(wave: &mut Wave<'_>, lane: usize, words: &mut [u32]) {
    let discarded = (wave.discarded >> lane & 1) as u32;
    words.iter_mut().zip(wave.outputs().iter().map(|row| row.0[lane]).chain([discarded])).for_each(|it| *it.0 = it.1);
}

/// Lanes follow a Z-shaped curve, so that each four are a quad and each sixteen a square.
fn pixel_of(lane: usize, [left, top]: [u32; 2]) -> [u32; 2] {
    let even_bits = |bits: usize| (bits & 1 | bits >> 1 & 2 | bits >> 2 & 4) as u32;
    [left + even_bits(lane), top + even_bits(lane >> 1)]
}

/// Sets the varyings of a pixel.
type Varyings<'a> = dyn Fn([u32; 2], &mut Inputs<'_>) + Sync + 'a;

impl Kernel {
    /// Prepares a program.
    pub fn new(program: Program) -> Kernel {
        let code = decode(program.code());
        Kernel(Arc::new((program, code)))
    }

    /// The program.
    pub fn program(&self) -> &Program {
        &self.0.0
    }

    /// Its resources, with nothing bound yet.
    pub fn bindings(&self) -> Bindings {
        Bindings::new(self)
    }

    pub(crate) fn code(&self) -> &Code {
        &self.0.1
    }

    /// Those of the inputs and the outputs.
    pub(crate) fn files(&self) -> [File; 2] {
        match self.program().reflection().stage {
            _ if self.program().is_function() => [File::Attribute, File::Output],
            Stage::Vertex => [File::Attribute, File::Varying],
            Stage::Fragment => [File::Varying, File::Output],
            _ => [File::Attribute, File::Output],
        }
    }

    fn check(&self, bindings: &Bindings, wanted: Stage) -> Result<(), Error> {
        let stage = if self.program().is_function() { Stage::Vertex } else { self.program().reflection().stage };
        if !Arc::ptr_eq(&self.0, &bindings.kernel.0) {
            return Err(Error::Mismatch("these are the bindings of another kernel".into()));
        }
        if stage == wanted {
            Ok(())
        } else {
            Err(Error::Mismatch(format!("this takes a {wanted} shader, not a {stage} shader")))
        }
    }

    fn input(&self, name: &str) -> Option<&Variable> {
        self.program().inputs().iter().find(|input| input.name == name)
    }

    fn empty_outputs(&self, count: usize) -> Result<Outputs, Error> {
        let width = 4 * self.program().code().sizes[self.files()[1] as usize] as usize + 1;
        match count.checked_mul(width).filter(|&words| words <= MOST_OUTPUT_WORDS) {
            Some(words) => Ok(Outputs { words: vec![0; words], width, report: Report::default() }),
            None => Err(Error::Mismatch(format!("the outputs of {count} invocations would take more than 4 GiB"))),
        }
    }

    /// Runs a vertex shader `count` times. `attributes` is given the number of each, which is also its `gl_VertexIndex`
    /// unless it sets another.
    pub fn run(
        &self,
        bindings: &Bindings,
        count: usize,
        attributes: &(dyn Fn(usize, &mut Inputs<'_>) + Sync),
    ) -> Result<Outputs, Error> {
        self.check(bindings, Stage::Vertex)?;
        let (outputs, outcome) = self.run_each(bindings, count, attributes)?;
        Ok(outcome.map(|()| outputs)?)
    }

    /// The outputs hold the report even after a fault.
    pub(crate) fn run_each(
        &self,
        bindings: &Bindings,
        count: usize,
        attributes: &(dyn Fn(usize, &mut Inputs<'_>) + Sync),
    ) -> Result<(Outputs, Outcome), Error> {
        let (mut outputs, vertex_index) = (self.empty_outputs(count)?, self.input("gl_VertexIndex"));
        let width = outputs.width;
        let job = |waves: Range<usize>, results: &mut [u32], report: &mut Report| {
            let mut wave = Wave::new(self, bindings);
            let outcome = waves.zip(results.chunks_mut(LANES * width)).try_for_each(|(index, results)| {
                let active = first_lanes(results.len() / width);
                wave.inputs().fill(Row::ZERO);
                for (lane, number) in lanes(active).zip(index * LANES..) {
                    wave.invocations[lane] = [number as u32, 0, 0];
                    let mut inputs = Inputs { rows: wave.inputs(), lane };
                    vertex_index.inspect(|variable| inputs.set_words(variable, &[number as u32]));
                    attributes(number, &mut inputs);
                }
                wave.begin(active, 0);
                wave.run()?;
                results.chunks_mut(width).enumerate().for_each(|(lane, words)| write_outputs(&mut wave, lane, words));
                Ok(())
            });
            *report = wave.observer.report;
            outcome
        };
        let cost = self.program().code().cost + (LANES * width) as u64 / 4;
        let (report, outcome) = jobs::run(count.div_ceil(LANES), cost, LANES * width, &mut outputs.words, &job);
        Ok((Outputs { report, ..outputs }, outcome))
    }

    /// Gives the lanes of `active` their pixels, from `corner` on.
    fn begin_pixels(
        &self,
        wave: &mut Wave<'_>,
        corner: [u32; 2],
        [active, helpers]: [Mask; 2],
        varyings: &Varyings<'_>,
    ) {
        let [position, front_facing, helper, samples, sample_position] =
            ["gl_FragCoord", "gl_FrontFacing", "gl_HelperInvocation", "gl_SampleMaskIn", "gl_SamplePosition"]
                .map(|it| self.input(it));
        wave.inputs().fill(Row::ZERO);
        for (variable, bits) in [(front_facing, u32::MAX), (samples, 1), (sample_position, 0.5f32.to_bits())] {
            variable.inspect(|variable| wave.input(variable).fill(Row([bits; LANES])));
        }
        for lane in lanes(active) {
            let [x, y] = pixel_of(lane, corner);
            wave.invocations[lane] = [x, y, 0];
            let mut inputs = Inputs { rows: wave.inputs(), lane };
            position.inspect(|variable| inputs.set_floats(variable, &[x as f32 + 0.5, y as f32 + 0.5, 0.0, 1.0]));
            helper.inspect(|variable| inputs.set_words(variable, &[(helpers >> lane & 1).wrapping_neg() as u32]));
            varyings([x, y], &mut inputs);
        }
        wave.begin(active, helpers);
    }

    /// Runs a fragment shader for each pixel of a picture. `gl_FragCoord` and `gl_FrontFacing` are set before
    /// `varyings` is called, which also happens for the pixels beyond an odd edge that derivatives need.
    pub fn shade(
        &self,
        bindings: &Bindings,
        size: [u32; 2],
        varyings: &(dyn Fn([u32; 2], &mut Inputs<'_>) + Sync),
    ) -> Result<Outputs, Error> {
        self.check(bindings, Stage::Fragment)?;
        let mut outputs = self.empty_outputs((size[0] as usize).saturating_mul(size[1] as usize))?;
        let (width, across) = (outputs.width, size[0].div_ceil(TILE));
        let job = |bands: Range<usize>, results: &mut [u32], report: &mut Report| {
            let (mut wave, first_row) = (Wave::new(self, bindings), bands.start as u32 * TILE);
            let mut corners = bands.flat_map(|band| (0..across).map(move |tile| [tile * TILE, band as u32 * TILE]));
            let outcome = corners.try_for_each(|corner| {
                let within = |[right, bottom]: [u32; 2]| -> Mask {
                    let is_inside = |&lane: &usize| matches!(pixel_of(lane, corner), [x, y] if x < right && y < bottom);
                    let is_whole = corner[0] + TILE <= right && corner[1] + TILE <= bottom;
                    if is_whole { Mask::MAX } else { (0..LANES).filter(is_inside).map(|lane| 1 << lane).sum() }
                };
                let (active, real) = (within(size.map(|side| side.next_multiple_of(2))), within(size));
                self.begin_pixels(&mut wave, corner, [active, active & !real], varyings);
                wave.run()?;
                for lane in lanes(real) {
                    let [x, y] = pixel_of(lane, corner);
                    let pixel = (y - first_row) as usize * size[0] as usize + x as usize;
                    write_outputs(&mut wave, lane, &mut results[pixel * width..][..width]);
                }
                Ok(())
            });
            *report = wave.observer.report;
            outcome
        };
        let cost = (self.program().code().cost + LANES as u64).saturating_mul(across.into());
        let band = TILE as usize * size[0] as usize * width;
        let (report, outcome) = jobs::run(size[1].div_ceil(TILE) as usize, cost, band, &mut outputs.words, &job);
        Ok(outcome.map(|()| Outputs { report, ..outputs })?)
    }

    /// Runs the quad of one pixel as [`Kernel::shade`] does, and records each step that the pixel takes, if the program
    /// was compiled to be [traced](vulkiln_shader::registers::Subject::traced). A fault ends the trace, and is part of it.
    #[doc(hidden)]
    pub fn trace(
        &self,
        bindings: &Bindings,
        pixel: [u32; 2],
        varyings: &(dyn Fn([u32; 2], &mut Inputs<'_>) + Sync),
    ) -> Result<Trace, Error> {
        self.check(bindings, Stage::Fragment)?;
        let (mut wave, mut outputs) = (Wave::new(self, bindings), self.empty_outputs(1)?);
        let (lane, quad) = ((pixel[0] % 2 + pixel[1] % 2 * 2) as usize, first_lanes(4));
        self.begin_pixels(&mut wave, pixel.map(|it| it & !1), [quad, quad & !(1 << lane)], varyings);
        wave.observer.recorder = Some(Recorder::new(lane));
        let fault = wave.run().err();
        write_outputs(&mut wave, lane, &mut outputs.words);
        let outputs = Outputs { report: wave.observer.report, ..outputs };
        Ok(Trace::new(self.clone(), wave.observer.recorder.unwrap_or_default(), outputs, fault))
    }

    /// Runs workgroups of a compute shader. Each stays on one thread.
    pub fn dispatch(&self, bindings: &Bindings, groups: [u32; 3]) -> Result<Report, Error> {
        self.check(bindings, Stage::Compute)?;
        let size = self.program().reflection().workgroup_size.map_or([1; 3], |axes| axes.map(|axis| axis.size));
        let product =
            |axes: [u32; 3]| axes.into_iter().fold(1, |product: u64, axis| product.saturating_mul(axis.into()));
        if product(size) > LARGEST_WORKGROUP || product(groups) > u32::MAX.into() {
            let message = format!("a dispatch has at most {} workgroups of {LARGEST_WORKGROUP} invocations", u32::MAX);
            return Err(Error::Mismatch(message));
        }
        let (members, shared_words) = (product(size) as usize, self.program().code().shared_words as usize);
        let job = |numbers: Range<usize>, _: &mut [u32], report: &mut Report| {
            let mut waves: Vec<_> = (0..members.div_ceil(LANES)).map(|_| Wave::new(self, bindings)).collect();
            numbers.into_iter().try_for_each(|number| {
                let shared = (shared_words > 0).then(|| Buffer::zeros(4 * shared_words));
                for (wave, first) in waves.iter_mut().zip((0..).step_by(LANES)) {
                    wave.shared.clone_from(&shared);
                    self.begin_members(wave, [groups, coordinates(number as u32, groups), size], first..members);
                }
                let outcome = run_together(&mut waves);
                waves.iter_mut().for_each(|wave| report.append(std::mem::take(&mut wave.observer.report)));
                outcome
            })
        };
        let cost = (self.program().code().cost + LANES as u64).saturating_mul(members.div_ceil(LANES) as u64);
        let (report, outcome) = jobs::run(product(groups) as usize, cost, 0, &mut [], &job);
        Ok(outcome.map(|()| report)?)
    }

    fn begin_members(&self, wave: &mut Wave<'_>, [groups, group, size]: [[u32; 3]; 3], members: Range<usize>) {
        let names = [
            "gl_NumWorkGroups",
            "gl_WorkGroupID",
            "gl_LocalInvocationID",
            "gl_GlobalInvocationID",
            "gl_LocalInvocationIndex",
        ];
        let (variables, active) = (names.map(|name| self.input(name)), first_lanes(members.len()));
        for (lane, member) in lanes(active).zip(members) {
            let local = coordinates(member as u32, size);
            let global = [0, 1, 2].map(|axis| group[axis].wrapping_mul(size[axis]).wrapping_add(local[axis]));
            wave.invocations[lane] = global;
            let mut inputs = Inputs { rows: wave.inputs(), lane };
            for (variable, words) in variables.iter().zip([groups, group, local, global, [member as u32; 3]]) {
                variable.inspect(|variable| inputs.set_words(variable, &words));
            }
        }
        wave.begin(active, 0);
    }
}

fn coordinates(number: u32, [width, height, _]: [u32; 3]) -> [u32; 3] {
    [number % width, number / width % height, number / width / height]
}

/// Each wave runs up to the next barrier before any goes past it.
fn run_together(waves: &mut [Wave<'_>]) -> Outcome {
    let mut is_waiting = true;
    while std::mem::take(&mut is_waiting) {
        for wave in &mut *waves {
            is_waiting |= wave.run()? == Pause::AtBarrier;
        }
    }
    Ok(())
}
