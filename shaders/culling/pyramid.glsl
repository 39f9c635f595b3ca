// The farthest depth in each square cell of the picture, for three sizes of cell.

#include "lib/view.glsl"

// The finest cells come first. A depth's bits are inverted, so that zero is a start for atomicMax.
layout(set = 0, binding = 4, std430) buffer Pyramid { uint pyramid[]; };

const int LEVELS = 3;

// Cells are 8, 32 and 128 pixels wide.
int cell_shift(int level) { return 3 + 2 * level; }

ivec2 cell_counts(int level) { return ((ivec2(view.size) - 1) >> cell_shift(level)) + 1; }

int cell_total(int level) { return cell_counts(level).x * cell_counts(level).y; }

int cell_index(int level, ivec2 cell) {
    return (level > 0 ? cell_total(0) : 0) + (level > 1 ? cell_total(1) : 0) + cell.y * cell_counts(level).x + cell.x;
}
