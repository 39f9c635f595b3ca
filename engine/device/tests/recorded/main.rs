//! Tests of the device on the recording driver, which claims the least that Vulkan allows.

mod barriers;
mod feedback;
mod lifetimes;
mod misuse;
mod pipelines;
mod structs;
mod swapchain;

use vulkiln_device::testing::RecordingDriver;
use vulkiln_device::*;
use vulkiln_testing::shader;

const VERTEX: &str = "#version 450\nvoid main() { gl_Position = vec4(0.0); }";

fn open() -> (RecordingDriver, Device) {
    let driver = RecordingDriver::default();
    let device = driver.device();
    (driver, device)
}

fn flat_state() -> GraphicsState {
    GraphicsState::new().color(Format::Rgba8Unorm, Blend::REPLACE)
}

/// A pipeline whose fragment shader has these declarations and this colour.
fn try_painter(device: &Device, declarations: &str, color: &str, state: &GraphicsState) -> Result<Pipeline> {
    let text =
        format!("#version 450\n{declarations}\nlayout(location = 0) out vec4 o;\nvoid main() {{ o = {color}; }}");
    device.pipeline_builder().graphics("painter", &[&shader("a.vert", VERTEX), &shader("a.frag", &text)], state)
}

fn painter(device: &Device, declarations: &str, color: &str) -> Pipeline {
    try_painter(device, declarations, color, &flat_state()).unwrap()
}

fn sampling_painter(device: &Device) -> Pipeline {
    painter(device, "layout(binding = 0) uniform sampler2D source;", "texture(source, vec2(0.5))")
}

fn kernel(device: &Device, declarations: &str, body: &str) -> Pipeline {
    let text = format!("#version 450\nlayout(local_size_x = 8) in;\n{declarations}\nvoid main() {{ {body} }}");
    device.pipeline_builder().compute("kernel", &shader("a.comp", &text), &ComputeState::new()).unwrap()
}

fn picture(name: &str) -> TextureDescription<'_> {
    TextureDescription::new(name, Format::Rgba8Unorm, 4, 4).usage(TextureUsage::all())
}

fn buffer(device: &mut Device, name: &str) -> Buffer {
    device.create_buffer(&BufferDescription::new(name, !BufferUsage::FEEDBACK, 1024)).unwrap()
}

/// A pass that draws one triangle, after `bind`.
fn paint(
    device: &mut Device,
    target: impl Into<TextureView>,
    pipeline: &Pipeline,
    bind: impl FnOnce(&mut RenderPass<'_>),
) -> Result<()> {
    device.render_pass(&RenderTargets::new("paint").color(ColorTarget::overwrite(target)), |pass| {
        pass.set_pipeline(pipeline);
        bind(pass);
        pass.draw(0..3, 0..1);
    })
}

#[track_caller]
fn message<T: std::fmt::Debug>(result: Result<T>) -> String {
    result.unwrap_err().to_string()
}
