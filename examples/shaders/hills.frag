#version 460

layout(location = 0) in vec3 position;
layout(location = 0) out vec4 color;

void main() {
    // Each triangle is flat, so that the tessellation shows.
    vec3 normal = normalize(cross(dFdy(position), dFdx(position)));
    vec3 albedo = mix(vec3(0.08, 0.3, 0.05), vec3(0.55, 0.45, 0.3), smoothstep(0.0, 1.0, position.y));
    color = vec4(albedo * (0.15 + max(dot(normal, vec3(0.6, 0.64, 0.48)), 0.0)), 1.0);
}
