//! Reflection, and the check that two stages fit each other.

use vulkiln_shader::Options;
use vulkiln_shader::reflect::{Reflection, ResourceKind};

use crate::compile;

fn reflect(name: &str, text: &str) -> Reflection {
    compile(name, &format!("#version 450\n{text}"), &Options::new()).unwrap().reflection().clone()
}

#[test]
fn only_what_main_reaches_counts_as_used() {
    let found = reflect(
        "a.frag",
        "layout(binding = 0) uniform Values { float read; float unread; };
         layout(binding = 1) uniform sampler2D in_dead_function;
         layout(binding = 2) uniform sampler2D in_initializer;
         layout(location = 0) in Block { vec2 first; mat2 second; float third; } block;
         layout(location = 0) out vec4 color;
         vec4 start = texture(in_initializer, vec2(0));
         vec4 dead() { return texture(in_dead_function, block.first) * unread; }
         float alive() { return read * block.third; }
         void main() { color = start * alive(); }",
    );
    assert_eq!(found.resources.iter().map(|it| it.used).collect::<Vec<_>>(), [true, false, true]);
    let ResourceKind::UniformBuffer(block) = &found.resources[0].kind else { panic!("{found:?}") };
    assert_eq!(block.members.iter().map(|it| it.used).collect::<Vec<_>>(), [true, false]);
    let inputs: Vec<_> = found.inputs.iter().map(|it| (it.name.as_str(), it.location, it.used)).collect();
    assert_eq!(inputs, [("block.first", 0, false), ("block.second", 1, false), ("block.third", 3, true)]);
}

#[test]
fn a_mismatch_names_both_sides() {
    let vertex = reflect(
        "a.vert",
        "layout(location = 0) out vec3 normal; layout(location = 1) out vec2 uv;
         layout(binding = 0) uniform Camera { mat4 view; } camera;
         void main() { gl_Position = camera.view[0]; }",
    );
    let verdict = |declaration: &str, read: &str| {
        let text = format!("{declaration}\nlayout(location = 0) out float color; void main() {{ color = {read}; }}");
        vertex.check_feeds(&reflect("a.frag", &text)).err().map(|mismatch| mismatch.to_string()).unwrap_or_default()
    };
    assert_eq!(verdict("layout(location = 0) in vec2 narrower;", "narrower.x"), "");
    assert_eq!(verdict("layout(location = 5) in vec2 unread;", "0.0"), "");
    assert_eq!(
        verdict("layout(location = 1) in vec4 tint;", "tint.x"),
        "the fragment shader reads `vec4 tint` at location 1, but the vertex shader writes `vec2 uv` there"
    );
    assert_eq!(
        verdict("layout(location = 2) in vec2 uv;", "uv.x"),
        "the fragment shader reads `vec2 uv` at location 2, but the vertex shader writes nothing there; \
         its `vec2 uv` is at location 1"
    );
    let clash = verdict("layout(binding = 0) uniform sampler2D picture;", "texture(picture, vec2(0)).x");
    assert!(clash.contains("`camera` in the vertex shader") && clash.contains("`picture` in the fragment"), "{clash}");
}

#[test]
fn arrays_with_an_element_per_vertex_are_compared_by_element() {
    let vertex = reflect("a.vert", "layout(location = 0) out vec2 uv; void main() {}");
    let geometry = "layout(triangles) in; layout(points, max_vertices = 1) out;
        layout(location = 0) in vec2 uv[]; void main() { gl_Position.xy = uv[2]; }";
    vertex.check_feeds(&reflect("a.geom", geometry)).unwrap();
}
