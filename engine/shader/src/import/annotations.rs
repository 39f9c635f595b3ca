//! Names and decorations.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirv::{BuiltIn, Decoration, Op as Core};

use super::words::{Binary, Word, text};
use super::{Outcome, Refusal};
use crate::emit::{INTERFACE_FLAGS, MEMORY_FLAGS, NUMBERS};
use crate::ir::{Decorations, Flags, Marks};
use crate::names::{Names, Symbol};
use crate::reflect::Precision;

/// An id, or a member of it.
pub(super) type Target = (Word, Option<u32>);

#[derive(Clone, Copy)]
struct Annotation {
    decoration: Decoration,
    operand: u32,
    offset: usize,
}

#[derive(Default)]
pub(super) struct Annotations {
    names: FxHashMap<Target, Symbol>,
    decorations: FxHashMap<Target, SmallVec<[Annotation; 2]>>,
}

impl Annotations {
    pub fn new(binary: &Binary<'_>, names: &mut Names) -> Self {
        let mut all = Self::default();
        all.names.reserve(binary.declarations().len() / 2);
        all.decorations.reserve(binary.declarations().len() / 4);
        for raw in binary.declarations() {
            let (target, rest) = match (raw.op, raw.operands) {
                (Core::Name | Core::Decorate, [id, rest @ ..]) => ((*id, None), rest),
                (Core::MemberName | Core::MemberDecorate, [id, member, rest @ ..]) => ((*id, Some(*member)), rest),
                (Core::GroupDecorate | Core::GroupMemberDecorate, [group, targets @ ..]) => {
                    // Each kind once, so that groups of groups cannot multiply.
                    let mut own = all.decorations.get(&(*group, None)).cloned().unwrap_or_default();
                    own.sort_by_key(|it| it.decoration as u32);
                    own.dedup_by_key(|it| it.decoration);
                    for target in targets.chunks(if raw.op == Core::GroupDecorate { 1 } else { 2 }) {
                        all.decorations.entry((target[0], target.get(1).copied())).or_default().extend_from_slice(&own);
                    }
                    continue;
                }
                _ => continue,
            };
            if matches!(raw.op, Core::Name | Core::MemberName) {
                // glslang spells out a function's parameters. Slang names some things twice, and the first fits.
                all.names
                    .entry(target)
                    .or_insert_with(|| names.intern(text(rest).0.split('(').next().unwrap_or_default()));
            } else if let Some(decoration) = Decoration::from_u32(rest[0]) {
                let annotation =
                    Annotation { decoration, operand: rest.get(1).copied().unwrap_or(0), offset: raw.offset };
                all.decorations.entry(target).or_default().push(annotation);
            }
        }
        all
    }

    pub fn name(&self, target: Target) -> Symbol {
        self.names.get(&target).copied().unwrap_or(Symbol::EMPTY)
    }

    fn of(&self, target: Target) -> &[Annotation] {
        self.decorations.get(&target).map_or(&[], SmallVec::as_slice)
    }

    /// The operand of a decoration, or 0 if it has none.
    pub fn get(&self, target: Target, decoration: Decoration) -> Option<u32> {
        self.of(target).iter().find(|it| it.decoration == decoration).map(|it| it.operand)
    }

    pub fn marks(&self, id: Word) -> Marks {
        let mark = |it: &Annotation| match it.decoration {
            Decoration::RelaxedPrecision => Marks::RELAXED,
            Decoration::NoContraction => Marks::PRECISE,
            Decoration::NonUniform => Marks::NONUNIFORM,
            _ => Marks::empty(),
        };
        self.of((id, None)).iter().map(mark).collect()
    }

    /// Those of a variable or a member. `Offset` is taken as transform feedback's.
    pub fn decorations(&self, target: Target) -> Outcome<Decorations> {
        use Decoration::*;
        let mut all = Decorations::NONE;
        for &Annotation { decoration, operand, offset } in self.of(target) {
            let refusal = |cause| Err(Refusal::Because(cause, Some(offset)));
            match decoration {
                _ if let Some((flag, _)) =
                    INTERFACE_FLAGS.iter().chain(&MEMORY_FLAGS).find(|row| row.1 == decoration) =>
                {
                    all.flags |= *flag
                }
                _ if operand > i32::MAX as u32 => return refusal(format!("the {decoration:?} is too large")),
                Component | XfbBuffer | Stream if operand > 3 => {
                    return refusal(format!("a {decoration:?} is at most 3"));
                }
                _ if let Some((number, _)) = NUMBERS.iter().find(|row| row.1 == decoration) => {
                    all.set(*number, operand)
                }
                RelaxedPrecision => all.precision = Some(Precision::Medium),
                RowMajor => all.flags |= Flags::ROW_MAJOR,
                Decoration::BuiltIn => all.builtin = self::BuiltIn::from_u32(operand),
                // Hints, and what is read elsewhere.
                ColMajor | MatrixStride | Aliased | AliasedPointer | RestrictPointer | NonUniform | Uniform
                | Alignment | NoContraction | UserSemantic | UserTypeGOOGLE => {}
                _ => return refusal(format!("the decoration {decoration:?} is not supported")),
            }
        }
        Ok(all)
    }
}
