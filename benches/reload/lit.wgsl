// The standard material with another base colour. The benchmark fills in the three numbers.
#import bevy_pbr::{forward_io::VertexOutput, pbr_fragment, pbr_functions}

@fragment
fn fragment(in: VertexOutput, @builtin(front_facing) front: bool) -> @location(0) vec4<f32> {
    var s = pbr_fragment::pbr_input_from_standard_material(in, front);
    s.material.base_color = vec4<f32>(@RGB@, 1.0);
    return pbr_functions::main_pass_post_lighting_processing(s, pbr_functions::apply_pbr_lighting(s));
}
