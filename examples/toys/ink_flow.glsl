// The buffer of ink.frag. Each frame moves the last one along a swirling current, and pours in more.
#pragma channel0 "self"
#pragma channel1 "keyboard"

uniform float speed = 0.2;   // In heights of the picture a second. @range(0, 1)
uniform float swirl = 3.2;   // How small the eddies are. @range(1, 10)
uniform float fading = 0.12; // @range(0, 2)

const int SPACE_BAR = 32;
const vec3 INKS[4] = vec3[](vec3(3.6, 2.2, 0.9), vec3(0.2, 2.6, 3.0), vec3(0.1, 0.7, 3.4), vec3(3.2, 1.0, 1.3));

// A sum of waves that each move across their own direction, so that the water neither gathers nor thins.
vec2 current(vec2 p) {
    vec2 flow = vec2(0.0);
    float frequency = swirl;
    for (int i = 0; i < 8; i++) {
        float angle = 2.4 * float(i);
        vec2 along = vec2(cos(angle), sin(angle));
        float phase = dot(p, along) * frequency + iTime * 0.35 * (angle - 7.0) / 7.0 + angle * angle;
        flow += vec2(-along.y, along.x) * sin(phase) * pow(swirl / frequency, 0.7);
        frequency *= 1.4;
    }
    return flow * speed;
}

float drop(vec2 p, vec2 centre, float radius) { return 1.0 - smoothstep(0.7 * radius, radius, distance(p, centre)); }

void mainImage(out vec4 color, in vec2 pixel) {
    float seconds = min(iTimeDelta, 1.0 / 20.0), height = iResolution.y;
    vec2 p = (pixel - 0.5 * iResolution.xy) / height;
    vec2 moved = current(p - 0.5 * seconds * current(p)) * seconds;
    vec2 from = (pixel - moved * height) / iResolution.xy;
    vec3 ink = from == clamp(from, 0.001, 0.999) ? texture(iChannel0, from).rgb : vec3(0.0);

    float washing = texelFetch(iChannel1, ivec2(SPACE_BAR, 0), 0).x;
    ink *= exp(-seconds * (fading + 4.0 * washing));
    for (int i = 0; i < 8; i++) {
        float turn = iTime * 0.25 + 6.2832 * float(i) / 8.0;
        vec2 spout = vec2(0.38 * iResolution.x / height * cos(turn), 0.32 * sin(2.0 * turn + float(i)));
        ink = mix(ink, INKS[i % 4], drop(p, spout, 0.035));
    }
    if (iMouse.z > 0.0) ink = mix(ink, vec3(4.0), drop(pixel, iMouse.xy, 0.04 * height));
    color = vec4(ink, 1.0);
}
