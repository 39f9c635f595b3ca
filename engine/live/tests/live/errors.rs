//! What survives a broken save.

use std::time::{Duration, Instant};

use vulkiln_device::{Blend, BufferUsage, Format, GraphicsState, shader_struct};
use vulkiln_live::{BuildError, Event, LivePipeline, Program};

use crate::{Bench, shader};

#[test]
fn a_syntax_error_is_held_back_and_keeps_the_pipeline_until_the_first_good_save() {
    let mut bench = Bench::new();
    let pipeline = bench.start(&shader("", 1));
    let saved = Instant::now();
    bench.write("main.comp", shader("}", 2));
    bench.expect_error("main.comp:2");
    assert!(saved.elapsed() >= Duration::from_millis(150));
    assert_eq!((bench.value(&pipeline), bench.failures(), bench.reloads()), (Some(1), 1, 0));
    assert!(bench.pipelines.wait().is_ok(), "a capture uses the last good build");
    bench.write("main.comp", shader("", 3));
    bench.expect_value(&pipeline, 3);
}

#[test]
fn undoing_a_broken_edit_clears_its_error() {
    let mut bench = Bench::new();
    let pipeline = bench.start(&shader("", 1));
    bench.write("main.comp", shader("}", 1));
    bench.expect_error("main.comp");
    bench.write("main.comp", shader("", 1));
    bench.expect_value(&pipeline, 1);
    bench.run_until(|bench| bench.reloads() == 1);
}

#[test]
fn a_link_error_keeps_the_pipeline_until_the_other_stage_follows() {
    let vertex = |kind| {
        format!(
            "#version 460\nlayout(location = 0) out {kind} shade;\nvoid main() {{ gl_Position = vec4(0); shade = {kind}(1); }}"
        )
    };
    let fragment = |kind| {
        format!(
            "#version 460\nlayout(location = 0) in {kind} shade;\nlayout(location = 0) out vec4 color;\nvoid main() {{ color = vec4(shade.x); }}"
        )
    };
    let mut bench = Bench::new();
    bench.write("a.vert", vertex("vec2"));
    bench.write("a.frag", fragment("vec2"));
    let program = Program::graphics(bench.path("a.vert"), bench.path("a.frag"));
    let pipeline = bench.pipelines.graphics(program, GraphicsState::new().color(Format::Rgba8Unorm, Blend::REPLACE));
    bench.pipelines.wait().unwrap();

    bench.write("a.frag", fragment("vec4"));
    bench.expect_error("shade");
    assert!(bench.pipelines.get(&pipeline).is_some() && bench.built() == 1);
    bench.write("a.vert", vertex("vec4"));
    bench.run_until(|bench| bench.errors().is_empty());
    assert_eq!(bench.built(), 2);
}

shader_struct! {
    struct Settings { speed: f32 }
}

fn dispatch(bench: &mut Bench, pipeline: &LivePipeline) -> vulkiln_device::Result<()> {
    let output = bench.device.create_buffer_with("output", BufferUsage::STORAGE, &0.0f32)?;
    bench.device.compute_pass("test", |pass| {
        pass.set_pipeline(bench.pipelines.get(pipeline).unwrap());
        pass.push_constants(&Settings { speed: 1.0 });
        pass.set("Output", output);
        pass.dispatch([1, 1, 1]);
    })
}

#[test]
fn a_layout_that_does_not_fit_the_game_is_taken_back() {
    let with_layout = |members: &str, value| {
        let blocks = format!(
            "layout(push_constant) uniform Settings {{ {members} }};\nlayout(binding = 0) buffer Output {{ float result; }};"
        );
        shader(&blocks, value).replace("{}", "{ result = speed; }")
    };
    let mut bench = Bench::new();
    let pipeline = bench.start(&with_layout("float speed;", 1));
    dispatch(&mut bench, &pipeline).unwrap();
    assert!(!bench.pipelines.reject_reloaded(&"nothing has been reloaded"));

    bench.write("main.comp", with_layout("float extra; float speed;", 2));
    bench.expect_value(&pipeline, 2);
    let error = dispatch(&mut bench, &pipeline).unwrap_err();
    assert!(bench.pipelines.reject_reloaded(&error));
    dispatch(&mut bench, &pipeline).unwrap();
    bench.frame();
    assert_eq!((bench.value(&pipeline), bench.failures(), bench.reloads()), (Some(1), 1, 0));
    assert!(bench.errors()[0].contains("main.comp") && bench.errors()[0].contains("extra"), "{:?}", bench.errors());

    bench.write("main.comp", with_layout("float speed;", 3));
    bench.expect_value(&pipeline, 3);
    dispatch(&mut bench, &pipeline).unwrap();
    bench.frame();
    assert!(bench.value(&pipeline) == Some(3) && !bench.pipelines.reject_reloaded(&"it has already worked"));
}

#[test]
fn a_first_build_that_fails_is_an_error_of_the_wait_and_can_still_be_mended() {
    let mut bench = Bench::new();
    let pipeline = bench.request(Program::compute(bench.path("main.comp")));
    assert!(matches!(bench.pipelines.wait(), Err(BuildError::Read { path, .. }) if path == bench.path("main.comp")));
    assert_eq!(bench.value(&pipeline), None);
    bench.write("main.comp", shader("", 1));
    bench.expect_value(&pipeline, 1);
}

#[test]
fn a_folder_is_refused_as_a_shader() {
    let mut bench = Bench::new();
    let _pipeline = bench.request(Program::compute(bench.folder.path()));
    assert!(bench.pipelines.wait().unwrap_err().to_string().ends_with("it is not a file"));
}

#[test]
fn warnings_are_reported_and_stop_nothing() {
    let mut bench = Bench::new();
    let pipeline = bench.start(&shader("", 1).replace("{}", "{ float forgotten; }"));
    bench.frame();
    assert_eq!(bench.value(&pipeline), Some(1));
    assert!(matches!(&bench.events[..], [Event::Warned(text)] if text.to_string().contains("forgotten")));
}
