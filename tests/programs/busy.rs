//! A game that uses most of the engine at once, for the tests of faults and of GPUs' limits, and for the soak.

use std::fs;
use std::path::Path;

use vulkiln::prelude::*;

pub const SURFACE: &str = "surfaces/paint.surface";

/// Copies of the examples' files, which can be edited.
pub fn write_assets(folder: &Path) {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    for part in ["arcade/assets", "effects", "platformer/assets", "scenes", "shaders", "surfaces", "toys"] {
        fs::create_dir_all(folder.join(part)).unwrap();
        for file in fs::read_dir(examples.join(part)).unwrap().flatten().filter(|it| it.path().is_file()) {
            fs::copy(file.path(), folder.join(part).join(file.file_name())).unwrap();
        }
    }
    fs::write(folder.join(SURFACE), surface("tint")).unwrap();
}

pub fn surface(color: &str) -> String {
    format!(
        "uniform vec3 tint = vec3(0.8, 0.1, 0.1);
        uniform sampler2D grain; // @file(\"../arcade/assets/sprites.png\")
        void surface(inout Surface s) {{ s.base_color.rgb = {color} + 0.2 * texture(grain, s.uv).rgb; }}"
    )
}

pub struct Busy {
    toy: Toy,
    ripples: LivePipeline,
    /// The game's own: for the compute pass, and for the toy.
    textures: [Texture; 2],
    screens: [Handle<Image>; 2],
    sprite: Sprite,
}

impl Busy {
    pub fn start(context: &mut Context) -> Result<Self> {
        let Context { world, assets, pipelines, .. } = context;
        world.settings = Settings::new().shadow_size(128).effect("effects/outline.post");
        let from = |x, y, z| Transform::at(Vec3::new(x, y, z));
        world.spawn((Viewpoint::new(), from(0.0, 1.5, 5.0).looking_at(Vec3::Y)));
        world.spawn((Light::directional(3.0), from(1.0, 2.0, 1.0).looking_at(Vec3::ZERO)));
        world.spawn((Light::point(9.0).range(9.0).shadows(true), from(-1.0, 2.0, 1.0)));
        world.spawn((assets.load::<Model>("platformer/assets/robot.glb"), Animator::playing("Run")));
        world
            .spawn((Shape::new(Geometry::sphere(0.8), Material::default().with_surface(SURFACE)), from(0.0, 2.0, 0.0)));
        world.spawn((Emitter::new("platformer/assets/flame.particles").capacity(64), from(1.0, 0.0, 1.0)));
        let screens = [-1.5, 1.5].map(|x| {
            let image = Handle::from(Image::rendered(16, 16));
            let material = Material::unlit(Color::WHITE).with_texture(TextureSlot::BaseColor, &image);
            world.spawn((Shape::new(Geometry::cuboid(Vec3::ONE), material), from(x, 1.0, 0.0)));
            image
        });
        let sprite = Sprite::new(assets.load::<Image>("arcade/assets/sprites.png"));
        let ripples = pipelines.compute(Program::compute("shaders/ripples.comp"), ComputeState::new());
        Ok(Self { toy: Toy::new("toys/ink.frag"), ripples, textures: create_textures(context)?, screens, sprite })
    }
}

fn create_textures(context: &mut Context) -> Result<[Texture; 2]> {
    let description = TextureDescription::new("screen", Format::Rgba8Unorm, 16, 16);
    let mut create = |usage| context.device.create_texture(&description.usage(usage));
    Ok([create(TextureUsage::STORAGE)?, create(TextureUsage::TARGET)?])
}

impl Game for Busy {
    fn update(&mut self, context: &mut Context) -> Result {
        context.canvas.sprite(&self.sprite, [8.0, 8.0]).size([12.0, 12.0]);
        context.hud.text("Busy", [16.0, 2.0]).size(10.0);
        Ok(())
    }

    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        if let Some(pipeline) = context.pipelines.get(&self.ripples) {
            context.device.compute_pass("ripples", |pass| {
                pass.set_pipeline(pipeline);
                pass.set("picture", self.textures[0]);
                pass.push_constants(&0.5f32);
                pass.dispatch_threads([16, 16, 1]);
            })?;
            context.fill_image(&self.screens[0], self.textures[0])?;
        }
        self.toy.draw(&mut context.device, &mut context.pipelines, &ToyInputs::default(), self.textures[1])?;
        context.fill_image(&self.screens[1], self.textures[1])?;
        context.draw(target)
    }

    fn restore(&mut self, context: &mut Context) -> Result {
        create_textures(context).map(|textures| self.textures = textures)
    }
}
