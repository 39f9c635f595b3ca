#version 460 core
#extension GL_EXT_ray_query : require
#pragma shader_stage(compute)
#pragma parameter Don't "mind // this" $
__VERSION__ VULKAN GL_core_profile GL_COMPUTE_SHADER GL_EXT_ray_query GL_ARB_gpu_shader5;
GL_ES GL_VERTEX_SHADER GL_OES_gpu_shader5 GL_NV_unknown __other;
#define HERE __LINE__
__LINE__ HERE __FILE__;
#line 100 7
__LINE__ __FILE__;
#line 5 + 5 "other.glsl"
HERE;
#undef VULKAN
VULKAN;
