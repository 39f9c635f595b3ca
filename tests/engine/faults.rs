//! Drivers and displays that fail. `VULKILN_FAULT_STEP=1` tries every call, where the default takes a sample.

use std::path::Path;
use std::sync::{Arc, Mutex};

use vulkiln::device::testing::{Fault, Faults, RecordingDriver};
use vulkiln::device::{Device, ObjectCounts};
use vulkiln::prelude::*;
use vulkiln_testing::{DriverKind, with_driver};

use crate::busy::{self, Busy};
use crate::gpus;
use crate::support::eventually;
use crate::support::files::{Folder, toy};
use crate::support::process::{Ended, example, vulkiln};
use crate::support::screen::{GREEN, RED, Screen, count};
use crate::support::weston::Weston;
use crate::support::xvfb::Xvfb;

const RESTORED: &str = "the GPU was lost, and has been opened again";

/// Tries a fault at one call after another until it is no longer reached, and returns how many were tried.
fn sweep(sample: usize, mut strikes: impl FnMut(u64) -> bool) -> usize {
    let step = std::env::var("VULKILN_FAULT_STEP").map_or(sample, |step| step.parse().unwrap());
    (0..).step_by(step).take_while(|&call| strikes(call)).count()
}

fn busy_app(folder: &Folder) -> App {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("vulkiln");
    App::new("").size(64, 48).hot_reload(true).asset_folder(folder.path()).cache_folder(Some(cache))
}

/// Plays on a recording driver, which panics if what the GPU still uses is freed, and checks that nothing is left.
fn play_recorded<G: Game>(folder: &Folder, faults: &Faults, start: fn(&mut Context) -> Result<G>) -> (Result, bool) {
    let drivers = Arc::<Mutex<Vec<RecordingDriver>>>::default();
    let (opened, plan) = (Arc::clone(&drivers), faults.clone());
    // Maps that the recording driver has made must not be found by a real one.
    let app = busy_app(folder).cache_folder(Some(folder.path().join("cache"))).device(move || {
        let driver = opened.lock().unwrap().push_mut(RecordingDriver::new(gpus::all().remove(0))).clone();
        Device::new(plan.driver(Arc::new(driver)))
    });
    let mut has_struck = true;
    let outcome = app.headless(start).and_then(|mut run| {
        run.context().device.set_timing(true);
        (0..3).try_for_each(|_| run.update(0.02).and_then(|()| run.draw()))?;
        run.context().window.request_size(40, 40);
        run.update(0.02).and_then(|()| run.picture())?;
        has_struck = faults.have_struck();
        run.finish()
    });
    for driver in drivers.lock().unwrap().iter() {
        let mut left = driver.device().object_counts();
        left.created = 0;
        assert_eq!(left, ObjectCounts::default());
    }
    (outcome, has_struck)
}

#[test]
fn a_game_outlives_a_fault_at_any_call_or_ends_with_its_cause_and_leaks_nothing() {
    let folder = Folder::new();
    busy::write_assets(folder.path());
    for fault in [Fault::OutOfDeviceMemory, Fault::OutOfHostMemory, Fault::DeviceLost, Fault::Timeout] {
        let mut ended = 0;
        let tried = sweep(if fault == Fault::Timeout { 3 } else { 37 }, |call| {
            let (outcome, has_struck) = play_recorded(&folder, &Faults::new().at(call, fault), Busy::start);
            if let Err(error) = outcome {
                let cause = fault.error().unwrap_or_else(|| panic!("{fault:?} at {call}: {error}"));
                assert!(error.to_string().ends_with(&cause.to_string()), "{fault:?} at {call}: {error}");
                // Until `start` has returned there is no game to go on with.
                assert!(fault != Fault::DeviceLost || call < 10, "the loss at {call} ended the game");
                ended += 1;
            }
            has_struck
        });
        println!("{fault:?} with no display: {tried} calls tried, of which {ended} ended the run");
        assert!(tried > 0);
    }
}

#[test]
fn a_gpu_that_keeps_being_lost_ends_the_run() {
    let (folder, faults) = (Folder::new(), Faults::new());
    busy::write_assets(folder.path());
    (1..100).for_each(|index| _ = faults.at(index * 40, Fault::DeviceLost));
    let error = play_recorded(&folder, &faults, Busy::start).0.unwrap_err();
    assert!(error.to_string().ends_with("since it has been lost three times within two minutes"), "{error}");
}

#[test]
fn a_game_that_keeps_a_lost_texture_is_told_where_to_make_it_again() {
    let start = |context: &mut Context| {
        let own = context.device.create_texture(&TextureDescription::new("own", Format::Rgba8Unorm, 4, 4))?;
        Ok(move |context: &mut Context, _| Ok(context.device.clear_texture(own, [0.0; 4])?))
    };
    let error = play_recorded(&Folder::new(), &Faults::new().at(3, Fault::DeviceLost), start).0.unwrap_err();
    assert!(error.to_string().contains("has not made its own resources again in `Game::restore`"), "{error}");
}

#[test]
fn the_picture_is_the_same_after_a_loss_with_the_values_that_were_set_and_the_last_good_shader() {
    with_driver(DriverKind::Lavapipe, || {
        let (folder, faults) = (Folder::new(), Faults::new());
        busy::write_assets(folder.path());
        let mut run = busy_app(&folder).faults(faults.clone()).headless(Busy::start).unwrap();
        run.update(0.0).unwrap();
        let red = run.picture().unwrap();
        run.context().pipelines.program(busy::SURFACE).set("tint", [0.0, 0.0, 1.0]).unwrap();
        folder.write(busy::SURFACE, "broken");
        eventually(|| {
            run.update(0.0).unwrap();
            (run.context().pipelines.errors().len() == 1).then_some(()).ok_or("the save is not seen".into())
        });
        let (blue, device) = (run.picture().unwrap(), run.context().device.id());
        assert!(red != blue);

        faults.at(0, Fault::DeviceLost);
        assert!(run.picture().unwrap() == blue && run.context().device.id() != device);
        assert_eq!(run.context().pipelines.errors().len(), 1);

        folder.write(busy::SURFACE, busy::surface("vec3(0.8, 0.1, 0.1)"));
        eventually(|| {
            (run.update(0.0).is_ok() && run.picture().unwrap() == red).then_some(()).ok_or("no reload".into())
        });
    });
}

#[test]
fn a_window_outlives_a_fault_at_any_call_or_ends_once_with_its_cause() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    folder.write("toy.frag", toy(RED));
    for (index, fault) in Fault::ALL.into_iter().enumerate() {
        let mut ended = 0;
        let tried = sweep(if index < 3 { 29 } else { 7 }, |call| {
            let mut command = example("troubled_game");
            let run =
                screen.start(command.args([index.to_string(), call.to_string()]).current_dir(folder.path())).end();
            let errors = Vec::from_iter(run.errors.lines().filter(|line| line.starts_with("error")));
            if run.status != Some(0) {
                let cause = fault.error().unwrap_or_else(|| panic!("{fault:?} at {call}: {}", run.errors)).to_string();
                let is_told = matches!(errors[..], [only] if only.contains(&cause));
                assert!(run.status == Some(1) && is_told, "{fault:?} at {call}: {:?}, {}", run.status, run.errors);
                // Only a window that never opened is given up for these.
                assert!(index < 2 || call < 4, "{fault:?} at {call} ended the game: {}", run.errors);
                ended += 1;
            }
            !run.output.contains("struck: false")
        });
        println!("{fault:?} in a window: {tried} calls tried, of which {ended} ended the run");
        assert!(tried > 0);
    }
}

#[test]
fn a_window_shows_its_game_and_its_interface_again_after_a_loss() {
    fn check(screen: Option<impl Screen>) {
        let (Some(screen), folder) = (screen, Folder::new()) else { return };
        folder.write("toy.frag", toy(RED));
        let mut program = screen.start(example("troubled_game").args(["2", "150", "stay"]).current_dir(folder.path()));
        program.wait_for_message(RESTORED);
        screen
            .expect(&mut program, "the toy and the label", |shot| count(shot, RED) > 5000 && count(shot, GREEN) > 100);
        assert_eq!(program.errors().trim(), format!("warning: {RESTORED}"));
    }
    check(Xvfb::open());
    check(Weston::open(1));
}

#[track_caller]
fn assert_display_was_lost(Ended { status, errors, .. }: Ended) {
    let is_told = errors.contains("display") || errors.contains("X connection");
    assert!(status == Some(1) && is_told && !errors.contains("panicked"), "{status:?}: {errors}");
}

#[test]
fn a_display_that_goes_away_ends_the_run_with_a_message() {
    fn check<S: Screen>(screen: Option<S>, kill: fn(&S)) {
        let (Some(screen), folder) = (screen, Folder::new()) else { return };
        folder.write("toy.frag", toy(RED));
        let mut program = screen.start(&mut vulkiln(folder.path(), "run toy.frag --size 200x150"));
        screen.expect(&mut program, "the toy", |shot| count(shot, RED) > 5000);
        kill(&screen);
        assert_display_was_lost(program.end());
    }
    check(Xvfb::open(), |screen| screen.server.signal("TERM"));
    check(Weston::open(1), |screen| screen.server.signal("KILL"));
}

#[test]
fn a_display_that_goes_away_in_the_middle_of_a_frame_gives_no_panic() {
    let Some(screen) = Xvfb::open() else { return };
    let mut program = screen.start(&mut example("steered_window"));
    program.send_line("stall");
    program.wait_for_message("stalled");
    screen.server.signal("KILL");
    program.send_line("go on");
    assert_display_was_lost(program.end());
}
