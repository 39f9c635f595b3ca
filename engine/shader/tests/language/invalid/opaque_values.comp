// from: 1.2
#version 460
#extension GL_EXT_ray_query : require
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer List { int values[]; };
layout(push_constant) uniform Push { List list; };
layout(binding = 0, rgba8) readonly uniform image2D picture;
void step_query(rayQueryEXT query) {}
void main() {
    rayQueryEXT queries[2];
    step_query(queries[1]);
    list.values.length();
    imageStore(picture, ivec2(0), vec4(0));
    sampler2D local;
    int counter; atomicAdd(counter, 1);
}
