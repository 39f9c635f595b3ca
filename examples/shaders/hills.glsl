layout(push_constant) uniform View { mat4 clip_from_world; vec3 eye; };

float height(vec2 ground) {
    float sum = 0.0;
    for (float size = 1.0; size > 0.05; size *= 0.45) {
        sum += size * sin(0.7 * ground.x) * cos(0.6 * ground.y);
        ground = mat2(1.7, 1.2, -1.2, 1.7) * ground + 1.0;
    }
    return 0.8 * sum;
}
