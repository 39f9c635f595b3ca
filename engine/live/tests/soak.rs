//! A thousand reloads, good and broken, leave the heap and the driver's objects as they were.
//!
//! It is a program of its own, since it counts every allocation of the process.

#[path = "live/hosting.rs"]
mod hosting;

use std::alloc::System;
use std::sync::mpsc;
use std::time::Duration;

use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};
use vulkiln_device::testing::RecordingDriver;
use vulkiln_live::{Event, HotReload, Pipelines};

use hosting::{color_pass, shadow_pass, surface};

#[global_allocator]
static HEAP: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

/// New numbers, code, names, pragmas and hooks, and three kinds of fault. Says whether the text is good.
fn edit(number: u32) -> (String, bool) {
    let (uniform, color) = (format!("uniform float u{number} = {number}.0;"), format!("c[{number} % 4] * u{number}"));
    match number % 8 {
        0 | 1 => (surface("", format!("{number}.5")), true),
        2 => (surface(&uniform, color), true),
        3 => (surface(&format!("{uniform} oops{number}"), color), false),
        4 => (surface(&format!("#pragma surface blend no_shadow\n{uniform}"), color), true),
        5 => (surface(&format!("#pragma surface mode{number}"), "0.5"), false),
        6 => (surface(&format!("{uniform} void vertex(inout vec4 p) {{ p *= u{number}; }}"), color), true),
        _ => (surface(&format!("#include \"missing{number}.glsl\""), "0.5"), false),
    }
}

#[test]
fn a_thousand_reloads_leave_memory_and_objects_flat() {
    let driver = RecordingDriver::new(RecordingDriver::least_capabilities());
    let (mut device, folder) = (driver.device(), tempfile::tempdir().unwrap());
    let (file, draft) = (folder.path().join("main.surface"), folder.path().join("draft"));
    std::fs::write(&file, surface("", "0.25")).unwrap();
    let mut pipelines = Pipelines::new(&device, HotReload::On);
    let (wake, woken) = mpsc::sync_channel(1);
    pipelines.on_built(move || _ = wake.try_send(()));
    let program = pipelines.program(&file);
    let passes = [color_pass(&mut pipelines, &program, 0), shadow_pass(&mut pipelines, &program)];
    pipelines.wait().unwrap();
    // The device lets go of the first uploads' memory only after many frames.
    pipelines.prepare(&mut device).unwrap();
    (0..1000).for_each(|_| device.submit().unwrap());

    let mut reload = |numbers: std::ops::Range<u32>| {
        for (text, good) in numbers.map(edit) {
            std::fs::write(&draft, &text).unwrap();
            std::fs::rename(&draft, &file).unwrap();
            let mut told = false;
            while !told {
                woken.recv_timeout(Duration::from_secs(60)).unwrap_or_else(|_| panic!("nothing came of {text}"));
                pipelines.wait().unwrap();
                pipelines.prepare(&mut device).unwrap();
                assert!(passes.iter().all(|pass| pipelines.is_built(pass)));
                device.submit().unwrap();
                driver.take_submissions();
                pipelines.update();
                let expected =
                    |event| matches!((event, good), (Event::Reloaded { .. }, true) | (Event::Failed(_), false));
                told = pipelines.take_events().any(expected);
            }
        }
        let (heap, mut objects) = (HEAP.stats(), device.object_counts());
        objects.created = 0;
        (heap.bytes_allocated.cast_signed() - heap.bytes_deallocated.cast_signed(), objects)
    };
    let ((heap_before, before), (heap_after, after)) = (reload(0..200), reload(200..1200));
    println!("the heap went from {heap_before} to {heap_after} bytes, and the objects stay at {after:?}");
    assert_eq!(before, after);
    // Each worker's compiler keeps its buffers, and one may first be used late.
    let workers = std::thread::available_parallelism().unwrap().get().cast_signed();
    assert!(heap_after - heap_before < (16 << 10) + (workers - 2).max(0) * (64 << 10));
}
