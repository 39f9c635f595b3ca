//! glTF in a form that can be changed without breaking its lengths: the JSON, a zero byte, and the one buffer.

use std::path::Path;

use base64::Engine;
use serde_json::{Value, json};

/// A picture alone becomes a texture, and what is GLB already stays as it is.
pub fn to_glb(input: &[u8]) -> Vec<u8> {
    let picture = || {
        let view = json!({"buffer": 0, "byteLength": input.len()});
        json!({"asset": {"version": "2.0"}, "buffers": [{"byteLength": 0}], "bufferViews": [view],
            "images": [{"bufferView": 0}], "textures": [{"source": 0}], "materials": [{"emissiveTexture": {"index": 0}}]})
    };
    let (json, binary) = match split(input) {
        _ if input.starts_with(b"glTF") => return input.to_vec(),
        Some((json, binary)) => (json.to_vec(), binary),
        None => (picture().to_string().into_bytes(), input),
    };
    let word = |number: usize| (number as u32).to_le_bytes();
    let total = word(28 + json.len() + binary.len());
    [b"glTF", &word(2)[..], &total, &word(json.len()), b"JSON", &json, &word(binary.len()), b"BIN\0", binary].concat()
}

pub fn split(input: &[u8]) -> Option<(&[u8], &[u8])> {
    let end = input.iter().position(|&byte| byte == 0).filter(|_| input.starts_with(b"{"))?;
    Some((&input[..end], &input[end + 1..]))
}

/// A model in this form with no pictures, and then its pictures.
pub fn take_apart(path: &Path, bytes: &[u8]) -> Option<Vec<Vec<u8>>> {
    let (json, binary) = match bytes.strip_prefix(b"glTF") {
        Some(rest) => rest.get(16..)?.split_at_checked(u32::from_le_bytes(*rest.get(8..)?.first_chunk()?) as usize)?,
        None => (bytes, &[][..]),
    };
    let mut root: Value = serde_json::from_slice(json).ok().filter(|root: &Value| root["asset"].is_object())?;
    let read = |uri: &Value| match uri.as_str()?.split_once(";base64,") {
        Some((_, data)) => base64::engine::general_purpose::STANDARD.decode(data).ok(),
        None => std::fs::read(path.with_file_name(uri.as_str()?)).ok(),
    };
    let binary = read(&root["buffers"][0]["uri"]).unwrap_or_else(|| binary.get(8..).unwrap_or_default().to_vec());
    let viewed = |image: &Value| {
        let view = &root["bufferViews"][image["bufferView"].as_u64()? as usize];
        let start = view["byteOffset"].as_u64().unwrap_or(0) as usize;
        Some(binary.get(start..)?.get(..view["byteLength"].as_u64()? as usize)?.to_vec())
    };
    let images = root["images"].as_array().cloned().unwrap_or_default();
    let pictures = Vec::from_iter(images.iter().filter_map(|image| read(&image["uri"]).or_else(|| viewed(image))));
    root["images"] = images.iter().map(|_| json!({"uri": "missing.png"})).collect();
    *root.get_mut("buffers")?.get_mut(0)? = json!({"byteLength": 0});
    let lines = root.to_string().replace(',', ",\n");
    Some([[lines.as_bytes(), b"\0", &binary].concat()].into_iter().chain(pictures).collect())
}
