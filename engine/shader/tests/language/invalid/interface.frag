#version 450
in vec2 unplaced;
layout(location = 0) in int counter;
layout(location = 1) in mat2 turn;
layout(location = 2) in float overlapping;
layout(location = 3) in float smooth_part;
layout(location = 3, component = 1) flat in float flat_part;
layout(location = 4, component = 2) in vec3 too_wide;
layout(location = 0) out bool truth;
layout(local_size_x = 8) in;
layout(location = 5, input_attachment_index = 0) in vec4 behind;
flat out float gl_FragDepth;
void main() {}
