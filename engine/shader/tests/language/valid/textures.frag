// has: OpImageSampleProjImplicitLod
// has: OpImageSampleDrefExplicitLod
// has: OpImageDrefGather
// has: ConstOffsets
// has: OpCapability ImageGatherExtended
// has: OpCapability SampledCubeArray
// has: OpCapability InputAttachment
#version 450
#extension GL_EXT_samplerless_texture_functions : require
#extension GL_EXT_texture_shadow_lod : require
layout(binding = 0) uniform sampler2D plain;
layout(binding = 1) uniform samplerCubeArrayShadow cubes;
layout(binding = 2) uniform sampler2DShadow shadow;
layout(binding = 3) uniform isampler2DMS samples;
layout(binding = 4) uniform texture2D separate;
layout(binding = 5) uniform sampler filtering;
layout(binding = 6) uniform textureBuffer texels;
layout(binding = 7, input_attachment_index = 0) uniform subpassInput behind;
layout(location = 0) in vec4 p;
layout(location = 0) out vec4 c;
vec4 through(texture2D picture, sampler how) { return texture(sampler2D(picture, how), p.xy, 1.0); }
void main() {
    const ivec2 corners[4] = { { 0, 0 }, { 0, 1 }, { 1, 0 }, { 1, 1 } };
    c = textureProj(plain, p) + textureLodOffset(plain, p.xy, 1, ivec2(-1)) + textureGrad(plain, p.xy, p.xy, p.zw);
    c += textureGatherOffsets(plain, p.xy, corners, 2) + textureGatherOffset(shadow, p.xy, p.z, ivec2(p));
    c += texture(cubes, p, 0.5) + textureLod(cubes, p, 0.5, 1.0) + textureGrad(cubes, p, 0.5, p.xyz, p.xyz);
    c += texelFetch(samples, ivec2(p), textureSamples(samples)) + texelFetch(separate, textureSize(separate, 0), 0);
    c += through(separate, filtering) + texelFetch(samplerBuffer(texels, filtering), 1) + subpassLoad(behind);
    c.xy += textureQueryLod(plain, p.xy) + textureQueryLevels(plain);
    samplerBuffer(texels, filtering);
}
