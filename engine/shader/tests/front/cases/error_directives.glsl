#version 310 es
#version 450
#if QUALITY
#endif
#defien A
#extension GL_EXT_ray_querry : require
#extension all : enable
#extension GL_EXT_ray_query
#extension GL_EXT_ray_query : on
#pragma shader_stage(pixel)
#pragma shader_stage(vertex)
#pragma shader_stage(fragment)
#line -1
#line 40 "generated.glsl"
#error Don't use   this
