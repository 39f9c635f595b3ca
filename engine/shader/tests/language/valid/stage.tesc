// has: OutputVertices 3
// has: OpDecorate %centre Patch
#version 450
layout(vertices = 3) out;
layout(location = 0) in vec2 uv[];
layout(location = 0) out vec2 passed[];
layout(location = 1) patch out vec2 centre;
void main() {
    gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
    passed[gl_InvocationID].xy = uv[gl_InvocationID];
    barrier();
    centre = passed[0] / passed.length();
    gl_TessLevelOuter[gl_InvocationID] = gl_TessLevelInner[0] = gl_PatchVerticesIn;
}
