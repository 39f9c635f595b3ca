//! When objects are made and destroyed. The recording driver itself panics if one is destroyed while in use.

use std::sync::Arc;

use vulkiln_device::driver::{Command, Driver};
use vulkiln_device::testing::{Fault, Faults};

use super::*;

fn assert_nothing_left(driver: &RecordingDriver) {
    let mut left = driver.object_counts();
    left.created = 0;
    assert_eq!(left, ObjectCounts::default());
}

#[test]
fn destruction_waits_for_the_frames_in_flight_and_no_longer() {
    let (_, mut device) = open();
    let (target, pipeline) = (device.create_texture(&picture("target")).unwrap(), painter(&device, "", "vec4(1.0)"));
    paint(&mut device, target, &pipeline, |_| {}).unwrap();
    device.destroy_texture(target);
    drop(pipeline);
    assert_eq!(
        message(device.texture_info(target)),
        "the texture was destroyed, or belongs to another device, such as one that was lost"
    );
    for frame in 0..=FRAMES_IN_FLIGHT {
        device.submit().unwrap();
        let (counts, alive) = (device.object_counts(), u64::from(frame < FRAMES_IN_FLIGHT));
        assert_eq!([counts.textures, counts.views, counts.pipelines], [alive; 3], "after frame {frame}");
    }
}

#[test]
fn two_frames_are_submitted_without_waiting_for_the_gpu() {
    let (driver, mut device) = open();
    let data = buffer(&mut device, "data");
    let readback = device.request_buffer(data).unwrap();
    driver.stall(true);
    device.submit().unwrap();
    device.submit().unwrap();
    assert_eq!((device.poll_readback(readback), device.can_submit()), (Ok(None), Ok(false)));
    driver.stall(false);
    assert_eq!(device.can_submit(), Ok(true));
    assert_eq!(device.poll_readback(readback).unwrap().map(|bytes| bytes.len()), Some(1024));
}

#[test]
fn everything_can_move_to_another_thread() {
    let (driver, device) = open();
    let (builder, pipeline) = (device.pipeline_builder(), kernel(&device, "", ""));
    std::thread::spawn(move || drop((device, builder, pipeline))).join().unwrap();
    assert_nothing_left(&driver);
}

#[test]
fn a_reused_slot_does_not_revive_an_old_handle() {
    let (_, mut device) = open();
    let old = buffer(&mut device, "old");
    device.destroy_buffer(old);
    let new = buffer(&mut device, "new");
    device.destroy_buffer(old);
    assert!(device.buffer_size(old).is_err() && device.buffer_size(new).is_ok());
    let (_, mut other) = open();
    buffer(&mut other, "first of its own");
    assert!(other.buffer_size(new).is_err());
}

#[test]
fn bindings_outlive_reloads_that_change_the_layout_and_nothing_piles_up() {
    let (driver, mut device) = open();
    let [target, source] = ["target", "source"].map(|name| device.create_texture(&picture(name)).unwrap());
    let sampler = device.sampler(&SamplerDescription::LINEAR).unwrap();
    let material = device.create_bindings("material", [("source", source.sampled(sampler)), ("spare", sampler.into())]);
    let mut counts = Vec::new();
    for binding in 0..30 {
        let declarations = format!("layout(set = 1, binding = {binding}) uniform sampler2D source;");
        let pipeline = painter(&device, &declarations, "texture(source, vec2(0.5))");
        paint(&mut device, target, &pipeline, |pass| pass.bind(1, material)).unwrap();
        device.submit().unwrap();
        let now = device.object_counts();
        counts.push([now.pipelines, now.set_layouts, now.sets, now.views]);
    }
    assert_eq!(counts[10], counts[29]);
    drop(device);
    assert_nothing_left(&driver);
}

#[test]
fn a_set_is_bound_only_when_it_changes() {
    let (driver, mut device) = open();
    let [target, source] = ["target", "source"].map(|name| device.create_texture(&picture(name)).unwrap());
    let sampler = device.sampler(&SamplerDescription::LINEAR).unwrap();
    let [red, blue] = ["red", "blue"].map(|name| device.create_bindings(name, [("source", source.sampled(sampler))]));
    let (first, second) = (sampling_painter(&device), sampling_painter(&device));
    let draws = |pass: &mut RenderPass<'_>| {
        for (pipeline, material) in [(&first, red), (&first, red), (&second, red), (&second, blue), (&first, red)] {
            pass.set_pipeline(pipeline);
            pass.bind(0, material);
            pass.draw(0..3, 0..1);
        }
    };
    paint(&mut device, target, &first, draws).unwrap();
    device.submit().unwrap();
    let commands = driver.take_submissions().remove(0).commands;
    let sets = commands.iter().filter(|command| matches!(command, Command::BindSet { .. })).count();
    let pipelines = commands.iter().filter(|command| matches!(command, Command::BindPipeline { .. })).count();
    assert_eq!((sets, pipelines, device.object_counts().sets, device.draw_count()), (3, 3, 2, 6));
}

#[test]
fn memory_that_loading_needed_is_given_back() {
    let (_, mut device) = open();
    let mesh = device.create_buffer_with("mesh", BufferUsage::VERTEX, &vec![0u8; 32 << 20][..]).unwrap();
    device.destroy_buffer(mesh);
    (0..8).for_each(|_| device.submit().unwrap());
    assert_eq!(device.object_counts().bytes, 0);
}

#[test]
fn a_panic_in_a_pass_leaves_the_frame_valid() {
    let (driver, mut device) = open();
    let target = device.create_texture(&picture("target")).unwrap();
    let targets = RenderTargets::new("main").color(ColorTarget::keep(target));
    let record = || device.render_pass(&targets, |_| std::panic::resume_unwind(Box::new(())));
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(record)).is_err());
    device.submit().unwrap();
    assert!(driver.take_submissions()[0].commands.ends_with(&[Command::EndRendering, Command::EndLabel]));
}

fn busy_program(device: &mut Device) -> Result<()> {
    device.set_timing(true);
    let target = device.create_texture(&picture("target"))?;
    let source = device.create_texture_with(&picture("source").all_mips(), &[0; 64])?;
    let sampler = device.sampler(&SamplerDescription::LINEAR)?;
    let declarations =
        "layout(binding = 0) uniform sampler2D source; layout(set = 1, binding = 0) uniform Tint { vec4 tint; };";
    let pipeline = try_painter(device, declarations, "tint * texture(source, vec2(0.0))", &flat_state())?;
    let material = device.create_bindings("material", [("source", source.sampled(sampler))]);
    for _ in 0..4 {
        device.create_buffer_with("vertices", BufferUsage::VERTEX, &[0.0f32; 9])?;
        paint(device, target, &pipeline, |pass| {
            pass.bind(0, material);
            pass.set_data("Tint", &glam::Vec4::ONE);
        })?;
        device.submit()?;
    }
    device.read_texture(target).map(drop)
}

#[test]
fn a_fault_at_any_call_is_reported_and_leaks_nothing() {
    let run = |faults: &Faults| {
        let driver = RecordingDriver::default();
        let mut device = Device::new(faults.driver(Arc::new(driver.clone())));
        let result = busy_program(&mut device);
        let has_struck = faults.have_struck();
        drop(device);
        assert_nothing_left(&driver);
        has_struck.then_some(result)
    };
    for fault in [Fault::OutOfDeviceMemory, Fault::OutOfHostMemory, Fault::DeviceLost] {
        let outcomes = Vec::from_iter((0..).map_while(|call| run(&Faults::new().at(call, fault))));
        assert!(outcomes.len() > 30 && outcomes.iter().all(|it| it.clone().err() == fault.error()), "{outcomes:?}");
    }
}

#[test]
fn timings_name_the_passes_of_a_finished_frame() {
    let (_, mut device) = open();
    device.compute_pass("untimed", |_| {}).unwrap();
    device.set_timing(true);
    for _ in 0..300 {
        device.compute_pass("größe", |_| {}).unwrap();
    }
    assert!(device.timings().is_empty());
    device.finish().unwrap();
    assert_eq!(device.timings().len(), 256);
    assert!(device.timings().iter().all(|pass| pass.name == "größe" && pass.duration.as_micros() == 1));
}

#[test]
fn living_targets_that_can_be_sampled_are_listed() {
    let (_, mut device) = open();
    let [gone, scene] = ["gone", "scene"].map(|name| device.create_texture(&picture(name)).unwrap());
    device.create_texture(&picture("photo").usage(TextureUsage::SAMPLED)).unwrap();
    device.destroy_texture(gone);
    assert_eq!(device.render_targets().collect::<Vec<_>>(), [(scene, "scene")]);
}
