// What a probed fragment shader calls. The layout is that of probe.rs.

layout(binding = 0) uniform vulkiln_Aim {
    uvec2 aimed_pixel;
    uint draw;
    uint occurrence;
    // Where the target's first texel is in the picture, and the step to its next row.
    int first_texel;
    int row_step;
    vec2 range;
    uint component;
    uint nearer;
    bool is_watching;
};

layout(binding = 1) coherent buffer vulkiln_Probe {
    uint claimed;
    // As sortable bits, the first inverted, so that zeros are the start of both.
    uint lowest;
    uint highest;
    uvec4 records[MOST_FRAGMENTS * RECORD_ROWS];
    uint texels[];
};

uint rank = 0u;
uint times_seen = 0u;
uint watched_size = 0u;
vec4 watched = vec4(0.0);

// Returns the record's first row of values, or 0 if this fragment is not kept.
uint begin() {
    // With several samples the depth buffer holds a depth from somewhere in the pixel, hence the slack.
    float slack = fwidth(gl_FragCoord.z);
    uint bits = floatBitsToUint(clamp(gl_FragCoord.z + (nearer == LESS ? -slack : slack), 0.0, 1.0));
    rank = 1u + (nearer == LATER ? draw & 0x7fffffu : (nearer == LESS ? floatBitsToUint(1.0) - bits : bits) >> 6);

    if (uvec2(gl_FragCoord.xy) != aimed_pixel) return 0u;
    uint index = atomicAdd(claimed, 1u);
    if (index >= MOST_FRAGMENTS) return 0u;
    records[index * RECORD_ROWS] = uvec4(draw, 0u, 0u, 0u);
    return index * RECORD_ROWS + 1u;
}

void keep(uint record, uint row, uvec4 words) {
    records[record + row] = words;
}

// A discarded fragment never gets here.
void end(uint record) {
    records[record - 1u].y = 1u;
}

void watch(vec4 value, uint size) {
    times_seen++;
    if (occurrence == 0u || occurrence == times_seen) {
        watched = component < size ? vec4(value[component]) : value;
        watched_size = component < size ? 1u : size;
    }
}

uint sortable(float number) {
    uint bits = floatBitsToUint(number);
    return bits >= 0x80000000u ? ~bits : bits | 0x80000000u;
}

// Each channel goes below the fragment's rank, so the nearest fragment wins in whatever order they run. One that never
// saw the value still hides those behind it.
void paint() {
    if (!is_watching) return;
    vec3 value = watched_size == 1u ? watched.xxx : watched_size == 2u ? watched.xyy : watched.xyz;
    bool is_finite = all(lessThan(floatBitsToUint(value) & 0x7fffffffu, uvec3(0x7f800000u)));
    if (watched_size != 0u && is_finite) {
        uint low = ~sortable(min(value.x, min(value.y, value.z))), high = sortable(max(value.x, max(value.y, value.z)));
        if (low > lowest) atomicMax(lowest, low);
        if (high > highest) atomicMax(highest, high);
    }
    vec3 color = clamp((value - range.x) / (range.y - range.x), 0.0, 1.0) * vec3(1.0, 1.0, watched_size != 2u);
    uvec3 levels = watched_size == 0u ? uvec3(0u) : is_finite ? uvec3(color * 253.0 + 1.5) : uvec3(255u);
    uint start = 3u * uint(first_texel + int(gl_FragCoord.y) * row_step + int(gl_FragCoord.x));
    for (uint channel = 0u; channel < 3u; channel++) atomicMax(texels[start + channel], rank << 8 | levels[channel]);
}
