use vulkiln::prelude::*;

struct Catch {
    bowl: Entity,
}

impl Catch {
    fn new(context: &mut Context) -> Result<Self> {
        context.input.bind("left", (Key::ArrowLeft, Key::A));
        context.input.bind("right", (Key::ArrowRight, Key::D));

        let world = &mut context.world;
        world.spawn((Transform::at(Vec3::new(0.0, 4.0, 11.0)).looking_at(Vec3::Y * 2.5), Viewpoint::new()));
        world.spawn((Shape::new(Geometry::plane(Vec2::splat(40.0)), Material::dielectric(Color::hex(0x6a9a50), 0.9)),));
        let bowl = Shape::new(Geometry::torus(0.8, 0.2), Material::metal(Color::hex(0xe8b868), 0.3));
        Ok(Self { bowl: world.spawn((Transform::at(Vec3::Y * 0.2), bowl)) })
    }
}

impl Game for Catch {
    fn fixed_update(&mut self, context: &mut Context) -> Result {
        let stride = context.input.axis("left", "right") * 9.0 * context.clock.delta();
        let bowl = &mut context.world.get_mut::<Transform>(self.bowl)?.translation;
        bowl.x = (bowl.x + stride).clamp(-5.0, 5.0);
        Ok(())
    }
}

fn main() -> ExitCode {
    App::new("Catch").run(Catch::new)
}
