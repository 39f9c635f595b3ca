#include <vulkiln/lib/panorama.glsl>
#include "common/samples.glsl"

void test_a_basis_is_orthonormal_and_right_handed() {
    for (int index = 0; index < 100; index++) {
        vec3 normal = index == 0 ? vec3(0, 0, -1) : any_direction(index);
        mat3 basis = basis_around(normal);
        assert_near(transpose(basis) * basis, mat3(1), 1e-5);
        assert_near(cross(basis[0], basis[1]), normal, 1e-5);
    }
}

void test_normals_go_as_by_the_inverse_transpose() {
    mat3 mirrored = mat3(2, 1, 0, 0, -3, 1, 1, 0, 4);
    float handedness;
    vec3 normal = any_direction(1), found = normal_matrix(mirrored, handedness) * normal;
    assert_near(normalize(found), normalize(transpose(inverse(mirrored)) * normal), 1e-5);
    assert(handedness == -1.0);
}

void test_directions_survive_their_encodings() {
    for (int index = 0; index < 200; index++) {
        vec3 direction = any_direction(index);
        assert_near(octahedral_decode(octahedral_encode(direction)), direction, 1e-5);
        assert_near(panorama_direction(panorama_uv(direction)), direction, 1e-4);
    }
}

void test_nothing_is_made_of_nothing() {
    assert(safe_normalize(vec3(0)) == vec3(0) && storable(vec3(1, uintBitsToFloat(0x7FC00000u), 1)) == vec3(0));
}
