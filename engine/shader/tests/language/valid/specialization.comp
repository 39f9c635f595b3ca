// has: SpecId 3
// has: SpecId 7
// has: SpecId 9
// has: OpSpecConstantOp %int IMul
// has: OpSpecConstantTrue
#version 450
layout(local_size_x_id = 7, local_size_y = 2) in;
layout(constant_id = 3) const int count = 4;
layout(constant_id = 4) const bool fast = true;
layout(constant_id = 5) const float gain = 0.5;
layout(constant_id = 9) gl_MaxImageUnits;
const uvec2 both = uvec2(count * 2, fast ? 1 : 2).yx;
const float doubled = gain * 2.0;
shared float tile[gl_WorkGroupSize.x * both.y];
layout(binding = 0) buffer Data { float values[count]; };
void main() { tile[gl_LocalInvocationIndex] = doubled; values[1] = tile[0] + tile.length() + gl_MaxImageUnits; }
