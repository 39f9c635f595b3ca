#version 460
// The radiance of a white matt surface facing each way. It sums every texel of a small mip: there is no noise, and
// none of the ringing that spherical harmonics have around a sun.

#include "face.glsl"

layout(set = 0, binding = 0) uniform sampler2DArray source;

void main() {
    vec3 normal = normalize(cube_direction(face.index, uv));
    uint side = uint(textureSize(source, 0).x);
    vec4 sum = vec4(0.0);
    for (uint index = 0u; index < 6u * side * side; index++) {
        uvec3 texel = uvec3(index % side, index / side % side, index / (side * side));
        vec3 direction = cube_direction(texel.z, (vec2(texel.xy) + 0.5) / float(side));
        // The cosine is over the length, and the texel's solid angle over its cube.
        float weight = max(dot(normal, direction), 0.0) / square(dot(direction, direction));
        sum += vec4(texelFetch(source, ivec3(texel), 0).rgb, 1.0) * weight;
    }
    result = sum / sum.a;
}
