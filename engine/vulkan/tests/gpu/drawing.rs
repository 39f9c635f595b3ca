//! Vertices, instances, indirect draws and the fixed stages.

use glam::{Mat2, Vec2};
use vulkiln_testing::{Needs, on_each_driver};

use super::*;

shader_struct! {
    struct Corner { corner: Vec2 }
    struct Tile { scale: Mat2, cell: Vec2, shade: [u8; 4] }
}

/// Draws each instance as one cell of a picture of 4 by 1.
fn tiles(device: &mut Device) -> (Pipeline, Buffer, Buffer, Buffer) {
    let vertex = stage(
        "vert",
        "layout(location = 3) in vec2 corner;
        layout(location = 0) in mat2 scale;
        layout(location = 2) in vec2 cell;
        layout(location = 5) in vec4 shade;
        layout(location = 0) out float red;
        void main() { red = shade.g; gl_Position = vec4(scale * (cell + corner) - 1.0, 0.0, 1.0); }",
    );
    let state = red_state()
        .vertex_buffer(VertexLayout::of::<Corner>())
        .vertex_buffer(VertexLayout::of::<Tile>().per_instance());
    let pipeline = pipeline(device, &[&vertex, &fragment("layout(location = 0) in float red;", "vec4(red)")], &state);
    // The first vertex is a decoy, and the others form the unit square twice over: as a list, and for the indices.
    let corners = [[9, 9], [0, 0], [1, 0], [0, 1], [1, 1], [0, 1], [1, 0]]
        .map(|[x, y]| Corner { corner: Vec2::new(x as f32, y as f32) });
    let scale = Mat2::from_diagonal(Vec2::new(0.5, 2.0));
    let tiles =
        [0, 1, 2, 3].map(|x| Tile { scale, cell: Vec2::new(f32::from(x), 0.0), shade: [0, 10 * (x + 1), 0, 0] });
    let corners = device.create_buffer_with("corners", BufferUsage::VERTEX, &corners).unwrap();
    let tiles = device.create_buffer_with("tiles", BufferUsage::VERTEX, &tiles).unwrap();
    let indices = device.create_buffer_with("indices", BufferUsage::INDEX, &[0u16, 0, 1, 2, 3, 2, 1]).unwrap();
    (pipeline, corners, tiles, indices)
}

#[test]
fn instanced_indexed_and_indirect_draws() {
    on_each_driver(Needs::new(), |device| {
        let (pipeline, corners, tiles, indices) = tiles(device);
        let draw = |device: &mut Device, draw: &dyn Fn(&mut RenderPass<'_>)| {
            render(device, [4, 1], |pass| {
                pass.set_vertex_buffer(0, corners);
                pass.set_vertex_buffer(1, tiles);
                pass.set_index_buffer(indices, IndexFormat::U16);
                pass.set_pipeline(&pipeline);
                draw(pass);
            })
        };
        assert_eq!(draw(device, &|pass| pass.draw(1..7, 1..3)), [0, 20, 30, 0]);
        assert_eq!(draw(device, &|pass| pass.draw_indexed(1..7, 1, 2..4)), [0, 0, 30, 40]);
        let wide_indices = |pass: &mut RenderPass<'_>| {
            let indices = pass.transient(&[1u32, 2, 3, 4, 5, 6]).unwrap();
            pass.set_index_buffer(indices, IndexFormat::U32);
            pass.draw_indexed(0..6, 0, 0..1);
        };
        assert_eq!(draw(device, &wide_indices), [10, 0, 0, 0]);

        let plain = [1, 3].map(|instance_count| DrawIndirect {
            vertex_count: 6,
            instance_count,
            first_vertex: 1,
            first_instance: 0,
        });
        let plain = device.create_buffer_with("draws", BufferUsage::INDIRECT, &plain).unwrap();
        assert_eq!(draw(device, &|pass| pass.draw_indirect(plain, 1)), [10, 0, 0, 0]);
        assert_eq!(draw(device, &|pass| pass.draw_indirect(plain, 2)), [10, 20, 30, 0]);

        let usage = BufferUsage::INDIRECT | BufferUsage::STORAGE;
        let made =
            device.create_buffer(&BufferDescription::of::<DrawIndexedIndirect>("made on the GPU", usage)).unwrap();
        let culling = kernel(
            device,
            "layout(binding = 0) buffer Draw { uint index_count, instance_count, first_index; int base_vertex; };
            void main() { index_count = 6u; instance_count = 2u; first_index = 1u; base_vertex = 1; }",
        );
        let cull = |pass: &mut ComputePass<'_>| {
            pass.set_pipeline(&culling);
            pass.set("Draw", made);
            pass.dispatch([1; 3]);
        };
        device.compute_pass("cull", cull).unwrap();
        assert_eq!(draw(device, &|pass| pass.draw_indexed_indirect(made, 1)), [10, 20, 0, 0]);
    });
}

#[test]
fn constants_reach_each_draw_by_every_route() {
    on_each_driver(Needs::new(), |device| {
        let declarations = "
            layout(constant_id = 0) const int SPECIAL = 0;
            layout(constant_id = 1) const bool DOUBLED = false;
            layout(push_constant) uniform Pushed { uint pushed; };
            layout(set = 0, binding = 3) uniform Loose { uint value; } loose;
            layout(set = 2, binding = 0) uniform Stored { uint stored; };";
        let sum = "vec4(float((SPECIAL + pushed + loose.value + stored) * (DOUBLED ? 2 : 1)) / 255.0)";
        let first = cover(device, declarations, sum, &red_state().constant("SPECIAL", 1));
        let second = cover(device, declarations, sum, &red_state().constant("DOUBLED", true));
        let stored = device.create_buffer_with("stored", BufferUsage::UNIFORM, &1u32).unwrap();
        device.write_buffer(stored, 0, &64u32).unwrap();
        let bindings = device.create_bindings("stored", [("Stored", stored.into())]);
        let pixels = render(device, [4, 1], |pass| {
            pass.bind(2, bindings);
            for (x, pipeline, pushed, loose) in
                [(0, &first, 2u32, 8u32), (1, &first, 4, 8), (2, &first, 4, 16), (3, &second, 2, 16)]
            {
                pass.push_constants(&pushed);
                pass.set_data("loose", &loose);
                pass.set_pipeline(pipeline);
                pass.set_scissor([x, 0, 1, 100]);
                pass.draw(0..3, 0..1);
            }
        });
        assert_eq!(pixels, [75, 77, 85, 164]);
    });
}

#[test]
fn culling_follows_the_winding_in_the_picture() {
    on_each_driver(Needs::new(), |device| {
        // The corners go from top left to the right and then down: clockwise.
        let white = cover(device, "", "vec4(1.0)", &red_state().cull(Cull::Back));
        let changes: [&dyn Fn(&mut RenderPass<'_>); 4] =
            [&|_| {}, &|pass| pass.set_front_face(FrontFace::Clockwise), &|pass| pass.set_cull(Cull::Front), &|pass| {
                pass.set_viewport([0.0, 1.0, 4.0, -1.0])
            }];
        let pixels = render(device, [4, 1], |pass| {
            for (change, x) in changes.iter().zip(0..) {
                pass.set_pipeline(&white);
                change(pass);
                pass.set_scissor([x, 0, 1, 1]);
                pass.draw(0..3, 0..1);
            }
        });
        assert_eq!(pixels, [0, 255, 255, 255]);
    });
}

#[test]
fn each_target_blends_in_its_own_way() {
    on_each_driver(Needs::new().features(Features::INDEPENDENT_BLEND), |device| {
        let blends = [
            Blend::ALPHA,
            Blend::new(BlendFactor::Constant, BlendFactor::One),
            Blend::REPLACE.mask(ColorMask::G),
            Blend::REPLACE,
        ];
        let state = blends.iter().fold(GraphicsState::new(), |state, &blend| state.color(Format::Rgba8Unorm, blend));
        let outputs = "layout(location = 0) out vec4 color[3]; void main() { color[0] = color[1] = color[2] = vec4(1.0, 1.0, 0.0, 0.2); }";
        let pipeline = pipeline(device, &[&stage("vert", COVER), &stage("frag", outputs)], &state);
        let pictures = blends.map(|_| target(device, Format::Rgba8Unorm, 1, 1));
        let clear = |targets: RenderTargets<'static>, &picture| {
            targets.color(ColorTarget::clear(picture, [0.0, 0.2, 1.0, 0.0]))
        };
        let draw = |pass: &mut RenderPass<'_>| {
            pass.set_pipeline(&pipeline);
            pass.set_blend_constant([0.4, 0.4, 0.0, 1.0]);
            pass.draw(0..3, 0..1);
        };
        device.render_pass(&pictures.iter().fold(RenderTargets::new("blend"), clear), draw).unwrap();
        let found: Vec<_> =
            pictures.iter().flat_map(|&picture| device.read_texture(picture).unwrap()).map(f32::from).collect();
        // The shader has no output for the last target, which therefore stays as it was cleared.
        let expected =
            [[51.0, 91.8, 204.0, 51.0], [102.0, 153.0, 255.0, 51.0], [0.0, 255.0, 255.0, 0.0], [0.0, 51.0, 255.0, 0.0]];
        assert_near(&found, expected.as_flattened(), 1.0);
    });
}

#[test]
fn depth_is_tested_biased_and_clamped() {
    on_each_driver(Needs::new().features(Features::DEPTH_CLAMP), |device| {
        let depth = target(device, Format::Depth32Float, 4, 1);
        let at = |z: f32| GraphicsState::new().depth(Format::Depth32Float, Compare::Less, true).constant("DEPTH", z);
        // Near 0.5 a float's smallest step is 2^-24, so 2^20 of them make a sixteenth.
        let bias = DepthBias { constant: 1_048_576.0, ..DepthBias::default() };
        let states = [at(0.25), at(0.875), at(0.5).depth_bias(bias), at(-3.0).depth_clamp(true)];
        let pipelines = states.map(|state| pipeline(device, &[&stage("vert", COVER)], &state));
        let draw = |pass: &mut RenderPass<'_>| {
            for (pipeline, x) in pipelines.iter().zip(0..) {
                pass.set_pipeline(pipeline);
                pass.set_scissor([x, 0, 1, 1]);
                pass.draw(0..3, 0..1);
            }
        };
        device.render_pass(&RenderTargets::new("shadow").depth(DepthTarget::clear(depth, 0.75)), draw).unwrap();
        assert_near(&read_floats(device, depth), &[0.25, 0.75, 0.5625, 0.0], 1e-6);
    });
}

#[test]
fn points_discards_and_each_kind_of_interpolation() {
    on_each_driver(Needs::new(), |device| {
        // A triangle whose right corner is three times as far away. At the pixels' centres, 1/8 and 3/8 of the way to
        // it on the screen are 1/22 and 1/6 of the way in space.
        let slanted = "layout(location = 0) out float a; layout(location = 1) noperspective out float b; layout(location = 2) flat out int c;
            void main() {
                a = b = gl_VertexIndex & 1;
                c = 7 + gl_VertexIndex;
                gl_Position = vec4(vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4.0 - 1.0, 0.0, 1.0) * (1.0 + 2.0 * a);
            }";
        let inputs = "layout(location = 0) in float a; layout(location = 1) noperspective in float b; layout(location = 2) flat in int c;
            float pick() { if (gl_FragCoord.y > 3.0) discard; return float[](a, b, c / 255.0)[int(gl_FragCoord.y)]; }";
        let triangle = pipeline(device, &[&stage("vert", slanted), &fragment(inputs, "vec4(pick())")], &red_state());
        let dot = stage("vert", "void main() { gl_PointSize = 1.0; gl_Position = vec4(0.5, 0.75, 0.0, 1.0); }");
        let dot =
            pipeline(device, &[&dot, &fragment("", "gl_PointCoord.xxxx")], &red_state().topology(Topology::Points));
        let pixels = render(device, [2, 4], |pass| {
            for (pipeline, vertices) in [(&dot, 1), (&triangle, 3)] {
                pass.set_pipeline(pipeline);
                pass.draw(0..vertices, 0..1);
            }
        });
        let expected = [255.0 / 22.0, 255.0 / 6.0, 255.0 / 8.0, 255.0 * 0.375, 7.0, 7.0, 0.0, 127.5];
        assert_near(&pixels.into_iter().map(f32::from).collect::<Vec<_>>(), &expected, 1.0);
    });
}

#[test]
fn stencil_masks_a_later_pass() {
    let format = Format::Depth32FloatStencil8;
    on_each_driver(Needs::new().format(format), |device| {
        let (mask, picture) = (target(device, format, 3, 1), target(device, Format::R8Unorm, 3, 1));
        let keep = StencilOperation::Keep;
        let test = Stencil { compare: Compare::Equal, fail: keep, depth_fail: keep, pass: keep };
        let mark = Stencil { compare: Compare::Always, pass: StencilOperation::Replace, ..test };
        let state = |stencil| red_state().depth(format, Compare::Always, false).stencil(stencil, stencil);
        for (pipeline, depth, scissor) in [
            (cover(device, "", "vec4(0.0)", &state(mark)), DepthTarget::clear(mask, 1.0), [1, 0, 1, 1]),
            (cover(device, "", "vec4(1.0)", &state(test)), DepthTarget::read_only(mask), [0, 0, 3, 1]),
        ] {
            let draw = |pass: &mut RenderPass<'_>| {
                pass.set_pipeline(&pipeline);
                pass.set_stencil_reference(7);
                pass.set_scissor(scissor);
                pass.draw(0..3, 0..1);
            };
            device
                .render_pass(
                    &RenderTargets::new("stencil").color(ColorTarget::clear(picture, [0.0; 4])).depth(depth),
                    draw,
                )
                .unwrap();
        }
        assert_eq!(device.read_texture(picture).unwrap(), [0, 255, 0]);
    });
}

#[test]
fn samples_are_covered_one_by_one_then_resolved_or_fetched() {
    on_each_driver(Needs::new(), |device| {
        let description = TextureDescription::new("samples", Format::Rgba8Unorm, 2, 1).samples(4);
        let samples = device.create_texture(&description.usage(TextureUsage::TARGET | TextureUsage::SAMPLED)).unwrap();
        let resolved = target(device, Format::Rgba8Unorm, 2, 1);
        // An edge through the middle of the second pixel. The standard samples lie at x = 3/8, 7/8, 1/8 and 5/8.
        let edge = "const vec2 P[] = { vec2(0.5, -9), vec2(0.5, 9), vec2(-9, 0) }; void main() { gl_Position = vec4(P[gl_VertexIndex], 0, 1); }";
        let state = GraphicsState::new().color(Format::Rgba8Unorm, Blend::REPLACE).samples(4);
        let white = pipeline(device, &[&stage("vert", edge), &fragment("", "vec4(1.0)")], &state);
        let draw = |pass: &mut RenderPass<'_>| {
            pass.set_pipeline(&white);
            pass.draw(0..3, 0..1);
        };
        device
            .render_pass(
                &RenderTargets::new("msaa").color(ColorTarget::clear(samples, [0.0; 4]).resolve(resolved)),
                draw,
            )
            .unwrap();
        let reds: Vec<_> = device.read_texture(resolved).unwrap().into_iter().step_by(4).map(f32::from).collect();
        assert_near(&reds, &[255.0, 127.5], 1.0);

        let fetch = "texelFetch(samples, ivec2(1, 0), int(gl_FragCoord.x)) * float(textureSamples(samples)) / 4.0";
        let fetch = cover(device, "layout(binding = 0) uniform sampler2DMS samples;", fetch, &red_state());
        let sampler = device.sampler(&SamplerDescription::NEAREST).unwrap();
        let pixels = render(device, [4, 1], |pass| {
            pass.set_pipeline(&fetch);
            pass.set("samples", samples.sampled(sampler));
            pass.draw(0..3, 0..1);
        });
        assert_eq!(pixels, [255, 0, 255, 0]);
    });
}
