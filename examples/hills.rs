//! Tessellation: hills from flat squares, cut more finely where they are near.
//! Drag to turn it. Its shaders are examples/shaders/hills.*.

use vulkiln::prelude::*;
use vulkiln::shader::Stage;

shader_struct! {
    struct View { clip_from_world: Mat4, eye: Vec3 }
}

fn main() -> ExitCode {
    App::new("Hills").hot_reload(true).run(|context| {
        let program = Program::graphics("examples/shaders/hills.vert", "examples/shaders/hills.frag")
            .stage(Stage::TessellationControl, "examples/shaders/hills.tesc")
            .stage(Stage::TessellationEvaluation, "examples/shaders/hills.tese");
        let state = GraphicsState::new().topology(Topology::Patches(4)).color(context.format(), Blend::REPLACE);
        let pipeline = context.pipelines.graphics(program, state.depth(Format::Depth32Float, Compare::Greater, true));
        let mut orbit = OrbitCamera::new(Camera::look_at(Vec3::new(0.0, 4.0, 9.0), Vec3::ZERO), Vec3::ZERO);
        let mut depth: Option<([u32; 2], Texture)> = None;

        Ok(move |context: &mut Context, target| {
            orbit.update(context);
            let (camera, size @ [width, height]) = (orbit.camera(), context.size());
            if let Some((_, outgrown)) = depth.take_if(|(old, _)| *old != size) {
                context.device.destroy_texture(outgrown);
            }
            let description =
                TextureDescription::new("depth", Format::Depth32Float, width, height).usage(TextureUsage::TARGET);
            let (_, depth) = match depth {
                Some(depth) => depth,
                None => *depth.insert((size, context.device.create_texture(&description)?)),
            };
            let view = View {
                clip_from_world: camera.projection.matrix(context.aspect()) * camera.view(),
                eye: camera.view().inverse().translation.into(),
            };
            let targets = RenderTargets::new("hills").color(ColorTarget::clear(target, [0.35, 0.55, 0.85, 1.0]));
            Ok(context.device.render_pass(&targets.depth(DepthTarget::clear(depth, 0.0).discard()), |pass| {
                let Some(pipeline) = context.pipelines.get(&pipeline) else { return };
                pass.set_pipeline(pipeline);
                pass.push_constants(&view);
                pass.draw(0..4, 0..16 * 16);
            })?)
        })
    })
}
