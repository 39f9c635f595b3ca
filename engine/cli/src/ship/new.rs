//! `vulkiln new`.

use std::path::PathBuf;

use clap::Args;
use vulkiln_app::{Error, Result};

use super::staging::Staging;
use super::{engine, say};

/// Files in which `{{name}}` stands for the game's name.
const FILLED_IN: [(&str, &str); 2] = [
    ("Cargo.toml", include_str!("../../template/Cargo.toml.in")),
    ("README.md", include_str!("../../template/README.md.in")),
];

const COPIED: [(&str, &[u8]); 5] = [
    (".gitignore", include_bytes!("../../template/gitignore.in")),
    ("src/main.rs", include_bytes!("../../template/src/main.rs")),
    ("src/tests.rs", include_bytes!("../../template/src/tests.rs")),
    ("assets/ball.surface", include_bytes!("../../template/assets/ball.surface")),
    ("assets/collect.wav", include_bytes!("../../template/assets/collect.wav")),
];

const LONGEST_NAME: usize = 64;

/// Folders beside the program, in a pack and in Cargo's output; Rust's own crates; and Windows's devices.
const RESERVED: &str = "assets vulkiln build deps examples incremental alloc core std test aux con nul prn";

#[derive(Args)]
pub struct New {
    /// The folder to make. Its last part names the game: ASCII letters, digits, `-` and `_`, starting with a letter
    #[arg(value_name = "NAME")]
    folder: PathBuf,
}

impl New {
    pub fn execute(self) -> Result {
        let shown = self.folder.display();
        let name = self.folder.file_name().unwrap_or(self.folder.as_os_str()).to_string_lossy();
        if let Some(fault) = fault_of(&name) {
            return Err(Error::new(format!("a game cannot be named {name:?}: {fault}")));
        }
        // Without a final slash, with which a file or a broken link would not be found.
        if self.folder.components().as_path().symlink_metadata().is_ok() {
            return Err(Error::new(format!("{shown} exists already; choose another name")));
        }
        let game = Staging::new(&self.folder)?;
        let [source, manual] = engine::whereabouts();
        let filled =
            |text: &str| text.replace("{{source}}", source).replace("{{manual}}", manual).replace("{{name}}", &name);
        FILLED_IN.iter().try_for_each(|(file, text)| game.write(file, filled(text)))?;
        COPIED.iter().try_for_each(|(file, content)| game.write(file, content))?;
        engine::copy_into(&game)?;
        game.publish()?;
        say(format_args!("made {shown}\nIn that folder, `cargo run` plays it. Then edit assets/ball.surface."));
        Ok(())
    }
}

/// A name that passes needs no quoting in any file.
fn fault_of(name: &str) -> Option<String> {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || letter == '-' || letter == '_';
    let lower = name.to_ascii_lowercase();
    let is_port = matches!(lower.as_bytes(), [b'c', b'o', b'm', b'0'..=b'9'] | [b'l', b'p', b't', b'0'..=b'9']);
    if !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) || !name.chars().all(is_plain) {
        Some("use ASCII letters, digits, `-` and `_`, and start with a letter, as in `my-game`".to_owned())
    } else if name.len() > LONGEST_NAME {
        Some(format!("it is longer than {LONGEST_NAME} letters"))
    } else if is_port || RESERVED.split(' ').any(|taken| taken == lower) || engine::has_crate(name) {
        Some("Rust, Cargo, Windows or the engine keeps that name for itself".to_owned())
    } else {
        None
    }
}
