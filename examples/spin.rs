//! A lit, spinning model. While it runs, edit examples/shaders/stripes.surface and save.

use vulkiln::prelude::*;

struct Spin(Entity);

impl Game for Spin {
    fn update(&mut self, context: &mut Context) -> Result {
        context.world.get_mut::<Transform>(self.0)?.rotation *= Quat::from_rotation_y(context.clock.delta());
        Ok(())
    }
}

fn main() -> ExitCode {
    App::new("Spin").run(|context| {
        let robot: Handle<Model> = context.assets.load("examples/platformer/assets/robot.glb");
        Ok(Spin(context.world.spawn((robot, Surfaces::only("Shell", "examples/shaders/stripes.surface")))))
    })
}
