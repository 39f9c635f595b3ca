//! What debuggers read: source text and lines, and with [`DebugInfo::Variables`] NonSemantic.Shader.DebugInfo.100.

use rustc_hash::FxHashMap;
use spirv::{NonsemanticShaderDebuginfo100Op as Debug, Op as Core, SourceLanguage, StorageClass};

use super::words::pieces;
use super::{Emitter, Operands, Word};
use crate::arena::Id;
use crate::ir::{Class, Function, FunctionId, Global, InstructionId, Length, Op, Type, TypeKind, Value, ValueKind};
use crate::names::Symbol;
use crate::source::Span;
use crate::{DebugInfo, Version};

const SET: &str = "NonSemantic.Shader.DebugInfo.100";
const IS_PUBLIC: u32 = 3;
const IS_LOCAL: u32 = 4;
const IS_DEFINITION: u32 = 8;
const STRUCTURE_TAG: u32 = 1;

#[derive(Default)]
pub(super) struct State {
    /// For each file, its name's string or, with variables, its `DebugSource`.
    files: Vec<Word>,
    /// With variables, for each file: `#line` can name a line past its text, which SPIR-V cannot.
    last_lines: Vec<u32>,
    unit: Word,
    function: Word,
    scope: Word,
    /// What the current block has been told.
    told_scope: Word,
    told_line: Option<(u32, u32)>,
    types: FxHashMap<Type, Word>,
    strings: FxHashMap<String, Word>,
}

impl State {
    /// Lines and scopes end with their block.
    #[inline]
    pub fn begin_block(&mut self) {
        (self.told_scope, self.told_line) = (0, None);
    }
}

impl Emitter<'_> {
    pub(super) fn describe_source(&mut self, version: Version) {
        let language = if version.is_es() { SourceLanguage::ESSL } else { SourceLanguage::GLSL } as u32;
        if self.options.debug_info != DebugInfo::Lines {
            self.memory.strings.add(Core::Source, &[language, version.number.into()]);
        }
        if !self.has_debug(DebugInfo::Lines) {
            return;
        }
        for (name, text) in self.sources.files() {
            // A NUL would end the string.
            let text = text.replace('\0', " ");
            let (name, mut pieces) = (self.string(&name.to_string_lossy()), pieces(&text));
            let first = pieces.next().unwrap_or("");
            if self.has_debug(DebugInfo::Variables) {
                let operands = if text.is_empty() { vec![name] } else { vec![name, self.string(first)] };
                let source = self.describe(Debug::DebugSource, &operands);
                self.debug.files.push(source);
                self.debug.last_lines.push(if text.is_empty() { u32::MAX } else { text.lines().count() as u32 });
                for piece in pieces {
                    let piece = self.string(piece);
                    self.describe(Debug::DebugSourceContinued, &[piece]);
                }
            } else {
                self.debug.files.push(name);
                self.memory.strings.add_with_text(Core::Source, &[language, version.number.into(), name], first, &[]);
                pieces.for_each(|piece| self.memory.strings.add_with_text(Core::SourceContinued, &[], piece, &[]));
            }
        }
        if self.has_debug(DebugInfo::Variables) {
            let operands = [self.uint(1), self.uint(4), self.debug.files[0], self.uint(language)];
            self.debug.unit = self.describe(Debug::DebugCompilationUnit, &operands);
        }
    }

    fn debug_instruction(&mut self, op: Debug, operands: &[Word]) -> Operands {
        let mut words = Operands::from_slice(&[self.ty(Type::VOID), self.id(), self.import(SET), op as u32]);
        words.extend_from_slice(operands);
        words
    }

    /// Adds a description among the declarations.
    fn describe(&mut self, op: Debug, operands: &[Word]) -> Word {
        let words = self.debug_instruction(op, operands);
        self.memory.declarations.add(Core::ExtInst, &words);
        words[1]
    }

    /// Adds a note to the current block.
    fn annotate(&mut self, op: Debug, operands: &[Word]) {
        let words = self.debug_instruction(op, operands);
        self.memory.body.add(Core::ExtInst, &words);
    }

    fn text(&mut self, text: &str) -> Word {
        self.debug.strings.get(text).copied().unwrap_or_else(|| {
            let id = self.string(text);
            self.debug.strings.insert(text.to_owned(), id);
            id
        })
    }

    fn symbol(&mut self, name: Symbol) -> Word {
        self.text(self.names.text(name))
    }

    /// Source, line and column.
    fn place(&mut self, span: Span) -> [Word; 3] {
        let position = (span != Span::NONE).then(|| self.sources.position(span));
        let (file, line) = position.map_or((0, 0), |position| (position.file, position.line));
        // Validators count columns in their own ways, and 0 stands for any.
        [self.debug.files[file as usize], self.uint(line.min(self.debug.last_lines[file as usize])), self.uint(0)]
    }

    fn debug_type(&mut self, ty: Type) -> Word {
        self.debug.types.get(&ty).copied().unwrap_or_else(|| {
            let id = self.describe_type(ty);
            self.debug.types.insert(ty, id);
            id
        })
    }

    fn describe_type(&mut self, ty: Type) -> Word {
        let types = &self.module.types;
        let (op, operands): (_, Operands) = match (types.kind(ty), ty.scalar()) {
            (TypeKind::Void, _) => return self.ty(ty),
            (_, Some(scalar)) if ty.is_scalar() => {
                let encoding = match scalar.class() {
                    Class::Bool => 2,
                    Class::Float => 3,
                    Class::Signed => 4,
                    Class::Unsigned => 6,
                };
                (
                    Debug::DebugTypeBasic,
                    [self.text(scalar.names().0), self.uint(scalar.bits()), self.uint(encoding), self.uint(0)][..]
                        .into(),
                )
            }
            (_, Some(_)) if ty.is_vector() => {
                (Debug::DebugTypeVector, [self.debug_type(ty.with_size(1)), self.uint(ty.rows())][..].into())
            }
            (_, Some(_)) => {
                let bool = self.ty(Type::BOOL);
                let column_major =
                    self.once(Core::ConstantTrue, &[], |emitter| emitter.declare_value(Core::ConstantTrue, bool, &[]));
                (
                    Debug::DebugTypeMatrix,
                    [self.debug_type(types.part(ty, 0)), self.uint(ty.columns()), column_major][..].into(),
                )
            }
            (TypeKind::Array { element, length, .. }, _) => {
                let length = if length == Length::Unsized { 0 } else { length.get().unwrap_or(0) };
                (Debug::DebugTypeArray, [self.debug_type(element), self.uint(length)][..].into())
            }
            (TypeKind::Pointer(_, pointee), _) => return self.debug_type(pointee),
            // Described by name alone, since a block may refer to itself.
            (TypeKind::Reference(block), _) => {
                let target = self.describe_composite(self.names.text(types[block].name), types[block].span, &[]);
                (
                    Debug::DebugTypePointer,
                    [target, self.uint(StorageClass::PhysicalStorageBuffer as u32), self.uint(0)][..].into(),
                )
            }
            (TypeKind::Struct(id), _) => {
                let members: Operands = (types[id].members.iter())
                    .map(|member| {
                        let (name, ty, [source, line, column]) =
                            (self.symbol(member.name), self.debug_type(member.stored), self.place(member.span));
                        let [offset, size] =
                            [member.offset, member.size].map(|bytes| self.uint(bytes.saturating_mul(8)));
                        let flags = self.uint(IS_PUBLIC);
                        self.describe(Debug::DebugTypeMember, &[name, ty, source, line, column, offset, size, flags])
                    })
                    .collect();
                return self.describe_composite(self.names.text(types[id].name), types[id].span, &members);
            }
            // The specification marks opaque types with an `@`.
            _ => return self.describe_composite(&format!("@{}", types.name(ty, self.names)), Span::NONE, &[]),
        };
        self.describe(op, &operands)
    }

    fn describe_composite(&mut self, name: &str, span: Span, members: &[Word]) -> Word {
        let (name, [source, line, column]) = (self.text(name), self.place(span));
        let size = if members.is_empty() {
            self.once(Core::ExtInst, &[Debug::DebugInfoNone as u32], |it| it.describe(Debug::DebugInfoNone, &[]))
        } else {
            self.uint(0)
        };
        let head =
            [name, self.uint(STRUCTURE_TAG), source, line, column, self.debug.unit, name, size, self.uint(IS_PUBLIC)];
        self.describe(Debug::DebugTypeComposite, &[&head, members].concat())
    }

    pub(super) fn describe_global(&mut self, variable: Word, global: &Global) {
        let (name, ty, [source, line, column]) =
            (self.symbol(global.name), self.debug_type(global.ty), self.place(global.span));
        let operands = [name, ty, source, line, column, self.debug.unit, name, variable, self.uint(IS_DEFINITION)];
        self.describe(Debug::DebugGlobalVariable, &operands);
    }

    pub(super) fn describe_function(&mut self, id: FunctionId) {
        self.debug.begin_block();
        if !self.has_debug(DebugInfo::Variables) {
            return;
        }
        let (function, flags) = (&self.module.functions[id], self.uint(IS_PUBLIC));
        let types = [function.result]
            .into_iter()
            .chain(function.parameters().iter().map(|it| it.ty))
            .chain(function.outputs.iter().copied());
        let signature: Operands = [flags].into_iter().chain(types.map(|ty| self.debug_type(ty))).collect();
        let (name, ty) = (self.symbol(function.name), self.describe(Debug::DebugTypeFunction, &signature));
        let [source, line, column] = self.place(function.span);
        self.debug.function =
            self.describe(Debug::DebugFunction, &[name, ty, source, line, column, self.debug.unit, name, flags, line]);
        if id.index() == 0 {
            let operands = [
                self.debug.function,
                self.debug.unit,
                self.text(concat!("vulkiln ", env!("CARGO_PKG_VERSION"))),
                self.text(""),
            ];
            self.describe(Debug::DebugEntryPoint, &operands);
        }
        self.debug.scope = self.debug.function;
        self.tell_scope();
        self.annotate(Debug::DebugFunctionDefinition, &[self.debug.function, self.memory.functions[id]]);
    }

    fn tell_scope(&mut self) {
        if std::mem::replace(&mut self.debug.told_scope, self.debug.scope) != self.debug.scope {
            self.annotate(Debug::DebugScope, &[self.debug.scope]);
        }
    }

    fn scope_of(&self, scope: Value) -> Word {
        scope.instruction().map_or(self.debug.function, |id| self.memory.values[id])
    }

    /// Says where the instruction about to be written comes from.
    pub(super) fn describe_instruction(&mut self, function: &Function, id: InstructionId) {
        let instruction = &function.instructions[id];
        let operands = function.operands_of(instruction);
        match instruction.op {
            // These stand between blocks.
            Op::Else | Op::Continuing | Op::Case | Op::End => return,
            Op::ResumeScope => return self.debug.scope = self.scope_of(operands[0]),
            Op::EnterScope => {
                let ([source, line, column], parent) = (self.place(instruction.span), self.scope_of(operands[0]));
                self.debug.scope = self.describe(Debug::DebugLexicalBlock, &[source, line, column, parent]);
                return self.memory.values[id] = self.debug.scope;
            }
            _ => {}
        }
        if self.has_debug(DebugInfo::Variables) {
            self.tell_scope();
        }
        self.tell_line(instruction.span);
        if let (Op::Declare, Some(ValueKind::Local(id))) =
            (instruction.op, operands.first().map(|operand| operand.kind()))
        {
            let local = &function.locals[id];
            let (name, ty, [source, line, column]) =
                (self.symbol(local.name), self.debug_type(local.ty), self.place(local.span));
            let mut operands =
                Operands::from_slice(&[name, ty, source, line, column, self.debug.scope, self.uint(IS_LOCAL)]);
            operands.extend(local.parameter.map(|number| self.uint(number.into())));
            let variable = self.describe(Debug::DebugLocalVariable, &operands);
            let expression = self
                .once(Core::ExtInst, &[Debug::DebugExpression as u32], |it| it.describe(Debug::DebugExpression, &[]));
            self.annotate(Debug::DebugDeclare, &[variable, self.memory.locals[id], expression]);
        }
    }

    fn tell_line(&mut self, span: Span) {
        let Some(position) = (span != Span::NONE).then(|| self.sources.position(span)) else { return };
        if self.debug.told_line.replace((position.file, position.line)) == Some((position.file, position.line)) {
            return;
        }
        if self.has_debug(DebugInfo::Variables) {
            let [source, line, column] = self.place(span);
            self.annotate(Debug::DebugLine, &[source, line, line, column, column]);
        } else {
            self.memory.body.add(Core::Line, &[self.debug.files[position.file as usize], position.line, 0]);
        }
    }
}
