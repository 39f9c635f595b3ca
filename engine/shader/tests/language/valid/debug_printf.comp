// has: NonSemantic.DebugPrintf
// has: "at %v3u:\"A\""
#version 450
#extension GL_EXT_debug_printf : require
void main() { debugPrintfEXT("at %v3u:\"\x41\"", gl_GlobalInvocationID); }
