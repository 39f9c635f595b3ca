//! Valid files, in all the forms that exporters write.

use std::f32::consts::FRAC_PI_2;

use image::ImageFormat;
use serde_json::json;
use vulkiln_scene::glam::{Vec2, Vec3, Vec4};
use vulkiln_scene::{Environment, LightKind, Material, Model, Projection, Shading, TextureSlot, Topology, Wrap};

use crate::assert_near;
use crate::file::{File, TRIANGLE, data_uri, first_geometry, load, picture};

#[test]
fn a_bare_triangle_gets_indices_flat_normals_and_the_default_material() {
    let scene = File::triangle().scene();
    let geometry = first_geometry(&scene);
    assert_eq!(geometry.indices(), [0, 1, 2]);
    assert_eq!(geometry.normals(), [Vec3::Z; 3]);
    assert_eq!(scene.materials().map(|(_, material)| material).collect::<Vec<_>>(), [&Material::default()]);
}

#[test]
fn glb_and_text_with_a_bom_and_crlf_give_the_same_shape() {
    let file = File::triangle();
    for bytes in [file.glb(), format!("\u{feff}{}", file.text().replace('\n', "\r\n")).into_bytes()] {
        assert_eq!(first_geometry(&load(&bytes).unwrap().scene), file.geometry());
    }
}

#[test]
fn flat_normals_split_a_vertex_that_two_planes_share() {
    let mut file = File::triangle();
    file.attribute("POSITION", "VEC3", &[&TRIANGLE[..], &[0.0, 0.0, 1.0]].concat());
    file.primitive()["indices"] = file.accessor("SCALAR", 5121, &[0u8, 1, 2, 0, 2, 3]).into();
    let geometry = file.geometry();
    let normals: Vec<_> = geometry.indices().iter().map(|&index| geometry.normals()[index as usize]).collect();
    assert_eq!(normals, [Vec3::Z, Vec3::Z, Vec3::Z, Vec3::X, Vec3::X, Vec3::X]);
}

#[test]
fn strips_loops_and_fans_become_lists() {
    let expected: [(Topology, &[u32]); 7] = [
        (Topology::Points, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 2, 3]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3, 3, 0]),
        (Topology::Lines, &[0, 1, 1, 2, 2, 3]),
        (Topology::Triangles, &[0, 1, 2]),
        (Topology::Triangles, &[0, 1, 2, 1, 3, 2]),
        (Topology::Triangles, &[1, 2, 0, 2, 3, 0]),
    ];
    let mut file = File::triangle();
    file.attribute("POSITION", "VEC3", &[0.0; 12]);
    file.attribute("NORMAL", "VEC3", &[1.0; 12]);
    for (mode, list) in expected.into_iter().enumerate() {
        file.primitive()["mode"] = mode.into();
        let geometry = file.geometry();
        assert_eq!((geometry.topology(), geometry.indices()), list, "mode {mode}");
    }
}

#[test]
fn an_accessor_with_no_view_is_zeros_and_then_its_sparse_entries() {
    let mut file = File::triangle();
    let (indices, values) = (file.view(&[1, 2]), file.view(bytemuck::cast_slice(&TRIANGLE[3..])));
    file.json["accessors"][0] = json!({"type": "VEC3", "componentType": 5126, "count": 3, "sparse": {
        "count": 2, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values},
    }});
    assert_eq!(file.geometry().positions(), [Vec3::ZERO, Vec3::X, Vec3::Y]);
}

#[test]
fn quantised_and_interleaved_attributes_are_widened() {
    let mut file = File::triangle();
    let positions = file.accessor("VEC4", 5122, &[0i16, 0, 0, 9, 300, 0, 0, 9, 0, -32768, 0, 9]);
    file.json["accessors"][positions]["type"] = "VEC3".into();
    file.json["bufferViews"][positions]["byteStride"] = 8.into();
    let colors = file.accessor("VEC3", 5121, &[255u8, 51, 0].repeat(3));
    file.json["accessors"][colors]["normalized"] = true.into();
    file.primitive()["attributes"] = json!({"POSITION": positions, "COLOR_0": colors});
    assert_eq!(file.geometry().positions(), [Vec3::ZERO, Vec3::X * 300.0, Vec3::Y * -32768.0]);
    assert_eq!(file.geometry().colors()[0], Vec4::new(1.0, 0.2, 0.0, 1.0));
    file.json["accessors"][positions]["normalized"] = true.into();
    assert_eq!(file.geometry().positions()[2], Vec3::NEG_Y);
}

#[test]
fn generated_tangents_follow_the_normal_texture_s_coordinates() {
    let mut file = File::triangle();
    file.texture("normalTexture", &data_uri(&picture([128, 128, 255, 255], ImageFormat::Png)));
    file.attribute("TEXCOORD_0", "VEC2", &[0.0, 1.0, 1.0, 1.0, 0.0, 0.0]);
    file.attribute("TEXCOORD_1", "VEC2", &[1.0, 1.0, 0.0, 1.0, 1.0, 0.0]);
    // An upright picture: the bitangent, normal x tangent, points up.
    assert_eq!(file.geometry().tangents(), [Vec3::X.extend(1.0); 3]);
    file.json["materials"][0]["normalTexture"]["texCoord"] = 1.into();
    assert_eq!(file.geometry().tangents(), [Vec3::NEG_X.extend(-1.0); 3]);
}

#[test]
fn each_slot_has_its_own_coordinates_transform_and_sampler() {
    let mut file = File::triangle();
    file.texture("baseColorTexture", &data_uri(&picture([1, 2, 3, 4], ImageFormat::Png)));
    file.json["samplers"] = json!([{"wrapS": 33071, "wrapT": 33648}]);
    file.json["textures"][0]["sampler"] = 0.into();
    file.json["materials"][0]["emissiveTexture"] = json!({"index": 0, "extensions": {"KHR_texture_transform": {
        "offset": [0.0, 1.0], "rotation": FRAC_PI_2, "scale": [0.5, 0.5], "texCoord": 2,
    }}});
    let scene = file.scene();
    let (_, material) = scene.materials().next().unwrap();
    let [base, emissive] = [TextureSlot::BaseColor, TextureSlot::Emissive].map(|slot| material.texture(slot).unwrap());
    assert_eq!((base.uv_set, emissive.uv_set, base.sampler.wrap), (0, 2, [Wrap::Clamp, Wrap::Mirror]));
    assert_eq!(base.image.get().unwrap().pixels()[..4], [1, 2, 3, 4]);
    assert!(std::sync::Arc::ptr_eq(&base.image.get().unwrap(), &emissive.image.get().unwrap()));
    assert_near(emissive.transform.transform_point2(Vec2::X).extend(0.0), [0.0, 0.5, 0.0]);
}

#[test]
fn uris_are_found_encoded_or_not() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("données")).unwrap();
    let cases = [("a b ❤.bin", "a%20b%20%E2%9D%A4.bin"), ("a b ❤.bin", "a b ❤.bin"), ("50%25.bin", "50%25.bin")];
    for (name, uri) in cases.into_iter().chain([("100%.bin", "100%.bin"), ("données/a.bin", "données\\a.bin")]) {
        let mut file = File::triangle();
        file.json["buffers"] = json!([{"uri": uri, "byteLength": 36}]);
        std::fs::write(folder.path().join(name), &file.binary).unwrap();
        std::fs::write(folder.path().join("Model.GLTF"), file.text()).unwrap();
        let model = Model::load(folder.path().join("Model.GLTF")).unwrap();
        assert!(model.files.contains(&folder.path().join(name)), "{uri}");
    }
}

#[test]
fn cameras_lights_instances_and_variants_are_read() {
    let mut file = File::triangle();
    let offsets = file.floats("VEC3", &[0.0, 0.0, 0.0, 5.0, 0.0, 0.0]);
    file.json["extensions"] = json!({
        "KHR_lights_punctual": {"lights": [{"type": "spot", "intensity": 7, "spot": {"outerConeAngle": 0.5}}]},
        "KHR_materials_variants": {"variants": [{"name": "old"}]},
    });
    file.json["materials"] =
        json!([{"extensions": {"KHR_materials_pbrSpecularGlossiness": {"glossinessFactor": 0.75}}}]);
    file.primitive()["extensions"] =
        json!({"KHR_materials_variants": {"mappings": [{"material": 0, "variants": [0]}]}});
    file.json["cameras"] =
        json!([{"type": "orthographic", "orthographic": {"xmag": 2, "ymag": 2, "znear": 0, "zfar": 9}}]);
    file.json["nodes"] = json!([
        {"mesh": 0, "children": [1], "translation": [0, 2, 0],
         "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": offsets}}}},
        {"camera": 0, "translation": [0, 0, 3], "extensions": {"KHR_lights_punctual": {"light": 0}}},
        {"mesh": 0, "name": "in no scene", "translation": [99, 99, 99]},
    ]);
    let mut scene = file.scene();
    assert_near(scene.bounds().max, [6.0, 3.0, 0.0]);
    let camera = scene.default_camera(1.0);
    assert_near(camera.position, [0.0, 2.0, 3.0]);
    assert_eq!(camera.projection, Projection::Orthographic { half_height: 2.0, near: 0.0, far: 9.0 });
    let (_, light) = scene.lights().next().unwrap();
    assert_eq!((light.kind, light.intensity), (LightKind::Spot { inner_angle: 0.0, outer_angle: 0.5 }, 7.0));

    let (root, variant) = (scene.roots().next().unwrap(), scene.variants().next().unwrap().0);
    scene.set_variant(Some(variant));
    let material = scene.material(scene.material_of(&scene.primitives(root)[0]));
    assert_eq!((material.shading, material.roughness), (Shading::SpecularGlossiness, 0.25));
}

#[test]
fn an_environment_is_averaged_by_solid_angle() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("cap.hdr");
    // The top third of the rows reaches 60 degrees from the pole, which is a quarter of the sphere.
    image::Rgb32FImage::from_fn(6, 3, |_, y| image::Rgb([if y == 0 { 8.0 } else { 0.0 }; 3])).save(&path).unwrap();
    let Environment::Panorama(panorama) = Environment::load(&path).unwrap() else { panic!("not a panorama") };
    assert_near(panorama.average(), [2.0; 3]);
}
