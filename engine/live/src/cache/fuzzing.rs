//! What a fuzzer needs to get past the checksums, which would otherwise stop nearly all that it tries.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use vulkiln_shader::{Compiler, IncludeRequest, IncludedFile, Options, Shader, Source, Stage};

use super::{DiskCache, Inputs, Shipped, shipped};
use crate::ShaderSource;
use crate::reader::{Reader, Snapshot, Sources};
use crate::stage::StageKey;

fn inputs() -> Inputs {
    let source = ShaderSource::text("shader.frag", "");
    let key = StageKey { stage: Stage::Fragment, source, options: Options::new(), revision: None };
    Inputs::new(&key, Default::default(), [(PathBuf::from("shader.frag"), Arc::from(&b""[..]))].iter())
}

/// The content of a shader's entry, and that of a file of shipped shaders which holds it.
pub fn seeds(host: Option<Source<'_>>, source: Source<'_>, folder: &Path) -> Option<[Vec<u8>; 2]> {
    let (mut inputs, mut shipped, options) = (inputs(), Shipped::default(), Options::new().messages(true));
    inputs.add(crate::reader::Wanted { name: "missing.glsl", from: Path::new("shader.frag"), relative: true }, None);
    let mut includer = |request: IncludeRequest<'_>| Ok(IncludedFile::new(request.name, ""));
    let shader = match host {
        Some(host) => Compiler::new().compile_hosted(host, source, &options, &mut includer),
        None => Compiler::new().compile(source, &options, &mut includer),
    };
    shipped.add(&inputs, shader.as_ref().ok()?);
    shipped.write(folder).ok()?;
    Some([inputs.entry(&shader.ok()?)?, std::fs::read(folder.join("compiled.bin")).ok()?.split_off(24)])
}

/// Reads the bytes as each of those two, and as a whole file of shipped shaders.
pub fn read(bytes: &[u8]) -> impl Iterator<Item = Shader> {
    let (sources, files, inputs) = (Sources::default(), Snapshot::default(), inputs());
    let mut reader = Reader::new(&sources, &files, false);
    let summed = [&shipped::MAGIC[..], &DiskCache::key(bytes).0, bytes].concat();
    let shipped = [bytes, &summed].map(|file| Shipped::parse(file)?.find(&inputs, &mut reader));
    shipped.into_iter().chain([inputs.check(bytes, &mut reader)]).flatten()
}
