//! What qualifiers leave on variables and members.

use spirv::{BuiltIn, Scope};

use crate::reflect::Precision;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Decorations {
    pub flags: Flags,
    pub precision: Option<Precision>,
    pub builtin: Option<BuiltIn>,
    numbers: [u32; Number::COUNT],
}

/// The layout qualifiers that take a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Number {
    Location,
    Component,
    Index,
    Set,
    Binding,
    Offset,
    Align,
    InputAttachmentIndex,
    ConstantId,
    XfbBuffer,
    XfbStride,
    XfbOffset,
    Stream,
    ReferenceAlign,
}

impl Number {
    const COUNT: usize = Number::ReferenceAlign as usize + 1;
}

bitflags::bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Flags: u32 {
        const CONST = 1;
        const FLAT = 1 << 1;
        const NOPERSPECTIVE = 1 << 2;
        const SMOOTH = 1 << 3;
        const CENTROID = 1 << 4;
        const SAMPLE = 1 << 5;
        const PATCH = 1 << 6;
        const PER_PRIMITIVE = 1 << 7;
        const PER_VERTEX = 1 << 8;
        const INVARIANT = 1 << 9;
        const PRECISE = 1 << 10;
        const NONUNIFORM = 1 << 11;
        const READONLY = 1 << 12;
        const WRITEONLY = 1 << 13;
        const RESTRICT = 1 << 14;
        const VOLATILE = 1 << 15;
        const COHERENT = 1 << 16;
        const DEVICE_COHERENT = 1 << 17;
        const QUEUE_FAMILY_COHERENT = 1 << 18;
        const WORKGROUP_COHERENT = 1 << 19;
        const SUBGROUP_COHERENT = 1 << 20;
        const SHADER_CALL_COHERENT = 1 << 21;
        const NONPRIVATE = 1 << 22;
        const ROW_MAJOR = 1 << 23;
        const COLUMN_MAJOR = 1 << 24;
        const PUSH_CONSTANT = 1 << 25;
        const SHADER_RECORD = 1 << 26;
        const BUFFER_REFERENCE = 1 << 27;
        /// A resource that the compiler adds for a setting.
        const ADDED = 1 << 28;
        /// A resource that holds a guest's loose uniforms.
        const PARAMETER = 1 << 29;
    }
}

impl Flags {
    pub const INTERPOLATION: Flags =
        Flags::FLAT.union(Flags::NOPERSPECTIVE).union(Flags::SMOOTH).union(Flags::PER_VERTEX);
    pub const AUXILIARY: Flags = Flags::CENTROID.union(Flags::SAMPLE).union(Flags::PATCH);
    /// All that only stage inputs and outputs can have.
    pub const INTERFACE: Flags =
        Flags::INTERPOLATION.union(Flags::AUXILIARY).union(Flags::PER_PRIMITIVE).union(Flags::INVARIANT);
    pub const ANY_COHERENT: Flags = Flags::from_bits_retain(0b11_1111 << 16);
    pub const MEMORY: Flags = Flags::from_bits_retain(0b111_1111_1111 << 12);
    /// The resources whose bindings are the caller's choice, and that are left out when unused.
    pub const UNDECLARED: Flags = Flags::ADDED.union(Flags::PARAMETER);
    pub const MAJORNESS: Flags = Flags::ROW_MAJOR.union(Flags::COLUMN_MAJOR);

    /// How far writes must be seen under the Vulkan memory model.
    pub fn coherence(self) -> Option<Scope> {
        [
            (Flags::COHERENT | Flags::VOLATILE | Flags::QUEUE_FAMILY_COHERENT, Scope::QueueFamily),
            (Flags::DEVICE_COHERENT, Scope::Device),
            (Flags::WORKGROUP_COHERENT, Scope::Workgroup),
            (Flags::SUBGROUP_COHERENT, Scope::Subgroup),
            (Flags::SHADER_CALL_COHERENT, Scope::ShaderCallKHR),
        ]
        .into_iter()
        .find_map(|(flags, scope)| self.intersects(flags).then_some(scope))
    }
}

const ABSENT: u32 = u32::MAX;

impl Decorations {
    pub const NONE: Decorations =
        Decorations { flags: Flags::empty(), precision: None, builtin: None, numbers: [ABSENT; Number::COUNT] };

    pub fn get(&self, number: Number) -> Option<u32> {
        Some(self.numbers[number as usize]).filter(|&value| value != ABSENT)
    }

    pub fn has(&self, number: Number) -> bool {
        self.get(number).is_some()
    }

    pub fn has_numbers(&self) -> bool {
        self.numbers != Self::NONE.numbers
    }

    pub fn set(&mut self, number: Number, value: impl Into<Option<u32>>) {
        self.numbers[number as usize] = value.into().unwrap_or(ABSENT);
    }

    pub fn take(&mut self, number: Number) -> Option<u32> {
        let value = self.get(number);
        self.set(number, None);
        value
    }

    pub fn keep_only(&mut self, kept: &[Number]) {
        let all = std::mem::replace(&mut self.numbers, Self::NONE.numbers);
        kept.iter().for_each(|&number| self.numbers[number as usize] = all[number as usize]);
    }

    pub fn is_relaxed(&self) -> bool {
        matches!(self.precision, Some(Precision::Low | Precision::Medium))
    }
}
