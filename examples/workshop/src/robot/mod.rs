//! The platformer's hero, as a binary glTF file.

mod body;
mod clips;
mod skeleton;

use glam::Mat4;
use serde_json::{Value, json};

use self::body::{Part, Vertex};
use self::clips::{CLIPS, Clip, Pose};
use self::skeleton::{BONES, Bone};

const KEYS_PER_SECOND: f32 = 30.0;

const UNSIGNED_SHORT: u32 = 5123;
const FLOAT: u32 = 5126;
const VERTICES: Option<u32> = Some(34962);
const INDICES: Option<u32> = Some(34963);

/// The file's one buffer, with a view for each accessor.
#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Buffer {
    fn add(&mut self, bytes: Vec<u8>, component: u32, width: usize, count: usize, target: Option<u32>) -> usize {
        let index = self.views.len();
        let mut view = json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        let shape = match width {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{width}"),
        };
        self.views.push(view);
        self.accessors.push(json!({ "bufferView": index, "componentType": component, "type": shape, "count": count }));
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        index
    }

    fn shorts<const N: usize>(&mut self, items: impl Iterator<Item = [u16; N]>, target: Option<u32>) -> usize {
        let bytes: Vec<u8> = items.flatten().flat_map(u16::to_le_bytes).collect();
        let count = bytes.len() / (2 * N);
        self.add(bytes, UNSIGNED_SHORT, N, count, target)
    }

    fn floats<const N: usize>(&mut self, items: impl Iterator<Item = [f32; N]>, target: Option<u32>) -> usize {
        let items: Vec<_> = items.collect();
        let bytes = items.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
        let index = self.add(bytes, FLOAT, N, items.len(), target);
        // Positions and times must state their bounds, and others may.
        for (key, pick) in [("min", f32::min as fn(f32, f32) -> f32), ("max", f32::max)] {
            self.accessors[index][key] = (0..N).map(|axis| items.iter().map(|item| item[axis]).reduce(pick)).collect();
        }
        index
    }

    fn primitive(&mut self, part: &Part, material: usize) -> Value {
        let vertices = || part.vertices.iter();
        json!({
            "attributes": {
                "POSITION": self.floats(vertices().map(|vertex| vertex.position.to_array()), VERTICES),
                "NORMAL": self.floats(vertices().map(|vertex| vertex.normal.to_array()), VERTICES),
                "TEXCOORD_0": self.floats(vertices().map(|vertex| vertex.uv.to_array()), VERTICES),
                "JOINTS_0": self.shorts(vertices().map(|vertex| influences(vertex).0), VERTICES),
                "WEIGHTS_0": self.floats(vertices().map(|vertex| influences(vertex).1), VERTICES),
            },
            "indices": self.shorts(part.indices.iter().map(|&index| [index]), INDICES),
            "material": material,
        })
    }

    fn animation(&mut self, clip: &Clip) -> Value {
        let steps = (clip.seconds * KEYS_PER_SECOND).round();
        let parts = || (0..=steps as u32).map(|step| step as f32 / steps);
        let times = self.floats(parts().map(|part| [part * clip.seconds]), None);
        let mut poses: Vec<_> = parts().map(|_| Pose::default()).collect();
        poses.iter_mut().zip(parts()).for_each(|(pose, part)| (clip.pose)(pose, part));
        let mut tracks = Vec::new();
        for bone in Bone::all().filter(|bone| clip.only.is_none_or(|only| only.contains(bone))) {
            let rotations = poses.iter().map(|pose| pose.rotations[bone.index()].to_array());
            tracks.push((bone, "rotation", self.floats(rotations, None)));
            if bone == Bone::Hips {
                tracks.push((bone, "translation", self.floats(poses.iter().map(|pose| pose.hips().to_array()), None)));
            }
        }
        let (mut channels, mut samplers) = (Vec::new(), Vec::new());
        for (bone, path, values) in tracks {
            channels.push(json!({ "sampler": samplers.len(), "target": { "node": bone.index(), "path": path } }));
            samplers.push(json!({ "input": times, "output": values }));
        }
        json!({ "name": clip.name, "channels": channels, "samplers": samplers })
    }
}

/// glTF wants a joint of no weight to be zero.
fn influences(vertex: &Vertex) -> ([u16; 4], [f32; 4]) {
    let (first, second, share) = vertex.skin;
    let joint = |bone: Bone, weight: f32| if weight > 0.0 { bone.index() as u16 } else { 0 };
    ([joint(first, 1.0 - share), joint(second, share), 0, 0], [1.0 - share, share, 0.0, 0.0])
}

fn node(bone: Bone) -> Value {
    let (name, parent, joint) = bone.rest();
    let offset = joint - parent.map(Bone::joint).unwrap_or_default();
    let mut node = json!({ "name": name, "translation": offset.to_array() });
    let children: Vec<_> = Bone::all().filter(|child| child.rest().1 == Some(bone)).map(Bone::index).collect();
    if !children.is_empty() {
        node["children"] = children.into();
    }
    node
}

fn material(name: &str, [red, green, blue]: [f64; 3], metallic: f64, roughness: f64, emissive: [f64; 3]) -> Value {
    let color = [red, green, blue, 1.0];
    let surface = json!({ "baseColorFactor": color, "metallicFactor": metallic, "roughnessFactor": roughness });
    json!({ "name": name, "pbrMetallicRoughness": surface, "emissiveFactor": emissive })
}

pub fn glb() -> Vec<u8> {
    let mut buffer = Buffer::default();
    let primitives: Vec<_> = body::parts().iter().zip(0..).map(|(part, index)| buffer.primitive(part, index)).collect();
    let animations = CLIPS.map(|clip| buffer.animation(&clip));
    let binds = buffer.floats(Bone::all().map(|bone| Mat4::from_translation(-bone.joint()).to_cols_array()), None);
    let mut nodes: Vec<_> = Bone::all().map(node).collect();
    nodes.push(json!({ "name": "Robot", "mesh": 0, "skin": 0 }));
    let document = json!({
        "asset": { "version": "2.0", "generator": "Vulkiln's workshop" },
        "scene": 0,
        "scenes": [{ "nodes": [0, BONES] }],
        "nodes": nodes,
        "skins": [{ "joints": Vec::from_iter(0..BONES), "skeleton": 0, "inverseBindMatrices": binds }],
        "meshes": [{ "name": "Robot", "primitives": primitives }],
        "materials": [
            material("Shell", [0.95, 0.42, 0.08], 0.0, 0.38, [0.0; 3]),
            material("Joints", [0.025, 0.032, 0.05], 0.3, 0.42, [0.0; 3]),
            material("Visor", [0.05, 0.4, 0.5], 0.0, 0.3, [0.2, 0.9, 1.0]),
        ],
        "animations": animations,
        "accessors": buffer.accessors,
        "bufferViews": buffer.views,
        "buffers": [{ "byteLength": buffer.bytes.len() }],
    });
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + text.len() + buffer.bytes.len()), word(text.len()), *b"JSON"];
    [header.as_flattened(), &text, &word(buffer.bytes.len()), b"BIN\0", &buffer.bytes].concat()
}
