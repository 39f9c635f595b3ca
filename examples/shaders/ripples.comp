#version 460

layout(local_size_x = 8, local_size_y = 8) in;
layout(set = 0, binding = 0, rgba8) uniform writeonly image2D picture;
layout(push_constant) uniform Moment { float time; };

void main() {
    vec2 place = vec2(gl_GlobalInvocationID.xy) / vec2(imageSize(picture)) - 0.5;
    float wave = 0.5 + 0.5 * sin(40.0 * length(place) - 4.0 * time);
    imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(wave, 0.1, 1.0, 1.0));
}
