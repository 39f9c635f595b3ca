//! Packing, and the operations that have two results.

use spirv::{GlslStd450Op as Std, Op as Core};

use super::Translator;
use super::arithmetic::Numbers;
use crate::ir::{Op, Type};
use crate::reflect::Scalar;
use crate::registers::code::Arithmetic;
use crate::registers::draft::{Word, Words};

fn pair(mut first: Numbers, second: Words) -> Numbers {
    first.words.extend(second);
    first
}

/// How far each of `count` fields is from the lowest bit.
fn shifts(count: u32) -> Numbers {
    Numbers::new(Scalar::U32, (0..count).map(|index| Word::literal(index * 32 / count)).collect())
}

impl Translator<'_, '_> {
    pub(super) fn on_bits(&mut self, op: Op, ty: Type, operands: &[&Numbers]) -> Option<Numbers> {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        Some(match op {
            Op::Std(op @ (Std::PackUnorm2x16 | Std::PackUnorm4x8 | Std::PackSnorm2x16 | Std::PackSnorm4x8)) => {
                let (signed, bits) = (matches!(op, Std::PackSnorm2x16 | Std::PackSnorm4x8), 32 / a.count() as u32);
                let clamped =
                    self.apply(Std::FClamp, &[a, &a.constant(if signed { -1.0 } else { 0.0 }), &a.constant(1.0)]);
                let scaled = self.multiply(&clamped, &a.constant(f64::from((1 << (bits - u32::from(signed))) - 1)));
                let rounded = self.apply(Std::Round, &[&scaled]);
                let fields = self.apply_as(Core::ConvertFToS, Scalar::U32, &[&rounded]);
                self.pack(&fields)
            }
            Op::Std(Std::PackHalf2x16) => {
                let halves = self.apply_as(Core::FConvert, Scalar::F16, &[a]);
                self.pack(&Numbers::new(Scalar::U32, halves.words))
            }
            Op::Std(op @ (Std::UnpackUnorm2x16 | Std::UnpackUnorm4x8 | Std::UnpackSnorm2x16 | Std::UnpackSnorm4x8)) => {
                let signed = matches!(op, Std::UnpackSnorm2x16 | Std::UnpackSnorm4x8);
                let fields = self.unpack(a, ty.rows(), signed);
                let whole = self.apply_as(Core::ConvertSToF, Scalar::F32, &[&fields]);
                let largest = f64::from((1 << (32 / ty.rows() - u32::from(signed))) - 1);
                let scaled = self.divide(&whole, &whole.constant(largest));
                if signed { self.apply(Std::FMax, &[&scaled, &scaled.constant(-1.0)]) } else { scaled }
            }
            Op::Std(Std::UnpackHalf2x16) => {
                let halves = Numbers::new(Scalar::F16, self.unpack(a, 2, false).words);
                self.apply_as(Core::FConvert, Scalar::F32, &[&halves])
            }
            Op::Std(Std::ModfStruct) => {
                let whole = self.apply(Std::Trunc, &[a]);
                pair(self.add(a, &whole.negated()), whole.words)
            }
            Op::Std(Std::FrexpStruct) => self.split_exponent(a),
            Op::Core(op @ (Core::IAddCarry | Core::ISubBorrow)) => {
                let result = self.apply(if op == Core::IAddCarry { Core::IAdd } else { Core::ISub }, operands);
                let wrapped = self.apply(Core::ULessThan, &if op == Core::IAddCarry { [&result, a] } else { [a, b] });
                pair(result, self.apply(Core::BitwiseAnd, &[&wrapped, &Numbers::uint(1)]).words)
            }
            Op::Core(op @ (Core::UMulExtended | Core::SMulExtended)) => {
                let high = if op == Core::UMulExtended {
                    Arithmetic::UnsignedMultiplyHigh
                } else {
                    Arithmetic::SignedMultiplyHigh
                };
                pair(self.apply(Core::IMul, operands), self.out.arithmetic(high, &[&a.words, &b.words]))
            }
            _ => return None,
        })
    }

    fn pack(&mut self, fields: &Numbers) -> Numbers {
        let count = fields.count();
        let cut = self.apply(Core::BitwiseAnd, &[fields, &Numbers::uint(u32::MAX >> (32 - 32 / count))]);
        let placed = self.apply(Core::ShiftLeftLogical, &[&cut, &shifts(count as u32)]);
        (1..count).fold(placed.pick([0]), |all, index| self.apply(Core::BitwiseOr, &[&all, &placed.pick([index])]))
    }

    fn unpack(&mut self, packed: &Numbers, count: u32, signed: bool) -> Numbers {
        let at_top = self.apply(Core::ShiftLeftLogical, &[packed, &shifts(count).pick((0..count as usize).rev())]);
        let down = if signed { Core::ShiftRightArithmetic } else { Core::ShiftRightLogical };
        self.apply(down, &[&at_top, &Numbers::uint(32 - 32 / count)])
    }

    /// `frexp`. A denormal counts as zero, as Vulkan allows.
    fn split_exponent(&mut self, numbers: &Numbers) -> Numbers {
        let (shift, bias) = if numbers.scalar == Scalar::F64 { (20, 1022) } else { (23, 126) };
        let tops = (0..numbers.count()).filter_map(|index| numbers.at(index).last().map(|word| word.absolute()));
        let biased =
            self.apply(Core::ShiftRightLogical, &[&Numbers::new(Scalar::I32, tops.collect()), &Numbers::uint(shift)]);
        let is_zero = self.apply_as(Core::IEqual, Scalar::Bool, &[&biased, &Numbers::uint(0)]);
        let exponent = self.apply(Core::ISub, &[&biased, &Numbers::uint(bias)]);
        let exponent = self.select(&is_zero, &Numbers::uint(0), &exponent);
        let down = self.apply(Core::SNegate, &[&exponent]);
        pair(self.apply(Std::Ldexp, &[numbers, &down]), exponent.words)
    }
}
