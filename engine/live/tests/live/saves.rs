//! The ways in which editors save.

use std::fs::{self, File};
use std::io::Write;
use std::time::{Duration, Instant};

use vulkiln_live::{Event, HotReload, Program};
use vulkiln_shader::{Compiler, NoIncludes, Options, Source};

use crate::{Bench, shader};

/// Saves several times, since a watch on the file itself would survive only the first.
fn follows(save: impl Fn(&mut Bench, String)) {
    let mut bench = Bench::new();
    let pipeline = bench.start(&shader("", 1));
    for value in 2..5 {
        save(&mut bench, shader("", value));
        bench.expect_value(&pipeline, value);
    }
    bench.run_until(|bench| bench.reloads() == 3);
    assert_eq!(bench.built(), 4);
}

#[test]
fn in_place() {
    follows(|bench, text| bench.write("main.comp", text));
}

#[test]
fn by_truncating_first() {
    follows(|bench, text| {
        let mut file = File::create(bench.path("main.comp")).unwrap();
        std::thread::sleep(Duration::from_millis(30));
        bench.frame();
        file.write_all(text.as_bytes()).unwrap();
    });
}

#[test]
fn by_renaming_a_temporary_file_over_it() {
    follows(|bench, text| {
        bench.write(".main.comp.tmp", text);
        fs::rename(bench.path(".main.comp.tmp"), bench.path("main.comp")).unwrap();
    });
}

#[test]
fn by_moving_it_to_a_backup() {
    follows(|bench, text| {
        fs::rename(bench.path("main.comp"), bench.path("main.comp~")).unwrap();
        bench.frame();
        bench.write("main.comp", text);
        fs::remove_file(bench.path("main.comp~")).unwrap();
    });
}

#[test]
fn beside_probe_swap_and_backup_files_that_build_nothing() {
    follows(|bench, text| {
        for litter in ["4913", ".main.comp.swp", "main.comp~", "#main.comp#", "main.comp.bak"] {
            bench.write(litter, shader("", 99));
        }
        fs::remove_file(bench.path("4913")).unwrap();
        bench.write("main.comp", text);
    });
}

#[test]
fn by_replacing_the_whole_folder() {
    follows(|bench, text| {
        fs::remove_dir_all(bench.folder.path()).unwrap();
        bench.frame();
        bench.write("main.comp", text);
    });
}

#[test]
fn an_empty_or_missing_file_is_given_time_and_then_reported() {
    for (remove, message) in [(false, "main.comp"), (true, "cannot read")] {
        let mut bench = Bench::new();
        let pipeline = bench.start(&shader("", 1));
        let emptied = Instant::now();
        if remove {
            fs::remove_file(bench.path("main.comp")).unwrap()
        } else {
            bench.write("main.comp", "")
        }
        bench.expect_error(message);
        assert!(emptied.elapsed() >= Duration::from_millis(500));
        assert_eq!(bench.value(&pipeline), Some(1));
        bench.write("main.comp", shader("", 2));
        bench.expect_value(&pipeline, 2);
    }
}

#[test]
fn of_many_quick_saves_the_last_wins_and_none_comes_back() {
    let mut bench = Bench::new();
    let pipeline = bench.start(&shader("", 1));
    let mut shown = 1;
    for value in 2..=100 {
        // The earlier of each pair takes longer to compile.
        let ballast: String =
            (0..value % 2 * 200).map(|index| format!("const int unused{index} = {index};\n")).collect();
        bench.write("next", shader(&ballast, value));
        fs::rename(bench.path("next"), bench.path("main.comp")).unwrap();
        bench.frame();
        let now = bench.value(&pipeline).unwrap();
        assert!(now >= shown, "{now} came after {shown}");
        shown = now;
    }
    bench.expect_value(&pipeline, 100);
    bench.pipelines.wait().unwrap();
    assert_eq!(bench.value(&pipeline), Some(100));
}

#[test]
fn a_save_that_changes_no_code_is_confirmed_and_builds_nothing() {
    let mut bench = Bench::new();
    let _pipeline = bench.start(&shader("", 1));
    bench.write("main.comp", shader("// A remark.", 1));
    bench.run_until(|bench| bench.reloads() == 1);
    assert!(matches!(&bench.events[..], [Event::Reloaded { file, .. }] if *file == bench.path("main.comp")));
    assert_eq!(bench.built(), 1);
}

#[test]
fn a_build_needs_no_frame_and_is_swapped_in_only_between_frames() {
    let mut bench = Bench::new();
    let pipeline = bench.start(&shader("", 1));
    let (sender, built) = std::sync::mpsc::channel();
    bench.pipelines.on_built(move || sender.send(()).unwrap_or_default());
    bench.write("main.comp", shader("", 2));
    while bench.built() < 2 {
        built.recv_timeout(Duration::from_secs(60)).unwrap();
    }
    assert_eq!(bench.value(&pipeline), Some(1));
    bench.expect_value(&pipeline, 2);
}

#[test]
fn with_hot_reload_off_files_are_read_once() {
    let mut bench = Bench::with(HotReload::Off);
    let pipeline = bench.start(&shader("", 1));
    // A second engine shows when the save has been noticed by one that watches.
    let mut witness = Bench::new();
    let watched = witness.request(Program::compute(bench.path("main.comp")));
    witness.expect_value(&watched, 1);
    bench.write("main.comp", shader("", 2));
    witness.expect_value(&watched, 2);
    bench.pipelines.wait().unwrap();
    assert_eq!(bench.value(&pipeline), Some(1));
}

#[test]
fn as_spirv_from_another_compiler_and_half_a_file_loses_nothing() {
    let module = |value| -> Vec<u8> {
        let compiled =
            Compiler::new().compile(Source::new("a.comp", &shader("", value)), &Options::new(), &mut NoIncludes);
        compiled.unwrap().spirv().iter().flat_map(|word| word.to_le_bytes()).collect()
    };
    let mut bench = Bench::new();
    bench.write("main.SPV", module(1));
    let pipeline = bench.request(vulkiln_live::Program::compute(bench.path("main.SPV")));
    bench.expect_value(&pipeline, 1);
    bench.write("main.SPV", &module(2)[..36]);
    bench.expect_error("main.SPV");
    assert_eq!(bench.value(&pipeline), Some(1));
    bench.write("main.SPV", module(2));
    bench.expect_value(&pipeline, 2);
}
