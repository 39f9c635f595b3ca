//! Robots that run on the spot, on a floor under a sun.

use bevy::prelude::*;

use crate::{Benchmark, crowds};

/// `Run`, by its place in the file.
const CLIP: &str = "#Animation1";

/// On a character's root: what it plays, and from which second.
#[derive(Component)]
struct Playing(Handle<AnimationGraph>, AnimationNodeIndex, f32);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, (spawn_stage, spawn_characters)).add_systems(Update, start_clips);
}

fn spawn_stage(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let facing_the_origin = |from| Transform::from_translation(Vec3::from_array(from)).looking_at(Vec3::ZERO, Vec3::Y);
    let [red, green, blue] = crowds::FLOOR_COLOR;
    let (base_color, perceptual_roughness) = (Color::linear_rgb(red, green, blue), crowds::FLOOR_ROUGHNESS);
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::default().mesh().size(crowds::FLOOR_SIDE, crowds::FLOOR_SIDE))),
        MeshMaterial3d(materials.add(StandardMaterial { base_color, perceptual_roughness, ..default() })),
    ));
    let sun = DirectionalLight { illuminance: crowds::SUN_LUX, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, crate::cascades(), facing_the_origin(crowds::TOWARD_SUN)));
    commands.spawn((vulkiln_bevy_peer::camera(), facing_the_origin(crowds::EYE)));
}

fn spawn_characters(
    mut commands: Commands,
    mut benchmark: ResMut<Benchmark>,
    assets: Res<AssetServer>,
    mut graphs: ResMut<Assets<AnimationGraph>>,
) {
    let robot: Handle<WorldAsset> = benchmark.load(&assets, "#Scene0");
    let (graph, clip) = AnimationGraph::from_clip(benchmark.load(&assets, CLIP));
    let graph = graphs.add(graph);
    for (place, angle, start) in (0..crowds::CHARACTERS).map(crowds::character) {
        let place = Transform::from_translation(Vec3::from_array(place)).with_rotation(Quat::from_rotation_y(angle));
        commands.spawn((WorldAssetRoot(robot.clone()), place, Playing(graph.clone(), clip, start)));
    }
}

fn start_clips(
    mut commands: Commands,
    mut players: Query<(Entity, &mut AnimationPlayer), Added<AnimationPlayer>>,
    parents: Query<&ChildOf>,
    roots: Query<&Playing>,
) {
    for (entity, mut player) in &mut players {
        let Playing(graph, clip, start) =
            roots.get(parents.root_ancestor(entity)).expect("only characters have players");
        player.play(*clip).repeat().set_seek_time(*start);
        commands.entity(entity).insert(AnimationGraphHandle(graph.clone()));
    }
}
