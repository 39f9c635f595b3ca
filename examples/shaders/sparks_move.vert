#version 460
#include "random.glsl"

layout(push_constant) uniform Step { float seconds; uint is_birth; };
layout(location = 0) in vec2 position;
layout(location = 1) in vec2 velocity;
layout(location = 2) in float life;
layout(location = 0) out Spark { vec2 position; vec2 velocity; float life; } moved;

void main() {
    vec3 random = random3(uint(gl_InstanceIndex));
    float passed = is_birth != 0 ? seconds * random3(~uint(gl_InstanceIndex)).x : seconds;
    vec2 launch = vec2(sin(0.6 * random.x - 0.3), -cos(0.6 * random.x - 0.3)) * (1.6 + 0.9 * random.y);
    moved.velocity = (is_birth != 0 ? launch : velocity) + vec2(0.0, 1.9) * passed;
    moved.position = (is_birth != 0 ? vec2(0.0, 0.8) : position) + moved.velocity * passed;
    moved.life = (is_birth != 0 ? 1.5 + 2.5 * random.z : life) - passed;
    if (moved.position.y > 0.85 && moved.velocity.y > 0.0) {
        moved.velocity.y *= -0.35;
    }
}
