#ifndef VULKILN_VIEW
#define VULKILN_VIEW
// The camera of the present pass. Depth is reversed: 1 is the near plane.

layout(set = 0, binding = 0) uniform View {
    mat4 clip_from_world;
    // Of the last frame, with no jitter.
    mat4 previous_clip_from_world;
    vec3 eye;
    bool orthographic;
    vec3 right;
    float depth_slope;
    vec3 up;
    float depth_offset;
    vec3 forward;
    float frame_noise;
    // Half of what is seen at a distance of 1.
    vec2 half_extent;
    vec2 size;
    // How far this frame is shifted, in texture coordinates.
    vec2 jitter;
    // In seconds.
    float time;
    float previous_time;
    // How far a level of detail may be from the full shape, at a distance of 1.
    float detail_slack;
} view;

// The depth that users' programs are given for the background. Its square still fits a float.
const float FARTHEST = 1e9;

// The distance along the view's axis, from a depth buffer's value.
float view_depth(float stored) {
    return view.orthographic ? (view.depth_offset - stored) / view.depth_slope
                             : view.depth_offset / max(stored + view.depth_slope, 1e-20);
}

float scene_distance(float stored) { return stored > 0.0 ? min(view_depth(stored), FARTHEST) : FARTHEST; }

// A point as (right, down, forward) from the eye.
vec3 view_position(vec2 uv, float depth) {
    return vec3((uv * 2.0 - 1.0) * view.half_extent * (view.orthographic ? 1.0 : depth), depth);
}

// The direction in the world that a place in the picture shows. Parallel rays would show one point of the sky, so
// an orthographic camera sees it through an ordinary lens.
vec3 view_ray(vec2 uv) {
    vec2 slope = (uv * 2.0 - 1.0) * view.half_extent * (view.orthographic ? 0.4 / view.half_extent.y : 1.0);
    return normalize(view.forward + view.right * slope.x - view.up * slope.y);
}

vec3 toward_eye(vec3 position) { return view.orthographic ? -view.forward : normalize(view.eye - position); }

vec2 uv_from_clip(vec4 clip) { return clip.xy / clip.w * 0.5 + 0.5; }

#endif
