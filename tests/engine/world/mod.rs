//! A game's world, its loop and its assets, played with no display.

mod assets;
mod cameras;
mod entities;
mod models;
mod steps;

use std::path::Path;

use vulkiln::prelude::*;
use vulkiln::render::ToneMap;
use vulkiln_testing::{DriverKind, with_driver};

use crate::support::files::Folder;
use crate::support::screen::near;

type Hook = Box<dyn FnMut(&mut Context)>;

/// A game that does what a test puts in it.
#[derive(Default)]
struct Script {
    step: Option<Hook>,
    update: Option<Hook>,
}

impl Game for Script {
    fn fixed_update(&mut self, context: &mut Context) -> Result {
        self.step.iter_mut().for_each(|step| step(context));
        Ok(())
    }

    fn update(&mut self, context: &mut Context) -> Result {
        self.update.iter_mut().for_each(|update| update(context));
        Ok(())
    }
}

type Run = Headless<Script>;

/// The picture is 40 pixels square and black, and shows unlit colours as they are.
fn with_world(body: impl FnOnce(&mut Run, &Folder) -> Result) {
    with_driver(DriverKind::Lavapipe, || {
        let (folder, cache) = (Folder::new(), Path::new(env!("CARGO_TARGET_TMPDIR")).join("vulkiln"));
        let app = App::new("").size(40, 40).hot_reload(true).asset_folder(folder.path()).cache_folder(Some(cache));
        let mut run = app.headless(|_| Ok(Script::default())).unwrap();
        let plain = Settings::new().msaa(1).ambient_occlusion(false).bloom(false).shadows(false);
        world(&mut run).settings = plain.tone_map(ToneMap::None).exposure(Some(1.0));
        world(&mut run).environment = Environment::Uniform(Vec3::ZERO).into();
        body(&mut run, &folder).unwrap();
        run.finish().unwrap();
    });
}

fn world(run: &mut Run) -> &mut World {
    &mut run.context().world
}

fn at(x: f32, y: f32, z: f32) -> Transform {
    Transform::at(Vec3::new(x, y, z))
}

/// It sees from -10 to 10 along X and Y.
fn add_camera(run: &mut Run) -> Entity {
    world(run).spawn((at(0.0, 0.0, 50.0), Viewpoint::new().orthographic(20.0)))
}

fn block(color: Color) -> Shape {
    Shape::new(Geometry::cuboid(Vec3::splat(2.0)), Material::unlit(color))
}

/// The colours that [`add_camera`]'s camera sees at these points, after an update that takes no time.
fn colors<const N: usize>(run: &mut Run, points: [[f32; 2]; N]) -> [[u8; 3]; N] {
    run.update(0.0).unwrap();
    let picture = run.picture().unwrap();
    points.map(|[x, y]| {
        let [red, green, blue, _] = picture.pixel((20.0 + 2.0 * x) as u32, (20.0 - 2.0 * y) as u32);
        [red, green, blue]
    })
}

#[track_caller]
fn assert_colors<const N: usize>(run: &mut Run, expected: [([f32; 2], [u8; 3]); N]) {
    let seen = colors(run, expected.map(|(point, _)| point));
    assert!(seen.iter().zip(expected).all(|(seen, (_, color))| near(seen, color)), "{seen:?} is not {expected:?}");
}

#[track_caller]
fn assert_near(actual: Vec3, expected: [f32; 3]) {
    assert!(actual.abs_diff_eq(expected.into(), 2e-3), "{actual} is not {expected:?}");
}

const BLACK: [u8; 3] = [0; 3];
const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];
