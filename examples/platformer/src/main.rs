//! `cargo run -p platformer`

use vulkiln::prelude::*;

fn main() -> ExitCode {
    App::new("Ember Isles").run(platformer::Platformer::new)
}
