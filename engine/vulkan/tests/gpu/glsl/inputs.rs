//! The buffers and textures that cases read, as `tests/glsl/case.glsl` describes them.

use ash::vk::{self, DescriptorType as Type};
use vulkiln_device::Format;
use vulkiln_shader::reflect::{Dimension, Image, Reflection, Resource, ResourceKind, Scalar};

use crate::plain::{Binding, Bound, Memory, Vulkan};

pub struct Inputs {
    pub shown: Memory,
    pub floats: Memory,
    bytes: Memory,
    pub scratch: Memory,
}

impl Inputs {
    pub fn new(vulkan: &Vulkan) -> Self {
        Self {
            shown: vulkan.buffer(&[0u32; 4096]),
            floats: vulkan.buffer(&(0..256u16).map(f32::from).collect::<Vec<_>>()),
            bytes: vulkan.buffer(&(0..=255u8).collect::<Vec<_>>()),
            scratch: vulkan.buffer(&[0f32; 256]),
        }
    }

    pub fn bind(&self, vulkan: &Vulkan, reflection: &Reflection) -> Bound {
        let binding = |resource: &Resource| {
            let elements = (0..resource.count.unwrap_or(4)).map(|element| self.provide(vulkan, resource, element));
            let (kinds, elements): (Vec<_>, Vec<_>) = elements.unzip();
            (resource.binding, kinds[0], elements)
        };
        vulkan.bind(&reflection.resources.iter().map(binding).collect::<Vec<_>>())
    }

    fn provide(&self, vulkan: &Vulkan, resource: &Resource, element: u32) -> (Type, Binding) {
        let buffer = || {
            Binding::Buffer(
                [self.shown, self.bytes, self.scratch].get(resource.binding as usize).unwrap_or(&self.floats).buffer,
            )
        };
        let sampler = |shadow| sampler(vulkan, resource.name.contains("linear"), shadow);
        let texture = |image, usage, sampler| Binding::Image(texture(vulkan, image, usage, element), sampler);
        let (sampled, none) = (vk::ImageUsageFlags::SAMPLED, vk::Sampler::null());
        match &resource.kind {
            ResourceKind::UniformBuffer(_) => (Type::UNIFORM_BUFFER, buffer()),
            ResourceKind::StorageBuffer(..) => (Type::STORAGE_BUFFER, buffer()),
            ResourceKind::StorageImage(image, _) if image.dimension == Dimension::Buffer => {
                (Type::STORAGE_TEXEL_BUFFER, texel_buffer(vulkan, image))
            }
            ResourceKind::CombinedImageSampler(image) | ResourceKind::SampledImage(image)
                if image.dimension == Dimension::Buffer =>
            {
                (Type::UNIFORM_TEXEL_BUFFER, texel_buffer(vulkan, image))
            }
            ResourceKind::CombinedImageSampler(image) => {
                (Type::COMBINED_IMAGE_SAMPLER, texture(image, sampled, sampler(image.shadow)))
            }
            ResourceKind::SampledImage(image) => (Type::SAMPLED_IMAGE, texture(image, sampled, none)),
            ResourceKind::StorageImage(image, _) => {
                (Type::STORAGE_IMAGE, texture(image, vk::ImageUsageFlags::STORAGE, none))
            }
            kind => (
                Type::SAMPLER,
                Binding::Image(vk::ImageView::null(), sampler(*kind == ResourceKind::ComparisonSampler)),
            ),
        }
    }
}

fn sampler(vulkan: &Vulkan, linear: bool, shadow: bool) -> vk::Sampler {
    let filter = if linear { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
    let info = vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter).max_lod(vk::LOD_CLAMP_NONE);
    unsafe { vulkan.device.create_sampler(&info.compare_enable(shadow).compare_op(vk::CompareOp::LESS), None) }.unwrap()
}

pub fn format(image: &Image) -> Format {
    image.format.and_then(Format::from_qualifier).unwrap_or(match image.texel {
        _ if image.shadow => Format::Depth32Float,
        Scalar::I32 => Format::Rgba32Sint,
        Scalar::U32 => Format::Rgba32Uint,
        _ => Format::Rgba32Float,
    })
}

fn vulkan_format(image: &Image) -> vk::Format {
    vk::Format::from_raw(format(image).vulkan_number() as i32)
}

pub fn texels(image: &Image, mip: u32, [width, height, depth]: [u32; 3], element: u32) -> Vec<u32> {
    let places = (0..depth).flat_map(|z| (0..height).flat_map(move |y| (0..width).map(move |x| (x, y, z))));
    let texel = |(x, y, z): (u32, u32, u32)| {
        let encode = |value: u32| match image.texel {
            _ if image.shadow => ((x + 4 * y) as f32 / 16.0).to_bits(),
            Scalar::F32 => (value as f32).to_bits(),
            _ => value,
        };
        [x + 10 * y + 100 * z + 1000 * mip, x, y, element]
            .map(encode)
            .into_iter()
            .take(format(image).block_bytes() as usize / 4)
    };
    places.flat_map(texel).collect()
}

fn texel_buffer(vulkan: &Vulkan, image: &Image) -> Binding {
    let buffer = vulkan.buffer(&texels(image, 0, [4, 1, 1], 0)).buffer;
    let info = vk::BufferViewCreateInfo::default().buffer(buffer).format(vulkan_format(image)).range(vk::WHOLE_SIZE);
    Binding::Texels(unsafe { vulkan.device.create_buffer_view(&info, None) }.unwrap())
}

fn texture(vulkan: &Vulkan, image: &Image, usage: vk::ImageUsageFlags, element: u32) -> vk::ImageView {
    use vk::{ImageType as Shape, ImageViewType as View};
    let (shape, views, [height, depth, faces]) = match image.dimension {
        Dimension::D1 => (Shape::TYPE_1D, [View::TYPE_1D, View::TYPE_1D_ARRAY], [1, 1, 1]),
        Dimension::D3 => (Shape::TYPE_3D, [View::TYPE_3D; 2], [4, 4, 1]),
        Dimension::Cube => (Shape::TYPE_2D, [View::CUBE, View::CUBE_ARRAY], [4, 1, 6]),
        _ => (Shape::TYPE_2D, [View::TYPE_2D, View::TYPE_2D_ARRAY], [4, 1, 1]),
    };
    let layers = faces * (1 + u32::from(image.arrayed));
    let info = vk::ImageCreateInfo::default()
        .flags(if faces == 6 { vk::ImageCreateFlags::CUBE_COMPATIBLE } else { vk::ImageCreateFlags::empty() })
        .image_type(shape)
        .format(vulkan_format(image))
        .extent(vk::Extent3D { width: 4, height, depth })
        .mip_levels(if usage == vk::ImageUsageFlags::STORAGE { 1 } else { 3 })
        .array_layers(layers)
        .usage(usage);
    let fill = |mip, [width, height, depth]: [u32; 3]| texels(image, mip, [width, height, depth * layers], element);
    vulkan.image(info, views[usize::from(image.arrayed)], fill).1
}
