#include <vulkiln/sdf.glsl>
#include "common/samples.glsl"

const int SHAPES = 6;

float shape(int which, vec3 p) {
    switch (which) {
        case 0: return sdf_sphere(p, 0.7);
        case 1: return sdf_box(p, vec3(0.3, 0.8, 0.5));
        case 2: return sdf_capsule(p, vec3(-0.5, 0.0, 0.2), vec3(0.4, 0.6, 0.0), 0.3);
        case 3: return sdf_polygon(p.xy, 5, 0.6);
        case 4: return sdf_cylinder(p, 0.5, 0.4);
        default: return sdf_torus(p, 0.8, 0.2);
    }
}

void test_no_distance_changes_faster_than_the_point_moves() {
    for (int index = 0; index < 600; index++) {
        vec3 from = 3.0 * any_point(index) - 1.5, to = from + 0.2 * any_direction(-index);
        assert(abs(shape(index % SHAPES, from) - shape(index % SHAPES, to)) <= 0.2001);
    }
}

int chosen;
float field(vec3 p) { return shape(chosen, p); }

// Only an exact distance passes.
void test_one_step_against_the_normal_reaches_the_surface() {
    for (int index = 0; index < 300; index++) {
        chosen = index % SHAPES;
        vec3 p = 2.0 * any_direction(index) + vec3(any_direction(index).xy, 0.0);
        if (field(p) > 0.0) assert_near(field(p - field(p) * SDF_NORMAL(field, p, 0.01)), 0.0, 2e-3);
    }
}

void test_a_blend_only_adds_and_only_where_shapes_are_near() {
    for (int index = 0; index < 100; index++) {
        vec3 numbers = any_point(index);
        float blended = sdf_union(numbers.x, numbers.y, 0.3), plain = min(numbers.x, numbers.y);
        assert(blended <= plain && (blended == plain || abs(numbers.x - numbers.y) < 0.3));
    }
}
