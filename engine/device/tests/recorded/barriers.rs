//! The barriers that the device derives: each one needed, and no more.

use vulkiln_device::driver::{Command, Uses};

use super::*;

/// Submits, and tells the frame's barriers and work, one to a line.
fn story(driver: &RecordingDriver, device: &mut Device) -> Vec<String> {
    device.submit().unwrap();
    let list = driver.take_submissions().pop().unwrap();
    let names = |uses: Uses| {
        if uses.is_empty() {
            "nothing".into()
        } else {
            uses.iter_names().map(|flag| flag.0).collect::<Vec<_>>().join("+")
        }
    };
    let mut lines = Vec::new();
    for command in &list.commands {
        match *command {
            Command::Barrier(index) => {
                let barrier = &list.barriers[index as usize];
                if !barrier.before.is_empty() {
                    lines.push(format!("buffers: {} to {}", names(barrier.before), names(barrier.after)));
                }
                lines.extend(list.texture_barriers[barrier.textures.clone()].iter().map(|texture| {
                    let (name, range) = (driver.name(texture.texture.0).unwrap(), texture.range);
                    let mips = range.first_mip..range.first_mip + range.mips;
                    let layers = range.first_layer..range.first_layer + range.layers;
                    format!("{name} {mips:?} {layers:?}: {} to {}", names(texture.before), names(texture.after))
                }));
            }
            Command::BeginRendering(_) => lines.push("pass".into()),
            Command::Dispatch(_) | Command::DispatchIndirect { .. } => lines.push("dispatch".into()),
            Command::CopyBuffer { .. } | Command::CopyBufferToTexture { .. } | Command::Blit { .. } => {
                lines.push("copy".into())
            }
            _ => {}
        }
    }
    lines
}

#[test]
fn a_target_that_is_then_sampled_changes_layout_once_each_way() {
    let (driver, mut device) = open();
    let [scene, screen] = ["scene", "screen"].map(|name| device.create_texture(&picture(name)).unwrap());
    let (flat, sampling) = (painter(&device, "", "vec4(1.0)"), sampling_painter(&device));
    let sampler = device.sampler(&SamplerDescription::LINEAR).unwrap();
    let bindings = device.create_bindings("post", [("source", scene.sampled(sampler))]);
    for [scene_was, screen_was] in [["nothing"; 2], ["SAMPLED_FRAGMENT", "COLOR_TARGET"]] {
        paint(&mut device, scene, &flat, |_| {}).unwrap();
        paint(&mut device, screen, &sampling, |pass| pass.bind(0, bindings)).unwrap();
        paint(&mut device, screen, &sampling, |pass| pass.bind(0, bindings)).unwrap();
        let expected = [
            &format!("scene 0..1 0..1: {scene_was} to COLOR_TARGET"),
            "pass",
            &format!("screen 0..1 0..1: {screen_was} to COLOR_TARGET"),
            "scene 0..1 0..1: COLOR_TARGET to SAMPLED_FRAGMENT",
            "pass",
            "screen 0..1 0..1: COLOR_TARGET to COLOR_TARGET",
            "pass",
        ];
        assert_eq!(story(&driver, &mut device), expected);
    }
}

#[test]
fn mips_are_tracked_one_by_one_and_neighbours_share_a_barrier() {
    let (driver, mut device) = open();
    let cube = TextureDescription::cube("sky", Format::Rgba8Unorm, 4).all_mips();
    let sky = device.create_texture_with(&cube, &[0; 4 * 4 * 4 * 6]).unwrap();
    let sampler = device.sampler(&SamplerDescription::LINEAR).unwrap();
    let declarations = "layout(binding = 0) uniform samplerCube sky; layout(binding = 1) buffer Out { vec4 color; };";
    let reader = kernel(&device, declarations, "color = textureLod(sky, vec3(1.0), 0.0);");
    let output = buffer(&mut device, "output");
    let read = |pass: &mut ComputePass<'_>| {
        pass.set_pipeline(&reader);
        pass.set("sky", sky.sampled(sampler));
        pass.set("Out", output);
        pass.dispatch([1; 3]);
        pass.dispatch([1; 3]);
    };
    device.compute_pass("read", read).unwrap();
    let expected = [
        "sky 0..1 0..6: nothing to COPY_TO",
        "copy",
        "sky 0..1 0..6: COPY_TO to COPY_FROM",
        "sky 1..2 0..6: nothing to COPY_TO",
        "copy",
        "sky 1..2 0..6: COPY_TO to COPY_FROM",
        "sky 2..3 0..6: nothing to COPY_TO",
        "copy",
        "buffers: COPY_TO to LOAD_COMPUTE+STORE_COMPUTE",
        "sky 0..2 0..6: COPY_FROM to SAMPLED_COMPUTE",
        "sky 2..3 0..6: COPY_TO to SAMPLED_COMPUTE",
        "dispatch",
        "buffers: LOAD_COMPUTE+STORE_COMPUTE to LOAD_COMPUTE+STORE_COMPUTE",
        "dispatch",
    ];
    assert_eq!(story(&driver, &mut device), expected);
}

#[test]
fn one_mip_can_be_sampled_while_another_is_drawn_but_not_the_same() {
    let (_, mut device) = open();
    let bloom = device.create_texture(&picture("bloom").all_mips()).unwrap();
    let (pipeline, sampler) = (sampling_painter(&device), device.sampler(&SamplerDescription::LINEAR).unwrap());
    paint(&mut device, bloom.mip(1), &pipeline, |pass| pass.set("source", bloom.mip(0).sampled(sampler))).unwrap();
    assert_eq!(
        message(paint(&mut device, bloom.mip(1), &pipeline, |pass| pass.set("source", bloom.sampled(sampler)))),
        "pass `paint`: pipeline `painter`: texture `bloom` cannot be used in all these ways at once: sampled fragment, color target"
    );
}

#[test]
fn dispatches_wait_for_writes_and_writes_for_reads() {
    let (driver, mut device) = open();
    let (data, target) = (buffer(&mut device, "data"), device.create_texture(&picture("target")).unwrap());
    let writer = kernel(&device, "layout(binding = 0) writeonly buffer Data { uint words[]; };", "words[0] = 1u;");
    let (idle, flat) = (kernel(&device, "", ""), painter(&device, "", "vec4(1.0)"));
    let bindings = device.create_bindings("data", [("Data", data.into())]);
    let simulate = |pass: &mut ComputePass<'_>| {
        pass.bind(0, bindings);
        pass.set_pipeline(&writer);
        pass.dispatch([1; 3]);
        pass.dispatch([1; 3]);
        pass.set_pipeline(&idle);
        pass.dispatch_indirect(data);
        pass.dispatch_indirect(data);
    };
    device.compute_pass("simulate", simulate).unwrap();
    paint(&mut device, target, &flat, |pass| pass.set_vertex_buffer(0, data)).unwrap();
    device.write_buffer(data, 0, &1u32).unwrap();
    let expected = [
        "buffers: COPY_TO to STORE_COMPUTE",
        "dispatch",
        "buffers: STORE_COMPUTE to STORE_COMPUTE",
        "dispatch",
        "buffers: STORE_COMPUTE to INDIRECT",
        "dispatch",
        "dispatch",
        "buffers: INDIRECT to ATTRIBUTE",
        "target 0..1 0..1: nothing to COLOR_TARGET",
        "pass",
        "buffers: INDIRECT+ATTRIBUTE to COPY_TO",
        "copy",
    ];
    assert_eq!(story(&driver, &mut device), expected);
}

#[test]
fn writes_to_a_buffer_wait_for_each_other_only_where_they_may_overlap() {
    let (driver, mut device) = open();
    let data = buffer(&mut device, "data");
    for offset in [0, 4, 8, 4] {
        device.write_buffer(data, offset, &1u32).unwrap();
    }
    let barrier = "buffers: COPY_TO to COPY_TO";
    assert_eq!(story(&driver, &mut device), [barrier, "copy", "copy", "copy", barrier, "copy"]);
}

#[test]
fn read_only_depth_can_be_tested_and_sampled_in_one_pass() {
    let (driver, mut device) = open();
    let usage = TextureUsage::TARGET | TextureUsage::SAMPLED;
    let depth =
        device.create_texture(&TextureDescription::new("depth", Format::Depth32Float, 4, 4).usage(usage)).unwrap();
    let (color, sampler) =
        (device.create_texture(&picture("color")).unwrap(), device.sampler(&SamplerDescription::NEAREST).unwrap());
    let state = flat_state().depth(Format::Depth32Float, Compare::Less, false);
    let water =
        try_painter(&device, "layout(binding = 0) uniform sampler2D depth;", "texture(depth, vec2(0.0))", &state)
            .unwrap();
    device.render_pass(&RenderTargets::new("depth").depth(DepthTarget::clear(depth, 1.0)), |_| {}).unwrap();
    let targets = RenderTargets::new("water").color(ColorTarget::overwrite(color)).depth(DepthTarget::read_only(depth));
    let draw = |pass: &mut RenderPass<'_>| {
        pass.set_pipeline(&water);
        pass.set("depth", depth.sampled(sampler));
        pass.draw(0..3, 0..1);
    };
    device.render_pass(&targets, draw).unwrap();
    assert_eq!(story(&driver, &mut device)[3], "depth 0..1 0..1: DEPTH_TARGET to SAMPLED_FRAGMENT+DEPTH_READ");
}

#[test]
fn a_pass_with_bad_targets_leaves_no_trace() {
    let (driver, mut device) = open();
    let target = device.create_texture(&picture("target")).unwrap();
    let once = RenderTargets::new("main").color(ColorTarget::keep(target));
    device.render_pass(&once.clone().color(ColorTarget::keep(target)), |_| unreachable!()).unwrap_err();
    device.render_pass(&once, |_| {}).unwrap();
    assert_eq!(story(&driver, &mut device), ["target 0..1 0..1: nothing to COLOR_TARGET", "pass"]);
}

#[test]
fn commands_stay_small() {
    assert!(size_of::<Command>() <= 40);
}
