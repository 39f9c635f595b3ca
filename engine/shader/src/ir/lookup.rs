//! What the opcode of an instruction that reads or writes texels says.

use spirv::Op as Core;

#[derive(Clone, Copy)]
pub(crate) struct Lookup {
    pub access: Access,
    pub compares: bool,
    pub projects: bool,
    pub is_sparse: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    /// A sample whose level follows from derivatives.
    Implicit,
    Explicit,
    Fetch,
    Gather,
    Read,
    Write,
}

pub(crate) fn lookup(op: Core) -> Option<Lookup> {
    let is_sparse = op as u32 >= Core::ImageSparseSampleImplicitLod as u32;
    // Each family has the same order: bit 0 is set for an explicit level, bit 1 to compare, and bit 2 to project.
    let first = if is_sparse { Core::ImageSparseSampleImplicitLod } else { Core::ImageSampleImplicitLod };
    let (access, compares, projects) = match (op, (op as u32).checked_sub(first as u32)?) {
        (_, index @ 0..8) => {
            (if index & 1 == 0 { Access::Implicit } else { Access::Explicit }, index & 2 != 0, index & 4 != 0)
        }
        (Core::ImageFetch | Core::ImageSparseFetch, _) => (Access::Fetch, false, false),
        (Core::ImageGather | Core::ImageSparseGather, _) => (Access::Gather, false, false),
        (Core::ImageDrefGather | Core::ImageSparseDrefGather, _) => (Access::Gather, true, false),
        (Core::ImageRead | Core::ImageSparseRead, _) => (Access::Read, false, false),
        (Core::ImageWrite, _) => (Access::Write, false, false),
        _ => return None,
    };
    Some(Lookup { access, compares, projects, is_sparse })
}
