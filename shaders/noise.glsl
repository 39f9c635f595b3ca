#ifndef VULKILN_NOISE
#define VULKILN_NOISE
// Random numbers and noise. All come from integer hashes, so every GPU gives the same pattern. Features are about one
// unit wide: scale the point to change that.

// Three well-mixed words from three (the PCG3D construction of Jarzynski and Olano 2020).
uvec3 hash(uvec3 seed) {
    uvec3 v = seed * 1664525u + 1013904223u;
    for (int pass = 0; pass < 2; pass++) {
        v.x += v.y * v.z;
        v.y += v.z * v.x;
        v.z += v.x * v.y;
        v ^= v >> 16u;
    }
    return v;
}

// Three numbers from 0 up to 1, evenly spread, for each cell of a grid.
vec3 random3(ivec3 cell) { return vec3(hash(uvec3(cell)) >> 8u) / 16777216.0; }
vec3 random3(ivec2 cell) { return random3(ivec3(cell, 0)); }

// One such number for each point, however near the next.
float random(vec3 p) { return random3(floatBitsToInt(p)).x; }
float random(vec2 p) { return random(vec3(p, 0.0)); }
float random(float x) { return random(vec3(x, 0.0, 0.0)); }

// The weight of a cell's corner at a point `offset` from it. Its first two derivatives vanish at the cell's sides.
float vulkiln_corner_weight(vec3 offset) {
    vec3 t = 1.0 - abs(offset);
    t = t * t * t * (t * (t * 6.0 - 15.0) + 10.0);
    return t.x * t.y * t.z;
}

// A random value and a random slope at each corner of a square or a cube, each blended smoothly.
vec2 vulkiln_lattice(vec3 p, const int corners) {
    vec2 sum = vec2(0.0);
    for (int index = 0; index < corners; index++) {
        ivec3 corner = ivec3(index, index >> 1, index >> 2) & 1;
        vec3 offset = fract(p) - vec3(corner);
        vec3 numbers = random3(ivec3(floor(p)) + corner);
        sum += vec2(numbers.x, dot(numbers * 2.0 - 1.0, offset)) * vulkiln_corner_weight(offset);
    }
    return sum;
}

// Smooth blobs, from 0 to 1.
float value_noise(vec3 p) { return vulkiln_lattice(p, 8).x; }
float value_noise(vec2 p) { return vulkiln_lattice(vec3(p, 0.0), 4).x; }

// Perlin's gradient noise: less blocky, from -1 to 1, and 0 at whole coordinates.
float perlin_noise(vec3 p) { return clamp(1.3 * vulkiln_lattice(p, 8).y, -1.0, 1.0); }
float perlin_noise(vec2 p) { return clamp(1.4 * vulkiln_lattice(vec3(p, 0.0), 4).y, -1.0, 1.0); }

// Layers of Perlin's noise, each twice as fine and half as strong as the last, from -1 to 1. They are shifted against
// each other, so that their zeros do not line up, and the contrast is the same for any number of them.
#define VULKILN_FRACTAL(point)                                  \
    float fractal_noise(point p, int octaves) {                 \
        float sum = 0.0;                                        \
        float total = 0.0;                                      \
        float weight = 1.0;                                     \
        for (int octave = 0; octave < octaves; octave++) {      \
            sum += weight * perlin_noise(p);                    \
            total += weight * weight;                           \
            weight *= 0.5;                                      \
            p = 2.0 * p + 17.37;                                \
        }                                                       \
        return clamp(sum / sqrt(max(total, 1.0)), -1.0, 1.0);   \
    }
VULKILN_FRACTAL(vec2)
VULKILN_FRACTAL(vec3)
#undef VULKILN_FRACTAL

// `axes` is zero along an axis that is not used. The cells next door hold every point within 1, so distances end there.
vec3 vulkiln_cells(vec3 p, vec3 axes, const int neighbours) {
    vec3 found = vec3(1.0, 1.0, 0.0);
    for (int index = 0; index < neighbours; index++) {
        ivec3 beside = (ivec3(index, index / 3, index / 9) % 3 - 1) * ivec3(axes);
        ivec3 cell = ivec3(floor(p)) + beside;
        vec3 numbers = random3(cell);
        float away = length((vec3(beside) + numbers - fract(p)) * axes);
        found.y = clamp(away, found.x, found.y);
        found.xz = away < found.x ? vec2(away, fract(numbers.x * 256.0)) : found.xz;
    }
    return found;
}

// Worley's noise, with one random point in each cell: the distances to the nearest and to the second nearest, at most
// 1, and a number from 0 up to 1 that belongs to the nearest. Y less X is zero on the borders between cells.
vec3 cellular_noise(vec3 p) { return vulkiln_cells(p, vec3(1.0), 27); }
vec3 cellular_noise(vec2 p) { return vulkiln_cells(vec3(p, 0.0), vec3(1.0, 1.0, 0.0), 9); }

#endif
