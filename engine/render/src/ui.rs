//! Painting egui's output.

use std::collections::HashMap;
use std::sync::Arc;

use egui::epaint::{ImageDelta, Primitive, Vertex};
use egui::{
    ClippedPrimitive, ColorImage, ImageData, TextureFilter, TextureId, TextureOptions, TextureWrapMode, TexturesDelta,
};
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
    pictures: HashMap<TextureId, Picture>,
    /// egui frees a texture in the frame that last shows it.
    freed: Vec<TextureId>,
    vertices: Vec<u8>,
    indices: Vec<u32>,
}

/// egui hands its pixels over once, so they are kept in case the device is lost.
struct Picture {
    image: Arc<ColorImage>,
    options: TextureOptions,
    uploaded: Option<(Texture, Sampler)>,
}

impl Picture {
    fn upload(&mut self, device: &mut Device) -> Result<()> {
        if self.uploaded.is_none_or(|(texture, _)| device.texture_info(texture).is_err()) {
            let ([width, height], sampler) = (self.image.resolution(), device.sampler(&sampler(self.options))?);
            let description = TextureDescription::new("ui", Format::Rgba8Unorm, width as u32, height as u32);
            self.uploaded = Some((device.create_texture_with(&description, self.image.as_raw())?, sampler));
        }
        Ok(())
    }

    fn patch(&mut self, device: &mut Device, [x, y]: [usize; 2], patch: &ColorImage) {
        let (image, [width, height]) = (Arc::make_mut(&mut self.image), patch.resolution());
        let stride = image.width().max(1);
        let rows = image.pixels_mut().chunks_mut(stride).skip(y).zip(patch.pixels().chunks(width.max(1)));
        rows.for_each(|(row, new)| row.iter_mut().skip(x).zip(new).for_each(|(pixel, new)| *pixel = *new));
        let (origin, size) = ([x as u32, y as u32, 0], [width as u32, height as u32, 1]);
        // The next upload tries the whole picture, and reports the fault if that stays.
        if self.uploaded.is_some_and(|it| device.write_texture_region(it.0, origin, size, patch.as_raw()).is_err()) {
            self.destroy(device);
        }
    }

    fn destroy(&mut self, device: &mut Device) {
        self.uploaded.take().into_iter().for_each(|(texture, _)| device.destroy_texture(texture));
    }
}

impl UiPainter {
    /// A painter with no textures.
    pub fn new() -> Self {
        Self::default()
    }

    /// Applies egui's changes to its textures, and empties `delta`. Call it for every run of egui, painted or not.
    pub fn update_textures(&mut self, device: &mut Device, delta: &mut TexturesDelta) -> Result<()> {
        self.freed.drain(..).filter_map(|id| self.pictures.remove(&id)).for_each(|mut it| it.destroy(device));
        self.freed.extend(delta.free.drain());
        for (id, changes) in delta.set.drain() {
            changes.into_iter().for_each(|change| self.change(device, id, change));
        }
        self.pictures.values_mut().try_for_each(|picture| picture.upload(device))
    }

    fn change(&mut self, device: &mut Device, id: TextureId, change: ImageDelta) {
        let ImageDelta { image: ImageData::Color(image), options, pos } = change;
        if let Some(place) = pos {
            self.pictures.get_mut(&id).into_iter().for_each(|picture| picture.patch(device, place, &image));
        } else if let Some(mut old) = self.pictures.insert(id, Picture { image, options, uploaded: None }) {
            old.destroy(device);
        }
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
                if let Some((texture, sampler)) = self.pictures.get(&mesh.texture_id).and_then(|it| it.uploaded) {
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
        self.pictures.into_values().for_each(|mut picture| picture.destroy(device));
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
