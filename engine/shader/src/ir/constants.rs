//! Interned constants, specialization constants among them.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::{Type, Types, Value};
use crate::arena::{Arena, List, id};
use crate::reflect::Scalar;

id!(
    /// Equal constants have equal ids, except that a `Null` aggregate differs from one that lists its zeros.
    Constant
);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ConstantKind {
    /// Its bits, extended with zeros.
    Scalar(u64),
    Composite(List),
    /// An array or struct of zeros.
    Null,
    Undefined,
    Specialization {
        id: u32,
        bits: u64,
    },
    /// An operation on specialization constants, and its result when none is replaced.
    Operation {
        op: spirv::Op,
        operands: List,
        default: Constant,
    },
}

#[derive(Clone, Copy)]
struct Entry {
    ty: Type,
    kind: ConstantKind,
    /// Neither undefined nor specialized, in any part.
    known: bool,
    hash: u64,
}

#[derive(Default)]
pub(crate) struct Constants {
    entries: Arena<Constant, Entry>,
    operands: Vec<Value>,
    table: HashTable<Constant>,
}

impl Constants {
    pub fn clear(&mut self) {
        self.entries.clear();
        self.operands.clear();
        self.table.clear();
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub fn ty(&self, constant: Constant) -> Type {
        self.entries[constant].ty
    }

    pub fn kind(&self, constant: Constant) -> ConstantKind {
        self.entries[constant].kind
    }

    /// Whether the compiler knows its whole value.
    pub fn is_known(&self, constant: Constant) -> bool {
        self.entries[constant].known
    }

    /// The constant that an operand is, if the compiler knows its whole value.
    pub fn known(&self, value: Value) -> Option<Constant> {
        value.constant().filter(|&constant| self.is_known(constant))
    }

    pub fn operands(&self, list: List) -> &[Value] {
        &self.operands[list.range()]
    }

    /// `kind` must have no operands.
    pub fn leaf(&mut self, ty: Type, kind: ConstantKind) -> Constant {
        let hash = FxBuildHasher.hash_one((ty, kind));
        let same = |&other: &Constant| self.entries[other].ty == ty && self.entries[other].kind == kind;
        if let Some(&found) = self.table.find(hash, same) {
            return found;
        }
        self.insert(Entry { ty, kind, known: matches!(kind, ConstantKind::Scalar(_) | ConstantKind::Null), hash })
    }

    fn insert(&mut self, entry: Entry) -> Constant {
        let constant = self.entries.push(entry);
        self.table.insert_unique(entry.hash, constant, |&other| self.entries[other].hash);
        constant
    }

    fn find_compound(&self, ty: Type, op: Option<spirv::Op>, operands: &[Value]) -> Result<Constant, u64> {
        let hash = FxBuildHasher.hash_one((ty, op, operands));
        let same = |&other: &Constant| {
            let (other_op, list) = match self.kind(other) {
                ConstantKind::Composite(list) => (None, list),
                ConstantKind::Operation { op, operands, .. } => (Some(op), operands),
                _ => return false,
            };
            self.ty(other) == ty && other_op == op && self.operands(list) == operands
        };
        self.table.find(hash, same).copied().ok_or(hash)
    }

    /// `parts` are constants, one for each component, column, element or member.
    pub fn composite(&mut self, ty: Type, parts: &[Value]) -> Constant {
        self.find_compound(ty, None, parts).unwrap_or_else(|hash| {
            let known = parts.iter().all(|part| part.constant().is_some_and(|part| self.is_known(part)));
            let kind = ConstantKind::Composite(List::push(&mut self.operands, parts));
            self.insert(Entry { ty, kind, known, hash })
        })
    }

    pub fn operation(&mut self, op: spirv::Op, operands: &[Value], default: Constant) -> Constant {
        let ty = self.ty(default);
        self.find_compound(ty, Some(op), operands).unwrap_or_else(|hash| {
            let kind = ConstantKind::Operation { op, operands: List::push(&mut self.operands, operands), default };
            self.insert(Entry { ty, kind, known: false, hash })
        })
    }

    pub fn scalar(&mut self, scalar: Scalar, bits: u64) -> Constant {
        self.leaf(Type::of(scalar), ConstantKind::Scalar(bits))
    }

    pub fn uint(&mut self, value: u32) -> Constant {
        self.scalar(Scalar::U32, value.into())
    }

    pub fn int(&mut self, value: i32) -> Constant {
        self.scalar(Scalar::I32, (value as u32).into())
    }

    pub fn bool(&mut self, value: bool) -> Constant {
        self.scalar(Scalar::Bool, value.into())
    }

    pub fn undefined(&mut self, ty: Type) -> Constant {
        self.leaf(ty, ConstantKind::Undefined)
    }

    pub fn zero(&mut self, ty: Type) -> Constant {
        if ty.is_numeric() { self.numeric(ty, &[0; 16]) } else { self.leaf(ty, ConstantKind::Null) }
    }

    /// A scalar, vector or matrix from the bits of its components, column by column.
    pub fn numeric(&mut self, ty: Type, bits: &[u64]) -> Constant {
        if ty.is_scalar() {
            return self.leaf(ty, ConstantKind::Scalar(bits[0]));
        }
        let (count, step) = if ty.is_matrix() { (ty.columns(), ty.rows()) } else { (ty.rows(), 1) };
        let mut parts = [Value::NONE; 4];
        for (index, part) in parts[..count as usize].iter_mut().enumerate() {
            *part = self.numeric(ty.with_size(step), &bits[index * step as usize..]).into();
        }
        self.composite(ty, &parts[..count as usize])
    }

    /// The bits of a scalar whose value is known.
    pub fn bits(&self, constant: Constant) -> Option<u64> {
        if let ConstantKind::Scalar(bits) = self.kind(constant) { Some(bits) } else { None }
    }

    /// Writes the components of a known scalar, vector or matrix, and returns how many there are.
    pub fn components(&self, constant: Constant, bits: &mut [u64]) -> usize {
        match self.kind(constant) {
            ConstantKind::Composite(list) => (self.operands(list).iter().filter_map(|part| part.constant()))
                .fold(0, |count, part| count + self.components(part, &mut bits[count..])),
            _ => {
                bits[0] = self.bits(constant).unwrap_or(0);
                1
            }
        }
    }

    /// One part of a composite, unless only the pipeline can tell.
    pub fn part(&mut self, types: &Types, constant: Constant, index: u32) -> Option<Constant> {
        match self.kind(constant) {
            ConstantKind::Composite(list) => self.operands(list).get(index as usize)?.constant(),
            ConstantKind::Null => Some(self.zero(types.part(self.ty(constant), index))),
            ConstantKind::Undefined => Some(self.undefined(types.part(self.ty(constant), index))),
            _ => None,
        }
    }

    /// The value when no specialization constant is replaced.
    pub fn default_of(&mut self, constant: Constant) -> Constant {
        let Entry { ty, kind, known, .. } = self.entries[constant];
        match kind {
            ConstantKind::Specialization { bits, .. } => self.leaf(ty, ConstantKind::Scalar(bits)),
            ConstantKind::Operation { default, .. } => default,
            ConstantKind::Composite(list) if !known && ty.is_numeric() => {
                let mut parts = [Value::NONE; 4];
                for (part, index) in parts.iter_mut().zip(list.range()) {
                    *part = self.operands[index].constant().map_or(Value::NONE, |part| self.default_of(part).into());
                }
                self.composite(ty, &parts[..list.length as usize])
            }
            _ => constant,
        }
    }
}
