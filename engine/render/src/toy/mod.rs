//! Toys: fragment shaders written for Shadertoy.

mod buffer;
mod channel;
#[cfg(feature = "cpu")]
mod cpu;
mod graph;
mod inputs;
mod pass;

use std::path::Path;

use vulkiln_device::{
    ColorTarget, Device, DeviceId, Format, Placement, RenderTargets, Resource, Result, Texture, TextureDescription,
};
use vulkiln_live::{Pipelines, ShaderSource};
use vulkiln_shader::program::Channel;

use channel::{Content, Input};
#[cfg(feature = "cpu")]
pub use cpu::{CpuToy, CpuToyError, CpuToyLog};
use graph::Graph;
use inputs::{Block, KeyboardTexture};
pub use inputs::{ToyInputs, ToyKeyboard};
use pass::Role;

use crate::context::clear_to_black;

const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];

/// A shader with a `mainImage` function, and the other toys that its channels name, which are its buffers. Its output
/// is shown as it is, with no tone mapping.
///
/// Use it with one [`Pipelines`], through whose [`program`](Pipelines::program) its uniforms are set. Given a device in
/// place of a lost one, it starts again with empty buffers.
pub struct Toy {
    device: Option<DeviceId>,
    source: ShaderSource,
    role: Role,
    graph: Graph,
    keyboard: KeyboardTexture,
    /// What a channel with nothing reads: 2D, and a cube.
    blanks: Option<[Texture; 2]>,
    /// The frame that the buffers hold. `None` until the first, for which everything must be there.
    frame: Option<i32>,
    ready: bool,
}

impl Toy {
    /// A toy from a file or from text.
    pub fn new(source: impl Into<ShaderSource>) -> Self {
        Self {
            device: None,
            source: source.into(),
            role: Role::default(),
            graph: Graph::default(),
            keyboard: KeyboardTexture::default(),
            blanks: None,
            frame: None,
            ready: false,
        }
    }

    /// Chooses what `iChannel0` to `iChannel3` read, in place of the file's pragma. `None` goes back to the pragma.
    ///
    /// # Panics
    /// If `index` is over 3.
    pub fn set_channel(&mut self, index: usize, channel: Option<Channel>) {
        self.role.channels[index] = channel;
    }

    /// Starts the builds and loads for targets of this format, which [`Toy::draw`] otherwise does.
    pub fn prepare(&mut self, pipelines: &mut Pipelines, format: Format) {
        self.role.shown_as = Some(format);
        self.graph.follow(pipelines, &self.source, &self.role);
    }

    /// Fills the target: with black until the toy has first been whole.
    ///
    /// Buffers take a step only if `inputs.frame` has changed. Drawing a frame again works it out again from the same
    /// past, so a paused toy shows edits and still does not move on.
    pub fn draw(
        &mut self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        inputs: &ToyInputs,
        target: Texture,
    ) -> Result<()> {
        let info = device.texture_info(target)?;
        if self.device.replace(device.id()) != Some(device.id()) {
            (self.blanks, self.keyboard.texture, self.frame) = (None, None, None);
        }
        self.prepare(pipelines, info.format);
        pipelines.prepare(device)?;
        self.ready = self.graph.is_ready(pipelines);
        // Toys fill their buffers in frame 0, so that one must not be drawn in part.
        if self.frame.is_none() && !self.ready {
            return clear_to_black(device, target);
        }
        let size = [info.width, info.height];
        self.graph.fit_buffers(device, pipelines, size, self.frame.is_none())?;
        if self.frame.replace(inputs.frame) != Some(inputs.frame) {
            self.graph.step();
            self.keyboard.begin_frame(&inputs.keyboard);
        }
        if self.graph.reads_keyboard() {
            self.keyboard.upload(device)?;
        }
        if self.blanks.is_none() {
            self.blanks = Some(blanks(device)?);
        }
        (0..self.graph.passes.len()).try_for_each(|index| self.run(device, pipelines, index, inputs, target))?;
        self.graph.show(device, pipelines, target)
    }

    /// Whether the last [`Toy::draw`] showed the whole toy.
    pub fn is_ready(&self) -> bool {
        self.ready
    }

    /// Has the next draw start with buffers full of zeros.
    pub fn restart(&mut self) {
        self.frame = None;
    }

    /// Each buffer's file, and what it drew last: 32-bit floats, with the bottom row first.
    pub fn buffers(&self) -> impl Iterator<Item = (&Path, Texture)> {
        self.graph.passes.iter().filter_map(|pass| Some((pass.file.path.as_path(), pass.buffer.as_ref()?.current)))
    }

    /// Frees all that it holds on the GPU.
    pub fn destroy(self, device: &mut Device) {
        self.blanks.into_iter().flatten().chain(self.keyboard.texture).for_each(|it| device.destroy_texture(it));
        self.graph.destroy(device);
    }

    fn run(
        &self,
        device: &mut Device,
        pipelines: &mut Pipelines,
        index: usize,
        inputs: &ToyInputs,
        target: Texture,
    ) -> Result<()> {
        let pass = &self.graph.passes[index];
        let (color, info) = match &pass.buffer {
            Some(buffer) => (ColorTarget::keep(buffer.current.mip(0)), device.texture_info(buffer.current)?),
            None => (ColorTarget::clear(target, [0.0, 0.0, 0.0, 1.0]), device.texture_info(target)?),
        };
        let (mut resources, mut sizes) = ([None; 4], [[0; 2]; 4]);
        for (channel, input) in pass.inputs.iter().enumerate() {
            (resources[channel], sizes[channel]) = self.resource(device, index, input)?;
        }
        pipelines.mirror_printing(device, pass.buffer.as_ref().map(|_| info.height))?;
        device.place_passes(if pass.buffer.is_some() { Placement::BottomUp } else { Placement::Whole });
        let drawn = device.render_pass(&RenderTargets::new(&pass.name).color(color), |recorder| {
            if pass.pipeline(pipelines).is_some_and(|pipeline| pipelines.bind(recorder, pipeline)) {
                for (name, resource) in CHANNELS.into_iter().zip(resources) {
                    resource.into_iter().for_each(|resource| recorder.set(name, resource));
                }
                recorder.set_data("Inputs", &Block::new(inputs, [info.width, info.height], sizes));
                recorder.draw(0..3, 0..1);
            }
        });
        device.place_passes(Placement::Whole);
        pipelines.mirror_printing(device, None).and(drawn)?;
        pass.buffer.iter().try_for_each(|buffer| buffer.finish(device, buffer.current))
    }

    /// What a pass's channel is bound to, and its size.
    fn resource(&self, device: &mut Device, reader: usize, input: &Input) -> Result<(Option<Resource>, [u32; 2])> {
        let texture = match &input.content {
            Content::Nothing => None,
            Content::Picture(picture) => picture.texture(),
            Content::Keyboard => self.keyboard.texture,
            Content::Own | Content::Toy(_) => self.graph.texture(reader, input),
        };
        let info = texture.map(|texture| device.texture_info(texture)).transpose()?;
        let can_filter = info.is_none_or(|info| device.capabilities().format(info.format).filtered);
        let sampler = device.sampler(&input.sampler(can_filter))?;
        let texture = texture.or(self.blanks.map(|blanks| blanks[usize::from(input.cube)]));
        Ok((texture.map(|texture| texture.sampled(sampler)), info.map_or([0; 2], |info| [info.width, info.height])))
    }
}

fn blanks(device: &mut Device) -> Result<[Texture; 2]> {
    let (name, format, black) = ("empty channel", Format::Rgba8Unorm, [0, 0, 0, 255]);
    Ok([
        device.create_texture_with(&TextureDescription::new(name, format, 1, 1), &black)?,
        device.create_texture_with(&TextureDescription::cube(name, format, 1), &black.repeat(6))?,
    ])
}
