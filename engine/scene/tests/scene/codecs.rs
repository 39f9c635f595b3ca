//! Compressed geometry and pictures.

#[test]
fn meshopt_views_are_decoded() {
    use serde_json::json;

    use crate::file::{File, TRIANGLE};

    let mut packed = vec![0; optimesh::vertexcodec::encode_vertex_buffer_bound(3, 12)];
    let length = optimesh::vertexcodec::encode_vertex_buffer(&mut packed, bytemuck::cast_slice(&TRIANGLE), 3, 12);
    let mut file = File::triangle();
    let view = file.view(&packed[..length]);
    let mut extension = file.json["bufferViews"][view].clone();
    (extension["count"], extension["byteStride"], extension["mode"]) = (3.into(), 12.into(), "ATTRIBUTES".into());
    file.json["bufferViews"][0] = json!({"buffer": 1, "extensions": {"EXT_meshopt_compression": extension}});
    assert_eq!(file.geometry(), File::triangle().geometry());

    file.json["bufferViews"][0]["extensions"]["EXT_meshopt_compression"]["byteLength"] = 3.into();
    assert!(file.load().unwrap_err().cause().starts_with("the compressed data is damaged"));
}

#[test]
fn meshopt_colours_are_decoded_under_the_ratified_name() {
    use serde_json::json;

    use crate::file::File;

    // Luma, orange and green chroma, and an alpha whose highest bit marks the depth of 8 bits.
    let texels = [100, 20, 10, 255].repeat(3);
    let mut packed = vec![0; optimesh::vertexcodec::encode_vertex_buffer_bound(3, 4)];
    let length = optimesh::vertexcodec::encode_vertex_buffer(&mut packed, &texels, 3, 4);
    let mut file = File::triangle();
    let view = file.view(&packed[..length]);
    let mut extension = file.json["bufferViews"][view].clone();
    (extension["count"], extension["byteStride"]) = (3.into(), 4.into());
    (extension["mode"], extension["filter"]) = ("ATTRIBUTES".into(), "COLOR".into());
    file.json["bufferViews"][view]["extensions"] = json!({"KHR_meshopt_compression": extension});
    file.json["extensionsRequired"] = json!(["KHR_meshopt_compression"]);
    let accessors = file.json["accessors"].as_array_mut().unwrap();
    accessors.push(json!({"bufferView": view, "componentType": 5121, "normalized": true, "count": 3, "type": "VEC4"}));
    file.primitive()["attributes"]["COLOR_0"] = (accessors.len() - 1).into();
    assert_eq!((file.geometry().colors()[2] * 255.0).round().to_array(), [110.0, 110.0, 70.0, 255.0]);
}

#[cfg(feature = "draco")]
#[test]
fn draco_primitives_are_decoded() {
    use serde_json::json;

    use crate::file::{File, TRIANGLE};

    // Draco 2.2, a sequential mesh of one face and three points, with raw indices and one raw float attribute.
    let header = b"DRACO\x02\x02\x01\x00\x00\x00\x01\x03\x01\x00\x01\x02\x01\x01\x00\x09\x03\x00\x07\x00";
    let mut file = File::triangle();
    let view = file.view(&[header, bytemuck::cast_slice(&TRIANGLE)].concat());
    file.json["accessors"][0]["bufferView"].take();
    file.primitive()["extensions"] =
        json!({"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": 7}}});
    assert_eq!(file.geometry(), File::triangle().geometry());

    file.json["bufferViews"][view]["byteLength"] = 30.into();
    assert!(file.load().unwrap_err().cause().starts_with("the compressed data is damaged"));
}

#[cfg(feature = "webp")]
#[test]
fn a_webp_source_is_preferred() {
    use crate::file::{File, data_uri, picture};

    let mut file = File::triangle();
    file.texture("baseColorTexture", &data_uri(&picture([9, 8, 7, 255], image::ImageFormat::WebP)));
    file.json["textures"] = serde_json::json!([{"extensions": {"EXT_texture_webp": {"source": 0}}}]);
    let scene = file.scene();
    assert_eq!(
        scene.materials().next().unwrap().1.textures().next().unwrap().1.image.get().unwrap().pixels()[..4],
        [9, 8, 7, 255]
    );
}

#[cfg(feature = "ktx2")]
#[test]
fn a_basis_picture_is_transcoded() {
    use crate::file::{File, data_uri};

    // One UASTC block in the solid-colour mode: five bits of mode, then RGBA.
    let block = (0x17u128 | u128::from(u32::from_le_bytes([10, 20, 30, 255])) << 5).to_le_bytes();
    let header: [u32; 23] = [0, 1, 4, 4, 0, 0, 1, 1, 0, 104, 44, 0, 0, 0, 0, 0, 0, 160, 0, 16, 0, 16, 0];
    let format: [u32; 14] = [44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 0x0303, 16, 0, 127 << 16, 0, 0, !0, 0, 0, 0];
    let ktx2 = [b"\xABKTX 20\xBB\r\n\x1A\n", bytemuck::cast_slice(&header), bytemuck::cast_slice(&format), &block];
    let mut file = File::triangle();
    file.texture("baseColorTexture", &data_uri(&ktx2.concat()));
    let model = file.load().unwrap();
    assert_eq!(model.warnings, []);
    let (_, material) = model.scene.materials().next().unwrap();
    assert_eq!(material.textures().next().unwrap().1.image.get().unwrap().pixels(), [10, 20, 30, 255].repeat(16));

    // The level's offset and length, whose sum overflows in the decoder.
    let mut damaged = ktx2.concat();
    damaged[80..96].fill(0xff);
    let mut file = File::triangle();
    file.texture("baseColorTexture", &data_uri(&damaged));
    assert_eq!(file.load().unwrap().warnings.len(), 1);
}
