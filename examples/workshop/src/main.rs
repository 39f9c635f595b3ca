//! Makes the assets of the example games and of the starter game. `cargo run -p workshop` rewrites them.

mod robot;
mod sound;
mod sprites;

use std::error::Error;
use std::fs;
use std::path::Path;

use crate::sound::{effects, flac, music, wav};

fn main() -> Result<(), Box<dyn Error>> {
    let mut files = vec![
        ("examples/platformer/assets/robot.glb".to_owned(), robot::glb()),
        ("examples/platformer/assets/sounds/music.flac".to_owned(), flac::encode(&music::meadow())),
        ("examples/arcade/assets/sprites.png".to_owned(), sprites::png()?),
        ("examples/arcade/assets/sounds/music.flac".to_owned(), flac::encode(&music::orbit())),
        ("engine/cli/template/assets/collect.wav".to_owned(), wav(&effects::chime())),
    ];
    for (game, sounds) in [("platformer", effects::platformer()), ("arcade", effects::arcade())] {
        for (name, samples) in sounds {
            files.push((format!("examples/{game}/assets/sounds/{name}.wav"), wav(&samples)));
        }
    }
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for (name, bytes) in files {
        let path = root.join(&name);
        fs::create_dir_all(path.parent().unwrap_or(&root))
            .and_then(|()| fs::write(&path, &bytes))
            .map_err(|error| format!("{name}: {error}"))?;
        println!("{:>7} {name}", bytes.len());
    }
    Ok(())
}

/// From -1 to 1: the same for the same index, and unrelated to its neighbours.
fn noise(index: u32) -> f32 {
    let mixed = (0..3).fold(index, |bits, _| (bits ^ (bits >> 15)).wrapping_add(1).wrapping_mul(0x9E37_79B1));
    (mixed >> 8) as f32 / (1 << 23) as f32 - 1.0
}

/// Eases from 0 at `from` to 1 at `to`.
fn ease(from: f32, to: f32, value: f32) -> f32 {
    let part = ((value - from) / (to - from)).clamp(0.0, 1.0);
    part * part * (3.0 - 2.0 * part)
}
