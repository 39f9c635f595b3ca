//! A steady frame allocates nothing and creates nothing.

use vulkiln::app::{Headless, Viewer, ViewerOptions};
use vulkiln::prelude::*;
use vulkiln::render::AntiAliasing;
use vulkiln::scene::{Mesh, Node, NodeId};
use vulkiln_testing::{Needs, gpu_test};

/// The game's motion must repeat after this many frames.
const PERIOD: u32 = 6;

/// It counts this thread's allocations, and the game is small enough to need no other.
fn check_steady<G: Game>(start: impl FnOnce(&mut Context) -> Result<G>) {
    let mut run = App::new("").size(64, 48).hot_reload(true).cache_folder(None).headless(start).unwrap();
    let play = |run: &mut Headless<G>| {
        for _ in 0..PERIOD {
            run.update(1.0 / 60.0).and_then(|()| run.draw()).unwrap();
        }
        run.parts().1.device.object_counts().created
    };
    play(&mut run);
    play(&mut run);
    let (before, mut after) = (play(&mut run), 0);
    let allocations = allocation_counter::measure(|| after = play(&mut run));
    assert_eq!((allocations.count_total, after), (0, before));
}

struct Town {
    scene: Scene,
    movers: Vec<NodeId>,
    renderer: Renderer,
    settings: Settings,
    frame: u32,
}

impl Town {
    fn new(context: &mut Context) -> Result<Town> {
        let mut scene = Scene::new();
        let material = scene.add_material(Material::default());
        let mesh = scene.add_mesh(Mesh::new(Geometry::sphere_with_sides(2.0, 16).with_levels(), material));
        let place = |index: u32| Transform::at(Vec3::new((index % 20) as f32 - 10.0, 0.0, (index / 20) as f32) * 3.0);
        let nodes = (0..400).map(|index| scene.add_node(Node::new(place(index)).with(|node| node.mesh = Some(mesh))));
        let mut movers: Vec<_> = nodes.collect::<Vec<_>>().into_iter().step_by(10).collect();
        scene.add_light(Light::directional(3.0), Transform::at(Vec3::ONE).looking_at(Vec3::ZERO));
        movers.push(scene.add_light(Light::point(9.0).range(9.0).shadows(true), place(30)));
        let renderer = Renderer::new(&mut context.device, &mut context.pipelines)?;
        let settings = Settings::new().msaa(1).shadow_size(128).anti_aliasing(AntiAliasing::Temporal);
        Ok(Town { scene, movers, renderer, settings, frame: 0 })
    }
}

impl Game for Town {
    fn update(&mut self, _: &mut Context) -> Result {
        self.frame = (self.frame + 1) % PERIOD;
        for &node in &self.movers {
            let mut place = self.scene.node(node).transform;
            place.translation.y = self.frame as f32;
            self.scene.set_transform(node, place);
        }
        Ok(())
    }

    fn draw(&mut self, Context { device, pipelines, .. }: &mut Context, target: Texture) -> Result {
        let camera = Camera::look_at(Vec3::new(self.frame as f32, 0.0, -3.0), Vec3::Z * 30.0);
        Ok(self.renderer.draw(device, pipelines, &self.scene, &camera, &self.settings, target)?)
    }
}

#[test]
fn a_town_in_motion() {
    gpu_test(Needs::new(), |_| check_steady(Town::new));
}

#[test]
fn the_viewer_with_the_showcase() {
    let mut options = ViewerOptions::default();
    options.settings.shadow_size = 128;
    gpu_test(Needs::new(), |_| check_steady(|_| Viewer::new(options)));
}

#[test]
fn a_surface_an_effect_and_a_toy_with_a_buffer() {
    gpu_test(Needs::new(), |_| {
        for (file, effect) in [("surfaces/dissolve.surface", Some("effects/outline.post")), ("toys/ink.frag", None)] {
            let example = |name| std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name);
            let mut options = ViewerOptions::default();
            (options.file, options.settings.shadow_size) = (Some(example(file)), 128);
            options.effects.extend(effect.map(example));
            check_steady(|_| Viewer::new(options));
        }
    });
}
