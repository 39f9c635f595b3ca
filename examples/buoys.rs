//! One GLSL function shapes the sea on the GPU, and carries the buoys on the CPU. While it runs, edit
//! examples/shaders/waves.glsl and save: both follow.

use vulkiln::prelude::*;

struct Sea {
    waves: Handle<Functions>,
    buoys: Vec<(Entity, Vec2)>,
}

impl Sea {
    fn new(Context { world, assets, .. }: &mut Context) -> Result<Self> {
        let sheet = Geometry::parametric([128; 2], |uv| (60.0 * Vec3::new(uv.x - 0.5, 0.0, uv.y - 0.8), Vec3::Y));
        world.spawn((Shape::new(sheet, Material::default().with_surface("examples/shaders/sea.surface")),));
        world.spawn((Transform::at(Vec3::new(0.0, 4.5, 9.0)).looking_at(Vec3::Y), Viewpoint::new()));

        let buoy = Shape::new(Geometry::torus(0.4, 0.16), Material::dielectric(Color::hex(0xe02010), 0.5));
        let places = (0..24).map(|index| Vec2::from_angle(2.4 * index as f32) * 1.1 * (index as f32).sqrt());
        let buoys = places.map(|place| (world.spawn((buoy.clone(),)), place)).collect();
        Ok(Self { waves: assets.load("examples/shaders/waves.glsl"), buoys })
    }
}

impl Game for Sea {
    fn update(&mut self, context: &mut Context) -> Result {
        let Some(waves) = self.waves.get() else { return Ok(()) };
        let seconds = context.clock.elapsed() as f32;
        let arguments: Vec<_> = self.buoys.iter().map(|&(_, place)| (place, seconds)).collect();
        // A save can compile and still fail here, by an assertion or a changed signature. That need not end the game.
        let Ok(surface) = waves.map::<_, (Vec3, Vec3)>("wave", &arguments).inspect_err(|error| eprintln!("{error}"))
        else {
            return Ok(());
        };
        for (&(buoy, _), (point, normal)) in self.buoys.iter().zip(surface) {
            *context.world.get_mut(buoy)? = Transform::at(point).rotated(Quat::from_rotation_arc(Vec3::Y, normal));
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    App::new("Buoys").run(Sea::new)
}
