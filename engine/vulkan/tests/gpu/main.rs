//! Tests that run on Vulkan, each in a process of its own for each driver, with validation on.

#![expect(unsafe_code, reason = "some tests call Vulkan themselves, and one counts allocations")]

mod compute;
mod cpu;
mod destinations;
mod differential;
mod drawing;
mod feedback;
mod frames;
mod glsl;
mod linking;
mod meshes;
mod plain;
mod rays;
mod sampling;
mod settings;
mod stages;
mod transfers;

use vulkiln_device::*;
use vulkiln_shader::{Compiler, NoIncludes, Optimization, Options, Shader, Source};

const LEVELS: [Optimization; 3] = [Optimization::None, Optimization::Speed, Optimization::Size];

/// Compiles `text` as GLSL 4.60, for the stage with this file extension.
fn stage(extension: &str, text: &str) -> Shader {
    stage_with(extension, text, &Options::new())
}

fn stage_with(extension: &str, text: &str, options: &Options) -> Shader {
    let (name, text) = (format!("test.{extension}"), format!("#version 460\n{text}"));
    let compiled = Compiler::new().compile(Source::new(&name, &text), options, &mut NoIncludes);
    compiled.unwrap_or_else(|errors| panic!("{errors}"))
}

/// Covers the target with three vertices, at the depth `DEPTH`.
const COVER: &str = "
    layout(constant_id = 9) const float DEPTH = 0.5;
    void main() { gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, DEPTH, 1.0); }";

fn fragment(declarations: &str, color: &str) -> Shader {
    stage("frag", &format!("{declarations}\nlayout(location = 0) out vec4 color;\nvoid main() {{ color = {color}; }}"))
}

fn pipeline(device: &Device, shaders: &[&Shader], state: &GraphicsState) -> Pipeline {
    device.pipeline_builder().graphics("test", shaders, state).unwrap()
}

/// A pipeline that covers its target with the colour of a GLSL expression.
fn cover(device: &Device, declarations: &str, color: &str, state: &GraphicsState) -> Pipeline {
    pipeline(device, &[&stage("vert", COVER), &fragment(declarations, color)], state)
}

fn kernel(device: &Device, text: &str) -> Pipeline {
    device.pipeline_builder().compute("test", &stage("comp", text), &ComputeState::new()).unwrap()
}

fn target(device: &mut Device, format: Format, width: u32, height: u32) -> Texture {
    let usage = TextureUsage::TARGET | TextureUsage::SAMPLED;
    device.create_texture(&TextureDescription::new("target", format, width, height).usage(usage)).unwrap()
}

/// The state for [`render`].
fn red_state() -> GraphicsState {
    GraphicsState::new().color(Format::R8Unorm, Blend::REPLACE)
}

/// Draws into a black picture with one channel, and returns its pixels.
fn render(device: &mut Device, [width, height]: [u32; 2], draw: impl FnOnce(&mut RenderPass<'_>)) -> Vec<u8> {
    let picture = target(device, Format::R8Unorm, width, height);
    device.render_pass(&RenderTargets::new("test").color(ColorTarget::clear(picture, [0.0; 4])), draw).unwrap();
    device.read_texture(picture).unwrap()
}

fn read_floats(device: &mut Device, view: impl Into<TextureView>) -> Vec<f32> {
    bytemuck::pod_collect_to_vec(&device.read_texture(view).unwrap())
}

#[track_caller]
fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
    let near = found.len() == expected.len() && found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(near, "found {found:?}, expected {expected:?}");
}
