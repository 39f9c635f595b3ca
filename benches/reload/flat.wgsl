// Only a colour. The benchmark fills in the three numbers.
#import bevy_pbr::forward_io::VertexOutput

@fragment
fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
    return vec4<f32>(@RGB@, 1.0);
}
