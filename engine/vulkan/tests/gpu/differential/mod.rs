//! Random programs must compute the same at each level of optimisation, from a module, on the CPU, through glslc,
//! and from its SPIR-V.
//! The validation layer runs spirv-val on each module.
//!
//! `VULKILN_SEEDS=FIRST..END` runs other seeds, and `VULKILN_SEEDS_ON=lavapipe` another driver. With
//! `VULKILN_SEEDS_CPU=1` the driver runs only glslc's code, to judge the CPU. A program that fails is kept in Cargo's `target/tmp`.
//!
//! SwiftShader itself gets about one program in 300 wrong, though none of the usual seeds: what a loop reads from an
//! array at a run-time index is lost after the loop, in the invocations that left first. It does that to glslc's code
//! too, so try a seed that fails on lavapipe.

mod expressions;
mod statements;

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use ash::vk;
use vulkiln_shader::registers::Subject;
use vulkiln_shader::{Compiler, NoIncludes, Options, Source};
use vulkiln_testing::{DriverKind, with_driver};
use vulkiln_vm::{Buffer, Kernel};

use crate::plain::{Binding, Vulkan};

/// How many programs share one run of glslc and one process, in which nothing is ever freed.
const BATCH: u64 = 100;

fn seeds() -> Range<u64> {
    let parse =
        |text: String| text.split_once("..").and_then(|(first, end)| Some(first.parse().ok()?..end.parse().ok()?));
    env::var("VULKILN_SEEDS").map_or(0..200, |text| parse(text).expect("VULKILN_SEEDS is FIRST..END"))
}

fn inputs(seed: u64) -> Vec<i32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..16).map(|index| random.i32(..) >> if index % 3 == 0 { 0 } else { 28 }).collect()
}

fn run_on_cpu(source: Source<'_>, options: &Options, seed: u64) -> Result<Vec<i32>, vulkiln_vm::Error> {
    let kernel = Kernel::new(Compiler::new().compile_registers(Subject::stage(source), options, &mut NoIncludes)?);
    let (data, mut bindings) = (Buffer::new(bytemuck::cast_slice(&inputs(seed))), kernel.bindings());
    bindings.buffer(&kernel.program().reflection().resources[0].name, &data)?;
    kernel.dispatch(&bindings, [1; 3])?;
    Ok(data.words().into_iter().step_by(4).map(u32::cast_signed).collect())
}

/// The checksums of the program's four invocations, each of which has its own inputs.
fn run(vulkan: &Vulkan, spirv: &[u32], seed: u64) -> Vec<i32> {
    let data = vulkan.buffer(&inputs(seed));
    let bound = vulkan.bind(&[(0, vk::DescriptorType::STORAGE_BUFFER, vec![Binding::Buffer(data.buffer)])]);
    vulkan.dispatch(spirv, &vk::SpecializationInfo::default(), bound, 0, 1);
    data.read().into_iter().step_by(4).collect()
}

fn check_batch(glslc: &Path, seeds: Range<u64>) {
    let (vulkan, folder) = (Vulkan::open(), tempfile::tempdir().unwrap());
    let programs: Vec<_> = seeds.map(|seed| (seed, format!("{seed}.comp"), statements::program(seed))).collect();
    programs.iter().for_each(|(_, name, program)| fs::write(folder.path().join(name), program.text()).unwrap());
    let mut command = Command::new(glslc);
    command.current_dir(&folder).args(["--target-env=vulkan1.3", "-c"]).args(programs.iter().map(|program| &program.1));
    assert!(command.status().unwrap().success(), "glslc refused a generated program");

    let (mut compiler, mut faults, mut checksums) = (Compiler::new(), Vec::new(), HashSet::new());
    for (seed, name, program) in &programs {
        let text = &program.text();
        // Places a validation message or a crash, either of which leaves the last file behind.
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::write(&kept, text).unwrap();
        println!("seed {seed}");
        let reference = bytemuck::pod_collect_to_vec(&fs::read(folder.path().join(format!("{name}.spv"))).unwrap());
        let (expected, earlier_faults) = (run(&vulkan, &reference, *seed), faults.len());
        checksums.extend(expected.iter().copied());
        let mut variants = Vec::from(crate::LEVELS.map(|level| {
            let options = Options::new().optimization(level);
            (format!("{level:?}"), compiler.compile(Source::new(name, text), &options, &mut NoIncludes))
        }));
        if env::var_os("VULKILN_SEEDS_CPU").is_some() {
            variants.clear();
        } else if seed % 4 == 1 {
            let (options, source) = (
                Options::new().optimization(crate::LEVELS[*seed as usize % 3]),
                Source::new("glslc.spv", bytemuck::cast_slice::<u32, u8>(&reference)),
            );
            variants.push(("imported".into(), compiler.compile(source, &options, &mut NoIncludes)));
            let decompiled = compiler.decompile(source, &options, &mut NoIncludes);
            let again = decompiled
                .and_then(|it| compiler.compile(Source::new(name, &it.text), &Options::new(), &mut NoIncludes));
            variants.push(("decompiled".into(), again));
        } else if seed % 4 == 0 {
            let ([module, shader], options) = (program.split(), Options::new());
            let module = compiler.compile_module(Source::new("module", &module), &options, &mut NoIncludes);
            let link =
                |module| compiler.compile(Source::new(name, &shader).using(&[module]), &options, &mut NoIncludes);
            variants.push(("None, from a module".into(), module.and_then(link)));
        }
        let on_driver = variants.into_iter().map(|(level, compiled)| {
            (level, compiled.map(|shader| run(&vulkan, shader.spirv(), *seed)).map_err(|errors| errors.to_string()))
        });
        let on_cpu = crate::LEVELS.map(|level| {
            let found = run_on_cpu(Source::new(name, text), &Options::new().optimization(level), *seed);
            (format!("{level:?} on the CPU"), found.map_err(|error| error.to_string()))
        });
        for (level, outcome) in on_driver.chain(on_cpu) {
            match outcome {
                Ok(found) if found == expected => {}
                Ok(found) => {
                    faults.push(format!("{} at {level}: {found:?}, but glslc gives {expected:?}", kept.display()))
                }
                Err(errors) => faults.push(format!("{} at {level}: {errors}", kept.display())),
            }
        }
        if faults.len() == earlier_faults {
            fs::remove_file(kept).unwrap();
        }
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    assert!(checksums.len() > 2 * programs.len(), "the programs hardly depend on their inputs");
}

#[test]
fn generated_programs_agree_with_glslc_at_each_level() {
    let Some(glslc) = vulkiln_testing::tool("glslc") else { return };
    // SwiftShader compiles several times as fast.
    let lavapipe = env::var("VULKILN_SEEDS_ON").is_ok_and(|name| name == "lavapipe");
    let (driver, seeds) = (if lavapipe { DriverKind::NewLavapipe } else { DriverKind::SwiftShader }, seeds());
    for first in seeds.clone().step_by(BATCH as usize) {
        with_driver(driver, || check_batch(&glslc, first..seeds.end.min(first + BATCH)));
    }
}
