// Air bubbles in water, with a fault left in for docs/debugging.md: each has a black rim. Press F8 and click on one.
//
//     vulkiln run examples/toys/bubbles.frag

uniform float density = 1.33; // Of the water, as light sees it. @range(1, 2)

vec3 water(vec3 direction) {
    float rays = sin(9.0 * direction.x + iTime) * sin(23.0 * direction.x);
    float up = smoothstep(-0.7, 0.8, direction.y + 0.08 * rays);
    return mix(vec3(0.01, 0.1, 0.2), vec3(0.3, 0.8, 0.9), up * up);
}

// Snell's law.
vec3 bend(vec3 ray, vec3 normal, float ratio) {
    float facing = -dot(ray, normal);
    float sine = ratio * sqrt(1.0 - facing * facing);
    float cosine = sqrt(1.0 - sine * sine);
    return ratio * ray + (ratio * facing - cosine) * normal;
}

void mainImage(out vec4 color, in vec2 pixel) {
    vec2 p = (2.0 * pixel - iResolution.xy) / iResolution.y;
    vec3 light = water(normalize(vec3(p, -1.5)));
    for (int i = 0; i < 5; i++) {
        float n = float(i), radius = 0.42 - 0.07 * n;
        vec2 centre = vec2(sin(2.4 * n), 0.7 * sin(n * n + 0.3 * iTime));
        vec2 across = (p - centre) / radius;
        if (dot(across, across) >= 1.0) continue;
        vec3 normal = vec3(across, sqrt(1.0 - dot(across, across)));
        vec3 ray = bend(vec3(0.0, 0.0, -1.0), normal, density);
        light = water(ray) * (1.1 + ray.y) + 0.08;
    }
    color = vec4(sqrt(light), 1.0);
}
