//! The example games, played to a win and to a loss: by script, and with real keys.

#[path = "../programs/pilots.rs"]
mod pilots;

use std::path::{Path, PathBuf};

use arcade::Arcade;
use image::RgbImage;
use platformer::Platformer;
use vulkiln::prelude::*;
use vulkiln_testing::{DriverKind, with_driver};

use self::pilots::{GLANCE, KEYS, Piloted};
use crate::support::eventually;
use crate::support::files::Folder;
use crate::support::process::{example, program};
use crate::support::screen::{Screen, count, tinted};
use crate::support::weston::Weston;
use crate::support::xvfb::Xvfb;

fn package(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").join(name)
}

fn start<G: Piloted>(name: &str, data: &Folder) -> Headless<G> {
    let app = App::new(name).size(160, 90).asset_folder(package(name).join("assets")).data_folder(data.path());
    app.cache_folder(Some(Path::new(env!("CARGO_TARGET_TMPDIR")).join("vulkiln"))).headless(G::start).unwrap()
}

/// Plays from a menu to the next, for at most two minutes, and says which that is.
fn play<G: Piloted>(run: &mut Headless<G>, mut pilot: impl FnMut(&G, &mut World) -> Vec<Key>) -> String {
    run.tap(Key::Enter);
    run.update(0.0).unwrap();
    assert_eq!(run.game().screen_name(), "Playing");
    for _ in 0..1200 {
        let (game, context) = run.parts();
        let keys = if game.screen_name() == "Playing" { pilot(game, &mut context.world) } else { break };
        KEYS.into_iter().for_each(|(key, _)| run.hold(key, keys.contains(&key)));
        run.update(GLANCE).unwrap();
    }
    KEYS.into_iter().for_each(|(key, _)| run.hold(key, false));
    run.game().screen_name()
}

fn win<G: Piloted>(run: &mut Headless<G>) {
    let mut leg = 0;
    assert_eq!(play(run, |game, world| game.keys_to_win(world, &mut leg)), "Won");
}

/// The fanfare must be heard with the music turned down.
fn hear_the_end<G: Piloted>(run: &mut Headless<G>) {
    run.context().audio.set_group_volume(Group::MUSIC, 0.0);
    run.context().audio.record();
    run.play(0.5).unwrap();
    let loudest = run.context().audio.take_recording()[4800..].iter().map(|[left, _]| left.abs()).fold(0.0, f32::max);
    assert!(loudest > 0.05, "{loudest}");
    run.picture().unwrap();
}

fn pause_and_quit<G: Piloted>(mut run: Headless<G>) {
    let press = |run: &mut Headless<G>, key| {
        run.tap(key);
        run.play(0.2).unwrap();
    };
    let places = |run: &mut Headless<G>| Vec::from_iter(run.context().world.query::<&Transform>().iter().copied());
    press(&mut run, Key::Enter);
    press(&mut run, Key::Escape);
    let before = places(&mut run);
    run.play(1.0).unwrap();
    assert_eq!((run.game().screen_name().as_str(), places(&mut run)), ("Paused", before));
    press(&mut run, Key::ArrowUp);
    press(&mut run, Key::Enter);
    assert!(run.has_exited());
    run.finish().unwrap();
}

#[test]
fn the_arcade_game_is_won_lost_and_left_by_script() {
    with_driver(DriverKind::Lavapipe, || {
        let data = Folder::new();
        let mut run = start::<Arcade>("arcade", &data);
        win(&mut run);
        // Two waves of seven columns, each worth 10, 20 and 30.
        assert_eq!(run.game().score(), 840);
        hear_the_end(&mut run);
        assert_eq!(play(&mut run, |game, world| game.keys_to_lose(world)), "Lost");
        hear_the_end(&mut run);
        assert_eq!((run.game().score(), run.context().storage.load("best").unwrap()), (0, Some(840)));
        pause_and_quit(run);
    });
}

#[test]
fn the_platformer_is_won_lost_and_left_by_script() {
    with_driver(DriverKind::Lavapipe, || {
        let data = Folder::new();
        let mut run = start::<Platformer>("platformer", &data);
        let entities = run.context().world.count();
        win(&mut run);
        assert_eq!(run.game().gems_and_lives(), (5, 3));
        assert!(run.context().storage.load::<f32>("best").unwrap().is_some_and(|seconds| seconds > 8.0));
        hear_the_end(&mut run);
        assert_eq!(play(&mut run, |game, world| game.keys_to_lose(world)), "Lost");
        hear_the_end(&mut run);
        assert_eq!((run.game().gems_and_lives(), run.context().world.count()), ((0, 0), entities));
        pause_and_quit(run);
    });
}

/// `shows` is given the name of a menu, and says whether the picture is that one's.
fn play_with_real_keys(name: &str, shows: impl Fn(&str, &RgbImage) -> bool) {
    let (Some(screen), data) = (Xvfb::open(), Folder::new()) else { return };
    let mut game = screen.start(example("piloted_game").arg(name).env("XDG_DATA_HOME", data.path()));
    let mut menus = Vec::new();
    while menus.len() < 3 {
        let line = game.read_line();
        let held: Vec<_> = line.split(' ').collect();
        screen.hold_only(&KEYS.map(|(_, name)| (name, held.contains(&name))));
        if held[0] != "hold" && line != "Playing" {
            screen.expect(&mut game, &line, |shot| shows(&line, shot));
            screen.set_focus(true);
            screen.act(if menus.len() < 2 { "key Return" } else { "key Up key Return" });
            menus.push(line);
        }
    }
    assert_eq!(menus, ["Title", "Won", "Lost"]);
    let errors = game.succeed().errors;
    assert!(!errors.contains("error") && !errors.contains("warning: /"), "{errors}");
}

fn part(shot: &RgbImage, [left, top, width, height]: [u32; 4]) -> RgbImage {
    image::imageops::crop_imm(shot, left, top, width, height).to_image()
}

#[test]
fn the_arcade_game_is_won_and_lost_with_real_keys() {
    play_with_real_keys("arcade", |menu, shot| {
        let heading = part(shot, [90, 165, 300, 40]);
        match menu {
            "Title" => heading.pixels().filter(|pixel| pixel[2] > 200).count() > 300,
            "Won" => tinted(&heading, 1) > 300,
            _ => tinted(&heading, 0) > 300,
        }
    });
}

#[test]
fn the_platformer_is_won_and_lost_with_real_keys() {
    play_with_real_keys("platformer", |menu, shot| {
        let heading = [("Title", [255, 190, 90]), ("Won", [120, 230, 120]), ("Lost", [255, 90, 95])];
        heading.iter().any(|&(name, color)| name == menu && count(shot, color) > 100)
    });
}

#[test]
fn both_games_run_on_wayland() {
    let (Some(screen), data) = (Weston::open(1), Folder::new()) else { return };
    for name in ["arcade", "platformer"] {
        let mut game = screen.start(example("piloted_game").arg(name).env("XDG_DATA_HOME", data.path()));
        // Red saucers and green scouts, or lava and moss.
        screen.expect(&mut game, name, |shot| {
            tinted(shot, 0) > 100
                && shot.pixels().filter(|it| it[1] > it[0].max(it[2]).saturating_add(25)).count() > 100
        });
        game.stop();
        eventually(|| (tinted(&screen.shot(), 0) == 0).then_some(()).ok_or("its window stays".to_owned()));
    }
}

#[test]
fn the_games_own_programs_find_their_assets_as_cargo_runs_them() {
    let (Some(screen), data) = (Xvfb::open(), Folder::new()) else { return };
    for name in ["arcade", "platformer"] {
        let mut command = program(name);
        command.env("CARGO_MANIFEST_DIR", package(name)).env("XDG_DATA_HOME", data.path()).current_dir(data.path());
        let mut game = screen.start(command.env("WINIT_X11_SCALE_FACTOR", "0.25"));
        screen.expect(&mut game, name, |shot| tinted(shot, 0) > 50);
        screen.close();
        assert!(!game.succeed().errors.contains("error"));
    }
}
