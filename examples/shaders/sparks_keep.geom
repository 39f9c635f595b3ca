#version 460

layout(points) in;
layout(points, max_vertices = 1) out;
layout(location = 0) in Spark { vec2 position; vec2 velocity; float life; } moved[];
layout(location = 0) out Kept { vec2 position; vec2 velocity; float life; } next;

void main() {
    if (moved[0].life > 0.0) {
        next.position = moved[0].position;
        next.velocity = moved[0].velocity;
        next.life = moved[0].life;
        gl_PointSize = 1.0;
        EmitVertex();
    }
}
