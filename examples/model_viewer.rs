//! A model viewer on the renderer: `cargo run --example model_viewer -- MODEL.glb`. Drag to turn, and scroll to zoom.
//! With no file it shows a golden ring.

use vulkiln::egui;
use vulkiln::prelude::*;

struct ModelViewer {
    scene: Scene,
    animator: Animator,
    orbit: OrbitCamera,
    renderer: Renderer,
    settings: Settings,
}

impl ModelViewer {
    fn new(context: &mut Context) -> Result<ModelViewer> {
        let scene = match std::env::args_os().nth(1) {
            Some(path) => Model::load(path)?.scene,
            None => golden_ring(),
        };
        Ok(ModelViewer {
            animator: Animator::playing_defaults(&scene),
            orbit: OrbitCamera::new(scene.default_camera(context.aspect()), scene.bounds().center()),
            renderer: Renderer::new(&mut context.device, &mut context.pipelines)?,
            settings: Settings::new(),
            scene,
        })
    }
}

fn golden_ring() -> Scene {
    let mut scene = Scene::new();
    let gold = scene.add_material(Material::metal(Vec3::new(1.0, 0.77, 0.34), 0.35));
    scene.add_object(Geometry::torus(1.0, 0.4), gold, Transform::IDENTITY);
    scene
}

impl Game for ModelViewer {
    fn update(&mut self, context: &mut Context) -> Result {
        self.orbit.update(context);
        self.animator.advance(context.clock.delta());
        self.animator.apply(&mut self.scene);
        Ok(())
    }

    fn draw(&mut self, Context { device, pipelines, .. }: &mut Context, target: Texture) -> Result {
        Ok(self.renderer.draw(device, pipelines, &self.scene, self.orbit.camera(), &self.settings, target)?)
    }

    fn ui(&mut self, _: &mut Context, ui: &mut egui::Ui) {
        egui::Window::new("Look").show(ui.ctx(), |ui| {
            ui.checkbox(&mut self.settings.shadows, "Shadows");
            ui.checkbox(&mut self.settings.bloom, "Bloom");
        });
    }
}

fn main() -> ExitCode {
    App::new("Model viewer").run(ModelViewer::new)
}
