//! Compiled shaders that travel with a game, in one file that is only read.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use vulkiln_shader::Shader;
use vulkiln_shader::settings::Dependencies;

use super::shaders::{put, take, take_list};
use super::{DiskCache, Inputs};
use crate::reader::Reader;

const FILE: &str = "compiled.bin";
/// Starts the file. Its last byte is the version of the layout: this, a checksum of the rest, the entries.
pub(super) const MAGIC: &[u8; 8] = b"vkshade\x01";

type Hash = [u8; 16];

/// Entries by their text and plain options, and then by the settings that made a difference to them. So a GPU other
/// than the one that they were recorded on finds those that ask nothing about the ways in which it differs.
#[derive(Default)]
pub(crate) struct Shipped(BTreeMap<(Hash, Hash), Vec<u8>>);

impl Shipped {
    pub fn add(&mut self, inputs: &Inputs, shader: &Shader) {
        self.0.extend(inputs.entry(shader).map(|entry| ((family(inputs), variant(inputs, shader)), entry)));
    }

    pub fn find(&self, inputs: &Inputs, reader: &mut Reader) -> Option<Shader> {
        let family = family(inputs);
        self.0.range((family, [0; 16])..=(family, [u8::MAX; 16])).find_map(|((_, recorded), entry)| {
            inputs.check(entry, reader).filter(|shader| variant(inputs, shader) == *recorded)
        })
    }

    pub fn write(&self, folder: &Path) -> io::Result<usize> {
        let mut content = Vec::new();
        for ((family, variant), entry) in &self.0 {
            content.extend(family.iter().chain(variant));
            put(&mut content, entry);
        }
        fs::create_dir_all(folder)?;
        vulkiln_files::write(&folder.join(FILE), &[&MAGIC[..], &DiskCache::key(&content[..]).0, &content].concat())?;
        Ok(self.0.len())
    }

    pub fn read(folder: &Path) -> io::Result<Self> {
        let path = folder.join(FILE);
        let parsed = crate::files::read(&path).and_then(|bytes| {
            Self::parse(&bytes)
                .ok_or_else(|| io::Error::new(ErrorKind::InvalidData, "it is damaged or of another format"))
        });
        parsed.map_err(|error| io::Error::new(error.kind(), format!("cannot read {}: {error}", path.display())))
    }

    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let mut bytes = bytes.strip_prefix(MAGIC)?;
        let checksum: Hash = take(&mut bytes)?;
        let mut entries = (checksum == DiskCache::key(bytes).0).then(BTreeMap::new)?;
        while !bytes.is_empty() {
            entries.insert((take(&mut bytes)?, take(&mut bytes)?), take_list(&mut bytes)?.to_vec());
        }
        Some(Self(entries))
    }
}

fn family(inputs: &Inputs) -> Hash {
    DiskCache::key((inputs.text, Dependencies::default().relevant(&inputs.options))).0
}

fn variant(inputs: &Inputs, shader: &Shader) -> Hash {
    DiskCache::key(shader.dependencies().relevant(&inputs.options)).0
}
