//! How large a shader may be, after preprocessing.

/// Statements, parentheses and initialisers inside each other. SPIR-V allows control flow 1,023 deep.
pub(crate) const NESTING: u32 = 1000;
/// Operators between an expression's root and its farthest leaf, as in one long sum.
pub(crate) const EXPRESSION_DEPTH: u16 = 20_000;
/// Structs and arrays inside each other. SPIR-V allows 255.
pub(crate) const TYPE_DEPTH: u8 = 64;
/// Members of a struct or block: SPIR-V's limit.
pub(crate) const MEMBERS: usize = 16_383;
/// Parameters of a function, `inout` ones counted twice: SPIR-V's limit.
pub(crate) const PARAMETERS: usize = 255;
/// Labels of a `switch`: SPIR-V's limit.
pub(crate) const CASES: usize = 16_383;
/// Elements that one array constructor or initialiser lists: what fits in a SPIR-V instruction.
pub(crate) const LISTED_ELEMENTS: usize = 65_532;
/// Numbers in one variable or type, so that any size in bytes fits 32 bits.
pub(crate) const COMPONENTS: u32 = 1 << 27;
/// Fields in one struct with those of the structs in it, which bounds the code that copies or compares it.
pub(crate) const FIELDS: u32 = 1 << 16;
/// Ids in a module: SPIR-V's limit.
pub(crate) const IDS: u32 = 0x3F_FFFF;
/// Global variables: what the entry point's one instruction can list.
pub(crate) const GLOBALS: usize = 65_530;
/// Bytes of a SPIR-V module that is read.
pub(crate) const MODULE_BYTES: usize = 32 << 20;
/// Bytes of a name or string in the output.
pub(crate) const STRING: usize = 65_535;

/// Bytes of a guest's uniforms and live numbers: what every device allows in a uniform block.
pub(crate) const PARAMETER_BYTES: u32 = 16 << 10;
/// Samplers of a guest.
pub(crate) const LOOSE_SAMPLERS: usize = 32;

/// How deep the recursive passes may go on the stack that they have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Depth {
    pub nesting: u32,
    pub expression: u16,
}

impl Depth {
    /// Safe on any thread, and enough for nearly every shader.
    pub const SHALLOW: Depth = Depth { nesting: 48, expression: 160 };
    /// For a thread with [`DEEP_STACK`].
    pub const FULL: Depth = Depth { nesting: NESTING, expression: EXPRESSION_DEPTH };
}

/// Bytes of stack that [`Depth::FULL`] needs in a debug build. Pages that stay untouched cost nothing.
pub(crate) const DEEP_STACK: usize = 256 << 20;
