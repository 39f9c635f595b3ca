// has: OpCapability SparseResidency
// has: OpCapability MinLod
#version 450
#extension GL_ARB_sparse_texture2 : require
#extension GL_ARB_sparse_texture_clamp : require
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1, rgba8) uniform image2D storage;
layout(location = 0) out vec4 c;
void main() {
    int code = sparseTextureClampARB(picture, c.xy, 1.0, c) | sparseImageLoadARB(storage, ivec2(0), c);
    if (!sparseTexelsResidentARB(code)) c = textureClampARB(picture, c.xy, 2.0);
}
