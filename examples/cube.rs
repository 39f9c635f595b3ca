//! A textured cube on the bare device: vertex and index buffers, a texture with mips, and push constants.
//! Drag to turn it. Its shaders are examples/shaders/cube.vert and cube.frag.

use vulkiln::device::Bindings;
use vulkiln::prelude::*;

shader_struct! {
    struct Vertex { position: Vec3, normal: Vec3, uv: Vec2 }
}

shader_struct! {
    /// Checked against the shader's block, field by field, at each reload too.
    struct Placement { clip_from_world: Mat4, world_from_cube: Mat4 }
}

struct Cube {
    pipeline: LivePipeline,
    vertices: Buffer,
    indices: Buffer,
    index_count: u32,
    material: Bindings,
    orbit: OrbitCamera,
}

impl Cube {
    fn new(context: &mut Context) -> Result<Cube> {
        // A cube hides its own far side, so culling does the work of a depth buffer.
        let state = GraphicsState::new().vertex_buffer(VertexLayout::of::<Vertex>()).cull(Cull::Back);
        let program = Program::graphics("examples/shaders/cube.vert", "examples/shaders/cube.frag");
        let pipeline = context.pipelines.graphics(program, state.color(context.format(), Blend::REPLACE));

        let shape = Geometry::cuboid(Vec3::ONE);
        let vertex =
            |i: usize| Vertex { position: shape.positions()[i], normal: shape.normals()[i], uv: shape.uvs(0)[i] };
        let vertices: Vec<Vertex> = (0..shape.positions().len()).map(vertex).collect();

        let device = &mut context.device;
        let description = TextureDescription::new("checks", Format::Rgba8Srgb, 256, 256).all_mips();
        let checks = device.create_texture_with(&description, checks().as_flattened())?;
        let sampler = device.sampler(&SamplerDescription::LINEAR)?;
        Ok(Cube {
            pipeline,
            vertices: device.create_buffer_with("cube", BufferUsage::VERTEX, vertices.as_slice())?,
            indices: device.create_buffer_with("cube", BufferUsage::INDEX, shape.indices())?,
            index_count: shape.indices().len() as u32,
            material: device.create_bindings("checks", [("albedo", checks.sampled(sampler))]),
            orbit: OrbitCamera::new(Camera::look_at(Vec3::new(1.4, 1.3, 2.2), Vec3::ZERO), Vec3::ZERO),
        })
    }
}

fn checks() -> Vec<[u8; 4]> {
    let texel =
        |x: u32, y: u32| if (x / 32 + y / 32).is_multiple_of(2) { [240, 130, 30, 255] } else { [30, 90, 200, 255] };
    (0..256).flat_map(|y| (0..256).map(move |x| texel(x, y))).collect()
}

impl Game for Cube {
    fn update(&mut self, context: &mut Context) -> Result {
        self.orbit.update(context);
        Ok(())
    }

    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        let camera = self.orbit.camera();
        let placement = Placement {
            clip_from_world: camera.projection.matrix(context.aspect()) * camera.view(),
            world_from_cube: Mat4::from_rotation_y(context.clock.elapsed() as f32 * 0.5),
        };
        let targets = RenderTargets::new("cube").color(ColorTarget::clear(target, [0.1, 0.1, 0.12, 1.0]));
        context.device.render_pass(&targets, |pass| {
            let Some(pipeline) = context.pipelines.get(&self.pipeline) else { return };
            pass.set_pipeline(pipeline);
            pass.bind(0, self.material);
            pass.push_constants(&placement);
            pass.set_vertex_buffer(0, self.vertices);
            pass.set_index_buffer(self.indices, IndexFormat::U32);
            pass.draw_indexed(0..self.index_count, 0, 0..1);
        })?;
        Ok(())
    }
}

fn main() -> ExitCode {
    App::new("Cube").hot_reload(true).run(Cube::new)
}
