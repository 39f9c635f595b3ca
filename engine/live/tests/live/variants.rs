//! Many pipelines from one file.

use vulkiln_device::ComputeState;
use vulkiln_live::{LivePipeline, Program};

use crate::{Bench, shader};

fn variants(bench: &mut Bench, count: u32) -> Vec<LivePipeline> {
    let program = Program::compute(bench.path("main.comp"));
    (0..count).map(|index| bench.request(program.clone().define("INDEX", index.to_string()))).collect()
}

#[test]
fn a_wait_leaves_none_unbuilt() {
    let mut bench = Bench::new();
    bench.write("main.comp", shader("", "INDEX + 1"));
    let all = variants(&mut bench, 20);
    assert!(!bench.pipelines.is_idle());
    bench.pipelines.wait().unwrap();
    assert!(all.iter().map(|pipeline| bench.value(pipeline)).eq((1..=20).map(Some)));
}

#[test]
fn those_on_screen_change_in_one_frame_and_never_vanish() {
    let mut bench = Bench::new();
    bench.write("main.comp", shader("", "INDEX + 1"));
    let all = variants(&mut bench, 20);
    bench.pipelines.wait().unwrap();
    for base in 2..10 {
        bench.write("main.comp", shader("", format!("INDEX + {base}")));
        bench.run_until(|bench| {
            let bases: Vec<_> =
                all.iter().zip(0..).map(|(pipeline, index)| bench.value(pipeline).unwrap() - index).collect();
            assert!(bases.iter().all(|other| *other == bases[0]), "a frame mixed old and new: {bases:?}");
            bases[0] == base
        });
    }
    bench.frame();
    assert_eq!(bench.reloads(), 8, "each save is confirmed once");
}

#[test]
fn an_error_that_they_share_is_listed_once() {
    let mut bench = Bench::new();
    bench.write("main.comp", shader("}", "INDEX + 1"));
    let _all = variants(&mut bench, 5);
    assert!(bench.pipelines.wait().is_err());
    assert_eq!(bench.errors().len(), 1);
}

#[test]
fn specializations_reload_and_equal_requests_share_a_pipeline() {
    let specialized = |y| {
        shader("", 1).replace("local_size_x = 1", &format!("local_size_x_id = 0, local_size_y = {y}"))
            + "layout(constant_id = 1) const uint OTHER = 1;\n"
    };
    let mut bench = Bench::new();
    bench.write("main.comp", specialized(1));
    let program = Program::compute(bench.path("main.comp"));
    let all = [4u32, 8, 4]
        .map(|value| bench.pipelines.compute(program.clone(), ComputeState::new().constant("OTHER", value)));
    bench.pipelines.wait().unwrap();
    assert_eq!(bench.built(), 2);
    bench.write("main.comp", specialized(2));
    bench.run_until(|bench| {
        all.iter().all(|pipeline| bench.pipelines.get(pipeline).unwrap().workgroup_size().unwrap()[1] == 2)
    });
    assert_eq!(bench.built(), 4);
}

#[test]
fn a_dropped_pipeline_takes_its_error_with_it_and_its_file_is_read_anew() {
    let mut bench = Bench::new();
    bench.write("main.comp", shader("}", 1));
    let pipeline = bench.request(Program::compute(bench.path("main.comp")));
    bench.expect_error("main.comp");
    drop(pipeline);
    bench.frame();
    assert!(bench.errors().is_empty());
    let pipeline = bench.start(&shader("", 2));
    assert_eq!(bench.value(&pipeline), Some(2));
}

#[test]
fn reloads_leave_no_pipelines_behind() {
    let mut bench = Bench::new();
    let pipeline = bench.start(&shader("", 1));
    let mut reload = |values: std::ops::Range<u32>| {
        for value in values {
            bench.write("main.comp", shader("", value));
            bench.expect_value(&pipeline, value);
        }
        (0..8).for_each(|_| bench.frame());
        bench.device.object_counts().pipelines
    };
    assert_eq!([reload(2..4), reload(4..60)], [1, 1]);
}

#[test]
fn an_error_is_told_once_for_each_save_however_its_variants_straggle() {
    let mut bench = Bench::new();
    bench.write("main.comp", shader("}", 1));
    let mut all = Vec::new();
    for count in 1..4 {
        all.extend(variants(&mut bench, count));
        assert!(bench.pipelines.wait().is_err());
        bench.frame();
    }
    assert_eq!(bench.failures(), 1);
    bench.write("main.comp", shader("}", 2));
    bench.run_until(|bench| bench.failures() > 1 && bench.pipelines.is_idle());
    assert_eq!(bench.failures(), 2);
}
