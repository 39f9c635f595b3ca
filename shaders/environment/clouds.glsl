// A thin, high layer of cloud in front of the sky.

#include "lib/lighting.glsl"

float cloud_corner(ivec2 cell) {
    uint bits = uint(cell.x) * 0x9e3779b1u ^ uint(cell.y) * 0x85ebca6bu;
    bits = (bits ^ bits >> 15) * 0x7feb352du;
    return float((bits ^ bits >> 15) * 0x846ca68bu >> 8) / 16777216.0;
}

float cloud_noise(vec2 place) {
    ivec2 cell = ivec2(floor(place));
    vec2 t = smoothstep(0.0, 1.0, fract(place));
    return mix(mix(cloud_corner(cell), cloud_corner(cell + ivec2(1, 0)), t.x),
               mix(cloud_corner(cell + ivec2(0, 1)), cloud_corner(cell + 1), t.x), t.y);
}

vec3 behind_clouds(vec3 sky, vec3 direction, float cover) {
    // The layer curves with the planet, so it meets the horizon at a finite distance.
    vec2 place = direction.xz / (max(direction.y, 0.0) + 0.12) * vec2(0.9, 1.3) + 5.0;
    float density = 0.0;
    for (float weight = 0.5; weight > 0.02; weight *= 0.55) {
        density += weight * cloud_noise(place);
        place = mat2(1.7, 1.3, -1.3, 1.7) * place + 3.1;
    }
    float thickness = saturate((density - mix(0.8, 0.25, cover)) / 0.35);

    // Thin edges glow with the sun behind them, and thick middles shade themselves.
    float toward_sun = dot(direction, lighting.toward_sun) * 0.5 + 0.5;
    vec3 sunlit = lighting.sun_color * (0.1 + 0.3 * pow5(toward_sun)) * (1.0 - 0.7 * thickness);
    vec3 cloud = sunlit + environment_radiance(vec3(0.0, 1.0, 0.0), 1.0);
    return mix(sky, cloud, smoothstep(0.0, 0.6, thickness) * smoothstep(0.0, 0.15, direction.y));
}
