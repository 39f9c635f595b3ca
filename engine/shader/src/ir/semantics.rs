//! Groups of memory semantics.

use spirv::MemorySemantics as Semantics;

pub(crate) const STORAGE: Semantics = Semantics::UNIFORM_MEMORY
    .union(Semantics::WORKGROUP_MEMORY)
    .union(Semantics::IMAGE_MEMORY)
    .union(Semantics::OUTPUT_MEMORY);
/// What only the Vulkan memory model has.
pub(crate) const MODELLED: Semantics =
    Semantics::MAKE_AVAILABLE.union(Semantics::MAKE_VISIBLE).union(Semantics::VOLATILE).union(Semantics::OUTPUT_MEMORY);

/// The rule between the two semantics of a compare-and-swap.
pub(crate) fn check_comparison(success: Semantics, failure: Semantics) -> Result<(), &'static str> {
    let implied = if success.contains(Semantics::ACQUIRE_RELEASE) { Semantics::ACQUIRE } else { success };
    if (success ^ failure).contains(Semantics::VOLATILE) {
        Err("a comparison must be volatile both when it succeeds and when it fails, or in neither case")
    } else if (success | implied).contains(failure) {
        Ok(())
    } else {
        Err("a comparison that fails cannot order more than one that succeeds")
    }
}
