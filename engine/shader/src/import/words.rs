//! Splits a module into instructions. Each is checked against rspirv's grammar, and all but plain ones by its parser.

use std::ops::Range;
use std::sync::OnceLock;

use rspirv::binary::{Consumer, ParseAction, ParseState};
use rspirv::dr;
use rustc_hash::FxHashMap;
use spirv::{MAGIC_NUMBER, Op as Core};

use super::{Outcome, Refusal};
use crate::SpirvVersion;
use crate::limits;

pub(super) type Word = u32;

const HEADER: usize = 5;

/// An instruction that has the operands which its opcode requires.
pub(super) struct Raw<'a> {
    pub op: Core,
    pub offset: usize,
    /// 0 where it has none, as for `id`.
    pub ty: Word,
    pub id: Word,
    pub operands: &'a [Word],
}

pub(super) struct Binary<'a> {
    pub version: SpirvVersion,
    pub instructions: Vec<Raw<'a>>,
    /// For each id, one more than the index of its instruction.
    definitions: Vec<u32>,
    first_function: usize,
}

/// By its first word, in either byte order.
pub(crate) fn is_spirv(bytes: &[u8]) -> bool {
    bytes
        .first_chunk()
        .is_some_and(|&first| [u32::from_le_bytes(first), u32::from_be_bytes(first)].contains(&MAGIC_NUMBER))
}

pub(super) fn decode(bytes: &[u8]) -> Result<Vec<Word>, String> {
    let (words, rest) = bytes.as_chunks();
    let read = if bytes.starts_with(&MAGIC_NUMBER.to_be_bytes()) { u32::from_be_bytes } else { u32::from_le_bytes };
    match () {
        _ if !is_spirv(bytes) => Err("this is not SPIR-V: it does not begin with the magic number".into()),
        _ if bytes.len() > limits::MODULE_BYTES => Err(format!("a module may have {} MiB", limits::MODULE_BYTES >> 20)),
        _ if !rest.is_empty() => Err(format!("at word {}: the file ends within a word", words.len())),
        _ => Ok(words.iter().copied().map(read).collect()),
    }
}

/// The string at the start of some operands, and the words behind it.
pub(super) fn text(words: &[Word]) -> (String, &[Word]) {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
    (String::from_utf8_lossy(&bytes).into_owned(), words.get(bytes.len() / 4 + 1..).unwrap_or_default())
}

fn fail<T>(at: usize, cause: impl Into<String>) -> Outcome<T> {
    Err(Refusal::Because(cause.into(), Some(at)))
}

/// An instruction whose operands are all single words of any value.
#[derive(Clone, Copy)]
struct Plain {
    shape: [bool; 2],
    least: usize,
    most: usize,
}

/// Most instructions are plain, and their length is all there is to check. rspirv's parser would take a tenth of the time.
fn plain(op: Core) -> Option<Plain> {
    use rspirv::grammar::OperandKind::{IdRef, IdResult, IdResultType, LiteralInteger};
    use rspirv::grammar::{INSTRUCTION_TABLE, Instruction, OperandQuantifier};
    static ALL: OnceLock<FxHashMap<Core, Plain>> = OnceLock::new();
    let describe = |Instruction { opcode, operands, .. }: &Instruction<'_>| {
        let count = |quantifier| operands.iter().filter(|it| it.quantifier == quantifier).count();
        let most = if count(OperandQuantifier::ZeroOrMore) > 0 { usize::MAX } else { operands.len() };
        let shape = [IdResultType, IdResult].map(|kind| operands.iter().any(|it| it.kind == kind));
        // rspirv needs to know the width of a constant's type.
        let is_plain = operands.iter().all(|it| matches!(it.kind, IdRef | IdResult | IdResultType | LiteralInteger));
        (is_plain && *opcode != Core::TypeInt)
            .then(|| (*opcode, Plain { shape, least: count(OperandQuantifier::One), most }))
    };
    ALL.get_or_init(|| INSTRUCTION_TABLE.iter().filter_map(describe).collect()).get(&op).copied()
}

/// Whether each instruction has a type, and whether it has an id.
struct Shapes(Vec<[bool; 2]>);

impl Consumer for Shapes {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: dr::ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: dr::Instruction) -> ParseAction {
        self.0.push([instruction.result_type.is_some(), instruction.result_id.is_some()]);
        ParseAction::Continue
    }
}

impl<'a> Binary<'a> {
    pub fn parse(words: &'a [Word]) -> Outcome<Self> {
        use SpirvVersion::*;
        let &[_, version, _, bound, _, ..] = words else { return fail(words.len(), "the file ends within the header") };
        let (major, minor) = (version >> 16, version >> 8 & 255);
        let Some(&version) = [V1_0, V1_1, V1_2, V1_3, V1_4, V1_5, V1_6].get(minor as usize).filter(|_| major == 1)
        else {
            return fail(1, format!("SPIR-V {major}.{minor} is not supported"));
        };
        if bound > limits::IDS {
            return fail(3, format!("SPIR-V allows {} ids", limits::IDS));
        }
        let mut instructions = split(words)?;
        let (known, checked) = for_rspirv(words, &instructions);
        let mut shapes = Shapes(Vec::with_capacity(instructions.len()));
        if let Err(state) = rspirv::binary::parse_words(checked, &mut shapes) {
            let Some(Raw { op, offset, .. }) =
                instructions.iter().zip(&known).filter(|it| it.1.is_none()).map(|it| it.0).nth(shapes.0.len())
            else {
                return fail(0, state.to_string());
            };
            return fail(
                *offset,
                match state {
                    ParseState::OperandExpected(..) => format!("Op{op:?} has too few operands"),
                    ParseState::OperandExceeded(..) => format!("Op{op:?} has too many operands"),
                    _ => format!("Op{op:?} has an operand that is malformed or unknown"),
                },
            );
        }
        let (mut definitions, mut parsed) = (vec![0; bound as usize], shapes.0.into_iter());
        for ((index, raw), known) in (1..).zip(&mut instructions).zip(known) {
            let [has_type, has_id] = known.or_else(|| parsed.next()).unwrap_or_default();
            let mut take = |present: bool| present.then(|| raw.operands.split_off_first().copied()).flatten();
            let (ty, id) = (take(has_type), take(has_id));
            (raw.ty, raw.id) = (ty.unwrap_or(0), id.unwrap_or(0));
            match id.map(|id| definitions.get_mut(id as usize).filter(|_| id != 0 && ty != Some(0))) {
                Some(Some(slot @ 0)) => *slot = index,
                Some(Some(_)) => return fail(raw.offset, format!("%{} is defined twice", raw.id)),
                Some(None) => return fail(raw.offset, "an id is 0, or is not below the module's bound"),
                None => {}
            }
        }
        let first_function = instructions.iter().position(|raw| raw.op == Core::Function).unwrap_or(instructions.len());
        Ok(Binary { version, instructions, definitions, first_function })
    }

    /// All that comes before the functions.
    pub fn declarations(&self) -> &[Raw<'a>] {
        &self.instructions[..self.first_function]
    }

    pub fn all(&self, op: Core) -> impl Iterator<Item = &Raw<'a>> {
        self.declarations().iter().filter(move |raw| raw.op == op)
    }

    pub fn index_of(&self, id: Word) -> Option<usize> {
        (*self.definitions.get(id as usize)? as usize).checked_sub(1)
    }

    pub fn definition(&self, id: Word) -> Option<&Raw<'a>> {
        self.index_of(id).map(|index| &self.instructions[index])
    }

    /// The instructions between a function's first and its end.
    pub fn function(&self, id: Word) -> Option<Range<usize>> {
        let start = self.index_of(id).filter(|&index| self.instructions[index].op == Core::Function)? + 1;
        let length =
            self.instructions[start..].iter().position(|raw| matches!(raw.op, Core::FunctionEnd | Core::Function))?;
        Some(start..start + length)
    }

    /// The name of the set of an extended instruction.
    pub fn set_of(&self, raw: &Raw<'_>) -> Option<String> {
        let is_extended = matches!(raw.op, Core::ExtInst | Core::ExtInstWithForwardRefsKHR);
        let set = self.definition(*raw.operands.first().filter(|_| is_extended)?)?;
        (set.op == Core::ExtInstImport).then(|| text(set.operands).0)
    }
}

fn split(words: &[Word]) -> Outcome<Vec<Raw<'_>>> {
    let (mut instructions, mut offset) = (Vec::with_capacity(words.len() / 3), HEADER);
    while let Some(&first) = words.get(offset) {
        let Some([_, operands @ ..]) = words.get(offset..offset + (first >> 16) as usize) else {
            return fail(
                offset,
                if first >> 16 == 0 { "an instruction has no length" } else { "the file ends within an instruction" },
            );
        };
        let Some(op) = Core::from_u32(first & 0xFFFF) else {
            return fail(offset, format!("opcode {} is unknown", first & 0xFFFF));
        };
        instructions.push(Raw { op, offset, ty: 0, id: 0, operands });
        offset += 1 + operands.len();
    }
    Ok(instructions)
}

/// The shapes of the instructions that need no parser, and a module of the others.
fn for_rspirv(words: &[Word], instructions: &[Raw<'_>]) -> (Vec<Option<[bool; 2]>>, Vec<Word>) {
    // It must then follow every value's type, to know the width of a switch's labels.
    let has_long = instructions.iter().any(|raw| matches!((raw.op, raw.operands), (Core::TypeInt, [_, 64, ..])));
    let mut checked = Vec::with_capacity(words.len());
    checked.extend_from_slice(&words[..HEADER]);
    let shape = |&Raw { op, offset, operands, .. }: &Raw<'_>| {
        match (op, plain(op).filter(|it| !has_long && (it.least..=it.most).contains(&operands.len()))) {
            // It would panic at some of these, and cannot read others.
            (Core::SpecConstantOp, _) if operands.len() >= 3 => {
                checked.extend([3 << 16 | Core::Undef as u32, operands[0], operands[1]])
            }
            (_, Some(plain)) => return Some(plain.shape),
            _ => checked.extend_from_slice(&words[offset..=offset + operands.len()]),
        }
        None
    };
    (instructions.iter().map(shape).collect(), checked)
}
