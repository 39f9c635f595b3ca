//! From the IR of one function to drafts. A value becomes a list of words, so taking it apart or putting it together
//! costs no instruction.
//!
//! A word never changes while its value is visible. So computing one needs no mask: a lane that is not running cannot
//! read it. Only joins and variables, which several paths write, keep what such lanes hold.

mod arithmetic;
mod bits;
mod control;
mod geometry;
mod images;
mod memory;

use spirv::{GlslStd450Op as Std, Op as Core};

use super::Input;
use super::code::{Derivative, File, Opcode};
use super::draft::{Drafts, Word, Words};
use super::interface::{Interface, Location, MOST_WORDS, Refusal, check_type, constant_words, words_of};
use crate::arena::{Arena, Id};
use crate::ir::{Function, FunctionId, Instruction, InstructionId, LocalId, Op, Type, TypeKind, Value, ValueKind};
use crate::optimize;
use memory::Pointer;

/// The most words that the values and drafts of one function may have together.
const MOST_WORK: usize = 1 << 23;

/// What callers know of a function.
#[derive(Clone)]
pub(super) struct Callee {
    pub index: u32,
    /// One past the last temporary of its frame.
    pub top: u32,
    pub cost: u64,
    parameters: Words,
    results: Words,
}

#[derive(Clone, Default)]
enum Meaning {
    #[default]
    Unknown,
    Words(Words),
    Pointer(Pointer),
    /// The first operands of an atomic operation on an image.
    Texel(Type, Words),
}

struct Translator<'a, 'b> {
    input: Input<'a>,
    interface: &'b mut Interface<'a>,
    callees: &'b Arena<FunctionId, Option<Callee>>,
    function: &'a Function,
    out: Drafts,
    meanings: Arena<InstructionId, Meaning>,
    /// The address of each variable in memory.
    locals: Arena<LocalId, u32>,
    own: Callee,
    flow: control::Flow,
    /// The words of all values so far.
    work: usize,
}

type Outcome<T = ()> = Result<T, Refusal>;

/// The frame starts at the temporary `base`. The callee's `top` leaves out the virtual components.
pub(super) fn translate<'a>(
    input: Input<'a>,
    interface: &mut Interface<'a>,
    callees: &Arena<FunctionId, Option<Callee>>,
    id: FunctionId,
    base: u32,
) -> Outcome<(Drafts, Callee)> {
    let function = &input.module.functions[id];
    let mut translator = Translator {
        input,
        interface,
        callees,
        function,
        out: Drafts::default(),
        meanings: Arena::default(),
        locals: Arena::default(),
        own: Callee { index: 0, top: base, cost: 0, parameters: Words::new(), results: Words::new() },
        flow: control::Flow::new(input.module, function),
        work: 0,
    };
    translator.meanings.reset(function.instructions.len(), Meaning::Unknown);
    translator.out.span = function.span;
    translator.begin(id.index() == 0)?;
    for (id, instruction) in function.instructions.iter() {
        translator.out.span = instruction.span;
        translator.instruction(id, instruction)?;
        if translator.work + translator.out.list.len() > MOST_WORK {
            return Err(Refusal::of(
                instruction.span,
                format_args!("a function that moves more than {MOST_WORK} numbers"),
            ));
        }
    }
    Ok((translator.out, translator.own))
}

impl Translator<'_, '_> {
    /// Lays out the frame, and fills the variables.
    fn begin(&mut self, is_entry: bool) -> Outcome {
        let (function, module) = (self.function, self.input.module);
        let total = |types: &mut dyn Iterator<Item = Type>| {
            types.fold(0u32, |sum, ty| sum.saturating_add(words_of(module, ty)))
        };
        let parameters = total(&mut function.parameters().iter().map(|parameter| parameter.ty));
        let results = total(&mut function.outputs.iter().copied().chain([function.result]));
        let words = |file, start: u32, count: u32| (start..start + count).map(|it| Word::fixed(file, it)).collect();
        (self.own.parameters, self.own.results) = if is_entry {
            (words(File::Attribute, 0, parameters), words(File::Output, 0, results))
        } else {
            let starts = [self.reserve(parameters)?, self.reserve(results)?];
            (words(File::Temporary, starts[0], parameters), words(File::Temporary, starts[1], results))
        };
        self.define_run(0, Op::Parameter, &self.own.parameters.clone());

        let first_local = self.own.top;
        for local in function.locals.values() {
            check_type(self.input, local.ty, local.span)?;
            let address = self.reserve(words_of(module, local.ty))?;
            self.locals.push(address);
        }
        // What a variable holds before it is written is undefined, but must not depend on which thread ran before.
        if self.own.top > first_local {
            let (opcode, start) = (Opcode::Clear { registers: self.own.top - first_local }, first_local * 4);
            self.out.push(opcode, &words(File::Temporary, start, 4), &[], false);
        }
        for (id, global) in module.globals.iter().filter(|_| is_entry) {
            if let (Some(Location::Registers(file, start)), Some(constant)) =
                (self.interface.globals[id], global.initializer)
                && file != File::Constant
            {
                let values = self.words(constant.into())?;
                self.out.assign(&words(file, start, values.len() as u32), &values, false);
            }
        }
        Ok(())
    }

    /// Returns the address.
    fn reserve(&mut self, words: u32) -> Outcome<u32> {
        let start = self.own.top;
        self.own.top = start.saturating_add(words.div_ceil(4));
        if self.own.top > MOST_WORDS / 4 { Err(Refusal::too_large(self.out.span)) } else { Ok(start * 4) }
    }

    fn size_of(&self, ty: Type) -> usize {
        words_of(self.input.module, ty) as usize
    }

    fn type_of(&self, value: Value) -> Type {
        self.input.module.type_of(self.function, value)
    }

    fn check(&self, ty: Type) -> Outcome {
        check_type(self.input, ty, self.out.span)?;
        if self.size_of(ty) > MOST_WORDS as usize { Err(Refusal::too_large(self.out.span)) } else { Ok(()) }
    }

    /// Shares words out among the instructions with this op that follow each other from `start` on.
    fn define_run(&mut self, start: usize, op: Op, mut words: &[Word]) {
        for (index, instruction) in (start..).zip(self.function.run_of(op, start)) {
            let own = words.split_off(..self.size_of(instruction.ty)).unwrap_or_default();
            self.meanings[InstructionId::new(index)] = match self.input.module.types.kind(instruction.ty) {
                TypeKind::Pointer(_, pointee) => Meaning::Pointer(Pointer::to_sampler(own[0], pointee)),
                _ => Meaning::Words(Words::from_slice(own)),
            };
        }
    }

    /// A pointer to a sampler is its index. A literal has no words.
    fn words(&mut self, value: Value) -> Outcome<Words> {
        let mut words = Words::new();
        match value.kind() {
            ValueKind::Constant(constant) => {
                self.check(self.type_of(value))?;
                constant_words(self.input.module, constant, &mut words);
            }
            ValueKind::Instruction(id) if let Meaning::Words(own) = &self.meanings[id] => words = own.clone(),
            ValueKind::Instruction(_) | ValueKind::Global(_) => words.push(self.pointer(value)?.descriptor),
            _ => {}
        }
        self.work += words.len();
        Ok(words)
    }

    fn all_words(&mut self, values: &[Value]) -> Outcome<Words> {
        let mut all = Words::new();
        for &value in values {
            all.extend(self.words(value)?);
        }
        Ok(all)
    }

    fn instruction(&mut self, id: InstructionId, instruction: &Instruction) -> Outcome {
        let (op, ty, operands) = (instruction.op, instruction.ty, self.function.operands_of(instruction));
        if !matches!(self.input.module.types.kind(ty), TypeKind::Pointer(..)) {
            self.check(ty)?;
        }
        let components = u64::from(self.input.module.types.contents(ty).components.clamp(1, 16));
        self.add_cost(u64::from(optimize::cost(op)) * components);
        self.meanings[id] = match op {
            Op::Parameter | Op::Join | Op::Output | Op::Declare | Op::EnterScope | Op::ResumeScope => return Ok(()),
            Op::Call => return self.call(id, ty, operands),
            Op::Note => {
                let words = self.all_words(operands)?;
                self.out.effect(Opcode::Note(operands[0].payload()), &words);
                return Ok(());
            }
            Op::Printf => return Err(Refusal::of(self.out.span, "`debugPrintfEXT`, unlike `printf`,")),
            Op::Core(Core::AccessChain) => Meaning::Pointer(self.access_chain(operands)?),
            Op::Core(Core::ImageTexelPointer) => self.texel_pointer(operands)?,
            Op::Core(_) | Op::Std(_) => Meaning::Words(self.operation(op, ty, operands)?),
            _ => return self.control(id, instruction, operands),
        };
        Ok(())
    }

    fn add_cost(&mut self, cost: u64) {
        self.own.cost = self.own.cost.saturating_add(cost.saturating_mul(self.flow.passes()));
    }

    fn call(&mut self, id: InstructionId, ty: Type, operands: &[Value]) -> Outcome {
        let ValueKind::Function(callee) = operands[0].kind() else { unreachable!("the verifier wants a function") };
        let callee = self.callees[callee].as_ref().expect("callees are translated first");
        let arguments = self.all_words(&operands[1..])?;
        self.out.assign(&callee.parameters, &arguments, false);
        self.out.effect(Opcode::Call(callee.index), &[]);
        self.add_cost(callee.cost);
        let results = self.out.copy(&callee.results);
        let (result, outputs) = results.split_at(self.size_of(ty));
        self.meanings[id] = Meaning::Words(Words::from_slice(result));
        self.define_run(id.index() + 1, Op::Output, outputs);
        Ok(())
    }

    fn operation(&mut self, op: Op, ty: Type, operands: &[Value]) -> Outcome<Words> {
        let effect = match op {
            Op::Core(Core::Kill | Core::TerminateInvocation) => Opcode::Discard,
            Op::Core(Core::DemoteToHelperInvocation) => Opcode::Demote,
            Op::Core(Core::ControlBarrier) => Opcode::Barrier,
            // All accesses to memory are seen at once and in order.
            Op::Core(Core::MemoryBarrier | Core::Nop | Core::Unreachable) => return Ok(Words::new()),
            Op::Core(Core::IsHelperInvocationEXT) => return Ok(self.out.compute(Opcode::IsHelper, 1, &[])),
            _ => {
                let families = [Self::rearrangement, Self::derivative, Self::memory, Self::image, Self::computation];
                for family in families {
                    if let Some(words) = family(self, op, ty, operands)? {
                        return Ok(words);
                    }
                }
                let text = self.input.sources.text(self.out.span);
                let name = text.split('(').next().unwrap_or(text).trim();
                return Err(Refusal::of(self.out.span, format_args!("`{name}`")));
            }
        };
        self.out.effect(effect, &[]);
        Ok(Words::new())
    }

    /// Where the part at the end of a path of literals starts, among the words of a value.
    fn start_of(&self, mut ty: Type, path: &[Value]) -> usize {
        let (types, mut start) = (&self.input.module.types, 0);
        for index in path.iter().map(|index| index.payload()) {
            start += match types.kind(ty) {
                TypeKind::Struct(_) | TypeKind::Pair(..) => (0..index).map(|it| self.size_of(types.part(ty, it))).sum(),
                _ => index as usize * self.size_of(types.part(ty, 0)),
            };
            ty = types.part(ty, index);
        }
        start
    }

    fn rearrangement(&mut self, op: Op, ty: Type, operands: &[Value]) -> Outcome<Option<Words>> {
        let size = self.size_of(ty);
        Ok(Some(match op {
            Op::Core(Core::CompositeConstruct | Core::CopyObject | Core::CopyLogical | Core::Bitcast | Core::Image)
            | Op::Std(Std::PackDouble2x32 | Std::UnpackDouble2x32) => self.all_words(operands)?,
            Op::Core(Core::SampledImage) => [self.words(operands[0])?[0], self.words(operands[1])?[1]][..].into(),
            Op::Core(Core::CompositeExtract) => {
                let start = self.start_of(self.type_of(operands[0]), &operands[1..]);
                // Borrowed, since taking an array apart would otherwise copy it for each element.
                match operands[0].instruction().map(|id| &self.meanings[id]) {
                    Some(Meaning::Words(whole)) => whole[start..][..size].into(),
                    _ => self.words(operands[0])?[start..][..size].into(),
                }
            }
            Op::Core(Core::CompositeInsert) => {
                let (part, mut whole) = (self.words(operands[0])?, self.words(operands[1])?);
                whole[self.start_of(ty, &operands[2..])..][..part.len()].copy_from_slice(&part);
                whole
            }
            Op::Core(Core::VectorShuffle) => {
                let (both, width) = (self.all_words(&operands[..2])?, self.size_of(ty.with_size(1)));
                let component = |index: &Value| &both[index.payload() as usize * width..][..width];
                operands[2..].iter().flat_map(component).copied().collect()
            }
            _ => return Ok(None),
        }))
    }

    /// A function that is called from outside has no neighbours.
    fn has_neighbours(&self) -> bool {
        !self.input.is_function
    }

    fn slope(&mut self, words: &[Word], along_y: bool, fine: bool) -> Words {
        if !self.has_neighbours() {
            return words.iter().map(|_| Word::ZERO).collect();
        }
        self.out.each(Opcode::Derivative(Derivative { along_y, fine }), &[words])
    }

    fn derivative(&mut self, op: Op, _: Type, operands: &[Value]) -> Outcome<Option<Words>> {
        use super::code::Arithmetic::Add;
        use Core::*;
        if let Op::Std(op @ (Std::InterpolateAtCentroid | Std::InterpolateAtSample | Std::InterpolateAtOffset)) = op {
            // A pixel has one sample, at its centre.
            let pointer = self.pointer(operands[0])?;
            let mut value = self.load(&pointer);
            if op == Std::InterpolateAtOffset {
                let slopes = [false, true].map(|along_y| self.slope(&value, along_y, true));
                for (slope, offset) in slopes.iter().zip(self.words(operands[1])?) {
                    value = self.out.arithmetic(super::code::Arithmetic::MultiplyAdd, &[slope, &[offset], &value]);
                }
            }
            return Ok(Some(value));
        }
        let Op::Core(
            op @ (DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse | FwidthCoarse),
        ) = op
        else {
            return Ok(None);
        };
        if self.input.module.stage != crate::Stage::Fragment {
            return Err(Refusal::of(self.out.span, "a derivative outside a fragment shader"));
        }
        let (value, fine) = (self.words(operands[0])?, !matches!(op, DPdxCoarse | DPdyCoarse | FwidthCoarse));
        Ok(Some(if matches!(op, Fwidth | FwidthFine | FwidthCoarse) {
            let [x, y]: [Words; 2] = [false, true]
                .map(|along_y| self.slope(&value, along_y, fine).into_iter().map(Word::absolute).collect());
            self.out.arithmetic(Add, &[&x, &y])
        } else {
            self.slope(&value, matches!(op, DPdy | DPdyFine | DPdyCoarse), fine)
        }))
    }
}
