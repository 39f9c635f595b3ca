// The decoration must be on the operand that the access itself takes.
// from: 1.1
// nonuniform: OpImageSampleImplicitLod
// nonuniform: OpImageFetch
// nonuniform: OpImageWrite
// nonuniform: OpAtomicIAdd
// has: OpCapability RuntimeDescriptorArray
// has: OpCapability SampledImageArrayNonUniformIndexing
// has: OpCapability StorageBufferArrayNonUniformIndexing
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D combined[];
layout(binding = 1) uniform texture2D separate[];
layout(binding = 2) uniform sampler filtering;
layout(binding = 3) writeonly uniform image2D images[];
layout(binding = 4) buffer Data { uint count; } buffers[];
layout(location = 0) flat in int i;
layout(location = 0) out vec4 c;
void main() {
    nonuniformEXT int j = i + 1;
    c = texture(combined[nonuniformEXT(i)], c.xy) + texture(sampler2D(separate[j], filtering), c.xy);
    c += texture(nonuniformEXT(sampler2D(separate[i], filtering)), c.xy) + texelFetch(combined[j], ivec2(0), 0);
    imageStore(images[nonuniformEXT(i) + 1], ivec2(0), c);
    atomicAdd(buffers[j].count, 1u);
}
