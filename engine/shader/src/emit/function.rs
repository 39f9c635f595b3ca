//! Functions, and the instructions that do not steer control.

use spirv::{
    Capability, Decoration, ExecutionMode, FunctionControl, NonsemanticDebugprintfOp, Op as Core, StorageClass,
};

use super::{Emitter, Operands, Word};
use crate::DebugInfo;
use crate::arena::Id;
use crate::ir::{
    Function, FunctionId, Instruction, InstructionId, Marks, Op, Scalars, Type, TypeKind, Value, ValueKind,
};

impl Emitter<'_> {
    pub(super) fn function(&mut self, id: FunctionId) {
        let (function, result_id) = (&self.module.functions[id], self.memory.functions[id]);
        self.memory.values.reset(function.instructions.len(), 0);
        self.memory.locals.reset(function.locals.len(), 0);
        self.memory.body.clear();
        let outputs = self.signature(function, result_id);
        let entry = self.id();
        self.memory.code.add(Core::Label, &[entry]);
        self.memory.flow.begin(entry);
        for (id, local) in function.locals.iter() {
            self.memory.locals[id] = self.variable(local.ty);
            self.name(self.memory.locals[id], local.name);
        }
        if self.has_debug(DebugInfo::Lines) {
            self.describe_function(id);
        }

        let (instructions, mut next) = (function.instructions.values(), function.parameters().len());
        while let Some(instruction) = instructions.get(next) {
            if self.has_debug(DebugInfo::Lines) {
                self.describe_instruction(function, InstructionId::new(next));
            }
            next = match instruction.op {
                Op::Core(_) | Op::Std(_) | Op::Printf => {
                    self.memory.values[InstructionId::new(next)] = self.operation(function, instruction);
                    next + 1
                }
                Op::Call => self.call(function, next),
                Op::Return => {
                    self.leave(function, instruction, &outputs);
                    next + 1
                }
                Op::Declare | Op::EnterScope | Op::ResumeScope | Op::Parameter | Op::Output | Op::Join => next + 1,
                _ => self.control(function, next),
            };
        }
        self.memory.code.extend(&self.memory.body);
        self.memory.code.add(Core::FunctionEnd, &[]);

        let is_wanted = |id: InstructionId| {
            self.options.debug_info >= DebugInfo::Lines || function.instructions[id].op == Op::Parameter
        };
        for &(id, name) in function.names.iter().take_while(|named| is_wanted(named.0)) {
            let scalars = self.module.types.contents(function.instructions[id].ty).scalars;
            match self.memory.values[id] {
                0 => {}
                word if scalars.meets(Scalars::SMALL) => self.small_names.push((word, name, scalars)),
                word => self.name(word, name),
            }
        }
    }

    /// Opens the function. Its outputs become pointers after its parameters; returns their ids.
    fn signature(&mut self, function: &Function, id: Word) -> Operands {
        let parameters = function.parameters();
        let mut types = Operands::from_slice(&[self.ty(function.result)]);
        types.extend(parameters.iter().map(|parameter| self.ty(parameter.ty)));
        types.extend(function.outputs.iter().map(|&output| self.pointer_type(StorageClass::Function, output)));
        let function_type = self.declare_once(Core::TypeFunction, &types);
        self.require_for_value(function.result);
        self.name(id, function.name);
        self.memory.code.add(Core::Function, &[types[0], id, FunctionControl::NONE.bits(), function_type]);
        let mut outputs = Operands::new();
        for (index, &type_id) in types[1..].iter().enumerate() {
            let id = self.id();
            self.memory.code.add(Core::FunctionParameter, &[type_id, id]);
            match parameters.get(index) {
                Some(parameter) => {
                    self.memory.values[InstructionId::new(index)] = id;
                    self.require_for_value(parameter.ty);
                    self.decorate_aliasing(id, parameter.ty, Decoration::Aliased);
                }
                None => {
                    self.decorate_aliasing(id, function.outputs[outputs.len()], Decoration::AliasedPointer);
                    outputs.push(id);
                }
            }
        }
        outputs
    }

    fn variable(&mut self, ty: Type) -> Word {
        let (pointer, id) = (self.pointer_type(StorageClass::Function, ty), self.id());
        self.memory.code.add(Core::Variable, &[pointer, id, StorageClass::Function as u32]);
        self.require_for_value(ty);
        self.decorate_aliasing(id, ty, Decoration::AliasedPointer);
        id
    }

    #[inline]
    pub(super) fn word(&mut self, value: Value) -> Word {
        match value.kind() {
            ValueKind::Instruction(id) => self.memory.values[id],
            ValueKind::Constant(constant) => self.constant(constant),
            ValueKind::Global(id) => self.global(id),
            ValueKind::Local(id) => self.memory.locals[id],
            ValueKind::Literal(literal) => literal,
            ValueKind::Function(id) => self.memory.functions[id],
            ValueKind::String(id) => {
                if self.memory.string_ids[id] == 0 {
                    self.memory.string_ids[id] = self.string(&self.module.strings[id]);
                }
                self.memory.string_ids[id]
            }
        }
    }

    pub(super) fn string(&mut self, text: &str) -> Word {
        let id = self.id();
        self.memory.strings.add_with_text(Core::String, &[id], text, &[]);
        id
    }

    /// More than the layout has is undefined when it runs, and invalid once it is a constant.
    #[cold]
    fn bound_mesh_counts(&mut self, counts: &[Value], words: &mut [Word]) {
        let limits = [ExecutionMode::OutputVertices, ExecutionMode::OutputPrimitivesEXT];
        for ((count, word), limit) in counts.iter().zip(words).zip(limits) {
            let known = count.constant().and_then(|it| self.module.constants.bits(it));
            if let Some(most) = self.module.mode_operand(limit).filter(|&most| known > Some(most.into())) {
                *word = self.uint(most);
            }
        }
    }

    /// Returns the result's id, or 0.
    #[inline]
    fn operation(&mut self, function: &Function, instruction: &Instruction) -> Word {
        let (operands, mut words, mut id) = (function.operands_of(instruction), Operands::new(), 0);
        if instruction.ty != Type::VOID || instruction.op == Op::Printf {
            words.push(self.ty(instruction.ty));
            id = self.id();
            words.push(id);
        }
        let op = match instruction.op {
            Op::Core(op) => op,
            Op::Std(op) => {
                words.extend_from_slice(&[self.import("GLSL.std.450"), op as u32]);
                Core::ExtInst
            }
            _ => {
                words.extend_from_slice(&[
                    self.import("NonSemantic.DebugPrintf"),
                    NonsemanticDebugprintfOp::DebugPrintf as u32,
                ]);
                Core::ExtInst
            }
        };
        for &operand in operands {
            words.push(self.word(operand));
        }
        if op == Core::SetMeshOutputsEXT {
            self.bound_mesh_counts(operands, &mut words);
        }
        self.memory.body.add(op, &words);
        self.require_for_instruction(function, instruction, operands);
        if !instruction.marks.is_empty() && id != 0 {
            self.decorate_marks(id, instruction);
        }
        id
    }

    fn decorate_marks(&mut self, id: Word, instruction: &Instruction) {
        let marks = instruction.marks;
        if marks.contains(Marks::RELAXED) && !marks.contains(Marks::PRECISE) {
            self.decorate(id, None, Decoration::RelaxedPrecision, None);
        }
        if marks.contains(Marks::PRECISE) {
            self.decorate(id, None, Decoration::NoContraction, None);
        }
        let is_local = matches!(self.module.types.kind(instruction.ty), TypeKind::Pointer(StorageClass::Function, _));
        if marks.contains(Marks::NONUNIFORM) && !is_local {
            self.require(Capability::ShaderNonUniform);
            self.decorate(id, None, Decoration::NonUniform, None);
        }
    }

    /// Returns the index after the call's outputs.
    fn call(&mut self, function: &Function, index: usize) -> usize {
        let (instruction, outputs) = (&function.instructions.values()[index], function.run_of(Op::Output, index + 1));
        let mut words = Operands::from_slice(&[self.ty(instruction.ty), self.id()]);
        words.extend(function.operands_of(instruction).iter().map(|&operand| self.word(operand)));
        words.extend(outputs.iter().map(|output| self.variable(output.ty)));
        self.memory.body.add(Core::FunctionCall, &words);
        self.memory.values[InstructionId::new(index)] = words[1];
        for (offset, (output, &variable)) in outputs.iter().zip(&words[words.len() - outputs.len()..]).enumerate() {
            let (ty, id) = (self.ty(output.ty), self.id());
            self.memory.body.add(Core::Load, &[ty, id, variable]);
            self.memory.values[InstructionId::new(index + 1 + offset)] = id;
        }
        index + 1 + outputs.len()
    }

    fn leave(&mut self, function: &Function, instruction: &Instruction, outputs: &[Word]) {
        let words: Operands = function.operands_of(instruction).iter().map(|&operand| self.word(operand)).collect();
        let (result, values) = words.split_at(words.len() - outputs.len());
        for (&pointer, &value) in outputs.iter().zip(values) {
            self.memory.body.add(Core::Store, &[pointer, value]);
        }
        self.memory.body.add(if result.is_empty() { Core::Return } else { Core::ReturnValue }, result);
    }
}
