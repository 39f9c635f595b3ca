//! Cells of one atlas, bouncing about the window.

use bevy::image::{ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;

use crate::{Benchmark, count_frame, crowds};

#[derive(Component)]
struct Velocity(crowds::Velocity);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, spawn).add_systems(Update, (make_crisp, play.after(count_frame)));
}

fn spawn(
    mut commands: Commands,
    mut benchmark: ResMut<Benchmark>,
    assets: Res<AssetServer>,
    mut layouts: ResMut<Assets<TextureAtlasLayout>>,
) {
    let (sheet, [columns, rows]): (Handle<Image>, _) = (benchmark.load(&assets, ""), crowds::CELLS);
    let layout = layouts.add(TextureAtlasLayout::from_grid(UVec2::splat(crowds::CELL), columns, rows, None, None));
    commands.insert_resource(ClearColor(Color::BLACK));
    commands.spawn((Camera2d, Msaa::Off));
    for number in 0..crowds::SPRITES {
        let (index, [x, y], crowds::Velocity([across, down])) = crowds::sprite(number);
        commands.spawn((
            Sprite::from_atlas_image(sheet.clone(), TextureAtlas { layout: layout.clone(), index }),
            Transform::from_xyz(x, -y, number as f32 * 0.01),
            Velocity(crowds::Velocity([across, -down])),
        ));
    }
}

fn make_crisp(benchmark: Res<Benchmark>, mut images: ResMut<Assets<Image>>, mut is_done: Local<bool>) {
    if !*is_done && let Some(mut sheet) = images.get_mut(benchmark.awaited[0].id().typed::<Image>()) {
        sheet.sampler = ImageSampler::Descriptor(ImageSamplerDescriptor::nearest());
        *is_done = true;
    }
}

fn play(benchmark: Res<Benchmark>, mut sprites: Query<(&mut Transform, &mut Velocity)>) {
    if benchmark.has_begun && benchmark.plan.is_playing() {
        for (mut place, mut velocity) in &mut sprites {
            let Vec3 { x, y, .. } = &mut place.translation;
            velocity.0.carry([x, y]);
        }
    }
}
