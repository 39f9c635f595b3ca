//! The shaders of a folder, read into memory.

use std::path::{Path, PathBuf};
use std::{fs, io};

use vulkiln_shader::Stage;
use walkdir::WalkDir;

const MOST_INCLUDE_DEPTH: usize = 16;

pub struct Shader {
    pub path: PathBuf,
    pub stage: Stage,
    pub text: String,
}

/// The stages of every `every`th shader file under `folder` whose path contains `part`.
pub fn load(folder: &Path, part: &str, every: usize) -> io::Result<Vec<Shader>> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name() {
        let path = entry?.into_path();
        let is_shader = Stage::from_path(&path).is_some() || path.extension().is_some_and(|end| end == "slang");
        if is_shader && path.is_file() && path.to_string_lossy().contains(part) {
            paths.push(path);
        }
    }
    let mut shaders = Vec::new();
    for path in paths.into_iter().step_by(every) {
        match Stage::from_path(&path) {
            Some(stage) => shaders.push(Shader { text: read(&path)?, path, stage }),
            None => shaders.extend(split_slang(&path)?),
        }
    }
    Ok(shaders)
}

pub fn read(path: &Path) -> io::Result<String> {
    Ok(String::from_utf8_lossy(&fs::read(path)?).into_owned())
}

/// RetroArch keeps two stages in one file, pastes includes in as text, and strips its own pragmas.
fn split_slang(path: &Path) -> io::Result<Vec<Shader>> {
    let mut stages =
        [Stage::Vertex, Stage::Fragment].map(|stage| Shader { path: path.into(), stage, text: String::new() });
    let mut current = None;
    for line in paste_includes(path, 0)?.lines() {
        let mut words = line.split_whitespace();
        match (words.next(), words.next(), words.next()) {
            (Some("#pragma"), Some("stage"), Some(name)) => current = Stage::from_name(name),
            (Some("#pragma"), Some("parameter" | "name" | "format" | "include_optional"), _) => {}
            _ => {
                for shader in stages.iter_mut().filter(|shader| current.is_none_or(|stage| stage == shader.stage)) {
                    shader.text.extend([line, "\n"]);
                }
            }
        }
    }
    Ok(if current.is_some() { stages.into() } else { Vec::new() })
}

fn paste_includes(path: &Path, depth: usize) -> io::Result<String> {
    let mut text = String::new();
    for line in read(path)?.lines() {
        let name = line.trim_start().strip_prefix("#include").and_then(|rest| rest.split('"').nth(1));
        match name.map(|name| path.with_file_name(name)).filter(|file| depth < MOST_INCLUDE_DEPTH && file.is_file()) {
            Some(file) => text += &paste_includes(&file, depth + 1)?,
            None => text.extend([line, "\n"]),
        }
    }
    Ok(text)
}
