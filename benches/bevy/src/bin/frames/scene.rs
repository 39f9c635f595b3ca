//! A glTF scene through its own camera, with the sun's shadows.

use bevy::prelude::*;

use crate::{Benchmark, count_frame};

/// Where a camera or a moving node is in the file.
#[derive(Component)]
struct Home(Transform);

#[derive(Component)]
struct Mover(usize);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (set_up_view, find_movers, play).chain().after(count_frame));
}

fn spawn(mut commands: Commands, mut benchmark: ResMut<Benchmark>, assets: Res<AssetServer>) {
    commands.spawn(WorldAssetRoot(benchmark.load(&assets, "#Scene0")));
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
        commands.entity(entity).insert(crate::cascades());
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
    benchmark: Res<Benchmark>,
    camera: Single<(&mut Transform, &Home), (With<Camera3d>, Without<Mover>)>,
    mut movers: Query<(&mut Transform, &Home, &Mover)>,
) {
    if let Some((forward, turn)) = benchmark.plan.camera() {
        let (mut place, Home(home)) = camera.into_inner();
        place.translation = home.translation - Vec3::Z * forward;
        place.rotation = Quat::from_rotation_y(turn) * home.rotation;
    }
    for (mut place, Home(home), &Mover(index)) in &mut movers {
        place.translation = home.translation + Vec3::Y * benchmark.plan.lift(index);
    }
}
