// Ink in stirred water: a toy with feedback. Drag the mouse to add your own, and hold the space bar to wash it away.
//
//     vulkiln run examples/toys/ink.frag
#pragma channel0 "ink_flow.glsl"

uniform vec3 paper = vec3(0.93, 0.88, 0.78); // @color
uniform float relief = 0.6;                  // How much the ink stands out. @range(0, 2)

// The buffer holds how much of each of red, green and blue the ink absorbs.
vec3 ink(vec2 uv) { return texture(iChannel0, uv).rgb; }

void mainImage(out vec4 color, in vec2 pixel) {
    vec2 uv = pixel / iResolution.xy;
    vec2 towards_light = vec2(-1.0, 1.0) / iResolution.xy;
    float slope = dot(ink(uv - towards_light) - ink(uv + towards_light), vec3(1.0 / 3.0));
    vec3 light = paper * exp(-ink(uv)) * (1.0 + relief * clamp(slope, -0.5, 0.5));
    light *= 1.0 - 0.5 * dot(uv - 0.5, uv - 0.5);
    color = vec4(pow(light, vec3(1.0 / 2.2)), 1.0);
}
