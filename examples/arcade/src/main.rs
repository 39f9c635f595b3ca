//! `cargo run -p arcade`

use vulkiln::prelude::*;

fn main() -> ExitCode {
    App::new("Star Guard").run(arcade::Arcade::new)
}
