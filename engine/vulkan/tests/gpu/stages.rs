//! Geometry and tessellation shaders.

use vulkiln_testing::{Needs, on_each_driver};

use super::*;

const SHOW_RED: &str = "layout(location = 0) in float red;";

#[test]
fn a_geometry_shader_grows_points_into_cells_of_chosen_layers() {
    on_each_driver(Needs::new().features(Features::GEOMETRY), |device| {
        let vertex = stage(
            "vert",
            "layout(location = 0) out Point { float shade; } point;
            void main() { point.shade = 10 + gl_VertexIndex; gl_PointSize = 1.0; gl_Position = vec4(gl_VertexIndex - 1, 0, 0, 1); }",
        );
        let geometry = stage(
            "geom",
            "layout(points, invocations = 2) in;
            layout(triangle_strip, max_vertices = 4) out;
            layout(location = 0) in Point { float shade; } points[];
            layout(location = 0) out float red;
            void main() {
                for (int corner = 0; corner < 4; corner++) {
                    red = (points[0].shade + 100 * gl_InvocationID + 20 * gl_PrimitiveIDIn) / 255.0;
                    gl_Layer = gl_InvocationID;
                    gl_Position = gl_in[0].gl_Position + vec4(0.5 * (corner & 1), (corner & 2) - 1, 0, 0);
                    EmitVertex();
                }
                EndPrimitive();
            }",
        );
        let pipeline = pipeline(
            device,
            &[&vertex, &geometry, &fragment(SHOW_RED, "vec4(red)")],
            &red_state().topology(Topology::Points),
        );
        let layers = TextureDescription::new("layers", Format::R8Unorm, 4, 1).array(2).usage(TextureUsage::TARGET);
        let layers = device.create_texture(&layers).unwrap();
        let draw = |pass: &mut RenderPass<'_>| {
            pass.set_pipeline(&pipeline);
            pass.draw(0..2, 0..1);
        };
        device.render_pass(&RenderTargets::new("layered").color(ColorTarget::clear(layers, [0.0; 4])), draw).unwrap();
        assert_eq!(device.read_texture(layers).unwrap(), [10, 0, 31, 0, 110, 0, 131, 0]);
    });
}

#[test]
fn tessellation_follows_its_level_and_passes_patch_data() {
    on_each_driver(Needs::new().features(Features::TESSELLATION), |device| {
        let vertex = stage("vert", "layout(location = 0) out float end; void main() { end = 2 * gl_VertexIndex - 1; }");
        let control = stage(
            "tesc",
            "layout(vertices = 2) out;
            layout(push_constant) uniform Detail { float level; };
            layout(location = 0) in float end[];
            layout(location = 0) out float x[];
            layout(location = 1) patch out float width;
            void main() {
                x[gl_InvocationID] = end[gl_InvocationID];
                barrier();
                if (gl_InvocationID == 0) {
                    width = x[1] - x[0] + gl_PatchVerticesIn - 2;
                    gl_TessLevelOuter = float[](1.0, level, 1.0, level);
                    gl_TessLevelInner = float[](level, 2.0);
                }
            }",
        );
        let evaluation = stage(
            "tese",
            "layout(quads, equal_spacing, ccw) in;
            layout(location = 0) in float x[];
            layout(location = 1) patch in float width;
            layout(location = 0) out float red;
            void main() {
                red = gl_TessCoord.x * gl_TessCoord.x;
                gl_Position = vec4(x[0] + width * gl_TessCoord.x, 6.0 * gl_TessCoord.y - 3.0, 0, 1);
            }",
        );
        let shaders = [&vertex, &control, &evaluation, &fragment(SHOW_RED, "vec4(red)")];
        let pipeline = pipeline(device, &shaders, &red_state().topology(Topology::Patches(2)));
        // The pixels' centres sample a parabola that is straight between its vertices.
        for (level, expected) in
            [(2.0f32, [1.0, 3.0, 7.0, 13.0].map(|n| n / 16.0)), (4.0, [1.0, 5.0, 13.0, 25.0].map(|n| n / 32.0))]
        {
            let pixels = render(device, [4, 1], |pass| {
                pass.set_pipeline(&pipeline);
                pass.push_constants(&level);
                pass.draw(0..2, 0..1);
            });
            assert_near(&pixels.iter().map(|&red| f32::from(red) / 255.0).collect::<Vec<_>>(), &expected, 0.005);
        }
    });
}
