//! Bevy's side of the frame benchmark.

mod characters;
#[path = "../../../../frames/crowds.rs"]
mod crowds;
#[path = "../../../../frames/plan.rs"]
mod plan;
mod scene;
mod sprites;

use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap};
use bevy::prelude::*;
use bevy::render::render_resource::PipelineCache;
use bevy::render::{Render, RenderApp};
use bevy::time::TimeUpdateStrategy;
use bevy::window::PresentMode;
use bevy::winit::WinitSettings;

use plan::{Load, Plan};

/// Frames since the assets were loaded or a pipeline was last waited for.
static QUIET_FRAMES: AtomicU32 = AtomicU32::new(0);
/// Assets reach the GPU, and ask for their pipelines, over a few frames.
const QUIET_ENOUGH: u32 = 4;

#[derive(Resource)]
struct Benchmark {
    plan: Plan,
    awaited: Vec<UntypedHandle>,
    has_begun: bool,
}

impl Benchmark {
    /// Loads the plan's file, or a labelled part of it, and keeps the timing from beginning without it.
    fn load<T: Asset>(&mut self, assets: &AssetServer, label: &str) -> Handle<T> {
        let file = self.plan.file.file_name().unwrap_or_default().display();
        let handle: Handle<T> = assets.load(format!("{file}{label}"));
        self.awaited.push(handle.clone().untyped());
        handle
    }
}

fn main() -> ExitCode {
    let plan = Plan::from_arguments(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."));
    let plugin: fn(&mut App) = match plan.load {
        Load::Scene => scene::plugin,
        Load::Sprites => sprites::plugin,
        Load::Characters => characters::plugin,
        Load::Bodies | Load::Particles => {
            eprintln!("Bevy has no physics or particles of its own");
            return ExitCode::from(2);
        }
    };
    let mut app = vulkiln_bevy_peer::app(plan::SIZE, plan.file.parent().expect("a file is in a folder"));
    app.insert_resource(Benchmark { plan, awaited: Vec::new(), has_begun: false })
        .insert_resource(WinitSettings::continuous())
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(plan::STEP)))
        .insert_resource(DirectionalLightShadowMap { size: plan::SHADOW_SIZE as usize })
        .add_systems(Startup, start)
        .add_systems(Update, count_frame);
    plugin(&mut app);
    app.sub_app_mut(RenderApp).add_systems(Render, |pipelines: Res<PipelineCache>| {
        if pipelines.waiting_pipelines().next().is_some() {
            QUIET_FRAMES.store(0, Ordering::Relaxed);
        }
    });
    if app.run().is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn start(mut window: Single<&mut Window>, mut time: ResMut<Time<Virtual>>) {
    window.present_mode = PresentMode::AutoNoVsync;
    time.pause();
}

fn count_frame(
    mut benchmark: ResMut<Benchmark>,
    assets: Res<AssetServer>,
    mut time: ResMut<Time<Virtual>>,
    mut exit: MessageWriter<AppExit>,
) {
    if !benchmark.awaited.iter().all(|handle| assets.is_loaded_with_dependencies(handle.id())) {
        return;
    }
    benchmark.has_begun |= QUIET_FRAMES.fetch_add(1, Ordering::Relaxed) >= QUIET_ENOUGH;
    if benchmark.has_begun && benchmark.plan.is_playing() {
        time.unpause();
    }
    if benchmark.has_begun && benchmark.plan.count_frame() {
        exit.write(AppExit::Success);
    }
}

fn cascades() -> impl Bundle {
    let (num_cascades, maximum_distance) = (plan::CASCADES as usize, plan::SHADOW_DISTANCE);
    CascadeShadowConfigBuilder { num_cascades, maximum_distance, ..default() }.build()
}
