//! SPIR-V as text that `spirv-as` takes back.
//!
//! rspirv parses the module and spells opcodes and enumerants. Strings, numbers and ids are spelled here, because its
//! own spellings of them lose bits or do not assemble.

use std::collections::{HashMap, HashSet};

use rspirv::binary::{Consumer, Disassemble, ParseAction, parse_words};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{GlslStd450Op, Op, Word};

/// Opcodes start in this column.
const INDENT: usize = 15;
const HEADER_WORDS: usize = 5;

pub fn disassemble(words: &[u32]) -> Result<String, String> {
    let mut module = Module::default();
    let (words, specialized) = unwrap_specializations(words);
    parse_words(words, &mut module).map_err(|error| format!("cannot disassemble the output: {error}"))?;
    let mut speller = Speller { specialized, ..Speller::default() };
    module.instructions.iter().for_each(|instruction| speller.learn(instruction));
    Ok(module.instructions.iter().fold(module.header, |text, instruction| text + &speller.line(instruction)))
}

/// Turns each `OpSpecConstantOp` into the operation that it holds, and lists their results. rspirv cannot parse one
/// whose operation has a varying number of operands.
fn unwrap_specializations(words: &[u32]) -> (Vec<u32>, HashSet<Word>) {
    let (header, mut rest) = words.split_at(words.len().min(HEADER_WORDS));
    let (mut unwrapped, mut results) = (header.to_vec(), HashSet::new());
    while let Some(first) = rest.first() {
        let instruction;
        (instruction, rest) = rest.split_at(((first >> 16) as usize).clamp(1, rest.len()));
        match *instruction {
            [_, result_type, result, operation, ref operands @ ..] if first & 0xFFFF == Op::SpecConstantOp as u32 => {
                unwrapped.extend([(instruction.len() as u32 - 1) << 16 | operation, result_type, result]);
                unwrapped.extend(operands);
                results.insert(result);
            }
            _ => unwrapped.extend(instruction),
        }
    }
    (unwrapped, results)
}

/// The instructions in their own order, which rspirv's `Module` does not keep.
#[derive(Default)]
struct Module {
    header: String,
    instructions: Vec<Instruction>,
}

impl Consumer for Module {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, header: ModuleHeader) -> ParseAction {
        let (major, minor) = header.version();
        self.header =
            format!("; SPIR-V\n; Version: {major}.{minor}\n; Generator: Vulkiln\n; Bound: {}\n", header.bound);
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.instructions.push(instruction);
        ParseAction::Continue
    }
}

#[derive(Clone, Copy)]
enum Number {
    Signed,
    Unsigned,
    Float(u32),
}

#[derive(Default)]
struct Speller {
    names: HashMap<Word, String>,
    taken: HashSet<String>,
    /// For each numeric type, and each value of one.
    numbers: HashMap<Word, Number>,
    glsl_instructions: Option<Word>,
    /// The results of `OpSpecConstantOp`.
    specialized: HashSet<Word>,
}

impl Speller {
    fn learn(&mut self, instruction: &Instruction) {
        use Operand::{IdRef, LiteralBit32, LiteralString, StorageClass};
        let id = instruction.result_id.unwrap_or_default();
        if let Some(&number) = instruction.result_type.and_then(|of| self.numbers.get(&of)) {
            self.numbers.insert(id, number);
        }
        let mut numeric = |number, name: &str, width: u32| {
            self.numbers.insert(id, number);
            if width == 32 { name.to_owned() } else { format!("{name}{width}") }
        };
        let name = match (instruction.class.opcode, instruction.operands.as_slice()) {
            (Op::Name, [IdRef(named), LiteralString(name)]) => return self.name(*named, name),
            (Op::ExtInstImport, [LiteralString(set)]) if set == "GLSL.std.450" => {
                self.glsl_instructions = Some(id);
                "glsl".into()
            }
            (Op::TypeVoid, _) => "void".into(),
            (Op::TypeBool, _) => "bool".into(),
            (Op::TypeInt, [LiteralBit32(width), LiteralBit32(0)]) => numeric(Number::Unsigned, "uint", *width),
            (Op::TypeInt, [LiteralBit32(width), _]) => numeric(Number::Signed, "int", *width),
            (Op::TypeFloat, [LiteralBit32(width)]) => numeric(Number::Float(*width), "float", *width),
            (Op::TypeVector, [IdRef(of), LiteralBit32(size)]) => format!("v{size}{}", self.id(*of)),
            (Op::TypeMatrix, [IdRef(of), LiteralBit32(size)]) => format!("mat{size}{}", self.id(*of)),
            (Op::TypePointer, [StorageClass(class), IdRef(to)]) => format!("_ptr_{class:?}_{}", self.id(*to)),
            (Op::Constant, [value]) => {
                let value = self.operand(instruction, value).replace('-', "n");
                format!("{}_{value}", self.id(instruction.result_type.unwrap_or_default()))
            }
            _ => return,
        };
        self.name(id, &name);
    }

    fn name(&mut self, id: Word, wanted: &str) {
        if self.names.contains_key(&id) || wanted.starts_with(|first: char| first.is_ascii_digit()) || wanted.is_empty()
        {
            return;
        }
        let mut name = wanted.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        while !self.taken.insert(name.clone()) {
            name = format!("{name}_{id}");
        }
        self.names.insert(id, name);
    }

    fn id(&self, id: Word) -> String {
        self.names.get(&id).cloned().unwrap_or_else(|| id.to_string())
    }

    fn line(&self, instruction: &Instruction) -> String {
        let result = instruction.result_id.map(|id| format!("%{} = ", self.id(id))).unwrap_or_default();
        let result_type = instruction.result_type.map(|id| format!(" %{}", self.id(id))).unwrap_or_default();
        let name = instruction.class.opname;
        let start = match instruction.result_id {
            Some(id) if self.specialized.contains(&id) => {
                format!("{result:>INDENT$}OpSpecConstantOp{result_type} {name}")
            }
            _ => format!("{result:>INDENT$}Op{name}{result_type}"),
        };
        instruction.operands.iter().fold(start, |line, operand| line + " " + &self.operand(instruction, operand)) + "\n"
    }

    fn operand(&self, instruction: &Instruction, operand: &Operand) -> String {
        let first_id = instruction.operands.first().and_then(Operand::id_ref_any);
        let typed_by = match instruction.class.opcode {
            Op::Constant | Op::SpecConstant => instruction.result_type,
            Op::Switch => first_id,
            _ => None,
        };
        match (operand, typed_by.and_then(|id| self.numbers.get(&id))) {
            (Operand::IdRef(id) | Operand::IdScope(id) | Operand::IdMemorySemantics(id), _) => {
                format!("%{}", self.id(*id))
            }
            (Operand::LiteralString(text), _) => format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"")),
            (Operand::LiteralBit32(bits), Some(Number::Signed)) => bits.cast_signed().to_string(),
            (Operand::LiteralBit64(bits), Some(Number::Signed)) => bits.cast_signed().to_string(),
            (Operand::LiteralBit32(bits), Some(Number::Float(width))) => float(u64::from(*bits), *width),
            (Operand::LiteralBit64(bits), Some(Number::Float(width))) => float(*bits, *width),
            (Operand::LiteralExtInstInteger(number), _) if first_id == self.glsl_instructions => {
                GlslStd450Op::from_u32(*number).map_or_else(|| number.to_string(), |name| format!("{name:?}"))
            }
            _ => operand.disassemble(),
        }
    }
}

/// Decimal where that is exact when read back; otherwise the hexadecimal form, in which the exponent after the greatest
/// stands for infinities and NaNs.
fn float(bits: u64, width: u32) -> String {
    let fraction_bits = match width {
        16 => 10,
        32 => 23,
        _ => 52,
    };
    let greatest = (1 << (width - 1 - fraction_bits)) - 1;
    let (exponent, fraction) = ((bits >> fraction_bits) as i64 & greatest, bits & ((1 << fraction_bits) - 1));
    let sign = if bits >> (width - 1) & 1 == 1 { "-" } else { "" };
    let digits = fraction_bits.div_ceil(4) as usize;
    let aligned = |fraction: u64| (fraction & ((1 << fraction_bits) - 1)) << (digits as u32 * 4 - fraction_bits);
    let hexadecimal =
        |fraction, exponent: i64| format!("{sign}0x1.{:0digits$x}p{:+}", aligned(fraction), exponent - greatest / 2);
    match width {
        _ if exponent == 0 && fraction == 0 => format!("{sign}0"),
        _ if exponent == 0 => {
            let shift = fraction_bits - fraction.ilog2();
            hexadecimal(fraction << shift, 1 - i64::from(shift))
        }
        32 if exponent != greatest => format!("{:?}", f32::from_bits(bits as u32)),
        64 if exponent != greatest => format!("{:?}", f64::from_bits(bits)),
        _ => hexadecimal(fraction, exponent),
    }
}
