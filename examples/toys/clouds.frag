// Cumulus at sunset: a volume of noise, marched from front to back, and lit by a second look towards the sun.
//
//     vulkiln run examples/toys/clouds.frag

uniform float cover = 0.5; // @range(0, 1)

const vec3 SUN = normalize(vec3(-0.55, 0.16, -0.8));

// Whole numbers, so that every machine draws the same clouds.
vec4 hash(uvec4 n) {
    n = (n ^ (n >> 15u)) * 0x2c1b3c6du;
    n = (n ^ (n >> 12u)) * 0x297a2d39u;
    return vec4(n >> 8u) / 16777216.0;
}

float noise(vec3 p) {
    vec3 cell = floor(p), f = p - cell;
    f = f * f * (3.0 - 2.0 * f);
    uvec4 corners = uint(int(cell.x) + 157 * int(cell.y) + 24593 * int(cell.z)) + uvec4(0u, 1u, 157u, 158u);
    vec4 face = mix(hash(corners), hash(corners + 24593u), f.z);
    vec2 edge = mix(face.xy, face.zw, f.y);
    return mix(edge.x, edge.y, f.x);
}

float cloud(vec3 p) {
    vec3 q = 0.8 * p + vec3(0.05, 0.0, -0.2) * iTime;
    float sum = 0.0, weight = 0.5;
    for (int octave = 0; octave < 4; octave++) {
        sum += weight * noise(q);
        q = 2.03 * q.zxy + 11.0;
        weight *= 0.5;
    }
    return clamp(3.5 * sum - 2.6 + 1.4 * cover - 0.7 * p.y, 0.0, 1.0);
}

vec3 sky(vec3 direction) {
    float glow = max(dot(direction, SUN), 0.0);
    vec3 air = mix(vec3(0.85, 0.5, 0.35), vec3(0.12, 0.22, 0.48), smoothstep(-0.05, 0.35, direction.y));
    return air + vec3(1.0, 0.55, 0.25) * (0.4 * pow(glow, 16.0) + 4.0 * pow(glow, 900.0));
}

void mainImage(out vec4 color, in vec2 pixel) {
    vec2 view = (2.0 * pixel - iResolution.xy) / iResolution.y;
    vec3 eye = vec3(0.0, 1.3, 0.0), direction = normalize(vec3(view.x, view.y - 0.3, -1.7));
    vec3 behind = sky(direction), light = vec3(0.0);
    float clear = 1.0, travelled = 0.4;
    for (int i = 0; i < 56 && clear > 0.01; i++) {
        vec3 p = eye + direction * travelled;
        if (p.y > 1.6) break;
        float density = cloud(p), stride = 0.08 + 0.045 * travelled;
        if (density > 0.0) {
            float lit = clamp((density - cloud(p + 0.35 * SUN)) * 2.0 + 0.15, 0.0, 1.0);
            vec3 own = vec3(0.2, 0.2, 0.33) * (1.15 - 0.7 * density) + vec3(1.5, 0.8, 0.42) * lit;
            float taken = clear * (1.0 - exp(-5.0 * density * stride));
            light += taken * mix(behind, own, exp(-0.004 * travelled * travelled));
            clear -= taken;
        }
        travelled += stride;
    }
    color = vec4(pow(1.0 - exp(-1.4 * (light + clear * behind)), vec3(1.0 / 2.2)), 1.0);
}
