//! All that the compiler writes can be read again, and written as GLSL. Damaged modules never make it panic,
//! and those that it accepts come out valid.
//! `VULKILN_MUTATIONS` sets how many are made of each case.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::Command;

use vulkiln_shader::reflect::{Block, DataType, ResourceKind};
use vulkiln_shader::registers::Subject;
use vulkiln_shader::{Compiler, DebugInfo, NoIncludes, Optimization, Options, Shader, Source, TargetEnv};

use crate::cases::Case;
use crate::{bytes, compile, validate};

const TARGET: TargetEnv = TargetEnv::Vulkan1_3;

fn offsets(data_type: &DataType) -> String {
    match data_type {
        DataType::Struct(Block { members, .. }) => {
            members.iter().map(|it| format!("{}: {}, ", it.offset, offsets(&it.data_type))).collect()
        }
        DataType::Array { element, length, stride } => format!("[{}; {length:?} by {stride}]", offsets(element)),
        DataType::Matrix { .. } => format!("{data_type:?}"),
        _ => String::new(),
    }
}

/// Where all that is used lies, without the names.
fn places(shader: &Shader) -> Vec<String> {
    let reflection = shader.reflection();
    let laid = |block: &Block| offsets(&DataType::Struct(block.clone()));
    let resources = reflection.resources.iter().filter(|it| it.used).map(|it| match &it.kind {
        ResourceKind::UniformBuffer(block) | ResourceKind::StorageBuffer(block, _) => {
            format!("{}.{}: {}", it.set, it.binding, laid(block))
        }
        _ => format!("{}.{} {:?}", it.set, it.binding, it.count),
    });
    let stage = reflection.inputs.iter().chain(&reflection.outputs).filter(|it| it.used);
    let stage = stage.map(|it| format!("{}.{} {}", it.location, it.component, it.data_type));
    let pushed = reflection.push_constants.iter().filter(|it| it.used).map(|it| laid(&it.block));
    let mut all: Vec<_> =
        resources.chain(stage).chain(pushed).chain([format!("{:?}", reflection.workgroup_size)]).collect();
    all.sort();
    all
}

fn round_trip(case: &Case, original: &Shader, optimization: Optimization) -> Result<String, String> {
    let (module, options) = (bytes(original), Options::new().optimization(optimization).verify(true));
    let source = Source::new("module.spv", &module);
    let again = Compiler::new().compile(source, &options, &mut NoIncludes).map_err(|errors| errors.to_string())?;
    let text = Compiler::new().decompile(source, &options, &mut NoIncludes).map_err(|errors| errors.to_string())?.text;
    let from_text = compile(&case.name, &text, &Options::new()).map_err(|errors| format!("{errors}\n{text}"))?;
    for shader in [again, from_text] {
        validate(&shader, TARGET)?;
        // The optimiser may find that less is used.
        if let Some(moved) = places(&shader).iter().find(|place| !places(original).contains(place)) {
            return Err(format!("{moved} is not in {:?}\n{text}", places(original)));
        }
    }
    Ok(text)
}

#[test]
fn each_valid_case_comes_back_valid_with_its_layout_and_glslc_takes_its_text() {
    let (folder, mut failures, mut files) = (tempfile::tempdir().unwrap(), String::new(), Vec::new());
    for case in Case::all("valid") {
        let ways = [
            (case.options().debug_info(DebugInfo::Variables), Optimization::None),
            (case.options().target(TARGET), Optimization::Speed),
        ];
        for (options, optimization) in ways {
            let name = format!(
                "{optimization:?}-{}",
                case.name.replace('.', "-") + &case.name[case.name.find('.').unwrap()..]
            );
            match round_trip(&case, &compile(&case.name, &case.text, &options).unwrap(), optimization) {
                Ok(text) => std::fs::write(files.push_mut(folder.path().join(name)), text).unwrap(),
                Err(fault) => failures += &format!("--- {name}: {fault}\n"),
            }
        }
    }
    if let Some(glslc) = vulkiln_testing::tool("glslc") {
        let output = Command::new(glslc)
            .current_dir(&folder)
            .args(["--target-env=vulkan1.3", "-w", "-c"])
            .args(files)
            .output()
            .unwrap();
        failures
            .extend((!output.status.success()).then(|| format!("glslc: {}", String::from_utf8_lossy(&output.stderr))));
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn damaged_modules_are_refused_or_valid() {
    let (rounds, mut failures) =
        (std::env::var("VULKILN_MUTATIONS").map_or(100, |count| count.parse().unwrap()), String::new());
    let (folder, mut accepted) = (tempfile::tempdir().unwrap(), std::collections::HashSet::new());
    for case in Case::all("valid") {
        let mut random = fastrand::Rng::with_seed(1);
        let original = compile(&case.name, &case.text, &case.options()).unwrap();
        for round in 0..rounds {
            let mut words = original.spirv().to_vec();
            for _ in 0..random.usize(1..3) {
                let (at, other) = (random.usize(1..words.len()), words[random.usize(..words.len())]);
                words[at] = match random.u8(..6) {
                    0 => words[at].wrapping_add(1),
                    1 => words[at].wrapping_sub(1),
                    2 => words[at] ^ 1 << random.u32(..32),
                    3 => words[at] & !0xFFFF | other & 0xFFFF,
                    _ => random.u32(..words[3].clamp(1, 1 << 16)),
                };
            }
            let bytes: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
            let options =
                Options::new().optimization(if round % 2 == 0 { Optimization::Speed } else { Optimization::None });
            let errors = catch_unwind(AssertUnwindSafe(|| {
                let (source, mut compiler) = (Source::new("damaged.spv", &bytes), Compiler::new());
                let shader = compiler.compile(source, &options, &mut NoIncludes)?;
                if accepted.insert(shader.spirv().to_vec()) {
                    std::fs::write(folder.path().join(format!("{}-{round}.spv", case.name)), crate::bytes(&shader))
                        .unwrap();
                }
                _ = compiler.compile_registers(Subject::stage(source), &options, &mut NoIncludes);
                compiler.decompile(source, &options, &mut NoIncludes).map(drop)
            }));
            match errors.map(|errors| errors.err().map(|it| it.to_string()).filter(|it| it.contains("internal error")))
            {
                Ok(None) => {}
                Ok(Some(error)) => {
                    failures += &format!("--- {} {round}: {}\n", case.name, error.lines().next().unwrap_or_default())
                }
                Err(_) => failures += &format!("--- {} {round} panics\n", case.name),
            }
        }
    }
    if let Some(validator) = vulkiln_testing::tool("spirv-val") {
        let flags = ["--target-env", "vulkan1.3", "--scalar-block-layout"];
        let output = Command::new(validator).args(flags).arg(folder.path()).output().unwrap();
        assert!(output.status.success() && accepted.len() > 100, "{}", String::from_utf8_lossy(&output.stderr));
    }
    assert!(failures.is_empty(), "{failures}");
}
