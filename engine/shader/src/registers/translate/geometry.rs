//! The operations that mix components: products, lengths, reflections and inverses.

use spirv::{GlslStd450Op as Std, Op as Core};

use super::Translator;
use super::arithmetic::Numbers;
use crate::ir::{Op, Type};
use crate::reflect::Scalar;
use crate::registers::code::Opcode;
use crate::registers::draft::Word;

fn joined(parts: impl IntoIterator<Item = Numbers>) -> Option<Numbers> {
    parts.into_iter().reduce(|mut all, part| {
        all.words.extend(part.words);
        all
    })
}

impl Translator<'_, '_> {
    /// `shape` is the type of the first operand.
    pub(super) fn geometry(&mut self, op: Op, shape: Type, operands: &[&Numbers]) -> Option<Numbers> {
        let [a, b, c] = [0, 1, 2].map(|index| operands[index.min(operands.len() - 1)]);
        let (rows, columns) = (shape.rows() as usize, shape.columns() as usize);
        Some(match op {
            Op::Core(Core::Any) => self.reduce(Core::LogicalOr, a),
            Op::Core(Core::All) => self.reduce(Core::LogicalAnd, a),
            Op::Core(Core::Dot) => self.dot(a, b),
            Op::Core(Core::MatrixTimesVector | Core::MatrixTimesMatrix | Core::OuterProduct) => {
                self.product(a, rows, b)?
            }
            Op::Core(Core::VectorTimesMatrix) => {
                let others = b.count() / rows;
                self.product(&b.pick((0..b.count()).map(|it| it % others * rows + it / others)), others, a)?
            }
            Op::Core(Core::Transpose) => a.pick((0..a.count()).map(|it| it % columns * rows + it / columns)),
            Op::Core(Core::VectorExtractDynamic) => {
                let chosen = self.chosen(b, rows);
                (1..rows).fold(a.pick([0]), |rest, it| self.select(&chosen.pick([it]), &a.pick([it]), &rest))
            }
            Op::Core(Core::VectorInsertDynamic) => {
                let chosen = self.chosen(c, rows);
                self.select(&chosen, b, a)
            }
            Op::Std(Std::Length) => self.length(a),
            Op::Std(Std::Distance) => {
                let between = self.add(a, &b.negated());
                self.length(&between)
            }
            Op::Std(Std::Normalize) => {
                let square = self.dot(a, a);
                let factor = self.apply(Std::InverseSqrt, &[&square]);
                self.multiply(a, &factor)
            }
            Op::Std(Std::Cross) => {
                let taken = self.multiply(&a.pick([2, 0, 1]), &b.pick([1, 2, 0]));
                let given = self.multiply(&a.pick([1, 2, 0]), &b.pick([2, 0, 1]));
                self.add(&taken.negated(), &given)
            }
            Op::Std(Std::FaceForward) => {
                let cosine = self.dot(c, b);
                let faces = self.less(&cosine, &a.constant(0.0));
                self.select(&faces, a, &a.negated())
            }
            Op::Std(Std::Reflect) => {
                let cosine = self.dot(a, b);
                let factor = self.multiply(&cosine, &a.constant(-2.0));
                self.apply(Std::Fma, &[b, &factor, a])
            }
            Op::Std(Std::Refract) => self.refract(a, b, c),
            Op::Std(Std::Determinant) => self.determinant(a, rows),
            Op::Std(Std::MatrixInverse) => {
                let adjugate = joined((0..a.count()).map(|it| self.cofactor(a, rows, it % rows, it / rows)))?;
                let determinant = self.dot(&a.pick(0..rows), &adjugate.pick((0..rows).map(|row| row * rows)));
                self.divide(&adjugate, &determinant)
            }
            _ => return None,
        })
    }

    fn reduce(&mut self, op: Core, numbers: &Numbers) -> Numbers {
        (1..numbers.count()).fold(numbers.pick([0]), |all, index| self.apply(op, &[&all, &numbers.pick([index])]))
    }

    fn dot(&mut self, first: &Numbers, second: &Numbers) -> Numbers {
        let products = self.multiply(first, second);
        self.reduce(Core::FAdd, &products)
    }

    fn length(&mut self, vector: &Numbers) -> Numbers {
        if vector.count() == 1 {
            return vector.absolute();
        }
        let square = self.dot(vector, vector);
        self.apply(Std::Sqrt, &[&square])
    }

    /// For each component, whether an index picks it.
    fn chosen(&mut self, index: &Numbers, count: usize) -> Numbers {
        let sources = [index.words[0], Word::literal(count as u32), Word::ZERO];
        let index = Numbers::new(Scalar::U32, self.out.compute(Opcode::Index { stride: 1 }, 1, &sources));
        let components = Numbers::new(Scalar::U32, (0..count as u32).map(Word::literal).collect());
        self.apply_as(Core::IEqual, Scalar::Bool, &[&index, &components])
    }

    /// `left` has this many rows. A vector is a column.
    fn product(&mut self, left: &Numbers, rows: usize, right: &Numbers) -> Option<Numbers> {
        let inner = left.count() / rows;
        joined((0..right.count() / inner).filter_map(|column| {
            (0..inner).fold(None, |sum, index| {
                let term =
                    self.multiply(&left.pick(index * rows..(index + 1) * rows), &right.pick([column * inner + index]));
                Some(sum.map_or_else(|| term.clone(), |sum| self.add(&sum, &term)))
            })
        }))
    }

    fn refract(&mut self, incident: &Numbers, normal: &Numbers, ratio: &Numbers) -> Numbers {
        let (one, zero, cosine) = (ratio.constant(1.0), ratio.constant(0.0), self.dot(normal, incident));
        let (sine_squared, ratio_squared) =
            (self.apply(Std::Fma, &[&cosine.negated(), &cosine, &one]), self.multiply(ratio, ratio));
        let square = self.apply(Std::Fma, &[&ratio_squared.negated(), &sine_squared, &one]);
        let root = self.apply(Std::Sqrt, &[&square]);
        let (factor, along) = (self.apply(Std::Fma, &[ratio, &cosine, &root]), self.multiply(incident, ratio));
        let refracted = self.apply(Std::Fma, &[normal, &factor.negated(), &along]);
        let reflects = self.less(&square, &zero);
        self.select(&reflects, &zero, &refracted)
    }

    fn determinant(&mut self, matrix: &Numbers, size: usize) -> Numbers {
        match joined((0..size).filter(|_| size > 1).map(|row| self.cofactor(matrix, size, 0, row))) {
            Some(cofactors) => self.dot(&matrix.pick(0..size), &cofactors),
            None => matrix.clone(),
        }
    }

    fn cofactor(&mut self, matrix: &Numbers, size: usize, column: usize, row: usize) -> Numbers {
        let minor = matrix.pick((0..size * size).filter(|index| index / size != column && index % size != row));
        let determinant = self.determinant(&minor, size - 1);
        if (column + row).is_multiple_of(2) { determinant } else { determinant.negated() }
    }
}
