//! Two monitors in a world: one shows what a second camera sees, and the other what a compute pass of our own draws.
//! A third camera has a corner of the window.

use vulkiln::prelude::*;

const SIDE: u32 = 256;

struct Monitors {
    ripples: LivePipeline,
    storage: Texture,
    picture: Handle<Image>,
}

impl Monitors {
    fn new(Context { world, assets, device, pipelines, .. }: &mut Context) -> Result<Self> {
        let robot: Handle<Model> = assets.load("examples/platformer/assets/robot.glb");
        world.spawn((robot, Animator::playing("Run")));
        world.spawn((Shape::new(Geometry::plane(Vec2::splat(8.0)), Material::dielectric(Color::hex(0x609060), 0.8)),));

        let [filmed, picture] = [(); 2].map(|()| Handle::from(Image::rendered(SIDE, SIDE)));
        for (x, shown) in [(-1.4, &filmed), (1.4, &picture)] {
            let screen = Material::unlit(Color::WHITE).with_texture(TextureSlot::BaseColor, shown);
            let shape = Shape::new(Geometry::cuboid(Vec3::new(1.4, 1.4, 0.05)), screen);
            world.spawn((Transform::at(Vec3::new(x, 0.9, -0.5)), shape));
        }
        let from = |x, y, z| Transform::at(Vec3::new(x, y, z)).looking_at(Vec3::Y * 0.7);
        world.spawn((from(0.0, 1.4, 4.0), Viewpoint::new()));
        world.spawn((from(1.0, 1.0, 1.5), Viewpoint::new().to_image(&filmed)));
        world.spawn((from(0.0, 6.0, 0.5), Viewpoint::new().region([0.78, 0.0], [1.0, 0.25]).order(1)));

        let description = TextureDescription::new("ripples", Format::Rgba8Unorm, SIDE, SIDE);
        let storage = device.create_texture(&description.usage(TextureUsage::STORAGE | TextureUsage::SAMPLED))?;
        let ripples = pipelines.compute(Program::compute("examples/shaders/ripples.comp"), ComputeState::new());
        Ok(Self { ripples, storage, picture })
    }
}

impl Game for Monitors {
    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        if let Some(pipeline) = context.pipelines.get(&self.ripples) {
            let time = context.clock.elapsed() as f32;
            context.device.compute_pass("ripples", |pass| {
                pass.set_pipeline(pipeline);
                pass.set("picture", self.storage);
                pass.push_constants(&time);
                pass.dispatch_threads([SIDE, SIDE, 1]);
            })?;
            context.fill_image(&self.picture, self.storage)?;
        }
        context.draw(target)
    }
}

fn main() -> ExitCode {
    App::new("Monitors").run(Monitors::new)
}
