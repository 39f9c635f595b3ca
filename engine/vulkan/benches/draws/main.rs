//! The CPU's time for each draw through the device, beside plain ash and wgpu. See `benches/draws/run`.

mod plain;
mod workload;

use std::error::Error;
use std::process::{Command, ExitCode};

use glam::Vec4;
use vulkiln_device::*;
use vulkiln_shader::{Compiler, NoIncludes, Options, Shader, Source};

use workload::{Api, COUNT, Changes, SIDE};

const MOST_OVER_ASH: f64 = 1.5;
const ROUNDS: usize = 3;
const _: () = assert!(workload::IN_FLIGHT == FRAMES_IN_FLIGHT);
const VERTEX: &str = "#version 460
layout(location = 0) in vec4 position;
void main() { gl_Position = position; }";
const FRAGMENT: &str = "#version 460
layout(set = 0, binding = 0) uniform Material { vec4 color; } material;
layout(location = 0) out vec4 result;
void main() { result = material.color; }";

struct Ours {
    device: Device,
    target: Texture,
    pipelines: Vec<Pipeline>,
    materials: Vec<Bindings>,
    meshes: Vec<Buffer>,
}

impl Ours {
    fn new(shaders: &[Shader; 2]) -> Result<Self> {
        let mut device = vulkiln_vulkan::open(&vulkiln_vulkan::Options::new())?;
        let description = TextureDescription::new("target", Format::Rgba8Unorm, SIDE, SIDE).usage(TextureUsage::TARGET);
        let pipeline = |blend| {
            let vertices = VertexLayout::new(16).attribute("position", Format::Rgba32Float, 0);
            let state = GraphicsState::new().vertex_buffer(vertices).color(Format::Rgba8Unorm, blend);
            device.pipeline_builder().graphics("draw", &shaders.each_ref(), &state)
        };
        let pipelines = vec![pipeline(Blend::REPLACE)?, pipeline(Blend::ADD)?];
        let (mut materials, mut meshes) = (Vec::new(), Vec::new());
        for _ in 0..COUNT {
            let block = device.create_buffer_with("material", BufferUsage::UNIFORM, &Vec4::ONE)?;
            materials.push(device.create_bindings("material", [("material", block.into())]));
            meshes.push(device.create_buffer(&BufferDescription::new(
                "mesh",
                BufferUsage::VERTEX | BufferUsage::INDEX,
                64,
            ))?);
        }
        Ok(Self { target: device.create_texture(&description)?, device, pipelines, materials, meshes })
    }
}

impl Api for Ours {
    fn frame(&mut self, changes: Changes) {
        let targets = RenderTargets::new("draws").color(ColorTarget::clear(self.target, [0.0; 4]));
        let recorded = self.device.render_pass(&targets, |pass| {
            for step in changes.steps() {
                if let Some(pipeline) = step.pipeline {
                    pass.set_pipeline(&self.pipelines[pipeline]);
                }
                if let Some(material) = step.material {
                    pass.bind(0, self.materials[material]);
                }
                if let Some(mesh) = step.mesh {
                    pass.set_vertex_buffer(0, self.meshes[mesh]);
                    pass.set_index_buffer(self.meshes[mesh], IndexFormat::U16);
                }
                pass.draw_indexed(0..3, 0, 0..1);
            }
        });
        recorded.expect("the frame is sound");
        self.device.submit().expect("the GPU works");
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let compile = |name, text| Compiler::new().compile(Source::new(name, text), &Options::new(), &mut NoIncludes);
    let shaders = [compile("draw.vert", VERTEX)?, compile("draw.frag", FRAGMENT)?];
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match &arguments[..] {
        [api, _] if api == "vulkiln" => workload::measure(&mut Ours::new(&shaders)?),
        [api, gpu] if api == "ash" => workload::measure(&mut plain::Plain::new(gpu, &shaders)?),
        [wgpu] => return compare(wgpu),
        _ => return Err("name the wgpu program".into()),
    }
    Ok(ExitCode::SUCCESS)
}

/// Each API has a process of its own, since a driver's speed depends on the state of the heap.
fn compare(wgpu: &str) -> Result<ExitCode, Box<dyn Error>> {
    let gpu = vulkiln_vulkan::open(&vulkiln_vulkan::Options::new())?.capabilities().gpu.name.clone();
    let this = std::env::current_exe()?;
    let mut commands = [Command::new(&this), Command::new(&this), Command::new(wgpu)];
    commands[0].args(["vulkiln", &gpu]);
    commands[1].args(["ash", &gpu]);
    let mut best = [[f64::MAX; 3]; Changes::ALL.len()];
    for api in (0..commands.len()).cycle().take(ROUNDS * commands.len()) {
        let output = commands[api].output()?;
        let times: Vec<f64> = String::from_utf8(output.stdout)?.lines().map(str::parse).collect::<Result<_, _>>()?;
        if times.len() != best.len() {
            return Err(format!("{:?} failed: {}", commands[api], String::from_utf8_lossy(&output.stderr)).into());
        }
        best.iter_mut().zip(times).for_each(|(best, time)| best[api] = best[api].min(time));
    }

    println!("Nanoseconds a draw on {gpu}");
    let mut all_met = true;
    for (changes, [ours, ash, wgpu]) in Changes::ALL.into_iter().zip(best) {
        let met = ours <= ash * MOST_OVER_ASH && ours < wgpu;
        let (title, verdict) = (format!("{changes:?} changes:"), if met { "met" } else { "MISSED" });
        let (over_ash, over_wgpu) = (ours / ash, ours / wgpu);
        println!(
            "{title:20} {ours:4.0}, ash {ash:4.0} ({over_ash:.2} times), wgpu {wgpu:4.0} ({over_wgpu:.2} times)  {verdict}"
        );
        all_met &= met;
    }
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
