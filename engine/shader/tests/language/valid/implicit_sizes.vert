// A location that is left to the compiler avoids the whole of an array that is sized by its indices.
// options: auto-locations
// has: OpDecorate %after Location 3
#version 450
layout(location = 0) out float open[];
out float after;
float later[];
float later[4];
void main() {
    float local[];
    float local[2];
    open[2] = later[gl_VertexIndex] + local[gl_VertexIndex];
    gl_ClipDistance[1] = 0.0;
    gl_ClipDistance, after = 1.0;
}
