//! Pipelines made whole, and linked from libraries.

use std::time::{Duration, Instant};

use vulkiln_testing::{DriverKind, with_driver};

use super::*;

fn on_each_lavapipe(linking: Linking, body: impl Fn(&mut Device)) {
    for kind in [DriverKind::Lavapipe, DriverKind::NewLavapipe] {
        with_driver(kind, || {
            let mut device = vulkiln_vulkan::open(&vulkiln_vulkan::Options::new().linking(linking)).unwrap();
            assert_eq!(device.capabilities().linking, linking);
            body(&mut device);
        });
    }
}

#[test]
fn lavapipe_22_links_by_default_unless_a_shader_stores() {
    with_driver(DriverKind::Lavapipe, || {
        let device = vulkiln_vulkan::open(&vulkiln_vulkan::Options::new()).unwrap();
        let is_affected = device.capabilities().gpu.driver.contains("Mesa 22.");
        for (access, libraries) in [("", 0), ("readonly", 2)] {
            let block = format!("layout(binding = 0) {access} buffer Data {{ float gain; }};");
            let _pipeline = cover(&device, &block, "vec4(gain)", &red_state());
            assert_eq!(device.object_counts().pipeline_libraries, libraries * u64::from(is_affected));
        }
    });
}

const GAIN: &str = "layout(binding = 0) uniform Gain { float gain; };";

/// The pixel that the pipeline draws with a gain of a fifth.
fn pixel(device: &mut Device, pipeline: &Pipeline) -> u8 {
    render(device, [1, 1], |pass| {
        pass.set_pipeline(pipeline);
        pass.set_data("Gain", &0.2f32.to_ne_bytes()[..]);
        pass.draw(0..3, 0..1);
    })[0]
}

#[test]
fn only_the_parts_that_differ_are_made_again_and_none_outlives_its_pipelines() {
    for (linking, libraries) in [(Linking::Whole, 0), (Linking::Quick, 1)] {
        on_each_lavapipe(linking, |device| {
            let grown = "layout(binding = 0) uniform Gain { layout(offset = 0) float renamed; };";
            let adding = GraphicsState::new().color(Format::R8Unorm, Blend::new(BlendFactor::Source, BlendFactor::One));
            let mut alive = Vec::new();
            for (declarations, color, state, expected, new_parts) in [
                (GAIN, "vec4(gain)", red_state(), 51, 2),
                (GAIN, "vec4(gain * 2.0)", red_state(), 102, 1),
                (grown, "vec4(renamed * 3.0)", red_state(), 153, 1),
                (GAIN, "vec4(gain)", red_state(), 51, 0),
                (GAIN, "vec4(gain)", red_state().constant("DEPTH", 2.0f32), 0, 1),
                (GAIN, "vec4(gain)", adding, 10, 1),
                // Both halves depend on the layout.
                ("", "vec4(0.8)", red_state(), 204, 2),
            ] {
                let before = device.object_counts().pipeline_libraries;
                let pipeline = cover(device, declarations, color, &state);
                assert_eq!(device.object_counts().pipeline_libraries - before, new_parts * libraries, "{color}");
                assert_eq!(pixel(device, &pipeline), expected, "{color}");
                alive.push(pipeline);
            }
            // The shared parts outlive the pipeline and the set layout that they were first made for.
            let survivor = alive.swap_remove(2);
            alive.clear();
            let next = cover(device, grown, "vec4(renamed * 5.0)", &red_state());
            assert_eq!([&survivor, &next].map(|pipeline| pixel(device, pipeline)), [153, 255]);
            drop((survivor, next));
            let counts = device.object_counts();
            assert_eq!((counts.pipelines, counts.pipeline_libraries), (0, 0));
        });
    }
}

#[test]
fn an_optimised_link_takes_over_and_draws_the_same() {
    on_each_lavapipe(Linking::QuickThenOptimized, |device| {
        let (pipeline, started) = (cover(device, GAIN, "vec4(gain)", &red_state()), Instant::now());
        while device.object_counts().pipelines < 2 {
            assert_eq!(pixel(device, &pipeline), 51);
            assert!(started.elapsed() < Duration::from_secs(120), "nothing was optimised");
            std::thread::sleep(Duration::from_millis(50));
        }
        (0..3).for_each(|_| assert_eq!(pixel(device, &pipeline), 51));
        assert_eq!(device.pipeline_builder().pipelines_built(), 1);
    });
}
