//! Runs each compute shader in `tests/glsl` and compares what it shows with the values in its comments.
//! `tests/glsl/case.glsl` describes the format.

#![expect(clippy::undocumented_unsafe_blocks, reason = "the validation layer checks each of these calls")]

mod cpu;
mod inputs;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use ash::vk;
use vulkiln_shader::{Compiler, FileIncluder, NoIncludes, Optimization, Options, Shader, Source};
use vulkiln_testing::{DriverKind, with_driver};

use crate::plain::Vulkan;

struct Case {
    path: PathBuf,
    text: String,
}

fn cases() -> Vec<Case> {
    let entries = std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/glsl")).unwrap();
    let mut paths: Vec<_> = entries
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.extension().is_some_and(|end| end == "comp"))
        .collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
        .into_iter()
        .map(|path| Case {
            text: std::fs::read(&path).map(|bytes| String::from_utf8_lossy(&bytes).into()).unwrap(),
            path,
        })
        .collect()
}

/// What a line showed: a value's text, and the value if it is a float.
type Shown = (String, Option<f32>);

impl Case {
    fn directives<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        self.text.lines().filter_map(move |line| line.strip_prefix("// ")?.strip_prefix(name))
    }

    fn has(&self, directive: &str) -> bool {
        self.directives(directive).next().is_some()
    }

    fn options(&self, folded: bool, level: Optimization) -> Options {
        let options = Options::new().optimization(level).zero_initialize(self.has("zero-initialized"));
        options.define("FOLDED", u8::from(folded).to_string())
    }

    fn compile(&self, folded: bool, level: Optimization) -> Result<Shader, String> {
        let options = self.options(folded, level);
        let bytes = std::fs::read(&self.path).unwrap();
        Compiler::new()
            .compile(Source::new(&self.path, &bytes), &options, &mut FileIncluder::new())
            .map_err(|errors| errors.to_string())
    }

    /// Runs `spirv`, which has the interface of `shader`, and lists each line that shows something wrong.
    fn run(&self, vulkan: &Vulkan, shader: &Shader, spirv: &[u32]) -> Vec<String> {
        let (mut entries, mut data) = (Vec::new(), Vec::new());
        for (id, value) in self.directives("constant ").map(|rest| rest.split_once(" is ").unwrap()) {
            entries.push(vk::SpecializationMapEntry {
                constant_id: id.parse().unwrap(),
                offset: data.len() as u32,
                size: 4,
            });
            data.extend(
                value.parse::<i32>().map_or_else(|_| value.parse::<f32>().unwrap().to_ne_bytes(), i32::to_ne_bytes),
            );
        }
        let inputs = inputs::Inputs::new(vulkan);
        let specialization = vk::SpecializationInfo::default().map_entries(&entries).data(&data);
        vulkan.dispatch(spirv, &specialization, inputs.bind(vulkan, shader.reflection()), inputs.floats.address, 1);
        self.judge(&inputs.shown.read(), &inputs.scratch.read())
    }

    /// Takes the first and the third buffer after a run.
    fn judge(&self, shown: &[u32], scratch: &[f32]) -> Vec<String> {
        let (mut shown, mut faults) = (shown_lines(shown), Vec::new());
        for (line, number) in self.text.lines().zip(1..) {
            let mut found = shown.remove(&number).unwrap_or_default();
            let expected: Vec<_> = line.split_once("// =").map_or("", |split| split.1).split_whitespace().collect();
            if line.starts_with("// = ") {
                found = scratch[..expected.len()].iter().map(|&value| (value.to_string(), Some(value))).collect();
            }
            if found.len() != expected.len()
                || !found.iter().zip(&expected).all(|(found, expected)| agrees(found, expected))
            {
                let found: Vec<_> = found.iter().map(|value| value.0.as_str()).collect();
                faults.push(format!("line {number} showed `{}`: {}", found.join(" "), line.trim()));
            }
        }
        faults.extend(shown.keys().map(|number| format!("line {number}, which does not exist, showed something")));
        faults
    }
}

fn shown_lines(words: &[u32]) -> BTreeMap<u32, Vec<Shown>> {
    let mut lines = BTreeMap::<u32, Vec<Shown>>::new();
    for record in words[2..].chunks_exact(2).take(words[1] as usize) {
        let (line, bits) = (record[0] / 4, record[1]);
        lines.entry(line).or_default().push(match record[0] % 4 {
            0 => (f32::from_bits(bits).to_string(), Some(f32::from_bits(bits))),
            1 => (bits.cast_signed().to_string(), None),
            2 => (format!("{bits}u"), None),
            _ => ((bits != 0).to_string(), None),
        });
    }
    lines
}

/// Integers and bools must match in type and value. A float is written with a point, and may be off by as much as
/// Vulkan allows for its least exact functions.
fn agrees((text, float): &Shown, expected: &str) -> bool {
    match (float, expected.strip_prefix("0x").and_then(|hex| u32::from_str_radix(hex, 16).ok())) {
        (Some(found), _) => {
            expected.contains('.') && expected.parse::<f32>().is_ok_and(|expected| (found - expected).abs() < 0.002)
        }
        (None, Some(number)) => *text == format!("{number}u"),
        (None, None) => text == expected,
    }
}

fn check_all(mut check: impl FnMut(&Case) -> Result<Vec<String>, String>) {
    let mut faults = Vec::new();
    for case in cases() {
        let name = case.path.file_name().unwrap().display();
        // Places a validation message or a crash.
        println!("{name}");
        faults.extend(
            check(&case).unwrap_or_else(|error| vec![error]).into_iter().map(|fault| format!("{name}: {fault}")),
        );
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn each_case_holds_at_run_time_when_folded_and_when_optimised() {
    with_driver(DriverKind::NewLavapipe, || {
        let vulkan = Vulkan::open();
        check_all(|case| {
            let [none, speed, size] = crate::LEVELS;
            let mut faults = Vec::new();
            for (folded, level) in [(false, none), (true, none), (false, speed), (true, size)] {
                let shader = case.compile(folded, level)?;
                let way = format!("at {level:?}{}", if folded { ", folded" } else { "" });
                faults.extend(case.run(&vulkan, &shader, shader.spirv()).iter().map(|fault| format!("{way}, {fault}")));
            }
            Ok(faults)
        });
    });
}

#[test]
fn each_case_that_an_older_or_independent_driver_can_run_holds_there() {
    for driver in [DriverKind::Lavapipe, DriverKind::SwiftShader] {
        with_driver(driver, || {
            let offered = vulkiln_vulkan::open(&Default::default()).unwrap().capabilities().shader_capabilities.clone();
            let vulkan = Vulkan::open();
            check_all(|case| {
                let shader = case.compile(false, Optimization::None)?;
                let able = shader.reflection().capabilities.iter().all(|capability| offered.contains(capability));
                Ok(if able && !case.has(&format!("not on {driver:?}:")) {
                    case.run(&vulkan, &shader, shader.spirv())
                } else {
                    Vec::new()
                })
            });
        });
    }
}

#[test]
fn each_case_holds_when_it_is_decompiled_and_compiled_again() {
    with_driver(DriverKind::NewLavapipe, || {
        let vulkan = Vulkan::open();
        check_all(|case| {
            let (mut compiler, options, mut faults) = (Compiler::new(), Options::new(), Vec::new());
            for level in [Optimization::None, Optimization::Speed] {
                let shader = case.compile(false, level)?;
                let source = Source::new("own.spv", bytemuck::cast_slice::<u32, u8>(shader.spirv()));
                let text =
                    compiler.decompile(source, &options, &mut NoIncludes).map_err(|errors| errors.to_string())?.text;
                let again = compiler.compile(Source::new("again.comp", &text), &options, &mut NoIncludes);
                let found = case.run(&vulkan, &shader, again.map_err(|errors| errors.to_string())?.spirv());
                faults.extend(found.iter().map(|fault| format!("at {level:?}, {fault}")));
            }
            Ok(faults)
        });
    });
}

/// Guards the expected values themselves, and the import of another compiler's code.
#[test]
fn each_case_holds_when_glslc_compiles_it() {
    let Some(glslc) = vulkiln_testing::tool("glslc") else { return };
    with_driver(DriverKind::NewLavapipe, || {
        let vulkan = Vulkan::open();
        check_all(|case| {
            if case.has("not with glslc:") {
                return Ok(Vec::new());
            }
            let output = Command::new(&glslc)
                .args(["--target-env=vulkan1.3", "-DFOLDED=0", "-o", "-"])
                .arg(&case.path)
                .output()
                .unwrap();
            if !output.status.success() {
                return Err(String::from_utf8_lossy(&output.stderr).into());
            }
            let shader = case.compile(false, Optimization::None)?;
            let mut faults = case.run(&vulkan, &shader, &bytemuck::pod_collect_to_vec(&output.stdout));
            let (source, options) =
                (Source::new("glslc.spv", &output.stdout), Options::new().optimization(Optimization::Speed));
            let imported =
                Compiler::new().compile(source, &options, &mut NoIncludes).map_err(|errors| errors.to_string())?;
            faults
                .extend(case.run(&vulkan, &shader, imported.spirv()).iter().map(|fault| format!("imported, {fault}")));
            Ok(faults)
        });
    });
}
