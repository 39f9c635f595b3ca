//! Cached and shipped shaders, and the files of the disk cache. Drivers' and environments' caches are such files.
#![no_main]

use libfuzzer_sys::fuzz_target;
use vulkiln_fuzz::{findings, folder, seeds, shaders};
use vulkiln_live::{DiskCache, fuzzing};
use vulkiln_shader::Source;

fn seed() {
    for (path, text) in seeds::files() {
        let is_guest = String::from_utf8_lossy(&text).contains("void mainImage");
        let host = is_guest.then(|| Source::new("host.frag", shaders::HOST));
        let entries = fuzzing::seeds(host, Source::new(&path, &text), &folder("shipped"));
        entries.iter().flatten().for_each(|entry| seeds::add(entry));
    }
}

fn read(input: &[u8]) {
    for shader in fuzzing::read(input) {
        _ = (shader.warnings().to_string(), format!("{:?}", shader.parameters()));
        _ = shader.reflection().check_feeds(shader.reflection());
    }
    // Whatever becomes of a file, what is read is what was written or nothing.
    if let [at, damage @ ..] = input
        && damage.len() < 64
    {
        let (folder, key) = (folder("disk"), DiskCache::key(()));
        let cache = DiskCache::new(&folder, 1 << 20);
        cache.write(key, b"content");
        let file = std::fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path();
        let whole = std::fs::read(&file).unwrap();
        let (before, after) = whole.split_at(usize::from(*at) % whole.len());
        std::fs::write(file, [before, damage, after.get(damage.len()..).unwrap_or_default()].concat()).unwrap();
        assert!(cache.read(key).is_none_or(|content| content == b"content"));
    }
}

fuzz_target!(init: seed(), |input: &[u8]| findings::catch(input, || read(input)));
