#version 460
#include "hills.glsl"

layout(quads, fractional_odd_spacing) in;
layout(location = 0) in vec2 corners[];
layout(location = 0) out vec3 position;

void main() {
    vec2 ground = mix(corners[0], corners[3], gl_TessCoord.xy);
    position = vec3(ground.x, height(ground), ground.y);
    gl_Position = clip_from_world * vec4(position, 1.0);
}
