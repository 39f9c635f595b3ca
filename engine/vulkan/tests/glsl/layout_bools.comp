#version 460
#include "case.glsl"

struct Flags { bool on; bvec2 pair; };

// Any word but zero is true.
layout(binding = 3, std140) uniform Given { bool first; bool second; bvec2 pair; bool list[2]; } given;
layout(binding = 4, std430) readonly buffer Nested { Flags nested; };
layout(binding = 2, std430) buffer Scratch { Flags stored; bool toggled; };

void toggle(inout bool value) { value = !value; }

void main() {
    show(given.first); show(given.second); show(given.pair); show(given.list[V(1)]); // = false true true true true
    show(given.second == given.pair.y); show(!given.second); show(int(given.second)); // = true false 1
    Flags local = nested;
    show(local.on); show(local == Flags(false, bvec2(true))); // = false true
    stored = Flags(yes, bvec2(no, yes));
    stored.pair = stored.pair.yx;
    toggle(toggled);
    show(stored.on); show(stored.pair); show(toggled); show(stored == nested); // = true true false true false
}
