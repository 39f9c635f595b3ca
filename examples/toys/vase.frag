// A glazed vase, ray-marched, with a slider for each thing that a potter would choose. Drag the mouse to walk around it.
//
//     vulkiln run examples/toys/vase.frag

uniform float belly = 0.3;                  // @range(0, 0.5)
uniform float flutes = 14.0;                // @range(0, 32) @step(1)
uniform float twist = 1.1;                  // @range(-3, 3)
uniform vec3 glaze = vec3(0.02, 0.2, 0.24); // @color
uniform vec3 clay = vec3(0.45, 0.17, 0.07); // @color

const vec3 SUN = normalize(vec3(-0.7, 0.75, 0.45));

float flute(vec3 p) { return sin(flutes * (atan(p.z, p.x) + twist * p.y)); }

float vase(vec3 p) {
    float y = clamp(p.y, 0.0, 1.5);
    float radius = 0.38 + belly * sin(3.9 * y - 0.35) * (1.0 - 0.25 * y);
    radius += 0.022 * flute(p) * smoothstep(0.1, 0.4, y) * (1.0 - smoothstep(0.7, 1.15, y));
    return 0.55 * (length(vec2(length(p.xz) - radius, p.y - y)) - 0.025);
}

// How far the ray goes before it meets the vase; `far` if it does not.
float march(vec3 from, vec3 direction, float far) {
    float travelled = max(length(from) - 1.7, 0.0);
    for (int i = 0; i < 120 && travelled < far; i++) {
        float gap = vase(from + direction * travelled);
        if (gap < 0.0005) return travelled;
        travelled += gap;
    }
    return far;
}

float sunlight(vec3 p) {
    float lit = 1.0, travelled = 0.04;
    for (int i = 0; i < 48 && travelled < 3.0; i++) {
        float gap = vase(p + SUN * travelled);
        lit = min(lit, 16.0 * gap / travelled);
        travelled += clamp(gap, 0.02, 0.2);
    }
    return smoothstep(0.0, 1.0, lit);
}

vec3 room(vec3 direction) {
    float window = smoothstep(0.93, 0.96, dot(direction, SUN));
    return mix(vec3(0.42, 0.33, 0.27), vec3(0.3, 0.38, 0.5), smoothstep(0.0, 0.5, direction.y)) + 14.0 * window;
}

vec3 shade_vase(vec3 p, vec3 direction) {
    vec2 h = vec2(0.001, 0.0);
    vec3 normal = normalize(vec3(vase(p + h.xyy), vase(p + h.yxy), vase(p + h.yyx)) - vase(p));
    float around = atan(p.z, p.x);
    float glazed = smoothstep(0.0, 0.01, p.y - 0.24 - 0.04 * sin(5.0 * around) - 0.025 * sin(13.0 * around));
    // Glaze runs thin on ridges and on the rim.
    float thin = max(smoothstep(0.5, 1.0, flute(p)) * (1.0 - smoothstep(0.8, 1.1, p.y)), smoothstep(1.35, 1.53, p.y));
    vec3 albedo = mix(clay, mix(glaze, sqrt(glaze), 0.6 * thin), glazed);
    float sun = sunlight(p + 0.01 * normal), open = clamp(vase(p + 0.15 * normal) / 0.08, 0.2, 1.0);
    vec3 diffuse = albedo * (vec3(2.4, 2.1, 1.7) * sun * max(dot(normal, SUN), 0.0) + 0.55 * open);
    float fresnel = 0.05 + 0.95 * pow(1.0 - max(dot(normal, -direction), 0.0), 5.0);
    return mix(diffuse, min(room(reflect(direction, normal)), 0.5 + 20.0 * sun) * open, fresnel * glazed);
}

vec3 shade_table(vec3 p) {
    float open = 1.0 - 0.8 * exp(-4.0 * max(length(p.xz) - 0.3, 0.0));
    vec3 lit = vec3(0.4, 0.32, 0.26) * (vec3(1.3, 1.15, 0.95) * sunlight(p) + vec3(0.4, 0.45, 0.55)) * open;
    return mix(room(vec3(1.0, 0.0, 0.0)), lit, exp(-0.04 * dot(p.xz, p.xz)));
}

void mainImage(out vec4 color, in vec2 pixel) {
    float turn = 0.3 * sin(0.3 * iTime) - 6.2832 * iMouse.x / iResolution.x;
    vec3 eye = vec3(4.2 * sin(turn), 2.1, 4.2 * cos(turn));
    vec3 ahead = normalize(vec3(0.0, 0.72, 0.0) - eye), right = normalize(cross(ahead, vec3(0.0, 1.0, 0.0)));
    vec2 view = (pixel - 0.5 * iResolution.xy) / iResolution.y;
    vec3 direction = normalize(2.1 * ahead + view.x * right + view.y * cross(right, ahead));

    float table = -eye.y / min(direction.y, -0.001), far = min(table, 6.5), hit = march(eye, direction, far);
    vec3 light = hit < far ? shade_vase(eye + direction * hit, direction) : shade_table(eye + direction * table);
    light *= 1.0 - 0.45 * dot(view, view);
    color = vec4(pow(1.0 - exp(-1.3 * max(light, 0.0)), vec3(1.0 / 2.2)), 1.0);
}
