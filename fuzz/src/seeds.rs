//! The first inputs: the project's own files, and those of the folders given to `fuzz/run`.

use std::path::PathBuf;

use walkdir::WalkDir;

/// libFuzzer's limit, as `fuzz/run` sets it.
pub const LONGEST: usize = 16_384;

pub fn files() -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
    let folders = Vec::from_iter(std::env::split_paths(&std::env::var_os("VULKILN_FUZZ_SEEDS").unwrap_or_default()));
    let is_wanted = |entry: &walkdir::DirEntry| entry.file_name() != "target" && entry.file_name() != ".git";
    let entries = folders.into_iter().flat_map(move |folder| WalkDir::new(folder).into_iter().filter_entry(is_wanted));
    entries.flatten().filter_map(|entry| Some((entry.path().to_owned(), std::fs::read(entry.path()).ok()?)))
}

pub fn add(input: &[u8]) {
    if input.len() <= LONGEST {
        std::fs::write(crate::folder("corpus").join(format!("seed-{:016x}", crate::hash(input))), input).unwrap();
    }
}
