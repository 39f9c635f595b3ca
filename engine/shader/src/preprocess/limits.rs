//! How much input the preprocessor takes. `docs/compile.md` states the same numbers.

/// All files of a compile together, each counted as often as it is included.
pub(crate) const MOST_SOURCE_BYTES: usize = 32 << 20;
/// After macro expansion.
pub(super) const MOST_TOKENS: usize = 8_000_000;
pub(super) const MOST_INCLUDE_DEPTH: usize = 200;
pub(super) const MOST_INCLUDES: usize = 10_000;
/// Tokens that macros read as arguments or produce. A token made by `#` or `##` counts once for each byte.
pub(super) const MOST_MACRO_TOKENS: usize = 4_000_000;
pub(super) const MOST_PARAMETERS: usize = 256;
/// Macro calls in the arguments of macro calls, and operators or parentheses in `#if`. These two recurse.
pub(super) const MOST_NESTING: usize = 256;
