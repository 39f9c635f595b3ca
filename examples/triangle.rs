//! A triangle. While it runs, edit examples/shaders/triangle.frag or triangle.vert and save.

use vulkiln::prelude::*;

fn main() -> ExitCode {
    App::new("Triangle").hot_reload(true).run(|context| {
        let program = Program::graphics("examples/shaders/triangle.vert", "examples/shaders/triangle.frag");
        let state = GraphicsState::new().color(context.format(), Blend::REPLACE);
        let triangle = context.pipelines.graphics(program, state);

        Ok(move |context: &mut Context, target| {
            let targets = RenderTargets::new("triangle").color(ColorTarget::clear(target, [0.1, 0.1, 0.12, 1.0]));
            Ok(context.device.render_pass(&targets, |pass| {
                if let Some(pipeline) = context.pipelines.get(&triangle) {
                    pass.set_pipeline(pipeline);
                    pass.draw(0..3, 0..1);
                }
            })?)
        })
    })
}
