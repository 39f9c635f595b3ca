//! The forms of an output, and how it reaches its file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Default)]
pub enum WordFormat {
    #[default]
    Binary,
    C,
    Numbers,
}

impl WordFormat {
    pub const NAMES: [(&str, Self); 3] = [("bin", Self::Binary), ("c", Self::C), ("num", Self::Numbers)];

    pub fn encode(self, words: &[u32]) -> Vec<u8> {
        let numbers = || {
            let line = |words: &[u32]| words.iter().map(|word| format!("{word:#010x}")).collect::<Vec<_>>().join(",");
            words.chunks(4).map(line).collect::<Vec<_>>().join(",\n")
        };
        match self {
            WordFormat::Binary => words.iter().flat_map(|word| word.to_le_bytes()).collect(),
            WordFormat::C => format!("{{{}}}\n", numbers()).into(),
            WordFormat::Numbers => format!("{}\n", numbers()).into(),
        }
    }
}

/// A rule for Make or Ninja. `target` is already escaped.
pub fn dependency_rule(mut target: Vec<u8>, prerequisites: &[PathBuf]) -> io::Result<Vec<u8>> {
    target.push(b':');
    for path in prerequisites {
        target.push(b' ');
        target.extend(escape_for_make(path)?);
    }
    target.push(b'\n');
    Ok(target)
}

pub fn escape_for_make(path: &Path) -> io::Result<Vec<u8>> {
    let mut escaped = Vec::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        match byte {
            b'\n' => return Err(io::Error::other(format!("a Make rule cannot name {path:?}, which has a line break"))),
            b'$' => escaped.push(b'$'),
            // The colon of a Windows drive is understood as it is.
            b':' if cfg!(windows) => {}
            b' ' | b'\t' | b'#' | b':' => {
                let backslashes = escaped.iter().rev().take_while(|&&earlier| earlier == b'\\').count();
                escaped.resize(escaped.len() + backslashes + 1, b'\\');
            }
            _ => {}
        }
        escaped.push(byte);
    }
    Ok(escaped)
}

/// Whether a path is `-`, which stands for standard input or output.
pub fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let result = if is_standard_stream(path) { print(bytes) } else { vulkiln_files::write(path, bytes) };
    result.map_err(|error| io::Error::other(format!("cannot write `{}`: {error}", path.display())))
}

fn print(bytes: &[u8]) -> io::Result<()> {
    let mut output = io::stdout().lock();
    match output.write_all(bytes).and_then(|()| output.flush()) {
        // The reader, such as `head`, has all that it wants.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
