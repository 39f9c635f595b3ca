//! Rust structs against shaders' blocks.

use glam::{Mat3, Mat3A, Mat4, Vec2, Vec3, Vec4};

use super::*;

shader_struct! {
    struct Light { direction: Vec3, intensity: f32 }
    struct Scene { view: Mat4, lights: [Light; 2], normal: Mat3A, size: [f32; 2], lit: u32, _padding: u32 }
    struct Packed { size: Vec2, direction: Vec3 }
    struct Weights { weights: [f32; 2] }
    struct Rotation { normal: Mat3 }
}

const LIGHT: &str = "struct Light { vec3 direction; float intensity; };";

fn check<T: ShaderData + ?Sized>(kind: &str, members: &str, used: &str) -> Result<(), String> {
    let declarations = format!("{LIGHT} layout(binding = 0) {kind} Block {{ {members} }} block;");
    let checked = painter(&open().1, &declarations, &format!("vec4(block.{used})")).check_block::<T>("block");
    checked.map_err(|error| error.to_string().replace("pipeline `painter`: ", ""))
}

#[test]
fn layouts_that_agree() {
    check::<Scene>("uniform", "mat4 view; Light lights[2]; mat3 normal; vec2 size; bool lit;", "lit").unwrap();
    check::<Scene>("uniform", "mat4 view;", "view[0]").unwrap();
    check::<Light>("uniform", "Light sun;", "sun.intensity").unwrap();
    check::<Vec4>("uniform", "vec4 tint;", "tint").unwrap();
    check::<[Light]>("readonly buffer", "Light all[];", "all[0].intensity").unwrap();
    check::<Weights>("readonly buffer", "float weights[2];", "weights[0]").unwrap();
    check::<[u8]>("uniform", "mat4 view; float x;", "x").unwrap();
}

#[test]
fn a_disagreement_names_the_field_and_both_sides() {
    for (result, expected) in [
        (
            check::<Packed>("uniform", "vec2 size; vec3 direction;", "size.x"),
            "`Block.direction` is at offset 16 in the shader, but at offset 8 in Rust's `Packed`",
        ),
        (
            check::<Light>("uniform", "vec3 direction; float power;", "power"),
            "`Block.power` is at offset 12 in the shader, but Rust's `Light` has no field `power`",
        ),
        (
            check::<Light>("uniform", "vec3 direction; int intensity;", "intensity"),
            "`Block.intensity` is int in the shader, but f32 in Rust",
        ),
        (
            check::<Weights>("uniform", "float weights[2];", "weights[0]"),
            "the elements of `Block.weights` are 16 bytes apart in the shader, but 4 in Rust",
        ),
        (
            check::<Rotation>("uniform", "mat3 normal;", "normal[0].x"),
            "the elements of `Block.normal` are 16 bytes apart in the shader, but 12 in Rust",
        ),
        (
            check::<[Packed]>("readonly buffer", "Light all[];", "all[0].intensity"),
            "`Block.all.direction` is at offset 0 in the shader, but at offset 8 in Rust's `Packed`",
        ),
    ] {
        assert_eq!(result.unwrap_err(), expected);
    }
}

#[test]
fn every_way_of_binding_data_is_checked() {
    let (_, mut device) = open();
    let target = device.create_texture(&picture("target")).unwrap();
    let members = "Block { vec2 size; vec3 direction; };";
    let uniform = painter(&device, &format!("layout(binding = 0) uniform {members}"), "direction.xyzz");
    let pushed = painter(&device, &format!("layout(push_constant) uniform {members}"), "direction.xyzz");
    let data = Packed { size: Vec2::ONE, direction: Vec3::X };
    let stored = device.create_buffer_with("stored", BufferUsage::UNIFORM, &data).unwrap();
    for result in [
        paint(&mut device, target, &uniform, |pass| pass.set_data("Block", &data)),
        paint(&mut device, target, &uniform, |pass| pass.set("Block", stored)),
        paint(&mut device, target, &pushed, |pass| pass.push_constants(&data)),
        pushed.check_push_constants::<Packed>(),
    ] {
        assert!(message(result).ends_with("at offset 16 in the shader, but at offset 8 in Rust's `Packed`"));
    }
}
