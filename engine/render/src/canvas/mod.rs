//! Painting a [`Canvas`].

mod batches;
mod cover;
mod glyphs;
mod paths;
mod pictures;
mod programs;
mod quads;
mod scratch;
mod trims;

use glam::{UVec2, Vec2};
use vulkiln_device::{
    ColorTarget, Device, DeviceId, Filter, Format, GpuKind, IndexFormat, RenderPass, RenderTargets, Result, Sampler,
    SamplerDescription, Texture, TextureDescription, Wrap, shader_struct,
};
use vulkiln_live::Pipelines;
use vulkiln_scene::{Canvas, CustomShader, Handle, Image, View2d};

use self::batches::{Batch, Batches, Key, Paint, Shading, Vertex};
use self::cover::Cover;
use self::glyphs::Glyphs;
use self::paths::Path;
use self::pictures::{Picture, Pictures, premultiply};
use self::programs::{BuiltIn, Programs, Role, Use, working_format};
use self::quads::Quads;
use self::scratch::Scratch;
use self::trims::Trims;

/// lavapipe cuts a longer draw after an odd number of triangles, and then no longer fills upright quads as rectangles.
const QUADS_IN_SOFTWARE_DRAW: u32 = 170;

shader_struct! {
    /// See `canvas/frame.glsl`.
    struct Frame {
        clip_from_pixel: Vec2,
        seconds: f32,
    }
}

/// Paints canvases over a picture, blending encoded sRGB values as paint programs do. One painter serves any number of
/// canvases and targets, which share its textures.
///
/// Each frame calls [`begin`](Self::begin) for each canvas from the top down, draws whatever lies beneath them all into
/// the texture that the last call returned, and then calls [`paint`](Self::paint) from the bottom up.
///
/// Given a device in place of a lost one, it starts afresh on that.
pub struct CanvasPainter {
    device: DeviceId,
    built_in: Vec<BuiltIn>,
    programs: Programs,
    pictures: Pictures,
    trims: Trims,
    /// Only on a software driver.
    cover: Option<Cover>,
    glyphs: Glyphs,
    scratch: Scratch,
    white: Texture,
    /// By whether it is crisp, and whether it reads mips.
    samplers: [[Sampler; 2]; 2],
    quads_in_draw: u32,
    // The rest is what one paint works with, kept for its memory.
    batches: Batches,
    path: Path,
    order: Vec<(i32, u32)>,
    canvas_pictures: Vec<Option<Picture>>,
    uses: Vec<Use>,
    built: Vec<bool>,
}

impl CanvasPainter {
    /// Starts building all that built-in drawing needs for targets of this format. Other formats are built when met.
    pub fn new(device: &mut Device, pipelines: &mut Pipelines, format: Format) -> Result<Self> {
        crate::program::install(pipelines);
        Ok(Self { built_in: vec![BuiltIn::new(pipelines, format)], ..Self::with_no_pipelines(device)? })
    }

    fn follow(&mut self, device: &mut Device) -> Result<()> {
        if self.device != device.id() {
            let lost = std::mem::replace(self, Self::with_no_pipelines(device)?);
            (self.built_in, self.programs) = (lost.built_in, lost.programs);
        }
        Ok(())
    }

    fn with_no_pipelines(device: &mut Device) -> Result<Self> {
        let is_software = device.capabilities().gpu.kind == GpuKind::Software;
        // Reading two mips is next to free in hardware, and doubles the work without.
        let between_mips = if is_software { Filter::Nearest } else { Filter::Linear };
        let mut sampler =
            |filter, mip| device.sampler(&SamplerDescription::LINEAR.filters(filter, filter, mip).wrap(Wrap::Clamp));
        let samplers = [
            [sampler(Filter::Linear, None)?, sampler(Filter::Linear, Some(between_mips))?],
            [sampler(Filter::Nearest, None)?, sampler(Filter::Nearest, Some(Filter::Nearest))?],
        ];
        Ok(Self {
            device: device.id(),
            built_in: Vec::new(),
            programs: Programs::default(),
            pictures: Pictures::default(),
            trims: Trims::default(),
            cover: is_software.then(Cover::default),
            glyphs: Glyphs::new(device)?,
            scratch: Scratch::default(),
            white: device
                .create_texture_with(&TextureDescription::new("white", Format::Rgba8Unorm, 1, 1), &[255; 4])?,
            samplers,
            quads_in_draw: if is_software { QUADS_IN_SOFTWARE_DRAW } else { u32::MAX },
            batches: Batches::default(),
            path: Path::default(),
            order: Vec::new(),
            canvas_pictures: Vec::new(),
            uses: Vec::new(),
            built: Vec::new(),
        })
    }

    /// Whether a paint now leaves out nothing that is still building, of the canvases that it has seen.
    pub fn is_ready(&self, pipelines: &Pipelines) -> bool {
        self.built_in.iter().all(|it| it.are_built(pipelines)) && self.programs.are_settled(pipelines)
    }

    /// Copies what has been drawn for a [rendered](Image::rendered) picture to where sprites read it. `source` has its
    /// size and an 8-bit RGBA format. Other pictures are left alone.
    pub fn fill_picture(&mut self, device: &mut Device, image: &Handle<Image>, source: Texture) -> Result<()> {
        self.follow(device)?;
        if image.get().is_some_and(|image| image.is_rendered())
            && let Some(picture) = self.pictures.get(device, image)?
        {
            device.copy_texture(source, picture.texture.mip(0))?;
            device.generate_mips(picture.texture)?;
        }
        Ok(())
    }

    /// The texture to draw into for whatever lies beneath a canvas that will be painted on `target`.
    ///
    /// It is `target` itself, unless the canvas has effects or `target` has an sRGB or float format. Then it is one of the
    /// painter's, with anything in it.
    pub fn begin(&mut self, device: &mut Device, canvas: &Canvas, target: Texture) -> Result<Texture> {
        self.follow(device)?;
        let format = device.texture_info(target)?.format;
        match self.scratch.taken_for(target) {
            Some(texture) => Ok(texture),
            None if canvas.camera.effects.is_empty() && working_format(format) == format => Ok(target),
            None => self.scratch.take(device, target),
        }
    }

    /// Paints a canvas and runs its effects. `time` is what users' programs see, and `scale_factor` the pixels in a
    /// logical one.
    ///
    /// Without a call of [`Self::begin`], what the target holds is kept only where that would have returned it.
    pub fn paint(
        &mut self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        canvas: &Canvas,
        time: f32,
        scale_factor: f32,
        target: Texture,
    ) -> Result<()> {
        self.follow(device)?;
        pipelines.prepare(device)?;
        self.programs.begin_paint();
        self.glyphs.begin_paint();
        self.pictures.drop_dead(device);
        let info = device.texture_info(target)?;
        let (size, format) = ([info.width, info.height], working_format(info.format));
        let built_in = self.built_in.iter().position(|it| it.format == info.format).unwrap_or_else(|| {
            self.built_in.push(BuiltIn::new(pipelines, info.format));
            self.built_in.len() - 1
        });
        let was_begun = self.scratch.taken_for(target).is_some();
        let surface = self.begin(device, canvas, target)?;
        let background = canvas.background.map(|color| premultiply(color.to_srgb8()).map(|it| f32::from(it) / 255.0));
        let start = match background.or((surface != target && !was_begun).then_some([0.0, 0.0, 0.0, 1.0])) {
            Some(color) => ColorTarget::clear(surface, color),
            None => ColorTarget::keep(surface),
        };
        let view = canvas.camera.view(size, scale_factor);
        let frame = Frame { clip_from_pixel: 2.0 / UVec2::from(size).as_vec2(), seconds: time };

        self.gather(device, pipelines, canvas, view, format)?;
        let inside = self.batches.draws.len();
        if background.is_some() {
            self.add_bars(view, size);
        }
        if inside > 0 || background.is_some() || surface != target {
            let (indices, vertices) = self.batches.upload(device)?;
            device.render_pass(&RenderTargets::new("canvas").color(start), |pass| {
                pass.set_index_buffer(indices, IndexFormat::U32);
                pass.set_scissor(view.viewport());
                for (index, batch) in self.batches.draws.iter().enumerate() {
                    if index == inside {
                        pass.set_scissor([0, 0, info.width, info.height]);
                    }
                    if self.bind(pass, pipelines, &self.built_in[built_in], batch) {
                        pass.push_constants(&frame);
                        pass.set_vertex_buffer(0, vertices[batch.key.shading.stream()]);
                        for first in batch.quads.clone().step_by(self.quads_in_draw as usize) {
                            let count = self.quads_in_draw.min(batch.quads.end - first);
                            pass.draw_indexed(0..6 * count, 4 * first as i32, 0..1);
                        }
                    }
                }
            })?;
        }
        if surface != target {
            self.hand_on(device, pipelines, &canvas.camera.effects, &frame, built_in, target)?;
        }
        self.uses.clear();
        self.scratch.end_paint(device);
        Ok(())
    }

    /// Turns a canvas into batches.
    fn gather(
        &mut self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        canvas: &Canvas,
        view: View2d,
        format: Format,
    ) -> Result<()> {
        let list = canvas.list();
        self.canvas_pictures.clear();
        for handle in &list.pictures {
            self.canvas_pictures.push(self.pictures.get(device, handle)?);
        }
        self.uses.clear();
        self.uses.extend(list.shaders.iter().map(|shader| self.programs.get(pipelines, shader, Role::Sprite, format)));
        self.built.clear();
        self.built.extend(self.uses.iter().map(|it| it.is_built(pipelines)));
        self.order.clear();
        self.order.extend(list.items.iter().map(|item| item.layer).zip(0..));
        // Unlike a stable sort it needs no memory, and the index keeps the order of the calls.
        self.order.sort_unstable();
        loop {
            self.batches.clear();
            let Self { batches, trims, glyphs, path, canvas_pictures: pictures, built, white, .. } = self;
            let mut quads = Quads { device, batches, trims, glyphs, path, list, pictures, built, white: *white, view };
            if let Some(cover) = &mut self.cover {
                cover.begin(view.viewport());
                self.order.reverse();
                self.order.retain(|&(_, index)| !quads.is_hidden(&list.items[index as usize], cover));
                self.order.reverse();
            }
            self.order.iter().try_for_each(|&(_, index)| quads.add(&list.items[index as usize]))?;
            if !self.glyphs.make_room(device)? {
                return Ok(());
            }
        }
    }

    /// Covers what is outside the viewport with black, in a batch of its own.
    fn add_bars(&mut self, view: View2d, [width, height]: [u32; 2]) {
        let [left, top, across, down] = view.viewport();
        let (right, bottom) = (left + across, top + down);
        // Nothing else reads the white texture crisply.
        let key = Key { shading: Shading::Plain, texture: self.white, crisp: true };
        let paint =
            Paint { key, minified: false, aligned: false, bounded: Default::default(), hosted: Default::default() };
        let bars =
            [[0, 0, width, top], [0, bottom, width, height], [0, top, left, bottom], [right, top, width, bottom]];
        for [left, top, right, bottom] in bars.into_iter().filter(|bar| bar[0] < bar[2] && bar[1] < bar[3]) {
            let corners = [[left, top], [right, top], [right, bottom], [left, bottom]].map(UVec2::from);
            self.batches.push(
                &paint,
                corners.map(|at| Vertex { position: at.as_vec2(), uv: Vec2::ZERO, color: [0, 0, 0, 255] }),
            );
        }
    }

    /// Returns false if the batch's pipeline is still building.
    fn bind(&self, pass: &mut RenderPass<'_>, pipelines: &Pipelines, built_in: &BuiltIn, batch: &Batch) -> bool {
        let Key { shading, texture, crisp } = batch.key;
        let [sharp, with_mips] = self.samplers[usize::from(crisp)];
        pass.set("picture", texture.sampled(if batch.minified { with_mips } else { sharp }));
        match shading {
            Shading::Plain => pipelines.bind(pass, &built_in.plain),
            Shading::Region if batch.aligned && batch.tinted => pipelines.bind(pass, &built_in.aligned_region[1]),
            Shading::Region if batch.aligned => pipelines.bind(pass, &built_in.aligned_region[0]),
            Shading::Region => pipelines.bind(pass, &built_in.region),
            Shading::Shape => pipelines.bind(pass, &built_in.shape),
            Shading::Hosted(index) => self.uses[index as usize].bind(pass, pipelines),
        }
    }

    /// Takes the picture from the texture that stands in for the target, through the effects, to the target.
    fn hand_on(
        &mut self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        effects: &[CustomShader],
        frame: &Frame,
        built_in: usize,
        target: Texture,
    ) -> Result<()> {
        let Some(mut source) = self.scratch.taken_for(target) else { return Ok(()) };
        let BuiltIn { format, ref copy, .. } = self.built_in[built_in];
        self.uses.clear();
        self.uses
            .extend(effects.iter().map(|it| self.programs.get(pipelines, it, Role::Effect, working_format(format))));
        let last_built = self.uses.iter().rposition(|effect| effect.is_built(pipelines));
        let writes_target = last_built.filter(|_| working_format(format) == format);
        let mut run = |device: &mut Device, name: &str, effect: Option<&Use>, is_last: bool| {
            let result = if is_last { target } else { self.scratch.take(device, target)? };
            device.render_pass(
                &RenderTargets::new(name).color(ColorTarget::clear(result, [0.0, 0.0, 0.0, 1.0])),
                |pass| {
                    if effect.is_some_and(|effect| effect.bind(pass, pipelines)) || pipelines.bind(pass, copy) {
                        pass.push_constants(frame);
                        pass.set("picture", source.sampled(self.samplers[0][0]));
                        pass.draw(0..3, 0..1);
                    }
                },
            )?;
            self.scratch.release(std::mem::replace(&mut source, result));
            Ok(())
        };
        for (index, effect) in self.uses.iter().enumerate().filter(|(_, effect)| effect.is_built(pipelines)) {
            let name = effects[index].path().file_name().unwrap_or_default().to_string_lossy();
            run(device, &name, Some(effect), writes_target == Some(index))?;
        }
        if writes_target.is_none() { run(device, "canvas output", None, true) } else { Ok(()) }
    }

    /// Frees its textures and buffers.
    pub fn destroy(mut self, device: &mut Device) {
        self.pictures.destroy(device);
        self.scratch.destroy(device);
        self.batches.destroy(device);
        device.destroy_texture(self.glyphs.texture);
        device.destroy_texture(self.white);
    }
}
