// The Mandelbulb, ray-marched by its distance estimate, and coloured by how near each point's orbit comes to the axes.
//
//     vulkiln run examples/toys/bulb.frag

uniform float power = 8.0; // @range(2, 12)

const vec3 SUN = normalize(vec3(0.6, 0.7, 0.4));

float bulb(vec3 p, out vec3 nearest) {
    vec3 z = p;
    float radius = length(z), slope = 1.0;
    nearest = abs(z);
    for (int i = 0; i < 4 && radius < 4.0; i++) {
        float raised = pow(radius, power - 1.0);
        float polar = power * acos(clamp(z.y / radius, -1.0, 1.0)), around = power * atan(z.x, z.z);
        slope = power * raised * slope + 1.0;
        z = p + raised * radius * vec3(sin(polar) * sin(around), cos(polar), sin(polar) * cos(around));
        radius = length(z);
        nearest = min(nearest, abs(z));
    }
    return 0.5 * log(radius) * radius / slope;
}

float gap(vec3 p) {
    vec3 nearest;
    return bulb(p, nearest);
}

float sunlight(vec3 p) {
    float lit = 1.0, travelled = 0.01;
    for (int i = 0; i < 32 && lit > 0.0 && travelled < 1.5; i++) {
        float distance = gap(p + SUN * travelled);
        lit = min(lit, 20.0 * distance / travelled);
        travelled += clamp(distance, 0.01, 0.2);
    }
    return max(lit, 0.0);
}

vec3 shade(vec3 p) {
    vec3 nearest;
    vec2 h = vec2(0.003, 0.0);
    vec3 normal = normalize(vec3(gap(p + h.xyy), gap(p + h.yxy), gap(p + h.yyx)) - bulb(p, nearest));
    vec3 albedo = mix(vec3(0.5, 0.16, 0.05), vec3(0.75, 0.62, 0.4), smoothstep(0.0, 0.5, nearest.y));
    float open = clamp(gap(p + 0.06 * normal) / 0.04, 0.1, 1.0);
    float sun = max(dot(normal, SUN), 0.0) * sunlight(p + 0.005 * normal);
    return albedo * (vec3(2.2, 1.9, 1.5) * sun + vec3(0.25, 0.33, 0.5) * open);
}

void mainImage(out vec4 color, in vec2 pixel) {
    vec2 view = (2.0 * pixel - iResolution.xy) / iResolution.y;
    vec3 eye = 2.7 * normalize(vec3(sin(0.2 * iTime), 0.5, cos(0.2 * iTime)));
    vec3 ahead = -normalize(eye), right = normalize(cross(ahead, vec3(0.0, 1.0, 0.0)));
    vec3 direction = normalize(2.2 * ahead + view.x * right + view.y * cross(right, ahead));

    vec3 light = vec3(0.03, 0.04, 0.07) * (1.0 - 0.2 * dot(view, view));
    float travelled = 1.4;
    for (int i = 0; i < 96 && travelled < 4.0; i++) {
        float distance = gap(eye + direction * travelled);
        if (distance < 0.0015) {
            light = shade(eye + direction * travelled);
            break;
        }
        travelled += distance;
    }
    color = vec4(pow(max(light, 0.0), vec3(1.0 / 2.2)), 1.0);
}
