//! Uploads, copies, clears and read-back.

use vulkiln_device::*;
use vulkiln_testing::{Needs, gpu_test, on_each_driver};

/// Bytes that differ from their neighbours, with a period that no row or layer has.
fn pattern(length: u64, seed: u64) -> Vec<u8> {
    (0..length).map(|index| ((index * 7 + seed * 31) % 251) as u8).collect()
}

#[test]
fn buffers_start_as_zeros_and_change_in_the_order_of_the_calls() {
    on_each_driver(Needs::new(), |device| {
        let buffer = device.create_buffer(&BufferDescription::new("odd", BufferUsage::STORAGE, 11)).unwrap();
        let before = device.request_buffer(buffer).unwrap();
        device.write_buffer(buffer, 1, &[1u8, 2, 3]).unwrap();
        device.write_buffer(buffer, 9, &[8u8, 9]).unwrap();
        device.write_buffer(buffer, 3, &[4u8]).unwrap();
        device.copy_buffer(buffer.slice(1..4), buffer, 5).unwrap();
        assert_eq!(device.poll_readback(before), Ok(None));
        assert_eq!(device.read_buffer::<u8>(buffer).unwrap(), [0, 1, 2, 4, 0, 1, 2, 4, 0, 8, 9]);
        assert_eq!(device.poll_readback(before), Ok(Some(vec![0; 11])));

        let large = pattern(3 << 20, 1);
        let large_buffer = device.create_buffer_with("large", BufferUsage::VERTEX, &large[..]).unwrap();
        let transient = device.transient(&[7u32, 8]).unwrap();
        device.copy_buffer(transient, buffer, 0).unwrap();
        assert_eq!(device.read_buffer::<u32>(buffer.slice(..8)).unwrap(), [7, 8]);
        assert!(device.read_buffer::<u8>(large_buffer).unwrap() == large);
    });
}

#[test]
fn each_mip_and_layer_of_each_kind_of_texture_keeps_its_own_texels() {
    on_each_driver(Needs::new(), |device| {
        for description in [
            TextureDescription::new("flat", Format::R8Unorm, 13, 5),
            TextureDescription::new("array", Format::Rgba16Uint, 6, 9).array(3),
            TextureDescription::cube("cube", Format::Rgba8Srgb, 4),
            TextureDescription::volume("volume", Format::Rg8Uint, [5, 4, 3]),
        ] {
            let texture = device.create_texture(&description.all_mips()).unwrap();
            let info = device.texture_info(texture).unwrap();
            let parts = (0..info.mips).flat_map(|mip| (0..info.layers).map(move |layer| (mip, layer)));
            let texels = |mip, layer| pattern(info.format.image_bytes(info.mip_size(mip)), u64::from(mip * 6 + layer));
            for (mip, layer) in parts.clone() {
                device.write_texture(texture.mip(mip).layer(layer), &texels(mip, layer)).unwrap();
            }
            for mip in 0..info.mips {
                let expected: Vec<_> = (0..info.layers).flat_map(|layer| texels(mip, layer)).collect();
                assert_eq!(device.read_texture(texture.mip(mip)).unwrap(), expected, "mip {mip} of {description:?}");
            }
        }
    });
}

#[test]
fn a_region_changes_only_its_box() {
    on_each_driver(Needs::new(), |device| {
        let texture = device.create_texture(&TextureDescription::new("atlas", Format::R8Uint, 4, 3)).unwrap();
        device.clear_texture(texture, [9.0; 4]).unwrap();
        device.write_texture_region(texture, [1, 1, 0], [2, 2, 1], &[1, 2, 3, 4]).unwrap();
        assert_eq!(device.read_texture(texture).unwrap(), [9, 9, 9, 9, 9, 1, 2, 9, 9, 3, 4, 9]);
    });
}

#[test]
fn mips_average_in_linear_light() {
    on_each_driver(Needs::new(), |device| {
        let checks = [[0, 0, 0, 255], [255; 4], [255; 4], [0, 0, 0, 255]].concat();
        // Half of white is 0.5, which sRGB encodes as 0.7354.
        for (format, half) in [(Format::Rgba8Unorm, 127.5), (Format::Rgba8Srgb, 187.5)] {
            let texture = device
                .create_texture_with(&TextureDescription::new("checks", format, 2, 2).all_mips(), &checks)
                .unwrap();
            let texel = device.read_texture(texture.mip(1)).unwrap();
            assert!((f32::from(texel[0]) - half).abs() <= 1.0 && texel[3] == 255, "{format:?}: {texel:?}");
        }
    });
}

#[test]
fn a_copy_keeps_bits_and_a_blit_keeps_colours() {
    on_each_driver(Needs::new(), |device| {
        let description = |format, width| TextureDescription::new("texels", format, width, 1);
        let source = device.create_texture_with(&description(Format::Rgba8Unorm, 1), &[255, 0, 55, 7]).unwrap();
        let twin = device.create_texture(&description(Format::Rgba8Srgb, 1)).unwrap();
        let wide = device.create_texture(&description(Format::Bgra8Unorm, 2)).unwrap();
        device.copy_texture(source, twin).unwrap();
        device.blit(source, wide, Filter::Nearest).unwrap();
        assert_eq!(device.read_texture(twin).unwrap(), [255, 0, 55, 7]);
        assert_eq!(device.read_texture(wide).unwrap(), [55, 0, 255, 7, 55, 0, 255, 7]);
    });
}

#[test]
fn passes_clear_and_resolve_colour_and_depth() {
    on_each_driver(Needs::new(), |device| {
        let mut target = |format, samples| {
            let description =
                TextureDescription::new("target", format, 2, 1).usage(TextureUsage::TARGET).samples(samples);
            device.create_texture(&description).unwrap()
        };
        let [many, one] = [4, 1].map(|samples| target(Format::Rgba8Unorm, samples));
        let [many_depths, depth] = [4, 1].map(|samples| target(Format::Depth32Float, samples));
        let targets = RenderTargets::new("clear")
            .color(ColorTarget::clear(many, [1.0, 0.0, 0.2, 1.0]).resolve(one).discard())
            .depth(DepthTarget::clear(many_depths, 0.25).resolve(depth));
        for _ in 0..4 {
            device.render_pass(&targets, |_| {}).unwrap();
            device.submit().unwrap();
        }
        assert_eq!(device.read_texture(one).unwrap(), [255, 0, 51, 255].repeat(2));
        assert_eq!(device.read_texture(depth).unwrap(), 0.25f32.to_ne_bytes().repeat(2));
    });
}

#[test]
fn destroyed_resources_are_freed_and_not_before_their_frames_end() {
    gpu_test(Needs::new(), |device| {
        let mut counts = Vec::new();
        for frame in 0..20 {
            let description = TextureDescription::new("brief", Format::Rgba8Unorm, 64, 64).all_mips();
            let texture = device.create_texture_with(&description, &pattern(64 * 64 * 4, frame)).unwrap();
            let buffer = device.create_buffer_with("brief", BufferUsage::UNIFORM, &[1.0f32; 64]).unwrap();
            device.destroy_texture(texture);
            device.destroy_buffer(buffer);
            device.submit().unwrap();
            counts.push(device.object_counts());
        }
        assert_eq!((counts[5].bytes, counts[5].buffers), (counts[19].bytes, counts[19].buffers));
        assert_eq!(counts[19].textures, FRAMES_IN_FLIGHT as u64);
        device.finish().unwrap();
        assert_eq!(device.object_counts().textures, 0);
    });
}
