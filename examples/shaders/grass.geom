#version 460

layout(points) in;
layout(triangle_strip, max_vertices = 10) out;
layout(push_constant) uniform Wind { float time; };
layout(location = 0) in Root { float size; float lean; } roots[];
layout(location = 0) out vec3 tint;

void main() {
    vec4 foot = gl_in[0].gl_Position;
    float bend = 0.5 * roots[0].lean + 0.12 * sin(1.7 * time - 3.0 * foot.x + 2.0 * foot.y);
    for (int corner = 0; corner < 10; corner++) {
        float along = float(corner / 2) / 4.0;
        float side = (float(corner % 2) - 0.5) * 0.06 * (1.0 - along * along);
        tint = mix(vec3(0.01, 0.05, 0.0), vec3(0.25 + 0.2 * roots[0].lean, 0.55, 0.05), along);
        gl_Position = foot + roots[0].size * vec4(side + bend * along * along, -along, 0.0, 0.0);
        EmitVertex();
    }
}
