// What the other tests here try their functions on.
#include <vulkiln/noise.glsl>

// Evenly spread in the cube from 0 to 1.
vec3 any_point(int index) { return random3(ivec2(index, 7)); }

vec3 any_direction(int index) {
    vec3 numbers = any_point(index);
    float z = 2.0 * numbers.x - 1.0, turn = 6.28318530718 * numbers.y;
    return vec3(sqrt(1.0 - z * z) * vec2(cos(turn), sin(turn)), z);
}
