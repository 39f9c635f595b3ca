//! Getting at the bytes: the GLB wrapper, URIs and buffers.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::{Place, schema};
use crate::error::{Fault, Result, read_file};

/// The JSON, and a GLB's binary chunk.
pub(super) fn parse(bytes: &[u8]) -> Result<(schema::Root, Option<&[u8]>)> {
    let (json, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
    if json.starts_with(b"\xFF\xFE") || json.starts_with(b"\xFE\xFF") {
        return Err(Fault::whole_file("the file is UTF-16; glTF must be saved as UTF-8"));
    }
    // Some exporters write names in a local code page.
    let json = String::from_utf8_lossy(json);
    let json = json.trim_start_matches('\u{feff}').trim_start();
    if !json.starts_with('{') {
        return Err(Fault::whole_file("not a glTF file: it is neither JSON nor GLB"));
    }
    let root: schema::Root = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json))
        .map_err(|error| Fault::new(error.path().to_string().trim_matches(['.', '?']), error.inner()))?;
    match root.asset.version.as_str() {
        "" => Place::Root("asset.version").fault("missing, so this is not a glTF file"),
        version if version.split('.').next() == Some("2") => Ok((root, binary)),
        version => Place::Root("asset.version").fault(format_args!("glTF {version:?} is not supported, only 2")),
    }
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let word = |at: usize| bytes.get(at..)?.first_chunk().map(|word| u32::from_le_bytes(*word) as usize);
    let header = Place::Root("GLB header");
    let (Some(version), Some(length)) = (word(4), word(8)) else { return header.fault("the file is truncated") };
    if version != 2 {
        return header.fault(format_args!("GLB version {version} is not supported, only 2"));
    }
    if length > bytes.len() {
        return header.fault(format_args!("the file is truncated: it has {} of its {length} bytes", bytes.len()));
    }
    let (mut json, mut binary, mut at) = (None, None, 12);
    while let Some(size) = word(at).filter(|_| at + 8 <= length) {
        let Some(chunk) = bytes[at + 8..length].get(..size) else {
            return Err(Fault::new(format_args!("GLB chunk at byte {at}"), "it runs past the end of the file"));
        };
        match &bytes[at + 4..at + 8] {
            b"JSON" => json = json.or(Some(chunk)),
            b"BIN\0" => binary = binary.or(Some(chunk)),
            _ => {}
        }
        at += 8 + size;
    }
    json.map_or_else(|| header.fault("the file has no JSON chunk"), |json| Ok((json, binary)))
}

/// The bytes of each buffer. Those that only stand in for compressed data are empty.
pub(super) fn read_buffers<'a>(
    root: &schema::Root,
    binary: Option<&'a [u8]>,
    files: &Files,
) -> Result<Vec<Cow<'a, [u8]>>> {
    let read = |(index, buffer): (usize, &schema::Buffer)| {
        let place = Place::Root("buffers");
        let place = place.index(index);
        let bytes = match (&buffer.uri, binary) {
            _ if buffer.extensions.meshopt.fallback => return Ok(Cow::default()),
            (Some(uri), _) => Cow::Owned(files.read(uri).or_else(|cause| place.key("uri").fault(cause))?),
            (None, Some(binary)) if index == 0 => Cow::Borrowed(binary),
            (None, _) => return Ok(Cow::default()),
        };
        if bytes.len() < buffer.byte_length {
            let (found, claimed) = (bytes.len(), buffer.byte_length);
            return place.fault(format_args!("the buffer is truncated: it has {found} of its {claimed} bytes"));
        }
        Ok(bytes)
    };
    root.buffers.iter().enumerate().map(read).collect()
}

/// Reads what URIs name, from the disk alone, and remembers the files.
pub(super) struct Files {
    folder: PathBuf,
    named: Mutex<BTreeSet<PathBuf>>,
}

impl Files {
    pub(super) fn new(model: &Path) -> Self {
        Self { folder: model.parent().unwrap_or(model).to_owned(), named: Mutex::new([model.to_owned()].into()) }
    }

    pub(super) fn into_named(self) -> Vec<PathBuf> {
        self.named.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect()
    }

    pub(super) fn read(&self, uri: &str) -> Result<Vec<u8>, String> {
        let is_scheme = |name: &&str| name.len() > 1 && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '+');
        let scheme = uri.split_once(':').map(|(scheme, _)| scheme).filter(is_scheme);
        if scheme.is_some_and(|scheme| scheme.eq_ignore_ascii_case("data")) {
            return decode_data_uri(uri);
        }
        let decoded = percent_decode_str(uri).decode_utf8_lossy().replace('\\', "/");
        // On Windows a path that starts with two slashes names another machine.
        if scheme.is_some() || decoded.starts_with("//") {
            return Err(format!("{uri:?} is not a path; only files on disk and data URIs are read"));
        }
        // Exporters disagree on whether to encode, and a name may hold a real percent sign.
        let candidates = [self.folder.join(decoded), self.folder.join(uri)];
        let path = candidates.iter().find(|path| path.exists()).unwrap_or(&candidates[0]);
        self.named.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        read_file(path).map_err(|error| format!("cannot read {}: {error}", path.display()))
    }
}

fn decode_data_uri(uri: &str) -> Result<Vec<u8>, String> {
    let (header, payload) = uri.split_once(',').ok_or("the data URI has no comma")?;
    let payload: Cow<[u8]> = percent_decode_str(payload).into();
    if !header.to_ascii_lowercase().ends_with(";base64") {
        return Ok(payload.into_owned());
    }
    let lenient = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    let decoded = GeneralPurpose::new(&base64::alphabet::STANDARD, lenient).decode(payload);
    decoded.map_err(|error| format!("the data URI is not valid base64: {error}"))
}
