//! The programs of `docs/first-game.md`, compiled and played.

#![expect(dead_code, reason = "their `main` would open a window")]

use vulkiln_testing::{DriverKind, with_driver};

use crate::support::files::Folder;

const PAGE: &str = include_str!("../../../docs/first-game.md");

fn listings(language: &str) -> Vec<&'static str> {
    PAGE.split(&format!("```{language}\n")).skip(1).map(|rest| rest.split_once("```").unwrap().0).collect()
}

mod one {
    include!("one.rs");
}

mod two {
    include!("two.rs");
}

mod three {
    include!("three.rs");

    pub fn play() -> Result {
        following_the_lowest_apple_catches_all()?;
        let mut run = App::new("").size(160, 90).headless(Catch::new)?;
        run.context().world.settings = Settings::new().msaa(1).ambient_occlusion(false).shadows(false).bloom(false);
        run.play(1.2)?;
        let is_apple = |[red, green, _, _]: &&[u8; 4]| *red > green.saturating_add(80);
        assert!(run.picture()?.pixels().iter().filter(is_apple).count() > 8);
        run.play(13.0)?;
        assert!(run.game().score.missed > 2);
        run.tap(Key::Enter);
        run.play(0.1)?;
        assert_eq!((run.game().score.missed, run.game().score.dropped), (0, 1));
        run.finish()
    }
}

#[test]
fn the_listings_are_the_programs() {
    let [one, two, update, test] = listings("rust")[..] else { panic!("the page has four listings") };
    assert_eq!((one, two), (include_str!("one.rs"), include_str!("two.rs")));
    let three = two.replace("}\n\nfn main", &format!("\n{update}}}\n\nfn main")) + &test.replace("#[test]", "");
    assert_eq!(three, include_str!("three.rs"));
}

#[test]
fn the_finished_game_is_won_and_lost() {
    with_driver(DriverKind::Lavapipe, || {
        let folder = Folder::new();
        folder.write("apple.surface", listings("glsl")[0]);
        folder.write("collect.wav", include_bytes!("../../../engine/cli/template/assets/collect.wav"));
        // This runs in a process of its own.
        std::env::set_current_dir(folder.path()).unwrap();
        three::play().unwrap();
    });
}
