#version 450
struct Item { bool on; bvec2 flags[2]; mat2x3 m; float list[3]; };
layout(binding = 0, std140) uniform Source { Item source; };
layout(binding = 1, std430, row_major) buffer Target { Item targets[2]; bool same; };
shared Item kept;
void main() {
    Item local = source;
    targets[0] = local; targets[1] = source; kept = targets[1];
    same = targets[0] == source && local != kept;
}
