// has: Triangles
// has: SpacingFractionalOdd
// has: VertexOrderCw
#version 450
layout(triangles, fractional_odd_spacing, cw) in;
layout(location = 1) patch in vec2 centre;
void main() { gl_Position = gl_in[1].gl_Position * gl_TessCoord.x + centre.x * gl_TessLevelOuter[2]; }
