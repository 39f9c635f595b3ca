#version 460
// The environment, wherever nothing covers it.

#include "clouds.glsl"
#include "lib/lighting.glsl"
#include "lib/view.glsl"

layout(push_constant) uniform Sky { float cloud_cover; };
layout(set = 1, binding = 0) uniform sampler2D panorama;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 result;

void main() {
    vec3 direction = view_ray(uv - view.jitter);
    vec3 radiance = textureLod(panorama, panorama_uv(direction), 0.0).rgb * lighting.environment_scale;
#ifdef SUN_DISC
    // Larger and dimmer than the real one, which would be a few pixels that flicker.
    const float RADIUS = 0.012;
    float inside = 1.0 - smoothstep(0.8 * RADIUS, RADIUS, distance(direction, lighting.toward_sun));
    radiance += lighting.sun_color * 40.0 * inside * smoothstep(-0.01, 0.01, direction.y);
#endif
#ifdef CLOUDS
    radiance = behind_clouds(radiance, direction, cloud_cover);
#endif
#ifdef FOG
    radiance = through_fog(radiance, view.eye, direction, 1e5);
#endif
    result = vec4(min(radiance, HALF_MAX), 1.0);
}
