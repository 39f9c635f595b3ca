// What each case includes. A case is a compute shader, run as one workgroup in which one invocation shows values. These were worked out from
// the GLSL specification.
//
// `show(value)` records the components of a scalar, vector or matrix (column by column). The comment at the end of its
// line lists all that the line must show, after an equals sign: `1.0` is a float, `1` an int, `1u` or `0x1` a uint.
// `V(number)`, `zero` and `yes` are unknown to the compiler in one run and constants in a second, so that each case
// tests the generated code and the constant folder alike.
//
// Blocks: binding 1 holds the bytes 0, 1, 2 and so on; binding 2 holds zeros; any later one holds the floats 0, 1, 2
// and so on, whose address is also the push constant. A line with nothing but a list gives binding 2's floats at the end.
//
// Textures are 4 texels a side, with 3 mips and, if arrays, 2 elements. A texel is (x + 10 y + 100 z + 1000 mip, x, y,
// index in an array of textures), where z is the slice, layer or face. Depth is (x + 4 y) / 16. Samplers repeat, compare
// with `reference < depth`, and are nearest unless their name contains `linear`.
//
// Whole-line comments that change the run: `constant ID is VALUE`, `zero-initialized`, `not with glslc: REASON`,
// `not on DRIVER: REASON`, and `the CPU refuses TEXT`.

layout(binding = 0, std430) buffer Shown {
    int shown_zero;
    uint shown_count;
    uvec2 shown[];
};

#if FOLDED
const int zero = 0;
#else
#define zero shown_zero
#endif
#define yes (zero == 0)
#define no (zero != 0)
#define V(x) ((x) + zero)
#define show(x) show_at(__LINE__, x)

// Software drivers compile each write to a buffer slowly, so records gather here and one loop writes them out.
uvec2 show_records[96];
int show_count = 0;

void run_case();
void main() {
    run_case();
    for (int i = 0; i < show_count; i++) {
        shown[i] = show_records[i];
        shown_count = uint(show_count);
    }
}
#define main run_case

void show_bits(int line, int kind, uint bits) { show_records[show_count++] = uvec2(4 * line + kind, bits); }
void show_at(int line, float x) { show_bits(line, 0, floatBitsToUint(x)); }
void show_at(int line, int x) { show_bits(line, 1, uint(x)); }
void show_at(int line, uint x) { show_bits(line, 2, x); }
void show_at(int line, bool x) { show_bits(line, 3, uint(x)); }

#define SHOW_2(T) void show_at(int line, T x) { show_at(line, x[0]); show_at(line, x[1]); }
#define SHOW_3(T) void show_at(int line, T x) { show_at(line, x[0]); show_at(line, x[1]); show_at(line, x[2]); }
#define SHOW_4(T) void show_at(int line, T x) { show_at(line, x[0]); show_at(line, x[1]); show_at(line, x[2]); show_at(line, x[3]); }
SHOW_2(vec2) SHOW_2(ivec2) SHOW_2(uvec2) SHOW_2(bvec2) SHOW_3(vec3) SHOW_3(ivec3) SHOW_3(uvec3) SHOW_3(bvec3)
SHOW_4(vec4) SHOW_4(ivec4) SHOW_4(uvec4) SHOW_4(bvec4)
SHOW_2(mat2) SHOW_2(mat2x3) SHOW_2(mat2x4) SHOW_3(mat3x2) SHOW_3(mat3) SHOW_3(mat3x4) SHOW_4(mat4x2) SHOW_4(mat4x3) SHOW_4(mat4)
