// The two meanings of a quad's bounds and footprint.

// For a part of a picture: the least and greatest coordinates that read nothing outside it, and the mip.
vec4 region_texel(sampler2D sheet, vec2 uv) {
    return textureLod(sheet, clamp(uv, quad_bounds.xy, quad_bounds.zw), quad_footprint.x);
}

// The share of a pixel that a rounded box covers. It is exact for an upright one with sharp corners, however thin.
float box_coverage(vec2 point, vec2 pixel, vec2 half_size, float radius) {
    vec2 overlap = min(point + 0.5 * pixel, half_size) - max(point - 0.5 * pixel, -half_size);
    vec2 shares = clamp(overlap / pixel, 0.0, 1.0);
    vec2 corner = max(point - half_size + radius, 0.0);
    float reach = length(corner);
    float pixels_outside = (reach - radius) * reach / max(length(corner * pixel), 1e-30);
    bool in_corner = radius > 0.0 && min(corner.x, corner.y) > 0.0;
    return min(shares.x * shares.y, in_corner ? clamp(0.5 - pixels_outside, 0.0, 1.0) : 1.0);
}

// For a shape: half its size, its corners' radius and its outline's width; and a pixel's size along its axes.
float shape_coverage() {
    vec2 point = abs(quad_uv), half_size = quad_bounds.xy, hole = half_size - quad_bounds.w;
    float covered = box_coverage(point, quad_footprint, half_size, quad_bounds.z);
    if (min(hole.x, hole.y) > 0.0) covered -= box_coverage(point, quad_footprint, hole, max(quad_bounds.z - quad_bounds.w, 0.0));
    return max(covered, 0.0);
}
