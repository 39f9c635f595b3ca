//! Sees through the instructions that only move parts around: swizzles of swizzles, members of fresh structs.

use smallvec::SmallVec;
use spirv::Op as Core;

use super::Values;
use super::builder::Builder;
use super::usage::{is_splittable, known_index};
use crate::ir::{Marks, Op, Type, Value};

/// How many instructions a search for a part's origin passes, so that long chains take no quadratic time.
const LOOK_BACK: usize = 16;

/// Where one component of a vector comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Scalar(Value),
    Lane(Value, u32),
}

type Sources = SmallVec<[Source; 4]>;

impl Builder<'_> {
    pub fn simplify_composite(&mut self, op: Core, ty: Type, operands: &[Value]) -> Option<Value> {
        match (op, operands) {
            (Core::CompositeExtract, &[whole, ref path @ ..]) => Some(self.part(whole, path)),
            (Core::CompositeInsert, &[part, whole, ref path @ ..]) => self.replace_part(ty, part, whole, path),
            (Core::VectorExtractDynamic, &[vector, index]) => {
                Some(self.extract(vector, known_index(self.module, self.ty(vector), index)?))
            }
            (Core::VectorInsertDynamic, &[vector, part, index]) => {
                let index = Value::literal(known_index(self.module, ty, index)?);
                Some(self.build(Core::CompositeInsert, ty, &[part, vector, index]))
            }
            (Core::VectorShuffle, &[first, second, ref lanes @ ..]) => {
                let size = self.ty(first).rows();
                let direct =
                    |lane: u32| if lane < size { Source::Lane(first, lane) } else { Source::Lane(second, lane - size) };
                let direct: Sources = lanes.iter().map(|lane| direct(lane.payload())).collect();
                let traced: Sources = direct.iter().map(|&source| self.trace(source)).collect();
                self.gather(ty, &traced).or_else(|| self.gather(ty, &direct))
            }
            (Core::CompositeConstruct, _) if ty.is_vector() => {
                let lanes = |&part: &Value| {
                    let ty = self.ty(part);
                    (0..ty.rows())
                        .map(move |lane| if ty.is_scalar() { Source::Scalar(part) } else { Source::Lane(part, lane) })
                };
                let sources: Sources = operands.iter().flat_map(lanes).collect();
                let sources: Sources = sources.into_iter().map(|source| self.trace(source)).collect();
                self.gather(ty, &sources)
            }
            (Core::CompositeConstruct, _) => self.whole_of(ty, operands),
            _ => None,
        }
    }

    /// The composite that these parts were all taken from, in order.
    fn whole_of(&mut self, ty: Type, parts: &[Value]) -> Option<Value> {
        if parts.iter().all(|&part| self.is_undefined(part)) {
            return Some(self.undefined(ty));
        }
        let (_, prefix) = self.made_by(parts[0], Core::CompositeExtract)?.split_last()?;
        let is_part = |(index, &part): (usize, &Value)| {
            self.made_by(part, Core::CompositeExtract).and_then(<[Value]>::split_last)
                == Some((&Value::literal(index as u32), prefix))
        };
        let whole_type =
            prefix[1..].iter().fold(self.ty(prefix[0]), |ty, index| self.module.types.part(ty, index.payload()));
        let prefix = (whole_type == ty && parts.iter().enumerate().all(is_part)).then(|| Values::from_slice(prefix))?;
        Some(self.part(prefix[0], &prefix[1..]))
    }

    /// The part at the end of a path of literals.
    pub fn part(&mut self, mut whole: Value, path: &[Value]) -> Value {
        let mut path = Values::from_slice(path);
        for _ in 0..LOOK_BACK {
            let Some(index) = path.first().map(|index| index.payload()) else { return whole };
            let found = match (self.definition(whole), whole.constant()) {
                (_, Some(constant)) => {
                    self.module.constants.part(&self.module.types, constant, index).map(|part| (part.into(), 1))
                }
                (Some((made, _)), _) if made.ty.is_vector() && made.op != Op::Core(Core::CompositeExtract) => {
                    match self.step(whole, index) {
                        Some(Source::Scalar(scalar)) => Some((scalar, 1)),
                        Some(Source::Lane(vector, lane)) => {
                            path[0] = Value::literal(lane);
                            Some((vector, 0))
                        }
                        None => None,
                    }
                }
                (Some((made, operands)), _) => match made.op {
                    Op::Core(Core::CompositeConstruct) => Some((operands[index as usize], 1)),
                    Op::Core(Core::CompositeExtract) => {
                        path.insert_from_slice(0, &operands[1..]);
                        Some((operands[0], 0))
                    }
                    Op::Core(Core::CompositeInsert) if path.starts_with(&operands[2..]) => {
                        Some((operands[0], operands.len() - 2))
                    }
                    Op::Core(Core::CompositeInsert) if !operands[2..].starts_with(&path) => Some((operands[1], 0)),
                    Op::Core(Core::CopyLogical) if self.type_at(whole, &path).is_numeric() => Some((operands[0], 0)),
                    _ => None,
                },
                _ => None,
            };
            let Some((inner, consumed)) = found else { break };
            whole = inner;
            path.drain(..consumed);
        }
        if path.is_empty() {
            return whole;
        }
        let ty = self.type_at(whole, &path);
        path.insert(0, whole);
        self.share(Core::CompositeExtract.into(), ty, &path, Marks::empty())
    }

    fn type_at(&self, whole: Value, path: &[Value]) -> Type {
        path.iter().fold(self.ty(whole), |ty, index| self.module.types.part(ty, index.payload()))
    }

    fn replace_part(&mut self, ty: Type, mut part: Value, whole: Value, path: &[Value]) -> Option<Value> {
        let index = path[0].payload();
        if ty.is_vector() {
            let source = |lane| if lane == index { Source::Scalar(part) } else { Source::Lane(whole, lane) };
            let sources: Sources = (0..ty.rows()).map(|lane| self.trace(source(lane))).collect();
            return self.gather(ty, &sources);
        }
        let is_open = whole.constant().is_some() || self.made_by(whole, Core::CompositeConstruct).is_some();
        if !(is_splittable(self.module, ty) || ty.is_matrix() && is_open) {
            return None;
        }
        // Built anew from its parts, so that each later read finds its part in one step.
        let mut parts: Values =
            (0..self.module.types.part_count(ty)?).map(|index| self.extract(whole, index)).collect();
        if path.len() > 1 {
            let mut operands = Values::from_slice(&[part, parts[index as usize]]);
            operands.extend_from_slice(&path[1..]);
            part = self.build(Core::CompositeInsert, self.module.types.part(ty, index), &operands);
        }
        parts[index as usize] = part;
        Some(self.build(Core::CompositeConstruct, ty, &parts))
    }

    /// One instruction back.
    fn step(&self, vector: Value, lane: u32) -> Option<Source> {
        let (made, operands) = self.definition(vector)?;
        match made.op {
            Op::Core(Core::VectorShuffle) => {
                let (lane, size) = (operands[2 + lane as usize].payload(), self.ty(operands[0]).rows());
                Some(if lane < size { Source::Lane(operands[0], lane) } else { Source::Lane(operands[1], lane - size) })
            }
            Op::Core(Core::CompositeInsert) if operands[2].payload() == lane => Some(Source::Scalar(operands[0])),
            Op::Core(Core::CompositeInsert) => Some(Source::Lane(operands[1], lane)),
            Op::Core(Core::CompositeConstruct) => {
                let mut rest = lane;
                operands.iter().find_map(|&part| {
                    let size = self.ty(part).rows();
                    let found = (rest < size).then_some(if size == 1 {
                        Source::Scalar(part)
                    } else {
                        Source::Lane(part, rest)
                    });
                    rest = rest.wrapping_sub(size);
                    found
                })
            }
            _ => None,
        }
    }

    /// The earliest origin of a component.
    fn trace(&mut self, mut source: Source) -> Source {
        for _ in 0..LOOK_BACK {
            let earlier = match source {
                Source::Lane(vector, lane) => match vector.constant() {
                    Some(constant) => self
                        .module
                        .constants
                        .part(&self.module.types, constant, lane)
                        .map(|it| Source::Scalar(it.into())),
                    None => self.step(vector, lane),
                },
                Source::Scalar(scalar) => match self.made_by(scalar, Core::CompositeExtract) {
                    Some(&[vector, lane]) if self.ty(vector).is_vector() => Some(Source::Lane(vector, lane.payload())),
                    _ => None,
                },
            };
            let Some(earlier) = earlier else { break };
            source = earlier;
        }
        source
    }

    /// The vector with these components, if one instruction or none can make it.
    fn gather(&mut self, ty: Type, sources: &[Source]) -> Option<Value> {
        let scalars: Values = sources
            .iter()
            .filter_map(|it| if let Source::Scalar(scalar) = *it { Some(scalar) } else { None })
            .collect();
        let is_constant = |scalar: &Value| self.module.constants.known(*scalar).is_some() || self.is_undefined(*scalar);
        if !scalars.iter().all(is_constant) {
            return self.construct(ty, sources);
        }
        // The constants become one more vector to pick from. What is undefined may as well be zero.
        let constants = (!scalars.is_empty()).then(|| {
            let bits =
                |source: &Source| if let Source::Scalar(scalar) = *source { self.bits(scalar).unwrap_or(0) } else { 0 };
            let bits: SmallVec<[u64; 4]> = sources.iter().map(bits).collect();
            Value::from(self.module.constants.numeric(ty, &bits))
        });
        let (mut vectors, mut lanes) = (SmallVec::<[Value; 2]>::new(), Values::new());
        for (position, &source) in (0..).zip(sources) {
            let (vector, lane) =
                if let Source::Lane(vector, lane) = source { (vector, lane) } else { (constants?, position) };
            if !vectors.contains(&vector) {
                vectors.push(vector);
            }
            lanes.push(Value::literal(if vector == vectors[0] { lane } else { self.ty(vectors[0]).rows() + lane }));
        }
        match vectors[..] {
            [only] if self.ty(only) == ty && lanes.iter().map(|lane| lane.payload()).eq(0..ty.rows()) => {
                return Some(only);
            }
            [only] => lanes.insert_from_slice(0, &[only, only]),
            [first, second] => lanes.insert_from_slice(0, &[first, second]),
            _ => return self.construct(ty, sources),
        }
        Some(self.share(Core::VectorShuffle.into(), ty, &lanes, Marks::empty()))
    }

    /// The vector, if its components are scalars and whole vectors.
    fn construct(&mut self, ty: Type, mut sources: &[Source]) -> Option<Value> {
        let mut parts = Values::new();
        while let Some(&source) = sources.first() {
            let (Source::Scalar(part) | Source::Lane(part, _)) = source;
            let size = self.ty(part).rows();
            let (taken, rest) = sources.split_at_checked(size as usize)?;
            if size > 1 && !taken.iter().copied().eq((0..size).map(|lane| Source::Lane(part, lane))) {
                return None;
            }
            parts.push(part);
            sources = rest;
        }
        Some(self.share(Core::CompositeConstruct.into(), ty, &parts, Marks::empty()))
    }
}
