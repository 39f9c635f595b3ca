//! Each wrong call is an error with a name in it, and reaches no driver.

use super::*;

#[test]
fn bad_buffers() {
    let (_, mut device) = open();
    let mut create = |size| message(device.create_buffer(&BufferDescription::new("b", BufferUsage::VERTEX, size)));
    assert_eq!(create(0), "buffer `b` is empty");
    assert_eq!(create(u64::MAX), "buffer `b` has 18446744073709551615 bytes, but this GPU allows 1073741824");
    let data = buffer(&mut device, "data");
    assert_eq!(
        message(device.write_buffer(data, 1022, &0u32)),
        "bytes 1022..1026 are outside buffer `data`, which has 1024"
    );
    assert!(device.write_buffer(data, u64::MAX, &0u32).is_err());
    assert_eq!(message(device.copy_buffer(data.slice(0..8), data, 4)), "a copy within buffer `data` overlaps itself");
    let transient = device.transient(&0u32).unwrap();
    device.submit().unwrap();
    assert_eq!(
        message(device.copy_buffer(transient, data, 0)),
        "transient data was used after its frame was submitted"
    );
}

#[test]
fn bad_textures() {
    let (_, mut device) = open();
    let new = |format, side| TextureDescription::new("t", format, side, side);
    let (plain, target) = (new(Format::Rgba8Unorm, 4), TextureUsage::TARGET);
    for (description, expected) in [
        (new(Format::R8Unorm, 0), "texture `t` is empty"),
        (new(Format::R8Unorm, 4097), "texture `t` is 4097 texels across, but this GPU allows 4096"),
        (plain.mips(4), "texture `t` has 4 mips, but its size allows 1 to 3"),
        (plain.array(257), "texture `t` has 257 layers, but this GPU allows 256"),
        (plain.usage(target).samples(3), "texture `t`: this GPU cannot render Rgba8Unorm with 3 samples"),
        (plain.samples(4), "multisampled texture `t` must be a 2D target with one mip and no storage usage"),
        (new(Format::Rgba8Srgb, 4).usage(TextureUsage::STORAGE), "texture `t`: this GPU cannot store to Rgba8Srgb"),
        (TextureDescription::volume("t", Format::R8Unorm, [2; 3]).array(2), "3D texture `t` cannot be an array"),
    ] {
        assert_eq!(message(device.create_texture(&description)), expected);
    }
    assert_eq!(device.object_counts().created, 0);
}

#[test]
fn bad_transfers() {
    let (_, mut device) = open();
    let plain = device.create_texture(&picture("plain").mips(2)).unwrap();
    let blocks = device.create_texture(&TextureDescription::new("blocks", Format::Bc7Srgb, 10, 10)).unwrap();
    let many = device.create_texture(&picture("many").usage(TextureUsage::TARGET).samples(4)).unwrap();
    assert_eq!(
        message(device.write_texture(plain, &[0; 63])),
        "the write to texture `plain` needs 64 bytes, but has 63"
    );
    assert_eq!(message(device.read_texture(plain.mip(2))), "mips 2..3 are not in texture `plain`, which has 2");
    assert_eq!(message(device.read_texture(many)), "texture `many` can only be rendered to, not copied");
    assert_eq!(
        message(device.copy_texture(plain, plain.mip(1))),
        "a copy from texture `plain` to `plain` needs the same size and format"
    );
    assert!(message(device.copy_texture(plain, plain)).starts_with("texture `plain` cannot be used in all these ways"));
    assert!(
        message(device.write_texture_region(blocks, [2, 0, 0], [4, 4, 1], &[0; 16]))
            .contains("whole blocks of texture `blocks`")
    );
    assert!(device.write_texture_region(plain, [u32::MAX, 0, 0], [2, 1, 1], &[0; 8]).is_err());
    device.write_texture_region(blocks, [8, 4, 0], [2, 4, 1], &[0; 16]).expect("a block may be cut by the edge");
}

#[test]
fn bad_targets() {
    let (_, mut device) = open();
    let color = device.create_texture(&picture("color").mips(2)).unwrap();
    let sampled = device.create_texture(&picture("sampled").usage(TextureUsage::SAMPLED)).unwrap();
    let (pass, keep) = (|| RenderTargets::new("p"), ColorTarget::keep(color));
    for (targets, expected) in [
        (pass(), "there is no target"),
        (pass().color(ColorTarget::keep(sampled)), "texture `sampled` was made without TextureUsage(TARGET)"),
        (pass().depth(DepthTarget::keep(color)), "texture `color` is Rgba8Unorm, which cannot be a depth target"),
        (
            pass().color(keep).color(ColorTarget::keep(color.mip(1))),
            "target `color` has width, height, layers and samples [2, 2, 1, 1], but the first has [4, 4, 1, 1]",
        ),
        ((0..9).fold(pass(), |pass, _| pass.color(keep)), "this GPU allows 4 colour targets"),
    ] {
        assert_eq!(message(device.render_pass(&targets, |_| {})), format!("pass `p`: {expected}"));
    }
}

#[test]
fn bad_resources() {
    let (_, mut device) = open();
    let (target, data) = (device.create_texture(&picture("target")).unwrap(), buffer(&mut device, "data"));
    let cube = device.create_texture(&TextureDescription::cube("cube", Format::Rgba8Unorm, 4)).unwrap();
    let ids = device.create_texture(&TextureDescription::new("ids", Format::R32Uint, 4, 4)).unwrap();
    let sampler = device.sampler(&SamplerDescription::LINEAR).unwrap();
    let shadow = device.sampler(&SamplerDescription::LINEAR.compare(Compare::Less)).unwrap();
    let sampling = sampling_painter(&device);
    let tinted = painter(&device, "layout(binding = 0) uniform Tint { vec4 color; } source;", "source.color");
    for (pipeline, resource, expected) in [
        (&sampling, data.into(), "the shader needs a texture with a sampler, but a buffer is bound"),
        (&sampling, cube.sampled(sampler), "the shader needs one 2D layer, but `cube` is Cube, with 6 layers in view"),
        (&sampling, ids.sampled(sampler), "the shader needs texels of F32, but `ids` is R32Uint"),
        (
            &sampling,
            cube.layer(0).sampled(shadow),
            "the sampler has a comparison, but the shader does not compare depths",
        ),
        (&tinted, data.slice(16..).into(), "offset 16 is not a multiple of 256, as this GPU needs"),
        (&tinted, data.slice(..12).into(), "the block takes 16 bytes, but 12 are bound"),
    ] {
        let result = paint(&mut device, target, pipeline, |pass| pass.set("source", resource));
        assert_eq!(message(result), format!("pass `paint`: pipeline `painter`: `source`: {expected}"));
    }

    let material = device.create_bindings("brick", [("source", cube.layer(1).sampled(sampler))]);
    let renamed = painter(&device, "layout(binding = 0) uniform sampler2D albedo;", "texture(albedo, vec2(0.0))");
    assert_eq!(
        device.check_bindings(&renamed, 0, material),
        Err(Error::Mismatch(
            "pipeline `painter`: the shader uses `albedo` in set 0, but nothing has that name in bindings `brick`"
                .into()
        ))
    );
    paint(&mut device, target, &sampling, |pass| pass.bind(0, material)).unwrap();
    device.destroy_texture(cube);
    assert!(
        message(paint(&mut device, target, &sampling, |pass| pass.bind(0, material)))
            .contains("bindings `brick`: the texture was destroyed")
    );
    device.submit().unwrap();
    assert_eq!(device.draw_count(), 1);
}

#[test]
fn bad_draws_are_left_out_and_the_rest_of_the_pass_stands() {
    let (_, mut device) = open();
    let (target, data) = (device.create_texture(&picture("target")).unwrap(), buffer(&mut device, "data"));
    let flat = painter(&device, "", "vec4(1.0)");
    let pushed = painter(&device, "layout(push_constant) uniform Tint { vec4 color; };", "color");
    let other = try_painter(&device, "", "vec4(1.0)", &flat_state().samples(4)).unwrap();
    let (foreign, compute) = (painter(&open().1, "", "vec4(1.0)"), kernel(&device, "", ""));
    let mut refusal = |wrong: &dyn Fn(&mut RenderPass<'_>)| {
        let result = paint(&mut device, target, &flat, |pass| {
            wrong(pass);
            pass.set_pipeline(&flat);
        });
        device.submit().unwrap();
        assert_eq!(device.draw_count(), 1);
        message(result).replace("pass `paint`: ", "")
    };
    let mut with_pipeline = |pipeline: &Pipeline| {
        refusal(&|pass| {
            pass.set_pipeline(pipeline);
            pass.draw(0..3, 0..1);
        })
    };
    assert_eq!(with_pipeline(&pushed), "pipeline `painter`: push constants `Tint` were not set");
    assert_eq!(with_pipeline(&foreign), "pipeline `painter` belongs to another device");
    assert_eq!(with_pipeline(&compute), "compute pipeline `kernel` cannot draw");
    assert!(with_pipeline(&other).contains("a sample count of 4, but the pass has colours [Rgba8Unorm], no depth"));
    assert_eq!(refusal(&|pass| pass.draw_indexed(0..3, 0, 0..1)), "no index buffer is set");
    let past_the_end = |pass: &mut RenderPass<'_>| {
        pass.set_index_buffer(data.slice(..6), IndexFormat::U16);
        pass.draw_indexed(1..4, 0, 0..1);
    };
    assert_eq!(refusal(&past_the_end), "a draw reads up to index 4, but the index buffer has 3");
    assert_eq!(refusal(&|pass| pass.draw_indirect(data, 65)), "1024 bytes cannot hold the arguments of 65 draws");
    assert_eq!(
        refusal(&|pass| pass.set_viewport([0.0, 0.0, f32::NAN, 1.0])),
        "viewport [0.0, 0.0, NaN, 1.0] is empty or too large"
    );
    assert_eq!(
        refusal(&|pass| pass.push_constants(&[0u32; 33])),
        "[u32; 33] takes 132 bytes, but this GPU can push 128"
    );
}

#[test]
fn bad_dispatches() {
    let (_, mut device) = open();
    let data = buffer(&mut device, "data");
    let transient = device.transient(&0u32).unwrap();
    let writer = kernel(&device, "layout(binding = 0) buffer Data { uint word; };", "word = 1u;");
    let mut refusal = |dispatch: &dyn Fn(&mut ComputePass<'_>)| {
        message(device.compute_pass("p", |pass| {
            pass.set_pipeline(&writer);
            pass.set("Data", data);
            dispatch(pass);
        }))
    };
    assert!(refusal(&|pass| pass.dispatch_threads([8 * 65535 + 1, 1, 1])).contains("[65536, 1, 1] workgroups"));
    let into_transient = |pass: &mut ComputePass<'_>| {
        pass.set("Data", transient);
        pass.dispatch([1; 3]);
    };
    assert!(refusal(&into_transient).ends_with("transient data cannot be written: declare the block `readonly`"));
    assert!(
        refusal(&|pass| pass.dispatch_indirect(data))
            .contains("buffer `data` cannot be used in all these ways at once")
    );
}
