//! A pond that shows the surfaces in this folder: `cargo run --example surfaces`. Edit any of them while it runs.
//! Each argument is a post effect, such as `examples/effects/outline.post`.

use std::f32::consts::TAU;
use std::path::Path;

use vulkiln::glam::Affine3A;
use vulkiln::prelude::*;
use vulkiln::scene::{CustomShader, Mesh, Node, Sky};

struct Pond {
    scene: Scene,
    orbit: OrbitCamera,
    renderer: Renderer,
    settings: Settings,
}

impl Pond {
    fn new(context: &mut Context) -> Result<Pond> {
        let target = Vec3::new(0.0, 0.3, 0.0);
        Ok(Pond {
            scene: scene(),
            orbit: OrbitCamera::new(Camera::look_at(Vec3::new(0.9, 1.9, 4.3), target), target),
            renderer: Renderer::new(&mut context.device, &mut context.pipelines)?,
            settings: std::env::args_os().skip(1).fold(Settings::new(), Settings::effect),
        })
    }
}

fn surface(file: &str) -> CustomShader {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/surfaces").join(file).into()
}

fn white_with(surface: CustomShader) -> Material {
    Material::dielectric(Vec3::ONE, 0.7).with_surface(surface)
}

fn scene() -> Scene {
    let mut scene = Scene::new();
    let mut add = |geometry, material, at| {
        let material = scene.add_material(material);
        scene.add_object(geometry, material, at)
    };
    add(ground(), Material::dielectric(Vec3::new(0.5, 0.38, 0.22), 0.9), Transform::IDENTITY);
    add(Geometry::plane(Vec2::splat(7.0)), white_with(surface("water.surface")), Transform::IDENTITY);
    add(Geometry::sphere(0.65), white_with(surface("dissolve.surface")), Transform::at(Vec3::new(-0.8, 0.8, -0.3)));

    // Two materials share a surface, and give one of its uniforms different values.
    let buoy = Transform::at(Vec3::new(0.9, 0.05, 0.6)).rotated(Quat::from_rotation_x(0.2));
    add(Geometry::torus(0.5, 0.2), white_with(surface("toon.surface")), buoy);
    let yellow = surface("toon.surface").with("paint", Vec3::new(0.95, 0.65, 0.05));
    add(Geometry::sphere(0.3), white_with(yellow), Transform::at(Vec3::new(-0.4, 0.08, 1.3)));
    add_reeds(&mut scene);
    let mut sky = Sky::default();
    (sky.sun_direction, sky.clouds) = (Vec3::new(-0.7, 0.6, 0.25), 0.5);
    scene.environment = Environment::Sky(sky);
    scene
}

fn ground_height(place: Vec2) -> f32 {
    let from_shore = place.length() - 2.4 - 0.3 * (1.3 * place.x).sin() * (1.7 * place.y + 1.0).cos();
    0.5 * (from_shore - 0.45).tanh() + 0.2 - 0.5 * (-place.length_squared() / 2.0).exp()
}

fn ground() -> Geometry {
    let point = |place: Vec2| Vec3::new(place.x, ground_height(place), place.y);
    Geometry::parametric([96, 96], |uv| {
        let place = (uv - 0.5) * 14.0;
        let [down, across] = [Vec2::Y, Vec2::X].map(|axis| point(place + 0.01 * axis) - point(place));
        (point(place), down.cross(across).normalize())
    })
}

/// One draw for all the blades, each with an instance value that says how dry it is.
fn add_reeds(scene: &mut Scene) {
    let blade = Geometry::parametric([1, 5], |uv| {
        (Vec3::new((uv.x - 0.5) * 0.06 * uv.y.sqrt(), 1.0 - uv.y, 0.0), Vec3::new(0.0, 0.6, 0.8))
    });
    let material = white_with(surface("wind.surface")).with(|material| material.vertex_reach = Some(1.0));
    let material = scene.add_material(material);
    let mut node = Node::default();
    node.mesh = Some(scene.add_mesh(Mesh::new(blade, material)));
    for index in 0..12_000 {
        // Square multiples of irrational numbers spread evenly and look random.
        let [turn, out, twist, size] =
            [2f64, 3.0, 5.0, 7.0].map(|prime| (f64::from(index).powi(2) * prime.sqrt()).fract() as f32);
        let place = Vec2::from_angle(turn * TAU) * (2.7 + 3.0 * out * out);
        let height = (0.5 + 0.7 * size) * (0.55 - 0.13 * place.y).clamp(0.2, 0.95);
        let at = Vec3::new(place.x, ground_height(place), place.y);
        let rotation = Quat::from_rotation_y(twist * TAU);
        node.instances.push(Affine3A::from_scale_rotation_translation(Vec3::splat(height), rotation, at));
        node.instance_values.push(Vec4::X * (size * twist));
    }
    scene.add_node(node);
}

impl Game for Pond {
    fn update(&mut self, context: &mut Context) -> Result {
        self.orbit.update(context);
        self.settings.time = context.clock.elapsed() as f32;
        Ok(())
    }

    fn draw(&mut self, Context { device, pipelines, .. }: &mut Context, target: Texture) -> Result {
        Ok(self.renderer.draw(device, pipelines, &self.scene, self.orbit.camera(), &self.settings, target)?)
    }
}

fn main() -> ExitCode {
    App::new("Surfaces").run(Pond::new)
}
