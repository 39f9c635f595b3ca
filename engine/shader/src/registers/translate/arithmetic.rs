//! Componentwise operations. Those that have no opcode are spelled in ones that do, by the formulas from which Vulkan
//! derives their precision, or else go to the evaluator.

use std::f64::consts::{LN_2, LOG2_E, PI};

use spirv::{GlslStd450Op as Std, Op as Core};

use super::{Outcome, Translator};
use crate::evaluate::scalar;
use crate::ir::{Op, Type, Value};
use crate::reflect::Scalar;
use crate::registers::code::{Arithmetic, Evaluation, Opcode};
use crate::registers::draft::{Word, Words};

/// Numbers of one type.
#[derive(Clone)]
pub(super) struct Numbers {
    pub scalar: Scalar,
    pub words: Words,
}

impl Numbers {
    pub fn new(scalar: Scalar, words: Words) -> Numbers {
        Numbers { scalar, words }
    }

    pub fn uint(number: u32) -> Numbers {
        Numbers::new(Scalar::U32, [Word::literal(number)][..].into())
    }

    fn width(&self) -> usize {
        width(self.scalar)
    }

    pub fn count(&self) -> usize {
        self.words.len() / self.width()
    }

    /// One number stands for any.
    pub fn at(&self, index: usize) -> &[Word] {
        &self.words[index % self.count() * self.width()..][..self.width()]
    }

    pub fn pick(&self, indices: impl IntoIterator<Item = usize>) -> Numbers {
        Numbers::new(self.scalar, indices.into_iter().flat_map(|index| self.at(index)).copied().collect())
    }

    /// A float of the same type.
    pub fn constant(&self, number: f64) -> Numbers {
        let bits = scalar::from_float(self.scalar, number);
        Numbers::new(self.scalar, [bits as u32, (bits >> 32) as u32].map(Word::literal)[..self.width()].into())
    }

    fn with_sign(&self, change: fn(Word) -> Word) -> Numbers {
        let mut changed = self.clone();
        changed.words.iter_mut().skip(self.width() - 1).step_by(self.width()).for_each(|word| *word = change(*word));
        changed
    }

    pub fn negated(&self) -> Numbers {
        self.with_sign(Word::negated)
    }

    pub fn absolute(&self) -> Numbers {
        self.with_sign(Word::absolute)
    }
}

fn width(scalar: Scalar) -> usize {
    scalar.size().div_ceil(4) as usize
}

/// The opcode for 32 bits, and whether it takes its two operands the other way round.
fn native(op: Op) -> Option<(Arithmetic, bool)> {
    use Arithmetic::*;
    let straight = match op {
        Op::Core(Core::FOrdGreaterThan) => return Some((Less, true)),
        Op::Core(Core::FOrdGreaterThanEqual) => return Some((LessOrEqual, true)),
        Op::Core(Core::SGreaterThan) => return Some((SignedLess, true)),
        Op::Core(Core::SGreaterThanEqual) => return Some((SignedLessOrEqual, true)),
        Op::Core(Core::UGreaterThan) => return Some((UnsignedLess, true)),
        Op::Core(Core::UGreaterThanEqual) => return Some((UnsignedLessOrEqual, true)),
        Op::Core(op) => match op {
            Core::FAdd => Add,
            Core::FMul | Core::VectorTimesScalar | Core::MatrixTimesScalar => Multiply,
            Core::FDiv => Divide,
            Core::FOrdLessThan => Less,
            Core::FOrdLessThanEqual => LessOrEqual,
            Core::FOrdEqual => Equal,
            Core::FUnordNotEqual => NotEqual,
            Core::ConvertFToS => FloatToSigned,
            Core::ConvertFToU => FloatToUnsigned,
            Core::ConvertSToF => SignedToFloat,
            Core::ConvertUToF => UnsignedToFloat,
            Core::IAdd => IntegerAdd,
            Core::ISub => IntegerSubtract,
            Core::IMul => IntegerMultiply,
            Core::SDiv => SignedDivide,
            Core::UDiv => UnsignedDivide,
            Core::SMod => SignedModulo,
            Core::UMod => UnsignedModulo,
            Core::SLessThan => SignedLess,
            Core::SLessThanEqual => SignedLessOrEqual,
            Core::ULessThan => UnsignedLess,
            Core::ULessThanEqual => UnsignedLessOrEqual,
            Core::IEqual | Core::LogicalEqual => IntegerEqual,
            Core::INotEqual | Core::LogicalNotEqual => IntegerNotEqual,
            Core::BitwiseAnd | Core::LogicalAnd => And,
            Core::BitwiseOr | Core::LogicalOr => Or,
            Core::BitwiseXor => Xor,
            Core::ShiftLeftLogical => ShiftLeft,
            Core::ShiftRightArithmetic => SignedShiftRight,
            Core::ShiftRightLogical => UnsignedShiftRight,
            _ => return None,
        },
        Op::Std(op) => match op {
            Std::FMin | Std::NMin => Minimum,
            Std::FMax | Std::NMax => Maximum,
            Std::FMix => Mix,
            Std::Fma => MultiplyAdd,
            Std::Floor => Floor,
            Std::Ceil => Ceiling,
            Std::Trunc => Truncate,
            Std::Round | Std::RoundEven => Round,
            Std::Fract => Fraction,
            Std::Sqrt => SquareRoot,
            Std::Exp2 => Exp2,
            Std::Log2 => Log2,
            Std::Sin => Sine,
            Std::Cos => Cosine,
            Std::Atan2 => Arctangent,
            Std::SMin => SignedMinimum,
            Std::SMax => SignedMaximum,
            Std::UMin => UnsignedMinimum,
            Std::UMax => UnsignedMaximum,
            _ => return None,
        },
        _ => return None,
    };
    Some((straight, false))
}

impl Translator<'_, '_> {
    pub(super) fn computation(&mut self, op: Op, ty: Type, operands: &[Value]) -> Outcome<Option<Words>> {
        if op == Op::Core(Core::Select) {
            let [condition, first, second] =
                [self.words(operands[0])?, self.words(operands[1])?, self.words(operands[2])?];
            return Ok(Some(self.select_words(&condition, &first, &second)));
        }
        let mut numbers = Vec::new();
        for &operand in operands {
            let Some(scalar) = self.type_of(operand).scalar() else { return Ok(None) };
            numbers.push(Numbers::new(scalar, self.words(operand)?));
        }
        let Some(first) = operands.first().map(|&first| self.type_of(first)) else { return Ok(None) };
        let numbers: Vec<&Numbers> = numbers.iter().collect();
        let result = self.geometry(op, first, &numbers).or_else(|| self.on_bits(op, ty, &numbers));
        Ok(result.or_else(|| self.componentwise(op, ty.scalar()?, &numbers)).map(|numbers| numbers.words))
    }

    fn select_words(&mut self, condition: &[Word], first: &[Word], second: &[Word]) -> Words {
        let each = condition.iter().flat_map(|&word| std::iter::repeat_n(word, first.len() / condition.len()));
        self.out.arithmetic(Arithmetic::Select, &[&each.collect::<Words>(), first, second])
    }

    pub(super) fn select(&mut self, condition: &Numbers, first: &Numbers, second: &Numbers) -> Numbers {
        let count = condition.count().max(first.count()).max(second.count());
        let [first, second] = [first, second].map(|numbers| numbers.pick(0..count));
        Numbers::new(first.scalar, self.select_words(&condition.words, &first.words, &second.words))
    }

    /// An operation that is known to be componentwise, and whose result has the type of its first operand.
    pub(super) fn apply(&mut self, op: impl Into<Op>, operands: &[&Numbers]) -> Numbers {
        self.apply_as(op, operands[0].scalar, operands)
    }

    pub(super) fn apply_as(&mut self, op: impl Into<Op>, result: Scalar, operands: &[&Numbers]) -> Numbers {
        self.componentwise(op.into(), result, operands).expect("the evaluator knows each operation that is used here")
    }

    pub(super) fn add(&mut self, first: &Numbers, second: &Numbers) -> Numbers {
        self.apply(Core::FAdd, &[first, second])
    }

    pub(super) fn multiply(&mut self, first: &Numbers, second: &Numbers) -> Numbers {
        self.apply(Core::FMul, &[first, second])
    }

    pub(super) fn divide(&mut self, first: &Numbers, second: &Numbers) -> Numbers {
        self.apply(Core::FDiv, &[first, second])
    }

    pub(super) fn less(&mut self, first: &Numbers, second: &Numbers) -> Numbers {
        self.apply_as(Core::FOrdLessThan, Scalar::Bool, &[first, second])
    }

    fn componentwise(&mut self, op: Op, result: Scalar, operands: &[&Numbers]) -> Option<Numbers> {
        let first = operands[0];
        match op {
            Op::Core(Core::FNegate) => return Some(first.negated()),
            Op::Std(Std::FAbs) => return Some(first.absolute()),
            Op::Core(Core::FSub) => return Some(self.add(first, &operands[1].negated())),
            _ => {}
        }
        if result.size() == 4 && operands.iter().all(|operand| operand.scalar.size() == 4) {
            if let Some((opcode, swapped)) = native(op) {
                let mut words: Vec<&[Word]> = operands.iter().map(|operand| &operand.words[..]).collect();
                if swapped {
                    words.reverse();
                }
                return Some(Numbers::new(result, self.out.arithmetic(opcode, &words)));
            }
            let spelled = self.common(op, operands).or_else(|| self.transcendental(op, operands));
            if let Some(numbers) = spelled {
                return Some(Numbers::new(result, numbers.words));
            }
        }
        scalar::apply(op, result, first.scalar, [1; 4])?;
        let opcode = Opcode::Evaluate(Evaluation { op, result, source: first.scalar });
        let evaluate = |index: usize| {
            let halves =
                |operand: &&Numbers| [0, 1].map(|half| operand.at(index).get(half).copied().unwrap_or(Word::ZERO));
            self.out.compute(opcode, width(result), &operands.iter().flat_map(halves).collect::<Words>())
        };
        let count = operands.iter().map(|operand| operand.count()).max()?;
        Some(Numbers::new(result, (0..count).flat_map(evaluate).collect()))
    }

    fn common(&mut self, op: Op, operands: &[&Numbers]) -> Option<Numbers> {
        let (x, last) = (operands[0], operands[operands.len() - 1]);
        let [zero, one] = [0.0, 1.0].map(|number| Numbers::new(Scalar::F32, [Word::float(number)][..].into()));
        let mut clamp = |most: Std, least: Std| {
            let raised = self.apply(most, &[x, operands[1]]);
            self.apply(least, &[&raised, last])
        };
        Some(match op {
            Op::Std(Std::FClamp | Std::NClamp) => clamp(Std::FMax, Std::FMin),
            Op::Std(Std::SClamp) => clamp(Std::SMax, Std::SMin),
            Op::Std(Std::UClamp) => clamp(Std::UMax, Std::UMin),
            Op::Core(Core::Not | Core::LogicalNot) => self.apply(Core::BitwiseXor, &[x, &Numbers::uint(u32::MAX)]),
            Op::Core(Core::SNegate) => self.apply(Core::ISub, &[&Numbers::uint(0), x]),
            Op::Std(Std::SAbs) => {
                let negated = self.apply(Core::SNegate, &[x]);
                self.apply(Std::SMax, &[x, &negated])
            }
            Op::Std(Std::SSign) => self.apply(Std::SClamp, &[x, &Numbers::uint(u32::MAX), &Numbers::uint(1)]),
            Op::Core(Core::IsNan) => self.apply(Core::FUnordNotEqual, &[x, x]),
            Op::Core(Core::IsInf) => self.apply(Core::FOrdEqual, &[&x.absolute(), &x.constant(f64::INFINITY)]),
            Op::Core(Core::FMod) => {
                let quotient = self.divide(x, last);
                let whole = self.apply(Std::Floor, &[&quotient]);
                let taken = self.multiply(last, &whole);
                self.add(x, &taken.negated())
            }
            Op::Std(Std::FSign) => {
                let (above, below) = (self.less(&zero, x), self.less(x, &zero));
                let positive = self.select(&above, &one, &zero);
                self.select(&below, &one.negated(), &positive)
            }
            Op::Std(Std::Step) => {
                let below = self.less(last, x);
                self.select(&below, &zero, &one)
            }
            Op::Std(Std::SmoothStep) => {
                let (along, whole) = (self.add(last, &x.negated()), self.add(operands[1], &x.negated()));
                let part = self.divide(&along, &whole);
                let part = self.apply(Std::FClamp, &[&part, &zero, &one]);
                let factor = self.apply(Std::Fma, &[&part, &x.constant(-2.0), &x.constant(3.0)]);
                let square = self.multiply(&part, &part);
                self.multiply(&square, &factor)
            }
            _ => return None,
        })
    }

    fn transcendental(&mut self, op: Op, operands: &[&Numbers]) -> Option<Numbers> {
        let (Op::Std(op), x) = (op, operands[0]) else { return None };
        let one = x.scalar.is_float().then(|| x.constant(1.0))?;
        Some(match op {
            Std::Radians => self.multiply(x, &x.constant(PI / 180.0)),
            Std::Degrees => self.multiply(x, &x.constant(180.0 / PI)),
            Std::InverseSqrt => {
                let root = self.apply(Std::Sqrt, &[x]);
                self.divide(&one, &root)
            }
            Std::Tan => {
                let (sine, cosine) = (self.apply(Std::Sin, &[x]), self.apply(Std::Cos, &[x]));
                self.divide(&sine, &cosine)
            }
            Std::Atan => self.apply(Std::Atan2, &[x, &one]),
            Std::Asin | Std::Acos => {
                let (below, above) = (self.add(&one, &x.negated()), self.add(&one, x));
                let square = self.multiply(&below, &above);
                let other = self.apply(Std::Sqrt, &[&square]);
                self.apply(Std::Atan2, &if op == Std::Asin { [x, &other] } else { [&other, x] })
            }
            Std::Exp => {
                let exponent = self.multiply(x, &x.constant(LOG2_E));
                self.apply(Std::Exp2, &[&exponent])
            }
            Std::Log => {
                let logarithm = self.apply(Std::Log2, &[x]);
                self.multiply(&logarithm, &x.constant(LN_2))
            }
            Std::Pow => self.power(x, operands[1]),
            Std::Sinh | Std::Cosh => {
                let (up, down) = (self.apply(Std::Exp, &[x]), self.apply(Std::Exp, &[&x.negated()]));
                let sum = self.add(&up, &if op == Std::Sinh { down.negated() } else { down });
                self.multiply(&sum, &x.constant(0.5))
            }
            // As 1 - 2 / (e^2x + 1), which does not overflow.
            Std::Tanh => {
                let exponent = self.multiply(x, &x.constant(2.0 * LOG2_E));
                let power = self.apply(Std::Exp2, &[&exponent]);
                let sum = self.add(&power, &one);
                let part = self.divide(&x.constant(-2.0), &sum);
                self.add(&one, &part)
            }
            _ => return None,
        })
    }

    /// Drivers multiply where the exponent is a small whole constant, so a negative base works there. So it does here.
    fn power(&mut self, base: &Numbers, exponent: &Numbers) -> Numbers {
        let is = |number: f32| exponent.words.iter().all(|&word| word == Word::float(number));
        if is(1.0) {
            return base.clone();
        }
        if is(2.0) || is(4.0) {
            let square = self.multiply(base, base);
            return if is(2.0) { square } else { self.multiply(&square, &square) };
        }
        let logarithm = self.apply(Std::Log2, &[base]);
        let product = self.multiply(&logarithm, exponent);
        self.apply(Std::Exp2, &[&product])
    }
}
