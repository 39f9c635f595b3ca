#version 460
// A panorama of the sky without the sun's disc: Rayleigh and Mie scattering on a round planet, marched along each ray.
// Lengths are in kilometres, and the sun above the air has an illuminance of 1.

#include "lib/color.glsl"
#include "lib/panorama.glsl"

layout(push_constant) uniform Sky {
    vec3 toward_sun;
    float haze;
    vec3 ground;
} sky;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

const float PLANET = 6360.0;
const float TOP = PLANET + 60.0;
const vec3 AIR = vec3(5.8e-3, 13.5e-3, 33.1e-3);
const float AIR_HEIGHT = 8.0;
const float DUST = 12e-3;
const float DUST_HEIGHT = 1.2;
const vec3 OZONE = vec3(1.2e-3, 3.5e-3, 0.16e-3);
// A real clear sky gives about a sixth of the daylight. Pictures look better with shadows less deep and less blue.
const float BRIGHTNESS = 3.6;
const float SATURATION = 0.75;

// The length of ground-level gas that equals the path to space from `height`, at `rise` (the cosine from the zenith).
// This is Schueler's approximation of the Chapman function.
float column(float height, float rise, float scale_height) {
    float horizontal = sqrt(0.5 * PI * (PLANET + height) / scale_height);
    float upward = horizontal / ((horizontal - 1.0) * abs(rise) + 1.0) * exp(-height / scale_height);
    float lowest = (PLANET + height) * sqrt(1.0 - min(rise * rise, 1.0)) - PLANET;
    return scale_height * (rise >= 0.0 ? upward : 2.0 * horizontal * exp(min(-lowest / scale_height, 20.0)) - upward);
}

vec3 sunlight(float height, float rise) {
    return exp(-(AIR + OZONE) * column(height, rise, AIR_HEIGHT) - DUST * sky.haze * column(height, rise, DUST_HEIGHT));
}

vec3 sky_radiance(vec3 direction) {
    const int STEPS = 24;
    const float FORWARD = 0.76;
    const float START = PLANET + 0.2;

    float cosine = dot(direction, sky.toward_sun);
    float air_phase = 3.0 / (16.0 * PI) * (1.0 + cosine * cosine);
    float spread = 1.0 + FORWARD * FORWARD - 2.0 * FORWARD * cosine;
    float dust_phase = (1.0 - FORWARD * FORWARD) / (4.0 * PI * spread * sqrt(spread));
    float reach = sqrt(square(START * direction.y) + (TOP - START) * (TOP + START)) - START * direction.y;

    vec3 radiance = vec3(0.0);
    vec3 clear = vec3(1.0);
    for (int index = 0; index < STEPS; index++) {
        // Steps grow with distance, as the air thins.
        float near = reach * square(float(index) / STEPS);
        float far = reach * square(float(index + 1) / STEPS);
        vec3 point = vec3(0.0, START, 0.0) + direction * (0.5 * (near + far));
        float height = length(point) - PLANET;
        float rise = dot(normalize(point), sky.toward_sun);
        float thinning = exp(-height / AIR_HEIGHT);
        vec3 air = AIR * thinning;
        float dust = DUST * sky.haze * exp(-height / DUST_HEIGHT);
        vec3 extinction = air + OZONE * thinning + dust;

        vec3 once = sunlight(height, rise) * (air * air_phase + 0.9 * dust * dust_phase);
        // Light scattered more than once comes from all around, mostly from the bright air higher up.
        vec3 again =
            sunlight(height + 12.0, rise) * vec3(0.5, 0.72, 1.0) * (0.012 + 0.035 * saturate(rise)) * (air + dust);
        vec3 passed = exp(-extinction * (far - near));
        radiance += clear * (once + again) * (1.0 - passed) / max(extinction, 1e-9);
        clear *= passed;
    }
    return mix(vec3(luminance(radiance)), radiance, SATURATION) * BRIGHTNESS;
}

void main() {
    vec3 direction = panorama_direction(uv);
    vec3 above = sky_radiance(normalize(vec3(direction.x, max(direction.y, 0.0), direction.z)));
    vec3 daylight = sunlight(0.0, sky.toward_sun.y) * saturate(sky.toward_sun.y) / PI;
    vec3 ground = sky.ground * (daylight + 1.5 * sky_radiance(vec3(0.0, 1.0, 0.0)));
    // The ground fades into the haze of the horizon.
    result = vec4(mix(ground, above, exp(7.0 * min(direction.y, 0.0))), 1.0);
}
