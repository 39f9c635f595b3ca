//! Toys, models and environments whose pictures are known.

use std::fs;
use std::path::{Path, PathBuf};

use image::{Rgb, Rgb32FImage, RgbImage};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::process::can_draw;
use super::screen::Color;

/// The colour and width of the band along the top and right of [`toy`].
pub const BAND: Color = [0, 255, 255];
pub const BAND_WIDTH: u32 = 10;

pub const YELLOW: Color = [255, 255, 0];

/// Flags that make a scene quick to draw, and show an unlit colour as it is.
pub const PLAIN: &str = "--msaa 1 --no-ao --no-bloom --no-shadows --tonemap none --exposure 1";

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Folder {
        Folder(tempfile::Builder::new().prefix("scènes and toys").tempdir().unwrap())
    }

    /// `None` if the test is left out, since nothing can be drawn on this machine.
    pub fn for_drawing() -> Option<Folder> {
        can_draw().map(|()| Folder::new())
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        fs::write(&path, content).unwrap();
        path
    }

    /// Writes [`model`] after `edit`, with its buffer, and its texture in `color`.
    pub fn write_model(&self, name: &str, color: Color, edit: impl FnOnce(&mut Value)) -> PathBuf {
        self.write_texture(color);
        self.write("square.bin", BUFFER.map(f32::to_le_bytes).as_flattened());
        let mut model = model();
        edit(&mut model);
        self.write(name, model.to_string())
    }

    pub fn write_texture(&self, color: Color) {
        RgbImage::from_pixel(2, 2, Rgb(color)).save(self.path().join("paint.png")).unwrap();
    }

    /// Writes `sky.hdr`, with one radiance all round.
    pub fn write_environment(&self, radiance: [f32; 3]) {
        Rgb32FImage::from_pixel(16, 8, Rgb(radiance)).save(self.path().join("sky.hdr")).unwrap();
    }
}

/// A toy of one colour, with a band that shows where it believes the window to end.
pub fn toy([red, green, blue]: Color) -> String {
    format!(
        "void mainImage(out vec4 color, in vec2 point) {{
    bool band = any(greaterThan(point, iResolution.xy - {BAND_WIDTH}.0));
    color = vec4(band ? vec3(0, 1, 1) : vec3({red}, {green}, {blue}) / 255.0, 1);
}}
"
    )
}

/// Four corners, their texture coordinates, and two keys of an animation: times, then places.
const BUFFER: [f32; 28] = [
    -1., -1., 0., 1., -1., 0., -1., 1., 0., 1., 1., 0., 0., 1., 1., 1., 0., 0., 1., 0., 0., 4., 0., 1., 0., 4., 1., 0.,
];

/// An unlit square of side 2 about the origin, facing +Z. Its clip lifts it by 1 and slides it along X at 1 a second.
fn model() -> Value {
    let accessor = |offset, count, kind| json!({ "bufferView": 0, "byteOffset": offset, "componentType": 5126, "count": count, "type": kind });
    let mut accessors =
        [accessor(0, 4, "VEC3"), accessor(48, 4, "VEC2"), accessor(80, 2, "SCALAR"), accessor(88, 2, "VEC3")];
    (accessors[0]["min"], accessors[0]["max"]) = (json!([-1, -1, 0]), json!([1, 1, 0]));
    (accessors[2]["min"], accessors[2]["max"]) = (json!([0]), json!([4]));
    json!({
        "asset": { "version": "2.0" },
        "extensionsUsed": ["KHR_materials_unlit"],
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "name": "Stand", "children": [1] }, { "name": "Square", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 1 }, "mode": 5, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } }, "extensions": { "KHR_materials_unlit": {} } }],
        "textures": [{ "source": 0 }],
        "images": [{ "uri": "paint.png" }],
        "animations": [{
            "name": "Slide",
            "channels": [{ "sampler": 0, "target": { "node": 1, "path": "translation" } }],
            "samplers": [{ "input": 2, "output": 3 }],
        }],
        "accessors": accessors,
        "bufferViews": [{ "buffer": 0, "byteLength": 112 }],
        "buffers": [{ "uri": "square.bin", "byteLength": 112 }],
    })
}

pub fn without_animation(model: &mut Value) {
    model.as_object_mut().unwrap().remove("animations");
}

pub fn add_root(model: &mut Value, node: Value) {
    let index = push(&mut model["nodes"], node);
    push(&mut model["scenes"][0]["nodes"], index.into());
}

/// A camera of 90 degrees on the Z axis.
pub fn add_camera(model: &mut Value, name: &str, distance: f32) {
    model["cameras"] = json!([{ "type": "perspective", "perspective": { "yfov": 90f32.to_radians(), "znear": 0.1 } }]);
    add_root(model, json!({ "name": name, "camera": 0, "translation": [0, 0, distance] }));
}

pub fn add_yellow_variant(model: &mut Value) {
    let mut yellow = model["materials"][0].clone();
    yellow["pbrMetallicRoughness"] = json!({ "baseColorFactor": [1, 1, 0, 1] });
    let mappings = json!([{ "material": push(&mut model["materials"], yellow), "variants": [0] }]);
    model["extensions"] = json!({ "KHR_materials_variants": { "variants": [{ "name": "Yellow" }] } });
    model["meshes"][0]["primitives"][0]["extensions"] = json!({ "KHR_materials_variants": { "mappings": mappings } });
}

/// Returns the new item's index.
pub fn push(list: &mut Value, item: Value) -> usize {
    let list = list.as_array_mut().unwrap();
    list.push(item);
    list.len() - 1
}
