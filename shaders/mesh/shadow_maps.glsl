// Where the shadow maps lie.

const int MAX_CASCADES = 4;
const int MAX_LOCAL_MAPS = 24;

layout(set = 0, binding = 6) uniform Shadows {
    // From the world to a map's texture coordinates and depth.
    mat4 local_matrices[MAX_LOCAL_MAPS];
    // The sun's space has the axes of the first cascade's coordinates and depth, and the eye as its origin, so that
    // what is near is precise. The vertex stage works in it, which leaves little for each pixel to read.
    mat3 sun_from_world;
    // A cascade's texture coordinates and depth are those of the sun's space times W, plus XYZ.
    mat4 cascade_placements;
    // The view depth at which each cascade gives way to the next.
    vec3 cascade_ends;
    // One over the view depth at which the last one ends.
    float inverse_reach;
    // The width of the first cascade's texels in the world.
    float first_texel;
    // The width of any cascade's texels, as a difference in its depth.
    float texel_depth;
} shadows;
