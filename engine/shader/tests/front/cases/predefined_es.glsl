// A comment may come first.
#version 310 es
__VERSION__ GL_ES GL_FRAGMENT_PRECISION_HIGH GL_OES_gpu_shader5;
GL_core_profile GL_ARB_gpu_shader5;
#if defined(QUALITY) && QUALITY > 1
wrong
#endif
