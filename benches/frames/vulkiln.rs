//! Vulkiln's side of the frame benchmark. `VULKILN_STATS` names a file for the engine's own figures, and `OUT_OF_VIEW`
//! adds that many still objects behind a scene's camera. With `HEADLESS=1` it draws to a texture, and presents nothing.

mod crowds;
mod loads;
mod plan;

use std::{env, fs, mem};

use vulkiln::prelude::*;

use crowds::Velocity;
use loads::Home;
use plan::{Load, Plan};

/// Bodies are timed from when most have landed, and none has come to rest.
const FRAMES_OF_FALLING: u32 = 80;

struct Benchmark {
    plan: Plan,
    /// A scene, until its entities have been spawned.
    scene: Option<Handle<Model>>,
    has_begun: bool,
    frames_to_skip: u32,
    /// A game is updated between slow frames too. Things move once for each frame, as in Bevy.
    has_drawn: bool,
}

impl Benchmark {
    fn new(mut plan: Plan, context: &mut Context) -> Result<Self> {
        let this_thread = || fs::canonicalize("/proc/thread-self");
        plan.engine_threads =
            rayon::broadcast(|_| this_thread()).into_iter().chain([this_thread()]).flatten().collect();
        let settings = Settings::new().msaa(1).ambient_occlusion(false).bloom(false).shadow_size(plan::SHADOW_SIZE);
        context.world.settings = settings.shadow_cascades(plan::CASCADES).shadow_distance(Some(plan::SHADOW_DISTANCE));
        context.clock.set_paused(true);
        let (mut scene, mut frames_to_skip) = (None, 0);
        match plan.load {
            Load::Scene => scene = Some(context.assets.load(&plan.file)),
            Load::Sprites => loads::sprites(context, &plan),
            Load::Characters => loads::characters(context, &plan),
            Load::Particles => loads::particles(&mut context.world),
            Load::Bodies => {
                loads::bodies(&mut context.world);
                frames_to_skip = FRAMES_OF_FALLING;
            }
        }
        Ok(Self { plan, scene, has_begun: false, frames_to_skip, has_drawn: false })
    }
}

impl Game for Benchmark {
    fn update(&mut self, context: &mut Context) -> Result {
        let (world, plan) = (&mut context.world, &self.plan);
        if let Some(model) = self.scene.take() {
            loads::scene(world, &model.wait()?.scene, plan)?;
        }
        if !mem::take(&mut self.has_drawn) {
            return Ok(());
        }
        if let Some((forward, turn)) = plan.camera() {
            for (place, Home(_, home), _) in world.query_mut::<(&mut Transform, &Home, &Viewpoint)>() {
                place.translation = home.translation - Vec3::Z * forward;
                place.rotation = Quat::from_rotation_y(turn) * home.rotation;
            }
        }
        if plan.is_playing() {
            for (place, &Home(node, home), _) in world.query_mut::<(&mut Transform, &Home, &Shape)>() {
                place.translation = home.translation + Vec3::Y * plan.lift(node);
            }
            for (Transform { translation, .. }, velocity) in world.query_mut::<(&mut Transform, &mut Velocity)>() {
                velocity.carry([&mut translation.x, &mut translation.y]);
            }
        }
        Ok(())
    }

    fn draw(&mut self, context: &mut Context, target: Texture) -> Result {
        context.draw(target)?;
        self.has_begun |= self.scene.is_none() && !context.assets.is_loading() && context.pipelines.is_idle();
        if !self.has_begun {
            return Ok(());
        }
        self.has_drawn = true;
        if self.plan.is_playing() {
            context.clock.nudge(plan::STEP);
        }
        if self.frames_to_skip > 0 {
            self.frames_to_skip -= 1;
        } else if self.plan.count_frame() {
            context.exit();
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    let (plan, [width, height]) = (Plan::from_arguments(env!("CARGO_MANIFEST_DIR")), plan::SIZE);
    let app = App::new("Frame benchmark").size(width, height).vsync(false).ui(false);
    let app = env::var_os("VULKILN_STATS").into_iter().fold(app, App::stats);
    if env::var_os("HEADLESS").is_none() {
        return app.run(|context| Benchmark::new(plan, context));
    }
    run_headless(app, plan).inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run_headless(app: App, plan: Plan) -> Result {
    let mut game = app.headless(|context| Benchmark::new(plan, context))?;
    while !game.has_exited() {
        game.update(0.0)?;
        game.draw()?;
    }
    game.finish()
}
