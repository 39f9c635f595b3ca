//! Vertices, quads and workgroups.

use super::*;

#[test]
fn vertices_get_their_attributes_and_numbers() {
    let kernel = kernel(
        "vert",
        "layout(location = 0) in vec2 place; layout(push_constant) uniform Push { float scale; };
        void main() { gl_Position = vec4(place * scale, gl_VertexIndex, 1); }",
    );
    let place = kernel.program().inputs().iter().find(|input| input.location == Some(0)).unwrap();
    let mut bindings = kernel.bindings();
    bindings.uniforms("Push", &2f32.to_le_bytes()).unwrap();
    let outputs = kernel.run(&bindings, 70, &|index, inputs| inputs.set_floats(place, &[index as f32, 4.0])).unwrap();
    assert_eq!(outputs.floats(69, &kernel.program().outputs()[0]), [138.0, 8.0, 69.0, 1.0]);
}

#[test]
fn helpers_beyond_an_odd_edge_and_demoted_pixels_serve_derivatives_but_write_nothing() {
    let kernel = kernel(
        "frag",
        "#extension GL_EXT_demote_to_helper_invocation : require
        layout(binding = 0) buffer Count { uint count; };
        layout(location = 0) out vec4 color;
        void main() {
            vec2 p = gl_FragCoord.xy;
            if (p.x < 1.0) demote;
            color = vec4(dFdx(p.x * p.x), dFdy(3.0 * p.y), dFdxCoarse(p.x * p.y), atomicAdd(count, 1u) * 0u);
            if (p.y < 1.0) discard;
        }",
    );
    let count = Buffer::zeros(4);
    let outputs = kernel.shade(kernel.bindings().buffer("Count", &count).unwrap(), [11, 9], &|_, _| {}).unwrap();
    let color = |x: usize, y: usize| outputs.floats(y * 11 + x, &kernel.program().outputs()[0]);
    assert_eq!([color(1, 3), color(10, 8)], [[2.0, 3.0, 2.5, 0.0], [22.0, 3.0, 8.5, 0.0]]);
    assert_eq!((count.words()[0], (0..99).filter(|&pixel| outputs.is_discarded(pixel)).count()), (90, 19));
}

#[test]
fn workgroups_of_several_waves_meet_at_barriers_inside_loops_and_calls() {
    let kernel = kernel(
        "comp",
        "layout(local_size_x = 20, local_size_y = 10) in;
        layout(binding = 0) buffer Data { uint total; uint sums[]; };
        shared uint partial[200];
        void scan(uint own, uint distance) {
            uint before = own >= distance ? partial[own - distance] : 0u;
            barrier();
            partial[own] += before;
            barrier();
        }
        void main() {
            uint own = gl_LocalInvocationIndex, group = gl_WorkGroupID.z * gl_NumWorkGroups.x + gl_WorkGroupID.x;
            partial[own] = gl_LocalInvocationID.y * 20u + gl_LocalInvocationID.x + group;
            barrier();
            for (uint distance = 1u; distance < 200u; distance *= 2u) scan(own, distance);
            sums[group * 200u + own] = partial[own];
            atomicAdd(total, gl_GlobalInvocationID.x);
        }",
    );
    let data = Buffer::zeros(4 + 4 * 200 * 60);
    kernel.dispatch(kernel.bindings().buffer("Data", &data).unwrap(), [3, 1, 20]).unwrap();
    let sums = (0..60).flat_map(|group| (0..200).map(move |own| own * (own + 1) / 2 + group * (own + 1)));
    assert_eq!(data.words(), [10 * 20 * 59 * 60 / 2].into_iter().chain(sums).collect::<Vec<u32>>());
}

#[test]
fn a_stage_reports_prints_in_order_and_each_assertion_once() {
    let kernel = kernel(
        "vert",
        "void main() { printf(\"%d\", gl_VertexIndex); assert(gl_VertexIndex < 5000); gl_Position = vec4(1); }",
    );
    let outputs = kernel.run(&kernel.bindings(), 100_000, &|_, _| {}).unwrap();
    let Report { prints, dropped, failures, .. } = outputs.report();
    assert!(*dropped && prints.iter().map(|print| print.text.parse()).eq((0..Report::MAX_PRINTS).map(Ok)));
    assert_eq!(failures.iter().map(Fault::invocation).collect::<Vec<_>>(), [[5000, 0, 0]]);
    assert_eq!(outputs.floats(99_999, &kernel.program().outputs()[0]), [1.0; 4]);
}
