//! Shows a sphere under a sun, with a standard material whose fragment shader is `material.wgsl` in a given folder.
//! The shader reloads as Bevy does by default, which waits 300 ms for a save to settle.

use std::process::ExitCode;

use bevy::pbr::{ExtendedMaterial, MaterialExtension};
use bevy::prelude::*;
use bevy::render::render_resource::AsBindGroup;
use bevy::shader::ShaderRef;

#[derive(Asset, AsBindGroup, TypePath, Clone, Default)]
struct Edited {}

impl MaterialExtension for Edited {
    fn fragment_shader() -> ShaderRef {
        "material.wgsl".into()
    }
}

type Surface = ExtendedMaterial<StandardMaterial, Edited>;

fn main() -> ExitCode {
    let Some(Ok(folder)) = std::env::args_os().nth(1).map(std::fs::canonicalize) else {
        eprintln!("usage: reload FOLDER, which holds material.wgsl");
        return ExitCode::from(2);
    };
    let mut app = vulkiln_bevy_peer::app([320, 240], &folder);
    app.add_plugins(MaterialPlugin::<Surface>::default()).add_systems(Startup, spawn);
    if app.run().is_success() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn spawn(mut commands: Commands, mut meshes: ResMut<Assets<Mesh>>, mut materials: ResMut<Assets<Surface>>) {
    let facing_the_middle = |x, y, z| Transform::from_xyz(x, y, z).looking_at(Vec3::ZERO, Vec3::Y);
    let material = materials.add(Surface { base: StandardMaterial::default(), extension: Edited {} });
    commands.spawn((Mesh3d(meshes.add(Sphere::new(1.0).mesh().uv(96, 48))), MeshMaterial3d(material)));
    commands.spawn((DirectionalLight { shadow_maps_enabled: true, ..default() }, facing_the_middle(1.0, 2.0, 2.0)));
    commands.spawn((vulkiln_bevy_peer::camera(), facing_the_middle(0.0, 0.7, 3.3)));
}
