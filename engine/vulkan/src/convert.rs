//! Translates the device's terms into Vulkan's.

use ash::vk;
use vulkiln_device::driver::{DescriptorKind, Subresources, Uses, ViewKind};
use vulkiln_device::*;
use vulkiln_shader::reflect::Scalar;

pub(crate) fn error(result: vk::Result) -> Error {
    match result {
        vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => Error::OutOfDeviceMemory,
        vk::Result::ERROR_OUT_OF_HOST_MEMORY => Error::OutOfHostMemory,
        vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
        vk::Result::ERROR_SURFACE_LOST_KHR => Error::SurfaceLost,
        other => Error::Driver(format!("{other:?}")),
    }
}

pub(crate) trait Check<T> {
    fn check(self) -> Result<T>;
}

impl<T> Check<T> for ash::prelude::VkResult<T> {
    fn check(self) -> Result<T> {
        self.map_err(error)
    }
}

/// Declares a function that maps each variant of one of the device's enums to a constant of Vulkan's.
macro_rules! mappings {
    ($($function:ident($from:ident) -> $to:ident { $($variant:ident $(($inner:tt))? => $constant:ident),* $(,)? })*) => {$(
        pub(crate) fn $function(value: $from) -> vk::$to {
            match value {
                $($from::$variant $(($inner))? => vk::$to::$constant),*
            }
        }
    )*};
}

mappings! {
    compare(Compare) -> CompareOp {
        Never => NEVER, Less => LESS, Equal => EQUAL, LessOrEqual => LESS_OR_EQUAL, Greater => GREATER,
        NotEqual => NOT_EQUAL, GreaterOrEqual => GREATER_OR_EQUAL, Always => ALWAYS,
    }
    topology(Topology) -> PrimitiveTopology {
        Points => POINT_LIST, Lines => LINE_LIST, LineStrip => LINE_STRIP, Triangles => TRIANGLE_LIST,
        TriangleStrip => TRIANGLE_STRIP, TriangleFan => TRIANGLE_FAN, LinesWithAdjacency => LINE_LIST_WITH_ADJACENCY,
        TrianglesWithAdjacency => TRIANGLE_LIST_WITH_ADJACENCY, Patches(_) => PATCH_LIST,
    }
    stencil_operation(StencilOperation) -> StencilOp {
        Keep => KEEP, Zero => ZERO, Replace => REPLACE, IncrementAndClamp => INCREMENT_AND_CLAMP,
        DecrementAndClamp => DECREMENT_AND_CLAMP, Invert => INVERT, IncrementAndWrap => INCREMENT_AND_WRAP,
        DecrementAndWrap => DECREMENT_AND_WRAP,
    }
    blend_factor(BlendFactor) -> BlendFactor {
        Zero => ZERO, One => ONE, Source => SRC_COLOR, OneMinusSource => ONE_MINUS_SRC_COLOR, Destination => DST_COLOR,
        OneMinusDestination => ONE_MINUS_DST_COLOR, SourceAlpha => SRC_ALPHA, OneMinusSourceAlpha => ONE_MINUS_SRC_ALPHA,
        DestinationAlpha => DST_ALPHA, OneMinusDestinationAlpha => ONE_MINUS_DST_ALPHA, Constant => CONSTANT_COLOR,
        OneMinusConstant => ONE_MINUS_CONSTANT_COLOR,
    }
    blend_operation(BlendOperation) -> BlendOp {
        Add => ADD, Subtract => SUBTRACT, ReverseSubtract => REVERSE_SUBTRACT, Min => MIN, Max => MAX,
    }
    descriptor_type(DescriptorKind) -> DescriptorType {
        UniformBuffer => UNIFORM_BUFFER, StorageBuffer => STORAGE_BUFFER, CombinedImageSampler => COMBINED_IMAGE_SAMPLER,
        SampledImage => SAMPLED_IMAGE, StorageImage => STORAGE_IMAGE, Sampler => SAMPLER, InputAttachment => INPUT_ATTACHMENT,
    }
    view_type(ViewKind) -> ImageViewType {
        D2 => TYPE_2D, D2Array => TYPE_2D_ARRAY, Cube => CUBE, CubeArray => CUBE_ARRAY, D3 => TYPE_3D,
    }
    wrap(Wrap) -> SamplerAddressMode {
        Repeat => REPEAT, Mirror => MIRRORED_REPEAT, Clamp => CLAMP_TO_EDGE, Border => CLAMP_TO_BORDER,
    }
    cull(Cull) -> CullModeFlags { None => NONE, Front => FRONT, Back => BACK }
    front_face(FrontFace) -> FrontFace { CounterClockwise => COUNTER_CLOCKWISE, Clockwise => CLOCKWISE }
    filter(Filter) -> Filter { Nearest => NEAREST, Linear => LINEAR }
    mip_filter(Filter) -> SamplerMipmapMode { Nearest => NEAREST, Linear => LINEAR }
    index_type(IndexFormat) -> IndexType { U16 => UINT16, U32 => UINT32 }
}

pub(crate) fn format(format: Format) -> vk::Format {
    vk::Format::from_raw(format.vulkan_number() as i32)
}

pub(crate) fn extent([width, height, depth]: [u32; 3]) -> vk::Extent3D {
    vk::Extent3D { width, height, depth }
}

pub(crate) fn offset([x, y, z]: [u32; 3]) -> vk::Offset3D {
    vk::Offset3D { x: x as i32, y: y as i32, z: z as i32 }
}

pub(crate) fn rectangle([x, y, width, height]: [u32; 4]) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x: x as i32, y: y as i32 }, extent: vk::Extent2D { width, height } }
}

pub(crate) fn subresources(range: Subresources, format: Format, with_stencil: bool) -> vk::ImageSubresourceRange {
    let aspect_mask = match (format.has_depth(), with_stencil && format.has_stencil()) {
        (false, _) => vk::ImageAspectFlags::COLOR,
        (true, false) => vk::ImageAspectFlags::DEPTH,
        (true, true) => vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL,
    };
    vk::ImageSubresourceRange {
        aspect_mask,
        base_mip_level: range.first_mip,
        level_count: range.mips,
        base_array_layer: range.first_layer,
        layer_count: range.layers,
    }
}

pub(crate) fn clear_color(value: [f32; 4], format: Format) -> vk::ClearColorValue {
    match format.scalar() {
        Scalar::U32 => vk::ClearColorValue { uint32: value.map(|channel| channel.round() as u32) },
        Scalar::I32 => vk::ClearColorValue { int32: value.map(|channel| channel.round() as i32) },
        _ => vk::ClearColorValue { float32: value },
    }
}

pub(crate) fn buffer_usage(usage: BufferUsage) -> vk::BufferUsageFlags {
    use vk::BufferUsageFlags as Flags;
    let table = [
        (BufferUsage::VERTEX, Flags::VERTEX_BUFFER),
        (BufferUsage::INDEX, Flags::INDEX_BUFFER),
        (BufferUsage::UNIFORM, Flags::UNIFORM_BUFFER),
        (BufferUsage::STORAGE, Flags::STORAGE_BUFFER),
        (BufferUsage::INDIRECT, Flags::INDIRECT_BUFFER),
        (BufferUsage::FEEDBACK, Flags::TRANSFORM_FEEDBACK_BUFFER_EXT | Flags::TRANSFORM_FEEDBACK_COUNTER_BUFFER_EXT),
    ];
    table
        .iter()
        .filter(|row| usage.contains(row.0))
        .fold(Flags::TRANSFER_SRC | Flags::TRANSFER_DST, |all, row| all | row.1)
}

pub(crate) fn target_usage(format: Format) -> vk::ImageUsageFlags {
    if format.has_depth() {
        vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT
    } else {
        vk::ImageUsageFlags::COLOR_ATTACHMENT
    }
}

pub(crate) fn image_usage(texture: &TextureInfo, features: Features) -> vk::ImageUsageFlags {
    use vk::ImageUsageFlags as Flags;
    let color_target = texture.usage.contains(TextureUsage::TARGET) && !texture.format.has_depth();
    let table = [
        (color_target && features.contains(Features::LOCAL_READ), Flags::INPUT_ATTACHMENT),
        (texture.usage.contains(TextureUsage::SAMPLED), Flags::SAMPLED),
        (texture.usage.contains(TextureUsage::STORAGE), Flags::STORAGE),
        (texture.usage.contains(TextureUsage::TARGET), target_usage(texture.format)),
        (texture.samples == 1, Flags::TRANSFER_SRC | Flags::TRANSFER_DST),
    ];
    table.iter().filter(|row| row.0).fold(Flags::empty(), |all, row| all | row.1)
}

pub(crate) fn layout(uses: Uses, depth: bool) -> vk::ImageLayout {
    use vk::ImageLayout as Layout;
    let read_only = if depth { Layout::DEPTH_STENCIL_READ_ONLY_OPTIMAL } else { Layout::SHADER_READ_ONLY_OPTIMAL };
    let table = [
        (Uses::SAMPLED | Uses::DEPTH_READ, read_only),
        (Uses::LOAD | Uses::STORE, Layout::GENERAL),
        (Uses::LOCAL_READ, Layout::RENDERING_LOCAL_READ_KHR),
        (Uses::COLOR_TARGET, Layout::COLOR_ATTACHMENT_OPTIMAL),
        (Uses::DEPTH_TARGET, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL),
        (Uses::COPY_FROM, Layout::TRANSFER_SRC_OPTIMAL),
        (Uses::COPY_TO, Layout::TRANSFER_DST_OPTIMAL),
        (Uses::PRESENT, Layout::PRESENT_SRC_KHR),
    ];
    table.iter().find(|row| uses.intersects(row.0)).map_or(Layout::UNDEFINED, |row| row.1)
}

/// The stages and accesses of some uses.
pub(crate) fn scope(uses: Uses) -> (vk::PipelineStageFlags2, vk::AccessFlags2) {
    use vk::{AccessFlags2 as Access, PipelineStageFlags2 as Stage};
    let tests = Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS;
    let color = Access::COLOR_ATTACHMENT_READ | Access::COLOR_ATTACHMENT_WRITE;
    let count = Access::TRANSFORM_FEEDBACK_COUNTER_READ_EXT;
    let capture = Access::TRANSFORM_FEEDBACK_WRITE_EXT | Access::TRANSFORM_FEEDBACK_COUNTER_WRITE_EXT | count;
    let depth = Access::DEPTH_STENCIL_ATTACHMENT_READ | Access::DEPTH_STENCIL_ATTACHMENT_WRITE;
    let table = [
        (Uses::VERTEX, Stage::PRE_RASTERIZATION_SHADERS, Access::NONE),
        (Uses::FRAGMENT, Stage::FRAGMENT_SHADER, Access::NONE),
        (Uses::COMPUTE, Stage::COMPUTE_SHADER, Access::NONE),
        (Uses::UNIFORM, Stage::NONE, Access::UNIFORM_READ),
        (Uses::SAMPLED | Uses::LOAD, Stage::NONE, Access::SHADER_READ),
        (Uses::STORE, Stage::NONE, Access::SHADER_READ | Access::SHADER_WRITE),
        (Uses::INDIRECT, Stage::DRAW_INDIRECT, Access::INDIRECT_COMMAND_READ),
        (Uses::CAPTURE, Stage::TRANSFORM_FEEDBACK_EXT | Stage::DRAW_INDIRECT, capture),
        (Uses::CAPTURED_COUNT, Stage::DRAW_INDIRECT, count | Access::INDIRECT_COMMAND_READ),
        (Uses::INDEX, Stage::VERTEX_INPUT, Access::INDEX_READ),
        (Uses::ATTRIBUTE, Stage::VERTEX_INPUT, Access::VERTEX_ATTRIBUTE_READ),
        (Uses::COLOR_TARGET, Stage::COLOR_ATTACHMENT_OUTPUT, color),
        (Uses::LOCAL_READ, Stage::FRAGMENT_SHADER, Access::INPUT_ATTACHMENT_READ),
        // Resolving counts as colour output, for depth too.
        (Uses::DEPTH_TARGET, tests | Stage::COLOR_ATTACHMENT_OUTPUT, depth | color),
        (Uses::DEPTH_READ, tests, Access::DEPTH_STENCIL_ATTACHMENT_READ),
        (Uses::COPY_FROM, Stage::ALL_TRANSFER, Access::TRANSFER_READ),
        (Uses::COPY_TO, Stage::ALL_TRANSFER, Access::TRANSFER_WRITE),
        (Uses::HOST_READ, Stage::HOST, Access::HOST_READ),
        // The change of layout must come before the semaphore's signal.
        (Uses::PRESENT, Stage::ALL_COMMANDS, Access::NONE),
    ];
    let rows = table.iter().filter(|row| uses.intersects(row.0));
    rows.fold((Stage::NONE, Access::NONE), |(stages, accesses), row| (stages | row.1, accesses | row.2))
}
