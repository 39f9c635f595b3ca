//! Lists the shaders beneath this folder, so that nobody has to keep the list by hand.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut names = Vec::new();
    find_shaders("", &mut names)?;
    names.sort();
    let entry = |name| format!("({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {name:?}))),\n");
    let list: String = names.iter().map(entry).collect();
    let output = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(output.join("files.rs"), format!("&[\n{list}]"))
}

fn find_shaders(prefix: &str, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(Path::new(".").join(prefix))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // Editors keep their lock and swap files under hidden names.
        if name.starts_with('.') || name == "tests" {
            continue;
        }
        if entry.file_type()?.is_dir() {
            find_shaders(&format!("{prefix}{name}/"), names)?;
        } else if [".glsl", ".vert", ".frag", ".comp"].iter().any(|extension| name.ends_with(extension)) {
            names.push(format!("{prefix}{name}"));
        }
    }
    Ok(())
}
