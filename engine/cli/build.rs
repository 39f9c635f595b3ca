//! Lists the engine's sources, which `vulkiln new` copies into each game. Packaged alone, this crate has none.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// A game needs neither these crates, nor these parts of the others.
const CRATES_LEFT_OUT: [&str; 2] = ["cli", "testing"];
const PARTS_LEFT_OUT: [&str; 7] = ["LICENSE-APACHE", "LICENSE-MIT", "benches", "examples", "images", "target", "tests"];

/// Where the workspace is, from this crate.
const ROOT: &str = "../..";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    if env::var_os("CARGO_FEATURE_ENGINE").is_none() {
        return Ok(());
    }
    let is_in_workspace =
        Path::new(ROOT).join("engine/cli").canonicalize().ok() == Some(Path::new(".").canonicalize()?);
    let list = if is_in_workspace { sources()? } else { String::new() };
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(output.join("engine.rs"), format!("&[\n{list}]"))
}

fn sources() -> io::Result<String> {
    // The root crate's documentation includes the example.
    let top = ["Cargo.toml", "Cargo.lock", "LICENSE-APACHE", "LICENSE-MIT", "src", "examples/triangle.rs"];
    let mut parts = Vec::from(top.map(String::from));
    let crates = children("engine", &CRATES_LEFT_OUT)?;
    for folder in crates.iter().map(String::as_str).chain(["shaders", "docs"]) {
        parts.extend(children(folder, &PARTS_LEFT_OUT)?);
    }
    let mut list = String::new();
    for part in parts {
        println!("cargo::rerun-if-changed={ROOT}/{part}");
        add(&part, &mut list)?;
    }
    Ok(list)
}

fn add(path: &str, list: &mut String) -> io::Result<()> {
    if Path::new(ROOT).join(path).is_dir() {
        return children(path, &[])?.iter().try_for_each(|child| add(child, list));
    }
    *list += &format!("({path:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/{ROOT}/\", {path:?}))),\n");
    Ok(())
}

fn children(folder: &str, left_out: &[&str]) -> io::Result<Vec<String>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(Path::new(ROOT).join(folder))? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        // Editors keep their lock, swap and backup files under such names.
        if !name.starts_with('.') && !name.ends_with('~') && !left_out.contains(&name.as_str()) {
            paths.push(format!("{folder}/{name}"));
        }
    }
    paths.sort();
    Ok(paths)
}
