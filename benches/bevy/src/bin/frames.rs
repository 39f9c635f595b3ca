//! Bevy's side of the frame benchmark: a glTF scene through its own camera, with the sun's shadows.

#[path = "../../../frames/plan.rs"]
mod plan;

use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering};

use bevy::light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap};
use bevy::prelude::*;
use bevy::render::render_resource::PipelineCache;
use bevy::render::{Render, RenderApp};
use bevy::window::PresentMode;
use bevy::winit::WinitSettings;

/// Frames since the scene appeared or a pipeline was last waited for.
static QUIET_FRAMES: AtomicU32 = AtomicU32::new(0);
/// Assets reach the GPU, and ask for their pipelines, over a few frames.
const QUIET_ENOUGH: u32 = 4;

#[derive(Resource)]
struct Benchmark {
    plan: plan::Plan,
    has_begun: bool,
}

/// Where a camera or a moving node is in the file.
#[derive(Component)]
struct Home(Transform);

#[derive(Component)]
struct Mover(usize);

fn main() -> ExitCode {
    let plan = plan::Plan::from_arguments();
    let mut app = vulkiln_bevy_peer::app(plan::SIZE, plan.scene.parent().expect("a file is in a folder"));
    app.insert_resource(Benchmark { plan, has_begun: false })
        .insert_resource(WinitSettings::continuous())
        .insert_resource(DirectionalLightShadowMap { size: plan::SHADOW_SIZE as usize })
        .add_systems(Startup, start)
        .add_systems(Update, (set_up_view, find_movers, play).chain());
    app.sub_app_mut(RenderApp).add_systems(Render, |pipelines: Res<PipelineCache>| {
        if pipelines.waiting_pipelines().next().is_some() {
            QUIET_FRAMES.store(0, Ordering::Relaxed);
        }
    });
    if app.run().is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn start(mut commands: Commands, benchmark: Res<Benchmark>, assets: Res<AssetServer>, mut window: Single<&mut Window>) {
    window.present_mode = PresentMode::AutoNoVsync;
    let file = benchmark.plan.scene.file_name().unwrap_or_default().display();
    commands.spawn(WorldAssetRoot(assets.load(format!("{file}#Scene0"))));
}

fn set_up_view(
    mut commands: Commands,
    cameras: Query<(Entity, &Transform), Added<Camera3d>>,
    mut suns: Query<(Entity, &mut DirectionalLight), Added<DirectionalLight>>,
) {
    for (camera, place) in &cameras {
        commands.entity(camera).insert((vulkiln_bevy_peer::camera(), Home(*place)));
    }
    for (entity, mut sun) in &mut suns {
        sun.shadow_maps_enabled = true;
        let (num_cascades, maximum_distance) = (plan::CASCADES as usize, plan::SHADOW_DISTANCE);
        commands
            .entity(entity)
            .insert(CascadeShadowConfigBuilder { num_cascades, maximum_distance, ..default() }.build());
    }
}

fn find_movers(
    mut commands: Commands,
    benchmark: Res<Benchmark>,
    meshes: Query<&ChildOf, Added<Mesh3d>>,
    nodes: Query<(&Name, &Transform)>,
) {
    for node in meshes.iter().map(ChildOf::parent) {
        let Ok((name, place)) = nodes.get(node) else { continue };
        let index = name.strip_prefix("GltfNode").and_then(|index| index.parse().ok());
        if let Some(index) = index.filter(|&index| benchmark.plan.moves(index)) {
            commands.entity(node).insert((Mover(index), Home(*place)));
        }
    }
}

fn play(
    mut benchmark: ResMut<Benchmark>,
    camera: Single<(&mut Transform, &Home), (With<Camera3d>, Without<Mover>)>,
    mut movers: Query<(&mut Transform, &Home, &Mover)>,
    mut exit: MessageWriter<AppExit>,
) {
    benchmark.has_begun |= QUIET_FRAMES.fetch_add(1, Ordering::Relaxed) >= QUIET_ENOUGH;
    if benchmark.has_begun && benchmark.plan.count_frame() {
        exit.write(AppExit::Success);
    }
    if let Some((forward, turn)) = benchmark.plan.camera() {
        let (mut place, Home(home)) = camera.into_inner();
        place.translation = home.translation - Vec3::Z * forward;
        place.rotation = Quat::from_rotation_y(turn) * home.rotation;
    }
    for (mut place, Home(home), &Mover(index)) in &mut movers {
        place.translation = home.translation + Vec3::Y * benchmark.plan.lift(index);
    }
}
