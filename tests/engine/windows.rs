//! Real windows on X11 and Wayland, with synchronization validation on.

use std::time::{Duration, Instant};

use crate::support::eventually;
use crate::support::files::{BAND, BAND_WIDTH, Folder, toy};
use crate::support::process::{Running, example, vulkiln};
use crate::support::screen::{BLUE, CONFIRMATION, Color, ERROR_PANEL, GREEN, RED, Screen, count, extent, near};
use crate::support::weston::Weston;
use crate::support::xvfb::Xvfb;

#[track_caller]
fn expect_toy(screen: &impl Screen, program: &mut Running, color: Color, size: [u32; 2]) {
    screen.expect(program, &format!("a toy of {color:?} at {size:?}, with no error"), |shot| {
        extent(shot, BAND) == size
            && extent(shot, color) == size.map(|side| side - BAND_WIDTH)
            && count(shot, ERROR_PANEL) < 100
    });
}

/// Takes a window of 440 by 320 that shows `toy.frag` in red through resizes, a reload, a break and a mend.
/// It never grows past its first size, for which alone Weston has found room.
fn live_through_edits(
    screen: &impl Screen,
    folder: &Folder,
    program: &mut Running,
    resize: impl Fn(&mut Running, [u32; 2]),
) {
    expect_toy(screen, program, RED, [440, 320]);
    for size in [[200, 150], [437, 301]] {
        resize(program, size);
        expect_toy(screen, program, RED, size);
    }

    folder.write("toy.frag", toy(GREEN));
    expect_toy(screen, program, GREEN, [437, 301]);
    program.wait_for_message("reloaded toy.frag in ");

    folder.write("toy.frag", toy(BLUE).replace("bool band", "bool bnad"));
    let shot = screen.expect(program, "the error panel", |shot| count(shot, ERROR_PANEL) > 5000);
    assert!(count(&shot, GREEN) > 437 * 301 / 3 && count(&shot, BLUE) == 0, "the last good picture is gone");
    program.wait_for_message("toy.frag:3:");

    // The last good shader is really running, and not merely left on the screen.
    resize(program, [400, 320]);
    screen.expect(program, "the old toy at a new size", |shot| {
        extent(shot, BAND) == [400, 320] && count(shot, GREEN) > 30_000
    });

    folder.write("toy.frag", toy(BLUE));
    expect_toy(screen, program, BLUE, [400, 320]);
}

#[test]
fn x11_opens_resizes_reloads_breaks_mends_and_closes() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    folder.write("toy.frag", toy(RED));
    let mut program = screen.start(&mut vulkiln(folder.path(), "run toy.frag --size 440x320"));
    // One edits in another window.
    screen.set_focus(false);
    live_through_edits(&screen, &folder, &mut program, |_, size| screen.resize(size));
    screen.close();
    program.succeed();
}

#[test]
fn wayland_opens_resizes_reloads_breaks_mends_and_closes() {
    let (Some(screen), folder) = (Weston::open(1), Folder::new()) else { return };
    let mut program = screen.start(example("steered_viewer").arg(folder.write("toy.frag", toy(RED))));
    live_through_edits(&screen, &folder, &mut program, |program, [width, height]| {
        program.send_line(&format!("size {width} {height}"));
    });
    program.send_line("close");
    program.succeed();
}

#[test]
fn wayland_draws_every_pixel_of_a_scaled_screen_at_the_size_asked_for() {
    let (Some(screen), folder) = (Weston::open(2), Folder::new()) else { return };
    let mut program = screen.start(example("steered_viewer").arg(folder.write("toy.frag", toy(RED))));
    expect_toy(&screen, &mut program, RED, [440, 320]);
}

#[test]
fn x11_keeps_its_size_and_scales_the_interface_by_a_fraction() {
    for (scale, margin) in [("1", 8), ("1.5", 12)] {
        let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
        folder.write("toy.frag", toy(RED));
        let mut program =
            screen.start(vulkiln(folder.path(), "run toy.frag --size 600x400").env("WINIT_X11_SCALE_FACTOR", scale));
        expect_toy(&screen, &mut program, RED, [600, 400]);
        folder.write("toy.frag", "broken");
        let shot = screen.expect(&mut program, "the error panel", |shot| count(shot, ERROR_PANEL) > 5000);
        assert_eq!((600 - extent(&shot, ERROR_PANEL)[0]) / 2, margin);
    }
}

#[test]
fn a_blocked_present_stops_neither_the_game_nor_its_closing_and_nothing_spins() {
    let (Some(screen), folder) = (Weston::open(1), Folder::new()) else { return };
    let mut program = screen.start(example("steered_viewer").arg(folder.write("toy.frag", toy(RED))));
    expect_toy(&screen, &mut program, RED, [440, 320]);
    let counts = |program: &mut Running| {
        program.send_line("count");
        let answer = program.read_line();
        <[u64; 2]>::try_from(answer.split(' ').map(|word| word.parse().unwrap()).collect::<Vec<_>>()).unwrap()
    };
    let wait_until_blocked = |program: &mut Running| {
        let mut before = counts(program);
        eventually(|| {
            let now = counts(program);
            if now[1] != before[1] {
                before = now;
            }
            (now[0] >= before[0] + 30).then_some(()).ok_or("frames are still being drawn".to_owned())
        });
    };

    // A compositor that is stopped gives no image back, as for a hidden window, but can be woken again.
    screen.server.signal("STOP");
    wait_until_blocked(&mut program);
    let (began, ticks) = (Instant::now(), program.main_thread_ticks());
    wait_until_blocked(&mut program);
    let busy = Duration::from_millis(10 * (program.main_thread_ticks() - ticks));
    assert!(busy < began.elapsed() / 4, "it was busy for {busy:?} of {:?}", began.elapsed());

    folder.write("toy.frag", toy(GREEN));
    program.wait_for_message("reloaded toy.frag");
    screen.server.signal("CONT");
    expect_toy(&screen, &mut program, GREEN, [440, 320]);

    program.send_line("hide");
    wait_until_blocked(&mut program);
    program.send_line("close");
    program.succeed();
}

#[test]
fn a_reload_is_confirmed_on_screen_for_a_while() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    folder.write("toy.frag", toy(RED));
    let mut program = screen.start(&mut vulkiln(folder.path(), "run toy.frag --size 320x240"));
    expect_toy(&screen, &mut program, RED, [320, 240]);
    // Saved again and again, since on a busy machine one confirmation could come and go unseen.
    let mut saves = 0;
    eventually(|| {
        saves += 1;
        folder.write("toy.frag", format!("{}// {saves}", toy(RED)));
        std::thread::sleep(Duration::from_millis(200));
        (count(&screen.shot(), CONFIRMATION) > 500).then_some(()).ok_or("no confirmation".to_owned())
    });
    screen.expect(&mut program, "the end of the confirmation", |shot| count(shot, CONFIRMATION) == 0);
}

#[test]
fn the_clock_runs_on_through_good_and_broken_saves() {
    // Red is the time in quarters of a second, and blue tells the versions apart.
    let timer =
        |blue: u8| format!("void mainImage(out vec4 c, vec2 p) {{ c = vec4(iTime * 4.0, 0, {blue}, 255) / 255.0; }}");
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    folder.write("toy.frag", timer(100));
    let mut program = screen.start(&mut vulkiln(folder.path(), "run toy.frag --size 64x64 --no-ui"));
    let time_of = |program: &mut Running, blue: u8, least: u8| {
        let shows = |shot: &image::RgbImage| shot[(5, 5)][2] == blue && shot[(5, 5)][0] >= least;
        screen.expect(program, &format!("version {blue} at time {least}"), shows)[(5, 5)][0]
    };
    let before = time_of(&mut program, 100, 4);
    folder.write("toy.frag", "broken");
    program.wait_for_message("error");
    let during = time_of(&mut program, 100, before.saturating_add(2));
    folder.write("toy.frag", timer(200));
    assert!(time_of(&mut program, 200, 0) >= during);
}

#[test]
fn a_toy_gets_the_mouse_as_shadertoy_gives_it() {
    let (Some(screen), folder) = (Xvfb::open(), Folder::new()) else { return };
    let code = "void mainImage(out vec4 c, vec2 p) {
        c = vec4(p.x < 100.0 ? vec3(iMouse.xy, 255) : vec3(abs(iMouse.zw), iMouse.z > 0.0 ? 200 : 100), 255) / 255.0;
    }";
    folder.write("toy.frag", code);
    let mut program = screen.start(&mut vulkiln(folder.path(), "run toy.frag --size 200x200 --no-ui"));
    let mut after = |actions: &str, now: Color, press: Color| {
        screen.act(actions);
        screen.expect(&mut program, &format!("{now:?} and {press:?}"), |shot| {
            near(&shot[(50, 50)].0, now) && near(&shot[(150, 50)].0, press)
        });
    };
    after("mousemove 10 10", [0, 0, 255], [0, 0, 100]);
    after("mousemove 30 40 mousedown 1", [30, 160, 255], [30, 160, 200]);
    after("mousemove 90 150", [90, 50, 255], [30, 160, 200]);
    after("mouseup 1 mousemove 5 5", [90, 50, 255], [30, 160, 100]);
}

#[test]
fn frames_ends_the_run_on_both_displays_and_stats_describe_it() {
    let folder = Folder::new();
    folder.write("toy.frag", toy(RED));
    let command =
        || vulkiln(folder.path(), "run toy.frag --size 64x48 --no-vsync --no-ui --frames 40 --stats stats.json");
    let check = |program: Running| {
        program.succeed();
        let path = folder.path().join("stats.json");
        let stats: serde_json::Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
        std::fs::remove_file(path).unwrap();
        assert_eq!(
            [&stats["frames_measured"], &stats["draws"], &stats["pipelines_built_during_play"]],
            [30, 1, 0],
            "{stats}"
        );
        assert!(
            stats["frame_ms"].as_f64() >= stats["cpu_ms"].as_f64() && stats["cpu_ms"].as_f64() > Some(0.0),
            "{stats}"
        );
        assert_eq!(stats["gpu_ms"].as_object().unwrap().len(), 1, "{stats}");
    };
    Xvfb::open().inspect(|x11| check(x11.start(&mut command())));
    Weston::open(1).inspect(|wayland| check(wayland.start(&mut command())));
}
