//! A frame's work as plain data.

use std::ops::Range;

use vulkiln_shader::settings::FEEDBACK_BUFFERS;

use super::{RawBuffer, RawPipeline, RawSet, RawTexture, RawView, Subresources};
use crate::{Cull, Filter, Format, FrontFace, IndexFormat, Load};

/// Commands, and the tables that keep the rare large ones out of the stream.
#[derive(Clone, Debug, Default)]
pub struct CommandList {
    pub commands: Vec<Command>,
    pub barriers: Vec<Barrier>,
    pub texture_barriers: Vec<TextureBarrier>,
    pub renderings: Vec<Rendering>,
    pub regions: Vec<Region>,
    pub captures: Vec<Capture>,
    /// Push constants, and labels with a final zero byte.
    pub bytes: Vec<u8>,
    /// How many timestamps the commands write.
    pub timestamps: u32,
}

impl CommandList {
    pub(crate) fn clear(&mut self) {
        self.commands.clear();
        self.barriers.clear();
        self.texture_barriers.clear();
        self.renderings.clear();
        self.regions.clear();
        self.captures.clear();
        self.bytes.clear();
        self.timestamps = 0;
    }
}

/// One command. A `u32` without a name, or named `region`, is an index into a table of the [`CommandList`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Command {
    /// Holds the place of a barrier that was not needed.
    Nothing,
    Barrier(u32),
    /// Opens a named group; the name starts at this index of `bytes`.
    BeginLabel(u32),
    EndLabel,
    Timestamp {
        index: u32,
    },

    BeginRendering(u32),
    EndRendering,
    /// Lets later draws of the pass read what earlier ones wrote to the same pixel.
    LocalReadBarrier,
    BindPipeline {
        pipeline: RawPipeline,
        compute: bool,
    },
    /// For the pipeline bound last.
    BindSet {
        index: u32,
        set: RawSet,
    },
    PushConstants {
        start: u32,
        size: u32,
    },
    BindVertexBuffer {
        slot: u32,
        buffer: RawBuffer,
        offset: u64,
    },
    BindIndexBuffer {
        format: IndexFormat,
        buffer: RawBuffer,
        offset: u64,
    },
    Viewport([f32; 4]),
    Scissor([u32; 4]),
    Cull(Cull),
    FrontFace(FrontFace),
    /// Follows the binding of a pipeline that rasterises nothing.
    DiscardPrimitives,
    BlendConstant([f32; 4]),
    StencilReference {
        value: u32,
    },
    Draw {
        vertices: u32,
        instances: u32,
        first_vertex: u32,
        first_instance: u32,
    },
    DrawIndexed {
        indices: u32,
        instances: u32,
        first_index: u32,
        base_vertex: i32,
        first_instance: u32,
    },
    DrawIndirect {
        indexed: bool,
        count: u32,
        buffer: RawBuffer,
        offset: u64,
    },
    BeginCapture(u32),
    EndCapture(u32),
    /// Draws as many vertices as the bytes in `counter` make.
    DrawCaptured {
        counter: RawBuffer,
        stride: u32,
        instances: u32,
        first_instance: u32,
    },
    Dispatch([u32; 3]),
    DispatchIndirect {
        buffer: RawBuffer,
        offset: u64,
    },

    ClearBuffer(RawBuffer),
    CopyBuffer {
        from: RawBuffer,
        from_offset: u64,
        to: RawBuffer,
        to_offset: u64,
        size: u32,
    },
    CopyBufferToTexture {
        buffer: RawBuffer,
        offset: u64,
        region: u32,
    },
    CopyTextureToBuffer {
        buffer: RawBuffer,
        offset: u64,
        region: u32,
    },
    /// From `region` to the region after it.
    CopyTexture {
        region: u32,
    },
    /// From `region` to the region after it.
    Blit {
        region: u32,
        filter: Filter,
    },
    /// Clears the whole mip that the region lies in. Depth is the first value.
    ClearTexture {
        region: u32,
        value: [f32; 4],
    },
}

bitflags::bitflags! {
    /// Ways of using a resource. Each implies pipeline stages, an access and, for a texture, a layout.
    /// None at all means that the contents are undefined. `VERTEX` covers all stages before rasterisation.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub struct Uses: u32 {
        const UNIFORM_VERTEX = 1;
        const UNIFORM_FRAGMENT = 1 << 1;
        const UNIFORM_COMPUTE = 1 << 2;
        const SAMPLED_VERTEX = 1 << 3;
        const SAMPLED_FRAGMENT = 1 << 4;
        const SAMPLED_COMPUTE = 1 << 5;
        const LOAD_VERTEX = 1 << 6;
        const LOAD_FRAGMENT = 1 << 7;
        const LOAD_COMPUTE = 1 << 8;
        const STORE_VERTEX = 1 << 9;
        const STORE_FRAGMENT = 1 << 10;
        const STORE_COMPUTE = 1 << 11;
        const INDIRECT = 1 << 12;
        const INDEX = 1 << 13;
        const ATTRIBUTE = 1 << 14;
        const COLOR_TARGET = 1 << 15;
        const DEPTH_TARGET = 1 << 16;
        const DEPTH_READ = 1 << 17;
        const COPY_FROM = 1 << 18;
        const COPY_TO = 1 << 19;
        const HOST_READ = 1 << 20;
        const PRESENT = 1 << 21;
        /// Goes with `COLOR_TARGET`, for a target that fragment shaders read in place.
        const LOCAL_READ = 1 << 22;
        /// For the vertices and for their counter.
        const CAPTURE = 1 << 23;
        const CAPTURED_COUNT = 1 << 24;
    }
}

impl Uses {
    pub const VERTEX: Uses =
        Uses::UNIFORM_VERTEX.union(Uses::SAMPLED_VERTEX).union(Uses::LOAD_VERTEX).union(Uses::STORE_VERTEX);
    pub const FRAGMENT: Uses = Uses::from_bits_retain(Uses::VERTEX.bits() << 1);
    pub const COMPUTE: Uses = Uses::from_bits_retain(Uses::VERTEX.bits() << 2);
    pub const UNIFORM: Uses = Uses::UNIFORM_VERTEX.union(Uses::UNIFORM_FRAGMENT).union(Uses::UNIFORM_COMPUTE);
    pub const SAMPLED: Uses = Uses::SAMPLED_VERTEX.union(Uses::SAMPLED_FRAGMENT).union(Uses::SAMPLED_COMPUTE);
    pub const LOAD: Uses = Uses::LOAD_VERTEX.union(Uses::LOAD_FRAGMENT).union(Uses::LOAD_COMPUTE);
    pub const STORE: Uses = Uses::STORE_VERTEX.union(Uses::STORE_FRAGMENT).union(Uses::STORE_COMPUTE);
    pub const WRITE: Uses =
        Uses::STORE.union(Uses::COLOR_TARGET).union(Uses::DEPTH_TARGET).union(Uses::COPY_TO).union(Uses::CAPTURE);

    /// Whether a texture can be used in all these ways in one layout.
    pub(crate) fn share_layout(self) -> bool {
        self.bits().is_power_of_two()
            || (Uses::SAMPLED | Uses::DEPTH_READ).contains(self)
            || (Uses::LOAD | Uses::STORE).contains(self)
            || self == Uses::COLOR_TARGET | Uses::LOCAL_READ
    }
}

/// One dependency: on all buffers at once, if `before` is not empty, and on some textures.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Barrier {
    pub before: Uses,
    pub after: Uses,
    pub textures: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureBarrier {
    pub texture: RawTexture,
    pub format: Format,
    pub range: Subresources,
    pub before: Uses,
    pub after: Uses,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rendering {
    pub size: [u32; 2],
    pub layers: u32,
    pub colors: [Option<Attachment>; crate::pass::MAX_COLORS],
    pub depth: Option<Attachment>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attachment {
    pub view: RawView,
    pub format: Format,
    /// A depth target clears depth to the first value, and stencil to the second.
    pub load: Load<[f32; 4]>,
    pub store: bool,
    pub read_only: bool,
    pub local_read: bool,
    pub resolve: Option<RawView>,
}

/// The buffers of transform feedback, by their numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capture {
    pub targets: [Option<CaptureTarget>; FEEDBACK_BUFFERS],
    /// Whether it starts where the counters say, and not at 0.
    pub resumes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CaptureTarget {
    pub vertices: RawBuffer,
    pub size: u64,
    pub counter: RawBuffer,
}

/// A box in one mip, across some layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub texture: RawTexture,
    pub format: Format,
    pub range: Subresources,
    pub origin: [u32; 3],
    pub size: [u32; 3],
}
