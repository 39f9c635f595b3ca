//! Compiles a folder of shaders from a build script.
//!
//! Copy this file to `build.rs`, list `vulkiln-shader` under `[build-dependencies]`, and load a shader with
//! `include_bytes!(concat!(env!("OUT_DIR"), "/sky.frag.spv"))`. To try it as it stands:
//!
//! ```sh
//! OUT_DIR=target cargo run -p vulkiln-shader --example build_script -- FOLDER
//! ```

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use vulkiln_shader::{Compiler, FileIncluder, MessageStyle, Options, Source, Stage};

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(env::args_os().nth(1).unwrap_or("shaders".into()));
    let outputs = PathBuf::from(env::var_os("OUT_DIR").ok_or("OUT_DIR is not set")?);
    let options = Options::new().define("MOST_LIGHTS", "8");
    let mut includer = FileIncluder::new().directory(&folder);
    let mut compiler = Compiler::new();

    for entry in fs::read_dir(&folder).map_err(|error| format!("cannot list {}: {error}", folder.display()))? {
        let entry = entry?;
        let path = entry.path();
        if Stage::from_path(&path).is_none() {
            continue;
        }
        let text = includer.read(&path)?;
        let shader = compiler.compile(Source::new(&path, &text), &options, &mut includer)?;
        for warning in shader.warnings().iter() {
            print!("cargo::warning={}", warning.render(MessageStyle::Short));
        }
        let bytes: Vec<u8> = shader.spirv().iter().flat_map(|word| word.to_le_bytes()).collect();
        fs::write(outputs.join(entry.file_name()).with_added_extension("spv"), bytes)?;
    }

    // The folder covers new shaders, and the hints cover includes, wherever they lie.
    println!("cargo::rerun-if-changed={}", folder.display());
    print!("{}", includer.cargo_rerun_hints());
    Ok(())
}
