#ifndef VULKILN_MATH
#define VULKILN_MATH

const float PI = 3.14159265359;
// The greatest value that a half-float target holds, with room for blending.
const float HALF_MAX = 60000.0;

float saturate(float x) { return clamp(x, 0.0, 1.0); }
vec3 saturate(vec3 x) { return clamp(x, 0.0, 1.0); }
float square(float x) { return x * x; }
float pow5(float x) { return square(square(x)) * x; }
float max3(vec3 v) { return max(v.x, max(v.y, v.z)); }

// What a half-float target can take. One NaN would spread over the whole picture through bloom.
vec3 storable(vec3 radiance) { return any(isnan(radiance)) ? vec3(0.0) : clamp(radiance, 0.0, HALF_MAX); }

// Zero stays zero, where normalize() would give NaN.
vec3 safe_normalize(vec3 v) { return v * inversesqrt(max(dot(v, v), 1e-36)); }

// An orthonormal basis whose third axis is `n` (Duff et al. 2017).
mat3 basis_around(vec3 n) {
    float s = n.z >= 0.0 ? 1.0 : -1.0;
    float a = -1.0 / (s + n.z);
    float b = n.x * n.y * a;
    return mat3(1.0 + s * n.x * n.x * a, s * b, -s * n.x, b, s + n.y * n.y * a, -n.y, n);
}

// The matrix for normals, up to a positive factor. Unlike an inverse, it exists when an axis is scaled to zero.
mat3 normal_matrix(mat3 m, out float handedness) {
    m *= inversesqrt(max(dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2]), 1e-36));
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    handedness = dot(m[0], cofactors[0]) < 0.0 ? -1.0 : 1.0;
    return cofactors * handedness;
}

vec2 sign_not_zero(vec2 v) { return step(0.0, v) * 2.0 - 1.0; }

// A direction as a point of an unfolded octahedron, in -1 to 1.
vec2 octahedral_encode(vec3 n) {
    n /= max(abs(n.x) + abs(n.y) + abs(n.z), 1e-30);
    return n.z >= 0.0 ? n.xy : (1.0 - abs(n.yx)) * sign_not_zero(n.xy);
}

vec3 octahedral_decode(vec2 p) {
    float z = 1.0 - abs(p.x) - abs(p.y);
    return normalize(vec3(p + min(z, 0.0) * sign_not_zero(p), z));
}

// Point `index` of `count` that cover the unit square evenly.
vec2 hammersley(uint index, uint count) {
    return vec2((float(index) + 0.5) / float(count), float(bitfieldReverse(index) >> 8) / 16777216.0);
}

// Jimenez 2014: noise that looks even at every scale of a few pixels.
float gradient_noise(vec2 pixel) { return fract(52.9829189 * fract(dot(pixel, vec2(0.06711056, 0.00583715)))); }

#endif
