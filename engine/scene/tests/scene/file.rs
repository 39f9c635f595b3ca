//! Writes small glTF files.

use base64::Engine;
use serde_json::{Value, json};
use vulkiln_scene::{Geometry, LoadError, Loader, Model, Scene};

pub const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

#[derive(Clone)]
pub struct File {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl File {
    /// One node with one triangle, in accessor 0, that has nothing but positions.
    pub fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "accessors": [], "bufferViews": [],
        });
        let mut file = Self { json, binary: Vec::new() };
        file.floats("VEC3", &TRIANGLE);
        file
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    pub fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, kind: &str, component: u32, values: &[T]) -> usize {
        let width = match kind {
            "SCALAR" => 1,
            "MAT4" => 16,
            _ => kind[3..].parse().unwrap(),
        };
        let view = self.view(bytemuck::cast_slice(values));
        let count = values.len() / width;
        self.push("accessors", json!({"bufferView": view, "type": kind, "componentType": component, "count": count}))
    }

    pub fn floats(&mut self, kind: &str, values: &[f32]) -> usize {
        self.accessor(kind, 5126, values)
    }

    pub fn attribute(&mut self, name: &str, kind: &str, values: &[f32]) {
        self.primitive()["attributes"][name] = self.floats(kind, values).into();
    }

    /// Gives the triangle a material whose `slot` shows the picture at `uri`.
    pub fn texture(&mut self, slot: &str, uri: &str) {
        self.json["images"] = json!([{"uri": uri}]);
        self.json["textures"] = json!([{"source": 0}]);
        self.json["materials"] = json!([{slot: {"index": 0}, "pbrMetallicRoughness": {slot: {"index": 0}}}]);
        self.primitive()["material"] = 0.into();
    }

    pub fn text(&self) -> String {
        let mut json = self.json.clone();
        if json["buffers"].is_null() {
            json["buffers"] = json!([{"uri": data_uri(&self.binary), "byteLength": self.binary.len()}]);
        }
        serde_json::to_string_pretty(&json).unwrap()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.binary.len()}]);
        let mut json = json.to_string().into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let (total, binary) = (word(28 + json.len() + self.binary.len()), &self.binary);
        [b"glTF", &word(2)[..], &total, &word(json.len()), b"JSON", &json, &word(binary.len()), b"BIN\0", binary]
            .concat()
    }

    pub fn load(&self) -> Result<Model, LoadError> {
        load(self.text().as_bytes())
    }

    pub fn scene(&self) -> Scene {
        self.load().unwrap().scene
    }

    pub fn geometry(&self) -> Geometry {
        first_geometry(&self.scene())
    }
}

/// With `VULKILN_KEEP_MODELS` set to a folder, each file is also left there, as a seed for the fuzzer.
pub fn load(bytes: &[u8]) -> Result<Model, LoadError> {
    if let Some(folder) = std::env::var_os("VULKILN_KEEP_MODELS") {
        let mut file = tempfile::Builder::new().prefix("model").disable_cleanup(true).tempfile_in(folder).unwrap();
        std::io::Write::write_all(&mut file, bytes).unwrap();
    }
    Loader::new().load_bytes(bytes, "model.gltf")
}

pub fn first_geometry(scene: &Scene) -> Geometry {
    scene.nodes().find_map(|(id, _)| scene.primitives(id).first()).unwrap().geometry.as_ref().clone()
}

pub fn data_uri(bytes: &[u8]) -> String {
    format!("data:application/octet-stream;base64,{}", base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// A picture of two by two pixels of one colour.
pub fn picture(color: [u8; 4], format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::from_pixel(2, 2, image::Rgba(color)).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}
