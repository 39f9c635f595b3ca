//! Pointers, and what reads and writes through them.

use spirv::Op as Core;

use super::{Meaning, Outcome, Translator};
use crate::evaluate::scalar::to_integer;
use crate::ir::{Flags, Op, Type, TypeKind, Value, ValueKind};
use crate::registers::code::{Atomic, File, Opcode, Register};
use crate::registers::draft::{Home, Word, Words};
use crate::registers::interface::{Location, Refusal, elements_of};

/// All distances are in words.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    file: File,
    /// The index of the buffer or sampler.
    pub descriptor: Word,
    start: u32,
    /// What is added to the start at run time.
    offset: Option<Word>,
    pub ty: Type,
    layout: Layout,
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    /// As in a value.
    Dense,
    /// Among samplers or blocks, each of which takes this many registers.
    Resources(u32),
    /// With the offsets and strides of the type, and these for a matrix or vector.
    Block { columns: u32, components: Option<u32> },
}

const BLOCK: Layout = Layout::Block { columns: 0, components: None };

impl Pointer {
    fn new(file: File, start: u32, ty: Type, layout: Layout) -> Pointer {
        Pointer { file, descriptor: Word::fixed(File::Buffer, 0), start, offset: None, ty, layout }
    }

    pub fn to_sampler(descriptor: Word, ty: Type) -> Pointer {
        Pointer { descriptor, ..Pointer::new(File::Sampler, 0, ty, Layout::Resources(1)) }
    }
}

pub(super) fn atomic_kind(op: Core) -> Option<Atomic> {
    Some(match op {
        Core::AtomicLoad => Atomic::Load,
        Core::AtomicStore | Core::AtomicExchange => Atomic::Exchange,
        Core::AtomicCompareExchange => Atomic::CompareExchange,
        Core::AtomicIAdd => Atomic::Add,
        Core::AtomicFAddEXT => Atomic::FloatAdd,
        Core::AtomicSMin => Atomic::SignedMinimum,
        Core::AtomicSMax => Atomic::SignedMaximum,
        Core::AtomicUMin => Atomic::UnsignedMinimum,
        Core::AtomicUMax => Atomic::UnsignedMaximum,
        Core::AtomicAnd => Atomic::And,
        Core::AtomicOr => Atomic::Or,
        Core::AtomicXor => Atomic::Xor,
        _ => return None,
    })
}

impl Translator<'_, '_> {
    pub(super) fn pointer(&self, value: Value) -> Outcome<Pointer> {
        let ty = self.type_of(value);
        Ok(match value.kind() {
            ValueKind::Local(id) => Pointer::new(File::Temporary, self.locals[id], ty, Layout::Dense),
            ValueKind::Global(id) if let Some(location) = self.interface.globals[id] => match location {
                Location::Registers(file, start) => Pointer::new(file, start, ty, Layout::Dense),
                Location::Shared(start) => Pointer::new(File::Buffer, start, ty, Layout::Dense),
                Location::Resource(Register { file, index }, stride) => {
                    let start = if file == File::Uniform { index * 4 } else { 0 };
                    let pointer = Pointer::new(file, start, ty, Layout::Resources(stride));
                    Pointer { descriptor: Word::fixed(file, index * 4), ..pointer }
                }
            },
            ValueKind::Instruction(id) if let Meaning::Pointer(pointer) = self.meanings[id] => pointer,
            _ => return Err(Refusal::of(self.out.span, "a pointer of this kind")),
        })
    }

    /// A member, or the first element, column or component and the distance to the next.
    fn part(&self, pointer: &Pointer, member: u32) -> (Pointer, u32) {
        let types = &self.input.module.types;
        let mut part = Pointer { ty: types.part(pointer.ty, member), ..*pointer };
        let size = self.size_of(part.ty) as u32;
        let stride = match (types.kind(pointer.ty), pointer.layout) {
            (TypeKind::Struct(_), Layout::Dense) => {
                part.start += self.start_of(pointer.ty, &[Value::literal(member)]) as u32;
                0
            }
            (TypeKind::Struct(id), _) => {
                let member = &types[id].members[member as usize];
                let (stride, innermost) = (member.matrix_stride / 4, types.innermost(member.stored));
                part.start += member.offset / 4;
                part.layout = match innermost.scalar() {
                    Some(scalar) if innermost.is_matrix() && member.decorations.flags.contains(Flags::ROW_MAJOR) => {
                        Layout::Block { columns: scalar.size() / 4, components: Some(stride) }
                    }
                    _ if innermost.is_matrix() => Layout::Block { columns: stride, components: None },
                    _ => BLOCK,
                };
                0
            }
            (_, Layout::Dense) => size,
            (_, Layout::Resources(stride)) => elements_of(self.input.module, part.ty) * stride,
            (TypeKind::Array { stride, .. }, _) => stride / 4,
            (_, Layout::Block { columns, .. }) if pointer.ty.is_matrix() => columns,
            (_, Layout::Block { components, .. }) => components.unwrap_or(size),
        };
        (part, stride)
    }

    /// `None` for the array at the end of a buffer.
    fn length_of(&self, ty: Type) -> Option<u32> {
        let types = &self.input.module.types;
        types.as_array(ty).map_or_else(|| types.part_count(ty), |(_, length)| length.get())
    }

    fn run_time_length(&mut self, array: &Pointer) -> Word {
        let opcode = Opcode::Length { start: array.start, stride: self.part(array, 0).1 };
        self.out.compute(opcode, 1, &[array.descriptor])[0]
    }

    pub(super) fn checked_index(&mut self, index: Word, length: Word, stride: u32, base: Word) -> Word {
        self.out.compute(Opcode::Index { stride }, 1, &[index, length, base])[0]
    }

    pub(super) fn access_chain(&mut self, operands: &[Value]) -> Outcome<Pointer> {
        let (module, mut pointer) = (self.input.module, self.pointer(operands[0])?);
        for &index in &operands[1..] {
            let bits = index.constant().and_then(|constant| module.constants.bits(constant));
            let known = bits.zip(self.type_of(index).scalar()).map(|(bits, scalar)| to_integer(scalar, bits));
            if module.types.as_struct(pointer.ty).is_some() {
                pointer = self.part(&pointer, known.unwrap_or(0) as u32).0;
                continue;
            }
            let ((mut part, mut stride), length) = (self.part(&pointer, 0), self.length_of(pointer.ty));
            let picks_descriptor = matches!(pointer.layout, Layout::Resources(_)) && pointer.file != File::Uniform;
            if matches!(pointer.layout, Layout::Resources(_)) && !picks_descriptor {
                stride *= 4;
            }
            let known = known.filter(|&it| it >= 0 && it < length.unwrap_or(0).into()).map(|it| it as u32 * stride);
            match (known, pointer.descriptor.home) {
                (Some(distance), _) if !picks_descriptor => part.start += distance,
                (Some(distance), Home::Fixed(file @ (File::Sampler | File::Buffer), address)) => {
                    part.descriptor = Word::fixed(file, address + distance * 4);
                }
                _ => {
                    let index = self.words(index)?[0];
                    let length = length.map_or_else(|| self.run_time_length(&pointer), Word::literal);
                    if picks_descriptor {
                        part.descriptor = self.checked_index(index, length, stride, pointer.descriptor);
                    } else {
                        part.offset =
                            Some(self.checked_index(index, length, stride, pointer.offset.unwrap_or(Word::ZERO)));
                    }
                }
            }
            pointer = part;
        }
        Ok(pointer)
    }

    /// Where each word of the value lies.
    fn addresses(&self, pointer: &Pointer, addresses: &mut Vec<u32>) {
        if pointer.layout == Layout::Dense || pointer.ty.is_scalar() {
            return addresses.extend((pointer.start..).take(self.size_of(pointer.ty)));
        }
        let is_struct = self.input.module.types.as_struct(pointer.ty).is_some();
        for index in 0..self.length_of(pointer.ty).unwrap_or(0) {
            let (part, stride) = self.part(pointer, if is_struct { index } else { 0 });
            self.addresses(&Pointer { start: part.start + index * stride, ..part }, addresses);
        }
    }

    /// Runs of up to four words that follow each other.
    fn runs(addresses: &[u32]) -> impl Iterator<Item = &[u32]> {
        addresses.chunk_by(|first, second| first + 1 == *second).flat_map(|run| run.chunks(4))
    }

    pub(super) fn load(&mut self, pointer: &Pointer) -> Words {
        if pointer.file == File::Sampler {
            return [pointer.descriptor; 2][..].into();
        }
        let mut addresses = Vec::new();
        self.addresses(pointer, &mut addresses);
        if pointer.file == File::Buffer {
            let sources = [pointer.descriptor, pointer.offset.unwrap_or(Word::ZERO)];
            let load = |run: &[u32]| self.out.compute(Opcode::Load { offset: run[0] }, run.len(), &sources);
            return Self::runs(&addresses).flat_map(load).collect();
        }
        let words: Words = addresses.iter().map(|&address| Word::fixed(pointer.file, address)).collect();
        let is_output = pointer.file == File::Varying && self.input.module.stage == crate::Stage::Vertex;
        match pointer.offset {
            Some(offset) => self.out.each(Opcode::MoveFromRelative, &[&words, &[offset]]),
            None if is_output || matches!(pointer.file, File::Temporary | File::Output) => self.out.copy(&words),
            None => words,
        }
    }

    fn store(&mut self, pointer: &Pointer, mut values: &[Word]) {
        let mut addresses = Vec::new();
        self.addresses(pointer, &mut addresses);
        if pointer.file == File::Buffer {
            for run in Self::runs(&addresses) {
                let mut sources = Words::from_slice(&[pointer.descriptor, pointer.offset.unwrap_or(Word::ZERO)]);
                sources.extend_from_slice(values.split_off(..run.len()).unwrap_or_default());
                self.out.effect(Opcode::Store { offset: run[0] }, &sources);
            }
            return;
        }
        let targets: Words = addresses.iter().map(|&address| Word::fixed(pointer.file, address)).collect();
        let Some(offset) = pointer.offset else { return self.out.assign(&targets, values, true) };
        for (&target, &value) in targets.iter().zip(values) {
            self.out.push(Opcode::MoveToRelative, &[target], &[value, offset], true);
        }
    }

    pub(super) fn memory(&mut self, op: Op, ty: Type, operands: &[Value]) -> Outcome<Option<Words>> {
        let Op::Core(op) = op else { return Ok(None) };
        Ok(Some(match op {
            Core::Load => self.load(&self.pointer(operands[0])?),
            Core::Store => {
                let values = self.words(operands[1])?;
                self.store(&self.pointer(operands[0])?, &values);
                Words::new()
            }
            Core::ArrayLength => {
                let array = self.part(&self.pointer(operands[0])?, operands[1].payload()).0;
                [self.run_time_length(&array)][..].into()
            }
            _ if let Some(kind) = atomic_kind(op) => self.atomic(kind, ty, operands)?,
            _ => return Ok(None),
        }))
    }

    fn atomic(&mut self, kind: Atomic, ty: Type, operands: &[Value]) -> Outcome<Words> {
        // The scope and the semantics come before the values.
        let mut values = self.all_words(&operands[if kind == Atomic::CompareExchange { 4 } else { 3 }..])?;
        if self.size_of(ty) > 1 || ty == Type::VOID && values.len() > 1 {
            return Err(Refusal::of(self.out.span, "an atomic operation on 64 bits"));
        }
        values.resize(2, Word::ZERO);
        if let Some(Meaning::Texel(image, texel)) = operands[0].instruction().map(|id| self.meanings[id].clone()) {
            return self.texel_atomic(kind, image, texel, &values);
        }
        let pointer = self.pointer(operands[0])?;
        let sources = [pointer.descriptor, pointer.offset.unwrap_or(Word::ZERO), values[0], values[1]];
        Ok(self.out.compute(Opcode::Atomic { kind, offset: pointer.start }, 1, &sources))
    }
}
