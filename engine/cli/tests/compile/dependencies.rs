//! Dependency rules, on their own and in a build that knows only glslc.

use std::fs::File;
use std::process::Command;
use std::time::{Duration, SystemTime};

use crate::{Project, VULKILN};

const ODD_HEADER: &str = "odd $name #1.h";

fn project() -> Project {
    Project::new(&[
        ("sky.frag", "#version 450\n#include <color.h>\nvoid main() {}"),
        (
            "sky.vert",
            &format!("#version 450\n#include \"{ODD_HEADER}\"\n#if 0\n#include \"gone.h\"\n#endif\nvoid main() {{}}"),
        ),
        ("blur.comp", "#version 450\n#include <common.h>\nvoid main() {}"),
        ("lib/color.h", "#include \"common.h\"\n#include \"common.h\""),
        ("lib/common.h", "#pragma once"),
        (ODD_HEADER, ""),
    ])
}

#[test]
fn rules_list_each_file_read_once() {
    let project = project();
    let fragment = "sky.frag lib/color.h lib/common.h\n";
    let vertex = "sky.vert.spv: sky.vert odd\\ $$name\\ \\#1.h\n";
    assert_eq!(project.compile("-Ilib -M sky.frag sky.vert").text(), format!("sky.frag.spv: {fragment}{vertex}"));
    assert_eq!(project.compile("-Ilib -MM -MT $(OUT) sky.frag").text(), format!("$(OUT): {fragment}"));
    project.compile("-Ilib -MD -MF rule sky.frag -o out#1").bytes();
    assert_eq!(project.read("rule"), format!("out\\#1: {fragment}").as_bytes());
}

#[cfg(unix)]
#[test]
fn make_with_vulkiln_linked_as_glslc_rebuilds_only_what_an_edit_touches() {
    let project = project();
    project.write(
        "Makefile",
        "all: sky.frag.spv sky.vert.spv blur.comp.spv\n\
         %.spv: %\n\t./glslc -O -Werror --target-env=vulkan1.2 -I lib -MD -MF $@.d -c $< -o $@\n\
         -include $(wildcard *.d)\n",
    );
    std::os::unix::fs::symlink(VULKILN, project.path("glslc")).unwrap();
    let make = || project.run(Command::new("make").env_remove("MAKEFLAGS"), "").bytes();
    let outputs = ["blur.comp.spv", "sky.frag.spv", "sky.vert.spv"];
    let sources = ["sky.frag", "sky.vert", "blur.comp", "lib/color.h", "lib/common.h", ODD_HEADER];
    // Times are set, not waited for: sources are old, outputs newer, and an edit is newer still.
    let now = SystemTime::now();
    let age = |name: &str, minutes: u64| {
        File::open(project.path(name)).unwrap().set_modified(now - Duration::from_secs(60 * minutes)).unwrap();
    };
    make();
    project.spirv_tool("spirv-val", outputs[0]).bytes();
    for (edited, expected) in [
        (None, [false, false, false]),
        (Some("lib/color.h"), [false, true, false]),
        (Some("lib/common.h"), [true, true, false]),
        (Some(ODD_HEADER), [false, false, true]),
    ] {
        sources.iter().for_each(|name| age(name, if Some(*name) == edited { 10 } else { 30 }));
        outputs.iter().for_each(|name| age(name, 20));
        make();
        let modified = |name| project.path(name).metadata().unwrap().modified().unwrap();
        assert_eq!(outputs.map(|name| modified(name) > now - Duration::from_secs(60)), expected, "after {edited:?}");
    }
}
