//! `vulkiln reflect`. Offsets and strides are worked out from the rules of std140 and std430.

use std::process::Command;

use serde_json::{Value, json};

use crate::{Outcome, Project, VULKILN};

fn reflect(arguments: &str, shader: &str) -> Outcome {
    Project::new(&[("a.glsl", shader)]).run(Command::new(VULKILN).arg("reflect").args(arguments.split(' ')), "")
}

#[test]
fn a_fragment_shader() {
    let shader = "#version 450
        layout(location = 1, component = 2) in mediump vec2 uv;
        layout(location = 0) out vec4 color;
        struct Light { vec3 position; float range; };
        layout(set = 1, binding = 2) uniform Scene { layout(row_major) mat3x2 turn; Light lights[COUNT]; } scene;
        layout(binding = 3) uniform sampler2DArrayShadow shadows[4];
        layout(push_constant) uniform Push { uint index; };
        void main() { color = vec4(scene.turn[0], uv); }";
    let found: Value = reflect("-DCOUNT=3 -fshader-stage=frag a.glsl", shader).text().parse().unwrap();
    let light = json!([
        { "name": "position", "offset": 0, "size": 12, "type": "vec3", "precision": "highp", "used": false },
        { "name": "range", "offset": 12, "size": 4, "type": "float", "precision": "highp", "used": false },
    ]);
    let scene = json!([
        { "name": "turn", "offset": 0, "size": 32, "type": "mat3x2", "matrix_stride": 16, "row_major": true,
          "precision": "highp", "used": true },
        { "name": "lights", "offset": 32, "size": 48, "type": "Light", "array": [{ "length": 3, "stride": 16 }],
          "members": light, "precision": "highp", "used": false },
    ]);
    let expected = json!({
        "version": 1,
        "stage": "frag",
        "inputs": [{ "name": "uv", "location": 1, "component": 2, "type": "vec2", "precision": "mediump", "used": true }],
        "outputs": [{ "name": "color", "location": 0, "component": 0, "type": "vec4", "precision": "highp", "used": true }],
        "resources": [
            { "name": "scene", "kind": "uniform_buffer", "set": 1, "binding": 2, "count": 1, "type": "Scene",
              "size": 80, "members": scene, "precision": "highp", "used": true },
            { "name": "shadows", "kind": "combined_image_sampler", "set": 0, "binding": 3, "count": 4,
              "dimension": "2d", "arrayed": true, "multisampled": false, "shadow": true, "texel": "float",
              "format": null, "precision": "highp", "used": false },
        ],
        "push_constants": { "name": "Push", "type": "Push", "size": 4, "used": false, "members": [
            { "name": "index", "offset": 0, "size": 4, "type": "uint", "precision": "highp", "used": false },
        ] },
        "specialization_constants": [],
        "workgroup_size": null,
        "workgroup_size_ids": null,
        "feedback": [],
        "capabilities": ["Shader"],
        "depends_on": ["precision"],
    });
    assert_eq!(found, expected);
}

#[test]
fn a_compute_shader() {
    let shader = "#version 450
        layout(local_size_x = 8, local_size_y = 4, local_size_y_id = 7) in;
        layout(constant_id = 1) const int bias = -2;
        layout(constant_id = 2) const float gain = 0.1;
        layout(binding = 0) readonly buffer Values { float values[]; };
        void main() {}";
    let found: Value = reflect("-fshader-stage=comp a.glsl", shader).text().parse().unwrap();
    assert_eq!((&found["workgroup_size"], &found["workgroup_size_ids"]), (&json!([8, 4, 1]), &json!([null, 7, null])));
    let constants = found["specialization_constants"].as_array().unwrap();
    assert!(constants.contains(&json!({ "name": "bias", "id": 1, "type": "int", "default": -2 })));
    assert!(constants.contains(&json!({ "name": "gain", "id": 2, "type": "float", "default": 0.1 })));
    let buffer = &found["resources"][0];
    assert_eq!((&buffer["readable"], &buffer["writable"]), (&json!(true), &json!(false)));
    assert_eq!(buffer["members"][0]["array"], json!([{ "length": null, "stride": 4 }]));
}

#[test]
fn faults_have_their_exit_status() {
    reflect("-fshader-stage=vert a.glsl", "#version 450\n#error no").fails(1, "a.glsl:2:1");
    reflect("a.glsl a.glsl", "").fails(2, "one input file");
    reflect("-S a.glsl", "").fails(2, "are for `compile`, not for `reflect`");
}
