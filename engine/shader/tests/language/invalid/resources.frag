#version 450
uniform float time;
uniform sampler2D unbound;
layout(binding = 0) uniform image2D unformatted;
layout(binding = 1) uniform sampler2DRect rectangle;
layout(binding = 2) uniform Block { vec4 a; layout(offset = 8) float b; layout(offset = 20) vec2 c; };
layout(binding = 3) uniform Block { sampler2D inside; };
layout(binding = 4) buffer Open { float first[]; struct Inner { float x; } second; };
layout(bindng = 5, push_constant) uniform Push { float p; };
layout(constant_id = 1) const int one = 1;
layout(constant_id = 1) const int two = 2;
void main() {}
