#ifndef VULKILN_SDF
#define VULKILN_SDF
// Signed distances to shapes: negative inside, and exact unless a comment says otherwise. Shapes are centred on the
// origin, so subtract a position from `p` to move one. Subtract from a distance to grow a shape and round it.

float sdf_circle(vec2 p, float radius) { return length(p) - radius; }
float sdf_sphere(vec3 p, float radius) { return length(p) - radius; }

float sdf_box(vec3 p, vec3 half_size) {
    vec3 beyond = abs(p) - half_size;
    float farthest = max(beyond.x, max(beyond.y, beyond.z));
    return farthest > 0.0 ? length(max(beyond, 0.0)) : farthest;
}

float sdf_box(vec2 p, vec2 half_size) { return sdf_box(vec3(p, 0.0), vec3(half_size, 1e30)); }

// All within `radius` of the line from `start` to `end`.
float sdf_capsule(vec3 p, vec3 start, vec3 end, float radius) {
    vec3 along = end - start;
    float share = clamp(dot(p - start, along) / max(dot(along, along), 1e-30), 0.0, 1.0);
    return distance(p, mix(start, end, share)) - radius;
}

float sdf_capsule(vec2 p, vec2 start, vec2 end, float radius) {
    return sdf_capsule(vec3(p, 0.0), vec3(start, 0.0), vec3(end, 0.0), radius);
}

// A regular polygon with a side at the top. `radius` reaches the middle of each side.
float sdf_polygon(vec2 p, int sides, float radius) {
    float sector = 6.28318530718 / float(sides);
    float angle = p == vec2(0.0) ? 0.0 : abs(mod(atan(p.x, p.y) + 0.5 * sector, sector) - 0.5 * sector);
    vec2 beyond = length(p) * vec2(sin(angle), cos(angle)) - radius * vec2(tan(0.5 * sector), 1.0);
    return beyond.x > 0.0 ? length(beyond) : beyond.y;
}

// These two stand around the Y axis.
float sdf_cylinder(vec3 p, float radius, float half_height) {
    return sdf_box(vec2(length(p.xz), p.y), vec2(radius, half_height));
}

float sdf_torus(vec3 p, float radius, float tube_radius) {
    return sdf_circle(vec2(length(p.xz) - radius, p.y), tube_radius);
}

// All that is lower than `height` along a normal of unit length.
float sdf_plane(vec3 p, vec3 normal, float height) { return dot(p, normal) - height; }

// Two shapes as one, blended where their distances differ by less than `width`, which may be 0. The result can be
// less than the true distance.
float sdf_union(float a, float b, float width) {
    float overlap = max(width - abs(a - b), 0.0);
    return min(a, b) - overlap * overlap / max(4.0 * width, 1e-30);
}

float sdf_intersection(float a, float b, float width) { return -sdf_union(-a, -b, width); }
float sdf_difference(float a, float removed, float width) { return sdf_intersection(a, -removed, width); }

// A wall of this thickness along a shape's outline.
float sdf_shell(float shape, float thickness) { return abs(shape) - 0.5 * thickness; }

// The point to measure from, for copies of a shape at every multiple of `spacing`.
vec2 sdf_repeat(vec2 p, vec2 spacing) { return p - spacing * floor(p / spacing + 0.5); }
vec3 sdf_repeat(vec3 p, vec3 spacing) { return p - spacing * floor(p / spacing + 0.5); }

// The share of a pixel that a shape covers. `pixel` is its width in the shape's units, such as `fwidth(p.x)`.
float sdf_coverage(float shape, float pixel) { return clamp(0.5 - shape / max(pixel, 1e-30), 0.0, 1.0); }

// The outward normal of the shape that `float field(vec3)` gives, from two samples along each axis.
#define SDF_NORMAL(field, p, spacing)                                                           \
    normalize(vec3(field((p) + vec3(spacing, 0.0, 0.0)) - field((p) - vec3(spacing, 0.0, 0.0)), \
                   field((p) + vec3(0.0, spacing, 0.0)) - field((p) - vec3(0.0, spacing, 0.0)), \
                   field((p) + vec3(0.0, 0.0, spacing)) - field((p) - vec3(0.0, 0.0, spacing))))

#endif
