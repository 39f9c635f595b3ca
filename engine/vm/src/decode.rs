//! From a register program to steps that each work on rows, with every jump resolved.

use std::collections::HashMap;

use vulkiln_shader::registers::Place;
use vulkiln_shader::registers::code::{self, Arithmetic, Derivative, File, Instruction, Modifiers, Opcode, Source};

use crate::row::RowId;

/// A step of control flow has its condition first among the sources, then its construct, and as its target the step to
/// go to when no lane runs on.
#[derive(Clone, Copy)]
pub struct Step {
    pub op: Op,
    pub target: u32,
    pub sources: [u32; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Op {
    Arithmetic(Arithmetic),
    Subtract,
    /// `c - a * b`
    MultiplySubtract,
    Modify(Modifiers),
    MaskedMove,
    Derivative(Derivative),
    /// `index, length, base`. Its other facts are those of the rare step that follows, which runs only to fail.
    Index,
    /// `first row, offset`
    LoadTemporary,
    /// `address, offset`
    LoadUniform,
    LoadConstant,
    /// `value, offset`
    StoreTemporary,
    /// Its target is an index into [`Code::rare`].
    Rare,
    If,
    Else,
    EndIf,
    Loop,
    Continuing,
    /// Its last source is the start of the body, as is that of `EndRepeat`.
    EndLoop,
    Repeat,
    /// Its last source is the number of passes.
    Until,
    EndRepeat,
    Switch,
    Case,
    /// Also ends a function, for which it goes to the caller instead.
    EndSwitch,
    /// Also returns from a function.
    Break,
    Continue,
    /// Its last source is where the function starts. An `EndSwitch` on the function's construct follows.
    Call,
    EndFunction,
    Discard,
    Barrier,
    Stop,
}

/// An instruction that is not componentwise.
pub struct Rare {
    pub opcode: Opcode,
    pub operands: Vec<RowId>,
    pub results: [Option<RowId>; 4],
    pub place: Option<Place>,
}

/// What a row holds for a whole run.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Preset {
    Bits(u32),
    Uniform(u32, Modifiers),
}

#[derive(Default)]
pub struct Code {
    pub steps: Vec<Step>,
    pub rare: Vec<Rare>,
    pub entry: u32,
    pub rows: u32,
    /// The first row of each file that has rows.
    pub starts: [RowId; File::COUNT],
    pub presets: Vec<(RowId, Preset)>,
    /// For each construct, where it is if it is a loop. The first are the functions.
    pub constructs: Vec<Option<Place>>,
}

struct Region {
    construct: u32,
    opcode: Opcode,
    /// The step behind the one that opened the construct.
    body: u32,
    /// The steps that go to the region's end.
    exits: Vec<usize>,
    /// Of a `Repeat`, the step that leaves it.
    until: Option<usize>,
}

struct Decoder<'a> {
    program: &'a code::Code,
    code: Code,
    presets: HashMap<Preset, RowId>,
    /// Rows for modified operands, and how many of them the current instruction has taken.
    scratch: (Vec<RowId>, usize),
    regions: Vec<Region>,
    functions: Vec<u32>,
}

pub fn decode(program: &code::Code) -> Code {
    let mut code = Code { constructs: vec![None; program.functions.len()], ..Code::default() };
    for file in [File::Temporary, File::Attribute, File::Varying, File::Output] {
        code.starts[file as usize] = code.rows;
        code.rows += 4 * program.sizes[file as usize];
    }
    let mut decoder = Decoder {
        program,
        code,
        presets: HashMap::new(),
        scratch: (Vec::new(), 0),
        regions: Vec::new(),
        functions: Vec::new(),
    };
    for (construct, function) in (0..).zip(&program.functions) {
        decoder.functions.push(decoder.next());
        decoder.regions.push(Region { construct, opcode: Opcode::Return, body: 0, exits: Vec::new(), until: None });
        function.instructions.iter().for_each(|instruction| decoder.instruction(instruction));
        decoder.end_region();
        decoder.regions.pop();
        decoder.push(Op::EndFunction, 0, [0, construct, 0]);
    }
    decoder.code.entry = decoder.next();
    let entry = program.functions.len() - 1;
    decoder.push(Op::Call, 0, [0, entry as u32, decoder.functions[entry]]);
    decoder.push(Op::Stop, 0, [0; 3]);
    decoder.code
}

impl Decoder<'_> {
    fn next(&self) -> u32 {
        self.code.steps.len() as u32
    }

    fn push(&mut self, op: Op, target: u32, sources: [u32; 3]) {
        self.code.steps.push(Step { op, target, sources });
    }

    fn preset(&mut self, preset: Preset) -> RowId {
        *self.presets.entry(preset).or_insert_with(|| {
            self.code.presets.push((self.code.rows, preset));
            self.code.rows += 1;
            self.code.rows - 1
        })
    }

    /// The row that holds a component of a source.
    fn row(&mut self, source: &Source, index: usize) -> RowId {
        let (modifiers, address) = (source.modifiers, address(source, index));
        let row = match source.register.file {
            File::Constant => {
                return self.preset(Preset::Bits(modifiers.apply(self.program.constants[address as usize])));
            }
            File::Uniform => return self.preset(Preset::Uniform(address, modifiers)),
            File::Sampler | File::Buffer => return self.preset(Preset::Bits(source.register.index)),
            file => self.code.starts[file as usize] + address,
        };
        if modifiers == Modifiers::default() {
            return row;
        }
        let (scratch, taken) = &mut self.scratch;
        if *taken == scratch.len() {
            scratch.push(self.code.rows);
            self.code.rows += 1;
        }
        let modified = scratch[*taken];
        *taken += 1;
        self.push(Op::Modify(modifiers), modified, [row, 0, 0]);
        modified
    }

    /// With the components that they are.
    fn targets(&self, instruction: &Instruction) -> Vec<(usize, RowId)> {
        let Some(destination) = instruction.destination else { return Vec::new() };
        let first = self.code.starts[destination.register.file as usize] + 4 * destination.register.index;
        (0..4).filter(|it| destination.write_mask >> it & 1 != 0).map(|it| (it as usize, first + it)).collect()
    }

    fn instruction(&mut self, instruction: &Instruction) {
        let opcode = instruction.opcode;
        if opcode.is_componentwise() {
            for (index, (_, target)) in self.targets(instruction).into_iter().enumerate() {
                self.scratch.1 = 0;
                self.component(instruction, index, target);
            }
            return;
        }
        self.scratch.1 = 0;
        let components = instruction.sources.iter().flat_map(|it| (0..it.swizzle.len()).map(move |index| (it, index)));
        let operands: Vec<RowId> = components.map(|(source, index)| self.row(source, index)).collect();
        if self.control(opcode, operands.first().copied().unwrap_or(0), instruction.place) {
            return;
        }
        let mut results = [None; 4];
        for (component, row) in self.targets(instruction) {
            results[if opcode.pins_results() { component } else { 0 }] = Some(row);
        }
        if let (Opcode::Index { .. }, Some(target), &[index, length, base]) = (opcode, results[0], &operands[..]) {
            self.push(Op::Index, target, [index, length, base]);
        }
        self.push(Op::Rare, self.code.rare.len() as u32, [0; 3]);
        self.code.rare.push(Rare { opcode, operands, results, place: instruction.place });
    }

    fn component(&mut self, instruction: &Instruction, index: usize, target: RowId) {
        let mut sources = instruction.sources.clone();
        let is_negated = |source: &Source| source.modifiers.negate && source.register.file == File::Temporary;
        let op = match instruction.opcode {
            Opcode::Arithmetic(Arithmetic::Move) if instruction.destination.is_some_and(|it| it.masked) => {
                Op::MaskedMove
            }
            Opcode::Arithmetic(op @ (Arithmetic::Add | Arithmetic::MultiplyAdd))
                if sources[..2].iter().any(is_negated) =>
            {
                if !is_negated(&sources[1]) {
                    sources.swap(0, 1);
                }
                sources[1].modifiers.negate = false;
                if op == Arithmetic::Add { Op::Subtract } else { Op::MultiplySubtract }
            }
            Opcode::Arithmetic(op) => Op::Arithmetic(op),
            Opcode::Derivative(derivative) => Op::Derivative(derivative),
            Opcode::MoveToRelative => Op::StoreTemporary,
            _ => {
                let (op, first) = match sources[0].register.file {
                    File::Uniform => (Op::LoadUniform, 0),
                    File::Constant => (Op::LoadConstant, 0),
                    file => (Op::LoadTemporary, self.code.starts[file as usize]),
                };
                let offset = self.row(&sources[1], index);
                return self.push(op, target, [first + address(&sources[0], index), offset, 0]);
            }
        };
        let mut rows = [0; 3];
        for (row, source) in rows.iter_mut().zip(&sources) {
            *row = self.row(source, index);
        }
        self.push(op, target, rows);
    }

    /// A step that goes to the end of the current region if no lane runs on.
    fn push_exit(&mut self, op: Op, sources: [u32; 3]) {
        let step = self.code.steps.len();
        self.regions.iter_mut().rev().take(1).for_each(|region| region.exits.push(step));
        self.push(op, 0, sources);
    }

    /// The next step is the region's end. Returns its construct.
    fn end_region(&mut self) -> u32 {
        let (end, region) = (self.next(), self.regions.last_mut().expect("the compiler closes what it opens"));
        region.exits.drain(..).for_each(|exit| self.code.steps[exit].target = end);
        region.construct
    }

    fn nearest(&mut self, is_target: impl Fn(Opcode) -> bool) -> &mut Region {
        self.regions.iter_mut().rev().find(|it| is_target(it.opcode)).expect("each jump has a target")
    }

    /// Returns whether the opcode is one of control flow.
    fn control(&mut self, opcode: Opcode, condition: RowId, place: Option<Place>) -> bool {
        match opcode {
            Opcode::If => self.open(opcode, Op::If, condition, None),
            Opcode::Loop => self.open(opcode, Op::Loop, 0, place),
            Opcode::Repeat { .. } => self.open(opcode, Op::Repeat, 0, place),
            Opcode::Switch => self.open(opcode, Op::Switch, 0, None),
            Opcode::Else => self.divide(Op::Else, 0),
            Opcode::Continuing => self.divide(Op::Continuing, 0),
            Opcode::Case => self.divide(Op::Case, condition),
            Opcode::EndIf => self.close(Op::EndIf),
            Opcode::EndLoop => self.close(Op::EndLoop),
            Opcode::EndRepeat => self.close(Op::EndRepeat),
            Opcode::EndSwitch => self.close(Op::EndSwitch),
            Opcode::Until => {
                let step = self.code.steps.len();
                let region = self.nearest(|_| true);
                region.until = Some(step);
                let passes = if let Opcode::Repeat { passes } = region.opcode { passes } else { 0 };
                let sources = [0, region.construct, passes];
                self.push(Op::Until, 0, sources);
            }
            Opcode::Break | Opcode::Continue | Opcode::Return => {
                let construct = self.nearest(|target| match opcode {
                    Opcode::Break => matches!(target, Opcode::Loop | Opcode::Switch),
                    Opcode::Continue => target == Opcode::Loop,
                    _ => target == Opcode::Return,
                });
                let sources = [0, construct.construct, 0];
                self.push_exit(if opcode == Opcode::Continue { Op::Continue } else { Op::Break }, sources);
            }
            Opcode::Call(callee) => {
                self.push(Op::Call, 0, [0, callee, self.functions[callee as usize]]);
                self.push_exit(Op::EndSwitch, [0, callee, 0]);
            }
            Opcode::Discard => self.push_exit(Op::Discard, [0; 3]),
            Opcode::Barrier => self.push(Op::Barrier, 0, [0; 3]),
            _ => return false,
        }
        true
    }

    fn open(&mut self, opcode: Opcode, op: Op, condition: RowId, place: Option<Place>) {
        let construct = self.code.constructs.len() as u32;
        self.code.constructs.push(place);
        self.regions.push(Region { construct, opcode, body: self.next() + 1, exits: Vec::new(), until: None });
        self.push_exit(op, [condition, construct, 0]);
    }

    fn divide(&mut self, op: Op, condition: RowId) {
        let construct = self.end_region();
        self.push_exit(op, [condition, construct, 0]);
    }

    fn close(&mut self, op: Op) {
        self.end_region();
        let Some(Region { construct, body, until, .. }) = self.regions.pop() else { return };
        self.push_exit(op, [0, construct, body]);
        if let Some(until) = until {
            self.code.steps[until].target = self.next();
        }
    }
}

fn address(source: &Source, index: usize) -> u32 {
    4 * source.register.index + u32::from(source.swizzle[index])
}
