// from: 1.2
// has: OpCapability RayTracingPositionFetchKHR
#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_ray_tracing_position_fetch : require
layout(location = 0) rayPayloadInEXT vec3 color;
hitAttributeEXT vec2 weights;
void main() { color = vec4(gl_HitTriangleVertexPositionsEXT[gl_InstanceID], weights.x) * gl_ObjectToWorld3x4EXT * gl_HitTEXT; }
