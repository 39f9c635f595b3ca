// The lights other than the sun, sorted into a grid of clusters that fills the view.

struct PunctualLight {
    vec3 position;
    // Zero for a directional light.
    float inverse_range_squared;
    vec3 color;
    float cone_scale;
    // Opposite to the way that it shines.
    vec3 backward;
    float cone_offset;
    int shadow_layer;
    int shadow_maps;
    float shadow_texel_slope;
};

layout(set = 0, binding = 9, std430) readonly buffer Lights { PunctualLight lights[]; };
// Cluster N lists its lights from clusters[clusters[N]] up to clusters[clusters[N + 1]].
layout(set = 0, binding = 10, std430) readonly buffer Clusters { uint clusters[]; };

uvec2 cluster_range(float depth) {
    vec3 counts = vec3(lighting.cluster_counts);
    vec3 slicing = lighting.cluster_slicing;
    float slice = log2(max(depth - slicing.x, 1e-20)) * slicing.y + slicing.z;
    uvec3 cell = uvec3(clamp(vec3(gl_FragCoord.xy / view.size * counts.xy, slice), vec3(0.0), counts - 1.0));
    uint index = (cell.z * lighting.cluster_counts.y + cell.y) * lighting.cluster_counts.x + cell.x;
    return uvec2(clusters[index], clusters[index + 1u]);
}

// The fall-off with distance and angle, as KHR_lights_punctual defines it.
float attenuation(PunctualLight light, vec3 position, out vec3 toward_light) {
    vec3 offset = light.position - position;
    float distance_squared = max(dot(offset, offset), 1e-8);
    bool directional = light.inverse_range_squared == 0.0;
    toward_light = directional ? light.backward : offset * inversesqrt(distance_squared);
    float window = saturate(1.0 - square(distance_squared * light.inverse_range_squared));
    float cone = saturate(dot(light.backward, toward_light) * light.cone_scale + light.cone_offset);
    return directional ? 1.0 : window * cone * cone / distance_squared;
}
