//! Transform feedback: a fountain whose sparks live in two buffers, each captured from the other in turn. A geometry
//! shader drops those that have burnt out, and the CPU never learns how many are left.
//! Its shaders are examples/shaders/sparks*.

use vulkiln::device::RenderPass;
use vulkiln::prelude::*;
use vulkiln::shader::Stage;
use vulkiln::shader::settings::FeedbackBuffer;

const BIRTHS_A_SECOND: f32 = 3000.0;

shader_struct! {
    struct Spark { position: Vec2, velocity: Vec2, life: f32 }
}

shader_struct! {
    struct Step { seconds: f32, is_birth: u32 }
}

fn main() -> ExitCode {
    App::new("Sparks").hot_reload(true).run(|context| {
        let points = GraphicsState::new().topology(Topology::Points).vertex_buffer(VertexLayout::of::<Spark>());
        let layout = FeedbackBuffer::new().output("next.position").output("next.velocity").output("next.life");
        let mover = Program::vertex("examples/shaders/sparks_move.vert")
            .stage(Stage::Geometry, "examples/shaders/sparks_keep.geom")
            .options(|options| options.feedback([layout]));
        let mover = context.pipelines.graphics(mover, points.clone());
        let painter = Program::graphics("examples/shaders/sparks.vert", "examples/shaders/sparks.frag");
        let painter = context.pipelines.graphics(painter, points.color(context.format(), Blend::ADD));
        let mut old = context.device.create_feedback::<Spark>("sparks", 20_000)?;
        let mut new = context.device.create_feedback::<Spark>("other sparks", 20_000)?;
        let mut born = 0u32;

        Ok(move |context: &mut Context, target| {
            let (seconds, aspect) = (context.clock.delta().min(0.1), context.aspect());
            if let Some(mover) = context.pipelines.get(&mover) {
                let births = (BIRTHS_A_SECOND * seconds) as u32;
                let step = |pass: &mut RenderPass<'_>| {
                    pass.push_constants(&Step { seconds, is_birth: 0 });
                    pass.draw_captured(old, 0..1);
                    // One instance for each birth, whose number seeds it.
                    pass.push_constants(&Step { seconds, is_birth: 1 });
                    pass.draw(0..1, born..born + births);
                };
                context.device.capture_pass("move sparks", |pass| {
                    pass.set_pipeline(mover);
                    pass.set_vertex_buffer(0, old);
                    pass.capture(&[new], step);
                })?;
                (old, new, born) = (new, old, (born + births) % (1 << 24));
            }
            let targets = RenderTargets::new("sparks").color(ColorTarget::clear(target, [0.0, 0.0, 0.01, 1.0]));
            Ok(context.device.render_pass(&targets, |pass| {
                let Some(painter) = context.pipelines.get(&painter) else { return };
                pass.set_pipeline(painter);
                pass.push_constants(&aspect);
                pass.set_vertex_buffer(0, old);
                pass.draw_captured(old, 0..1);
            })?)
        })
    })
}
