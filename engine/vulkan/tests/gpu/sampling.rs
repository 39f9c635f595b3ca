//! Textures and samplers as shaders see them.

use vulkiln_testing::{Needs, on_each_driver};

use super::*;

/// The values of GLSL expressions of type `float`, in a fragment shader of a picture that is one pixel high.
fn evaluate(device: &mut Device, declarations: &str, resources: &[(Name, Resource)], expressions: &[&str]) -> Vec<f32> {
    let color = format!("vec4(float[]({})[int(gl_FragCoord.x)])", expressions.join(", "));
    let pipeline = cover(device, declarations, &color, &GraphicsState::new().color(Format::R32Float, Blend::REPLACE));
    let (picture, bindings) = (
        target(device, Format::R32Float, expressions.len() as u32, 1),
        device.create_bindings("test", resources.to_vec()),
    );
    let draw = |pass: &mut RenderPass<'_>| {
        pass.set_pipeline(&pipeline);
        pass.bind(0, bindings);
        pass.draw(0..3, 0..1);
    };
    device.render_pass(&RenderTargets::new("evaluate").color(ColorTarget::overwrite(picture)), draw).unwrap();
    read_floats(device, picture)
}

/// A texture of one channel, in which 255 is 1.
fn filled(device: &mut Device, description: TextureDescription<'_>, texels: &[u8]) -> Texture {
    device.create_texture_with(&description, texels).unwrap()
}

#[test]
fn filters_wrapping_and_mips() {
    on_each_driver(Needs::new(), |device| {
        let ramp = filled(device, TextureDescription::new("ramp", Format::R8Unorm, 2, 1).all_mips(), &[51, 153]);
        let (nearest, linear) = (SamplerDescription::NEAREST, SamplerDescription::LINEAR);
        let descriptions = [
            nearest,
            linear.anisotropy(16).wrap(Wrap::Clamp),
            nearest.wrap(Wrap::Mirror),
            nearest.wrap(Wrap::Border),
            nearest.white_border(),
            linear.filters(Filter::Linear, Filter::Nearest, None),
            linear.wrap(Wrap::Clamp),
        ];
        let samplers = descriptions.iter().zip(0..).map(|(description, index)| {
            (Name::new("ways").element(index), device.sampler(description).unwrap().into())
        });
        let resources: Vec<_> = samplers.chain([("ramp".into(), ramp.into())]).collect();
        let declarations = "layout(binding = 0) uniform texture2D ramp; layout(binding = 1) uniform sampler ways[7];
            #define AT(way, u, mip) textureLod(sampler2D(ramp, ways[way]), vec2(u, 0.5), mip).r";
        let cases = [
            ("AT(0, 1.25, 0)", 0.2),
            ("AT(1, 7.0, 0)", 0.6),
            ("AT(2, 1.25, 0)", 0.6),
            ("AT(3, 1.25, 0)", 0.0),
            ("AT(4, 1.25, 0)", 1.0),
            ("AT(5, 0.4, 1)", 0.2),
            ("AT(6, 0.375, 0)", 0.3),
            ("AT(6, 0.25, 1)", 0.4),
            ("AT(6, 0.25, 0.5)", 0.3),
        ];
        assert_near(
            &evaluate(device, declarations, &resources, &cases.map(|case| case.0)),
            &cases.map(|case| case.1),
            0.01,
        );
    });
}

#[test]
fn arrays_cubes_volumes_and_views_of_their_parts() {
    on_each_driver(Needs::new().features(Features::CUBE_ARRAYS), |device| {
        let counting: Vec<u8> = (0..12).collect();
        let cubes = filled(device, TextureDescription::cube("cubes", Format::R8Unorm, 1).array(2), &counting);
        let volume = filled(device, TextureDescription::volume("volume", Format::R8Unorm, [2, 2, 3]), &counting);
        let sampler = device.sampler(&SamplerDescription::NEAREST).unwrap();
        let all = TextureView::from(cubes);
        let views = [
            ("cubes", all),
            ("cube", all.layers(6..12)),
            ("layers", all.layers(2..9)),
            ("face", all.layer(4)),
            ("volume", volume.into()),
        ];
        let declarations =
            "layout(binding = 0) uniform samplerCubeArray cubes; layout(binding = 1) uniform samplerCube cube;
            layout(binding = 2) uniform sampler2DArray layers; layout(binding = 3) uniform sampler2D face;
            layout(binding = 4) uniform sampler3D volume;";
        let expressions = [
            "texture(cubes, vec4(0, -1, 0, 1)).r",
            "texture(cube, vec3(-1, 0, 0)).r",
            "texture(layers, vec3(0, 0, 3)).r",
            "texture(face, vec2(0)).r",
            "texture(volume, vec3(0.75, 0.25, 0.9)).r",
        ];
        let found = evaluate(
            device,
            declarations,
            &views.map(|(name, view)| (name.into(), view.sampled(sampler))),
            &expressions,
        );
        assert_near(&found, &[9.0, 7.0, 5.0, 4.0, 9.0].map(|texel| texel / 255.0), 0.001);
    });
}

#[test]
fn derivatives_choose_the_mip() {
    on_each_driver(Needs::new(), |device| {
        let levels =
            device.create_texture(&TextureDescription::new("levels", Format::R8Unorm, 8, 8).all_mips()).unwrap();
        (0..4).for_each(|mip| device.clear_texture(levels.mip(mip), [0.2 * mip as f32; 4]).unwrap());
        let sampler = device.sampler(&SamplerDescription::NEAREST).unwrap();
        // A pixel covers two texels, which calls for mip 1.
        let declarations =
            "layout(binding = 0) uniform sampler2D levels;\n#define P gl_FragCoord.xy\n#define UV (P / 4.0)";
        let cases = [
            ("texture(levels, UV).r", 0.2),
            ("texture(levels, UV, 2.0).r", 0.6),
            ("textureOffset(levels, UV, ivec2(1), -1.0).r", 0.0),
            ("textureProj(levels, vec3(UV, 0.5)).r", 0.4),
            ("textureQueryLod(levels, UV).y", 1.0),
            ("dFdx(3.0 * P.x + P.y)", 3.0),
            ("dFdyFine(P.x - 2.0 * P.y)", -2.0),
            ("fwidthCoarse(P.x - 4.0 * P.y)", 5.0),
        ];
        let found =
            evaluate(device, declarations, &[("levels".into(), levels.sampled(sampler))], &cases.map(|case| case.0));
        assert_near(&found, &cases.map(|case| case.1), 0.01);
    });
}

#[test]
fn layers_of_a_shadow_map_are_rendered_and_compared() {
    on_each_driver(Needs::new(), |device| {
        let usage = TextureUsage::TARGET | TextureUsage::SAMPLED;
        let cascades = device
            .create_texture(&TextureDescription::new("cascades", Format::Depth16Unorm, 2, 2).array(2).usage(usage))
            .unwrap();
        for (layer, depth) in [(0, 0.25), (1, 0.75)] {
            device
                .render_pass(
                    &RenderTargets::new("shadow").depth(DepthTarget::clear(cascades.layer(layer), depth)),
                    |_| {},
                )
                .unwrap();
        }
        let sampler = device.sampler(&SamplerDescription::LINEAR.compare(Compare::Less)).unwrap();
        let found = evaluate(
            device,
            "layout(binding = 0) uniform sampler2DArrayShadow cascades;",
            &[("cascades".into(), cascades.sampled(sampler))],
            &["texture(cascades, vec4(0.5, 0.5, 0, 0.5))", "texture(cascades, vec4(0.5, 0.5, 1, 0.5))"],
        );
        assert_eq!(found, [0.0, 1.0]);
    });
}

#[test]
fn compressed_and_srgb_texels_are_decoded() {
    on_each_driver(Needs::new().format(Format::Bc1Unorm), |device| {
        // Two end colours, white and black, then two bits a texel: the first, the second, and two thirds of the first.
        let block = [0xff, 0xff, 0, 0, 0b11_10_01_00, 0, 0, 0];
        let blocks = filled(device, TextureDescription::new("blocks", Format::Bc1Unorm, 6, 3), &block.repeat(2));
        let grey = filled(device, TextureDescription::new("grey", Format::Rgba8Srgb, 1, 1), &[128; 4]);
        let sampler = device.sampler(&SamplerDescription::NEAREST).unwrap();
        let found = evaluate(
            device,
            "layout(binding = 0) uniform sampler2D blocks; layout(binding = 1) uniform sampler2D grey;",
            &[("blocks".into(), blocks.sampled(sampler)), ("grey".into(), grey.sampled(sampler))],
            &[
                "texelFetch(blocks, ivec2(4, 0), 0).g",
                "texelFetch(blocks, ivec2(5, 0), 0).g",
                "texelFetch(blocks, ivec2(2, 0), 0).g",
                "texture(grey, vec2(0)).r",
                "texture(grey, vec2(0)).a",
            ],
        );
        assert_near(&found, &[1.0, 0.0, 2.0 / 3.0, 0.2159, 128.0 / 255.0], 0.01);
    });
}

#[test]
fn a_chain_of_passes_reads_each_mip_to_draw_the_next() {
    on_each_driver(Needs::new(), |device| {
        let usage = TextureUsage::TARGET | TextureUsage::SAMPLED;
        let chain = device
            .create_texture(&TextureDescription::new("chain", Format::R32Float, 8, 8).all_mips().usage(usage))
            .unwrap();
        let state = GraphicsState::new().color(Format::R32Float, Blend::REPLACE);
        let step = cover(
            device,
            "layout(binding = 0) uniform sampler2D above;",
            "texelFetch(above, ivec2(0), 0) + textureSize(above, 0).x",
            &state,
        );
        let sampler = device.sampler(&SamplerDescription::NEAREST).unwrap();
        for frame in 0..4 {
            device.clear_texture(chain.mip(0), [frame as f32; 4]).unwrap();
            for mip in 1..4 {
                let draw = |pass: &mut RenderPass<'_>| {
                    pass.set_pipeline(&step);
                    pass.set("above", chain.mip(mip - 1).sampled(sampler));
                    pass.draw(0..3, 0..1);
                };
                device
                    .render_pass(&RenderTargets::new("step").color(ColorTarget::overwrite(chain.mip(mip))), draw)
                    .unwrap();
            }
            device.submit().unwrap();
        }
        assert_eq!(read_floats(device, chain.mip(3)), [3.0 + 8.0 + 4.0 + 2.0]);
    });
}
