//! Compiled shaders on disk.
//!
//! Which files a shader includes is known only by compiling it. So an entry is found by its own files' names and its
//! options, and lists each `#include` with a hash of the answer. Asking the same questions again finds a changed file,
//! and also a new one that now comes first in the search.
//!
//! No entry holds the path of the asset folder, so it still serves after that has moved.

use std::path::PathBuf;

use vulkiln_shader::settings::Dependencies;
use vulkiln_shader::{BUILD_ID, Options, Shader};

use super::{CacheKey, DiskCache};
use crate::folder::AssetFolder;
use crate::reader::{Reader, Text, Wanted};
use crate::source::Origin;
use crate::stage::StageKey;

const FORMAT_VERSION: u32 = 2;

/// All that one compile has read.
pub(crate) struct Inputs {
    /// The stage and where its text is. A save replaces the entry, so that old text does not fill the cache.
    place: CacheKey,
    pub(super) options: Options,
    folder: AssetFolder,
    /// The stage's own text and its guest's, with the stage and the compiler.
    pub(super) text: CacheKey,
    /// The files so far. An include names the file that holds it by its index here.
    files: Vec<PathBuf>,
    /// `None` once an include has come from a file that is not known.
    includes: Option<Vec<u8>>,
}

impl Inputs {
    pub fn new<'a>(key: &StageKey, folder: AssetFolder, texts: impl Iterator<Item = &'a Text>) -> Self {
        let texts: Vec<_> = texts.collect();
        let origins = [&key.source.main].into_iter().chain(&key.source.guest);
        let places = origins.zip(&texts).map(|(origin, (name, text))| match origin {
            Origin::File(_) => (std::path::absolute(name).unwrap_or_default(), None),
            Origin::Library(..) => (name.clone(), None),
            Origin::Text { .. } => (name.clone(), Some(text)),
        });
        let hashes: Vec<_> = texts.iter().map(|text| hash(&folder, Some(text))).collect();
        Self {
            place: DiskCache::key((FORMAT_VERSION, BUILD_ID, key.stage, places.collect::<Vec<_>>())),
            options: key.options.clone(),
            folder,
            text: DiskCache::key((FORMAT_VERSION, BUILD_ID, key.stage, hashes)),
            files: texts.iter().map(|(name, _)| name.clone()).collect(),
            includes: Some(Vec::new()),
        }
    }

    pub fn add(&mut self, request: Wanted<'_>, answer: Option<&Text>) {
        let from = self.files.iter().position(|file| file == request.from);
        self.includes = self.includes.take().zip(from).map(|(mut bytes, from)| {
            bytes.extend((from as u32).to_le_bytes());
            bytes.push(request.relative.into());
            bytes.extend(hash(&self.folder, answer).0);
            put(&mut bytes, request.name.as_bytes());
            bytes
        });
        self.files.extend(answer.map(|(name, _)| name.clone()));
    }

    pub fn find(&self, cache: &DiskCache, reader: &mut Reader) -> Option<Shader> {
        // The entry without the settings serves too, if they make no difference to its shader.
        let plain = Dependencies::default().relevant(&self.options);
        let mut read = |options| self.check(&cache.read(DiskCache::key((self.place, options)))?, reader);
        read(&self.options).or_else(|| {
            let shader = (plain != self.options).then(|| read(&plain))??;
            (shader.dependencies().relevant(&self.options) == plain).then_some(shader)
        })
    }

    pub fn keep(self, cache: &DiskCache, shader: &Shader) {
        let Some(entry) = self.entry(shader) else { return };
        let (plain, relevant) =
            (Dependencies::default().relevant(&self.options), shader.dependencies().relevant(&self.options));
        cache.write(DiskCache::key((self.place, if relevant == plain { &plain } else { &self.options })), &entry);
    }

    /// What [`Self::check`] reads.
    pub(super) fn entry(&self, shader: &Shader) -> Option<Vec<u8>> {
        let (mut bytes, mut shader) = (self.text.0.to_vec(), shader.clone());
        shader.paths_mut().for_each(|path| *path = self.folder.to_portable(path));
        put(&mut bytes, self.includes.as_ref()?);
        bytes.extend(shader.to_bytes()?);
        Some(bytes)
    }

    /// The entry's shader, if all that it was compiled from is unchanged.
    pub(super) fn check(&self, entry: &[u8], reader: &mut Reader) -> Option<Shader> {
        let mut entry = entry.strip_prefix(&self.text.0)?;
        let (mut includes, mut files) = (take_list(&mut entry)?, self.files.clone());
        while !includes.is_empty() {
            let from = files.get(u32::from_le_bytes(take(&mut includes)?) as usize)?;
            let (relative, expected) = (take(&mut includes)? == [1], CacheKey(take(&mut includes)?));
            let name = str::from_utf8(take_list(&mut includes)?).ok()?;
            let answer = reader.find(Wanted { name, from, relative }).ok();
            if hash(&self.folder, answer.as_ref()) != expected {
                return None;
            }
            files.extend(answer.map(|(name, _)| name));
        }
        let mut shader = Shader::from_bytes(entry)?;
        shader.paths_mut().for_each(|path| *path = self.folder.to_real(path));
        Some(shader)
    }
}

fn hash(folder: &AssetFolder, file: Option<&Text>) -> CacheKey {
    DiskCache::key(file.map(|(name, text)| (folder.to_portable(name), text)))
}

pub(super) fn put(bytes: &mut Vec<u8>, list: &[u8]) {
    bytes.extend((list.len() as u32).to_le_bytes());
    bytes.extend(list);
}

pub(super) fn take<const LENGTH: usize>(bytes: &mut &[u8]) -> Option<[u8; LENGTH]> {
    bytes.split_off(..LENGTH)?.try_into().ok()
}

pub(super) fn take_list<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = u32::from_le_bytes(take(bytes)?);
    bytes.split_off(..length as usize)
}
