//! A geometry shader: each point grows into a blade of grass that bends in the wind.
//! Its shaders are examples/shaders/grass.vert, grass.geom and grass.frag.

use vulkiln::prelude::*;
use vulkiln::shader::Stage;

fn main() -> ExitCode {
    App::new("Grass").hot_reload(true).run(|context| {
        let program = Program::graphics("examples/shaders/grass.vert", "examples/shaders/grass.frag")
            .stage(Stage::Geometry, "examples/shaders/grass.geom");
        let state = GraphicsState::new().topology(Topology::Points).color(context.format(), Blend::REPLACE);
        let grass = context.pipelines.graphics(program, state);

        Ok(move |context: &mut Context, target| {
            let targets = RenderTargets::new("grass").color(ColorTarget::clear(target, [0.35, 0.55, 0.85, 1.0]));
            Ok(context.device.render_pass(&targets, |pass| {
                let Some(pipeline) = context.pipelines.get(&grass) else { return };
                pass.set_pipeline(pipeline);
                pass.push_constants(&(context.clock.elapsed() as f32));
                pass.draw(0..8000, 0..1);
            })?)
        })
    })
}
