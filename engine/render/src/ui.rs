//! Painting egui's output.

use std::collections::HashMap;

use egui::epaint::{ImageDelta, Primitive, Vertex};
use egui::{ClippedPrimitive, ImageData, TextureFilter, TextureId, TextureOptions, TextureWrapMode, TexturesDelta};
use glam::Vec2;
use vulkiln_device::{
    Blend, ColorTarget, Device, Filter, Format, GraphicsState, IndexFormat, RenderTargets, Result, Sampler,
    SamplerDescription, Texture, TextureDescription, VertexLayout, Wrap,
};
use vulkiln_live::{LivePipeline, Pipelines, Program};

use crate::SHADERS;
use crate::context::writing_to;

/// Paints what egui has tessellated over a picture. Paint callbacks, and shapes that clear, are ignored.
#[derive(Default)]
pub struct UiPainter {
    pipeline: Option<(Format, LivePipeline)>,
    textures: HashMap<TextureId, (Texture, Sampler)>,
    /// egui frees a texture in the frame that last shows it.
    freed: Vec<TextureId>,
    vertices: Vec<u8>,
    indices: Vec<u32>,
}

impl UiPainter {
    /// A painter with no textures.
    pub fn new() -> Self {
        Self::default()
    }

    /// Applies egui's changes to its textures, and empties `delta`. Call it for every run of egui, painted or not.
    pub fn update_textures(&mut self, device: &mut Device, delta: &mut TexturesDelta) -> Result<()> {
        for (texture, _) in self.freed.drain(..).filter_map(|id| self.textures.remove(&id)) {
            device.destroy_texture(texture);
        }
        self.freed.extend(delta.free.drain());
        for (id, changes) in delta.set.drain() {
            changes.iter().try_for_each(|change| self.update_texture(device, id, change))?;
        }
        Ok(())
    }

    fn update_texture(&mut self, device: &mut Device, id: TextureId, change: &ImageDelta) -> Result<()> {
        let ImageData::Color(image) = &change.image;
        let (width, height) = (image.width() as u32, image.height() as u32);
        if change.pos.is_none() {
            let texture = device.create_texture(&TextureDescription::new("ui", Format::Rgba8Unorm, width, height))?;
            if let Some((old, _)) = self.textures.insert(id, (texture, device.sampler(&sampler(change.options))?)) {
                device.destroy_texture(old);
            }
        }
        let ([x, y], Some(&(texture, _))) = (change.pos.unwrap_or_default(), self.textures.get(&id)) else {
            return Ok(());
        };
        device.write_texture_region(
            texture,
            [x as u32, y as u32, 0],
            [width, height, 1],
            bytemuck::cast_slice(image.pixels()),
        )
    }

    /// Paints over what the target holds. Until its pipeline is built, it paints nothing.
    pub fn paint(
        &mut self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        primitives: &[ClippedPrimitive],
        pixels_per_point: f32,
        target: Texture,
    ) -> Result<()> {
        let info = device.texture_info(target)?;
        self.pipeline.take_if(|(format, _)| *format != info.format);
        let (_, pipeline) = self.pipeline.get_or_insert_with(|| (info.format, request(pipelines, info.format)));
        let meshes = || {
            primitives.iter().filter_map(|clipped| match &clipped.primitive {
                Primitive::Mesh(mesh) => Some((clipped.clip_rect * pixels_per_point, mesh)),
                Primitive::Callback(_) | Primitive::Clear(_) => None,
            })
        };
        self.vertices.clear();
        self.indices.clear();
        for (_, mesh) in meshes() {
            self.vertices.extend_from_slice(bytemuck::cast_slice(&mesh.vertices));
            self.indices.extend_from_slice(&mesh.indices);
        }
        let Some(pipeline) = pipelines.get(pipeline).filter(|_| !self.indices.is_empty()) else { return Ok(()) };
        let (vertices, indices) = (device.transient(&self.vertices[..])?, device.transient(&self.indices[..])?);
        device.render_pass(&RenderTargets::new("ui").color(ColorTarget::keep(target)), |pass| {
            pass.set_pipeline(pipeline);
            pass.push_constants(&(Vec2::new(info.width as f32, info.height as f32) / pixels_per_point));
            pass.set_vertex_buffer(0, vertices);
            pass.set_index_buffer(indices, IndexFormat::U32);
            let (mut first_index, mut first_vertex) = (0, 0);
            for (clip, mesh) in meshes() {
                let end = first_index + mesh.indices.len() as u32;
                let [left, top, right, bottom] =
                    [clip.min.x, clip.min.y, clip.max.x, clip.max.y].map(|at| at.round() as u32);
                if let Some(&(texture, sampler)) = self.textures.get(&mesh.texture_id) {
                    pass.set_scissor([left, top, right.saturating_sub(left), bottom.saturating_sub(top)]);
                    pass.set("picture", texture.sampled(sampler));
                    pass.draw_indexed(first_index..end, first_vertex, 0..1);
                }
                (first_index, first_vertex) = (end, first_vertex + mesh.vertices.len() as i32);
            }
        })
    }

    /// Frees its textures.
    pub fn destroy(self, device: &mut Device) {
        self.textures.into_values().for_each(|(texture, _)| device.destroy_texture(texture));
    }
}

fn request(pipelines: &mut Pipelines, format: Format) -> LivePipeline {
    let layout = VertexLayout::new(size_of::<Vertex>() as u32)
        .attribute("position", Format::Rg32Float, std::mem::offset_of!(Vertex, pos) as u32)
        .attribute("uv", Format::Rg32Float, std::mem::offset_of!(Vertex, uv) as u32)
        .attribute("color", Format::Rgba8Unorm, std::mem::offset_of!(Vertex, color) as u32);
    let program = writing_to(Program::graphics(SHADERS.file("ui.vert"), SHADERS.file("ui.frag")), format);
    pipelines.graphics(program, GraphicsState::new().vertex_buffer(layout).color(format, Blend::PREMULTIPLIED))
}

fn sampler(options: TextureOptions) -> SamplerDescription {
    let filter = |filter| if filter == TextureFilter::Linear { Filter::Linear } else { Filter::Nearest };
    let wrap = match options.wrap_mode {
        TextureWrapMode::ClampToEdge => Wrap::Clamp,
        TextureWrapMode::Repeat => Wrap::Repeat,
        TextureWrapMode::MirroredRepeat => Wrap::Mirror,
    };
    SamplerDescription::LINEAR.filters(filter(options.magnification), filter(options.minification), None).wrap(wrap)
}
