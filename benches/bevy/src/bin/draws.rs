//! wgpu's side of the draw benchmark. It prints the nanoseconds a draw for each workload.

#[path = "../../../../engine/vulkan/benches/draws/workload.rs"]
mod workload;

use std::collections::VecDeque;

use bevy::tasks::block_on;

use workload::{Api, COUNT, Changes, IN_FLIGHT, SIDE};

const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const SHADER: &str = "@group(0) @binding(0) var<uniform> color: vec4f;
@vertex fn vertex(@location(0) position: vec4f) -> @builtin(position) vec4f { return position; }
@fragment fn fragment() -> @location(0) vec4f { return color; }";

struct Wgpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    target: wgpu::TextureView,
    pipelines: [wgpu::RenderPipeline; 2],
    materials: Vec<wgpu::BindGroup>,
    meshes: Vec<wgpu::Buffer>,
    submitted: VecDeque<wgpu::SubmissionIndex>,
}

impl Wgpu {
    fn new() -> Result<Self, Box<dyn std::error::Error>> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
            backends: wgpu::Backends::VULKAN,
            flags: wgpu::InstanceFlags::empty(),
            ..wgpu::InstanceDescriptor::new_without_display_handle()
        });
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::HighPerformance,
            ..Default::default()
        };
        let (device, queue) =
            block_on(block_on(instance.request_adapter(&options))?.request_device(&Default::default()))?;
        let buffer = |usage| {
            device.create_buffer(&wgpu::BufferDescriptor { label: None, size: 64, usage, mapped_at_creation: false })
        };
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: wgpu::BufferSize::new(16),
        };
        let entries =
            &[wgpu::BindGroupLayoutEntry { binding: 0, visibility: wgpu::ShaderStages::FRAGMENT, ty, count: None }];
        let layout = &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let material = |_| {
            let block = buffer(wgpu::BufferUsages::UNIFORM);
            let entries = &[wgpu::BindGroupEntry { binding: 0, resource: block.as_entire_binding() }];
            device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
        };
        let target = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: FORMAT,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
            view_formats: &[],
        });
        let layouts = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(layout)], ..Default::default() };
        let layouts = device.create_pipeline_layout(&layouts);
        Ok(Self {
            target: target.create_view(&Default::default()),
            pipelines: [None, Some(wgpu::BlendState::ALPHA_BLENDING)].map(|blend| pipeline(&device, &layouts, blend)),
            materials: (0..COUNT).map(material).collect(),
            meshes: (0..COUNT).map(|_| buffer(wgpu::BufferUsages::VERTEX | wgpu::BufferUsages::INDEX)).collect(),
            submitted: VecDeque::new(),
            device,
            queue,
        })
    }
}

fn pipeline(
    device: &wgpu::Device,
    layout: &wgpu::PipelineLayout,
    blend: Option<wgpu::BlendState>,
) -> wgpu::RenderPipeline {
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(SHADER.into()),
    });
    let attributes = &wgpu::vertex_attr_array![0 => Float32x4];
    let buffers = &[wgpu::VertexBufferLayout { array_stride: 16, step_mode: wgpu::VertexStepMode::Vertex, attributes }];
    let targets = &[Some(wgpu::ColorTargetState { blend, ..FORMAT.into() })];
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(layout),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

impl Api for Wgpu {
    fn frame(&mut self, changes: Changes) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let color = wgpu::RenderPassColorAttachment {
            view: &self.target,
            depth_slice: None,
            resolve_target: None,
            ops: Default::default(),
        };
        let mut pass = encoder
            .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(color)], ..Default::default() });
        for step in changes.steps() {
            if let Some(pipeline) = step.pipeline {
                pass.set_pipeline(&self.pipelines[pipeline]);
            }
            if let Some(material) = step.material {
                pass.set_bind_group(0, &self.materials[material], &[]);
            }
            if let Some(mesh) = step.mesh {
                pass.set_vertex_buffer(0, self.meshes[mesh].slice(..));
                pass.set_index_buffer(self.meshes[mesh].slice(..), wgpu::IndexFormat::Uint16);
            }
            pass.draw_indexed(0..3, 0, 0..1);
        }
        drop(pass);
        self.submitted.push_back(self.queue.submit([encoder.finish()]));
        if self.submitted.len() > IN_FLIGHT {
            let wait = wgpu::PollType::Wait { submission_index: self.submitted.pop_front(), timeout: None };
            self.device.poll(wait).expect("the GPU works");
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    workload::measure(&mut Wgpu::new()?);
    Ok(())
}
