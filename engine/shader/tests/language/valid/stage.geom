// has: InputLinesAdjacency
// has: Invocations 2
// has: OpCapability GeometryStreams
// has: OpTypeArray %v2float %uint_4
#version 450
layout(location = 0) in vec2 uv[];
layout(lines_adjacency, invocations = 2) in;
layout(points, max_vertices = 4) out;
layout(location = 0, stream = 1) out vec2 passed;
void main() {
    for (int i = 0; i < uv.length(); i++) { gl_Position = gl_in[i].gl_Position; gl_Layer = gl_InvocationID; EmitVertex(); }
    EndPrimitive();
    passed = uv[gl_PrimitiveIDIn]; EmitStreamVertex(1);
}
