//! What the back end makes of a shader.

use vulkiln_shader::reflect::Precision;

use super::*;

const SKINNED: &str = "
    layout(location = 0) in vec3 position;
    layout(location = 1) in mediump uvec2 joint;
    layout(location = 2) in vec2 unused;
    layout(binding = 0) uniform Frame { mat4 view; vec3 spare; float scale; mat4 bones[8]; int count; } frame;
    layout(location = 0) out vec3 color;
    void main() {
        vec4 p = frame.bones[joint.x] * vec4(position, 1.0);
        for (int i = 0; i < 40; i++) p.y += 0.5 * abs(p.x - p.y);
        for (int i = 0; i < frame.count; i++) p.z *= frame.scale;
        color = -p.zyx;
        gl_Position = frame.view * p;
    }";

#[test]
fn only_active_uniforms_and_attributes_are_reported() {
    let program = compile("vert", SKINNED).unwrap();
    let all = program.inputs().iter().chain(program.uniforms());
    let found: Vec<_> =
        all.map(|it| (&*it.name, it.data_type.to_string(), it.precision, it.array_size(), it.register())).collect();
    let expected = [
        ("position", "vec3", Precision::High, None, "a0"),
        ("joint", "uvec2", Precision::Medium, None, "a1"),
        ("frame.view", "mat4", Precision::High, None, "u0"),
        ("frame.scale", "float", Precision::High, None, "u4.w"),
        ("frame.bones", "mat4[8]", Precision::High, Some(8), "u5"),
        ("frame.count", "int", Precision::High, None, "u37"),
    ];
    assert_eq!(found, expected.map(|it| (it.0, it.1.to_owned(), it.2, it.3, it.4.to_owned())));
}

#[test]
fn the_listing_has_swizzles_modifiers_relative_addresses_and_masks_only_where_lanes_part() {
    let listing = compile("vert", SKINNED).unwrap().to_string();
    ["main:", "a0.yyyy", "u5[r", ", |r", "v0.xyz, -r"]
        .iter()
        .for_each(|part| assert!(listing.contains(part), "{listing}"));
    let between = |start, end| listing.split_once(start).unwrap().1.split_once(end).unwrap().0;
    assert!(!between("repeat 40", "end_repeat").contains("masked") && between("loop", "end_loop").contains("masked"));
}

#[test]
fn temporaries_are_used_again() {
    let steps = "p = sin(p.yzwx) * p + 0.5;\n".repeat(500);
    let listing = compile(
        "vert",
        &format!("layout(location = 0) in vec4 a; void main() {{ vec4 p = a; {steps} gl_Position = p; }}"),
    );
    assert!(listing.unwrap().to_string().contains("temporary 3\n"));
}
