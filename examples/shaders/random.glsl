// Three numbers from 0 to 1 for each seed.
vec3 random3(uint seed) {
    uvec3 bits = (3u * seed + uvec3(1, 2, 3)) * 0x9e3779b9u;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 12) * 0x297a2d39u;
    return vec3(bits >> 8) / 16777216.0;
}
