//! Tests of the scene model and the glTF loader, on files that the tests write.

mod animation;
mod bad_input;
mod canvas;
mod changes;
mod codecs;
mod detail;
mod file;
mod layers;
mod loading;
mod model;

use vulkiln_scene::glam::Vec3;

#[track_caller]
fn assert_near(found: Vec3, expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(found.abs_diff_eq(expected, 1e-4), "found {found}, expected {expected}");
}
