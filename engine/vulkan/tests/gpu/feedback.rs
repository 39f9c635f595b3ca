//! Transform feedback, against values that are worked out here.

use glam::{Vec2, Vec4};
use vulkiln_shader::settings::FeedbackBuffer;
use vulkiln_testing::{Needs, on_each_driver};

use super::*;

shader_struct! {
    struct Whole { position: Vec4, pair: Vec2, number: u32, gap: u32 }
}

const VERTEX: &str = "
    layout(location = 0 PAIR) out vec2 pair;
    layout(location = 1 NUMBER) out uint number;
    out gl_PerVertex { POSITION vec4 gl_Position; float gl_PointSize; };
    void main() {
        gl_Position = vec4(gl_VertexIndex, -gl_VertexIndex, gl_InstanceIndex, 2);
        gl_PointSize = 1.0;
        pair = vec2(gl_VertexIndex * 0.25, 7);
        number = gl_VertexIndex * gl_VertexIndex + 1000 * gl_InstanceIndex;
    }";

fn needs() -> Needs {
    Needs::new().features(Features::FEEDBACK | Features::FEEDBACK_DRAW)
}

fn vertex([pair, number, position]: [&str; 3], options: &Options) -> Shader {
    stage_with("vert", &VERTEX.replace("PAIR", pair).replace("NUMBER", number).replace("POSITION", position), options)
}

fn laid_out(buffers: impl IntoIterator<Item = FeedbackBuffer>) -> Shader {
    vertex([""; 3], &Options::new().feedback(buffers))
}

fn expected(index: u32, instance: u32) -> [u32; 8] {
    let [x, y, z, w, u, v] =
        [index as f32, -(index as i32) as f32, instance as f32, 2.0, index as f32 * 0.25, 7.0].map(f32::to_bits);
    [x, y, z, w, u, v, index * index + 1000 * instance, 0]
}

/// The shader, as it is read back from SPIR-V, and as it is compiled again from its decompiled text.
fn with_round_trips(shader: Shader) -> [Shader; 3] {
    let (bytes, options) =
        (bytemuck::cast_slice::<u32, u8>(shader.spirv()), Options::new().optimization(Optimization::Speed));
    let imported = Compiler::new().compile(Source::new("a.spv", bytes), &options, &mut NoIncludes).unwrap();
    let text = Compiler::new().decompile(Source::new("a.spv", bytes), &options, &mut NoIncludes).unwrap().text;
    [Compiler::new().compile(Source::new("a.vert", &text), &options, &mut NoIncludes).unwrap(), imported, shader]
}

fn capture(device: &mut Device, pipeline: &Pipeline, buffers: &[Feedback], draw: impl FnOnce(&mut RenderPass<'_>)) {
    let record = |pass: &mut RenderPass<'_>| {
        pass.set_pipeline(pipeline);
        pass.capture(buffers, draw);
    };
    device.capture_pass("capture", record).unwrap();
}

fn points() -> GraphicsState {
    GraphicsState::new().topology(Topology::Points)
}

#[test]
fn interleaved_vertices_are_captured_by_qualifiers_or_by_a_layout_from_outside() {
    on_each_driver(needs(), |device| {
        let qualified = vertex(
            [", xfb_offset = 16, xfb_stride = 32", ", xfb_offset = 24", "layout(xfb_offset = 0)"],
            &Options::new(),
        );
        let outside = laid_out([FeedbackBuffer::new().output("gl_Position").location(0).output("number").stride(32)]);
        let wanted: Vec<_> = (4..6).flat_map(|instance| (1..6).map(move |index| expected(index, instance))).collect();
        for shader in [qualified, outside].into_iter().flat_map(with_round_trips) {
            let (pipeline, whole) =
                (pipeline(device, &[&shader], &points()), device.create_feedback::<Whole>("whole", 16).unwrap());
            assert_eq!(device.captured_count(whole).unwrap(), 0);
            capture(device, &pipeline, &[whole], |pass| pass.draw(1..6, 4..6));
            assert_eq!(device.read_captured::<[u32; 8]>(whole).unwrap(), wanted);
        }
    });
}

#[test]
fn separate_buffers_each_get_their_outputs_and_strips_become_whole_triangles() {
    on_each_driver(needs(), |device| {
        let empty = FeedbackBuffer::new;
        let layout = [empty().output("number"), empty(), empty().skip(8).output("pair"), empty().output("gl_Position")];
        for shader in with_round_trips(laid_out(layout)) {
            let pipeline = pipeline(device, &[&shader], &GraphicsState::new().topology(Topology::TriangleStrip));
            let numbers = device.create_feedback::<u32>("numbers", 9).unwrap();
            let [pairs, positions] =
                ["pairs", "positions"].map(|name| device.create_feedback::<Vec4>(name, 9).unwrap());
            capture(device, &pipeline, &[numbers, pairs, positions], |pass| pass.draw(0..4, 0..1));
            let numbers = device.read_captured::<u32>(numbers).unwrap();
            // A driver may start a triangle at any corner.
            let mut order: Vec<_> = numbers.iter().map(|number| number.isqrt()).collect();
            let wanted: Vec<_> = order.iter().map(|&index| expected(index, 0)).collect();
            order.chunks_mut(3).for_each(<[u32]>::sort_unstable);
            assert_eq!(order, [0, 1, 2, 1, 2, 3]);
            let part = |pick: fn(&[u32; 8]) -> [u32; 4]| wanted.iter().map(pick).collect::<Vec<_>>();
            assert_eq!(device.read_captured::<[u32; 4]>(pairs).unwrap(), part(|it| [0, 0, it[4], it[5]]));
            assert_eq!(device.read_captured::<[u32; 4]>(positions).unwrap(), part(|it| [it[0], it[1], it[2], it[3]]));
        }
    });
}

#[test]
fn a_capture_replaces_or_goes_on_and_stops_when_the_buffer_is_full() {
    on_each_driver(needs(), |device| {
        let pipeline = pipeline(device, &[&laid_out([FeedbackBuffer::new().location(1)])], &points());
        let numbers = device.create_feedback::<u32>("numbers", 5).unwrap();
        capture(device, &pipeline, &[numbers], |pass| pass.draw(6..9, 0..1));
        capture(device, &pipeline, &[numbers], |pass| pass.draw(1..3, 0..1));
        assert_eq!(device.read_captured::<u32>(numbers).unwrap(), [1, 4]);
        let more = |pass: &mut RenderPass<'_>| {
            pass.set_pipeline(&pipeline);
            pass.capture_more(&[numbers], |pass| pass.draw(5..20, 0..1));
        };
        device.capture_pass("more", more).unwrap();
        assert_eq!(device.read_captured::<u32>(numbers).unwrap(), [1, 4, 25, 36, 49]);
    });
}

#[test]
fn what_a_geometry_shader_keeps_is_drawn_by_its_count_while_the_pass_rasterises_too() {
    on_each_driver(needs().features(Features::FEEDBACK | Features::FEEDBACK_DRAW | Features::GEOMETRY), |device| {
        let place = "gl_Position = vec4((column + 0.5) / 4.0 - 1.0, 0, 0, 1); gl_PointSize = 1.0;";
        let source = stage("vert", "layout(location = 0) out int index; void main() { index = gl_VertexIndex; }");
        let sieve = stage(
            "geom",
            &format!(
                "layout(points) in; layout(points, max_vertices = 1) out;
            layout(location = 0) in int index[];
            layout(location = 0, xfb_offset = 0) out int column;
            void main() {{ column = index[0]; {place} if (index[0] % 3 == 1) EmitVertex(); }}"
            ),
        );
        let shifted = stage(
            "vert",
            &format!("layout(location = 0) in int kept; void main() {{ int column = kept - 1; {place} }}"),
        );
        let (white, state) = (fragment("", "vec4(1)"), red_state().topology(Topology::Points));
        let sieve = pipeline(device, &[&source, &sieve, &white], &state);
        let painter = pipeline(
            device,
            &[&shifted, &white],
            &state.vertex_buffer(VertexLayout::new(4).attribute("kept", Format::R32Sint, 0)),
        );
        let kept = device.create_feedback::<i32>("kept", 8).unwrap();
        // What lies past the count must not be drawn.
        device.write_buffer(kept.buffer(), 0, &[2i32; 8]).unwrap();
        let first = render(device, [8, 1], |pass| {
            pass.set_pipeline(&sieve);
            pass.capture(&[kept], |pass| pass.draw(0..8, 0..1));
        });
        let second = render(device, [8, 1], |pass| {
            pass.set_pipeline(&painter);
            pass.set_vertex_buffer(0, kept);
            pass.draw_captured(kept, 0..1);
        });
        assert_eq!([first, second], [[0, 255, 0, 0, 255, 0, 0, 255], [255, 0, 0, 255, 0, 0, 255, 0]]);
        assert_eq!(device.read_captured::<i32>(kept).unwrap(), [1, 4, 7]);
    });
}
