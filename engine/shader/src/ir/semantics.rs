//! Groups of memory semantics.

use spirv::MemorySemantics as Semantics;

pub(crate) const STORAGE: Semantics = Semantics::UNIFORM_MEMORY
    .union(Semantics::WORKGROUP_MEMORY)
    .union(Semantics::IMAGE_MEMORY)
    .union(Semantics::OUTPUT_MEMORY);
/// What only the Vulkan memory model has.
pub(crate) const MODELLED: Semantics =
    Semantics::MAKE_AVAILABLE.union(Semantics::MAKE_VISIBLE).union(Semantics::VOLATILE).union(Semantics::OUTPUT_MEMORY);
