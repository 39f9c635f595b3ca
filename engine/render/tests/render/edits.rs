//! Saving a surface while it is on screen.

use std::path::Path;
use std::time::{Duration, Instant};

use glam::Vec3;
use vulkiln_device::{Format, Texture};
use vulkiln_live::HotReload;
use vulkiln_testing::{Needs, gpu_test};

use crate::studio::{Picture, Studio, assert_near, matt};

/// A card at X = -0.5 with the surface in `file`, which casts its shadow on a white wall at X = 0.5.
fn with_card(text: &str, test: impl FnOnce(Studio, &Path, Texture)) {
    gpu_test(Needs::new(), |device| {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("card.surface");
        std::fs::write(&file, text).unwrap();
        let mut studio = Studio::new(device, HotReload::On);
        studio.wall(matt(1.0));
        studio.card(matt(0.5).with_surface(&file), [-0.5, 0.0, 1.0], [0.5, 0.5]);
        studio.add_sun(Vec3::new(-1.0, 0.0, 1.0));
        studio.settings.ambient_occlusion = true;
        let target = studio.target(Format::Rgba32Float);
        test(studio, &file, target);
    });
}

/// Draws frames as a window does, until one is what is wanted.
fn play_until(studio: &mut Studio, target: Texture, mut is_wanted: impl FnMut(&Studio, &Picture) -> bool) -> Picture {
    let start = Instant::now();
    loop {
        studio.pipelines.update();
        studio.draw(target);
        let picture = studio.read(target);
        if is_wanted(studio, &picture) {
            return picture;
        }
        assert!(start.elapsed() < Duration::from_secs(120), "{:?}", studio.pipelines.errors());
        std::thread::sleep(Duration::from_millis(10));
    }
}

fn card_is(picture: &Picture, red: f32) -> bool {
    (picture.at(-0.5, 0.0).x - red).abs() < 0.01
}

#[test]
fn a_save_builds_only_what_it_changes_and_all_passes_change_together() {
    with_card("void surface(inout Surface s) { s.base_color.r = 0.25; }", |mut studio, file, target| {
        studio.settle(target);
        let mut save = |text: &str, red: f32| {
            let built = studio.pipelines_built();
            std::fs::write(file, text).unwrap();
            let before = studio.read(target).at(-0.5, 0.0).x;
            let picture = play_until(&mut studio, target, |_, picture| !card_is(picture, before));
            assert!(card_is(&picture, red) && studio.pipelines.errors().is_empty(), "{text}");
            (picture, studio.pipelines_built() - built)
        };
        assert_eq!(save("void surface(inout Surface s) { s.base_color.r = 0.75; }", 0.75).1, 0);
        assert_eq!(save("void surface(inout Surface s) { s.base_color.r *= s.base_color.g; }", 0.25).1, 1);

        let raised = "void vertex(inout Vertex v) { v.position.z -= 0.5; } void surface(inout Surface s) {}";
        let (picture, _) = save(raised, 1.0);
        assert_eq!([0.0, 0.5].map(|y| picture.at(0.5, y).x.round()), [1.0, 0.0]);

        let glass = "#pragma surface blend unlit
            void surface(inout Surface s) { s.base_color.rgb = scene_color(s.screen_uv).rgb * 0.125; }";
        let (picture, _) = save(glass, 0.125);
        assert_eq!([0.0, 0.5].map(|y| picture.at(0.5, y).x.round()), [1.0, 1.0]);
    });
}

#[test]
fn a_surface_that_starts_broken_shows_its_material_until_it_is_mended() {
    with_card("void surface(inout Surface s) { s.colour = 1.0; }", |mut studio, file, target| {
        let picture =
            play_until(&mut studio, target, |studio, picture| studio.pipelines.is_idle() && card_is(picture, 0.5));
        assert_near(picture.at(0.5, 0.0).x, 0.0, 0.01);
        assert!(!studio.renderer.is_ready());
        assert!(studio.pipelines.errors()[0].to_string().contains("card.surface:1"));

        std::fs::write(file, "void surface(inout Surface s) { s.base_color.r = 0.125; }").unwrap();
        play_until(&mut studio, target, |studio, picture| {
            assert!(card_is(picture, 0.5) || card_is(picture, 0.125), "the card vanished");
            studio.renderer.is_ready() && card_is(picture, 0.125)
        });

        std::fs::write(file, "#pragma surface additive\nvoid surface(inout Surface s) { broken }").unwrap();
        play_until(&mut studio, target, |studio, picture| {
            assert!(card_is(picture, 0.125) && picture.at(0.5, 0.0).x < 0.01, "a broken save changed the picture");
            !studio.pipelines.errors().is_empty()
        });
    });
}
