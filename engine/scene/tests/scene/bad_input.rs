//! Faulty files: each error names its place.

use serde_json::{Value, json};
use vulkiln_scene::{Environment, Model, TextureSlot};

use crate::file::{File, data_uri, load, picture};

#[test]
fn each_fault_names_its_place_and_cause() {
    let cases: &[(&str, Value, &str)] = &[
        (
            "/extensionsRequired",
            json!(["ACME_holograms"]),
            "extensionsRequired[0]: the file requires the extension \"ACME_holograms\"",
        ),
        ("/asset/version", json!("1.0"), "asset.version: glTF \"1.0\" is not supported"),
        ("/scene", json!(4), "scene: index 4 is out of range: there are 1 scenes"),
        ("/nodes/0/mesh", json!(3), "nodes[0].mesh: index 3 is out of range: there are 1 meshes"),
        ("/nodes/0/mesh", json!("first"), "nodes[0].mesh: invalid type: string"),
        ("/nodes/0/children", json!([0]), "nodes[0]: the node is its own ancestor"),
        ("/nodes/0/scale", json!([1e300, 1, 1]), "nodes[0]: its placement is not a finite number"),
        ("/nodes", json!([{}, {"children": [2, 0]}, {"children": [1]}]), "nodes[1]: the node is its own ancestor"),
        (
            "/nodes",
            json!([{"children": [2]}, {"children": [2]}, {}]),
            "nodes[1].children: node 2 is already a child of node 0",
        ),
        ("/meshes/0/primitives/0/material", json!(0), "meshes[0].primitives[0].material: index 0 is out of range"),
        ("/meshes/0/primitives/0/mode", json!(7), "meshes[0].primitives[0].mode: 7 is not a primitive mode"),
        (
            "/meshes/0/primitives/0/indices",
            json!(1),
            "meshes[0].primitives[0]: index 9 is out of range: there are 3 vertices",
        ),
        ("/meshes/0/primitives/0/indices", json!(0), "meshes[0].primitives[0].indices: accessor 0 must hold unsigned"),
        (
            "/accessors/0/type",
            json!("VEC2"),
            "meshes[0].primitives[0].attributes.POSITION: accessor 0 has type \"VEC2\"",
        ),
        ("/accessors/0/count", json!(u64::MAX), "accessors[0]: 18446744073709551615 elements from byte 0 run past"),
        (
            "/accessors/0",
            json!({"type": "VEC3", "componentType": 5126, "count": 1u64 << 40}),
            "accessors[0]: 1099511627776 elements take",
        ),
        ("/bufferViews/0/byteStride", json!(4), "accessors[0]: its elements of 12 bytes do not fit"),
        ("/bufferViews/0/byteLength", json!(999), "bufferViews[0]: 999 bytes from byte 0 run past the end of buffer 0"),
        (
            "/buffers",
            json!([{"uri": "data:;base64,AAAA", "byteLength": 40}]),
            "buffers[0]: the buffer is truncated: it has 3 of its 40",
        ),
        ("/buffers", json!([{"uri": "gone.bin", "byteLength": 40}]), "buffers[0].uri: cannot read gone.bin"),
        ("/buffers", json!([{"uri": ".", "byteLength": 40}]), "buffers[0].uri: cannot read .: it is not a file"),
        (
            "/buffers",
            json!([{"uri": "https://host.invalid/a.bin"}]),
            "buffers[0].uri: \"https://host.invalid/a.bin\" is not a path",
        ),
    ];
    for (pointer, value, expected) in cases {
        let mut file = File::triangle();
        file.accessor("SCALAR", 5121, &[0u8, 1, 9]);
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match file.json.pointer_mut(parent).unwrap() {
            Value::Array(list) => list[key.parse::<usize>().unwrap()] = value.clone(),
            object => object[key] = value.clone(),
        }
        let message = file.load().expect_err(expected).to_string();
        assert!(message.starts_with(&format!("model.gltf: {expected}")), "{message}\nis not\n{expected}");
    }
}

#[test]
fn every_truncation_is_an_error_and_no_damaged_byte_panics() {
    let mut file = File::triangle();
    file.primitive()["indices"] = file.accessor("SCALAR", 5123, &[0u16, 1, 2]).into();
    let glb = file.glb();
    for length in 0..glb.len() {
        assert!(load(&glb[..length]).is_err(), "{length} bytes loaded");
        for byte in [0, b'9', 0xff] {
            let mut damaged = glb.clone();
            damaged[length] = byte;
            let _ = load(&damaged);
        }
    }
}

#[test]
fn a_missing_or_broken_texture_is_a_warning_and_a_stand_in() {
    let png = picture([0; 4], image::ImageFormat::Png);
    for uri in ["gone.png".to_owned(), data_uri(&png[..40]), data_uri(b"text")] {
        let mut file = File::triangle();
        file.texture("baseColorTexture", &uri);
        let model = file.load().unwrap();
        assert_eq!(model.warnings.iter().map(|warning| warning.place()).collect::<Vec<_>>(), ["images[0]"]);
        let (_, material) = model.scene.materials().next().unwrap();
        assert_eq!(
            material.texture(TextureSlot::BaseColor).unwrap().image.get().unwrap().pixels()[..4],
            [255, 0, 255, 255]
        );
    }
}

#[test]
fn a_very_deep_tree_needs_no_stack() {
    let mut file = File::triangle();
    let chain = (1..50_000).map(|child| json!({"children": [child], "translation": [1, 0, 0]}));
    file.json["nodes"] = chain.chain([json!({"mesh": 0})]).collect();
    assert_eq!(file.scene().bounds().max.x, 50_000.0);
}

#[test]
fn missing_files_and_impossible_sizes_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("huge.hdr");
    assert!(Model::load(&path).unwrap_err().to_string().contains("huge.hdr: No such file"));
    std::fs::write(&path, "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 16000 +X 16000\n").unwrap();
    assert!(Environment::load(&path).unwrap_err().cause().contains("cannot hold the 16000x16000 pixels"));
}
