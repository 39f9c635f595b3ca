#version 460
// The environment as a GGX lobe seen head on reflects it (Karis 2013). Each sample reads the mip whose texels are as
// large as its share of the lobe (Krivanek and Colbert 2008), so few are needed.

#include "face.glsl"
#include "lib/brdf.glsl"

layout(set = 0, binding = 0) uniform samplerCube source;

void main() {
    mat3 frame = basis_around(normalize(cube_direction(face.index, uv)));
    float alpha = square(roughness_from_mip_share(face.mip_share));
    float texel_angle = 4.0 * PI / (6.0 * square(float(textureSize(source, 0).x)));
    vec4 sum = vec4(0.0);
    for (uint index = 0u; index < face.samples; index++) {
        vec3 h = ggx_sample(hammersley(index, face.samples), alpha);
        vec3 l = 2.0 * h.z * h - vec3(0.0, 0.0, 1.0);
        float sample_angle = 4.0 / (float(face.samples) * ggx_distribution(h.z, alpha));
        float mip = 0.5 * log2(sample_angle / texel_angle) + 0.5;
        sum += vec4(textureLod(source, frame * l, mip).rgb, 1.0) * max(l.z, 0.0);
    }
    result = sum / sum.a;
}
