//! A surface with a value for each object, and a post effect. Edit their files while it runs; F1 shows their sliders.

use vulkiln::prelude::*;

fn main() -> ExitCode {
    App::new("Lanterns").hot_reload(true).run(|context| {
        let mut scene = Scene::new();
        scene.environment = Environment::Uniform(Vec3::new(0.03, 0.035, 0.06));
        let paper = Material::dielectric(Vec3::splat(0.1), 0.6).with_surface("examples/shaders/lantern.surface");
        let paper = scene.add_material(paper);
        for (x, color) in [(-2.4, [1.0, 0.15, 0.02]), (0.0, [0.2, 0.9, 0.05]), (2.4, [0.05, 0.2, 1.0])] {
            let lantern = scene.add_object(Geometry::sphere(1.0), paper, Transform::at(Vec3::X * x));
            scene.set_instance_values(lantern, &[Vec3::from(color).extend(x)]);
        }
        let camera = Camera::look_at(Vec3::new(0.0, 1.0, 7.0), Vec3::ZERO);
        let mut settings = Settings::new().exposure(Some(1.0)).effect("examples/shaders/vignette.post");
        let mut renderer = Renderer::new(&mut context.device, &mut context.pipelines)?;
        Ok(move |context: &mut Context, target| {
            settings.time = context.clock.elapsed() as f32;
            Ok(renderer.draw(&mut context.device, &mut context.pipelines, &scene, &camera, &settings, target)?)
        })
    })
}
