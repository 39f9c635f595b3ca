//! Vulkiln's side of the frame benchmark. `VULKILN_STATS` names a file for the engine's own figures, and `OUT_OF_VIEW`
//! adds that many still objects behind the camera.

mod plan;

use vulkiln::prelude::*;
use vulkiln::scene::{Node, NodeId};

use plan::Plan;

struct Benchmark {
    plan: Plan,
    scene: Scene,
    camera: Camera,
    movers: Vec<(NodeId, Transform)>,
    renderer: Renderer,
    settings: Settings,
}

impl Benchmark {
    fn new(plan: Plan, context: &mut Context) -> Result<Self> {
        let mut scene = Model::load(&plan.scene)?.scene;
        let camera = scene.default_camera(context.aspect());
        let movers = scene.nodes().filter(|(id, node)| node.mesh.is_some() && plan.moves(id.index()));
        let movers = movers.map(|(id, node)| (id, node.transform)).collect();
        add_out_of_view(&mut scene, std::env::var("OUT_OF_VIEW").map_or(Ok(0), |count| count.parse())?);
        let mut renderer = Renderer::new(&mut context.device, &mut context.pipelines)?;
        renderer.set_cache_folder(context.cache_folder().map(Into::into));
        let settings = Settings::new().msaa(1).ambient_occlusion(false).bloom(false).shadow_size(plan::SHADOW_SIZE);
        let settings = settings.shadow_cascades(plan::CASCADES).shadow_distance(Some(plan::SHADOW_DISTANCE));
        Ok(Self { plan, scene, camera, movers, renderer, settings })
    }
}

/// Copies of the last mesh, in a block that starts a kilometre behind the origin.
fn add_out_of_view(scene: &mut Scene, count: u32) {
    let mesh = scene.nodes().filter_map(|(_, node)| node.mesh).last();
    for index in 0..count {
        let cell = Vec3::new((index % 100) as f32 - 50.0, (index / 100 % 100) as f32, (index / 10_000) as f32);
        scene.add_node(Node::new(Transform::at(cell * 2.0 + Vec3::Z * 1000.0)).with(|node| node.mesh = mesh));
    }
}

impl Game for Benchmark {
    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        if self.renderer.is_ready() && self.plan.count_frame() {
            context.exit();
        }
        let mut camera = self.camera;
        if let Some((forward, turn)) = self.plan.camera() {
            camera.position.z -= forward;
            camera.rotation = Quat::from_rotation_y(turn) * camera.rotation;
        }
        for &(node, mut place) in &self.movers {
            place.translation.y += self.plan.lift(node.index());
            self.scene.set_transform(node, place);
        }
        let Context { device, pipelines, .. } = context;
        Ok(self.renderer.draw(device, pipelines, &self.scene, &camera, &self.settings, target)?)
    }
}

fn main() -> ExitCode {
    let (plan, [width, height]) = (Plan::from_arguments(), plan::SIZE);
    let app = App::new("Frame benchmark").size(width, height).vsync(false).ui(false);
    std::env::var_os("VULKILN_STATS").into_iter().fold(app, App::stats).run(|context| Benchmark::new(plan, context))
}
